"""The still density chart, which other pages draw from Python."""

import numpy as np
import pytest
from pytest import approx

from cpest.estimation.scenario import Scenario
from cpest.plot import theme
from cpest.plot.densities import densities
from cpest.ui.rule_table import one_rule
from cpest.ui.shell.blocks import Notice


def trace_named(figure, name):
    return next(trace for trace in figure.data if trace.name == name)


@pytest.mark.parametrize(
    "scenario",
    [
        Scenario(),
        Scenario(9e5, 1e6),
        Scenario(8e5, 1e6, phi=0.1, psi=0.1),
        Scenario(60, 100, phi=0.2, noise_model="winkler"),
    ],
)
def test_the_shaded_area_is_the_significance_and_the_bar_is_the_interval(scenario):
    figure, result = theme.Figure(densities(scenario).to_dict()), scenario.estimate()  # Copying validates it.
    shaded = densities(scenario).data[1]
    assert np.trapezoid(shaded.y, shaded.x) == approx(result.significance, abs=2e-3)
    assert trace_named(figure, "95% interval").x == approx(result.interval())


def test_a_pole_does_not_flatten_the_chart():
    figure = densities(Scenario(3, 3))
    top = figure.layout.yaxis.range[1]
    assert top < 12
    assert trace_named(figure, "Posterior").y[-1] > top


def test_a_point_mass_is_a_spike():
    assert list(trace_named(densities(Scenario(5, 5, method="pseudo-bayes")), "Posterior").x) == [1, 1]


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        (Scenario(), "0.871, and the 95% interval is 0.703 to 0.975"),
        (Scenario(20, 20), "to nearly 1."),
        (Scenario(0, 0, method="sqrt"), "the 95% interval is 0 to 1."),
        (Scenario(phi=0.1, psi=0.1, method="frequency"), "10% of labels flipped"),
    ],
)
def test_the_sentence_fits_the_rule(scenario, words):
    assert words in one_rule.sentence(scenario)


def test_a_users_text_is_escaped():
    assert "<b>" not in theme.text("<b>x</b>") + Notice("<b>x</b>").html()
