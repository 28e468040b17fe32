"""One estimator applied to a flat batch of rules: its prior, its posterior, and which edge case each rule is."""

from functools import cached_property

import numpy as np

from cpest.common.arrays import Floats, Ints
from cpest.rules import noise
from cpest.rules.cases import NO_COVER_OR_POSTERIOR, NOTES, Case
from cpest.rules.methods import Evidence, Method
from cpest.rules.posterior import Posterior

TINY = 1e-280  # The least beta parameter whose reciprocal still leaves room to add.
PILE_WIDTH, PILE_MASS = 1e-6, 0.25


class Fit:
    def __init__(self, method: Method, evidence: Evidence, t: Floats) -> None:
        self.method, self.evidence, self.t = method, evidence, t
        self.n0 = method.n0(evidence) if method.n0 else np.full_like(evidence.n, np.nan)
        self.prior_mean = evidence.prior if method.prior_mean is None else np.full_like(evidence.n, method.prior_mean)
        self.case = self._cases()

    def _cases(self) -> Ints:
        e = self.evidence
        if self.method.formula:
            return np.full(len(e.n), Case.NO_POSTERIOR)
        no_evidence, no_prior = e.counts[1] == 0, self.n0 == 0
        first_that_holds = {
            Case.NOTHING: no_prior & no_evidence,
            Case.IMPROPER: no_prior & e.noisy & e.exact,
            Case.CERTAIN: no_prior & (np.minimum(e.p_hat, 1 - e.p_hat) <= noise.BOUNDARY),
            Case.AT_PRIOR: np.isinf(self.n0),
            Case.NO_COVER: e.n == 0,
            Case.DISCARDED: no_evidence,
        }
        return np.select(list(first_that_holds.values()), list(first_that_holds), Case.ORDINARY)

    @cached_property
    def prior(self) -> Posterior:
        """The prior, as the posterior of no data."""
        smooth = np.isfinite(self.n0) & (self.n0 > 0)
        n0, zero = np.where(smooth, self.n0, 0.0), np.zeros_like(self.n0)
        a, b = np.maximum(n0 * self.prior_mean, TINY), np.maximum(n0 * (1 - self.prior_mean), TINY)
        return Posterior(a, b, zero, zero, zero, zero, smooth, np.where(np.isinf(self.n0), self.prior_mean, np.nan))

    @cached_property
    def posterior(self) -> Posterior:
        e, case = self.evidence, self.case
        r, n = e.counts
        conjugate = ~(e.noisy & e.exact)
        return Posterior(
            a=self.prior.a + r * conjugate,
            b=self.prior.b + (n - r) * conjugate,
            r=r * ~conjugate,
            n=n * ~conjugate,
            phi=e.phi,
            psi=e.psi,
            smooth=np.isin(case, [Case.ORDINARY, Case.NO_COVER, Case.DISCARDED]),
            atom=np.select([case == Case.CERTAIN, case == Case.AT_PRIOR], [e.p_hat, e.prior], np.nan),
        )

    @cached_property
    def value(self) -> Floats:
        e = self.evidence
        if self.method.formula:
            return np.where(e.n == 0, e.prior, self.method.formula(e))
        return np.select(
            [self.case == Case.NOTHING, self.case == Case.IMPROPER], [e.prior, e.p_hat], self.posterior.mean
        )

    @cached_property
    def significance(self) -> Floats:
        return np.where(self.case == Case.NOTHING, 0.0, self.posterior.mass(self.value - self.t, self.value + self.t))

    def interval(self, level: float) -> Floats:
        """Two rows: the lower and the upper ends. Knowing nothing, the interval is all of [0, 1]."""
        ends = self.posterior.quantiles((1 - level) / 2, (1 + level) / 2)
        return np.where(self.case == Case.NOTHING, [[0.0], [1.0]], ends)

    def probability_above(self, threshold: float) -> Floats:
        above = self.posterior.mass(np.array(threshold), np.array(1.0))
        above[self.posterior.atom == threshold] = 0
        # As n₀ → 0, the prior becomes a mass of P(C) at 1, with the rest at 0.
        return np.where(self.case == Case.NOTHING, self.evidence.prior * (threshold < 1), above)

    @cached_property
    def note(self) -> np.ndarray:
        case = self.case.copy()
        light = np.flatnonzero((case == Case.ORDINARY) & (self.n0 > 0) & (self.n0 < 1))
        inside = self.posterior.take(light).mass(np.array(PILE_WIDTH), np.array(1 - PILE_WIDTH))
        case[light[inside < 1 - PILE_MASS]] = Case.PILED_UP
        note = np.array([NOTES[each] for each in Case], dtype=object)[case]
        note[(case == Case.NO_POSTERIOR) & (self.evidence.n == 0)] = NO_COVER_OR_POSTERIOR
        return note
