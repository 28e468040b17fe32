"""Data rows: drawing them from a network, coding them as integers, and counting them."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from cpest.common import limits
from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, Ints
from cpest.common.errors import InputError, listed, quoted
from cpest.common.notes import warn
from cpest.networks.model import Network
from cpest.tables.answers import non_answers
from cpest.tables.data import read_data_table
from cpest.tables.frames import as_pandas

MISSING = -1
UNKNOWN = -2  # The code of a value that is neither a state nor missing.

Codes = Mapping[str, Ints]
"""For each variable, the index of its state in each row, or `MISSING`."""


def cell_of(net: Network, names: Iterable[str], codes: Codes) -> Ints:
    """Return each row's flat index in a table over these variables."""
    index = np.zeros((), np.int32)
    for name in names:
        index = index * np.int32(len(net.states[name])) + codes[name]
    return index


def select(codes: Codes, rows: Ints | Bools | slice) -> dict[str, Ints]:
    """Return some of the rows."""
    return {name: column[rows] for name, column in codes.items()}


def draw(net: Network, variables: list[str], size: int, rng: np.random.Generator) -> dict[str, Ints]:
    """Draw rows for variables that are listed with their ancestors, parents first."""
    net.require_tables()
    limits.check(size * len(variables), 4 * limits.CELLS, "The sample would have", "cells")
    codes: dict[str, Ints] = {}
    for name in variables:
        width = len(net.states[name])
        table_row = cell_of(net, net.family(name)[:-1], codes)
        uniform = rng.random(size)
        codes[name] = np.zeros(size, np.int8 if width < 128 else np.int32)
        cumulative = np.zeros(size)
        for chances in net.tables[name].reshape(-1, width).T[:-1]:
            cumulative += chances[table_row]
            codes[name] += uniform >= cumulative
    return codes


def as_frame(net: Network, codes: Codes) -> pd.DataFrame:
    """Turn codes into categorical columns, with NaN for a missing value."""
    return pd.DataFrame({name: pd.Categorical.from_codes(codes[name], list(net.states[name])) for name in net.states})


def sample(net: Network, size: int, *, seed: int = 0) -> pd.DataFrame:
    """Draw complete rows from the network's own tables.

    Parameters
    ----------
    net : Network
        A network with tables.
    size : int
        The number of rows.
    seed : int, default 0
        The same seed gives the same rows.

    Returns
    -------
    DataFrame
        A categorical column for each variable.

    Examples
    --------
    >>> from cpest import networks
    >>> networks.sample(networks.asia(), 100).shape
    (100, 8)
    """
    rng = np.random.default_rng(p.SEED.integer(seed))
    return as_frame(net, draw(net, net.order, p.SIZE.integer(size), rng))


def as_data(net: Network, data: pd.DataFrame) -> pd.DataFrame:
    """Take any frame as a network's data. A column beside the variables may count its rows, or say whose they are."""
    if not isinstance(data := as_pandas(data), pd.DataFrame):
        raise InputError(f"The data must be a DataFrame, such as read_data returns, not {quoted(data)}.")
    if data.empty or groups_in(data) is not None or data.columns.isin(list(net.states)).all():
        return data
    try:
        table = read_data_table(data, expected=net.states)
    except InputError as error:
        raise InputError(f"{error} Read the frame with read_data, which takes such options.", error.remedy) from None
    warn(table.notes)
    if table.groups is None and table.weights is None:
        return data
    table = table.expanded()
    data = data.iloc[table.rows - 1]
    return data if table.groups is None else data.set_axis(pd.Index(table.groups, name="whose row"))


def encode(net: Network, data: pd.DataFrame, variables: Iterable[str]) -> dict[str, Ints]:
    """Code the data's columns for these variables, and refuse a value that is neither a state nor missing."""
    columns = list(data.columns)
    codes = {}
    for name in variables:
        if columns.count(name) != 1:
            raise InputError(f"The data needs one column {quoted(name)}; its columns are {listed(columns)}.")
        column = data[name].astype("category").array
        codes[name] = column.codes
        if list(column.categories) != list(net.states[name]):
            places = [net.place_of(name, value) for value in column.categories]
            recoding = [UNKNOWN if place is None else place for place in places]
            codes[name] = np.array([*recoding, MISSING])[column.codes]
        if codes[name].min(initial=0) == UNKNOWN:
            row = int(codes[name].argmin())
            raise InputError(
                f"Row {row + 1}, column {name}: {quoted(column[row])} is not a state; "
                f"the states are {listed(net.states[name])}."
            )
    return codes


def encode_for(net: Network, data: pd.DataFrame, variables: Sequence[str]) -> Codes:
    """Code the columns that bear on these variables, which are listed with their ancestors.

    Once one of them has a missing value, an observed descendant says something about it, so all columns are coded.
    """
    codes = encode(net, data, variables)
    if incomplete_columns(codes):
        codes |= encode(net, data, [name for name in net.states if name not in codes])
    return codes


def incomplete_columns(codes: Codes) -> list[str]:
    """Return the variables that have a missing value."""
    return [name for name, column in codes.items() if column.min(initial=0) == MISSING]


def count(net: Network, codes: Codes, variables: Iterable[str]) -> dict[str, Floats]:
    """Count n(x, pa) for each variable, in the shape of its table, over the rows where its whole family is known."""
    incomplete = set(incomplete_columns(codes))
    counts = {}
    for name in variables:
        cells = cell_of(net, net.family(name), codes)
        if gappy := incomplete.intersection(net.family(name)):
            cells = cells[np.all([codes[member] != MISSING for member in gappy], axis=0)]
        counts[name] = np.bincount(cells, minlength=math.prod(net.shape(name))).reshape(net.shape(name)).astype(float)
    return counts


def groups_in(data: pd.DataFrame) -> Ints | None:
    """Return whose row each is, if the index has a name and repeats. A row that does not say is a group of its own."""
    if data.index.name is None or not data.index.has_duplicates:
        return None
    groups = pd.factorize(data.index)[0]
    return np.where(groups < 0, groups.max() + 1 + np.arange(len(groups)), groups)


def rarest(column: pd.Series) -> str:
    """Return the least common state that occurs and is an answer, which is most often the event of interest."""
    counts = column.value_counts()
    counts = counts[counts > 0]
    return str(counts.drop(list(non_answers(counts.index))).idxmin())
