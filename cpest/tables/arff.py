"""Weka's attribute-relation file format."""

import re
from collections.abc import Iterator

import pandas as pd

from cpest.common.errors import InputError, quoted
from cpest.tables.grid import Grid, Record, pack_rows, rename_columns
from cpest.tables.header import key
from cpest.tables.options import TableOptions

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
SIGN = re.compile(r"(?:\s|%[^\r\n]*+)*+@(?:relation|attribute)\s", re.IGNORECASE)
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
SPECIAL = re.compile(r"""['"%{]""")
# A quote opens only at the start of a cell. A comment starts at any other %, unless that ends a number such as 50%.
BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,])(?:{QUOTED})|(?<=\d)%(?=\s*(?:,|$))|[^%])*+")
WEIGHT = re.compile(r"[,\s]\s*\{\s*([\d.eE+-]+)\s*\}$")
BETWEEN_COMMAS = re.compile(rf"(?:^|,)\s*+((?:{QUOTED})(?=\s*(?:,|$))|[^,]*)")
BETWEEN_SPACES = re.compile(rf"{QUOTED}|[^\s,]+")
QUESTION_MARK = "'?'"  # A value, where a bare ? is missing.


def read_arff(lines: list[str], options: TableOptions) -> Grid:
    """Read the attributes' names and the rows. A column's type follows from its cells, as in any other table."""
    header, data_start = _read_attributes(lines)
    notes: dict[str, str] = {}
    weights: dict[int, str] = {}
    grid = pack_rows(rename_columns(header, options.names), _records(lines, data_start, len(header), notes, weights))
    grid.notes += notes.values()
    if weights and options.counts is not False:
        _add_counts(grid, weights)
    return grid


def _add_counts(grid: Grid, weights: dict[int, str]) -> None:
    """Make the rows' weights a column of counts. A row without one counts once."""
    for number, weight in weights.items():
        if not re.fullmatch(r"\d+(\.0*)?", weight):
            raise InputError(
                f"Row {number} has the weight {weight}. A weight is read as the number of examples that its row stands "
                "for, so it must be whole. To count each row once, say that there are no counts.",
                "counts",
            )
    grid.counts = "weight"
    while key(grid.counts) in map(key, grid.header):
        grid.counts = f"row {grid.counts}"
    grid.header.append(grid.counts)
    grid.columns.append(pd.Series([weights.get(number, "1") for number in grid.rows.tolist()], dtype="str"))


def _read_attributes(lines: list[str]) -> tuple[list[str], int]:
    """The attributes' names, and the number of the line that says @data."""
    names: list[str] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.lower().startswith("@data"):
            return names, number
        attribute = ATTRIBUTE.match(line)
        if attribute is None:
            continue
        name = _unquoted(attribute[1])
        if attribute[2].lower().startswith("relational"):
            raise InputError(f"Line {number}: the attribute {quoted(name)} is relational; only flat ARFF is read.")
        names.append(name)
    raise InputError("The ARFF file has no line '@data'; it may be cut short.")


def _records(
    lines: list[str], start: int, width: int, notes: dict[str, str], weights: dict[int, str]
) -> Iterator[Record]:
    """The rows after the first `start` lines. What the user should know is put into `notes`, and `weights` filled."""
    for number, line in enumerate(lines[start:], start + 1):
        if line and not SPECIAL.search(line) and line.count(",") == width - 1:
            yield number, line.split(",")
            continue
        line = BEFORE_COMMENT.findall(line)[0].strip()
        if not line:
            continue
        if line.startswith("{"):
            raise InputError(
                f"Row {number} is in sparse ARFF, which is not read. Apply Weka's filter SparseToNonSparse first."
            )
        if weighted := WEIGHT.search(line):
            line, weights[number] = line[: weighted.start()], weighted[1]
        cells = BETWEEN_COMMAS.findall(line.rstrip(", ") if weighted else line)
        if len(cells) < width:
            cells = max(cells, BETWEEN_SPACES.findall(line), key=len)
        if any(cell.startswith(("'", '"')) and not re.match(QUOTED, cell) for cell in cells):
            raise InputError(f"Row {number} opens a quote that is never closed; the file may be cut short.")
        if QUESTION_MARK in cells or '"?"' in cells:
            notes.setdefault("?", f"Row {number} has {QUESTION_MARK} in quotes, which is a value and keeps its quotes.")
        yield number, [QUESTION_MARK if cell in (QUESTION_MARK, '"?"') else _unquoted(cell) for cell in cells]


def _unquoted(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(.)", r"\1", cell[1:-1]) if "\\" in cell else cell[1:-1]
    return cell
