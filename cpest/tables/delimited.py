"""Comma-, semicolon- and tab-separated text."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from cpest.common import limits
from cpest.common.errors import InputError
from cpest.tables.grid import Grid, from_rows, title_notes
from cpest.tables.header import HEAD, Row, filled, find_header, matches, usual

DELIMITERS = "\t;,| "
SNIFFED = 200_000
QUICK_FROM = 100_000  # Characters. Shorter text is not worth Arrow's parser.


def head(text: str, known: Collection[str]) -> tuple[str, list[list[str]]]:
    """The delimiter that makes the most regular table of the first rows, and those rows."""
    declared = re.match(r'"?sep=(.)"?[\r\n]', text, re.IGNORECASE)
    best: tuple[tuple[float, ...], str, list[list[str]]] = ((-1,), ",", [])
    for delimiter in declared[1] if declared and declared[1] in DELIMITERS else DELIMITERS:
        try:
            rows = list(islice(_reader(text[:SNIFFED], delimiter), HEAD))
        except csv.Error:
            continue
        start = find_header(rows, known)
        hits = matches(rows[start], known)
        if delimiter == " " and (hits < 2 or hits < filled(rows[start])):
            continue
        widths = [len(row) for row in rows if filled(row)]
        regular = sum(abs(width - len(rows[start])) == 0 for width in widths) / max(len(widths), 1)
        score = (hits if hits > 1 else 0, usual(widths) > 1, regular, delimiter == "," and usual(widths) == 1)
        if score > best[0]:
            best = (score, delimiter, rows)
    return best[1], best[2]


def read_delimited(text: str, known: Collection[str]) -> Grid:
    delimiter, first = head(text, known)
    start = find_header(first, known)
    records = _records(text, delimiter)
    above = list(islice(records, start + 1))
    (_, header_end, header), below = above[-1], [row for row in first[start + 1 :] if filled(row)]
    if _has_row_names(header, below):
        header = ["", *header]
    grid = _read_quickly(text, delimiter, header, header_end) if len(text) > QUICK_FROM else None
    if grid is None:
        body, numbers = [], []
        for number, _, row in records:
            if row:
                body.append(row)
                numbers.append(number)
                if len(body) > limits.ROWS + HEAD:
                    raise InputError(f"The table has more than {limits.ROWS:,} rows, which is the limit.")
        grid = from_rows(header, body, numbers)
    grid.delimiter = delimiter
    grid.notes += title_notes([row for _, _, row in above[:-1] if row and not row[0].lower().startswith("sep=")])
    return grid


def _reader(text: str, delimiter: str) -> "csv._reader":  # type: ignore[name-defined]
    lines = (match[0] for match in re.finditer(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _records(text: str, delimiter: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each row with its first and last line."""
    # A quote that is never closed swallows all that follows, so an extra last line shows whether one was open.
    reader, line, waiting = _reader(text + "\n\x01", delimiter), 0, None
    try:
        for row in reader:
            if waiting:
                yield waiting
            waiting, line = (line + 1, reader.line_num, row), reader.line_num
    except csv.Error:
        raise InputError(f"Row {line + 1} has a cell that never ends: is a closing quote missing?") from None
    if waiting and waiting[2] != ["\x01"]:
        raise InputError(f"Row {waiting[0]} opens a quote that is never closed; the file may be cut short.")


def _has_row_names(header: Row, below: list[list[str]]) -> bool:
    """R writes row numbers with no header above them."""
    if not below or any(len(row) != len(header) + 1 for row in below[: HEAD // 2]) or not any(row[-1] for row in below):
        return False
    names = [row[0] for row in below]
    numbered = all(name.isdecimal() for name in names) and len(set(names)) == len(names)
    return numbered and (header[0] == "rules" or names == [str(i + 1) for i in range(len(names))])


def _read_quickly(text: str, delimiter: str, header: Row, skip: int) -> Grid | None:
    """A regular table with one row on each line; None for any other, which needs the careful way."""
    names = [str(place) for place in range(len(header))]
    if delimiter == " " or f'{delimiter} "' in text or text.count('"') % 2:
        return None
    try:
        table = arrow_csv.read_csv(
            io.BytesIO(text.encode()),
            arrow_csv.ReadOptions(skip_rows=skip, column_names=names),
            arrow_csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        )
    except pa.ArrowException:
        return None
    if table.num_rows != text.count("\n") + (not text.endswith("\n")) - skip:
        return None
    return Grid(list(header), table.to_pandas(), np.arange(table.num_rows) + skip + 1)
