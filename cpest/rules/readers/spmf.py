"""SPMF's association rules."""

import re

from cpest.common.errors import quoted
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.tool import NO_PRIOR, NUMBER, Printed, sign, with_share
from cpest.tables.faults import Faults

RULE = re.compile(rf"(.*==>(.*?))#SUP: *(\d{{1,15}}) .*?#CONF: *({NUMBER})(?: .*?#LIFT: *({NUMBER}))?(?: .*)?")


def _read(lines: list[str], _: ReadOptions) -> Reading:
    records, shares, faults, rounded = [], [], Faults(), False
    for number, line in enumerate(lines, 1):
        rule = RULE.fullmatch(re.sub(r"(#(?:CONF|LIFT): *\d+),", r"\1.", line.strip()))
        if rule and float(rule[4]) > 0:
            r, confidence, lift = float(rule[3]), float(rule[4]), float(rule[5] or 0)
            n = round(r / confidence, 0)
            rounded |= abs(r / confidence - n) > 1e-6 * n
            records.append({"row": number, "rule": " ".join(rule[1].split()), "class": rule[2].strip(), "r": r, "n": n})
            shares.append(round(confidence / lift, 14) if lift else float("nan"))
        elif line.strip() and (records or "==>" in line):
            faults.add(number, f" is not a rule with #SUP and a positive #CONF: {quoted(line.strip())}.")
    reading = Reading.of(records, ["r = #SUP and n = #SUP/#CONF."], faults=faults)
    reading.table = with_share(reading.table, shares)
    reading.notes.append("P(C) = #CONF/#LIFT." if reading.table["prior"].notna().any() else NO_PRIOR)
    reading.notes += ["#CONF is rounded, so a large n may be a little off."] * rounded
    return reading


RULES = Printed("SPMF association rules", sign(r"==>.*#SUP:"), _read)
