"""The posterior predictive chance that a rule's *test accuracy* lands within t of its estimate.

Significance is about the true probability, but Table 5 checks it on a finite test set. This is the promise that a
posterior really makes about that test set.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, betaln

from cpest.common.arrays import Bools, Floats, Ints
from cpest.rules.analysis import Analysis
from cpest.rules.estimation.estimators import fit_of
from cpest.rules.estimation.posterior import Posterior

WIDEST_SUM = 64  # A wider window of test counts is quicker to integrate than to add up.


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
        window = self.take(rules[:, None])
        rate = np.clip(window.psi + window.gain * p, 0, 1)

        def at_least(right: Floats) -> Floats:
            return np.select([right <= 0, right > window.size], [1, 0], betainc(right, window.size - right + 1, rate))

        return at_least(window.least) - at_least(window.most + 1)

    def chance_under_beta(self, a: Floats, b: Floats) -> Floats:
        """The beta-binomial chance of a hit, for test labels without noise."""
        chance = np.zeros(len(a))
        for step in range(int((self.most - self.least).max(initial=-1)) + 1):
            inside = self.least + step <= self.most
            right = self.least[inside] + step
            wrong = self.size[inside] - right
            log_ways = -np.log1p(right + wrong) - betaln(right + 1, wrong + 1)
            chance[inside] += np.exp(
                log_ways + betaln(a[inside] + right, b[inside] + wrong) - betaln(a[inside], b[inside])
            )
        return chance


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
