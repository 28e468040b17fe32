"""The posteriors of many rules, each computed in the cheapest way that is right for it."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincinv, betaln

from cpest.common.arrays import Bools, Floats, Ints, ratio
from cpest.estimation.quadrature import Quadrature

BATCH = 1024  # Rules per quadrature: small enough to stay in the processor's cache.
LARGE = 1e7  # Past this a + b, SciPy's incomplete beta function slows down, and in the end returns NaN.


@dataclass(frozen=True)
class Posterior:
    """Beta(a, b), times the likelihood of r in n under noise. Where n is 0 that is a plain beta distribution.

        posterior ∝ p^(a − 1) · (1 − p)^(b − 1) · u^r · (1 − u)^(n − r),   with u = ψ + (1 − φ − ψ)p

    Rules that are not `smooth` have a point mass at `atom`, or no posterior where that is NaN.
    """

    a: Floats
    b: Floats
    r: Floats
    n: Floats
    phi: Floats
    psi: Floats
    smooth: Bools
    atom: Floats

    @classmethod
    def beta(cls, a: ArrayLike, b: ArrayLike) -> "Posterior":
        """Plain beta distributions. A rule whose a or b is NaN has none."""
        first, second = np.atleast_1d(np.asarray(a, float), np.asarray(b, float))
        zero = np.zeros(len(first))
        return cls(first, second, zero, zero, zero, zero, ~np.isnan(first + second), zero + np.nan)

    def take(self, rules: Ints) -> "Posterior":
        return Posterior(*(getattr(self, field.name)[rules] for field in fields(self)))

    def where(self, keep: Bools, other: "Posterior") -> "Posterior":
        """These posteriors where `keep` holds, and the other ones elsewhere."""
        names = [field.name for field in fields(self)]
        return Posterior(*(np.where(keep, getattr(self, name), getattr(other, name)) for name in names))

    @cached_property
    def closed_form(self) -> Bools:
        return self.smooth & (self.n == 0) & (self.a + self.b < LARGE)

    @cached_property
    def mean(self) -> Floats:
        mean = np.where(self.smooth, ratio(self.a, self.a + self.b), self.atom)
        for rules, quadrature in self.quadratures(self.smooth & (self.n > 0)):
            mean[rules] = quadrature.mean
        return mean

    @cached_property
    def variance(self) -> Floats:
        weight = self.a + self.b
        variance = np.where(self.smooth, ratio(self.a, weight) * ratio(self.b, weight) / (weight + 1), 0 * self.atom)
        for rules, quadrature in self.quadratures(self.smooth & (self.n > 0)):
            variance[rules] = quadrature.variance()
        return variance

    def mass(self, low: Floats, high: Floats) -> Floats:
        """The chance that low ≤ p ≤ high."""
        low, high = (np.broadcast_to(np.clip(end, 0, 1), self.a.shape) for end in (low, high))
        mass = np.where(np.isnan(self.atom), np.nan, (low <= self.atom) & (self.atom <= high))
        easy = self.closed_form
        a, b = self.a[easy], self.b[easy]
        mass[easy] = betainc(a, b, high[easy]) - betainc(a, b, low[easy])
        for rules, quadrature in self.quadratures(self.smooth & np.isnan(mass)):
            mass[rules] = quadrature.cdf(high[rules]) - quadrature.cdf(low[rules])
        return np.maximum(mass, 0)

    def quantiles(self, *levels: float) -> Floats:
        """A row for each level."""
        quantiles = np.tile(self.atom, (len(levels), 1))
        easy = self.closed_form & (np.minimum(self.a, self.b) > 1e-3)  # SciPy's inverse is unreliable below that.
        quantiles[:, easy] = betaincinv(self.a[easy], self.b[easy], np.array(levels)[:, None])
        for rules, quadrature in self.quadratures(self.smooth & np.isnan(quantiles).any(axis=0)):
            quantiles[:, rules] = [quadrature.quantile(level) for level in levels]
        return quantiles

    def density(self, p: Floats) -> Floats:
        """The density at a row of points in (0, 1) for each rule; NaN for a rule that has none."""
        density = np.full(p.shape, np.nan)
        for rules, quadrature in self.quadratures(self.smooth):
            density[rules] = quadrature.density(p[rules])
        return density

    def log_integral(self) -> Floats:
        """The logarithm of each smooth posterior's normalising constant."""
        log_integral = betaln(self.a, self.b)
        for rules, quadrature in self.quadratures(self.smooth & (self.n > 0)):
            log_integral[rules] = quadrature.log_integral()
        return log_integral

    @property
    def poles(self) -> tuple[Bools, Bools]:
        """Whether the density is unbounded at 0, and at 1."""
        at_0 = self.a + np.where(self.psi == 0, self.r, 0) < 1
        at_1 = self.b + np.where(self.phi == 0, self.n - self.r, 0) < 1
        return self.smooth & at_0, self.smooth & at_1

    def quadrature(self, rules: Ints) -> Quadrature:
        part = self.take(rules)
        return Quadrature(part.a, part.b, part.r, part.n, part.phi, part.psi)

    def quadratures(self, wanted: Bools) -> Iterator[tuple[Ints, Quadrature]]:
        """The wanted rules in batches. A lone batch is kept for the next question; many would fill the memory."""
        rules = np.flatnonzero(wanted)
        for start in range(0, len(rules), BATCH):
            batch = rules[start : start + BATCH]
            quadrature = self._kept.get(batch.tobytes()) or self.quadrature(batch)
            if len(rules) <= BATCH:
                self._kept[batch.tobytes()] = quadrature
            yield batch, quadrature

    @cached_property
    def _kept(self) -> dict[bytes, Quadrature]:
        return {}
