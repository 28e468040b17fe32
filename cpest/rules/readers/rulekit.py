"""RuleKit's printed rules."""

import re

from cpest.common.errors import quoted
from cpest.rules.readers.counts import with_share
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.tool import NUMBER, Printed
from cpest.tables.faults import Faults

RULE = re.compile(r"(?:r\d+: *)?(IF .*THEN (.+?) = \{(.*?)\})(.*)")
STATISTIC = re.compile(rf"\b([pnPN]) ?= ?({NUMBER})(?=[,)])")


def _read(lines: list[str], _: ReadOptions) -> Reading:
    records, faults, target = [], Faults(), None
    has_counts = any(STATISTIC.search(line.rpartition("}")[2]) for line in lines)
    for number, line in enumerate(lines, 1):
        rule = RULE.fullmatch(line.strip())
        statistics = {name: float(value) for name, value in STATISTIC.findall(rule[4])} if rule else {}
        if not rule or (has_counts and len(statistics) < 4):
            if re.match(r"\s*(r\d+: *)?IF", line):
                faults.add(number, f" is not a whole rule with p, n, P and N: {quoted(line.strip())}.")
            continue
        record = {"row": number, "rule": rule[1], "class": rule[3]}
        if has_counts:
            record |= {"r": statistics["p"], "n": statistics["p"] + statistics["n"]}
            record |= {"total": statistics["P"] + statistics["N"], "class_total": statistics["P"]}
        records.append(record)
        target = rule[2]
    reading = Reading.of(records, faults, target=target)
    if reading.has_counts:
        reading.table = with_share(reading.table, reading.table["class_total"] / reading.table["total"])
        reading.notes.append("RuleKit's n and N count negatives, so r = p, n = p + n, and P(C) = P/(P + N).")
    return reading


RULES = Printed(
    name="RuleKit rules",
    tool="RuleKit",
    sign=r"^ *(r\d+: *)?IF .*THEN .+ = \{.*\}",
    once=" THEN ",
    read=_read,
    advice="Print each rule with print(rule, rule.stats).",
    rounding="RuleKit rounds thresholds to 2 decimals or 2 digits.",
)
