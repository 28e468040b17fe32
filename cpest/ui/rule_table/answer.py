"""The page's answer, as numbers: which rules pass the filters, which are shortlisted, and in what order they stand."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Floats, Ints
from cpest.rules.analysis import Analysis
from cpest.rules.assessment.combine import assess
from cpest.rules.assessment.evidence import Evidence
from cpest.rules.assessment.result import Assessment
from cpest.rules.assessment.shortlist import fold, shortlist
from cpest.rules.priors import classes_of
from cpest.ui.rule_table.loaded import Loaded

ORDERS = {
    "chance": "Most trusted first",
    "lower": "By lower bound",
    "lift": "By lift",
    "n": "By examples covered",
    "estimate": "By the paper's estimate",
    "significance": "By the paper's significance",
    "file": "In file order",
}
NOISE_STEPS = 5
MOST_NOISE = 0.49  # At η = ½ the labels say nothing.
MOST_REWORDED = 5_000  # Of a larger table, only the rules that are shown are made readable.
MOST_COVERED = 50_000_000  # Past this many pairs of a rule and a row, no rules are folded.
MOST_OVERLAPS = 500_000_000  # Folding compares the best rules until it has about this many shared rows to count.


@dataclass(frozen=True, eq=False)
class Assessed:
    """A table's rules, assessed under one set of assumptions."""

    loaded: Loaded
    evidence: Evidence
    base: Analysis

    @cached_property
    def assessment(self) -> Assessment:
        return assess(self.evidence, self.base)

    @property
    def most_noise(self) -> float | None:
        """The upper limit of the noise ceiling, if the data gives one."""
        ceiling = self.evidence.ceiling
        return None if ceiling is None else min(ceiling.shared.upper, MOST_NOISE)

    @cached_property
    def under_other_noise(self) -> list[Assessment]:
        """The assessments at several η, from 0 to the ceiling."""
        if self.most_noise is None:
            return []
        rates = np.linspace(0, self.most_noise, NOISE_STEPS)
        return [assess(self.evidence, self.base.assuming(noise=float(rate))) for rate in rates]

    @cached_property
    def classes(self) -> pd.Series:
        return classes_of(self.loaded.table)

    @cached_property
    def class_names(self) -> list[str]:
        return [name for name in self.classes.unique() if name]

    @cached_property
    def lift(self) -> Floats:
        """The assessed estimate over P(C)."""
        return self.assessment.estimate / self.base.prior

    def texts(self, rows: Ints) -> list[str]:
        """Some rules' texts, made easy to read. They are empty where the table has none."""
        if len(self.base) <= MOST_REWORDED:
            return [self.loaded.readable_texts[row] for row in rows]
        return self.loaded.reworded(rows)


class Question(NamedTuple):
    """What the visitor asks of the rules. The two least values refer to the paper's estimator."""

    threshold: float
    false_share: float
    only_class: str = ""
    least_estimate: float = 0
    least_significance: float = 0
    order: str = "chance"


@dataclass(frozen=True, eq=False)
class Answer:
    """`rules` and `method` give the paper's estimates, which stand beside the assessed ones."""

    assessed: Assessed
    rules: Analysis
    method: str
    question: Question

    @cached_property
    def passes(self) -> Bools:
        """Which rules pass the filters."""
        question, paper = self.question, self.rules.estimate(self.method)
        passes = np.ones(len(self.rules), dtype=bool)
        if question.only_class:
            passes &= (self.assessed.classes == question.only_class).to_numpy()
        if question.least_estimate:
            passes &= paper.value >= question.least_estimate
        if question.least_significance:
            passes &= paper.significance >= question.least_significance
        return passes

    @cached_property
    def chance(self) -> Floats:
        """Each rule's chance of being right more often than the threshold."""
        return self.assessed.assessment.probability_above(self.question.threshold)

    @cached_property
    def shortlisted(self) -> Bools:
        """The shortlist is drawn from the rules that pass, so that its share of false ones holds for what is shown."""
        return self._shortlist(self.chance)

    @cached_property
    def stays(self) -> Bools | None:
        """Which shortlisted rules are also listed at every η from 0 to the ceiling; None without a ceiling."""
        if self.assessed.most_noise is None:
            return None
        stays = self.shortlisted.copy()
        for assessment in self.assessed.under_other_noise:
            stays &= self._shortlist(assessment.probability_above(self.question.threshold))
        return stays

    def _shortlist(self, chance: Floats) -> Bools:
        return shortlist(np.where(self.passes, chance, np.nan), self.question.false_share)

    @cached_property
    def best_first(self) -> Ints:
        """The rules that pass: the shortlist, and then by chance. Among equals, the higher estimate comes first."""
        rows = np.flatnonzero(self.passes)
        chance, estimate = np.nan_to_num(self.chance[rows]).round(6), self.assessed.assessment.estimate[rows]
        return rows[np.lexsort((-estimate, -chance, ~self.shortlisted[rows]))]

    @cached_property
    def ordered(self) -> Ints:
        """The rules that pass, in the order asked for."""
        rows, order = np.flatnonzero(self.passes), self.question.order
        if order == "chance":
            return self.best_first
        if order == "file":
            return rows
        keys = {
            "lower": lambda: self.assessed.assessment.interval()[0],
            "lift": lambda: self.assessed.lift,
            "n": lambda: self.rules.table.n,
            "estimate": lambda: self.rules.estimate(self.method).value,
            "significance": lambda: self.rules.estimate(self.method).significance,
        }
        return rows[np.argsort(-np.nan_to_num(keys[order]()[rows]), kind="stable")]

    @cached_property
    def compared(self) -> Ints:
        """The rules that were compared for folding: all that pass, or of a very large table the best."""
        loaded, n = self.assessed.loaded, self.rules.table.n
        if loaded.counted is None or n.sum() > MOST_COVERED:
            return self.best_first[:0]
        overlaps = np.cumsum(n[self.best_first]) ** 2 / loaded.counted.data.size
        return self.best_first[overlaps <= MOST_OVERLAPS]

    @cached_property
    def representative(self) -> Ints:
        """For each rule, the best one that covers nearly the same rows, which may be itself."""
        counted = self.assessed.loaded.counted
        if counted is None or len(self.compared) < 2:
            return np.arange(len(self.rules))
        return fold(counted.cover, self.compared, self.assessed.classes.to_numpy())

    @cached_property
    def listed(self) -> Ints:
        """The rules that get a row of their own, in order."""
        return self.ordered[self.representative[self.ordered] == self.ordered]

    def folded_under(self, rule: int) -> Ints:
        """The other rules that this one stands for, the best first."""
        return self.compared[(self.representative[self.compared] == rule) & (self.compared != rule)]
