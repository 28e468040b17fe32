"""A question as the page keeps it: items such as "xray = yes", which may or may not fit the present network."""

import re
from dataclasses import dataclass

from cpest.common.errors import InputError
from cpest.networks.model import Network, describe
from cpest.tables.bins import interval_of

Assignment = dict[str, str]


@dataclass(frozen=True)
class Asked:
    """A query and its evidence, each as {variable: state}."""

    query: Assignment
    evidence: Assignment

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


def resolve(net: Network, item: str) -> tuple[str, str] | None:
    """The variable and the state that an item names, if the network has them. A number stands for its bin."""
    for sign in re.finditer("=", item):  # A name or a state may hold an equals sign too.
        name, value = item[: sign.start()].strip(), item[sign.end() :].strip()
        if name in net.states:
            place = net.place_of(name, value)
            if place is not None:
                return name, net.states[name][place]
    return None


def by_variable(net: Network, items: list[str]) -> dict[str, str]:
    """The items that fit the network, by variable. Of two for one variable, the later wins."""
    fitting = {}
    for item in items:
        resolved = resolve(net, item)
        if resolved is not None:
            fitting[resolved[0]] = item
    return fitting


def assignment(net: Network, items: list[str]) -> Assignment:
    """The items that fit the network, as {variable: state}."""
    return dict(filter(None, (resolve(net, item) for item in items)))


def is_binned(net: Network, name: str) -> bool:
    """Whether a variable's states are ranges of numbers."""
    return all(interval_of(state) is not None for state in net.states[name])
