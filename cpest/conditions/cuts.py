"""Round thresholds for a column of numbers or dates."""

import math
from collections.abc import Sequence

import numpy as np

from cpest.common.arrays import Floats
from cpest.tables.attribute import Attribute


def round_cuts(attribute: Attribute, quantiles: Sequence[float], sizes: Floats | None = None) -> list[float]:
    """The roundest number near each of some ascending quantiles of a numeric column, without repeats.

    Each parts the values into those up to it and those above; but a date parts those before it from the others.
    `sizes` weighs the column's distinct values, by default by their rows.
    """
    if sizes is None:
        sizes = np.bincount(attribute.codes, minlength=len(attribute.numbers)).astype(float)
    held = ~attribute.missing & (sizes > 0)
    numbers, place = np.unique(attribute.numbers[held], return_inverse=True)
    if len(numbers) < 2:
        return []
    below = np.cumsum(np.bincount(place, sizes[held])) / sizes[held].sum()
    points = np.array([0, *quantiles, 1])
    reach = np.minimum(np.diff(points) / 2, 0.06)
    starts, ends = (np.searchsorted(below, points[1:-1] + step) for step in (-reach[:-1], reach[1:]))
    last = len(numbers) - 2
    cuts: dict[int, float] = {}
    for start, end in zip(np.minimum(starts, last), np.minimum(np.maximum(ends - 1, starts), last), strict=True):
        cut = _roundest(attribute, numbers[start], numbers[end + 1])
        cuts.setdefault(int(np.searchsorted(numbers, cut, "left" if attribute.is_date else "right")), cut)
    return sorted(cuts.values())


def _roundest(attribute: Attribute, low: float, high: float) -> float:
    """The roundest number in [low, high), or the roundest date or time in (low, high]."""
    if attribute.scale == "time" and high - low >= 1:
        return -_roundest_number(-high, -low)
    if attribute.is_date:
        first, last = (np.datetime64(round(days * 86400), "s") for days in (low, high))
        for unit in ("10Y", "5Y", "Y", "6M", "3M", "M", "D", "6h", "h", "15m", "m"):
            if (moment := last.astype(f"datetime64[{unit}]").astype("datetime64[s]")) > first:
                return float(moment.astype(float) / 86400)
        return float(high)
    return float(low) if attribute.kind == "ordered" else _roundest_number(low, high)


def _roundest_number(low: float, high: float) -> float:
    if low <= 0 < high:
        return 0.0
    top = math.ceil(math.log10(max(abs(low), abs(high))))
    for power in range(top, top - 16, -1):
        for step in (10.0**power, 10.0**power / 2):
            middle = round((low / 2 + high / 2) / step)
            for multiple in (middle, middle - 1):
                if low <= (cut := float(f"{multiple * step:.15g}")) < high:
                    return cut
    return float(low)
