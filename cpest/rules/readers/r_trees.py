"""R's classification trees, as print() shows those of rpart and of partykit."""

import re

import numpy as np

from cpest.common.arrays import Floats
from cpest.common.errors import InputError
from cpest.rules.readers import trees
from cpest.rules.readers.counts import RECOUNT, mark_weighted, with_share
from cpest.rules.readers.reading import NUMBER, Printed, Reading, ReadOptions, match_lines
from cpest.rules.readers.trees import Node

# node), split, n, loss, yval, (yprob), and a star for a leaf.
NODE = rf"(\d{{1,10}})\) (.+ \d{{1,15}} +{NUMBER} +\S.*?) +\(([-+\d.e ]+)\) *(\*?)"
FIGURES = re.compile(rf"(?= (\d{{1,15}}) +({NUMBER}) +(\S.*))")
PARTY_NODE = rf"([| ]*)\[\d+\] (.+?)(?:: (.+) \(([nw]) = ({NUMBER}), err = ({NUMBER})%\))?"
SHARE_TOLERANCE = 0.006  # With five classes or more, the shares have two digits.


def _read(lines: list[str], _: ReadOptions) -> Reading:
    if any("n, deviance, yval" in line and "(yprob)" not in line for line in lines):
        raise trees.refuse_regression("This output, with its deviance,")
    nodes, faults = match_lines(lines, NODE, r"^\d+\) ", "'node), split, n, loss, yval, (yprob)'")
    parsed = []
    for row, node in nodes.items():
        shares = [float(share) for share in re.findall(NUMBER, node[3])]
        split, n, loss, label = _part_figures(node[2], max(shares, default=0))
        leaf = {"class": label, "n": n, "loss": loss, "distribution": shares} if node[4] else None
        depth = int(node[1]).bit_length() - 2  # The children of node k are 2k and 2k + 1.
        parsed.append(Node(row, depth, _condition(split), leaf))
    reading = trees.walk_forest(_forest(parsed), faults)
    if (shares_by_leaf := trees.take_distributions(reading)) is not None:
        _add_counts(reading, shares_by_leaf)
    return reading


def _forest(nodes: list[Node]) -> list[list[Node]]:
    """Start a tree at each root, which has a negative depth and no condition."""
    forest: list[list[Node]] = []
    for node in nodes:
        if node.depth < 0 or not forest:
            forest.append([])
        if node.depth >= 0 or node.leaf:
            forest[-1].append(node if node.depth >= 0 else node._replace(depth=0, condition=""))
    return forest


def _part_figures(text: str, share: float) -> tuple[str, float, float, str]:
    """Part "split n loss yval". A split may end in a number and a class start with one, so the loss must fit."""
    ways = [(text[: way.start()].strip(), float(way[1]), float(way[2]), way[3]) for way in FIGURES.finditer(text)]

    def misfit(way: tuple[str, float, float, str]) -> tuple[bool, bool, bool]:
        split, n, loss, _ = way
        return split.endswith(("<", "=")), abs(n - loss - n * share) > SHARE_TOLERANCE * n, loss > n

    return min(ways, key=misfit)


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
    """Take r from yprob. Under a loss matrix a leaf need not predict its majority."""
    table = reading.table
    cause = "A leaf's loss does not fit its n and yprob, so the tree has case weights, priors or a loss matrix."
    own_shares = shares[np.arange(len(table)), table["class"].map(places)]
    if len(places) == shares.shape[1] == 2:  # Whatever the losses, a class is predicted where its share is larger.
        order = sorted(places, key=lambda label: shares[table["class"] == label, 1].mean())
        places = {label: place for place, label in enumerate(order)}
    elif len(set(places.values())) < len(places) or (own_shares < shares.max(axis=1)).any():
        message = f"{cause} The order of the classes in yprob cannot be told. {RECOUNT}"
        reading.table, reading.why_no_counts = table.drop(columns="n"), InputError(message, "data")
        return
    weights = (shares * table[["n"]].to_numpy()).round(3)
    reading.table = trees.with_distributions(table, weights, places)
    if (weights % 1 > 0).any():
        mark_weighted(reading, f"{cause} r is n times the yprob of the leaf's class, and is no count.")
    else:
        reading.notes.append(f"{cause} r is n times the yprob of the leaf's class.")


def _read_party(lines: list[str], _: ReadOptions) -> Reading:
    text = "\n".join(lines)
    if re.search(r"\([nw] = [\d.]+(?:, err = [\d.e+]+)?\)", text):
        raise trees.refuse_regression("This output, whose errors are no percentages,")
    matches, faults = match_lines(lines, PARTY_NODE, r"^\|", "a node of the tree")
    parsed, empty = [], []
    for row, node in matches.items():
        n = float(node[5] or 0)
        r = round(n - n * float(node[6] or 0) / 100, 0 if node[4] == "n" else 3)
        if node[2].endswith("(n = 0, err = NA)"):
            empty.append(str(row))
        elif "|" in node[1] or node[2] == "root":  # R numbers the lines of other output in the same way.
            leaf = {"class": node[3], "r": r, "n": n} if node[3] else None
            parsed.append(Node(row, node[1].count("|") - 1, node[2], leaf))
    forest = _forest(parsed)
    reading = trees.add_totals(trees.walk_forest(forest[:1], faults))
    reading.notes.insert(0, "r = n × (1 − err). err is rounded, so past 1,000 examples r may be a little off.")
    if empty:
        reading.source_notes.append(f"The empty leaves have no class, and are left out: row {', '.join(empty)}.")
    if len(forest) > 1:
        reading.source_notes.append(f"The text holds {len(forest)} models; only the first was read.")
    if "(w = " in text:
        mark_weighted(reading, "The tree has case weights.")
    if formula := re.search(r"Model formula:\s*(.+?) ~", text):
        reading.target = formula[1]
    return reading


RPART = Printed(
    name="an rpart tree",
    tool="rpart",
    sign=r"node\), split, n, (?:loss|deviance, yval *$)|^ *\d+\) .+ \d+ +[\d.]+ +\S.* \([-+\d.e ]+\) \* *$",
    once=r"\([-+\d.e ]+\) \*",
    read=_read,
    rounding="print() rounds thresholds, by default to 7 digits: call it with digits = 15.",
)
PARTY = Printed(
    name="a partykit tree",
    tool="partykit",
    sign=r"^Fitted party:|\[\d+\] .+: .+ \([nw] = [\d.]+, err = ",
    once=", err = ",
    read=_read_party,
    rounding="partykit rounds thresholds to 5 decimals.",
)
