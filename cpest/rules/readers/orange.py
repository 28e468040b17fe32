"""Orange's CN2 rules, printed with their class distributions or as the rule viewer's report."""

import html
import re
from itertools import permutations

import numpy as np

from cpest.common.arrays import Floats
from cpest.common.errors import InputError, listed, quoted
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.tool import AFTER_EARLIER, NO_PRIOR, NUMBER, Printed, sign, with_class_totals
from cpest.tables.faults import Faults

RULE = re.compile(rf"(IF .+ THEN ([^=]+)=(.+?))(?:\s+\[\s*({NUMBER}(?:[,\s]+{NUMBER})*)\s*\])?")
ADVICE = "Print each rule with print(rule, rule.curr_class_dist.tolist()), or save the CN2 Rule Viewer's report."


def _read_rules(lines: list[str], request: ReadOptions) -> Reading:
    records, faults, target = [], Faults(), None
    spreads: list[list[float]] = []
    for number, line in enumerate(lines, 1):
        if rule := RULE.fullmatch(line.strip()):
            spread = [float(count) for count in re.findall(NUMBER, rule[4] or "")]
            if not spreads or len(spread) == len(spreads[0]):
                records.append({"row": number, "rule": rule[1], "class": rule[3].strip()})
                spreads.append(spread)
                target = rule[2]
                continue
        if line.lstrip().startswith("IF"):
            faults.add(number, f" is not a whole rule like the others: {quoted(line.strip())}.")
    reading = Reading.of(records, [], faults=faults, ordered=True, target=target)
    if not any(spreads) or not request.counts:
        return reading
    counts, table = np.array(spreads), reading.table
    default = table.index[table["rule"].str.startswith("IF TRUE ")][-1:]
    place, how = _class_order(list(table["class"]), counts, list(default))
    table = table.assign(r=counts[table.index, table["class"].map(place)], n=counts.sum(axis=1))
    reading.notes = ["n is the sum of a rule's class distribution, and r its entry for the rule's class.", how]
    if len(default) and table["n"][default[0]] == table["n"].max():
        whole = counts[default[0]]
        totals = {name: whole[column] for name, column in place.items()}
        table = with_class_totals(table, totals | {"\0others": whole.sum() - sum(totals.values())})
        reading.notes.append("The default rule shows the whole training set, which gives N and P(C).")
    else:
        reading.notes.append(f"No default rule shows the whole training set. {NO_PRIOR}")
    reading.notes.append(f"If the list is ordered, as CN2's is by default: {AFTER_EARLIER.lower()}")
    reading.table = table
    return reading


def _class_order(classes: list[str], counts: Floats, default: list[int]) -> tuple[dict[str, int], str]:
    """Each class's place in a distribution: by sorted name, unless the default rule or a missing class rules it out."""
    names, width = sorted(set(classes)), counts.shape[1]
    if len(names) > width:
        raise InputError(f"The rules name {len(names)} classes ({listed(names)}), but a distribution has {width}.")
    largest = counts == counts.max(axis=1, keepdims=True)
    votes = np.array([largest[[each == name for each in classes]].sum(axis=0) for name in names])

    def fits(order: tuple[int, ...]) -> bool:
        return all(largest[rule, order[names.index(classes[rule])]] for rule in default)

    in_order = tuple(range(width))
    if len(names) == width and fits(in_order):
        check = "the default rule agrees" if default else "there is no default rule to check it against"
        return dict(zip(names, in_order, strict=True)), (
            f"Orange does not print its class order. It is taken to be sorted ({listed(names)}); {check}."
        )
    orders = [order for order in permutations(range(width), len(names)) if fits(order)] if width <= 8 else []
    agreed = [votes[range(len(names)), order].sum() for order in orders]
    if not orders or agreed.count(max(agreed)) > 1:
        raise InputError(f"The order of the classes {listed(names)} in the distributions cannot be told.", "data")
    place = dict(zip(names, orders[agreed.index(max(agreed))], strict=True))
    return place, (
        "Orange does not print its class order, and the sorted names do not fit the distributions or the default "
        f"rule. The order {listed(sorted(place, key=place.__getitem__))} is inferred from the majorities: check it."
    )


def _read_report(lines: list[str], request: ReadOptions) -> Reading:
    rules = []
    for row in re.split("<tr[^>]*>", " ".join(lines))[1:]:
        cells = [html.unescape(cell).strip() for cell in re.findall("<td[^>]*>(.*?)</td>", row)]
        if "→" in cells[1:]:
            before, _, outcome, spread, *_ = [*cells[cells.index("→", 1) - 1 :], "", ""]
            rules.append(f"IF {before} THEN {outcome}  {spread}")
    return _read_rules(rules, request)


RULES = Printed(
    "Orange CN2 rules", sign(r"^ *IF (?:TRUE|.*(?:==|!=|\S[<>]=\S).*) THEN [^=\s][^=\n]*(?<! )=\S"), _read_rules, ADVICE
)
REPORT = Printed("an Orange CN2 report", sign(r"<th[^>]*>IF conditions</th>"), _read_report, ADVICE)
