"""Tables that were saved in format versions 1 to 3, which did not state all that they rested on."""

import json
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from cpest.common.errors import InputError, quoted
from cpest.estimation.posterior import Posterior
from cpest.rules.assessment.shortlist import FALSE_SHARE, shortlist
from cpest.rules.scoring.saving import Carried
from cpest.tables.data import read_data_table
from cpest.tables.schema import ColumnSchema, Schema

SEEN = "seen"  # In a found list of version 3: {column: its words, or its least and greatest number}, as JSON.
# Version 2 wrote only these, so that a `lift` beside them alone is the user's own.
FIRST_COLUMNS = ["estimate", "lower", "upper", "significance", "basis", "probability_above", "shortlist"]


def is_version_2(table: pd.DataFrame) -> bool:
    return not {"threshold", "checksum", "caught", "posterior_a"} & set(table)


def migrated(table: pd.DataFrame, results: pd.DataFrame, posterior: Callable[[], Posterior]) -> pd.DataFrame:
    """An old table's assessment, with the `schema`, `threshold` and `false_share` that it implies."""
    added: dict[str, str | float | None] = {}
    if {SEEN, "conditions"} <= set(table):
        added["schema"] = Carried(_schema_of(table[SEEN])).to_json()
    if "probability_above" in results:
        chance = results["probability_above"].to_numpy()
        if "threshold" not in results:
            added["threshold"] = _threshold(chance, posterior())
        if "false_share" not in results:  # A file of the shortlist alone had no marks.
            added["false_share"] = _false_share(chance, results.get("shortlist", True))
    return results.assign(**{name: value for name, value in added.items() if value and name not in results})


def _schema_of(cells: pd.Series) -> Schema:
    columns = {}
    for cell in cells.dropna():
        try:
            seen = {name: tuple(map(str, words)) for name, words in json.loads(cell or "{}").items()}
        except (ValueError, TypeError, AttributeError):
            raise InputError(f"The rules' column 'seen' is damaged at {quoted(cell)}; remove it.") from None
        for name, words in seen.items():
            ends = read_data_table(pd.DataFrame({"value": words}))["value"] if len(words) == 2 else None
            is_range = ends is not None and ends.holds_numbers and not ends.missing.any()
            columns[name] = ColumnSchema(ends.kind) if ends and is_range else ColumnSchema("words", words)
    return Schema(columns)


def _threshold(chance: np.ndarray, posterior: Posterior) -> float | None:
    """The threshold that the posteriors pass with these chances."""
    telling = (chance > 1e-6) & (chance < 1 - 1e-6)
    if not telling.any():
        return None
    return round(float(np.median(betaincinv(posterior.a[telling], posterior.b[telling], 1 - chance[telling]))), 3)


def _false_share(chance: np.ndarray, listed: pd.Series | bool) -> float | None:
    """The roundest share of false rules that gives the saved shortlist."""
    shares = [FALSE_SHARE.default, 0.1, 0.2, *(np.arange(1, 51) / 100).tolist()]
    return next((share for share in shares if (shortlist(chance, share) == listed).all()), None)
