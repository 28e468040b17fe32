"""Numbers as people write them: decimal commas, thousands separators and percentages."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Floats
from cpest.common.errors import InputError, quoted
from cpest.tables.table import Cells

MISSING = ["", "na", "n/a", "nan", "none", "null", "#n/a", "<na>", "-", "–", "—", "?"]
WIDE = str.maketrans("０１２３４５６７８９．，％−", "0123456789.,%-")
PLAIN = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
GROUPED = r"[+-]?[1-9][0-9]{0,2}(%s[0-9]{3})+(%s[0-9]*)?"
EITHER = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"  # 1,234 is a little over one, or a little over a thousand.


class Column:
    """A column's distinct cells, read both ways: with a decimal point and with a decimal comma."""

    def __init__(self, cells: pd.Series, share: bool = False) -> None:
        self.place, distinct = pd.factorize(cells)
        self.text = pd.Series(distinct, dtype=str)
        text = self.text if self.text.str.isascii().all() else self.text.str.translate(WIDE)
        self.percent = text.str.endswith("%").to_numpy()
        text = text.str.replace("[ \xa0\u202f]*%$", "", regex=True)
        spaced = text.str.fullmatch(GROUPED % ("[ \xa0\u202f\u2009'’]", "[.,]"))
        text = text.mask(spaced, text.str.replace("[ \xa0\u202f\u2009'’]", "", regex=True))
        self.missing = self.text.str.lower().isin(MISSING).to_numpy()
        self.point, self.comma = _read(text, ".", ","), _read(text, ",", ".")
        either = text.str.fullmatch(EITHER).to_numpy()
        small = either & (share | self.percent | spaced.to_numpy())  # These cannot be in the thousands.
        has_point = text.str.contains(".", regex=False).to_numpy()
        self.comma[small & has_point], self.point[small & ~has_point] = np.nan, np.nan
        self.ambiguous = either & ~small

    @property
    def marks(self) -> set[str]:
        """The decimal marks that this column's cells prove."""
        point, comma = ~np.isnan(self.point), ~np.isnan(self.comma)
        return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}

    def values(self, mark: str) -> Floats:
        first, second = (self.point, self.comma) if mark == "." else (self.comma, self.point)
        values = np.where(np.isnan(first), second, first)
        values[self.percent] = [float(f"{value / 100:.15g}") for value in values[self.percent]]
        return values[self.place]

    @property
    def unreadable(self) -> Bools:
        return (np.isnan(self.point) & np.isnan(self.comma) & ~self.missing)[self.place]


def _read(text: pd.Series, mark: str, separator: str) -> Floats:
    grouped = text.str.fullmatch(GROUPED % (f"[{separator}]", f"[{mark}]"))
    text = text.mask(grouped, text.str.replace(separator, ""))
    alien = text.str.contains(separator, regex=False)
    text = text.str.replace(mark, ".")
    readable = text.where(text.str.fullmatch(PLAIN) & ~alien, "nan")
    return readable.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan, copy=True)


def decimal_mark(cells: Cells, columns: dict[str, Column], given: str | None) -> tuple[str, list[str]]:
    """The table's decimal mark, from the cells that can be read in one way only, and a note where it matters."""
    if given not in (None, ".", ","):
        raise InputError(f"decimal = {quoted(given)} must be '.' or ','.")
    marks = set().union(*(column.marks for column in columns.values()))
    doubtful = next((name for name, column in columns.items() if column.ambiguous.any()), None)
    if given or doubtful is None:
        return given or ".", []
    column = columns[doubtful]
    first = int(column.ambiguous[column.place].argmax())
    cell = column.text[column.place[first]]
    if not marks and cells.delimiter:
        others = (Column(cells.frame[name].head(1000)) for name in cells.frame.columns[:100] if name not in columns)
        marks = set().union(*(other.marks for other in others))
    if not cells.delimiter or (not marks and cells.delimiter == ","):
        marks = {"."} if "." in cell or not marks else marks
    if len(marks) != 1:
        raise InputError(
            f"Row {cells.rows[first]}, column {doubtful}: {quoted(cell)} is ambiguous, because nothing in the file "
            "settles whether the decimal mark is a point or a comma.",
            "decimal",
        )
    mark = marks.pop()
    return mark, [] if mark in cell else [f"Read {quoted(cell)} and its like as thousands."]


def read_numbers(
    cells: Cells, counts: Collection[str], shares: Collection[str], decimal: str | None
) -> dict[str, Floats]:
    """The named columns, with NaN for an empty cell. Any other cell that is no number is recorded as a fault."""
    columns = {name: Column(cells.frame[name], name in shares) for name in [*counts, *shares]}
    mark, notes = decimal_mark(cells, columns, decimal)
    cells.notes += notes
    found = {}
    for name, column in columns.items():
        values, percent = column.values(mark), column.percent[column.place]
        bad = column.unreadable | np.isinf(values) | (percent & (name in counts))
        kind, text = "a count" if name in counts and percent.any() else "a number", cells.frame[name]
        cells.faults.flag(cells.rows, bad, name, lambda i, text=text, kind=kind: f"{quoted(text[i])} is not {kind}")  # type: ignore[misc]
        if name in shares and "%" in name:
            values = np.where(percent, values, values / 100)
        found[name] = np.where(bad, np.nan, values)
    return found
