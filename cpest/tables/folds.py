"""Every random split of rows: folds for cross-validation, and a share held out for testing.

`groups` has a number for each row. Rows with the same number, such as one person's, always stay together.
"""

from typing import TypeAlias

import numpy as np

from cpest.common.arrays import Bools, Ints
from cpest.common.errors import InputError, counted

Seed: TypeAlias = int | np.random.Generator


def shuffled_places(size: int, seed: Seed, *, groups: Ints | None = None, strata: Ints | Bools | None = None) -> Ints:
    """Put the groups, or else the rows, in a random order, and give each row its place in it.

    With `strata`, the order runs through one stratum after another. A group is in the stratum of its first row.
    """
    if groups is None:
        firsts = members = np.arange(size)
    else:
        _, firsts, members = np.unique(groups, return_index=True, return_inverse=True)
    places = np.random.default_rng(seed).permutation(len(firsts))
    if strata is not None:
        places = np.argsort(places[np.argsort(strata[firsts][places], kind="stable")])
    return places[members]


def assign_folds(
    size: int, count: int, seed: Seed, *, groups: Ints | None = None, strata: Ints | Bools | None = None
) -> Ints:
    """Deal rows into `count` folds, and give each row the number of its fold.

    Each stratum is spread evenly over the folds. With fewer groups than folds, the last folds are empty.

    Examples
    --------
    >>> assign_folds(6, 3, seed=0, groups=np.array([7, 7, 8, 8, 9, 9]))
    array([2, 2, 0, 0, 1, 1])
    """
    return shuffled_places(size, seed, groups=groups, strata=strata) % count


def held_out(size: int, share: float, seed: Seed, *, groups: Ints | None = None) -> Bools:
    """Mark the rows of a test set: whole groups, as near to `share` of the rows as they come."""
    count = round(size * share)
    if not 0 < count < size:
        raise InputError(f"split = {share} leaves no rows on one side: the data has {counted(size, 'row')}.")
    places = shuffled_places(size, seed, groups=groups)
    rows_so_far = np.cumsum(np.bincount(places))[:-1]
    if not len(rows_so_far):
        raise InputError("A split keeps each group on one side, and all the rows are of one group.", "groups")
    return np.asarray(places <= np.abs(rows_so_far - count).argmin())
