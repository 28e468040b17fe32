"""From a file's rows to a header and the columns below it."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa

from cpest.common import limits
from cpest.common.arrays import Bools, Ints
from cpest.common.errors import InputError, counted, quoted
from cpest.common.notes import Note
from cpest.tables.faults import Faults
from cpest.tables.header import HEAD, Row, filled, is_value, joined_header, matches, share_like_data
from cpest.tables.options import TableOptions

Record = tuple[int, Row]
"""A row's number in the file, and its cells."""

CHUNK_CELLS = 20_000  # Rows are packed into columns this many cells at a time, which keeps memory low.
MOST_COMMENTS = 5
COULD_BE_DATA, IS_DATA = 1 / 2, 2 / 3  # Shares of a first row's cells that fit the columns below.
LEAST_ROWS_BELOW = 3  # Fewer cannot show that the first row is data.
COMMENT_STARTS = ("#", "only showing top ")  # The second is Spark's last line.


@dataclass
class Grid:
    """A table as it stands in its file, with every cell as text unless the file has types."""

    header: list[str]
    columns: list[pd.Series]
    rows: Ints  # Each row's number in the file.
    delimiter: str = ""  # Empty where the cells came already apart.
    notes: list[str] = field(default_factory=list)
    faults: Faults = field(default_factory=Faults)
    has_header: bool = True
    sheets: list[str] = field(default_factory=list)
    ragged: deque[Record] = field(default_factory=lambda: deque(maxlen=HEAD))  # The last rows of another width.
    empty_rows: Ints = field(default_factory=lambda: np.zeros(0, int))  # The numbers of those that were taken out.
    counts: str | None = None  # The column that the file itself declares to be counts.

    def insert(self, columns: list[pd.Series], rows: Ints) -> None:
        """Put further rows among these, by their numbers."""
        if len(self.rows):
            rows = np.concatenate([self.rows, rows])
            order = np.argsort(rows, kind="stable")
            joined = map(pd.concat, zip(self.columns, columns, strict=True))
            columns, rows = [column.take(order).reset_index(drop=True) for column in joined], rows[order]
        self.columns, self.rows = columns, rows

    def drop(self, unwanted: Bools) -> None:
        """Take some rows out."""
        if unwanted.any():
            self.columns = [column[~unwanted].reset_index(drop=True) for column in self.columns]
            self.rows = self.rows[~unwanted]


def read_grid(
    records: Iterator[Record],
    start: int,
    options: TableOptions,
    keys: Collection[str],
    read_body: Callable[[Row, Iterator[Record]], Grid],
    row_names: bool = False,
) -> Grid:
    """Read the table that begins at the record with the index `start`; what comes before it is a title.

    `read_body` is given the header and the records below it. If `row_names` is set, the header lacks a cell for the
    first column.
    """
    head = list(islice(records, start + HEAD))
    has_header, notes = options.header, []
    if has_header is None and options.names:
        has_header = False
    if has_header is not False and (joined := _join_header(head, start)):
        start, names = joined
        notes.append(f"Rows {head[start][0]} and {head[start + 1][0]} were read as one header.")
        head[start : start + 2] = [(head[start][0], names)]
        has_header = True
    notes += _title_notes([row for _, row in head[:start]])
    head = head[start:]
    first = list(head[0][1]) if head else []

    if has_header is None and row_names:
        has_header = True
    elif has_header is None:
        has_header, header_notes = _judge_first_row(first, [row for _, row in head[1:] if filled(row)], keys)
        notes += header_notes

    header = first if has_header else [f"column {number}" for number in range(1, len(first) + 1)]
    header = rename_columns(header, options.names)
    if row_names and has_header:
        header = ["", *header]
    grid = read_body(header, chain(head[1:] if has_header else head, records))
    grid.notes = notes + grid.notes
    grid.has_header = has_header or bool(options.names)
    return grid


def _join_header(head: list[Record], start: int) -> tuple[int, list[str]] | None:
    """The index and the names of a header of two rows, if the table has one where it seems to start.

    That is at the lower row, at the upper one, or below both if neither is full. A row that has every name is enough.
    """
    rows = [row for _, row in head]
    if start >= len(rows):
        return None
    names = [cell.strip() for cell in rows[start]]
    is_enough = all(names) and len(set(names)) == len(names) and not any(map(is_value, names))
    for upper in (start - 1, start, start - 2, start - 3):
        if (
            0 <= upper < len(rows) - 2
            and head[upper + 1][0] == head[upper][0] + 1
            and not (is_enough and upper == start - 1)
        ):
            joined = joined_header(rows[upper], rows[upper + 1], rows[upper + 2 :])
            if joined and (upper >= start - 1 or share_like_data(rows[start], rows[start + 1 :]) >= COULD_BE_DATA):
                return upper, joined
    return None


