"""A parsed rule, and what one of its conditions can say about a column."""

import operator
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from cpest.common.arrays import Bools, Floats, Ints
from cpest.common.errors import counted, listed, quoted
from cpest.common.notes import Note
from cpest.tables.attribute import Attribute
from cpest.tables.data import DataTable

ENDS = {"[": operator.ge, "(": operator.gt, "]": operator.le, ")": operator.lt}


class Condition(NamedTuple):
    """The value is one of `words` or `numbers`, or lies between `low` and `high`; or, if `negated`, it does not."""

    column: str
    words: tuple[str, ...] = ()
    numbers: tuple[float, ...] = ()
    low: float = np.inf
    high: float = -np.inf
    ends: str = "[]"  # Square where the interval includes its end, round where it does not.
    negated: bool = False
    missing: bool = False  # Whether a missing value satisfies it.
    float32: bool = False  # Whether values are compared in single precision, as scikit-learn's trees do.
    encoded: bool = False  # Whether it was written on numbers, such as a one-hot column, that stand for its words.
    literal: bool = False  # Whether it is another tool's, to which -99 was a number, and a cell one plain word.

    @property
    def is_range(self) -> bool:
        return self.low <= self.high

    @property
    def is_about_missing(self) -> bool:
        """Whether it asks if the value is missing, so that a missing value settles it."""
        return self.missing or not (self.words or self.numbers or self.is_range)

    def negation(self) -> "Condition":
        """Negate the condition. A missing value fails both, unless it is what is asked about or stands for a 0."""
        is_only_missing = not (self.words or self.numbers or self.is_range) and self.missing != self.negated
        missing = not self.missing if self.encoded or is_only_missing else False
        return self._replace(negated=not self.negated, missing=missing)

    def accepts(self, column: Attribute, values: Ints | slice = slice(None)) -> Bools:
        """Test a column's distinct values, or those with the given codes."""
        numbers, missing = column.numbers[values], column.missing[values]
        if self.is_range:
            if self.literal and column.coded is not None:
                numbers, missing = column.coded[values], np.isnan(column.coded[values])
            inside = self.within(numbers)
        elif column.kind == "ticked" and not (self.encoded or self.literal):
            inside = column.has_ticked(self.words)[values]
        else:
            inside = np.isin(numbers, self.numbers)
            if self.words:
                inside |= np.isin(column.values[values], self.words)
        if self.negated:
            inside = ~inside
        return np.where(missing, self.missing, inside)

    def holds(self, column: Attribute) -> Bools:
        """Test every row of a column."""
        return self.accepts(column)[column.codes]

    def select(self, column: Attribute, rows: Ints) -> Ints:
        """Keep the rows that satisfy the condition."""
        codes = column.codes[rows]
        if len(codes) < len(column.missing):
            return rows[self.accepts(column, codes)]
        return rows[self.accepts(column)[codes]]

    def non_answers(self, column: Attribute) -> Bools:
        """Mark the distinct values, such as "unknown", that leave the condition open where it is an outcome."""
        words = column.reading.non_answers
        if not words or self.literal or self.is_about_missing or set(words).intersection(self.words):
            return np.zeros(len(column.missing), bool)
        return np.isin(column.values, words)

    def within(self, numbers: Floats) -> Bools:
        """Test numbers against the interval."""
        bounds = np.array([self.low, self.high])
        if self.float32:
            with np.errstate(over="ignore"):
                numbers, bounds = numbers.astype(np.float32), bounds.astype(np.float32)
        return np.asarray(ENDS[self.ends[0]](numbers, bounds[0]) & ENDS[self.ends[1]](numbers, bounds[1]))


class Rule(NamedTuple):
    """A conjunction of conditions, and the class that it predicts."""

    conditions: tuple[Condition, ...]
    outcome: tuple[Condition, ...]  # The class, as conditions. Only an association rule has more than one.
    label: str
    itemset: bool  # An association rule, for which a missing item is simply absent.


def conditions_of(rules: Iterable[Rule]) -> list[Condition]:
    """List the rules' conditions. A forest's leaves share most of theirs, which are listed once."""
    return list({id(condition): condition for rule in rules for condition in rule.conditions}.values())


def meets(data: DataTable, conditions: tuple[Condition, ...]) -> Bools:
    """Mark the rows that meet all the conditions."""
    rows = np.ones(data.size, bool)
    for condition in conditions:
        rows &= condition.holds(data[condition.column])
    return rows


def known_rows(data: DataTable, outcome: Iterable[Condition]) -> Bools:
    """Mark the rows that say whether they have an outcome."""
    known = np.ones(data.size, bool)
    for condition in outcome:
        column = data[condition.column]
        if not condition.is_about_missing:
            known &= ~(column.missing | condition.non_answers(column))[column.codes]
    return known


def non_answer_notes(data: DataTable, outcome: Iterable[Condition]) -> list[Note]:
    """Warn of the words for which `known_rows` leaves rows out."""
    notes = []
    for condition in outcome:
        column = data[condition.column]
        if (is_open := condition.non_answers(column)).any():
            words, rows = listed(column.values[is_open]), counted(int(is_open[column.codes].sum()), "row")
            text = f"The outcome is taken as missing where {quoted(column.name)} is {words}: {rows}."
            notes.append(Note(text, "non-answers", ("kinds", f"{column.name}=words"), warns=True))
    return list(dict.fromkeys(notes))
