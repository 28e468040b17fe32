"""The two XML formats: XMLBIF, and GeNIe's .xdsl."""

import re
from collections.abc import Collection
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from cpest.common.errors import InputError, quoted
from cpest.networks.model import Network
from cpest.networks.readers.draft import Draft, DraftTable, Order, deterministic_numbers, unsupported

NAME = "XMLBIF, GeNIe .xdsl"
SIGN = re.compile(r"\A\s*<")
DECLARATION = re.compile(r"\A\s*<\?xml[^>]*\?>", re.IGNORECASE)
BY_PYAGRUM = re.compile(r"""app=["']aGrUM|<!-- This network was created by (py)?agrum""", re.IGNORECASE)
CANONICAL_NODES = {"noisymax": "noisy-MAX", "noisyadder": "noisy-adder"}


def read(text: str) -> Network:
    """Read a network from XMLBIF or .xdsl, which the root element tells apart."""
    root = _parse(text)
    if root.tag in ("bif", "network"):
        return _read_xmlbif(root).network()
    if root.tag == "smile":
        return _read_xdsl(root, by_pyagrum=BY_PYAGRUM.search(text) is not None).network()
    raise InputError(f"The XML's root is {quoted(root.tag)}; a network's is one of 'bif', 'network', 'smile'.")


def _parse(text: str) -> Element:
    """The document, with its tags in lower case and without namespaces."""
    # The text is decoded already, so the declaration's encoding no longer applies.
    text = DECLARATION.sub(lambda declaration: "\n" * declaration[0].count("\n"), text)
    try:
        root: Element = ElementTree.fromstring(text)
    except ParseError as error:
        raise InputError(f"The XML is damaged or cut short: {error}.") from None
    except DefusedXmlException:
        raise InputError("The XML declares entities, which are never expanded. Save it without them.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    return root


def _texts(element: Element, *tags: str) -> list[str]:
    """The text of each child that has one of these tags."""
    return ["".join(child.itertext()).strip() for child in element if child.tag in tags]


def _text(element: Element, tag: str) -> str:
    return " ".join(_texts(element, tag))


def _read_xmlbif(root: Element) -> Draft:
    draft = Draft()
    for variable in root.iter("variable"):
        name = _text(variable, "name")
        kind = variable.get("TYPE", variable.get("type", "nature"))
        if kind.lower() not in ("nature", "chance", "discrete"):
            raise unsupported("<VARIABLE>", name, kind)
        draft.declare("<VARIABLE>", name, _texts(variable, "outcome", "value"))

    order: Order = "child fastest"
    if _is_version_0_2(root):
        order = "child slowest"
        draft.notes.append("Read as XMLBIF 0.2, in whose tables the variable's own state varies slowest.")
    for table in (*root.iter("definition"), *root.iter("probability")):
        place = f"<{table.tag.upper()}>" if order == "child fastest" else "<PROBABILITY> of XMLBIF 0.2"
        draft.define(_text(table, "for"), DraftTable(place, _texts(table, "given"), _text(table, "table"), order))
    return draft


def _is_version_0_2(root: Element) -> bool:
    """Version 0.2 seldom says so, but it has <PROBABILITY> for a table and <TYPE> as an element."""
    if root.find(".//probability") is None:
        return False
    version = root.get("VERSION", root.get("version"))
    return version == "0.2" or (version is None and root.find(".//variable/type") is not None)


def _read_xdsl(root: Element, by_pyagrum: bool) -> Draft:
    draft = Draft()
    order: Order = "child fastest"
    if by_pyagrum:
        order = "parents reversed"
        draft.notes.append("pyAgrum wrote this file, so the first parent was taken to vary fastest, unlike in GeNIe.")
    nodes = root.findall("nodes/*")
    names = {node.get("id", "") for node in nodes}
    for node in nodes:
        name, place = node.get("id", ""), f"<{node.tag}>"
        _check_kind(node, name, place)
        states = [state.get("id", "") for state in node.findall("state")]
        numbers = _text(node, "probabilities")
        if node.tag == "deterministic":
            outcomes = _split_names(_text(node, "resultingstates"), states)
            numbers = deterministic_numbers(place, name, states, outcomes)
        draft.declare(place, name, states)
        draft.define(name, DraftTable(place, _split_names(_text(node, "parents"), names), numbers, order))
    return draft


def _check_kind(node: Element, name: str, place: str) -> None:
    if node.tag in CANONICAL_NODES:
        raise InputError(
            f"{place}: {quoted(name)} is a {CANONICAL_NODES[node.tag]} node, which is not read. "
            "In GeNIe, change its type to Chance - General, and save the network again."
        )
    if node.get("dynamic"):
        raise unsupported(place, name, "temporal")
    if node.tag not in ("cpt", "deterministic"):
        raise unsupported(place, name, node.tag)


def _split_names(text: str, known: Collection[str]) -> list[str]:
    """Split a list at its spaces, but keep together the longest runs of words that are known names."""
    words, names = text.split(), []
    longest = max((len(name.split()) for name in known), default=1)
    start = 0
    while start < len(words):
        length = min(max(longest, 1), len(words) - start)
        while length > 1 and " ".join(words[start : start + length]) not in known:
            length -= 1
        names.append(" ".join(words[start : start + length]))
        start += length
    return names
