"""Spreadsheet workbooks."""

import io
import re
import zipfile
from collections.abc import Collection

from python_calamine import CalamineWorkbook

from cpest.common import limits
from cpest.common.errors import InputError, listed, quoted
from cpest.tables.frames import as_text
from cpest.tables.grid import Grid, read_grid
from cpest.tables.header import HEAD, filled, find_header, matches
from cpest.tables.options import TableOptions

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>')


def read_workbook(content: bytes, options: TableOptions, known: Collection[str]) -> Grid:
    """The named sheet, or else the one that looks most like the table wanted; and the names of all that hold any."""
    sheets, sheet = _sheets(content), options.sheet
    if not sheets:
        raise InputError("The workbook is empty.")
    if sheet is not None and sheet not in sheets:
        raise InputError(f"The workbook has no sheet {quoted(sheet)} with cells in it; it has {listed(sheets)}.")

    def promise(name: str) -> tuple[int, bool]:
        rows = sheets[name]
        hits = matches(rows[find_header(rows, known)], known)
        return min(hits, 2), sum(filled(row) > 1 for row in rows[:HEAD]) > 1

    chosen = sheet or max(sheets, key=promise)
    rows = sheets[chosen]
    start = find_header(rows, known)
    grid = read_grid(enumerate(rows, 1), start, options, known)
    grid.sheets = list(sheets)
    if len(sheets) > 1:
        grid.notes.append(f"Read the sheet {quoted(chosen)}, not {listed(name for name in sheets if name != chosen)}.")
    return grid


def _sheets(content: bytes) -> dict[str, list[list[str]]]:
    try:
        if content.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(content)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        found = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # The reader is written in Rust, whose panics are no Exception.
        raise InputError(f"The file is binary, and not a workbook that can be opened ({quoted(error)}).") from None
    sheets = {name: [[as_text(cell) for cell in row] for row in rows] for name, rows in found.items()}
    return {name: rows for name, rows in sheets.items() if any(map(filled, rows))}


def _check_size(archive: zipfile.ZipFile) -> None:
    """A sheet is held as a full rectangle, so one far-off cell can ask for more memory than there is."""
    limits.check_bytes(sum(each.file_size for each in archive.infolist()), limits.WORKBOOK_BYTES, "Unpacked, it has")
    for name in archive.namelist():
        if "worksheets/" in name and name.endswith(".xml"):
            columns, rows = {b"A"}, 0
            for cell in CELL.finditer(archive.read(name)):
                columns.add(cell[1])
                rows = max(rows, int(cell[2]))
            width = max(sum((letter - 64) * 26**i for i, letter in enumerate(each[::-1])) for each in columns)
            limits.check(width * rows, limits.CELLS, "A sheet spans", "cells")
