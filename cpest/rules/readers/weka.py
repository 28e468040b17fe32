"""Weka's classifiers as it prints them: JRip, PART, J48, REPTree and RandomTree."""

import re
from functools import partial
from itertools import dropwhile
from typing import Any

from cpest.common.errors import quoted
from cpest.rules.readers import counts, trees
from cpest.rules.readers.reading import DEFAULT_RULE, NUMBER, Printed, Reading, ReadOptions, Record
from cpest.rules.readers.trees import Node
from cpest.tables.faults import Faults

COUNTS = rf" \(({NUMBER})(?:/({NUMBER}))?\)"
PRUNING_COUNTS = rf" \[({NUMBER})/({NUMBER})\]"  # REPTree's, on the examples that it set aside for pruning.
LEAF = re.compile(rf"(.*?) ?: (.+){COUNTS}(?:{PRUNING_COUNTS})?")
JRIP_RULE = re.compile(rf"(.*\)|) ?=> ([^=]+)=(.+){COUNTS}")
MATRIX_ROW = re.compile(r"([\d. ]+)\| +[a-z]+ = (.*)")
MODEL_END = re.compile(r"Number of (Rules|Leaves)|Size of the tree|Time taken|=== \w")
ENSEMBLE = re.compile(r"\s*(RandomForest|Random forest|AdaBoostM1|Bagging|All the base classifiers)")
ONE_LEAF = r"(?<=\S) \(\d+\.\d+(?:/[\d.]+)?\)(?= |$)"
NEWER_LEAF = r" : \S.*? \([\d.]+/[\d.]+\)"

J48_TITLE = r"J48 (?:un)?pruned tree"
PART_TITLE = "PART decision list"
JRIP_TITLE = "JRIP rules"
# Blank lines between leaves, in a text with no mark of a tree.
SPACED_RULES = rf"\A(?![\s\S]*(?:\||:\.\.\.|[tT]ree))[\s\S]*?\.\d+\) *\n\n.*: .+{COUNTS} *$"


def _model(lines: list[str], title: str) -> tuple[list[tuple[int, str]], list[str]]:
    """Number the lines of the first model, which a pasted excerpt may have without its title. Also give notes."""
    titles = [place for place, line in enumerate(lines) if re.match(title, line.strip())]
    model: list[tuple[int, str]] = []
    notes = []
    if len(titles) > 1:
        notes.append(f"The text holds {len(titles)} models; only the first was read.")
    for place in range(titles[0] + 1 if titles else 0, len(lines)):
        line = lines[place].strip()
        if MODEL_END.match(line):
            return model, notes
        if line.strip("=-"):
            model.append((place + 1, line))
    return model, [*notes, "The text ends before Weka's count of the rules, so it may be cut short."]


def _class_totals(lines: list[str]) -> dict[str, float]:
    """Sum the rows of the first confusion matrix, if it is whole."""
    rows = {}
    for line in list(dropwhile(lambda line: "<-- classified as" not in line, lines))[1:]:
        if row := MATRIX_ROW.fullmatch(line.strip()):
            rows[row[2].strip()] = [float(cell) for cell in re.findall(NUMBER, row[1])]
        elif rows:
            break
    if any(len(cells) != len(rows) for cells in rows.values()):
        return {}
    return {label: sum(cells) for label, cells in rows.items()}


def _with_priors(reading: Reading, lines: list[str]) -> Reading:
    """Add N and P(C) from the evaluation, and notes on what the counts are."""
    table, notes = reading.table, reading.notes
    if table.empty:
        return reading
    notes.insert(0, "From (n/wrong) after each rule: r = n − wrong.")
    class_totals = _class_totals(lines)
    total = sum(class_totals.values())
    if not total:
        notes.append(f"There is no confusion matrix. {counts.NO_PRIOR}")
    elif abs(total - table["n"].sum()) <= 0.01 * len(table) + 0.01:
        table = counts.with_class_totals(table, class_totals, total)
        notes.append("P(C) and N are from the row sums of the first confusion matrix.")
    else:
        table = counts.with_share(table, table["class"].map(class_totals) / total)
        notes.append("The confusion matrix is not of all the rules' examples, so its P(C) is approximate.")

    reading.table = table
    if any(ENSEMBLE.match(line) for line in lines):
        counts.mark_weighted(reading, "The model is part of an ensemble, so its counts are bootstrapped or weighted.")
    else:
        counts.note_fractions(reading)
    return reading


def _ordered_list(records: list[Record], faults: Faults, lines: list[str], **others: Any) -> Reading:
    reading = Reading.of(records, faults, notes=[counts.AFTER_EARLIER], **others)
    reading.table = counts.as_ordered(reading.table)
    return _with_priors(reading, lines)


