"""Spreadsheet workbooks: choosing a sheet, and reading only that one.

Calamine would hold every sheet as a full rectangle, and empty its error cells. So an xlsx file, which is a zip archive
with an XML part for each sheet, is first repacked with only the cells wanted.
"""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from itertools import chain, islice

from defusedxml import ElementTree
from python_calamine import CalamineWorkbook, SheetVisibleEnum
from xlsxwriter.utility import xl_cell_to_rowcol

from cpest.common import limits
from cpest.common.errors import InputError, listed, quoted
from cpest.tables.frames import as_text
from cpest.tables.grid import Grid, Record, pack_rows, read_grid
from cpest.tables.header import HEAD, filled, find_header, matches
from cpest.tables.options import TableOptions

PREVIEW_BYTES = 2**21
ROW_GAP = 1000  # A lone cell after this many empty rows, or columns, is no part of the table.
COLUMN_GAP = 100
SPARSE_CELLS = 5_000_000  # A sheet may span this many cells however few of them are filled.
EMPTY_SHEET = b"<worksheet><sheetData/></worksheet>"

CELL_START = rb'<(?:\w+:)?c\s[^<>]*?(?<!\w)r="%s"[^<>]*(?<!/)>'
CELL_COLUMN = re.compile(CELL_START % rb"([A-Z]{1,3})\d{1,7}")
CELL_ROW = re.compile(CELL_START % rb"[A-Z]{1,3}(\d{1,7})")
WHOLE_CELL = re.compile(CELL_START % rb"([A-Z]{1,3})(\d{1,7})" + rb".*?(?:</(?:\w+:)?c>|\Z)", re.DOTALL)
ERROR_TYPE = re.compile(rb' t="e"(?=[^<>]*>)')
ROW_END = re.compile(rb".*</(\w+:|)row>", re.DOTALL)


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
    ranks = _rank_sheets(_repack(archive, partial(_first_rows, archive)) if archive else content, keys)
    if not ranks:
        raise InputError("The workbook is empty.")
    chosen = max(ranks, key=ranks.__getitem__) if options.sheet is None else options.sheet
    if chosen not in ranks:
        raise InputError(f"The workbook has no sheet {quoted(chosen)} with cells in it; it has {listed(ranks)}.")
    strays: list[str] = []
    if archive:
        content, strays = _only_sheet(archive, chosen)

    records = _records(CalamineWorkbook.from_filelike(io.BytesIO(content)), chosen)
    head = list(islice(records, HEAD))
    start = find_header([row for _, row in head], keys)
    records = chain(head[:start], _with_empty_rows(chain(head[start:], records)))
    grid = read_grid(records, start, options, keys, pack_rows)
    grid.sheets = list(ranks)
    if strays:
        grid.notes.append(f"Left out what stands far from the table, in {listed(strays)}.")
    if others := [name for name in grid.sheets if name != chosen]:
        grid.notes.append(f"Read the sheet {quoted(chosen)}, not {listed(others)}.")
    return grid


def _xlsx_archive(content: bytes) -> zipfile.ZipFile | None:
    """The workbook's archive if it is xlsx, and not ods or xlsb. Any zipped workbook has its unpacked size checked."""
    if not content.startswith(b"PK"):
        return None
    archive = zipfile.ZipFile(io.BytesIO(content))
    limits.check_bytes(sum(part.file_size for part in archive.infolist()), limits.WORKBOOK_BYTES, "Unpacked, it has")
    return archive if "xl/workbook.xml" in archive.namelist() else None


def _rank_sheets(content: bytes, keys: Collection[str]) -> dict[str, tuple[bool, int, bool]]:
    """How likely each sheet with cells is the one wanted: visible, with the names expected, and with a table on it."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    ranks = {}
    for sheet in book.sheets_metadata:
        rows = [row for _, row in islice(_records(book, sheet.name), HEAD)]
        if rows:
            hits = matches(rows[find_header(rows, keys)], keys)
            wide_rows = sum(filled(row) > 1 for row in rows)
            ranks[sheet.name] = sheet.visible == SheetVisibleEnum.Visible, min(hits, 2), wide_rows > 1
    return ranks


def _records(book: CalamineWorkbook, name: str) -> Iterator[Record]:
    """A sheet's rows that are not empty, as text."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.start is None:
        return
    for number, row in enumerate(sheet.iter_rows(), 1):
        if row.count("") < len(row):
            yield number, [as_text(cell) for cell in row]


