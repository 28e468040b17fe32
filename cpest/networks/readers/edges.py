"""A graph as text: arrows, Python pairs, bnlearn's model string, DOT, or a table of from and to."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from cpest.common import limits
from cpest.common.errors import InputError, listed, quoted
from cpest.model.columns import usable_columns
from cpest.networks.readers.blocks import C_COMMENT, without_comments
from cpest.tables.cells import read_cells
from cpest.tables.data import DataTable
from cpest.tables.header import key
from cpest.tables.options import TableOptions

DOUBLE_QUOTED = r'(?<!\\)"(?:[^"\\\n]|\\.)*+"'
QUOTED = rf"""{DOUBLE_QUOTED}|'(?:[^'\\\n]|\\.)*+'"""
ARROW = r"(?<!-)-++>|=>|→"
PLAIN_NAME = re.compile(r"\w([\w .-]*\w)?")

DOT_START = re.compile(rf"\s*(?:strict\s+)?(digraph|graph|dag)\b\s*(?:{DOUBLE_QUOTED}|\w+)?\s*\{{", re.IGNORECASE)
DOT_ID = rf"{DOUBLE_QUOTED}|[\w.]++"
DOT_GROUP = rf'\{{(?:{DOUBLE_QUOTED}|[^{{}}>"])*+\}}|{DOT_ID}'  # One node, or several in braces.
MODEL_STRING = re.compile(r"""\s*+(?:\[1\]\s+|model:\s*+)?["']?((?:\s*\[[^\[\]]+\])++)["']?\s*""")
PAIR_NAME = rf"""{QUOTED}|[^\s,'"()\[\]][^,'"()\[\]]*+"""
PAIR = re.compile(rf"[(\[]\s*({PAIR_NAME})\s*,\s*({PAIR_NAME})\s*[)\]]")
PAIRS_START = re.compile(r"""\s*+(?:\w++\s*=\s*)?(?:[(\[{]|[\w.]+\(\s*[(\[{])""")
END_COLUMNS = [("from", "to"), ("source", "target"), ("parent", "child")]


@dataclass(frozen=True)
class Group:
    """The variables at one end of an arrow. No names stand for the star: all other columns."""

    names: Sequence[str]
    text: str = ""  # As typed, since it may be the name of one column that has commas in it.


@dataclass(frozen=True)
class Chain:
    """Groups with arrows between them: every variable of a group is a parent of every one of the next."""

    text: str
    groups: Sequence[Group]


def parse_edges(text: str) -> list[Chain]:
    """Parse a graph in any of the notations. Nothing is evaluated, and the names are not yet checked.

    >>> [chain.text for chain in parse_edges("[soil][crop|soil:shade]")]
    ['soil', 'soil, shade -> crop']
    """
    if not isinstance(text, str):
        raise InputError(f"The edges must be text, such as 'a -> b', not {quoted(text)}.")
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if dot := DOT_START.match(without_comments(text, C_COMMENT).text):
        return _parse_dot(dot)
    if not re.search(ARROW, re.sub(QUOTED, "", text)):
        if PAIRS_START.match(text) and PAIR.search(text):
            return _parse_pairs(text)
        if model := MODEL_STRING.fullmatch(text):
            return _parse_model_string(model[1])
        if ends := _end_columns(text):
            return _parse_table(text, ends)
    return _parse_arrows(text)


def resolve_parents(chains: list[Chain], table: DataTable) -> tuple[dict[str, list[str]], list[str]]:
    """Each variable's parents, and notes on the columns that a star left out."""
    if not chains:
        raise InputError(f"Type at least one edge, such as 'a -> b'. The columns are {listed(table.names)}.")
    parents: dict[str, list[str]] = {}
    notes: list[str] = []
    for number, chain in enumerate(chains, 1):
        try:
            groups = [_columns_in(group, table) for group in chain.groups]
        except InputError as error:
            raise InputError(f"Edge {number}, {quoted(chain.text)}: {error}", error.remedy) from None
        named = [name for group in groups for name in group]
        if not all(groups):
            usable = usable_columns(table, [name for name in table.names if name not in named], as_variables=True)
            others, notes = usable.names, usable.notes
            groups = [group or others for group in groups]
            named += others
        for name in named:
            parents.setdefault(name, [])
        limits.check(len(parents), limits.VARIABLES, "The network has", "variables")
        for above, below in pairwise(groups):
            for child in below:
                parents[child] = list(dict.fromkeys([*parents[child], *above]))
    if not parents:
        raise InputError(f"No column can be a variable. {' '.join(notes)}")
    return parents, notes


def _columns_in(group: Group, table: DataTable) -> list[str]:
    """The columns that a group names; none for the star."""
    whole = table.find(group.text) if group.names and group.text else None
    if whole is not None:
        return [whole]
    return [table.column(name) for name in group.names]


