"""Beta posteriors for probabilities: from a mean and a variance, corrected for noise, and summed up in a table."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import betainc, betaincinv

from cpest.common.arrays import Floats
from cpest.common.errors import InputError, quoted
from cpest.estimation.noise import denoise, rates

EDGE = 1e-7  # No mean is nearer than this to 0 or 1,
LARGEST = 5e6  # and no a + b larger than this, past which SciPy's beta functions fail.
LEAST_SHAPE = 0.3  # Nor is a or b so small that the interval loses the mean.
TAIL = 0.025


class Belief(NamedTuple):
    """Beta(a, b), for each of several probabilities."""

    a: Floats
    b: Floats

    @classmethod
    def of_size(cls, mean: Floats, size: Floats) -> "Belief":
        """The beta distribution with this mean that is worth `size` examples."""
        mean = np.clip(mean, EDGE, 1 - EDGE)
        size = np.minimum(np.maximum(size, LEAST_SHAPE / np.minimum(mean, 1 - mean)), LARGEST)
        return cls(mean * size, (1 - mean) * size)

    @classmethod
    def of_moments(cls, mean: Floats, variance: Floats) -> "Belief":
        return cls.of_size(mean, mean * (1 - mean) / np.maximum(variance, EDGE**3) - 1)

    @property
    def mean(self) -> Floats:
        return self.a / (self.a + self.b)

    @property
    def variance(self) -> Floats:
        return self.mean * (1 - self.mean) / (self.a + self.b + 1)

    def without_noise(self, phi: float, psi: float) -> "Belief":
        """From the rate u of recorded outcomes to the true p = (u − ψ)/(1 − φ − ψ).

        Only ψ ≤ u ≤ 1 − φ is possible, so the moments are those of the belief cut off there. A belief that lies far
        outside is first moved to three standard deviations from the nearer end.
        """
        if phi + psi == 0:
            return self
        size = self.a + self.b
        low, high = psi - 3 * np.sqrt(psi * (1 - psi) / size), 1 - phi + 3 * np.sqrt(phi * (1 - phi) / size)
        a, b = Belief.of_size(np.clip(self.mean, low, high), size)
        kept, first, second = (betainc(a + power, b, 1 - phi) - betainc(a + power, b, psi) for power in range(3))
        mean = a / (a + b) * first / kept
        variance = a * (a + 1) / ((a + b) * (a + b + 1)) * second / kept - mean**2
        return Belief.of_moments(denoise(mean, np.array(phi), np.array(psi)), variance / (1 - phi - psi) ** 2)

    def interval(self) -> tuple[Floats, Floats]:
        """95%, with equal tails; but like an assessed rule's it reaches an end where the density is unbounded."""
        below = np.select([(self.a < 1) & (self.a < self.b), self.b < 1], [0, 2 * TAIL], TAIL)
        return betaincinv(self.a, self.b, below), betaincinv(self.a, self.b, np.minimum(below + 1 - 2 * TAIL, 1))

    def summary(self, t: float) -> dict[str, Floats]:
        """The estimate, its interval, and the mass within t of it."""
        lower, upper = self.interval()
        below, above = (betainc(self.a, self.b, np.clip(self.mean + step, 0, 1)) for step in (-t, t))
        return {"estimate": self.mean, "lower": lower, "upper": upper, "significance": above - below}


def noise_rates(noise: Any) -> tuple[float, float]:
    """(φ, ψ) from one η, from the pair, or from None."""
    phi, psi = rates(0.0 if noise is None else noise)
    if phi.ndim:
        raise InputError(f"noise = {quoted(noise)} must be one η, or the pair (φ, ψ).")
    return float(phi), float(psi)
