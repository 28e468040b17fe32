"""The gap between two rates, against closed forms and against draws."""

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats
from scipy.special import betaln

import cpest
from cpest.estimation.posterior import Posterior


def test_two_versions_of_a_page():
    gap = cpest.difference(cpest.estimate(31, 140, 0.2), cpest.estimate(18, 120, 0.2))
    assert gap.value == approx(31.2 / 141 - 18.2 / 121)
    assert gap.probability_above(0) == approx(0.93, abs=0.005)
    assert gap.interval() == approx((-0.02, 0.16), abs=0.005)


def test_the_chance_of_being_higher_is_the_finite_sum_for_a_whole_shape():
    rng = np.random.default_rng(0)
    a, (b, c, d) = rng.integers(1, 60, 300), 10 ** rng.uniform(-2.5, 3.5, (3, 300))
    k = np.arange(60)[:, None]
    terms = np.exp(betaln(c + k, b + d) - np.log(b + k) - betaln(1 + k, b) - betaln(c, d))
    gap = cpest.difference(Posterior.beta(a, b), Posterior.beta(c, d))
    assert gap.probability_above(0) == approx((terms * (k < a)).sum(axis=0), abs=2e-5)


@pytest.mark.parametrize(
    "shapes", [(31, 110, 18, 103), (0.3, 4, 2, 9), (3.3, 0.7, 0.3, 5.7), (2, 40, 900, 9000), (3e7, 7e7, 3e7, 7.001e7)]
)
def test_the_interval_leaves_out_what_it_says(shapes):
    first, second = stats.beta(*shapes[:2]), stats.beta(*shapes[2:])
    gap = cpest.difference(Posterior.beta(*shapes[:2]), Posterior.beta(*shapes[2:]))
    levels = (np.arange(4000) + 0.5) / 4000
    for end, level in zip(gap.interval(0.9), (0.05, 0.95), strict=True):
        assert first.cdf(second.ppf(levels) + end).mean() == approx(level, abs=2e-4)
        assert gap.probability_above(end.item()) == approx(1 - level, abs=3e-5)


def test_under_noise_it_is_the_integral_of_the_exact_posteriors():
    p = np.linspace(0, 1, 20001)
    first, second = (stats.binom.pmf(r, n, 0.05 + 0.8 * p) for r, n in ((17, 20), (30, 50)))
    below = integrate.cumulative_trapezoid(second, p, initial=0) / np.trapezoid(second, p)
    estimates = (cpest.estimate(r, n, 0.3, method="laplace", noise=(0.15, 0.05)) for r, n in ((17, 20), (30, 50)))
    gap = cpest.difference(*estimates)
    for least, level in ((gap.interval()[0], 0.975), (0.0, None), (0.3, None)):
        chance = np.trapezoid(first * np.interp(p - least, p, below), p) / np.trapezoid(first, p)
        assert (level or gap.probability_above(least)) == approx(chance, abs=2e-5)


@pytest.mark.parametrize(("r", "prior", "noise"), [(0, 0.001, 0), (9, 0.999, 0), (9, 0.99, 0.2), (4, 0.3, 0.1)])
def test_equal_counts_give_even_chances_however_the_mass_piles_up(r, prior, noise):
    same = cpest.estimate(r, 9, prior, noise=noise)
    gap = cpest.difference(same, same)
    assert gap.probability_above(0) == approx(0.5, abs=1e-5)
    assert sum(gap.interval()) == approx(0, abs=1e-4)


def test_arrays_broadcast_and_swapping_the_sides_mirrors_the_answer():
    rows, columns = cpest.estimate([[3], [40], [3]], 50, 0.3), cpest.estimate([0, 7], 9, 0.3, noise=0.1)
    gap, mirrored = cpest.difference(rows, columns), cpest.difference(columns, rows)
    alone = cpest.difference(cpest.estimate(40, 50, 0.3), cpest.estimate(7, 9, 0.3, noise=0.1))
    assert gap.value.shape == (3, 2)
    assert gap.interval()[0][1, 1] == approx(alone.interval()[0])
    assert gap.interval()[0] == approx(-mirrored.interval()[1])
    assert gap.probability_above(0.1) == approx(1 - mirrored.probability_above(-0.1))


def test_a_point_mass_is_a_threshold_and_no_posterior_gives_no_chance():
    rate, point = cpest.estimate(18, 20, 0.3), cpest.estimate(8, 10, 0.8, method="pseudo-bayes")
    assert cpest.difference(point, rate).probability_above(0) == approx(1 - rate.probability_above(0.8))
    assert cpest.difference(rate, point).interval() == approx(np.array(rate.interval()) - 0.8)
    assert cpest.difference(point, point).probability_above(0) == 0
    assert cpest.difference(point, point).interval() == (0, 0)
    plain = cpest.difference(rate, cpest.estimate(1, 2, 0.3, method="frequency"))
    assert plain.value == approx(rate.value - 0.5)
    assert np.isnan([plain.probability_above(0), *plain.interval()]).all()


def test_bad_input_is_named():
    two, three = cpest.estimate([1, 2], 5, 0.3), cpest.estimate([1, 2, 3], 5, 0.3)
    with pytest.raises(cpest.InputError, match=r"first \(2,\), second \(3,\)"):
        cpest.difference(two, three)
    with pytest.raises(cpest.InputError, match="second must be what"):
        cpest.difference(two, 0.3)
    with pytest.raises(cpest.InputError, match="threshold = 5"):
        cpest.difference(two, two).probability_above(5)
