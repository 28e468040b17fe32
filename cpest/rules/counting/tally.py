"""r, n and P(C) of parsed rules."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cpest.common.errors import listed
from cpest.rules.counting.conditions import Rule
from cpest.rules.counting.counted import Coverage
from cpest.rules.readers.structure import class_column
from cpest.tables.data import DataTable


def tally(coverage: Coverage) -> pd.DataFrame:
    """Count each rule's r, n, total and class_total."""
    counts, totals = [], {}
    for place, (rule, rows) in enumerate(zip(coverage.parsed, coverage.covered_rows(), strict=True)):
        known, right = coverage.class_rows(place)
        outcome = rule.outcome, rule.itemset
        if outcome not in totals:
            totals[outcome] = np.count_nonzero(known & coverage.rows), np.count_nonzero(right & coverage.rows)
        counts.append([np.count_nonzero(right[rows]), len(rows), *totals[outcome]])
    return pd.DataFrame(counts, columns=["r", "n", "total", "class_total"], dtype=float)


def tally_by_class(coverage: Coverage) -> pd.DataFrame:
    """Count how many of each rule's rows are of each class that some rule predicts."""
    examples = {rule.label: place for place, rule in enumerate(coverage.parsed)}
    classes = np.column_stack([coverage.class_rows(place)[1] for place in examples.values()])
    counts = [classes[rows].sum(axis=0) for rows in coverage.covered_rows()]
    return pd.DataFrame(counts, columns=[class_column(label) for label in examples], dtype=float)


def data_notes(rules: Sequence[Rule], data: DataTable) -> list[str]:
    """Say how the table was read, what is doubtful in the columns that the rules use, and what is missing there."""
    conditions = dict.fromkeys(condition for rule in rules for condition in rule.conditions)
    outcomes = dict.fromkeys(condition for rule in rules for condition in rule.outcome)
    classes = {condition for rule in rules if not rule.itemset for condition in rule.outcome}

    def with_gaps(columns: set[str]) -> list[str]:
        return sorted(name for name in columns if data[name].missing.any())

    notes = []
    asked_for = {condition.column for condition in conditions if condition.missing}
    if columns := with_gaps({condition.column for condition in conditions} - asked_for):
        notes.append(f"Values are missing in {listed(columns)}; a missing value satisfies no condition.")
    if columns := with_gaps(asked_for):
        notes.append(
            f"Values are missing in {listed(columns)}; those rows are counted where a condition asks for them, or "
            "where a one-hot column is 0."
        )
    if columns := with_gaps({condition.column for condition in classes if not condition.missing}):
        notes.append(f"Rows where the class {listed(columns)} is missing are not counted, in n or in N.")
    if columns := with_gaps({condition.column for condition in outcomes if condition not in classes}):
        notes.append(f"An association rule counts a row where {listed(columns)} is missing as wrong.")
    return [*notes, *data.notes_on(condition.column for condition in [*conditions, *outcomes])]
