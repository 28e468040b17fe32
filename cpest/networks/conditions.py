"""A network's query and evidence, read in the language of rules and questions: "asia = yes and age > 60"."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from cpest.common.errors import InputError, listed, quoted
from cpest.conditions.condition import Condition
from cpest.conditions.parser import Parser, Piece
from cpest.conditions.terms import Terms
from cpest.networks.model import Network, intervals, matching_columns, scale_of
from cpest.tables.attribute import Attribute
from cpest.tables.bins import Interval
from cpest.tables.cells import Cells
from cpest.tables.data import DataTable
from cpest.tables.dates import parse_date
from cpest.tables.frames import as_pandas
from cpest.tables.header import MISSING_MARKS
from cpest.tables.numbers import parse_number
from cpest.tables.options import TableOptions
from cpest.tables.schema import ColumnSchema, Kind

KINDS: dict[str, Kind] = {"number": "numbers", "date": "dates", "time": "times"}

Query: TypeAlias = str | Mapping[str, object]
"""What is asked: conditions such as "tub = yes", or {variable: state}."""

Evidence: TypeAlias = Query | pd.Series | pd.DataFrame | None
"""What is known of one case: the same, or a row of a DataFrame."""


class _Variables(DataTable):
    """A network as the parser sees a table: a column for each variable, whose values are its states."""

    def __init__(self, net: Network) -> None:
        self.net = net
        super().__init__(
            Cells(pd.DataFrame(columns=list(net.states)), np.arange(max(map(len, net.states.values())))),
            TableOptions(counts=False, groups=False),
        )

    def __getitem__(self, name: str) -> Attribute:
        return states_of(self.net, self.column(name))

    def no_such_columns(self, names: Collection[str]) -> InputError:  # type: ignore[override]
        return InputError(f"The network has no variable {listed(names)}; it has {listed(self.net.states, 30)}.")


def states_of(net: Network, name: str) -> Attribute:
    """Return a variable as a column with a row for each state. A bin has the value of a number inside it."""
    states = list(net.states[name])
    scale = scale_of(states[0])
    if bins := intervals(net, name):
        numbers = np.array([min(_edges(interval), key=abs) for interval in bins])
    else:
        numbers = np.array([(parse_number if scale == "number" else parse_date)(state) for state in states])
    kind = "words" if np.isnan(numbers).any() else KINDS[scale]
    rows, cells = np.arange(len(states)), pd.Series(states, dtype="str")
    return Attribute(name, rows, cells, numbers, np.zeros(len(states), bool), ColumnSchema(kind))


def parse(net: Network, text: str) -> dict[str, list[Piece]]:
    """Parse conditions on a network's variables, and list them by variable."""
    try:
        pieces = Parser(Terms(_Variables(net)), allow_absent=False).pieces(text)
    except InputError as error:
        raise InputError(f"Cannot read {quoted(text)}: {str(error).rstrip('.')}.") from None
    by_variable: dict[str, list[Piece]] = {}
    for piece in pieces:
        by_variable.setdefault(piece.condition.column, []).append(piece)
    return by_variable


def range_of(conditions: Sequence[Condition]) -> Interval | None:
    """Return the numbers that meet all the conditions, or None unless each of them is a range."""
    if not all(condition.is_range for condition in conditions):
        return None
    lows, highs = [], []  # Each end, and whether it is closed.
    for condition in conditions:
        low, high = (condition.low, condition.ends[0] == "["), (condition.high, condition.ends[1] == "]")
        if condition.negated and low[0] == -math.inf:
            low, high = (high[0], not high[1]), (math.inf, True)
        elif condition.negated and high[0] == math.inf:
            low, high = (-math.inf, False), (low[0], not low[1])
        elif condition.negated:
            return None
        lows.append(low)
        highs.append(high)
    low, high = max(lows, key=lambda end: (end[0], not end[1])), min(highs)
    return Interval(low[0], high[0], low[1] and math.isfinite(low[0]), high[1] or math.isinf(high[0]))


