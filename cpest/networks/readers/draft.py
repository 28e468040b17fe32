"""A network as a file declares it. Every format fills one in, and all checks are made here."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from cpest.common import limits
from cpest.common.arrays import Bools, Floats
from cpest.common.errors import InputError, counted, listed, plain, quoted
from cpest.networks.inference.elimination import Plan
from cpest.networks.inference.layout import Layout
from cpest.networks.model import Network, describe_row
from cpest.tables.bins import Interval

NEARLY = 0.02  # A row whose sum is this close to 1 was rounded; any further, and it is a mistake.
NUMBER = re.compile(r"[+-]?([0-9]{1,30}\.?[0-9]*|\.[0-9]+)([eE](-[0-9]+|\+?0*[0-9]{1,2}))?")

Order = Literal["child fastest", "child slowest", "parents reversed"]
"""How a table's numbers follow each other. The last parent varies fastest, unless the parents are reversed."""


class LabelledRow(NamedTuple):
    """A row of a table, under its parents' states."""

    place: str
    readings: list[list[str]]  # The ways to split the label into states.
    numbers: str


@dataclass
class DraftTable:
    """A variable's numbers: all in a row, or in labelled rows with a default for the others, or both."""

    place: str
    parents: list[str]
    numbers: str | None = None
    order: Order = "child fastest"
    rows: list[LabelledRow] = field(default_factory=list)
    default: str | None = None


