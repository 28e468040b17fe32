"""Orange's CN2 rules, printed with their class distributions or as the rule viewer's report."""

import html
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from cpest.common.arrays import Bools, Floats
from cpest.common.errors import InputError, listed, quoted
from cpest.rules.readers import counts
from cpest.rules.readers.reading import NUMBER, Printed, Reading, ReadOptions
from cpest.rules.readers.structure import LIST_POSITION
from cpest.tables.faults import Faults

RULE = re.compile(rf"(IF .+ THEN ([^=]+)=(.+?))(?:\s+\[\s*({NUMBER}(?:[,\s]+{NUMBER})*)\s*\])?")
ADVICE = "Print each rule with print(rule, rule.curr_class_dist.tolist()), or save the CN2 Rule Viewer's report."
UNORDERED = "Orange counts an unordered rule without the examples of its class that earlier rules covered."
GIVE_ORDER = "Give the class order as data.domain.class_var.values lists it."


def _read_rules(lines: list[str], options: ReadOptions) -> Reading:
    records, faults, target = [], Faults(), None
    distributions: list[list[float]] = []
    for number, line in enumerate(lines, 1):
        rule = RULE.fullmatch(line.strip())
        distribution = [float(count) for count in re.findall(NUMBER, rule[4] or "")] if rule else []
        if rule and (not distributions or len(distribution) == len(distributions[0])):
            records.append({"row": number, "rule": rule[1], "class": rule[3].strip()})
            distributions.append(distribution)
            target = rule[2]
        elif line.lstrip().startswith("IF"):
            faults.add(number, f" is not a whole rule like the others: {quoted(line.strip())}.")
    reading = Reading.of(records, faults, target=target, order_known=False)
    reading.table = counts.as_ordered(reading.table)
    try:
        if any(distributions):
            _add_counts(reading, np.array(distributions), options.class_order)
    except InputError as error:
        reading.why_no_counts = error
    return reading


def _add_counts(reading: Reading, distributions: Floats, class_order: Sequence[str] | None) -> None:
    table = reading.table
    is_default = table["rule"].str.startswith("IF TRUE ").to_numpy()
    notes = ["n is the sum of a rule's class distribution, and r its entry for the rule's class."]
    if class_order is None:
        places, how = _infer_places(table["class"], distributions, is_default)
        notes.append(how)
    else:
        places = _given_places(table["class"], distributions.shape[1], class_order)
    n = distributions.sum(axis=1)
    table = table.assign(r=distributions[table.index, table["class"].map(places)], n=n)

    total = n[is_default][-1] if is_default.any() else np.nan
    if total == n.max():
        whole = distributions[is_default][-1]
        table = counts.with_class_totals(table, {label: whole[place] for label, place in places.items()}, total)
        notes.append("The default rule shows the whole training set, which gives N and P(C).")
    else:
        notes.append(f"No default rule shows the whole training set. {counts.NO_PRIOR}")
    if total == n.max() and n[~is_default].sum() > total:
        table, reading.order_known = table.drop(columns=LIST_POSITION), True
        notes.append(f"The rules cover more than N examples together, so they are unordered. {UNORDERED}")
    else:
        notes.append(f"If the list is ordered, as CN2's is by default: {counts.AFTER_EARLIER.lower()}")
    reading.table, reading.notes, reading.own_way = table, notes, UNORDERED


def _given_places(labels: pd.Series, width: int, class_order: Sequence[str]) -> dict[str, int]:
    places = {str(label): place for place, label in enumerate(class_order)}
    if len(places) != width or len(class_order) != width or not labels.isin(places).all():
        raise InputError(
            f"The class order {listed(class_order)} does not fit: a distribution has {width} classes, among them "
            f"{listed(labels.unique())}.",
            "class_order",
        )
    return places


def _infer_places(labels: pd.Series, distributions: Floats, is_default: Bools) -> tuple[dict[str, int], str]:
    """Find the class order under which most rules predict their majority, as the default rule always does."""
    names, width = sorted(set(labels)), distributions.shape[1]
    if len(names) > width:
        raise InputError(f"The rules name {len(names)} classes ({listed(names)}), but a distribution has {width}.")
    is_majority = distributions == distributions.max(axis=1, keepdims=True)
    weights = np.where(is_default, len(labels), 1)
    votes = pd.DataFrame(is_majority * weights[:, None]).groupby(labels).sum().loc[names].to_numpy(float)
    best_places, most_votes = _assign(votes)
    if len(names) == width and np.trace(votes) == most_votes:
        how = f"Orange does not print its class order. It is taken to be sorted ({listed(names)}), which fits best."
        return {name: place for place, name in enumerate(names)}, how

    for name, place in enumerate(best_places):
        without = votes.copy()
        without[name, place] = -votes.sum() - 1
        if _assign(without)[1] == most_votes:
            message = f"The order of the classes {listed(names)} in the distributions cannot be told. {GIVE_ORDER}"
            raise InputError(message, "class_order")
    places = dict(zip(names, best_places, strict=True))
    order = sorted(places, key=places.__getitem__)
    how = f"Orange does not print its class order. The order {listed(order)} is inferred from the rules' majorities."
    return places, f"{how} If that is wrong, give the class order."


def _assign(votes: Floats) -> tuple[list[int], float]:
    """Give each class a place of its own, so that the votes add up to the most."""
    names, places = linear_sum_assignment(votes, maximize=True)
    return places.tolist(), float(votes[names, places].sum())


def _read_report(lines: list[str], options: ReadOptions) -> Reading:
    rules = []
    for row in re.split("<tr[^>]*>", " ".join(lines))[1:]:
        cells = [html.unescape(cell).strip() for cell in re.findall("<td[^>]*>(.*?)</td>", row)]
        if "→" in cells[1:]:
            arrow = cells.index("→", 1)
            rules.append(f"IF {cells[arrow - 1]} THEN {'  '.join(cells[arrow + 1 : arrow + 3])}")
    return _read_rules(rules, options)


RULES = Printed(
    name="Orange CN2 rules",
    tool="Orange",
    sign=r"^ *IF (?:TRUE|.*(?:==|!=|\S[<>]=\S).*) THEN [^=\s][^=\n]*(?<! )=\S",
    once=" THEN ",
    read=_read_rules,
    advice=ADVICE,
)
REPORT = Printed(
    name="an Orange CN2 report", tool="Orange", sign=r"<th[^>]*>IF conditions</th>", read=_read_report, advice=ADVICE
)
