"""Any table of support and confidence: arules, mlxtend, Spark, tidyrules, efficient-apriori and others like them."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats, ratio
from cpest.common.errors import InputError, plain
from cpest.rules.readers import supports
from cpest.rules.readers.counts import NO_PRIOR, with_lifts, with_share
from cpest.rules.readers.reading import Printed, Reading, ReadOptions, Tabular, match_lines
from cpest.tables.cells import Cells
from cpest.tables.decimals import read_numbers

WHOLE = ("rules", "rule")
LEFT = ("antecedents", "antecedent", "antecedants", "lhs", "premise", "premises", "left hand side", "items_base")
RIGHT = ("consequents", "consequent", "rhs", "conclusion", "consequence", "right hand side", "items_add")
MEASURES = {
    "support": ("rule support", "support", "supp", "sup"),
    "confidence": ("confidence", "conf"),
    "coverage": ("coverage", "antecedent support", "lhs.support", "covr"),
    "class_support": ("consequent support", "rhs.support"),
    "lift": ("lift",),
    "count": ("count", "support count"),
}
COLUMNS = (*WHOLE, *LEFT, *RIGHT, *(name for names in MEASURES.values() for name in names))
SET = re.compile(r"[({\[](.*)[)}\]]", re.DOTALL)
QUOTED_ITEM = re.compile(r""""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'""")
EFFICIENT_RULE = r"(\{.*\}) -> (\{.*\}) \(conf: ([\d.]+), supp: ([\d.]+), lift: ([\d.]+).*\)"


def read_associations(cells: Cells, options: ReadOptions, meanings: tuple[str, ...] = (supports.RIGHT,)) -> Reading:
    """Read the rules, and their counts if the measures give them. `meanings` are as in `supports.to_counts`."""
    reading = Reading(rule_texts(cells), cells.rows, faults=cells.faults)
    is_cut = reading.table["rule"].str.contains(r"\.\.\.(?:\}| =>|$)")
    if is_cut.any():
        reading.source_notes.append(f"Some rules were printed cut short, the first in row {cells.rows[is_cut][0]}.")
    headers = _measure_headers(cells)
    reading.headers["r"] = headers.get("count") or headers.get("support", "r")
    reading.headers["n"] = headers.get("coverage") or headers.get("confidence", "n")
    try:
        measures = _measures(cells, headers, options)
        if any(pair <= set(measures) for pair in supports.ENOUGH):
            _add_counts(reading, measures, options.total, meanings)
    except InputError as error:
        reading.why_no_counts = error
    return reading


def rule_texts(cells: Cells) -> pd.DataFrame:
    """Give the columns `rule` and `class`, from a rule's two sides or from its whole text."""
    left, right = cells.find(*LEFT), cells.find(*RIGHT)
    if not left or not right:
        text = cells[str(cells.find(*WHOLE))]
        head = text.str.replace(r"^.*(?:=>|->|→)\s*\{?|\}$", "", regex=True)
        return pd.DataFrame({"rule": text, "class": head.where(text.str.contains("=>|->|→"), "")})
    if (
        cells[left].str.contains(r" (?:[<>]=?|==|%in%|&|and|AND) ").any()
        and not cells[right].str.match(r"(?:frozenset)?[({\[]").any()
    ):
        return pd.DataFrame({"rule": cells[left] + " => " + cells[right], "class": cells[right]})
    body, head = cells[left].map(_items), cells[right].map(_items)
    return pd.DataFrame({"rule": "{" + body + "} => {" + head + "}", "class": head})


def _items(cell: str) -> str:
    """List the items of a set as Python, R or Spark print it. The cell is only ever matched, never evaluated."""
    cell = re.sub(r"^(?:frozen)?set\((.*)\)$", r"\1", cell, flags=re.DOTALL)
    items = SET.fullmatch(cell)
    if not items:
        return cell
    in_quotes = ["".join(groups) for groups in QUOTED_ITEM.findall(items[1])]
    if in_quotes and items[1].startswith(("'", '"', "np.", "u'")):
        return ", ".join(sorted(re.sub(r"\\(.)", r"\1", item) for item in in_quotes))
    if re.fullmatch(r"(?:(?:np\.\w+\()?\d+\)?(?:, |$))+", items[1]):
        return ", ".join(sorted(re.findall(r"\b\d+", items[1])))
    return items[1].rstrip(",")


def _measure_headers(cells: Cells) -> dict[str, str]:
    headers = {measure: header for measure, names in MEASURES.items() if (header := cells.find(*names))}
    if cells.has("rule support", "support"):  # As in SPSS Modeler, where the plain support is that of the conditions.
        headers["coverage"] = str(cells.find("support"))
    return headers


