"""Three ways from counts to tables. Each works on a layout's cells, with a column for each data set."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cpest.arrays import Floats, Ints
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


def right_ml(question: Question, counts: Counts, starts: int, rng: np.random.Generator) -> Runs:
    """EM from several starts for each data set. The runs' `counts` are the fitted tables, data set by data set."""
    sets = counts.cell.shape[1]
    if not question.evidence:
        return Runs(normalised(question.layout, *counts), np.zeros(sets), np.ones(sets, bool))
    layout = Layout(question.net, question.observed, question.evidence)
    plan, owner = Plan(layout), np.repeat(np.arange(sets), starts)
    cell, row = (part[: layout.size] for part in counts)
    row_count = row[layout.row_starts]

    def step(expected: Floats, runs: Ints) -> tuple[Floats, Floats]:
        own = owner[runs] if sets > 1 else slice(None)
        n, n_row, expected_row = cell[:, own], row_count[:, own], layout.row_sums(expected)
        following, log_evidence = plan.expected_counts(
            normalised(layout, n + expected, (n_row + expected_row)[layout.row])
        )
        return following, log_evidence + gain(n, expected).sum(axis=0) - gain(n_row, expected_row).sum(axis=0)

    found = []
    for part in np.array_split(np.arange(len(owner)), min(len(owner), 1 + len(owner) * layout.size // WORKING_CELLS)):
        start, _ = plan.expected_counts(
            _positive_tables(layout, cell[:, owner[part]], row[:, owner[part]], part % starts, rng)
        )
        found.append(climb(lambda expected, runs, part=part: step(expected, part[runs]), start))  # type: ignore[misc]
    expected, likelihood, converged = (np.concatenate(each, axis=-1) for each in zip(*found, strict=True))
    fitted_cell, fitted_row = counts.cell[:, owner], counts.row[:, owner]
    fitted_cell[: layout.size] += expected
    fitted_row[: layout.size] += layout.row_sums(expected)[layout.row]
    return Runs(normalised(question.layout, fitted_cell, fitted_row), likelihood, converged)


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
