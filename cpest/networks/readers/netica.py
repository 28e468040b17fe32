"""Netica's .dne files."""

import re
from itertools import pairwise

from cpest.common import limits
from cpest.common.errors import InputError, listed, quoted
from cpest.networks.model import Network
from cpest.networks.readers.blocks import C_COMMENT, blocks, fields, listed_words, without_comments
from cpest.networks.readers.draft import Draft, DraftTable, deterministic_numbers, unsupported
from cpest.tables.bins import bin_of

NAME = "Netica .dne"
SIGN = re.compile(r"~->\[DNET|^[ \t]*bnet\s+\w+\s*\{", re.MULTILINE)
CONSTANT_KINDS = ("CONSTANT", "ASSUME")  # Titles and parameters, which are no random variables.


def read(text: str) -> Network:
    """Read a network from Netica's DNET format."""
    nets = [block for block in blocks(without_comments(text, C_COMMENT)) if block.header.text.startswith("bnet")]
    if len(nets) != 1:
        raise InputError(f"The Netica file must hold one 'bnet' block, and it has {len(nets)}.")
    draft, constants = Draft(), []
    for header, body in blocks(nets[0].body, allow_statements=True):
        node = re.fullmatch(r"node\s+(\w+)\s*(\(.*\))?", header.text, re.DOTALL)
        if node is None:
            continue  # How the net is drawn, and the like.
        name, attributes = node[1], fields(body)
        kind = attributes.get("kind", "NATURE")
        if kind in CONSTANT_KINDS:
            constants.append(name)
            continue
        if kind != "NATURE":
            raise unsupported(header.place, name, kind.lower())
        states = _states(header.place, name, attributes)
        numbers = _numbers(header.place, name, states, attributes)
        draft.declare(header.place, name, states)
        draft.define(name, DraftTable(header.place, listed_words(attributes.get("parents", "")), numbers))
    if constants:
        draft.notes.append(f"Left out the constant nodes {listed(constants)}.")
    return draft.network()


def _states(place: str, name: str, attributes: dict[str, str]) -> list[str]:
    """The states' names, or else their titles, their levels or their numbers."""
    titles = listed_words(attributes.get("statetitles", ""))
    if "states" in attributes:
        return listed_words(attributes["states"])
    if titles and all(titles):
        return titles
    if "levels" in attributes:
        return _levels(attributes)
    if re.fullmatch(r"[0-9]{1,9}", attributes.get("numstates", "")):
        count = int(attributes["numstates"])
        limits.check(count, limits.ROWS, f"The node {quoted(name)} has", "states")
        return [f"state{number}" for number in range(count)]
    if attributes.get("discrete") == "FALSE":
        raise unsupported(place, name, "continuous")
    raise InputError(f"{place}: the node {quoted(name)} has no 'states = ( … );'.")


def _levels(attributes: dict[str, str]) -> list[str]:
    """The value of each state of a discrete node, or the interval of each state of a discretised one."""
    levels = listed_words(attributes.get("levels", "").replace("INFINITY", "inf"))
    if attributes.get("discrete") != "FALSE":
        return levels
    intervals = [f"[{low}, {high})" for low, high in pairwise(levels)]
    if intervals:
        intervals[-1] = intervals[-1].removesuffix(")") + "]"
    return intervals


def _numbers(place: str, name: str, states: list[str], attributes: dict[str, str]) -> str:
    has_table = "probs" in attributes or "functable" in attributes
    if "equation" in attributes and (not has_table or attributes.get("EqnDirty") == "TRUE"):
        raise InputError(
            f"{place}: the table of {quoted(name)} is given by an equation, which is not evaluated. "
            "In Netica, choose Table > Equation to Table, and save the net again."
        )
    if not has_table:
        raise InputError(f"{place}: the node {quoted(name)} has no table ('probs' or 'functable').")
    if "probs" in attributes:
        return attributes["probs"].replace("@imposs", "0")
    levels, entries = _levels(attributes), listed_words(attributes["functable"])
    outcomes = {entry: _outcome(entry, states, levels) for entry in set(entries)}
    return deterministic_numbers(place, name, states, [outcomes[entry] for entry in entries])


def _outcome(entry: str, states: list[str], levels: list[str]) -> str:
    """The state that an entry of a function table means: by its name, as #index, or by a value."""
    if entry in states:
        return entry
    if re.fullmatch(r"#[0-9]{1,9}", entry):
        index: int | None = int(entry[1:])
    elif entry in levels:
        index = levels.index(entry)
    else:
        index = bin_of(levels, entry)
    if index is None or index >= len(states):
        return entry
    return states[index]
