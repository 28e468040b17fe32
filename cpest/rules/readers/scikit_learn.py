"""scikit-learn's export_text."""

import re

import numpy as np

from cpest.common.errors import InputError, quoted
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.tool import NUMBER, Printed, sign, with_class_totals
from cpest.rules.readers.trees import Node, walk
from cpest.tables.faults import Faults

NODE = re.compile(r"((?:\| +)*)\|-+ (.*)")
LEAF = re.compile(rf"(?:weights: \[({NUMBER}(?:, {NUMBER})*)\] )?class: (.+)")


def _read(lines: list[str], _: ReadOptions) -> Reading:
    nodes, faults = [], Faults()
    for number, line in enumerate(lines, 1):
        if not line.lstrip().startswith("|"):
            continue
        node = NODE.fullmatch(line.strip())
        depth, text = (node[1].count("|"), node[2]) if node else (0, "")
        if text.startswith("value:"):
            raise InputError(f"Row {number}: {quoted(text)} is a leaf of a regression tree, which has no classes.")
        if leaf := LEAF.fullmatch(text):
            spread = [float(weight) for weight in leaf[1].split(",")] if leaf[1] else []
            nodes.append(Node(number, depth, "", {"class": leaf[2], "weights": spread}))
        elif text.startswith("truncated branch"):
            faults.add(number, f": {quoted(text)} hides its leaves; export again with a larger max_depth.")
        elif re.search(" (<=|>) ", text):
            nodes.append(Node(number, depth, " ".join(text.split())))
        else:
            faults.add(number, f" does not fit into the tree: {quoted(line)}.")
    records = walk(nodes, faults)
    weights = [record.pop("weights") for record in records]
    reading = Reading.of(records, [], faults=faults)
    if not any(weights):
        return reading
    for record, row in zip(records, weights, strict=True):
        if len(row) != len(weights[0]):
            raise InputError(f"Row {record['row']} has {len(row)} weights, but the first leaf has {len(weights[0])}.")
    counts = np.array(weights)
    if np.abs(counts.sum(axis=1) - 1).max() < 0.03 and (counts % 1 > 0).any():
        raise InputError("The weights are shares, not counts, as in scikit-learn 1.4.0. Export with a later version.")
    table = reading.table.assign(r=counts.max(axis=1), n=counts.sum(axis=1))
    clear = np.argsort((counts == counts.max(axis=1, keepdims=True)).sum(axis=1) == 1, kind="stable")
    place = {table["class"][leaf]: int(counts[leaf].argmax()) for leaf in clear}  # A leaf without a tie has the say.
    totals = {name: counts[:, column].sum() for name, column in place.items()}
    reading.table = with_class_totals(table, totals | {"\0others": max(counts.sum() - sum(totals.values()), 0)})
    reading.notes = ["n is the sum of a leaf's weights and r the largest; summed over the leaves they give N and P(C)."]
    if (counts % 1 > 0).any():
        reading.notes.append("Some weights are fractional: with sample or class weights they are not counts.")
    if faults.rows:
        reading.notes.append("N and P(C) are from the leaves that could be read, so they are approximate.")
    return reading


TREE = Printed("a scikit-learn tree", sign(r"^ *\|-+ \S"), _read, "Call export_text with show_weights=True.")
