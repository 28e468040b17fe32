"""Finding the column that says whose row it is."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Ints, distinct
from cpest.tables.attribute import NEARLY_ALL, Attribute
from cpest.tables.frames import is_text
from cpest.tables.header import MISSING_NUMBER_MARKS
from cpest.tables.naming import FIXTURE_NAME, MAY_BE_OWNER_NAME, OWNER_NAME, TRAIT_NAME, name_words, names_a_measure

LEAST_GROUPS = 10
LEAST_PEOPLE = 5  # So few are groups only if each has an age or its like, and something else.
LEAST_REPEATED = 0.05  # The share of the rows that must repeat an ID, or an earlier row.
LARGEST_SHARE = 0.25  # Of the rows, for one group or for the rows that name none.
SAMPLED_ROWS, SAMPLED_PAIRS = 3000, 50  # Few columns agree in these, and only those are compared in all rows.
CHANCE_PAIRS = 300  # A sample is large enough to hold so many people twice, if each has two rows.
UNLIKELY = 0.001
ENOUGH_SETTLED = 2  # Columns. An age or its like is enough by itself.
NEARLY_CROSSED = 0.8  # The share of all combinations that occur in an experiment's design.


def find_owner(cells: pd.DataFrame, typed: Callable[[Iterable[str]], list[Attribute]]) -> str | None:
    """The column that says whose row it is: its name says so, or other columns never change while it stays the same.

    Only the columns that a sample of the `cells` leaves in question are `typed`.
    """
    scores = []
    for name, agreeing in _candidates(cells):
        for column in filter(_repeats_like_an_id, typed([name])):
            column = column.merged()
            settled = _settled_by(column, typed(agreeing))
            if score := _score(column, settled, are_copies=len(settled) == cells.shape[1] - 1):
                scores.append((*score, column.value_count, not column.numeric, name))
    return max(scores)[-1] if scores else None


def _candidates(cells: pd.DataFrame) -> Iterator[tuple[str, list[str]]]:
    """The columns that could be the owner's, each with those that agree with it in a sample of the rows."""
    names = np.array(cells.columns, object)
    size = min(len(cells), max(SAMPLED_ROWS, math.isqrt(2 * CHANCE_PAIRS * len(cells))))
    rows = np.random.default_rng(0).choice(len(cells), size, replace=False)
    columns = [column for _, column in cells.take(rows).items()]
    sample = np.array([pd.factorize(column)[0] for column in columns])
    for place, (name, column) in enumerate(zip(names, columns, strict=True)):
        if sample[place].max() < LEAST_PEOPLE - 1 or (column.dtype.kind == "f" and (column % 1 > 0).any()):
            continue
        ascending = np.argsort(sample[place], kind="stable")
        codes = sample[place, ascending]
        pairs = np.flatnonzero((codes[1:] == codes[:-1]) & ~_is_blank(column)[ascending[1:]])
        pairs = pairs[:: len(pairs) // SAMPLED_PAIRS + 1]
        agree = (sample[:, ascending[pairs]] == sample[:, ascending[pairs + 1]]).all(axis=1)
        agree[place] = False
        if len(pairs) and (agree.any() or OWNER_NAME.fullmatch(name_words(name))):
            yield name, names[agree].tolist()


def _is_blank(column: pd.Series) -> Bools:
    return np.asarray(column.str.lower().isin(MISSING_NUMBER_MARKS) if is_text(column) else column.isna())


def _score(column: Attribute, settled: Sequence[Attribute], are_copies: bool) -> tuple[bool, int] | None:
    """Whether a column is named as an owner's is, and how much the columns that it settles add. None if too little."""
    words = name_words(column.name)
    telling = [other for other in settled if not _restates(other, column)]
    has_trait = any(other.numeric and TRAIT_NAME.fullmatch(name_words(other.name)) for other in telling)
    evidence = len(telling) + has_trait
    is_named = bool(OWNER_NAME.fullmatch(words))
    if MAY_BE_OWNER_NAME.fullmatch(words):
        is_named = is_named and bool(telling or any(map(str.isdigit, "".join(column.values[:LEAST_GROUPS]))))
        evidence += 1
    if column.value_count < LEAST_GROUPS and not (has_trait and len(telling) > 1):
        return None
    if is_named:
        return True, evidence
    aliases = [name_words(other.name) for other in settled if other.value_count == column.value_count]
    if not has_trait and (any(map(FIXTURE_NAME.fullmatch, [words, *aliases])) or _is_crossing(column, telling)):
        return None
    return (False, evidence) if evidence >= ENOUGH_SETTLED and not are_copies else None


def _is_crossing(column: Attribute, factors: Sequence[Attribute]) -> bool:
    """Whether a column only names the combinations of some others, as an experiment's treatments do."""
    if len(factors) < 2 or column.value_count < NEARLY_CROSSED * math.prod(factor.value_count for factor in factors):
        return False
    return len(distinct([factor.codes for factor in factors], column.codes.shape)[0][0]) >= column.value_count


def _repeats_like_an_id(column: Attribute) -> bool:
    if column.kind not in ("words", "numbers") or column.doubt or column.reading.order:
        return False
    if column.numeric and (names_a_measure(column.name) or not _could_be_ids(column.numbers[~column.missing])):
        return False
    size = len(column.codes)
    if not LEAST_PEOPLE <= column.value_count <= (1 - LEAST_REPEATED) * (size - column.missing_count):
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
        other for other in others if len(repeats) >= LEAST_GROUPS and other.chance_of_match ** len(repeats) < UNLIKELY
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
