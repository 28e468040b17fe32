"""Weka's attribute-relation file format."""

import re
from collections.abc import Iterator

from cpest.common.errors import InputError, quoted
from cpest.tables.grid import Grid, Record, pack_rows, rename_columns
from cpest.tables.options import TableOptions

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
SIGN = re.compile(r"(?:\s|%[^\r\n]*+)*+@(?:relation|attribute)\s", re.IGNORECASE)
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
SPECIAL = re.compile(r"""['"%{]""")
# A quote opens only at the start of a cell. A comment starts at any other %, unless that ends a number such as 50%.
BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,])(?:{QUOTED})|(?<=\d)%(?=\s*(?:,|$))|[^%])*+")
WEIGHT = re.compile(r"[,\s]\s*\{\s*[\d.eE+-]+\s*\}$")
BETWEEN_COMMAS = re.compile(rf"(?:^|,)\s*+((?:{QUOTED})(?=\s*(?:,|$))|[^,]*)")
BETWEEN_SPACES = re.compile(rf"{QUOTED}|[^\s,]+")
QUESTION_MARK = "'?'"  # A value, where a bare ? is missing.


def read_arff(lines: list[str], options: TableOptions) -> Grid:
    """Read the attributes' names and the rows. A column's type follows from its cells, as in any other table."""
    header, data_start = _read_attributes(lines)
    notes: dict[str, str] = {}
    grid = pack_rows(rename_columns(header, options.names), _records(lines, data_start, len(header), notes))
    grid.notes += notes.values()
    return grid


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


def _records(lines: list[str], start: int, width: int, notes: dict[str, str]) -> Iterator[Record]:
    """The rows after the first `start` lines. What the user should know about them is put into `notes`."""
    for number, line in enumerate(lines[start:], start + 1):
        if not SPECIAL.search(line) and line.count(",") == width - 1:
            yield number, line.split(",")
            continue
        line = BEFORE_COMMENT.findall(line)[0].strip()
        if line.startswith("{"):
            raise InputError(
                f"Row {number} is in sparse ARFF, which is not read. Apply Weka's filter SparseToNonSparse first."
            )
        line, weighted = WEIGHT.subn("", line)
        if weighted:
            notes.setdefault("weight", f"Row {number} has a weight. Weights are not read: each row counts once.")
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
