"""Each step of an assessment, against a slow and obvious way of computing it."""

import numpy as np
import pytest
from cpest.rules.assessment.ceiling import NoiseCeiling, class_bounds
from cpest.rules.assessment.features import Features, from_attributes
from cpest.rules.assessment.rates import data_rates, most_luck, tree_rates, unexplained_share
from scipy import sparse, stats

from cpest.estimation.noise import effective_counts
from cpest.rules.assessment import classifiers, held_out, neighbours
from cpest.rules.assessment.combine import beta_about
from cpest.rules.assessment.shortlist import fold, shortlist
from cpest.tables.data import read_data_table


def normal_features(rows, columns, seed=0):
    return Features(np.random.default_rng(seed).normal(size=(rows, columns)).astype(np.float32), np.arange(columns))


def test_numbers_become_ranks_and_words_and_gaps_become_indicators():
    table = read_data_table("size,sex,colour\n1,f,red\n1000,m,red\n,f,blue\n2,f,green")
    features = from_attributes([table[name] for name in table.names], np.arange(4))
    assert features.column.tolist() == [0, 0, 1, 2, 2, 2]
    assert features.values[:, 0] == pytest.approx(stats.zscore([1, 3, 2, 2]))
    assert (features.values[:, 1] > 0).tolist() == [False, False, True, False]


@pytest.mark.parametrize("groups", [np.arange(30), np.random.default_rng(0).integers(12, size=30)])
def test_the_kernel_classifier_equals_refitting_without_each_group(monkeypatch, groups):
    monkeypatch.setattr(classifiers, "RIDGES", (0.2,))
    rows, copies = normal_features(30, 3).values, normal_features(30, 3, seed=1).values
    right = rows[:, 0] > 0.3
    predicted = classifiers.kernel_ridge(np.stack([rows, copies]), right[None], groups)[0]

    def kernel(first, second):
        return 1 + np.exp(-np.square(first[:, None] - second).mean(axis=2) / 2)

    for row in range(30):
        kept = groups != groups[row]
        noise = 0.1 * (np.eye(kept.sum()) + np.equal.outer(groups[kept], groups[kept]))
        weights = np.linalg.solve(kernel(rows[kept], rows[kept]) + noise, right[kept] - 0.5)
        refitted = kernel(np.stack([rows[row], copies[row]]), rows[kept]) @ weights + 0.5
        assert predicted[:, row] == pytest.approx(refitted.clip(0, 1), abs=1e-4)


def test_a_rows_own_label_does_not_move_its_score(monkeypatch):
    monkeypatch.setattr(classifiers, "RIDGES", (0.2,))
    features = normal_features(80, 3)
    right = features.values[:, 0] > 0
    flipped = right ^ (np.arange(80) == 7)
    before, after = (
        classifiers.predict(features, labels[None], np.arange(80), 0).scores[0] for labels in (right, flipped)
    )
    assert after[7] == pytest.approx(before[7], abs=1e-5)
    assert np.abs(after - before).max() > 0.05


def test_blocks_hold_each_row_once_and_similar_rows_together(monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK_ROWS", 50)
    values = normal_features(200, 3).values
    values[::2] += 20
    blocks = neighbours.similar_blocks(values)
    assert [len(block) for block in blocks] == [50] * 4
    assert sorted(np.concatenate(blocks)) == list(range(200))
    assert all(len(set(block % 2)) == 1 for block in blocks)


def test_a_recombined_row_takes_whole_columns_from_another_row():
    features = Features(normal_features(60, 4).values, np.array([0, 1, 1, 2]))
    rows = np.arange(60)
    recombination = neighbours.recombine(features, [rows], np.random.default_rng(0))
    own, *copies = recombination.versions(features, rows)
    assert (own == features.values).all()
    assert (recombination.donors != rows).all()
    assert recombination.swapped.mean() == pytest.approx(neighbours.SWAPPED_SHARE, abs=0.05)
    for feature, column in enumerate(features.column):
        assert (np.array(copies)[:, :, feature] == features.values[recombination.sources(column), feature]).all()


def test_the_rate_from_data_follows_its_formula():
    assert data_rates(9, 10, 1, 0.6, luck=3) == pytest.approx(309 / 510)
    assert unexplained_share(np.array([[0.05, 0.95], [0.4, 0.4]])) == pytest.approx([0.19, 1])
    assert most_luck(2, 30, 1.0) == pytest.approx(0.65 * np.sqrt(2 * np.log(300**2)))
    assert most_luck(2, 30, 0.0) == 0


def test_a_large_rule_keeps_what_luck_cannot_explain():
    assert data_rates(360, 400, 1, 0.3, luck=3.5) == pytest.approx(0.9 - 3.5 * 0.0245, abs=1e-3)


def stump(left, right):
    """The rates of the first class in two leaves, each given as (examples of that class, all examples)."""
    first, n = np.array([np.add(left, right), left, right], dtype=float).T
    counts = np.column_stack([first, n - first])
    return tree_rates(np.array([-1, 0, 0]), n, counts, np.array([1, 2]), np.array([0, 0]))


def test_the_rate_from_a_tree_follows_its_formula():
    chi_squared = stats.chi2_contingency([[16, 4], [34, 46]], correction=False).statistic
    unexplained = 1 - chi_squared / 100 * chi_squared**2 / (chi_squared**2 + 15**2)
    belief = chi_squared**2 / (chi_squared**2 + (12 * (1 + 8 / 20) * unexplained) ** 2)
    assert stump((16, 20), (34, 80)) == pytest.approx([0.5 + 0.3 * belief, 0.5 - 0.075 * belief])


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


def test_each_class_is_bounded_by_the_error_rate_of_its_most_confident_rows():
    scores = np.r_[np.full(60, 0.99), np.full(80, 0.02), np.full(160, 0.6)]
    right = scores > 0.5
    right[[0, 1, 2, 3, 4, 5, 60, 61]] ^= True
    right[140::2] = False
    limits = [stats.binomtest(*counts).proportion_ci(0.95).high for counts in ((6, 60), (2, 80))]
    bounds = class_bounds(scores[None], right[None], ["yes"], np.arange(300), 0)
    assert bounds.to_numpy() == pytest.approx(np.array([[60, 0.1, limits[0]], [80, 0.025, limits[1]]]))
    assert NoiseCeiling.of(bounds) == pytest.approx((0.1, limits[0]))
    assert NoiseCeiling.of(bounds).shared == pytest.approx((0.025, limits[1]))
    twice = class_bounds(scores.repeat(2)[None], right.repeat(2)[None], ["yes"], np.arange(300).repeat(2), 1)
    assert twice["upper"].tolist() == pytest.approx(limits)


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
