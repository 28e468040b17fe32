"""What `assess_rules` hands back, and what becomes of it when it is handed in again."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.tree import DecisionTreeClassifier

import cpest
from cpest.common.notes import of_kind
from cpest.data import PROTEIN_RULES
from cpest.tables.export import to_csv, to_xlsx
from tests.conftest import STORED

RULES = [
    "contract = monthly and age > 19 => churn = yes",
    "contract = monthly => churn = yes",
    "age > 50 => churn = yes",
]
FIGURES = ["estimate", "lower", "upper", "significance", "lift", "probability_above"]


@pytest.fixture(scope="module")
def customers():
    """Monthly contracts churn, and 10% of the labels are flipped."""
    rng = np.random.default_rng(0)
    contract, age = rng.choice(["monthly", "yearly"], 200), rng.integers(18, 80, 200)
    churn = (contract == "monthly") ^ (rng.random(200) < 0.1)
    return pd.DataFrame({"contract": contract, "age": age, "churn": np.where(churn, "yes", "no")})


@pytest.fixture(scope="module")
def assessed(customers):
    return cpest.assess_rules(RULES, customers, noise=0.15, threshold=0.9, false_share=0.1, fold=True, any_noise=True)


def test_lift_folding_and_the_shortlist_across_noise(assessed):
    corrected = (assessed.prior - 0.15) / 0.7
    assert assessed.lift.tolist() == approx((assessed.estimate / corrected).tolist())
    assert assessed.folded_under.fillna(0).tolist() in ([2, 0, 0], [0, 1, 0])
    assert assessed.shortlist.tolist() == [True, True, False]
    assert not assessed.at_any_noise.any()  # Only the correction for noise lifts them past 0.9.


@pytest.mark.parametrize("save", [lambda table: table, to_csv, to_xlsx], ids=["frame", "csv", "xlsx"])
def test_an_assessed_table_keeps_its_promise_without_its_data(assessed, save):
    again = cpest.assess_rules(save(assessed))
    assert again[FIGURES].to_numpy() == approx(assessed[FIGURES].to_numpy())
    assert (again.basis == "data").all()
    assert again.shortlist.tolist() == assessed.shortlist.tolist()
    assert again.at_any_noise.tolist() == assessed.at_any_noise.tolist()
    assert set(again) <= set(assessed)


def test_a_share_that_is_given_wins_over_the_saved_one_and_a_mixed_threshold_is_named(assessed):
    assert set(cpest.assess_rules(assessed).false_share) == {0.1}
    assert set(cpest.assess_rules(assessed, false_share=0.05).false_share) == {0.05}
    mixed = cpest.assess_rules(assessed.assign(threshold=[0.9, 0.8, 0.9]))
    assert "shortlist" not in mixed
    assert "'threshold' is not one probability" in mixed.attrs["notes"][-1]


def test_a_part_of_an_assessed_table_answers_another_threshold_as_the_whole_does():
    whole = cpest.assess_rules(PROTEIN_RULES, threshold=0.6)
    part = cpest.assess_rules(whole[whole.shortlist], threshold=0.8)
    wanted = cpest.assess_rules(PROTEIN_RULES, threshold=0.8)[whole.shortlist]
    assert part[FIGURES].to_numpy() == approx(wanted[FIGURES].to_numpy(), abs=1e-6)


@pytest.mark.parametrize(
    ("edit", "options"), [({}, {"noise": 0}), ({}, {"prior": 0.2}), ({"r": 1}, {}), ({"test_r": 5, "test_n": 50}, {})]
)
def test_after_a_change_every_figure_is_new(assessed, edit, options):
    again = cpest.assess_rules(assessed.assign(**edit), **options)
    bare = assessed.loc[:, :"noise"].assign(**edit)
    wanted = cpest.assess_rules(bare, threshold=0.9, false_share=0.1, **options)
    pd.testing.assert_frame_equal(again.drop(columns="schema"), wanted.drop(columns="schema"))
    assert of_kind(again.attrs["notes"], "outdated")


def test_a_recount_keeps_the_threshold_and_makes_no_second_columns(assessed, customers):
    again = cpest.assess_rules(assessed, customers.head(100))
    assert set(again) <= set(assessed)
    assert (again.threshold == 0.9).all()
    assert (again.n < assessed.n).all()


def test_a_users_own_lift_and_estimate_stay():
    own = pd.DataFrame({"r": [9], "n": [10], "prior": 0.3, "lift": "3.0", "estimate": "guess"})
    once = cpest.assess_rules(own)
    twice = cpest.assess_rules(cpest.assess_rules(once), threshold=0.5)
    assert (once.lift[0], once.estimate_input[0]) == (twice.lift[0], twice.estimate_input[0]) == ("3.0", "guess")
    assert twice.assessed_lift[0] == approx(twice.estimate[0] / 0.3)


@pytest.mark.parametrize("between", [cpest.read_rules, cpest.estimate_rules])
@pytest.mark.parametrize(
    ("name", "threshold", "listed"),
    [("shortlist-v2.csv", 0.6, 31), ("filtered-tree-v2.csv", 0.8, None), ("assessed-v2.xlsx", 0.6, None)],
)
def test_a_stored_export_comes_back_with_its_threshold_and_shortlist(name, threshold, listed, between):
    stored = pd.read_csv(STORED / name.replace(".xlsx", ".csv"))
    again = cpest.assess_rules(between(STORED / name))
    assert (again.threshold == threshold).all()
    assert again.shortlist.sum() == (listed or (stored.assessed_shortlist == "yes").sum())
    assert again.lower.tolist() == approx(stored.get("assessed_lower", stored.lower).tolist())
    assert not [column for column in again if column.startswith("assessed_") or column.endswith("_input")]


def test_a_threshold_that_was_not_saved_follows_from_the_chances():
    stored = pd.read_csv(STORED / "command-assessed-v2.csv")
    again = cpest.assess_rules(STORED / "command-assessed-v2.csv")
    assert (again.threshold == 0.7).all()
    assert again.shortlist.tolist() == stored.shortlist.tolist()


@pytest.mark.parametrize("form", ["words", "arrays", "target"])
def test_a_tree_takes_x_and_y_as_scikit_learn_does(customers, form):
    x, y = pd.get_dummies(customers[["contract", "age"]], dtype=int), customers.churn
    if form == "arrays":
        x, y = x.to_numpy(), (y == "yes").to_numpy(int)
    tree = DecisionTreeClassifier(max_depth=2, random_state=0).fit(x, y)
    table = cpest.assess_rules(tree, x, target=y, noise=0.1) if form == "target" else cpest.assess_rules(tree, x, y)
    assert (table.basis == "data").all()
    assert table.r.sum() == (tree.predict(x) == y).sum()
    with pytest.raises(cpest.InputError, match=r"200 rows, but the labels have the shape \(199,\)"):
        cpest.assess_rules(tree, x, y[1:])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"treshold": 0.7}, "Did you mean 'threshold'"),
        ({"fold": True}, "'fold' is for counting on the training data"),
        ({"groups": "id"}, "'groups' is for counting on the training data"),
    ],
)
def test_an_option_that_cannot_act_is_refused(options, message):
    with pytest.raises(cpest.InputError, match=message):
        cpest.assess_rules(PROTEIN_RULES, **options)


@pytest.mark.parametrize("function", [cpest.estimate_rules, cpest.evaluate_rules, cpest.calibrate_rules])
def test_a_path_does_for_a_table(function, proteins):
    pd.testing.assert_frame_equal(function(PROTEIN_RULES), function(proteins))


@pytest.mark.parametrize(
    "absent", [[], ["threshold", "false_share", "checksum", "lift", "posterior_a", "posterior_b", "schema"]]
)
def test_a_rule_added_to_an_assessed_table_renews_the_assessment(proteins, absent):
    saved = cpest.assess_rules(proteins, threshold=0.6).drop(columns=absent)
    longer = pd.concat([saved, proteins.iloc[:1]], ignore_index=True)
    again = cpest.assess_rules(longer.to_csv(index=False).encode())
    afresh = cpest.assess_rules(pd.concat([proteins, proteins.iloc[:1]], ignore_index=True), threshold=0.6)
    assert list(again) == list(afresh)
    assert again.shortlist.tolist() == afresh.shortlist.tolist()
    assert again.estimate.tolist() == pytest.approx(afresh.estimate.tolist())
