"""The rows of a table that belong together: those of one person, and copies."""

import numpy as np
import pandas as pd

from cpest.common.arrays import Ints
from cpest.common.notes import Note
from cpest.tables.attribute import Attribute
from cpest.tables.data import DataTable
from cpest.tables.owners import LEAST_GROUPS, LEAST_REPEATED

LEAST_DISTINCT = 0.2  # A table with a smaller share of distinct rows has few possible rows, not copies.
BEYOND_CHANCE = 10


def groups_of(table: DataTable) -> Ints | None:
    """Each row's group: the one that `groups` names, or else its copies, if the table has more than chance explains."""
    if table.groups is not None or table.options.groups is False or _has_counts(table):
        return table.groups
    return _copies(_columns(table))


def dependence_notes(table: DataTable) -> list[Note]:
    """Warn if more rows are identical than chance explains, unless a column says whose row each is."""
    if table.groups is not None or (copies := groups_of(table)) is None:
        return []
    text = (
        f"{table.size - len(np.unique(copies)):,} of the {table.size:,} rows are identical to an earlier row, but "
        "for any column that never repeats. That is more than chance explains, so copies are kept together and "
        "add no certainty. If a column says whose row each is, name it as groups instead."
    )
    return [Note(text, "groups", warns=True)]


def _has_counts(table: DataTable) -> bool:
    """Whether a column of counts says, or said before the table was expanded, that identical rows are all examples."""
    return table.weights is not None or len(np.unique(table.rows)) < table.size


def _columns(table: DataTable) -> list[Attribute]:
    """The columns that can be read and that vary."""
    return [column.merged() for column in table.readable(table.names) if len(column.missing) > 1]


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

    pairs, matches = _pairs(hashes), np.array([column.chance_of_match for column in columns])
    near = np.array([_pairs(hashes - salt[column.codes]) - pairs for column, salt in zip(columns, salts, strict=True)])
    if_independent = len(codes) ** 2 / 2 * matches.prod()
    expected = max((near * matches / (1 - matches)).max(), BEYOND_CHANCE * if_independent, 1)
    return codes if pairs > BEYOND_CHANCE * expected else None


def _pairs(hashes: np.ndarray) -> int:
    """The number of pairs of equal hashes."""
    sizes = np.bincount(pd.factorize(hashes)[0])
    return int(sizes @ (sizes - 1)) // 2
