"""Association rules as they are printed: by Weka's Apriori and FPGrowth, by SPMF, and by arules' inspect()."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cpest.common.errors import quoted
from cpest.rules.readers import associations
from cpest.rules.readers.counts import NO_PRIOR, with_lifts
from cpest.rules.readers.reading import NUMBER, Printed, Reading, ReadOptions, Record, match_lines
from cpest.rules.readers.structure import ITEMSET
from cpest.tables.cells import Cells
from cpest.tables.faults import Faults

APRIORI_RULE = r"\d+\. (.+) (\d{1,15}) ==> (.+) (\d{1,15}) +(<? ?conf:.*)"
FP_GROWTH_RULE = r"\d+\. \[(.+)\]: (\d{1,15}) ==> \[(.+)\]: (\d{1,15}) +(<? ?conf:.*)"
WEKA_SIGN = r"==>|^\d+\. \S+="
SPMF_RULE = rf"(.*==>(.*?))#SUP: *(\d{{1,15}}) .*?#CONF: *(?=[0.]*[1-9])({NUMBER})(?: .*?#LIFT: *({NUMBER}))?(?: .*)?"
ITEM_START = re.compile(r"(?<![<>=!])=")  # The sign after an attribute's name, and not one inside "<=50K".
MEASURES = ("support", "confidence", "coverage", "lift", "count")
LABEL = re.compile(r"\s*\[(\d+)\]")
OLD_LABEL = re.compile(r"\s*(\d+)(?= )")  # Versions before 1.5 printed 1 for [1].
FIGURE = re.compile(r"[-+.\de]+|NA|NaN|-?Inf")


def _read_apriori(lines: list[str], _: ReadOptions) -> Reading:
    rules, faults = match_lines(lines, APRIORI_RULE, WEKA_SIGN, "a whole association rule")
    pieces = [ITEM_START.split(side) for rule in rules.values() for side in (rule[1], rule[3])]
    names = {side[0] for side in pieces}
    values = {side[-1] for side in pieces}
    sides = [_join_items(side, names, values) for side in pieces]
    return _reading(rules, sides[::2], sides[1::2], faults)


def _join_items(pieces: list[str], names: Collection[str], values: Collection[str]) -> str:
    """Put AND between items that only a space parts, though names and values may hold spaces too.

    In "risk=low age group=young" the piece "low age group" is a value and then a name. It is cut where that leaves
    a name that starts some side of a rule, or a value that ends one; failing that, at its last space.
    """
    joined = []
    for piece in pieces[1:-1]:
        cuts = [(piece[: space.start()], piece[space.end() :]) for space in re.finditer(" ", piece)]
        if cuts:
            value, name = max(reversed(cuts), key=lambda cut: (cut[0] in values) + (cut[1] in names))
            piece = f"{value} AND {name}"
        joined.append(piece)
    return "=".join([pieces[0], *joined, *pieces[1:][-1:]])


def _read_fp_growth(lines: list[str], _: ReadOptions) -> Reading:
    rules, faults = match_lines(lines, FP_GROWTH_RULE, WEKA_SIGN, "a whole association rule")
    sides = [re.sub(r", (?=[^=]+=)", " AND ", side) for rule in rules.values() for side in (rule[1], rule[3])]
    return _reading(rules, sides[::2], sides[1::2], faults)


def _reading(rules: dict[int, re.Match[str]], lefts: list[str], rights: list[str], faults: Faults) -> Reading:
    records, lifts = [], []
    for (number, rule), left, right in zip(rules.items(), lefts, rights, strict=True):
        counts = {"r": float(rule[4]), "n": float(rule[2])}
        records.append({"row": number, "rule": f"{left} => {right}", "class": right, **counts, ITEMSET: "yes"})
        lift = re.search(rf"lift:\(({NUMBER})\)", rule[5])
        lifts.append(float(lift[1]) if lift else 0.0)
    return _with_lifts(records, lifts, faults, "From 'A n ==> C r'.")


def _read_spmf(lines: list[str], _: ReadOptions) -> Reading:
    lines = [re.sub(r"(#(?:CONF|LIFT): *\d+),", r"\1.", line) for line in lines]  # Decimal commas.
    rules, faults = match_lines(lines, SPMF_RULE, r"==>|#SUP|^\d[\d =]*$", "a rule with #SUP and a positive #CONF")
    records, how = [], "r = #SUP and n = #SUP/#CONF."
    for row, rule in rules.items():
        r, n = float(rule[3]), float(rule[3]) / max(float(rule[4]), 1e-300)
        if abs(n - round(n, 0)) > 1e-6 * n:
            how = "r = #SUP and n = #SUP/#CONF, which is rounded, so a large n may be a little off."
        text = " ".join(rule[1].split())
        records.append({"row": row, "rule": text, "class": rule[2].strip(), "r": r, "n": round(n, 0)})
    return _with_lifts(records, [float(rule[5] or 0) for rule in rules.values()], faults, how)


def _with_lifts(records: list[Record], lifts: list[float], faults: Faults, how: str) -> Reading:
    reading = Reading.of(records, faults, notes=[how, f"No lift is printed. {NO_PRIOR}"])
    if any(lifts):
        reading.table = with_lifts(reading.table, reading.table["r"] / reading.table["n"], lifts)
        reading.notes[1] = "P(C) = (r/n)/lift, averaged over a class's rules. Where lift is rounded, it is approximate."
    return reading


@dataclass
class _PrintedRule:
    row: int
    text: str = ""
    measures: dict[str, str] = field(default_factory=dict)

    def add(self, words: list[str], header: list[str]) -> None:
        """Take in one more of the rule's lines: some of its text, the figures under the header, or both."""
        figures = words[len(words) - len(header) :]
        if len(words) >= len(header) and all(FIGURE.fullmatch(figure) for figure in figures):
            self.measures.update(zip(header, figures, strict=True))
            words = words[: len(words) - len(header)]
        separator = "" if self.text.endswith(",") else " "
        self.text = f"{self.text}{separator}{' '.join(words)}".strip()


