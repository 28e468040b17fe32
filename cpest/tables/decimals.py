"""Settling a table's decimal mark, and reading its columns of counts and shares with it."""

from collections.abc import Collection

import numpy as np

from cpest.common.arrays import Bools, Floats
from cpest.common.errors import InputError, quoted
from cpest.tables.cells import Cells
from cpest.tables.numbers import NumberColumn, mark_of_amounts


def decimal_mark(
    cells: Cells, columns: dict[str, NumberColumn], given: str | None, usual: str = ""
) -> tuple[str, list[str]]:
    """The decimal mark of these columns, from the cells that can be read in one way only; and a note if it matters.

    `usual` is that of the table that these rows are like. It holds unless the columns prove another.
    """
    doubtful = next((name for name, column in columns.items() if column.ambiguous.any()), None)
    if given or doubtful is None:
        return given or ".", []
    column = columns[doubtful]
    first = int(column.ambiguous[column.place].argmax())
    cell = column.text[column.place[first]]

    marks = set().union(*(column.marks for column in columns.values()))
    if usual and len(marks) != 1:
        return usual, []
    if not marks and column.currencies and (column.is_number & ~column.ambiguous).any():
        marks = {"." if "," in cell else ","}  # Beside 950 €, 1.200 € has no decimals either.
    if not marks and cells.delimiter:
        marks = NumberColumn(cells.sample).marks
    if len(marks) != 1 and (likely := mark_of_amounts(cell, column.currencies)):
        marks = {likely}
    if not cells.delimiter and "." in cell and not column.currencies:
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
    if mark in cell and not column.currencies:
        return mark, []
    if mark in cell:
        return mark, [f"Read {quoted(cell)} and its like as having three decimals."]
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
