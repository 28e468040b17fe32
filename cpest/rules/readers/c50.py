"""C5.0's rule sets and trees, as its summary prints them."""

import re
from itertools import dropwhile
from typing import Any

from cpest.common.errors import quoted
from cpest.rules.readers.reading import DEFAULT_RULE, Reading, ReadOptions
from cpest.rules.readers.tool import (
    NO_PRIOR,
    NUMBER,
    Printed,
    covered_and_wrong,
    fractional,
    sign,
    with_class_totals,
    with_share,
)
from cpest.tables.faults import Faults

RULE_HEAD = re.compile(rf"Rule [\d/]+: \(({NUMBER})(?:/({NUMBER}))?, lift ({NUMBER})\)")
LEAF = re.compile(rf"(?:(.*): ?)?([^:]+) \(({NUMBER})(?:/({NUMBER}))?\)")
BRANCH = re.compile(r"[: ]*(?:\.\.\.)?")

Record = dict[str, Any]


def _first_trial(lines: list[str]) -> tuple[list[str], list[str]]:
    trials = [place for place, line in enumerate(lines) if re.match(r"\s*-+ +Trial +\d+", line)]
    end = next((place for place, line in enumerate(lines) if "Evaluation on training data" in line), len(lines))
    if len(trials) > 1:
        return lines[: trials[1]], [f"Of {len(trials)} boosting trials only the first was read: the rest are weighted."]
    return lines[:end], [] if end < len(lines) else ["The text ends before the evaluation, so it may be cut short."]


def _class_totals(lines: list[str]) -> dict[str, float]:
    """From the confusion matrix, or from the list of classes that takes its place when there are many."""
    totals: dict[str, float] = {}
    for line in dropwhile(lambda line: "Evaluation on training data" not in line, lines):
        if "Evaluation on test data" in line or "Attribute usage" in line:
            break
        if row := re.fullmatch(r"([\d\s]*)\([a-z]+\): class (.*)", line):
            totals[row[2].strip()] = sum(map(float, row[1].split()))
        elif row := re.fullmatch(r"\s+(\S+(?: \S+)*?) +(\d+) +\d+ +\d+\s*", line):
            totals[row[1]] = float(row[2])
    cases = re.search(r"Evaluation on training data \((\d+) cases", "\n".join(lines))
    return totals if cases and float(cases[1]) == sum(totals.values()) else {}


def _finish(lines: list[str], records: list[Record], notes: list[str], faults: Faults) -> Reading:
    reading = Reading.of(records, ["From (n/wrong) beside each rule: r = n − wrong.", *notes], faults=faults)
    table = reading.table.drop(columns="lift", errors="ignore")
    if totals := _class_totals(lines):
        table = with_class_totals(table, totals)
        reading.notes.append("P(C) and N are from the evaluation on the training data.")
    elif "lift" in reading.table:
        share = (table["r"] + 1) / (table["n"] + 2) / reading.table["lift"]
        table = with_share(table, share.groupby(table["class"]).transform("mean"))
        reading.notes.append("With no confusion matrix, P(C) is from the lift, which is rounded to one decimal.")
    else:
        reading.notes.append(f"There is no confusion matrix. {NO_PRIOR}")
    reading.table = table
    reading.notes += fractional(table)
    return reading


def _read_rules(lines: list[str], _: ReadOptions) -> Reading:
    model, notes = _first_trial(lines)
    records, faults = [], Faults()
    starts = [place for place, line in enumerate(model) if re.match(r"\s*Rule [\d/]+:", line)]
    for start, stop in zip(starts, [*starts[1:], len(model)], strict=False):
        head = RULE_HEAD.fullmatch(model[start].strip())
        body = re.match(r"(.*?)->\s+class ([^\n]+?)\s+\[[\d.]+\]", "\n".join(model[start + 1 : stop]), re.DOTALL)
        if not head or not body:
            faults.add(start + 1, f": {quoted(model[start].strip())} is incomplete.")
            continue
        conditions = [line.strip() for line in re.sub(r",\s*\n\s*", ", ", body[1]).split("\n") if line.strip()]
        record = {"row": start + 1, "rule": " AND ".join(conditions) or DEFAULT_RULE, "class": body[2]}
        records.append(record | covered_and_wrong(head[1], head[2]) | {"lift": float(head[3]) or float("nan")})
    return _finish(lines, records, [*notes, "The default class has no counts, so it is not listed."], faults)


def _tree_lines(model: list[str]) -> dict[str, list[tuple[int, int, str]]]:
    """(line, depth, text) for the main tree and for each subtree that was printed apart from it."""
    trees: dict[str, list[tuple[int, int, str]]] = {}
    tree: list[tuple[int, int, str]] | None = None
    margin = 0
    for number, line in enumerate(model, 1):
        if title := re.match(r"( *)(?:Decision tree:|SubTree (\[S\d+\]))", line):
            tree, margin = trees.setdefault(title[2] or "", []), len(title[1])
        elif tree is not None and line.strip(": \t"):
            line = line[margin:]
            indent = BRANCH.match(line).end()  # type: ignore[union-attr]
            text = line[indent:].strip()
            if tree and tree[-1][2].count("{") > tree[-1][2].count("}"):  # A long set of values goes on.
                tree[-1] = (*tree[-1][:2], tree[-1][2] + text)
            else:
                tree.append((number, indent // 4, text))
    return trees


def _read_tree(lines: list[str], _: ReadOptions) -> Reading:
    model, notes = _first_trial(lines)
    trees, records, faults = _tree_lines(model), [], Faults()

    def walk(name: str, above: list[str]) -> None:
        path: list[str] = []
        tree = trees.pop(name, [])
        for number, depth, text in tree:
            subtree = re.fullmatch(r"(.*?):? ?(\[S\d+\])", text)
            path, leaf = path[:depth], LEAF.fullmatch(text)
            if depth == len(path) and leaf:
                rule = " AND ".join([*above, *path, leaf[1] or ""]) or DEFAULT_RULE
                records.append({"row": number, "rule": rule, "class": leaf[2]} | covered_and_wrong(leaf[3], leaf[4]))
            elif depth == len(path) and subtree and subtree[2] in trees:
                walk(subtree[2], [*above, *path, subtree[1]])
            elif depth == len(path) and text.endswith(":") and number != tree[-1][0]:
                path.append(text[:-1])
            else:
                faults.add(number, f" does not fit into the tree: {quoted(text)}.")

    walk("", [])
    return _finish(lines, records, notes, faults)


RULES = Printed("C5.0 rules", sign(r"^ *Rule [\d/]+: \([\d./]+, lift"), _read_rules)
TREE = Printed("a C5.0 tree", sign(r"^ *Decision tree:\s*$"), _read_tree)
