"""The data table that counting, assessment, the Lab and networks share: a row for each example."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from cpest.common import limits
from cpest.common.arrays import Floats, Ints, distinct
from cpest.common.errors import InputError, listed, quoted
from cpest.common.notes import Note
from cpest.tables.attribute import FEW_VALUES, Attribute
from cpest.tables.cells import Cells, TableSource, read_cells
from cpest.tables.faults import Faults
from cpest.tables.kinds import read_attribute
from cpest.tables.options import DEFAULT_OPTIONS, TableOptions
from cpest.tables.source import load_source

# The names of a column of frequencies, in a table whose rows are combinations of categories.
SURE_NAME = re.compile(r"(.*[ _.])?(freq|frequency|counts?)|n|anzahl|häufigkeit", re.IGNORECASE)
LIKELY_NAME = re.compile(r"n[ _].*|num(ber)?([ _]of[ _].*)?|size|weights?|wt|w|cases|total", re.IGNORECASE)
SHARES_NAME = re.compile(r"(.*[ _.])?(percent(age)?|pct|prop(ortion)?|share)|.*%.*", re.IGNORECASE)
MOST_ROWS, MOST_ROWS_UNNAMED, MOST_COLUMNS = 100_000, 1000, 30  # A larger table is not searched.


class DataTable:
    """A table of examples. `table[name]` is a column as an `Attribute`, typed when it is first used.

    Attributes
    ----------
    name : str
        The file's name, or "".
    names : list of str
        The columns that describe the examples: all but those that `counts` and `groups` name.
    all_names : list of str
        Every column.
    weights : array of float, or None
        How many examples each row stands for, if `counts` names a column. They are whole numbers, and may be 0.
    groups : array of int, or None
        Whose row each is, numbered from 0, if `groups` names a column. A row that does not say is a group of its own.
    size : int
        The number of rows.
    rows : array of int
        Each row's number in the file.
    sheets : list of str
        The sheets that could be chosen, if the file is a workbook.
    has_header : bool
        False if the columns have only numbers for names.
    options : TableOptions
    cells : Cells
        The cells that the columns are typed from.
    """

    def __init__(self, cells: Cells, options: TableOptions = DEFAULT_OPTIONS, name: str = "") -> None:
        self.cells = cells
        self.options = options
        self.name = name
        self.all_names: list[str] = list(cells.frame.columns)
        self.names = self.all_names
        self.size = len(cells.frame)
        self.rows = cells.rows
        self.sheets = cells.sheets
        self.has_header = cells.has_header
        self._attributes: dict[str, Attribute] = {}
        self._names_by_key: dict[str, list[str]] = defaultdict(list)
        for column in self.names:
            self._names_by_key[_key(column)].append(column)

        counts, groups = (None if role is None else self.column(role) for role in (options.counts, options.groups))
        self.names = [column for column in self.all_names if column not in (counts, groups)]
        self.weights: Floats | None = None if counts is None else self._weights(self[counts])
        self.groups: Ints | None = None if groups is None else _group_codes(self[groups].merged())

    def _weights(self, column: Attribute) -> Floats:
        weights = column.numbers[column.codes]
        bad = ~((weights >= 0) & (weights <= limits.COUNT) & (weights == np.round(weights)))
        if bad.any():
            place = int(bad.argmax())
            raise InputError(
                f"Row {self.rows[place]}, column {column.name}: {quoted(column.values[column.codes[place]])} is not a "
                "count. The column of counts needs a whole number from 0 to 10¹² in every row."
            )
        if not weights.any():
            raise InputError(f"Every count in the column {quoted(column.name)} is 0, so there are no examples.")
        return weights

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """How the file was read, and whether it looks like a table of counts. `notes_on` adds the columns' problems."""
        column = _likely_counts(self) if self.weights is None else None
        if column is None:
            return tuple(self.cells.notes)
        hint = (
            f"The column {quoted(column)} looks like frequencies, yet each row was counted as one example. "
            "If it says how many examples a row stands for, name it as the counts."
        )
        return (*self.cells.notes, Note(hint, "counts", ("counts", column)))

    def expanded(self) -> "DataTable":
        """The table with a row for each example: each row as often as its count says, and so without `weights`."""
        if self.weights is None:
            return self
        examples = int(self.weights.sum())
        limits.check(examples, limits.ROWS, "The counts add up to", "rows")
        limits.check(examples * len(self.all_names), limits.CELLS, "The counts add up to", "cells")
        places = np.repeat(np.arange(self.size), self.weights.astype(int))
        frame = self.cells.frame.drop(columns=self.column(str(self.options.counts))).take(places)
        cells = replace(self.cells, frame=frame.reset_index(drop=True), rows=self.rows[places])
        return DataTable(cells, replace(self.options, counts=None), self.name)

    def text(self, name: str) -> pd.Series:
        """A column's cells as text, with "" for an empty one."""
        return self.cells.text(self.column(name))

    def to_frame(self) -> pd.DataFrame:
        """The rows, to hand back to the user: every column, with its cells as they came."""
        return self.cells.as_written()

    def find(self, name: str) -> str | None:
        """The column of this name: as written, or in another letter case or spacing if only one fits."""
        alike = self._names_by_key.get(_key(name), [])
        if name in alike:
            return name
        return alike[0] if len(alike) == 1 else None

    def column(self, name: str) -> str:
        """Like `find`, but refuse a name that no column has."""
        column = self.find(str(name))
        if column is None:
            raise self.no_such_columns([name])
        return column

    def no_such_columns(self, names: Iterable[str]) -> InputError:
        """The refusal for columns that the table lacks."""
        message = f"The data has no column {listed(names)}; it has {listed(self.all_names)}."
        if self.has_header:
            return InputError(message)
        return InputError(f"{message} Its first row was read as data, not as a header: name the columns.", "header")

    def __getitem__(self, name: str) -> Attribute:
        column = self.column(name)
        if column not in self._attributes:
            self._attributes[column] = read_attribute(self.cells, column, self.options)
        return self._attributes[column]

    def notes_on(self, names: Iterable[str] | None = None) -> list[str]:
        """The notes on the file, and then one for each of these columns (by default, all) that has problems."""
        notes = list(self.notes)
        for column in self.names if names is None else dict.fromkeys(map(self.column, names)):
            try:
                problems = " ".join(self[column].problems)
            except InputError as error:
                problems = str(error)
            if problems:
                notes.append(f"Column {quoted(column)}: {problems}")
        return notes

    def summary(self) -> pd.DataFrame:
        """A row for each column: its `kind`, how many different `values` and `missing` ones, and its `problems`."""
        rows = []
        for column in self.names:
            try:
                attribute = self[column]
            except InputError as error:
                rows.append((column, "unreadable", self.cells.frame[column].nunique(), 0, str(error)))
            else:
                counts = attribute.value_count, attribute.missing_count
                rows.append((column, _kind(attribute), *counts, " ".join(attribute.problems)))
        return pd.DataFrame(rows, columns=["column", "kind", "values", "missing", "problems"])


