"""C5.0's rule sets and trees, as its summary prints them."""

import re
from collections.abc import Iterator
from itertools import dropwhile, pairwise

from cpest.common.errors import quoted
from cpest.rules.readers import counts, trees
from cpest.rules.readers.reading import DEFAULT_RULE, NUMBER, Printed, Reading, ReadOptions
from cpest.rules.readers.trees import Node
from cpest.tables.faults import Faults

COUNTS = rf"\(({NUMBER})(?:/({NUMBER}))?"
RULE_HEAD = re.compile(rf"Rule [\d/]+: {COUNTS}, lift ({NUMBER})\)")
RULE_BODY = re.compile(r"(.*?)->\s+class ([^\n]+?)\s+\[[\d.]+\]", re.DOTALL)
LEAF = re.compile(rf"(?:(.*): ?)?([^:]+) {COUNTS}\)")
TREE_TITLE = re.compile(r"( *)(?:Decision tree:|SubTree (\[S\d+\]))")
SUBTREE = re.compile(r"(.*?):? ?(\[S\d+\])")
EVALUATION = "Evaluation on training data"
MAIN_TREE = ""
INDENT = 4
ROUNDING = "C5.0 rounds thresholds to about 7 digits."


def _first_trial(lines: list[str]) -> tuple[list[str], list[str]]:
    """Cut the text off after its first model. Also give notes."""
    trials = [place for place, line in enumerate(lines) if re.match(r"\s*-+ +Trial +\d+", line)]
    if len(trials) > 1:
        return lines[: trials[1]], [f"Of {len(trials)} boosting trials only the first was read: the rest are weighted."]
    evaluations = [place for place, line in enumerate(lines) if EVALUATION in line]
    if not evaluations:
        return lines, ["The text ends before the evaluation, so it may be cut short."]
    if len(evaluations) > 1:
        return lines[: evaluations[0]], [f"The text holds {len(evaluations)} models; only the first was read."]
    return lines[: evaluations[0]], []


def _class_totals(lines: list[str]) -> dict[str, float]:
    """Read the confusion matrix, or the list of classes that takes its place when there are many."""
    totals: dict[str, float] = {}
    for line in list(dropwhile(lambda line: EVALUATION not in line, lines))[1:]:
        if "Evaluation on" in line or "Attribute usage" in line:
            break
        if row := re.fullmatch(r"([\d\s]*)\([a-z]+\): class (.*)", line):
            totals[row[2].strip()] = sum(map(float, row[1].split()))
        elif row := re.fullmatch(r"\s+(\S+(?: \S+)*?) +(\d+) +\d+ +\d+\s*", line):
            totals[row[1]] = float(row[2])
    cases = re.search(rf"{EVALUATION} \((\d+) cases", "\n".join(lines))
    return totals if cases and float(cases[1]) == sum(totals.values()) else {}


def _with_priors(reading: Reading, lines: list[str]) -> Reading:
    """Add N and P(C) from the evaluation or the lifts, and notes on what the counts are."""
    notes = reading.notes
    notes.insert(0, "From (n/wrong) beside each rule: r = n − wrong.")
    table = reading.table.drop(columns="lift", errors="ignore")
    if class_totals := _class_totals(lines):
        table = counts.with_class_totals(table, class_totals, sum(class_totals.values()))
        notes.append("P(C) and N are from the evaluation on the training data.")
    elif "lift" in reading.table:
        table = counts.with_lifts(table, (table["r"] + 1) / (table["n"] + 2), reading.table["lift"])
        notes.append("With no confusion matrix, P(C) is from the lift, which is rounded to one decimal.")
    else:
        notes.append(f"There is no confusion matrix. {counts.NO_PRIOR}")

    reading.table = table
    if any("case weighting" in line for line in lines):
        counts.mark_weighted(reading, "The model has case weights: r and n are weighted, and P(C) and N are not.")
    else:
        counts.note_fractions(reading)
    return reading


