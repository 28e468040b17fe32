"""What every rule table must satisfy, whichever file it came from."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cpest.common import parameters as p
from cpest.common.errors import InputError, plain, quoted
from cpest.rules import priors
from cpest.rules.readers.reading import Reading
from cpest.rules.readers.structure import is_structure

RANGES = {
    "r": p.R,
    "n": p.N,
    "prior": p.PRIOR,
    "total": p.TOTAL,
    "class_total": p.CLASS_TOTAL,
    "test_r": p.R,
    "test_n": p.N,
    "truth": p.TRUTH,
    "noise": p.NOISE,
}
AT_MOST = [("r", "n"), ("n", "total"), ("class_total", "total"), ("test_r", "test_n")]
ORDER = ["rule", "class", "r", "n", "prior", "prior_source", *list(RANGES)[3:]]


def check(reading: Reading, table: pd.DataFrame) -> None:
    """Record a fault for each value that is missing, out of range, or at odds with another."""
    for name, other in (("test_r", "test_n"), ("test_n", "test_r")):
        if name in table and other not in table:
            raise InputError(f"The table has the column {name} but no {other}; give both or neither.")
    was_read = ~np.isin(reading.rows, list(reading.faults.rows))

    def flag(name: str, bad: ArrayLike, complaint: str = "", other: str | None = None) -> None:
        def describe(place: int) -> str:
            value = table[name].iloc[place]
            text = f"{_shown(value)} {complaint or RANGES[name].fault(value)}"
            if other:
                text += f" = {plain(table[other].iloc[place])}"
            return text

        reading.faults.flag(reading.rows, np.asarray(bad), reading.headers.get(name, name), describe)

    in_range = {name: RANGES[name].allows(table[name].to_numpy()) for name in RANGES if name in table}
    for name in in_range:
        complaint = "is outside [0, 0.5), since φ + ψ = 2η must be below 1" if name == "noise" else ""
        flag(name, table[name].notna() & ~in_range[name], complaint)
    for name in ("r", "n"):
        flag(name, table[name].isna() & was_read, "is missing")
    if "test_r" in table:
        test_r, test_n = table["test_r"], table["test_n"]
        flag("test_r", test_r.isna() & (test_n > 0) & was_read, "is missing beside test_n", "test_n")
        flag("test_n", test_n.isna() & test_r.notna() & was_read, "is missing beside test_r", "test_r")
    for name, other in AT_MOST:
        if name in in_range and other in in_range:
            too_large = in_range[name] & in_range[other] & (table[name] > table[other])
            flag(name, too_large, f"is greater than {other}", other)
    if "prior_source" in table:
        unknown = ~table["prior_source"].str.lower().isin(["given", "data", ""])
        flag("prior_source", unknown, "is neither 'given' nor 'data'")


def _shown(value: str | float) -> str:
    if isinstance(value, str):
        return quoted(value)
    return "the value" if np.isnan(value) else plain(value)


def complete(table: pd.DataFrame) -> pd.DataFrame:
    """Fill in `prior` and `prior_source`, and put cpest's columns first and those of the structure last."""
    prior = pd.Series(table.get("prior", np.nan), table.index, dtype=float)
    source = pd.Series(table.get("prior_source", ""), table.index, dtype=str).str.lower().replace("", "given")
    source = source.mask(prior.isna(), "data")
    prior = prior.fillna(priors.from_counts(table.get("class_total", np.nan), table.get("total", np.nan)))
    table = table.assign(prior=prior, prior_source=source.mask(prior.isna(), ""))
    own = [name for name in ORDER if name in table]
    others = sorted((name for name in table if name not in ORDER), key=is_structure)
    return table[own + others]
