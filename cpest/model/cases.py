"""What is known of some cases, in the model's terms. Conditions, typed values and rows all end up here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Floats, Ints
from cpest.common.errors import listed, quoted
from cpest.common.notes import Note
from cpest.conditions.condition import Condition
from cpest.model.encoding import Column
from cpest.model.training import Training
from cpest.tables.attribute import Attribute
from cpest.tables.data import DataTable
from cpest.tables.parts import read_part

Conjunction: TypeAlias = tuple[Condition, ...]
UNKNOWN, UNSEEN, MISSING = -1, -2, -3  # In place of a value's code: not given, in no row, or a gap that tells.


class Cases:
    """Sets of rows, each described by what is known of some columns: one value, or conditions that several pass.

    Attributes
    ----------
    values
        For each column, each case's value as a code of `value_codes`.
    conditions
        For each column, the cases that have other conditions on it, and those.
    choices, spreads
        Cases × the stack's columns: a level, or UNKNOWN. From the number of levels on, it is a row of the column's
        `spreads`, which says how the examples that pass are spread over the levels.
    beyond
        Cases × the stack's columns: how far a number lies outside the column's range, in units of that range.
    ordered, positions
        In an ordered list, all its rules and each case's place among them. A case has no rows of an earlier rule.
    notes
        What was taken as unknown, or lies outside the table.
    """

    def __init__(self, training: Training, size: int) -> None:
        self.training, self.size = training, size
        self.values: dict[str, Ints] = {}
        self.conditions: dict[str, dict[int, Conjunction]] = defaultdict(dict)
        self.choices = np.full((size, len(training.encoding)), UNKNOWN, np.int32, order="F")
        self.spreads: list[list[Floats]] = [[] for _ in training.encoding.columns]
        self.beyond = np.zeros(self.choices.shape, np.float32, order="F")
        self.ordered: Sequence[Conjunction] = ()
        self.positions: Ints = np.zeros(size, int)
        self.notes: list[str] = []

    @classmethod
    def of_conditions(cls, training: Training, conjunctions: Sequence[Conjunction]) -> "Cases":
        cases = cls(training, len(conjunctions))
        by_column: dict[str, dict[int, Conjunction]] = defaultdict(dict)
        for case, conjunction in enumerate(conjunctions):
            for condition in _in_parts(training, conjunction) if training.parts else conjunction:
                own = by_column[condition.column]
                own[case] = (*own[case], condition) if case in own else (condition,)
        for name, findings in by_column.items():
            attribute, values, others = training.data[name], {}, defaultdict(list)
            for case, conditions in findings.items():
                if (value := _single_value(attribute, conditions)) is None:
                    others[conditions].append(case)
                else:
                    values[case] = value
            if values:
                kind = float if attribute.numeric else object
                cases._set_values(name, np.fromiter(values, int), np.array([*values.values()], kind))
            for conditions, members in others.items():
                cases._set_conditions(name, members, conditions)
        return cases

    @classmethod
    def in_list(
        cls, training: Training, conjunctions: Sequence[Conjunction], ordered: Sequence[Conjunction], positions: Ints
    ) -> "Cases":
        """Some rules of an ordered list. A value that an earlier rule took whole is none of a later rule's."""
        whole = [
            (position, rule[0]._replace(negated=not rule[0].negated, missing=not rule[0].missing))
            for position, rule in enumerate(ordered)
            if len(rule) == 1 and rule[0].column not in training.encoding.places
        ]
        left = [
            (*conjunction, *(rest for position, rest in whole if position < own))
            for conjunction, own in zip(conjunctions, positions, strict=True)
        ]
        cases = cls.of_conditions(training, left)
        cases.ordered, cases.positions = ordered, positions
        return cases

    @classmethod
    def of_rows(cls, training: Training, rows: DataTable) -> "Cases":
        """A case for each new row. A gap means what it meant in training, and is unknown if that had none."""
        cases, columns = cls(training, rows.size), training.usable.columns
        lacking = [column.name for column in columns if rows.find(column.name) is None]
        if columns and len(lacking) == len(columns):
            raise rows.no_such_columns(lacking)
        if lacking:
            sources = dict.fromkeys(map(training.data.source_of, lacking))
            text = f"The rows have no column {listed(sources)}, so that is taken as unknown."
            cases.notes.append(Note(text, warns=True))
        averaged = []
        for column in columns:
            if column.name in lacking or rows[column.name].doubt:  # The table's own notes name a doubt.
                continue
            cells = rows[column.name]
            gaps = cells.missing[cells.codes]
            filled = np.flatnonzero(~gaps)
            values = cells.numbers if column.attribute.numeric else cells.values
            cases._set_values(column.name, filled, values[cells.codes[filled]])
            if column.shares[-1] > 0:
                cases.values[column.name][gaps] = MISSING
                if (place := training.encoding.places.get(column.name)) is not None:
                    cases.choices[gaps, place] = len(column.shares) - 1
            elif gaps.any():
                averaged.append(column.attribute.source or column.name)
        if averaged:
            cases.notes.append(f"Where {listed(dict.fromkeys(averaged))} is missing, it is taken as unknown.")
        return cases

    @property
    def named(self) -> Iterator[str]:
        """The columns of which something is known."""
        return iter(sorted({*self.values, *self.conditions}))

    def knows(self, name: str) -> Bools:
        """Mark the cases that know something of a column."""
        is_known = self.values.get(name, np.full(self.size, UNKNOWN)) != UNKNOWN
        is_known[list(self.conditions.get(name, ()))] = True
        return np.asarray(is_known)

    def _set_values(self, name: str, cases: Ints, values: np.ndarray) -> None:
        """Give some cases a number or a word each."""
        attribute, place = self.training.data[name], self.training.encoding.places.get(name)
        codes = _codes_of(attribute, values)
        self.values.setdefault(name, np.full(self.size, UNKNOWN, np.int32))[cases] = codes
        if place is None:
            return
        column = self.training.encoding.columns[place]
        if attribute.numeric:
            self.choices[cases, place] = np.where(np.isnan(values), UNKNOWN, np.searchsorted(column.borders, values))
            self._set_beyond(place, cases, values)
            return
        is_seen = (codes >= 0) & (column.sizes[codes.clip(0)] > 0)
        self.choices[cases[is_seen], place] = column.levels[codes[is_seen]]
        if not is_seen.all():
            unseen = listed(pd.unique(values[~is_seen]), 5)
            text = f"The table has no {quoted(name)} that is {unseen}, so there that column is taken as unknown."
            self.notes.append(Note(text, warns=True))

    def _set_conditions(self, name: str, cases: list[int], conditions: Conjunction) -> None:
        """Give some cases the same conditions on a column. A range that no example has goes where it lies."""
        self.conditions[name] |= dict.fromkeys(cases, conditions)
        if (place := self.training.encoding.places.get(name)) is None:
            return
        column = self.training.encoding.columns[place]
        spread = passing_shares(column, conditions)
        if np.count_nonzero(spread) > 1:
            self.choices[cases, place] = len(column.shares) + len(self.spreads[place])
            self.spreads[place].append(spread / spread.sum())
        elif spread.any():
            self.choices[cases, place] = spread.argmax()
        elif ends := [end for part in conditions for end in (*part.numbers, part.low, part.high) if np.isfinite(end)]:
            self.choices[cases, place] = np.searchsorted(column.borders, np.mean(ends))
            self._set_beyond(place, np.array(cases), np.full(len(cases), np.mean(ends)))
        else:
            text = f"No row meets the condition on {quoted(name)}, so that column is taken as unknown."
            self.notes.append(Note(text, warns=True))

    def _set_beyond(self, place: int, cases: Ints, numbers: Floats) -> None:
        column = self.training.encoding.columns[place]
        (low, high), show = column.span, column.attribute.show
        is_outside = (numbers < low) | (numbers > high)
        if is_outside.any():
            outside = numbers[is_outside]
            distances = np.maximum(low - outside, outside - high) / (high - low or 1)
            self.beyond[cases[is_outside], place] = distances.clip(max=100)
            self.notes.append(
                f"The table has {quoted(column.name)} only from {show(low)} to {show(high)}. The further beyond that, "
                f"as at {listed(map(show, pd.unique(outside)[:3]))}, the wider the interval."
            )


