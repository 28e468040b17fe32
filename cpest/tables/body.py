"""The rows of a delimited text, parsed by pyarrow, each with the number of the line on which it starts."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from cpest.common.arrays import Bools, Ints
from cpest.common.errors import InputError
from cpest.tables.grid import Grid, Record, check_size, pack_rows
from cpest.tables.header import Row

LINE_END = r"\r\n|\r|\n"
LINE = rf"[^\r\n]*(?:{LINE_END})|[^\r\n]+"
END_MARK = "\x01"  # An extra last line. A quote that is never closed swallows it.
BLOCK_BYTES = 2**22  # Parsed at a time, so a row may be this long.
LONGEST_CELL = 2**17  # A longer one that spans lines comes of a stray quote.


def unclosed_quote(number: int) -> InputError:
    """The refusal of a row that has swallowed those after it."""
    return InputError(f"Row {number} opens a quote that is never closed; the file may be cut short.")


def read_body(text: str, delimiter: str, header: Row, records: Iterator[Record]) -> Grid:
    """Read the text from the first of these records on. Rows of another width go to `pack_rows`, which judges them."""
    first = next(records, None)
    if first is None or not header:
        return pack_rows(header, [])
    above = "".join(line[0] for line in islice(re.finditer(LINE, text), first[0] - 1))
    if has_quotes := '"' in text:
        text += END_MARK if text.endswith(("\r", "\n")) else f"\n{END_MARK}"
    content = pa.py_buffer(text.encode(errors="replace"))[len(above.encode(errors="replace")) :]
    lines = _count_lines(content, "\r" in text)
    check_size(lines // 2, len(header))  # Every other line may be blank.

    table, ragged = _parse(content, delimiter, len(header), has_quotes)
    is_whole = np.ones(len(table) + len(ragged), bool)
    is_whole[list(ragged)] = False
    numbers: Ints = first[0] + np.arange(len(is_whole))
    if has_quotes:
        if len(is_whole) != lines:
            numbers = _line_numbers(table, ragged, is_whole, first[0])
        last = table.column(0)[-1].as_py() if is_whole[-1] else ragged.pop(len(is_whole) - 1)
        if last != END_MARK:
            raise unclosed_quote(numbers[-1])
        is_whole[-1] = False

    rows = numbers[is_whole]
    check_size(len(rows), len(header))
    columns = [pd.Series(column[: len(rows)], dtype="str") for column in table.columns]
    grid = pack_rows(header, ((int(numbers[place]), _cells(row, delimiter)) for place, row in ragged.items()))
    grid.insert(columns, rows)
    if len(header) > 1:  # Among several columns, a line without even a delimiter is no row.
        grid.drop(_on_blank_lines(grid, content, first[0]))
    return grid


def _count_lines(content: pa.Buffer, has_returns: bool) -> int:
    characters = np.frombuffer(content, np.uint8)
    feeds = characters == ord("\n")
    lone_returns = np.count_nonzero((characters[:-1] == ord("\r")) & ~feeds[1:]) if has_returns else 0
    return int(np.count_nonzero(feeds) + lone_returns + 1)


def _parse(content: pa.Buffer, delimiter: str, width: int, has_quotes: bool) -> tuple[pa.Table, dict[int, str]]:
    """The rows of this width, and the text of each other one by its place among all."""
    names = [str(place) for place in range(width)]

    def attempt(block_size: int) -> tuple[pa.Table, dict[int, str]]:
        ragged = {}

        def set_aside(row: Any) -> str:
            ragged[row.number - 1] = row.text
            return "skip"

        table = arrow_csv.read_csv(
            pa.BufferReader(content),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=block_size),
            arrow_csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        )
        return table, ragged

    try:
        return attempt(BLOCK_BYTES)
    except pa.ArrowInvalid:  # A row is longer than a block. Only a parse of the whole says which.
        return attempt(len(content) + 1)


def _line_numbers(table: pa.Table, ragged: dict[int, str], is_whole: Bools, first: int) -> Ints:
    """The line on which each row starts, where cells hold line breaks."""
    breaks, longest = np.zeros((2, len(is_whole)), int)
    for chosen, columns in ((is_whole, table.columns), (~is_whole, [pa.array(ragged.values(), pa.large_string())])):
        for column in columns:
            lengths = np.asarray(pc.binary_length(column))
            own = np.asarray(pc.count_substring_regex(column, LINE_END))
            breaks[chosen] += own
            longest[chosen] = np.maximum(longest[chosen], np.where(own, lengths, 0))
    numbers = first + np.arange(len(breaks)) + np.cumsum(breaks) - breaks
    if (longest > LONGEST_CELL).any():
        raise unclosed_quote(numbers[(longest > LONGEST_CELL).argmax()])
    return numbers


def _cells(row: str, delimiter: str) -> Row:
    try:
        return next(csv.reader(io.StringIO(row, newline=""), delimiter=delimiter))
    except csv.Error:  # A cell is too long for the csv module. The row is bad anyway.
        return row.split(delimiter)


def _on_blank_lines(grid: Grid, content: pa.Buffer, first: int) -> Bools:
    is_blank = np.ones(len(grid.rows), bool)
    for column in grid.columns:
        is_blank &= np.asarray(column == "")
        if not is_blank.any():
            return is_blank
    lines = content.to_pybytes().splitlines()
    is_blank[is_blank] = [not lines[number - first] for number in grid.rows[is_blank]]
    return is_blank
