"""The table cells that agree with the evidence, as an array for each variable or as one column of numbers.

A *factor* is a variable's table with the observed axes removed, and a last axis for a batch of alternative tables.
Inference works on factors. EM and the sampler work on *cells*: all factors laid end to end, with the batch as columns.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from cpest.common.arrays import Floats, Ints
from cpest.networks.model import Network

Tables = Mapping[str, Floats]
"""For each variable, probabilities or counts in the shape of its table."""

Factors = Sequence[Floats]
"""A factor for each of a layout's variables. A batch of one broadcasts against a larger batch."""


class Layout:
    """Where each cell of the tables of `variables` stands, given {observed variable: its state's index}."""

    def __init__(self, net: Network, variables: Sequence[str], evidence: Mapping[str, int]) -> None:
        self.net = net
        self.variables = variables
        self.evidence = evidence
        self.free: dict[str, list[str]] = {}  # The unobserved members of each variable's family.
        self.shapes: dict[str, tuple[int, ...]] = {}
        self.spans: dict[str, slice] = {}
        self.size = 0
        for name in variables:
            self.free[name] = [member for member in net.family(name) if member not in evidence]
            self.shapes[name] = tuple(len(net.states[member]) for member in self.free[name])
            self.spans[name] = slice(self.size, self.size + math.prod(self.shapes[name]))
            self.size = self.spans[name].stop

    @cached_property
    def row_starts(self) -> Ints:
        """The first cell of each table row. An observed variable has only one cell in each of its rows."""
        starts = []
        for name, span in self.spans.items():
            cells_in_row = 1 if name in self.evidence else len(self.net.states[name])
            starts.append(np.arange(span.start, span.stop, cells_in_row))
        return np.concatenate(starts)

    @cached_property
    def row(self) -> Ints:
        """Each cell's table row."""
        return np.repeat(np.arange(len(self.row_starts)), np.diff(self.row_starts, append=self.size))

    @cached_property
    def width(self) -> Floats:
        """For each cell, the number of states of its variable, as one column."""
        return self.spread([len(self.net.states[name]) for name in self.variables])

    @property
    def largest(self) -> str:
        """The variable with the most cells."""
        return max(self.variables, key=lambda name: math.prod(self.shapes[name]))

    def spread(self, values: Sequence[float]) -> Floats:
        """Repeat a value for each variable over that variable's cells, as one column."""
        sizes = [span.stop - span.start for span in self.spans.values()]
        return np.repeat(np.asarray(values, dtype=float), sizes)[:, None]

    def factor(self, name: str, table: Floats) -> Floats:
        """Cut a variable's table down to the evidence, as a batch of one."""
        index = [self.evidence.get(member, slice(None)) for member in self.net.family(name)]
        return table[(*index, np.newaxis)]

    def row_totals(self, name: str, table: Floats) -> Floats:
        """Sum the rows of a table, over the states that the evidence rules out too. Broadcasts against its factor."""
        index = [self.evidence.get(parent, slice(None)) for parent in self.net.family(name)[:-1]]
        totals = table[(*index, ...)].sum(axis=-1, keepdims=True)
        return totals if name in self.evidence else totals[..., np.newaxis]

    def factors(self, tables: Tables) -> list[Floats]:
        """Cut every table down to the evidence."""
        return [self.factor(name, tables[name]) for name in self.variables]

    def flatten(self, factors: Factors) -> Floats:
        """Lay factors end to end."""
        return np.concatenate([factor.reshape(-1, factor.shape[-1]) for factor in factors])

    def split(self, cells: Floats) -> list[Floats]:
        """Undo `flatten`, without copying."""
        return [cells[span].reshape(*self.shapes[name], -1) for name, span in self.spans.items()]

    def cells(self, tables: Tables) -> Floats:
        """Return the tables' entries that agree with the evidence, as one column."""
        return self.flatten(self.factors(tables))

    def tables(self, column: Floats) -> dict[str, Floats]:
        """Undo `cells`, for a layout without evidence."""
        return {name: column[span].reshape(self.shapes[name]) for name, span in self.spans.items()}

    def positions(self, part: "Layout") -> Ints:
        """Find the cells of another layout in this one, which has no evidence."""
        return part.cells(self.tables(np.arange(self.size, dtype=float)))[:, 0].astype(int)

    def row_sums(self, cells: Floats) -> Floats:
        """Sum the cells of each table row."""
        return np.add.reduceat(cells, self.row_starts, axis=0)

    def locate(self, name: str, cell: int) -> dict[str, str]:
        """Return the states of a variable's family at one cell of its factor."""
        places = dict(self.evidence)
        for member, place in zip(self.free[name], np.unravel_index(cell, self.shapes[name]), strict=True):
            places[member] = int(place)
        return {member: self.net.states[member][places[member]] for member in self.net.family(name)}