def _single_value(attribute: Attribute, conditions: Conjunction) -> float | str | None:
    """The one number or word that some conditions allow, if they say just that."""
    first = conditions[0]
    if len(conditions) > 1 or first.negated or first.missing or first.is_range:
        return None
    if not first.words:
        return first.numbers[0] if len(first.numbers) == 1 and attribute.numeric else None
    if len(first.words) > 1 or first.numbers or attribute.kind == "ticked":
        return None
    if attribute.numeric:
        return attribute.rank(first.words[0]) if first.words[0] in attribute.reading.order else None
    return first.words[0]


def _in_parts(training: Training, conjunction: Conjunction) -> Iterator[Condition]:
    """Say conditions of the parts that the model knows: a ticked box is its option, and a date has its weekday."""
    for condition in conjunction:
        parts = training.parts.get(condition.column)
        if not parts or condition.missing or condition.encoded:
            yield condition
            continue
        attribute = training.data[condition.column]
        if attribute.kind == "ticked":
            options = [part.name for part in parts if (part.name,) == _option_names(condition)]
            yield Condition(options[0], ("no" if condition.negated else "yes",)) if options else condition
            continue
        is_day = condition.ends == "[)" and condition.low % 1 == 0 and condition.high == condition.low + 1
        if condition.negated or not (is_day or len(condition.numbers) == 1):
            yield condition
            continue
        moment, is_exact = condition.low if is_day else condition.numbers[0], not (is_day and attribute.has_times)
        yield Condition(condition.column, numbers=(moment,)) if is_exact else condition
        alone = replace(attribute, codes=np.zeros(1, int), numbers=np.array([moment]), missing=np.zeros(1, bool))
        for part in parts:
            if is_exact or part.kind == "ordered":  # A whole day has no one hour.
                yield Condition(part.name, numbers=(float(read_part(alone, part.name).numbers[0]),))


