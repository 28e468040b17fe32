"""Matching a table's columns to a network's variables, and its cells to their states."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Ints
from cpest.common.errors import counted, listed, quoted
from cpest.networks.model import Network, intervals, matching_columns, scale_of
from cpest.networks.samples import MISSING, Codes
from cpest.tables.attribute import Attribute
from cpest.tables.bins import Interval
from cpest.tables.data import DataTable
from cpest.tables.faults import Faults
from cpest.tables.header import ERROR_CELLS, MISSING_NUMBER_MARKS

UNKNOWN = MISSING - 1  # The code of a cell that is neither a state nor missing.
REWRITTEN = re.compile(r"[\s,()\[\]]")  # What tools turn into underscores when they write a state's name.
MOST_COLUMNS_NAMED = 30


def columns_of(table: DataTable, net: Network) -> dict[str, str]:
    """Each variable's column."""
    columns = matching_columns(net, table.all_names)
    if absent := [name for name in net.states if name not in columns]:
        raise table.no_such_columns(absent)
    table.cells.refuse_repeated(list(columns.values()))
    return columns


def state_codes(table: DataTable, column: str, net: Network, name: str) -> tuple[Ints, list[str]]:
    """For each row, the index of its state, MISSING or UNKNOWN; and notes on the cells that needed interpreting."""
    bins, of_dates = intervals(net, name), scale_of(net.states[name][0]) != "number"
    if bins and table[column].numeric and table[column].is_date == of_dates:
        return _bin_codes(table[column], bins)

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
    return np.array(codes, np.int32)[cell_codes], notes


def _bin_codes(attribute: Attribute, bins: Sequence[Interval]) -> tuple[Ints, list[str]]:
    """Put a column of numbers into a variable's bins."""
    if attribute.doubt:
        raise attribute.doubt
    codes = np.where(attribute.missing, MISSING, UNKNOWN).astype(np.int32)
    for code, interval in enumerate(bins):
        codes[interval.holds(attribute.numbers) & (codes == UNKNOWN)] = code
    notes = ["Numbers were put into the network's bins."]
    notes += [f"Column {quoted(attribute.name)}: {problem}" for problem in attribute.problems]
    return codes[attribute.codes], notes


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
