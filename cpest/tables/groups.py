"""Finding the rows of a table that belong together: those of one person, and copies."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from cpest.common.arrays import Ints
from cpest.common.errors import InputError, quoted
from cpest.common.notes import Note
from cpest.tables.attribute import Attribute
from cpest.tables.data import DataTable

LEAST_GROUPS = 10
MANY_GROUPS = 30  # From here on, a column can be an ID whatever its name.
LEAST_REPEATED = 0.05  # The share of the rows that must repeat an ID, or an earlier row.
OFTEN_REPEATED = 0.2  # The share that an ID needs if its name does not tell.
MOST_COMPARED = 1000
UNLIKELY = 0.001
LEAST_DISTINCT = 0.2  # A table with a smaller share of distinct rows has few possible rows, not copies.
BEYOND_CHANCE = 10
OWNERS = (
    "id|nr|person|patient|subject|participant|respondent|student|pupil|customer|client|user|employee|"
    "household|family|village|district|school|clinic|hospital|firm|cluster"
)
ID_NAME = re.compile(rf"(?i:^({OWNERS})[\W_]?(id|no|nr|number|code)?$|[\W_]id$)|[a-z]I[Dd]$")


def groups_of(table: DataTable) -> Ints | None:
    """Each row's group: the one that `groups` names, or else its copies, if the table has more than chance explains."""
    if table.groups is not None or _has_counts(table):
        return table.groups
    return _copies(_columns(table))


def dependence_notes(table: DataTable) -> list[Note]:
    """Say where an ID repeats, and where more rows are identical than chance explains, unless `groups` is given."""
    if table.groups is not None:
        return []
    columns, notes = _columns(table), []
    if (owner := _repeating_id(columns)) is not None:
        text = (
            f"Column {quoted(owner.name)} looks like an ID that repeats: {owner.value_count:,} values in "
            f"{table.size:,} rows. If rows with the same value belong together, these results are too sure. "
            "Say that it tells whose row it is (the option groups) to allow for that."
        )
        notes.append(Note(text, "groups", ("groups", owner.name)))
    if not _has_counts(table) and (copies := _copies(columns)) is not None:
        text = (
            f"{table.size - len(np.unique(copies)):,} of the {table.size:,} rows are identical to an earlier row, but "
            "for any column that never repeats. That is more than chance explains, so copies are kept together and "
            "add no certainty. If a column says whose row each is, name it as groups instead."
        )
        notes.append(Note(text, "groups"))
    return notes


def _has_counts(table: DataTable) -> bool:
    """Whether a column of counts says, or said before the table was expanded, that identical rows are all examples."""
    return table.weights is not None or len(np.unique(table.rows)) < table.size


def _columns(table: DataTable) -> list[Attribute]:
    """The columns that can be read and that vary."""
    columns = []
    for name in table.names:
        with suppress(InputError):
            if len(table[name].missing) > 1:
                columns.append(table[name].merged())
    return columns


def _repeating_id(columns: list[Attribute]) -> Attribute | None:
    """The column most like an ID that repeats: by its name, then by how many other columns it settles."""
    best, best_score = None, (False, 0)
    for column in columns:
        repeated = 1 - column.value_count / max(len(column.codes) - column.missing_count, 1)
        if column.value_count < LEAST_GROUPS or repeated < LEAST_REPEATED or column.is_date or column.doubt:
            continue
        if column.numeric and (column.numbers[~column.missing] % 1).any():
            continue
        named = bool(ID_NAME.search(column.name))
        if not named and (column.value_count < MANY_GROUPS or repeated < OFTEN_REPEATED):
            continue
        in_runs = bool(np.count_nonzero(np.diff(column.codes)) < len(column.missing))
        settled = _settled_by(column, columns, by_size=column.numeric and not in_runs)
        is_id = named or column.is_identifier or settled >= (1 if in_runs else 2)
        if is_id and (best is None or (named, settled) > best_score):
            best, best_score = column, (named, settled)
    return best


def _settled_by(column: Attribute, columns: list[Attribute], by_size: bool) -> int:
    """Count the columns that never change while this one stays the same, as a person's sex and birthplace do.

    `by_size` leaves out those that follow this one's size, as an age group follows the age.
    """
    _, firsts, members = np.unique(column.codes, return_index=True, return_inverse=True)
    first = firsts[members]
    repeats = np.flatnonzero((first != np.arange(len(first))) & ~column.missing[column.codes])[:MOST_COMPARED]
    ascending = firsts[np.argsort(column.numbers[column.codes[firsts]])]
    settled = 0
    for other in columns:
        if other is column or (other.codes[repeats] != other.codes[first[repeats]]).any():
            continue
        follows = by_size and np.count_nonzero(np.diff(other.codes[ascending])) <= len(other.missing)
        if not follows and _chance_of_match(other) ** len(repeats) < UNLIKELY:
            settled += 1
    return settled


def _copies(columns: list[Attribute]) -> Ints | None:
    """Give the copies of a row one number, or return None if chance explains the identical rows. IDs are ignored.

    Chance does not explain it when every distinct row occurs a multiple of k times. Otherwise, the pairs of rows that
    differ in one column only say how many pairs should differ in none.
    """
    columns = [column for column in columns if len(column.missing) < len(column.codes)]
    if len(columns) < 2:
        return None
    rng = np.random.default_rng(0)
    salts = [rng.integers(2**63, size=len(column.missing), dtype=np.uint64) for column in columns]
    hashes = np.zeros(len(columns[0].codes), dtype=np.uint64)
    for column, salt in zip(columns, salts, strict=True):
        hashes += salt[column.codes]
    codes = pd.factorize(hashes)[0]
    sizes = np.bincount(codes)
    if not 2 * LEAST_GROUPS <= len(sizes) <= (1 - LEAST_REPEATED) * len(codes):
        return None
    if (times := np.gcd.reduce(sizes)) > 1:
        return np.asarray(np.argsort(np.argsort(codes, kind="stable")) // times)
    if len(sizes) < LEAST_DISTINCT * len(codes):
        return None

    pairs, matches = _pairs(hashes), np.array([_chance_of_match(column) for column in columns])
    near = np.array([_pairs(hashes - salt[column.codes]) - pairs for column, salt in zip(columns, salts, strict=True)])
    if_independent = len(codes) ** 2 / 2 * matches.prod()
    expected = max((near * matches / (1 - matches)).max(), BEYOND_CHANCE * if_independent, 1)
    return codes if pairs > BEYOND_CHANCE * expected else None


def _pairs(hashes: np.ndarray) -> int:
    """The number of pairs of equal hashes."""
    sizes = np.bincount(pd.factorize(hashes)[0])
    return int(sizes @ (sizes - 1)) // 2


def _chance_of_match(column: Attribute) -> float:
    """The chance that two rows drawn at random have the same value."""
    return float(np.square(np.bincount(column.codes) / len(column.codes)).sum())
