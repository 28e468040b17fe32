"""The one table reader: any table, tidy or not, becomes named columns of text."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cpest.common import limits
from cpest.common.arrays import Bools, Ints
from cpest.common.errors import InputError, counted, quoted
from cpest.tables import arff
from cpest.tables.delimited import Dialect, read_delimited, sniff
from cpest.tables.export import unguard
from cpest.tables.faults import Faults
from cpest.tables.frames import read_frame, read_parquet
from cpest.tables.grid import Grid
from cpest.tables.header import key
from cpest.tables.options import DEFAULT_OPTIONS, TableOptions
from cpest.tables.source import Source, load_source
from cpest.tables.workbook import read_workbook

TableSource: TypeAlias = Source | pd.DataFrame
SPACE = " \t\r\n\xa0\u202f\u200b"


@dataclass
class Cells:
    """A table of text. `faults` holds the rows that could not be split into its columns."""

    frame: pd.DataFrame  # An empty cell is "".
    rows: Ints  # Each row's number in the file.
    delimiter: str = ""  # Empty where the cells came already apart.
    notes: list[str] = field(default_factory=list)
    faults: Faults = field(default_factory=Faults)
    sheets: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)  # As written, so with any name that is repeated.
    has_header: bool = True

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {key(name): name for name in reversed(self.frame.columns)}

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
) -> Cells:
    r"""Read any table as text cells.

    Parameters
    ----------
    source : path, open file, bytes, text, LoadedSource or DataFrame
        Delimited text, ARFF, a workbook or Parquet, gzipped or not.
    options : TableOptions, optional
        Cells that are among `options.missing` are emptied. Bad rows are recorded in the result's `faults`.
    expected : collection of str, optional
        Column names that the caller hopes for. They tell a header from a title, and choose a sheet.
    layout : Layout, optional
        What `delimited.sniff` said of the text, if the caller has asked already.

    Returns
    -------
    Cells

    Examples
    --------
    >>> cells = read_cells("My plants\n\ndepth;soil\n20;sand\n43;loam")
    >>> cells["Soil"].tolist(), cells.rows.tolist()
    (['sand', 'loam'], [4, 5])
    """
    if isinstance(source, pd.DataFrame):
        return _tidy(read_frame(source, options), options.missing)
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
    return _tidy(grid, options.missing)


def _tidy(grid: Grid, missing: Sequence[str]) -> Cells:
    """Trim the cells, and drop empty rows, repeated headers, empty columns and an index."""
    header = [name.strip(SPACE) for name in grid.header]
    columns = [pc.utf8_trim(column, SPACE) for column in grid.columns]
    if grid.delimiter:
        header = unguard(pa.array(header, pa.large_string())).to_pylist()
        columns = [unguard(column) for column in columns]

    keep = np.zeros(len(grid.rows), bool)
    for column in columns:
        keep |= ~_equals(column, "")
    repeats = _header_repeats(header, columns) & keep
    if repeats.any():
        grid.notes.append(f"Skipped the header where it is repeated, in {counted(int(repeats.sum()), 'row')}.")
        keep &= ~repeats
    if not keep.all():
        columns = [column.filter(keep) for column in columns]

    named = _name_columns(header, columns)
    if not keep.any() or not named:
        grid.faults.raise_or_drop(grid.rows[:0], skip=False)
        raise InputError(f"The table is empty: there are no rows below the header {quoted(', '.join(header))}.")
    limits.check(int(keep.sum()), limits.ROWS, "The table has", "rows")
    if missing:
        marks = pa.array(missing, pa.large_string())
        named = {name: pc.if_else(pc.is_in(column, marks), "", column) for name, column in named.items()}
    frame = pd.DataFrame({name: pd.array(column, dtype="str") for name, column in named.items()})
    return Cells(frame, grid.rows[keep], grid.delimiter, grid.notes, grid.faults, grid.sheets, header, grid.has_header)


def _equals(column: pa.ChunkedArray, text: str) -> Bools:
    return np.asarray(pc.equal(column, text), bool)


def _header_repeats(header: list[str], columns: list[pa.ChunkedArray]) -> Bools | np.bool:
    """Which rows repeat the header, as happens where files were joined."""
    if len(columns) < 2:
        return np.False_
    return np.all([_equals(column, name) for name, column in zip(header, columns, strict=True)], axis=0)


def _name_columns(header: list[str], columns: list[pa.ChunkedArray]) -> dict[str, pa.ChunkedArray]:
    """Give each column a name of its own. An unnamed column is dropped if it is empty, or first and an index."""
    named: dict[str, pa.ChunkedArray] = {}
    copies: dict[str, int] = {}
    for number, (name, column) in enumerate(zip(header, columns, strict=True), 1):
        if not name or re.fullmatch(r"Unnamed: \d+", name):
            is_index = not named and pc.all(pc.ascii_is_decimal(column)).as_py()
            if is_index or _equals(column, "").all():
                continue
        name = name or f"column {number}"
        unique = name
        while unique in named:
            copies[name] = copies.get(name, 1) + 1
            unique = f"{name} ({copies[name]})"
        named[unique] = column
    return named
