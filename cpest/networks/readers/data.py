"""Data for a network: a table matched to a network's states, or a graph typed over a table's columns."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from cpest.common import limits
from cpest.common.arrays import Bools, Ints
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.networks.model import Network
from cpest.networks.readers.edges import Chain, Group, parse_edges
from cpest.networks.samples import as_frame
from cpest.tables.attribute import ERROR_CELLS, Attribute
from cpest.tables.bins import interval_of
from cpest.tables.data import DataSource, DataTable, read_data_table
from cpest.tables.discrete import BINS, Cuts, discretise, usable_columns
from cpest.tables.faults import Faults
from cpest.tables.header import MISSING_NUMBER_MARKS, key
from cpest.tables.options import TableOptions

__all__ = ["BINS", "NetworkData", "build_network", "match_data", "network_from_edges", "read_data"]

MISSING = -1  # A cell's code, where it is not the index of a state.
UNKNOWN = -2
REWRITTEN = re.compile(r"[\s,()\[\]]")  # What tools turn into underscores when they write a state's name.
MOST_COLUMNS_NAMED = 30


class NetworkData(NamedTuple):
    """A network, its data with a categorical column for each variable, and notes on how that was read."""

    net: Network
    frame: pd.DataFrame
    notes: list[str]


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

    Returns
    -------
    DataFrame
        A categorical column for each variable. `attrs["notes"]` says how the table was read.

    Examples
    --------
    >>> net = Network({"rain": ["yes", "no"], "wet": ["yes", "no"]}, {"wet": ["rain"]})
    >>> data = read_data("Rain;Wet\nyes;yes\nno;\n", net, keep_incomplete=True)
    >>> data["wet"].tolist(), data.attrs["notes"]
    (['yes', nan], ["1 of 2 rows has missing values: 1 in 'wet'."])
    """
    if not isinstance(net, Network):
        raise InputError(f"Expected a network, such as read_network returns, not {quoted(net)}.")
    options = TableOptions(sheet, decimal, encoding, header, names, missing, skip_bad_rows)
    table = read_data_table(path, options, net.states)
    return _with_notes(match_data(table, net, keep_incomplete=keep_incomplete, skip_bad_rows=skip_bad_rows))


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
    keep_incomplete, skip_bad_rows, sheet, decimal, encoding, header, names, missing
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
    options = TableOptions(sheet, decimal, encoding, header, names, missing, skip_bad_rows)
    mentioned = [name for chain in parse_edges(edges) for group in chain.groups for name in group.names]
    table = read_data_table(path, options, mentioned)
    data = build_network(
        edges, table, bins=bins, cuts=cuts, keep_incomplete=keep_incomplete, skip_bad_rows=skip_bad_rows
    )
    return data.net, _with_notes(data)


def match_data(
    table: DataTable, net: Network, *, keep_incomplete: bool = False, skip_bad_rows: bool = False
) -> NetworkData:
    """Match a table to a network's variables and states. Bad rows are also skipped if the table's options say so."""
    columns = _columns_of(table, net)
    codes, notes = {}, list(table.notes)
    for name, column in columns.items():
        codes[name], column_notes = _state_codes(table, column, net, name)
        notes += column_notes
    frame, row_notes = _usable_rows(table, net, columns, codes, keep_incomplete, skip_bad_rows)
    return NetworkData(net, frame, notes + _unused_notes(table, list(columns.values())) + row_notes)


def build_network(
    edges: str,
    table: DataTable,
    *,
    bins: int = 3,
    cuts: Cuts | None = None,
    keep_incomplete: bool = False,
    skip_bad_rows: bool = False,
) -> NetworkData:
    """Make a graph over a table that is read already. Bad rows are also skipped if the table's options say so."""
    parents, star_notes = _parents(parse_edges(edges), table)
    discrete = discretise(table, parents, bins=bins, cuts=cuts)
    states = {name: list(column.cat.categories) for name, column in discrete.frame.items()}
    net = Network(states, parents)
    codes = {name: column.cat.codes.to_numpy(np.int32) for name, column in discrete.frame.items()}
    columns = {name: name for name in parents}
    frame, row_notes = _usable_rows(table, net, columns, codes, keep_incomplete, skip_bad_rows)
    left_out = star_notes or _unused_notes(table, list(parents))
    return NetworkData(net, frame, discrete.notes + table.notes_on(parents) + left_out + row_notes)


def _with_notes(data: NetworkData) -> pd.DataFrame:
    data.frame.attrs = {"notes": data.notes}
    return data.frame


def _columns_of(table: DataTable, net: Network) -> dict[str, str]:
    """Each variable's column: of the same name, or in another letter case or spacing if that leaves no doubt."""
    variables_by_key = Counter(map(key, net.states))
    spare: dict[str, list[str]] = {}
    for column in table.names:
        if column not in net.states:
            spare.setdefault(key(column), []).append(column)
    columns = {}
    for name in net.states:
        if name in table.cells.frame:
            columns[name] = name
        elif len(spare.get(key(name), [])) == 1 and variables_by_key[key(name)] == 1:
            columns[name] = spare[key(name)][0]
    if absent := [name for name in net.states if name not in columns]:
        raise table.no_such_columns(absent)
    table.cells.refuse_repeated(list(columns.values()))
    return columns


