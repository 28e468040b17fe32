"""The JavaScript gives the reference values, and what Python gives."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import chi2

from cpest.common import wording
from cpest.estimation.cases import NOTES
from cpest.estimation.estimators import likelihood_ratio
from cpest.estimation.formula import worked_formula
from cpest.estimation.methods import METHODS
from cpest.estimation.scenario import Scenario
from cpest.ui.explorer.spec import explorer_spec
from tests.conftest import HERE
from tests.javascript import run

ESTIMATE = """
    import { estimate, likelihoodRatio, likelihoodRatioPValue } from "./live/rule.js";
    result = given.map((scenario) => {
      const fit = estimate(scenario);
      const { rStar, nStar } = fit.evidence;
      const [lower, upper] = fit.interval();
      return {
        estimate: fit.value, significance: fit.significance, r_star: rStar, n_star: nStar, n0: fit.n0,
        lower, upper, above: fit.probabilityAbove(0.6), case: fit.case,
        likelihood_ratio: likelihoodRatio(scenario), p_value: likelihoodRatioPValue(scenario),
      };
    });
"""


def random_rules(rng, size):
    """Counts from 0 to 10¹², with the edge cases common."""
    n = np.floor(10 ** (rng.uniform(0, 1, size) * rng.choice([1, 2.5, 6, 11.3], size))) * (rng.random(size) > 0.04)
    prior = rng.choice([0.001, 0.3, 0.5, 0.9, 0.999, *rng.random(5)], size)
    share = np.select([rng.random(size) < 0.1 for _ in range(3)], [0, 1, prior], rng.random(size))
    phi, psi = rng.choice([0, 0, 1e-6, 0.1, 0.2, 0.45], (2, size))
    return {
        "r": np.where(rng.random(size) < 0.8, np.round(share * n), share * n),
        "n": n,
        "prior": prior,
        "phi": phi,
        "psi": psi,
        "t": rng.choice([1e-5, 0.005, 0.025, 0.25], size),
        "m": rng.choice([0, 1e-9, 0.01, 2, 100, 1e9], size),
        "total": n + 10,
        "domain_size": 4 * n + 50,
    }


def scenarios_of(rules, **choices):
    return [Scenario(**rule, **choices) for rule in pd.DataFrame(rules).to_dict("records")]


def test_javascript_gives_every_reference_value():
    reference = pd.read_csv(HERE / "reference" / "rule-estimates.csv")
    rows = reference.loc[:, :"t"].to_dict("records")
    computed = pd.DataFrame(run(ESTIMATE, rows))
    without_noise = run(ESTIMATE, [row | {"phi": 0, "psi": 0} for row in rows])  # As the reference's ratio is.
    computed["likelihood_ratio"] = [result["likelihood_ratio"] for result in without_noise]
    for column in ("estimate", "significance", "r_star", "n_star", "likelihood_ratio"):
        np.testing.assert_allclose(computed[column].astype(float), reference[column], rtol=0, atol=1e-6, err_msg=column)


@pytest.mark.parametrize("model", ["exact", "winkler"])
def test_javascript_agrees_with_python_on_random_rules(model):
    rules = random_rules(np.random.default_rng(len(model)), 250)
    scenarios = [one for name in METHODS for one in scenarios_of(rules, method=name, noise_model=model)]
    frame = pd.DataFrame(run(ESTIMATE, [vars(scenario) for scenario in scenarios]))
    assert frame["p_value"].to_numpy() == approx(chi2.sf(frame["likelihood_ratio"], 1), 1e-9, 1e-300)
    counts = rules["r"], rules["n"], rules["prior"]
    for position, name in enumerate(METHODS):
        computed = frame.iloc[250 * position : 250 * (position + 1)]
        result = Scenario(method=name, noise_model=model).estimate(**rules)
        lower, upper = result.interval()
        expected = {
            "estimate": result.value,
            "significance": result.significance,
            "n0": result.n0,
            "n_star": result.n_star,
            "lower": lower,
            "upper": upper,
            "above": result.probability_above(0.6),
            "likelihood_ratio": likelihood_ratio(*counts, noise=(rules["phi"], rules["psi"])),
        }
        for column, values in expected.items():
            assert computed[column].astype(float).to_numpy() == approx(values, 1e-6, 1e-4, nan_ok=True), (name, column)
        if METHODS[name].has_posterior:
            notes = {case.name: note for case, note in NOTES.items()}
            assert list(computed["case"].map(notes)) == list(result.note)


def test_the_formula_reads_as_pythons_does():
    rules = [
        Scenario(),
        Scenario(0, 0, m=0),
        Scenario(6, 20),
        Scenario(5, 5, m=0),
        Scenario(17, phi=0.1, psi=0.05, m=0),
        Scenario(17, phi=0.1, psi=0.1, noise_model="winkler"),
        Scenario(19, phi=0.1, psi=0.1, noise_model="winkler"),
    ]
    scenarios = [replace(rule, method=name) for rule in rules for name in METHODS]
    script = """
        import { workedFormula } from "./explorer/numbers.js";
        import { estimate } from "./live/rule.js";
        result = given.scenarios.map((scenario) => workedFormula(given.spec, estimate(scenario)));
    """
    written = run(script, {"spec": explorer_spec(), "scenarios": [vars(one) for one in scenarios]})
    assert written == ["\n".join(worked_formula(scenario.estimate())) for scenario in scenarios]


def test_numbers_are_worded_as_python_words_them():
    rng = np.random.default_rng(0)
    values = [0, 1, -2.5, 0.99999, 1e-5, 1e12, 2.5e17, *(10 ** rng.uniform(-12, 7, 300))]
    script = 'import { number, percent } from "./live/wording.js"; result = given.map((x) => [number(x), percent(x)]);'
    for value, (number, percent) in zip(values, run(script, values), strict=True):
        assert number == wording.number(value)
        if 0 <= value <= 1:
            assert percent == wording.percent(value)


def test_no_bound_is_a_run_of_nines():
    intervals = {
        "0.703 to 0.975": (0.70311, 0.97482),
        "0.86 to nearly 1": (0.86, 0.99999999),
        "nearly 0 to 0.2": (1e-30, 0.2),
        "0.8994 to 0.9006": (0.899411, 0.900587),
        "nearly 1": (1 - 3e-12, 1 - 1e-15),
        "0 to 1": (0, 1),
    }
    script = 'import { interval } from "./live/wording.js"; result = given.map((ends) => interval(...ends));'
    assert run(script, list(intervals.values())) == list(intervals)


def test_the_area_under_the_drawn_curve_is_the_significance():
    scenarios = [Scenario(), Scenario(9e5, 1e6), Scenario(8e5, 1e6, phi=0.1, psi=0.1, t=0.0005), Scenario(3, 3)]
    script = """
        import { curveOf } from "./live/curves.js";
        import { estimate } from "./live/rule.js";
        result = given.map((scenario) => {
          const { posterior, value } = estimate(scenario);
          return curveOf(posterior, [value - scenario.t, value + scenario.t]);
        });
    """
    for scenario, curve in zip(scenarios, run(script, [vars(one) for one in scenarios]), strict=True):
        result, x, y = scenario.estimate(), np.array(curve["x"]), np.array(curve["y"])
        inside = np.abs(x - result.value) <= scenario.t + 1e-9
        assert np.trapezoid(y[inside], x[inside]) == approx(result.significance, abs=2e-3)
    assert curve["height"] < 10  # The pole of 3 out of 3 does not set the height of the chart.
