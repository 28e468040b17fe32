import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from scipy.special import betaln, softmax

import cpest
from cpest.estimation.formula import worked_formula
from cpest.estimation.methods import METHODS, bayesian
from tests.conftest import REFERENCE, refusal

CASES = pd.read_csv(REFERENCE / "rule-estimates.csv")


@pytest.mark.parametrize(("method", "model"), CASES.groupby(["method", "noise_model"]).groups)
def test_estimates_match_forty_digit_arithmetic(method, model):
    c = CASES[(CASES.method == method) & (CASES.noise_model == model)]
    e = cpest.estimate(c.r, c.n, c.prior, method=method, noise=(c.phi, c.psi), noise_model=model, m=c.m, t=c.t)
    assert e.value == approx(c.estimate.to_numpy(), abs=1e-6)
    assert e.significance == approx(c.significance.to_numpy(), abs=1e-5, nan_ok=True)
    assert e.n_star == approx(c.n_star.to_numpy(), rel=1e-6, abs=1e-6)
    assert cpest.likelihood_ratio(c.r, c.n, c.prior) == approx(c.likelihood_ratio.to_numpy(), rel=1e-6, abs=1e-6)


def mixture(r, n, a, b, phi, psi):
    """The exact posterior as n + 1 beta densities: k is how many of the n examples were truly right."""
    ways = np.ones(1)
    for factor in [[psi, 1 - phi]] * r + [[1 - psi, phi]] * (n - r):
        ways = np.convolve(ways, factor)
    k = np.flatnonzero(ways)
    return softmax(np.log(ways[k]) + betaln(a + k, b + n - k)), stats.beta(a + k, b + n - k)


rates = st.sampled_from([0, 1e-6, 0.01, 0.1, 0.3, 0.45])


@given(st.integers(0, 25), st.integers(0, 25), st.floats(0.01, 0.99), st.floats(0.05, 300), rates, rates)
def test_exact_posterior_is_the_mixture_of_betas(right, wrong, prior, m, phi, psi):
    weights, parts = mixture(right, right + wrong, m * prior, m * (1 - prior), phi, psi)
    e = cpest.estimate(right, right + wrong, prior, method="m", m=m, noise=(phi, psi))
    assert e.value == approx(weights @ parts.mean(), abs=1e-8)
    assert e.significance == approx(weights @ (parts.cdf(e.value + 0.025) - parts.cdf(e.value - 0.025)), abs=1e-7)
    assert e.probability_above(0.6) == approx(weights @ parts.sf(0.6), abs=1e-7)
    for end, level in zip(e.interval(0.9), (0.05, 0.95), strict=True):
        assert weights @ parts.cdf(end - 1e-9) - 1e-6 <= level <= weights @ parts.cdf(end + 1e-9) + 1e-6


@pytest.mark.parametrize("n", [9e5, 1e8, 1e12])
@pytest.mark.parametrize("share", [0.5, 0.9])
def test_a_needle_matches_high_precision_integration(n, share):
    """At r/n = 0.9 = 1 − η the peak sits on the pole at 1. With q = 1 − p = s^(1/b) the pole is gone."""
    with mpmath.workdps(40):
        a, b, eta, r = mpmath.mpf("0.3"), mpmath.mpf("0.7"), mpmath.mpf("0.1"), mpmath.mpf(round(share * n))

        def density(s):
            u = 1 - eta - (1 - 2 * eta) * s ** (1 / b)
            return (1 - s ** (1 / b)) ** (a - 1) * (u * n / r) ** r * ((1 - u) * n / (n - r)) ** (n - r)

        centre, width = (0.9 - share) / 0.8, 1 / np.sqrt(n)
        cuts = sorted({mpmath.mpf(max(centre + step * width, 0)) ** b for step in (-9, -3, 0, 1, 3, 9)})
        mean = 1 - mpmath.quad(lambda s: s ** (1 / b) * density(s), cuts) / mpmath.quad(density, cuts)
    assert cpest.estimate(float(r), n, 0.3, noise=0.1).value == approx(float(mean), abs=1e-4 * width)


@given(
    st.floats(0, 12), st.sampled_from([0, 1e-9, 0.1, 0.3, 0.3 + 1e-8, 0.9, 1]), rates, st.sampled_from([*bayesian()]),
    st.sampled_from(["exact", "winkler"]), st.sampled_from([0, 1e-9, 2, 1e12]),
)  # fmt: skip
def test_any_count_gives_probabilities_or_a_reason(digits, share, noise, method, model, m):
    e = cpest.estimate(share * 10**digits, 10**digits, 0.3, method=method, noise=noise, noise_model=model, m=m)
    low, high = e.interval()
    assert 0 <= e.value <= 1
    assert (0 <= e.significance <= 1 and 0 <= low <= high <= 1) or "no proper posterior" in e.note


