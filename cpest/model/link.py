"""From the stack's log odds to a chance, which wrong labels can keep off 0 and 1."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from cpest.common.arrays import Bools, Floats, Ints
from cpest.model.dependence import correlation_within, effective_size

CHI_SQUARED = 16.3  # The 0.1% point of the likelihood ratio test, with three degrees of freedom.


class Link(NamedTuple):
    """chance = floor + (1 − 2·floor)·expit(intercept + slope·log odds).

    Where the columns settle the outcome but for noise, the chances lie on two plateaus, which a plain logistic curve
    would blur.

    References
    ----------
    J. Copas, "Binary regression models for contaminated data", JRSS B 50, 1988.
    """

    floor: float = 0.0
    intercept: float = 0.0
    slope: float = 1.0

    def chance(self, log_odds: Floats) -> Floats:
        return np.asarray(self.floor + (1 - 2 * self.floor) * expit(self.intercept + self.slope * log_odds))

    def derivative(self, chance: Floats) -> Floats:
        """Of the chance by the log odds, where it has this value."""
        return np.asarray(self.slope * (chance - self.floor) * (1 - self.floor - chance) / (1 - 2 * self.floor))


def fit_link(log_odds: Floats, y: Bools, groups: Ints | None) -> Link:
    """Fit the curve to held-out log odds. The plain one stays unless this is clearly better, allowing for groups."""

    def loss(parameters: Floats) -> tuple[float, Floats]:
        floor, intercept, slope = parameters
        inner = expit(intercept + slope * log_odds)
        chance = np.clip(floor + (1 - 2 * floor) * inner, 1e-12, 1 - 1e-12)
        error = (chance - y) / (chance * (1 - chance))
        steepness = error * (1 - 2 * floor) * inner * (1 - inner)
        gradient = [error @ (1 - 2 * inner), steepness.sum(), steepness @ log_odds]
        return -float(np.log(np.where(y, chance, 1 - chance)).sum()), np.array(gradient)

    best = minimize(loss, [0.05, 0, 1.5], jac=True, method="L-BFGS-B", bounds=[(1e-4, 0.4), (-5, 5), (1, 5)])
    correlation = 0.0 if groups is None else correlation_within(y - expit(log_odds), groups)
    share = effective_size(np.arange(len(y)), None, groups, correlation) / len(y)
    return Link(*best.x) if 2 * (loss(np.array(Link()))[0] - best.fun) * share > CHI_SQUARED else Link()
