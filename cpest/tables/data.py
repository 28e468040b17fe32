"""The data table that counting, assessment, the Lab and networks share: a row for each example."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from cpest.common import limits
from cpest.common.arrays import Floats, Ints
from cpest.common.errors import InputError, listed, quoted
from cpest.common.notes import Note, of_kind
from cpest.tables.attribute import Attribute
from cpest.tables.cells import Cells, TableSource, read_cells
from cpest.tables.counts import are_counts, find_counts, may_have_counts
from cpest.tables.faults import Faults
from cpest.tables.header import MISSING_MARKS
from cpest.tables.kinds import read_attribute
from cpest.tables.options import DEFAULT_OPTIONS, TableOptions
from cpest.tables.owners import find_owner
from cpest.tables.parts import part_name, part_names, read_part, splits_of
from cpest.tables.schema import ColumnSchema, Schema
from cpest.tables.source import load_source

NO_COLUMN = "(none)"  # In a note's option or a link: no column has the role.
COLUMN_OPTIONS = ("counts", "groups", "day_first", "kinds")  # Those that can change without the file being read again.
FILE_OPTIONS = ("encoding", "header", "names", "missing", "skip_bad_rows")  # Those that new rows inherit.


class DataTable:
    """A table of examples. `table[name]` is a column as an `Attribute`, typed when it is first used.

    Attributes
    ----------
    name : str
        The file's name, or "".
    names : list of str
        The columns that describe the examples: all but `counts_column` and `groups_column`.
    all_names : list of str
        Every column.
    counts_column, groups_column : str or None
        The columns that have these roles, by the options or because cpest found them.
    weights : array of float, or None
        How many examples each row stands for, if there is a column of counts. They are whole numbers, and may be 0.
    groups : array of int, or None
        Whose row each is, numbered from 0, if a column says so. A row that does not say is a group of its own.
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
    like : Schema or None
        The schema of the table that these rows are read like.
    """

    def __init__(
        self,
        cells: Cells,
        options: TableOptions = DEFAULT_OPTIONS,
        name: str = "",
        like: Schema | None = None,
        expected: Collection[str] = (),
        typed: Mapping[str, Attribute] | None = None,
    ) -> None:
        self.like = like
        self.cells = cells
        self.options = options
        self.name = name
        self.all_names: list[str] = list(cells.frame.columns)
        self.names = self.all_names
        self.size = len(cells.frame)
        self.rows = cells.rows
        self.sheets = cells.sheets
        self.has_header = cells.has_header
        self._attributes = dict(typed or {})
        self._names_by_key: dict[str, list[str]] = defaultdict(list)
        for column in self.names:
            self._names_by_key[_key(column)].append(column)
        self._kinds = {self.column(column): kind for column, kind in options.kinds}
        self._learnt = {self._find(column): column for column in like.columns} if like else {}

        self._decisions: list[Note] = []
        self.counts_column = self._counts_column(expected)
        self.groups_column = self._groups_column()
        self.names = [column for column in self.all_names if column not in (self.counts_column, self.groups_column)]
        self.weights: Floats | None = self._weights(self[self.counts_column]) if self.counts_column else None
        self.groups: Ints | None = _group_codes(self[self.groups_column].merged()) if self.groups_column else None

    def _counts_column(self, expected: Collection[str]) -> str | None:
        """The column of counts: the one named, or else one that plainly is. Where that is in doubt, ask."""
        if self.options.counts is not None:
            return None if self.options.counts is False else self.column(self.options.counts)
        if declared := self.cells.counts or (self.like and self.like.counts and self._find(self.like.counts)):
            return declared
        if not may_have_counts(self.all_names, self.size) or (self.like and self.like.options.counts is False):
            return None
        found = find_counts(self.readable(self.all_names))
        if found is None or found.column == self.options.groups or _is_mentioned(found.column, expected):
            return None
        column = quoted(found.column)
        if not found.is_sure:
            raise InputError(
                f"Each row is a different combination of categories, so the column {column} may hold counts: how many "
                "examples the row stands for. Name it as the option counts, or set that to False.",
                "counts",
                ("counts", found.column),
            )
        text = f"The column {column} is taken as counts: each row stands for that many examples."
        self._decisions.append(Note(text, "counts", ("counts", NO_COLUMN), warns=True))
        return found.column

    def _groups_column(self) -> str | None:
        """The column that says whose row it is: the one named, or else one that plainly does."""
        if self.options.groups is not None:
            return None if self.options.groups is False else self.column(self.options.groups)
        if self.like and self.like.groups and (column := self._find(self.like.groups)):
            return column
        if self.counts_column or (self.like and self.like.options.groups is False):
            return None
        owner = find_owner(self.cells.frame, self.readable)
        if owner is None or owner in self._kinds:
            return None
        text = (
            f"The column {quoted(owner)} is taken to say whose row it is: {self[owner].value_count:,} values in "
            f"{self.size:,} rows. Rows that share one are allowed for, and count for less."
        )
        self._decisions.append(Note(text, "groups", ("groups", NO_COLUMN), warns=True))
        return owner

    def _weights(self, column: Attribute) -> Floats:
        weights = column.numbers[column.codes]
        bad = ~are_counts(weights)
        if bad.any():
            place = int(bad.argmax())
            raise InputError(
                f"Row {self.rows[place]}, column {column.name}: {quoted(column.values[column.codes[place]])} is not a "
                "count. The column of counts needs a whole number from 0 to 10¹² in every row.",
                "counts",
            )
        if not weights.any():
            raise InputError(f"Every count in the column {quoted(column.name)} is 0, so there are no examples.")
        return weights

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """How the file was read, and which roles cpest gave by itself. `notes_on` adds the columns' problems."""
        return (*self.cells.notes, *self._decisions)

    @cached_property
    def schema(self) -> Schema:
        """What was decided about the table, by which `read_data_table` reads new rows in the same way."""
        return Schema(_ColumnSchemas(self), self.groups_column, self.counts_column, self.options)

    def with_options(self, expected: Collection[str] = (), **changes: Any) -> "DataTable":
        """The same cells under other `counts`, `groups`, `day_first` or `kinds`. What they affect is typed again."""
        options = replace(self.options, **changes)
        kinds = {self.column(name): kind for name, kind in options.kinds}
        typed = {
            name: column
            for name, column in self._attributes.items()
            if not column.source
            and kinds.get(name) == self._kinds.get(name)
            and (column.kind != "dates" or options.day_first == self.options.day_first)
        }
        return DataTable(self.cells, options, self.name, self.like, expected, typed)

    def expanded(self) -> "DataTable":
        """The table with a row for each example: each row as often as its count says, and so without `weights`."""
        if self.weights is None:
            return self
        examples = int(self.weights.sum())
        limits.check(examples, limits.ROWS, "The counts add up to", "rows")
        limits.check(examples * len(self.all_names), limits.CELLS, "The counts add up to", "cells")
        places = np.repeat(np.arange(self.size), self.weights.astype(int))
        frame = self.cells.frame.drop(columns=self.counts_column).take(places)
        cells = replace(self.cells, frame=frame.reset_index(drop=True), rows=self.rows[places])
        cells = replace(cells, counts=None, notes=list(self.notes))
        kinds = {name: kind for name, kind in self._kinds.items() if name in frame}
        options = replace(self.options, counts=False, groups=self.groups_column or False, kinds=kinds)
        columns = self.readable(frame.columns)
        typed = {
            column.name: replace(column, codes=column.codes[places]) for column in columns if _is_held(column, places)
        }
        return DataTable(cells, options, self.name, self.like, typed=typed)

    def text(self, name: str) -> pd.Series:
        """A column's cells as text, with "" for an empty one."""
        column = self.column(name)
        if column in self.cells.frame:
            return self.cells.text(column)
        return pd.Series(self[column].values[self[column].codes], dtype="str")

    def to_frame(self) -> pd.DataFrame:
        """The rows, to hand back to the user: every column, with its cells as they came."""
        return self.cells.as_written()

    def find(self, name: str) -> str | None:
        """The column, or the part of one, of this name: as written, or in another case or spacing if only one fits."""
        return self._find(name) or next((part for _, part in self._parts_named(name)), None)

    def _parts_named(self, name: str) -> Iterator[tuple[Attribute, str]]:
        for source, part in splits_of(name):
            for column in self.readable(filter(None, [self._find(source)])):
                if full_name := part_name(column, part):
                    yield column, full_name

    def _find(self, name: str) -> str | None:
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
        return self._typed(self.column(name))

    def _typed(self, column: str) -> Attribute:
        if column in self._attributes:
            return self._attributes[column]
        if column in self.cells.frame:
            attribute = read_attribute(
                self.cells, column, self.options, self._kinds.get(column, ""), self.learnt(column)
            )
            marks = tuple(dict.fromkeys([*attribute.reading.missing, *self.options.missing]))
            attribute = replace(attribute, reading=replace(attribute.reading, missing=marks))
        else:
            attribute = read_part(*next(self._parts_named(column)))
        self._attributes[column] = attribute
        return attribute

    def learnt(self, column: str) -> ColumnSchema | None:
        """The schema of a column in the table that these rows are like, if that had it."""
        return self.like.columns.get(self._learnt[column]) if self.like and column in self._learnt else None

    def readable(self, names: Iterable[str]) -> list[Attribute]:
        """Those of these columns that can be read."""
        columns = []
        for name in names:
            with suppress(InputError):
                columns.append(self._typed(self.column(name)))
        return columns

    def require_fit(self, names: Iterable[str]) -> None:
        """Refuse new rows that lack one of these columns, or that hold another kind of value there than the table."""
        names = list(dict.fromkeys(names))
        if lacking := [name for name in names if self.find(name) is None]:
            raise self.no_such_columns(lacking)
        for column in (self[self.source_of(name)] for name in names):
            if column.doubt:
                raise column.doubt
            if of_kind(column.problems, "misfit"):
                odd = [cell for cell in column.values[column.missing] if cell not in MISSING_MARKS]
                raise InputError(
                    f"The rules need {column.kind} in the column {quoted(column.name)}; the rows have "
                    f"{listed(odd, 3)}. Correct that, or if it means that there is no value, name it as a "
                    "missing-value mark."
                )

    def parts(self, name: str) -> list[Attribute]:
        """The parts of a column that vary: a timestamp's hour, weekday and month, or each option of ticked boxes.

        A part of the calendar is given only if the column is long enough for it to come round again.
        """
        return [part for part in map(self.__getitem__, part_names(self[name])) if part.value_count > 1]

    def notes_on(self, names: Iterable[str] | None = None) -> list[str]:
        """The notes on the file, and then those on these columns, or by default on all."""
        notes = list(self.notes)
        for column in self.names if names is None else dict.fromkeys(map(self.source_of, names)):
            try:
                problems = self[column].problems
            except InputError as error:
                problems = (Note(str(error), error.remedy or "", warns=True),)
            alike: dict[tuple[str, tuple[str, str] | None, bool], list[str]] = defaultdict(list)
            for problem in problems:
                note = Note.of(problem)
                alike[note.kind, note.option, note.warns].append(note)
            notes += [Note(f"Column {quoted(column)}: {' '.join(alike[sort])}", *sort) for sort in alike]
        return notes

    def source_of(self, name: str) -> str:
        """The column of this name, or the one whose part has it."""
        return self._find(name) or self[name].source

    def summary(self, names: Iterable[str] | None = None) -> pd.DataFrame:
        """A row for each column: its `kind`, how many different `values` and `missing` ones, and its `problems`."""
        rows = []
        for column in self.names if names is None else names:
            try:
                attribute = self[column]
            except InputError as error:
                rows.append((column, "unreadable", self.cells.frame[column].nunique(), 0, str(error)))
            else:
                counts = attribute.value_count, attribute.missing_count
                rows.append((column, _kind(attribute), *counts, " ".join(attribute.problems)))
        return pd.DataFrame(rows, columns=["column", "kind", "values", "missing", "problems"])


