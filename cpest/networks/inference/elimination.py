"""Exact inference by bucket elimination, for a batch of alternative tables at once.

The last axis of every array is the batch. Where products of probabilities would underflow, logarithms are used.
"""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from cpest.common import limits
from cpest.common.arrays import Floats
from cpest.networks.inference.layout import Factors, Layout
from cpest.networks.inference.ordering import elimination_order

WORKING_CELLS = 2_000_000  # A batch of tables should hold about this many cells at most.
PASS_CELLS = 4_000_000  # Inference cuts a batch into parts that need about this much.
UNDERFLOW = 1e-200  # A smaller P(E) is worked out again in logarithms.
TINY = 1e-300
LARGE = 20_000


class Operand(NamedTuple):
    """A factor, or an earlier step's message, as one step uses it."""

    slot: int
    shape: tuple[int, ...]  # In the step's axes, with 1 where it lacks a variable, and without the batch.
    lacks: tuple[int, ...]


class UpwardPass(NamedTuple):
    """What eliminating all variables leaves."""

    log_evidence: Floats
    distribution: Floats  # Of the kept variables given the evidence, flattened.
    conditionals: list[Floats]  # For each step, P(its variable | its later variables, evidence).


class Plan:
    """How to sum out all of a layout's unobserved variables, other than those to `keep`.

    `search` spends time on finding a cheap order, which pays if the plan is used many times.
    """

    def __init__(self, layout: Layout, keep: Sequence[str] = (), *, search: bool = False) -> None:
        sizes = {name: len(layout.net.states[name]) for name in layout.variables if name not in layout.evidence}
        order = elimination_order(layout.free.values(), sizes, keep, search)
        rank = {name: place for place, name in enumerate([*order, *keep])}
        self.kept_shape = tuple(sizes[name] for name in keep)
        self.cells = layout.size  # The work for one set of tables.

        # Every scope lists its variables in the order of elimination, so a step always sums over its first axis.
        scopes = [sorted(free, key=rank.__getitem__) for free in layout.free.values()]
        self._to_scope, self._from_scope = [], []
        for free, scope in zip(layout.free.values(), scopes, strict=True):
            self._to_scope.append((*map(free.index, scope), len(free)))
            self._from_scope.append((*map(scope.index, free), len(free)))

        buckets: list[list[int]] = [[] for _ in range(len(order) + 1)]  # The last holds what is kept.

        def put_in_bucket(slot: int) -> None:
            first = rank[scopes[slot][0]] if scopes[slot] else len(order)
            buckets[min(first, len(order))].append(slot)

        for slot in range(len(scopes)):
            put_in_bucket(slot)
        self._steps: list[list[Operand]] = []
        for place, bucket in enumerate(buckets):
            scope = sorted({name for slot in bucket for name in scopes[slot]}, key=rank.__getitem__)
            self.cells += math.prod(sizes[name] for name in scope)
            operands = []
            for slot in bucket:
                shape = tuple(sizes[name] if name in scopes[slot] else 1 for name in scope)
                lacks = tuple(axis for axis, name in enumerate(scope) if name not in scopes[slot])
                operands.append(Operand(slot, shape, lacks))
            self._steps.append(sorted(operands, key=lambda operand: -len(operand.lacks)))  # Small ones first.
            if place < len(order):
                scopes.append(scope[1:])
                put_in_bucket(len(scopes) - 1)
        limits.check(self.cells, 4 * limits.CELLS, "The network is too dense: exact inference needs in all", "cells")

    def posterior(self, factors: Factors) -> Floats:
        """Return the kept variables' distribution given the evidence, flattened. It is NaN where P(E) is 0."""
        distributions = []
        for part in self._parts(factors):
            log_evidence, distribution, _ = self._pass_up(part, with_conditionals=False)
            distributions.append(np.where(np.isfinite(log_evidence), distribution, np.nan))
        return np.concatenate(distributions, axis=1)

    def mixed_posterior(self, factors: Factors) -> Floats:
        """Return the kept variables' distribution given the evidence, where one of the batch's tables is the true one.

        Beforehand each is as likely as any other, so afterwards each counts by its P(E).
        """
        passes = [self._pass_up(part, with_conditionals=False) for part in self._parts(factors)]
        _, weights = sum_logs(np.concatenate([upward.log_evidence for upward in passes]))
        return np.hstack([upward.distribution for upward in passes]) @ weights

    def complete(self, factors: Factors, rng: np.random.Generator | None = None) -> tuple[list[Floats], Floats]:
        """Return e(x, pa) = P(x, pa | E) for every factor, and log P(E). Nothing may be kept.

        With `rng`, the unobserved variables are drawn given the evidence, and e is 1 in the cells that were drawn.
        """
        counts, log_evidence = [], []
        for part in self._parts(factors):
            upward = self._pass_up(part, with_conditionals=True)
            counts.append(self._pass_down(upward, rng))
            log_evidence.append(upward.log_evidence)
        if len(counts) == 1:
            return counts[0], log_evidence[0]
        return [np.concatenate(parts, axis=-1) for parts in zip(*counts, strict=True)], np.concatenate(log_evidence)

    def _parts(self, factors: Factors) -> Iterator[list[Floats]]:
        """Cut the batch into parts that fit the working memory, with each factor's axes in elimination order."""
        factors = [factor.transpose(axes) for factor, axes in zip(factors, self._to_scope, strict=True)]
        batch = max(factor.shape[-1] for factor in factors)
        most = max(1, PASS_CELLS // self.cells)
        if batch <= most:
            yield factors
            return
        for start in range(0, batch, most):
            yield [factor if factor.shape[-1] == 1 else factor[..., start : start + most] for factor in factors]

    def _pass_up(self, factors: Factors, with_conditionals: bool) -> UpwardPass:
        slots, conditionals = list(factors), []
        with np.errstate(over="ignore", invalid="ignore"):
            for operands in self._steps[:-1]:
                joint = _combine(np.multiply, operands, slots)
                slots.append(np.add.reduce(joint))
                if with_conditionals:
                    scratch = joint if len(operands) > 1 else None  # A lone operand is not ours to overwrite.
                    conditionals.append(np.divide(joint, np.maximum(slots[-1], TINY), out=scratch))
            joint = _combine(np.multiply, self._steps[-1], slots)
            joint = joint.reshape(-1, joint.shape[-1])
            evidence = np.add.reduce(joint)
        if ((evidence > UNDERFLOW) & (evidence < 1 / UNDERFLOW)).all():
            return UpwardPass(np.log(evidence), joint / evidence, conditionals)
        del slots, conditionals
        return self._pass_up_in_logs(factors, with_conditionals)

    def _pass_up_in_logs(self, factors: Factors, with_conditionals: bool) -> UpwardPass:
        with np.errstate(divide="ignore"):
            slots = [np.log(factor) for factor in factors]
        conditionals = []
        for operands in self._steps[:-1]:
            message, conditional = sum_logs(_combine(np.add, operands, slots))
            slots.append(message)
            if with_conditionals:
                conditionals.append(conditional)
        joint = _combine(np.add, self._steps[-1], slots)
        return UpwardPass(*sum_logs(joint.reshape(-1, joint.shape[-1])), conditionals)

    def _pass_down(self, upward: UpwardPass, rng: np.random.Generator | None) -> list[Floats]:
        """Multiply the conditionals out, last variable first. With `rng`, draw each variable instead."""
        batch, first_message = len(upward.log_evidence), len(self._from_scope)
        beliefs: dict[int, Floats] = {operand.slot: np.ones(batch) for operand in self._steps[-1]}
        for step in reversed(range(len(upward.conditionals))):
            joint = upward.conditionals.pop()
            if joint.shape[-1] < batch:
                joint = np.repeat(joint, batch, axis=-1)
            joint *= beliefs.pop(first_message + step)
            if rng is not None:
                joint = _draw_first_axis(joint, rng)
            for operand in self._steps[step]:
                beliefs[operand.slot] = _marginalise(joint, operand.lacks)
        return [beliefs[slot].transpose(axes) for slot, axes in enumerate(self._from_scope)]


def _combine(operation: np.ufunc, operands: Sequence[Operand], slots: Factors) -> Floats:
    return reduce(operation, (slots[operand.slot].reshape(*operand.shape, -1) for operand in operands))


def _marginalise(joint: Floats, axes: tuple[int, ...]) -> Floats:
    """Sum over some axes. A large array is summed one axis at a time, outermost first, which NumPy does faster."""
    if axes and joint.size < LARGE:
        return np.add.reduce(joint, axis=axes)
    for removed, axis in enumerate(axes):
        joint = np.add.reduce(joint, axis=axis - removed)
    return joint


def sum_logs(logs: Floats) -> tuple[Floats, Floats]:
    """Return the logarithm of the sum along the first axis, and each term's share of it."""
    peak = np.maximum.reduce(logs)
    shares = logs - np.maximum(peak, -1e300)
    np.exp(shares, out=shares)
    total = np.maximum(np.add.reduce(shares), 1)  # The peak's own term is 1, unless all are 0.
    shares /= total
    return peak + np.log(total), shares


def _draw_first_axis(joint: Floats, rng: np.random.Generator) -> Floats:
    """Replace each distribution along the first axis by a 1 at a state drawn from it. Slices of zeros stay so."""
    threshold = rng.random(joint.shape[-1]) * np.add.reduce(joint)
    drawn = np.empty_like(joint)
    below: Floats | float = 0.0
    for state, chance in enumerate(joint):
        above = below + chance
        drawn[state] = (below <= threshold) & (threshold < above)
        below = above
    return drawn
