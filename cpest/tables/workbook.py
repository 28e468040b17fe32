"""Spreadsheet workbooks: choosing a sheet, and reading only that one."""

import io
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from cpest.common import limits
from cpest.common.errors import InputError, listed, quoted
from cpest.tables import xlsx
from cpest.tables.frames import as_text
from cpest.tables.grid import Grid, Record, read_grid
from cpest.tables.header import HEAD, Row, filled, find_header, matches
from cpest.tables.options import TableOptions


@dataclass(frozen=True)
class Preview:
    """The first rows of a sheet."""

    name: str
    visible: bool
    rows: list[Row]

    def rank(self, keys: Collection[str]) -> tuple[bool, int, bool]:
        """How likely this is the sheet wanted: visible, with the names expected, and with a table on it."""
        hits = matches(self.rows[find_header(self.rows, keys)], keys)
        wide_rows = sum(filled(row) > 1 for row in self.rows)
        return self.visible, min(hits, 2), wide_rows > 1


def read_workbook(content: bytes, options: TableOptions, keys: Collection[str]) -> Grid:
    """Read the sheet that the options name, or else the one that looks most like the table wanted."""
    try:
        return _read(content, options, keys)
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # Calamine is written in Rust, whose panics are no Exception.
        raise InputError(f"The file is binary, and not a workbook that can be opened ({quoted(error)}).") from None


def _read(content: bytes, options: TableOptions, keys: Collection[str]) -> Grid:
    archive = _xlsx_archive(content)
    previews = _previews(xlsx.preview(archive) if archive else content)
    chosen = _choose(previews, options.sheet, keys)
    notes: list[str] = []
    if archive:
        content, notes = xlsx.only_sheet(archive, chosen)

    records = _records(CalamineWorkbook.from_filelike(io.BytesIO(content)), chosen)
    head = list(islice(records, HEAD))
    grid = read_grid(chain(head, records), find_header([row for _, row in head], keys), options, keys)
    grid.sheets = [preview.name for preview in previews]
    grid.notes += notes
    if others := [name for name in grid.sheets if name != chosen]:
        grid.notes.append(f"Read the sheet {quoted(chosen)}, not {listed(others)}.")
    return grid


def _xlsx_archive(content: bytes) -> zipfile.ZipFile | None:
    """The workbook's archive if it is xlsx. Any zipped workbook has its unpacked size checked."""
    if not content.startswith(b"PK"):
        return None
    archive = zipfile.ZipFile(io.BytesIO(content))
    limits.check_bytes(sum(part.file_size for part in archive.infolist()), limits.WORKBOOK_BYTES, "Unpacked, it has")
    return archive if xlsx.is_xlsx(archive) else None


def _previews(content: bytes) -> list[Preview]:
    """The sheets that have cells."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    previews = []
    for sheet in book.sheets_metadata:
        rows = [row for _, row in islice(_records(book, sheet.name), HEAD)]
        if rows:
            previews.append(Preview(sheet.name, sheet.visible == SheetVisibleEnum.Visible, rows))
    return previews


def _choose(previews: list[Preview], sheet: str | None, keys: Collection[str]) -> str:
    names = [preview.name for preview in previews]
    if not names:
        raise InputError("The workbook is empty.")
    if sheet is None:
        return max(previews, key=lambda preview: preview.rank(keys)).name
    if sheet not in names:
        raise InputError(f"The workbook has no sheet {quoted(sheet)} with cells in it; it has {listed(names)}.")
    return sheet


def _records(book: CalamineWorkbook, name: str) -> Iterator[Record]:
    """A sheet's rows that are not empty, as text."""
    sheet = book.get_sheet_by_name(name)
    if sheet.start is None:
        return
    for number, row in enumerate(sheet.iter_rows(), 1):
        if row.count("") < len(row):
            yield number, [as_text(cell) for cell in row]
