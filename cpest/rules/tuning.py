"""Choosing m and D: in hindsight as the paper does, and without looking at a rule's own test counts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar

from cpest.common import limits
from cpest.common import parameters as p
from cpest.common.arrays import Floats
from cpest.common.errors import InputError
from cpest.rules.estimators import fit_of
from cpest.rules.evaluation import error_of, mean_error
from cpest.rules.table import Rules, TableNoise

M_GRID = np.r_[0, np.logspace(-1, 4, 26)]
MOST_RULES = 5_000  # A larger table is tuned on a seeded sample of this size.
OVERCONFIDENT = (
    "Marginal likelihood takes the training counts for a fair sample. If the rules were selected on those counts, "
    "as a learner's are, this m is too small and its intervals and significance are overconfident."
)


def _least(loss: Callable[[float], float], grid: Floats, losses: Floats) -> float:
    """The minimum of a loss, refined between the neighbours of the best point of a grid."""
    best = int(np.argmin(losses))
    low, high = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    found = minimize_scalar(loss, bounds=(low, high), method="bounded", options={"xatol": (high - low) / 1000})
    return float(found.x if found.fun < losses[best] else grid[best])


@dataclass(frozen=True)
class Tuning:
    """How the error on the judged rules depends on m and on D."""

    rules: Rules

    @cached_property
    def _rows(self) -> np.ndarray:
        return self.rules.judged[self.rules.take(self.rules.judged).sample(MOST_RULES)]

    @cached_property
    def _sample(self) -> Rules:
        return self.rules.take(self._rows)

    @cached_property
    def _errors(self) -> Floats:
        return (self._sample.fit("m", M_GRID[:, None]).value - self._sample.target) ** 2

    @property
    def curve(self) -> Floats:
        """The mean squared error at each m of M_GRID."""
        return self._errors.mean(axis=1)

    @cached_property
    def hindsight_m(self) -> float:
        return _least(lambda m: error_of(self._sample, "m", m), M_GRID, self.curve)

    @cached_property
    def cross_fitted_m(self) -> Floats:
        """For each rule, the m of the grid that is best for all the *other* rules."""
        if len(self._rows) < 2:
            raise InputError("Cross-fitting needs at least 2 rules with test counts or a truth.")
        total = self._errors.sum(axis=1)
        m = np.full(len(self.rules), M_GRID[total.argmin()])
        m[self._rows] = M_GRID[(total[:, None] - self._errors).argmin(axis=0)]
        return m

    @cached_property
    def hindsight_domain_size(self) -> float:
        sample, total = self._sample, self.rules.column("total").max()

        def loss(size: float) -> float:
            return mean_error(sample, sample.finite_domain(size).value)

        grid = np.minimum(total + np.unique(np.ceil(total * np.logspace(-4, 3, 43))), limits.COUNT)
        return float(np.round(_least(loss, grid, np.array([loss(size) for size in grid]))))

    @cached_property
    def marginal_m(self) -> float:
        """The m under which the training counts are most probable. It needs no test counts."""
        sample = self.rules.take(self.rules.sample(MOST_RULES))

        def loss(m: float) -> float:
            fit, place = fit_of(sample.fit("m", m))
            return float((fit.prior.log_integral() - fit.posterior.log_integral())[place].sum())

        grid = M_GRID[1::3]
        return _least(loss, grid, np.array([loss(m) for m in grid]))


def choose_m(
    table: pd.DataFrame, *, by: str = "cross-fit", noise: TableNoise = None, noise_model: str = "exact"
) -> float | Floats:
    """Choose the m of the m-estimate from a rule table.

    `cross-fit` returns an m for each rule, chosen on the other rules' test counts. `hindsight` returns the one m
    with the least test error, which flatters it. `likelihood` needs no test counts, but is overconfident for rules
    that were selected on their training counts.
    """
    p.one_of("by", by, ["cross-fit", "hindsight", "likelihood"])
    rules = Rules(table, noise, noise_model)
    if by == "likelihood":
        return Tuning(rules).marginal_m
    if not len(rules.judged):
        raise InputError(f"by='{by}' needs test_r and test_n, or truth; by='likelihood' does without.")
    return Tuning(rules).hindsight_m if by == "hindsight" else Tuning(rules).cross_fitted_m
