"""The two kinds of export, and what their readers share."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cpest.rules import priors
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.tables.table import Cells

NUMBER = r"[0-9]{1,15}(?:\.[0-9]*)?(?:[eE][+-]?[0-9]{1,3})?"
AFTER_EARLIER = "Each rule is counted only on the examples that earlier rules left, so its counts are not its own."
FRACTIONAL = "Examples with missing values were split between branches, so some counts are fractional and rounded."
NO_PRIOR = "P(C) is not in the file, so it has to be given."


@dataclass(frozen=True)
class Printed:
    """Text that a tool prints, known by a `sign` in it."""

    name: str
    sign: re.Pattern[str]
    read: Callable[[list[str], ReadOptions], Reading]
    advice: str = ""


@dataclass(frozen=True)
class Tabular:
    """A table that a tool saves, known by several of its columns together."""

    name: str
    columns: tuple[str, ...]
    fits: Callable[[Cells], bool]
    read: Callable[[Cells, ReadOptions], Reading]
    advice: str = ""


def sign(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


def with_share(table: pd.DataFrame, share: Any) -> pd.DataFrame:
    """The table with P(C) from a tool's own figures. A class of no example, or of all, is moved just inside (0, 1)."""
    share = pd.Series(share, table.index, dtype=float)
    total = pd.Series(table.get("total", np.nan), table.index, dtype=float)
    least = priors.from_counts(0, total.where(total > 0, priors.ASSUMED_TOTAL))
    return table.assign(
        prior=share.mask(share == 0, least).mask(share.between(1, 1.02), 1 - least), prior_source="data"
    )


def with_class_totals(table: pd.DataFrame, totals: Mapping[str, float]) -> pd.DataFrame:
    total = sum(totals.values())
    if not total > 0 or table.empty:
        return table
    class_total = table["class"].map(totals).astype(float)
    if table["n"].max() > total:  # Fractional counts are rounded one by one, and may add up to a little more.
        return with_share(table, class_total / total)
    return with_share(table.assign(total=float(total), class_total=class_total), class_total / total)


def covered_and_wrong(covered: str | None, wrong: str | None) -> dict[str, float]:
    """From the (covered/wrong) that Weka and C5.0 print."""
    return {"r": round(float(covered or 0) - float(wrong or 0), 10), "n": float(covered or 0)}


def fractional(table: pd.DataFrame) -> list[str]:
    return [FRACTIONAL] if "n" in table and (table["n"] % 1 > 0).any() else []
