"""Learning a graph from data: naive Bayes, tree-augmented naive Bayes, and hill climbing on BIC.

Variables are numbered, with the outcome as 0. A graph is a matrix in which `edges[parent, child]` is true for an edge.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from cpest.common import limits
from cpest.common.arrays import Bools, Floats, Ints

MOST_COLUMNS = 200  # Both searches score every pair of columns.
MOST_PARENTS = 4
MOST_TABLE_CELLS = 100_000
CELLS_AT_ONCE = 500_000
OUTCOME = 0


@dataclass(frozen=True, eq=False)
class Columns:
    """The columns that a graph is learnt from, and the edges that it must and must not have."""

    states: Mapping[str, Sequence[str]]
    codes: Ints  # A row for each variable and a column for each example, with -1 for a missing value.
    required: Bools
    forbidden: Bools

    @cached_property
    def sizes(self) -> Ints:
        """Each variable's number of states."""
        return np.array([len(states) for states in self.states.values()])

    def take(self, examples: Ints | Bools) -> "Columns":
        """Return some of the examples."""
        return replace(self, codes=np.ascontiguousarray(self.codes[:, examples]))

    def named_codes(self) -> dict[str, Ints]:
        """Return each variable's codes under its name."""
        return dict(zip(self.states, self.codes, strict=True))

    def parents(self, edges: Bools) -> dict[str, tuple[str, ...]]:
        """Name each variable's parents in a graph."""
        names = list(self.states)
        return {name: tuple(names[i] for i in np.flatnonzero(edges[:, child])) for child, name in enumerate(names)}


