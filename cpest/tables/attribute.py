"""One typed column of a data table, and whether it describes the rows or only tells them apart."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Floats, Ints
from cpest.common.errors import InputError, listed, plain, quoted
from cpest.tables.dates import Scale, days_in, parse_duration, read_moment, show_date
from cpest.tables.frames import SAMPLE, distinct_cells, texts_of
from cpest.tables.header import YEARS
from cpest.tables.naming import SERIAL_NAME, name_words, names_a_measure
from cpest.tables.numbers import AMBIGUOUS, currency_of, parse_number
from cpest.tables.scales import bands_of
from cpest.tables.schema import ColumnSchema, Kind
from cpest.tables.zones import in_zone, offsets_of

FEW_VALUES = 10  # A column with at most this many different numbers is a set of categories.
MANY_WORDS = 30
MOST_WORDS = 1000
NEARLY_ALL = 0.9
EQUAL_PAIRS = 15  # Where measurements would have this many pairs of equal numbers, having none marks a numbering.
EVEN = 0.15  # How far, as a share of their span, the quartiles of evenly spread numbers may be from their places.

SCALES: dict[Kind, Scale] = {"dates": "date", "times": "time"}


@dataclass(frozen=True, eq=False)
class Attribute:
    """One column. `codes` has an entry for each row, and the other arrays one for each distinct cell.

    Typed numbers that seldom repeat keep a cell for each row. Use `merged` where equal cells must have equal codes.

    Attributes
    ----------
    name : str
    codes : array of int
        For each row, the index of its cell in `cells`.
    cells : Series
        The distinct cells, as the table holds them. `values` has them as text.
    numbers : array of float
        Their values as numbers, or NaN. Dates are days since 1970, times are fractions of a day, and ordered words are
        their places in the order.
    missing : array of bool
        Whether they stand for a missing value.
    reading : ColumnSchema
        How it was read. `schema` adds the words that it holds.
    problems : tuple of str
        What the user should know about this column, naming the cells.
    doubt : InputError or None
        The question to raise if its numbers are needed: the day or the month could be first, or currencies differ.
    bounds : tuple of float
        The ends of the scale, where cells such as "<0.5" and ">60" say only that they lie beyond them.
    coded : array of float, or None
        `numbers` as another tool saw them, where some were taken as missing, such as -99.
    source : str
        The column that it is a part of, or "".
    """

    name: str
    codes: Ints
    cells: pd.Series
    numbers: Floats
    missing: Bools
    reading: ColumnSchema
    problems: tuple[str, ...] = ()
    doubt: InputError | None = None
    bounds: tuple[float, float] = (-np.inf, np.inf)
    coded: Floats | None = None
    source: str = ""

    @property
    def kind(self) -> Kind:
        return self.reading.kind

    @property
    def scale(self) -> Scale:
        """Whether its numbers are dates, times or neither."""
        return "" if self.doubt else SCALES.get(self.kind, "")

    @property
    def day_first(self) -> bool | None:
        return self.reading.day_first

    @cached_property
    def schema(self) -> ColumnSchema:
        """What it takes to read new rows in the same way."""
        if self.kind != "words":
            return self.reading
        return replace(self.reading, words=tuple(sorted({*self.reading.words, *self.values[~self.missing]})))

    @cached_property
    def values(self) -> np.ndarray:
        """The distinct cells as text. A column of measurements has as many as rows, so prefer its `numbers`."""
        return np.asarray(texts_of(self.cells), object)

    @property
    def is_date(self) -> bool:
        """Whether the numbers stand for dates or times."""
        return bool(self.scale)

    def show(self, number: float) -> str:
        """Write a value or a threshold as the user would, so that `parse` reads it back: a date as a date."""
        if self.kind == "ordered":
            return self.reading.order[int(np.clip(number, 0, len(self.reading.order) - 1))]
        if not self.scale:
            text = plain(number)
            return f"{text}0" if self.reading.decimal == "," and re.fullmatch(AMBIGUOUS, text) else text
        text = show_date(number, self.scale)
        return f"{text} 00:00" if ":" not in text and self.scale == "date" and self.has_times else text

    @cached_property
    def has_times(self) -> bool:
        """Whether any of its dates has a time of day."""
        return bool((np.abs(self.numbers - np.round(self.numbers)) > 1e-9).any())

    def parse(self, text: str) -> float:
        """Read a value or a threshold of this column, and refuse a text that is none."""
        if self.doubt:
            raise self.doubt
        if self.kind == "ordered":
            return float(self.rank(text))
        if self.scale:
            number = self._parse_date(text)
        else:
            own = self.reading.currency
            if own and currency_of(text) not in ("", own):
                raise InputError(f"{quoted(text)} is in another currency than the column {quoted(self.name)}, {own}.")
            number = parse_number(text.removesuffix(self.reading.unit).strip(), self.reading.decimal)
        if np.isnan(number) and np.isfinite(self.bounds).any() and text in self.values:  # Such as ">60".
            number = float(self.numbers[self.values == text][0])
        if np.isnan(number):
            example = self.show(self.numbers[~self.missing][0] if self.numeric else 0)
            wanted = f"a {self.scale}, such as {example}" if self.scale else "a number"
            raise InputError(f"{quoted(text)} cannot be compared with the column {quoted(self.name)}: give {wanted}.")
        return number

    def _parse_date(self, text: str) -> float:
        moment = read_moment(text)
        if moment.is_ambiguous and self.day_first is None:
            raise InputError(f"{quoted(text)} could have the day or the month first; write it as year-month-day.")
        if moment.scale != self.scale:
            return parse_duration(text) if self.scale == "time" else np.nan
        days = np.array([moment.value(bool(self.day_first))])
        if self.reading.zone:
            days = in_zone(days, offsets_of(pd.Series([text], dtype="str")), self.reading.zone)
        return float(days[0])

    def period(self, text: str) -> tuple[float, float]:
        """Where a value starts, and where the next does: a date without a time lasts all day. Others have no length."""
        start = self.parse(text)
        return start, start + (days_in(text, start) if self.scale == "date" else 0)

    def rank(self, text: str) -> int:
        """The place in the column's order of a word, or of the band that holds a number."""
        order = self.reading.order
        if text in order:
            return order.index(text)
        places = [place for place, word in enumerate(order) if spelling_key(word) == spelling_key(text)]
        if not places and (bands := bands_of(order)) and not np.isnan(number := parse_number(text)):
            places = [place for place, band in enumerate(bands) if band.holds(number)]
        if len(places) != 1:
            raise InputError(f"{quoted(text)} has no one place in the order of {quoted(self.name)}: {listed(order)}.")
        return places[0]

    def has_ticked(self, words: Collection[str]) -> Bools:
        """Mark the distinct cells that have ticked any of these: an option, or all that a word lists."""
        wanted = [set(options_in(word, self.reading.separator)) for word in words]
        return np.array([any(options <= ticked for options in wanted) for ticked in self._ticked], bool)

    @cached_property
    def _ticked(self) -> list[set[str]]:
        return [set(options_in(cell, self.reading.separator)) for cell in self.values]

    @cached_property
    def numeric(self) -> bool:
        """Whether the column has values, and all of them have an order: numbers, dates, times or ordered words."""
        return self.kind not in ("words", "ticked") and not self.doubt and not self.missing.all()

    @property
    def holds_numbers(self) -> bool:
        """Whether it is `numeric`, and its cells are no words."""
        return self.numeric and self.kind != "ordered"

    @property
    def missing_count(self) -> int:
        """The number of rows without a value."""
        return int(self.missing[self.codes].sum()) if self.missing.any() else 0

    @cached_property
    def value_count(self) -> int:
        """The number of different values."""
        if not self._may_repeat:
            return int((~self.missing).sum())
        ascending = np.sort((self.cells[~self.missing] if self.missing.any() else self.cells).to_numpy())
        return int(np.count_nonzero(ascending[1:] != ascending[:-1])) + min(len(ascending), 1)

    @property
    def chance_of_match(self) -> float:
        """The chance that two rows drawn at random have the same cell of a `merged` column."""
        return float(np.square(np.bincount(self.codes) / len(self.codes)).sum())

    @property
    def _may_repeat(self) -> bool:
        return self.cells.dtype.kind in "iuf" and len(self.cells) >= SAMPLE / 2

    def merged(self) -> "Attribute":
        """The column with each different cell only once."""
        if not self._may_repeat or self.value_count == len(self.cells):
            return self
        codes, cells = distinct_cells(self.cells)
        places = np.zeros(len(cells), int)
        places[codes] = np.arange(len(codes))
        numbers, missing = self.numbers[places], self.missing[places]
        coded = None if self.coded is None else self.coded[places]
        return replace(self, codes=codes[self.codes], cells=cells, numbers=numbers, missing=missing, coded=coded)

    @cached_property
    def is_identifier(self) -> bool:
        """Whether the column only tells rows apart: nearly every row has its own word, or it numbers them."""
        if self.kind not in ("numbers", "words") or self.doubt or (self.numeric and (self.numbers[:100] % 1 > 0).any()):
            return False
        values, present = self.value_count, len(self.codes) - self.missing_count
        if values <= FEW_VALUES:
            return False
        if not self.numeric:
            return values >= NEARLY_ALL * present
        numbers = self.numbers[~self.missing]
        return not (numbers % 1).any() and _are_ids(self.name, numbers, values / present)

    @property
    def is_too_varied(self) -> bool:
        """Whether it is an identifier, or has too many words for each to be a state or a feature of its own."""
        most = min(max(MANY_WORDS, len(self.codes) / 10), MOST_WORDS)
        return self.is_identifier or (self.kind in ("words", "ticked") and self.value_count > most)

    def cuts(self, parts: int) -> Floats:
        """Values of the column that cut it into parts of about equal size, each the greatest of its part."""
        numbers = self.numbers[self.codes][~self.missing[self.codes]]
        cuts = np.unique(np.quantile(numbers, np.arange(1, parts) / parts, method="inverted_cdf"))
        return cuts[cuts < numbers.max()]


