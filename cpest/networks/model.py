"""A discrete Bayesian network."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

import numpy as np
from numpy.typing import ArrayLike

from cpest.common import limits
from cpest.common.arrays import Floats
from cpest.common.errors import InputError, listed, plain, quoted
from cpest.tables.bins import Interval, bin_of, interval_of, state_text
from cpest.tables.dates import parse_date
from cpest.tables.header import key

MOST_PARENTS = 40  # NumPy's arrays have a bounded number of axes.
ROW_SUM_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Network:
    """A directed acyclic graph over discrete variables, with or without probability tables.

    Parameters
    ----------
    states : mapping
        Each variable's states.
    parents : mapping
        Each variable's parents. A variable that has none may be left out.
    tables : mapping, optional
        Each variable's P(state | parents), with an axis for each parent and, last, one for the variable.
    notes : sequence of str, optional
        What the user should know of how the network was read or fitted.
    bins : mapping, optional
        The interval of numbers that each state stands for, where a file declares that apart from the states' names.

    Examples
    --------
    >>> net = Network({"age": ["≤ 40", "> 40"], "ill": ["yes", "no"]}, {"ill": ["age"]})
    >>> net.order, net.shape("ill")
    (['age', 'ill'], (2, 2))
    >>> net.places({"age": 63.5, "ill": "Yes"})
    {'age': 1, 'ill': 0}
    """

    states: Mapping[str, Sequence[str]]
    parents: Mapping[str, Sequence[str]]
    tables: Mapping[str, Floats] = field(default_factory=dict, repr=False)
    notes: Sequence[str] = ()
    bins: Mapping[str, Sequence[Interval]] = field(default_factory=dict, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        limits.check(len(self.states), limits.VARIABLES, "The network has", "variables")
        for name in self.parents:
            self.variable(name)
        for name in self.states:
            self._check_family(name)
        cells = sum(math.prod(self.shape(name)) for name in self.order)
        limits.check(cells, limits.CELLS, "The tables have", "cells")

    def _check_family(self, name: str) -> None:
        states, parents = self.states[name], self.family(name)[:-1]
        for kind, items in (("state", states), ("parent", parents)):
            if len(set(items)) < len(items):
                raise InputError(f"The variable {quoted(name)} lists a {kind} twice: {listed(items)}.")
        if not states:
            raise InputError(f"The variable {quoted(name)} has no states.")
        if unknown := [parent for parent in parents if parent not in self.states]:
            raise InputError(f"The variable {quoted(name)} has the unknown parent {listed(unknown)}.")
        limits.check(math.prod(self.shape(name)), limits.CELLS, f"The table of {quoted(name)} has", "cells")
        limits.check(len(parents), MOST_PARENTS, f"The variable {quoted(name)} has", "parents")

    @cached_property
    def order(self) -> list[str]:
        """The variables, each after its parents."""
        try:
            return list(TopologicalSorter({name: self.family(name)[:-1] for name in self.states}).static_order())
        except CycleError as error:
            raise InputError(f"The graph has a cycle: {' → '.join(map(quoted, error.args[1]))}.") from None

    @cached_property
    def children(self) -> dict[str, list[str]]:
        """Each variable's children."""
        children: dict[str, list[str]] = {name: [] for name in self.states}
        for name in self.order:
            for parent in self.family(name)[:-1]:
                children[parent].append(name)
        return children

    def family(self, name: str) -> tuple[str, ...]:
        """Return the variable's parents, then itself."""
        return (*self.parents.get(name, ()), name)

    def shape(self, name: str) -> tuple[int, ...]:
        """Return the shape of the variable's table."""
        return tuple(len(self.states[member]) for member in self.family(name))

    def ancestry(self, names: Iterable[str]) -> list[str]:
        """Return these variables and their ancestors, each after its parents."""
        ancestors = set(names)
        for name in reversed(self.order):
            if name in ancestors:
                ancestors.update(self.family(name))
        return [name for name in self.order if name in ancestors]

    def variable(self, name: object) -> str:
        """Return the name, or raise InputError if the network has no such variable."""
        if not isinstance(name, str) or name not in self.states:
            raise InputError(f"The network has no variable {quoted(name)}; it has {listed(self.states, 30)}.")
        return name

    def place_of(self, name: str, state: object) -> int | None:
        """Return a state's index, or None if the variable has no such state.

        Another letter case, number or date format is accepted if only one state fits. A number falls into its bin.
        """
        states = list(self.states[name])
        if str(state) in states:
            return states.index(str(state))
        wanted = _canonical(str(state))
        matches = [place for place, candidate in enumerate(states) if _canonical(candidate) == wanted]
        if len(matches) == 1:
            return matches[0]
        if not intervals(self, name):
            return None
        if name not in self.bins:
            is_other_kind = isinstance(wanted, float) and scale_of(states[0]) != "number"
            return None if is_other_kind else bin_of(states, state)
        if isinstance(wanted, str):
            return None
        return next((place for place, interval in enumerate(self.bins[name]) if interval.holds(wanted)), None)

    def places(self, assignment: Mapping[str, object]) -> dict[str, int]:
        """Turn {variable: state} into {variable: the state's index}."""
        if not isinstance(assignment, Mapping):
            raise InputError(f"Expected {{variable: state}}, not {quoted(assignment)}.")
        places = {}
        for name, state in assignment.items():
            place = self.place_of(self.variable(name), state)
            if place is None:
                raise InputError(f"{quoted(name)} has no state {quoted(state)}; it has {listed(self.states[name])}.")
            places[name] = place
        return places

    def require_tables(self) -> None:
        """Raise InputError if the network is only a graph."""
        if not self.tables:
            raise InputError("This network is only a graph: it has no tables to sample from or to compute with.")

    def with_table(self, name: str, table: ArrayLike) -> "Network":
        """Return a copy of the network with one variable's table replaced.

        Parameters
        ----------
        name : str
            The variable.
        table : array_like
            Probabilities in the table's own shape, or a row for each state of the parents, the last parent fastest.

        Returns
        -------
        Network

        Examples
        --------
        >>> from cpest import networks
        >>> everyone_smokes = networks.asia().with_table("smoke", [1, 0])
        >>> round(networks.probability(everyone_smokes, {"lung": "yes"}), 3)
        0.1
        """
        self.require_tables()
        shape = self.shape(self.variable(name))
        flat_shape = (math.prod(shape[:-1]), shape[-1])
        try:
            values = np.array(table, dtype=float)
        except (TypeError, ValueError):
            raise InputError(f"The table of {quoted(name)} must be rows of numbers, not {quoted(table)}.") from None
        if values.shape not in (shape, flat_shape):
            raise InputError(f"The table of {quoted(name)} must have the shape {shape}, not {values.shape}.")
        rows = values.reshape(flat_shape)
        valid = (rows >= 0).all(axis=1) & (np.abs(np.abs(rows).sum(axis=1) - 1) <= ROW_SUM_TOLERANCE)
        if not valid.all():
            row = int(valid.argmin())
            given = describe_row(self, name, row)
            which = f"the row for {given}" if given else "the row"
            entries = ", ".join("empty" if np.isnan(value) else plain(value) for value in rows[row])
            raise InputError(
                f"In the table of {quoted(name)}, {which} must be probabilities that sum to 1, not {quoted(entries)}."
            )
        rows = rows / rows.sum(axis=1, keepdims=True)
        return replace(self, tables={**self.tables, name: rows.reshape(shape)})


