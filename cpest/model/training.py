"""A table made ready to learn from, in an order that depends only on what its cells hold."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Floats, Ints, distinct
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.model.columns import usable_columns
from cpest.model.constants import MOST_WORDS
from cpest.model.encoding import Column, Encoding
from cpest.model.outcome import Outcome, read_outcome
from cpest.tables.attribute import FEW_VALUES, Attribute
from cpest.tables.data import DataSource, DataTable, read_data_table
from cpest.tables.groups import groups_of
from cpest.tables.options import TableOptions

MOST_EXAMPLES = 30_000  # The stack learns from a sample of at most so many examples,
MOST_CELLS = 6_000_000  # and of fewer where they have many features.


class Training:
    """A table with its outcome, its usable columns, and the sample that the stack learns from.

    Nothing here depends on the order of the rows or the columns, or on which of two classes is the outcome.

    Attributes
    ----------
    data, outcome
    leave_out, keep
        The columns that the user left out, and those that stay although they give the outcome away.
    usable
        What the policy on columns chose.
    encoding
        The columns of the stack, sorted by name.
    many_valued
        The other usable columns. Their values learn from their siblings.
    groups
        Whose row each is, if rows depend on each other.
    order
        The rows that have an outcome, sorted by a hash of their cells.
    has_copies
        Whether the groups are copies of a row. The sample then has only one of each.
    is_flipped
        Whether the rarer class is the absence of the outcome.
    sample, is_rare
        The row of each example of the sample, and whether it is of the rarer class.
    """

    def __init__(
        self, data: DataTable, outcome: Outcome, leave_out: Collection[str] = (), keep: Collection[str] = ()
    ) -> None:
        self.data, self.outcome, self.leave_out, self.keep = data, outcome, leave_out, keep
        offered = [name for name in data.names if name not in (*map(data.source_of, outcome.columns), *leave_out)]
        self.usable = usable_columns(data, offered, outcome, keep)
        columns = sorted(self.usable.columns, key=lambda column: column.name)
        self.many_valued = [column for column in columns if _has_siblings(column, len(columns), outcome)]
        self.encoding = Encoding([column for column in columns if column not in self.many_valued])

        cells = _hashes(data.size, ((column.levels, column.attribute.codes) for column in columns))
        rare, common = outcome.successes, outcome.weights - outcome.successes
        tie_breaker = (rare - common) @ (cells % 1024).astype(float)
        self.is_flipped = bool((rare.sum() - common.sum() or tie_breaker) > 0)
        if self.is_flipped:
            rare, common = common, rare
        keys = [rare, common, _hashes(data.size, map(_exact_cells, columns)), cells]
        self.groups = _sorted_groups(self._given_groups(), keys)
        order = np.lexsort(keys if self.groups is None else [self.groups, *keys])
        self.order: Ints = order[outcome.weights[order] > 0]

        self.has_copies = self.groups is not None and data.groups is None and not outcome.has_trials
        if self.groups is not None and self.has_copies:
            is_first = np.zeros(data.size)
            is_first[self.order[np.unique(self.groups[self.order], return_index=True)[1]]] = 1
            rare, common = rare * is_first, common * is_first
        most = max(min(MOST_EXAMPLES, MOST_CELLS // (len(self.encoding.basis_owners) + 1)), 1000)
        rare_size = int(rare.sum() if rare.sum() + common.sum() <= most else min(rare.sum(), most // 2))
        common_size = int(min(common.sum(), most - rare_size))
        parts = systematic_sample(rare, self.order, rare_size), systematic_sample(common, self.order, common_size)
        self.sample: Ints = np.concatenate(parts)
        self.is_rare: Bools = np.arange(len(self.sample)) < rare_size

    def _given_groups(self) -> Ints | None:
        """The table's groups. A row of trials is a group too, unless the table has one row for each cell."""
        groups, rows = groups_of(self.data), np.flatnonzero(self.outcome.weights)
        if groups is None and self.outcome.has_trials:
            factors = [column for column in self.usable.columns if len(column.shares) <= FEW_VALUES + 1]
            place = distinct([column.attribute.codes[rows] for column in factors], rows.shape)[1]
            if len(rows) > FEW_VALUES and place.max() + 1 < len(rows):
                return np.arange(self.data.size)
        if groups is not None and np.ptp(groups[rows]) == 0:
            raise InputError("All the rows are of one group, so they cannot show how another would fare.", "groups")
        return groups

    @property
    def base_rate(self) -> float:
        return self.outcome.class_total / self.outcome.total

    @property
    def y(self) -> Bools:
        """Whether each example of the sample has the outcome."""
        return self.is_rare != self.is_flipped

    @cached_property
    def parts(self) -> dict[str, list[Attribute]]:
        """The usable parts of each column that has any."""
        parts = defaultdict(list)
        for column in self.usable.columns:
            if column.attribute.source:
                parts[column.attribute.source].append(column.attribute)
        return dict(parts)

    @cached_property
    def levels(self) -> Ints:
        """The sample, encoded."""
        return self.encoding.levels(self.sample)

    @property
    def sample_groups(self) -> Ints | None:
        return None if self.groups is None else self.groups[self.sample]

    def typical_rows(self, most: int) -> Ints:
        """At most so many rows, which stand for all the examples alike."""
        return systematic_sample(self.outcome.weights, self.order, min(most, int(self.outcome.total)))

    def notes(self) -> list[str]:
        """How the table was read, and which of its rows count."""
        data, outcome = self.data, self.outcome
        notes = data.notes_on([*outcome.columns, *self.usable.names, *self.usable.doubtful])
        notes += outcome.notes
        if not outcome.known.all():
            unknown = counted(int((~outcome.known).sum()), "row")
            notes.append(f"Not counted, since {listed(outcome.columns)} is missing there: {unknown}.")
        if len(self.sample) < outcome.total and len(self.encoding) and not self.has_copies:
            notes.append(f"All {outcome.total:,.0f} examples are counted; the model learnt from {len(self.sample):,}.")
        return notes