def spelling_key(word: str) -> str:
    """A word without its letter case and spacing."""
    return "".join(unicodedata.normalize("NFKC", word).casefold().split())


def options_in(cell: str, separator: str) -> list[str]:
    """The options in a cell of ticked boxes. A separator within brackets belongs to its option."""
    parts = re.split(rf"{re.escape(separator)}(?![^()]*\))", cell) if "(" in cell else cell.split(separator)
    return [option for part in parts if (option := part.strip())]


def _are_ids(name: str, numbers: Floats, share_different: float) -> bool:
    """Whether a column's different whole numbers are IDs. The less its name says, the more they must show."""
    if names_a_measure(name):
        return False
    if SERIAL_NAME.fullmatch(name_words(name)) and share_different >= NEARLY_ALL:
        return _could_be_serial(numbers) or _is_numbering(numbers)
    return share_different == 1 and _is_numbering(numbers)


def _could_be_serial(numbers: Floats) -> bool:
    """Whether whole numbers are equally long or evenly spread, which counts and amounts seldom are."""
    quartiles = np.quantile(numbers, [0, 0.25, 0.5, 0.75, 1])
    low, high = quartiles[0], quartiles[-1]
    is_even = np.abs(quartiles - np.linspace(low, high, 5)).max() <= EVEN * (high - low)
    return bool(is_even) or len(plain(low)) == len(plain(high))


def _is_numbering(numbers: Floats) -> bool:
    """Whether different whole numbers lie so close that, were they measurements, some would surely be equal.

    Of n numbers drawn from a span of s, about n²/2s pairs are equal. Exempt are years, steps such as 10, 20, 30,
    and ranks, which are all of 1 to n in another order than the rows'.
    """
    low, high = numbers.min(), numbers.max()
    if len(numbers) ** 2 / 2 <= EQUAL_PAIRS * (high - low + 1) or YEARS.start <= low <= high < YEARS.stop:
        return False
    if low == 1 and high == len(numbers) and (np.abs(np.diff(numbers)) != 1).any():
        return False
    return bool(np.diff(np.sort(numbers)).min() == 1)
