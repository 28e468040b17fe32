"""Finding the column that says how many examples a row stands for."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cpest.common.arrays import distinct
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
        if factors and (counts := _as_counts(column, factors)):
            found.append(counts)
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
        is_last_word = column.value_count > min(max(levels), size / 2) and max(levels) <= MANY_WORDS and size > 4
        return Counts(column.name, False) if is_last_word else None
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
    numbers = column.numbers
    if column.kind != "numbers" or column.reading.unit or column.reading.currency:
        return False
    return bool(((numbers >= 0) & (numbers == numbers.round())).all() and numbers.max() > 1)
