"""r, n and P(C) of parsed rules."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools
from cpest.common.errors import InputError, counted, listed
from cpest.rules.counting.conditions import Rule
from cpest.rules.counting.counted import Coverage
from cpest.tables.examples import Examples


def tally(coverage: Coverage) -> pd.DataFrame:
    """Count each rule's r, n, total and class_total."""
    counts = []
    for rule, rows in enumerate(coverage.covered_rows()):
        known, right = coverage.class_rows(rule)
        totals = np.count_nonzero(known & coverage.rows), np.count_nonzero(right & coverage.rows)
        counts.append([np.count_nonzero(right[rows]), len(rows), *totals])
    return pd.DataFrame(counts, columns=["r", "n", "total", "class_total"], dtype=float)


def held_out(size: int, share: float, seed: int) -> Bools:
    count = round(size * share)
    if not 0 < count < size:
        raise InputError(f"split = {share} leaves no rows on one side: the data has {counted(size, 'row')}.")
    return np.random.default_rng(seed).permutation(size) < count


def missing_notes(rules: Sequence[Rule], tables: Sequence[Examples]) -> list[str]:
    def gaps(columns: set[str]) -> list[str]:
        return sorted(name for name in columns if any(table[name].missing.any() for table in tables))

    notes = []
    if columns := gaps({condition.column for rule in rules for condition in rule.conditions}):
        notes.append(f"Values are missing in {listed(columns)}; a missing value satisfies no condition.")
    if columns := gaps({condition.column for rule in rules if not rule.itemset for condition in rule.outcome}):
        notes.append(f"Rows where the class {listed(columns)} is missing are not counted, in n or in N.")
    return notes
