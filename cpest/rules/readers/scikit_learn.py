"""scikit-learn's trees as text: export_text, export_graphviz, and the if-then form that mljar made popular."""

import html
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from cpest.common.errors import InputError, counted, quoted
from cpest.rules.readers import trees
from cpest.rules.readers.counts import NO_PRIOR
from cpest.rules.readers.reading import DEFAULT_RULE, NUMBER, Printed, Reading, ReadOptions, Record, match_lines
from cpest.rules.readers.structure import LEAF, WEIGHTED, is_whole
from cpest.rules.readers.trees import Node
from cpest.tables.faults import Faults

BRANCH = re.compile(r"((?:\| +)*)\|-+ (.*)")
TEXT_LEAF = re.compile(rf"(?:weights: \[({NUMBER}(?:, {NUMBER})*)\] )?class: (.+)")
SPLIT = re.compile(r"(.+) (<=|>) +(\S+)")
UNNAMED_FEATURE = re.compile(r"feature_(\d{1,6})|[xX]\[(\d{1,6})\]")
DOT_NODE = re.compile(r'(?<![\w.])(\d+) \[label=(?:"((?:[^"\\]|\\.)*)"|<(.*?)>(?=\]|, \w+=))', re.DOTALL)
DOT_EDGE = re.compile(r"(?:^|;)\s*(\d+) -> (\d+)", re.MULTILINE)
DOT_VALUE = re.compile(
    r"^(?:samples = )?([\d.]+%?)\n(?:value = )?\[([^\[\]]*)\](?:\n(?:class = )?(.*))?\Z", re.MULTILINE
)
TRUNCATED = "hides its leaves; export again with a larger max_depth"
IF_THEN = (
    rf"(?i)^ *(?:(?:rule ?)?\d+[.:)] *)?[\['\"]*if (.*?) ?then (?:class:? )?(.+?) "
    rf"\((?:prob\w*|conf\w*|p) ?[:=]? ?({NUMBER}) ?(%?)"
    r"(?:\W+(?:based on|n|samples|cover\w*)\W+(\d[\d,]{0,18})(?: \w+)?)?\W*"
)


def _sides(split: re.Match[str], feature_names: Sequence[str] | None) -> tuple[str, str]:
    """Write both sides of a split."""
    feature = split[1]
    unnamed = UNNAMED_FEATURE.fullmatch(feature)
    if unnamed and feature_names is not None:
        place = int(unnamed[1] or unnamed[2])
        if place >= len(feature_names):
            given = counted(len(feature_names), "name")
            raise InputError(f"The tree uses {quoted(feature)}, but feature_names has {given}.", "feature_names")
        feature = str(list(feature_names)[place])
    return trees.around(feature, split[3])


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

    leaves = trees.walk_forest(forest, faults)
    reading = trees.add_counts(leaves, "scikit-learn 1.4.0 prints those: export with a later version.")
    if reading.has_counts and WEIGHTED not in reading.table:
        reading.notes.append(
            f"The weights add up to {reading.table['n'].sum():,.0f}. If the tree was fitted with class_weight or "
            "sample_weight, or comes from a forest, they are no counts, and the text cannot show it."
        )
    return reading


def _text_node(number: int, line: str, options: ReadOptions, faults: Faults) -> Node | None:
    branch = BRANCH.fullmatch(line)
    depth, text = (branch[1].count("|"), branch[2]) if branch else (0, "")
    if text.startswith("value:"):
        raise trees.refuse_regression(f"Row {number}: {quoted(text)}")
    if leaf := TEXT_LEAF.fullmatch(text):
        weights = [float(weight) for weight in re.findall(NUMBER, leaf[1] or "")]
        return Node(number, depth, "", {"class": leaf[2], "distribution": weights})
    if text.startswith("truncated branch"):
        faults.add(number, f": {quoted(text)} {TRUNCATED}.")
        return Node(number, depth, "", {})
    if split := SPLIT.fullmatch(text):
        return Node(number, depth, _sides(split, options.feature_names)[split[2] == ">"])
    faults.add(number, f" does not fit into the tree: {quoted(line)}.")
    return None


