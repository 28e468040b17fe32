"""Numbers as people write them: decimal commas, thousands separators and percentages."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cpest.common.arrays import Bools, Floats
from cpest.common.errors import InputError, quoted
from cpest.tables.cells import Cells
from cpest.tables.header import MISSING_NUMBER_MARKS

FULL_WIDTH = str.maketrans("０１２３４５６７８９．，％−", "0123456789.,%-")
GROUPING_SPACE = "[ \xa0\u202f\u2009'’]"
PLAIN = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
AMBIGUOUS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"  # 1,234 is a little over one, or a little over a thousand.


class NumberColumn:
    """A column's distinct cells, read both ways: with a decimal point and with a decimal comma.

    Parameters
    ----------
    cells : Series of str
    share : bool
        Whether the values are shares, which cannot be in the thousands.

    Attributes
    ----------
    place : array of int
        For each row, the index of its cell among the distinct ones. All other arrays are by distinct cell.
    text : array of str
    point, comma : array of float
        The value under each decimal mark, or NaN if the cell is no number under that mark.
    percent, missing, ambiguous : array of bool
    """

    def __init__(self, cells: pd.Series, share: bool = False) -> None:
        encoded = pa.chunked_array([pa.array(cells, pa.large_string())]).combine_chunks().dictionary_encode()
        self.place = np.asarray(encoded.indices, np.intp)
        self.text = encoded.dictionary.to_numpy(zero_copy_only=False)

        text = encoded.dictionary
        self.missing = _mask(pc.is_in(pc.utf8_lower(text), pa.array(MISSING_NUMBER_MARKS, pa.large_string())))
        if not _mask(pc.string_is_ascii(text)).all():
            text = pa.array([cell.translate(FULL_WIDTH) for cell in self.text], pa.large_string())
        self.percent = _mask(pc.ends_with(text, "%"))
        if self.percent.any():
            text = pc.replace_substring_regex(text, "[ \xa0\u202f]*%$", "")
        text, spaced = _ungroup(text, GROUPING_SPACE, "[.,]")
        self.point = _parse(text, mark=".", separator=",")
        self.comma = _parse(text, mark=",", separator=".")

        two_ways = _fullmatch(text, AMBIGUOUS)
        not_thousands = two_ways & (share | self.percent | spaced)
        has_point = _mask(pc.match_substring(text, "."))
        self.comma[not_thousands & has_point] = np.nan
        self.point[not_thousands & ~has_point] = np.nan
        self.ambiguous = two_ways & ~not_thousands

    @property
    def is_number(self) -> Bools:
        """For each distinct cell, whether it is a number under either mark."""
        return ~np.isnan(self.point) | ~np.isnan(self.comma)

    @property
    def unreadable(self) -> Bools:
        """For each row, whether its cell is neither a number nor missing."""
        return (~self.is_number & ~self.missing)[self.place]

    @property
    def marks(self) -> set[str]:
        """The decimal marks that this column's cells prove."""
        marks = set()
        if (~np.isnan(self.point) & np.isnan(self.comma)).any():
            marks.add(".")
        if (~np.isnan(self.comma) & np.isnan(self.point)).any():
            marks.add(",")
        return marks

    def distinct_values(self, mark: str) -> Floats:
        """Each distinct cell's value. `mark` decides for the cells that can be read both ways."""
        preferred, other = (self.point, self.comma) if mark == "." else (self.comma, self.point)
        values = np.where(np.isnan(preferred), other, preferred)
        values[self.percent] = [float(f"{value / 100:.15g}") for value in values[self.percent]]
        return values

    def values(self, mark: str) -> Floats:
        """Each row's value, or NaN."""
        return self.distinct_values(mark)[self.place]


def parse_number(text: str) -> float:
    """One number as a person typed it, or NaN."""
    try:
        return float(text)
    except ValueError:
        return float(NumberColumn(pd.Series([text.strip()], dtype=str)).values(".")[0])


