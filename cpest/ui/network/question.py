"""A question as the page keeps it: items such as "xray = yes", which may or may not fit the present network."""

import math
from dataclasses import dataclass, field

from cpest.common.errors import InputError
from cpest.networks import conditions
from cpest.networks.model import describe, intervals
from cpest.tables.bins import Interval, bin_names, interval_of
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


def items_in(loaded: Loaded, text: str) -> list[str]:
    """Typed conditions as an item for each variable. What the network cannot be asked is refused."""
    return [item_of(name, value) for name, _, value in _read(loaded, text)]


def resolve(loaded: Loaded, item: str) -> tuple[str, str, str] | None:
    """The variable that an item names, its state and its value, if the network has or can have them.

    A number stands for its bin. Where the table can be cut again, any range such as "bili > 1.3" is a state.
    """
    try:
        findings = _read(loaded, item)
    except InputError:
        return None
    return findings[0] if len(findings) == 1 else None


def as_condition(item: str) -> str:
    """An item as it is typed and shown: "bili = > 1.3" is "bili > 1.3"."""
    name, separator, state = item.partition(" = ")
    return describe({name: state}) if separator else item


def _read(loaded: Loaded, text: str) -> list[tuple[str, str, str]]:
    net, findings = loaded.net, []
    name, _, state = text.partition(" = ")
    if state in net.states.get(name, ()):  # As the boxes and the graph write it, whatever signs the names hold.
        return [(name, state, state)]
    for name, pieces in conditions.parse(net, as_condition(text)).items():
        if recut := _range_name(loaded, name, conditions.range_of([piece.condition for piece in pieces])):
            findings.append((name, recut, recut))
            continue
        state = net.states[name][conditions.state_meeting(net, name, pieces)]
        number = conditions.number_in(net, name, pieces)
        findings.append((name, state, state if number is None else conditions.states_of(net, name).show(number)))
    return findings


def _range_name(loaded: Loaded, name: str, interval: Interval | None) -> str | None:
    """The name of a bin that holds the same rows as a range, if the variable can be cut so."""
    if loaded.recipe is None or interval is None or not loaded.recipe.table[name].holds_numbers:
        return None
    column = loaded.recipe.table[name]
    if conditions.is_one_day(column, interval):
        return None

    def below(end: float) -> float:  # A cut point belongs to the bin below it, so "≥ 65" is "> 64".
        return float(column.numbers[column.numbers < end].max(initial=-math.inf))

    low = below(interval.low) if interval.low_closed else interval.low
    high = interval.high if interval.high_closed else below(interval.high)
    ends = [end for end in (low, high) if math.isfinite(end)]
    return bin_names(ends, column.show)[math.isfinite(low)] if ends and low < high else None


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