def information(columns: Columns, parents: Ints, child: int, others: Sequence[int]) -> tuple[Floats, Floats]:
    """For each of the `parents`, return N·I(child; parent | others), and N: the rows that have all of these values.

    N·I(x; y | z) = Σ n(x, y, z)·log(n(x, y, z)·n(z)/(n(x, z)·n(y, z))). It is −∞ if the table would be too large.
    """
    sizes, codes = columns.sizes, columns.codes
    limits.check(len(sizes), MOST_COLUMNS, "The table is too wide to search for a graph: it has", "columns")
    family = [*others, child]
    family_cells = math.prod(sizes[family].tolist())
    total, rows = np.full(len(parents), -np.inf), np.zeros(len(parents))
    small = sizes[parents] <= MOST_TABLE_CELLS // family_cells
    if not small.any():
        return total, rows

    # One count serves all parents. Each has a run of slots for its states, after one for its missing values, and
    # the examples that lack a value of the family go into a last row of their own.
    candidates = parents[small]
    widths = sizes[candidates] + 1
    starts, slots = np.cumsum(widths) - widths, int(widths.sum())
    cells = np.ravel_multi_index(tuple(codes[family]), tuple(sizes[family]), mode="clip")
    cells = np.where((codes[family] >= 0).all(axis=0), cells, family_cells) * slots + 1
    tally = np.zeros((family_cells + 1) * slots)
    at_once = max(1, CELLS_AT_ONCE // len(candidates))
    for start in range(0, len(cells), at_once):
        places = codes[candidates, start : start + at_once] + cells[start : start + at_once]
        places += starts[:, None]
        tally += np.bincount(places.ravel(), minlength=len(tally))
    counts = tally[:-slots].reshape(-1, sizes[child], slots)
    counts[..., starts] = 0

    without_parent = np.add.reduceat(counts, starts, axis=-1)
    total[small] = np.add.reduceat(_log_likelihood(counts), starts) - _log_likelihood(without_parent)
    rows[small] = without_parent.sum(axis=(0, 1))
    return total, rows


def _log_likelihood(counts: Floats) -> Floats:
    """Return Σ n·log(n/row total) over the first two axes, which are a table's rows and states."""
    totals = counts.sum(axis=1)
    return xlogy(counts, counts).sum(axis=(0, 1)) - xlogy(totals, totals).sum(axis=0)


def ancestors(edges: Bools) -> Bools:
    """Return the matrix in which `[a, b]` says whether a path leads from a to b. One leads from a to itself."""
    parents: dict[int, list[int]] = {child: [] for child in range(len(edges))}
    for parent, child in np.argwhere(edges).tolist():
        parents[child].append(parent)
    above = np.eye(len(edges), dtype=bool)
    for child in TopologicalSorter(parents).static_order():
        for parent in parents[child]:
            above[child] |= above[parent]
    return above.T


def no_edges(columns: Columns) -> Bools:
    """Join nothing, so that every finding is ignored. This is the baseline, so it has no required edge either."""
    return np.zeros_like(columns.required)


def naive_bayes(columns: Columns) -> Bools:
    """Make the outcome a parent of every other variable, unless that is forbidden or would close a cycle."""
    edges = columns.required.copy()
    edges[OUTCOME] |= ~columns.forbidden[OUTCOME] & ~ancestors(edges)[:, OUTCOME]
    return edges


def tree_augmented(columns: Columns) -> Bools:
    """Add to naive Bayes the spanning tree of greatest mutual information given the outcome.

    The tree grows by Prim's algorithm from the variable that says most about the outcome, and takes required edges in.

    References
    ----------
    Friedman, Geiger and Goldszmidt (1997), "Bayesian Network Classifiers", Machine Learning 29.
    """

    def mutual_information(parents: Ints, child: int, given: Sequence[int]) -> Floats:
        total, rows = information(columns, parents, child, given)
        return (total / np.maximum(rows, 1)).round(12)

    edges = naive_bayes(columns)
    above, features = ancestors(edges), np.arange(1, len(edges))
    weights = np.full(edges.shape, -np.inf)
    for child in features.tolist():
        earlier = features[features < child]
        weights[earlier, child] = weights[child, earlier] = mutual_information(earlier, child, [OUTCOME])
    weights[columns.forbidden] = -np.inf
    weights[columns.required | columns.required.T] = np.inf

    newest = int(features[mutual_information(features, OUTCOME, []).argmax()])
    waiting = features[features != newest]
    nearest = np.full(len(edges), newest)  # For each waiting variable, its best neighbour in the tree.
    while len(waiting):
        newest = int(waiting[weights[nearest[waiting], waiting].argmax()])
        neighbour, waiting = nearest[newest], waiting[waiting != newest]
        if np.isfinite(weights[neighbour, newest]) and not above[newest, neighbour]:
            edges[neighbour, newest] = True
            above[above[:, neighbour]] |= above[newest]
        nearest[waiting[weights[newest, waiting] > weights[nearest[waiting], waiting]]] = newest
    return edges


def hill_climbed(columns: Columns) -> Bools:
    """Start with the required edges, and add, remove or reverse the edge that raises BIC most, until none does.

    With missing values each edge is scored on its own rows, so gains need not add up along a path. No graph is
    therefore visited twice. In a tie the earlier variable becomes the parent, so edges point away from the outcome.
    """
    edges = columns.required.copy()
    gains = np.column_stack([_bic_gains(columns, edges, child) for child in range(len(edges))])
    visited = {np.packbits(edges).tobytes()}
    while True:
        moves = _moves(columns, edges, gains)
        while True:
            best = np.unravel_index(moves.argmax(), moves.shape)
            if moves[best] <= 0:
                return edges
            parent, child, reverse = map(int, best)
            candidate = edges.copy()
            candidate[parent, child], candidate[child, parent] = not edges[parent, child], reverse
            if np.packbits(candidate).tobytes() not in visited:
                break
            moves[best] = -np.inf
        edges = candidate
        visited.add(np.packbits(edges).tobytes())
        for changed in (child, parent) if reverse else (child,):
            gains[:, changed] = _bic_gains(columns, edges, changed)


def _bic_gains(columns: Columns, edges: Bools, child: int) -> Floats:
    """Return what each variable adds to BIC as a parent of `child`, beside its other parents in the graph.

    BIC = log-likelihood − (free parameters)·log(N)/2.
    """

    def gain(parents: Ints, others: Ints) -> Floats:
        total, rows = information(columns, parents, child, others.tolist())
        parameters = (sizes[child] - 1) * (sizes[parents] - 1) * np.prod(sizes[others], dtype=float)
        return total - parameters * np.log(np.maximum(rows, 2)) / 2

    sizes, present = columns.sizes, np.flatnonzero(edges[:, child])
    gains = np.full(len(edges), -np.inf)
    if len(present) < MOST_PARENTS:
        absent = np.flatnonzero(~edges[:, child] & ~columns.forbidden[:, child])
        gains[absent] = gain(absent, present)
    for parent in present:
        gains[parent] = gain(present[present == parent], present[present != parent])[0]
    return gains


def _moves(columns: Columns, edges: Bools, gains: Floats) -> Floats:
    """Return the gain of each move, on the axes (parent, child, whether it reverses an edge); −∞ if it is illegal."""
    above = ancestors(edges)
    moves = np.full((*edges.shape, 2), -np.inf)
    np.copyto(moves[..., 0], gains.round(8), where=~edges & ~above.T)
    parents, children = np.nonzero(edges & ~columns.required)
    loss = gains[parents, children]
    moves[parents, children, 0] = -loss.round(8)
    has_other_path = (above[parents] & edges[:, children].T).sum(axis=1) > 1
    moves[parents, children, 1] = np.where(has_other_path, -np.inf, (gains[children, parents] - loss).round(8))
    return moves


class Kind(NamedTuple):
    """A way to suggest a graph."""

    label: str
    learn: Callable[[Columns], Bools]


LEARNERS = {
    "naive": Kind("Naive Bayes", naive_bayes),
    "tree": Kind("Tree-augmented", tree_augmented),
    "bic": Kind("Hill-climbed by BIC", hill_climbed),
    "none": Kind("Ignore every finding", no_edges),
}