def rename_columns(header: list[str], names: Sequence[str]) -> list[str]:
    """The names that the user gave, if any, in place of the file's."""
    if not names:
        return header
    if len(names) != len(header):
        raise InputError(
            f"{counted(len(names), 'column name')} given, {quoted(', '.join(names))}, "
            f"but the table has {counted(len(header), 'column')}."
        )
    return list(names)


def pack_rows(header: Row, records: Iterable[Record]) -> Grid:
    """Turn rows into columns. A row with too many cells, or too few, is a fault: its cells may have slipped."""
    width = len(header)
    grid = Grid(list(header), [], np.zeros(0, int))
    chunks: list[pa.Array] = []
    row_numbers: list[int] = []
    cells: list[str] = []
    for number, row in records:
        if len(row) != width:
            row = _fit_row(grid, number, row)
        if not row:
            continue
        row_numbers.append(number)
        cells += row
        if len(cells) >= CHUNK_CELLS:
            check_size(len(row_numbers), width)
            chunks.append(pa.array(cells, pa.large_string()))
            cells = []
    chunks.append(pa.array(cells, pa.large_string()))

    all_cells = pa.concat_arrays(chunks)
    chunks.clear()
    row_starts = np.arange(len(row_numbers)) * width
    grid.columns = [pd.Series(all_cells.take(row_starts + place), dtype="str") for place in range(width)]
    grid.rows = np.array(row_numbers, dtype=int)
    return grid


def _judge_first_row(first: Row, below: Sequence[Row], keys: Collection[str]) -> tuple[bool, list[str]]:
    """Whether the first row is a header, and a note if there is any doubt."""
    share = share_like_data(first, below)
    if share < COULD_BE_DATA:
        return True, []
    if share <= IS_DATA or len(below) < LEAST_ROWS_BELOW:
        doubt = f"The first row, {quoted(', '.join(first))}, was taken as the header."
        return True, [Note(f"{doubt} If it is data, say so, or name the columns.", "header", warns=True)]
    values = {cell.strip() for row in below for cell in row}
    new_words = [cell for cell in first if cell.strip() not in values and any(map(str.isalpha, cell))]
    doubt = f"The first row, {quoted(', '.join(first))}, looks like data"
    if matches(new_words, keys) or matches(first, keys) == filled(first):
        return True, [f"{doubt}, but it has the names asked for, so it was taken as the header."]
    advice = "You can name them, or say that the first row is the header."
    text = f"{doubt}, so the table was read without a header and its columns are numbered. {advice}"
    return False, [Note(text, "header", warns=True)]


def _fit_row(grid: Grid, number: int, row: Row) -> Row:
    """Pad or trim a row whose odd cells are all empty. Any other is recorded in the grid, and no cells are left."""
    if not filled(row):
        return [""] * len(grid.header) if len(row) > 1 else []
    if filled(row) == 1 and row[0].lstrip().startswith(COMMENT_STARTS):
        if len(grid.notes) < MOST_COMMENTS:
            grid.notes.append(f"Skipped the comment in row {number}: {quoted(row[0])}.")
        return []
    width = len(grid.header)
    named = width
    while named and not grid.header[named - 1].strip():
        named -= 1
    if len(row) < named or filled(row[width:]):
        shown = quoted(" | ".join(row))
        grid.ragged.append((number, row))
        grid.faults.add(number, f" has {counted(len(row), 'cell')} where the header has {named}: {shown}.")
        return []
    return [*row[:width], *[""] * (width - len(row))]


def check_size(height: int, width: int) -> None:
    """Refuse a table that is past the limits, before all of it is held."""
    if height > limits.ROWS + HEAD:
        raise InputError(f"The table has more than {limits.ROWS:,} rows, which is the limit.")
    if height * width > limits.CELLS:
        raise InputError(f"The table has more than {limits.CELLS:,} cells, which is the limit.")


def _title_notes(rows: Sequence[Row]) -> list[str]:
    titles = [" ".join(cell for cell in row if cell.strip()) for row in rows if filled(row)]
    titles = [title for title in titles if not title.lower().startswith("sep=")]
    if not titles:
        return []
    more = f" and {len(titles) - 1} more" if len(titles) > 1 else ""
    return [f"Skipped the text above the header: {quoted(titles[0])}{more}."]