def _read_jrip(lines: list[str], _: ReadOptions) -> Reading:
    model, notes = _model(lines, JRIP_TITLE)
    records, faults, target = [], Faults(), None
    for number, line in model:
        rule = JRIP_RULE.fullmatch(line)
        if not rule:
            faults.add(number, f" is not a JRip rule: {quoted(line)}.")
            continue
        text = rule[1][1:-1].replace(") and (", " AND ") or DEFAULT_RULE
        records.append({"row": number, "rule": text, "class": rule[3], **counts.covered_and_wrong(rule[4], rule[5])})
        target = rule[2]
    return _ordered_list(records, faults, lines, source_notes=notes, target=target)


def _read_part(lines: list[str], _: ReadOptions) -> Reading:
    model, notes = _model(lines, PART_TITLE)
    records, faults, conditions = [], Faults(), []
    for number, line in model:
        if line.endswith(" AND"):
            conditions.append(line)
            continue
        if leaf := LEAF.fullmatch(line):
            records.append({"row": number, "rule": " ".join([*conditions, leaf[1]]) or DEFAULT_RULE, **_leaf(leaf)})
        else:
            faults.add(number, f" is not a PART rule: {quoted(line)}.")
        conditions = []
    if conditions:
        faults.add(model[-1][0], f": the rule {quoted(' '.join(conditions))} has no end.")
    return _ordered_list(records, faults, lines, source_notes=notes)


def _leaf(leaf: re.Match[str]) -> Record:
    growing, pruning = counts.covered_and_wrong(leaf[3], leaf[4]), counts.covered_and_wrong(leaf[5], leaf[6])
    return {"class": leaf[2], "r": round(growing["r"] + pruning["r"], 10), "n": round(growing["n"] + pruning["n"], 10)}


def _read_tree(lines: list[str], _: ReadOptions, title: str) -> Reading:
    if any(line.startswith("Correlation coefficient") for line in lines):
        raise trees.refuse_regression("This output, with its correlation coefficient,")
    model, notes = _model(lines, title)
    nodes, faults = [], Faults()
    for number, line in model:
        text = line.lstrip("| \t")
        depth = line[: len(line) - len(text)].count("|")
        if leaf := LEAF.fullmatch(text):
            nodes.append(Node(number, depth, leaf[1], _leaf(leaf)))
        elif re.search("[<=>]", text):
            nodes.append(Node(number, depth, text))
        else:
            faults.add(number, f" does not fit into the tree: {quoted(line)}.")
    reading = trees.walk_forest([nodes], faults)
    reading.source_notes += notes
    predicts_numbers = reading.table["class"].astype(str).str.fullmatch(r"-?\d+\.\d*[1-9]").any()
    if predicts_numbers and title != J48_TITLE and not _class_totals(lines):
        raise trees.refuse_regression("This output, whose leaves are decimal numbers,")
    if any(re.search(PRUNING_COUNTS, line) for _, line in model):
        reading.notes.append("The (growing) and [pruning] figures are added up.")
    return _with_priors(reading, lines)


_weka = partial(Printed, tool="Weka", once=ONE_LEAF)
JRIP = _weka(name="Weka JRip output", sign=rf"^ *{JRIP_TITLE}|^ *\(.*\) => [^=\n]+=.+{COUNTS} *$", read=_read_jrip)
PART = _weka(
    name="Weka PART output",
    sign=rf"^ *{PART_TITLE}|^Number of Rules  : | AND *\n.*: .+{COUNTS} *$|{SPACED_RULES}",
    read=_read_part,
)
REP_TREE, RANDOM_TREE = (
    _weka(
        name=f"Weka {title} output",
        sign=rf"^ *{title} *\n *=+|{leaf} *$",
        once=NEWER_LEAF,
        read=partial(_read_tree, title=f"{title}$"),
        rounding=f"{title} rounds thresholds, by default to 2 decimals: set numDecimalPlaces to 10.",
    )
    for title, leaf in (
        ("REPTree", COUNTS + PRUNING_COUNTS),
        ("RandomTree", rf"^[^:\n]*[<=>][^:\n]* : .+ \({NUMBER}/{NUMBER}\)"),
    )
)
J48 = _weka(
    name="Weka J48 output",
    sign=rf"^ *{J48_TITLE}|^ *\|   [^-|\n].*: .+{COUNTS} *$|^[^:\n]+ [<=>!]+ [^:\n]+: .+ \(\d+\.0(?:/[\d.]+)?\)",
    read=partial(_read_tree, title=J48_TITLE),
    rounding="J48 rounds thresholds to 6 decimals.",
)
