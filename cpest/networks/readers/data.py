"""Data for a network: a table matched to a network's states, or a graph typed over a table's columns."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Ints
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.common.notes import of_kind, warn
from cpest.networks.model import Network, intervals, matching_columns, scale_of
from cpest.networks.readers.edges import parse_edges, resolve_parents
from cpest.networks.samples import MISSING, UNKNOWN, Codes, as_frame, select
from cpest.tables.attribute import Attribute
from cpest.tables.bins import Interval
from cpest.tables.data import FILE_OPTIONS, DataSource, DataTable, read_data_table
from cpest.tables.discrete import Cuts, discretise
from cpest.tables.faults import Faults
from cpest.tables.header import ERROR_CELLS, MISSING_NUMBER_MARKS
from cpest.tables.options import TableOptions
from cpest.tables.schema import ColumnSchema, Schema

REWRITTEN = re.compile(r"[\s,()\[\]]")  # What tools turn into underscores when they write a state's name.
MOST_COLUMNS_NAMED = 30


def read_data(
    path: DataSource,
    net: Network,
    *,
    keep_incomplete: bool = False,
    skip_bad_rows: bool = False,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    names: Sequence[str] = (),
    missing: Sequence[str] = (),
    counts: str | Literal[False] | None = None,
    groups: str | Literal[False] | None = None,
    day_first: bool | None = None,
    kinds: Mapping[str, str | Sequence[str]] | None = None,
) -> pd.DataFrame:
    r"""Read data that has a column for each of a network's variables.

    Parameters
    ----------
    path : path, open file, bytes, text or DataFrame
        Delimited text, a workbook, ARFF or Parquet.
    net : Network
    keep_incomplete : bool
        Keep the rows with missing values, which become NaN. Otherwise they are bad rows.
    skip_bad_rows : bool
        Leave out the bad rows, such as those with an unknown state, instead of refusing the table.
    sheet, decimal, encoding : str, optional
        The workbook's sheet, the decimal mark and the text's encoding, where the file leaves them in doubt.
    header : bool, optional
        Whether the first row names the columns.
    names : sequence of str, optional
        The columns' names, for a file without a header.
    missing : sequence of str, optional
        More cells that mean "missing". An empty cell, "?" and "NA" do already, unless they are states.
    counts : str or False, optional
        The column that says how many examples a row stands for, by default found. The result has a row for each.
    groups : str or False, optional
        The column that says whose row it is, by default found. It becomes the result's index.
    day_first : bool, optional
        How to read a date such as 03/04/2024, where the column leaves that in doubt.
    kinds : mapping, optional
        How to read some columns, as in {"zip": "words"}.

    Returns
    -------
    DataFrame
        A categorical column for each variable. `attrs["notes"]` says how the table was read, and `predict` reads new
        cases by `attrs["schema"]`.

    Examples
    --------
    >>> net = Network({"rain": ["yes", "no"], "wet": ["yes", "no"]}, {"wet": ["rain"]})
    >>> data = read_data("Rain;Wet\nyes;yes\nno;\n", net, keep_incomplete=True)
    >>> data["wet"].tolist(), data.attrs["notes"]
    (['yes', nan], ["1 of 2 rows has missing values: 1 in 'wet'."])
    """
    if not isinstance(net, Network):
        raise InputError(f"Expected a network, such as read_network returns, not {quoted(net)}.")
    options = TableOptions(
        sheet, decimal, encoding, header, names, missing, skip_bad_rows, counts, groups, day_first, kinds
    )
    table = read_data_table(path, options, net.states)
    data = match_data(table, net, keep_incomplete=keep_incomplete)
    warn(data.attrs["notes"])
    return data


def network_from_edges(
    edges: str,
    path: DataSource,
    *,
    bins: int = 3,
    cuts: Cuts | None = None,
    keep_incomplete: bool = False,
    skip_bad_rows: bool = False,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    names: Sequence[str] = (),
    missing: Sequence[str] = (),
    counts: str | Literal[False] | None = None,
    groups: str | Literal[False] | None = None,
    day_first: bool | None = None,
    kinds: Mapping[str, str | Sequence[str]] | None = None,
) -> tuple[Network, pd.DataFrame]:
    r"""Make a graph over a table's columns, with the table as its data.

    Parameters
    ----------
    edges : str
        Lines such as `a -> b`, `a -> b -> c` or `a -> b, c`, where `*` stands for all other columns but ID-like ones.
        Python pairs, a bnlearn model string, DOT and a table with the columns from and to are read too.
    path : path, open file, bytes, text or DataFrame
    bins : int
        A column of more than 10 different numbers is cut into at most this many bins of about equal size.
    cuts : mapping, optional
        Cut points for numeric columns instead, as in {"age": [18, 65]}. A cut point belongs to the bin below it.
    keep_incomplete, skip_bad_rows, sheet, decimal, encoding, header, names, missing, counts, groups, day_first, kinds
        As for `read_data`.

    Returns
    -------
    net : Network
        A graph without tables. Its states are the values that occur, or the bins.
    data : DataFrame
        As from `read_data`.

    Examples
    --------
    >>> net, data = network_from_edges("ill -> *", "ill,age\nyes,70\nno,30\n", cuts={"age": [65]})
    >>> net.parents["age"], data["age"].tolist()
    (['ill'], ['> 65', '≤ 65'])
    """
    options = TableOptions(
        sheet, decimal, encoding, header, names, missing, skip_bad_rows, counts, groups, day_first, kinds
    )
    mentioned = [name for chain in parse_edges(edges) for group in chain.groups for name in group.names]
    table = read_data_table(path, options, mentioned)
    net, data = build_network(edges, table, bins=bins, cuts=cuts, keep_incomplete=keep_incomplete)
    warn(data.attrs["notes"])
    return net, data


def match_data(table: DataTable, net: Network, *, keep_incomplete: bool = False) -> pd.DataFrame:
    """Match a table to a network's variables and states."""
    counts, table = table.counts_column, table.expanded()
    columns = columns_of(net, table)
    if absent := [name for name in net.states if name not in columns]:
        raise table.no_such_columns(absent)
    codes, notes = code_columns(table, net, columns)
    keep, row_notes = usable_rows(table, net, columns, codes, keep_incomplete)
    notes = [*table.notes, *notes, *_unused_notes(table, list(columns.values())), *row_notes]
    return _frame(table, net, codes, keep, notes, _saved_schema(table, columns, counts))


