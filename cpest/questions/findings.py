"""What is known of a case: conditions in a text, or values in a mapping."""

import re
import sys
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from cpest.common.errors import InputError, quoted
from cpest.conditions.condition import Condition
from cpest.conditions.parser import Parser, Piece
from cpest.conditions.terms import Terms
from cpest.model.cases import Conjunction
from cpest.model.training import Training
from cpest.tables.frames import as_text
from cpest.tables.header import MISSING_MARKS

COMPARISON = re.compile(r"[<>≤≥≠]|[!=]?=|(not )?in |is ")
DATE_RANGE, NUMBER_RANGE = re.compile(" to "), re.compile(r" to |(?<=\d)\s*[-–]\s*")


class Finding(NamedTuple):
    """What is known of one column: it passes all these conditions."""

    text: str
    conditions: tuple[Condition, ...]


Case = dict[str, Finding]


def conjunction_of(findings: Iterable[Finding]) -> Conjunction:
    return tuple(condition for finding in findings for condition in finding.conditions)


def why_unusable(training: Training, column: str) -> str:
    """Why no question can name a column, or ""."""
    source = training.data.source_of(column)
    if column in training.outcome.columns:
        return "it is the outcome"
    if source in training.leave_out:
        return "it is left out"
    return "it says how many examples a row stands for" if source == training.data.counts_column else ""


class CaseReader:
    """Reads cases against a training table. What it had to ignore is appended to the caller's notes."""

    def __init__(self, training: Training) -> None:
        self.training, self.data = training, training.data
        self.parser = Parser(Terms(self.data), allow_absent=False)
        self._columns: dict[object, tuple[str, bool]] = {}
        self._findings: dict[tuple[str, str], Finding] = {}
        self._identifiers: set[str] = set()

    def read(self, given: object, notes: list[str]) -> Case:
        if isinstance(given, str):
            return self._from_text(given)
        if isinstance(given, Mapping | pd.Series):
            return self._from_values(dict(given), notes)
        raise InputError(f"{quoted(given)} is no question: give a text of conditions, or {{column: value}}.")

    def _from_text(self, text: str) -> Case:
        case: Case = {}
        for piece in self._parse(text):
            column = piece.condition.column
            if reason := why_unusable(self.training, column):
                raise InputError(f"In {quoted(text)}, {quoted(column)} cannot be a condition: {reason}.")
            if earlier := case.get(column):
                case[column] = Finding(f"{earlier.text} and {piece.text}", (*earlier.conditions, piece.condition))
            else:
                case[column] = Finding(piece.text, (piece.condition,))
            if self.data[column].kind != "ticked" and _is_empty(case[column].conditions):
                raise InputError(f"In {quoted(text)}, the conditions on {quoted(column)} cannot all hold.")
        return case

    def _parse(self, text: str) -> list[Piece]:
        try:
            return self.parser.pieces(text)
        except InputError as error:
            raise InputError(f"In {quoted(text)}: {str(error).rstrip('.')}.", error.remedy) from None

    def _from_values(self, values: Mapping[object, object], notes: list[str]) -> Case:
        case = {}
        for name, value in values.items():
            if name not in self._columns:
                self._columns[name] = self._usable(str(name), notes)
            column, takes_numbers = self._columns[name]
            if takes_numbers and type(value) in (int, float) and abs(cast(float, value)) <= sys.float_info.max:
                case[column] = Finding(f"{column} = {value:.15g}", (Condition(column, (), (cast(float, value),)),))
            elif column and (finding := self._finding(column, value)):
                case[column] = finding
        if len(case) > 1:  # A whole row comes with its ID, which says as little here as in a table of rows.
            for column in self._identifiers.intersection(case):
                del case[column]
        return case

    def _usable(self, name: str, notes: list[str]) -> tuple[str, bool]:
        """The column of a name, or "" if it cannot be used; and whether a number given for it needs no reading."""
        column = self.data.column(name)
        if reason := why_unusable(self.training, column):
            notes.append(f"{quoted(column)} is not used: {reason}.")
            return "", False
        attribute = self.data[column]
        if attribute.is_identifier and column not in self.training.usable.names:
            self._identifiers.add(column)
        return column, attribute.kind == "numbers" and not attribute.reading.marks and not attribute.doubt

    def _finding(self, column: str, value: object) -> Finding | None:
        """What a value says, which is nothing if it is missing."""
        if isinstance(value, list | tuple | set | range | np.ndarray | pd.Series | pd.Index):
            text = f"in {{{', '.join(map(as_text, value))}}}"
        else:
            text = "" if np.isscalar(value) and pd.isna(value) else as_text(value).strip()
        if isinstance(value, datetime) and text and ":" not in text and self.data[column].has_times:
            text += " 00:00"  # A moment at midnight, and not the whole day.
        if text in MISSING_MARKS and not self.parser.terms.values[column].find(text):
            return None
        if (column, text) not in self._findings:
            self._findings[column, text] = self._parse_value(column, text)
        return self._findings[column, text]

    def _parse_value(self, column: str, text: str) -> Finding:
        """A value of the column, a comparison such as "> 30", or a range such as "30 to 40"."""
        attribute, word = self.data[column], self.parser.terms.values[column].find(text)
        if not word and COMPARISON.match(text):
            return Finding(f"{column} {text}", tuple(piece.condition for piece in self._parse(f"`{column}` {text}")))
        if text in attribute.reading.marks:
            return Finding(f"{column} is missing", (Condition(column, missing=True),))
        ends = (DATE_RANGE if attribute.is_date else NUMBER_RANGE).split(text, 1)
        if attribute.holds_numbers and len(ends) == 2:
            low, high = sorted(ends, key=attribute.parse)
            return Finding(f"{low} <= {column} <= {high}", (self.parser.terms.parse(f"{low} <= `{column}` <= {high}"),))
        if attribute.holds_numbers:
            number = attribute.parse(text)
            text = text if attribute.is_date else attribute.show(number)
        try:
            condition = self.parser.terms.parse(f"`{column}` = {text}", allow_absent=True)
        except InputError as error:
            raise InputError(f"In {quoted(f'{column} = {text}')}: {str(error).rstrip('.')}.", error.remedy) from None
        return Finding(f"{column} = {text if attribute.holds_numbers else word or text}", (condition,))


def _is_empty(conditions: tuple[Condition, ...]) -> bool:
    """Whether no value at all could pass: two different words, say, or ranges that do not meet."""
    plain = [part for part in conditions if not (part.negated or part.missing)]
    sets = [{*part.words, *part.numbers} for part in plain if not part.is_range]
    ranges = [part for part in plain if part.is_range]
    if ranges:
        low, is_open = max((part.low, part.ends[0] == "(") for part in ranges)
        high, is_closed = min((part.high, part.ends[1] == "]") for part in ranges)
        if low > high or (low == high and (is_open or not is_closed)):
            return True
    return bool(sets) and not set.intersection(*sets)
