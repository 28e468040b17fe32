"""Exact inference by eliminating one variable at a time, for many sets of tables at once.

Everything is in logarithms, so nothing underflows. The last axis of every array is the batch.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from cpest.common import limits
from cpest.common.arrays import Floats
from cpest.common.errors import InputError, listed
from cpest.networks.layout import Layout
from cpest.networks.model import Network, describe

WORKING_CELLS = 2_000_000  # A batch is cut into parts that need about this much.
HUB = 30  # A variable with more neighbours is never a good next choice, so its cost is not worked out.


class Operand(NamedTuple):
    slot: int
    shape: tuple[int, ...]  # In the step's axes, with 1 where it lacks a variable.
    lacks: tuple[int, ...]


class Plan:
    """How to sum out all of a layout's unobserved variables, other than those to `keep`."""

    def __init__(self, layout: Layout, keep: Sequence[str] = ()) -> None:
        sizes = {name: len(layout.net.states[name]) for name in layout.variables if name not in layout.evidence}
        order = _elimination_order(list(layout.free.values()), sizes, keep)
        rank = {name: place for place, name in enumerate([*order, *keep])}
        self.kept_shape = tuple(sizes[name] for name in keep)
        self._spans, self.cells = list(layout.spans.values()), layout.size

        # Every factor lists its variables in the order of elimination, so none is ever transposed.
        scopes = [sorted(free, key=rank.__getitem__) for free in layout.free.values()]
        self._gather = np.arange(layout.size)
        for (name, span), scope in zip(layout.spans.items(), scopes, strict=True):
            axes = [layout.free[name].index(each) for each in scope]
            self._gather[span] = self._gather[span].reshape(layout.shapes[name]).transpose(axes).ravel().copy()
        self._scatter = np.argsort(self._gather)

        buckets: list[list[int]] = [[] for _ in range(len(order) + 1)]

        def file(slot: int) -> None:
            buckets[min(rank[scopes[slot][0]], len(order)) if scopes[slot] else -1].append(slot)

        for slot in range(len(scopes)):
            file(slot)
        self._steps: list[list[Operand]] = []
        for place, bucket in enumerate(buckets):
            scope = sorted({name for slot in bucket for name in scopes[slot]}, key=rank.__getitem__)
            self.cells += math.prod(sizes[name] for name in scope)
            operands = [_operand(slot, scopes[slot], scope, sizes) for slot in bucket]
            self._steps.append(sorted(operands, key=lambda operand: -len(operand.lacks)))
            if place < len(order):
                scopes.append(scope[1:])
                file(len(scopes) - 1)
        limits.check(self.cells, 4 * limits.CELLS, "The network is too dense: exact inference needs in all", "cells")

    def posterior(self, tables: Floats) -> Floats:
        """The kept variables' distribution given the evidence, flattened. NaN where P(E) is 0."""
        parts = [self._collect(part)[0] for part in self._parts(tables)]
        joint = np.concatenate([part.reshape(-1, part.shape[-1]) for part in parts], axis=1)
        log_evidence, distribution = _sum_out(joint)
        return np.where(np.isfinite(log_evidence), distribution, np.nan)

    def expected_counts(self, tables: Floats) -> tuple[Floats, Floats]:
        """P(cell | E) for every cell, and log P(E), from one pass up and one down. Nothing may be kept."""
        counts, log_evidence = zip(*map(self._distribute, self._parts(tables)), strict=True)
        return np.concatenate(counts, axis=1), np.concatenate(log_evidence)

    def _parts(self, tables: Floats) -> list[Floats]:
        most = max(1, WORKING_CELLS // self.cells)
        return [tables[:, start : start + most] for start in range(0, tables.shape[1], most)]

    def _collect(self, tables: Floats) -> tuple[Floats, list[Floats]]:
        with np.errstate(divide="ignore"):
            logs = np.log(tables[self._gather])
        slots, conditionals = [logs[span] for span in self._spans], []
        for operands in self._steps:
            joint = slots[operands[0].slot].reshape(operands[0].shape)
            for operand in operands[1:]:
                joint = joint + slots[operand.slot].reshape(operand.shape)
            if operands is not self._steps[-1]:
                message, conditional = _sum_out(joint)
                slots.append(message)
                conditionals.append(conditional)
        return joint, conditionals

    def _distribute(self, tables: Floats) -> tuple[Floats, Floats]:
        log_evidence, conditionals = self._collect(tables)
        batch, first_message = tables.shape[1], len(self._spans)
        beliefs: dict[int, Floats] = dict.fromkeys((operand.slot for operand in self._steps[-1]), np.ones(batch))
        for step in reversed(range(len(conditionals))):
            joint = conditionals.pop()
            joint *= beliefs[first_message + step]
            for operand in self._steps[step]:
                beliefs[operand.slot] = np.add.reduce(joint, axis=operand.lacks) if operand.lacks else joint
        counts = np.concatenate([beliefs[slot].reshape(-1, batch) for slot in range(first_message)])
        return counts[self._scatter], log_evidence


def _sum_out(logs: Floats) -> tuple[Floats, Floats]:
    """The logarithm of the sum along the first axis, and each term's share of it."""
    peak = np.maximum.reduce(logs)
    shares = np.exp(logs - np.maximum(peak, -1e300))
    total = np.maximum(np.add.reduce(shares), 1)  # The peak's own term is 1, unless all are 0.
    shares /= total
    return peak + np.log(total), shares


def _operand(slot: int, own: list[str], scope: list[str], sizes: Mapping[str, int]) -> Operand:
    shape = (*(sizes[name] if name in own else 1 for name in scope), -1)
    return Operand(slot, shape, tuple(axis for axis, name in enumerate(scope) if name not in own))


def _elimination_order(scopes: list[list[str]], sizes: Mapping[str, int], keep: Sequence[str]) -> list[str]:
    """Greedy: next comes the variable whose neighbours lack the fewest links among themselves."""
    near: dict[str, set[str]] = {name: set() for name in sizes}
    for scope in scopes:
        for name in scope:
            near[name] |= set(scope) - {name}

    def cost(name: str) -> tuple[float, int]:
        if len(near[name]) > HUB:
            return math.inf, len(near[name])
        return sum(b not in near[a] for a, b in combinations(near[name], 2)), math.prod(
            map(sizes.__getitem__, near[name])
        )

    def check(names: Sequence[str]) -> None:
        what = f"The network is too dense for exact inference: around {listed(names[:1])} it needs a table of"
        limits.check(math.prod(sizes[name] for name in names), limits.CELLS, what, "cells")
        limits.check(len(names), 60, what, "variables")

    check(keep)
    costs, order = {name: cost(name) for name in sizes if name not in keep}, []
    while costs:
        order.append(name := min(costs, key=costs.__getitem__))
        check([name, *near[name]])
        added, _ = costs.pop(name)
        for other in near[name]:
            near[other] = (near[other] | near[name]) - {name, other}
        stale = near[name].union(*(near[other] for other in near[name] if added))
        costs |= {other: cost(other) for other in stale if other in costs}
    return order


class Question:
    """P(query | evidence) in a network, with the plan to compute it. The evidence's ancestry is laid out first."""

    def __init__(self, net: Network, query: Mapping[str, object], evidence: Mapping[str, object] | None) -> None:
        self.net, self.query, self.evidence = net, net.places(query), net.places(evidence or {})
        if not self.query:
            raise InputError("The query is empty: name a variable and its state.")
        if both := [name for name in self.query if name in self.evidence]:
            raise InputError(f"{listed(both)} is in both the query and the evidence; leave it out of one.")
        self.observed = net.ancestry(self.evidence)
        self.layout = Layout(net, list(dict.fromkeys(self.observed + net.ancestry(query))), self.evidence)
        self.plan = Plan(self.layout, list(self.query))
        self.asked = int(np.ravel_multi_index(tuple(self.query.values()), self.plan.kept_shape))

    def truth(self) -> Floats:
        """The query variables' distribution under the network's own tables."""
        self.net.require_tables()
        distribution = self.plan.posterior(self.layout.cells(self.net.tables))[:, 0]
        if np.isnan(distribution[0]):
            said = describe({name: self.net.states[name][place] for name, place in self.evidence.items()})
            raise InputError(f"The evidence ({said}) is impossible under the network's own tables.")
        return distribution


def probability(net: Network, query: Mapping[str, object], evidence: Mapping[str, object] | None = None) -> float:
    """P(query | evidence) from the network's own tables. Both are {variable: state}."""
    question = Question(net, query, evidence)
    return float(question.truth()[question.asked])
