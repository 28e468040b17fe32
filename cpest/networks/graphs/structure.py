"""Learning a graph from data: naive Bayes, tree-augmented naive Bayes, and hill climbing on BIC."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from graphlib import TopologicalSorter
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import xlogy

from cpest.common import limits
from cpest.common.arrays import Floats, Progress, no_progress
from cpest.common.errors import InputError, quoted
from cpest.common.statistics import mean_and_error
from cpest.networks import samples
from cpest.networks.learning.classification import HeldOutRows, accuracy, bayes_tables
from cpest.networks.learning.fitting import Prior
from cpest.networks.learning.training import Training
from cpest.networks.model import Network
from cpest.tables.folds import assign_folds

MOST_COLUMNS = 200  # Both searches score every pair of columns.
MOST_PARENTS = 4
MOST_TABLE_CELLS = 100_000

Parents = dict[str, tuple[str, ...]]
States = Mapping[str, Sequence[str]]


class EdgeScores:
    """What an edge adds to a family's log-likelihood, on the rows where the family with the new parent is known."""

    def __init__(self, states: States, codes: samples.Codes) -> None:
        limits.check(len(states), MOST_COLUMNS, "The table is too wide to search for a graph: it has", "columns")
        self._net = Network(states, {})
        self._codes = codes
        self._known = {name: codes[name] != samples.MISSING for name in samples.incomplete_columns(codes)}
        self.bic_gain = cache(self._bic_gain)

    def information(self, parent: str, child: str, others: Sequence[str]) -> tuple[float, int]:
        """Return N·I(child; parent | others) = Σ n(x, y, z)·log(n(x, y, z)·n(z)/(n(x, z)·n(y, z))), and N."""
        family = [*others, parent, child]
        shape = [len(self._net.states[name]) for name in family]
        if math.prod(shape) > MOST_TABLE_CELLS:
            return -math.inf, 0
        cells = samples.cell_of(self._net, family, self._codes)
        if known := [self._known[name] for name in family if name in self._known]:
            cells = cells[np.all(known, axis=0)]
        counts = np.bincount(cells, minlength=math.prod(shape)).reshape(-1, *shape[-2:]).astype(float)
        return _log_likelihood(counts) - _log_likelihood(counts.sum(axis=1)), len(cells)

    def _bic_gain(self, parent: str, child: str, others: frozenset[str]) -> float:
        """Return the edge's gain in BIC = log-likelihood − (free parameters)·log(N)/2."""
        gain, rows = self.information(parent, child, sorted(others))
        sizes = self._net.states
        parameters = (len(sizes[child]) - 1) * (len(sizes[parent]) - 1) * math.prod(len(sizes[z]) for z in others)
        return gain - parameters * math.log(max(rows, 2)) / 2


def _log_likelihood(counts: Floats) -> float:
    totals = counts.sum(axis=-1)
    return float(xlogy(counts, counts).sum() - xlogy(totals, totals).sum())


def naive_bayes(states: States, codes: samples.Codes, outcome: str) -> Parents:
    """Make the outcome the only parent of every other variable."""
    return {outcome: ()} | {name: (outcome,) for name in states if name != outcome}


def tree_augmented(states: States, codes: samples.Codes, outcome: str) -> Parents:
    """Add to naive Bayes the spanning tree of greatest mutual information given the outcome.

    The tree grows by Prim's algorithm from the variable that says most about the outcome.

    References
    ----------
    Friedman, Geiger and Goldszmidt (1997), "Bayesian Network Classifiers", Machine Learning 29.
    """
    scores, parents = EdgeScores(states, codes), naive_bayes(states, codes, outcome)
    waiting = [name for name in states if name != outcome]

    def mutual_information(first: str, second: str, given: Sequence[str]) -> float:
        total, rows = scores.information(first, second, given)
        return total / max(rows, 1)

    weights = {}
    for first, second in combinations(waiting, 2):
        weights[first, second] = weights[second, first] = mutual_information(first, second, [outcome])
    newest = max(waiting, key=lambda name: mutual_information(outcome, name, []))
    waiting.remove(newest)
    nearest = dict.fromkeys(waiting, newest)  # For each waiting variable, its best neighbour in the tree.
    while nearest:
        newest = max(nearest, key=lambda name: weights[nearest[name], name])
        neighbour = nearest.pop(newest)
        if math.isfinite(weights[neighbour, newest]):  # Otherwise the table would be too large.
            parents[newest] = (outcome, neighbour)
        for name in nearest:
            if weights[newest, name] > weights[nearest[name], name]:
                nearest[name] = newest
    return parents


