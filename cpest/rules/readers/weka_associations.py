"""Weka's association rules: Apriori and FPGrowth."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from cpest.common.errors import quoted
from cpest.rules.readers.counts import NO_PRIOR, with_share
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.structure import ITEMSET
from cpest.rules.readers.tool import NUMBER, Printed
from cpest.tables.faults import Faults

APRIORI_RULE = re.compile(r"\d+\. (.+) (\d{1,15}) ==> (.+) (\d{1,15}) +(<? ?conf:.*)")
FP_GROWTH_RULE = re.compile(r"\d+\. \[(.+)\]: (\d{1,15}) ==> \[(.+)\]: (\d{1,15}) +(<? ?conf:.*)")
ITEM_START = re.compile(r"(?<![<>=!])=")  # The sign after an attribute's name, and not one inside "<=50K".


def _read_apriori(lines: list[str], _: ReadOptions) -> Reading:
    rules, faults = _match_rules(lines, APRIORI_RULE)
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
    rules, faults = _match_rules(lines, FP_GROWTH_RULE)
    sides = [re.sub(r", (?=[^=]+=)", " AND ", side) for rule in rules.values() for side in (rule[1], rule[3])]
    return _reading(rules, sides[::2], sides[1::2], faults)


def _match_rules(lines: list[str], pattern: re.Pattern[str]) -> tuple[dict[int, re.Match[str]], Faults]:
    rules, faults = {}, Faults()
    for number, line in enumerate(lines, 1):
        if rule := pattern.fullmatch(line.strip()):
            rules[number] = rule
        elif "==>" in line or re.match(r"\s*\d+\. \S+=", line):
            faults.add(number, f" is not a whole association rule: {quoted(line.strip())}.")
    return rules, faults


def _reading(rules: dict[int, re.Match[str]], lefts: list[str], rights: list[str], faults: Faults) -> Reading:
    records, lifts = [], []
    for (number, rule), left, right in zip(rules.items(), lefts, rights, strict=True):
        counts = {"r": float(rule[4]), "n": float(rule[2])}
        records.append({"row": number, "rule": f"{left} => {right}", "class": right, **counts, ITEMSET: "yes"})
        lift = re.search(rf"lift:\(({NUMBER})\)", rule[5])
        lifts.append(float(lift[1]) if lift else 0.0)
    reading = Reading.of(records, faults, notes=["From 'A n ==> C r'."])
    if not any(lifts):
        reading.notes.append(f"This version prints no lift. {NO_PRIOR}")
        return reading
    table = reading.table.assign(lift=pd.Series(lifts).replace(0, np.nan))
    share = (table["r"] / table["n"] / table["lift"]).groupby(table["class"]).transform("mean")
    reading.table = with_share(reading.table, share)
    reading.notes.append("P(C) = (r/n)/lift, averaged over a class's rules. Lift is rounded, so P(C) is approximate.")
    return reading


BINS = "Weka rounds the ends of its bins to 6 decimals."
FP_GROWTH = Printed(
    name="Weka FPGrowth output", tool="Weka", sign=r"\d+\. \[.+\]: \d+ ==> \[", once="conf:", read=_read_fp_growth
)
APRIORI = Printed(
    name="Weka Apriori output",
    tool="Weka",
    sign=r"(?:^| )\d+\. .+ \d+ ==> .+ \d+ +<? ?conf:",
    once="conf:",
    read=_read_apriori,
    rounding=BINS,
)
