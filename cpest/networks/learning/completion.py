"""Completing incomplete rows in batches: their expected counts for EM, and drawn counts for the sampler.

A *case* is one component of one row. The few completions of a small component are listed; large components share
plans of variable elimination. Tables come as the cells of a layout without evidence, with a column for each run.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
from scipy import sparse

from cpest.common.arrays import Bools, Floats, Ints
from cpest.common.errors import InputError
from cpest.networks.inference.elimination import Plan, sum_logs
from cpest.networks.inference.layout import Layout
from cpest.networks.learning.patterns import Component
from cpest.networks.samples import Codes, cell_of

GROUP_CELLS = 200_000  # Cases share a plan while that needs no more cells than this.
LOG_ZERO = -1e5  # Stands in for log 0, and keeps sums finite.

Case = tuple[Component, int]
"""A component, and a row in which it occurs."""


class ListedCases:
    """Cases whose completions are all listed, each as the set of table cells that it uses.

    Cases that agree in the observed part of their tables are merged. Those with equally many completions form a block.
    """

    def __init__(self, layout: Layout, codes: Codes, components: Mapping[Component, Ints]) -> None:
        net = layout.net
        known = {name: np.maximum(column, 0) for name, column in codes.items()}
        first_cells = {name: span.start + cell_of(net, net.family(name), known) for name, span in layout.spans.items()}
        by_size = defaultdict(list)
        for component, rows in components.items():
            observed = np.stack([first_cells[name][rows] for name in component.tables], axis=1)
            weights = np.ones(1, int)
            if len(rows) > 1:
                observed, weights = np.unique(observed, axis=0, return_counts=True)
            offsets = _completion_offsets(layout, component)
            by_size[len(offsets)].append((observed[:, None, :] + offsets, weights))

        self._blocks: list[tuple[slice, int, Ints]] = []  # Lines of the matrix, completions of a case, weights.
        cells, lengths, lines = [], [], 0
        for size, members in sorted(by_size.items()):
            weights = np.concatenate([weights for _, weights in members])
            self._blocks.append((slice(lines, lines + size * len(weights)), size, weights))
            lines += size * len(weights)
            for used, _ in members:
                cells.append(used.ravel())
                lengths.append(np.full(len(used) * size, used.shape[-1]))
        ends = np.cumsum(np.concatenate([[0], *lengths]))
        self._uses = sparse.csr_array((np.ones(ends[-1]), np.concatenate(cells), ends), shape=(lines, layout.size))
        self._used_by = self._uses.T
        self.cells = int(ends[-1])  # The work for one set of tables.

    def complete(self, tables: Floats, rng: np.random.Generator | None = None) -> tuple[Floats, Floats]:
        """Return Σ P(x, pa | case) for every cell, or with `rng` the counts of drawn completions; and Σ log P(case)."""
        runs = tables.shape[1]
        log_joint = self._uses @ np.log(tables, out=np.full_like(tables, LOG_ZERO), where=tables > 0)
        counts, likelihood = np.empty_like(log_joint), np.zeros(runs)
        for lines, size, weights in self._blocks:
            # NumPy sums fastest on the axes (completion, case, run).
            block = np.ascontiguousarray(log_joint[lines].reshape(-1, size, runs).swapaxes(0, 1))
            log_totals, shares = sum_logs(block)
            likelihood += weights @ log_totals
            if rng is None:
                shares *= weights[:, None]
                counts[lines] = shares.swapaxes(0, 1).reshape(-1, runs)
            else:
                drawn = rng.multinomial(weights[:, None], shares.transpose(1, 2, 0))
                counts[lines] = drawn.swapaxes(1, 2).reshape(-1, runs)
        return self._used_by @ counts, likelihood


def _completion_offsets(layout: Layout, component: Component) -> Ints:
    """For each completion and each table, return how far its cell is from the one with all hidden states first."""
    net = layout.net
    strides = np.zeros((len(component.hidden), len(component.tables)), np.int32)
    for column, name in enumerate(component.tables):
        stride = 1
        for member in reversed(net.family(name)):
            if member in component.hidden:
                strides[component.hidden.index(member), column] = stride
            stride *= len(net.states[member])
    states = np.indices([len(net.states[name]) for name in component.hidden], np.int32)
    return states.reshape(len(component.hidden), -1).T @ strides


class CaseGroup:
    """Cases that share one plan, which eliminates every variable that is hidden in any of them.

    For each case, the tables outside its component are set to 1, and a variable that it does not hide is held to one
    state by zeros in that variable's table.
    """

    def __init__(self, layout: Layout, codes: Codes, cases: Sequence[Case], local: Layout, plan: Plan) -> None:
        net = layout.net
        self.rows = np.array([row for _, row in cases])
        self.local = local
        self.plan = plan
        self.cells = plan.cells * len(cases)  # The work for one set of tables.
        self._size = layout.size
        hides: dict[str, Bools] = {name: np.zeros(len(cases), bool) for name in local.variables}
        uses: dict[str, Bools] = {name: np.zeros(len(cases), bool) for name in local.variables}
        for place, (component, _) in enumerate(cases):
            for name in component.hidden:
                hides[name][place] = True
            for name in component.tables:
                uses[name][place] = True

        one, zero = layout.size, layout.size + 1
        indices = []
        for name in local.variables:
            observed = {member: np.maximum(codes[member][self.rows], 0) for member in net.family(name)}
            offset = cell_of(net, net.family(name), observed | dict.fromkeys(local.free[name], np.zeros((), np.int32)))
            span = layout.spans[name]
            index = local.factor(name, np.arange(span.start, span.stop).reshape(net.shape(name))) + offset
            index = np.where(uses[name], index, one)
            if name not in local.evidence:
                allowed = hides[name] | (np.arange(len(net.states[name]))[:, None] == observed[name])
                index = np.where(allowed, index, zero)
            indices.append(index)
        self._index = local.flatten(indices).astype(np.int32)

    def gather(self, cells: Floats, unused: float = 1, excluded: float = 0) -> Floats:
        """Look up each case's cells in each column. Returns the cells of `local`, with columns case by case."""
        padding = np.repeat([[unused], [excluded]], cells.shape[1], axis=1)
        return np.vstack([cells, padding]).take(self._index, axis=0).reshape(self.local.size, -1)

    def complete(self, tables: Floats, rng: np.random.Generator | None = None) -> tuple[Floats, Floats]:
        """Return Σ P(x, pa | case) for every cell, or with `rng` the counts of drawn completions; and Σ log P(case)."""
        factors, log_evidence = self.plan.complete(self.local.split(self.gather(tables)), rng)
        entries = self._index.size
        lookup = sparse.csc_array(
            (np.ones(entries), self._index.ravel(), np.arange(entries + 1, dtype=np.int32)), (self._size + 2, entries)
        )
        counts = lookup @ self.local.flatten(factors).reshape(entries, -1)
        return counts[: self._size], log_evidence.reshape(len(self.rows), -1).sum(axis=0)


def group_cases(layout: Layout, codes: Codes, cases: Sequence[Case]) -> list[CaseGroup]:
    """Halve the cases, with similar ones together, until the plan of each group is small."""
    if not cases:
        return []
    net = layout.net
    cases = sorted(cases, key=lambda case: (len(case[0].hidden), case))
    hidden = {name for component, _ in cases for name in component.hidden}
    tables = {name for component, _ in cases for name in component.tables}
    observed = {member for name in tables for member in net.family(name)} - hidden
    local = Layout(net, [name for name in layout.variables if name in tables], dict.fromkeys(observed, 0))
    if len(cases) == 1:
        return [CaseGroup(layout, codes, cases, local, Plan(local))]
    if local.size * len(cases) <= GROUP_CELLS:
        with suppress(InputError):  # Too dense together, perhaps not apart.
            plan = Plan(local)
            if plan.cells * len(cases) <= GROUP_CELLS:
                return [CaseGroup(layout, codes, cases, local, plan)]
    half = len(cases) // 2
    return group_cases(layout, codes, cases[:half]) + group_cases(layout, codes, cases[half:])
