"""The pages without a browser."""

import pytest

from cpest.rules.scenario import Scenario
from tests.pages import opened, page, ran, said


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("r=18", "(18 + 1 × 0.3)/(20 + 1) = 0.871429"),
        ("method=domain", "((80 − 20) × 0.3 + 18)/80 = 0.45"),
        ("r=17&noise=0.1&noise_model=winkler&method=sqrt", "n₀ = √n* = √5.88235"),
        ("r=30", "r = 30 was brought down to n = 20"),
        ("n=abc", "n = 'abc' is not a number"),
        ("method=best", "'best' is not one of"),
        ("pin=1_2", "nothing is pinned"),
        ("convention=apart&phi=0.6&psi=0.5", "φ + ψ must be below 1"),
        ("r=0&n=0", "covers nothing"),
        ("r=0&n=0&method=sqrt&sweep=r", "No evidence is left"),
        ("r=1&n=1&method=pseudo-bayes", "anomaly"),
        ("r=6&method=pseudo-bayes&sweep=prior", "n₀ is infinite"),
        ("r=900000&n=1000000", "needle"),
        ("r=9e11&n=1e12&noise=0.1&sweep=noise&view=needed", "n* = 0"),
        ("method=m&m=0&noise=0.1&sweep=m", "no proper posterior"),
        ("method=frequency&view=needed", "needs an estimator with a posterior"),
    ],
)
def test_the_explorer_explains_odd_input_and_keeps_its_sliders(query, words):
    app = opened(f"/?{query}")
    assert words in said(app)
    assert app.slider[0].label.startswith("r")


def test_lowering_n_brings_r_down_and_leaves_a_ghost():
    app = page("explorer")
    assert [each.label.partition(":")[0] for each in app.slider] == ["r", "n", "P(C)", "η", "t"]
    app = ran(app.slider[1].set_value(10))
    assert (app.slider[0].value, "brought down" in said(app)) == (10, True)
    assert "Previous" in app.get("plotly_chart")[0].proto.spec


def test_examples_needed_are_given_with_and_without_the_noise():
    noisy, clean = (Scenario(17, phi=noise, psi=noise).examples_needed(0.8) for noise in (0.1, 0))
    answer = f"n = {noisy:,} with the noise, and n = {clean:,} without"
    assert answer in said(opened("/?r=17&noise=0.1&view=needed&goal=0.8"))
