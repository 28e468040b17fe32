"""The one table reader: any table, tidy or not, becomes text cells. Nothing is retyped here."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from cpest.common import limits
from cpest.common.arrays import Ints
from cpest.common.errors import InputError, counted, quoted
from cpest.tables.delimited import read_delimited
from cpest.tables.export import unguard
from cpest.tables.faults import Faults
from cpest.tables.grid import Grid
from cpest.tables.header import key
from cpest.tables.source import Source, decode, load
from cpest.tables.workbook import SIGNATURES, as_text, read_workbook

TableSource: TypeAlias = Source | pd.DataFrame
SPACE = " \t\r\n\xa0\u202f\u200b"


@dataclass
class Cells:
    frame: pd.DataFrame  # All text; an empty cell is "".
    rows: Ints  # Each row's number in the file.
    delimiter: str = ""
    notes: list[str] = field(default_factory=list)
    faults: Faults = field(default_factory=Faults)
    sheets: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)  # As written, so with any name that is repeated.

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {key(name): name for name in reversed(self.frame.columns)}

    def find(self, *names: str) -> str | None:
        """The first of these columns that the table has, in any letter case or spacing."""
        exact = [name for name in names if name in self.frame]
        return next(iter(exact + [self._by_key[key(name)] for name in names if key(name) in self._by_key]), None)

    def has(self, *names: str) -> bool:
        return all(self.find(name) for name in names)

    def __getitem__(self, name: str) -> pd.Series:
        return self.frame[self.find(name)]

    def refuse_repeated(self, names: Collection[str]) -> None:
        for name in names:
            if self.header.count(name) > 1:
                raise InputError(f"The header has the column {quoted(name)} more than once; rename all but one.")


def read_table(source: TableSource, known: Collection[str] = (), sheet: str | None = None) -> Cells:
    """`known` are column names that the caller expects; they tell a header from a title, and choose a sheet."""
    keys = {key(name) for name in known}
    if isinstance(source, pd.DataFrame):
        return _tidy(_from_frame(source))
    content = load(source)
    if content.startswith(SIGNATURES):
        grid, sheets = read_workbook(content, keys, sheet)
        cells = _tidy(grid)
        cells.sheets = sheets
        return cells
    text, notes = decode(content)
    grid = read_delimited(text, keys)
    grid.notes = notes + grid.notes
    return _tidy(grid)


def _from_frame(frame: pd.DataFrame) -> Grid:
    def text(value: object) -> str:
        if isinstance(value, frozenset | set):
            return repr(frozenset(map(str, value)))
        return "" if value is pd.NA or value is pd.NaT else as_text(value)

    body = {}
    for place, (_, column) in enumerate(frame.items()):
        codes, values = pd.factorize(column.map(text) if column.dtype == object else column)
        body[place] = pd.array([*map(text, values.tolist()), ""], dtype="str").take(codes)
    return Grid([str(name) for name in frame.columns], pd.DataFrame(body), np.arange(len(frame)) + 1)


def _tidy(grid: Grid) -> Cells:
    header = [name.strip(SPACE) for name in grid.header]
    columns = [column.str.strip(SPACE) for _, column in grid.body.items()]
    if grid.delimiter:
        header, columns = list(unguard(pd.Series(header, dtype=str))), [unguard(column) for column in columns]
    content = [(column != "").to_numpy() for column in columns]
    keep, notes = np.any(content, axis=0) if content else np.zeros(0, bool), grid.notes
    if len(columns) > 1:
        again = np.all([(column == name).to_numpy() for column, name in zip(columns, header, strict=True)], axis=0)
        if (again := again & keep).any():
            notes.append(f"Skipped the header where it is repeated, in {counted(int(again.sum()), 'row')}.")
            keep &= ~again
    named: dict[str, pd.Series] = {}
    for place, (name, column) in enumerate(zip(header, columns, strict=True)):
        unnamed = not name or re.fullmatch(r"Unnamed: \d+", name)
        if unnamed and (not content[place].any() or (not named and column[keep].str.fullmatch(r"\d+").all())):
            continue  # An empty column, or an index.
        free, copy = name or f"column {place + 1}", 1
        while free in named:
            free = f"{name} ({(copy := copy + 1)})"
        named[free] = column
    frame = pd.DataFrame(named)
    if not keep.any() or not named:
        grid.faults.settle(grid.rows[:0], skip=False)
        raise InputError(f"The table is empty: there are no rows below the header {quoted(', '.join(header))}.")
    limits.check(int(keep.sum()), limits.ROWS, "The table has", "rows")
    frame = frame if keep.all() else frame[keep].reset_index(drop=True)
    return Cells(frame, grid.rows[keep], grid.delimiter, notes, grid.faults, header=header)
