"""scikit-learn's trees as text: export_text and export_graphviz."""

import html
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from cpest.common.arrays import Floats
from cpest.common.errors import InputError, counted, quoted
from cpest.rules.readers import trees
from cpest.rules.readers.counts import RECOUNT, as_weighted
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.tool import NUMBER, Printed
from cpest.rules.readers.trees import Node
from cpest.tables.faults import Faults

BRANCH = re.compile(r"((?:\| +)*)\|-+ (.*)")
LEAF = re.compile(rf"(?:weights: \[({NUMBER}(?:, {NUMBER})*)\] )?class: (.+)")
SPLIT = re.compile(r"(.+) (<=|>) +(\S+)")
UNNAMED_FEATURE = re.compile(r"feature_(\d{1,6})|[xX]\[(\d{1,6})\]")
DOT_NODE = re.compile(r'(?<![\w.])(\d+) \[label=(?:"((?:[^"\\]|\\.)*)"|<(.*?)>(?=\]|, \w+=))', re.DOTALL)
DOT_EDGE = re.compile(r"(?:^|;)\s*(\d+) -> (\d+)", re.MULTILINE)
DOT_VALUE = re.compile(
    r"^(?:samples = )?([\d.]+%?)\n(?:value = )?\[([^\[\]]*)\](?:\n(?:class = )?(.*))?\Z", re.MULTILINE
)
TRUNCATED = "hides its leaves; export again with a larger max_depth"
HOW = "n is the sum of a leaf's weights and r the largest; summed over the leaves they give N and P(C)."


def _condition(feature: str, operator: str, threshold: str, feature_names: Sequence[str] | None) -> str:
    """Write one side of a split."""
    unnamed = UNNAMED_FEATURE.fullmatch(feature)
    if unnamed and feature_names is not None:
        place = int(unnamed[1] or unnamed[2])
        if place >= len(feature_names):
            given = counted(len(feature_names), "name")
            raise InputError(f"The tree uses {quoted(feature)}, but feature_names has {given}.", "feature_names")
        feature = str(list(feature_names)[place])
    return trees.around(feature, threshold)[operator == ">"]


def _read_text(lines: list[str], options: ReadOptions) -> Reading:
    forest: list[list[Node]] = [[]]
    faults, branches_at_root = Faults(), 0
    for number, line in enumerate(lines, 1):
        if not line.lstrip().startswith("|"):
            continue
        node = _text_node(number, line.strip(), options, faults)
        if node is None:
            continue
        if node.depth == 0:
            if branches_at_root >= 2:  # Every split has two sides, so a third begins another tree.
                forest.append([])
                branches_at_root = 0
            branches_at_root += 1 if node.condition else 2
        forest[-1].append(node)
    if branches_at_root == 1:
        faults.add(len(lines) + 1, ": the text ends before the tree's second branch, so it is cut short.")

    reading = trees.walk_forest(forest, faults)
    weights = trees.take_distributions(reading)
    if weights is None:
        return reading
    is_fractional = (weights % 1 > 0).any()
    if is_fractional and np.abs(weights.sum(axis=1) - 1).max() < 0.03:
        message = "The weights are shares, not counts, as in scikit-learn 1.4.0. Export with a later version."
        reading.why_no_counts = InputError(message, "data")
        return reading

    _add_counts(reading, weights)
    if is_fractional:
        reading.table = as_weighted(reading.table)
        reading.notes.append(f"Some weights are fractional, from class weights or sample weights. {RECOUNT}")
    elif len(forest) == 1:
        reading.notes.append(
            f"The weights add up to {weights.sum():,.0f}. If the tree was fitted with class_weight or sample_weight, "
            "or comes from a forest, they are no counts, and the text cannot show it."
        )
    return reading


def _text_node(number: int, line: str, options: ReadOptions, faults: Faults) -> Node | None:
    branch = BRANCH.fullmatch(line)
    depth, text = (branch[1].count("|"), branch[2]) if branch else (0, "")
    if text.startswith("value:"):
        raise trees.refuse_regression(f"Row {number}: {quoted(text)}")
    if leaf := LEAF.fullmatch(text):
        weights = [float(weight) for weight in re.findall(NUMBER, leaf[1] or "")]
        return Node(number, depth, "", {"class": leaf[2], "distribution": weights})
    if text.startswith("truncated branch"):
        faults.add(number, f": {quoted(text)} {TRUNCATED}.")
        return Node(number, depth, "", {})
    if split := SPLIT.fullmatch(text):
        return Node(number, depth, _condition(split[1], split[2], split[3], options.feature_names))
    faults.add(number, f" does not fit into the tree: {quoted(line)}.")
    return None


