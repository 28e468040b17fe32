"""A set of examples with yes/no features, and how it is split for training and testing."""

from dataclasses import dataclass

import numpy as np

from cpest.common import limits
from cpest.common.arrays import Bools, Ints
from cpest.common.errors import InputError, counted, listed, plain, quoted
from cpest.tables.examples import Attribute, Examples

GENERATED_TEST = 10_000
CUTS = 10
MOST_VALUES = 30


@dataclass(frozen=True, eq=False)
class Domain:
    label: str  # The class.
    names: list[str]
    features: Bools  # A row for each feature, a column for each example.
    positive: Bools
    usual_size: int
    groups: Ints | None = None  # Examples of one group stay on one side of any split.
    complete: bool = False  # Whether these are all the examples there are, so that a rule's truth is known.
    notes: tuple[str, ...] = ()

    @property
    def most(self) -> int:
        """The largest training set, which leaves a tenth for testing."""
        return 100_000 if self.complete else len(self.positive) * 9 // 10

    def split(self, size: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        total = len(self.positive)
        if size > self.most:
            raise InputError(f"size = {size:,} leaves too little to test on; this domain allows {self.most:,}.")
        if self.complete:
            return rng.integers(total, size=size), rng.integers(total, size=GENERATED_TEST)
        groups = np.arange(total) if self.groups is None else self.groups
        order = np.argsort(rng.permutation(groups.max() + 1)[groups], kind="stable")
        return order[:size], order[size:][groups[order[size:]] != groups[order[size - 1]]]


def with_negations(features: dict[str, Bools]) -> tuple[list[str], Bools]:
    rows = np.array(list(features.values()))
    return [*features, *(f"not {name}" for name in features)], np.concatenate([rows, ~rows])


def from_examples(examples: Examples, target: str, label: str, ignore: tuple[str, ...] = ()) -> Domain:
    """Numbers are compared with their deciles, and words with each value."""
    outcome = examples[target]
    if label not in outcome.values:
        raise InputError(f"The column {quoted(target)} has no value {quoted(label)}; it has {listed(outcome.values)}.")
    known, skipped = ~outcome.missing[outcome.codes], {examples[name].name for name in (target, *ignore)}
    tests: dict[str, tuple[Attribute, Bools]] = {}
    names_like_ids = []
    for attribute in (examples[name] for name in examples.names if name not in skipped):
        if not attribute.numeric and len(attribute.values) > max(MOST_VALUES, examples.size / 10):
            names_like_ids.append(attribute.name)
        else:
            tests |= {name: (attribute, accepted) for name, accepted in _tests(attribute).items()}
    limits.check(len(tests) * examples.size, 4 * limits.CELLS, "The features would have", "cells")
    if not tests or known.sum() < 10:
        raise InputError("Learning needs at least 10 rows with a class, and one other column whose values vary.")
    notes = [f"Not used, since they have too many different words: {listed(names_like_ids)}."] * bool(names_like_ids)
    notes += [f"Left out {counted(int((~known).sum()), 'row')} whose class is missing."] * (not known.all())
    features = np.array([accepted[attribute.codes[known]] for attribute, accepted in tests.values()])
    positive = (outcome.values == label)[outcome.codes[known]]
    return Domain(label, list(tests), features, positive, len(positive) // 2, notes=(*examples.notes, *notes))


def _tests(attribute: Attribute) -> dict[str, Bools]:
    name, tests = attribute.name, dict[str, Bools]()
    if attribute.numeric:
        for cut in attribute.cuts(CUTS):
            tests |= {
                f"{name} <= {plain(cut)}": attribute.numbers <= cut,
                f"{name} > {plain(cut)}": attribute.numbers > cut,
            }
    elif (present := attribute.values[~attribute.missing]).size > 1:
        for value in present:
            tests[f"{name} = {value}"] = attribute.values == value
            if len(present) > 2:
                tests[f"{name} != {value}"] = (attribute.values != value) & ~attribute.missing
    return tests
