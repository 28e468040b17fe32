from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cpest
from cpest.common.notes import of_kind
from cpest.conditions.cuts import round_cuts
from cpest.model.training import Training, read_training
from cpest.rules.search.chance import SHUFFLED_LEVEL, shuffled_p_value
from cpest.tables.data import read_data_table
from tests.staff import LEFT, TEAMS, chances, people, said, staff


def test_the_list_adds_up(table, rules):
    leavers = (table.left == "yes").sum()
    assert 2 <= len(rules) <= 6
    assert rules.rule.is_unique
    assert rules.estimate.is_monotonic_decreasing
    assert rules.conditions.iloc[-1] == "(default)"
    assert (rules.n.sum(), rules.r.sum()) == (len(table), leavers)
    np.testing.assert_allclose(rules[["share", "caught"]].T, [rules.n / len(table), rules.r / leavers])
    np.testing.assert_allclose(rules.lift, rules.estimate * len(table) / leavers, rtol=0.03)
    together = rules.attrs["together"]
    assert together["caught"] == pytest.approx(rules.caught[:-1].sum())
    assert together["lower"] < together["expected"] < together["upper"]


def test_its_texts_count_as_the_list_does(table, rules):
    for counted in (cpest.count_rules(rules, table), cpest.check_rules(rules, table).assign(r=lambda t: t.test_r)):
        assert counted.r.tolist() == rules.r.tolist()


def test_the_planted_groups_are_found_and_the_intervals_hold(rules):
    assert rules.conditions.tolist() == [f"team = {TEAMS[0]}", "(default)"]  # No later row could meet an early date.
    assert "drifts with 'hired'" in of_kind(rules.attrs["notes"], "drift")[0]
    fresh = staff(20_000, 5)
    truth = chances(fresh).groupby(cpest.apply_rules(rules, fresh).rule).mean()[rules.rule].to_numpy()
    assert ((rules.lower < truth) & (truth < rules.upper)).all()


def test_limits_seed_progress_and_left_out_columns(table):
    shares = []
    short = cpest.find_rules(table, LEFT, 2, 1, leave_out=["hired"], progress=shares.append)
    assert short.conditions[0] == f"team = {TEAMS[0]}"
    assert len(short) <= 3
    assert "as asked: 'hired'" in said(short)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    pd.testing.assert_frame_equal(short, cpest.find_rules(table, LEFT, 2, 1, leave_out="hired"))


def test_a_numeric_outcome_leaves_its_own_column_out(table):
    found = cpest.find_rules(table, "wage > 20", most=1, keep="kids")
    assert found.rule.tolist() == ["kids = 3+ => wage > 20", "(default) => wage > 20"]


def test_shuffled_outcomes_seldom_pass_for_real_ones(table):
    training, rng = read_training(table.head(200), LEFT), np.random.default_rng(0)
    outcomes = [replace(training.outcome, y=rng.permutation(training.outcome.y)) for _ in range(150)]
    p_values = np.array([shuffled_p_value(Training(training.data, outcome), 0) for outcome in outcomes])
    assert 0.01 < (p_values <= SHUFFLED_LEVEL).mean() < 0.07


def test_an_unrelated_outcome_gives_only_everyone_else(table):
    found = cpest.find_rules(table.assign(left=table.id % 4 == 0), "left")
    assert (found.conditions.tolist(), found.r[0]) == (["(default)"], 250)
    assert of_kind(found.attrs["notes"], "nothing")


def test_columns_that_only_matter_together_are_found():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((800, 4)) < 0.5, columns=list("abcd"))
    found = cpest.find_rules(table.assign(y=rng.random(800) < np.where(table.a ^ table.b, 0.8, 0.1)), "y")
    assert found.estimate[0] > 0.7


def test_a_persons_rows_are_no_evidence_for_each_other():
    table = people(80, 10, seed=1)
    assert len(cpest.find_rules(table.drop(columns="person"), "ill")) > 1
    assert len(cpest.find_rules(table, "ill", groups="person")) == 1


@pytest.mark.parametrize("column", ["leaving date", "reason", "months paid"])
def test_a_giveaway_is_left_out_and_named(table, rules, column):
    small = table.head(300)
    gone = small.left == "yes"
    columns = {
        "leaving date": small.hired.where(gone),
        "reason": small.team.where(gone, "stayed"),
        "months paid": np.where(gone, small.id % 11, 12),
    }
    found = cpest.find_rules(small.assign(**{column: columns[column]}), LEFT)
    assert [note.option for note in of_kind(found.attrs["notes"], "giveaway")] == [("keep", column)]
    assert not found.conditions.str.contains(column).any()
    assert (found.lower[:-1] < 1 - 0.5 / found.n[:-1]).all()
    assert not of_kind(rules.attrs["notes"], "giveaway")


def test_a_missing_value_can_be_the_sign(table):
    found = cpest.find_rules(table.assign(left=table["pay (€)"].isna()), "left", keep="pay (€)")
    assert found.conditions.tolist() == ["pay (€) is missing", "(default)"]


def test_counts_stand_for_rows(table):
    counted = table.groupby(["team", "left"]).size().rename("n").reset_index()
    found = cpest.find_rules(counted, LEFT, counts="n")
    assert (found.conditions[0], found.n[0]) == (f"team = {TEAMS[0]}", (table.team == TEAMS[0]).sum())


def test_a_large_table_with_alternating_rows_is_sampled_fairly():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"visit": ["before", "after"] * 8000, "x": rng.normal(size=16_000).round(1)})
    found = cpest.find_rules(table.assign(y=rng.random(16_000) < np.tile([0.1, 0.5], 8000)), "y", 1, 1)
    assert (found.conditions[0], found.n[0]) == ("visit = after", 8000)


def test_noise_moves_the_estimates_outwards(table, rules):
    corrected = cpest.find_rules(table, LEFT, noise=0.05)
    np.testing.assert_allclose(corrected.estimate, (rules.estimate - 0.05) / 0.9, atol=0.02)


@pytest.mark.parametrize(
    ("values", "cuts"),
    [
        (np.arange(1037, 8991), ["3000", "5000", "7000"]),
        (pd.date_range("2020-01-05", "2023-12-20"), ["2021-01-01", "2022-01-01", "2023-01-01"]),
    ],
)
def test_cuts_are_round(values, cuts):
    attribute = read_data_table(pd.DataFrame({"x": values}))["x"]
    assert [attribute.show(cut) for cut in round_cuts(attribute, [0.25, 0.5, 0.75])] == cuts


def test_a_common_outcomes_list_goes_on_past_a_quarter_of_the_rows():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(10, size=(1500, 3)), columns=list("abc"))
    certain = (table.a >= 7) | (table.b >= 7) | (table.c == 0)
    found = cpest.find_rules(table.assign(y=certain | (rng.random(1500) < 0.05)), "y")
    assert found.r.iloc[-1] / found.n.iloc[-1] < 0.1


def test_being_filled_in_is_not_written_as_differing_from_one_word():
    rng = np.random.default_rng(0)
    client = pd.Series(rng.choice([f"c{k}x" for k in range(15)], 900)).where(rng.random(900) < 0.3)
    table = pd.DataFrame({"client": client, "score": rng.integers(100, size=900)})
    found = cpest.find_rules(table.assign(won=rng.random(900) < np.where(client.isna(), 0.1, 0.6)), "won")
    assert found.conditions.iloc[-2] == "client is not missing"
    assert not found.conditions.str.contains("!=|not in").any()
