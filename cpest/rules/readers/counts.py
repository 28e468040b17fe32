"""From the figures that tools print to the columns r, n, prior, total and class_total."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cpest.common.arrays import ratio
from cpest.common.notes import Note
from cpest.rules import priors
from cpest.rules.readers.reading import Reading, Record
from cpest.rules.readers.structure import LIST_POSITION, WEIGHTED

AFTER_EARLIER = "Each rule is counted only on the examples that earlier rules left, so its counts are not its own."
NO_PRIOR = "P(C) is not in the file, so it has to be given."
RECOUNT = "Count the rules on their training data to get real counts."
ROUNDING_EXCESS = 0.02  # How far past 1 a share may get when it is worked out from rounded figures.


def with_share(table: pd.DataFrame, share: ArrayLike) -> pd.DataFrame:
    """Add P(C) from a tool's own figures. A class of no example, or of all, is moved just inside (0, 1)."""
    prior = pd.Series(share, table.index, dtype=float)
    total = pd.Series(table.get("total", np.nan), table.index, dtype=float)
    least = priors.from_counts(0, total.where(total > 0, priors.ASSUMED_TOTAL))
    prior = prior.mask(prior == 0, least)
    prior = prior.mask(prior.between(1, 1 + ROUNDING_EXCESS), 1 - least)
    return table.assign(prior=prior, prior_source="data")


def with_lifts(table: pd.DataFrame, confidence: ArrayLike, lift: ArrayLike, average: str = "mean") -> pd.DataFrame:
    """Add P(C) = confidence/lift. Both are rounded, so a class's rules are averaged."""
    share = pd.Series(ratio(confidence, lift, np.nan), table.index)
    if (table["class"] != "").all():
        share = share.groupby(table["class"]).transform(average)
    return with_share(table, share)


def with_class_totals(table: pd.DataFrame, class_totals: Mapping[str, float], total: float) -> pd.DataFrame:
    """Add N, the size of each rule's class, and P(C)."""
    if not total > 0 or table.empty:
        return table
    class_total = table["class"].map(class_totals).astype(float)
    if table["n"].max() > total:  # Fractional counts are rounded one by one, and may add up to a little more.
        return with_share(table, class_total / total)
    return with_share(table.assign(total=float(total), class_total=class_total), class_total / total)


def covered_and_wrong(covered: str | None, wrong: str | None) -> Record:
    """Turn the (covered/wrong) that Weka and C5.0 print into r and n."""
    n = float(covered or 0)
    return {"r": round(n - float(wrong or 0), 10), "n": n}


def as_ordered(table: pd.DataFrame) -> pd.DataFrame:
    """Mark the rules as an ordered list, in the order of the table."""
    return table.assign(**{LIST_POSITION: np.arange(len(table)) + 1.0})


def mark_weighted(reading: Reading, reason: str) -> None:
    """Mark r and n as sums of weights, and say why."""
    reading.table[WEIGHTED] = "yes"
    reading.notes.append(Note(f"{reason} {RECOUNT}", "weights", warns=True))


def note_fractions(reading: Reading) -> None:
    if "n" in reading.table and (reading.table["n"] % 1 > 0).any():
        reading.notes.append(
            "Some counts are fractional and rounded: examples with missing values were split between branches, "
            "or the examples have weights."
        )