def _add_counts(reading: Reading, weights: Floats) -> None:
    places = trees.majority_places(reading.table["class"], weights)
    reading.table = trees.with_distributions(reading.table, weights, places)
    reading.notes.insert(0, HOW)
    if reading.faults.rows:
        reading.notes.append("N and P(C) are from the leaves that could be read, so they are approximate.")


def _read_graphviz(lines: list[str], options: ReadOptions) -> Reading:
    faults, forest, first_line = Faults(), [], 1
    for graph in re.split(r"(?=digraph \w* ?\{)", "\n".join(lines)):
        if nodes := _dot_nodes(graph, first_line, options, faults):
            forest.append(nodes)
        first_line += graph.count("\n")
    reading = trees.walk_forest(forest, faults)
    weights = trees.take_distributions(reading)
    if weights is None:
        return reading
    samples = reading.table.pop("samples").to_numpy(float)
    if np.isnan(samples).any():
        return reading

    if np.abs(weights.sum(axis=1) - 1).max() < 0.01 and samples.max() > 1:
        weights = np.round(weights * samples[:, None])
        reading.notes.append("The values are rounded shares, and were multiplied by the samples.")
    _add_counts(reading, weights)
    if np.abs(weights.sum(axis=1) - samples).max() > 0.01:
        reading.table = as_weighted(reading.table)
        reading.notes.append(
            "The values do not add up to the samples, so they are weights, from class_weight, sample_weight or a "
            f"bootstrap. {RECOUNT}"
        )
    return reading


def _dot_nodes(graph: str, first_line: int, options: ReadOptions, faults: Faults) -> list[Node]:
    """List one graph's nodes depth first. The first edge from a node is the one where its condition holds."""
    labels: dict[str, tuple[int, str]] = {}
    line, place = first_line, 0
    for node in DOT_NODE.finditer(graph):
        line += graph.count("\n", place, node.start())
        place = node.start()
        labels[node[1]] = line, _plain_label(node)
    children = defaultdict(list)
    for parent, child in DOT_EDGE.findall(graph):
        children[parent].append(child)

    nodes = []
    waiting = [(next(iter(labels)), 0, "")] if labels else []
    while waiting:
        name, depth, side = waiting.pop()
        if name not in labels:
            raise InputError(f"The graph's node {name} has no label or two parents; the file may be cut short.")
        row, label = labels.pop(name)
        split = SPLIT.fullmatch(label.partition("\n")[0])
        if not split or len(children[name]) != 2:
            nodes.append(Node(row, depth, side, _dot_leaf(row, label, faults)))
            continue
        if side:
            nodes.append(Node(row, depth, side))
            depth += 1
        for child, operator in ((children[name][1], ">"), (children[name][0], "<=")):
            waiting.append((child, depth, _condition(split[1], operator, split[3], options.feature_names)))
    return nodes


def _plain_label(node: re.Match[str]) -> str:
    """Turn a quoted or an HTML label into lines of text, without the node's number."""
    if node[2] is not None:
        text = node[2].replace("\\n", "\n").replace('\\"', '"')
    else:
        text = re.sub(r"<SUB>(\d+)</SUB>", r"[\1]", node[3].replace("<br/>", "\n").replace("&le;", "<="))
        text = html.unescape(text)
    return re.sub(r"\A(?:node )?#\d+\n", "", text)


def _dot_leaf(row: int, label: str, faults: Faults) -> dict[str, object]:
    if label == "(...)":
        faults.add(row, f": '(...)' {TRUNCATED}.")
        return {}
    if re.search(r"value = -?\d", label):
        raise trees.refuse_regression(f"Row {row}")
    value = DOT_VALUE.search(label)
    weights = [float(weight) for weight in re.findall(NUMBER, value[2])] if value else []
    if not value or not weights or SPLIT.fullmatch(label.partition("\n")[0]):
        faults.add(row, f" is neither a leaf nor a split with two branches: {quoted(' '.join(label.split()))}.")
        return {}
    name = re.sub(r"^y\[(\d+)\]$", r"\1", value[3] or str(np.argmax(weights)))
    samples = float(value[1]) if value[1].isdecimal() else np.nan
    return {"class": name, "distribution": weights, "samples": samples}


TEXT = Printed(
    name="a scikit-learn tree",
    tool="scikit-learn",
    sign=r"^ *\|-+ [^\s|]",
    once=r"\|--- ",
    read=_read_text,
    advice="Call export_text with show_weights=True.",
    rounding="export_text rounds thresholds, by default to 2 decimals: call it with decimals=10.",
)
GRAPHVIZ = Printed(
    name="a scikit-learn tree in Graphviz's form",
    tool="scikit-learn",
    sign=r'digraph Tree \{|^\d+ \[label=["<].*samples = ',
    read=_read_graphviz,
    advice="Call export_graphviz with proportion=False.",
    rounding="export_graphviz rounds thresholds, by default to 3 decimals: call it with precision=10.",
)
