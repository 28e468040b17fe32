"""The pages without a browser."""

import pytest

import cpest
from tests.pages import opened


def test_the_filters_keep_the_rules_that_pass_both_in_the_chosen_order(proteins):
    listed = opened("/rules?min_estimate=0.8&min_significance=0.3&order=n").dataframe[0].value
    wanted = cpest.estimate_rules(proteins).query("estimate >= 0.8 and significance >= 0.3")
    assert 1 < len(wanted) < len(proteins)
    assert listed["No."].tolist() == (wanted.sort_values("n", ascending=False, kind="stable").index + 1).tolist()


def test_a_classes_own_noise_wins_over_the_tables(proteins):
    listed = opened("/rules?noise=0.05&noise.helix=0.2").dataframe[0].value
    wanted = cpest.estimate_rules(proteins, noise={"helix": 0.2, "not helix": 0.05})
    assert listed["Estimate"].tolist() == pytest.approx(wanted.estimate.tolist())