def _read_graphviz(lines: list[str], options: ReadOptions) -> Reading:
    faults, forest, first_line = Faults(), [], 1
    for graph in re.split(r"(?=digraph \w* ?\{)", "\n".join(lines)):
        if leaves := _dot_leaves(graph, first_line, options, faults):
            forest.append(leaves)
        first_line += graph.count("\n")
    has_samples = not np.isnan([leaf.get("samples", 0) for leaves in forest for leaf in leaves]).any()
    return trees.add_counts(trees.of_leaves(forest, faults), GRAPHVIZ.advice, ones_are_rows=has_samples)


def _dot_leaves(graph: str, first_line: int, options: ReadOptions, faults: Faults) -> list[Record]:
    """Read one graph. The first edge from a node is the one where its condition holds."""
    labels: dict[str, tuple[int, str]] = {}
    line, place = first_line, 0
    for node in DOT_NODE.finditer(graph):
        line += graph.count("\n", place, node.start())
        place = node.start()
        labels[node[1]] = line, _plain_label(node)
    children = defaultdict(list)
    for parent, child in DOT_EDGE.findall(graph):
        children[parent].append(child)

    def look(name: str) -> Record | list[trees.Branch[str]]:
        if name not in labels:
            raise InputError(f"The graph's node {name} has no label or two parents; the file may be cut short.")
        row, label = labels.pop(name)
        split = SPLIT.fullmatch(label.partition("\n")[0])
        if not split or len(children[name]) != 2:
            return {"row": row, **_dot_leaf(row, label, faults)}
        return list(zip(children[name], _sides(split, options.feature_names), "nn", strict=True))

    return trees.descend(next(iter(labels)), look) if labels else []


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


def _read_if_then(lines: list[str], options: ReadOptions) -> Reading:
    if any(" then response: " in line for line in lines):
        raise trees.refuse_regression("This text, with its responses,")
    rules, faults = match_lines(lines, IF_THEN, r"(?i)^\W*if |based on ", "a rule with its probability and its samples")
    is_percent = any(rule[4] or float(rule[3]) > 1 for rule in rules.values())
    records: list[Record] = []
    for row, rule in rules.items():
        n = float((rule[5] or "nan").replace(",", ""))
        r = round(n * float(rule[3]) / (100 if is_percent else 1), 0)
        records.append({"row": row, "rule": rule[1] or DEFAULT_RULE, "class": rule[2], "r": r, "n": n, LEAF: "?"})
        splits = [SPLIT.fullmatch(part) for part in rule[1].removeprefix("(").removesuffix(")").split(") and (")]
        if all(splits) and rule[1].startswith("("):
            sides = [(split[2] == ">", _sides(split, options.feature_names)) for split in splits if split]
            records[-1]["rule"] = " AND ".join(both[side] for side, both in sides)
            records[-1][LEAF] = "".join(f".{side + 1}" for side, _ in sides)
        if re.match(r"[^<>=]+=", rule[2]):  # The class names its column.
            records[-1]["rule"] += f" => {rule[2]}"
    reading = trees.of_leaves([records], faults)
    reading.notes.append("r = n × the probability, which is rounded, so a large r may be a little off.")
    if not any(rule[5] for rule in rules.values()):
        reading.table = reading.table.drop(columns=["r", "n"], errors="ignore")
    elif is_whole(reading.table[LEAF]):
        return trees.add_totals(reading)
    reading.table = reading.table.drop(columns=LEAF, errors="ignore")
    reading.notes.append(NO_PRIOR)
    return reading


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
IF_THEN_RULES = Printed(
    name="if-then rules with probabilities",
    tool="if-then rules with probabilities",
    sign=rf"{IF_THEN}$|^\W*if .* then (?:response: |class: .*\(proba)",
    once=" then ",
    read=_read_if_then,
    advice="Print how many samples each rule is based on, or count the rules on data.",
    rounding="Such text rounds thresholds, usually to 3 decimals: pass the fitted tree instead.",
)