def build_network(
    edges: str, table: DataTable, *, bins: int = 3, cuts: Cuts | None = None, keep_incomplete: bool = False
) -> tuple[Network, pd.DataFrame]:
    """Make a graph over a table that is read already."""
    counts, table = table.counts_column, table.expanded()
    parents, star_notes = resolve_parents(parse_edges(edges), table)
    discrete = discretise(table, parents, bins=bins, cuts=cuts)
    states = {name: list(column.cat.categories) for name, column in discrete.frame.items()}
    net = Network(states, parents)
    codes = {name: column.cat.codes.to_numpy(np.int32) for name, column in discrete.frame.items()}
    columns = {name: name for name in parents}
    keep, row_notes = usable_rows(table, net, columns, codes, keep_incomplete)
    left_out = star_notes or _unused_notes(table, list(parents))
    notes = discrete.notes + table.notes_on(parents) + left_out + row_notes
    return net, _frame(table, net, codes, keep, notes, _saved_schema(table, columns, counts))


def _saved_schema(table: DataTable, columns: Mapping[str, str], counts: str | None) -> str:
    """How the variables' columns were read, as JSON, since pandas copies a frame's `attrs` at every step."""
    schemas = {source: table.schema.columns.get(source) for source in map(table.source_of, columns.values())}
    options = {name: value for name, value in table.options.keywords().items() if name in FILE_OPTIONS}
    saved = {name: schema.to_dict() for name, schema in schemas.items() if schema is not None}
    return json.dumps({"columns": saved, "counts": counts, "options": options})


def schema_of(data: pd.DataFrame) -> Schema:
    """Return the schema of the table that a network's data was read from. Sampled data has an empty one."""
    saved = json.loads(data.attrs.get("schema", "{}"))
    columns = {name: ColumnSchema.from_dict(column) for name, column in saved.get("columns", {}).items()}
    options = TableOptions(**saved.get("options", {}), counts=False, groups=False)
    return Schema(columns, counts=saved.get("counts"), options=options)


def columns_of(net: Network, table: DataTable) -> dict[str, str]:
    """Find each variable's column, or the part of a column that it names, such as "hour of seen"."""
    columns = matching_columns(net, table.all_names)
    parts = {name: table.find(name) for name in net.states if name not in columns}
    return columns | {name: part for name, part in parts.items() if part and part not in table.all_names}


def code_columns(table: DataTable, net: Network, columns: Mapping[str, str]) -> tuple[Codes, list[str]]:
    """Give each cell of the variables' columns its state's index, with notes on those that needed interpreting."""
    table.cells.refuse_repeated(list(columns.values()))
    codes, notes = {}, []
    for name, column in columns.items():
        codes[name], column_notes = _state_codes(table, column, net, name)
        notes += column_notes
    return codes, list(dict.fromkeys(notes))