@dataclass
class Draft:
    """The variables and tables that have been read so far."""

    weights: bool = False  # Whether the format allows rows of any sum.
    states: dict[str, list[str]] = field(default_factory=dict)
    tables: dict[str, DraftTable] = field(default_factory=dict)
    bins: dict[str, list[Interval]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def declare(self, place: str, name: str, states: list[str]) -> None:
        """Add a variable."""
        if not name:
            raise InputError(f"{place}: a variable has no name.")
        if name in self.states:
            raise InputError(f"{place}: the variable {quoted(name)} is declared twice.")
        self.states[name] = states

    def define(self, name: str, table: DraftTable) -> None:
        """Add a variable's table."""
        if name in self.tables:
            raise InputError(f"{table.place}: the variable {quoted(name)} has a second table.")
        self.tables[name] = table

    def network(self) -> Network:
        """Check the whole, and make a network of it whose rows sum to 1."""
        graph = self._graph()  # Checks the sizes before any table is filled.
        tables, normalised, zero_rows = {}, [], {}
        for name in graph.states:
            values = _filled(graph, name, self.tables[name])
            self._check_rows(graph, name, values)
            zeros = values.sum(axis=-1) == 0
            if zeros.any():
                zero_rows[name] = zeros
                values[zeros] = 1 / values.shape[-1]
            sums = values.sum(axis=-1, keepdims=True)
            if np.abs(sums - 1).max() > 1e-9:
                normalised.append(name)
            tables[name] = values / sums

        notes = list(self.notes)
        if normalised:
            notes.append(f"Rows that did not sum to exactly 1 were normalised, in the tables of {listed(normalised)}.")
        if zero_rows:
            notes.append(
                f"Rows of zeros, for parents' states that cannot occur, were made uniform in {listed(zero_rows)}."
            )
        net = Network(graph.states, graph.parents, tables, notes, bins=self.bins)
        for name, zeros in zero_rows.items():
            rows = np.flatnonzero(zeros.ravel() & _possible_rows(net, name)).tolist()
            if rows:
                raise self._bad_row(net, name, rows[0], "is all zeros, so it does not sum to 1, and yet it can occur")
        return net

    def _graph(self) -> Network:
        for name, table in self.tables.items():
            if unknown := [variable for variable in (name, *table.parents) if variable not in self.states]:
                raise InputError(
                    f"{table.place}: the table of {quoted(name)} names the unknown variable {listed(unknown)}."
                )
        if not self.states:
            raise InputError("The file declares no variables; it may be cut short.")
        if bare := [name for name in self.states if name not in self.tables]:
            raise InputError(f"There is no table for {listed(bare)}; the file may be cut short.")
        states = {name: tuple(states) for name, states in self.states.items()}
        return Network(states, {name: tuple(self.tables[name].parents) for name in states})

    def _check_rows(self, graph: Network, name: str, values: Floats) -> None:
        rows = values.reshape(-1, values.shape[-1])
        sums = rows.sum(axis=1)
        if np.isnan(sums).any():
            raise self._bad_row(graph, name, int(np.isnan(sums).argmax()), "is missing")
        faults = {"has a negative entry": (rows < 0).any(axis=1)}
        if not self.weights:
            faults["does not sum to 1"] = (np.abs(sums - 1) > NEARLY) & (sums != 0)
        for complaint, bad in faults.items():
            if bad.any():
                row = int(bad.argmax())
                raise self._bad_row(graph, name, row, f"{complaint}: {quoted(', '.join(map(plain, rows[row])))}")

    def _bad_row(self, graph: Network, name: str, row: int, complaint: str) -> InputError:
        which = f"the row for {describe_row(graph, name, row)}" if graph.parents[name] else "the row"
        return InputError(f"{self.tables[name].place}: in the table of {quoted(name)}, {which} {complaint}.")


def _filled(graph: Network, name: str, table: DraftTable) -> Floats:
    """A variable's table, with NaN in the rows that the file does not give."""
    shape = graph.shape(name)
    values = np.full(shape, np.nan)
    if table.default is not None:
        values[...] = _numbers(table.place, name, table.default, shape[-1])
    if table.numbers is not None:
        values[...] = _arranged(_numbers(table.place, name, table.numbers, math.prod(shape)), shape, table.order)
    seen = set()
    for row in table.rows:
        index = _row_index(graph, table.parents, row)
        if index in seen:
            raise InputError(f"{row.place}: the table of {quoted(name)} has the row {listed(row.readings[0])} twice.")
        seen.add(index)
        values[index] = _numbers(row.place, name, row.numbers, shape[-1])
    return values


def _arranged(flat: Floats, shape: tuple[int, ...], order: Order) -> Floats:
    """Give a file's numbers an axis for each parent and, last, one for the child."""
    if order == "child slowest":
        return flat.reshape(shape[-1], -1).T.reshape(shape)
    if order == "parents reversed":
        return np.moveaxis(flat.reshape((shape[-1], *shape[:-1]), order="F"), 0, -1)
    return flat.reshape(shape)


def _row_index(graph: Network, parents: Sequence[str], row: LabelledRow) -> tuple[int, ...]:
    labels = [label for label in row.readings if len(label) == len(parents)]
    if not labels:
        raise InputError(
            f"{row.place}: the label {listed(row.readings[0])} does not fit the parents {listed(parents)}."
        )
    try:
        return tuple(graph.places(dict(zip(parents, labels[0], strict=True))).values())
    except InputError as error:
        raise InputError(f"{row.place}: {error}") from None


def _numbers(place: str, name: str, text: str, wanted: int) -> Floats:
    words = re.findall(r"[^\s,()]+", text)
    for word in dict.fromkeys(words):
        if not NUMBER.fullmatch(word):
            raise InputError(f"{place}: the table of {quoted(name)} holds {quoted(word)}, which is not a number.")
    if len(words) != wanted:
        raise InputError(
            f"{place}: the table of {quoted(name)} has {counted(len(words), 'number')} where {wanted:,} belong."
        )
    return np.array(words, dtype=float)


def _possible_rows(net: Network, name: str) -> Bools:
    """Whether the parents' states can occur, for each row of a variable's table."""
    layout = Layout(net, net.ancestry([name]), {})
    return Plan(layout, net.parents[name]).posterior(layout.factors(net.tables))[:, 0] > 0


def level_bins(place: str, name: str, levels: Sequence[str]) -> list[Interval]:
    """The bins between levels that ascend or descend, as Netica and Hugin mean them.

    A bin holds its lower end, and the highest bin also its upper end. Two equal levels make a bin of one point, which
    its neighbours do not hold.
    """
    try:
        ends = [sorted(map(float, pair)) for pair in pairwise(levels)]
    except ValueError:
        raise InputError(f"{place}: the levels of {quoted(name)} must be numbers, not {listed(levels)}.") from None
    points = {low for low, high in ends if low == high}
    top = max((high for _, high in ends), default=0)
    bins = []
    for low, high in ends:
        if low == high:
            bins.append(Interval(low, high, True, True))
        else:
            bins.append(Interval(low, high, low not in points, high == top and high not in points))
    return bins


def deterministic_numbers(place: str, name: str, states: Sequence[str], outcomes: Sequence[str]) -> str:
    """The numbers of a table in which each row has one certain outcome."""
    if unknown := [outcome for outcome in dict.fromkeys(outcomes) if outcome not in states]:
        raise InputError(f"{place}: {quoted(name)} has no state {listed(unknown)}; it has {listed(states)}.")
    limits.check(len(states) * len(outcomes), limits.CELLS, f"The table of {quoted(name)} has", "cells")
    rows = {outcome: " ".join("1" if state == outcome else "0" for state in states) for outcome in set(outcomes)}
    return " ".join(rows[outcome] for outcome in outcomes)


def unsupported(place: str, name: str, kind: str) -> InputError:
    """The refusal of a node that is continuous, a decision, a utility or the like."""
    return InputError(
        f"{place}: {quoted(name)} is of the type {quoted(kind)}; only discrete chance nodes are supported."
    )
