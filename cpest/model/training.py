"""A bare table, made ready to learn from: its outcome, its usable columns, and the rows for the model."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cpest.common.arrays import Floats, Ints, ratio
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.common.notes import Note
from cpest.model.encoding import Column, Encoding, encode
from cpest.model.outcome import Outcome, read_outcome
from cpest.tables.data import DataSource, DataTable, read_data_table
from cpest.tables.groups import dependence_notes, groups_of
from cpest.tables.options import TableOptions

FOLDS = 5
MOST_ROWS = 30_000  # The model learns from a sample of at most so many examples,
MOST_CELLS = 6_000_000  # and of fewer where they have many features.

# A column gives the outcome away, as a leaving date does for leaving, by these measures.
LEAST_EXAMPLES = 10  # Of each class.
EXPLAINED = 0.75  # The share of the outcome's variance from which one column explains too much.
PURE = 0.99  # A part of a column this pure is as telling, if it holds
CAUGHT = 0.5  # this share of the rarer class.


@dataclass(frozen=True, eq=False)
class Training:
    """A table with its outcome.

    Attributes
    ----------
    data, outcome, encoding
    left_out
        The columns that the user left out.
    groups
        Whose row each is, if rows depend on each other.
    sample
        The rows that the model learns from. A row that stands for several examples is there several times.
    notes
    """

    data: DataTable
    outcome: Outcome
    encoding: Encoding
    left_out: tuple[str, ...]
    groups: Ints | None
    sample: Ints
    notes: list[str]

    @property
    def base_rate(self) -> float:
        return self.outcome.class_total / self.outcome.total

    @cached_property
    def levels(self) -> Ints:
        """The sample, encoded."""
        return self.encoding.levels(self.sample)

    @property
    def sample_groups(self) -> Ints | None:
        return None if self.groups is None else self.groups[self.sample]

    def typical_rows(self, most: int) -> Ints:
        """At most so many rows, which stand for all the examples alike."""
        return _sample(self.outcome.weights, min(most, int(self.outcome.total)), 0)


def read_training(source: DataSource, target: str, leave_out: Iterable[str], seed: int, **options: Any) -> Training:
    """Read the table, find its outcome, and choose the columns and rows to learn from."""
    named = re.split(r"\s*[<>=!≤≥≠]", str(target))[0]
    data = read_data_table(source, TableOptions.of(**options), [str(target), named])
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
    groups = groups_of(data)
    if groups is not None and len(np.unique(groups[outcome.weights > 0])) < FOLDS:
        raise InputError(
            f"The column {quoted(data.groups_column)} makes fewer than {FOLDS} groups, too few to learn what holds "
            "for another. Name a column that says whose row each is, or none."
        )
    left_out = tuple(map(data.column, [leave_out] if isinstance(leave_out, str) else leave_out or ()))
    columns, column_notes = _usable_columns(data, outcome, left_out)
    encoding = Encoding(columns)
    most = min(MOST_ROWS, MOST_CELLS // (len(encoding.basis_owners) + 1))
    sample = _learning_sample(outcome, max(most, 1000), seed)

    notes = [*data.notes_on([*outcome.columns, *(column.name for column in columns)]), *column_notes]
    if not outcome.known.all():
        unknown = counted(int((~outcome.known).sum()), "row")
        notes.append(f"Not counted, since {listed(outcome.columns)} is missing there: {unknown}.")
    if len(sample) < outcome.total:
        notes.append(f"All {outcome.total:,.0f} examples are counted; the model learnt from {len(sample):,} of them.")
    notes += [*_giveaway_notes(columns, outcome), *dependence_notes(data)]
    return Training(data, outcome, encoding, left_out, groups, sample, notes)


def systematic_sample(weights: Floats, order: Ints, size: int) -> Ints:
    """Step evenly through the rows in an order, which takes each about as often as its weight says."""
    reached = np.cumsum(weights[order])
    return order[np.searchsorted(reached, (np.arange(size) + 0.5) / size * reached[-1])]


def _sample(weights: Floats, size: int, seed: int) -> Ints:
    return np.sort(systematic_sample(weights, np.random.default_rng(seed).permutation(len(weights)), size))


def _rarer(outcome: Outcome) -> np.ndarray:
    return (outcome.y > 0) == (2 * outcome.class_total < outcome.total)


def _learning_sample(outcome: Outcome, most: int, seed: int) -> Ints:
    """Every example if there is room. Otherwise a random sample, in which the rarer class has up to half."""
    if outcome.total <= most:
        return np.repeat(np.arange(len(outcome.weights)), outcome.weights.astype(int))
    rare_size = min(int(outcome.weights @ _rarer(outcome)), most // 2)
    parts = (_rarer(outcome), rare_size), (~_rarer(outcome), most - rare_size)
    return np.concatenate([_sample(outcome.weights * part, size, seed) for part, size in parts])


def _usable_columns(data: DataTable, outcome: Outcome, left_out: Collection[str]) -> tuple[list[Column], list[str]]:
    """Encode the columns that can say something, and name those that were left out."""
    columns, notes = [], []
    unused: dict[str, list[str]] = {"as asked": [], "for only telling rows apart": [], "for having one value": []}
    asked, identifiers, constants = unused.values()
    for name in data.names:
        if name in outcome.columns:
            continue
        if name in left_out:
            asked.append(name)
            continue
        try:
            attribute = data[name]
        except InputError as error:
            notes.append(f"Left out for being unreadable: {quoted(name)}. {error}")
            continue
        if attribute.doubt:
            notes.append(Note(f"Left out: {quoted(name)}. {attribute.doubt}", "day_first", ("day_first", "yes")))
        elif attribute.is_too_varied:
            identifiers.append(name)
        else:
            column = encode(attribute, outcome.weights)
            if np.ptp(column.levels[attribute.codes[outcome.weights > 0]]) == 0:
                constants.append(name)
            else:
                columns.append(column)
    return columns, [*(f"Left out {reason}: {listed(names)}." for reason, names in unused.items() if names), *notes]


def _giveaway_notes(columns: Sequence[Column], outcome: Outcome) -> list[Note]:
    """Warn of each column that nearly settles the outcome by itself."""
    if min(outcome.class_total, outcome.total - outcome.class_total) < LEAST_EXAMPLES:
        return []
    return [
        Note(
            f"Column {quoted(column.name)} nearly gives {quoted(outcome.text)} away by itself. If it is only known "
            "afterwards, or says the same in other words, leave it out.",
            "giveaway",
            ("leave_out", column.name),
        )
        for column in columns
        if _gives_away(column, outcome)
    ]


def _gives_away(column: Column, outcome: Outcome) -> bool:
    levels = column.levels[column.attribute.codes]
    n = np.bincount(levels, outcome.weights, len(column.basis))
    r = np.bincount(levels, outcome.weights * _rarer(outcome), len(column.basis))
    if column.attribute.numeric:
        part_n, part_r = _numeric_parts(n), _numeric_parts(r)
    else:
        # A word with few rows can be pure by chance, so such words go last.
        order = np.argsort(-ratio(r, n) * (n >= LEAST_EXAMPLES / 2), kind="stable")
        part_n, part_r = np.cumsum(n[order]), np.cumsum(r[order])
    total, share = n.sum(), r.sum() / n.sum()
    explained = ratio(np.square(part_r - part_n * share), part_n * (total - part_n) / total * r.sum() * (1 - share))
    is_pure = (part_r >= PURE * part_n) & (part_r >= max(CAUGHT * r.sum(), 2 * LEAST_EXAMPLES))
    return bool((explained >= EXPLAINED).any() or is_pure.any())


def _numeric_parts(sizes: np.ndarray) -> np.ndarray:
    """The sums below and above each border, without and with the missing values."""
    below = np.append(0, np.cumsum(sizes[:-1]))
    sides = np.append(below, below[-1] - below)
    return np.append(sides, sides + sizes[-1])
