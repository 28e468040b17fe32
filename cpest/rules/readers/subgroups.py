"""Rules that come with the size of their class: RuleKit's print, and pysubgroup's table for a binary target."""

import re

import numpy as np
import pandas as pd

from cpest.common.arrays import ratio
from cpest.common.errors import quoted
from cpest.rules.readers.counts import with_share
from cpest.rules.readers.reading import NUMBER, Printed, Reading, ReadOptions, Tabular
from cpest.tables.cells import Cells
from cpest.tables.decimals import read_numbers
from cpest.tables.faults import Faults

RULE = re.compile(r"(?:r\d+: *)?(IF .*THEN (.+?) = \{(.*?)\})(.*)")
STATISTIC = re.compile(rf"\b([pnPN]) ?= ?({NUMBER})(?=[,)])")
COUNTS = {"r": "positives_sg", "n": "size_sg", "total": "size_dataset", "class_total": "positives_dataset"}
HOW = "r = positives_sg, n = size_sg, and P(C) = positives_dataset/size_dataset. The file does not name the class."


def _read_rulekit(lines: list[str], _: ReadOptions) -> Reading:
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


def _read_pysubgroup(cells: Cells, options: ReadOptions) -> Reading:
    table = pd.DataFrame({"rule": cells["subgroup"]})
    if not cells.has(*COUNTS.values()):
        return Reading(table, cells.rows)
    headers = {role: str(cells.find(name)) for role, name in COUNTS.items()}
    numbers = read_numbers(cells, headers.values(), [], options.table.decimal)
    table = table.assign(**{role: numbers[name] for role, name in headers.items()})
    share = ratio(table["class_total"], table["total"], np.nan)
    return Reading(with_share(table, share), cells.rows, [HOW], headers=headers)


RULEKIT = Printed(
    name="RuleKit rules",
    tool="RuleKit",
    sign=r"^ *(r\d+: *)?IF .*THEN .+ = \{.*\}",
    once=" THEN ",
    read=_read_rulekit,
    advice="Print each rule with print(rule, rule.stats).",
    rounding="RuleKit rounds thresholds to 2 decimals or 2 digits.",
)
PYSUBGROUP = Tabular(
    name="a pysubgroup result",
    tool="pysubgroup",
    columns=("subgroup", "quality", *COUNTS.values()),
    fits=lambda cells: cells.has("subgroup", "size_sg") or cells.has("subgroup", "quality"),
    read=_read_pysubgroup,
    advice="Use a BinaryTarget, and save result.to_dataframe() with all its statistics.",
    rounding="pysubgroup rounds the ends of its bins to 2 decimals: scale small numbers up before the search.",
)
