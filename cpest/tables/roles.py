"""Finding the columns that have a role: the one that says whose row it is, and the one that counts examples."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cpest.common.arrays import Floats, Ints, distinct
from cpest.tables.attribute import FEW_VALUES, MANY_WORDS, NEARLY_ALL, Attribute
from cpest.tables.naming import OWNER_NAME, TRAIT_NAME, name_words, names_a_measure

LEAST_GROUPS = 10
LEAST_REPEATED = 0.05  # The share of the rows that must repeat an ID, or an earlier row.
LARGEST_SHARE = 0.25  # Of the rows, for one group or for the rows that name none.
SAMPLED_ROWS, SAMPLED_PAIRS = 3000, 50  # Few columns agree in these, and only those are compared in all rows.
UNLIKELY = 0.001
ENOUGH_SETTLED = 2  # Columns. An age or its like is enough by itself.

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
    pairs = size * (size - 1) / 2 * math.prod(map(chance_of_match, factors))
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


def find_owner(columns: Sequence[Attribute]) -> str | None:
    """The column that says whose row it is: its name says so, or other columns never change while it stays the same."""
    best, best_score = None, (False, 0, 0, False, "")
    places = [place for place, column in enumerate(columns) if _repeats_like_an_id(column)]
    sample = np.array([_sampled(column) for column in columns if places])
    for place in places:
        column = columns[place].merged()
        is_named = bool(OWNER_NAME.fullmatch(name_words(column.name)))
        ascending = np.argsort(sample[place], kind="stable")
        values = sample[place, ascending]
        pairs = np.flatnonzero((values[1:] == values[:-1]) & np.isfinite(values[1:]))
        pairs = pairs[:: len(pairs) // SAMPLED_PAIRS + 1]
        agree = (sample[:, ascending[pairs]] == sample[:, ascending[pairs + 1]]).all(axis=1)
        settled = _settled_by(column, [columns[other] for other in np.flatnonzero(agree).tolist() if other != place])
        evidence = sum(_weight(other) for other in settled if not _restates(other, column))
        are_copies = len(settled) == len(columns) - 1
        score = (is_named, evidence, column.value_count, not column.numeric, column.name)
        if (is_named or (evidence >= ENOUGH_SETTLED and not are_copies)) and score > best_score:
            best, best_score = column.name, score
    return best


def _sampled(column: Attribute) -> Floats:
    """A number for the value in each of some rows, which is infinite where it is missing."""
    codes = column.codes[:: len(column.codes) // SAMPLED_ROWS + 1]
    return np.where(column.missing[codes], np.inf, column.numbers[codes] if column.numeric else codes)


def _repeats_like_an_id(column: Attribute) -> bool:
    if column.kind not in ("words", "numbers") or column.doubt or column.reading.order:
        return False
    if column.numeric and (names_a_measure(column.name) or not _could_be_ids(column.numbers[~column.missing])):
        return False
    size = len(column.codes)
    if not LEAST_GROUPS <= column.value_count <= (1 - LEAST_REPEATED) * (size - column.missing_count):
        return False
    return bool(np.bincount(column.merged().codes).max() <= LARGEST_SHARE * size)


def _could_be_ids(numbers: np.ndarray) -> bool:
    """Whether numbers are whole, and either close together or long and equally so, as amounts seldom are."""
    if (numbers[:100] % 1).any() or (numbers % 1).any() or numbers.min() < 0:
        return False
    low, high = int(numbers.min()), int(numbers.max())
    return high - low < 2 * len(numbers) or (low >= 100 and len(str(low)) == len(str(high)))


def _settled_by(column: Attribute, columns: Sequence[Attribute]) -> list[Attribute]:
    """Those of some columns that never change while this one stays the same, as a person's sex does."""
    if not columns:
        return []
    first = _first_rows(column)[column.codes]
    repeats = np.flatnonzero((first != np.arange(len(first))) & ~column.missing[column.codes])
    others = [other.merged() for other in columns if _agree(other, repeats, first[repeats])]
    return [
        other for other in others if len(repeats) >= LEAST_GROUPS and chance_of_match(other) ** len(repeats) < UNLIKELY
    ]


def _agree(column: Attribute, rows: Ints, others: Ints) -> bool:
    """Whether each of some rows has the same value as its counterpart."""
    ours, theirs = column.codes[rows], column.codes[others]
    same = (ours == theirs) | (column.missing[ours] & column.missing[theirs])
    if column.numeric:
        same |= column.numbers[ours] == column.numbers[theirs]
    return bool(same.all())


def _first_rows(column: Attribute) -> Ints:
    firsts = np.zeros(len(column.missing), int)
    firsts[column.codes[::-1]] = np.arange(len(column.codes))[::-1]
    return firsts


def _restates(other: Attribute, column: Attribute) -> bool:
    """Whether a settled column only says the same again: as a label, a one-hot column, or a band of its numbers."""
    codes = other.codes[_first_rows(column)]
    if np.bincount(codes).max() >= len(codes) - 1 or (
        not other.numeric and other.value_count >= NEARLY_ALL * column.value_count
    ):
        return True
    if not column.numeric:
        return False
    ascending = codes[np.argsort(column.numbers)]
    if not other.numeric:
        return bool(np.count_nonzero(np.diff(ascending)) <= len(other.missing))
    turns = np.diff(np.sign(np.diff(other.numbers[ascending]))[np.diff(ascending) != 0])
    return bool(np.count_nonzero(turns) <= 1)  # A square, say.


def _weight(column: Attribute) -> int:
    return ENOUGH_SETTLED if column.numeric and TRAIT_NAME.fullmatch(name_words(column.name)) else 1


def chance_of_match(column: Attribute) -> float:
    """The chance that two rows drawn at random have the same value."""
    return float(np.square(np.bincount(column.codes) / len(column.codes)).sum())
