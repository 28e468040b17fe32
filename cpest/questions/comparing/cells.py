"""The sets of rows that a comparison reports on, and what each is held against."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cpest.common.arrays import Bools, Floats, Ints
from cpest.model.dependence import names_the_group
from cpest.model.training import Training
from cpest.questions.comparing.values import Partition

NONE = -1


@dataclass(frozen=True, eq=False)
class Cells:
    """Each value in each segment that has it. Without a second column, all rows are one segment.

    Attributes
    ----------
    value, segment
        Those of each cell.
    codes
        The cell of each row.
    baseline
        The value that the others are held against, or None for the rest of their segment.
    """

    training: Training
    value: Ints
    segment: Ints
    codes: Ints
    baseline: int | None

    @classmethod
    def of(cls, training: Training, values: Partition, segments: Partition | None, baseline: int | None) -> "Cells":
        count = len(values.labels)
        pairs, codes = np.unique(values.codes + (segments.codes * count if segments else 0), return_inverse=True)
        return cls(training, pairs % count, pairs // count, codes, baseline)

    def __len__(self) -> int:
        return len(self.value)

    @cached_property
    def n(self) -> Floats:
        return np.bincount(self.codes, self.training.outcome.weights).astype(float)

    @cached_property
    def partner(self) -> Ints:
        """The one cell that each is held against: the baseline, or the only other one with examples. Or NONE."""
        is_other = self.n > 0 if self.baseline is None else (self.n > 0) & (self.value == self.baseline)
        others, places = self._rest(is_other * 1.0), self._rest(is_other * np.arange(len(self), dtype=float))
        return np.where(others == 1, places, NONE).astype(int)

    @cached_property
    def has_other(self) -> Bools:
        """Mark the cells that have examples to be held against."""
        return self.other(self.n) > 0

    @cached_property
    def is_mirror(self) -> Bools:
        """Mark the second of each two cells that are held against each other. The two make one comparison."""
        places = np.arange(len(self))
        return np.asarray((self.partner != NONE) & (self.partner < places) & (self.partner[self.partner] == places))

    @cached_property
    def groups(self) -> Ints | None:
        """Whose row each is. Where each value is one group, it is the groups that are compared, and there are none."""
        groups, rows = self.training.groups, self.training.order
        if groups is None or names_the_group(self.value[self.codes[rows]], groups[rows]):
            return None
        return groups

    def total(self, amounts: Floats) -> Floats:
        """For each cell, the sum of some amounts over its segment."""
        return np.bincount(self.segment, amounts).astype(float)[self.segment]

    def other(self, amounts: Floats) -> Floats:
        """For each cell, the sum of some amounts over the cells that it is held against."""
        return self._rest(amounts if self.baseline is None else amounts * (self.value == self.baseline))

    def _rest(self, amounts: Floats) -> Floats:
        return self.total(amounts) - amounts
