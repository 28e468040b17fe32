"""Integrals of p^(a−1) (1−p)^(b−1) u^r (1−u)^(n−r), with u = ψ + (1−φ−ψ)p, for many rules at once.

On the scale x = logit p the poles at 0 and 1 become exponential tails, which have a closed form, and the density
has one peak, because its logarithm is concave in p. So each rule gets Gauss–Legendre panels that start at the width
of its own peak, double outwards, and are halved wherever they are too coarse. Positions are offsets `d` from the
peak, which keeps a needle of 10¹² examples clear of rounding error.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from scipy.special import expit, logit

from cpest.common.arrays import Floats, Ints

_X, _W = legendre.leggauss(16)
NODES, WEIGHTS = (_X + 1) / 2, _W / 2
# Maps a panel's values to its last two Legendre coefficients. The panel's error is about their square.
ROUGHNESS = legendre.legvander(_X, 15)[:, 14:] * _W[:, None] * [14.5, 15.5]
TOLERANCE = 1e-6
MOST_HALVINGS = 10
LIGHT = 1e6  # Up to this a + b + n, plain logarithms keep enough digits, and take a third of the time.
NEGLIGIBLE_RATE = 1e-100

Integrand = Callable[[Ints, Floats], Floats]
"""A function of p with values in [0, 1], given the rule of each panel and p at the panel's nodes."""


class Panels(NamedTuple):
    rule: Ints
    low: Floats
    high: Floats


