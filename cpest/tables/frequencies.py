"""Recognising a table of frequencies, in which each row is a combination of categories with its count."""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np

from cpest.common.arrays import distinct
from cpest.common.errors import InputError
from cpest.tables.attribute import FEW_VALUES, Attribute

SURE_NAME = re.compile(r"(.*[ _.])?(freq|frequency|counts?)|n|anzahl|häufigkeit", re.IGNORECASE)
LIKELY_NAME = re.compile(r"n[ _].*|num(ber)?([ _]of[ _].*)?|size|weights?|wt|w|cases|total", re.IGNORECASE)
SHARES_NAME = re.compile(r"(.*[ _.])?(percent(age)?|pct|prop(ortion)?|share)|.*%.*", re.IGNORECASE)
MOST_ROWS, MOST_ROWS_UNNAMED, MOST_COLUMNS = 100_000, 1000, 30  # A larger table is not searched.


def likely_counts(names: Sequence[str], size: int, column: Callable[[str], Attribute]) -> str | None:
    """The column that seems to hold frequencies, or None. The less its name says, the more the table must show."""
    names = [name for name in names if not SHARES_NAME.fullmatch(name)]
    sure, likely = (list(filter(pattern.fullmatch, names)) for pattern in (SURE_NAME, LIKELY_NAME))
    if not 1 < len(names) <= MOST_COLUMNS or size > (MOST_ROWS if sure or likely else MOST_ROWS_UNNAMED):
        return None
    try:
        if len(names) > 2 and names[0] not in sure and _numbers_the_rows(column(names[0])):
            names = names[1:]
        candidates = sure or likely or [name for name in names if column(name).numeric]
        if len(candidates) != 1 or not _could_be_counts(column(candidates[0])):
            return None
        factors = [column(name) for name in names if name != candidates[0]]
    except InputError:
        return None

    levels = [len(factor.numbers) for factor in factors]
    if sure:
        fits = max(levels) <= max(FEW_VALUES, size / 2)
    elif likely:
        fits = len(levels) > 1 and max(levels) <= FEW_VALUES
    else:
        fits = len(levels) > 1 and min(levels) > 1 and math.prod(levels) == size > 4
    combinations, _ = distinct([factor.codes for factor in factors], (size,))
    is_from_r = candidates[0] == "Freq"  # Its combinations may repeat, where a column was deleted.
    return candidates[0] if fits and (is_from_r or len(combinations[0]) == size) else None


def _numbers_the_rows(column: Attribute) -> bool:
    numbers = column.numbers
    return len(numbers) == len(column.codes) and (column.name == "rownames" or bool((np.diff(numbers) == 1).all()))


def _could_be_counts(column: Attribute) -> bool:
    numbers = column.numbers
    return not column.is_date and bool(((numbers >= 0) & (numbers == numbers.round())).all() and numbers.max() > 1)
