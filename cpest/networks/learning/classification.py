"""Class probabilities for many test rows at once: the query is one variable, and the evidence is all else known."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp, softmax

from cpest.common import limits
from cpest.common.arrays import Bools, Floats, Ints, ratio
from cpest.networks import samples
from cpest.networks.inference.layout import Layout, Tables
from cpest.networks.learning import fitting, missing, sampler
from cpest.networks.learning.acceleration import run_em
from cpest.networks.learning.completion import Case, CaseGroup, group_cases
from cpest.networks.learning.diagnosis import DIFFERENT
from cpest.networks.learning.patterns import find_components
from cpest.networks.model import Network

SWEEPS = 40  # Of data augmentation. Studies fit many times, and average their errors out.

Ends = tuple[Ints, Floats, Floats]
"""For each of EM's runs: its row, its chance for each class, and its log-likelihood."""


class NewRows:
    """Test rows, prepared for classifying by any number of fits. Results have a row for each class."""

    def __init__(self, net: Network, codes: samples.Codes, target: str) -> None:
        self._net = net
        self._target = target
        self._classes = len(net.states[target])
        self._size = len(codes[target])
        self._layout = Layout(net, net.order, {})
        self._touched = [target, *(name for name in net.states if name in net.children[target])]
        cells = len(self._touched) * self._classes * (self._classes + 1) * self._size
        limits.check(cells, limits.CELLS, "Classifying would need", "cells")
        self._codes = {**codes, target: np.full(self._size, samples.MISSING)}

        # In a simple row the class is the only unknown of its own table and its children's.
        self._simple = np.ones(self._size, bool)
        for member in {member for name in self._touched for member in net.family(name)} - {target}:
            self._simple &= codes[member] != samples.MISSING
        self._simple_codes = samples.select(self._codes, self._simple) | {target: np.arange(self._classes)[:, None]}
        class_cases: list[Case] = []
        other_cases: list[Case] = []
        if len(samples.incomplete_columns(self._codes)) > 1:
            for component, rows in find_components(net, net.order, self._codes, [target]).items():
                if target in component.hidden:
                    class_cases += [(component, int(row)) for row in rows[~self._simple[rows]]]
                else:
                    other_cases += [(component, int(row)) for row in rows]
        self._class_groups = group_cases(self._layout, self._codes, class_cases)
        self._other_groups = group_cases(self._layout, self._codes, other_cases)

    def classify(self, codes: samples.Codes, prior: fitting.Prior, rng: np.random.Generator) -> dict[str, Floats]:
        """Fit to training rows, and return P(class | the rest) by each estimate.

        Where values are hidden, both ML estimates take the counts that are expected at wrong ML.
        """
        training = missing.Training(self._net, self._net.order, codes)
        counts = training.counts
        if training.incomplete:
            counts = training.incomplete.layout.tables(missing.wrong_ml(training.incomplete, rng, starts=1).counts)
        bayes = self.condition(sampler.mean_tables(training, prior, rng, SWEEPS)[0])
        return {"wrong_ml": self.wrong_ml(counts), "right_ml": self.right_ml(counts)[0], "bayes": bayes}

    def wrong_ml(self, counts: Tables) -> Floats:
        """Return P(class | the rest) under the counts' frequencies. It is NaN where they make the rest impossible."""
        plain = fitting.frequency_tables(counts)
        return np.where(self._impossible(plain), np.nan, self.condition(plain))

    def condition(self, tables: Tables) -> Floats:
        """Return P(class | the rest) under one set of tables."""
        chances = np.empty((self._classes, self._size))
        with np.errstate(divide="ignore", invalid="ignore"):
            chances[:, self._simple] = softmax(np.log(self._look_up(tables)).sum(axis=0), axis=0)
        for group in self._class_groups:
            expected, log_evidence = self._infer(group, tables)
            chances[:, group.rows] = np.where(np.isfinite(log_evidence), self._class_shares(group, expected), np.nan)
        return chances

    def _look_up(self, tables: Tables) -> Floats:
        """Return the simple rows' cells of the tables that mention the class, with the axes (table, class, row)."""
        cells = np.empty((len(self._touched), self._classes, int(self._simple.sum())))
        for place, name in enumerate(self._touched):
            index = samples.cell_of(self._net, self._net.family(name), self._simple_codes)
            cells[place] = tables[name].flat[index]
        return cells

    def _infer(self, group: CaseGroup, tables: Tables) -> tuple[Sequence[Floats], Floats]:
        return group.plan.complete(group.local.split(group.gather(self._layout.cells(tables))))

    def _class_shares(self, group: CaseGroup, expected: Sequence[Floats]) -> Floats:
        counts = expected[group.local.variables.index(self._target)]
        totals = counts.reshape(-1, self._classes, counts.shape[-1]).sum(axis=0)
        return ratio(totals, totals.sum(axis=0))

    def _impossible(self, tables: Tables) -> Bools:
        """Find the rows to which the tables that do not involve the class give probability 0."""
        impossible = np.zeros(self._size, bool)
        for name in set(self._net.states) - set(self._touched):
            family = self._net.family(name)
            known = np.all([self._codes[member] != samples.MISSING for member in family], axis=0)
            index = samples.cell_of(self._net, family, self._codes)
            impossible[known] |= tables[name].flat[index[known]] == 0
        for group in self._other_groups:
            impossible[group.rows[np.isinf(self._infer(group, tables)[1])]] = True
        return impossible

    def right_ml(self, counts: Tables, random_starts: int = 0) -> tuple[Floats, Bools]:
        """Run EM for each row as the new instance. Also says in which rows equally likely fits disagree.

        EM starts from Laplace's tables, and again with each class favoured. A row with gaps is started again only if
        it may have several maxima, and then also from `random_starts` random tables.
        """
        starts = np.hstack([np.full((self._classes, 1), 1), 0.999 * self._classes * np.eye(self._classes) + 0.001])
        starts /= self._classes
        totals = {name: np.broadcast_to(n.sum(axis=-1, keepdims=True), n.shape) for name, n in counts.items()}
        chances, tied = np.empty((self._classes, self._size)), np.zeros(self._size, bool)
        if self._simple.any():
            ends = _class_em(self._look_up(counts), self._look_up(totals), starts)
            chances[:, self._simple], tied[self._simple] = _likeliest(*ends)
        for group in self._class_groups:
            cell, row = (group.gather(self._layout.cells(tables), unused=0) for tables in (counts, totals))
            row = np.maximum.reduceat(row, group.local.row_starts)  # An excluded cell does not know its row's total.
            fixed = group.gather(np.full((self._layout.size, 1), np.nan))
            em = fitting.InstanceEM(group.local, group.plan, cell, row, fixed)
            chances[:, group.rows], tied[group.rows] = _likeliest(*self._group_em(group, em, starts, random_starts))
        return chances, tied

    def _group_em(self, group: CaseGroup, em: fitting.InstanceEM, starts: Floats, random_starts: int) -> Ends:
        local, leaning = group.local, starts.shape[1]
        doubtful, further = np.flatnonzero(em.may_have_local_maxima()), np.arange(1, leaning + random_starts)
        cases = np.concatenate([np.arange(len(group.rows)), np.tile(doubtful, len(further))])
        numbers = np.concatenate([np.zeros(len(group.rows), int), np.repeat(further, len(doubtful))])
        em, is_random = em.select(cases), numbers >= leaning
        rng = np.random.default_rng(0)
        weights = fitting.starting_weights(local, em.cell, em.row[local.row], numbers * is_random, rng)
        local.split(weights)[local.variables.index(self._target)] *= starts[:, np.where(is_random, 0, numbers)]
        runs = em.run(weights)
        return cases, self._class_shares(group, local.split(runs.counts)), runs.likelihood


