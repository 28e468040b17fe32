"""One typed column of a data table, and the problems found in it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cpest.common.arrays import Bools, Floats, Ints
from cpest.common.errors import InputError, counted, listed, plain, quoted
from cpest.tables.cells import Cells
from cpest.tables.dates import Scale, parse_date, show_date
from cpest.tables.header import MISSING_MARKS, key
from cpest.tables.numbers import NumberColumn, decimal_mark, parse_number

FEW_VALUES = 10  # A column with at most this many different numbers is a set of categories.
MOSTLY = 0.8  # The share of numbers from which the other cells of a column are stray words.
MANY_WORDS = 30
MOST_WORDS = 1000
MOST_NAMED = 5  # Problems of one kind in one column.
ERROR_CELLS = ["#VALUE!", "#DIV/0!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#N/A", "#SPILL!", "#CALC!"]
LIKELY_MISSING = {"na", "n/a", "nan", "null", "<na>", "n.a.", "n.d.", "n/d"}
IDENTIFIER_NAMES = {"id", "index", "row", "rownames", "rownumber", "no", "nr", "number", "case", "key"}


@dataclass(frozen=True, eq=False)
class Attribute:
    """One column. `codes` has an entry for each row, and the other arrays one for each distinct cell.

    Attributes
    ----------
    name : str
    codes : array of int
        For each row, the index of its cell in `values`.
    values : array of str
        The distinct cells, as written.
    numbers : array of float
        Their values as numbers, or NaN.
    missing : array of bool
        Whether they stand for a missing value.
    problems : tuple of str
        What the user should know about this column, naming the cells.
    scale : {"", "date", "time"}
        Dates are numbers of days since 1970, and times of day are fractions of a day.
    doubt : InputError or None
        The question to raise if the column's order is needed: its dates could have the day or the month first.
    """

    name: str
    codes: Ints
    values: np.ndarray
    numbers: Floats
    missing: Bools
    problems: tuple[str, ...] = ()
    scale: Scale = ""
    doubt: InputError | None = None

    @property
    def is_date(self) -> bool:
        """Whether the numbers stand for dates or times."""
        return bool(self.scale)

    def show(self, number: float) -> str:
        """Write a value or a threshold as the user would, so that `parse` reads it back: a date as a date."""
        return show_date(number, self.scale) if self.scale else plain(number)

    def parse(self, text: str) -> float:
        """Read a value or a threshold of this column, and refuse a text that is none."""
        if self.doubt:
            raise self.doubt
        number = parse_date(text) if self.scale else parse_number(text)
        if np.isnan(number):
            wanted = f"a {self.scale}, such as {self.show(np.nanmax(self.numbers))}" if self.scale else "a number"
            raise InputError(f"{quoted(text)} cannot be compared with the column {quoted(self.name)}: give {wanted}.")
        return number

    @cached_property
    def numeric(self) -> bool:
        """Whether the column has values, and all of them are numbers."""
        return bool((self.missing == np.isnan(self.numbers)).all() and not self.missing.all())

    @property
    def missing_count(self) -> int:
        """The number of rows without a value."""
        return int(self.missing[self.codes].sum())

    @property
    def value_count(self) -> int:
        """The number of different values."""
        return int((~self.missing).sum())

    @cached_property
    def is_identifier(self) -> bool:
        """Whether the column tells rows apart instead of describing them, as names, postcodes and row numbers do."""
        present = len(self.codes) - self.missing_count
        all_different = self.value_count == present > FEW_VALUES
        if not self.numeric:
            return all_different or self.value_count > min(max(MANY_WORDS, len(self.codes) / 10), MOST_WORDS)
        numbers = self.numbers[~self.missing]
        if not all_different or (numbers % 1 != 0).any():
            return False
        numbers_the_rows = numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())
        named_so = key(self.name) in IDENTIFIER_NAMES or self.name.endswith(("ID", "Id", "_id", ".id", " id"))
        return named_so or (numbers_the_rows and present > MANY_WORDS)

    def cuts(self, parts: int) -> Floats:
        """Values of the column that cut it into parts of about equal size, each the greatest of its part."""
        numbers = self.numbers[self.codes][~self.missing[self.codes]]
        cuts = np.unique(np.quantile(numbers, np.arange(1, parts) / parts, method="inverted_cdf"))
        return cuts[cuts < numbers.max()]

    def bin_codes(self, cuts: Sequence[float]) -> Ints:
        """For each row, the index of its bin among those that ascending cut points make; -1 where it is missing."""
        return np.where(self.missing, -1, np.searchsorted(cuts, self.numbers))[self.codes]


def read_attribute(cells: Cells, name: str, decimal: str | None) -> Attribute:
    """Type a column of text.

    An empty cell and "?" are missing anywhere. Among numbers, so are "NA" and its like, and a few stray words among
    many different numbers. Among words, "NA" is a word. Whatever is doubtful is named in the result's `problems`.
    """
    cells.refuse_repeated([name])
    column = NumberColumn(cells.frame[name])
    locator = _Locator(column, cells.rows)
    is_number = column.is_number & ~np.isinf(column.point) & ~np.isinf(column.comma)
    is_word = ~is_number & ~column.missing
    number_rows, word_rows = locator.counts[is_number].sum(), locator.counts[is_word].sum()
    mostly_numbers = number_rows > 0 and number_rows >= MOSTLY * (number_rows + word_rows)
    only_marks = all(word in ERROR_CELLS or word.lower() in LIKELY_MISSING for word in column.text[is_word])

    if mostly_numbers and (only_marks or is_number.sum() > max(FEW_VALUES, is_word.sum())):
        mark, notes = decimal_mark(cells, {name: column}, decimal)
        numbers = np.where(is_number, column.distinct_values(mark), np.nan)
        problems = locator.describe(is_word, "is not a number, so it is taken as missing")
        return Attribute(name, column.place, column.text, numbers, ~is_number, (*problems, *notes))

    is_error = np.isin(column.text, ERROR_CELLS)
    missing = np.isin(column.text, MISSING_MARKS) | is_error
    problems = locator.describe(is_error, "is a spreadsheet's error, so it is taken as missing")
    if mostly_numbers:
        problems += locator.describe(is_word & ~is_error, "is not a number, so the column is read as categories")
    doubtful = np.array([cell.lower() in LIKELY_MISSING for cell in column.text])
    if mostly_numbers:
        doubtful &= ~is_word  # Named already.
    problems += locator.describe(doubtful, "is counted as a value; name it as a missing-value mark if it is one")
    problems += _spelling_problems(locator, is_word)
    return Attribute(name, column.place, column.text, column.distinct_values(decimal or "."), missing, tuple(problems))


class _Locator:
    """Says where a column's distinct cells stand in the file."""

    def __init__(self, column: NumberColumn, rows: Ints) -> None:
        self.values, self.codes, self.rows = column.text, column.place, rows
        self.counts = np.bincount(column.place, minlength=len(column.text))

    def where(self, code: int) -> str:
        """A cell with its first row, as in "'n.d.' in row 7 and 2 more rows"."""
        text = f"{quoted(self.values[code])} in row {self.rows[(self.codes == code).argmax()]}"
        if self.counts[code] > 1:
            text += f" and {counted(int(self.counts[code]) - 1, 'more row')}"
        return text

    def describe(self, chosen: Bools, complaint: str) -> list[str]:
        """A sentence for each of the first chosen cells, and one for the rest."""
        codes = np.flatnonzero(chosen)
        sentences = [f"{self.where(int(code))} {complaint}." for code in codes[:MOST_NAMED]]
        if len(codes) > MOST_NAMED:
            sentences.append(f"The same goes for {listed(self.values[codes[MOST_NAMED:]], MOST_NAMED)}.")
        return sentences


def _spelling_problems(locator: _Locator, is_word: Bools) -> list[str]:
    """Name the words that differ from a commoner one only in letter case or spacing. They are not merged: AA ≠ Aa."""
    if is_word.sum() > MOST_WORDS:
        return []
    spellings = defaultdict(list)
    for code in np.flatnonzero(is_word).tolist():
        spellings["".join(locator.values[code].casefold().split())].append(code)
    problems = []
    for codes in spellings.values():
        usual, *others = sorted(codes, key=lambda code: -locator.counts[code])
        for code in others:
            problems.append(
                f"{locator.where(code)} differs from {quoted(locator.values[usual])} only in letter case or spacing, "
                "and is counted as another value."
            )
    return problems[:MOST_NAMED]
