"""From the evidence on a set of rows to its posterior: Cussens' m-estimate, with the model's chance as the prior."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import betainc, betaln, softmax, xlogy

from cpest.common.arrays import Floats, Ints, ratio
from cpest.common.errors import InputError, quoted
from cpest.estimation.beta import of_moments
from cpest.estimation.noise import denoise, rates
from cpest.estimation.posterior import LARGE, Posterior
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
    groups: Floats  # That which groups add, and the matching rows do not lessen.
    base_rate: Floats  # Of the whole table,
    explained: Floats  # and the model's R² there.

    def take(self, sets: Ints) -> "Evidence":
        return Evidence(*(column[sets] for column in self))

    def complement(self) -> "Evidence":
        """The evidence on the absence of the outcome."""
        return self._replace(r=self.n - self.r, prior=1 - self.prior, base_rate=1 - self.base_rate)


def posterior(evidence: Evidence, phi: Floats | float = 0.0, psi: Floats | float = 0.0) -> Posterior:
    """The posterior of each set's true probability, as the beta distribution of its mean and variance.

    The prior is a mixture, whose parts are weighed by how well each explains r and n. Most are beta distributions
    about the model's chance. The widest of those is the guard, of weight 1: where the counts refute the model they
    have the last word, and the answer comes close to `unit`'s. Two more parts say that the set always has the outcome,
    or never. Both they and the guard are likeliest where the outcome follows from the columns, as in a game.

    References
    ----------
    J. Cussens, "Bayes and pseudo-Bayes estimates of conditional probabilities and their reliability", ECML, 1993.
    H. Schmidli and others, "Robust meta-analytic-predictive priors in clinical trials with historical control
    information", Biometrics 70, 2014.
    """
    phi, psi = (np.broadcast_to(np.asarray(rate, float), evidence.n.shape) for rate in (phi, psi))
    n, rate, kept = evidence.size, evidence.base_rate, 1 - phi - psi
    # A count further outside what noise allows than chance explains is taken at that distance.
    low, high = (end * n + side * 4 * np.sqrt(n * end * (1 - end)) for end, side in ((psi, -1), (1 - phi, 1)))
    r = np.clip(ratio(evidence.r, evidence.n) * n, low, high)
    prior = np.clip(evidence.prior, psi, 1 - phi)
    explained = ratio(evidence.explained * rate * (1 - rate), (rate - psi) * (1 - phi - rate)).clip(
        0, 1
    )  # Of the truth.
    log_weights, means, variances = _m_estimates(evidence._replace(prior=prior), r, explained, phi, psi)

    scale, power, steepness = constants.EXACT
    # Under noise R² is itself a rough figure, so it has less say.
    chance, odds = denoise(prior, phi, psi).clip(0, 1), scale * explained ** (power * kept**2)
    always = xlogy(1, odds * chance**steepness) + xlogy(r, 1 - phi) + xlogy(n - r, phi)
    never = xlogy(1, odds * (1 - chance) ** steepness) + xlogy(r, psi) + xlogy(n - r, 1 - psi)
    weights = softmax(np.vstack([log_weights, always, never]), axis=0)
    means = np.vstack([denoise(means, phi, psi), np.ones(len(n)), np.zeros(len(n))])
    mean = (weights * means).sum(axis=0)
    variance = (weights[:-2] * variances).sum(axis=0) / kept**2 + (weights * (means - mean) ** 2).sum(axis=0)
    # Where an exact rule is credible the beta keeps a pole there, so that its interval reaches that end.
    nearness, is_credible = np.minimum(mean, 1 - mean), np.where(mean > 0.5, weights[-2], weights[-1]) > 0.025
    variance = np.maximum(variance, is_credible * mean * (1 - mean) * nearness / (nearness + 0.99))
    return of_moments(mean, np.minimum(variance, mean * (1 - mean) / 2))


def _m_estimates(
    evidence: Evidence, r: Floats, explained: Floats, phi: Floats, psi: Floats
) -> tuple[Floats, Floats, Floats]:
    """For each m and each set: the log of its chance times its likelihood, and the recorded rate's mean and variance.

    The mean is (r + mμ)/(n + m), Cussens' equation 2. The variance gains that of μ, as far as μ is relied on. The more
    the columns explain, the more of a count's luck lies in which rows the table happens to hold. No model corrects
    that when a rule is picked for it, so the variance grows by (R²)².
    """
    n, prior, (scale, power) = evidence.size, evidence.prior, constants.GUARD
    multiples, chances = np.array([*constants.MISFIT_CHANCES.items()]).T[:, :, None]
    dispersions = multiples * evidence.misfit + np.cbrt(multiples) * constants.SIBLING_WIDENING * evidence.siblings
    m = np.vstack([1 / np.clip(dispersions, 1e-9, 0.5) - 1, np.ones(len(n))])
    guard = 1e-4 + constants.OUTLIERS * (evidence.siblings > 0) + scale * explained**power
    chances = np.vstack([chances * np.ones(len(n)), guard])
    a, b = m * prior, m * (1 - prior)
    log_weights = np.log(chances) + betaln(a + r, b + n - r) - betaln(a, b)

    means = (r + a) / (n + m)
    variances = means * (1 - means) / (n + m + 1) + (1 - (n / (n + m)) ** 2) * evidence.prior_variance
    variances = variances * (1 + explained**2) + evidence.groups * means * (1 - means)

    noisy = np.flatnonzero(phi + psi)
    low, high = psi[noisy], 1 - phi[noisy]
    inside, means[:, noisy], variances[:, noisy] = _cut_off(means[:, noisy], variances[:, noisy], low, high)
    before = betainc(a[:, noisy], b[:, noisy], high) - betainc(a[:, noisy], b[:, noisy], low)
    log_weights[:, noisy] += np.log(inside / before)
    return log_weights, means, variances


def _cut_off(mean: Floats, variance: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats, Floats]:
    """The mass, mean and variance of the part of a beta distribution that lies between two rates.

    Under noise only recorded rates from ψ to 1 − φ are possible.
    """
    size = np.clip(mean * (1 - mean) / variance - 1, 0.5, LARGE)
    a, b = mean * size, (1 - mean) * size
    inside, first, second = (betainc(a + power, b, high) - betainc(a + power, b, low) for power in range(3))
    inside = np.maximum(inside, 1e-12)
    first, second = np.clip(mean * first / inside, low, high), mean * (a + 1) / (size + 1) * second / inside
    return inside, first, np.clip(second - first**2, 0, variance)


def noise_rates(noise: Any) -> tuple[float, float]:
    """(φ, ψ) from one η, from the pair, or from None."""
    phi, psi = rates(0.0 if noise is None else noise)
    if phi.ndim:
        raise InputError(f"noise = {quoted(noise)} must be one η, or the pair (φ, ψ).")
    return float(phi), float(psi)
