"""A discrete Bayesian network."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from cpest.common import limits
from cpest.common.arrays import Floats
from cpest.common.errors import InputError, listed, quoted

MOST_PARENTS = 40  # NumPy's arrays have a bounded number of axes.


@dataclass(frozen=True, eq=False)
class Network:
    """Variables with their `states` and `parents`.

    A table has an axis for each parent and, last, one for the variable. A graph alone has no tables.
    """

    states: Mapping[str, Sequence[str]]
    parents: Mapping[str, Sequence[str]]
    tables: Mapping[str, Floats] = field(default_factory=dict, repr=False)
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        limits.check(len(self.states), limits.VARIABLES, "The network has", "variables")
        for name in self.parents:
            self.variable(name)
        for name, states in self.states.items():
            parents = self.family(name)[:-1]
            for kind, items in (("state", states), ("parent", parents)):
                if len(set(items)) < len(items):
                    raise InputError(f"The variable {quoted(name)} lists a {kind} twice: {listed(items)}.")
            if not states:
                raise InputError(f"The variable {quoted(name)} has no states.")
            if unknown := [parent for parent in parents if parent not in self.states]:
                raise InputError(f"The variable {quoted(name)} has the unknown parent {listed(unknown)}.")
            limits.check(math.prod(self.shape(name)), limits.CELLS, f"The table of {quoted(name)} has", "cells")
            limits.check(len(parents), MOST_PARENTS, f"The variable {quoted(name)} has", "parents")
        limits.check(sum(math.prod(self.shape(name)) for name in self.order), limits.CELLS, "The tables have", "cells")

    @cached_property
    def order(self) -> list[str]:
        """The variables, each after its parents."""
        try:
            return list(TopologicalSorter({name: self.family(name)[:-1] for name in self.states}).static_order())
        except CycleError as error:
            raise InputError(f"The graph has a cycle: {' → '.join(map(quoted, error.args[1]))}.") from None

    def family(self, name: str) -> tuple[str, ...]:
        """The variable's parents, then itself."""
        return (*self.parents.get(name, ()), name)

    def shape(self, name: str) -> tuple[int, ...]:
        return tuple(len(self.states[each]) for each in self.family(name))

    def ancestry(self, names: Iterable[str]) -> list[str]:
        """These variables and their ancestors, each after its parents."""
        found = set(names)
        for name in reversed(self.order):
            if name in found:
                found.update(self.family(name))
        return [name for name in self.order if name in found]

    def variable(self, name: object) -> str:
        if not isinstance(name, str) or name not in self.states:
            raise InputError(f"The network has no variable {quoted(name)}; it has {listed(self.states, 30)}.")
        return name

    def place_of(self, name: str, state: object) -> int | None:
        """A state's place: as written, or else in another letter case or number format if only one state fits."""
        states = list(self.states[name])
        if str(state) in states:
            return states.index(str(state))
        alike = [place for place, each in enumerate(states) if _loosely(each) == _loosely(str(state))]
        return alike[0] if len(alike) == 1 else None

    def places(self, assignment: Mapping[str, object]) -> dict[str, int]:
        """{variable: state} as {variable: the state's place}."""
        if not isinstance(assignment, Mapping):
            raise InputError(f"Expected {{variable: state}}, not {quoted(assignment)}.")
        found = {}
        for name, state in assignment.items():
            if (place := self.place_of(self.variable(name), state)) is None:
                raise InputError(f"{quoted(name)} has no state {quoted(state)}; it has {listed(self.states[name])}.")
            found[name] = place
        return found

    def require_tables(self) -> None:
        if not self.tables:
            raise InputError("This network is only a graph: it has no tables to sample from or to compute with.")


def _loosely(state: str) -> str | float:
    text = " ".join(state.split()).strip("'\\ ").casefold()
    try:
        return float(text.replace(",", ".")) if text[-1:].isdigit() and "_" not in text else text
    except ValueError:
        return text


def describe(assignment: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {state}" for name, state in assignment.items())
