"""From supports, which are shares of the data, back to counts."""

import math
from fractions import Fraction

import numpy as np

from cpest.common.arrays import Floats
from cpest.common.errors import InputError

LARGEST_INFERRED = 10**7


def infer_total(shares: Floats) -> int:
    """The least N of which every share is a whole count. The true N may be a multiple of it."""
    distinct = np.unique(shares[(shares >= 0) & (shares <= 1)])
    total = 1
    for share in distinct[:5000]:
        fraction = Fraction(share).limit_denominator(LARGEST_INFERRED)
        total = math.lcm(total, fraction.denominator)
        if abs(fraction - share) > 1e-15 or total > LARGEST_INFERRED:
            break
    else:
        if np.abs(distinct - distinct.round(8)).max(initial=0) > 1e-13:
            return total
    raise InputError(
        "N, the number of rows that were mined, is not in the file, and the supports are rounded or too short "
        "to infer it from. Give N.",
        "total",
    )


def counts(shares: list[Floats], total: float | None) -> tuple[list[Floats], float, list[str]]:
    """Each share as a count, N, and notes on how far they can be trusted."""
    notes = []
    if total is None:
        total = infer_total(np.concatenate(shares))
        notes.append(f"N = {total:,} is inferred from the supports; the true N may be a multiple of it. Give N if so.")
    exact = np.concatenate(shares) * total
    if (np.abs(exact - exact.round()) > 1e-6 * np.maximum(exact, 1)).any():
        notes.append(f"The supports are rounded, or N is not {total:,.0f}, so a count may be a little off.")
    return [np.round(share * total) for share in shares], float(total), notes