@pytest.mark.parametrize(
    ("counts", "options", "value", "significance", "note"),
    [
        ((0, 0), {"method": "frequency"}, 0.3, np.nan, "covers nothing"),
        ((0, 0), {"method": "sqrt"}, 0.3, 0, "No evidence"),
        ((1, 1), {"method": "pseudo-bayes"}, 1, 1, "anomaly"),
        ((3, 10), {"method": "pseudo-bayes"}, 0.3, 1, "anomaly"),
        ((8, 10), {"method": "m", "m": 0, "noise": 0.1}, 0.875, np.nan, "no proper posterior"),
        ((18, 20), {"method": "sqrt", "noise": 0.1, "noise_model": "winkler"}, 0.3, 0, "discards"),
        ((18, 20), {"method": "domain", "total": 1000, "domain_size": 4000}, 0.45, np.nan, "no posterior"),
    ],
)
def test_edge_cases_have_their_value_and_their_note(counts, options, value, significance, note):
    e = cpest.estimate(*counts, 0.3, **options)
    assert (e.value, e.significance) == approx((value, significance), nan_ok=True)
    assert note in e.note


def test_a_tiny_prior_weight_under_noise_is_flagged():
    assert "piles" in cpest.estimate(9, 10, 0.3, method="m", m=0.001, noise=0.1).note


def test_arguments_broadcast():
    grid = cpest.estimate([[1], [5]], 10, [0.2, 0.4, 0.6], noise=[0, 0.1, 0.2])
    assert grid.value.shape == (2, 3)
    assert grid.value[1, 2] == approx(cpest.estimate(5, 10, 0.6, noise=0.2).value)
    assert cpest.estimate([], [], 0.3, noise=0.1).significance.shape == (0,)


def test_the_p_value_is_chi_squared():
    assert cpest.likelihood_ratio_p_value(9, 20, 0.3) == approx(stats.chi2.sf(cpest.likelihood_ratio(9, 20, 0.3), 1))


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([1, 30], 20, 0.3), {}, "r[1] = 30 is greater than n = 20"),
        ((-1, 20, 0.3), {}, "r = -1 is negative"),
        (("many", 20, 0.3), {}, "r = 'many' is not a number"),
        ((1, 2e12, 0.3), {}, "past the limit of 1,000,000,000,000"),
        ((1, 2, 1), {}, "prior = 1 is outside (0, 1)"),
        ((1, 2, None), {}, "There is no prior"),
        ((1, 2, 0.3), {"noise": (0.6, 0.4)}, "φ + ψ must be below 1"),
        ((1, 2, 0.3), {"method": "best"}, "'best' is unknown"),
        ((1, 2, 0.3), {"method": "domain", "total": 10, "domain_size": 10}, "must be greater than total"),
    ],
)
def test_bad_input_is_named(arguments, options, message):
    assert message in refusal(cpest.estimate, *arguments, **options)


@pytest.mark.parametrize("m", [1e-300, 5e-324])
def test_the_lightest_prior_keeps_its_mean(m):
    assert cpest.estimate(0, 0, 0.3, method="m", m=m).value == approx(0.3)
    # All the mass is at 0 and 1, which explain 1 right of 2 equally well.
    assert cpest.estimate(1, 2, 0.3, method="m", m=m, noise=0.1).value == approx(0.3)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("model", ["exact", "winkler"])
def test_every_formula_is_filled_in_and_reaches_the_estimate(method, model):
    for r, n, noise, m in [(7, 10, 0, 2), (7, 10, 0.1, 2), (0, 0, 0, 0), (10, 10, 0.1, 0), (1, 1, 0, 0), (3, 10, 0, 2)]:
        options = {"noise": noise, "noise_model": model, "m": m, "total": 100, "domain_size": 400}
        result = cpest.estimate(r, n, 0.3, method=method, **options)
        lines = worked_formula(result)
        (last_step,) = [line for line in lines if line.startswith("estimate =")]
        assert float(last_step.rpartition("= ")[2]) == approx(result.value, abs=1e-6)
        assert "–" not in "".join(lines)


@pytest.mark.parametrize("model", ["exact", "winkler"])
def test_the_likelihood_ratio_holds_the_counts_against_the_recorded_rate(model):
    rules = pd.DataFrame({"r": [460, 460, 300], "n": 1000, "prior": [0.3, 0.46, 0.3]})
    rules["prior_source"] = ["given", "data", "given"]
    results = cpest.estimate_rules(rules, noise=0.4, noise_model=model)
    far = stats.power_divergence([300, 700], [460, 540], lambda_="log-likelihood")
    assert results.likelihood_ratio.tolist() == approx([0, 0, far.statistic], abs=1e-9)
    assert results.p_value.tolist() == approx([1, 1, far.pvalue], abs=1e-5)
    assert cpest.likelihood_ratio(29, 100, 0.3, noise=(0.15, 0.05)) == approx(0, abs=1e-9)
