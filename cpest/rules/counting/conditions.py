"""What a rule can say about one column. A missing value satisfies no condition, unless it is asked for by name."""

from dataclasses import dataclass

import numpy as np

from cpest.common.arrays import Bools
from cpest.tables.examples import Attribute, Examples


@dataclass(frozen=True)
class Condition:
    """The value is one of `words` or `numbers`, or lies between `low` and `high`; or, if `negated`, it does not."""

    column: str
    words: tuple[str, ...] = ()
    numbers: tuple[float, ...] = ()
    low: float = np.inf
    high: float = -np.inf
    ends: str = "[]"
    negated: bool = False

    def accepts(self, attribute: Attribute) -> Bools:
        """For each distinct value."""
        x = attribute.numbers
        above = x >= self.low if self.ends[0] == "[" else x > self.low
        below = x <= self.high if self.ends[1] == "]" else x < self.high
        inside = (above & below) | np.isin(x, self.numbers) | np.isin(attribute.values, self.words)
        return ~inside & ~attribute.missing if self.negated else inside


def covered(conditions: tuple[Condition, ...], examples: Examples) -> Bools:
    rows = np.ones(examples.size, bool)
    for condition in conditions:
        attribute = examples[condition.column]
        rows &= condition.accepts(attribute)[attribute.codes]
    return rows
