"""Numeric parameters that several subjects share. The checks, sliders, links and commands all read them here."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cpest.common import limits
from cpest.common.arrays import Bools, Floats
from cpest.common.errors import InputError, listed, plain, quoted


@dataclass(frozen=True)
class Parameter:
    """A number that a user can set: its name in code, links and flags, its label on screen, and its range."""

    name: str
    label: str
    default: float
    low: float
    high: float
    help: str
    ends: str = "[]"  # A round bracket leaves that end out of the range.
    step: float = 1.0
    slider: tuple[float, float] | None = None  # The part of the range that a slider offers.
    whole: bool = False

    def allows(self, values: Floats) -> Bools:
        """Whether each value is in the range."""
        above = values > self.low if self.ends[0] == "(" else values >= self.low
        below = values < self.high if self.ends[1] == ")" else values <= self.high
        if self.whole:
            return above & below & (values == np.floor(values))
        return above & below

    def fault(self, value: float) -> str:
        """Why a value is not allowed, as the end of a sentence."""
        if np.isnan(value):
            return "is not a number"
        if value < 0 <= self.low and self.high > 1:
            return "is negative"
        if value > self.high > 1:
            return f"is past the limit of {self.high:,.0f}"
        if self.whole and self.low <= value <= self.high:
            return "is not a whole number"
        return f"is outside {self.ends[0]}{plain(self.low)}, {plain(self.high)}{self.ends[1]}"

    def array(self, value: Any) -> Floats:
        """The value as an array of floats, or an InputError that quotes the first bad entry."""
        try:
            values = np.asarray(value, dtype=float)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"{self.name} = {quoted(value)} is not a number.") from None
        bad = ~self.allows(values)
        if bad.any():
            first = values[bad][0]
            shown = "None" if value is None else plain(first)
            raise InputError(f"{self.name}{position(bad)} = {shown} {self.fault(first)}.")
        return values

    def number(self, value: Any) -> float:
        """The value as one float, or an InputError."""
        values = self.array(value)
        if values.ndim:
            raise InputError(f"{self.name} = {quoted(value)} must be one number.")
        return float(values)

    def integer(self, value: Any) -> int:
        """The value of a whole-numbered parameter, or an InputError."""
        return int(self.number(value))

    def but(self, **changes: Any) -> "Parameter":
        """The same parameter under another name, label or default."""
        return replace(self, **changes)


def position(bad: Bools) -> str:
    """Where the first True is, as an index in brackets; nothing for a scalar."""
    return str([int(i) for i in np.argwhere(bad)[0]]) if bad.ndim else ""


def one_of(name: str, value: object, options: Any) -> None:
    """Refuse a value that is not one of the named options."""
    if not isinstance(value, str) or value not in options:
        raise InputError(f"{name} = {quoted(value)} is unknown; choose from {listed(options)}.")


MOST = limits.COUNT

# fmt: off
R = Parameter("r", "r: right", 18, 0, MOST, "Training examples that the rule covers and gets right.", slider=(0, 100))
N = Parameter("n", "n: covered", 20, 0, MOST, "Training examples that the rule covers.", slider=(0, 100))
PRIOR = Parameter("prior", "P(C): prior", 0.3, 0, 1, "How common the class is among all examples.",
                  ends="()", step=0.01, slider=(0.01, 0.99))
NOISE = Parameter("noise", "η: label noise", 0, 0, 0.5, "The chance that a training label was flipped.",
                  ends="[)", step=0.01, slider=(0, 0.45))
PHI = Parameter("phi", "φ: success recorded as failure", 0.1, 0, 1, "φ + ψ must stay below 1.",
                ends="[)", step=0.01, slider=(0, 0.9))
PSI = PHI.but(name="psi", label="ψ: failure recorded as success")
T = Parameter("t", "t: tolerance", 0.025, 0, 1, "Significance is the chance that the estimate is within t of p.",
              ends="(]", step=0.005, slider=(0.005, 0.25))
M = Parameter("m", "m: weight of the prior", 2, 0, MOST, "The m-estimate adds m imaginary examples at the rate P(C).",
              step=0.5, slider=(0, 100))
TOTAL = Parameter("total", "N: training examples", 1000, 0, MOST, "The size of the whole training set.", ends="(]")
CLASS_TOTAL = Parameter("class_total", "s: examples of the class", 300, 0, MOST, "Training examples of the class.")
DOMAIN_SIZE = Parameter("domain_size", "D: domain size", 4000, 0, MOST, "How many examples exist in all; above N.",
                        ends="(]", step=100)
COVER = Parameter("cover", "P(A)", 0.02, 0, 1, "The share of the domain that the rule covers.", ends="(]", step=0.01)
TRUTH = Parameter("truth", "True probability", 0.5, 0, 1, "The rule's true probability.", step=0.01)
LEVEL = Parameter("level", "Interval level", 0.95, 0, 1, "The posterior mass inside the interval.",
                  ends="()", step=0.01)
THRESHOLD = Parameter("threshold", "Threshold", 0.5, 0, 1, "For the posterior chance that p is above it.", step=0.05)
GOAL = Parameter("goal", "Significance to reach", 0.9, 0, 1, "The significance that the rule should have.",
                 ends="()", step=0.01, slider=(0.05, 0.99))
SEED = Parameter("seed", "Seed", 0, 0, 2**32 - 1, "The same seed gives the same result.", whole=True)
REPEATS = Parameter("repeats", "Repeats", 5, 1, 10_000, "How often to repeat the experiment on fresh data.", whole=True)
HELD_OUT = Parameter("split", "Share held out", 0.3, 0, 1, "The share of the rows that becomes the test set.",
                     ends="()", step=0.05, slider=(0.05, 0.95))

ALPHA = Parameter("alpha", "d: prior count", 1, 0, MOST, "Bayes adds this count to every cell of every table.",
                  ends="(]", step=0.1, slider=(0.1, 5))
SIZE = Parameter("size", "Training rows", 100, 1, limits.ROWS, "How many rows to learn from.", step=10, whole=True)
P_Y = Parameter("p_y", "P(y)", 0.1, 0, 1, "How common y is.", step=0.01, slider=(0, 1))

MIN_COVER = Parameter("min_cover", "Least cover", 3, 1, limits.ROWS,
                      "A rule must cover this many examples that no earlier rule got right.", whole=True)
MAX_LENGTH = Parameter("max_length", "Longest rule", 5, 1, 20, "The most conditions in one rule.", whole=True)
# fmt: on
