"""Holding a recount against the counts that the rules' file gives, and saying when and why they differ."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import compress

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Floats
from cpest.common.errors import counted, plain, quoted
from cpest.common.notes import Note
from cpest.conditions.condition import Condition, conditions_of
from cpest.conditions.terms import Guess
from cpest.conditions.values import count_examples
from cpest.rules.counting.counted import Coverage
from cpest.rules.readers import structure
from cpest.rules.readers.reading import Reading
from cpest.tables.data import DataTable

TOLERANCE = 0.011  # Tools print counts to two decimals.


@dataclass(frozen=True, eq=False)
class Comparison:
    """A file's own counts beside a recount on all the rows of a data table."""

    reading: Reading
    coverage: Coverage
    recount: pd.DataFrame

    @property
    def file_total(self) -> float:
        """N as the file gives it, or NaN."""
        table = self.reading.table
        if "total" in table:
            return float(table["total"].max())
        is_one_tree = structure.LEAF in table and table[structure.LEAF].str.startswith("tree1.").all()
        return float(table["n"].sum().round()) if is_one_tree else np.nan

    @property
    def is_same_size(self) -> bool:
        """Whether the file was counted on as many rows as the data has, with or without those that lack a class."""
        return self.file_total in (count_examples(self.coverage.data), self.recount["total"].max())

    @property
    def is_weighted(self) -> bool:
        return structure.is_marked(self.reading.table, structure.WEIGHTED)

    @property
    def agreement(self) -> Bools:
        """For each rule, whether r and n are the same."""
        table = self.reading.table
        agrees = (np.abs(table[["r", "n"]].to_numpy() - self.recount[["r", "n"]].to_numpy()) < TOLERANCE).all(axis=1)
        is_default = np.array([not rule.conditions for rule in self.coverage.parsed])
        shows_everything = (table["n"] == self.recount["total"]) & (table["r"] == self.recount["class_total"])
        return np.asarray(agrees | (is_default & shows_everything.to_numpy()))  # Orange's default rule does.

    def fits_better_than(self, other: "Comparison") -> bool:
        """Say whether the file's counts speak for this way of counting, ordered or not, and against the other."""
        is_better = self.agreement.sum() > other.agreement.sum()
        return bool(is_better and (self.is_same_size or self.agreement.all()))

    def notes(self) -> list[str]:
        """Say whether the counts agree. Weights are expected to differ from rows, so that is no warning."""
        differs = ~self.agreement
        if not differs.any():
            return ["The recount gives the file's own counts."]
        table, first = self.reading.table, int(differs.argmax())
        before, after = _r_of_n(table, first), _r_of_n(self.recount, first)
        difference = (
            f"The recount differs from the file's own counts for {differs.sum():,} of {counted(len(table), 'rule')}, "
            f"first for rule {first + 1}, {quoted(table['rule'].iloc[first])}: {after}, where the file has {before}."
        )
        return [Note(" ".join([difference, *self._reasons(differs)]), "recount", warns=not self.is_weighted)]

    def _reasons(self, differs: Bools) -> list[str]:
        reading, data = self.reading, self.coverage.data
        if self.is_weighted:
            return ["The file's counts are weights, and the recount is of rows."]
        if not self.is_same_size and not np.isnan(self.file_total):
            return [
                f"The file's counts are from {plain(self.file_total)} examples, and the data has "
                f"{plain(count_examples(data))}: either this is other data, or the examples had weights."
            ]
        gaps = np.abs(reading.table[["r", "n"]].to_numpy() - self.recount[["r", "n"]].to_numpy()).max(axis=1)
        is_explained = gaps < self._moved_by_rounding() + TOLERANCE
        reasons = []
        if is_explained[differs].any():
            advice = reading.format.rounding
            reasons.append(f"A rounded threshold moves the rows that lie close to it. {advice}".strip())
        if is_explained[differs].all():
            return reasons

        rules = list(compress(self.coverage.parsed, differs & ~is_explained))
        if self.coverage.order is not None:  # A rule's count depends on all the rules before it.
            rules = list(self.coverage.parsed)
        columns = {part.column for part in [*conditions_of(rules), *(part for rule in rules for part in rule.outcome)]}
        others = []
        if structure.TAKES_MISSING not in reading.table and any(data[name].missing_count for name in columns):
            others.append("Tools differ in how they count a row with a missing value; many send it down a branch.")
        if reading.own_way and self.coverage.order is None:
            others.append(reading.own_way)
        if not others or np.isnan(self.file_total):
            others.append("The rules may have been learnt on other rows than these, or on a sample, or with weights.")
        return reasons + others

    def _moved_by_rounding(self) -> Floats:
        """For each rule, the most examples that the rounding of thresholds can have put in or out."""
        coverage = self.coverage
        slack = cache(lambda condition: _rounding_slack(condition, coverage.data))

        def covered(sign: int) -> Floats:
            @cache
            def moved(condition: Condition) -> Condition:
                below, above = (slack(condition) * (-sign if condition.negated else sign)).tolist()
                return condition._replace(low=condition.low - below, high=condition.high + above)

            rules = [rule._replace(conditions=tuple(map(moved, rule.conditions))) for rule in coverage.parsed]
            return Coverage(rules, coverage.data, coverage.rows, None).tally()["n"].to_numpy()

        movable = covered(+1) - covered(-1)
        if coverage.order is not None:
            movable[coverage.order] = np.cumsum(movable[coverage.order])
        return movable


