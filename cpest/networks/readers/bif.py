"""The Bayesian Interchange Format, in the dialects of bnlearn, pgmpy, pyAgrum and JavaBayes."""

import re

from cpest.common.errors import InputError, listed, quoted
from cpest.networks.model import Network
from cpest.networks.readers.blocks import (
    C_COMMENT,
    Piece,
    blocks,
    readings,
    statements,
    unquoted,
    without_comments,
    words,
)
from cpest.networks.readers.draft import Draft, DraftTable, LabelledRow, unsupported
from cpest.networks.readers.spellings import restore_names

NAME = "BIF"
SIGN = re.compile(
    r"^[ \t]*(variable\s+\S[^\n{]*+\s*\{|probability\s*\(|network\b[^\n{]*+\s*\{)|\btype\s+discrete\b", re.MULTILINE
)
DISCRETE_TYPE = re.compile(r"type\s+discrete\s*\[\s*([0-9]{1,15})\s*\]\s*\{(.*)\}", re.DOTALL)


def read(text: str) -> Network:
    """Read a network from BIF."""
    draft = Draft()
    for header, body in blocks(without_comments(text, C_COMMENT)):
        content = [statement for statement in statements(body) if not re.match(r"property\b", statement.text)]
        if variable := re.fullmatch(r"variable\s+([^\n]+)", header.text):
            name = unquoted(variable[1])
            draft.declare(header.place, name, _states(header.place, name, content))
        elif family := re.fullmatch(r"probability\s*\((.+)\)", header.text, re.DOTALL):
            child, parents = _family(family[1], draft)
            draft.define(child, _table(header.place, parents, content))
        elif not re.fullmatch(r"network\b[^\n]*", header.text):
            raise InputError(f"{header.place}: {quoted(header.text)} is no network, variable or probability block.")
    return restore_names(draft.network(), text)


def _family(text: str, draft: Draft) -> tuple[str, list[str]]:
    """The child and its parents, from `child | parent, parent` or JavaBayes' `child parent parent`."""
    child, bar, given = text.partition("|")
    if bar:
        return unquoted(child), _variable_names(given, draft)
    child, *parents = _variable_names(text, draft) or [""]
    return child, parents


def _variable_names(text: str, draft: Draft) -> list[str]:
    """Split a list of variables, whose names may have spaces in them."""
    for names in readings(text):
        if all(name in draft.states for name in names):
            return names
    return words(text)


def _states(place: str, name: str, content: list[Piece]) -> list[str]:
    for statement in content:
        if declared := DISCRETE_TYPE.fullmatch(statement.text):
            count, candidates = int(declared[1]), readings(declared[2])
            for states in candidates:
                if len(states) == count:
                    return states
            raise InputError(
                f"{statement.place}: {quoted(name)} declares {count} states but lists {listed(candidates[0])}."
            )
        if other := re.match(r"type\s+(?!discrete)(\w+)", statement.text):
            raise unsupported(statement.place, name, other[1])
    raise InputError(f"{place}: the variable {quoted(name)} has no 'type discrete [k] {{ states }};'.")


def _table(place: str, parents: list[str], content: list[Piece]) -> DraftTable:
    table = DraftTable(place, parents, order="child slowest")
    for statement in content:
        if row := re.fullmatch(r"\((.*)\)(.*)", statement.text, re.DOTALL):
            table.rows.append(LabelledRow(statement.place, readings(row[1]), row[2]))
        elif statement.text.startswith("table") and table.numbers is None:
            table.numbers = statement.text.removeprefix("table")
        elif statement.text.startswith("default") and table.default is None:
            table.default = statement.text.removeprefix("default")
        else:
            raise InputError(f"{statement.place}: {quoted(statement.text)} is not a row, nor the one table or default.")
    return table
