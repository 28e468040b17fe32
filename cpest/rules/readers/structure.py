"""How a table's rules belong together: as a tree's leaves or an ordered list, counted or weighted.

All of this is held in optional columns of the rule table, so that it survives in a DataFrame and in an export.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats, Ints
from cpest.rules.priors import classes_of

LEAF = "leaf"  # The way from the root: "tree1.2.1" takes the first tree's second branch, then the first.
LIST_POSITION = "list_position"  # A rule sees only the rows that rules of a lower position left.
WEIGHTED = "weighted"  # "yes" where r and n are sums of weights.
FLOAT32 = "float32"  # "yes" where the learner compares values in single precision.
TAKES_MISSING = "takes_missing"  # For each condition, "y" if a missing value passes it, and "n" if not.
ITEMSET = "itemset"  # "yes" for an association rule that is written without braces.
STRUCTURE = (LEAF, LIST_POSITION, WEIGHTED, FLOAT32, TAKES_MISSING, ITEMSET)

ADDRESS = r"tree\d+(?:\.\d+)*"
CLASS_COLUMN = re.compile(r"n\[(.*)\]", re.DOTALL)


def class_column(label: str) -> str:
    """Name the column that holds how many of a leaf's examples are of one class."""
    return f"n[{label}]"


def is_structure(column: object) -> bool:
    """Say whether a column describes how the rules belong together."""
    return column in STRUCTURE or CLASS_COLUMN.fullmatch(str(column)) is not None


def is_marked(table: pd.DataFrame, column: str) -> bool:
    """Say whether any rule has "yes" in a column."""
    return column in table and bool((table[column] == "yes").any())


@dataclass(frozen=True, eq=False)
class Tree:
    """The nodes above a table's rules. A forest has several roots.

    Attributes
    ----------
    parents
        Each node's parent, or -1 for a root. A parent comes before its children.
    leaves
        Each rule's node.
    n
        How many examples reach each node.
    classes
        The classes that some leaf predicts.
    counts
        How many examples of each class reach each node, as nodes × classes. Where a file gives only a leaf's
        r and n, its n − r errors are shared among the other classes by their P(C). For two classes that is exact.
    """

    parents: Ints
    leaves: Ints
    n: Floats
    classes: tuple[str, ...]
    counts: Floats


def tree_of(table: pd.DataFrame) -> Tree | None:
    """Rebuild the tree whose leaves are a checked table's rules. There is none if leaves are missing or repeated."""
    if LEAF not in table or "class" not in table or not is_whole(table[LEAF]):
        return None
    nodes: dict[str, int] = {}
    for address in table[LEAF]:
        for node in accumulate(address.split("."), "{}.{}".format):
            nodes.setdefault(node, len(nodes))
    parents = [nodes.get(node.rpartition(".")[0], -1) for node in nodes]
    leaves = np.array([nodes[address] for address in table[LEAF]])

    classes = tuple(classes_of(table).unique())
    sums = np.zeros((len(parents), len(classes) + 1))
    sums[leaves] = np.column_stack([table["n"], _leaf_counts(table, classes)])
    for child in reversed(range(len(parents))):
        if parents[child] >= 0:
            sums[parents[child]] += sums[child]
    return Tree(np.array(parents), leaves, sums[:, 0], classes, sums[:, 1:])


def is_whole(addresses: pd.Series) -> bool:
    """Check that every split has at least two branches, numbered without a gap, and that no leaf is a split."""
    if not addresses.is_unique or not addresses.astype(str).str.fullmatch(ADDRESS).all():
        return False
    splits: dict[str, set[int]] = defaultdict(set)
    for address in addresses.tolist():
        while "." in address:
            address, _, branch = address.rpartition(".")
            splits[address].add(int(branch))
            if len(splits[address]) > 1:  # An earlier leaf has gone up from here.
                break
    return splits.keys().isdisjoint(addresses.tolist()) and all(
        1 < len(taken) == max(taken) for taken in splits.values()
    )


def _leaf_counts(table: pd.DataFrame, classes: tuple[str, ...]) -> Floats:
    columns = [class_column(label) for label in classes]
    if set(columns) <= set(table) and table[columns].notna().all(axis=None):
        return table[columns].to_numpy(float)
    labels = classes_of(table)
    r, n = table["r"].to_numpy(), table["n"].to_numpy()
    own = labels.to_numpy(object)[:, None] == np.array(classes, dtype=object)
    sizes = table["prior"].groupby(labels).mean()[list(classes)].to_numpy()
    if np.isnan(sizes).any():
        sizes = r @ own + 1
    others = np.where(own, 0, sizes)
    shares = others / np.maximum(others.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    return np.asarray(np.where(own, r[:, None], (n - r)[:, None] * shares))
