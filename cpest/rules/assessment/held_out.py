"""The prior that a rule's test counts update. How much the training evidence deserves is learnt from other rules."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import betaln, softmax

from cpest.common.arrays import Floats, Ints, ratio
from cpest.estimation.noise import corrected_frequency
from cpest.rules.table import sample_rows

MOST_RULES = 5_000  # In a larger table, a seeded sample of this size judges the candidates.
M_VALUES = np.geomspace(1 / 16, 256, 10)
WEIGHTS = np.geomspace(1 / 8, 256, 11)
LEAST_WEIGHT = 0.01
NEGLIGIBLE = 1e-12
PULLS = (0.0, 0.1, 0.25, 0.5, 1.0)
SCALES = 2.0 ** np.arange(-4, 3)


class HeldOut(NamedTuple):
    """Each rule's test counts, 0 of 0 where it has none, and the noise in the test labels."""

    r: Floats
    n: Floats
    phi: Floats
    psi: Floats


class Candidate(NamedTuple):
    """A way to give rules a beta prior, as its mean and its weight a + b, and how credible it is beforehand."""

    priors: Callable[[Ints | slice], tuple[Floats, Floats]]
    log_credence: float


def from_counts(r: Floats, n: Floats, prior: Floats, phi: Floats, psi: Floats) -> list[Candidate]:
    """Priors about the m-estimate (2), of weight w·√(n + 1)/4, for a range of m and w.

    Under noise, r/n is corrected by (7), and each example counts for (1 − φ − ψ)².
    """
    frequency = corrected_frequency(r, n, phi, psi)
    n = n * (1 - phi - psi) ** 2

    right, size = n * frequency, np.sqrt(n + 1) / 4

    def priors(m: float, weight: float, rules: Ints | slice) -> tuple[Floats, Floats]:
        return (right[rules] + m * prior[rules]) / (n[rules] + m), weight * size[rules]

    return [
        Candidate(partial(priors, m, weight), _log_normal(m, 4) + _log_normal(weight, 8))
        for m in M_VALUES
        for weight in WEIGHTS
    ]


def from_posterior(a: Floats, b: Floats, prior: Floats) -> list[Candidate]:
    """Priors like Beta(a, b), with its weight scaled and its mean pulled towards P(C)."""

    mean, weight = a / (a + b), a + b

    def priors(pull: float, scale: float, rules: Ints | slice) -> tuple[Floats, Floats]:
        return (1 - pull) * mean[rules] + pull * prior[rules], scale * weight[rules]

    return [
        Candidate(partial(priors, pull, scale), -10 * pull + _log_normal(scale, 1, spread=0.7))
        for pull in PULLS
        for scale in SCALES
    ]


def _log_normal(value: float, median: float, spread: float = 1.4) -> float:
    return float(-((np.log(value / median) / spread) ** 2) / 2)


def cross_fitted_prior(candidates: Sequence[Candidate], test: HeldOut) -> tuple[Floats, Floats]:
    """Each rule's a and b: the beta distribution with the mean and variance of a mixture of the candidates.

    A candidate's share is its credence times the beta-binomial likelihood of the *other* rules' test counts.
    """
    tested = np.flatnonzero(test.n > 0)
    judges = tested[sample_rows(len(tested), MOST_RULES)]
    counts = HeldOut(*(column[judges] for column in test))
    fits = np.array([_log_likelihood(*candidate.priors(judges), counts) for candidate in candidates])
    totals = np.sum(fits, axis=1) + [candidate.log_credence for candidate in candidates]
    shares, judges_shares = softmax(totals), softmax(totals[:, None] - fits, axis=0)

    mixed_mean, mixed_square, within = np.zeros((3, len(test.n)))
    for candidate, common_share, own_shares in zip(candidates, shares, judges_shares, strict=True):
        if own_shares.max(initial=common_share) < NEGLIGIBLE:
            continue
        share = np.full(len(test.n), common_share)
        share[judges] = own_shares
        mean, weight = candidate.priors(slice(None))
        mixed_mean += share * mean
        mixed_square += share * mean**2
        within += share * mean * (1 - mean) / (weight + 1)
    variance = within + np.maximum(mixed_square - mixed_mean**2, 0)
    mean = _inside(mixed_mean)
    weight = np.maximum(ratio(mean * (1 - mean), variance) - 1, LEAST_WEIGHT)
    return weight * mean, weight * (1 - mean)


def _log_likelihood(mean: Floats, weight: Floats, test: HeldOut) -> Floats:
    """Beta-binomial, up to a constant. Under noise, the recorded rate is given the beta of its mean and variance."""
    mean, kept = _inside(mean), 1 - test.phi - test.psi
    recorded = test.psi + kept * mean
    weight = (weight + 1) * recorded * (1 - recorded) / (kept**2 * mean * (1 - mean)) - 1
    a, b = weight * recorded, weight * (1 - recorded)
    return np.asarray(betaln(a + test.r, b + test.n - test.r) - betaln(a, b))


def _inside(mean: Floats) -> Floats:
    return np.clip(mean, 1e-12, 1 - 1e-12)
