"""Training data, whose values may be missing at random, and maximum likelihood on incomplete rows by EM."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import xlogy

from cpest.common import limits
from cpest.common.arrays import Floats, Ints
from cpest.networks import samples
from cpest.networks.inference.layout import Layout
from cpest.networks.learning import fitting
from cpest.networks.learning.acceleration import Runs, run_em
from cpest.networks.learning.completion import CaseGroup, ListedCases, group_cases
from cpest.networks.learning.dependence import design_effects
from cpest.networks.learning.patterns import find_components, linked_variables
from cpest.networks.model import Network

MOST_LISTED = 256  # A component with more completions is left to variable elimination.
FEWEST_STARTS, MOST_STARTS = 4, 16
CELLS_OF_ALL_STARTS = 100_000
TOLERANCE = 1e-6  # On the expected counts.
TIE = 1e-6  # Fits whose log-likelihoods are this close are equally likely.
# EM only approaches a zero. A count is taken to be 0 if it is negligible, or small and still shrinking.
NEGLIGIBLE = 1e-6
SMALL = 1e-3


@dataclass(frozen=True, eq=False)
class IncompleteData:
    """Rows with hidden values, as far as they bear on the tables of a layout that has no evidence."""

    layout: Layout
    known: Floats  # n(x, pa) over the rows where the whole family is observed, as one column.
    batches: Sequence[ListedCases | CaseGroup]
    design_effect: Floats | float = 1.0  # For each cell, how many of its examples are worth one independent one.

    @classmethod
    def of(cls, net: Network, variables: Sequence[str], codes: samples.Codes) -> "IncompleteData":
        """Batch the rows. `variables` must include the children of each one that is hidden in some row."""
        layout = Layout(net, variables, {})
        fitting.check_em_size(layout)
        listed, large, work = {}, [], 0
        for component, rows in find_components(net, variables, codes).items():
            completions = math.prod(len(net.states[name]) for name in component.hidden)
            if completions <= MOST_LISTED:
                listed[component] = rows
                observed_states = math.prod(math.prod(net.shape(name)) for name in component.tables)
                work += min(len(rows), observed_states) * completions * len(component.tables)
            else:
                large += [(component, int(row)) for row in rows]
                work += len(rows) * sum(math.prod(net.shape(name)) for name in component.tables)
        limits.check(work, limits.CELLS, "There are too many missing values: completing the rows needs", "cells")
        batches: list[ListedCases | CaseGroup] = [*group_cases(layout, codes, large)]
        if listed:
            batches.append(ListedCases(layout, codes, listed))
        return cls(layout, layout.cells(samples.count(net, codes, variables)), batches)

    @property
    def cells(self) -> int:
        """The work of completing all rows once."""
        return self.layout.size + sum(batch.cells for batch in self.batches)

    def with_instance(self, evidence: Mapping[str, int]) -> "IncompleteData":
        """Add the new instance as one more row, in which only the evidence is known."""
        net = self.layout.net
        codes = {name: np.array([evidence.get(name, samples.MISSING)]) for name in net.states}
        instance = IncompleteData.of(net, self.layout.variables, codes)
        return replace(self, known=self.known + instance.known, batches=[*self.batches, *instance.batches])

    def expected_counts(self, tables: Floats) -> tuple[Floats, Floats]:
        """Take the E step: return what hidden values add to the known counts, and the log-likelihood of `tables`."""
        expected = np.zeros_like(tables)
        likelihood = xlogy(self.known, tables).sum(axis=0)
        for batch in self.batches:
            batch_counts, batch_likelihood = batch.complete(tables)
            expected += batch_counts
            likelihood += batch_likelihood
        return expected, likelihood

    def draw_counts(self, tables: Floats, rng: np.random.Generator) -> Floats:
        """Complete every row at random given `tables`, and return all counts."""
        counts = np.repeat(self.known, tables.shape[1], axis=1)
        for batch in self.batches:
            counts += batch.complete(tables, rng)[0]
        return counts


class Training:
    """Counts over the rows where a family is known, and the incomplete rows if any hidden value touches the tables.

    Where rows share a group, Bayes and its posterior take `effective_counts`. Maximum likelihood takes the `counts`.
    """

    def __init__(
        self, net: Network, variables: Sequence[str], codes: samples.Codes, groups: Ints | None = None
    ) -> None:
        """Summarise rows for the tables of `variables`. If any code is missing, all variables must be coded."""
        self.layout = Layout(net, variables, {})
        self.counts = self.effective_counts = samples.count(net, codes, variables)
        self.incomplete: IncompleteData | None = None
        linked = linked_variables(net, codes, variables) if samples.incomplete_columns(codes) else []
        if linked:
            self.incomplete = IncompleteData.of(net, linked, codes)
        if groups is None:
            return
        effects = {name: design_effects(net, codes, groups, name) for name in {*variables, *linked}}
        self.effective_counts = {name: self.counts[name] / effects[name] for name in variables}
        if self.incomplete is not None:
            whole = {name: np.broadcast_to(effects[name], net.shape(name)) for name in linked}
            self.incomplete = replace(self.incomplete, design_effect=self.incomplete.layout.cells(whole))


def frequencies(layout: Layout, counts: Floats) -> Floats:
    """Take the M step: divide each cell by its row's total."""
    return fitting.relative_frequencies(counts, layout.row_sums(counts)[layout.row], layout.width)


