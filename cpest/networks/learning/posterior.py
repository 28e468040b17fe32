"""The posterior of a conditional probability, held as draws."""

from dataclasses import dataclass, field

import numpy as np

from cpest.common import parameters as p
from cpest.common.arrays import Floats

LEAST_BANDWIDTH = 1e-9


@dataclass(frozen=True, eq=False)
class PosteriorDraws:
    """Draws of P_θ(query | evidence), with the tables θ drawn given the data and the evidence.

    Attributes
    ----------
    draws : ndarray
        The draws for the state that was asked.
    mean : float
        The Bayes estimate: the closed form where there is one, and otherwise the mean of the draws.
    means : ndarray
        The Bayes estimate for every state of the query's variables.
    converged : bool
        False if the sampler's chains disagree. Exact draws always count as converged.
    notes : list of str
        Why the draws deserve less trust than usual.

    Examples
    --------
    >>> uniform = PosteriorDraws(np.linspace(0, 1, 1001), 0.5, np.array([0.5, 0.5]))
    >>> [round(end, 3) for end in uniform.interval(0.9)], round(uniform.significance(t=0.1), 2)
    ([0.05, 0.95], 0.2)
    """

    draws: Floats = field(repr=False)
    mean: float
    means: Floats = field(repr=False)
    converged: bool = True
    notes: list[str] = field(default_factory=list)

    def interval(self, level: float = p.LEVEL.default) -> tuple[float, float]:
        """Return the equal-tailed credible interval that holds `level` of the posterior."""
        tail = (1 - p.LEVEL.number(level)) / 2
        lower, upper = np.quantile(self.draws, [tail, 1 - tail])
        return float(lower), float(upper)

    def significance(self, t: float = p.T.default) -> float:
        """Return Cussens' significance (his section 7): the posterior mass in [mean − t, mean + t]."""
        return float((np.abs(self.draws - self.mean) <= p.T.number(t)).mean())

    def density(self, points: int = 200) -> tuple[Floats, Floats]:
        """Return x and y of a Gaussian kernel estimate of the density, with Silverman's bandwidth.

        The kernel is reflected at 0 and 1. The grid covers only the part of [0, 1] that has mass.
        """
        from scipy.ndimage import gaussian_filter1d

        lower_quartile, upper_quartile = np.quantile(self.draws, [0.25, 0.75])
        spread = min(self.draws.std(), (upper_quartile - lower_quartile) / 1.34)
        bandwidth = max(0.9 * spread * len(self.draws) ** -0.2, LEAST_BANDWIDTH)
        lowest, highest = max(self.draws.min() - 3 * bandwidth, 0), min(self.draws.max() + 3 * bandwidth, 1)
        heights, edges = np.histogram(self.draws, points, (lowest, highest), density=True)
        smoothed = gaussian_filter1d(heights, bandwidth / (edges[1] - edges[0]), mode="reflect")
        return np.linspace(lowest, highest, points), smoothed
