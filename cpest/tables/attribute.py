"""One typed column of a data table, and whether it describes the rows or only tells them apart."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Floats, Ints
from cpest.common.errors import InputError, plain, quoted
from cpest.tables.dates import Scale, read_moment, show_date
from cpest.tables.frames import SAMPLE, distinct_cells, texts_of
from cpest.tables.header import YEARS
from cpest.tables.numbers import parse_number

FEW_VALUES = 10  # A column with at most this many different numbers is a set of categories.
MANY_WORDS = 30
MOST_WORDS = 1000
NEARLY_ALL = 0.9
EQUAL_PAIRS = 15  # Where measurements would have this many pairs of equal numbers, having none marks a numbering.
EVEN = 0.15  # How far, as a share of their span, the quartiles of evenly spread numbers may be from their places.

# These patterns match a column's name as words in lower case: "customer id" for CustomerID.
PERSON = "user|customer|client|member|employee|student|pupil|patient|subject|subj|participant|respondent|person"
THING = "cust|emp|pat|child|household|hh|case|record|row|order|invoice|ticket|account|acct|policy|item|product|phone"
ID_NAME = re.compile(
    rf"id .*|(.* )?(id|[up]id|[ug]uid|identifier|zip ?code|postcode|barcode|sku|ssn|mrn)( \d+)?|zip|{PERSON}"
    rf"|u?({PERSON}|id) ?(id|no|nr|num|number|#)|({THING})id"
)
NUMBERED_NAME = re.compile(rf"({THING}) ?(no|nr|num|number|#)")  # A low "child number" is a place in the family.
SERIAL_NAME = re.compile(
    rf"{THING}|index|idx|rownames|obs|serial|seqn|sample|ref|reference|(.* )?(no|nr|num|number|code|key|#)|\w+nummer"
    r"|\w+(?<![abclopru])id"  # Not paid, acid or humid.
)
MEASURE_NAME = re.compile(
    r".*\b(age|rank|ranking|position|percentile|score|point|level|count|n|t|time|date|period|second|minute|hour|day"
    r"|week|month|year|tenure|experience|dose|size|dist|distance|depth|height|weight|speed|temperature|price)s?\b.*"
)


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
        Their values as numbers, or NaN.
    missing : array of bool
        Whether they stand for a missing value.
    problems : tuple of str
        What the user should know about this column, naming the cells.
    scale : {"", "date", "time"}
        Dates are numbers of days since 1970, and times of day are fractions of a day.
    doubt : InputError or None
        The question to raise if the column's order is needed: its dates could have the day or the month first.
    day_first : bool or None
        Whether the column's dates have the day before the month, if they have the year last.
    unit : str
        What follows each of its numbers, such as "kg".
    """

    name: str
    codes: Ints
    cells: pd.Series
    numbers: Floats
    missing: Bools
    problems: tuple[str, ...] = ()
    scale: Scale = ""
    doubt: InputError | None = None
    day_first: bool | None = None
    unit: str = ""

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
        if not self.scale:
            return plain(number)
        text = show_date(number, self.scale)
        return f"{text} 00:00" if ":" not in text and self._has_times else text

    @cached_property
    def _has_times(self) -> bool:
        return bool((self.numbers % 1 > 0).any())

    def parse(self, text: str) -> float:
        """Read a value or a threshold of this column, and refuse a text that is none."""
        if self.doubt:
            raise self.doubt
        if self.scale:
            moment = read_moment(text)
            if moment.is_ambiguous and self.day_first is None:
                raise InputError(f"{quoted(text)} could have the day or the month first; write it as year-month-day.")
            number = moment.value(bool(self.day_first)) if moment.scale == self.scale else np.nan
        else:
            number = parse_number(text.removesuffix(self.unit).strip())
        if np.isnan(number):
            wanted = (
                f"a {self.scale}, such as {self.show(self.numbers[~self.missing][0])}" if self.scale else "a number"
            )
            raise InputError(f"{quoted(text)} cannot be compared with the column {quoted(self.name)}: give {wanted}.")
        return number

    @cached_property
    def numeric(self) -> bool:
        """Whether the column has values, and all of them are numbers or dates."""
        return bool((self.missing == np.isnan(self.numbers)).all() and not self.missing.all())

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
    def _may_repeat(self) -> bool:
        return self.cells.dtype.kind in "iuf" and len(self.cells) >= SAMPLE / 2

    def merged(self) -> "Attribute":
        """The column with each different cell only once."""
        if not self._may_repeat or self.value_count == len(self.cells):
            return self
        codes, cells = distinct_cells(self.cells)
        places = np.zeros(len(cells), int)
        places[codes] = np.arange(len(codes))
        return replace(
            self, codes=codes[self.codes], cells=cells, numbers=self.numbers[places], missing=self.missing[places]
        )

    @cached_property
    def is_identifier(self) -> bool:
        """Whether the column tells rows apart instead of describing them, as names, postcodes and row numbers do."""
        if self.is_date or self.doubt or (self.numeric and (self.numbers[:100] % 1 > 0).any()):
            return False
        values, present = self.value_count, len(self.codes) - self.missing_count
        if values <= FEW_VALUES:
            return False
        if not self.numeric:
            return values == present or values > min(max(MANY_WORDS, len(self.codes) / 10), MOST_WORDS)
        numbers = self.numbers[~self.missing]
        return not (numbers % 1).any() and _are_ids(self.name, numbers, values / present)

    def cuts(self, parts: int) -> Floats:
        """Values of the column that cut it into parts of about equal size, each the greatest of its part."""
        numbers = self.numbers[self.codes][~self.missing[self.codes]]
        cuts = np.unique(np.quantile(numbers, np.arange(1, parts) / parts, method="inverted_cdf"))
        return cuts[cuts < numbers.max()]


def _are_ids(name: str, numbers: Floats, share_different: float) -> bool:
    """Whether a column's different whole numbers are IDs. The less its name says, the more they must show."""
    words = " ".join(re.findall(r"[^\W\d_]+|\d+|#", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold()))
    if MEASURE_NAME.fullmatch(words) and (not words.endswith(" id") or words == "year id"):
        return False
    if ID_NAME.fullmatch(words) or (NUMBERED_NAME.fullmatch(words) and numbers.max() >= 1000):
        return True
    if SERIAL_NAME.fullmatch(words) and share_different >= NEARLY_ALL:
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
