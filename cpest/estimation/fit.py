"""One estimator applied to a flat batch of rules: its prior, its posterior, and which edge case each rule is."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from cpest.common.arrays import Floats, Ints
from cpest.estimation import noise
from cpest.estimation.cases import NO_COVER_OR_POSTERIOR, NOTES, Case
from cpest.estimation.methods import EstimatorInput, Method
from cpest.estimation.posterior import Posterior

LEAST_WEIGHT = 1e-200  # A lighter prior gives the same results to every digit, as long as its mean is kept.
LEAST_SHAPE = 1e-280  # The least beta parameter whose reciprocal still leaves room to add.
# A posterior is piled up if this much of its mass lies this close to 0 or 1.
PILE_MASS, PILE_WIDTH = 0.25, 1e-6


class Fit:
    """The results of one estimator, with an entry for each rule. Each is computed when it is first asked for."""

    def __init__(self, method: Method, evidence: EstimatorInput, t: Floats) -> None:
        self.method, self.evidence, self.t = method, evidence, t
        self.n0 = method.n0(evidence) if method.n0 else np.full_like(evidence.n, np.nan)
        self.prior_mean = evidence.prior if method.prior_mean is None else np.full_like(evidence.n, method.prior_mean)
        self.case = self._cases()

    def _cases(self) -> Ints:
        evidence = self.evidence
        if not self.method.has_posterior:
            return np.full(len(evidence.n), Case.NO_POSTERIOR)
        _, n_used = evidence.counts
        no_evidence, no_prior = n_used == 0, self.n0 == 0
        all_alike = np.minimum(evidence.p_hat, 1 - evidence.p_hat) <= noise.BOUNDARY
        first_that_holds = {
            Case.NOTHING: no_prior & no_evidence,
            Case.IMPROPER: no_prior & evidence.noisy & evidence.exact,
            Case.CERTAIN: no_prior & all_alike,
            Case.AT_PRIOR: np.isinf(self.n0),
            Case.NO_COVER: evidence.n == 0,
            Case.DISCARDED: no_evidence,
        }
        return np.select(list(first_that_holds.values()), list(first_that_holds), Case.ORDINARY)

    @cached_property
    def prior(self) -> Posterior:
        """The prior Beta(a, b), with a = n₀·P(C) and b = n₀·(1 − P(C)) (equation 1), as the posterior of no data."""
        proper = np.isfinite(self.n0) & (self.n0 > 0)
        weight = np.where(proper, np.maximum(self.n0, LEAST_WEIGHT), 0.0)
        a, b = np.maximum([weight * self.prior_mean, weight * (1 - self.prior_mean)], LEAST_SHAPE)
        return replace(Posterior.beta(a, b), smooth=proper, atom=np.where(np.isinf(self.n0), self.prior_mean, np.nan))

    @cached_property
    def posterior(self) -> Posterior:
        """The prior, updated on the counts.

        Without noise that is Beta(a + r, b + n − r), and Winkler's model puts r* and n* in their place. The exact
        model is not conjugate, so it keeps the counts apart, as a likelihood.
        """
        evidence, case = self.evidence, self.case
        r, n = evidence.counts
        conjugate = ~(evidence.noisy & evidence.exact)
        return Posterior(
            a=np.where(conjugate, self.prior.a + r, self.prior.a),
            b=np.where(conjugate, self.prior.b + (n - r), self.prior.b),
            r=np.where(conjugate, 0.0, r),
            n=np.where(conjugate, 0.0, n),
            phi=evidence.phi,
            psi=evidence.psi,
            smooth=np.isin(case, [Case.ORDINARY, Case.NO_COVER, Case.DISCARDED]),
            atom=np.select([case == Case.CERTAIN, case == Case.AT_PRIOR], [evidence.p_hat, evidence.prior], np.nan),
        )

    @cached_property
    def value(self) -> Floats:
        """The estimate. Where there is a posterior it is the mean, which without noise is

            (r + n₀·P(C))/(n + n₀).

        That is equation 2, the m-estimate, for n₀ = m, and equation 4, the pseudo-Bayes estimate, for n₀ = K̂.
        """
        evidence = self.evidence
        if self.method.point:
            return np.where(evidence.n == 0, evidence.prior, self.method.point(evidence))
        without_posterior = [self.case == Case.NOTHING, self.case == Case.IMPROPER]
        return np.select(without_posterior, [evidence.prior, evidence.p_hat], self.posterior.mean)

    @cached_property
    def significance(self) -> Floats:
        """P(|estimate − p| ≤ t) under the posterior (section 7)."""
        mass = self.posterior.mass(self.value - self.t, self.value + self.t)
        return np.where(self.case == Case.NOTHING, 0.0, mass)

    def interval(self, level: float) -> Floats:
        """Two rows: the lower and the upper ends. Knowing nothing, the interval is all of [0, 1]."""
        ends = self.posterior.quantiles((1 - level) / 2, (1 + level) / 2)
        return np.where(self.case == Case.NOTHING, [[0.0], [1.0]], ends)

    def probability_above(self, threshold: float) -> Floats:
        """P(p > threshold) under the posterior."""
        above = self.posterior.mass(np.array(threshold), np.array(1.0))
        above[self.posterior.atom == threshold] = 0
        # As n₀ → 0, the prior becomes a mass of P(C) at 1, with the rest at 0.
        without_evidence = self.evidence.prior if threshold < 1 else 0.0
        return np.where(self.case == Case.NOTHING, without_evidence, above)

    @cached_property
    def note(self) -> np.ndarray:
        """A sentence on each rule's edge case, or an empty string."""
        cases = self.case.copy()
        light = np.flatnonzero((cases == Case.ORDINARY) & (self.n0 > 0) & (self.n0 < 1))
        inside = self.posterior.take(light).mass(np.array(PILE_WIDTH), np.array(1 - PILE_WIDTH))
        cases[light[inside < 1 - PILE_MASS]] = Case.PILED_UP
        notes = np.array([NOTES[case] for case in Case], dtype=object)[cases]
        notes[(cases == Case.NO_POSTERIOR) & (self.evidence.n == 0)] = NO_COVER_OR_POSTERIOR
        return notes