def _state_codes(table: DataTable, column: str, net: Network, name: str) -> tuple[Ints, list[str]]:
    """For each row, the index of its state, MISSING or UNKNOWN; and notes on the cells that needed interpreting."""
    if all(map(interval_of, net.states[name])) and table[column].numeric:
        return _bin_codes(table[column], net.states[name])

    exact = {state: code for code, state in enumerate(net.states[name])}
    rewritten = Counter(REWRITTEN.sub("_", state) for state in exact)
    by_rewritten = {REWRITTEN.sub("_", state): state for state in exact}
    cell_codes, values = pd.factorize(table.cells.frame[column])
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
    return np.array(codes, np.int32)[cell_codes], notes


def _bin_codes(attribute: Attribute, states: Sequence[str]) -> tuple[Ints, list[str]]:
    """Put a column of numbers into the bins that a variable's states name."""
    codes = np.where(attribute.missing, MISSING, UNKNOWN).astype(np.int32)
    for code, interval in enumerate(filter(None, map(interval_of, states))):
        codes[interval.holds(attribute.numbers) & (codes == UNKNOWN)] = code
    notes = [f"Column {quoted(attribute.name)}: its numbers were put into the network's bins."]
    notes += [f"Column {quoted(attribute.name)}: {problem}" for problem in attribute.problems]
    return codes[attribute.codes], notes


def _usable_rows(
    table: DataTable,
    net: Network,
    columns: Mapping[str, str],
    codes: Mapping[str, Ints],
    keep_incomplete: bool,
    skip_bad_rows: bool,
) -> tuple[pd.DataFrame, list[str]]:
    """The rows that can be used, and notes on those left out and on the missing values."""
    faults = Faults()
    for name, column in columns.items():
        bad = codes[name] == UNKNOWN if keep_incomplete else codes[name] < 0
        if bad.any():
            _flag_cells(faults, table, column, bad, codes[name], net.states[name])
    keep, notes = faults.raise_or_drop(table.rows, skip_bad_rows or table.options.skip_bad_rows)
    frame = as_frame(net, {name: column[keep] for name, column in codes.items()})
    return frame, _missing_notes(frame) + notes


def _flag_cells(faults: Faults, table: DataTable, column: str, bad: Bools, codes: Ints, states: Sequence[str]) -> None:
    cells = table.cells.frame[column]

    def complaint(place: int) -> str:
        cell = cells.iloc[place]
        if codes[place] == UNKNOWN:
            return f"{quoted(cell)} is not one of the states {listed(states)}"
        shown = f" ({quoted(cell)})" if cell else ""
        return f"the value is missing{shown}, and incomplete rows are not being kept"

    faults.flag(table.rows, bad, column, complaint)


def _missing_notes(frame: pd.DataFrame) -> list[str]:
    gaps = frame.isna()
    incomplete = int(gaps.any(axis=1).sum())
    if not incomplete:
        return []
    counts = [f"{count:,} in {quoted(name)}" for name, count in gaps.sum().items() if count]
    if len(counts) > MOST_COLUMNS_NAMED:
        counts[MOST_COLUMNS_NAMED:] = [f"and some in {counted(len(counts) - MOST_COLUMNS_NAMED, 'more column')}"]
    verb = "has" if incomplete == 1 else "have"
    return [f"{incomplete:,} of {counted(len(frame), 'row')} {verb} missing values: {', '.join(counts)}."]


def _unused_notes(table: DataTable, used: list[str]) -> list[str]:
    unused = [column for column in table.names if column not in used]
    return [f"Not in the network, so not used: {listed(unused)}."] if unused else []


def _parents(chains: list[Chain], table: DataTable) -> tuple[dict[str, list[str]], list[str]]:
    """Each variable's parents, and notes on the columns that a star left out."""
    if not chains:
        raise InputError(f"Type at least one edge, such as 'a -> b'. The columns are {listed(table.names)}.")
    parents: dict[str, list[str]] = {}
    notes: list[str] = []
    for number, chain in enumerate(chains, 1):
        try:
            groups = [_columns_in(group, table) for group in chain.groups]
        except InputError as error:
            raise InputError(f"Edge {number}, {quoted(chain.text)}: {error}", error.remedy) from None
        named = [name for group in groups for name in group]
        if not all(groups):
            others, notes = usable_columns(table, [name for name in table.names if name not in named])
            groups = [group or others for group in groups]
            named += others
        for name in named:
            parents.setdefault(name, [])
        limits.check(len(parents), limits.VARIABLES, "The network has", "variables")
        for above, below in pairwise(groups):
            for child in below:
                parents[child] = list(dict.fromkeys([*parents[child], *above]))
    if not parents:
        raise InputError(f"No column can be a variable. {' '.join(notes)}")
    return parents, notes


def _columns_in(group: Group, table: DataTable) -> list[str]:
    """The columns that a group names; none for the star."""
    whole = table.find(group.text) if group.names and group.text else None
    if whole is not None:
        return [whole]
    return [table.column(name) for name in group.names]
