"""Finding the column that says whose row it is."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from cpest.common.arrays import Ints, distinct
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
    sample = np.array(list(map(_codes, columns)))
    for place, (name, column) in enumerate(zip(names, columns, strict=True)):
        if sample[place].max() < LEAST_PEOPLE - 1 or (column.dtype.kind == "f" and (column % 1 > 0).any()):
            continue
        ascending = np.argsort(sample[place], kind="stable")
        codes = sample[place, ascending]
        pairs = np.flatnonzero((codes[1:] == codes[:-1]) & (codes[1:] >= 0))
        pairs = pairs[:: len(pairs) // SAMPLED_PAIRS + 1]
        ours, theirs = sample[:, ascending[pairs]], sample[:, ascending[pairs + 1]]
        agree = ((ours == theirs) | (ours < 0) | (theirs < 0)).all(axis=1)
        agree[place] = False
        if len(pairs) and (agree.any() or OWNER_NAME.fullmatch(name_words(name))):
            yield name, names[agree].tolist()


def _codes(cells: pd.Series) -> Ints:
    """A number for each different cell, and -1 for a missing one."""
    return pd.factorize(cells.mask(cells.str.lower().isin(MISSING_NUMBER_MARKS)) if is_text(cells) else cells)[0]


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
    rows = np.argsort(column.codes, kind="stable")
    rows = rows[~column.missing[column.codes[rows]]]
    return [other for other in map(Attribute.merged, columns) if _is_settled(other, rows, column.codes)]


def _is_settled(column: Attribute, rows: Ints, owners: Ints) -> bool:
    """Whether a column agrees beyond chance in the rows of one owner, which stand together. Gaps say nothing."""
    rows = rows[~column.missing[column.codes[rows]]]
    values = column.numbers[column.codes[rows]] if column.numeric else column.codes[rows]
    repeats = np.flatnonzero(owners[rows[1:]] == owners[rows[:-1]])
    if len(repeats) < LEAST_GROUPS or (values[repeats] != values[repeats + 1]).any():
        return False
    chance = np.square(np.bincount(column.codes[rows]) / len(rows)).sum()
    return bool(chance ** len(repeats) < UNLIKELY)


def _values_by_owner(other: Attribute, column: Attribute) -> Ints:
    """For each distinct cell of a column, the code of the value that it settles, or of a gap if it has only gaps."""
    rows = np.argsort(~other.missing[other.codes], kind="stable")  # The last one written stays.
    codes = np.zeros(len(column.missing), int)
    codes[column.codes[rows]] = other.codes[rows]
    return codes


def _restates(other: Attribute, column: Attribute) -> bool:
    """Whether a settled column only says the same again: as a label, a one-hot column, or a band of its numbers."""
    codes = _values_by_owner(other, column)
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
