"""Weka's printed models: JRip, PART, J48 and Apriori."""

import re
from collections.abc import Iterator
from itertools import dropwhile
from typing import Any

from cpest.common.errors import quoted
from cpest.rules.readers.reading import DEFAULT_RULE, Reading, ReadOptions
from cpest.rules.readers.tool import (
    AFTER_EARLIER,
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

COUNTS = rf" \(({NUMBER})(?:/({NUMBER}))?\)"
LEAF = re.compile(rf"(.*?): (.+){COUNTS}")
JRIP_RULE = re.compile(rf"(.*?) ?=> ([^=]+)=(.+){COUNTS}")
APRIORI_RULE = re.compile(r"\d+\. (.+) (\d{1,15}) ==> (.+) (\d{1,15}) +(<?conf:.*)")
MATRIX_ROW = re.compile(r"([\d. ]+)\| +[a-z]+ = (.*)")


def _model(lines: list[str], title: re.Pattern[str], notes: list[str]) -> Iterator[tuple[int, str]]:
    """The numbered lines of the first model, which a pasted excerpt may have without its title."""
    titles = [place for place, line in enumerate(lines) if title.match(line.strip())]
    if len(titles) > 1:
        notes.append(f"The text holds {len(titles)} models; only the first was read.")
    for place in range(titles[0] + 1 if titles else 0, len(lines)):
        line = lines[place].strip()
        if re.match(r"Number of (Rules|Leaves)|Time taken|=== \w", line):
            return
        if line.strip("=-"):
            yield place + 1, line
    notes.append("The text ends before Weka's count of the rules, so it may be cut short.")


def _class_totals(lines: list[str]) -> dict[str, float]:
    totals: dict[str, float] = {}
    for line in list(dropwhile(lambda line: "<-- classified as" not in line, lines))[1:]:
        if row := MATRIX_ROW.fullmatch(line.strip()):
            counts = re.findall(NUMBER, row[1])
            totals[row[2].strip()] = sum(map(float, counts))
        elif totals:
            break
    return totals if totals and len(totals) == len(counts) else {}


def _finish(lines: list[str], records: list[dict[str, Any]], notes: list[str], faults: Faults, **more: Any) -> Reading:
    how = "From (n/wrong) after each rule: r = n − wrong."
    reading = Reading.of(records, [how, *[AFTER_EARLIER] * more.get("ordered", False), *notes], faults=faults, **more)
    totals, table = _class_totals(lines), reading.table
    if records and abs(sum(totals.values()) - table["n"].sum()) <= 0.01 * len(table) + 0.01:
        reading.notes.append("P(C) and N are from the row sums of the first confusion matrix.")
        reading.table = with_class_totals(table, totals)
    elif records and totals:  # Only the class shares of a test set are known.
        reading.notes.append("The confusion matrix is not of all the rules' examples, so its P(C) is approximate.")
        reading.table = with_share(table, table["class"].map(totals) / (sum(totals.values()) or float("nan")))
    else:
        reading.notes.append(f"There is no confusion matrix. {NO_PRIOR}")
    reading.notes += fractional(table)
    return reading


def _read_jrip(lines: list[str], _: ReadOptions) -> Reading:
    records, faults, target = [], Faults(), None
    notes: list[str] = []
    for number, line in _model(lines, re.compile("JRIP rules"), notes):
        if rule := JRIP_RULE.fullmatch(line):
            text, target = rule[1].strip()[1:-1].replace(") and (", " AND ") or DEFAULT_RULE, rule[2]
            records.append({"row": number, "rule": text, "class": rule[3], **covered_and_wrong(rule[4], rule[5])})
        else:
            faults.add(number, f" is not a JRip rule: {quoted(line)}.")
    return _finish(lines, records, notes, faults, ordered=True, target=target)


def _read_part(lines: list[str], _: ReadOptions) -> Reading:
    records, faults, path = [], Faults(), []
    notes: list[str] = []
    for number, line in _model(lines, re.compile("PART decision list"), notes):
        if line.endswith(" AND"):
            path.append(line)
            continue
        if leaf := LEAF.fullmatch(line):
            text = " ".join([*path, leaf[1]]) or DEFAULT_RULE
            records.append({"row": number, "rule": text, "class": leaf[2], **covered_and_wrong(leaf[3], leaf[4])})
        else:
            faults.add(number, f" is not a PART rule: {quoted(line)}.")
        path = []
    if path:
        faults.add(number, f": the rule {quoted(' '.join(path))} has no end.")
    return _finish(lines, records, notes, faults, ordered=True)


def _read_j48(lines: list[str], _: ReadOptions) -> Reading:
    records, faults = [], Faults()
    path: list[str] = []
    notes: list[str] = []
    for number, line in _model(lines, re.compile("J48 (un)?pruned tree"), notes):
        text = line.lstrip("| \t")
        depth = line[: len(line) - len(text)].count("|")
        if depth > len(path) or not re.search("[:<=>]", text):
            faults.add(number, f" does not fit into the tree: {quoted(line)}.")
        elif leaf := LEAF.fullmatch(text):
            path = path[:depth]
            text = " AND ".join([*path, leaf[1]]) or DEFAULT_RULE
            records.append({"row": number, "rule": text, "class": leaf[2], **covered_and_wrong(leaf[3], leaf[4])})
        else:
            path = [*path[:depth], text]
    if path and (not records or records[-1]["row"] != number):
        faults.add(number, f": the branch {quoted(line)} has no leaf.")
    return _finish(lines, records, notes, faults)


def _read_apriori(lines: list[str], _: ReadOptions) -> Reading:
    records, faults, lifts = [], Faults(), []
    for number, line in enumerate(lines, 1):
        if rule := APRIORI_RULE.fullmatch(line.strip()):
            left, right = (re.sub(r"(=[^=]*?) (?=[^ =]+=)", r"\1 AND ", side) for side in (rule[1], rule[3]))
            record = {"rule": f"{left} => {right}", "class": right, "r": float(rule[4]), "n": float(rule[2])}
            records.append({"row": number, **record})
            lift = re.search(rf"lift:\(({NUMBER})\)", rule[5])
            lifts.append(float(lift[1]) or None if lift else None)
        elif "==>" in line or re.match(r"\s*\d+\. \S+=", line):
            faults.add(number, f" is not an Apriori rule: {quoted(line.strip())}.")
    reading = Reading.of(records, ["From 'A n ==> C r'."], faults=faults)
    if not any(lifts):
        reading.notes.append(f"This version prints no lift. {NO_PRIOR}")
        return reading
    table = reading.table.assign(lift=lifts).astype({"lift": float})
    share = (table["r"] / table["n"] / table["lift"]).groupby(table["class"]).transform("mean")
    reading.table = with_share(reading.table, share)
    reading.notes.append("P(C) = (r/n)/lift, averaged over a class's rules. Lift is rounded, so P(C) is approximate.")
    return reading


JRIP = Printed("Weka JRip output", sign(rf"^ *JRIP rules|^ *\(.*\) => [^=\n]+=.+{COUNTS} *$"), _read_jrip)
PART = Printed("Weka PART output", sign(r"^ *PART decision list|^Number of Rules  : "), _read_part)
J48 = Printed("Weka J48 output", sign(rf"^ *J48 (un)?pruned tree|^ *\|   [^-|\n].*: .+{COUNTS} *$"), _read_j48)
APRIORI = Printed("Weka Apriori output", sign(r"^ *\d+\. .+ \d+ ==> .+ \d+ +<?conf:"), _read_apriori)