def format_edges(parents: Mapping[str, Sequence[str]]) -> str:
    """Write a graph with arrows: a line for each parent, and one for each variable that has no edges.

    >>> print(format_edges({"ill": [], "age, years": ["ill"], "sex": ["ill"], "town": []}))
    ill -> "age, years", sex
    town
    """
    children: dict[str, list[str]] = {name: [] for name in parents}
    for child in parents:
        for parent in parents[child]:
            children.setdefault(parent, []).append(child)
    lines = []
    for name, below in children.items():
        if below:
            lines.append(f"{_written(name)} -> {', '.join(map(_written, below))}")
        elif not parents[name]:
            lines.append(_written(name))
    return "\n".join(lines)


def _written(name: str) -> str:
    return name if PLAIN_NAME.fullmatch(name) else json.dumps(name, ensure_ascii=False)


def _unquoted(name: str) -> str:
    name = name.strip()
    if not re.fullmatch(QUOTED, name):
        return name
    try:
        return str(json.loads(name))
    except ValueError:
        return re.sub(r"\\(['\"\\])", r"\1", name[1:-1])


def _split(text: str, separator: str) -> Iterator[str]:
    """Split at the separators that are outside double quotes."""
    start = 0
    for match in re.finditer(f"{DOUBLE_QUOTED}|({separator})", text):
        if match[1]:
            yield text[start : match.start()].strip()
            start = match.end()
    yield text[start:].strip()


def _chain(*groups: Sequence[str]) -> Chain:
    return Chain(" -> ".join(", ".join(names) for names in groups), [Group(names) for names in groups])


def _parse_arrows(text: str) -> list[Chain]:
    chains = []
    for line in filter(None, _split(text, r"[\n;]")):
        groups = []
        for part in _split(line, ARROW):
            names = [] if part == "*" else [_unquoted(name) for name in _split(part, ",")]
            groups.append(Group(names, part))
        chains.append(Chain(line, groups))
    return chains


def _parse_model_string(text: str) -> list[Chain]:
    chains = []
    for family in re.findall(r"\[([^\[\]]+)\]", text):
        child, bar, parents = family.partition("|")
        if bar:
            chains.append(_chain([parent.strip() for parent in parents.split(":")], [child.strip()]))
        else:
            chains.append(_chain([child.strip()]))
    return chains


def _parse_pairs(text: str) -> list[Chain]:
    rest = PAIR.sub("", text)
    rest = re.sub(r"\A\s*(\w+\s*=\s*)?([\w.]+\()?|#[^\n]*", "", rest).strip(" \t\n,()[]{}")
    if rest:
        raise InputError(f"In the list of edges, {quoted(rest)} is not a pair such as ('a', 'b').")
    pairs = PAIR.findall(re.sub(rf"({QUOTED})|#[^\n]*", r"\1", text))
    return [_chain([_unquoted(parent)], [_unquoted(child)]) for parent, child in pairs]


def _parse_dot(start: re.Match[str]) -> list[Chain]:
    body = start.string[start.end() :].rstrip().removesuffix(";")
    if not body.endswith("}"):
        raise InputError("The DOT graph is never closed; it may be cut short.")
    if turned := re.search(r'\bdir\s*=\s*"?(back|both|none)', body):
        raise InputError(
            f"The DOT graph has {quoted(turned[0])}; every edge must have one direction, that of its '->'."
        )
    attributes = rf'\[(?:{DOUBLE_QUOTED}|[^\[\]"])*+\]'
    setting = rf"(?<![\w.])\w++\s*=\s*(?:{DOT_ID})"
    keyword = rf"\b(?:node|edge|graph)\s*{attributes}|\bsubgraph\s*(?:{DOT_ID})?"
    body = re.sub(rf"({DOUBLE_QUOTED})|{keyword}|{attributes}|{setting}", r"\1 ", body[:-1])

    chains = []
    for statement in re.finditer(rf"(?:{DOT_GROUP})(?:\s*->\s*(?:{DOT_GROUP}))*|(?P<other>[^\s;,{{}}]+)", body):
        if statement["other"]:
            raise InputError(
                f"The DOT graph has {quoted(statement['other'])} where a name or '->' belongs; "
                "every edge must have one direction."
            )
        groups = [list(map(_unquoted, re.findall(DOT_ID, group))) for group in re.findall(DOT_GROUP, statement[0])]
        if all(groups):
            chains.append(_chain(*groups))
    return chains


def _end_columns(text: str) -> tuple[str, str] | None:
    """The columns for an edge's two ends, if the first of several lines is a header that has them."""
    header, _, rows = text.strip().partition("\n")
    keys = {key(word) for word in re.findall(r"\w+", header)}
    for ends in END_COLUMNS:
        if rows and keys.issuperset(ends):
            return ends
    return None


def _parse_table(text: str, ends: tuple[str, str]) -> list[Chain]:
    text = re.sub(r"(?m)^[ \t]*\[\d+,\]", "", text)  # How R numbers the rows of a matrix.
    cells = read_cells(text, TableOptions(header=True), ends)
    cells.faults.raise_or_drop(cells.rows, skip=False)
    if not cells.has(*ends):
        raise InputError(f"The table of edges needs the columns {quoted(ends[0])} and {quoted(ends[1])}.")
    return [_chain([parent], [child]) for parent, child in zip(cells[ends[0]], cells[ends[1]], strict=True)]
