import numpy as np
import pandas as pd
import pytest
from pytest import approx

import cpest
from cpest import data, lab
from cpest.common.notes import of_kind
from cpest.lab import domains, learner, paper, verdicts
from cpest.lab.domain import COMMONEST
from tests.conftest import refusal


def test_krk_has_the_known_number_of_illegal_positions():
    assert (domains.krk().positive.sum(), len(domains.krk().positive)) == (86_976, 262_144)


def test_proteins_are_split_by_chain():
    domain = domains.proteins()
    train, test = domain.split(3000, np.random.default_rng(0))
    assert (len(domain.positive), domain.positive.sum()) == (6860, 2468)
    assert not set(domain.groups[train]) & set(domain.groups[test])


def test_the_drugs_features_leave_out_the_answer():
    assert not [name for name in domains.drugs().names if name.startswith(("activity", "compound", "potent"))]


def test_the_learner_finds_a_planted_concept():
    holds = np.random.default_rng(0).random((8, 500)) < 0.5
    rules = learner.learn(holds, (holds[0] & holds[1]) | (holds[2] & holds[3] & holds[4]), 3, 5)
    assert sorted(map(sorted, rules)) == [[0, 1], [2, 3, 4]]


def test_counts_and_truth_are_each_rules_own():
    run, domain = lab.run("krk", noise=0.2, min_cover=5, max_length=3), domains.krk()
    for rule in run.table.itertuples():
        cover = domain.features[[domain.names.index(name) for name in rule.rule.split(" and ")]]
        assert len(cover) <= 3 and rule.n >= 5
        cover = cover.all(axis=0)
        assert (rule.r, rule.n) == (run._labels[cover[run._train]].sum(), cover[run._train].sum())
        assert rule.truth == approx(domain.positive[cover].mean())
        assert rule.prior == approx((run._labels.sum() + 1) / 1002)
    assert (run._labels != domain.positive[run._train]).mean() == approx(0.2, abs=0.04)


def test_a_rules_text_means_what_was_counted():
    table = lab.run("drugs").table
    whole = cpest.count_rules(table[["rule"]], data.DRUGS, target="potent = yes")
    assert (
        whole[["r", "n"]].to_numpy().tolist()
        == (table[["r", "n"]].to_numpy() + table[["test_r", "test_n"]].to_numpy()).tolist()
    )


