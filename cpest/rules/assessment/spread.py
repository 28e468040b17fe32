"""A beta distribution about a rule's rate, as wide as the errors of such rates have been."""

from dataclasses import dataclass

import numpy as np

from cpest.common.arrays import Floats
from cpest.rules.estimation.noise import denoise


@dataclass(frozen=True)
class Spread:
    """What a rule of cover n is worth: `worth`·(n + `borrowed`) fresh examples.

    `margin` keeps the mean off 0 and 1, by margin/((n + borrowed)(1 − φ − ψ)) of the way to P(C).
    """

    worth: float
    borrowed: float
    margin: float

    def beta(self, rate: Floats, n: Floats, prior: Floats, phi: Floats, psi: Floats) -> tuple[Floats, Floats]:
        """The parameters a and b of the posterior of the true probability, given the rate of recorded labels.

        The mean θ is the rate corrected for noise (7). Noise also takes its share of the information, as in
        Winkler's n*/n (9), here at the recorded rate u = ψ + (1 − φ − ψ)θ:

            a + b = worth · (n + borrowed) · (1 − φ − ψ)² θ(1 − θ)/(u(1 − u))
        """
        size = n + self.borrowed
        kept = 1 - phi - psi
        margin = np.minimum(self.margin / (size * kept), 1)
        mean = np.clip(denoise(rate, phi, psi), margin * prior, 1 - margin * (1 - prior))
        mean = np.clip(mean, np.finfo(float).eps, 1 - np.finfo(float).eps)
        recorded = psi + kept * mean
        information = kept**2 * mean * (1 - mean) / (recorded * (1 - recorded))
        weight = self.worth * size * information
        return weight * mean, weight * (1 - mean)


DATA = Spread(worth=0.6, borrowed=12, margin=1.0)
TREE = Spread(worth=0.35, borrowed=12, margin=1.2)
