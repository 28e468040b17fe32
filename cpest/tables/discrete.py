"""A data table as discrete variables: categories keep their values, and numbers are cut into bins."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from cpest.common.errors import InputError, counted, listed, quoted
from cpest.common.parameters import Parameter
from cpest.tables.attribute import FEW_VALUES, Attribute
from cpest.tables.bins import bin_names
from cpest.tables.data import DataTable
from cpest.tables.numbers import parse_number

Cuts: TypeAlias = Mapping[str, Sequence[Any]]
"""For some columns, the cut points between their bins: numbers, or dates for a column of dates."""

BINS = Parameter("bins", "Bins", 3, 2, 50, "A column of many numbers is cut into bins of about equal size.", whole=True)


@dataclass(frozen=True)
class Discretised:
    """Categorical columns with NaN for a missing value, the cut points of the binned ones, and notes."""

    frame: pd.DataFrame
    cuts: dict[str, list[float]]
    notes: list[str]


def discretise(table: DataTable, names: Iterable[str], *, bins: int = 3, cuts: Cuts | None = None) -> Discretised:
    r"""Make a categorical variable of each column.

    Parameters
    ----------
    table : DataTable
    names : iterable of str
        The columns wanted.
    bins : int
        A column of more than 10 different numbers is cut into at most this many bins of about equal size.
    cuts : mapping, optional
        Cut points for numeric columns, instead. A cut point belongs to the bin below it.

    Returns
    -------
    Discretised

    Examples
    --------
    >>> from cpest.tables.data import read_data_table
    >>> table = read_data_table("bili,sex\n0.5,f\n2.5,m\n5.0,f")
    >>> discretise(table, ["bili"], cuts={"bili": [1, 2.5]}).frame["bili"].tolist()
    ['≤ 1', '1 to 2.5', '> 2.5']
    """
    bins = BINS.integer(bins)
    given = _checked_cuts(table, {} if cuts is None else cuts)

    columns, used_cuts = {}, {}
    for attribute in (table[name] for name in names):
        name = attribute.name
        if attribute.value_count == 0:
            raise InputError(f"The column {quoted(name)} has no values.")
        if attribute.doubt and attribute.value_count > FEW_VALUES:
            raise attribute.doubt
        if name in given:
            used_cuts[name] = given[name]
        elif attribute.holds_numbers and attribute.value_count > FEW_VALUES:
            used_cuts[name] = attribute.cuts(bins).tolist()
        columns[name] = _binned(attribute, used_cuts[name]) if name in used_cuts else _categories(attribute)

    notes = []
    if automatic := [name for name in used_cuts if name not in given]:
        notes.append(f"Cut into at most {counted(bins, 'bin')} of about equal size: {listed(automatic)}.")
    for name in given:
        if name in used_cuts:
            notes.append(f"Cut {quoted(name)} at {', '.join(map(table[name].show, given[name]))}.")
    return Discretised(pd.DataFrame(columns), used_cuts, notes)


def _binned(attribute: Attribute, cuts: list[float]) -> pd.Categorical:
    bins = np.where(attribute.missing, -1, np.searchsorted(cuts, attribute.numbers))
    return pd.Categorical.from_codes(bins[attribute.codes], bin_names(cuts, attribute.show))


def _categories(attribute: Attribute) -> pd.Categorical:
    present = np.flatnonzero(~attribute.missing)
    has_order = attribute.is_date or attribute.kind == "ordered"
    order = np.argsort((attribute.numbers if has_order else attribute.values)[present], kind="stable")
    states = pd.Index(attribute.values[present[order]].tolist())
    return pd.Categorical.from_codes(states.get_indexer(attribute.values)[attribute.codes], states)


def _checked_cuts(table: DataTable, cuts: Cuts) -> dict[str, list[float]]:
    """The cut points in ascending order, under the columns' own names. A column without any is left out."""
    if not isinstance(cuts, Mapping):
        raise InputError(f"The cut points must be {{column: [numbers]}}, not {quoted(cuts)}.")
    checked = {}
    for name, points in cuts.items():
        attribute = table[name]
        numbers = sorted({_cut_point(attribute, point) for point in np.ravel(np.array(points, dtype=object))})
        if not numbers:
            continue
        if not attribute.holds_numbers:
            words = attribute.values[np.isnan(attribute.numbers) & ~attribute.missing]
            raise InputError(f"The column {quoted(name)} cannot be cut, as it is not all numbers: {listed(words, 3)}.")
        checked[attribute.name] = numbers
    return checked


def _cut_point(attribute: Attribute, point: Any) -> float:
    if attribute.is_date or attribute.doubt:
        return attribute.parse(str(point))
    try:
        number = float(point)
    except (TypeError, ValueError):
        number = parse_number(str(point))
    if not math.isfinite(number):
        raise InputError(f"The cut point {quoted(point)} of {quoted(attribute.name)} is not a finite number.")
    return number
