"""The data table that counting, assessment, the Lab and networks share: a row for each example."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import TypeAlias

import pandas as pd

from cpest.common.errors import InputError, listed, quoted
from cpest.tables.attribute import Attribute, read_attribute
from cpest.tables.cells import Cells, TableSource, read_cells
from cpest.tables.faults import Faults
from cpest.tables.options import DEFAULT_OPTIONS, TableOptions
from cpest.tables.source import load_source


class DataTable:
    """A table of examples. `table[name]` is a column as an `Attribute`, typed when it is first used.

    Attributes
    ----------
    name : str
        The file's name, or "".
    names : list of str
        The columns' names.
    size : int
        The number of rows.
    rows : array of int
        Each row's number in the file.
    sheets : list of str
        The sheets that could be chosen, if the file is a workbook.
    has_header : bool
        False if the columns have only numbers for names.
    notes : tuple of str
        How the file was read. `notes_on` adds the problems of columns.
    options : TableOptions
    cells : Cells
        The text that the columns are typed from.
    """

    def __init__(self, cells: Cells, options: TableOptions = DEFAULT_OPTIONS, name: str = "") -> None:
        self.cells = cells
        self.options = options
        self.name = name
        self.names: list[str] = list(cells.frame.columns)
        self.size = len(cells.frame)
        self.rows = cells.rows
        self.sheets = cells.sheets
        self.has_header = cells.has_header
        self.notes = tuple(cells.notes)
        self._attributes: dict[str, Attribute] = {}
        self._names_by_key: dict[str, list[str]] = defaultdict(list)
        for column in self.names:
            self._names_by_key[_key(column)].append(column)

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
        message = f"The data has no column {listed(names)}; it has {listed(self.names)}."
        if self.has_header:
            return InputError(message)
        return InputError(f"{message} Its first row was read as data, not as a header: name the columns.", "header")

    def __getitem__(self, name: str) -> Attribute:
        column = self.column(name)
        if column not in self._attributes:
            self._attributes[column] = read_attribute(self.cells, column, self.options.decimal)
        return self._attributes[column]

    def notes_on(self, names: Iterable[str] | None = None) -> list[str]:
        """The notes on the file, and then one for each of these columns (by default, all) that has problems."""
        notes = list(self.notes)
        for column in self.names if names is None else dict.fromkeys(map(self.column, names)):
            if problems := self._problems(column):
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
                rows.append((column, _kind(attribute), *counts, self._problems(column)))
        return pd.DataFrame(rows, columns=["column", "kind", "values", "missing", "problems"])

    def _problems(self, column: str) -> str:
        try:
            return " ".join(self[column].problems)
        except InputError as error:
            return str(error)


DataSource: TypeAlias = TableSource | DataTable


def read_data_table(
    source: DataSource, options: TableOptions = DEFAULT_OPTIONS, expected: Collection[str] = ()
) -> DataTable:
    r"""Read a table with a row for each example.

    Parameters
    ----------
    source : path, open file, bytes, text, LoadedSource, DataFrame or DataTable
        A DataTable is returned as it is.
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
        return source
    name = ""
    if not isinstance(source, pd.DataFrame):
        source = load_source(source, options.encoding)
        name = source.name
    cells = read_cells(source, options, expected)
    _, left_out = cells.faults.raise_or_drop(cells.rows, options.skip_bad_rows)
    return DataTable(replace(cells, notes=cells.notes + left_out, faults=Faults()), options, name)


def _key(name: str) -> str:
    """A name without its letter case and spacing. The minus of window[-1] matters, so it stays."""
    return re.sub(r"[\s_.]+|-(?=[^\W\d])", "", name).casefold()


def _kind(attribute: Attribute) -> str:
    if attribute.value_count == 0:
        return "empty"
    if attribute.is_identifier:
        return "identifier"
    return "numbers" if attribute.numeric else "categories"
