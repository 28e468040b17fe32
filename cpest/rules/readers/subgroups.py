"""Rules that come with the size of their class: RuleKit's print, and pysubgroup's table for a binary target."""

import re

import numpy as np
import pandas as pd

from cpest.common.arrays import ratio
from cpest.rules.readers.counts import with_share
from cpest.rules.readers.reading import NUMBER, Printed, Reading, ReadOptions, Tabular, match_lines
from cpest.tables.cells import Cells
from cpest.tables.decimals import read_numbers

RULE = r"(?:r\d+: *)?(IF .*THEN (.+?) = \{(.*?)\})"
STATISTIC = re.compile(rf"\b([pnPN]) ?= ?({NUMBER})(?=[,)])")
COUNTS = {"r": "positives_sg", "n": "size_sg", "total": "size_dataset", "class_total": "positives_dataset"}
HOW = "r = positives_sg, n = size_sg, and P(C) = positives_dataset/size_dataset. The file does not name the class."


def _read_rulekit(lines: list[str], _: ReadOptions) -> Reading:
    has_counts = any(STATISTIC.search(line.rpartition("}")[2]) for line in lines)
    statistics = "".join(rf"(?=.*\b{name} ?= ?({NUMBER})[,)])" for name in "pnPN") if has_counts else ""
    rules, faults = match_lines(lines, f"{RULE}{statistics}.*", r"^(r\d+: *)?IF", "a whole rule with p, n, P and N")
    reading = Reading.of([{"row": row, "rule": rule[1], "class": rule[3]} for row, rule in rules.items()], faults)
    reading.target = next((rule[2] for rule in rules.values()), None)
    if has_counts and rules:
        p, n, positives, negatives = np.array([rule.groups()[3:] for rule in rules.values()], float).T
        table = reading.table.assign(r=p, n=p + n, total=positives + negatives, class_total=positives)
        reading.table = with_share(table, table["class_total"] / table["total"])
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
