"""PMML's TreeModel, alone or as the segments of a forest. A "row" is a <Node>, numbered in the file's order."""

import math
import operator
import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import chain, product
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from cpest.common.errors import InputError, listed, quoted
from cpest.rules.readers import trees
from cpest.rules.readers.reading import NUMBER, Printed, Reading, ReadOptions, Record
from cpest.tables.faults import Faults

COMPARISONS = {
    "lessThan": ("<", operator.lt),
    "lessOrEqual": ("<=", operator.le),
    "greaterThan": (">", operator.gt),
    "greaterOrEqual": (">=", operator.ge),
}
PREDICATES = ("SimplePredicate", "SimpleSetPredicate", "CompoundPredicate", "True", "False")
MOST_PROBES = 100_000  # How many combinations of values are tried on the branches of one node.
SHARES = "sklearn2pmml writes those. Count the rules on the training data, or pass the fitted model itself."


class _Test(NamedTuple):
    """One condition. A branch's predicate is a list of them, which is empty for <True/>."""

    field: str
    text: str
    holds: Callable[[str], bool]  # For a value that is not missing.
    probes: list[str]  # Values on each side of it.
    takes_missing: bool = False


def _read(lines: list[str], _: ReadOptions) -> Reading:
    root = _parse("\n".join(lines))
    models = list(root.iter("TreeModel"))
    if not models:
        parts = [part.tag for part in root if part.tag.endswith(("Model", "Network", "card"))]
        raise InputError(f"Of PMML, cpest reads a TreeModel, and this file has {listed(parts)}.")
    if any(model.get("functionName") != "classification" for model in models):
        raise trees.refuse_regression("The PMML's TreeModel")

    numbers = {node: number for number, node in enumerate(root.iter("Node"), 1)}
    classes = list(dict.fromkeys(score.get("value", "") for score in root.iter("ScoreDistribution")))
    fields = list(root.iter("MiningField"))
    fills = {field.get("name", ""): fill for field in fields if (fill := field.get("missingValueReplacement"))}

    def look(node: Element, has_defaults: bool) -> Record | list[trees.Branch[Element]]:
        if node.find("Node") is None:
            return _leaf(node, numbers[node], classes)
        return _branches(node, numbers[node], node.get("defaultChild") if has_defaults else None, fills)

    forest = [
        trees.descend(node, partial(look, has_defaults=model.get("missingValueStrategy") == "defaultChild"))
        for model in models
        for node in model.findall("Node")[:1]
    ]
    has_rows = any(_size(node) > 1 for node in numbers)
    reading = trees.add_counts(trees.of_leaves(forest, Faults()), SHARES, classes, ones_are_rows=has_rows)
    targets = [field.get("name") for field in fields if field.get("usageType") in ("target", "predicted")]
    reading.target = targets[-1] if targets else None
    return reading