def _mask(flags: pa.Array) -> Bools:
    return np.asarray(flags, bool)


def _fullmatch(text: pa.Array, pattern: str) -> Bools:
    return _mask(pc.match_substring_regex(text, f"^(?:{pattern})$"))


def _ungroup(text: pa.Array, separator: str, mark: str) -> tuple[pa.Array, Bools]:
    """Remove the separators from cells whose digits are grouped in threes, and say which cells those are."""
    grouped = _fullmatch(text, f"[+-]?[1-9][0-9]{{0,2}}({separator}[0-9]{{3}})+({mark}[0-9]*)?")
    if grouped.any():
        text = pc.if_else(grouped, pc.replace_substring_regex(text, separator, ""), text)
    return text, grouped


def _parse(text: pa.Array, mark: str, separator: str) -> Floats:
    text, _ = _ungroup(text, f"[{separator}]", f"[{mark}]")
    stray_separator = _mask(pc.match_substring(text, separator))
    text = pc.replace_substring(text, mark, ".")
    readable = _fullmatch(text, PLAIN) & ~stray_separator
    values = np.full(len(text), np.nan)
    values[readable] = pc.cast(text.filter(readable), pa.float64())
    return values


def proven_marks(cells: Cells) -> set[str]:
    """The decimal marks that the first rows and columns of a table prove."""
    sample = cells.frame.iloc[:1000, :100].to_numpy().ravel()
    return NumberColumn(pd.Series(sample, dtype=str)).marks


def decimal_mark(cells: Cells, columns: dict[str, NumberColumn], given: str | None) -> tuple[str, list[str]]:
    """The decimal mark of these columns, from the cells that can be read in one way only; and a note if it matters."""
    if given not in (None, ".", ","):
        raise InputError(f"decimal = {quoted(given)} must be '.' or ','.")
    doubtful = next((name for name, column in columns.items() if column.ambiguous.any()), None)
    if given or doubtful is None:
        return given or ".", []
    column = columns[doubtful]
    first = int(column.ambiguous[column.place].argmax())
    cell = column.text[column.place[first]]

    marks = set().union(*(column.marks for column in columns.values()))
    if not marks and cells.delimiter:
        marks = proven_marks(cells)
    if not cells.delimiter and "." in cell:
        marks = {"."}  # Typed cells are always written with a point.
    if not marks and cells.delimiter in ("", ","):
        marks = {"."}
    if len(marks) != 1:
        raise InputError(
            f"Row {cells.rows[first]}, column {doubtful}: {quoted(cell)} is ambiguous, because nothing in the file "
            "settles whether the decimal mark is a point or a comma.",
            "decimal",
        )
    mark = marks.pop()
    if mark in cell:
        return mark, []
    return mark, [f"Read {quoted(cell)} and its like as thousands."]


def read_numbers(
    cells: Cells, counts: Collection[str], shares: Collection[str], decimal: str | None
) -> dict[str, Floats]:
    """Read columns of counts and of shares, with NaN for a missing value.

    Any other cell that is no number is recorded in `cells.faults`. Shares under a header with "%" are percentages.
    """
    columns = {name: NumberColumn(cells.frame[name], share=name in shares) for name in [*counts, *shares]}
    mark, notes = decimal_mark(cells, columns, decimal)
    cells.notes += notes
    numbers = {}
    for name, column in columns.items():
        values, percent = column.values(mark), column.percent[column.place]
        bad = column.unreadable | np.isinf(values)
        _flag(cells, name, bad, "a number")
        if name in counts:
            _flag(cells, name, percent & ~bad, "a count")
            bad |= percent
        if name in shares and "%" in name:
            values = np.where(percent, values, values / 100)
        numbers[name] = np.where(bad, np.nan, values)
    return numbers


def _flag(cells: Cells, name: str, bad: Bools, wanted: str) -> None:
    text = cells.frame[name]
    cells.faults.flag(cells.rows, bad, name, lambda place: f"{quoted(text.iloc[place])} is not {wanted}")
