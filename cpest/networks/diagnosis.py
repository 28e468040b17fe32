"""Why an answer is undefined or not unique, in terms of the table rows that cause it."""

import numpy as np

from cpest.common.arrays import Bools, Floats
from cpest.networks.fitting import Counts
from cpest.networks.inference import Plan, Question
from cpest.networks.layout import Layout
from cpest.networks.model import describe

DIFFERENT = 1e-4
MOST_NAMED = 4


def _used(layout: Layout, tables: Floats) -> Floats:
    """How much of the evidence's probability passes through each cell."""
    return Plan(layout).expected_counts(tables)[0][:, 0]


def _named(weights: Floats, least: float) -> list[int]:
    return [int(cell) for cell in np.argsort(-weights, kind="stable")[:MOST_NAMED] if weights[cell] > least]


def zero_counts(question: Question, tables: Floats) -> list[str]:
    """The zeros that make the evidence impossible: made tiny instead, they are the ones that it passes through."""
    layout = question.layout
    weights = _used(layout, np.maximum(tables, 1e-200)) * (tables[:, 0] == 0)
    return [f"n({describe(layout.locate(cell)[1])}) = 0" for cell in _named(weights, 1e-6)]


def unfilled_rows(question: Question, counts: Counts, tables: Floats, first: int) -> tuple[Bools, list[str]]:
    """Which answers depend on rows that the data leaves empty, from cell `first` on; and those rows."""
    layout = question.layout
    empty = (counts.row == 0) & (np.arange(layout.size) >= first)[:, None]
    if not empty.any():
        return np.zeros(int(np.prod(question.plan.kept_shape)), bool), []
    weights = np.random.default_rng(0).exponential(size=(layout.size, 8)) ** 2
    partial = layout.width > np.bincount(layout.row)[layout.row, None]  # The evidence leaves one cell of such a row.
    fills = weights / (layout.row_sums(weights)[layout.row] + partial)
    answers = question.plan.posterior(np.hstack([tables, np.where(empty, fills, tables)]))
    varies = np.ptp(answers, axis=1) > 1e-7
    rows = []
    if varies.any():
        for row in _named(layout.row_sums(_used(layout, tables) * empty[:, 0]), 1e-9):
            name, family = layout.locate(layout.row_starts[row])
            del family[name]
            rows.append(f"P({name} | {describe(family)})" if family else f"P({name})")
    return varies, rows


def other_answers(answers: Floats, chosen: float) -> list[float]:
    """The answers that differ from the chosen one; of a whole range of them, its ends."""
    others = np.unique(answers[np.abs(answers - chosen) > DIFFERENT].round(4))
    return list(map(float, others if len(others) <= MOST_NAMED else others[[0, -1]]))
