"""A set of examples with yes/no features, and how it is split for training and testing."""

from dataclasses import dataclass

import numpy as np

from cpest.common.arrays import Bools, Ints
from cpest.common.errors import InputError
from cpest.tables.folds import shuffled_places

GENERATED_TEST = 10_000
MOST_GENERATED = 100_000


@dataclass(frozen=True, eq=False)
class Domain:
    """What the learner learns from."""

    label: str  # The class.
    names: list[str]  # Each feature, as a rule's condition.
    features: Bools  # A row for each feature, a column for each example.
    positive: Bools
    columns: dict[str, np.ndarray]  # The data that the conditions speak of.
    usual_size: int
    groups: Ints | None = None  # Examples of one group stay on one side of any split.
    complete: bool = False  # Whether these are all the examples there are, so that a rule's truth is known.
    notes: tuple[str, ...] = ()
    target: str = "class"  # A name for the class column, which is not among `columns`.

    @property
    def largest_size(self) -> int:
        """The largest training set, which leaves a tenth for testing."""
        if self.complete:
            return MOST_GENERATED
        return len(self.positive) * 9 // 10

    def split(self, size: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """The examples of a random training set of this size, and those of the test set."""
        total = len(self.positive)
        if size > self.largest_size:
            raise InputError(f"size = {size:,} leaves too little to test on; this domain allows {self.largest_size:,}.")
        if self.complete:
            return rng.integers(total, size=size), rng.integers(total, size=GENERATED_TEST)
        places = shuffled_places(total, rng, groups=self.groups)
        order = np.argsort(places, kind="stable")
        train, rest = order[:size], order[size:]
        return train, rest[places[rest] != places[train[-1]]]


def with_negations(features: dict[str, Bools]) -> tuple[list[str], Bools]:
    """The names and the rows of these features, followed by those of their negations."""
    rows = np.array(list(features.values()))
    return [*features, *(f"not {name}" for name in features)], np.concatenate([rows, ~rows])
