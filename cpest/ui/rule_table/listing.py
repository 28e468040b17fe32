"""What the page lists: the library's ranking of the rules, in the visitor's order, beside the paper's estimates."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cpest.common.arrays import Bools, Ints
from cpest.common.wording import number
from cpest.rules.analysis import Analysis
from cpest.rules.assessment.ranking import AssessedRules, Ranking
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


class Filters(NamedTuple):
    """The two least values refer to the paper's estimator."""

    only_class: str = ""
    least_estimate: float = 0
    least_significance: float = 0

    @property
    def use_paper(self) -> bool:
        return bool(self.least_estimate or self.least_significance)

    def passes(self, assessed: AssessedRules, paper: Analysis, method: str) -> Bools:
        passes = np.ones(len(assessed), dtype=bool)
        if self.only_class:
            passes &= assessed.classes == self.only_class
        if self.least_estimate:
            passes &= paper.estimate(method).value >= self.least_estimate
        if self.least_significance:
            passes &= paper.estimate(method).significance >= self.least_significance
        return passes


@dataclass(frozen=True, eq=False)
class Listing:
    """`paper` and `method` give the paper's estimates."""

    loaded: Loaded
    ranking: Ranking
    paper: Analysis
    method: str
    filters: Filters
    order: str

    @property
    def assessed(self) -> AssessedRules:
        return self.ranking.assessed

    def unfiltered(self) -> "Listing":
        """The listing of all the rules, with the shortlist drawn from all."""
        if self.ranking.passes.all():
            return self
        ranking = replace(self.ranking, passes=np.ones(len(self.paper), bool))
        return replace(self, ranking=ranking, filters=Filters())

    def is_assessed(self, rules: Ints) -> bool:
        """Whether any of these estimates allows for selection. From counts alone, they are plain `unit`'s."""
        return bool((self.assessed.assessment.basis[rules] != "counts").any())

    @cached_property
    def ordered(self) -> Ints:
        """The rules that pass, in the order asked for."""
        rows = np.flatnonzero(self.ranking.passes)
        if self.order == "chance":
            return self.ranking.best_first
        if self.order == "file":
            return rows
        keys = {
            "lower": lambda: self.assessed.interval(rows)[0],
            "lift": lambda: self.assessed.lift[rows],
            "n": lambda: self.paper.table.n[rows],
            "estimate": lambda: self.paper.estimate(self.method).value[rows],
            "significance": lambda: self.paper.estimate(self.method).significance[rows],
        }
        return rows[np.argsort(-np.nan_to_num(keys[self.order]()), kind="stable")]

    @cached_property
    def listed(self) -> Ints:
        """The rules that get a row of their own, in order."""
        return self.ordered[self.ranking.representative[self.ordered] == self.ordered]

    def prediction(self, rule: int) -> str:
        """A rule's class. The data adds its column, as in "churn = yes"."""
        name, counted = self.assessed.classes[rule], self.loaded.counted
        outcome = counted.parsed[rule].outcome if counted else ()
        if len(outcome) == 1 and outcome[0].column not in name:
            return f"{outcome[0].column} = {name}"
        return str(name)

    def counts(self, rule: int, right: str = "r", covered: str = "n") -> str:
        """Such as "18 of 20"; empty where the table lacks the count."""
        r, n = self.paper.table.column(right)[rule], self.paper.table.column(covered)[rule]
        return "" if np.isnan(r + n) else f"{number(r)} of {number(n)}"