def _parse(text: str) -> Element:
    try:
        root: Element = ElementTree.fromstring(re.sub(r"\A\s*<\?xml[^>]*\?>", "", text))
    except ParseError as error:
        raise InputError(f"The PMML is damaged or cut short: {error}.") from None
    except DefusedXmlException:
        raise InputError("The PMML declares entities, which are never expanded. Save it without them.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def _leaf(element: Element, number: int, classes: list[str]) -> Record:
    counts = dict.fromkeys(classes, 0.0)
    for score in element.findall("ScoreDistribution"):
        count = score.get("recordCount", "")
        if not re.fullmatch(NUMBER, count):
            raise InputError(f"<Node> {number} has the recordCount {quoted(count)}, which is not a count.")
        counts[score.get("value", "")] = float(count)
    distribution = list(counts.values())
    label = element.get("score") or (classes[np.argmax(distribution)] if classes else "")
    return {"row": number, "class": label, "distribution": distribution, "samples": _size(element)}


def _size(node: Element) -> float:
    count = node.get("recordCount", "")
    return float(count) if re.fullmatch(NUMBER, count) else math.nan


def _branches(node: Element, number: int, default: str | None, fills: dict[str, str]) -> list[trees.Branch[Element]]:
    """Write the conditions of a node's children. A row takes the first that holds, and a missing value the default."""
    children = node.findall("Node")
    predicates = [next((part for part in child if part.tag in PREDICATES), Element("none")) for child in children]
    stated = [_tests(predicate, number) for predicate in predicates]
    probes: dict[str, set[str]] = defaultdict(set)
    for test in chain(*stated):
        probes[test.field].update(test.probes)
    refusal = InputError(
        f"The branches of <Node> {number} overlap or leave rows over, as in a compacted tree. "
        "Export it with compact=False."
    )
    if len(children) == 1 or not all(stated[:-1]) or math.prod(map(len, probes.values())) > MOST_PROBES:
        raise refusal
    rows = [dict(zip(probes, values, strict=True)) for values in product(*probes.values())]

    def passing(tests: list[_Test]) -> set[int]:
        return {place for place, row in enumerate(rows) if all(test.holds(row[test.field]) for test in tests)}

    def passes_missing(test: _Test) -> bool:
        return test.holds(fills[test.field]) if test.field in fills else test.takes_missing

    takes_missing = next(
        (child for child, tests in zip(children, stated, strict=True) if all(map(passes_missing, tests))), None
    )
    has_surrogate = any(part.get("booleanOperator") == "surrogate" for part in predicates)
    if default and fills.keys().isdisjoint(probes) and not has_surrogate:
        takes_missing = next((child for child in children if child.get("id") == default), None)
    passed, branches = list(map(passing, stated)), []
    for place, (child, tests) in enumerate(zip(children, stated, strict=True)):
        texts = []
        for earlier, taken in zip(stated[:place], passed, strict=False):
            if taken & passed[place] or not tests:
                open_tests = [test for test in earlier if not tests or not passed[place] <= passing([test])]
                if len(open_tests) != 1 or len(set().union(*passed)) < len(rows):
                    raise refusal
                texts.append(f"not ({open_tests[0].text})")
        is_taker = child is takes_missing and len(probes) == 1
        for test in tests:
            is_stated = test.takes_missing and test.probes and (is_taker or len(probes) > 1)
            texts.append(f"({test.text} or missing)" if is_stated else test.text)
        branches.append((child, " AND ".join(texts), ("y" if is_taker else "n") * len(texts)))
    return branches


def _value(text: str) -> float | str:
    return float(text) if re.fullmatch(rf"[-+]?(?:{NUMBER}|inf)", text, re.IGNORECASE) else text


def _tests(predicate: Element, number: int) -> list[_Test]:
    kind = predicate.get("operator") or predicate.get("booleanOperator", "")
    field = re.sub(r"^(?:double\(|float\()+(.*?)\)+$", r"\1", predicate.get("field", ""))
    value = predicate.get("value", "")
    if predicate.tag == "True":
        return []
    if kind == "isMissing":
        return [_Test(field, f"{field} is missing", lambda _: False, [], takes_missing=True)]
    if kind == "isNotMissing":
        return [_Test(field, f"{field} is not missing", lambda _: True, ["0"])]
    if kind in COMPARISONS:
        (sign, compare), own = COMPARISONS[kind], _value(value)
        near = (
            ["", f"{own} "] if isinstance(own, str) else [repr(math.nextafter(own, end)) for end in (-np.inf, np.inf)]
        )

        def holds(text: str) -> bool:
            return type(other := _value(text)) is type(own) and compare(other, own)

        return [_Test(field, f"{field} {sign} {value}", holds, [value, *near])]
    if kind in ("equal", "notEqual"):
        return [_member(field, [value], kind == "notEqual")]
    if kind in ("isIn", "isNotIn"):
        words = re.findall(r'"((?:[^"\\]|\\.)*)"|(\S+)', predicate.findtext("Array", ""))
        return [_member(field, list(map("".join, words)), kind == "isNotIn")]

    parts = [part for part in predicate if part.tag in PREDICATES]
    if parts and predicate.find("*/*/*/*") is None:
        if kind == "surrogate":  # The others stand in for the first where its value is missing.
            return _tests(parts[0], number)
        tests = [test for part in parts for test in _tests(part, number)]
        if kind == "and":
            return tests
        operators = [part.get("operator") for part in parts]
        if kind == "or" and len(tests) == len(parts) and len({test.field for test in tests}) == 1:
            if set(operators) == {"equal"}:
                return [_member(tests[0].field, [part.get("value", "") for part in parts])]
            if len(tests) == 2 and "isMissing" in operators:
                return [tests[operators[0] == "isMissing"]._replace(takes_missing=True)]
    raise InputError(f"A branch of <Node> {number} has a predicate ({predicate.tag} {kind}) that is no conjunction.")


def _member(field: str, words: list[str], negated: bool = False) -> _Test:
    return _Test(field, trees.membership(field, words, negated), lambda word: (word in words) != negated, [*words, ""])


TREE = Printed(
    name="a PMML tree",
    tool="PMML trees",
    sign=r"<(?:\w+:)?PMML\b",
    read=_read,
    advice="Its leaves need a ScoreDistribution with record counts.",
)
