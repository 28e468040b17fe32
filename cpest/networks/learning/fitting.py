"""Three ways from complete counts to tables: wrong ML, Bayes, and right ML by EM on the new instance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cpest.common import limits
from cpest.common.arrays import Bools, Floats, Ints
from cpest.common.errors import quoted
from cpest.networks.inference.elimination import TINY, WORKING_CELLS, Plan
from cpest.networks.inference.layout import Layout, Tables
from cpest.networks.learning.acceleration import Runs, run_em
from cpest.networks.model import Network

STARTS = 32
TIE = 1e-9  # Fits whose log-likelihoods are this close are equally likely.
RIVAL = 0.2  # Empty cells that could add this much to log P(E) may make a maximum of their own.
MOST_EM_CELLS = 2_000_000  # EM holds about 30 numbers for each cell and start.
CELLS_OF_ALL_STARTS = 1_000_000


class Prior(NamedTuple):
    """A Dirichlet prior on every table row."""

    alpha: float
    bdeu: bool = False

    def cell_count(self, net: Network, name: str) -> float:
        """Return d, the count added to each cell of a table: alpha itself, or for BDeu an equal share of it."""
        if self.bdeu:
            return self.alpha / math.prod(net.shape(name))
        return self.alpha

    def cells(self, layout: Layout) -> Floats:
        """Return d for each cell of a layout, as one column."""
        return layout.spread([self.cell_count(layout.net, name) for name in layout.variables])


def cell_counts(layout: Layout, data_sets: Sequence[Tables]) -> tuple[Floats, Floats]:
    """Return n(x, pa) and n(pa) for each of a layout's cells, with a column for each data set."""
    cell, row = np.empty((2, layout.size, len(data_sets)))
    for name, cell_part, row_part in zip(layout.variables, layout.split(cell), layout.split(row), strict=True):
        for column, counts in enumerate(data_sets):
            cell_part[..., column, None] = layout.factor(name, counts[name])
            row_part[..., column, None] = layout.row_totals(name, counts[name])
    return cell, row


def relative_frequencies(cell: Floats, row: Floats, width: Floats | int) -> Floats:
    """Return n(x, pa)/n(pa), and the uniform distribution in a row that nothing fills."""
    empty = row == 0
    frequencies = cell + empty
    frequencies /= np.where(empty, width, row)
    return frequencies


def frequency_tables(counts: Tables) -> Tables:
    """Divide each row of whole tables of counts by its total."""
    return {name: relative_frequencies(n, n.sum(axis=-1, keepdims=True), n.shape[-1]) for name, n in counts.items()}


def wrong_ml(layout: Layout, counts: Tables) -> list[Floats]:
    """Return the factors that maximise P(D): θ(x | pa) = n(x, pa)/n(pa)."""
    factors = []
    for name in layout.variables:
        cell, row = layout.factor(name, counts[name]), layout.row_totals(name, counts[name])
        factors.append(relative_frequencies(cell, row, len(layout.net.states[name])))
    return factors


def bayes(layout: Layout, counts: Tables, prior: Prior) -> list[Floats]:
    """Return the posterior mean factors: θ(x | pa) = (n(x, pa) + d)/(n(pa) + Σd)."""
    factors = []
    for name in layout.variables:
        added = prior.cell_count(layout.net, name)
        factor = layout.factor(name, counts[name]) + added
        factor /= layout.row_totals(name, counts[name]) + added * len(layout.net.states[name])
        factors.append(factor)
    return factors


def gain(n: Floats, added: Floats) -> Floats:
    """Return n·log((n + added)/n): what the data's log-likelihood gains from a cell, or loses from a row."""
    return n * np.log1p(added / np.maximum(n, 1e-200))


@dataclass(frozen=True)
class InstanceEM:
    """EM's steps towards the maximum of P(D)·P(E), where the new instance is the only incomplete row.

    M step: θ(x | pa) = (n(x, pa) + e(x, pa))/(n(pa) + e(pa)).  E step: e(x, pa) = P_θ(x, pa | E).
    """

    layout: Layout
    plan: Plan
    cell: Floats  # n(x, pa), with a column for each run.
    row: Floats  # n(pa), once for each table row.
    fixed: Floats | None = None  # Values for cells that are not fitted, and NaN for the others.

    def run(self, start: Floats, merge: bool = False) -> Runs:
        """Run EM from positive weights on the cells, and return the instance's expected counts."""
        expected, _ = self._expect(start, np.arange(start.shape[1]))
        return run_em(self._step, expected, self._skip_ahead, merge=merge)

    def select(self, runs: Ints) -> "InstanceEM":
        """Return the same EM for some of the runs, which may repeat."""
        fixed = None if self.fixed is None else self.fixed[:, runs]
        return InstanceEM(self.layout, self.plan, self.cell[:, runs], self.row[:, runs], fixed)

    def may_have_local_maxima(self) -> Bools:
        """Say for each run whether the instance could be explained about as well by cells that the data leaves empty.

        Filling an empty cell is worth less than half a count, and filling an empty row makes its cell certain.
        """
        runs, row = np.arange(self.cell.shape[1]), self.row[self.layout.row]
        _, plain = self._expect(self.cell / np.maximum(row, 1), runs)
        _, hopeful = self._expect(np.maximum(self.cell, 0.5) / np.maximum(row, 0.5), runs)
        return hopeful > plain + RIVAL

    def tables(self, expected: Floats, runs: Ints) -> Floats:
        """Take the M step."""
        totals = self.row[:, runs] + self.layout.row_sums(expected)
        return relative_frequencies(self.cell[:, runs] + expected, totals[self.layout.row], self.layout.width)

    def _expect(self, tables: Floats, runs: Ints) -> tuple[Floats, Floats]:
        if self.fixed is not None:
            fixed = self.fixed[:, runs]
            tables = np.where(np.isnan(fixed), tables, fixed)
        expected, log_evidence = self.plan.complete(self.layout.split(np.ascontiguousarray(tables)))
        return self.layout.flatten(expected), log_evidence

    def _step(self, expected: Floats, runs: Ints) -> tuple[Floats, Floats]:
        following, log_evidence = self._expect(self.tables(expected, runs), runs)
        cell_gain = gain(self.cell[:, runs], expected).sum(axis=0)
        row_loss = gain(self.row[:, runs], self.layout.row_sums(expected)).sum(axis=0)
        return following, log_evidence + cell_gain - row_loss

    def _skip_ahead(self, before: Floats, after: Floats, steps: Floats, runs: Ints) -> Floats:
        empty = self.row[:, runs] == 0
        if not empty.any():
            return np.full_like(after, np.nan)
        return np.where(empty[self.layout.row], towards_corner(self.layout, before, after, steps), np.nan)