def read_training(
    source: DataSource, target: str, leave_out: Iterable[str] = (), keep: Iterable[str] = (), **options: Any
) -> Training:
    """Read a table and find its outcome, which some of its examples must have and some must lack."""
    named = [name.strip() for name in re.split("[<>=!≤≥≠/]", str(target))]
    data = read_data_table(source, TableOptions.of(**options), [str(target), *named[: 1 + ("/" in str(target))]])
    outcome = read_outcome(data, target)
    if outcome.class_total in (0, outcome.total):
        how_many = "No row" if outcome.class_total == 0 else "Every row"
        message = f"{how_many} has {quoted(outcome.text)}, so there is nothing to tell apart."
        if outcome.class_total and not outcome.known.all():
            filled = quoted(f"{outcome.columns[0]} is not missing")
            message = (
                f"Every row has {quoted(outcome.text)} or an empty cell, which counts as not known. If an empty cell "
                f"means no, the outcome is {filled}."
            )
        raise InputError(message, "target")
    return Training(data, outcome, columns_named(data, leave_out), columns_named(data, keep))


def columns_named(data: DataTable, names: Iterable[str] | None) -> tuple[str, ...]:
    """The columns that an option names: one, several or none."""
    return tuple(map(data.column, [names] if isinstance(names, str) else names or ()))


def systematic_sample(weights: Floats, order: Ints, size: int) -> Ints:
    """Step evenly through the rows in an order, which takes each about as often as its weight says."""
    reached = np.cumsum(weights[order])
    return order[np.searchsorted(reached, (np.arange(size) + 0.5) / max(size, 1) * reached[-1])]


def _has_siblings(column: Column, columns: int, outcome: Outcome) -> bool:
    """Whether a column's words are too many for a feature each, are alone, or each name one row of trials."""
    words = int(np.count_nonzero(column.shares))
    names_rows = outcome.has_trials and words == np.count_nonzero(outcome.weights)
    return not column.attribute.numeric and (words > MOST_WORDS or columns == 1 or bool(names_rows))


def _exact_cells(column: Column) -> tuple[np.ndarray, Ints]:
    attribute = column.attribute
    return (attribute.numbers if attribute.numeric else column.levels), attribute.codes


def _hashes(size: int, columns: Iterable[tuple[np.ndarray, Ints]]) -> np.ndarray:
    """A hash of each row, from each column's distinct values and its rows' codes."""
    hashes = np.zeros(size, np.uint64)
    for values, codes in columns:
        hashes = hashes * np.uint64(1_000_003) + pd.util.hash_array(values + 1)[codes]
    return hashes


def _sorted_groups(groups: Ints | None, keys: list[np.ndarray]) -> Ints | None:
    """Number the groups by a hash of the rows that they hold."""
    if groups is None:
        return None
    sums = np.zeros(groups.max() + 1, np.uint64)
    np.add.at(sums, groups, pd.util.hash_array(_hashes(len(groups), ((key, np.arange(len(key))) for key in keys))))
    return np.argsort(np.argsort(sums, kind="stable"))[groups]
