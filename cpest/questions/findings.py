"""What is known of a case: conditions in a text, values in a mapping, or the cells of a table's rows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Floats, Ints
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.common.notes import Note
from cpest.conditions.condition import Condition
from cpest.conditions.parser import Parser, Piece
from cpest.conditions.terms import Terms
from cpest.model.encoding import Column
from cpest.model.training import Training
from cpest.tables.data import DataTable
from cpest.tables.frames import as_text
from cpest.tables.header import MISSING_MARKS

COMPARISON = re.compile(r"[<>≤≥≠]|[!=]?=|(not )?in |is ")
DATE_RANGE, NUMBER_RANGE = re.compile(" to "), re.compile(r" to |(?<=\d)\s*[-–]\s*")
UNKNOWN, UNSEEN = -1, -2  # In place of a level or a code: the cell is empty, or holds what no training row does.


@dataclass(frozen=True, eq=False)
class Finding:
    """What is known of one column: it passes all these conditions."""

    text: str
    conditions: tuple[Condition, ...]


Case = dict[str, Finding]


class CaseReader:
    """Reads cases against a training table. What it had to ignore or stretch is appended to the caller's notes."""

    def __init__(self, training: Training) -> None:
        self.training, self.data = training, training.data
        self.parser = Parser(Terms(self.data), allow_absent=False)

    def read(self, given: object, notes: list[str]) -> Case:
        if isinstance(given, str):
            return self._from_text(given)
        if isinstance(given, Mapping | pd.Series):
            return self._from_values(dict(given), notes)
        raise InputError(f"{quoted(given)} is no question: give a text of conditions, or {{column: value}}.")

    def _why_unusable(self, column: str) -> str:
        if column in self.training.outcome.columns:
            return "it is the outcome"
        if column in self.training.left_out:
            return "it is left out"
        return "" if column in self.data.names else "it says whose row it is, or how many"

    def _from_text(self, text: str) -> Case:
        case: Case = {}
        for piece in self._parse(text):
            column = piece.condition.column
            if reason := self._why_unusable(column):
                raise InputError(f"In {quoted(text)}, {quoted(column)} cannot be a condition: {reason}.")
            if earlier := case.get(column):
                case[column] = Finding(f"{earlier.text} and {piece.text}", (*earlier.conditions, piece.condition))
            else:
                case[column] = Finding(piece.text, (piece.condition,))
            if _is_empty(case[column].conditions):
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
            column, text = self.data.column(str(name)), as_text(value).strip()
            if isinstance(value, list | tuple | set):
                text = f"in {{{', '.join(map(as_text, value))}}}"
            if text in MISSING_MARKS or (np.isscalar(value) and pd.isna(value)):
                continue
            if reason := self._why_unusable(column):
                notes.append(f"{quoted(column)} is not used: {reason}.")
            else:
                case[column] = self._finding(column, text)
        return case

    def _finding(self, column: str, text: str) -> Finding:
        """A value of the column, a comparison such as "> 30", or a range such as "30 to 40"."""
        terms, attribute = self.parser.terms, self.data[column]
        word = None if attribute.numeric else terms.values[column].find(text)
        if not word and COMPARISON.match(text):
            return Finding(f"{column} {text}", tuple(piece.condition for piece in self._parse(f"`{column}` {text}")))
        if not attribute.numeric:
            return Finding(f"{column} = {word or text}", (Condition(column, (word or text,)),))
        ends = (DATE_RANGE if attribute.is_date else NUMBER_RANGE).split(text, 1)
        if len(ends) == 2:
            low, high = sorted(map(attribute.parse, ends))
            text = f"{attribute.show(low)} <= {column} <= {attribute.show(high)}"
            return Finding(text, (Condition(column, low=low, high=high),))
        number = attribute.parse(text)
        return Finding(f"{column} = {attribute.show(number)}", (Condition(column, numbers=(number,)),))

    def accepted(self, finding: Finding) -> Bools:
        """Which of the column's distinct values pass."""
        attribute = self.data[finding.conditions[0].column]
        return np.asarray(np.all([condition.accepts(attribute) for condition in finding.conditions], axis=0))

    def level_shares(self, column: Column, finding: Finding, notes: list[str]) -> Floats | None:
        """How the examples that pass are spread over the column's levels. None for a word that the model never saw.

        A number or a range that no example has goes to the level in which it lies.
        """
        sizes = np.bincount(column.levels, column.sizes * self.accepted(finding), len(column.basis))
        if sizes.any():
            return np.asarray(sizes / sizes.sum())
        points = [point for part in finding.conditions for point in (*part.numbers, part.low, part.high)]
        points = [point for point in points if np.isfinite(point)]
        if not points:
            notes.append(f"No row has {quoted(finding.text)}, so the answer takes {quoted(column.name)} as unknown.")
            return None
        middle = np.mean(points, keepdims=True)
        notes += _beyond_notes(column, np.array(points) if len(points) == 1 else middle, edges=True)
        return np.eye(len(sizes))[np.searchsorted(column.borders, middle[0])]

    def read_rows(self, rows: DataTable, notes: list[str]) -> tuple[Ints, Ints]:
        """Each row's level in each of the model's columns, and the code of its value in the training table."""
        columns = self.training.encoding.columns
        levels, codes = np.full((2, rows.size, len(columns)), UNKNOWN, np.int32)
        lacking = [column.name for column in columns if rows.find(column.name) is None]
        if columns and len(lacking) == len(columns):
            raise rows.no_such_columns(lacking)
        if rows.options.day_first is not None and self.data.options.day_first is None:
            notes.append(f"The new rows' dates are read with the {'day' if rows.options.day_first else 'month'} first.")
        if lacking:
            notes.append(f"The rows have no column {listed(lacking)}, so that is taken as unknown.")
        for place, column in enumerate(columns):
            if column.name not in lacking:
                levels[:, place], codes[:, place] = self._read_cells(column, rows, notes)
        if gaps := [
            column.name for column in columns if column.name not in lacking and rows[column.name].missing_count
        ]:
            notes.append(f"Where {listed(gaps)} is missing, the answer is averaged over what it could be.")
        if others := [name for name in rows.names if self.data.find(name) is None]:
            notes.append(f"Not used, since the training table has no such column: {listed(others)}.")
        return levels, codes

    def _read_cells(self, column: Column, rows: DataTable, notes: list[str]) -> tuple[Ints, Ints]:
        cells, own = rows[column.name], column.attribute
        if own.numeric and cells.doubt:
            notes.append(Note(f"{cells.doubt} It is taken as unknown.", "day_first", ("day_first", "yes")))
            return np.full(rows.size, UNKNOWN), np.full(rows.size, UNKNOWN)
        if own.numeric:
            numbers = cells.numbers if cells.scale == own.scale else np.full(len(cells.missing), np.nan)
            unseen = np.isnan(numbers) & ~cells.missing
            levels = np.where(np.isnan(numbers), UNKNOWN, np.searchsorted(column.borders, numbers))
            codes = column.codes_of(numbers)
            notes += _beyond_notes(column, numbers, edges=False)
        else:
            words = [self.parser.terms.values[column.name].find(word) for word in cells.values]
            codes = pd.Index(own.values).get_indexer(pd.Index(words, dtype=object))
            unseen = (codes < 0) & ~cells.missing
            levels = np.where(codes < 0, UNKNOWN, column.levels[codes].astype(int))
        if unseen.any():
            notes.append(
                f"In {counted(int(unseen[cells.codes].sum()), 'row')}, {quoted(column.name)} is "
                f"{listed(cells.values[unseen], 5)}, which the training table does not have. It is taken as unknown."
            )
        codes = np.select([cells.missing, codes < 0], [UNKNOWN, UNSEEN], codes)
        return np.where(cells.missing, UNKNOWN, levels)[cells.codes], codes[cells.codes]


def _beyond_notes(column: Column, numbers: Floats, edges: bool) -> list[str]:
    """Say so if numbers lie outside those that the table has. With `edges`, its ends count as outside."""
    attribute = column.attribute
    low, high = float(np.nanmin(attribute.numbers)), float(np.nanmax(attribute.numbers))
    outside = (numbers <= low) | (numbers >= high) if edges else (numbers < low) | (numbers > high)
    if not outside.any():
        return []
    return [
        f"The table has {quoted(column.name)} only from {attribute.show(low)} to {attribute.show(high)}. Beyond that, "
        f"as at {listed(map(attribute.show, numbers[outside]), 3)}, the answer is that for the nearest end."
    ]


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
