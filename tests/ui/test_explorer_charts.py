import numpy as np
import pytest
from pytest import approx

from cpest.rules import curves
from cpest.rules.scenario import Scenario
from cpest.ui.explorer import charts as density
from cpest.ui.shell import theme
from cpest.ui.shell.blocks import Note


@pytest.mark.parametrize(
    "scenario",
    [
        Scenario(),
        Scenario(9e5, 1e6),
        Scenario(8e5, 1e6, phi=0.1, psi=0.1),
        Scenario(60, 100, phi=0.2, noise_model="winkler"),
    ],
)
def test_the_shaded_area_is_the_significance(scenario):
    (picture,) = curves.pictures(scenario)
    shaded = density.densities(picture).data[1]
    assert np.trapezoid(shaded.y, shaded.x) == approx(picture.significance, abs=2e-3)


def test_a_pole_does_not_flatten_the_chart():
    (picture,) = curves.pictures(Scenario(3, 3))
    assert picture.posterior.poles == (False, True)
    assert density.densities(picture).layout.yaxis.range[1] < 12


def test_a_point_mass_is_a_spike():
    figure = density.densities(curves.pictures(Scenario(5, 5, method="pseudo-bayes"))[0])
    assert list(next(trace for trace in figure.data if trace.name == "Posterior").x) == [1, 1]


@pytest.mark.parametrize("name", ["r", "n", "prior", "noise", "m"])
def test_each_frame_of_a_sweep_is_its_own_scenario(name):
    values, pictures = curves.sweep(Scenario(17, 20, phi=0.1, psi=0.1), name)
    for picture in pictures[3::17]:
        assert picture.significance == approx(picture.scenario.estimate().significance)
    assert len({len(frame.data) for frame in density.sweep(name, values, pictures, 0).frames}) == 1


def test_a_users_text_is_escaped():
    assert "<b>" not in theme.text("<b>x</b>") + Note("<b>x</b>").html()
