"""Columns of numbers: their decimal mark, unit and currency, values past the scale, and numbers that mean "unknown"."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Floats, Ints
from cpest.common.errors import InputError, listed, plain, quoted
from cpest.tables.attribute import FEW_VALUES, Attribute
from cpest.tables.cells import Cells
from cpest.tables.decimals import decimal_mark
from cpest.tables.export import DECIMAL
from cpest.tables.locator import Locator
from cpest.tables.naming import NEVER_ZERO_NAME, name_words
from cpest.tables.numbers import NumberColumn, currency_of, parse_number
from cpest.tables.schema import ColumnSchema

WITH_UNIT = re.compile(r"[-+$€£]?[\d.,]+((?: [^\W\d]|[°/]|[^\W\d]{2})\D{0,11})")
BELOW, ABOVE = "<|under|below|less than", ">|over|above|more than"
PAST_THE_SCALE = rf"(?i)^(?:[<>]=|[≤≥]|{BELOW}|{ABOVE}) ?|(?:\+| or more)$"
JUST_PAST = 1e-6  # ">60" is held as 60 and this share of it.
TIER_STEP = 10  # The highest of a few prices or limits is at most so many times the next.
UNKNOWN_CODES = np.array(
    [-1, -7, -8, -9]
    + [
        sign * float(code)
        for length in range(1, 9)
        for code in (
            *("9" * length + end for end in ("9", "8", "7", "9.9", "9.99")),
            "8" * length + "8",
            "7" * length + "7",
        )
        for sign in (1, -1)
    ]
)


class Quantities:
    """A text column's distinct cells as numbers, where they are any: also "12 kg", and ">60" among many numbers."""

    def __init__(self, cells: Cells, locator: Locator, column: NumberColumn, like: ColumnSchema | None) -> None:
        self.cells, self.locator, self.like = cells, locator, like
        self.missing, text = column.missing, column.text
        self.unit, self.is_bound = "", np.zeros(len(text), bool)
        is_word = ~column.is_number & ~column.missing
        if is_word.any():
            self.unit = like.unit if like else _shared_unit(text[~column.missing])
            if like or column.is_number.sum() > max(FEW_VALUES, is_word.sum()):
                self.is_bound = is_word & text.str.contains(PAST_THE_SCALE).to_numpy()
        self.places = np.arange(len(text))
        if self.unit or self.is_bound.any():
            bare = text.mask(self.is_bound, text.str.replace(PAST_THE_SCALE, "", regex=True))
            column = NumberColumn(bare.str.removesuffix(self.unit).str.rstrip().take(locator.codes), money=True)
            self.places[locator.codes] = column.place
        self.column = column
        self.is_number = (column.is_number & ~np.isinf(column.point) & ~np.isinf(column.comma))[self.places]
        self.is_bound &= self.is_number
        self.is_word = ~self.is_number & ~self.missing

    def read(self, decimal: str | None, as_written: bool) -> Attribute:
        """The column as numbers. `as_written` disregards currencies."""
        locator, like = self.locator, self.like
        mark, notes = decimal_mark(self.cells, {locator.name: self.column}, decimal, like.decimal if like else "")
        numbers = np.where(self.is_number, self.column.distinct_values(mark)[self.places], np.nan)
        problems = strays(locator, self.is_word, self.is_number, "number", like is not None)
        bounds = [-np.inf, np.inf]
        for code in np.flatnonzero(self.is_bound).tolist():
            cell, bound = locator.cells[code], numbers[code]
            is_above = not re.match(f"≤|{BELOW}", cell, re.IGNORECASE)
            bounds[is_above] = min(bounds[1], bound) if is_above else max(bounds[0], bound)
            if re.match(f"(?:{BELOW}|{ABOVE})(?!=)", cell, re.IGNORECASE):
                numbers[code] += (1 if is_above else -1) * JUST_PAST * (abs(bound) or JUST_PAST)
        problems += locator.describe(self.is_bound, "is past the scale, and is counted as just at its end")

        currencies = sorted({currency_of(sign) for sign in self.column.currencies})
        if like:
            currencies = sorted({*currencies, like.currency}) if like.currency else []
        schema = like or ColumnSchema(
            "numbers",
            decimal=self._shown_mark(decimal, mark),
            unit=self.unit,
            currency=currencies[0] if len(currencies) == 1 else "",
        )
        column = Attribute(locator.name, locator.codes, locator.cells, numbers, ~self.is_number, schema)
        column = replace(column, problems=(*problems, *notes), bounds=(bounds[0], bounds[1]))
        if len(currencies) < 2 or as_written:
            return column
        question = f"Its amounts are in the currencies {listed(currencies)}, which cannot be compared."
        if like:
            question = f"The table had amounts in {quoted(like.currency)}, and these have the currencies "
            question += f"{listed(sorted(self.column.currencies))}."
        question += " Convert them to one, or read the column as numbers to disregard the signs."
        note = locator.warning(question, "numbers", "currency")
        doubt = InputError(f"Column {quoted(locator.name)}: {question}", "kinds", note.option)
        return replace(column, numbers=np.full(len(numbers), np.nan), problems=(note,), doubt=doubt)

    def _shown_mark(self, given: str | None, used: str) -> str:
        """The decimal mark by which a typed number, or a doubtful one in new rows, is read."""
        if given or self.column.ambiguous.any():
            return used
        if len(marks := self.column.marks) == 1:
            return marks.pop()
        return "," if self.cells.delimiter == ";" and self.cells.style[DECIMAL] == "," else ""


