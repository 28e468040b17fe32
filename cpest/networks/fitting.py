"""Three ways from counts to tables. Each works on a layout's cells, with a column for each data set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cpest.common.arrays import Floats, Ints
from cpest.networks.acceleration import Runs, climb
from cpest.networks.inference import WORKING_CELLS, Plan, Question
from cpest.networks.layout import Layout

STARTS = 32
TIE = 1e-9  # Fits whose log-likelihoods are this close are equally likely.


class Counts(NamedTuple):
    cell: Floats  # n(x, pa)
    row: Floats  # n(pa)

    @classmethod
    def of(cls, layout: Layout, data_sets: Sequence[Mapping[str, Floats]]) -> "Counts":
        return cls(*(np.hstack([part(each) for each in data_sets]) for part in (layout.cells, layout.row_totals)))


def normalised(layout: Layout, cell: Floats, row: Floats) -> Floats:
    """Maximum likelihood, with the uniform distribution in a row that nothing fills."""
    empty = row == 0
    return (cell + empty) / (row + empty * layout.width)


def prior_count(cells: float | Floats, alpha: float, bdeu: bool) -> float | Floats:
    """What Bayes adds to each cell of a table of this size: d itself, or for BDeu an equal share of it."""
    return alpha / cells if bdeu else alpha


def bayes(layout: Layout, counts: Counts, alpha: float, bdeu: bool) -> Floats:
    sizes = [np.prod(layout.net.shape(name), dtype=float) for name in layout.variables]
    size = np.repeat(sizes, [span.stop - span.start for span in layout.spans.values()])[:, None]
    added = prior_count(size, alpha, bdeu)
    return (counts.cell + added) / (counts.row + added * layout.width)


def gain(n: Floats, added: Floats) -> Floats:
    """n·log((n + added)/n) for whole n: what the data's log-likelihood gains from a cell, or loses from a row."""
    return n * np.log1p(added / np.maximum(n, 1))


@dataclass(frozen=True)
class Ascent:
    """EM's moves on the cells of the evidence's ancestry."""

    layout: Layout
    plan: Plan
    cell: Floats  # n(x, pa), with a column for each run.
    row: Floats  # n(pa), once for each row.

    def step(self, expected: Floats, runs: Ints) -> tuple[Floats, Floats]:
        n, n_row, expected_row = self.cell[:, runs], self.row[:, runs], self.layout.row_sums(expected)
        tables = normalised(self.layout, n + expected, (n_row + expected_row)[self.layout.row])
        following, log_evidence = self.plan.expected_counts(tables)
        return following, log_evidence + gain(n, expected).sum(axis=0) - gain(n_row, expected_row).sum(axis=0)

    def sharpen(self, before: Floats, after: Floats, power: Floats, runs: Ints) -> Floats:
        """The likelihood is linear in a row that no data fills, so EM crawls to a corner of it. Take many steps."""
        layout, before, after = self.layout, np.maximum(before, 1e-300), np.maximum(after, 1e-300)
        logs = np.log(after) + power * np.log(after / before)
        shares = np.exp(logs - np.maximum.reduceat(logs, layout.row_starts, axis=0)[layout.row])
        total = layout.row_sums(after)
        sharp = np.maximum(
            shares * (total / layout.row_sums(shares))[layout.row], np.minimum(after, 1e-12 * total[layout.row])
        )
        return np.where((self.row[:, runs] == 0)[layout.row], sharp, np.nan)


def right_ml(question: Question, counts: Counts, starts: int, rng: np.random.Generator) -> Runs:
    """EM from several starts for each data set. The runs' `counts` are the fitted tables, data set by data set."""
    sets = counts.cell.shape[1]
    if not question.evidence:
        return Runs(normalised(question.layout, *counts), np.zeros(sets), np.ones(sets, bool))
    layout = Layout(question.net, question.observed, question.evidence)
    plan, runs, found = Plan(layout), np.arange(sets * starts), []
    for part in np.array_split(runs, min(len(runs), 1 + len(runs) * layout.size // WORKING_CELLS)):
        cell, row = (each[: layout.size, part // starts] for each in counts)
        start, _ = plan.expected_counts(_positive_tables(layout, cell, row, part % starts, rng))
        ascent = Ascent(layout, plan, cell, row[layout.row_starts])
        found.append(climb(ascent.step, start, ascent.sharpen))
    expected, likelihood, converged = (np.concatenate(each, axis=-1) for each in zip(*found, strict=True))
    cell, row = (each[:, runs // starts] for each in counts)
    cell[: layout.size] += expected
    row[: layout.size] += layout.row_sums(expected)[layout.row]
    return Runs(normalised(question.layout, cell, row), likelihood, converged)


def _positive_tables(layout: Layout, cell: Floats, row: Floats, number: Ints, rng: np.random.Generator) -> Floats:
    """Where EM starts. The first is Laplace's fit. The others favour cells at random, some gently and some wildly.

    They need not sum to 1: they only weigh the ways in which the evidence could have come about.
    """
    wildness = np.where(number == 0, 0, np.array([1.0, 2.0, 4.0])[number % 3])
    favour = np.exp(rng.standard_normal(cell.shape) * wildness)
    return np.where(number % 2, favour * (cell + 1), cell + favour) / (row + layout.width)


def best_of(runs: Runs, sets: int) -> Ints:
    """For each data set, the first of its most likely runs."""
    likelihood = runs.likelihood.reshape(sets, -1)
    tied = likelihood >= likelihood.max(axis=1, keepdims=True) - TIE
    return (tied * (1 + runs.converged.reshape(sets, -1))).argmax(axis=1) + np.arange(sets) * likelihood.shape[1]