class _ColumnSchemas(Mapping[str, ColumnSchema]):
    """The schemas of a table's columns, each made when it is first asked for. An empty or unreadable one has none."""

    def __init__(self, table: DataTable) -> None:
        self._table = table

    def __getitem__(self, name: str) -> ColumnSchema:
        columns = self._table.readable([name] if name in self._table.all_names else [])
        if not columns or not columns[0].value_count:
            raise KeyError(name)
        return columns[0].schema

    def __iter__(self) -> Iterator[str]:
        return iter(self._table.all_names)

    def __len__(self) -> int:
        return len(self._table.all_names)


DataSource: TypeAlias = TableSource | DataTable


def read_data_table(
    source: DataSource,
    options: TableOptions = DEFAULT_OPTIONS,
    expected: Collection[str] = (),
    like: Schema | None = None,
    examples: bool = False,
) -> DataTable:
    r"""Read a table with a row for each example.

    Parameters
    ----------
    source : path, open file, bytes, text, LoadedSource, DataFrame or DataTable
        A DataTable is not read again, and takes only `counts`, `groups`, `day_first` and `kinds` from the options.
    options : TableOptions, optional
    expected : collection of str, optional
        Column names that the caller hopes for. They tell a header from a title, and choose a sheet. A column that is
        mentioned there is not taken for counts.
    like : Schema, optional
        That of the table that these are new rows for. Their columns then have its kinds, spellings, marks and zones,
        so that its conditions apply to them as they are. Each row keeps its place, and no column is given a role.
    examples : bool
        Whether the new rows are examples, such as a test's. Empty ones are then left out, and columns have roles.

    Returns
    -------
    DataTable

    Examples
    --------
    >>> table = read_data_table("depth,crop\n20,yes\n,yes\n58,no")
    >>> table["depth"].numeric, table["depth"].missing_count
    (True, 1)
    >>> read_data_table("depth,crop\n7,YES", like=table.schema)["crop"].values.tolist()
    ['yes']
    """
    if isinstance(source, DataTable):
        asked = {name: value for name, value in options.keywords().items() if name in COLUMN_OPTIONS}
        cells, name, options = source.cells, source.name, replace(source.options, **asked)
        counts = source.counts_column if options.counts is None else None
        if like is None and options == source.options and not (counts and _is_mentioned(counts, expected)):
            return source
        if like is None:
            return source.with_options(expected, **asked)
    else:
        if like:
            inherited = {name: value for name, value in like.options.keywords().items() if name in FILE_OPTIONS}
            options, expected = TableOptions(**inherited | options.keywords()), {*expected, *like.columns}
        cells, name = _read_file(source, options, expected, all_empty=bool(like) and not examples)
    if like and not examples:
        cells, options = cells.with_empty_rows(), replace(options, counts=False, groups=False)
    return DataTable(cells, options, name, like, expected)


def _read_file(
    source: TableSource, options: TableOptions, expected: Collection[str], all_empty: bool
) -> tuple[Cells, str]:
    name = ""
    if not isinstance(source, pd.DataFrame):
        source = load_source(source, options.encoding)
        name = source.name
    cells = read_cells(source, options, expected, examples=True, all_empty=all_empty)
    _, left_out = cells.faults.raise_or_drop(cells.rows, options.skip_bad_rows)
    return replace(cells, notes=cells.notes + left_out, faults=Faults()), name


def _is_mentioned(column: str, texts: Collection[str]) -> bool:
    """Whether a column is one of the texts, or is compared or divided in one."""
    name = re.escape(column)
    return any(re.search(rf"(?:^|[/`] ?){name}`? ?(?:$|[<>=≤≥!/])", str(text), re.IGNORECASE) for text in texts)


def _is_held(column: Attribute, places: Ints) -> bool:
    """Whether some rows have all the distinct cells of a column."""
    return bool(np.bincount(column.codes[places], minlength=len(column.missing)).all())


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
    return {"ordered": "ordered words", "ticked": "ticked boxes"}.get(attribute.kind, attribute.kind)
