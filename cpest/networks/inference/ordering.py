"""The order in which exact inference eliminates variables, which decides its cost."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from cpest.common import limits
from cpest.common.errors import listed

HUB = 30  # A variable with more neighbours is never a good next choice, so its cost is not worked out.
MOST_AXES = 60
COSTLY = 30_000  # An order that needs more cells than this is worth a search for a better one.
RESTARTS = 16


def elimination_order(
    scopes: Iterable[Sequence[str]], sizes: Mapping[str, int], keep: Sequence[str], search: bool
) -> list[str]:
    """Order all variables but those to `keep` by the min-fill heuristic; with `search`, restart it if that is costly.

    `scopes` lists the variables of each factor, and `sizes` gives each variable's number of states.
    """
    neighbours: dict[str, set[str]] = {name: set() for name in sizes}
    for scope in scopes:
        for name in scope:
            neighbours[name] |= set(scope) - {name}

    _check_table(keep, sizes)
    best = _min_fill(neighbours, sizes, keep, dict.fromkeys(sizes, 0.0))
    for clique in best:
        _check_table(clique, sizes)
    if search and _cells(best, sizes) > COSTLY:
        rng = np.random.default_rng(0)
        for _ in range(RESTARTS):
            handicaps = dict(zip(sizes, rng.uniform(0, 3, len(sizes)).tolist(), strict=True))
            candidate = _min_fill(neighbours, sizes, keep, handicaps)
            if len(candidate) == len(best) and _cells(candidate, sizes) < _cells(best, sizes):
                best = candidate
    return [clique[0] for clique in best]


def _min_fill(
    graph: Mapping[str, set[str]], sizes: Mapping[str, int], keep: Sequence[str], handicaps: Mapping[str, float]
) -> list[list[str]]:
    """Repeatedly eliminate the variable whose neighbours lack the fewest links among themselves.

    Returns each eliminated variable followed by its neighbours. Stops at the first table that is past the limits.
    """
    neighbours = dict(graph)

    def cost(name: str) -> tuple[float, int]:
        around = neighbours[name]
        if len(around) > HUB:
            return math.inf, len(around)
        missing_links = sum(len(around - neighbours[other]) - 1 for other in around) / 2
        return missing_links + handicaps[name], math.prod(map(sizes.__getitem__, around))

    costs = {name: cost(name) for name in sizes if name not in keep}
    cliques = []
    while costs:
        name = min(costs, key=costs.__getitem__)
        around = neighbours[name]
        cliques.append([name, *around])
        if _cells(cliques[-1:], sizes) > limits.CELLS:
            break
        del costs[name]
        stale = set(around)
        for other in around:
            if not around - {other} <= neighbours[other]:  # It gains a link, which changes its neighbours' costs.
                stale |= neighbours[other]
            neighbours[other] = (neighbours[other] | around) - {name, other}
        for other in stale & costs.keys():
            costs[other] = cost(other)
    return cliques


def _cells(cliques: Iterable[Sequence[str]], sizes: Mapping[str, int]) -> int:
    return sum(math.prod(sizes[name] for name in clique) for clique in cliques)


def _check_table(names: Sequence[str], sizes: Mapping[str, int]) -> None:
    what = f"The network is too dense for exact inference: around {listed(names[:1])} it needs a table of"
    limits.check(_cells([names], sizes), limits.CELLS, what, "cells")
    limits.check(len(names), MOST_AXES, what, "variables")
