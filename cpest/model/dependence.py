"""Rows that depend on each other, such as one person's: how alike they are, and what they are worth."""

import numpy as np

from cpest.common.arrays import Floats, Ints
from cpest.common.errors import quoted
from cpest.common.notes import Note
from cpest.tables.data import DataTable
from cpest.tables.owners import LEAST_GROUPS


def grouping_note(table: DataTable, groups: Ints, correlation: float) -> Note:
    """Say what the examples of the groups that were named are worth."""
    count, size = len(np.unique(groups)), effective_size(np.arange(len(groups)), None, groups, correlation)
    text = (
        f"Grouped by {quoted(table.groups_column)}: {len(groups):,} rows of {count:,} groups are worth about "
        f"{size:,.0f} independent ones. The estimates are for new groups."
    )
    if count < LEAST_GROUPS:
        text += " So few groups say little about others, and the intervals may still be too narrow."
    return Note(text, "grouped", warns=count < LEAST_GROUPS)


def correlation_within(
    residuals: Floats, groups: Ints, weights: Floats | None = None, within: Floats | float = 0.0
) -> float:
    """ρ: the mean product of the residuals of two examples of one group, over their mean square; within [0, 1].

    The residuals must come from predictions that saw no row of the group. A pair counts for less in a large group, so
    that each example has the same say. A row may stand for `weights` examples, whose residuals have its residual as
    their mean and the variance `within`.
    """
    weights = np.ones(len(residuals)) if weights is None else weights
    residuals = residuals - np.average(residuals, weights=weights)
    sizes, sums = np.bincount(groups, weights), np.bincount(groups, weights * residuals)
    squares = np.bincount(groups, weights * (residuals**2 + within))
    paired = sizes > 1
    if squares[paired].sum() < 1e-18:
        return 0.0
    products = (sums**2 - squares)[paired] / (sizes[paired] - 1)
    return float(np.clip(products.sum() / squares[paired].sum(), 0, 1))


def names_the_group(values: Ints, groups: Ints) -> bool:
    """Whether all the rows of each value are of one group. The values are numbered from 0."""
    group_of_value = np.zeros(values.max() + 1, int)
    group_of_value[values] = groups
    return bool((group_of_value[values] == groups).all())


def design_effect(group_size: Floats, correlation: float) -> Floats:
    """How many examples are worth one independent example: 1 + ρ(Σ n_g²/n − 1), where `group_size` is Σ n_g²/n.

    References
    ----------
    L. Kish, Survey Sampling, Wiley, 1965.
    """
    return 1 + correlation * (group_size - 1)


def effective_size(rows: Ints, weights: Floats | None, groups: Ints | None, correlation: float) -> float:
    """How many independent examples some rows are worth, which each stand for `weights` examples.

    Examples
    --------
    >>> groups = np.array([4, 4, 7, 7])
    >>> effective_size(np.arange(4), None, groups, 1.0), effective_size(np.arange(4), None, groups, 0.0)
    (2.0, 4.0)
    """
    sizes = np.ones(len(rows)) if weights is None else weights[rows]
    if groups is None or not sizes.any():
        return float(sizes.sum())
    return float(
        sizes.sum() / design_effect(np.square(np.bincount(groups[rows], sizes)).sum() / sizes.sum(), correlation)
    )