def _measures(cells: Cells, headers: dict[str, str], options: ReadOptions) -> dict[str, Floats]:
    """Read the measures that are not left empty. A row whose confidence is past 1 is a fault, and gives none."""
    counts = [header for measure, header in headers.items() if measure == "count"]
    shares = [header for measure, header in headers.items() if measure != "count"]
    numbers = read_numbers(cells, counts, shares, options.table.decimal)
    measures = {measure: numbers[header] for measure, header in headers.items()}
    confidence = measures.get("confidence", np.zeros(len(cells.rows)))
    is_bad = confidence > 1
    if is_bad.mean() > 0.5:
        raise InputError(
            f"Column {headers['confidence']}: {plain(confidence[is_bad][0])} and most others are outside [0, 1]. "
            "Write percentages with a % sign, in the cells or in the header."
        )
    header = headers.get("confidence", "")
    cells.faults.flag(cells.rows, is_bad, header, lambda place: f"{plain(confidence[place])} is outside [0, 1]")
    return {name: np.where(is_bad, np.nan, values) for name, values in measures.items() if not np.isnan(values).all()}


def _add_counts(reading: Reading, measures: dict[str, Floats], total: float | None, meanings: tuple[str, ...]) -> None:
    counts = supports.to_counts(measures, total, meanings)
    table = reading.table.assign(r=counts.r, n=counts.n)
    if not np.isnan(counts.total):
        table["total"] = counts.total
    reading.notes += counts.notes
    if "class_support" in measures:
        table = with_share(table, measures["class_support"])
        reading.notes.append("P(C) = consequent support.")
    elif "lift" in measures:
        confidence = measures.get("confidence", ratio(counts.r, counts.n, np.nan))
        table = with_lifts(table, confidence, measures["lift"], "median")
        reading.notes.append("P(C) = confidence/lift, and is no more exact than they are.")
    else:
        reading.notes.append(NO_PRIOR)
    reading.table = table


def has_sides(cells: Cells) -> bool:
    return bool(cells.find(*LEFT) and cells.find(*RIGHT))


def _is_association_table(cells: Cells) -> bool:
    has_measures = cells.find(*MEASURES["confidence"]) and cells.find(*MEASURES["support"], *MEASURES["count"])
    return bool(has_measures and (has_sides(cells) or cells.find(*WHOLE)))


def _is_arules(cells: Cells) -> bool:
    if not cells.has("rules") and not cells.has("lhs", "rhs"):
        return False
    return bool(cells[str(cells.find("rules", "rhs"))].str.endswith("}").any())


def _is_tidyrules(cells: Cells) -> bool:
    return cells.has("LHS", "RHS") and bool(cells.find("rule_number", "rule_nbr") or {"id", "LHS"} <= set(cells.frame))


def _read_efficient_apriori(lines: list[str], options: ReadOptions) -> Reading:
    rules, faults = match_lines(lines, EFFICIENT_RULE, r"->|^\{", "a rule with conf, supp and lift")
    if not rules:
        return Reading.of([], faults)
    frame = pd.DataFrame(map(re.Match.groups, rules.values()), columns=["lhs", "rhs", "conf", "supp", "lift"])
    return read_associations(Cells(frame, np.array(list(rules)), faults=faults), options)


ANY = Tabular(
    name="a table of support and confidence",
    tool="any table of support and confidence",
    columns=COLUMNS,
    fits=_is_association_table,
    read=read_associations,
    advice="Keep the columns for the support, the confidence and the lift.",
)
ARULES = replace(
    ANY,
    name="arules association rules",
    tool="arules",
    fits=_is_arules,
    advice="Keep the columns support, confidence, lift and count.",
    rounding="arules rounds the ends of its bins to 3 digits: call discretize() with dig.lab = 10.",
)
MLXTEND = replace(
    ANY,
    name="mlxtend association rules",
    tool="mlxtend",
    fits=lambda cells: cells.has("antecedents", "consequents"),
    advice=f"{ANY.advice} Leave support_only off.",
)
OLD_MLXTEND = replace(
    MLXTEND,
    fits=lambda cells: cells.has("antecedants", "consequents"),
    read=partial(read_associations, meanings=(supports.RIGHT, supports.COVERED)),  # Early versions meant the latter.
)
TIDYRULES = replace(
    ANY,
    name="a tidyrules table",
    tool="tidyrules",
    fits=_is_tidyrules,
    read=partial(read_associations, meanings=(supports.LAPLACE, supports.COVERED)),
)
EFFICIENT_APRIORI = Printed(
    name="efficient-apriori rules",
    tool="efficient-apriori",
    sign=r"\} -> \{.*\} \(conf: ",
    once=r"\(conf: ",
    read=_read_efficient_apriori,
)
SHORTENED = Printed(
    name="a table of association rules from which pandas left columns out",
    sign=r"^ +anteced[ae]nts (?!.*confidence).* \.\.\. ",
    advice="Save it with rules.to_csv('rules.csv'), or print rules.to_string().",
)