def towards_corner(layout: Layout, before: Floats, after: Floats, steps: Floats) -> Floats:
    """Repeat an EM step's change of proportions within each row, `steps` times.

    The likelihood is linear in a row that only one incomplete row fills, so plain EM crawls to a corner of it.
    """
    before, after = np.maximum(before, TINY), np.maximum(after, TINY)
    logs = np.log(after) + steps * np.log(after / before)
    shares = np.exp(logs - np.maximum.reduceat(logs, layout.row_starts, axis=0)[layout.row])
    totals = layout.row_sums(after)
    floor = np.minimum(after, 1e-12 * totals[layout.row])
    return np.maximum(shares * (totals / layout.row_sums(shares))[layout.row], floor)


def check_em_size(layout: Layout) -> None:
    """Refuse tables that are too large for EM, naming the largest."""
    name = layout.largest
    parents = len(layout.net.family(name)) - 1
    what = f"The table of {quoted(name)}, which has {parents} parents, is too large for EM: it would have to fit"
    limits.check(layout.size, MOST_EM_CELLS, what, "cells")


def affordable_starts(layout: Layout) -> int:
    """Return how many starts EM gets: `STARTS`, or fewer if the tables are very large."""
    return int(np.clip(CELLS_OF_ALL_STARTS // max(layout.size, 1), 1, STARTS))


def right_ml(
    layout: Layout, data_sets: Sequence[Tables], rng: np.random.Generator, most_starts: int = STARTS
) -> tuple[Floats, Runs]:
    """Maximise P(D)·P(E) by EM from several starts for each data set. Returns the runs' tables, and their ends.

    `layout` is the evidence's ancestry, since all other tables are those of wrong ML.
    """
    check_em_size(layout)
    plan, starts = Plan(layout, search=True), min(most_starts, affordable_starts(layout))
    cells, rows = cell_counts(layout, data_sets)
    runs = np.arange(len(data_sets) * starts)
    tables, ends = [], []
    for part in np.array_split(runs, min(len(runs), 1 + len(runs) * layout.size // WORKING_CELLS)):
        cell, row = cells[:, part // starts], rows[:, part // starts]
        em = InstanceEM(layout, plan, cell, row[layout.row_starts])
        ends.append(em.run(starting_weights(layout, cell, row, part % starts, rng), merge=len(data_sets) == 1))
        tables.append(em.tables(ends[-1].counts, np.arange(len(part))))
    return np.hstack(tables), Runs.join(ends)


def starting_weights(layout: Layout, cell: Floats, row: Floats, numbers: Ints, rng: np.random.Generator) -> Floats:
    """Choose where EM starts. Start 0 is Laplace's fit; the others favour random cells, gently or strongly.

    The weights need not sum to 1: they only weigh the ways in which an incomplete row could have come about.
    """
    spread = np.where(numbers == 0, 0, np.array([1.0, 2.0, 4.0])[numbers % 3])
    favour = np.exp(rng.standard_normal((layout.size, len(numbers))) * spread)
    weights = np.where(numbers % 2 == 1, favour * (cell + 1), cell + favour)
    return weights / (row + layout.width)


def best_runs(runs: Runs, data_sets: int = 1, tie: float = TIE) -> Ints:
    """For each data set, return the first of its most likely runs, preferring one that converged."""
    likelihood = runs.likelihood.reshape(data_sets, -1)
    tied = likelihood >= likelihood.max(axis=1, keepdims=True) - tie
    merit = np.where(tied, 1 + runs.converged.reshape(data_sets, -1), 0)
    return merit.argmax(axis=1) + np.arange(data_sets) * likelihood.shape[1]


def distinct_best_runs(runs: Runs, tie: float = TIE) -> list[int]:
    """Return the best run on one data set, then the equally likely runs that ended elsewhere."""
    best = int(best_runs(runs, tie=tie)[0])
    distinct: dict[bytes, int] = {}
    for run in [best, *np.flatnonzero(runs.likelihood >= runs.likelihood[best] - tie)]:
        distinct.setdefault(runs.counts[:, run].round(7).tobytes(), int(run))
    return list(distinct.values())
