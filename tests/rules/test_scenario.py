import pytest
from scipy.stats import norm

from cpest.rules.estimation.scenario import Scenario


@pytest.mark.parametrize("noise", [0, 0.1])
def test_examples_needed_is_the_least_n_that_reaches_the_goal(noise):
    scenario = Scenario(phi=noise, psi=noise)
    needed = scenario.examples_needed(0.9, truth=0.9)
    assert scenario.significance_at(needed - 1, 0.9) < 0.9 <= scenario.significance_at(needed, 0.9)

    recorded = noise + (1 - 2 * noise) * 0.9
    normal_approximation = recorded * (1 - recorded) * (norm.ppf(0.95) / (0.025 * (1 - 2 * noise))) ** 2
    assert needed == pytest.approx(normal_approximation, rel=0.02)


def test_under_winkler_no_n_will_do_for_a_perfect_rule():
    growth = Scenario(phi=0.1, psi=0.1, noise_model="winkler").growth(0.9, truth=1)
    assert growth.needed[0] < 200
    assert growth.needed[1] is None
