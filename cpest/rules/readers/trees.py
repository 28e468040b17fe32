"""From a tree's nodes to its rules. Every tree format lists its nodes depth first, and this module walks them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cpest.common.errors import quoted
from cpest.rules.readers.reading import DEFAULT_RULE, Record
from cpest.rules.readers.structure import LEAF
from cpest.tables.faults import Faults


class Node(NamedTuple):
    """One branch of a tree, or a leaf that is printed on a line of its own and so has no condition."""

    row: int  # Its line in the file.
    depth: int  # How many conditions stand above it.
    condition: str
    leaf: Mapping[str, object] | None = None  # If the branch ends here, the rule's columns: class, r, n and others.


def walk(nodes: Sequence[Node], faults: Faults, tree: int = 1) -> list[Record]:
    """Make a rule of each leaf, with the conditions above it and its address. Nodes that do not fit are faults."""
    records: list[Record] = []
    conditions: list[str] = []
    branches: list[int] = []  # Which branch was last taken at each depth, from 1.
    for place, node in enumerate(nodes):
        if node.depth > len(conditions):
            faults.add(node.row, f" does not fit into the tree: {quoted(node.condition or 'a leaf')} is too deep.")
            continue
        del conditions[node.depth :]
        if node.condition:
            earlier = branches[node.depth] if node.depth < len(branches) else 0
            branches[node.depth :] = [earlier + 1]
            conditions.append(node.condition)
        if node.leaf is not None:
            address = ".".join([f"tree{tree}", *map(str, branches[: len(conditions)])])
            rule = " AND ".join(conditions) or DEFAULT_RULE
            records.append({"row": node.row, "rule": rule, **node.leaf, LEAF: address})
            del conditions[node.depth :]
        elif place + 1 == len(nodes) or nodes[place + 1].depth <= node.depth:
            faults.add(node.row, f": the branch {quoted(node.condition)} has no leaf.")
    return records