def intervals(net: Network, name: str) -> Sequence[Interval]:
    """Return the interval of each of a variable's states; none unless all of them are ranges of numbers."""
    if name in net.bins:
        return net.bins[name]
    named = [interval for interval in map(interval_of, net.states[name]) if interval]
    return named if len(named) == len(net.states[name]) else []


def scale_of(bin_name: str) -> str:
    """Say whether a bin's ends are written as a "date", a "time" or a "number"."""
    if re.search(r"\d{4}-\d\d-\d\d", bin_name):
        return "date"
    return "time" if re.search(r"\d:\d\d", bin_name) else "number"


def matching_columns(net: Network, columns: Collection[str]) -> dict[str, str]:
    """Find the variables' columns: of the same name, or in another letter case or spacing if that leaves no doubt."""
    variables_by_key = Counter(map(key, net.states))
    spare: dict[str, list[str]] = {}
    for column in columns:
        if column not in net.states:
            spare.setdefault(key(str(column)), []).append(column)
    matches = {}
    for name in net.states:
        if name in columns:
            matches[name] = name
        elif len(spare.get(key(name), [])) == 1 and variables_by_key[key(name)] == 1:
            matches[name] = spare[key(name)][0]
    return matches


def _canonical(state: str) -> str | float:
    """Reduce a state's name to a number or a moment if it is one, and otherwise to lower case without quotes."""
    text = " ".join(state.split()).strip("'\\ ").casefold()
    if not text[-1:].isdigit() or "_" in text:  # float() would also take "nan", "inf" and "1_0".
        return text
    try:
        return float(text.replace(",", "."))
    except ValueError:
        days = parse_date(text.upper())
        return text if math.isnan(days) else f"{days} days"


def describe(assignment: Mapping[str, object]) -> str:
    """Write {variable: state} as "a = x, b > 2.5"."""
    return ", ".join(state_text(name, state) for name, state in assignment.items())


def describe_row(net: Network, name: str, row: int) -> str:
    """Write the parents' states in one row of a variable's table; empty if it has no parents."""
    parents = net.family(name)[:-1]
    places = map(int, np.unravel_index(row, net.shape(name)[:-1]))
    return describe({parent: net.states[parent][place] for parent, place in zip(parents, places, strict=True)})
