"""RuleKit's printed rules."""

import re

from cpest.common.errors import quoted
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.tool import NUMBER, Printed, sign, with_share
from cpest.tables.faults import Faults

RULE = re.compile(r"(?:r\d+: *)?(IF .*THEN (.+?) = \{(.*?)\})(.*)")
STATISTIC = re.compile(rf"\b([pnPN]) ?= ?({NUMBER})(?=[,)])")


def _read(lines: list[str], _: ReadOptions) -> Reading:
    records, faults, target = [], Faults(), None
    counted = any(STATISTIC.search(line.rpartition("}")[2]) for line in lines)
    for number, line in enumerate(lines, 1):
        rule = RULE.fullmatch(line.strip())
        found = {name: float(value) for name, value in STATISTIC.findall(rule[4])} if rule else {}
        if rule and (len(found) == 4 or not counted):
            record, target = {"row": number, "rule": rule[1], "class": rule[3]}, rule[2]
            if counted:
                record |= {"r": found["p"], "n": found["p"] + found["n"]}
                record |= {"total": found["P"] + found["N"], "class_total": found["P"]}
            records.append(record)
        elif re.match(r"\s*(r\d+: *)?IF", line):
            faults.add(number, f" is not a whole rule with p, n, P and N: {quoted(line.strip())}.")
    reading = Reading.of(records, [], faults=faults, target=target)
    if "n" in reading.table:
        reading.table = with_share(reading.table, reading.table["class_total"] / reading.table["total"])
        reading.notes = ["RuleKit's n and N count negatives, so r = p, n = p + n, and P(C) = P/(P + N)."]
    return reading


RULES = Printed(
    "RuleKit rules", sign(r"^ *(r\d+: *)?IF .*THEN .+ = \{.*\}"), _read, "Print each rule with print(rule, rule.stats)."
)
