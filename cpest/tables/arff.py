"""Weka's attribute-relation file format."""

import re

from cpest.common.errors import InputError, quoted
from cpest.tables.delimited import records
from cpest.tables.grid import Grid, pack_rows, rename_columns
from cpest.tables.options import TableOptions

SIGN = re.compile(r"(?:\s|%[^\r\n]*+)*+@(?:relation|attribute)\s", re.IGNORECASE)
ATTRIBUTE = re.compile(r"""@attribute\s+('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s{]+)\s*(.*)""", re.IGNORECASE)
QUOTE = re.compile(r"""(?:^|[,\t])\s*(['"])""")


def read_arff(lines: list[str], options: TableOptions) -> Grid:
    """Read the attributes' names and the rows. A column's type follows from its cells, as in any other table."""
    lines = ["" if line.lstrip().startswith("%") else line.strip() for line in lines]
    header, data_start = _read_attributes(lines)
    body = lines[data_start:]
    for number, line in enumerate(body, data_start + 1):
        if line.startswith("{"):
            raise InputError(
                f"Row {number} is in sparse ARFF, which is not read. Apply Weka's filter SparseToNonSparse first."
            )

    first_row = next(filter(None, body), "")
    delimiter = "\t" if "\t" in first_row and "," not in first_row else ","
    first_quote = next(filter(None, map(QUOTE.search, body)), None)
    rows = records(
        iter([""] * data_start + body),
        delimiter=delimiter,
        quotechar=first_quote[1] if first_quote else "'",
        escapechar="\\",
        skipinitialspace=True,
    )
    return pack_rows(rename_columns(header, options.names), rows)


def _read_attributes(lines: list[str]) -> tuple[list[str], int]:
    """The attributes' names, and the number of the line that says @data."""
    names: list[str] = []
    for number, line in enumerate(lines, 1):
        if line.lower().startswith("@data"):
            return names, number
        attribute = ATTRIBUTE.match(line)
        if attribute is None:
            continue
        name, kind = attribute.groups()
        if name[0] in "'\"":
            name = re.sub(r"\\(.)", r"\1", name[1:-1])
        if kind.lower().startswith("relational"):
            raise InputError(f"Line {number}: the attribute {quoted(name)} is relational; only flat ARFF is read.")
        names.append(name)
    raise InputError("The ARFF file has no line '@data'; it may be cut short.")
