"""Beta posteriors: made from a mean and a variance, and summed up as an estimate with its interval."""

import numpy as np

from cpest.common import parameters as p
from cpest.common.arrays import Floats
from cpest.estimation.posterior import LARGE, Posterior

EDGE = 1e-12  # No mean is nearer than this to 0 or 1.
LEAST_SHAPE = 0.05  # With a smaller a or b, nearly all the mass lies in a pole, far from the mean.


def of_moments(mean: Floats, variance: Floats) -> Posterior:
    """The beta distributions with these means and variances: a + b = mean·(1 − mean)/variance − 1."""
    mean = np.clip(mean, EDGE, 1 - EDGE)
    size = mean * (1 - mean) / np.maximum(variance, EDGE**3) - 1
    size = np.minimum(np.maximum(size, LEAST_SHAPE / np.minimum(mean, 1 - mean)), LARGE / 2)
    return Posterior.beta(mean * size, (1 - mean) * size)


def credible_interval(posterior: Posterior, level: float = p.LEVEL.default) -> tuple[Floats, Floats]:
    """The ends of an interval that holds `level` of each posterior, and its mean.

    Its tails are equal, unless the density is unbounded at the end nearer the mean. Then it reaches that end, since
    many rules are always right.
    """
    tail, mean = 1 - level, posterior.mean
    lower, upper = posterior.quantiles(tail / 2, 1 - tail / 2)
    pole_at_0, pole_at_1 = posterior.poles
    to_0, to_1 = np.flatnonzero(pole_at_0 & (mean <= 0.5)), np.flatnonzero(pole_at_1 & (mean > 0.5))
    lower[to_0], upper[to_0] = 0, posterior.take(to_0).quantiles(1 - tail)[0]
    lower[to_1], upper[to_1] = posterior.take(to_1).quantiles(tail)[0], 1
    return np.minimum(lower, mean), np.maximum(upper, mean)


def summary(posterior: Posterior, t: float = p.T.default) -> dict[str, Floats]:
    """The columns of an answer: its `estimate`, `lower` and `upper`, and the mass within t as its `significance`."""
    mean, (lower, upper) = posterior.mean, credible_interval(posterior)
    return {"estimate": mean, "lower": lower, "upper": upper, "significance": posterior.mass(mean - t, mean + t)}
