"""A network as a file declares it. Every format fills one in, and all checks are made here."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from cpest.common.arrays import Floats
from cpest.common.errors import InputError, counted, listed, plain, quoted
from cpest.networks.model import Network, describe

NEARLY = 0.02  # A row whose sum is this close to 1 was rounded; any further, and it is a mistake.


@dataclass
class Table:
    """A variable's numbers: all in a row, or in rows that are labelled with the parents' states, or both."""

    place: str
    parents: list[str]
    numbers: str | None = None
    child_slowest: bool = False
    rows: list[tuple[str, list[list[str]], str]] = field(default_factory=list)  # Place, readings of the label, numbers.
    default: str | None = None


@dataclass
class Draft:
    weights: bool = False  # Whether the format allows rows of any sum.
    states: dict[str, list[str]] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)

    def declare(self, place: str, name: str, states: list[str]) -> None:
        if not name or name in self.states:
            raise InputError(f"{place}: the variable {quoted(name)} {'is declared twice' if name else 'has no name'}.")
        self.states[name] = states

    def define(self, name: str, table: Table) -> None:
        if name in self.tables:
            raise InputError(f"{table.place}: the variable {quoted(name)} has a second table.")
        self.tables[name] = table

    def network(self) -> Network:
        for name, table in self.tables.items():
            if unknown := [each for each in (name, *table.parents) if each not in self.states]:
                raise InputError(
                    f"{table.place}: the table of {quoted(name)} names the unknown variable {listed(unknown)}."
                )
        if not self.states:
            raise InputError("The file declares no variables; it may be cut short.")
        if bare := [name for name in self.states if name not in self.tables]:
            raise InputError(f"There is no table for {listed(bare)}; the file may be cut short.")
        states = {name: tuple(each) for name, each in self.states.items()}
        graph = Network(states, {name: tuple(self.tables[name].parents) for name in states})  # Checks the sizes first.
        tables, scaled = {}, []
        for name in states:
            values = self._checked(graph, name, _filled(graph, name, self.tables[name]))
            sums = values.sum(axis=-1, keepdims=True)
            scaled += [name] * bool(np.abs(sums - 1).max() > 1e-9)
            tables[name] = values / sums
        notes = [f"Rows that did not sum to exactly 1 were normalised, in the tables of {listed(scaled)}."]
        return Network(states, graph.parents, tables, notes if scaled else [])

    def _checked(self, graph: Network, name: str, values: Floats) -> Floats:
        sums = values.sum(axis=-1)
        faults = {
            "is missing": np.isnan(sums),
            "has a negative entry": (values < 0).any(axis=-1),
            "does not sum to 1": sums == 0 if self.weights else np.abs(sums - 1) > NEARLY,
        }
        for complaint, bad in faults.items():
            if bad.any():
                row = np.unravel_index(bad.argmax(), bad.shape)
                given = describe(
                    {each: graph.states[each][i] for each, i in zip(graph.parents[name], row, strict=True)}
                )
                entries = "" if np.isnan(sums[row]) else f": {quoted(', '.join(map(plain, values[row])))}"
                which = f"the row for {given}" if given else "the row"
                raise InputError(
                    f"{self.tables[name].place}: in the table of {quoted(name)}, {which} {complaint}{entries}."
                )
        return values


def _filled(graph: Network, name: str, table: Table) -> Floats:
    shape = graph.shape(name)
    values = np.full(shape, np.nan)
    if table.default is not None:
        values[...] = _numbers(table.place, name, table.default, shape[-1])
    if table.numbers is not None:
        flat = _numbers(table.place, name, table.numbers, math.prod(shape))
        values = (flat.reshape(shape[-1], -1).T if table.child_slowest else flat).reshape(shape)
    seen = set()
    for place, readings, numbers in table.rows:
        row = _row(graph, place, table.parents, readings)
        if row in seen:
            raise InputError(f"{place}: the table of {quoted(name)} has the row {listed(readings[0])} twice.")
        seen.add(row)
        values[row] = _numbers(place, name, numbers, shape[-1])
    return values


def _row(graph: Network, place: str, parents: Sequence[str], readings: list[list[str]]) -> tuple[int, ...]:
    label = next((each for each in readings if len(each) == len(parents)), None)
    if label is None:
        raise InputError(f"{place}: the label {listed(readings[0])} does not fit the parents {listed(parents)}.")
    try:
        return tuple(graph.places(dict(zip(parents, label, strict=True))).values())
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _numbers(place: str, name: str, text: str, wanted: int) -> Floats:
    words = re.findall(r"[^\s,()]+", text)
    for word in words:
        if not re.fullmatch(r"[+-]?([0-9]{1,30}\.?[0-9]*|\.[0-9]+)([eE](-[0-9]+|\+?0*[0-9]{1,2}))?", word):
            raise InputError(f"{place}: the table of {quoted(name)} holds {quoted(word)}, which is not a number.")
    if len(words) != wanted:
        raise InputError(
            f"{place}: the table of {quoted(name)} has {counted(len(words), 'number')} where {wanted:,} belong."
        )
    return np.array(words, dtype=float)


def unsupported(place: str, name: str, kind: str) -> InputError:
    return InputError(
        f"{place}: {quoted(name)} is of the type {quoted(kind)}; only discrete chance nodes are supported."
    )
