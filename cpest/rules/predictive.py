"""The posterior predictive chance that a rule's *test accuracy* lands within t of its estimate.

Significance is about the true probability, but Table 5 checks it on a finite test set. This is the promise that a
posterior really makes about that test set.
"""

import numpy as np
import scipy  # It loads scipy.stats on first use, which spares `import cpest` the wait.

from cpest.common.arrays import Floats, Ints
from cpest.rules.estimators import fit_of
from cpest.rules.table import Rules

WIDEST_SUM = 64  # A wider window of test counts is quicker to integrate than to add up.


def predictive(rules: Rules, method: str) -> Floats:
    """One chance for each rule. Where the target is the truth there is no sampling error: it is the significance."""
    found, binom, betabinom = rules.estimate(method), scipy.stats.binom, scipy.stats.betabinom
    fit, place = fit_of(found)
    posterior = fit.posterior.take(place)
    size = np.maximum(np.nan_to_num(rules.column("test_n")).round(), 1)
    phi, psi = rules.rates if rules.noisy_test else np.zeros((2, len(rules)))
    gain, ends = 1 - phi - psi, [found.value - rules.t, found.value + rules.t]
    least = np.maximum(np.ceil(size * (psi + gain * ends[0]) - 1e-9), 0)
    most = np.minimum(np.floor(size * (psi + gain * ends[1]) + 1e-9), size)

    def given(rows: Ints, p: Floats) -> Floats:
        rows = rows[:, None]
        rate = np.clip(psi[rows] + gain[rows] * p, 1e-100, 1)
        return binom.cdf(most[rows], size[rows], rate) - binom.cdf(least[rows] - 1, size[rows], rate)

    chance = found.significance.copy()
    sampled = np.isnan(rules.column("truth"))
    certain = np.flatnonzero(sampled & ~np.isnan(posterior.atom))
    chance[certain] = given(certain, posterior.atom[certain, None])[:, 0]
    summed = sampled & posterior.closed_form & (gain == 1) & (most - least < WIDEST_SUM)
    chance[summed] = 0
    for step in range(int((most - least)[summed].max(initial=-1)) + 1):
        on = summed & (least + step <= most)
        chance[on] += betabinom.pmf(least[on] + step, size[on], posterior.a[on], posterior.b[on])
    for rows, quadrature in posterior.quadratures(sampled & posterior.smooth & ~summed):
        steps = [end[rows] for end in ends]
        chance[rows] = quadrature.expectation(lambda rule, p, rows=rows: given(rows[rule], p), steps)  # type: ignore[misc]
    return np.clip(chance, 0, 1)
