"""From a tree's nodes to its rules. Every tree format lists its nodes depth first, and this module walks them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats
from cpest.common.errors import InputError, quoted
from cpest.rules.readers.counts import RECOUNT, as_weighted, with_share
from cpest.rules.readers.reading import DEFAULT_RULE, Reading, Record
from cpest.rules.readers.structure import LEAF, class_column
from cpest.tables.faults import Faults


class Node(NamedTuple):
    """One branch of a tree, or a leaf that is printed on a line of its own and so has no condition."""

    row: int  # Its line in the file.
    depth: int  # How many conditions stand above it.
    condition: str
    leaf: Mapping[str, object] | None = None  # If the branch ends here, the rule's columns: class, r, n and others.


def around(name: str, threshold: str, goes_left: bool = True) -> tuple[str, str]:
    """Write the two sides of a threshold. One of infinity parts the missing values from all others."""
    if threshold.lower() == "inf":
        return f"{name} is not missing", f"{name} is missing"
    below, above = ("<=", ">") if goes_left else ("<", ">=")
    return f"{name} {below} {threshold}", f"{name} {above} {threshold}"


def membership(name: str, values: Sequence[str], negated: bool = False) -> str:
    """Write that a column holds one of some values, or that it does not."""
    if len(values) == 1:
        return f"{name} {'!=' if negated else '='} {values[0]}"
    return f"{name} {'not in' if negated else 'in'} {{{', '.join(values)}}}"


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


def walk_forest(trees: Sequence[Sequence[Node]], faults: Faults) -> Reading:
    """Read the leaves of one tree or several. A leaf on a bad row is left out."""
    records = [record for number, nodes in enumerate(trees, 1) for record in walk(nodes, faults, number)]
    reading = Reading.of([record for record in records if record["row"] not in faults.rows], faults)
    if len(trees) > 1:
        reading.source_notes.append(f"There are {len(trees):,} trees, and the leaves of all of them are listed.")
        reading.notes.append(
            "Each tree has its own N and P(C). The trees of a forest count bootstrap samples, in which a row may "
            f"stand several times, so r and n are taken as weights. {RECOUNT}"
        )
        reading.table = as_weighted(reading.table)
    return reading


def take_distributions(reading: Reading) -> Floats | None:
    """Take the column "distribution" out of a reading's table, as leaves × classes. None if the leaves have none."""
    if "distribution" not in reading.table:
        return None
    distributions = reading.table.pop("distribution").tolist()
    for row, distribution in zip(reading.rows, distributions, strict=True):
        if len(distribution) != len(distributions[0]):
            raise InputError(
                f"Row {row} has {len(distribution)} weights, but the first leaf has {len(distributions[0])}."
            )
    return np.array(distributions, dtype=float) if len(distributions[0]) else None


def majority_places(labels: pd.Series, distributions: Floats) -> dict[str, int]:
    """Find each class's place in the distributions, where a leaf predicts its majority. Ties have the last say."""
    is_tie = (distributions == distributions.max(axis=1, keepdims=True)).sum(axis=1) > 1
    places: dict[str, int] = {}
    for leaf in np.argsort(is_tie, kind="stable"):
        places.setdefault(labels.iloc[leaf], int(distributions[leaf].argmax()))
    return places


def with_distributions(table: pd.DataFrame, distributions: Floats, places: Mapping[str, int]) -> pd.DataFrame:
    """Add r, n, N and P(C) from each leaf's counts by class. Summed over a tree's leaves they are its training set."""
    own = np.arange(len(table)), table["class"].map(places).to_numpy(int)
    tree = table[LEAF].str.replace(r"\..*", "", regex=True).to_numpy()
    totals = pd.DataFrame(distributions).groupby(tree).transform("sum").to_numpy()
    n = distributions.sum(axis=1)
    table = table.assign(r=distributions[own], n=n, total=np.maximum(totals.sum(axis=1), n), class_total=totals[own])
    if distributions.shape[1] > 2:  # With two classes, r and n say it all.
        by_class = {class_column(label): distributions[:, place] for label, place in places.items()}
        table = pd.concat([table, pd.DataFrame(by_class)], axis=1)
    return with_share(table, table["class_total"] / table["total"])


def refuse_regression(place: str) -> InputError:
    return InputError(f"{place} belongs to a regression tree, which has no classes. cpest reads classification trees.")
