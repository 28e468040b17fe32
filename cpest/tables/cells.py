"""The one table reader: any table, tidy or not, becomes named columns."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from cpest.common import limits
from cpest.common.arrays import Bools, Ints
from cpest.common.errors import InputError, counted, quoted
from cpest.tables import arff
from cpest.tables.delimited import Dialect, read_delimited, sniff
from cpest.tables.export import DECIMAL, SEPARATOR, unguard
from cpest.tables.faults import Faults
from cpest.tables.frames import as_numbers, is_text, read_frame, read_parquet, texts_of
from cpest.tables.grid import Grid
from cpest.tables.header import key
from cpest.tables.margins import drop_margins
from cpest.tables.numbers import NumberColumn
from cpest.tables.options import DEFAULT_OPTIONS, TableOptions
from cpest.tables.source import Source, load_source
from cpest.tables.workbook import read_workbook

TableSource: TypeAlias = Source | pd.DataFrame
SPACE = " \t\r\n\xa0\u202f\u200b"


@dataclass
class Cells:
    """A table of text, or of typed columns where it holds examples. `faults` holds the rows that do not fit it."""

    frame: pd.DataFrame  # An empty cell is "".
    rows: Ints  # Each row's number in the file.
    delimiter: str = ""  # Empty where the cells came already apart.
    notes: list[str] = field(default_factory=list)
    faults: Faults = field(default_factory=Faults)
    sheets: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)  # As written, so with any name that is repeated.
    has_header: bool = True
    empty_rows: Ints = field(default_factory=lambda: np.zeros(0, int))  # The numbers of those that `frame` leaves out.
    counts: str | None = None  # The column that the file itself declares to be counts, as ARFF's weights are.
    decimal: str | None = None  # The decimal mark, if the user has named it.
    # Every column of the file: its cells by row number where reading has changed or dropped them, and else None.
    written: dict[str, pd.Series | None] = field(default_factory=dict)

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {key(name): name for name in reversed(self.frame.columns)}

    @cached_property
    def sample(self) -> pd.Series:
        """The text in the first rows and columns, which can settle how numbers and dates are written."""
        corner = self.frame.iloc[:1000, :100].select_dtypes("str")
        return pd.Series(pd.unique(corner.to_numpy().ravel()), dtype="str")

    def find(self, *names: str) -> str | None:
        """The first of these columns that the table has: as written, or else in another letter case or spacing."""
        for name in names:
            if name in self.frame:
                return name
        for name in names:
            if key(name) in self._by_key:
                return self._by_key[key(name)]
        return None

    def has(self, *names: str) -> bool:
        """Whether the table has all of these columns."""
        return all(self.find(name) for name in names)

    def __getitem__(self, name: str) -> pd.Series:
        return self.frame[self.find(name)]

    def text(self, name: str) -> pd.Series:
        """A column's cells as text, whatever its type."""
        column = self.frame[name]
        return column if is_text(column) else texts_of(column).str.strip(SPACE)

    def with_empty_rows(self) -> "Cells":
        """The table with its empty rows in their places. Each new row needs its answer, though it is no example."""
        if not len(self.empty_rows):
            return self
        rows = np.union1d(self.rows, self.empty_rows)
        columns = {name: _at_rows(column.set_axis(self.rows), rows) for name, column in self.frame.items()}
        return replace(self, frame=pd.DataFrame(columns, copy=False), rows=rows, empty_rows=rows[:0])

    def as_written(self) -> pd.DataFrame:
        """The rows to hand back to the user, with the cells as they came and the file's `style` in `attrs`."""
        columns = {}
        for name, column in (self.written or dict.fromkeys(self.frame)).items():
            if column is not None:
                columns[name] = _at_rows(column, self.rows)
            elif name in self.frame:
                columns[name] = self.frame[name]
        table = pd.DataFrame(columns, copy=False)
        table.attrs = self.style
        return table

    @property
    def style(self) -> dict[str, str]:
        """The file's separator and decimal mark, as the `attrs` by which a table is written in them."""
        marks = NumberColumn(self.sample, money=True).marks if self.delimiter else set()
        usual = marks.pop() if len(marks) == 1 else "," if self.delimiter == ";" else "."
        return {SEPARATOR: self.delimiter.strip(" ") or ",", DECIMAL: self.decimal or usual}

    def refuse_repeated(self, names: Collection[str]) -> None:
        """Refuse to use a column whose name stands in the header more than once."""
        for name in names:
            if self.header.count(name) > 1:
                raise InputError(f"The header has the column {quoted(name)} more than once; rename all but one.")


