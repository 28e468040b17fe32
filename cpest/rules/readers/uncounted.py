"""Rules that come without counts: typed by hand, or from tools that print none."""

import re

import numpy as np
import pandas as pd

from cpest.common.errors import counted, quoted
from cpest.rules.readers.reading import Format, Printed, Reading, ReadOptions, Tabular
from cpest.tables.cells import Cells
from cpest.tables.faults import Faults

ARROW = re.compile(r"=>|->|→|^if .+ then ", re.IGNORECASE)
COMPARISON = re.compile(r"[<=>≤≥≠]| in ")
TYPED = Format("a list of rules as text", advice="Count it on data.")


def typed_rules(lines: list[str]) -> dict[int, str]:
    """Number the lines that are neither blank nor comments."""
    return {number: line for number, line in enumerate(map(str.strip, lines), 1) if line and line[0] != "#"}


def looks_typed(lines: list[str], needs_arrow: bool) -> bool:
    """Say whether at least half of the lines are rules. Rules without an arrow name no class."""
    rules = list(typed_rules(lines).values())
    if rules and re.match(r"(?:strict )?(?:di)?graph\b.*\{", rules[0]):  # Its arrows are edges.
        return False
    if any(ARROW.search(rule) for rule in rules):
        return 2 * sum(bool(ARROW.search(rule) or COMPARISON.search(rule)) for rule in rules) >= len(rules)
    return not needs_arrow and bool(rules) and all(COMPARISON.search(rule) for rule in rules)


def read_typed(rules: dict[int, str]) -> Reading:
    """Take each text as one rule."""
    table = pd.DataFrame({"rule": list(rules.values())}, dtype=str)
    return Reading(table, np.array(list(rules), dtype=int), format=TYPED, typed=True)


def _read_wittgenstein(lines: list[str], _: ReadOptions) -> Reading:
    records, faults = [], Faults()
    for number, line in enumerate(lines, 1):
        for part in re.split(r"(?<=\]) ?V ?", line.strip()):
            if rule := re.fullmatch(r"\[\[?(.+?)\]\]?", part):
                records.append({"row": number, "rule": re.sub(r" ?\^ ?", " AND ", rule[1])})
            elif part:
                faults.add(number, f" is not a rule in brackets: {quoted(part)}.")
    return Reading.of(records, faults)


def _is_imodels(cells: Cells) -> bool:
    return (cells.has("rule", "prediction") and cells.frame.shape[1] == 2) or cells.has("rule", "coef", "support")


def _read_imodels(cells: Cells, _: ReadOptions) -> Reading:
    is_rule = (cells["type"] != "linear").to_numpy() if cells.has("type") else np.ones(len(cells.rows), bool)
    reading = Reading(pd.DataFrame({"rule": cells["rule"][is_rule].reset_index(drop=True)}), cells.rows[is_rule])
    if not is_rule.all():
        reading.source_notes.append(f"Left out {counted(int((~is_rule).sum()), 'linear term')}: they are no rules.")
    return reading


WITTGENSTEIN = Printed(
    name="a wittgenstein rule set",
    tool="wittgenstein",
    sign=r"^ *\[\[[^\[\]\n]+=[^\n]*\]( ?V|\])",
    read=_read_wittgenstein,
    advice="wittgenstein prints none: take len(rule.covers(X)) on all rows for n, and on the positive rows for r.",
    rounding="wittgenstein rounds the ends of its bins.",
)
IMODELS = Tabular(
    name="imodels rules",
    tool="imodels",
    columns=("prediction", "coef", "importance"),
    fits=_is_imodels,
    read=_read_imodels,
    advice="imodels keeps none: take X.query(rule) for the rows that a rule covers.",
    rounding="imodels rounds thresholds to 5 decimals.",
)
SKOPE_RULES = Printed(
    name="the rules_ of skope-rules",
    sign=r"""^ *\[?\(['"][^\n]*[<=>][^\n]*['"],\s*\((?:np\.\w+\()?[\d.]+""",
    advice="Its precision and recall are averages over trees, and give no counts. Write the rules one on each line, "
    "with print(*(rule for rule, _ in model.rules_), sep='\\n'), and count them on the data with a target.",
)
APYORI = Printed(
    name="apyori's output",
    sign=r"RelationRecord\(items=",
    advice="Save a table with a row for each of a record's ordered_statistics, and the columns antecedents "
    "(items_base), consequents (items_add), support, confidence and lift.",
)
