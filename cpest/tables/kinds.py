"""Telling whether a column holds numbers, dates or categories, and naming the cells that leave a doubt."""

import re
import unicodedata
from collections import defaultdict
from functools import cached_property

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Ints
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.tables.attribute import FEW_VALUES, MANY_WORDS, MOST_WORDS, Attribute
from cpest.tables.cells import Cells
from cpest.tables.dates import Scale, as_days, proven_orders, read_moment, read_moments, show_date
from cpest.tables.decimals import decimal_mark
from cpest.tables.frames import as_numbers, typed_cells
from cpest.tables.header import ERROR_CELLS, LIKELY_MISSING, MISSING_MARKS
from cpest.tables.numbers import NumberColumn
from cpest.tables.options import TableOptions

MOSTLY = 0.8  # The share of numbers, or dates, from which the other cells of a column are stray words.
MOST_NAMED = 5  # Problems of one kind in one column.
TRIED_AS_DATES = 50  # Distinct cells.
GENERATION = 25 * 365  # Days. Years of two digits that lie further apart may be of another century, or no years.
WITH_UNIT = re.compile(r"[-+$€£]?[\d.,]+((?: [^\W\d]|[°/]|[^\W\d]{2})\D{0,11})")
SEASON = re.compile(r"\d{4}[-/](1[3-9]|[2-9]\d)")  # Beside 2012-13, 2011-12 is no month.
ZONE = r":\d\d(?:\.\d+)? ?(Z|[A-Z]{2,3}T|UTC|[+-]\d\d:?\d\d)$"


def read_attribute(cells: Cells, name: str, options: TableOptions) -> Attribute:
    """Type a column.

    An empty cell and "?" are missing anywhere. Among numbers or dates, so are "NA" and its like, and a few stray words
    among many different values. Among words, "NA" is a word. Whatever is doubtful is named in the result's `problems`.
    """
    cells.refuse_repeated([name])
    if cells.frame[name].dtype.kind in "iufmM":
        return _typed(cells, name)
    column = NumberColumn(cells.text(name), money=True)
    locator = _Locator(column.text, column.place, cells.rows)
    is_number = column.is_number & ~np.isinf(column.point) & ~np.isinf(column.comma)
    is_word = ~is_number & ~column.missing

    if not locator.are_strays(is_word, is_number):
        dates = _dates(cells, name, locator, column.missing, options.day_first)
        measured = dates or _with_unit(cells, name, column, options)
        return measured or _categories(name, column, locator, is_word, is_number, options.decimal)
    mark, notes = decimal_mark(cells, {name: column}, options.decimal)
    numbers = np.where(is_number, column.distinct_values(mark), np.nan)
    problems = locator.describe(is_word, "is not a number, so it is taken as missing")
    if len(column.currencies) > 1:
        problems.append(f"The currency signs {listed(sorted(column.currencies))} are ignored: nothing is converted.")
    return Attribute(name, column.place, column.text, numbers, ~is_number, (*problems, *notes))


class _Locator:
    """Says where a column's distinct cells stand in the file."""

    def __init__(self, cells: pd.Series, codes: Ints, rows: Ints) -> None:
        self.cells, self.codes, self.rows = cells, codes, rows

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.cells))

    def mostly(self, usual: Bools, odd: Bools) -> bool:
        """Whether far more rows have the usual cells than the odd ones."""
        return bool(self.counts[usual].sum() >= MOSTLY * self.counts[usual | odd].sum() > 0)

    def are_strays(self, odd: Bools, usual: Bools) -> bool:
        """Whether the odd cells can be taken as missing: they are marks for that, or few among many values."""
        if not self.mostly(usual, odd):
            return False
        if usual.sum() > max(FEW_VALUES, odd.sum()):
            return True
        return all(cell in ERROR_CELLS or cell.lower() in LIKELY_MISSING for cell in self.cells[odd])

    def where(self, code: int) -> str:
        """A cell with its first row, as in "'n.d.' in row 7 and 2 more rows"."""
        text = f"{quoted(self.cells[code])} in row {self.rows[(self.codes == code).argmax()]}"
        if self.counts[code] > 1:
            text += f" and {counted(int(self.counts[code]) - 1, 'more row')}"
        return text

    def describe(self, chosen: Bools, complaint: str) -> list[str]:
        """A sentence for each of the first chosen cells, and one for the rest."""
        codes = np.flatnonzero(chosen)
        sentences = [f"{self.where(int(code))} {complaint}." for code in codes[:MOST_NAMED]]
        if len(codes) > MOST_NAMED:
            sentences.append(f"The same goes for {listed(self.cells[codes[MOST_NAMED:]], MOST_NAMED)}.")
        return sentences


def _typed(cells: Cells, name: str) -> Attribute:
    """A column that came as numbers, dates or durations."""
    codes, distinct = typed_cells(cells.frame[name])
    kind = distinct.dtype.kind
    numbers = as_days(distinct) if kind in "mM" else as_numbers(distinct)
    missing = ~np.isfinite(numbers)
    problems = []
    if np.isinf(numbers).any():
        problems = _Locator(distinct, codes, cells.rows).describe(np.isinf(numbers), "is taken as missing")
        numbers = np.where(missing, np.nan, numbers)
    if kind in "mM" and not missing.all():
        return Attribute(name, codes, distinct, numbers, missing, scale="date" if kind == "M" else "time")
    return Attribute(name, codes, distinct, numbers, missing, tuple(problems))