def _class_em(cell: Floats, row: Floats, starts: Floats) -> Ends:
    """Find right ML where only the class is hidden, so that every expected count is one of the class's weights w.

    w(c) ∝ (n(c, pa) + w(c)) · Π (n(x, pa(c)) + w(c))/(n(pa(c)) + w(c)), over the class's children x. `cell` and `row`
    have the axes (table, class, test row), with the class's own table first.
    """
    size = cell.shape[-1]

    def step(weights: Floats, runs: Ints) -> tuple[Floats, Floats]:
        n, n_row = cell[:, :, runs % size], row[:, :, runs % size]
        own_row, child_rows = n_row[0, 0], n_row[1:]
        weights = np.maximum(weights, 1e-200)
        added = weights.sum(axis=0)
        log_joint = np.log(n + weights).sum(axis=0) - np.log(child_rows + weights).sum(axis=0)
        log_total = logsumexp(log_joint, axis=0)
        log_data = fitting.gain(n, weights).sum(axis=(0, 1)) - fitting.gain(child_rows, weights).sum(axis=(0, 1))
        log_data -= fitting.gain(own_row, added)
        return np.exp(log_joint - log_total), log_data + log_total - np.log(own_row + added)

    runs = run_em(step, np.repeat(starts, size, axis=1))
    return np.tile(np.arange(size), starts.shape[1]), runs.counts / runs.counts.sum(axis=0), runs.likelihood


def _likeliest(rows: Ints, chances: Floats, likelihood: Floats) -> tuple[Floats, Bools]:
    """For each row, return the chances of its first most likely run, and whether an equally likely one differs."""
    highest = np.full(rows.max() + 1, -np.inf)
    np.maximum.at(highest, rows, likelihood)
    best = np.flatnonzero(likelihood >= highest[rows] - fitting.TIE)
    chosen = chances[:, best[np.unique(rows[best], return_index=True)[1]]]
    differs = (np.abs(chances[:, best] - chosen[:, rows[best]]) > DIFFERENT).any(axis=0)
    return chosen, np.bincount(rows[best], differs) > 0


def accuracy(chances: Floats, actual: Ints) -> Floats:
    """Score each row 1 if its class is the likeliest. Tied classes share the point."""
    likeliest = chances >= chances.max(axis=0) - 1e-7
    return likeliest[actual, np.arange(len(actual))] / likeliest.sum(axis=0)


def scores(chances: Floats, actual: Ints) -> list[float]:
    """Return the accuracy, the Brier score and the share undefined. An undefined answer becomes a blind guess."""
    undefined = np.isnan(chances[0])
    chances = np.where(undefined, 1 / len(chances), chances)
    truth = np.arange(len(chances))[:, None] == actual
    return [accuracy(chances, actual).mean(), ((chances - truth) ** 2).sum(axis=0).mean(), undefined.mean()]
