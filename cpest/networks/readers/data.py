"""Complete data for a network, and a graph typed for a data table."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.networks.model import Network
from cpest.networks.samples import as_frame
from cpest.tables.data import examples_of
from cpest.tables.examples import Examples
from cpest.tables.header import key
from cpest.tables.numbers import MISSING
from cpest.tables.table import Cells, TableSource, read_table

BINS = p.Parameter(
    "bins", "Bins", 3, 2, 50, "A column of many numbers is cut into bins of about equal size.", whole=True
)
FEW = 10  # A numeric column with at most this many values keeps them as its states.
ARROW = r"\s*(?:-+>|=>|→)\s*"


def read_data(
    path: TableSource, net: Network, *, skip_bad_rows: bool = False, sheet: str | None = None
) -> pd.DataFrame:
    """Read complete data, with a column for each of the network's variables, from a table file or a DataFrame.

    A row with a missing or unknown state is refused, or with `skip_bad_rows` left out. `attrs["notes"]` says so.
    """
    return _states(read_table(path, net.states, sheet), net, skip_bad_rows)


def _states(cells: Cells, net: Network, skip: bool) -> pd.DataFrame:
    columns = {name: _column(cells, net, name) for name in net.states}
    if absent := [name for name, column in columns.items() if column is None]:
        raise InputError(f"The data has no column for {listed(absent)}; its columns are {listed(cells.frame)}.")
    cells.refuse_repeated(list(map(str, columns.values())))
    codes, notes = {}, cells.notes
    for name, column in columns.items():
        place, values = pd.factorize(cells.frame[column])
        found = [net.place_of(name, value) for value in values]
        codes[name] = np.array([-1 if each is None else each for each in found], np.int32)[place]

        def complaint(row: int, name: str = name, text: pd.Series = cells.frame[column]) -> str:
            if text[row].lower() in MISSING:
                return f"the value is missing ({quoted(text[row])}), and only complete rows can be used"
            return f"{quoted(text[row])} is not one of the states {listed(net.states[name])}"

        cells.faults.flag(cells.rows, codes[name] < 0, name, complaint)
    keep, left_out = cells.faults.settle(cells.rows, skip)
    if unused := [column for column in cells.frame if column not in columns.values()]:
        notes = [*notes, f"Not in the network, so not used: {listed(unused)}."]
    data = as_frame(net, {name: each[keep] for name, each in codes.items()})
    data.attrs = {"notes": notes + left_out}
    return data


def _column(cells: Cells, net: Network, name: str) -> str | None:
    if name in cells.frame:
        return name
    alike = [column for column in cells.frame if key(column) == key(name) and column not in net.states]
    return alike[0] if len(alike) == 1 and sum(key(other) == key(name) for other in net.states) == 1 else None


def network_from_edges(
    edges: str, path: TableSource, *, bins: int = 3, skip_bad_rows: bool = False, sheet: str | None = None
) -> tuple[Network, pd.DataFrame]:
    """A graph over a table's columns, and the table as its data.

    Each line of `edges` is like `a -> b`, `a -> b -> c` or `a -> b, c`; `a -> *` points at all other columns.
    The states are the values that occur, and a column of many numbers is cut into `bins` bins.
    """
    lines = [line.strip() for line in re.split(r"[\n;]", edges)]
    cells = read_table(path, re.split(f"{ARROW}|,|\n", "\n".join(lines)), sheet)
    examples = examples_of(cells)
    parents = _parents(lines, examples)
    cells.refuse_repeated(parents)
    states, binned = {}, []
    for name in parents:
        attribute = examples[name]
        if attribute.numeric and len(attribute.values) > FEW:
            states[name], labels = attribute.binned(BINS.integer(bins))
            cells.frame[name] = labels
            binned.append(name)
        else:
            states[name] = sorted(attribute.values[~attribute.missing])
        if doubtful := [state for state in states[name] if state.lower() in MISSING]:
            cells.notes.append(
                f"In {quoted(name)}, {listed(doubtful)} is taken as a state; empty the cell if it is not."
            )
    if binned:
        cells.notes.append(f"Cut into at most {counted(int(bins), 'bin')} of about equal size: {listed(binned)}.")
    net = Network(states, parents)
    return net, _states(cells, net, skip_bad_rows)


def _parents(lines: list[str], examples: Examples) -> dict[str, list[str]]:
    parents: dict[str, list[str]] = {}
    for number, line in enumerate(lines, 1):
        try:
            groups = [_names(part, examples) for part in re.split(ARROW, line)] if line else []
        except InputError as error:
            raise InputError(f"Edge {number}, {quoted(line)}: {error}") from None
        parents |= {name: [] for group in groups for name in group if name not in parents}
        for above, below in pairwise(groups):
            for child in below or [name for name in examples.names if name not in above]:
                parents[child] = list(dict.fromkeys([*parents.get(child, []), *above]))
    if not parents:
        raise InputError(f"Type at least one edge, such as 'a -> b'. The columns are {listed(examples.names)}.")
    return parents


def _names(text: str, examples: Examples) -> list[str]:
    """The columns named; none for the star."""
    if text == "*":
        return []
    return [examples[name.strip()].name for name in ([text] if examples.find(text) else text.split(","))]