DataSource: TypeAlias = TableSource | DataTable


def read_data_table(
    source: DataSource, options: TableOptions = DEFAULT_OPTIONS, expected: Collection[str] = ()
) -> DataTable:
    r"""Read a table with a row for each example.

    Parameters
    ----------
    source : path, open file, bytes, text, LoadedSource, DataFrame or DataTable
        A DataTable is not read again, and takes only `counts`, `groups` and `day_first` from the options.
    options : TableOptions, optional
    expected : collection of str, optional
        Column names that the caller hopes for. They tell a header from a title, and choose a sheet.

    Returns
    -------
    DataTable

    Examples
    --------
    >>> table = read_data_table("depth,crop\n20,yes\n,yes\n58,Yes")
    >>> table["depth"].numeric, table["depth"].missing_count
    (True, 1)
    >>> table["crop"].problems
    ("'Yes' in row 4 differs from 'yes' only in letter case or spacing, and is counted as another value.",)
    """
    if isinstance(source, DataTable):
        asked = {name: value for name, value in options.keywords().items() if name in ("counts", "groups", "day_first")}
        merged = replace(source.options, **asked)
        return source if merged == source.options else DataTable(source.cells, merged, source.name)
    name = ""
    if not isinstance(source, pd.DataFrame):
        source = load_source(source, options.encoding)
        name = source.name
    cells = read_cells(source, options, expected, examples=True)
    _, left_out = cells.faults.raise_or_drop(cells.rows, options.skip_bad_rows)
    return DataTable(replace(cells, notes=cells.notes + left_out, faults=Faults()), options, name)


def _group_codes(column: Attribute) -> Ints:
    alone = len(column.missing) + np.arange(len(column.codes))
    return np.asarray(pd.factorize(np.where(column.missing[column.codes], alone, column.codes))[0])


def _key(name: str) -> str:
    """A name without its letter case and spacing. The minus of window[-1] matters, so it stays."""
    return re.sub(r"[\s_.]+|-(?=[^\W\d])", "", name).casefold()


def _kind(attribute: Attribute) -> str:
    if attribute.value_count == 0:
        return "empty"
    if attribute.is_identifier:
        return "identifier"
    if attribute.is_date or attribute.doubt:
        return "times" if attribute.scale == "time" else "dates"
    return "numbers" if attribute.numeric else "categories"


def _likely_counts(table: DataTable) -> str | None:
    """The column that seems to hold frequencies, or None. The less its name says, the more the table must show."""
    size = table.size
    names = [name for name in table.names if not SHARES_NAME.fullmatch(name)]
    sure, likely = (list(filter(pattern.fullmatch, names)) for pattern in (SURE_NAME, LIKELY_NAME))
    if not 1 < len(names) <= MOST_COLUMNS or size > (MOST_ROWS if sure or likely else MOST_ROWS_UNNAMED):
        return None
    try:
        if len(names) > 2 and names[0] not in sure and _numbers_the_rows(table[names[0]]):
            names = names[1:]
        candidates = sure or likely or [name for name in names if table[name].numeric]
        if len(candidates) != 1 or not _could_be_counts(table[candidates[0]]):
            return None
        factors = [table[name] for name in names if name != candidates[0]]
    except InputError:
        return None

    levels = [len(factor.numbers) for factor in factors]
    if sure:
        fits = max(levels) <= max(FEW_VALUES, size / 2)
    elif likely:
        fits = len(levels) > 1 and max(levels) <= FEW_VALUES
    else:
        fits = len(levels) > 1 and min(levels) > 1 and math.prod(levels) == size > 4
    combinations, _ = distinct([factor.codes for factor in factors], (size,))
    is_from_r = candidates[0] == "Freq"  # Its combinations may repeat, where a column was deleted.
    return candidates[0] if fits and (is_from_r or len(combinations[0]) == size) else None


def _numbers_the_rows(column: Attribute) -> bool:
    numbers = column.numbers
    return len(numbers) == len(column.codes) and (column.name == "rownames" or bool((np.diff(numbers) == 1).all()))


def _could_be_counts(column: Attribute) -> bool:
    numbers = column.numbers
    return not column.is_date and bool(((numbers >= 0) & (numbers == numbers.round())).all() and numbers.max() > 1)
