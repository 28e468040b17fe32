"""Telling a column's kind: numbers, dates, words, ordered words or ticked boxes. New rows keep the table's."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats
from cpest.common.errors import InputError, quoted
from cpest.tables.attribute import FEW_VALUES, MANY_WORDS, Attribute
from cpest.tables.cells import Cells
from cpest.tables.export import LARGEST_EXACT_INTEGER
from cpest.tables.frames import as_numbers, as_text, distinct_cells, texts_of, typed_cells
from cpest.tables.locator import Locator
from cpest.tables.naming import VERSION_NAME, name_words, names_codes
from cpest.tables.numbers import NumberColumn
from cpest.tables.options import TableOptions
from cpest.tables.quantities import Quantities, without_marks, without_unknown_codes
from cpest.tables.schema import ColumnSchema
from cpest.tables.timestamps import read_dates, typed_dates
from cpest.tables.words import SEPARATORS, read_ticked, read_words, read_words_like, ticked_separator

WORDS = ("words", "ordered", "ticked")
MOST_LABELS = 200  # More different numbers than this are no versions.


def read_attribute(
    cells: Cells, name: str, options: TableOptions, asked: str | tuple[str, ...] = "", like: ColumnSchema | None = None
) -> Attribute:
    """Type a column: as the user `asked`, or else `like` that of another table, or else as its cells suggest.

    An empty cell and "?" are missing anywhere. What was decided about other cells is in the result's `problems`.
    """
    cells.refuse_repeated([name])
    column = cells.frame[name]
    written = cells.written.get(name)  # A typed column is text once marks have been taken out of it.
    dtype = column.dtype if written is None else written.dtype
    if like and not asked:
        return _like(cells, name, options, like)
    if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered and not asked:
        asked = tuple(dict.fromkeys(as_text(level).strip() for level in dtype.categories))
    if isinstance(asked, tuple) or asked in WORDS:
        return _asked_words(cells, name, options, asked)

    if column.dtype.kind in "mM" and asked != "numbers":
        attribute = typed_dates(_typed_locator(cells, name), None)
    elif column.dtype.kind in "iuf" and asked != "dates":
        attribute = _typed_numbers(cells, name)
    else:
        attribute = _from_text(cells, name, options, asked)
    if asked and attribute.missing.all() and (cells.text(name) != "").any():
        example = quoted(max(attribute.values, key=len))
        raise InputError(f"The column {quoted(name)} cannot be read as {asked}: it holds {example}.", "kinds")
    if asked or attribute.kind != "numbers" or attribute.doubt:
        return attribute
    if isinstance(dtype, pd.CategoricalDtype) or _are_codes(attribute):
        return _as_codes(attribute)
    return without_unknown_codes(attribute, cells.rows)


def _typed_locator(cells: Cells, name: str) -> Locator:
    codes, distinct = typed_cells(cells.frame[name])
    return Locator(name, distinct, codes, cells.rows)


def _text_locator(cells: Cells, name: str, decimal: str | None) -> tuple[Locator, Floats]:
    """A column's distinct cells as text, and the numbers that any of them are."""
    codes, text = distinct_cells(cells.text(name))
    return Locator(name, text, codes, cells.rows), NumberColumn(text, money=True).values(decimal or ".")


def _typed_numbers(cells: Cells, name: str) -> Attribute:
    locator = _typed_locator(cells, name)
    numbers = as_numbers(locator.cells)
    missing, problems = ~np.isfinite(numbers), []
    if np.isinf(numbers).any():
        problems = locator.describe(np.isinf(numbers), "is taken as missing")
        numbers = np.where(missing, np.nan, numbers)
    return Attribute(name, locator.codes, locator.cells, numbers, missing, ColumnSchema(), tuple(problems))


def _from_text(cells: Cells, name: str, options: TableOptions, asked: str) -> Attribute:
    column = NumberColumn(cells.text(name), money=True)
    locator = Locator(name, column.text, column.place, cells.rows)
    if not asked and (separator := ticked_separator(column.text)):
        return read_ticked(locator, separator)
    amounts = Quantities(cells, locator, column, None)
    is_number, is_word = amounts.is_number, amounts.is_word
    are_numbers = not asked and locator.are_strays(is_word, is_number)
    numbers = column.distinct_values(options.decimal or ".")
    if are_numbers and is_word.any() and names_codes(name, np.nan_to_num(numbers)):  # Such as 15A beside 15.
        return read_words(locator, numbers)
    if are_numbers or asked == "numbers":
        return amounts.read(options.decimal, as_written=bool(asked))
    if dates := read_dates(cells, locator, column.missing, options.day_first, None, insist=bool(asked)):
        return dates

    words = read_words(locator, numbers)
    if words.reading.order or not (
        locator.mostly(is_number, is_word) or is_number.sum() > max(MANY_WORDS, is_word.sum())
    ):
        return words
    is_value = is_word & column.text.isin(words.values[~words.missing]).to_numpy()
    problems = locator.describe(is_value, "is not a number, so the column is read as words", undo="numbers")
    return replace(words, problems=(*problems, *words.problems))