def _option_names(condition: Condition) -> tuple[str, ...]:
    return tuple(f"{condition.column}: {word}" for word in condition.words)


def accepted(attribute: Attribute, conditions: Conjunction) -> Bools:
    """Which of a column's distinct values pass all the conditions."""
    return np.asarray(np.all([condition.accepts(attribute) for condition in conditions], axis=0))


def passing_shares(column: Column, conditions: Conjunction) -> Floats:
    """At each level, the share of all examples that are there and pass."""
    sizes = column.sizes * accepted(column.attribute, conditions)
    return np.bincount(column.levels, sizes, len(column.shares)).astype(float)


def value_codes(attribute: Attribute) -> Ints:
    """A code for each distinct cell, which two spellings of one number share. That of a gap is MISSING."""
    if attribute.numeric:
        return np.where(attribute.missing, MISSING, _codes_of(attribute, attribute.numbers))
    return np.where(attribute.missing, MISSING, np.arange(len(attribute.missing)))


def _codes_of(attribute: Attribute, values: np.ndarray) -> Ints:
    """The first of a column's distinct cells that holds each number or word, or UNSEEN."""
    own = pd.Index(attribute.numbers if attribute.numeric else attribute.values, dtype=values.dtype)
    firsts = np.flatnonzero(~own.duplicated() & ~attribute.missing)
    return np.append(firsts, UNSEEN)[own[firsts].get_indexer(pd.Index(values, dtype=values.dtype))]
