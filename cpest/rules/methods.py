"""The estimators. A new one is one more entry in METHODS."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cpest.common.arrays import Bools, Floats, ratio
from cpest.rules import noise

AT_PRIOR = 1e-9


@dataclass(frozen=True)
class Evidence:
    """All that an estimator may look at, with one entry per rule. The last four are for the finite domain."""

    exact: bool
    r: Floats
    n: Floats
    prior: Floats
    phi: Floats
    psi: Floats
    m: Floats
    domain_size: Floats
    total: Floats
    class_total: Floats
    cover: Floats

    @cached_property
    def p_hat(self) -> Floats:
        return noise.corrected_frequency(self.r, self.n, self.phi, self.psi)

    @cached_property
    def effective(self) -> tuple[Floats, Floats]:
        return noise.effective_counts(self.r, self.n, self.phi, self.psi)

    @property
    def counts(self) -> tuple[Floats, Floats]:
        """The counts that the noise model updates on."""
        return (self.r, self.n) if self.exact else self.effective

    @property
    def noisy(self) -> Bools:
        return self.phi + self.psi > 0


@dataclass(frozen=True)
class Method:
    """An estimator has either a prior of weight `n0`, or a `formula` and no posterior."""

    label: str
    summary: str
    n0: Callable[[Evidence], Floats] | None = None
    prior_mean: float | None = None  # P(C), unless this is set.
    formula: Callable[[Evidence], Floats] | None = None


def _k_hat(e: Evidence) -> Floats:
    gap = np.abs(e.p_hat - e.prior)
    k_hat = np.where(gap <= AT_PRIOR, np.inf, ratio(e.p_hat * (1 - e.p_hat), gap**2))
    certain = np.minimum(e.p_hat, 1 - e.p_hat) <= noise.BOUNDARY
    return np.where(e.effective[1] == 0, 1.0, np.where(certain & (gap > AT_PRIOR), 0.0, k_hat))


def unseen_rate(domain_size: Floats, total: Floats, prior: Floats, class_total: Floats) -> Floats:
    """w of equation 6: how common the class is among the examples outside the training set."""
    return np.clip((domain_size * prior - class_total) / (domain_size - total), 0, 1)


def _finite_domain(e: Evidence) -> Floats:
    covered = e.domain_size * e.cover
    return ratio((covered - e.n) * unseen_rate(e.domain_size, e.total, e.prior, e.class_total) + e.r, covered)


METHODS = {
    "frequency": Method("Frequency", "Training accuracy r/n, whatever the noise.", formula=lambda e: ratio(e.r, e.n)),
    "corrected": Method("Corrected frequency", "r/n with the noise taken out.", formula=lambda e: e.p_hat),
    "laplace": Method("Laplace", "A flat prior, blind to P(C).", n0=lambda e: np.full_like(e.n, 2), prior_mean=0.5),
    "unit": Method("Unit (n₀ = 1)", "P(C) counts as one example.", n0=lambda e: np.ones_like(e.n)),
    "sqrt": Method("Root (n₀ = √n)", "P(C) counts as √n examples.", n0=lambda e: np.sqrt(e.counts[1])),
    "m": Method("m-estimate", "P(C) counts as m examples.", n0=lambda e: e.m),
    "pseudo-bayes": Method("Pseudo-Bayes", "P(C) counts for more, the better the data agree with it.", n0=_k_hat),
    "domain": Method("Finite domain", "The rule's unseen examples are like any others.", formula=_finite_domain),
}
BAYESIAN = [name for name, method in METHODS.items() if method.n0]
LABELS = {name: method.label for name, method in METHODS.items()}
