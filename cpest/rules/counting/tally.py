"""r, n and P(C) of parsed rules."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools
from cpest.common.errors import InputError, counted, listed
from cpest.rules.counting.conditions import covered
from cpest.rules.counting.parser import Rule
from cpest.tables.examples import Examples


def tally(rules: Sequence[Rule], examples: Examples, rows: Bools, ordered: bool) -> pd.DataFrame:
    """r, n, total and class_total on these rows. In an ordered list a rule sees only what earlier rules left."""
    left, found = rows.copy(), []
    for rule in rules:
        known = rows.copy()
        for condition in () if rule.itemset else rule.outcome:
            known &= ~examples[condition.column].missing[examples[condition.column].codes]
        cover, right = covered(rule.conditions, examples) & left & known, covered(rule.outcome, examples) & known
        found.append([np.count_nonzero(each) for each in (cover & right, cover, known, right)])
        if ordered:
            left &= ~cover
    return pd.DataFrame(found, columns=["r", "n", "total", "class_total"], dtype=float)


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
