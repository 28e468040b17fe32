"""SPMF's association rules."""

import math
import re

from cpest.common.errors import quoted
from cpest.rules.readers.counts import NO_PRIOR, with_share
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.tool import NUMBER, Printed
from cpest.tables.faults import Faults

RULE = re.compile(rf"(.*==>(.*?))#SUP: *(\d{{1,15}}) .*?#CONF: *({NUMBER})(?: .*?#LIFT: *({NUMBER}))?(?: .*)?")
DECIMAL_COMMA = re.compile(r"(#(?:CONF|LIFT): *\d+),")


def _read(lines: list[str], _: ReadOptions) -> Reading:
    records, shares, faults, is_rounded = [], [], Faults(), False
    for number, line in enumerate(lines, 1):
        rule = RULE.fullmatch(DECIMAL_COMMA.sub(r"\1.", line.strip()))
        if rule and float(rule[4]) > 0:
            r, confidence, lift = float(rule[3]), float(rule[4]), float(rule[5] or 0)
            n = round(r / confidence, 0)
            is_rounded |= abs(r / confidence - n) > 1e-6 * n
            records.append({"row": number, "rule": " ".join(rule[1].split()), "class": rule[2].strip(), "r": r, "n": n})
            shares.append(round(confidence / lift, 14) if lift else math.nan)
        elif line.strip() and (records or "==>" in line):
            faults.add(number, f" is not a rule with #SUP and a positive #CONF: {quoted(line.strip())}.")
    reading = Reading.of(records, faults, notes=["r = #SUP and n = #SUP/#CONF."])
    reading.table = with_share(reading.table, shares)
    reading.notes.append("P(C) = #CONF/#LIFT." if reading.table["prior"].notna().any() else NO_PRIOR)
    if is_rounded:
        reading.notes.append("#CONF is rounded, so a large n may be a little off.")
    return reading


RULES = Printed(name="SPMF association rules", tool="SPMF", sign=r"==>.*#SUP:", once="#SUP:", read=_read)
