"""Which missing values must be inferred, and which of them depend on each other.

A missing value with no observed descendant is *barren*: it sums out of its row's likelihood. The others are *hidden*.
A row's hidden variables fall into *components* that share no table, and so are independent given the rest of the row.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cpest.common.arrays import Bools, Ints
from cpest.networks.model import Network
from cpest.networks.samples import MISSING, Codes


class Component(NamedTuple):
    """Hidden variables that must be inferred together, and the variables whose tables mention them."""

    hidden: tuple[str, ...]
    tables: tuple[str, ...]


def barren_cells(net: Network, codes: Codes, wanted: Collection[str] = ()) -> dict[str, Bools]:
    """For each coded variable, find the rows where it is barren. A `wanted` variable never is."""
    barren: dict[str, Bools] = {}
    for name in reversed(net.order):
        if name not in codes:
            continue
        barren[name] = codes[name] == MISSING
        if name in wanted:
            barren[name][:] = False
        for child in net.children[name]:
            if child in barren:
                barren[name] &= barren[child]
    return barren


def linked_variables(net: Network, codes: Codes, variables: Sequence[str]) -> list[str]:
    """Extend `variables` by those whose tables are tied to theirs through hidden values.

    Returns an empty list if no hidden value touches their tables, which can then be fitted by counting.
    """
    barren = barren_cells(net, codes)
    hidden = {name: (codes[name] == MISSING) & ~barren[name] for name in codes}
    linked: set[str] = set()
    waiting, seen = list(variables), set(variables)
    while waiting:
        name = waiting.pop()
        for member in net.family(name):
            if member not in linked and (hidden[member] & ~barren[name]).any():
                linked.add(member)
                unseen = {member, *net.children[member]} - seen
                seen |= unseen
                waiting.extend(unseen)
    if not linked:
        return []
    return [name for name in net.order if name in seen]


def find_components(
    net: Network, variables: Sequence[str], codes: Codes, wanted: Collection[str] = ()
) -> dict[Component, Ints]:
    """Return each component that occurs among `variables`, with its rows. A `wanted` variable is never barren."""
    barren = barren_cells(net, {name: codes[name] for name in variables}, wanted)
    missing = np.stack([codes[name] == MISSING for name in variables], axis=1)
    packed = np.packbits(missing, axis=1)
    patterns = defaultdict(list)
    for row in np.flatnonzero(missing.any(axis=1)).tolist():
        patterns[packed[row].tobytes()].append(row)

    rank = {name: place for place, name in enumerate(variables)}
    rows_of: dict[Component, list[int]] = defaultdict(list)
    for rows in patterns.values():
        absent = [variables[place] for place in np.flatnonzero(missing[rows[0]]).tolist()]
        pruned = {name for name in absent if barren[name][rows[0]]}
        for component in _connected(net, [name for name in absent if name not in pruned], pruned, rank):
            rows_of[component] += rows
    return {component: np.array(rows) for component, rows in rows_of.items()}


def _connected(net: Network, hidden: Sequence[str], barren: set[str], rank: Mapping[str, int]) -> Iterator[Component]:
    unvisited = set(hidden)
    for first in hidden:
        if first not in unvisited:
            continue
        unvisited.remove(first)
        members = [first]
        tables: set[str] = set()
        for name in members:  # The list grows as the search goes.
            for table in {name, *net.children[name]} - barren - tables:
                if table in rank:
                    tables.add(table)
                    reached = unvisited.intersection(net.family(table))
                    unvisited -= reached
                    members.extend(reached)
        yield Component(tuple(sorted(members, key=rank.__getitem__)), tuple(sorted(tables, key=rank.__getitem__)))