def read_cells(
    source: TableSource,
    options: TableOptions = DEFAULT_OPTIONS,
    expected: Collection[str] = (),
    layout: Dialect | None = None,
    examples: bool = False,
    all_empty: bool = False,
) -> Cells:
    r"""Read any table as named columns of cells.

    Parameters
    ----------
    source : path, open file, bytes, text, LoadedSource or DataFrame
        Delimited text, ARFF, a workbook or Parquet, gzipped or not.
    options : TableOptions, optional
        Cells that are among `options.missing` are emptied. Bad rows are recorded in the result's `faults`.
    expected : collection of str, optional
        Column names that the caller hopes for. They tell a header from a title, and choose a sheet.
    layout : Dialect, optional
        What `delimited.sniff` said of the text, if the caller has asked already.
    examples : bool
        Whether each row should be an example. Rows that are none, such as totals, are then left out with a note, and
        the typed columns of a DataFrame or a Parquet file stay typed.
    all_empty : bool
        Whether it is enough that there are rows, though every one is empty.

    Returns
    -------
    Cells

    Examples
    --------
    >>> cells = read_cells("My plants\n\ndepth;soil\n20;sand\n43;loam")
    >>> cells["Soil"].tolist(), cells.rows.tolist()
    (['sand', 'loam'], [4, 5])
    """
    grid = _read_grid(source, options, expected, layout)
    grid.header = [name.strip(SPACE) for name in grid.header]
    if grid.delimiter:
        grid.header = unguard(pd.Series(grid.header, dtype="str")).tolist()
    written: list[pd.Series | None] = []
    for place, column in enumerate(grid.columns):
        cells = column
        if is_text(column) or not examples or (options.missing and column.dtype.kind not in "iuf"):
            cells = texts_of(column).str.strip(SPACE)
        is_changed = bool(options.missing) or (is_text(column) and not cells.array.equals(column.array))
        if grid.delimiter:
            cells, column = unguard(cells), unguard(column) if is_changed else column
        grid.columns[place] = cells
        written.append(column.set_axis(grid.rows) if is_changed else None)
    _drop_blank_rows(grid)
    grid.columns = [_without_marks(column, options.missing) for column in grid.columns]
    if examples:
        drop_margins(grid)

    named, as_written = _name_columns(grid, written)
    has_rows = len(grid.rows) or (all_empty and len(grid.empty_rows))
    if not has_rows or not named:
        grid.faults.raise_or_drop(grid.rows[:0], skip=False)
        raise InputError(f"The table is empty: there are no rows below the header {quoted(', '.join(grid.header))}.")
    limits.check(len(grid.rows), limits.ROWS, "The table has", "rows")
    return Cells(
        pd.DataFrame(named, copy=False),
        grid.rows,
        grid.delimiter,
        grid.notes,
        grid.faults,
        grid.sheets,
        grid.header,
        grid.has_header,
        grid.empty_rows,
        grid.counts,
        options.decimal,
        as_written,
    )


def _read_grid(source: TableSource, options: TableOptions, expected: Collection[str], layout: Dialect | None) -> Grid:
    if isinstance(source, pd.DataFrame):
        return read_frame(source, options)
    keys = {key(name) for name in expected}
    loaded = load_source(source, options.encoding)
    if loaded.kind == "workbook":
        grid = read_workbook(loaded.content, options, keys)
    elif loaded.kind == "parquet":
        grid = read_parquet(loaded.content, options)
    elif arff.SIGN.match(loaded.text):
        grid = arff.read_arff(loaded.lines, options)
    else:
        grid = read_delimited(loaded.text, layout or sniff(loaded.text, expected), options, keys)
    grid.notes = [*loaded.notes, *grid.notes]
    return grid


def _is_empty(column: pd.Series) -> Bools:
    return np.asarray(column == "" if is_text(column) else column.isna())


def _at_rows(column: pd.Series, rows: Ints) -> pd.Series:
    """The cells in these rows, of a column that is indexed by row number. Those that it lacks are empty."""
    cells = column.reindex(rows).reset_index(drop=True)
    return cells.fillna("") if is_text(cells) else cells


def _drop_blank_rows(grid: Grid) -> None:
    """Drop the rows that are empty, and those that repeat the header, as happens where files were joined."""
    blank = np.ones(len(grid.rows), bool)
    repeats = np.full(len(grid.rows), len(grid.columns) > 1 and all(map(is_text, grid.columns)))
    for name, column in zip(grid.header, grid.columns, strict=True):
        if blank.any():
            blank &= _is_empty(column)
        if repeats.any():
            repeats &= np.asarray(column == name)
    if count := int((repeats & ~blank).sum()):
        grid.notes.append(f"Skipped the header where it is repeated, in {counted(count, 'row')}.")
    grid.empty_rows = grid.rows[blank]
    grid.drop(blank | repeats)


def _without_marks(column: pd.Series, missing: Sequence[str]) -> pd.Series:
    """A column in which the cells that the user marks as missing are empty."""
    if not missing:
        return column
    if is_text(column):
        return column.mask(column.isin(missing), "")
    return column.mask(np.isin(as_numbers(column), pd.to_numeric(list(missing), errors="coerce")))


def _name_columns(
    grid: Grid, written: list[pd.Series | None]
) -> tuple[dict[str, pd.Series], dict[str, pd.Series | None]]:
    """Give each column a name of its own. Return those that hold data, and `written` by name.

    An unnamed column is left out if it is empty, or first and an index; so is the exact copy of a column.
    """
    named: dict[str, pd.Series] = {}
    as_written: dict[str, pd.Series | None] = {}
    copies: dict[str, int] = {}
    for number, (name, column, own) in enumerate(zip(list(grid.header), grid.columns, written, strict=True), 1):
        is_unnamed = not name or re.fullmatch(r"Unnamed: \d+", name)
        if is_unnamed and _is_empty(column).all():
            continue
        is_index = is_unnamed and not named and (column.dtype.kind in "iu" or texts_of(column).str.isdecimal().all())
        is_copy = name in named and column.equals(named[name])
        unique = name = name if name or is_index else f"column {number}"
        while unique in as_written:
            copies[name] = copies.get(name, 1) + 1
            unique = f"{name} ({copies[name]})"
        if is_copy:
            grid.header.remove(name)
            grid.notes.append(f"The column {quoted(name)} stands twice with the same cells, and is used once.")
        if is_index or is_copy:
            as_written[unique] = column.set_axis(grid.rows) if own is None else own
        else:
            named[unique], as_written[unique] = column, own
    return named, as_written
