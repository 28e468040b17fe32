"""Each step of an assessment, against a slow and obvious way of computing it."""

import numpy as np
import pytest
from scipy import sparse

from cpest.estimation.noise import effective_counts
from cpest.rules.assessment import held_out
from cpest.rules.assessment.combine import beta_about
from cpest.rules.assessment.shortlist import fold, shortlist
from cpest.rules.assessment.trees import tree_rates


def stump(left, right):
    """The rates of the first class in two leaves, each given as (examples of that class, all examples)."""
    first, n = np.array([np.add(left, right), left, right], dtype=float).T
    counts = np.column_stack([first, n - first])
    return tree_rates(np.array([-1, 0, 0]), n, counts, np.array([1, 2]), np.array([0, 0]))


def test_a_leaf_keeps_more_of_a_step_the_more_examples_show_it():
    rates = np.array([stump((8 * size, 10 * size), (17 * size, 40 * size)) for size in (1, 2, 4, 8, 64)])
    assert (np.diff(rates[:, 0]) > 0).all()
    assert rates[0, 0] < 0.6 and rates[-1] == pytest.approx([0.8, 0.425], abs=0.002)
    assert rates @ [0.2, 0.8] == pytest.approx(0.5)  # The leaves still add up to the root.


def test_a_clear_split_is_kept_and_a_weak_one_is_not():
    assert stump((90, 100), (10, 100)) == pytest.approx([0.9, 0.1], abs=0.002)
    assert stump((3, 3), (97, 197)) == pytest.approx([0.5, 0.5], abs=0.005)


def test_noise_costs_winklers_share_of_the_weight():
    n, prior, noise = np.array([38.0]), np.array([0.5]), np.array([0.1])
    clean = beta_about(np.array([0.75]), 30, 0.02, prior, 0 * noise, 0 * noise)
    a, b = beta_about(np.array([0.7]), 30, 0.02, prior, noise, noise)
    assert np.ravel(clean) == pytest.approx([22.5, 7.5])
    assert a / (a + b) == pytest.approx(0.75)
    assert (a + b) / 30 == pytest.approx(effective_counts(0.7 * n, n, noise, noise)[1] / n)


def prior_for_test_counts(test_r):
    """Forty rules, each right on 18 of 20 in training and tested on 20."""
    twenty, no_noise = np.full(40, 20.0), np.zeros(40)
    candidates = held_out.from_counts(twenty - 2, twenty, np.full(40, 0.3), no_noise, no_noise)
    return np.array(held_out.cross_fitted_prior(candidates, held_out.HeldOut(test_r, twenty, no_noise, no_noise)))


def test_other_rules_test_counts_decide_how_far_training_is_believed():
    for test_r in (8.0, 18.0):
        a, b = prior_for_test_counts(np.full(40, test_r))
        assert a / (a + b) == pytest.approx(test_r / 20, abs=0.03)


def test_a_rules_own_test_counts_do_not_move_its_prior():
    test_r = np.random.default_rng(0).binomial(20, 0.6, 40).astype(float)
    before, after = prior_for_test_counts(test_r), prior_for_test_counts(np.r_[0, test_r[1:]])
    assert after[:, 0] == pytest.approx(before[:, 0])
    assert after[:, 1] != pytest.approx(before[:, 1], rel=0.01)


def test_the_shortlist_is_the_longest_run_within_the_false_share():
    chances = np.array([0.9, 1.0, 0.7, np.nan, 0.96, 0.8])
    assert np.flatnonzero(shortlist(chances, 0.05)).tolist() == [0, 1, 4]
    assert np.flatnonzero(shortlist(chances, 0.1)).tolist() == [0, 1, 4, 5]


def test_certain_rules_make_no_room_for_a_rule_that_is_probably_false():
    assert shortlist(np.r_[np.ones(100), 0.1]).tolist() == [True] * 100 + [False]


def test_folding_equals_comparing_every_pair():
    rng = np.random.default_rng(0)
    cover = (rng.random((20, 40)) < 0.5)[rng.integers(20, size=300)] ^ (rng.random((300, 40)) < 0.05)
    cover[:2] = False
    classes, order = rng.choice(["yes", "no"], 300), rng.permutation(300)[:280]
    expected, leaders = np.arange(300), []
    for rule in order:
        for leader in leaders:
            shared, either = (cover[rule] & cover[leader]).sum(), (cover[rule] | cover[leader]).sum()
            if classes[rule] == classes[leader] and shared >= 0.8 * either > 0:
                expected[rule] = leader
                break
        else:
            leaders.append(rule)
    assert 40 < len(leaders) < 250
    assert fold(sparse.csr_array(cover), order, classes).tolist() == expected.tolist()
