"""The parts of a column: a timestamp's hour, weekday and month, and each option of ticked boxes."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats
from cpest.tables.attribute import Attribute, spelling_key
from cpest.tables.dates import MONTH_NAMES
from cpest.tables.schema import ColumnSchema

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = tuple(names.split()[0].title().replace("Augustus", "August") for names in MONTH_NAMES)
# The days that a column must span for a part to have come round again, and not to stand for a calendar date.
CYCLES = {"hour": 2, "weekday": 14, "month": 550}
CALENDAR_PART = re.compile(rf"({'|'.join(CYCLES)}) of (.+)", re.IGNORECASE)


def part_names(column: Attribute) -> list[str]:
    """The names of the parts of a column that are worth learning from."""
    if column.kind == "ticked":
        return [f"{column.name}: {option}" for option in column.reading.words]
    if column.scale != "date" or not column.numeric:
        return []
    span = np.nanmax(column.numbers) - np.nanmin(column.numbers)
    is_daily = not (_day_of_month(column.numbers[~column.missing]) == 0).all()
    return [
        f"{part} of {column.name}" for part, days in CYCLES.items() if span >= days and (is_daily or part != "weekday")
    ]


def splits_of(name: str) -> Iterator[tuple[str, str]]:
    """The ways in which a name could be that of a column's part: the column, and the part."""
    if calendar := CALENDAR_PART.fullmatch(name):
        yield calendar[2], calendar[1].lower()
    for colon in re.finditer(": ", name):
        yield name[: colon.start()], name[colon.start() :]


def part_name(column: Attribute, part: str) -> str | None:
    """The full name of a part as `splits_of` gives it, if the column has that part."""
    if part in CYCLES:
        return f"{part} of {column.name}" if column.scale == "date" else None
    if column.kind != "ticked":
        return None
    options = [option for option in column.reading.words if spelling_key(option) == spelling_key(part[2:])]
    return f"{column.name}: {options[0]}" if options else None


def read_part(column: Attribute, name: str) -> Attribute:
    """A part of a column, by its full name. It is missing where the column is."""
    if column.doubt:
        raise column.doubt
    if column.kind == "ticked":
        is_ticked = column.has_ticked([name.removeprefix(f"{column.name}: ")])
        return _part(column, name, is_ticked.astype(float), ColumnSchema("words", ("no", "yes")))
    days, part = np.nan_to_num(column.numbers), name.partition(" ")[0]
    if part == "hour":
        return _part(column, name, np.floor(days % 1 * 24 + 1e-7), ColumnSchema())
    if part == "weekday":  # 1 January 1970 was a Thursday.
        return _part(column, name, (np.floor(days) + 3) % 7, ColumnSchema("ordered", WEEKDAYS, WEEKDAYS))
    months = np.floor(days).astype("datetime64[D]").astype("datetime64[M]").astype(float) % 12
    return _part(column, name, months, ColumnSchema("ordered", MONTHS, MONTHS))


def _day_of_month(days: Floats) -> Floats:
    dates = np.floor(days).astype("datetime64[D]")
    return np.asarray((dates - dates.astype("datetime64[M]")).astype(float))


def _part(column: Attribute, name: str, places: Floats, schema: ColumnSchema) -> Attribute:
    """`places` has a number for each distinct cell of the column: the part itself, or the index of its word."""
    held, codes = np.unique(np.where(column.missing, -1, places).astype(int), return_inverse=True)
    cells = pd.Series(["" if place < 0 else (schema.words or range(24))[place] for place in held]).astype("str")
    numbers = np.where((held < 0) | (schema.kind == "words"), np.nan, held)
    return Attribute(name, codes.astype(np.int32)[column.codes], cells, numbers, held < 0, schema, source=column.name)
