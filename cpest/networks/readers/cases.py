"""New cases for a network, read as its data was."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from cpest.common.arrays import Ints
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.common.notes import Note, of_kind
from cpest.networks.model import Network, intervals, matching_columns
from cpest.networks.readers.data import code_columns, columns_of, schema_of, usable_rows
from cpest.networks.samples import MISSING, UNKNOWN, Codes, select
from cpest.tables.data import DataSource, DataTable, read_data_table
from cpest.tables.frames import as_pandas
from cpest.tables.options import TableOptions

PLACE = "place among the cases"  # It leads back from a table's rows to those of the caller's frame.


class Cases(NamedTuple):
    """The cases as they came, their states, each one's place among the rows that were given, and notes."""

    rows: pd.DataFrame
    codes: Codes
    places: Ints
    notes: list[str]


def read_cases(rows: DataSource, net: Network, data: pd.DataFrame, options: TableOptions) -> Cases:
    """Read new cases, which may lack values and whole columns, through the schema of the network's data."""
    schema, source = schema_of(data), (rows := as_pandas(rows))
    if isinstance(rows, pd.DataFrame):
        if not len(rows):
            raise InputError("There are no cases: the table has no rows.")
        wanted = [*matching_columns(net, rows.columns).values(), *schema.columns, options.counts or schema.counts]
        source = rows.loc[:, rows.columns.isin(wanted)].assign(**{PLACE: np.arange(len(rows))})
    counted_rows = read_data_table(source, options, net.states, like=schema, examples=True)
    every_row = read_data_table(counted_rows, like=schema)
    table = every_row if counted_rows.weights is None else counted_rows.expanded()
    cases = table.to_frame()
    if isinstance(rows, pd.DataFrame):
        cases = rows.iloc[cases[PLACE].astype(int)]

    columns = columns_of(net, table)
    if not columns:
        raise InputError(f"The cases have the columns {listed(cases.columns)}, but none of {listed(net.states)}.")
    for name, column in columns.items():
        if intervals(net, name) and of_kind(table[column].problems, "misfit"):  # It is more than a stray cell.
            odd = table.text(column)[table[column].missing[table[column].codes]].unique()
            raise InputError(
                f"The data has {table[column].kind} in the column {quoted(column)}; the cases have "
                f"{listed(filter(None, odd), 3)}. Correct that, or name it as a missing-value mark."
            )
    codes, notes = code_columns(table, net, columns)
    if not table.options.skip_bad_rows:
        codes, unseen = _unseen_as_missing(table, net, columns, codes)
        notes += unseen
    keep, row_notes = usable_rows(table, net, columns, codes, keep_incomplete=True)
    codes = {name: codes.get(name, np.full(table.size, MISSING)) for name in net.states}
    places = np.searchsorted(every_row.rows, table.rows[keep])
    return Cases(cases[keep], select(codes, keep), places, [*table.notes, *notes, *row_notes])


def _unseen_as_missing(
    table: DataTable, net: Network, columns: Mapping[str, str], codes: Codes
) -> tuple[Codes, list[str]]:
    """Take a value that is no state as missing."""
    codes, notes = dict(codes), list[str]()
    for name, column in columns.items():
        unseen = codes[name] == UNKNOWN
        if unseen.any():
            codes[name] = np.where(unseen, MISSING, codes[name])
            text = (
                f"Column {quoted(column)}: the network has no state {listed(table.text(column)[unseen].unique())}, so "
                f"that is taken as unknown in {counted(int(unseen.sum()), 'case')}, first in row "
                f"{table.rows[unseen.argmax()]}. Its states are {listed(net.states[name])}."
            )
            notes.append(Note(text, "unseen", warns=True))
    return codes, notes
