"""How many of some chosen rows will have the outcome. Their estimates come from one model, and so err together."""

import numpy as np
import scipy

from cpest.common.arrays import Floats
from cpest.estimation.beta import credible_interval, of_moments
from cpest.model.model import Model


def shared_variance(deviations: Floats, estimates: Floats, model: Model | None, least: bool) -> float:
    """The variance of the mean error of some rows' estimates, each of which has one of the standard `deviations`.

    It is largest if they all err the same way, as is assumed of a list's groups. A model's errors partly cancel: how
    well it does on the rows beyond a cut-off is known from the table's own rows there, by their held-out chances, to
    within a binomial error and the gap that those rows show.
    """
    together = float(deviations.mean() ** 2)
    if model is None:
        return together
    outcome, mean = model.training.outcome, estimates.mean()
    beyond = model.chances <= estimates.max() if least else model.chances >= estimates.min()
    weights = outcome.weights * beyond
    if not weights.any():
        return together
    examples = model.effective_size * weights.sum() / outcome.total
    gap = np.average(outcome.y - model.chances, weights=weights)
    return min(together, float(mean * (1 - mean) / examples + gap**2))


def count_range(estimates: Floats, shared: float, dependence: float = 0.0) -> tuple[float, float]:
    """The 95% range of the number with the outcome, from the beta-binomial distribution of its mean and variance.

    The variance is Σ p(1 − p) + n(n − 1)·shared, plus `dependence` for the rows that are of one person.

    >>> count_range(np.full(50, 0.5), 0.0), count_range(np.full(50, 0.5), 0.1**2)
    ((18.0, 32.0), (13.0, 37.0))
    """
    n, mean = len(estimates), estimates.mean(keepdims=True)
    spread = shared + (dependence / n - estimates.var()) / max(n - 1, 1)
    rate = of_moments(mean, np.maximum(spread, mean * (1 - mean) / (1000 * n)))
    reached = np.cumsum(scipy.stats.betabinom.pmf(np.arange(n + 1), n, rate.a, rate.b))
    lower, upper = np.searchsorted(reached / reached[-1], [0.025, 0.975])
    return float(lower), float(upper)


def rate_range(estimates: Floats, deviations: Floats, shared: float) -> tuple[float, float]:
    """The 95% range of the mean rate of some rows of trials."""
    variance = shared + np.square(deviations).mean(keepdims=True) / len(estimates)
    lower, upper = credible_interval(of_moments(estimates.mean(keepdims=True), variance))
    return float(lower[0]), float(upper[0])
