"""Netica's .dne files."""

import re

from cpest.common import limits
from cpest.common.errors import InputError, listed, plain, quoted
from cpest.networks.model import Network
from cpest.networks.readers.blocks import C_COMMENT, blocks, fields, listed_words, without_comments
from cpest.networks.readers.draft import Draft, DraftTable, deterministic_numbers, level_bins, unsupported
from cpest.tables.bins import Interval, bin_of

NAME = "Netica .dne"
SIGN = re.compile(r"~->\[DNET|^[ \t]*bnet\s+\w+\s*\{", re.MULTILINE)
CONSTANT_KINDS = ("CONSTANT", "ASSUME")  # Titles and parameters, which are no random variables.


def read(text: str) -> Network:
    """Read a network from Netica's DNET format."""
    nets = [block for block in blocks(without_comments(text, C_COMMENT)) if block.header.text.startswith("bnet")]
    if len(nets) != 1:
        raise InputError(f"The Netica file must hold one 'bnet' block, and it has {len(nets)}.")
    draft, constants = Draft(), []
    classes: dict[str, dict[str, str]] = {}
    for header, body in blocks(nets[0].body, allow_statements=True):
        node = re.fullmatch(r"(define\s+)?node\s+(\w+)\s*(\(.*\))?", header.text, re.DOTALL)
        if node is None:
            continue  # How the net is drawn, and the like.
        name, attributes = node[2], fields(body)
        for parent_class in listed_words(node[3] or ""):
            attributes = classes.get(parent_class, {}) | attributes
        if node[1]:
            classes[name] = attributes
            continue
        kind = attributes.get("kind", "NATURE")
        if kind in CONSTANT_KINDS:
            constants.append(name)
            continue
        if kind != "NATURE":
            raise unsupported(header.place, name, kind.lower())
        levels = listed_words(attributes.get("levels", "").replace("INFINITY", "inf"))
        bins = level_bins(header.place, name, levels) if attributes.get("discrete") == "FALSE" else []
        if bins:
            levels = list(map(_bin_name, bins))
        states = _states(header.place, name, levels, attributes)
        if len(bins) == len(states):
            draft.bins[name] = bins
        numbers = _numbers(header.place, name, states, levels, attributes)
        draft.declare(header.place, name, states)
        draft.define(name, DraftTable(header.place, listed_words(attributes.get("parents", "")), numbers))
    if constants:
        draft.notes.append(f"Left out the constant nodes {listed(constants)}.")
    return draft.network()


def _states(place: str, name: str, levels: list[str], attributes: dict[str, str]) -> list[str]:
    """The states' names, or else their titles, their levels or their numbers."""
    titles = listed_words(attributes.get("statetitles", ""))
    if "states" in attributes:
        return listed_words(attributes["states"])
    if titles and all(titles):
        return titles
    if levels:
        return levels
    if re.fullmatch(r"[0-9]{1,9}", attributes.get("numstates", "")):
        count = int(attributes["numstates"])
        limits.check(count, limits.ROWS, f"The node {quoted(name)} has", "states")
        return [f"state{number}" for number in range(count)]
    if attributes.get("discrete") == "FALSE":
        raise unsupported(place, name, "continuous")
    raise InputError(f"{place}: the node {quoted(name)} has no 'states = ( … );'.")


def _bin_name(interval: Interval) -> str:
    opening, closing = "[" if interval.low_closed else "(", "]" if interval.high_closed else ")"
    return f"{opening}{plain(interval.low)}, {plain(interval.high)}{closing}"


def _numbers(place: str, name: str, states: list[str], levels: list[str], attributes: dict[str, str]) -> str:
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
    entries = listed_words(attributes["functable"])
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
