"""A set of examples with yes/no features, how a data table becomes one, and how it is split."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cpest.common import limits
from cpest.common.arrays import Bools, Ints
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.conditions.condition import Condition
from cpest.model.columns import usable_columns
from cpest.model.outcome import Outcome, outcome_of, read_outcome
from cpest.model.training import columns_named
from cpest.tables.attribute import Attribute
from cpest.tables.data import DataTable
from cpest.tables.folds import shuffled_places
from cpest.tables.groups import dependence_notes, groups_of

GENERATED_TEST = 10_000
MOST_GENERATED = 100_000
QUANTILES = 10
LEAST_ROWS = 10
COLUMN_CELLS = 5_000_000  # Past this many values × rows, only a column's commonest values become features.
COMMONEST = 30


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
    group_column: str | None = None  # A name for `groups`, unless they are copies of a row, which need none.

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
        test = rest[places[rest] != places[train[-1]]]
        if not len(test):
            raise InputError(
                f"size = {size:,} leaves no whole group to test on: take fewer examples, or smaller groups."
            )
        return train, test


def domain_of(
    table: DataTable, target: str | tuple[str, str], ignore: Sequence[str] = (), keep: Sequence[str] = ()
) -> Domain:
    """The task of telling a class from the rest, by the columns not ignored."""
    dependence, table = dependence_notes(table), table.expanded()
    outcome = _class_of(table, target)
    sources, label, known, positive = outcome.columns, outcome.text, outcome.known, outcome.y > 0
    offered = [name for name in table.names if name not in (*sources, *columns_named(table, ignore))]
    if len(offered) == 1 and table[offered[0]].numeric:  # Alone, even a count from 1 on is meant as a feature.
        keep = offered
    usable = usable_columns(table, offered, outcome, columns_named(table, keep), as_variables=True)
    names, left_out = usable.names, usable.notes
    columns = [table[name] for name in names]
    tests = {name: (column, holds) for column in columns for name, holds in _tests(column).items()}
    limits.check(len(tests) * table.size, 4 * limits.CELLS, "The features would have", "cells")
    if not tests or known.sum() < LEAST_ROWS:
        needs = f"Learning needs at least {LEAST_ROWS} rows with a class, and another column whose values vary."
        raise InputError(" ".join([needs, *left_out]))

    notes = [*dependence, *table.notes_on([*sources, *names, *usable.doubtful]), *left_out]
    if crowded := [column.name for column in columns if _is_crowded(column)]:
        notes.append(f"Only the {COMMONEST} commonest values of these columns are used: {listed(crowded)}.")
    if not known.all():
        notes.append(f"Left out {counted(int((~known).sum()), 'row')} whose class is missing.")

    groups = groups_of(table)
    return Domain(
        label,
        list(tests),
        np.array([holds[column.codes[known]] for column, holds in tests.values()]),
        positive[known],
        {column.name: _cells(column)[column.codes[known]] for column in columns},
        int(known.sum()) // 2,
        groups=None if groups is None else groups[known],
        notes=tuple(notes),
        target=sources[0],
        group_column=table.groups_column,
    )


def _class_of(table: DataTable, target: str | tuple[str, str]) -> Outcome:
    """The class, which is named by its value alone where it is one of a column's."""
    if isinstance(target, str):
        name, _, label = map(str.strip, target.rpartition("="))
        if table.find(name) is None or label not in table[name].values:
            outcome = read_outcome(table, target)
            if outcome.has_trials:
                raise InputError(f"The Lab learns from a row for each example, and {quoted(target)} is many.", "target")
            return outcome
    else:
        name, label = map(str, target)
    column = table[name]
    if label not in column.values:
        raise InputError(f"The column {quoted(name)} has no value {quoted(label)}; it has {listed(column.values)}.")
    return outcome_of(table, label, (Condition(column.name, (label,)),))


def _cells(column: Attribute) -> np.ndarray:
    """A column's distinct values, written so that any of its rows read the same without the table's options."""
    if not column.numeric:
        return np.where(column.missing, "", column.values)
    if column.is_date:
        return np.array(["" if np.isnan(number) else column.show(number) for number in column.numbers], object)
    return column.numbers


def _is_crowded(column: Attribute) -> bool:
    many_values = not column.numeric and column.value_count > COMMONEST
    return many_values and column.value_count * len(column.codes) > COLUMN_CELLS


def _tests(column: Attribute) -> dict[str, Bools]:
    """Conditions on a column, each with the distinct values that meet it. Numbers are compared with their deciles."""
    tests: dict[str, Bools] = {}
    if column.numeric:
        for cut in column.cuts(QUANTILES):
            tests[f"{column.name} <= {column.show(cut)}"] = column.numbers <= cut
            tests[f"{column.name} > {column.show(cut)}"] = column.numbers > cut
        return tests
    values = column.values[~column.missing]
    if len(values) < 2:
        return tests
    if _is_crowded(column):
        rows = np.bincount(column.codes, minlength=len(column.values))[~column.missing]
        values = values[np.argsort(-rows, kind="stable")[:COMMONEST]]
    for value in values:
        tests[f"{column.name} = {value}"] = column.values == value
        if len(values) > 2:
            tests[f"{column.name} != {value}"] = (column.values != value) & ~column.missing
    return tests
