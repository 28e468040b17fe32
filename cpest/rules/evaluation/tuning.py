"""Choosing m and D: in hindsight as the paper does, and without looking at a rule's own test counts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize_scalar

from cpest.common import limits
from cpest.common import parameters as p
from cpest.common.arrays import Floats, Ints
from cpest.common.errors import InputError
from cpest.estimation.estimators import fit_of
from cpest.rules import priors
from cpest.rules.analysis import Analysis, TableNoise, analyse
from cpest.rules.evaluation.errors import error_of
from cpest.rules.readers.recognition import RuleSource
from cpest.rules.table import sample_rows

M_ESTIMATE, FINITE_DOMAIN = "m", "domain"  # The two estimators of the paper's Table 4.
M_GRID = np.r_[0, np.logspace(-1, 4, 26)]
MOST_RULES = 5_000  # A larger table is tuned on a seeded sample of this size.
OVERCONFIDENT = (
    "Marginal likelihood takes the training counts for a fair sample. If the rules were selected on those counts, "
    "as a learner's are, this m is too small and its intervals and significance are overconfident."
)


def _minimise(loss: Callable[[float], float], grid: Floats, losses: Floats | None = None) -> float:
    """Find the best point of a grid, and refine it between its neighbours."""
    if losses is None:
        losses = np.array([loss(point) for point in grid])
    best = int(np.argmin(losses))
    low, high = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    refined = minimize_scalar(loss, bounds=(low, high), method="bounded", options={"xatol": (high - low) / 1000})
    return float(refined.x if refined.fun < losses[best] else grid[best])


@dataclass(frozen=True)
class Tuning:
    """How the error on the judged rules depends on m and on D."""

    rules: Analysis

    @cached_property
    def _rows(self) -> Ints:
        judged = self.rules.judged
        return judged[sample_rows(len(judged), MOST_RULES)]

    @cached_property
    def _sample(self) -> Analysis:
        return self.rules.take(self._rows)

    @cached_property
    def _errors(self) -> Floats:
        """Squared errors, with a row for each m of M_GRID and a column for each rule."""
        estimates = self._sample.estimate_with(M_ESTIMATE, M_GRID[:, None]).value
        return (estimates - self._sample.target) ** 2

    @property
    def curve(self) -> Floats:
        """The mean squared error at each m of M_GRID."""
        return self._errors.mean(axis=1)

    @cached_property
    def hindsight_m(self) -> float:
        """The m with the least test error (Table 4)."""
        return _minimise(lambda m: error_of(self._sample, M_ESTIMATE, m), M_GRID, self.curve)

    @cached_property
    def cross_fitted_m(self) -> Floats:
        """For each rule, the m of the grid that is best for all the *other* rules."""
        if len(self._rows) < 2:
            raise InputError("Cross-fitting needs at least 2 rules with test counts or a truth.")
        of_all = self._errors.sum(axis=1)
        of_the_others = of_all[:, None] - self._errors
        m = np.full(len(self.rules), M_GRID[of_all.argmin()])
        m[self._rows] = M_GRID[of_the_others.argmin(axis=0)]
        return m

    @cached_property
    def hindsight_domain_size(self) -> float:
        """The D with the least test error (Table 4)."""
        total = self.rules.table.column("total").max()
        unseen = np.unique(np.ceil(total * np.logspace(-4, 3, 43)))

        def loss(size: float) -> float:
            return error_of(self._sample.assuming(domain_size=size), FINITE_DOMAIN)

        return float(np.round(_minimise(loss, np.minimum(total + unseen, limits.COUNT))))

    @cached_property
    def marginal_m(self) -> float:
        """The m under which the training counts are most probable. It needs no test counts."""
        sample = self.rules.take(sample_rows(len(self.rules), MOST_RULES))

        def negative_log_likelihood(m: float) -> float:
            fit, place = fit_of(sample.estimate_with(M_ESTIMATE, m))
            return float((fit.prior.log_integral() - fit.posterior.log_integral())[place].sum())

        return _minimise(negative_log_likelihood, M_GRID[1::3])


def choose_m(
    table: RuleSource,
    *,
    by: str = "cross-fit",
    prior: priors.Prior | None = None,
    noise: TableNoise = None,
    noise_model: str = "exact",
) -> float | Floats:
    """Choose the m of the m-estimate (equation 2) from a rule table.

    Parameters
    ----------
    table
        A rule table, or its file.
    by
        "cross-fit" chooses an m for each rule, on the other rules' test counts. "hindsight" chooses the one m with
        the least test error, which flatters it. "likelihood" needs no test counts, but is overconfident for rules
        that were selected on their training counts.
    prior, noise, noise_model
        As in `estimate_rules`.

    Returns
    -------
    float or ndarray
        A value for `m=` in `estimate_rules`, `evaluate_rules` and `calibrate_rules`.

    Examples
    --------
    >>> from cpest import data, estimate_rules, read_rules
    >>> table = read_rules(data.PROTEIN_RULES)
    >>> round(choose_m(table, by="hindsight"))
    41
    >>> len(estimate_rules(table, method="m", m=choose_m(table)))
    90
    """
    p.one_of("by", by, ["cross-fit", "hindsight", "likelihood"])
    rules = analyse(table, prior, noise=noise, noise_model=noise_model)
    tuning = Tuning(rules)
    if by == "likelihood":
        return tuning.marginal_m
    if not len(rules.judged):
        raise InputError(f"by='{by}' needs test_r and test_n, or truth; by='likelihood' does without.")
    return tuning.hindsight_m if by == "hindsight" else tuning.cross_fitted_m