def _state_codes(table: DataTable, column: str, net: Network, name: str) -> tuple[Ints, list[str]]:
    """For each row, the index of its state, MISSING or UNKNOWN; and notes on the cells that needed interpreting."""
    bins, of_dates = intervals(net, name), scale_of(net.states[name][0]) != "number"
    if bins and of_dates and (doubt := table[column].doubt):
        raise doubt
    if bins and table[column].holds_numbers and table[column].is_date == of_dates:
        notes = ["Numbers were put into the network's bins.", *_column_notes(table, column)]
        return _bin_codes(table[column], bins), notes

    exact = {state: code for code, state in enumerate(net.states[name])}
    rewritten = Counter(REWRITTEN.sub("_", state) for state in exact)
    by_rewritten = {REWRITTEN.sub("_", state): state for state in exact}
    cell_codes, values = pd.factorize(table.text(column))
    codes, respelt = [], []
    for value in values:
        code = exact[value] if value in exact else net.place_of(name, value)
        if code is None and rewritten[REWRITTEN.sub("_", value)] == 1:
            state = by_rewritten[REWRITTEN.sub("_", value)]
            code = exact[state]
            respelt.append(f"{quoted(value)} as {quoted(state)}")
        if code is None:
            code = MISSING if value.lower() in MISSING_NUMBER_MARKS or value in ERROR_CELLS else UNKNOWN
        codes.append(code)
    notes = [f"Column {quoted(column)}: read {respelt[0]}, and its like."] if respelt else []
    by_row = np.array(codes, np.int32)[cell_codes]
    if (unknown := by_row == UNKNOWN).any() and table.readable([column]):  # The table may know a mark or a spelling.
        attribute = table[column]
        places = [exact.get(value, UNKNOWN) for value in attribute.values]
        by_row[unknown] = np.where(attribute.missing, MISSING, places)[attribute.codes[unknown]]
        if (by_row[unknown] != UNKNOWN).any():
            notes += _column_notes(table, column)
    return by_row, notes


def _column_notes(table: DataTable, column: str) -> list[str]:
    return table.notes_on([column])[len(table.notes) :]


def _bin_codes(attribute: Attribute, bins: Sequence[Interval]) -> Ints:
    """Put a column of numbers into a variable's bins."""
    codes = np.where(attribute.missing, MISSING, UNKNOWN).astype(np.int32)
    for code, interval in enumerate(bins):
        codes[interval.holds(attribute.numbers) & (codes == UNKNOWN)] = code
    return codes[attribute.codes]


def usable_rows(
    table: DataTable, net: Network, columns: Mapping[str, str], codes: Codes, keep_incomplete: bool
) -> tuple[Bools, list[str]]:
    """Say which rows can be used, with notes on their missing values and on the other rows."""
    faults = Faults()
    for name, column in columns.items():
        bad = codes[name] == UNKNOWN if keep_incomplete else codes[name] < 0
        if bad.any():
            _flag_cells(faults, table, column, bad, codes[name], net.states[name])
    keep, left_out = faults.raise_or_drop(table.rows, table.options.skip_bad_rows)
    return keep, _missing_notes(pd.DataFrame({name: codes[name][keep] == MISSING for name in columns})) + left_out


def _flag_cells(faults: Faults, table: DataTable, column: str, bad: Bools, codes: Ints, states: Sequence[str]) -> None:
    cells = table.text(column)

    def complaint(place: int) -> str:
        cell = cells.iloc[place]
        if codes[place] == UNKNOWN:
            return f"{quoted(cell)} is not one of the states {listed(states)}"
        shown = f" ({quoted(cell)})" if cell else ""
        return f"the value is missing{shown}, and incomplete rows are not being kept"

    faults.flag(table.rows, bad, column, complaint)


def _missing_notes(gaps: pd.DataFrame) -> list[str]:
    incomplete = int(gaps.any(axis=1).sum())
    if not incomplete:
        return []
    counts = [f"{count:,} in {quoted(name)}" for name, count in gaps.sum().items() if count]
    if len(counts) > MOST_COLUMNS_NAMED:
        counts[MOST_COLUMNS_NAMED:] = [f"and some in {counted(len(counts) - MOST_COLUMNS_NAMED, 'more column')}"]
    verb = "has" if incomplete == 1 else "have"
    return [f"{incomplete:,} of {counted(len(gaps), 'row')} {verb} missing values: {', '.join(counts)}."]


def _frame(table: DataTable, net: Network, codes: Codes, keep: Bools, notes: list[str], schema: str) -> pd.DataFrame:
    """The rows that are kept, indexed by their group if they have one."""
    frame = as_frame(net, select(codes, keep))
    if table.groups is not None:
        whose = str(table.groups_column)
        names = table.text(whose).mask(table[whose].missing[table[whose].codes])
        frame.index = pd.Index(names[keep], name=f"{whose} (group)" if whose in net.states else whose)
        if frame.index.has_duplicates and not of_kind(notes, "groups"):
            notes = [
                *notes,
                f"Rows of one {quoted(whose)} count for less in Bayes and its interval, if they are alike.",
            ]
    frame.attrs = {"notes": notes, "schema": schema}
    return frame


def _unused_notes(table: DataTable, used: list[str]) -> list[str]:
    unused = [column for column in table.names if column not in used]
    return [f"Not in the network, so not used: {listed(unused)}."] if unused else []
