"""A table's columns as levels, and the features that each level stands for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cpest.common.arrays import Floats, Ints
from cpest.tables.attribute import Attribute

MOST_WORDS = 30
MOST_STEPS = 200  # A numeric column is known to the model to half a percentile.
KNOTS = np.array([0, 0.04, 0.15, 0.35, 0.65, 0.85, 0.96, 1])
BEND = 0.4  # The prior size of a bend between two knots, beside that of the straight line.


@dataclass(frozen=True, eq=False)
class Column:
    """One column, with its values sorted into levels. The last level is that of a missing value.

    Attributes
    ----------
    attribute
    levels
        The level of each of the attribute's distinct values.
    sizes
        The share of the examples that has each of them.
    borders
        For numbers, the points between one level and the next.
    splits
        Levels × features for trees: a rank, or an indicator for each word.
    basis
        Levels × features for the additive model, each of mean 0.
    """

    attribute: Attribute
    levels: Ints
    sizes: Floats
    borders: Floats
    splits: Floats
    basis: Floats

    @property
    def name(self) -> str:
        return self.attribute.name

    def codes_of(self, numbers: Floats) -> Ints:
        """For each number, the first of the attribute's distinct values that equals it, or -1."""
        distinct, firsts = np.unique(self.attribute.numbers, return_index=True)
        places = np.minimum(np.searchsorted(distinct, numbers), len(distinct) - 1)
        return np.where(distinct[places] == numbers, firsts[places], -1)

    @cached_property
    def row_codes(self) -> Ints:
        """Each row's code, where two spellings of one number have the same; -1 for a missing value."""
        attribute = self.attribute
        codes = self.codes_of(attribute.numbers) if attribute.numeric else np.arange(len(attribute.missing))
        return np.where(attribute.missing, -1, codes).astype(np.int32)[attribute.codes]


def encode(attribute: Attribute, weights: Floats) -> Column:
    """Encode a column. `weights` says how many examples each row of the table stands for."""
    sizes = np.bincount(attribute.codes, weights, len(attribute.missing)) / weights.sum()
    if attribute.numeric:
        borders = _borders(attribute.numbers[~attribute.missing], sizes[~attribute.missing])
        levels, count = np.searchsorted(borders, attribute.numbers), len(borders) + 1
    else:
        commonest_first = np.argsort(np.where(attribute.missing, np.inf, -sizes), kind="stable")
        borders, count = np.empty(0), min(attribute.value_count, MOST_WORDS + 1)
        levels = np.minimum(np.argsort(commonest_first), MOST_WORDS)
    levels = np.where(attribute.missing, count, levels).astype(np.uint8)
    shares = np.bincount(levels, sizes, count + 1).astype(float)

    if count == 2:
        splits = basis = np.array([[0], [1], [shares[1]]])
    elif attribute.numeric:
        splits, basis = _ranks(shares[:-1])
    else:
        splits = basis = np.eye(count + 1, count) * 0.8
    if shares[-1] > 0:
        is_missing = np.arange(count + 1) == count
        splits, basis = np.column_stack([splits, is_missing]), np.column_stack([basis, is_missing])
    basis = basis - shares @ basis
    return Column(attribute, levels, sizes, borders, splits.astype(np.float32), basis.astype(np.float32))


def _borders(numbers: Floats, sizes: Floats) -> Floats:
    """Midpoints between neighbouring numbers: all of them, or those that make steps of about equal size."""
    distinct, place = np.unique(numbers, return_inverse=True)
    midpoints = distinct[:-1] / 2 + distinct[1:] / 2
    if len(distinct) <= MOST_STEPS:
        return midpoints
    below = np.cumsum(np.bincount(place, sizes))
    steps = np.searchsorted(below, np.arange(1, MOST_STEPS) / MOST_STEPS * below[-1])
    return midpoints[np.unique(np.minimum(steps, len(midpoints) - 1))]


def _ranks(shares: Floats) -> tuple[Floats, Floats]:
    """Each level's rank, and a line through the ranks that may bend at the knots. A missing value ranks midway."""
    ranks = np.append((np.cumsum(shares) - shares / 2) / (shares.sum() or 1), 0.5)[:, None]
    ramps = np.clip((ranks - KNOTS[:-1]) / np.diff(KNOTS), 0, 1)
    return ranks, np.column_stack([2 * ranks - 1, BEND * ramps[:, np.ptp(ramps, axis=0) > 0]])


@dataclass(frozen=True, eq=False)
class Encoding:
    """The columns that a model may use. Rows are passed about as a matrix of rows × columns that holds levels."""

    columns: Sequence[Column]

    def __len__(self) -> int:
        return len(self.columns)

    def levels(self, rows: Ints) -> Ints:
        """Some rows of the table."""
        levels = np.empty((len(rows), len(self)), np.uint8)
        for place, column in enumerate(self.columns):
            levels[:, place] = column.levels[column.attribute.codes[rows]]
        return levels

    def splits(self, levels: Ints) -> Floats:
        """Rows × features for trees."""
        return _features([column.splits for column in self.columns], levels)

    def basis(self, levels: Ints) -> Floats:
        """Rows × features for the additive model."""
        return _features([column.basis for column in self.columns], levels)

    @cached_property
    def basis_owners(self) -> Ints:
        """The column that each feature of `basis` comes from."""
        return np.repeat(np.arange(len(self)), [column.basis.shape[1] for column in self.columns])


def _features(tables: list[Floats], levels: Ints) -> Floats:
    parts = [table.take(levels[:, place], axis=0) for place, table in enumerate(tables)]
    return np.hstack([np.empty((len(levels), 0), np.float32), *parts])
