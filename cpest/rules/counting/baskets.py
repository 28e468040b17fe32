"""Baskets as people have them, one on each line or a row for each item, as a table with a column for each item."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain

import numpy as np
import pandas as pd

from cpest.common import limits
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.common.notes import Note
from cpest.rules.counting.parser import TIGHT_ARROW
from cpest.tables.data import DataSource, DataTable, read_data_table
from cpest.tables.frames import as_text
from cpest.tables.header import key
from cpest.tables.options import TableOptions
from cpest.tables.source import LoadedSource, lines_of

SAMPLED = 200_000  # From how many cells or characters the layout is told.
BASKET_NAME = re.compile(r"tid|(?:trans|transaction|basket|order|invoice|receipt|bill|ticket|cart)(?:id|no|nr|num\w*)?")
NO_BASKET = re.compile(r"# |@[A-Z]|sep=|[-=_*,;|\s]*$")  # A comment, a ruled line or an empty one.
WRAPPING = " \t'\"{}[]"

Lines = list[list[str]]
Itemsets = list[Lines]  # For each rule, the items on its two sides.


def itemsets_of(texts: Iterable[str]) -> Itemsets:
    """Take rules apart into items. There are none unless every rule is of items alone, in braces or without signs."""
    rules = []
    for text in texts:
        sides = [side.strip() for side in TIGHT_ARROW.split(text)]
        if len(sides) != 2 or any(re.search("[<=>≤≥≠]", side) and side[0] != "{" for side in sides):
            return []
        separator = "," if "{" in text else r" +" if re.fullmatch(r"[\d =>]+", text) else ",| and | AND "
        rules.append([[item.strip() for item in re.split(separator, side.strip("{}")) if item] for side in sides])
    return rules


def read_baskets(source: LoadedSource | DataTable, options: TableOptions, rules: Itemsets) -> DataTable | None:
    """Read baskets, with a yes/no column for each of the rules' items. Return None for an ordinary table."""
    items = {item.casefold(): item for rule in rules for side in rule for item in side}
    head = _lines(source, SAMPLED)
    hits = _hits(head, items)
    if hits["place"].nunique() == 1 == hits["item"].nunique() and hits["row"].min() > 0:
        hits = _hits(head := _lines(source), items)  # The other items may be rare.
    home = hits[hits["row"] > 0].groupby("item")["place"].agg(lambda places: places.mode()[0]).to_dict()
    homes = [[home.get(item.casefold()) for side in rule for item in side] for rule in rules]
    if all(None in places for places in homes) or hits.duplicated(["row", "item"]).mean() > 0.3:
        return None  # The items are a table's names, or values that many of its columns have.
    is_ragged = np.mean([len(line) != len(head[-1]) for line in head]) > 0.2
    if is_ragged or (hits["place"] != hits["item"].map(home)).mean() > 0.02:
        is_long = not is_ragged and _repeats_a_basket(head)
    elif any(len(set(places)) < len(places) for places in homes if None not in places):
        is_long = len(head[-1]) > 1
    else:
        return None  # Each item of a rule is a value of another column.
    options = source.options if isinstance(source, DataTable) else options
    if options.counts or (options.groups and not is_long):
        raise InputError("The data holds baskets, each of which is one example, so it has no counts or groups.")
    baskets, layout, notes = _by_row(source, options, items) if is_long else _by_line(_lines(source), options)

    limits.check(len(baskets) * len(items), limits.CELLS, "The baskets and the rules' items make", "cells")
    hits = _hits(baskets, items)
    held = np.zeros((len(baskets), len(items)), bool)
    held[hits["row"], pd.Index(items).get_indexer(hits["item"])] = True
    frame = pd.DataFrame(held, columns=list(items.values()))
    if absent := list(frame.columns[~frame.any()]):
        notes.append(f"No basket holds {listed(absent)}.")
    table = read_data_table(frame)
    table.cells.notes += [Note(f"The data was read as {counted(len(baskets), 'basket')}, {layout}.", "baskets"), *notes]
    return table


def _lines(source: LoadedSource | DataTable, most: int | None = None) -> Lines:
    """Give the cells of each line, a header's too: all of them, or about the first `most` cells or characters."""
    if isinstance(source, DataTable):
        rows = source.to_frame()[: most and most // len(source.all_names) + 1].to_numpy(object)
        is_named = source.has_header and not source.all_names[0].isdecimal()
        return ([source.all_names] if is_named else []) + [list(map(as_text, row)) for row in rows]
    lines = [line for line in lines_of(source.text[:most]) if not NO_BASKET.match(line)]
    start = "".join(lines)[:SAMPLED]
    delimiter = max(",;\t|", key=start.count) if re.search("[,;\t|]", start) else " "
    if most and len(source.text) > most:
        lines = lines[:-1]
    return [next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter)) for line in lines]


def _listed_in(cell: str) -> list[str]:
    return [item.strip(WRAPPING).casefold() for item in re.split("[,;|]", cell)]


def _hits(lines: Lines, items: dict[str, str]) -> pd.DataFrame:
    """Find each occurrence of the rules' items: its row, its place among the cells and in one, and which it is."""
    hits = [
        (row, column + place / 1000, item)
        for row, line in enumerate(lines)
        for column, cell in enumerate(line)
        for place, item in enumerate(_listed_in(cell))
        if item in items
    ]
    return pd.DataFrame(hits, columns=["row", "place", "item"])


def _repeats_a_basket(lines: Lines) -> bool:
    numbers = [place for place, name in enumerate(lines[0]) if BASKET_NAME.fullmatch(key(name))]
    return any(len({tuple(line[place : place + 1]) for line in lines}) < len(lines) for place in numbers)


def _by_line(lines: Lines, options: TableOptions) -> tuple[Lines, str, list[str]]:
    """Leave out a title and a header: the first lines, if no other line has any of their words."""
    words = [{item for cell in line for item in _listed_in(cell) if item} for line in lines]
    lines_with = Counter(chain.from_iterable(words))
    start = next((place for place, line in enumerate(words) if any(lines_with[word] > 1 for word in line)), 0)
    if options.header is not None:
        start = max(start, 1) if options.header else 0
    below = f" below the header {quoted(', '.join(chain(*lines[:start])))}" if start else ""
    return lines[start:], f"one on each line{below}", []


def _by_row(source: DataSource, options: TableOptions, items: dict[str, str]) -> tuple[Lines, str, list[str]]:
    table = read_data_table(source, options)
    named = [name for name in table.all_names if BASKET_NAME.fullmatch(key(name))]
    others = [name for name in table.all_names if name not in named] or named
    column = max(others, key=lambda name: table.text(name).str.casefold().isin(items).sum())
    candidates = [table.column(options.groups)] if options.groups else named or [n for n in others if n != column]
    if len(candidates) != 1:
        raise InputError(
            f"The data has a row for each item of a basket, in the column {quoted(column)}. Which of "
            f"{listed(candidates)} says whose basket it is? Name it as the groups.",
            "groups",
        )
    basket = table.text(candidates[0])
    if (basket == "").any():
        raise InputError(f"Row {table.rows[(basket == '').argmax()]} names no basket in {quoted(candidates[0])}.")
    baskets = table.text(column).astype(object).groupby(basket, sort=False).agg(list).tolist()
    return baskets, f"one for each {quoted(candidates[0])}, with its items in {quoted(column)}", list(table.cells.notes)
