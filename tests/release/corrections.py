"""Recorded numbers that were wrong. Releases 1 to 3 left the label noise out of the likelihood ratio.

The right value is checked here against SciPy, and the value without noise then stands in for the recorded one.
"""

import numpy as np
from pytest import approx
from scipy import stats


def g_test(r, n, rate):
    r, n, rate = (np.asarray(values, float) for values in (r, n, rate))
    return stats.power_divergence([r, n - r], [n * rate, n * (1 - rate)], lambda_="log-likelihood")


def table_as_released(table, noise=None):
    """A table of estimates whose likelihood ratios are right, with the releases' in their place."""
    if "likelihood_ratio" not in table:
        return table
    eta = np.where(table.prior_source == "given", table.get("noise", 0) if noise is None else noise, 0)
    is_affected = (eta > 0) & (table.n > 0)
    rules, eta = table[is_affected], eta[is_affected]
    right, released = (g_test(rules.r, rules.n, rate) for rate in (eta + (1 - 2 * eta) * rules.prior, rules.prior))
    assert rules.likelihood_ratio.to_numpy() == approx(right.statistic)
    assert rules.p_value.to_numpy() == approx(right.pvalue)
    table = table.copy()
    table.loc[is_affected, "likelihood_ratio"], table.loc[is_affected, "p_value"] = released
    return table


# The Explorer's links with noise: r, n, P(C), and the rate of recorded labels that P(C) implies.
NOISY_LINKS = {
    "/?r=85&n=100&prior=0.4&noise=0.1&": (85, 100, 0.4, 0.42),
    "/?convention=apart&phi=0.2&psi=0.05&": (18, 20, 0.3, 0.275),
    "/?convention=quinlan&noise=0.6&": (18, 20, 0.3, 0.42),
}


def printed_as_released(link, printed):
    """What a link's Python printed, with the releases' likelihood ratio in place of the right one."""
    for start, (r, n, prior, recorded_rate) in NOISY_LINKS.items():
        if link.startswith(start):
            assert printed[-1] == approx(g_test(r, n, recorded_rate).statistic)
            return [*printed[:-1], g_test(r, n, prior).statistic]
    return printed
