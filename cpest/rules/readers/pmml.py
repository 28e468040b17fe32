"""PMML's TreeModel, alone or as the segments of a forest. A "row" is a <Node>, numbered in the file's order."""

import math
import operator
import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from cpest.common.errors import InputError, listed, quoted
from cpest.rules.readers import trees
from cpest.rules.readers.reading import NUMBER, Printed, Reading, ReadOptions, Record
from cpest.tables.faults import Faults

COMPARISONS = {
    "equal": ("=", operator.eq),
    "notEqual": ("!=", operator.ne),
    "lessThan": ("<", operator.lt),
    "lessOrEqual": ("<=", operator.le),
    "greaterThan": (">", operator.gt),
    "greaterOrEqual": (">=", operator.ge),
}
PREDICATES = ("SimplePredicate", "SimpleSetPredicate", "CompoundPredicate", "True", "False")
SHARES = "sklearn2pmml writes those. Count the rules on the training data, or pass the fitted model itself."


class _Test(NamedTuple):
    """A predicate on one field."""

    field: str
    texts: list[str]  # Its conditions, of which <True/> has none.
    holds: Callable[[Any], bool]  # For a number, a word, or None for a missing value.
    values: list[float | str]  # Those that it names.


def _read(lines: list[str], _: ReadOptions) -> Reading:
    root = _parse("\n".join(lines))
    models = list(root.iter("TreeModel"))
    if not models:
        parts = [part.tag for part in root if part.tag.endswith(("Model", "Network", "card"))]
        raise InputError(f"Of PMML, cpest reads a TreeModel, and this file has {listed(parts) or 'no model'}.")
    if any(model.get("functionName") != "classification" for model in models):
        raise trees.refuse_regression("The PMML's TreeModel")

    numbers = {node: number for number, node in enumerate(root.iter("Node"), 1)}
    classes = list(dict.fromkeys(score.get("value", "") for score in root.iter("ScoreDistribution")))
    fields = list(root.iter("MiningField"))
    fills = {field.get("name"): _value(fill) for field in fields if (fill := field.get("missingValueReplacement"))}

    def look(node: Element, has_defaults: bool) -> Record | list[trees.Branch[Element]]:
        if node.find("Node") is None:
            return _leaf(node, numbers[node], classes)
        return _branches(node, numbers[node], node.get("defaultChild") if has_defaults else None, fills)

    forest = [
        trees.descend(node, partial(look, has_defaults=model.get("missingValueStrategy") == "defaultChild"))
        for model in models
        for node in model.findall("Node")[:1]
    ]
    reading = trees.add_counts(trees.of_leaves(forest, Faults()), SHARES, classes)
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
    size = _value(element.get("recordCount", ""))
    samples = size if isinstance(size, float) else math.nan
    return {"row": number, "class": label, "distribution": distribution, "samples": samples}


def _branches(node: Element, number: int, default: str | None, fills: dict[Any, Any]) -> list[trees.Branch[Element]]:
    """Write the conditions of a node's children. A row takes the first that holds, and a missing value the default."""
    children = node.findall("Node")
    predicates = [next((part for part in child if part.tag in PREDICATES), Element("none")) for child in children]
    tests = [_test(predicate, number) for predicate in predicates]
    field, named = tests[0].field, [value for test in tests for value in test.values]
    sides = (-math.inf, math.inf)
    near = [math.nextafter(value, side) for value in named if isinstance(value, float) for side in sides]
    passing = [{value for value in (None, "", *named, *near) if test.holds(value)} for test in tests]

    takes_missing = next((place for place, test in enumerate(tests) if test.holds(fills.get(field))), None)
    if default and field not in fills and not any(part.get("booleanOperator") == "surrogate" for part in predicates):
        takes_missing = next((place for place, child in enumerate(children) if child.get("id") == default), None)
    branches = []
    for place, (child, test) in enumerate(zip(children, tests, strict=True)):
        earlier = [tests[other] for other in range(place) if passing[other] & passing[place] or not test.texts]
        texts = [*(f"not ({' AND '.join(other.texts)})" for other in earlier), *test.texts]
        is_compacted = len(children) == 1 or test.field not in (field, "") or (earlier and tests[-1].texts)
        if is_compacted or not texts or any(len(other.texts) != 1 for other in earlier):
            raise InputError(
                f"The branches of <Node> {number} do not split it on one field, as in a compacted tree. "
                "Export it with compact=False."
            )
        branches.append((child, " AND ".join(texts), ("y" if place == takes_missing else "n") * len(texts)))
    return branches


def _value(text: str) -> float | str:
    return float(text) if re.fullmatch(rf"[-+]?(?:{NUMBER}|inf)", text, re.IGNORECASE) else text


def _test(predicate: Element, number: int) -> _Test:
    kind = predicate.get("operator") or predicate.get("booleanOperator", "")
    field = re.sub(r"^(?:double\(|float\()+(.*?)\)+$", r"\1", predicate.get("field", ""))
    if predicate.tag == "True":
        return _Test("", [], lambda _: True, [])
    if kind in ("isMissing", "isNotMissing"):
        text = f"{field} is missing" if kind == "isMissing" else f"{field} is not missing"
        return _Test(field, [text], lambda value: (value is None) == (kind == "isMissing"), [])
    if kind in COMPARISONS:
        (sign, compare), text = COMPARISONS[kind], predicate.get("value", "")
        own = _value(text)
        return _Test(field, [f"{field} {sign} {text}"], lambda x: type(x) is type(own) and compare(x, own), [own])
    if kind in ("isIn", "isNotIn"):
        words = ["".join(word) for word in re.findall(r'"((?:[^"\\]|\\.)*)"|(\S+)', predicate.findtext("Array", ""))]
        text, values = trees.membership(field, words, kind == "isNotIn"), list(map(_value, words))
        return _Test(field, [text], lambda x: x is not None and (x in values) == (kind == "isIn"), values)

    parts = [part for part in predicate if part.tag in PREDICATES]
    if parts and predicate.find("*/*/*/*") is None:
        if kind == "surrogate":  # The others stand in for the first where its value is missing.
            return _test(parts[0], number)
        tests = [_test(part, number) for part in parts]
        field, values = tests[0].field, [value for test in tests for value in test.values]
        texts, operators = [text for test in tests for text in test.texts], [part.get("operator") for part in parts]
        if all(test.field == field for test in tests):
            if kind == "and":
                return _Test(field, texts, lambda x: all(test.holds(x) for test in tests), values)
            if kind == "or" and set(operators) == {"equal"}:
                text = trees.membership(field, [part.get("value", "") for part in parts])
                return _Test(field, [text], lambda x: x in values, values)
            if kind == "or" and len(texts) == 2 and "isMissing" in operators:
                text = f"({texts[operators[0] == 'isMissing']} or missing)"
                return _Test(field, [text], lambda x: any(test.holds(x) for test in tests), values)
    raise InputError(f"A branch of <Node> {number} has a predicate ({predicate.tag} {kind}) that is not read.")


TREE = Printed(
    name="a PMML tree",
    tool="PMML trees",
    sign=r"<(?:\w+:)?PMML\b",
    read=_read,
    advice="Its leaves need a ScoreDistribution with record counts.",
)
