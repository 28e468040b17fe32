"""Complete data: drawing it from a network, and counting it."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from cpest.common import limits
from cpest.common import parameters as p
from cpest.common.arrays import Floats, Ints
from cpest.common.errors import InputError, listed, quoted
from cpest.networks.model import Network

Codes = Mapping[str, Ints]
"""For each variable, the place of its state in each row."""


def cell_of(net: Network, names: Iterable[str], codes: Codes) -> Ints:
    """Each row's flat index in a table over these variables."""
    index = np.zeros((), np.int32)
    for name in names:
        index = index * np.int32(len(net.states[name])) + codes[name]
    return index


def draw(net: Network, variables: list[str], size: int, rng: np.random.Generator) -> dict[str, Ints]:
    """Rows for variables that are listed with their ancestors, parents first."""
    net.require_tables()
    limits.check(size * len(variables), 4 * limits.CELLS, "The sample would have", "cells")
    codes: dict[str, Ints] = {}
    for name in variables:
        width = len(net.states[name])
        row, chance = cell_of(net, net.family(name)[:-1], codes), rng.random(size)
        codes[name] = np.zeros(size, np.int8 if width < 128 else np.int32)
        for bound in net.tables[name].reshape(-1, width).cumsum(axis=1).T[:-1]:
            codes[name] += chance >= bound[row]
    return codes


def as_frame(net: Network, codes: Codes) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Categorical.from_codes(codes[name], list(net.states[name])) for name in net.states})


def sample(net: Network, size: int, *, seed: int = 0) -> pd.DataFrame:
    """Complete rows drawn from the network's own tables. The same seed gives the same rows."""
    return as_frame(net, draw(net, net.order, p.SIZE.integer(size), np.random.default_rng(p.SEED.integer(seed))))


def encode(net: Network, data: pd.DataFrame, variables: Iterable[str]) -> dict[str, Ints]:
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"The data must be a DataFrame, such as read_data returns, not {quoted(data)}.")
    codes = {}
    for name in variables:
        if list(data.columns).count(name) != 1:
            raise InputError(f"The data needs one column {quoted(name)}; its columns are {listed(data.columns)}.")
        column = data[name].astype("category").array
        found = column.codes
        if list(column.categories) != list(net.states[name]):
            places = [net.place_of(name, value) for value in column.categories]
            found = np.array([-1 if place is None else place for place in [*places, None]])[found]
        if found.min(initial=0) < 0:
            row = int(found.argmin())
            value = "the value is missing" if pd.isna(column[row]) else f"{quoted(column[row])} is not a state"
            raise InputError(f"Row {row + 1}, column {name}: {value}; the states are {listed(net.states[name])}.")
        codes[name] = found
    return codes


def count(net: Network, codes: Codes, variables: Iterable[str]) -> dict[str, Floats]:
    """n(x, pa) for each variable, in the shape of its table."""
    counts = {}
    for name in variables:
        cells = np.bincount(cell_of(net, net.family(name), codes), minlength=math.prod(net.shape(name)))
        counts[name] = cells.reshape(net.shape(name)).astype(float)
    return counts
