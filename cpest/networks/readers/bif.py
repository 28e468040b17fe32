"""The Bayesian Interchange Format, in the dialects of bnlearn, pgmpy, pyAgrum and JavaBayes."""

import re

from cpest.common.errors import InputError, listed, quoted
from cpest.networks.readers.blocks import Piece, blocks, readings, unquoted, words
from cpest.networks.readers.draft import Draft, Table, unsupported

SIGN = re.compile(r"^\s*(variable\s+\S[^\n]*\s*\{|probability\s*\(|network\b[^\n]*\s*\{)|\btype\s+discrete\b", re.M)


def read(text: str) -> Draft:
    draft = Draft()
    for header, body in blocks(text, r"//[^\n]*|/\*.*?(?:\*/|\Z)"):
        body = [each for each in body if not re.match(r"property\b", each.text)]
        if variable := re.fullmatch(r"variable\s+([^\n]+)", header.text):
            name = unquoted(variable[1])
            draft.declare(header.place, name, _states(header.place, name, body))
        elif family := re.fullmatch(r"probability\s*\((.+)\)", header.text, re.DOTALL):
            child, bar, given = family[1].partition("|")
            names = [unquoted(child), *_known(given, draft)] if bar else _known(child, draft)
            draft.define("".join(names[:1]), _table(header.place, names[1:], body))
        elif not re.fullmatch(r"network\b[^\n]*", header.text):
            raise InputError(f"{header.place}: {quoted(header.text)} is no network, variable or probability block.")
    return draft


def _known(text: str, draft: Draft) -> list[str]:
    """Variables' names, which may have spaces in them."""
    return next((each for each in readings(text) if set(each) <= set(draft.states)), words(text))


def _states(place: str, name: str, body: list[Piece]) -> list[str]:
    for statement in body:
        if kind := re.fullmatch(r"type\s+discrete\s*\[\s*([0-9]{1,15})\s*\]\s*\{(.*)\}", statement.text, re.DOTALL):
            found = readings(kind[2])
            if (states := next((each for each in found if len(each) == int(kind[1])), None)) is None:
                raise InputError(
                    f"{statement.place}: {quoted(name)} declares {kind[1]} states but lists {listed(found[0])}."
                )
            return states
        if other := re.match(r"type\s+(?!discrete)(\w+)", statement.text):
            raise unsupported(statement.place, name, other[1])
    raise InputError(f"{place}: the variable {quoted(name)} has no 'type discrete [k] {{ states }};'.")


def _table(place: str, parents: list[str], body: list[Piece]) -> Table:
    table = Table(place, parents, child_slowest=True)
    for statement in body:
        if row := re.fullmatch(r"\((.*)\)(.*)", statement.text, re.DOTALL):
            table.rows.append((statement.place, readings(row[1]), row[2]))
        elif statement.text.startswith("table") and table.numbers is None:
            table.numbers = statement.text.removeprefix("table")
        elif statement.text.startswith("default") and table.default is None:
            table.default = statement.text.removeprefix("default")
        else:
            raise InputError(f"{statement.place}: {quoted(statement.text)} is not a row, nor the one table or default.")
    return table
