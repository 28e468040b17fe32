"""Rows that resemble each other: blocks of them, and new rows recombined from two of them.

A learner draws a rule's borders around the very rows that it has. So even a perfect classifier, averaged over those
rows, flatters the rule. Recombined rows fall on both sides of the borders, as fresh rows will.
"""

from dataclasses import dataclass

import numpy as np

from cpest.common.arrays import Bools, Floats, Ints
from cpest.rules.assessment.features import Features

BLOCK_ROWS = 1500  # The kernel classifier inverts a matrix of this size.
NEIGHBOURS = 50
SWAPPED_SHARE = 0.25


def squared_distances(first: Floats, second: Floats) -> Floats:
    """The mean squared difference over the features, between each row of `first` and each of `second`."""
    lengths = np.square(first).sum(axis=1)[:, None] + np.square(second).sum(axis=1)
    return np.asarray(np.maximum(lengths - 2 * first @ second.T, 0) / first.shape[1])


def similar_blocks(values: Floats, rows: Ints | None = None) -> list[Ints]:
    """Halve the rows along their first principal axis until each part has at most BLOCK_ROWS."""
    from sklearn.utils.extmath import randomized_svd

    if rows is None:
        rows = np.arange(len(values))
    if len(rows) <= BLOCK_ROWS:
        return [rows]
    sample = values[rows[:: len(rows) // BLOCK_ROWS]]
    _, _, (axis,) = randomized_svd(sample - sample.mean(axis=0), 1, random_state=0)
    order = np.argsort(values[rows] @ axis, kind="stable")
    return [block for half in np.array_split(rows[order], 2) for block in similar_blocks(values, half)]


@dataclass(frozen=True, eq=False)
class Recombination:
    """Copies of every row, each of which takes some of its columns from a near neighbour, its donor.

    Attributes
    ----------
    donors
        Copies × rows.
    swapped
        Copies × rows × columns: whether the value is the donor's.
    """

    donors: Ints
    swapped: Bools

    @property
    def copies(self) -> int:
        return len(self.donors)

    def sources(self, column: int) -> Ints:
        """The row from which each copy has its value of one column, as copies × rows."""
        return np.where(self.swapped[:, :, column], self.donors, np.arange(self.donors.shape[1]))

    def versions(self, features: Features, rows: Ints) -> Floats:
        """Some rows as they are, and then their copies, as (1 + copies) × rows × features."""
        own = features.values[rows]
        copies = np.where(self.swapped[:, rows][:, :, features.column], features.values[self.donors[:, rows]], own)
        return np.concatenate([own[None], copies])


def recombine(
    features: Features, blocks: list[Ints], rng: np.random.Generator, *, groups: Ints | None = None, copies: int = 8
) -> Recombination:
    """Draw the donors, from outside each row's group, and the swapped columns. No label is looked at."""
    donors = np.empty((copies, len(features)), dtype=np.int64)
    swapped = np.empty((*donors.shape, features.column_count), dtype=bool)
    for rows in blocks:
        owners = rows if groups is None else groups[rows]
        same = owners[:, None] == owners
        distances = squared_distances(features.values[rows], features.values[rows])
        distances[same] = np.inf
        count = int(np.clip(len(rows) - same.sum(axis=1).max(), 1, NEIGHBOURS))
        nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
        donors[:, rows] = rows[nearest[np.arange(len(rows)), rng.integers(count, size=(copies, len(rows)))]]
        swapped[:, rows] = rng.random((copies, len(rows), features.column_count)) < SWAPPED_SHARE
    return Recombination(donors, swapped)