def rounding_matters(condition: Condition, data: DataTable) -> bool:
    """Say whether a value lies so close to a threshold that rounding may have put it on the wrong side."""
    return bool(_rounding_slack(condition, data).any())


def _rounding_slack(condition: Condition, data: DataTable) -> Floats:
    """Half the last digit of each end of a range, or 0 where no value lies that close.

    A threshold half way between 2.44 and 2.45 is printed as one of the two, so a value on it is in doubt too.
    """
    slack = np.zeros(2)
    if not condition.is_range or condition.float32:
        return slack
    for end, threshold in enumerate((condition.low, condition.high)):
        if not math.isfinite(threshold):
            continue
        last_digit = int(Decimal(plain(threshold)).normalize().as_tuple().exponent)
        if abs(threshold) < 1000:  # The zero of 30 is a digit, where those of 1.3e+03 are not.
            last_digit = min(last_digit, 0)
        half = 0.5001 * 10.0**last_digit
        distances = np.abs(data[condition.column].numbers - threshold)
        if (((distances > 0) | (last_digit < 0)) & (distances <= half)).any():
            slack[end] = half
    return slack


def outside_notes(conditions: Iterable[Condition], data: DataTable, is_typed: bool) -> list[str]:
    """Say where thresholds lie outside the data, so that every row is on one side of them."""
    thresholds = defaultdict(set)
    for condition in conditions:
        if math.isinf(condition.low) != math.isinf(condition.high):
            thresholds[condition.column].add(condition.high if math.isinf(condition.low) else condition.low)
    places = []
    for name in sorted(name for name in thresholds if data[name].holds_numbers):
        column = data[name]
        least, most = float(np.nanmin(column.numbers)), float(np.nanmax(column.numbers))
        if outside := sorted(threshold for threshold in thresholds[name] if not least <= threshold <= most):
            shown = ", ".join(map(column.show, outside[:3]))
            places.append(f"{shown} for {quoted(name)}, which runs from {column.show(least)} to {column.show(most)}")
    if not places:
        return []
    advice = "" if is_typed else " If the model was fitted on scaled values, count on those, or pass the pipeline."
    return [Note(f"Thresholds lie outside the data: {'; '.join(places[:3])}.{advice}", "thresholds", warns=True)]


def _r_of_n(table: pd.DataFrame, rule: int) -> str:
    r, n = table[["r", "n"]].iloc[rule].round(3)
    return f"{plain(r)} of {plain(n)}"


def confirm(guess: Guess, comparison: Comparison | None) -> str:
    """Give a guess's note if it may stand, and raise its refusal if not."""
    if comparison is not None and comparison.agreement.all():
        return guess.note
    is_refuted = comparison is not None and comparison.is_same_size and not comparison.is_weighted
    if is_refuted or not guess.is_plausible:
        raise guess.refusal
    return guess.note
