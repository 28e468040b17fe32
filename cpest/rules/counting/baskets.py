"""Baskets as people have them, one on each line or a row for each item, as a table with a column for each item."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from cpest.common import limits
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.common.notes import Note
from cpest.conditions.parser import TIGHT_ARROW
from cpest.conditions.values import bare, split_list
from cpest.tables import arff
from cpest.tables.data import DataTable, read_data_table
from cpest.tables.frames import as_text
from cpest.tables.header import key
from cpest.tables.options import TableOptions
from cpest.tables.source import LoadedSource, lines_of

SAMPLED = 200_000  # From how many cells or characters the layout is told.
BASKET_NAME = re.compile(r"tid|(?:trans|transaction|basket|order|invoice|receipt|bill|ticket|cart)(?:id|no|nr|num\w*)?")
AMOUNT_NAME = re.compile(r"qty|quantity|amount|units|count|rating|(?:unit)?price")
NO_BASKET = re.compile(r"# |@[A-Z]|sep=|[-=_*,;|\s]*$")  # A comment, a ruled line or an empty one.
BETWEEN_ITEMS = re.compile(r"(\s*,\s*| and | AND | & )")  # In a rule.
IN_A_LIST = re.compile(r"""[,;|\t{}\[\]]|^\w+: |^(?:frozenset)?\((?=['"{])|(?<=['",}])\)$""")  # In a cell.

Lines = list[list[str]]
Baskets = tuple[DataTable, list[str]]  # A yes/no column for each of the rules' items, and the rules in braces.


def sides_of(texts: Iterable[str]) -> Lines:
    """Part rules at their arrows. There are none unless every rule is of items alone, in braces or without signs."""
    rules = []
    for text in texts:
        sides = [side.strip() for side in TIGHT_ARROW.split(re.sub(r"(?i)^if (.*) then ", r"\1 => ", text))]
        if len(sides) != 2 or any(re.search("[<=>≤≥≠]", side) and side[0] != "{" for side in sides):
            return []
        is_numbered = re.fullmatch(r"[\d =>]+", text)
        rules.append([", ".join(side.split()) if is_numbered else side.strip("{}") for side in sides])
    return rules


def read_baskets(
    source: Any, options: TableOptions, rules: Lines, expected: Collection[str], target: str | None
) -> Baskets | None:
    """Read baskets for the rules whose two sides are given. Return None for an ordinary table."""
    if isinstance(source, list | tuple | pd.Series):
        baskets = [list(map(as_text, one)) if pd.api.types.is_list_like(one) else _list_in(one) for one in source]
        return _table(baskets, rules, options, "as they were given")
    if not isinstance(source, LoadedSource) or not source.is_text or arff.SIGN.match(source.text):
        source = read_data_table(source, options, expected)
        options = source.options

    head = _lines(source, SAMPLED)
    is_ragged = sum(len(line) != len(head[-1]) for line in head) > 0.2 * len(head)
    numbering = _numbering(head, is_ragged)
    named = {item.partition("=")[0] for rule in rules for side in rule for item in _items(side, ())}
    if (options.groups or any(numbering.values())) and len(named) == 1 and (column := named.pop()) in head[0]:
        rules = [[side.replace(f"{column}=", "") for side in rule] for rule in rules]  # {item=tea} => {item=milk}
    layout = _layout(head, rules, numbering, is_ragged)
    if layout == "unknown":  # The items may be rare.
        layout = _layout(_lines(source, 10 * SAMPLED), rules, numbering, is_ragged)
    if layout in ("table", "unknown") or (target and layout == "line" and not is_ragged):
        return None  # The target says which of several columns with the same values is meant.
    if layout == "column":
        is_long = any(numbering.values()) or len(head[-1]) > len(numbering) + 1
    else:
        is_long = not is_ragged and any(numbering[place] for place in numbering if _names_baskets(head[0][place]))
    if is_long:
        return _by_row(read_data_table(source, options), rules)
    return _by_line(_lines(source), options, rules, numbering, is_ragged)


def _items(side: str, known: Collection[str]) -> list[str]:
    """List the items on one side of a rule. A known item, such as "fruit & veg", may hold what parts others."""
    items = split_list(side, BETWEEN_ITEMS, lambda text: bare(text).casefold() in known)
    return [item for item in map(bare, items) if item]


def _list_in(cell: object) -> list[str]:
    return [item for part in IN_A_LIST.split(as_text(cell)) if (item := bare(part).strip('" '))]


def _lines(source: LoadedSource | DataTable, most: int | None = None) -> Lines:
    """Give the cells of each line, a header's too: all of them, or about the first `most` cells or characters."""
    if isinstance(source, DataTable):
        rows = source.cells.frame[: most and most // len(source.all_names) + 1].to_numpy(object)
        return ([source.all_names] if source.has_header else []) + [list(map(as_text, row)) for row in rows]
    lines = [line for line in lines_of(source.text[:most]) if not NO_BASKET.match(line)]
    start = "".join(lines)[:SAMPLED]
    delimiter = max(",;\t|", key=start.count) if re.search("[,;\t|]", start) else " "
    if most and len(source.text) > most:
        lines = lines[:-1]
    return [next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter)) for line in lines] or [[]]


def _names_baskets(name: str) -> bool:
    return BASKET_NAME.fullmatch(key(name)) is not None


def _numbering(lines: Lines, is_ragged: bool) -> dict[int, bool]:
    """Find the columns that number the baskets or the rows, by name or by rising. Say whether a number repeats."""
    numbering = {}
    for place, name in enumerate(lines[0][: 1 if is_ragged else None]):
        cells = pd.Series([line[place] for line in lines[1:] if place < len(line)], dtype=str)
        rises = cells.nunique() > max(10, len(cells) / 20) and pd.to_numeric(cells, "coerce").is_monotonic_increasing
        if _names_baskets(name) or (rises and (cells.is_unique or not is_ragged)):
            numbering[place] = not cells.is_unique
    return numbering


def _layout(lines: Lines, rules: Lines, numbering: Collection[int], is_ragged: bool) -> str:
    """Tell from where the items stand if they move about their "line", share one "column", or fill a "table"."""
    amounts = {place for place, name in enumerate(lines[0]) if AMOUNT_NAME.fullmatch(key(name)) and not is_ragged}
    words = [
        (row, (column, place), word.casefold())
        for row, line in enumerate(lines[1:])
        for column, cell in enumerate(line)
        if column not in numbering and column not in amounts
        for word, place in ({cell.strip(): 0} | {item: place for place, item in enumerate(_list_in(cell))}).items()
    ]
    known = {word for *_, word in words}
    itemsets = [{item.casefold() for side in rule for item in _items(side, known)} for rule in rules]
    items = set().union(*itemsets)
    hits = [hit for hit in words if hit[2] in items]
    if not hits or len({(row, word) for row, _, word in hits}) < 0.7 * len(hits):
        return "table"  # The items are its names, or values that many of its columns have.
    home = {word: place for (place, word), _ in reversed(Counter(hit[1:] for hit in hits).most_common())}
    if is_ragged:
        return "line"
    if not any(itemset <= set(home) for itemset in itemsets):
        return "unknown" if len(set(home.values())) == 1 else "table"
    if np.mean([place != home[word] for _, place, word in hits]) > 0.02:
        return "line"
    return "column" if len(home) > 1 == len(set(home.values())) else "table"


def _by_line(lines: Lines, options: TableOptions, rules: Lines, numbering: Collection[int], is_ragged: bool) -> Baskets:
    """Leave out a title and a header: the first lines, if no other line has any of their words, or 0, 1, 2, …"""
    cells = [[cell for place, cell in enumerate(line) if place not in numbering] for line in lines]
    baskets = [[item for cell in line for item in _list_in(cell)] for line in cells]
    if max(map(len, baskets[1:]), default=1) == 1 and not any(" " in side.replace(", ", "") for side in chain(*rules)):
        baskets = [" ".join(basket).split() for basket in baskets]
    lines_with = Counter(item for basket in baskets for item in set(map(str.casefold, basket)))
    start = next((row for row, items in enumerate(baskets) if any(lines_with[i.casefold()] > 1 for i in items)), 0)
    if options.header or (not is_ragged and baskets[0] == list(map(str, range(len(baskets[0]))))):
        start = max(start, 1)
    if options.header is False:
        start = 0
    below = f" below the header {quoted(', '.join(chain(*lines[:start])))}" if start else ""
    return _table(baskets[start:], rules, options, f"one on each line{below}")


def _by_row(table: DataTable, rules: Lines) -> Baskets:
    options = table.options
    names = [name for name in table.all_names if not AMOUNT_NAME.fullmatch(key(name))] or table.all_names
    named = [table.column(options.groups)] if options.groups else list(filter(_names_baskets, names))
    items = {item.casefold() for rule in rules for side in rule for item in [side, *_items(side, ())]}
    others = [name for name in names if name not in named] or named
    column = max(others, key=lambda name: table.text(name).str.casefold().isin(items).sum())
    candidates = named or [name for name in others if name != column]
    if len(candidates) != 1:
        raise InputError(
            f"The data has a row for each item of a basket, in the column {quoted(column)}. Which of "
            f"{listed(candidates or table.all_names)} says whose basket it is? Name it as the groups. If it takes "
            "two, such as the customer and the day, join them into one column.",
            "groups",
        )
    basket = table.text(candidates[0])
    if (basket == "").any():
        raise InputError(f"Row {table.rows[(basket == '').argmax()]} names no basket in {quoted(candidates[0])}.")
    baskets = table.text(column).astype(object).groupby(basket, sort=False).agg(list).tolist()
    layout = f"one for each {quoted(candidates[0])}, with its items in {quoted(column)}"
    return _table(baskets, rules, replace(options, groups=None), layout, table.cells.notes)


def _table(baskets: Lines, rules: Lines, options: TableOptions, layout: str, notes: Sequence[str] = ()) -> Baskets:
    if options.counts or options.groups:
        raise InputError("The data holds baskets, each of which is one example, so it has no counts or groups.")
    words = pd.Series([item.strip().casefold() for item in chain(*baskets)], dtype=object)
    known = set(words)
    itemsets = [[_items(side, known) for side in rule] for rule in rules]
    items = {item.casefold(): item for rule in itemsets for side in rule for item in side}
    limits.check(len(baskets) * len(items), limits.CELLS, "The baskets and the rules' items make", "cells")
    held = np.zeros((len(baskets), len(items) + 1), bool)  # The last column takes all other items.
    held[np.repeat(np.arange(len(baskets)), list(map(len, baskets))), pd.Index(items).get_indexer(words)] = True
    table = read_data_table(pd.DataFrame(held[:, :-1], columns=list(items.values())), TableOptions(counts=False))
    table.cells.notes += [Note(f"The data was read as {counted(len(baskets), 'basket')}, {layout}.", "baskets"), *notes]
    if absent := [item for word, item in items.items() if word not in known]:
        table.cells.notes.append(Note(f"No basket holds {listed(absent)}.", "baskets", warns=True))
    return table, [" => ".join(f"{{{', '.join(side)}}}" for side in rule) for rule in itemsets]
