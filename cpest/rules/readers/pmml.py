"""PMML's TreeModel, alone or as the segments of a forest. A "row" is a <Node>, numbered in the file's order."""

import re
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from cpest.common.errors import InputError, listed, quoted
from cpest.rules.readers import trees
from cpest.rules.readers.counts import RECOUNT, as_weighted, is_fractional
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.tool import NUMBER, Printed
from cpest.rules.readers.trees import Node
from cpest.tables.faults import Faults

OPERATORS = {
    "equal": "=",
    "notEqual": "!=",
    "lessThan": "<",
    "lessOrEqual": "<=",
    "greaterThan": ">",
    "greaterOrEqual": ">=",
    "isMissing": "is missing",
    "isNotMissing": "is not missing",
    "isIn": "in",
    "isNotIn": "not in",
}
PREDICATES = ("SimplePredicate", "SimpleSetPredicate", "CompoundPredicate", "True", "False")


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
    reading = trees.walk_forest([_nodes(model, numbers, classes) for model in models], Faults())
    for field in root.iter("MiningField"):
        if field.get("usageType") in ("target", "predicted"):
            reading.target = field.get("name")

    counts = trees.take_distributions(reading)
    if counts is None or not counts.any() or not reading.table["class"].isin(classes).all():
        return reading
    places = {label: place for place, label in enumerate(classes)}
    reading.table = trees.with_distributions(reading.table, counts, places)
    reading.notes.insert(0, "r and n are from each leaf's ScoreDistribution; summed, the leaves give N and P(C).")
    if is_fractional(reading.table) or (counts % 1 > 0).any():
        reading.table = as_weighted(reading.table)
        reading.notes.append(f"Some record counts are fractional, so they are taken as weights. {RECOUNT}")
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


def _nodes(model: Element, numbers: dict[Element, int], classes: list[str]) -> list[Node]:
    nodes = []
    waiting = [(element, 0, "") for element in model.findall("Node")[:1]]
    while waiting:
        element, depth, condition = waiting.pop()
        children = element.findall("Node")
        if not children:
            nodes.append(Node(numbers[element], depth, condition, _leaf(element, numbers[element], classes)))
            continue
        if condition:
            nodes.append(Node(numbers[element], depth, condition))
            depth += 1
        branches = zip(children, _branches(children, numbers[element]), strict=True)
        waiting += reversed([(child, depth, branch) for child, branch in branches])
    return nodes


def _leaf(element: Element, number: int, classes: list[str]) -> dict[str, object]:
    counts = dict.fromkeys(classes, 0.0)
    for score in element.findall("ScoreDistribution"):
        count = score.get("recordCount", "")
        if not re.fullmatch(NUMBER, count):
            raise InputError(f"<Node> {number} has the recordCount {quoted(count)}, which is not a count.")
        counts[score.get("value", "")] = float(count)
    distribution = list(counts.values())
    label = element.get("score") or (classes[np.argmax(distribution)] if classes else "")
    return {"class": label, "distribution": distribution}


def _branches(children: list[Element], number: int) -> list[str]:
    """Write the conditions of a node's children. A last <True/> takes what the others leave."""
    predicates = [next((part for part in child if part.tag in PREDICATES), Element("none")) for child in children]
    has_rest = predicates[-1].tag == "True"
    stated = predicates[:-1] if has_rest else predicates
    conditions = [_condition(predicate, number) for predicate in stated]
    fields = {predicate.get("field") for predicate in stated if predicate.get("field")}
    bounds = [predicate.get("operator") for predicate in stated if "Than" in predicate.get("operator", "")]
    bounds += [predicate.get("operator") for predicate in stated if "OrEqual" in predicate.get("operator", "")]
    overlap = len(fields) > 1 or len(set(bounds)) < len(bounds)
    if len(children) == 1 or overlap or (has_rest and any(" AND " in condition for condition in conditions)):
        raise InputError(
            f"The branches of <Node> {number} do not split it on one field, as in a compacted tree. "
            "Export it with compact=False."
        )
    if has_rest:
        conditions.append(" AND ".join(f"not ({condition})" for condition in conditions))
    return conditions


def _condition(predicate: Element, number: int) -> str:
    parts = [part for part in predicate if part.tag in PREDICATES]
    joiner = predicate.get("booleanOperator", "")
    operator = OPERATORS.get(predicate.get("operator") or joiner)
    field = re.sub(r"^(?:double|float)\((.*)\)$", r"\1", predicate.get("field", ""))
    if predicate.tag == "SimplePredicate" and operator:
        return f"{field} {operator} {predicate.get('value', '')}".strip()
    if predicate.tag == "SimpleSetPredicate" and operator:
        values = re.findall(r'"((?:[^"\\]|\\.)*)"|(\S+)', predicate.findtext("Array", ""))
        return f"{field} {operator} {{{', '.join(in_quotes or bare for in_quotes, bare in values)}}}"
    if parts and all(part.tag != "CompoundPredicate" or part.find("*/*/*") is None for part in parts):
        if joiner == "surrogate":  # The others stand in for the first where its value is missing.
            return _condition(parts[0], number)
        if joiner == "and":
            return " AND ".join(_condition(part, number) for part in parts)
        if joiner == "or" and len({part.get("field") for part in parts}) == 1:
            stated = [part for part in parts if part.get("operator") != "isMissing"]
            if len(stated) == 1 < len(parts):
                return f"({_condition(stated[0], number)} or missing)"
            if all(part.get("operator") == "equal" for part in parts):
                return f"{parts[0].get('field')} in {{{', '.join(part.get('value', '') for part in parts)}}}"
    raise InputError(f"A branch of <Node> {number} has a predicate ({predicate.tag} {joiner}) that is no conjunction.")


TREE = Printed(
    name="a PMML tree",
    tool="PMML trees",
    sign=r"<(?:\w+:)?PMML\b",
    read=_read,
    advice="Its leaves need a ScoreDistribution with record counts.",
)