def _asked_words(cells: Cells, name: str, options: TableOptions, asked: str | tuple[str, ...]) -> Attribute:
    locator, numbers = _text_locator(cells, name, options.decimal)
    if asked == "ticked":
        counts = {sign: locator.cells.str.contains(sign, regex=False).sum() for sign in SEPARATORS}
        return read_ticked(locator, next((sign for sign in SEPARATORS if counts[sign]), SEPARATORS[0]))
    if isinstance(asked, tuple):
        return read_words(locator, numbers, order=asked)
    return read_words(locator, numbers, as_written=True)


def _like(cells: Cells, name: str, options: TableOptions, like: ColumnSchema) -> Attribute:
    dtype = cells.frame[name].dtype.kind
    if like.kind in WORDS:
        return read_words_like(*_text_locator(cells, name, options.decimal), like)
    if (like.kind, dtype) in (("dates", "M"), ("times", "m")):
        return typed_dates(_typed_locator(cells, name), like)
    if like.kind == "numbers" and dtype in "iuf":
        return without_marks(replace(_typed_numbers(cells, name), reading=like))
    column = NumberColumn(cells.text(name), money=True)
    column.missing = column.missing | (column.text.isin(like.missing).to_numpy() & ~column.is_number)
    locator = Locator(name, column.text, column.place, cells.rows)
    if like.kind == "numbers":
        attribute = Quantities(cells, locator, column, like).read(options.decimal, as_written=False)
        return without_marks(attribute)
    missing = column.missing | column.text.isin(like.missing).to_numpy()
    dates = read_dates(cells, locator, missing, options.day_first, like, insist=True)
    assert dates is not None
    return dates


def _are_codes(column: Attribute) -> bool:
    """Whether numbers are labels: by the column's name, by leading zeros or their length, or as 2.1 and 2.10 are."""
    numbers, is_text = column.numbers[~column.missing], column.cells.dtype.kind not in "iuf"
    if not len(numbers) or column.reading.unit or column.reading.currency:
        return False
    sample = texts_of(column.cells[~column.missing].head(1000)) if is_text else None
    if (numbers[:100] % 1).any() or (numbers % 1).any():
        return sample is not None and len(numbers) <= MOST_LABELS and _are_versions(column.name, sample.tolist())
    if np.abs(numbers).max() >= LARGEST_EXACT_INTEGER:
        return column.cells.dtype.kind in "iu" or (sample is not None and bool(sample.str.fullmatch(r"-?\d+").all()))
    if sample is not None and sample.str.fullmatch(r"0\d{4,}").any() and sample.str.len().nunique() == 1:
        return True
    return column.value_count > 2 and names_codes(column.name, numbers)


def _are_versions(name: str, cells: list[str]) -> bool:
    """Whether 2.10 follows 2.9, and is not 2.1 written in another way: no other cell has a 0 to spare."""
    if not all(re.fullmatch(r"\d+(\.\d+)?", cell) for cell in cells):
        return False
    if VERSION_NAME.fullmatch(name_words(name)):
        return True
    minors = [cell.partition(".")[2] for cell in cells]
    has_twins = any(re.search(r"\.[1-9]0$", cell) and cell[:-1] in cells for cell in cells)
    is_padded = any(re.fullmatch(r"0\d+|[3-9]0|\d{3,}", minor) for minor in minors)
    return has_twins and not is_padded and len(cells) <= 4 * FEW_VALUES


def _as_codes(column: Attribute) -> Attribute:
    """Numbers as words. They keep their values, for the rules of a tool that took them for a quantity."""
    column = column.merged()
    marks = tuple(sorted(cell for cell in texts_of(column.cells[column.missing]) if cell.lower() in ("none", "-", ".")))
    return replace(column, reading=ColumnSchema("words", missing=marks))