def _read_rules(lines: list[str], _: ReadOptions) -> Reading:
    model, notes = _first_trial(lines)
    records, faults = [], Faults()
    starts = [place for place, line in enumerate(model) if re.match(r"\s*Rule [\d/]+:", line)]
    for start, stop in pairwise([*starts, len(model)]):
        head = RULE_HEAD.fullmatch(model[start].strip())
        body = RULE_BODY.match("\n".join(model[start + 1 : stop]))
        if not head or not body:
            faults.add(start + 1, f": {quoted(model[start].strip())} is incomplete.")
            continue
        unwrapped = re.sub(r",\s*\n\s*", ", ", body[1])  # A long set of values goes on in the next line.
        text = " AND ".join(line.strip() for line in unwrapped.split("\n") if line.strip())
        record = {"row": start + 1, "rule": text or DEFAULT_RULE, "class": body[2]}
        records.append(record | counts.covered_and_wrong(head[1], head[2]) | {"lift": float(head[3])})
    notes.append("The default class has no counts, so it is not listed.")
    return _with_priors(Reading.of(records, faults, source_notes=notes), lines)


def _printed_trees(model: list[str]) -> dict[str, list[Node]]:
    """Gather the lines of the main tree, and of each subtree that is printed apart from it, as unparsed nodes."""
    printed: dict[str, list[Node]] = {}
    has_title = any("Decision tree:" in line for line in model)
    tree: list[Node] | None = None
    margin = 0
    for number, line in enumerate(model, 1):
        if title := TREE_TITLE.match(line):
            tree, margin = printed.setdefault(title[2] or MAIN_TREE, []), len(title[1])
            continue
        if tree is None and not has_title and re.match(r" *[^:]+ (?:[<=>]+|in) .*[:,]", line):
            tree, margin = printed.setdefault(MAIN_TREE, []), len(line) - len(line.lstrip())
        if tree is None or not line.strip(": \t"):
            continue
        text = line[margin:].lstrip(": ").removeprefix("...")
        if tree and tree[-1].condition.count("{") > tree[-1].condition.count("}"):  # A long set of values goes on.
            tree[-1] = tree[-1]._replace(condition=tree[-1].condition + text.strip())
        else:
            tree.append(Node(number, (len(line) - margin - len(text)) // INDENT, text.strip()))
    return printed


def _nodes(printed: dict[str, list[Node]], faults: Faults) -> Iterator[Node]:
    """Parse the lines depth first, putting each subtree where the tree refers to it."""
    waiting = printed.pop(MAIN_TREE, [])[::-1]
    while waiting:
        row, depth, text, _ = waiting.pop()
        subtree = SUBTREE.fullmatch(text)
        if leaf := LEAF.fullmatch(text):
            yield Node(row, depth, leaf[1] or "", {"class": leaf[2], **counts.covered_and_wrong(leaf[3], leaf[4])})
        elif subtree and subtree[2] in printed:
            yield Node(row, depth, subtree[1])
            waiting += [node._replace(depth=node.depth + depth + 1) for node in reversed(printed.pop(subtree[2]))]
        elif text.endswith(":"):
            yield Node(row, depth, text.removesuffix(":"))
        else:
            faults.add(row, f" does not fit into the tree: {quoted(text)}.")


def _read_tree(lines: list[str], _: ReadOptions) -> Reading:
    model, notes = _first_trial(lines)
    faults = Faults()
    reading = trees.walk_forest([list(_nodes(_printed_trees(model), faults))], faults)
    reading.source_notes += notes
    return _with_priors(reading, lines)


RULES = Printed(
    name="C5.0 rules",
    tool="C5.0",
    sign=r"Rule [\d/]+: \([\d./]+, lift",
    once=r"Rule [\d/]+: \(",
    read=_read_rules,
    rounding=ROUNDING,
)
TREE = Printed(
    name="a C5.0 tree",
    tool="C5.0",
    sign=r"^ *Decision tree:\s*$|:\.\.\.\S.*:|^ *[^:|\n]+ (?:[<=>]+|in) [^:\n]*\S: .+ \(\d+(?:/\d+)?\) *$",
    once=r": [^:]+? \([\d./]+\)",
    read=_read_tree,
    rounding=ROUNDING,
)
