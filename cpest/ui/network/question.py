"""A question as the page keeps it: items such as "xray = yes", which may or may not fit the present network."""

import math
import re
from dataclasses import dataclass, field

from cpest.common.errors import InputError
from cpest.networks.model import describe, intervals, scale_of
from cpest.tables.bins import bin_names, interval_of
from cpest.ui.network.loaded import Loaded

Assignment = dict[str, str]


@dataclass(frozen=True)
class Asked:
    """A query and its evidence, each as {variable: state}."""

    query: Assignment
    evidence: Assignment
    numbers: Assignment = field(default_factory=dict)  # The evidence that was typed as a number, in place of its bin.

    def __str__(self) -> str:
        if not self.evidence:
            return f"P({describe(self.query)})"
        return f"P({describe(self.query)} | {describe(self.evidence)})"

    def require_query(self) -> None:
        if not self.query:
            raise InputError("Choose a query: pick one in the box Query, or click a variable in the graph.", "data")


def item_of(name: str, state: object) -> str:
    """A variable and its state as a link holds them."""
    return f"{name} = {state}"


def resolve(loaded: Loaded, item: str) -> tuple[str, str, str] | None:
    """The variable that an item names, its state and the value as written, if the network has or can have them.

    A number stands for its bin. Where the table can be cut again, any range such as "bili > 1.3" is a state.
    """
    net = loaded.net
    for sign in re.finditer("[=>≤]|<=", item):  # A name or a state may hold such a sign too.
        name, value = item[: sign.start()].strip(), item[sign.start() :].removeprefix("=").strip()
        if name in net.states:
            place = net.place_of(name, value)
            if place is not None:
                return name, net.states[name][place], value
            if state := _range_name(loaded, name, value):
                return name, state, state
    return None


def _range_name(loaded: Loaded, name: str, value: str) -> str | None:
    """The name that a range has as a bin, if the variable can be cut so."""
    interval = interval_of(value)
    if loaded.recipe is None or interval is None or not loaded.recipe.table[name].numeric:
        return None
    if interval.low_closed or interval.low >= interval.high or not interval.high_closed:
        return None
    if loaded.recipe.table[name].is_date == (scale_of(value) == "number"):
        return None
    ends = [end for end in (interval.low, interval.high) if math.isfinite(end)]
    return bin_names(ends, loaded.recipe.table[name].show)[math.isfinite(interval.low)]


def by_variable(loaded: Loaded, items: list[str]) -> dict[str, str]:
    """The items that fit the network, by variable. Of two for one variable, the later wins."""
    return {resolved[0]: item for item in items if (resolved := resolve(loaded, item))}


def asked_by(loaded: Loaded, query: list[str], evidence: list[str]) -> Asked:
    """The question that the items make, as far as they fit the network."""
    asked = Asked({}, {})
    for items, states in ((query, asked.query), (evidence, asked.evidence)):
        for name, state, value in filter(None, (resolve(loaded, item) for item in items)):
            states[name] = state
            if states is asked.evidence and value != state and intervals(loaded.net, name):
                asked.numbers[name] = value
    return asked


def cuts_for(loaded: Loaded, states: Assignment) -> dict[str, list[float]]:
    """New cut points for the variables whose range in a question is no bin: its ends, and the old ones outside it."""
    cuts = {}
    for name, state in states.items():
        if state not in loaded.net.states[name] and (wanted := interval_of(state)):
            outside = [old.high for old in intervals(loaded.net, name) if not wanted.holds(old.high)]
            cuts[name] = sorted(filter(math.isfinite, {*outside, wanted.low, wanted.high}))
    return cuts
