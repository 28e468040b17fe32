"""Hugin's .net files, and its classes that use no other class."""

import re
from itertools import pairwise

from cpest.common.errors import InputError, listed, quoted
from cpest.networks.model import Network
from cpest.networks.readers.blocks import (
    STRING,
    Block,
    Piece,
    blocks,
    fields,
    listed_words,
    unquoted,
    without_comments,
    words,
)
from cpest.networks.readers.draft import Draft, DraftTable, level_bins, unsupported

NAME = "Hugin .net"
SIGN = re.compile(r"^[ \t]*(net\s*\{|potential\s*\(|(\w+ )?node\s+\S+\s*\{|class\s+\w+\s*\{)", re.MULTILINE)
COMMENT = r"%[^\n]*|(?<!\S)//[^\n]*"
NODE = re.compile(r"(?:(discrete|continuous)\s+)?(node|decision|utility|function)\s+([^\n]+)")
INSTANCE = re.compile(r"^[ \t]*instance\s+(\w+)\s*:", re.MULTILINE)
FLATTEN = "Only a single, flat class is read: in Hugin, create a runtime domain and save that as a .net file."
BARE_INTERVAL = re.compile(rf"{STRING}|([(\[\]][\w.+-]+;[\w.+-]+[)\[\]])")
POTENTIAL = re.compile(r"potential\s*\(([^|]+)\|?(.*)\)", re.DOTALL)


def read(text: str) -> Network:
    """Read a network from Hugin's NET language."""
    draft = Draft(weights=True)
    content = without_comments(text, COMMENT)
    if instance := INSTANCE.search(content.text):
        line = content.text.count("\n", 0, instance.start(1)) + 1
        raise InputError(f"Line {line}: {quoted(instance[1])} is an instance of another class. {FLATTEN}")
    for header, body in _opened_class(list(blocks(content))):
        if node := NODE.match(header.text):
            continuity, kind, name = node.groups()
            if kind != "node":
                raise unsupported(header.place, name, kind)
            if continuity == "continuous":
                raise unsupported(header.place, name, continuity)
            _declare(draft, header.place, unquoted(name), fields(_quote_intervals(body)))
        elif potential := POTENTIAL.fullmatch(header.text):
            name = unquoted(potential[1])
            draft.define(name, DraftTable(header.place, words(potential[2]), _data(header.place, name, fields(body))))
        elif header.text != "net":
            raise InputError(f"{header.place}: {quoted(header.text)} is no net, node or potential block.")
    return draft.network()


def _opened_class(outermost: list[Block]) -> list[Block]:
    """The blocks inside the file's one class, or the file's own blocks if it has no class."""
    classes = [block for block in outermost if re.match(r"class\b", block.header.text)]
    if not classes:
        return outermost
    if len(outermost) > 1:
        raise InputError(f"The file holds {listed(block.header.text for block in outermost)}. {FLATTEN}")
    return list(blocks(classes[0].body, allow_statements=True))


def _quote_intervals(body: Piece) -> Piece:
    """Put quotes around the states that pyAgrum writes bare, such as [0;1.5[, whose semicolon ends no statement."""
    return body._replace(text=BARE_INTERVAL.sub(lambda match: f'"{match[1]}"' if match[1] else match[0], body.text))


def _declare(draft: Draft, place: str, name: str, attributes: dict[str, str]) -> None:
    """Add a node. Numbered and interval nodes may leave their labels empty; their values name the states then."""
    declared = re.fullmatch(r"\((.*)\)", attributes.get("states", ""), re.DOTALL)
    if not declared:
        raise InputError(f"{place}: the node {quoted(name)} has no 'states = ( … );'.")
    labels = words(declared[1])
    values = listed_words(attributes.get("state_values", ""))
    if len(values) > len(labels):
        levels = values[: len(labels) + 1]
        draft.bins[name] = level_bins(place, name, levels)
        values = [f"{low} - {high}" for low, high in pairwise(levels)]
    draft.declare(place, name, labels if any(labels) or len(values) < len(labels) else values)


def _data(place: str, name: str, attributes: dict[str, str]) -> str:
    """A potential's numbers. Beside an expression they may be mere placeholders, so they are not trusted."""
    if listed_words(attributes.get("model_data", "")):
        raise InputError(
            f"{place}: the table of {quoted(name)} is given by an expression (model_data), which is not evaluated. "
            "In Hugin, generate the table and switch it to manual; or delete model_data if the data is up to date."
        )
    if "data" not in attributes:
        raise InputError(f"{place}: the table of {quoted(name)} has no data.")
    return attributes["data"]
