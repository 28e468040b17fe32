"""Rules that come without counts: typed by hand, or from tools that print none."""

import re

import pandas as pd

from cpest.common.errors import counted, quoted
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.tool import Printed, Tabular, sign
from cpest.tables.faults import Faults
from cpest.tables.table import Cells


def _read_typed(lines: list[str], _: ReadOptions) -> Reading:
    numbered = ((number, line.strip()) for number, line in enumerate(lines, 1))
    return Reading.of([{"row": number, "rule": line} for number, line in numbered if line and line[0] != "#"], [])


def _read_wittgenstein(lines: list[str], _: ReadOptions) -> Reading:
    records, faults = [], Faults()
    for number, line in enumerate(lines, 1):
        for part in re.split(r"(?<=\]) V ?", line.strip()):
            if rule := re.fullmatch(r"\[\[?(.+?)\]\]?", part):
                records.append({"row": number, "rule": re.sub(r" ?\^ ?", " AND ", rule[1])})
            elif part:
                faults.add(number, f" is not a rule in brackets: {quoted(part)}.")
    return Reading.of(records, [], faults=faults)


def _read_imodels(cells: Cells, _: ReadOptions) -> Reading:
    is_rule = (cells["type"] != "linear").to_numpy() if cells.has("type") else cells.rows > 0
    notes = [] if is_rule.all() else [f"Left out {counted(int((~is_rule).sum()), 'linear term')}: they are no rules."]
    return Reading(pd.DataFrame({"rule": cells["rule"][is_rule].reset_index(drop=True)}), cells.rows[is_rule], notes)


TYPED = Printed("a list of rules as text", sign(r"(?i)=>|->|→|^ *if .+ then "), _read_typed)
WITTGENSTEIN = Printed(
    "a wittgenstein rule set",
    sign(r"^ *\[\[[^\[\]\n]+=[^\n]*\]( V|\])"),
    _read_wittgenstein,
    "wittgenstein prints none: take len(rule.covers(X)) on all rows for n, and on the positive rows for r.",
)
IMODELS = Tabular(
    "imodels rules",
    ("prediction", "coef", "importance"),
    lambda cells: (
        (cells.has("rule", "prediction") and cells.frame.shape[1] == 2) or cells.has("rule", "coef", "support")
    ),
    _read_imodels,
    "imodels keeps none: take X.query(rule) for the rows that a rule covers.",
)
