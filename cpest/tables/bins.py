"""The bins of a numeric column: their names, and the bin that a number falls into."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cpest.common.arrays import Bools, Floats
from cpest.common.errors import plain
from cpest.tables.dates import parse_date
from cpest.tables.numbers import parse_number

NUMBER = r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf)"
CLOCK = r"\d\d+:[0-5]\d(?::[0-5]\d(?:\.\d+)?)?"
END = rf"\d{{4}}-\d\d-\d\d(?: {CLOCK})?|\d+ days(?: {CLOCK})?|{CLOCK}|{NUMBER}"
ONE_SIDED = re.compile(rf"(≤|<=|<|≥|>=|>)\s*({END})", re.IGNORECASE)
FROM_TO = re.compile(rf"({END}) to ({END})", re.IGNORECASE)
# As R, pandas and Weka write them, and pyAgrum, which turns an open end's bracket outwards.
BRACKETED = re.compile(rf"([(\[\]])\s*({NUMBER})\s*[,;-]\s*({NUMBER})\s*([)\]\[])", re.IGNORECASE)
WHOLE_RANGE = "any"  # The one bin of a column that cannot be cut.


@dataclass(frozen=True)
class Interval:
    """The numbers from `low` to `high`; each end is left out unless it is closed."""

    low: float
    high: float
    low_closed: bool = False
    high_closed: bool = True

    def holds(self, numbers: Floats | float) -> Bools:
        """Whether each number lies in the interval."""
        above = numbers >= self.low if self.low_closed else numbers > self.low
        below = numbers <= self.high if self.high_closed else numbers < self.high
        return np.asarray(above & below)


def bin_names(cuts: Sequence[float], show: Callable[[float], str] = plain) -> list[str]:
    """Name the bins between ascending cut points. A cut point belongs to the bin below it.

    >>> bin_names([1, 2.5])
    ['≤ 1', '1 to 2.5', '> 2.5']
    """
    ends = [show(cut) for cut in cuts]
    if not ends:
        return [WHOLE_RANGE]
    return [f"≤ {ends[0]}", *(f"{low} to {high}" for low, high in pairwise(ends)), f"> {ends[-1]}"]


def interval_of(state: str) -> Interval | None:
    """The interval that a state names, in cpest's words or in brackets; None for any other state."""
    state = state.strip("'\\ ")
    if state == WHOLE_RANGE:
        return Interval(-math.inf, math.inf)
    if match := ONE_SIDED.fullmatch(state):
        sign, end = match[1], _value(match[2])
        closed = sign not in ("<", ">")
        if sign[0] in "≤<":
            return Interval(-math.inf, end, high_closed=closed)
        return Interval(end, math.inf, low_closed=closed)
    if match := FROM_TO.fullmatch(state):
        return Interval(_value(match[1]), _value(match[2]))
    if match := BRACKETED.fullmatch(state):
        return Interval(float(match[2]), float(match[3]), match[1] == "[", match[4] == "]")
    return None


def _value(text: str) -> float:
    return float(text) if re.fullmatch(NUMBER, text, re.IGNORECASE) else parse_date(text)


def bin_of(states: Sequence[str], value: object) -> int | None:
    """The index of the bin of a number or a date; None unless the states are bins and exactly one holds it.

    >>> bin_of(["≤ 1", "1 to 2.5", "> 2.5"], "5.0")
    2
    """
    text = str(value).strip()
    number = _value(text.replace(",", "."))
    if math.isnan(number):
        number = parse_number(text)
    if not math.isfinite(number):
        return None
    holding = []
    for place, state in enumerate(states):
        interval = interval_of(state)
        if interval is None:
            return None
        if interval.holds(number):
            holding.append(place)
    return holding[0] if len(holding) == 1 else None


def state_text(name: str, state: object) -> str:
    """Say that a variable is in a state, as an inequality if the state is a bin.

    >>> state_text("bili", "> 2.5"), state_text("bili", "1 to 2.5"), state_text("sex", "f")
    ('bili > 2.5', '1 < bili ≤ 2.5', 'sex = f')
    """
    if match := ONE_SIDED.fullmatch(str(state)):
        return f"{name} {match[1]} {match[2]}"
    if match := FROM_TO.fullmatch(str(state)):
        return f"{match[1]} < {name} ≤ {match[2]}"
    return f"{name} = {state}"