def _with_unit(cells: Cells, name: str, column: NumberColumn, options: TableOptions) -> Attribute | None:
    """The column as numbers, if it has many and each is followed by the same unit, as in "12 kg"."""
    present = column.text[~column.missing]
    first = WITH_UNIT.fullmatch(present.iloc[0]) if len(present) > FEW_VALUES else None
    if first is None or not present.str.endswith(first[1]).all():
        return None
    bare = NumberColumn(cells.text(name).str.removesuffix(first[1]), money=True)
    if bare.unreadable.any() or len(bare.text) != len(column.text):
        return None
    mark, notes = decimal_mark(cells, {name: bare}, options.decimal)
    numbers = bare.distinct_values(mark)
    return Attribute(name, column.place, column.text, numbers, column.missing, tuple(notes), unit=first[1].strip())


def _dates(cells: Cells, name: str, locator: _Locator, missing: Bools, given: bool | None) -> Attribute | None:
    """The column as dates or times, if that is what it holds."""
    text = locator.cells
    tried = [read_moment(cell).scale for cell in text[~missing].iloc[:TRIED_AS_DATES]]
    scale: Scale = "time" if tried.count("time") > tried.count("date") else "date"
    if tried.count(scale) <= len(tried) / 2:
        return None
    moments = read_moments(text)
    is_date = (moments["scale"] == scale).to_numpy()
    is_word = ~is_date & ~missing
    if not locator.are_strays(is_word, is_date) or any(map(SEASON.fullmatch, text[is_word])):
        return None
    problems = locator.describe(is_word, f"is not a {scale}, so it is taken as missing")
    zones = text.iloc[:: len(text) // 1000 + 1].str.extract(ZONE, expand=False).dropna().unique()
    if len(zones) > 1:
        problems.append(f"The time zones {listed(zones, 4)} are ignored: times are compared as the clock showed them.")

    ambiguous = ((moments["day_first"] - moments["month_first"]).abs() > 0).to_numpy()
    day_first, is_proven = _order(cells, text, moments, given)
    if ambiguous.any() and not is_proven:
        where = locator.where(int(ambiguous.argmax()))
        if day_first is None:
            question = f"{where} could have the day or the month first, and the file does not settle which."
            doubt = InputError(f"Column {quoted(name)}: {question}", "day_first")
            return Attribute(name, locator.codes, text, np.full(len(text), np.nan), ~is_date, (question,), doubt=doubt)
        if day_first != given or len(proven_orders(moments)) > 1:
            problems.append(f"{where} is read with the {'day' if day_first else 'month'} first, as are its like.")
    preferred, other = ("day_first", "month_first") if day_first else ("month_first", "day_first")
    numbers = moments[preferred].fillna(moments[other]).where(is_date).to_numpy(float)
    oldest = int(np.nanargmin(numbers))
    if np.nanmax(numbers) - numbers[oldest] > GENERATION and not re.search(r"\d{4}", text[oldest]):
        date = show_date(numbers[oldest], scale)
        problems.append(f"{locator.where(oldest)} is read as {date}: a year of two digits is one of 1940 to 2039.")
    return Attribute(name, locator.codes, text, numbers, ~is_date, tuple(problems), scale, day_first=day_first)


def _order(cells: Cells, text: pd.Series, moments: pd.DataFrame, given: bool | None) -> tuple[bool | None, bool]:
    """Whether the day comes first, or None; and whether the column proves it, with no word from the user against it.

    Failing the column and the user, the table's other dates decide. Dates with points have the day first.
    """
    proven = proven_orders(moments)
    if len(proven) == 1:
        day_first = proven.pop()
        return day_first, given in (None, day_first)
    if given is not None or proven or text.str.match(r"\d{4}|$").all():
        return given, False
    if text.str.match(r"\d\d?\.").any():
        return True, False
    elsewhere = proven_orders(read_moments(cells.sample[cells.sample.str.match(r"\d\d?[-/]\d\d?[-/]")]))
    return elsewhere.pop() if len(elsewhere) == 1 else None, False


def _categories(
    name: str, column: NumberColumn, locator: _Locator, is_word: Bools, is_number: Bools, decimal: str | None
) -> Attribute:
    is_error = column.text.isin(ERROR_CELLS).to_numpy()
    missing = column.text.isin(MISSING_MARKS).to_numpy() | is_error
    doubtful = column.text.str.lower().isin(LIKELY_MISSING).to_numpy()
    problems = locator.describe(is_error, "is a spreadsheet's error, so it is taken as missing")
    if locator.mostly(is_number, is_word) or is_number.sum() > max(MANY_WORDS, is_word.sum()):
        problems += locator.describe(is_word & ~is_error, "is not a number, so the column is read as categories")
        doubtful = doubtful & ~is_word  # Named already.
    problems += locator.describe(doubtful, "is counted as a value; name it as a missing-value mark if it is one")
    problems += _spelling_problems(locator, is_word)
    return Attribute(name, column.place, column.text, column.distinct_values(decimal or "."), missing, tuple(problems))


def _spelling_problems(locator: _Locator, is_word: Bools) -> list[str]:
    """Name the words that differ from a commoner one only in letter case or spacing. They are not merged: AA ≠ Aa."""
    if is_word.sum() > MOST_WORDS:
        return []
    spellings = defaultdict(list)
    for code in np.flatnonzero(is_word).tolist():
        spellings["".join(unicodedata.normalize("NFKC", locator.cells[code]).casefold().split())].append(code)
    problems = []
    for codes in spellings.values():
        usual, *others = sorted(codes, key=lambda code: -locator.counts[code])
        for code in others:
            problems.append(
                f"{locator.where(code)} differs from {quoted(locator.cells[usual])} only in letter case or spacing, "
                "and is counted as another value."
            )
    return problems[:MOST_NAMED]
