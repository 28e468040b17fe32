"""Hugin's .net files."""

import re

from cpest.common.errors import InputError, quoted
from cpest.networks.readers.blocks import blocks, unquoted, words
from cpest.networks.readers.draft import Draft, Table, unsupported

SIGN = re.compile(r"^\s*(net\s*\{|potential\s*\(|(\w+ )?node\s+\S+\s*\{|class\s+\w+\s*\{)", re.MULTILINE)
NODE = re.compile(r"(?:(discrete|continuous)\s+)?(node|decision|utility|function|class|instance)\s+([^\n]+)")


def read(text: str) -> Draft:
    draft = Draft(weights=True)
    for header, body in blocks(text, r"%[^\n]*|(?<!\S)//[^\n]*"):
        fields = {name.strip(): value.strip() for name, _, value in (each.text.partition("=") for each in body)}
        if node := NODE.fullmatch(header.text):
            if node[1] == "continuous" or node[2] != "node":
                raise unsupported(header.place, node[3], node[2] if node[2] != "node" else node[1])
            states = re.fullmatch(r"\((.*)\)", fields.get("states", ""), re.DOTALL)
            if not states:
                raise InputError(f"{header.place}: the node {quoted(node[3])} has no 'states = ( … );'.")
            draft.declare(header.place, unquoted(node[3]), _named(words(states[1]), fields))
        elif potential := re.fullmatch(r"potential\s*\(([^|]+)\|?(.*)\)", header.text, re.DOTALL):
            name = unquoted(potential[1])
            if "data" not in fields:
                kind = "is given by an expression, which is not supported" if "model_data" in fields else "has no data"
                raise InputError(f"{header.place}: the table of {quoted(name)} {kind}.")
            draft.define(name, Table(header.place, words(potential[2]), fields["data"]))
        elif header.text != "net":
            raise InputError(f"{header.place}: {quoted(header.text)} is no net, node or potential block.")
    return draft


def _named(labels: list[str], fields: dict[str, str]) -> list[str]:
    """Numbered and interval nodes may leave their labels empty; their values name the states then."""
    values = words(fields.get("state_values", "").strip("()"))
    if any(labels) or len(values) < len(labels):
        return labels
    return values if len(values) == len(labels) else [f"{values[i]} - {values[i + 1]}" for i in range(len(labels))]
