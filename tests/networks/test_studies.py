import numpy as np
import pytest
from hypothesis import example, given, settings
from pytest import approx

from cpest import networks
from cpest.networks import samples
from cpest.networks.learning.classification import NewRows
from cpest.networks.learning.fitting import Prior
from tests.conftest import refusal
from tests.networks.oracles import known_values, random_network, seeds, with_gaps


@pytest.mark.parametrize("share_missing", [0, 0.35])
@settings(max_examples=15)
@given(seeds)
@example(seed=2000)
def test_the_classifiers_agree_with_estimate(share_missing, seed):
    rng = np.random.default_rng(seed)
    net = random_network(rng, 5)
    training = networks.sample(net, 15, seed=seed)
    test = with_gaps(rng, networks.sample(net, 4, seed=seed + 1), share_missing)
    codes = samples.encode(net, training, net.states)
    chances = NewRows(net, samples.encode(net, test, net.states), "v1").classify(codes, Prior(1), rng)
    for place, row in enumerate(known_values(test.drop(columns="v1"))):
        wanted = networks.estimate(net, training, {"v1": "s0"}, row).table
        assert chances["wrong_ml"][:, place] == approx(wanted.wrong_ml.to_numpy(), abs=1e-4, nan_ok=True)
        assert chances["bayes"][:, place] == approx(wanted.bayes.to_numpy(), abs=1e-4)
        if wanted.unique.all():  # At a flat maximum both run out of steps, at slightly different places.
            assert chances["right_ml"][:, place] == approx(wanted.right_ml.to_numpy(), abs=1e-3)


def test_the_classifier_study_learns_from_rows_that_are_all_incomplete():
    net = networks.asia()
    data = networks.sample(net, 600)
    gappy = data.mask(np.random.default_rng(0).integers(8, size=(600, 1)) == np.arange(8))
    study = networks.classifier_study(net, "bronc", gappy, sizes=[300], repeats=2)
    assert gappy.dropna().empty
    assert study.accuracy.between(0.75, 0.9).all()  # Without dysp it would be 0.65.


def test_the_classifier_study_needs_rows_with_a_class():
    data = networks.sample(networks.asia(), 9).assign(lung=["yes", "no", *[None] * 7])
    assert "with a 'lung', not 2" in refusal(networks.classifier_study, networks.asia(), "lung", data)


def test_classifiers_improve_with_more_rows():
    study = networks.classifier_study(networks.naive_bayes(), "spam", sizes=[10, 300], repeats=4).set_index(
        ["size", "estimate"]
    )
    assert (study.brier[300] < study.brier[10]).all()
    assert (
        study.undefined_share[10, "wrong_ml"]
        > study.undefined_share[300, "wrong_ml"]
        >= study.undefined_share[10, "right_ml"]
        == 0
    )


def test_the_sampling_study_agrees_with_the_three_variable_one():
    tables = {
        "y": np.array([0.5, 0.5]),
        "x1": np.array([[0.99, 0.01], [0.01, 0.99]]),
        "x2": np.array([[0.01, 0.99]] * 2),
    }
    net = networks.Network(dict.fromkeys(tables, ("yes", "no")), {"x1": ["y"], "x2": ["y"]}, tables)
    wrong, _, bayes = networks.sampling_study(net, {"y": "yes"}, {"x1": "yes", "x2": "yes"}, repeats=400).itertuples()
    wanted = networks.three_variable_study([0.5]).iloc[0]
    assert wrong.undefined_share == approx(wanted.wrong_ml_undefined_share, abs=3 * wrong.undefined_share_se)
    assert wrong.rmse_where_defined == approx(wanted.wrong_ml_rmse_where_defined, abs=3 * wrong.rmse_where_defined_se)
    assert bayes.rmse == approx(wanted.bayes_rmse, abs=3 * bayes.rmse_se)