class Quadrature:
    """The posteriors of a batch of rules. All arguments and results have one entry per rule."""

    def __init__(self, a: Floats, b: Floats, r: Floats, n: Floats, phi: Floats, psi: Floats) -> None:
        phi, psi = (np.where(rate < NEGLIGIBLE_RATE, 0.0, rate) for rate in (phi, psi))
        zero, one, gain = np.zeros_like(a), np.ones_like(a), 1 - phi - psi
        # The density in x is the product of (offset + gain·y)^power, with y = p for sign 1 and 1 − p for sign −1.
        self._factors = [(a, zero, one, 1), (b, zero, one, -1), (r, psi, gain, 1), (n - r, phi, gain, -1)]
        self._rules, self._light = np.arange(len(a)), (a + b + n).max() < LIGHT

        # Beyond these ends the density is a pure exponential, to 1e-9.
        reach = np.log1p(a + b + n) + 21
        low, high = np.log(np.where(psi > 0, psi, 1)) - reach, reach - np.log(np.where(phi > 0, phi, 1))
        self._peak = self._find_peak(low, high, (a + b + n).max())
        self._p, self._q = expit(self._peak), expit(-self._peak)
        self._ends = np.stack([low - self._peak, high - self._peak], axis=1)
        self._decay = np.stack([a + r * (psi == 0), b + (n - r) * (phi == 0)], axis=1)
        self._tails = np.exp(self._log_density(self._rules, self._ends)) / self._decay

        self._width = self._peak_width()
        self._scale = self._width + self._tails.sum(axis=1)
        self._panels, self._mass, moment = self._refine(self._first_panels(), lambda _, p: p)
        self._total = self._per_rule(self._panels, self._mass) + self._tails.sum(axis=1)
        self.mean = np.minimum((self._per_rule(self._panels, moment) + self._tails[:, 1]) / self._total, 1)

    def log_integral(self) -> Floats:
        """The logarithm of the normalising constant."""
        at_peak = sum(
            power * np.log(offset + gain * (self._p if sign > 0 else self._q))
            for power, offset, gain, sign in self._factors
        )
        return at_peak + np.log(self._total)

    def density(self, p: Floats) -> Floats:
        """The density at a row of points, strictly between 0 and 1, for each rule."""
        d = logit(p) - self._peak[:, None]
        return np.exp(self._log_density(self._rules, d)) / (self._total[:, None] * p * (1 - p))

    def cdf(self, p: Floats) -> Floats:
        d = logit(np.clip(p, 0, 1)) - self._peak
        rule, low, high = self._panels
        below = self._per_rule(self._panels, self._mass * (high <= d[rule]))
        cut = (low < d[rule]) & (d[rule] < high)
        below[rule[cut]] += self._integral(rule[cut], low[cut], d[rule[cut]])
        below += self._tails[:, 0] * np.exp(self._decay[:, 0] * np.minimum(d - self._ends[:, 0], 0))
        below -= self._tails[:, 1] * np.expm1(-self._decay[:, 1] * np.maximum(d - self._ends[:, 1], 0))
        return np.clip(below / self._total, 0, 1)

    def quantile(self, level: float) -> Floats:
        order = np.lexsort((self._panels.low, self._panels.rule))
        rule, low, high = (column[order] for column in self._panels)
        share = self._mass[order] / self._total[rule]
        tails = self._tails / self._total[:, None]
        before = np.cumsum(share) - share
        first = np.searchsorted(rule, self._rules)
        before += (tails[:, 0] - before[first])[rule]
        panel = first + np.maximum(np.bincount(rule, before < level).astype(int) - 1, 0)
        wanted = np.clip(level - before[panel], 0, share[panel]) * self._total
        d = self._solve(low[panel], high[panel], wanted)
        with np.errstate(divide="ignore", over="ignore"):
            into_tail = np.log(tails / [level, 1 - level]) / self._decay
        d = np.where(into_tail[:, 0] > 0, self._ends[:, 0] - into_tail[:, 0], d)
        d = np.where(into_tail[:, 1] > 0, self._ends[:, 1] + into_tail[:, 1], d)
        return expit(self._peak + d)

    def expectation(self, function: Integrand, steps: list[Floats]) -> Floats:
        """The posterior mean of a function that may change sharply near the given values of p."""
        rule, low, high = self._panels
        for step in steps:
            d = (logit(np.clip(step, 0, 1)) - self._peak)[rule]
            cut = (low < d) & (d < high)
            rule, low, high = np.r_[rule, rule[cut]], np.r_[low, d[cut]], np.r_[np.where(cut, d, high), high[cut]]
        panels, _, moment = self._refine(Panels(rule, low, high), function)
        at_ends = function(self._rules, np.tile([0.0, 1.0], (len(self._rules), 1)))
        return (self._per_rule(panels, moment) + (at_ends * self._tails).sum(axis=1)) / self._total

    def _find_peak(self, low: Floats, high: Floats, weight: float) -> Floats:
        (a, *_), (b, *_), (right, psi, gain, _), (wrong, phi, *_) = self._factors
        for _ in range(int(np.log2((high - low).max() * np.sqrt(1 + weight))) + 3):
            middle = (low + high) / 2
            p, q = expit(middle), expit(-middle)
            rising = a * q - b * p + gain * p * q * (right / (psi + gain * p) - wrong / (phi + gain * q)) > 0
            low, high = np.where(rising, middle, low), np.where(rising, high, middle)
        return (low + high) / 2

    def _peak_width(self) -> Floats:
        p, q = self._p, self._q
        curvature = sum(
            power * (gain * p * q / (offset + gain * (p if sign > 0 else q))) ** 2
            for power, offset, gain, sign in self._factors
        )
        return 1 / np.sqrt(np.maximum(curvature, 1))

    def _log_density(self, rule: Ints, d: Floats) -> Floats:
        """The log density in x, less its value at the peak, at a row of offsets for each entry of `rule`."""
        p, q = self._p[rule, None], self._q[rule, None]
        grown = p * np.exp(d)
        if self._light:
            (a, *_), (b, *_), (right, psi, gain, _), (wrong, phi, *_) = self._factors
            total = a[rule, None] * d - (a + b + right + wrong)[rule, None] * np.log(q + grown)
            for power, of_q, of_p in ((right, psi, psi + gain), (wrong, phi + gain, phi)):
                fixed, slope = of_q[rule, None] * q, of_p[rule, None]
                total += power[rule, None] * np.log((fixed + slope * grown) / (fixed + slope * p))
            return total
        scale = q + grown
        shift = np.expm1(d) * (p * q) / scale
        total = np.zeros_like(d)
        for power, offsets, gains, sign in self._factors:
            offset, gain = offsets[rule, None], gains[rule, None]
            at_peak = offset + gain * (p if sign > 0 else q)
            change = shift * (sign * gain / at_peak)
            term = np.log1p(np.maximum(change, -0.999))
            vanishing = change < -0.999  # Here 1 + change has lost its digits.
            if vanishing.any():
                np.log((offset + gain * (grown if sign > 0 else q) / scale) / at_peak, out=term, where=vanishing)
            total += power[rule, None] * term
        return total

    def _first_panels(self) -> Panels:
        rule = np.tile(self._rules, 2)
        end, decay = self._ends.T.ravel(), self._decay.T.ravel()
        inner, reach = np.zeros(len(rule)), 3 * self._width[rule]
        floor = np.log(self._width[rule] * np.minimum(decay, 1)) - 28  # Below this, all that lies beyond is negligible.
        found = []
        while len(rule):
            outer = np.clip(end, -reach, reach)
            found.append((rule, np.minimum(inner, outer), np.maximum(inner, outer)))
            on = (outer != end) & (self._log_density(rule, outer[:, None])[:, 0] > floor)
            rule, end, floor, inner, reach = rule[on], end[on], floor[on], outer[on], 2.5 * reach[on]
        return Panels(*map(np.concatenate, zip(*found, strict=True)))

    def _refine(self, panels: Panels, function: Integrand) -> tuple[Panels, Floats, Floats]:
        """Halve panels until they are smooth. Returns them with the integrals of the density and of the function."""
        rule, low, high = panels
        found = []
        for halvings_left in range(MOST_HALVINGS, -1, -1):
            width = high - low
            d = low[:, None] + width[:, None] * NODES
            density = np.exp(self._log_density(rule, d))
            weighted = density * function(rule, expit(self._peak[rule, None] + d))
            roughness = (np.abs(density @ ROUGHNESS) + np.abs(weighted @ ROUGHNESS)).sum(axis=1)
            rough = (roughness * width > TOLERANCE * self._scale[rule]) & (halvings_left > 0)
            found.append([x[~rough] for x in (rule, low, high, density @ WEIGHTS * width, weighted @ WEIGHTS * width)])
            if not rough.any():
                break
            middle = (low + high)[rough] / 2
            rule, low, high = np.tile(rule[rough], 2), np.append(low[rough], middle), np.append(middle, high[rough])
        rule, low, high, mass, moment = map(np.concatenate, zip(*found, strict=True))
        return Panels(rule, low, high), mass, moment

    def _integral(self, rule: Ints, low: Floats, high: Floats) -> Floats:
        return np.exp(self._log_density(rule, low[:, None] + (high - low)[:, None] * NODES)) @ WEIGHTS * (high - low)

    def _solve(self, start: Floats, stop: Floats, wanted: Floats) -> Floats:
        """Where, in each rule's panel, the mass from its start reaches `wanted`: Newton's method, kept in a bracket."""
        low, high, d = start.copy(), stop.copy(), (start + stop) / 2
        rule = self._rules
        for _ in range(60):
            miss = self._integral(rule, start[rule], d[rule]) - wanted[rule]
            on = np.abs(miss) > 1e-11 * self._total[rule]
            rule, miss = rule[on], miss[on]
            if not len(rule):
                break
            here = d[rule]
            low[rule], high[rule] = np.where(miss < 0, here, low[rule]), np.where(miss < 0, high[rule], here)
            step = here - miss / np.maximum(np.exp(self._log_density(rule, here[:, None])[:, 0]), 1e-200)
            d[rule] = np.where((low[rule] < step) & (step < high[rule]), step, (low[rule] + high[rule]) / 2)
        return d

    def _per_rule(self, panels: Panels, values: Floats) -> Floats:
        return np.bincount(panels.rule, values, len(self._rules)).astype(float)
