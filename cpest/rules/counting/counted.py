"""Which rows a rule covers, and the result of counting."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

import numpy as np
import pandas as pd
from scipy import sparse

from cpest.common.arrays import Bools, Ints
from cpest.conditions.condition import ENDS, Condition, Rule, conditions_of, known_rows, meets
from cpest.conditions.values import count_examples
from cpest.rules.readers.files import RuleSet
from cpest.rules.readers.structure import class_column
from cpest.tables.data import DataTable


@dataclass(frozen=True, eq=False)
class Coverage:
    """Parsed rules laid over some rows of a data table."""

    parsed: Sequence[Rule]
    data: DataTable
    rows: Bools
    order: Ints | None  # For an ordered list, the rules in the order in which they are tried.
    _classes: dict[tuple[tuple[Condition, ...], bool], tuple[Bools, Bools]] = field(default_factory=dict)
    _numbers: dict[tuple[str, bool], np.ndarray] = field(default_factory=dict)

    @cached_property
    def conditions(self) -> list[Condition]:
        return conditions_of(self.parsed)

    def class_rows(self, rule: int) -> tuple[Bools, Bools]:
        """Mark the rows whose class is known, and those that are of a rule's class. Both span the whole table."""
        outcome, itemset = self.parsed[rule].outcome, self.parsed[rule].itemset
        if (marks := self._classes.get((outcome, itemset))) is None:
            known = known_rows(self.data, () if itemset else outcome)
            marks = self._classes[outcome, itemset] = known, meets(self.data, outcome) & known
        return marks

    def covered_rows(self) -> Iterator[Ints]:
        """Yield, for each rule, the numbers of the rows that its n counts."""
        class_columns = {condition.column for rule in self.parsed for condition in rule.outcome}
        has_gaps = any(self.data[name].missing.any() or self.data[name].reading.non_answers for name in class_columns)
        for rule, rows in enumerate(self._satisfying(self.parsed)):
            if self.order is not None:
                rows = rows[self._first_rule[rows] == rule]
            yield rows[self.class_rows(rule)[0][rows]] if has_gaps else rows

    def tally(self) -> pd.DataFrame:
        """Count each rule's r, n, total and class_total. A row counts as often as `data.weights` says."""
        counts, totals = [], {}
        for rule, rows in enumerate(self.covered_rows()):
            known, right = self.class_rows(rule)
            if id(right) not in totals:
                totals[id(right)] = [count_examples(self.data, marked & self.rows) for marked in (known, right)]
            counts.append((self._size(rows[right[rows]]), self._size(rows), *totals[id(right)]))
        return pd.DataFrame(counts, columns=["r", "n", "total", "class_total"], dtype=float)

    def tally_by_class(self) -> pd.DataFrame:
        """Count how many of each rule's examples are of each class that some rule predicts."""
        examples = {rule.label: place for place, rule in enumerate(self.parsed)}
        classes = [self.class_rows(place)[1] for place in examples.values()]
        counts = [[self._size(rows[right[rows]]) for right in classes] for rows in self.covered_rows()]
        return pd.DataFrame(counts, columns=[class_column(label) for label in examples], dtype=float)

    def _size(self, rows: Ints) -> float:
        return len(rows) if self.data.weights is None else float(self.data.weights[rows].sum())

    @cached_property
    def _first_rule(self) -> Ints:
        """The first rule of the list that each row satisfies, or -1."""
        order = [] if self.order is None else self.order.tolist()
        first = np.full(self.data.size, -1)
        for rule, rows in zip(order, self._satisfying([self.parsed[rule] for rule in order]), strict=True):
            first[rows[first[rows] < 0]] = rule
        return first

    def _satisfying(self, rules: Sequence[Rule]) -> Iterator[Ints]:
        """Yield the rows that satisfy each rule. Neighbouring leaves share most conditions, which are tested once."""
        tested: list[Condition] = []
        left: list[Ints] = [np.flatnonzero(self.rows)]  # The rows that are left after 0, 1, 2, … of those.
        for rule in rules:
            shared = len(list(takewhile(bool, map(operator.is_, tested, rule.conditions))))
            del tested[shared:], left[shared + 1 :]
            for condition in rule.conditions[shared:]:
                tested.append(condition)
                left.append(self._select(condition, left[-1]))
            yield left[-1]

    def _select(self, condition: Condition, rows: Ints) -> Ints:
        """Keep the rows that satisfy a condition. A threshold, of which a forest has very many, is one comparison."""
        is_upper, key = condition.low == -np.inf, (condition.column, condition.float32)
        threshold = condition.high if is_upper else condition.low
        is_special = condition.negated or condition.missing or condition.literal
        if is_special or is_upper == (condition.high == np.inf) or abs(threshold) > 1e38:
            return condition.select(self.data[condition.column], rows)
        if key not in self._numbers:
            column = self.data[condition.column]
            with np.errstate(over="ignore"):
                self._numbers[key] = column.numbers.astype(np.float32 if condition.float32 else float)[column.codes]
        return rows.compress(ENDS[condition.ends[is_upper]](self._numbers[key][rows], float(threshold)))


@dataclass(frozen=True, eq=False)
class Counted:
    """Rules with their counts on a data table, and the rows behind those counts."""

    rules: RuleSet
    coverage: Coverage
    typed: bool = False  # Whether a person wrote the rules, with numbers as the data has them.

    @property
    def parsed(self) -> Sequence[Rule]:
        """Each rule's conditions and class, in the order of the table."""
        return self.coverage.parsed

    @property
    def data(self) -> DataTable:
        return self.coverage.data

    @cached_property
    def cover(self) -> sparse.csr_array:
        """The covered rows as a Boolean matrix of rules × rows."""
        rows = [numbers.astype(np.int32) for numbers in self.coverage.covered_rows()]
        starts = np.cumsum([0, *map(len, rows)])
        shape = (len(rows), self.data.size)
        return sparse.csr_array((np.ones(starts[-1], bool), np.concatenate(rows), starts), shape=shape)
