"""Two rates in the Explorer: the JavaScript against `cpest.difference`, and "Examples needed" against simulation."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import cpest
from cpest.estimation.scenario import Scenario
from cpest.ui.explorer.spec import explorer_spec
from tests.javascript import EXPLORER, run, says
from tests.ui.test_live_mathematics import random_rules, scenarios_of

GAPS = """
    import { gapCurve } from "./explorer/comparison_charts.js";
    import { Difference } from "./live/difference.js";
    import { estimate } from "./live/rule.js";
    result = given.pairs.map((pair) => {
      const gap = new Difference(...pair.map(estimate));
      const [lower, upper] = gap.interval();
      const curve = given.drawn && gapCurve(gap);
      return { value: gap.value, higher: gap.chanceHigher, above: gap.probabilityAbove(0.07), lower, upper, curve };
    });
"""


@pytest.mark.parametrize(
    ("method", "model"), [("unit", "exact"), ("sqrt", "winkler"), ("pseudo-bayes", "exact"), ("frequency", "exact")]
)
def test_javascript_gives_pythons_gap(method, model):
    rng = np.random.default_rng(len(method))
    sides = [random_rules(rng, 120) for _ in range(2)]
    for name in sides[0]:  # A third of the pairs are equal, where the chance is hardest to get right.
        sides[1][name][:40] = sides[0][name][:40]
    scenarios = [map(vars, scenarios_of(rules, method=method, noise_model=model)) for rules in sides]
    computed = pd.DataFrame(run(GAPS, {"pairs": list(zip(*scenarios, strict=True))})).astype(float)
    gap = cpest.difference(*(Scenario(method=method, noise_model=model).estimate(**rules) for rules in sides))
    lower, upper = gap.interval()
    expected = {"value": gap.value, "higher": gap.probability_above(0), "above": gap.probability_above(0.07)}
    for column, values in (expected | {"lower": lower, "upper": upper}).items():
        assert computed[column].to_numpy() == approx(values, abs=3e-4, nan_ok=True), column


def test_the_area_on_the_right_of_0_is_the_chance():
    pairs = [(Scenario(31, 140), Scenario(18, 120)), (Scenario(17, 20, phi=0.1, psi=0.1), Scenario(30, 50))]
    for gap in run(GAPS, {"pairs": [list(map(vars, pair)) for pair in pairs], "drawn": True}):
        x = np.linspace(-1, 1, 4001)
        y = np.interp(x, gap["curve"]["x"], gap["curve"]["y"], left=0, right=0)
        assert np.trapezoid(y, x) == approx(1, abs=2e-3)
        assert np.trapezoid(y[x >= 0], x[x >= 0]) == approx(gap["higher"], abs=2e-3)


def said_of(counts, **settings):
    addresses = [dict(zip(["r", "n", "r_a", "n_a", "noise"], map(str, row), strict=True)) | settings for row in counts]
    return says(EXPLORER, explorer_spec(), addresses)


def test_the_sentence_has_the_numbers_that_its_python_prints():
    counts = [(31, 140, 18, 120, 0), (3, 3, 0, 5, 0.2), (10, 50, 30, 50, 0.1), (5010, 1e5, 5200, 1e5, 0)]
    for said in said_of(counts):
        variables = {"print": lambda *_: None}
        exec(said.python, variables)
        gap = variables["gap"]
        text = said.paragraphs[0].replace("−", "-")
        chance, *points = re.search(r"([\d.]+)%\. The gap.* is (\S+) points?, .* of (\S+) to (\S+)\.$", text).groups()
        assert float(chance) == approx(100 * gap.probability_above(0), abs=0.1)
        for shown, true in zip(points, [gap.value, *gap.interval()], strict=True):
            assert float(shown) == approx(100 * true, abs=0.51 * 10 ** -len(shown.partition(".")[2]))
        assert ("leaves out 0" in said.text) == (gap.interval()[0] > 0 or gap.interval()[1] < 0)


@pytest.mark.parametrize(
    "counts",
    [(31, 140, 18, 120, 0), (31, 140, 22, 120, 0.05), (5, 10, 5, 10, 0), (4, 200, 1, 150, 0), (9, 10, 7, 10, 0)],
)
def test_the_examples_needed_settle_it_as_often_as_is_said(counts):
    (said,) = said_of([counts], view="needed")
    more = int(
        re.search(r"chance of 80% to settle it, A and B each need about ([\d,]+)", said.text)[1].replace(",", "")
    )
    rng, noise, after = np.random.default_rng(0), counts[4], []
    for r, n in (counts[:2], counts[2:4]):
        recorded = noise + (1 - 2 * noise) * rng.beta(0.3, 0.7, 200_000)
        weights = recorded**r * (1 - recorded) ** (n - r)
        truths = rng.choice(recorded, 1000, p=weights / weights.sum())
        after.append(cpest.estimate(r + rng.binomial(more, truths), n + more, 0.3, noise=noise))
    higher = cpest.difference(*after).probability_above(0)
    assert np.mean(np.abs(higher - 0.5) > 0.475) == approx(0.8, abs=0.06)