def state_meeting(net: Network, name: str, pieces: Sequence[Piece]) -> int:
    """Return the index of the one state that conditions on a variable leave. A number stands for its bin."""
    column, bins = states_of(net, name), intervals(net, name)
    text, states = " and ".join(piece.text for piece in pieces), listed(net.states[name])
    left = np.ones(len(net.states[name]), bool)
    for _, condition in pieces:
        if not bins:
            left &= condition.accepts(column)
            continue
        if condition.is_range and not is_one_day(column, range_of([condition._replace(negated=False)])):
            met = np.array([condition.within(np.array(_edges(interval))) for interval in bins])
            if (met[:, 0] != met[:, 1]).any() or any(_cuts(condition, interval) for interval in bins):
                raise InputError(f"{quoted(text)} cuts through a bin of {quoted(name)}, whose bins are {states}.")
            met = met[:, 0]
        else:
            numbers = np.array([condition.low] if condition.is_range else condition.numbers)
            met = np.array([interval.holds(numbers).any() for interval in bins])
        left &= met != condition.negated
    if left.sum() != 1:
        how_many = "several" if left.any() else "none"
        raise InputError(f"{quoted(text)} must leave one state of {quoted(name)}, but leaves {how_many} of {states}.")
    return int(left.argmax())


def _edges(interval: Interval) -> tuple[float, float]:
    """The least and the greatest finite number in a bin."""
    is_low_in, is_high_in = interval.low_closed and math.isfinite(interval.low), interval.high_closed
    low = interval.low if is_low_in else math.nextafter(interval.low, math.inf)
    high = interval.high if is_high_in and math.isfinite(interval.high) else math.nextafter(interval.high, -math.inf)
    return low, high


def _cuts(condition: Condition, interval: Interval) -> bool:
    return interval.low < condition.low and condition.high < interval.high


def is_one_day(column: Attribute, interval: Interval | None) -> bool:
    """Say whether a range is a single date, which stands for its whole day."""
    if interval is None or not column.is_date:
        return False
    return interval == Interval(interval.low, interval.low + 1, low_closed=True, high_closed=False)


def number_in(net: Network, name: str, pieces: Sequence[Piece]) -> float | None:
    """Return the number or the date that was written in place of a variable's bin, if any was."""
    text, condition = pieces[0]
    if len(pieces) > 1 or condition.negated or not intervals(net, name) or text.endswith(tuple(net.states[name])):
        return None
    if is_one_day(states_of(net, name), range_of([condition])):
        return condition.low
    return condition.numbers[0] if len(condition.numbers) == 1 else None


def asked(net: Network, query: Query) -> dict[str, int]:
    """Turn a query into {variable: the state's index}."""
    if not isinstance(query, str):
        return net.places(query)
    return {name: state_meeting(net, name, pieces) for name, pieces in parse(net, query).items()}


def observed(net: Network, evidence: Evidence, query: Collection[str] = ()) -> dict[str, int]:
    """Turn evidence into {variable: the state's index}, without the values that are missing.

    A row of a DataFrame may also hold the query's variables and other columns, which are no evidence.
    """
    if evidence is None:
        return {}
    if isinstance(evidence, str):
        known = {name: pieces for name, pieces in parse(net, evidence).items() if not _says_missing(name, pieces)}
        return {name: state_meeting(net, name, pieces) for name, pieces in known.items()}
    if isinstance(evidence := as_pandas(evidence), pd.DataFrame):
        if len(evidence) != 1:
            raise InputError(f"The evidence must be one row, not {len(evidence):,}; `predict` answers for many.")
        evidence = evidence.astype(object).iloc[0]
    if isinstance(evidence, pd.Series):
        columns = matching_columns(net, evidence.index)
        if len(evidence) and not columns:
            raise InputError(f"The row has {listed(evidence.index)}, but none of {listed(net.states)}.")
        evidence = {name: evidence[column] for name, column in columns.items() if name not in query}
    if not isinstance(evidence, Mapping):
        raise InputError(f"Expected conditions or {{variable: state}}, not {quoted(evidence)}.")
    return net.places({name: state for name, state in evidence.items() if not _is_gap(net, net.variable(name), state)})


def _says_missing(name: str, pieces: Sequence[Piece]) -> bool:
    return all(piece.condition == Condition(name, missing=True) for piece in pieces)


def _is_gap(net: Network, name: str, state: object) -> bool:
    looks_missing = pd.isna(state) is True or str(state) in MISSING_MARKS
    return looks_missing and str(state) not in net.states[name]


def named(net: Network, places: Mapping[str, int]) -> dict[str, str]:
    """Turn {variable: the state's index} into {variable: state}."""
    return {name: net.states[name][place] for name, place in places.items()}