def starting_tables(data: IncompleteData, starts: int, rng: np.random.Generator) -> Floats:
    """Return Laplace's fit to the known counts, then random variations of it."""
    layout = data.layout
    row = layout.row_sums(data.known)[layout.row]
    return frequencies(layout, fitting.starting_weights(layout, data.known, row, np.arange(starts), rng))


def maximise(data: IncompleteData, tables: Floats) -> Runs:
    """Run EM from each column of positive `tables`, and return the completed counts.

    M step: θ(x | pa) = (n(x, pa) + e(x, pa))/(n(pa) + e(pa)).  E step: e(x, pa) = Σ P_θ(x, pa | row), over the rows
    in which that family has a hidden value.
    """

    def step(expected: Floats, _: Ints) -> tuple[Floats, Floats]:
        return data.expected_counts(frequencies(data.layout, data.known + expected))

    runs = run_em(step, data.expected_counts(tables)[0], tolerance=TOLERANCE, merge=True)
    expected, (following, _) = runs.counts, step(runs.counts, np.arange(tables.shape[1]))
    vanishing = (expected < NEGLIGIBLE) | ((expected < SMALL) & (following < (1 - SMALL) * expected))
    return runs._replace(counts=data.known + np.where(vanishing & (data.known == 0), 0, expected))


def wrong_ml(data: IncompleteData, rng: np.random.Generator, starts: int | None = None) -> Runs:
    """Maximise P(D) from several starts. By default little data, which has more local maxima, gets more of them."""
    if starts is None:
        starts = int(np.clip(CELLS_OF_ALL_STARTS // data.cells, FEWEST_STARTS, MOST_STARTS))
    return maximise(data, starting_tables(data, starts, rng))


def both_ml(data: IncompleteData, evidence: Mapping[str, int], rng: np.random.Generator) -> tuple[Runs, Runs]:
    """Return the runs of wrong ML and of right ML.

    Wrong ML gets one more start at right ML's best fit, so that a likelier maximum there is not taken for a gap.
    """
    wrong = wrong_ml(data, rng)
    if not evidence:
        return wrong, wrong
    right = _right_ml(data, wrong, evidence, rng)
    best = right.counts[:, fitting.best_runs(right, tie=TIE)]
    return Runs.join([wrong, maximise(data, frequencies(data.layout, best + SMALL))]), right


def _right_ml(data: IncompleteData, wrong: Runs, evidence: Mapping[str, int], rng: np.random.Generator) -> Runs:
    """Maximise P(D)·P(E): EM on the data and the new instance.

    The instance brings local maxima of its own. They are sought cheaply with the data's counts held at wrong ML's,
    and the best few become starts, beside wrong ML's best fits.
    """
    layout, net = data.layout, data.layout.net
    best = wrong.counts[:, fitting.best_runs(wrong, tie=TIE)]
    ancestry = Layout(net, net.ancestry(evidence), evidence)
    _, instance = fitting.right_ml(ancestry, [layout.tables(best)], rng)
    _, modes = np.unique(-instance.likelihood.round(6), return_index=True)
    chosen = list(dict.fromkeys([*fitting.distinct_best_runs(instance)[:2], *modes]))[:FEWEST_STARTS]
    counts = np.repeat(best, len(chosen), axis=1)
    counts[layout.positions(ancestry)] += instance.counts[:, chosen]
    likeliest = wrong.counts[:, np.argsort(-wrong.likelihood, kind="stable")[:FEWEST_STARTS]]
    starts = np.hstack([counts + SMALL, likeliest + 0.1])  # EM cannot leave a zero.
    return maximise(data.with_instance(evidence), frequencies(layout, starts))
