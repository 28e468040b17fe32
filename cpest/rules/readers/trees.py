"""From a tree's nodes to its rules. A printed tree lists them depth first, and any other is descended."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats
from cpest.common.errors import InputError, quoted
from cpest.rules.readers.counts import NO_PRIOR, mark_weighted, with_class_totals, with_share
from cpest.rules.readers.reading import DEFAULT_RULE, Reading, Record
from cpest.rules.readers.structure import LEAF, TAKES_MISSING, class_column, is_whole
from cpest.tables.faults import Faults

T = TypeVar("T")
Branch = tuple[T, str, str]  # A child, its conditions, and for each of them "y" if a missing value passes, or "n".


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


def walk_forest(forest: Iterable[Sequence[Node]], faults: Faults) -> Reading:
    """Read the leaves of printed trees."""
    return of_leaves([_walk(nodes, faults) for nodes in forest], faults)


def _walk(nodes: Sequence[Node], faults: Faults) -> list[Record]:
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
            address = "".join(f".{branch}" for branch in branches[: len(conditions)])
            rule = " AND ".join(conditions) or DEFAULT_RULE
            records.append({"row": node.row, "rule": rule, **node.leaf, LEAF: address})
            del conditions[node.depth :]
        elif place + 1 == len(nodes) or nodes[place + 1].depth <= node.depth:
            faults.add(node.row, f": the branch {quoted(node.condition)} has no leaf.")
    return records


def descend(root: T, look: Callable[[T], Record | list[Branch[T]]]) -> list[Record]:
    """Make a rule of each leaf below a node. `look` gives a leaf's columns, or another node's branches."""
    records, waiting = [], [(root, "", "", "")]
    while waiting:
        node, address, rule, flags = waiting.pop()
        content = look(node)
        if isinstance(content, dict):
            records.append({"rule": rule or DEFAULT_RULE, **content, TAKES_MISSING: flags, LEAF: address})
            continue
        for number, (child, condition, flag) in reversed(list(enumerate(content, 1))):
            waiting.append(
                (child, f"{address}.{number}", f"{rule} AND {condition}" if rule else condition, flags + flag)
            )
    return records


def of_leaves(forest: Sequence[list[Record]], faults: Faults) -> Reading:
    """Gather the leaves of one tree or several. A leaf on a bad row is left out."""
    records = [leaf | {LEAF: f"tree{tree}{leaf[LEAF]}"} for tree, leaves in enumerate(forest, 1) for leaf in leaves]
    reading = Reading.of([record for record in records if record["row"] not in faults.rows], faults)
    if not any("y" in record.get(TAKES_MISSING, "") for record in records):
        reading.table = reading.table.drop(columns=TAKES_MISSING, errors="ignore")
    if len(forest) > 1:
        reading.source_notes.append(f"There are {len(forest):,} trees, and the leaves of all of them are listed.")
        mark_weighted(
            reading,
            "Each tree has its own N and P(C). The trees of a forest count bootstrap samples, in which a row may "
            "stand several times, so r and n are taken as weights.",
        )
    return reading


def take_distributions(reading: Reading) -> Floats | None:
    """Take the column "distribution" out of a reading's table, as leaves × classes. None if the leaves have none."""
    if "distribution" not in reading.table:
        return None
    distributions = reading.table.pop("distribution").tolist()
    width = len(distributions[0])
    for row, distribution in zip(reading.rows, distributions, strict=True):
        if len(distribution) != width:
            raise InputError(f"Row {row} has {len(distribution)} weights, but the first leaf has {width}.")
    return np.array(distributions, dtype=float) if width else None


def add_counts(reading: Reading, advice: str, classes: Sequence[str] = (), ones_are_rows: bool = True) -> Reading:
    """Count by each leaf's "distribution", which may hold counts, weights or shares, and by its "samples", if any.

    Where every leaf is pure and adds up to 1, only the caller can say whether that is one row or a share.
    """
    weights = take_distributions(reading)
    samples = reading.table.pop("samples").to_numpy(float) if "samples" in reading.table else np.array(np.nan)
    if weights is None or not weights.any() or (classes and not reading.table["class"].isin(classes).all()):
        return reading
    are_rows = ones_are_rows and not (weights % 1 > 0).any() and not samples.max() > 1
    if np.abs(weights.sum(axis=1) - 1).max() < 0.03 and not are_rows:
        if not samples.max() > 1:
            reading.why_no_counts = InputError(
                f"The leaves hold their classes' shares, and no counts. {advice}", "data"
            )
            return reading
        weights = np.round(weights * samples[:, None])
        reading.notes.append("The leaves' values are rounded shares, and were multiplied by their sizes.")
    places = {label: place for place, label in enumerate(classes)} or majority_places(reading.table["class"], weights)
    reading.table = with_distributions(reading.table, weights, places)
    reading.notes.insert(0, "r and n are from each leaf's counts by class; summed, the leaves give N and P(C).")
    if reading.faults.rows:
        reading.notes.append("N and P(C) are from the leaves that could be read, so they are approximate.")
    if (weights % 1 > 0).any() or (np.abs(weights.sum(axis=1) - samples) > 0.01).any():
        mark_weighted(reading, "The leaves' values are weights, from class weights, sample weights or a bootstrap.")
    return reading


def add_totals(reading: Reading) -> Reading:
    """Add N and P(C) to a tree whose leaves give only r and n. Of two classes, a leaf's errors are of the other."""
    table = reading.table
    labels = table["class"].unique()
    is_complete = len(table) and is_whole(table[LEAF]) and not reading.faults.rows
    if not is_complete or len(labels) > 2 or (2 * table["r"] < table["n"] - 1).any():
        reading.notes.append(NO_PRIOR)
        return reading
    sizes = {label: table["r"].where(table["class"] == label, table["n"] - table["r"]).sum() for label in labels}
    reading.table = with_class_totals(table, sizes, table["n"].sum())
    reading.notes.append("Summed, the leaves give N and P(C). If the data has classes that no leaf names, give P(C).")
    return reading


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