def strays(locator: Locator, odd: Bools, usual: Bools, wanted: str, is_new: bool) -> list[str]:
    """Warn of the cells that are taken as missing. Where new rows have many, the warnings are of kind "misfit"."""
    kind = "misfit" if is_new and odd.any() and not locator.mostly(usual, odd) else "cells"
    return [*locator.describe(odd, f"is not a {wanted}, so it is taken as missing", "" if is_new else "words", kind)]


def _shared_unit(present: pd.Series) -> str:
    """What follows each of many numbers, as in "12 kg"; or else ""."""
    first = WITH_UNIT.fullmatch(present.iloc[0]) if len(present) > FEW_VALUES else None
    if first is None or not present.str.endswith(first[1]).all():
        return ""
    return "" if NumberColumn(present.str.removesuffix(first[1]), money=True).unreadable.any() else first[1].strip()


def without_unknown_codes(column: Attribute, rows: Ints) -> Attribute:
    """Take numbers such as -99 as missing, where they stand far from all others."""
    codes = _unknown_codes(column) if column.numeric else []
    if not codes:
        return column
    column = column.merged()
    locator, is_code = Locator(column.name, column.cells, column.codes, rows), np.isin(column.numbers, codes)
    problems = locator.describe(is_code, "stands far from all other values, so it is taken as missing", "numbers")
    reading = replace(column.reading, unknown=tuple(map(plain, codes)))
    return without_marks(replace(column, reading=reading, problems=(*column.problems, *problems)))


def without_marks(column: Attribute) -> Attribute:
    """Take as missing the numbers that the column's schema says are."""
    schema = column.reading
    if not (schema.missing or schema.unknown):
        return column
    is_mark = (
        np.isin(column.numbers, [*map(parse_number, schema.missing)]) | column.cells.isin(schema.missing).to_numpy()
    )
    coded = np.where(is_mark, np.nan, column.numbers)
    is_mark = is_mark | np.isin(coded, [*map(parse_number, schema.unknown)])
    numbers, missing = np.where(is_mark, np.nan, coded), column.missing | is_mark
    return replace(column, numbers=numbers, missing=missing, coded=coded if schema.unknown else None)


def _unknown_codes(column: Attribute) -> list[float]:
    """The numbers of a column that look like codes for "unknown", and that its other numbers do not lead up to."""
    numbers = column.numbers
    ends = np.array([np.nanmin(numbers), np.nanmax(numbers)])
    may_be_code, reach = (ends % 100 == 0) & (ends != 0), 2
    if NEVER_ZERO_NAME.fullmatch(name_words(column.name)):  # A body's measures have no long tail.
        may_be_code, reach = np.array([ends[0] <= 0, True]), 1
    if not (may_be_code.any() or np.isin(ends, UNKNOWN_CODES).any()):
        return []
    values, counts = np.unique(numbers[column.codes][~column.missing[column.codes]], return_counts=True)
    is_code = np.isin(values, UNKNOWN_CODES)
    if len(values) > 2 * FEW_VALUES:  # Such an end is a code too, if many rows have it and it is very far off.
        gaps = np.abs(ends - values[[1, -2]])
        is_far = (gaps > np.where(ends > 0, reach, 0.25) * (ends[1] - ends[0] - gaps)) & (counts[[0, -1]] >= 5)
        is_code[[0, -1]] |= may_be_code & is_far
    others = values[~is_code]
    if len(others) < 2 or np.mean(np.round(others) % 10 == 9) > 0.5:  # Prices end in 9.
        return []
    if len(others) <= FEW_VALUES and np.diff(others).min() > 1:  # Tiers such as 5, 10, 20 may well go on to 99.
        is_code &= (values < 0) | (values > TIER_STEP * others[-1])
    usual = np.repeat(others, counts[np.isin(values, others)])
    codes = zip(values[is_code].tolist(), counts[is_code].tolist(), strict=True)
    return [code for code, count in codes if _stands_apart(code, count, others, usual)]


def _stands_apart(code: float, count: int, others: Floats, usual: Floats) -> bool:
    """Whether a code lies too far from the distinct `others` to be one of them. `usual` has them row by row."""
    low, high = others[0], others[-1]
    gap, span = max(low - code, code - high), high - low
    if gap <= 0 or len(usual) < 2 * FEW_VALUES:
        return False
    if code < 0 <= low:  # A few negative numbers among many that never are.
        return bool(code <= -77 or (count > 1 and gap > 5 * np.median(np.diff(others))))
    if gap > (2 if count > 1 else 5) * span:
        return True
    nearest = np.count_nonzero(np.abs(usual - code) <= gap + span / 10)  # The rows in the tenth that is next to it.
    has_no_tail = high - np.median(usual) <= 4 * (np.median(usual) - low)
    return bool(gap > span / 4 and count >= 5 and count > nearest / 4 and has_no_tail and len(others) > FEW_VALUES)
