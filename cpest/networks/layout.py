"""The table cells that agree with the evidence, laid end to end, so that a whole fit is one column of numbers."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from cpest.common.arrays import Floats
from cpest.networks.model import Network


class Layout:
    def __init__(self, net: Network, variables: Sequence[str], evidence: Mapping[str, int]) -> None:
        self.net, self.variables, self.evidence = net, variables, evidence
        self.free = {name: [each for each in net.family(name) if each not in evidence] for name in variables}
        self.shapes = {name: [len(net.states[each]) for each in free] for name, free in self.free.items()}
        sizes = [math.prod(shape) for shape in self.shapes.values()]
        ends = np.cumsum([0, *sizes])
        self.spans = {name: slice(ends[i], ends[i + 1]) for i, name in enumerate(variables)}
        self.size = int(ends[-1])
        self.width = np.repeat([len(net.states[name]) for name in variables], sizes)[:, None]
        opens_row = np.zeros(self.size, bool)
        for name, span in self.spans.items():
            opens_row[span][:: 1 if name in evidence else len(net.states[name])] = True
        self.row_starts, self.row = np.flatnonzero(opens_row), np.cumsum(opens_row) - 1

    def cells(self, tables: Mapping[str, Floats]) -> Floats:
        """The tables' entries, as one column."""
        parts = [
            np.ravel(tables[name][tuple(self.evidence.get(each, slice(None)) for each in self.net.family(name))])
            for name in self.variables
        ]
        return np.concatenate(parts)[:, None]

    def row_totals(self, tables: Mapping[str, Floats]) -> Floats:
        """For each cell, the sum of its whole row, including the states that the evidence rules out."""
        sums = {name: tables[name].sum(axis=-1, keepdims=True) for name in self.variables}
        return self.cells({name: np.broadcast_to(total, tables[name].shape) for name, total in sums.items()})

    def row_sums(self, cells: Floats) -> Floats:
        """For each row, the sum of its cells in the layout."""
        return np.add.reduceat(cells, self.row_starts, axis=0)

    def locate(self, cell: int) -> tuple[str, dict[str, str]]:
        """Whose table a cell is in, and the states of that variable's family there."""
        name = next(name for name, span in self.spans.items() if cell < span.stop)
        places = np.unravel_index(cell - self.spans[name].start, self.shapes[name])
        known = {**self.evidence, **dict(zip(self.free[name], map(int, places), strict=True))}
        return name, {each: self.net.states[each][known[each]] for each in self.net.family(name)}
