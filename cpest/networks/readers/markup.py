"""The two XML formats: XMLBIF, and GeNIe's .xdsl."""

import re
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from cpest.common.errors import InputError, listed, quoted
from cpest.networks.readers.draft import Draft, Table, unsupported

SIGN = re.compile(r"\A\s*<")


def read(text: str) -> Draft:
    try:
        root = ElementTree.fromstring(re.sub(r"\A\s*<\?xml[^>]*\?>", lambda found: "\n" * found[0].count("\n"), text))
    except ParseError as error:
        raise InputError(f"The XML is damaged or cut short: {error}.") from None
    except DefusedXmlException:
        raise InputError("The XML declares entities, which are never expanded. Save it without them.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag not in READERS:
        raise InputError(f"The XML's root is {quoted(root.tag)}; a network's is one of {listed(READERS)}.")
    return READERS[root.tag](root)


def _texts(element: Element, *tags: str) -> list[str]:
    return ["".join(child.itertext()).strip() for child in element if child.tag in tags]


def _xmlbif(root: Element) -> Draft:
    draft = Draft()
    for variable in root.iter("variable"):
        name = "".join(_texts(variable, "name"))
        kind = variable.get("TYPE", variable.get("type", "nature"))
        if kind.lower() not in ("nature", "chance", "discrete"):
            raise unsupported("<VARIABLE>", name, kind)
        draft.declare("<VARIABLE>", name, _texts(variable, "outcome", "value"))
    for table in (*root.iter("definition"), *root.iter("probability")):
        numbers = " ".join(_texts(table, "table"))
        draft.define("".join(_texts(table, "for")), Table(f"<{table.tag.upper()}>", _texts(table, "given"), numbers))
    return draft


def _xdsl(root: Element) -> Draft:
    draft = Draft()
    for node in root.findall("nodes/*"):
        name, place = node.get("id", ""), f"<{node.tag}>"
        if node.tag not in ("cpt", "deterministic") or node.get("dynamic"):
            raise unsupported(place, name, "temporal" if node.get("dynamic") else node.tag)
        states = [state.get("id", "") for state in node.findall("state")]
        numbers = " ".join(_texts(node, "probabilities"))
        if node.tag == "deterministic":
            outcomes = " ".join(_texts(node, "resultingstates")).split()
            if unknown := set(outcomes) - set(states):
                raise InputError(f"{place}: {quoted(name)} has no state {listed(unknown)}; it has {listed(states)}.")
            numbers = " ".join(str(int(state == outcome)) for outcome in outcomes for state in states)
        draft.declare(place, name, states)
        draft.define(name, Table(place, " ".join(_texts(node, "parents")).split(), numbers))
    return draft


READERS = {"bif": _xmlbif, "network": _xmlbif, "smile": _xdsl}