class Move(NamedTuple):
    """A change of one edge: its gain in BIC, and the new parents of the variables that it changes."""

    gain: float
    parents: dict[str, frozenset[str]]


def hill_climbed(states: States, codes: samples.Codes, outcome: str) -> Parents:
    """Start without edges, and add, remove or reverse the edge that raises BIC most, until none does.

    With missing values each edge is scored on its own rows, so gains need not add up along a path. No graph is
    therefore visited twice.
    """
    scores = EdgeScores(states, codes)
    names = [outcome, *(name for name in states if name != outcome)]  # In a tie, edges point away from the outcome.
    graph: dict[str, frozenset[str]] = dict.fromkeys(names, frozenset())
    visited = {tuple(graph.values())}
    while True:
        improving = [move for move in _moves(graph, scores) if move.gain > 1e-9]
        for move in sorted(improving, key=lambda move: -round(move.gain, 8)):
            candidate = graph | move.parents
            if tuple(candidate.values()) not in visited:
                break
        else:
            return {name: tuple(sorted(graph[name], key=names.index)) for name in names}
        graph = candidate
        visited.add(tuple(graph.values()))


def _moves(graph: Mapping[str, frozenset[str]], scores: EdgeScores) -> Iterator[Move]:
    """Yield every change of one edge that leaves the graph without a cycle."""
    ancestors: dict[str, set[str]] = {}
    for name in TopologicalSorter(graph).static_order():
        ancestors[name] = set(graph[name]).union(*(ancestors[parent] for parent in graph[name]))
    for parent, child in permutations(graph, 2):
        if parent not in graph[child]:
            if child not in ancestors[parent] and len(graph[child]) < MOST_PARENTS:
                yield Move(scores.bic_gain(parent, child, graph[child]), {child: graph[child] | {parent}})
            continue
        others = graph[child] - {parent}
        loss = scores.bic_gain(parent, child, others)
        yield Move(-loss, {child: others})
        has_other_path = any(parent in ancestors[other] for other in others)
        if not has_other_path and len(graph[parent]) < MOST_PARENTS:
            gain = scores.bic_gain(child, parent, graph[parent]) - loss
            yield Move(gain, {child: others, parent: graph[parent] | {child}})


class Kind(NamedTuple):
    """A way to suggest a graph."""

    label: str
    learn: Callable[[States, samples.Codes, str], Parents]


LEARNERS = {
    "naive": Kind("Naive Bayes", naive_bayes),
    "tree": Kind("Tree-augmented", tree_augmented),
    "bic": Kind("Hill-climbed by BIC", hill_climbed),
}


def cross_validate(
    states: States, codes: samples.Codes, outcome: str, folds: int, seed: int, progress: Progress = no_progress
) -> pd.DataFrame:
    """Score each kind of graph at predicting the outcome, with the graph and its Bayes tables relearnt in each fold.

    The folds are stratified. Rows without an outcome are only ever trained on. Returns a row for each kind, with the
    mean `accuracy` and `log_loss` over the held-out rows, and their standard errors.
    """
    rng = np.random.default_rng(seed)
    classes = codes[outcome]
    labelled = np.flatnonzero(classes != samples.MISSING)
    if len(labelled) < folds:
        raise InputError(f"{folds} folds need at least {folds} rows with a {quoted(outcome)}, not {len(labelled)}.")
    fold_of = np.full(len(classes), -1)
    fold_of[labelled] = assign_folds(len(labelled), folds, rng, strata=classes[labelled])

    lines = []
    for place, (name, kind) in enumerate(LEARNERS.items()):
        hits, losses = [], []
        for fold in range(folds):
            train, test = samples.select(codes, fold_of != fold), samples.select(codes, fold_of == fold)
            net = Network(states, kind.learn(states, train, outcome))
            tables = bayes_tables(net, Training.of(net, net.order, train), Prior(1), rng)
            chances = HeldOutRows(net, test, outcome).condition(tables)
            hits.append(accuracy(chances, test[outcome]))
            losses.append(-np.log(np.maximum(chances[test[outcome], np.arange(chances.shape[1])], 1e-300)))
            progress((place + (fold + 1) / folds) / len(LEARNERS))
        line: dict[str, object] = {"kind": name, "graph": kind.label}
        line["accuracy"], line["accuracy_se"] = mean_and_error(np.concatenate(hits))
        line["log_loss"], line["log_loss_se"] = mean_and_error(np.concatenate(losses))
        lines.append(line)
    return pd.DataFrame(lines)
