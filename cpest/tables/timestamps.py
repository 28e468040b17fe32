"""Columns of dates, times and durations: the order of day and month, and the time zone."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools
from cpest.common.errors import InputError, quoted
from cpest.tables.attribute import Attribute
from cpest.tables.cells import Cells
from cpest.tables.dates import Scale, as_days, proven_orders, read_moment, read_moments, show_date
from cpest.tables.locator import Locator
from cpest.tables.quantities import strays
from cpest.tables.schema import ColumnSchema
from cpest.tables.zones import in_zone, offsets_of, zone_of

TRIED_AS_DATES = 50  # Distinct cells.
GENERATION = 25 * 365  # Days. Years of two digits that lie further apart may be of another century, or no years.
SEASON = re.compile(r"\d{4}[-/](1[3-9]|[2-9]\d)")  # Beside 2012-13, 2011-12 is no month.


def typed_dates(locator: Locator, like: ColumnSchema | None) -> Attribute:
    """A column that came as dates or durations."""
    days = as_days(locator.cells)
    schema = ColumnSchema("dates" if locator.cells.dtype.kind == "M" else "times")
    return _in_one_zone(
        Attribute(locator.name, locator.codes, locator.cells, days, np.isnan(days), schema), locator, like
    )


def read_dates(
    cells: Cells, locator: Locator, missing: Bools, day_first: bool | None, like: ColumnSchema | None, insist: bool
) -> Attribute | None:
    """A text column as dates or times, if that is what it mostly holds, or if the user or `like` says so."""
    text = locator.cells
    tried = [read_moment(cell).scale for cell in text[~missing].iloc[:TRIED_AS_DATES]]
    scale: Scale = "time" if tried.count("time") > tried.count("date") else "date"
    if like:
        scale, insist = "time" if like.kind == "times" else "date", True
    if tried.count(scale) <= len(tried) / 2 and not insist:
        return None
    moments = read_moments(text)
    is_date = (moments["scale"] == scale).to_numpy() & ~missing
    is_word = ~is_date & ~missing
    if not insist and (not locator.are_strays(is_word, is_date) or any(map(SEASON.fullmatch, text[is_word]))):
        return None
    problems = strays(locator, is_word, is_date, scale, like is not None)
    schema = ColumnSchema("times" if scale == "time" else "dates")
    column = Attribute(locator.name, locator.codes, text, np.full(len(text), np.nan), ~is_date, schema)

    ambiguous = ((moments["day_first"] - moments["month_first"]).abs() > 0).to_numpy()
    given = like.day_first if like and day_first is None else day_first
    order, is_proven = _order(cells, text, moments, given)
    if ambiguous.any() and not is_proven:
        where = locator.where(int(ambiguous.argmax()))
        if order is None:
            question = f"{where} could have the day or the month first, and the file does not settle which."
            doubt = InputError(f"Column {quoted(locator.name)}: {question}", "day_first")
            return replace(column, problems=(locator.warning(question, kind="day_first"),), doubt=doubt)
        if order != day_first or len(proven_orders(moments)) > 1:
            problems.append(f"{where} is read with the {'day' if order else 'month'} first, as are its like.")
    preferred, other = ("day_first", "month_first") if order else ("month_first", "day_first")
    numbers = moments[preferred].fillna(moments[other]).where(is_date).to_numpy(float)
    oldest = int(np.argmin(np.where(is_date, numbers, np.inf)))
    if (numbers - numbers[oldest] > GENERATION).any() and scale == "date" and not re.search(r"\d{4}", text[oldest]):
        date = show_date(numbers[oldest], scale)
        problems.append(f"{locator.where(oldest)} is read as {date}: a year of two digits is one of 1940 to 2039.")
    column = replace(column, numbers=numbers, reading=replace(schema, day_first=order), problems=tuple(problems))
    return _in_one_zone(column, locator, like)


def _in_one_zone(column: Attribute, locator: Locator, like: ColumnSchema | None) -> Attribute:
    """Put a column's times on one clock: that of the table that it is like, or else its own commonest."""
    if column.scale != "date":
        return column
    offsets = offsets_of(column.cells)
    own = zone_of(column.cells, offsets)
    zone = like.zone if like else own
    days = in_zone(column.numbers, offsets, zone)
    problems = column.problems
    if own and not zone:
        problems += (
            locator.warning("The table's times had no time zone, so these are taken as the clock shows them."),
        )
    elif not np.array_equal(days, column.numbers, equal_nan=True):
        problems += (f"Times in other zones are converted to {zone.split()[0]}.",)
    return replace(column, numbers=days, reading=replace(column.reading, zone=zone), problems=problems)


def _order(cells: Cells, text: pd.Series, moments: pd.DataFrame, given: bool | None) -> tuple[bool | None, bool]:
    """Whether the day comes first, or None; and whether the column proves it, with no word from the user against it.

    Failing the column and the user, the table's other dates decide. Dates with points have the day first.
    """
    proven = proven_orders(moments)
    if len(proven) == 1:
        day_first = proven.pop()
        return day_first, given in (None, day_first)
    if given is not None or proven or text.str.match(r"\d{4}|$").all():
        return given, False
    if text.str.match(r"\d\d?\.").any():
        return True, False
    elsewhere = proven_orders(read_moments(cells.sample[cells.sample.str.match(r"\d\d?[-/]\d\d?[-/]")]))
    return elsewhere.pop() if len(elsewhere) == 1 else None, False
