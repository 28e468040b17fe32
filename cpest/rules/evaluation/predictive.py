"""The posterior predictive chance that a rule's *test accuracy* lands within t of its estimate.

Significance is about the true probability, but Table 5 checks it on a finite test set. This is the promise that a
posterior really makes about that test set.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, betaln

from cpest.common.arrays import Bools, Floats, Ints
from cpest.estimation.estimators import fit_of
from cpest.estimation.posterior import Posterior
from cpest.rules.analysis import Analysis

WIDEST_SUM = 64  # A wider window of test counts is quicker to integrate than to add up.
WIDEST_INNER_SUM = 24  # Inside an integral, a wider one is quicker by the incomplete beta function.
MOST_SMOOTH = 200  # With more test examples, the chance of a hit changes sharply at the ends of the band.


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
        chance, width = np.zeros_like(p), (self.most - self.least)[rules]
        wide = width >= WIDEST_INNER_SUM
        window = self.take(rules[wide, None])
        chance[wide] = window._at_least(window.least, rate[wide]) - window._at_least(window.most + 1, rate[wide])

        narrow = np.flatnonzero(~wide)[np.argsort(-width[~wide])]
        chance[narrow] = self.take(rules[narrow])._summed(rate.T.take(narrow, axis=1)).T
        return chance

    def _summed(self, rate: Floats) -> Floats:
        """Add up each window's binomial terms, at a column of rates for each. The widest windows must come first."""
        right, wrong, width = self.least, self.size - self.least, self.most - self.least
        log_odds, chance = np.log(rate / (1 - rate)), np.zeros_like(rate)
        log_term = _log_ways(right, wrong) + right * log_odds + self.size * np.log(1 - rate)
        for step in range(int(width.max(initial=-1)) + 1):
            live = slice(np.count_nonzero(width >= step))
            if step:
                log_term[:, live] += log_odds[:, live] + np.log((wrong[live] - step + 1) / (right[live] + step))
            chance[:, live] += np.exp(log_term[:, live])
        return chance

    def chance_under_beta(self, a: Floats, b: Floats) -> Floats:
        """The beta-binomial chance of a hit, for test labels without noise."""
        lengths = np.maximum(self.most - self.least + 1, 0).astype(int)
        rule, step = np.nonzero(np.arange(lengths.max(initial=0)) < lengths[:, None])
        right = self.least[rule] + step
        wrong = self.size[rule] - right
        log_terms = _log_ways(right, wrong) + betaln(a[rule] + right, b[rule] + wrong) - betaln(a, b)[rule]
        return np.bincount(rule, np.exp(log_terms), len(a)).astype(float)

    def _at_least(self, right: Floats, rate: Floats) -> Floats:
        return np.select([right <= 0, right > self.size], [1, 0], betainc(right, self.size - right + 1, rate))


def _log_ways(right: Floats, wrong: Floats) -> Floats:
    """The logarithm of the binomial coefficient."""
    return np.asarray(-np.log1p(right + wrong) - betaln(right + 1, wrong + 1))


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
        steps = np.where(window.size[batch] > MOST_SMOOTH, [low[batch], high[batch]], np.nan)
        chance[batch] = quadrature.expectation(window.take(batch).chance_given, list(steps))
    return np.clip(chance, 0, 1)
