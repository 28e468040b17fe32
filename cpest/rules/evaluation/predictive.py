"""The posterior predictive chance that a rule's *test accuracy* lands within t of its estimate.

Significance is about the true probability, but Table 5 checks it on a finite test set. This is the promise that a
posterior really makes about that test set.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, betaln

from cpest.common.arrays import Bools, Floats, Ints
from cpest.rules.analysis import Analysis
from cpest.rules.estimation.estimators import fit_of
from cpest.rules.estimation.posterior import Posterior

WIDEST_SUM = 64  # A wider window of test counts is quicker to integrate than to add up.
WIDEST_INNER_SUM = 24  # Inside an integral, a wider one is quicker by the incomplete beta function.


@dataclass(frozen=True)
class Window:
    """For each rule, the values `least` to `most` of test_r, out of `size`, that count as a hit.

    A test example is recorded as right with the chance ψ + gain·p.
    """

    size: Floats
    least: Floats
    most: Floats
    psi: Floats
    gain: Floats

    def take(self, rules: Ints | Bools) -> "Window":
        return Window(self.size[rules], self.least[rules], self.most[rules], self.psi[rules], self.gain[rules])

    def chance_given(self, rules: Ints, p: Floats) -> Floats:
        """The binomial chance of a hit, at a row of true probabilities for each of the rules."""
        rate = np.clip(self.psi[rules, None] + self.gain[rules, None] * p, 1e-100, 1 - 1e-16)
        chance, wide = np.zeros(p.shape), (self.most - self.least)[rules] >= WIDEST_INNER_SUM

        window = self.take(rules[wide, None])
        chance[wide] = window._at_least(window.least, rate[wide]) - window._at_least(window.most + 1, rate[wide])

        narrow, log_rate, log_rest = np.flatnonzero(~wide), np.log(rate), np.log1p(-rate)
        for inside, right, wrong, log_ways in self.take(rules[narrow])._outcomes():
            rows = narrow[inside]
            chance[rows] += np.exp(
                log_ways[:, None] + right[:, None] * log_rate[rows] + wrong[:, None] * log_rest[rows]
            )
        return chance

    def chance_under_beta(self, a: Floats, b: Floats) -> Floats:
        """The beta-binomial chance of a hit, for test labels without noise."""
        chance, log_beta = np.zeros(len(a)), betaln(a, b)
        for inside, right, wrong, log_ways in self._outcomes():
            chance[inside] += np.exp(log_ways + betaln(a[inside] + right, b[inside] + wrong) - log_beta[inside])
        return chance

    def _at_least(self, right: Floats, rate: Floats) -> Floats:
        return np.select([right <= 0, right > self.size], [1, 0], betainc(right, self.size - right + 1, rate))

    def _outcomes(self) -> Iterator[tuple[Bools, Floats, Floats, Floats]]:
        """Step through the windows: those that go on, their counts of right and wrong, and log(size choose right)."""
        for step in range(int((self.most - self.least).max(initial=-1)) + 1):
            inside = self.least + step <= self.most
            right = self.least[inside] + step
            wrong = self.size[inside] - right
            yield inside, right, wrong, -np.log1p(right + wrong) - betaln(right + 1, wrong + 1)


def _window(rules: Analysis, low: Floats, high: Floats) -> Window:
    size = np.maximum(np.nan_to_num(rules.table.column("test_n")).round(), 1)
    phi, psi = rules.rates if rules.assumptions.noisy_test else np.zeros((2, len(rules)))
    gain = 1 - phi - psi
    least = np.maximum(np.ceil(size * (psi + gain * low) - 1e-9), 0)
    most = np.minimum(np.floor(size * (psi + gain * high) + 1e-9), size)
    return Window(size, least, most, psi, gain)


def predictive(rules: Analysis, method: str) -> Floats:
    """Integrate P(|test_r/test_n − estimate| ≤ t | p) over each rule's posterior.

    Where the target is the truth there is no sampling error, and the result is the significance.
    """
    result = rules.estimate(method)
    fit, place = fit_of(result)
    posterior: Posterior = fit.posterior.take(place)
    low, high = result.value - rules.assumptions.t, result.value + rules.assumptions.t
    window = _window(rules, low, high)
    chance = result.significance.copy()
    sampled = np.isnan(rules.table.column("truth"))

    certain = np.flatnonzero(sampled & ~np.isnan(posterior.atom))
    chance[certain] = window.chance_given(certain, posterior.atom[certain, None])[:, 0]

    summed = sampled & posterior.closed_form & (window.gain == 1) & (window.most - window.least < WIDEST_SUM)
    chance[summed] = window.take(summed).chance_under_beta(posterior.a[summed], posterior.b[summed])

    unreachable = sampled & posterior.smooth & (window.most < window.least)  # No test accuracy lies that close.
    chance[unreachable] = 0

    for batch, quadrature in posterior.quadratures(sampled & posterior.smooth & ~summed & ~unreachable):
        chance[batch] = quadrature.expectation(window.take(batch).chance_given, [low[batch], high[batch]])
    return np.clip(chance, 0, 1)
