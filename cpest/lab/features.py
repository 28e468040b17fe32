"""Yes/no features from the columns of a data table."""

from collections.abc import Sequence

import numpy as np

from cpest.common import limits
from cpest.common.arrays import Bools
from cpest.common.errors import InputError, counted, listed, plain, quoted
from cpest.lab.domain import Domain
from cpest.tables.attribute import Attribute
from cpest.tables.data import DataTable

QUANTILES = 10
LEAST_ROWS = 10
COLUMN_CELLS = 5_000_000  # Past this many values × rows, only a column's commonest values become features.
COMMONEST = 30


def domain_of(table: DataTable, target: str, label: str, ignore: Sequence[str] = ()) -> Domain:
    """The task of telling the class `label` of the column `target` from the rest, by the columns not ignored."""
    outcome = table[target]
    if label not in outcome.values:
        raise InputError(f"The column {quoted(target)} has no value {quoted(label)}; it has {listed(outcome.values)}.")
    known = ~outcome.missing[outcome.codes]
    skipped = {table.column(name) for name in (target, *ignore)}
    offered = [table[name] for name in table.names if name not in skipped]
    identifiers = [column for column in offered if column.is_identifier and not column.numeric]
    columns = [column for column in offered if column not in identifiers]
    tests = {name: (column, holds) for column in columns for name, holds in _tests(column).items()}
    limits.check(len(tests) * table.size, 4 * limits.CELLS, "The features would have", "cells")
    if not tests or known.sum() < LEAST_ROWS:
        raise InputError(
            f"Learning needs at least {LEAST_ROWS} rows with a class, and another column whose values vary."
        )

    notes = table.notes_on([target, *(column.name for column in columns)])
    if identifiers:
        names = listed(column.name for column in identifiers)
        notes.append(f"Not used, since they have too many different words: {names}.")
    if crowded := [column.name for column in columns if _is_crowded(column)]:
        notes.append(f"Only the {COMMONEST} commonest values of these columns are used: {listed(crowded)}.")
    if not known.all():
        notes.append(f"Left out {counted(int((~known).sum()), 'row')} whose class is missing.")

    features = np.array([holds[column.codes[known]] for column, holds in tests.values()])
    positive = (outcome.values == label)[outcome.codes[known]]
    cells = {column.name: _cells(column)[column.codes[known]] for column in columns}
    return Domain(
        label, list(tests), features, positive, cells, len(positive) // 2, notes=tuple(notes), target=outcome.name
    )


def _cells(column: Attribute) -> np.ndarray:
    """A column's distinct values as they were read, with its decimal mark and missing-value marks applied."""
    if column.numeric:
        return column.numbers
    return np.where(column.missing, "", column.values)


def _is_crowded(column: Attribute) -> bool:
    many_values = not column.numeric and column.value_count > COMMONEST
    return many_values and column.value_count * len(column.codes) > COLUMN_CELLS


def _tests(column: Attribute) -> dict[str, Bools]:
    """Conditions on a column, each with the distinct values that meet it. Numbers are compared with their deciles."""
    tests: dict[str, Bools] = {}
    if column.numeric:
        for cut in column.cuts(QUANTILES):
            tests[f"{column.name} <= {plain(cut)}"] = column.numbers <= cut
            tests[f"{column.name} > {plain(cut)}"] = column.numbers > cut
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
