"""Rows that depend on each other: finding them in a table, and what they are worth."""

import numpy as np

from cpest.common.arrays import Floats, Ints
from cpest.common.errors import InputError, quoted
from cpest.common.notes import Note
from cpest.tables.data import DataTable
from cpest.tables.groups import groups_of
from cpest.tables.roles import LEAST_GROUPS


def example_groups(table: DataTable, rows: Ints) -> Ints:
    """The groups of some examples, which need at least two. An example that has none is a group of its own."""
    groups = groups_of(table)
    if groups is None:
        return np.arange(len(rows))
    if np.ptp(groups[rows]) == 0:
        raise InputError("All the rows are of one group, so they cannot show how another group would fare.", "groups")
    return groups[rows]


def grouping_note(table: DataTable, groups: Ints, correlation: float) -> Note:
    """Say what the examples of the groups that were named are worth."""
    count = len(np.unique(groups))
    text = (
        f"Grouped by {quoted(table.groups_column)}: {len(groups):,} rows of {count:,} groups are worth about "
        f"{effective_rows(groups, correlation):,.0f} independent ones. The estimates are for new groups."
    )
    if count < LEAST_GROUPS:
        text += " So few groups say little about others, and the intervals may still be too narrow."
    return Note(text, "grouped")


def correlation_within(residuals: Floats, groups: Ints) -> float:
    """ρ: the mean product of the residuals of two rows of one group, over their mean square; within [0, 1].

    The residuals must come from predictions that saw no row of the group. A pair counts for less in a large group,
    so that each row has the same say.
    """
    residuals = residuals - residuals.mean()
    others = np.bincount(groups)[groups] - 1
    paired = others > 0
    square = np.square(residuals[paired]).sum()
    if square == 0:
        return 0.0
    others_mean = (np.bincount(groups, residuals)[groups] - residuals)[paired] / others[paired]
    return float(np.clip(residuals[paired] @ others_mean / square, 0, 1))


def effective_rows(groups: Ints, correlation: float) -> float:
    """How many independent rows some rows are worth, given their groups: n/(1 + ρ(Σ n_g²/n − 1)).

    Examples
    --------
    >>> effective_rows(np.array([4, 4, 7, 7]), 1.0), effective_rows(np.array([4, 4, 7, 7]), 0.0)
    (2.0, 4.0)
    """
    return _effective_size(np.unique(groups, return_counts=True)[1], correlation)


def effective_size(rows: Ints, weights: Floats | None, groups: Ints | None, correlation: float) -> float:
    """`effective_rows`, for rows that each stand for `weights` examples."""
    sizes = np.ones(len(rows)) if weights is None else weights[rows]
    if groups is None:
        return float(sizes.sum())
    return _effective_size(np.bincount(groups[rows], sizes), correlation)


def _effective_size(group_sizes: Floats | Ints, correlation: float) -> float:
    n = group_sizes.sum()
    if n == 0:
        return 0.0
    return float(n / (1 + correlation * (np.square(group_sizes).sum() / n - 1)))