@pytest.mark.parametrize("domain", domains.DOMAINS)
def test_the_same_seed_gives_the_same_table(domain):
    first, again, other = (lab.run(domain, noise=0.1, seed=seed).table for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_cross_validation_never_sees_the_test_set():
    run = lab.run("drugs")
    blind = type(run)(run._domain, run._train, run._labels, run._test[:0], run._noise, run._limits, run._seed)
    assert blind.cross_validate() == run.cross_validate()


def test_ones_own_table():
    frame = pd.DataFrame({"x": range(100), "leak": np.arange(100) >= 50, "y": ["low"] * 50 + ["high"] * 50})
    assert lab.run(frame, target=("y", "high"), ignore=["leak"]).table.rule.tolist() == ["x > 49"]
    assert "no value 'middle'" in refusal(lab.run, frame, target=("y", "middle"))


def test_holms_correction():
    assert verdicts.holm(np.array([0.04, 0.01, 0.03])) == approx([0.06, 0.03, 0.06])


def test_the_rank_test_finds_a_consistent_order():
    ranks, friedman, pairs = verdicts.rank_test(
        pd.DataFrame(np.outer(np.arange(1, 13), [3, 1, 2, 4, 5]), columns=paper.UNTUNED)
    )
    assert list(ranks.index[[0, -1]]) == ["unit", "frequency"]
    assert friedman < 1e-6
    assert pairs.p_value.to_numpy() == approx(10 * 2 / 2**12)


def test_verdicts_follow_the_run():
    run = paper.reproduce(1)
    assert verdicts.verdicts(run).verdict[4] == "Fails"
    run.errors["frequency"], run.errors["unit"] = 1.0, 0.0
    assert verdicts.verdicts(run).verdict[[0, 1, 4]].tolist() == ["Holds", "Fails", "Holds"]


def test_the_noise_study_meets_itself_at_the_true_rate():
    right, wrong = (each.set_index("noise") for each in lab.noise_study(0.1, repeats=1))
    assert right.loc[0.1].equals(wrong.loc[0.1])
    assert (right.winkler[0], right.discarded[0]) == (right.exact[0], 0)
    assert wrong.frequency.nunique() == 1


@pytest.mark.parametrize("domain", domains.DOMAINS)
def test_the_training_table_gives_the_rules_their_counts(domain):
    run = lab.run(domain, noise=0.1, size=300)
    recount = cpest.count_rules(run.table[["rule", "class"]], run.training, target="class")
    assert recount[["r", "n"]].to_numpy().tolist() == run.table[["r", "n"]].to_numpy().tolist()


def test_a_table_is_read_with_the_shared_options_and_its_problems_are_named():
    rows = "".join(f"{'n.d.' if x == 7 else x};{'NA' if x == 9 else 'ab'[x >= 50]}\n" for x in range(100))
    run = lab.run(rows.encode(), target=("y", "b"), names=["x", "y"], missing=["NA"])
    assert (run.table.r == run.table.n).all()
    assert "'n.d.' in row 8" in " ".join(run.notes)
    assert "Left out 1 row whose class is missing." in run.notes


def test_only_the_commonest_values_of_a_crowded_column_are_features(monkeypatch):
    monkeypatch.setattr("cpest.lab.domain.COLUMN_CELLS", 1000)
    frame = pd.DataFrame({"postcode": [f"p{row % 40}" for row in range(430)], "y": np.arange(430) % 40 == 3})
    run = lab.run(frame, target=("y", "True"), keep=["postcode"])
    assert len(run._domain.names) == 2 * COMMONEST
    assert run.table.rule.tolist() == ["postcode = p3"]
    assert "30 commonest values of these columns are used: 'postcode'" in " ".join(run.notes)


def visits():
    """Five visits of each of 80 patients."""
    rng = np.random.default_rng(0)
    patient = rng.permutation(np.repeat(np.arange(80), 5))
    age, pulse = rng.integers(20, 90, 80)[patient], rng.integers(50, 110, 400)
    return pd.DataFrame({"patient": patient + 100, "age": age, "pulse": pulse, "ill": np.where(pulse > 90, "y", "n")})


def test_a_target_is_a_text_a_pair_or_a_condition():
    pair = lab.run(visits(), target=("ill", "y"))
    assert lab.run(visits(), target="ill = y").table.equals(pair.table)
    run = lab.run(visits(), target="pulse > 90", ignore="ill")
    assert not run.table.rule.str.contains("pulse").any()
    recount = cpest.count_rules(run.table[["rule", "class"]], run.training, target=run.training.columns[-1])
    assert recount.r.tolist() == run.table.r.tolist()
    assert run.table.class_total[0] == pair.table.class_total[0]


@pytest.mark.parametrize(
    ("domain", "options", "message"),
    [
        ("krk", {"target": "potent = yes"}, "'krk' is built in"),
        ("drugs", {"groups": "compound"}, "'drugs' is built in"),
        (visits(), {}, "a table with a target"),
        (visits(), {"target": "ill = maybe"}, "'maybe'"),
        (visits(), {"target": ("ill",)}, "must be a text"),
        (visits().assign(ward=1), {"target": "ill = y", "groups": "ward"}, "no whole group to test on"),
    ],
)
def test_a_run_that_cannot_be_made_is_refused(domain, options, message):
    assert message in refusal(lab.run, domain, **options)


def test_a_repeating_id_is_taken_as_groups_which_then_stay_on_one_side():
    run = lab.run(visits(), target="ill = y")
    patient = visits().patient
    assert not set(patient[run._train]) & set(patient[run._test])
    assert run.training[run.groups].nunique() == 40
    assert of_kind(run.notes, "groups")[0].warns


def test_copies_stay_on_one_side_but_counted_examples_do_not():
    table = visits().drop(columns="patient").drop_duplicates()
    run = lab.run(pd.concat([table, table]), target="ill = y")
    assert not set(run._train % len(table)) & set(run._test % len(table))
    assert of_kind(run.notes, "groups")[0].warns
    run = lab.run(table.assign(times=2), target="ill = y", counts="times")
    assert set(run._train // 2) & set(run._test // 2)


def test_a_numeric_id_is_in_no_rule():
    run = lab.run(visits().assign(record_id=np.arange(400) + 1), target="ill = y", ignore=["pulse"])
    assert not run.table.rule.str.contains("record_id").any()
    assert "'record_id'" in " ".join(run.notes)


def test_the_training_table_holds_dates_that_need_no_option():
    days, months = np.random.default_rng(0).integers(1, 13, (2, 200))
    dates = [f"{day:02}/{month:02}/2024" for day, month in zip(days, months, strict=True)]
    learnt = lab.run(pd.DataFrame({"when": dates, "late": months > 6}), target="late", day_first=True)
    recount = cpest.count_rules(learnt.table[["rule", "class"]], learnt.training, target="late")
    assert recount[["r", "n"]].to_numpy().tolist() == learnt.table[["r", "n"]].to_numpy().tolist()
