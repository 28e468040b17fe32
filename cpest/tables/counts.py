"""Finding the column that says how many examples a row stands for."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cpest.common import limits
from cpest.common.arrays import Bools, Floats, distinct
from cpest.tables.attribute import FEW_VALUES, MANY_WORDS, Attribute
from cpest.tables.naming import name_words, names_a_measure

# The names of a column of frequencies, in a table whose rows are combinations of categories.
SURE_NAME = re.compile(r"freq|counts?|n|anzahl|häufigkeit")
LIKELY_NAME = re.compile(
    r"(.* )?(freq|frequency|counts?)|n .*|(num(ber)?|no)( of .*)?|cases|tally|headcount|people|persons|personen"
    r"|(patient|passenger|respondent|student|employee|customer|applicant|participant|subject|user|household|response)s"
)
DOUBTFUL_NAME = re.compile(r"size|weights?|wt|w|total")
SHARES_NAME = re.compile(r"(.*[ _.])?(percent(age)?|pct|prop(ortion)?|share)|.*%.*", re.IGNORECASE)
MOST_ROWS, MOST_ROWS_UNNAMED, MOST_COLUMNS = 100_000, 5000, 30  # A larger table is not searched for counts.
EQUAL_PAIRS = 3  # Where examples would make this many pairs of equal rows, having none marks a table of counts.


class Counts(NamedTuple):
    column: str
    is_sure: bool  # If not, cpest asks.


def may_have_counts(names: Sequence[str], size: int) -> bool:
    """Whether a table of this shape is worth a search for counts."""
    is_named = any(SURE_NAME.fullmatch(words) or LIKELY_NAME.fullmatch(words) for words in map(name_words, names))
    return 1 < len(names) <= MOST_COLUMNS and 1 < size <= (MOST_ROWS if is_named else MOST_ROWS_UNNAMED)


def find_counts(columns: Sequence[Attribute]) -> Counts | None:
    """The column that holds frequencies, if any. The less its name says, the more the table must show."""
    columns = [column for column in columns if not SHARES_NAME.fullmatch(column.name)]
    if len(columns) > 2 and not SURE_NAME.fullmatch(name_words(columns[0].name)) and _numbers_the_rows(columns[0]):
        columns = columns[1:]
    found = []
    for column in filter(_could_be_counts, columns):
        factors = [other.merged() for other in columns if other is not column]
        counts = _as_counts(column, factors) if factors else None
        if counts and are_counts(column.numbers).all():
            found.append(counts)
        elif counts and counts.is_sure:  # Some are withheld.
            found.append(counts._replace(is_sure=False))
    return max(found, key=lambda counts: (counts.is_sure, counts.column), default=None)


def _as_counts(column: Attribute, factors: list[Attribute]) -> Counts | None:
    size, words = len(column.codes), name_words(column.name)
    levels = [len(factor.missing) for factor in factors]
    if max(levels) > max(FEW_VALUES, size / 2):
        return None
    if column.name == "Freq":  # R's. Its combinations may repeat, where a column was deleted.
        return Counts(column.name, True)
    if not _all_differ(factors) or any(_is_a_result(factor, factors) for factor in factors):
        return None
    has_classes = min(levels) == 2 or not any(factor.holds_numbers for factor in factors)
    if SURE_NAME.fullmatch(words):
        return Counts(column.name, has_classes or not all(factor.holds_numbers for factor in factors))
    pairs = size * (size - 1) / 2 * math.prod(factor.chance_of_match for factor in factors)
    if len(factors) < 2 or (pairs < EQUAL_PAIRS and math.prod(levels) != size):
        return None
    if LIKELY_NAME.fullmatch(words):
        return Counts(column.name, True)
    if has_classes and (DOUBTFUL_NAME.fullmatch(words) or not names_a_measure(column.name)):
        is_varied = column.value_count > min(max(levels), size / 2)
        has_categories = max(levels) <= MANY_WORDS or (min(levels) == 2 and pairs >= 10 * EQUAL_PAIRS)
        return Counts(column.name, False) if is_varied and has_categories and size >= 4 else None
    return None


def _all_differ(factors: Sequence[Attribute]) -> bool:
    size = len(factors[0].codes)
    return len(distinct([factor.codes for factor in factors], (size,))[0][0]) == size


def _is_a_result(factor: Attribute, factors: Sequence[Attribute]) -> bool:
    """Whether a column of numbers is measured for each combination of the others, as successes beside trials are."""
    others = [other for other in factors if other is not factor]
    return factor.holds_numbers and factor.value_count > 2 and bool(others) and _all_differ(others)


def _numbers_the_rows(column: Attribute) -> bool:
    numbers = np.sort(column.numbers)
    return len(numbers) == len(column.codes) and (column.name == "rownames" or bool((np.diff(numbers) == 1).all()))


def _could_be_counts(column: Attribute) -> bool:
    """Whether most cells are counts, and any others are empty or withheld, as "<5" is."""
    numbers, is_count = column.numbers, are_counts(column.numbers)
    if column.kind not in ("numbers", "words") or column.reading.unit or column.reading.currency:
        return False
    if column.kind == "words" and not np.isnan(numbers[~column.missing]).any():  # They are codes.
        return False
    is_withheld = np.isnan(numbers) | (numbers < column.bounds[0])
    return bool((is_count | is_withheld).all() and is_count[column.codes].mean() > 0.5 and numbers[is_count].max() > 1)


def are_counts(numbers: Floats) -> Bools:
    """Mark the numbers that are whole, not negative, and within the limit."""
    return (numbers >= 0) & (numbers <= limits.COUNT) & (numbers == np.round(numbers))
