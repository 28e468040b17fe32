"""Columns that give the outcome away, as a leaving date does for leaving."""

from collections.abc import Sequence

import numpy as np

from cpest.common.arrays import ratio
from cpest.common.errors import quoted
from cpest.common.notes import Note
from cpest.rules.discovery.encoding import Column
from cpest.rules.discovery.outcome import Outcome

LEAST_EXAMPLES = 10  # Of each class.
EXPLAINED = 0.75  # The share of the outcome's variance from which one column explains too much.
PURE = 0.99  # A part of a column this pure is as telling, if it holds
CAUGHT = 0.5  # this share of the rarer class.


def giveaway_notes(columns: Sequence[Column], outcome: Outcome) -> list[Note]:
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
    rare = outcome.right if 2 * outcome.class_total < outcome.total else ~outcome.right
    levels = column.levels[column.attribute.codes]
    n, r = (np.bincount(levels, weights, len(column.basis)) for weights in (outcome.weights, outcome.weights * rare))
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
