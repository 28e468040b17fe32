import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import cpest
from cpest.estimation.methods import bayesian
from cpest.rules.analysis import analyse
from cpest.rules.evaluation import calibration
from cpest.rules.evaluation import errors as evaluation
from cpest.rules.evaluation.predictive import predictive
from tests.conftest import REFERENCE, refusal


def reference(name):
    return pd.read_csv(REFERENCE / f"protein-rules-{name}.csv")


def fair_rules(size, m, noise=0.0):
    """Rules whose truths really come from the m-estimate's prior."""
    rng = np.random.default_rng(0)
    truth, n = rng.beta(0.3 * m, 0.7 * m, size), rng.integers(5, 60, size)
    r = rng.binomial(n, noise + (1 - 2 * noise) * truth)
    return pd.DataFrame({"r": r, "n": n, "prior": 0.3, "test_r": rng.binomial(30, truth), "test_n": 30})


def test_table_3(proteins):
    errors, wanted = cpest.evaluate_rules(proteins).set_index("method"), reference("mse").set_index("method")
    assert errors.loc[wanted.index].to_numpy() == approx(wanted.to_numpy(), abs=1e-7)


@pytest.mark.parametrize("method", [*bayesian()])
def test_figure_1(proteins, method):
    curve = evaluation.retained(evaluation.judged_rules(analyse(proteins), method))
    assert curve == approx(reference("figure-1")[method].to_numpy(), abs=1e-7)


@pytest.mark.parametrize("method", [*bayesian()])
def test_table_5(proteins, method):
    wanted = reference("table-5").query("method == @method").drop(columns="method")
    assert evaluation.reliability(analyse(proteins), method)[wanted.columns].to_numpy() == approx(wanted.to_numpy())


def test_the_target_is_the_truth_then_test_accuracy_corrected_if_noisy():
    table = pd.DataFrame({"r": 1, "n": 2, "truth": [0.7, None, None], "test_r": [1, 10, 0], "test_n": [4, 10, 0]})
    assert analyse(table, noise=0.1, noisy_test=True).target == approx([0.7, 1.125, np.nan], nan_ok=True)


def test_only_a_prior_from_data_is_corrected_and_only_under_exact():
    table = pd.DataFrame({"r": 1, "n": 2, "prior": [0.34, 0.34, 0.05], "prior_source": ["given", "data", "data"]})
    assert analyse(table, noise=0.1).prior == approx([0.34, 0.3, 0.001])
    assert analyse(table, noise=0.1, noise_model="winkler").prior == approx([0.34, 0.34, 0.05])


def test_one_prior_cannot_serve_two_classes(proteins):
    assert "2 classes" in refusal(cpest.estimate_rules, proteins, prior=0.3)
    changed = cpest.estimate_rules(proteins, prior={"helix": 0.1}).groupby("class")["prior"].first()
    assert changed["helix"] == 0.1 < changed["not helix"]


def test_hindsight_beats_every_m_tried(proteins):
    def error(m):
        return cpest.evaluate_rules(proteins, m=m).set_index("method").mse["m"]

    assert error(cpest.choose_m(proteins, by="hindsight")) <= min(map(error, (0, 5, 10, 15, 20, 30, 100))) + 1e-9


def test_a_rules_cross_fitted_m_ignores_its_own_test_counts(proteins):
    few = proteins.head(4)
    flipped = few.assign(test_r=np.r_[0, few.test_r[1:]])
    before, after = cpest.choose_m(few), cpest.choose_m(flipped)
    assert before[0] == after[0]
    assert (before[1:] != after[1:]).any()


@pytest.mark.parametrize("noise", [0, 0.1])
def test_marginal_likelihood_recovers_the_m_of_unselected_rules(noise):
    assert cpest.choose_m(fair_rules(2000, 8, noise), by="likelihood", noise=noise) == approx(8, rel=0.15)


@pytest.mark.parametrize("test_n", [40, 5000])
def test_the_predictive_chance_is_beta_binomial(test_n):
    rules = analyse(pd.DataFrame({"r": [18], "n": 20, "prior": 0.3, "test_r": 1, "test_n": test_n}))
    k = np.arange(test_n + 1)
    wanted = stats.betabinom.pmf(k, test_n, 18.3, 2.7)[np.abs(k / test_n - 18.3 / 21) <= 0.025].sum()
    assert predictive(rules, "unit") == approx([wanted], abs=1e-6)


@pytest.mark.parametrize("noise", [0, 0.1])
def test_for_fair_rules_the_prediction_holds_where_the_papers_expectation_fails(noise):
    total = evaluation.reliability(analyse(fair_rules(4000, 8, noise), noise=noise, m=8), "m").sum()
    assert total.within == approx(total.predicted_within, rel=0.08)
    assert total.within < 0.9 * total.expected_within


def test_recalibration_keeps_its_promise_and_ignores_a_rules_own_hit():
    table = fair_rules(2000, 50)
    chances, hit = cpest.calibrate_rules(table), evaluation.hits(analyse(table), "unit")
    assert (
        calibration.scores(chances.recalibrated.to_numpy(), hit)[0]
        < 0.03
        < calibration.scores(chances.significance.to_numpy(), hit)[0]
    )
    table.loc[(row := hit.argmax()), "test_r"] = 30
    assert cpest.calibrate_rules(table).recalibrated[row] == pytest.approx(chances.recalibrated[row], abs=1e-9)


def test_a_cross_fitted_m_serves_all_three_functions(proteins):
    m = cpest.choose_m(proteins.head(12))
    few = proteins.head(12)
    assert len(set(m)) > 1
    wanted = ((few.r + m * few.prior) / (few.n + m)).to_numpy()
    results = cpest.estimate_rules(few, method="m", m=m)
    assert results.estimate.to_numpy() == approx(wanted)
    mse = cpest.evaluate_rules(few, m=m).set_index("method").mse["m"]
    assert mse == approx(((wanted - few.test_r / few.test_n) ** 2).mean())
    assert cpest.calibrate_rules(few, method="m", m=m).significance.tolist() == approx(results.significance.tolist())
    assert analyse(few, m=m).take(np.array([7, 2])).estimate("m").value == approx(wanted[[7, 2]])
    assert "m has the shape (12,), but the table has 90 rules" in refusal(cpest.estimate_rules, proteins, m=m)


@pytest.mark.parametrize(
    "function", [cpest.estimate_rules, cpest.evaluate_rules, cpest.calibrate_rules, cpest.choose_m]
)
def test_the_advice_on_a_missing_prior_can_be_followed(function):
    table = fair_rules(20, 8)
    bare = table.drop(columns="prior")
    assert "prior=" in refusal(function, bare)
    assert len(function(bare, prior=0.3)) == len(function(table))


def test_other_assumptions_keep_only_the_estimates_that_do_not_depend_on_them(proteins):
    rules = analyse(proteins)
    unit, with_m = rules.estimate("unit"), rules.estimate("m")
    assert (rules.assuming(t=0.2).estimate("unit").significance > unit.significance).all()
    assert (rules.assuming(m=50).estimate("m").value != with_m.value).all()
    assert rules.assuming(m=50).estimate("unit") is unit


def test_recalibration_copes_with_rules_that_all_miss():
    table = fair_rules(30, 8).assign(r=0, n=20, test_r=30)
    assert (cpest.calibrate_rules(table).recalibrated < 0.1).all()