def _gather(lines: list[str]) -> dict[str, _PrintedRule]:
    """Gather each rule's lines by its label. R prints the columns in blocks, and a rule on several lines."""
    label_pattern = LABEL if any(LABEL.match(line) for line in lines) else OLD_LABEL
    rules: dict[str, _PrintedRule] = {}
    header: list[str] = []
    rule, margin = None, 0
    for number, line in enumerate(lines, 1):
        label = label_pattern.match(line)
        if label and label_pattern is OLD_LABEL and label.start(1) >= margin:
            label = None  # An item that starts with a number.
        words = line[label.end() if label else 0 :].split()
        if not label and set(words) & {"lhs", "rhs", *MEASURES} and not set(line) & set("{},>"):
            header = [word for word in words if word not in ("lhs", "rhs")]
            rule, margin = None, max(len(line) - len(line.lstrip()), 1)
            continue
        if label and margin:
            rule = rules.setdefault(label[1], _PrintedRule(number))
        if rule and words and not line.startswith(">"):
            rule.add(words, header)
    return rules


def _read_inspect(lines: list[str], options: ReadOptions) -> Reading:
    rules = _gather(lines)
    printed = {measure for rule in rules.values() for measure in rule.measures if measure in MEASURES}
    whole, faults = [], Faults()
    for label, rule in rules.items():
        is_one_rule = re.fullmatch(r"\{.*\} => \{.*\}", rule.text) and rule.text.count("} => {") == 1
        if is_one_rule and printed <= set(rule.measures):
            whole.append(rule)
        else:
            faults.add(rule.row, f": rule [{label}] is incomplete: {quoted(rule.text)}.")
    if not whole:
        return Reading.of([], faults)
    frame = pd.DataFrame([{"rules": rule.text, **rule.measures} for rule in whole], dtype=str).fillna("")
    return associations.read_associations(Cells(frame, np.array([rule.row for rule in whole]), faults=faults), options)


SPMF = Printed(name="SPMF association rules", tool="SPMF", sign=r"==>.*#SUP:", once="#SUP:", read=_read_spmf)
FP_GROWTH = Printed(
    name="Weka FPGrowth output", tool="Weka", sign=r"\d+\. \[.+\]: \d+ ==> \[", once="conf:", read=_read_fp_growth
)
APRIORI = Printed(
    name="Weka Apriori output",
    tool="Weka",
    sign=r"(?:^| )\d+\. .+ \d+ ==> .+ \d+ +<? ?conf:",
    once="conf:",
    read=_read_apriori,
    rounding="Weka rounds the ends of its bins to 6 decimals.",
)
INSPECT = Printed(
    name="the output of arules' inspect()",
    tool="arules",
    sign=r"^ *lhs\b[^\n]*\s(?:\s*\[\d+\]|(?<=\n)\s*\d+) +\{",
    once=r"\} +=> \{",
    read=_read_inspect,
    advice=associations.ARULES.advice,
    rounding=associations.ARULES.rounding,
)
