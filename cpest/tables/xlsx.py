"""Preparing an xlsx file for calamine, which would hold every sheet as a full rectangle and empty its error cells.

An xlsx file is a zip archive with an XML part for each sheet. The functions here repack it with only the cells wanted.
"""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable
from functools import cache

from defusedxml import ElementTree
from xlsxwriter.utility import xl_cell_to_rowcol

from cpest.common import limits
from cpest.common.errors import InputError, listed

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


def is_xlsx(archive: zipfile.ZipFile) -> bool:
    """Whether the archive is an xlsx workbook, and not ods or xlsb."""
    return "xl/workbook.xml" in archive.namelist()


def preview(archive: zipfile.ZipFile) -> bytes:
    """The workbook with only the first rows of each sheet."""

    def first_rows(part: str) -> bytes:
        with archive.open(part) as file:
            rows = ROW_END.match(file.read(PREVIEW_BYTES))
        if rows is None:
            return EMPTY_SHEET
        return _top_left(rows[0] + b"</%bsheetData></%bworksheet>" % (rows[1], rows[1]))

    return _repack(archive, first_rows)


def only_sheet(archive: zipfile.ZipFile, name: str) -> tuple[bytes, list[str]]:
    """The workbook with all sheets but one emptied, and a note on any stray cells that were left out of that one."""
    wanted = _sheet_parts(archive)[name]
    xml, strays = _clean(archive.read(wanted))
    content = _repack(archive, lambda part: xml if part == wanted else EMPTY_SHEET)
    if not strays:
        return content, []
    return content, [f"Left out what stands far from the table, in {listed(strays)}."]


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


def _top_left(xml: bytes) -> bytes:
    """A sheet without the cells that are more than a gap below its first one, or far to the right."""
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
    filled = sum(rows.values())
    if span > max(SPARSE_CELLS, 20 * filled):
        raise InputError(
            f"The sheet spans {span:,} cells, of which only {filled:,} are filled. "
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
