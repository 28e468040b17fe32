"""R's rpart, as print() shows a classification tree."""

import re

import numpy as np

from cpest.common.arrays import Floats
from cpest.common.errors import InputError, quoted
from cpest.rules.readers import trees
from cpest.rules.readers.counts import RECOUNT, as_weighted, with_share
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.tool import NUMBER, Printed
from cpest.rules.readers.trees import Node
from cpest.tables.faults import Faults

# node), split, n, loss, yval, (yprob), and a star for a leaf.
NODE = re.compile(rf"(\d{{1,10}})\) (.+) +(\d{{1,15}}) +({NUMBER}) +(\S.*?) +\(([-\d.e ]+)\) *(\*?)")
SHARE_TOLERANCE = 0.006  # With five classes or more, the shares have two digits.


def _read(lines: list[str], _: ReadOptions) -> Reading:
    forest: list[list[Node]] = []
    faults = Faults()
    for number, line in enumerate(lines, 1):
        if "n, deviance, yval" in line and "(yprob)" not in line:
            raise trees.refuse_regression(f"Row {number}: {quoted(line.strip())}")
        node = NODE.fullmatch(line.strip())
        if not node:
            if re.match(r"\s*\d+\) ", line):
                faults.add(number, f" is not 'node), split, n, loss, yval, (yprob)': {quoted(line.strip())}.")
            continue
        is_root = int(node[1]) <= 1
        if is_root or not forest:
            forest.append([])
        leaf = None
        if node[7]:
            shares = [float(share) for share in re.findall(NUMBER, node[6])]
            leaf = {"class": node[5], "n": float(node[3]), "loss": float(node[4]), "distribution": shares}
        if not is_root:  # The children of node k are 2k and 2k + 1.
            forest[-1].append(Node(number, int(node[1]).bit_length() - 2, _condition(node[2].strip()), leaf))
        elif leaf:
            forest[-1].append(Node(number, 0, "", leaf))

    reading = trees.walk_forest(forest, faults)
    shares_by_leaf = trees.take_distributions(reading)
    if shares_by_leaf is not None:
        _add_counts(reading, shares_by_leaf)
    return reading


def _condition(split: str) -> str:
    """Space out "depth< 30", and write the levels of "soil=clay,loam" as a set."""
    if threshold := re.fullmatch(r"(.+?)(< |>=) *(-?[\d.]+(?:e[-+]?\d+)?)", split):
        return f"{threshold[1]} {threshold[2].strip()} {threshold[3]}"
    name, _, levels = split.partition("=")
    return f"{name} in {{{levels}}}" if "," in levels else f"{name} = {levels}"


def _add_counts(reading: Reading, shares: Floats) -> None:
    loss = reading.table.pop("loss").to_numpy()
    table = reading.table
    n = table["n"].to_numpy()
    places = trees.majority_places(table["class"], shares)
    is_plain = (loss % 1 == 0).all() and (np.abs(n - loss - n * shares.max(axis=1)) <= SHARE_TOLERANCE * n).all()
    if not is_plain:
        _add_weights(reading, shares, places)
        return
    counts = np.round(shares * n[:, None])
    reading.notes.insert(0, "r = n − loss. The leaves' n and yprob give N and P(C).")
    if (counts.sum(axis=1) == n).all() and (counts.max(axis=1) == n - loss).all():
        reading.table = trees.with_distributions(table, counts, places)
    else:
        class_shares = dict(zip(places, (n @ shares / n.sum())[list(places.values())], strict=True))
        reading.table = with_share(table.assign(r=n - loss, total=n.sum()), table["class"].map(class_shares))
        reading.notes.append("yprob is rounded, so P(C) is approximate.")


def _add_weights(reading: Reading, shares: Floats, places: dict[str, int]) -> None:
    """Take r from yprob. Under a loss matrix a leaf need not predict its majority, and R's sorted levels decide."""
    table = reading.table
    cause = "A leaf's loss does not fit its n and yprob, so the tree has case weights, priors or a loss matrix."
    own_shares = shares[np.arange(len(table)), table["class"].map(places)]
    if len(set(places.values())) < len(places) or (own_shares < shares.max(axis=1)).any():
        if len(places) != shares.shape[1]:
            reading.table, reading.why_no_counts = table.drop(columns="n"), InputError(f"{cause} {RECOUNT}", "data")
            return
        places = {label: place for place, label in enumerate(sorted(places, key=str.casefold))}
    weights = (shares * table[["n"]].to_numpy()).round(3)
    reading.table = as_weighted(trees.with_distributions(table, weights, places))
    reading.notes.append(f"{cause} r is n times the yprob of the leaf's class, and is no count. {RECOUNT}")


TREE = Printed(
    name="an rpart tree",
    tool="rpart",
    sign=r"node\), split, n, (?:loss|deviance, yval *$)|^ *\d+\) .+ \d+ +[\d.]+ +\S.* \([\d. ]+\) \* *$",
    once=r"\([\d. ]+\) \*",
    read=_read,
    rounding="print() rounds thresholds, by default to 7 digits: call it with digits = 15.",
)