def _with_empty_rows(records: Iterator[Record]) -> Iterator[Record]:
    """The records, and an empty one for each row between them."""
    last = None
    for number, row in records:
        if last is not None:
            yield from ((empty, [""] * len(row)) for empty in range(last + 1, number))
        yield number, row
        last = number


def _only_sheet(archive: zipfile.ZipFile, name: str) -> tuple[bytes, list[str]]:
    """The workbook with all sheets but one emptied, and the addresses of the stray cells left out of that one."""
    wanted = _sheet_parts(archive)[name]
    xml, strays = _clean(archive.read(wanted))
    return _repack(archive, lambda part: xml if part == wanted else EMPTY_SHEET), strays


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """For each sheet's name, the name of its part in the archive."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    spellings = {part.lower(): part for part in archive.namelist()}
    parts = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        link = next(value for attribute, value in sheet.items() if attribute.endswith("}id"))
        part = "xl/" + targets[link].removeprefix("/").removeprefix("xl/")
        parts[sheet.get("name")] = spellings.get(part.lower(), part)
    return parts


def _repack(archive: zipfile.ZipFile, sheet_xml: Callable[[str], bytes]) -> bytes:
    sheets = set(_sheet_parts(archive).values())
    with zipfile.ZipFile(file := io.BytesIO(), "w") as packed:
        for part in dict.fromkeys(archive.namelist()):
            if part in sheets:
                packed.writestr(part, sheet_xml(part))
            elif part.endswith((".xml", ".rels")):
                packed.writestr(part, archive.read(part))
    return file.getvalue()


def _first_rows(archive: zipfile.ZipFile, part: str) -> bytes:
    """The start of a sheet, without the cells that are more than a gap below its first one, or far to the right."""
    with archive.open(part) as file:
        rows = ROW_END.match(file.read(PREVIEW_BYTES))
    if rows is None:
        return EMPTY_SHEET
    xml = rows[0] + b"</%bsheetData></%bworksheet>" % (rows[1], rows[1])
    first_row = min(map(int, CELL_ROW.findall(xml)), default=0)

    def drop_if_far(cell: re.Match[bytes]) -> bytes:
        far = int(cell[2]) > first_row + ROW_GAP or _column_index(cell[1]) > limits.VARIABLES
        return b"" if far else cell[0]

    return WHOLE_CELL.sub(drop_if_far, xml)


def _clean(xml: bytes) -> tuple[bytes, list[str]]:
    """A sheet with its errors as text and without its stray cells, and the addresses of those."""
    xml = ERROR_TYPE.sub(b' t="str"', xml)
    rows = {int(row): count for row, count in Counter(CELL_ROW.findall(xml)).items()}
    columns = {_column_index(letters): count for letters, count in Counter(CELL_COLUMN.findall(xml)).items()}
    stray_rows, stray_columns = _strays(rows, ROW_GAP), _strays(columns, COLUMN_GAP)

    span = _extent(rows.keys() - stray_rows) * _extent(columns.keys() - stray_columns)
    limits.check(span, limits.CELLS, "The sheet spans", "cells")
    cell_count = sum(rows.values())
    if span > max(SPARSE_CELLS, 20 * cell_count):
        raise InputError(
            f"The sheet spans {span:,} cells, of which only {cell_count:,} are filled. "
            "Delete what stands far from the table, or copy the table to a new sheet."
        )

    addresses = []

    def drop_if_stray(cell: re.Match[bytes]) -> bytes:
        if int(cell[2]) in stray_rows or _column_index(cell[1]) in stray_columns:
            addresses.append((cell[1] + cell[2]).decode())
            return b""
        return cell[0]

    if stray_rows or stray_columns:
        xml = WHOLE_CELL.sub(drop_if_stray, xml)
    return xml, addresses


def _strays(cell_counts: dict[int, int], gap: int) -> set[int]:
    """The rows, or columns, that hold one cell each and come after a wide gap."""
    places = sorted(cell_counts)
    for index in range(1, len(places)):
        if places[index] - places[index - 1] > gap:
            return {place for place in places[index:] if cell_counts[place] == 1}
    return set()


def _extent(places: set[int]) -> int:
    return max(places) - min(places) + 1 if places else 0


@cache
def _column_index(letters: bytes) -> int:
    return int(xl_cell_to_rowcol(f"{letters.decode()}1")[1])
