"""Thresholds, ranges and bins on a column: of numbers, of dates, or of words that have an order."""

import re
from contextlib import suppress

import numpy as np

from cpest.common.arrays import Bools
from cpest.common.errors import InputError, listed, quoted
from cpest.conditions.condition import Condition
from cpest.conditions.ordering import End, words_between
from cpest.conditions.values import NUMBER, Vocabulary, bare, is_number
from cpest.tables.attribute import Attribute
from cpest.tables.data import DataTable
from cpest.tables.dates import parse_date
from cpest.tables.numbers import AMBIGUOUS
from cpest.tables.scales import bands_of

NOTHING = ""  # A word that no cell holds, since an empty one is missing.
INTERVAL = re.compile(rf"([\[\](<])\s*({NUMBER})\s*(?:[,:;]|-|\.\.)\s*({NUMBER})\s*([\[\])>])")
SPAN = re.compile(r"(.*?\d\D{0,4}?) ?(?:-|–| to ) ?(\D{0,4}\d.*)")
PERIOD = re.compile(r"([\[(])([^,]+),([^,]+)([\])])")


class Ranges:
    """Makes the conditions that compare a data table's columns with numbers, dates and ordered words.

    If they are `typed`, a person wrote them: numbers are read as the column's are, and 30-39 includes 30.
    """

    def __init__(self, data: DataTable, float32: bool, typed: bool) -> None:
        self.data, self.float32, self.typed = data, float32, typed
        self.values = Vocabulary(data)
        self.takes_codes = False  # Whether a threshold on words passes, for `codings.decode` to make sense of it.

    def is_plain(self, column: str) -> bool:
        """Whether a threshold on the column is simply the number that it looks like."""
        attribute = self.data[column]
        if attribute.kind != "numbers" or not attribute.numeric or self._is_literal(column):
            return False
        return not (self.typed and attribute.reading.decimal == ",") and bool(np.isinf(attribute.bounds).all())

    def _is_literal(self, column: str) -> bool:
        attribute = self.data[column]
        is_interpreted = attribute.kind == "ticked" or attribute.coded is not None or attribute.reading.non_answers
        return (self.float32 or not self.typed) and bool(is_interpreted)

    def _between(self, column: str, low: End | None, high: End | None) -> Condition:
        """Make the condition that a value lies between two ends, of which one may be absent."""
        attribute, texts = self.data[column], [bare(end.text) for end in (low, high) if end]
        is_typed_band = self.typed and bool(bands_of(attribute.reading.order))
        are_numbers = attribute.holds_numbers or (self.takes_codes and all(map(is_number, texts)) and not is_typed_band)
        if not are_numbers and (words := words_between(self.values[column], low, high)) is not None:
            return Condition(column, words or (NOTHING,))
        start, stop = -np.inf, np.inf
        ends = ["[", "]"] if all(end.closed for end in (low, high) if end) else ["(", ")"]
        if low:
            start, after = self._period(column, low.text)
            start, ends[0] = (start, "[") if low.closed else (after, "(" if after == start else "[")
        if high:
            stop, after = self._period(column, high.text)
            stop, ends[1] = (after, "]" if after == stop else ")") if high.closed else (stop, ")")
        return self._range(column, start, stop, "".join(ends))

    def _period(self, column: str, text: str) -> tuple[float, float]:
        """Where a value starts and where the next does. They differ for a month, and for a day among timestamps."""
        attribute = self.data[column]
        if attribute.is_date:
            start, after = attribute.period(bare(text))
            return start, after if attribute.has_times or after > start + 1 else start
        return (self._number(column, text),) * 2

    def _spans_rows(self, column: str, text: str) -> bool:
        """Whether a date names a day or a month within which, after its start, some row lies."""
        with suppress(InputError):
            start, after = self._period(column, text)
            return bool(((self.data[column].numbers > start) & (self.data[column].numbers < after)).any())
        return False

    def _span(self, column: str, text: str) -> Condition | None:
        """Recognise a range as people write it, such as 30-39 or "30 to 39". It includes both ends."""
        attribute = self.data[column]
        span = None if attribute.is_date else SPAN.fullmatch(text)
        ends = span.groups() if span else text.split(" to ")
        if len(ends) != 2 or is_number(text) or text[0] in "{[(]<'\"\\":
            return None
        if not (attribute.numeric or attribute.reading.order) or self.values[column].find(text):
            return None
        return self._between(column, End(ends[0], True), End(ends[1], True))

    def _number(self, column: str, text: str) -> float:
        """Read a number, an amount of money, or a date, which needs a column of dates or an empty one."""
        attribute, text = self.data[column], bare(text)
        if not attribute.is_date and is_number(text):
            is_local = self.typed and attribute.kind == "numbers" and re.fullmatch(AMBIGUOUS, text)
            return attribute.parse(text) if is_local else float(text)
        if not attribute.is_date and not attribute.doubt and not np.isnan(day := parse_date(text)):
            if attribute.value_count:
                raise InputError(
                    f"{quoted(text)} cannot be compared with the column {quoted(column)}: it holds no dates"
                )
            return day
        return attribute.parse(text)

    def _bin(self, column: str, text: str) -> Condition | None:
        """Recognise an interval of numbers, in any tool's notation."""
        is_date = self.data[column].is_date
        if span := (PERIOD if is_date else INTERVAL).fullmatch(text):
            return self._between(column, End(span[2], span[1] in "[<"), End(span[3], span[4] in "]>"))
        if is_date:  # A date without a time stands for the whole day.
            if not re.search(r"\d", text) or text.startswith("{"):
                return None
            with suppress(InputError):
                start, after = self.data[column].period(text)
                return self._range(column, start, after, "[)") if after > start else None
            return None
        if span := re.fullmatch(rf"({NUMBER}) ?- ?({NUMBER})", text):  # wittgenstein's bins are closed above.
            return self._range(column, float(span[1]), float(span[2]), "(]")
        if span := re.fullmatch(rf"([<>])({NUMBER})", text):
            end = End(span[2], closed=span[1] == "<")
            return self._between(column, None, end) if span[1] == "<" else self._between(column, end, None)
        if text in ("All", "anything"):  # The one bin of a column that Weka or pysubgroup did not cut.
            return self._range(column, -np.inf, np.inf, "[]")
        return None

    def _range(self, column: str, low: float, high: float, ends: str) -> Condition:
        if not self.takes_codes or self.data[column].doubt:
            require_numbers(self.data, column)
        if low > high:
            raise InputError(f"the interval of {quoted(column)} ends below its start")
        least, most = self.data[column].bounds
        beyond = [end for end in (low, high) if np.isfinite(end) and not least <= end <= most]
        if beyond and self.typed and not self.takes_codes:
            end = self.data[column].show(most if beyond[0] > most else least)
            raise InputError(
                f"some cells of {quoted(column)} say only that they lie beyond {end}; compare it with that"
            )
        return Condition(column, low=low, high=high, ends=ends, float32=self.float32, literal=self._is_literal(column))


def words_of(column: Attribute) -> Bools:
    """Mark the values that are neither numbers nor missing."""
    return (np.isnan(column.numbers) | (column.kind == "ordered")) & ~column.missing


def require_numbers(data: DataTable, column: str, advice: str = "") -> None:
    """Refuse to compare a column of words with a number, and say where the first word stands."""
    attribute = data[column]
    if attribute.doubt:
        raise attribute.doubt
    if (is_word := words_of(attribute)).any():
        words, row = listed(attribute.values[is_word], 3), data.rows[is_word[attribute.codes].argmax()]
        fault = f"column {quoted(column)} is compared with a number, but holds {words}, first in row {row}"
        raise InputError(f"The {fault}. {advice}" if advice else f"the {fault}")
