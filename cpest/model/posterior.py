"""From the evidence on a set of rows to its posterior: Cussens' m-estimate, with the model's chance as the prior."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import betainc, betaln, expit, logit, logsumexp, softmax

from cpest.common.arrays import Floats, Ints, distinct, ratio
from cpest.common.errors import InputError, quoted
from cpest.estimation.beta import of_moments
from cpest.estimation.noise import denoise, rates
from cpest.estimation.posterior import Posterior
from cpest.model import constants


class Evidence(NamedTuple):
    """What a table says of the rate of recorded outcomes in each of some sets of rows. It does not depend on noise.

    A dispersion is 1/(m + 1): the variance of a beta prior of weight m, over μ(1 − μ).
    """

    r: Floats
    n: Floats
    size: Floats  # How many independent examples the n are worth.
    prior: Floats  # μ: the model's chance.
    prior_variance: Floats  # Of μ itself, since the model was fitted on finitely many rows.
    misfit: Floats  # The dispersion of the rate about μ, from what the model cannot express.
    siblings: Floats  # The dispersion that a column with many values adds.
    base_rate: Floats  # Of the whole table,
    explained: Floats  # and the model's R² there.

    def take(self, sets: Ints) -> "Evidence":
        return Evidence(*(column[sets] for column in self))

    def complement(self) -> "Evidence":
        """The evidence on the absence of the outcome."""
        return self._replace(r=self.n - self.r, prior=1 - self.prior, base_rate=1 - self.base_rate)


def posterior(evidence: Evidence, phi: Floats | float = 0.0, psi: Floats | float = 0.0) -> Posterior:
    """The posterior of each set's true probability, as the beta distribution of its mean and variance.

    The prior is a mixture of beta distributions about the model's chance, weighed by how well each explains r and n.
    Its widest part is the guard, of weight 1. So where the counts refute the model they have the last word, and the
    answer comes close to `unit`'s. That is likeliest where the outcome follows from the columns, as in a game.

    References
    ----------
    J. Cussens, "Bayes and pseudo-Bayes estimates of conditional probabilities and their reliability", ECML, 1993.
    H. Schmidli and others, "Robust meta-analytic-predictive priors in clinical trials with historical control
    information", Biometrics 70, 2014.
    """
    phi, psi = (np.broadcast_to(np.asarray(rate, float), evidence.n.shape) for rate in (phi, psi))
    r = ratio(evidence.r, evidence.n) * evidence.size
    log_likelihood, mean, variance = _m_estimates(evidence, r)
    mean, variance = _without_noise(mean, variance, phi, psi)

    # Noise hides some of what the columns explain.
    rate = evidence.base_rate
    explained = ratio(evidence.explained * rate * (1 - rate), (rate - psi) * (1 - phi - rate)).clip(0, 1)
    scale, power = constants.GUARD
    chance = (1e-4 + 0.01 * (evidence.siblings > 0) + scale * explained**power) * np.minimum(evidence.size, 1)
    guard_likelihood, guard_mean, guard_variance = _guard(evidence, r, phi, psi)
    weight = expit(logit(chance) + guard_likelihood - log_likelihood)
    between = weight * (1 - weight) * (guard_mean - mean) ** 2
    mean, variance = mean + weight * (guard_mean - mean), variance + weight * (guard_variance - variance) + between
    # The more the columns explain, the more of a count's luck lies in which rows there are, which no model corrects.
    variance = np.minimum(
        variance * (1 + constants.SELECTION * explained**2), np.maximum(variance, mean * (1 - mean) / 2)
    )
    return of_moments(mean, variance)


def _m_estimates(evidence: Evidence, r: Floats) -> tuple[Floats, Floats, Floats]:
    """The log likelihood of the counts, and the recorded rate's mean and variance, under a mixture over m.

    Each part's mean is (r + mμ)/(n + m), Cussens' equation 2. Its variance gains that of μ, as far as μ is relied on.
    """
    n, prior = evidence.size, evidence.prior
    multiples, chances = np.array([*constants.MISFIT_CHANCES.items()]).T[:, :, None]
    dispersions = multiples * evidence.misfit + np.cbrt(multiples) * constants.SIBLING_WIDENING * evidence.siblings
    m = 1 / np.clip(dispersions, 1e-9, 0.5) - 1
    a, b = m * prior, m * (1 - prior)
    log_weights = np.log(chances) + betaln(a + r, b + n - r) - betaln(a, b)
    weights, means = softmax(log_weights, axis=0), (r + a) / (n + m)
    mean = (weights * means).sum(axis=0)

    prior_variance = np.minimum(evidence.prior_variance, constants.PRIOR_CAP * prior * (1 - prior) / np.maximum(n, 1))
    variances = means * (1 - means) / (n + m + 1) + (1 - (n / (n + m)) ** 2) * prior_variance + (means - mean) ** 2
    return logsumexp(log_weights, axis=0), mean, (weights * variances).sum(axis=0)


def _guard(evidence: Evidence, r: Floats, phi: Floats, psi: Floats) -> tuple[Floats, Floats, Floats]:
    """The log likelihood, mean and variance under a prior of weight 1, whose mean is the model's to a tenth."""
    a = np.round(denoise(evidence.prior, phi, psi).clip(0, 1), 1) * 0.9 + 0.05
    (a, r, n, phi, psi), place = distinct([a, r, evidence.size, phi, psi], r.shape)
    clean = phi + psi == 0
    shapes = a + r * clean, 1 - a + (n - r) * clean
    guard = Posterior(*shapes, r * ~clean, n * ~clean, phi, psi, np.full(len(a), True), np.full(len(a), np.nan))
    return (guard.log_integral() - betaln(a, 1 - a))[place], guard.mean[place], guard.variance[place]


def _without_noise(mean: Floats, variance: Floats, phi: Floats, psi: Floats) -> tuple[Floats, Floats]:
    """From the moments of the recorded rate u to those of p = (u − ψ)/(1 − φ − ψ), Cussens' equation 7.

    Only ψ ≤ u ≤ 1 − φ is possible, so its beta distribution is cut off there. One that lies far outside is first
    moved to three standard deviations from the nearer end.
    """
    noisy = phi + psi > 0
    recorded, phi, psi = of_moments(mean[noisy], variance[noisy]), phi[noisy], psi[noisy]
    size = recorded.a + recorded.b
    low, high = psi - 3 * np.sqrt(psi * (1 - psi) / size), 1 - phi + 3 * np.sqrt(phi * (1 - phi) / size)
    centre = np.clip(recorded.mean, low, high)
    a, b = centre * size, (1 - centre) * size
    inside, first, second = (betainc(a + power, b, 1 - phi) - betainc(a + power, b, psi) for power in range(3))
    first, second = centre * first / inside, centre * (a + 1) / (size + 1) * second / inside
    mean, variance = mean.copy(), variance.copy()
    mean[noisy], variance[noisy] = denoise(first, phi, psi), (second - first**2) / (1 - phi - psi) ** 2
    return mean, variance


def noise_rates(noise: Any) -> tuple[float, float]:
    """(φ, ψ) from one η, from the pair, or from None."""
    phi, psi = rates(0.0 if noise is None else noise)
    if phi.ndim:
        raise InputError(f"noise = {quoted(noise)} must be one η, or the pair (φ, ψ).")
    return float(phi), float(psi)
