"""A table's columns as levels, and the features that each level stands for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cpest.common.arrays import Floats, Ints
from cpest.model.constants import BEND, KNOTS
from cpest.tables.attribute import Attribute

MOST_LEVELS = 200  # A column of numbers is known to the model to half a percentile.


@dataclass(frozen=True, eq=False)
class Column:
    """One column, with its values sorted into levels. The last level is that of a missing value.

    Attributes
    ----------
    attribute
    levels
        The level of each of the attribute's distinct values.
    sizes
        The share of the examples that has each distinct value.
    borders
        For numbers, the points between one level and the next.
    """

    attribute: Attribute
    levels: Ints
    sizes: Floats
    borders: Floats

    @classmethod
    def of(cls, attribute: Attribute, weights: Floats) -> "Column":
        """Sort a column's values into levels. `weights` says how many examples each row stands for."""
        sizes = np.bincount(attribute.codes, weights, len(attribute.missing)) / weights.sum()
        if attribute.numeric:
            held = ~attribute.missing & (sizes > 0)
            borders = _borders(attribute.numbers[held], sizes[held])
            levels, count = np.searchsorted(borders, attribute.numbers), len(borders) + 1
        else:
            commonest_first = np.lexsort((attribute.values.astype(str), -sizes, attribute.missing))
            borders, levels, count = np.empty(0), np.argsort(commonest_first), attribute.value_count
        return cls(attribute, np.where(attribute.missing, count, levels).astype(np.int32), sizes, borders)

    @property
    def name(self) -> str:
        return self.attribute.name

    @cached_property
    def shares(self) -> Floats:
        """The share of the examples at each level."""
        count = len(self.borders) + 1 if self.attribute.numeric else self.attribute.value_count
        return np.bincount(self.levels, self.sizes, count + 1).astype(float)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The least and the greatest number that an example has."""
        numbers = self.attribute.numbers[~self.attribute.missing & (self.sizes > 0)]
        return (float(numbers.min()), float(numbers.max())) if len(numbers) else (np.nan, np.nan)

    @cached_property
    def splits(self) -> Floats:
        """Levels × features for trees: a number's rank, or an indicator for each word, and one for a gap."""
        count = len(self.shares) - 1
        if count == 2:
            features = np.array([[0], [1], [self.shares[1]]])
        elif self.attribute.numeric:  # A missing value ranks midway.
            shares = self.shares[:-1]
            features = np.append((np.cumsum(shares) - shares / 2) / (shares.sum() or 1), 0.5)[:, None]
        else:
            features = np.eye(count + 1, count)
        if self.shares[-1] > 0:
            features = np.column_stack([features, np.arange(count + 1) == count])
        return features.astype(np.float32)

    @cached_property
    def basis(self) -> Floats:
        """Levels × features for the additive model, each of mean 0. A rank becomes a linear spline."""
        features = self.splits.astype(float)
        if self.attribute.numeric and len(self.shares) > 3:
            ranks = features[:, :1]
            ramps = np.clip((ranks - KNOTS[:-1]) / np.diff(KNOTS), 0, 1)
            features = np.column_stack([2 * ranks, BEND * ramps[:, np.ptp(ramps, axis=0) > 0], features[:, 1:]])
        return np.asarray(features - self.shares @ features, np.float32)


def _borders(numbers: Floats, sizes: Floats) -> Floats:
    """Midpoints between neighbouring numbers: all of them, or those that make levels of about equal size."""
    distinct, place = np.unique(numbers, return_inverse=True)
    midpoints = distinct[:-1] / 2 + distinct[1:] / 2
    if len(distinct) <= MOST_LEVELS:
        return midpoints
    below = np.cumsum(np.bincount(place, sizes)).round(12)
    steps = np.searchsorted(below, (np.arange(1, MOST_LEVELS) - 1e-6) / MOST_LEVELS * below[-1])
    return midpoints[np.unique(np.minimum(steps, len(midpoints) - 1))]


@dataclass(frozen=True, eq=False)
class Encoding:
    """The columns that the stack learns from. Rows are passed about as a matrix of rows × columns that holds levels."""

    columns: Sequence[Column]

    def __len__(self) -> int:
        return len(self.columns)

    @cached_property
    def places(self) -> dict[str, int]:
        """Each column's place, by its name."""
        return {column.name: place for place, column in enumerate(self.columns)}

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
    def split_owners(self) -> Ints:
        """The column that each feature of `splits` comes from."""
        return np.repeat(np.arange(len(self)), [column.splits.shape[1] for column in self.columns])

    @cached_property
    def basis_owners(self) -> Ints:
        """The column that each feature of `basis` comes from."""
        return np.repeat(np.arange(len(self)), [column.basis.shape[1] for column in self.columns])


def _features(tables: list[Floats], levels: Ints) -> Floats:
    parts = [table.take(levels[:, place], axis=0) for place, table in enumerate(tables)]
    return np.hstack([np.empty((len(levels), 0), np.float32), *parts])
