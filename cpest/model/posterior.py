"""From the evidence on a set of rows to its posterior: Cussens' m-estimate, with the model's chance as the prior."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import betainc, betaln, logsumexp, softmax, xlogy

from cpest.common.arrays import Floats, Ints, ratio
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
    r, n, rate = ratio(evidence.r, evidence.n) * evidence.size, evidence.size, evidence.base_rate
    # R² for the true outcome, of which noise hides some.
    explained = ratio(evidence.explained * rate * (1 - rate), (rate - psi) * (1 - phi - rate)).clip(0, 1)
    log_likelihood, mean, variance = _m_estimates(evidence, r, explained)
    mean, variance = _without_noise(mean, variance, phi, psi)

    scale, power, steepness = constants.EXACT
    prior, odds = denoise(evidence.prior, phi, psi).clip(0, 1), scale * explained**power
    always = xlogy(1, odds * prior**steepness) + xlogy(r, 1 - phi) + xlogy(n - r, phi)
    never = xlogy(1, odds * (1 - prior) ** steepness) + xlogy(r, psi) + xlogy(n - r, 1 - psi)
    between, always, never = softmax([log_likelihood, always, never], axis=0)
    overall = between * mean + always
    variance = between * (variance + (mean - overall) ** 2) + always * (1 - overall) ** 2 + never * overall**2
    return of_moments(overall, np.minimum(variance, overall * (1 - overall) / 2))


def _m_estimates(evidence: Evidence, r: Floats, explained: Floats) -> tuple[Floats, Floats, Floats]:
    """The log likelihood of the counts, and the recorded rate's mean and variance, under a mixture over m.

    Each part's mean is (r + mμ)/(n + m), Cussens' equation 2. Its variance gains that of μ, as far as μ is relied on.
    The more the columns explain, the more of a count's luck lies in which rows the table happens to hold. No model
    corrects that when a rule is picked for it, so the variance grows by (R²)².
    """
    n, prior, (scale, power) = evidence.size, evidence.prior, constants.GUARD
    multiples, chances = np.array([*constants.MISFIT_CHANCES.items()]).T[:, :, None]
    dispersions = multiples * evidence.misfit + np.cbrt(multiples) * constants.SIBLING_WIDENING * evidence.siblings
    m = np.vstack([1 / np.clip(dispersions, 1e-9, 0.5) - 1, np.ones(len(n))])
    chances = np.vstack([chances * np.ones(len(n)), 1e-4 + 0.01 * (evidence.siblings > 0) + scale * explained**power])
    a, b = m * prior, m * (1 - prior)
    log_weights = np.log(chances) + betaln(a + r, b + n - r) - betaln(a, b)
    weights, means = softmax(log_weights, axis=0), (r + a) / (n + m)
    mean = (weights * means).sum(axis=0)

    prior_variance = np.minimum(evidence.prior_variance, constants.PRIOR_CAP * prior * (1 - prior) / np.maximum(n, 1))
    variances = means * (1 - means) / (n + m + 1) + (1 - (n / (n + m)) ** 2) * prior_variance + (means - mean) ** 2
    variance = (weights * variances).sum(axis=0) * (1 + explained**2) + evidence.groups * mean * (1 - mean)
    return logsumexp(log_weights, axis=0), mean, variance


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
