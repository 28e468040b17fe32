"""assess_rules, noise_ceiling and `cpest assess`, on simulated customers whose true chances are known."""

import io
import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import expit
from scipy.stats import binom
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, export_text

import cpest
from cpest.cli import commands
from cpest.common.notes import of_kind
from cpest.data import PROTEIN_RULES
from cpest.rules.analysis import analyse
from cpest.rules.assessment import gathering
from cpest.rules.assessment.combine import assess
from tests.conftest import refusal

FEATURES = ["tenure", "fee", "calls", "age"]
RESULTS = ["estimate", "lower", "upper", "significance"]
RULES = ["tenure < -0.5 => churn = yes", "tenure > 0 and fee < 0 => churn = no", "age > 1.5 => churn = yes"]


def chance(table):
    return expit(-0.5 - 1.2 * table["tenure"] + 0.6 * table["fee"])


def customers(size, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(size, 4)).round(2), columns=FEATURES)
    return table.assign(churn=np.where(rng.random(size) < chance(table), "yes", "no"))


def certain(size, noise):
    """Customers who leave exactly if they are new, with a share of their labels flipped."""
    table = customers(size)
    flipped = np.random.default_rng(1).random(size) < noise
    return table.assign(churn=np.where((table["tenure"] < 0) ^ flipped, "yes", "no"))


@cache
def learnt():
    """A training table, a tree that overfits it, and each leaf's true probability."""
    table, fresh = customers(600), customers(100_000, seed=1)
    tree = DecisionTreeClassifier(min_samples_leaf=5, random_state=0).fit(table[FEATURES], table["churn"])
    leaves = chance(fresh).groupby(tree.apply(fresh[FEATURES])).mean()
    says_yes = tree.tree_.value[leaves.index, 0].argmax(axis=1) == 1
    return table, tree, np.where(says_yes, leaves, 1 - leaves)


@cache
def assessed(basis):
    table, tree, _ = learnt()
    tested = cpest.count_rules(tree, table, test=customers(600, seed=2))
    sources = {
        "data": (tree, table),
        "data and test": (tested, table),
        "test": (tested.drop(columns="leaf"),),
        "tree and test": (tested,),
        "tree": (tree,),
        "counts": (tested[["r", "n", "prior"]],),
    }
    return cpest.assess_rules(*sources[basis], threshold=0.6)


def error(table):
    return np.mean((table["estimate"] - learnt()[2]) ** 2)


def notes(table):
    return " ".join(table.attrs["notes"])


@pytest.mark.parametrize(
    ("evidence", "basis"),
    [("data", "data"), ("data and test", "data"), ("test", "test"), ("tree and test", "test"), ("tree", "tree")],
)
def test_each_basis_halves_the_error_and_covers_the_truth(evidence, basis):
    table, truth = assessed(evidence), learnt()[2]
    assert table["basis"].mode()[0] == basis
    assert error(table) < 0.5 * error(assessed("counts"))
    assert ((table["lower"] <= truth) & (truth <= table["upper"])).mean() >= 0.9
    assert (table["upper"] - table["lower"]).mean() < 0.6
    assert table["shortlist"].sum() >= 3
    assert (truth[table["shortlist"]] <= 0.6).sum() <= binom.ppf(0.95, table["shortlist"].sum(), 0.05)


def test_test_counts_narrow_what_the_data_says():
    alone, both = assessed("data"), assessed("data and test")
    assert both["significance"].mean() > alone["significance"].mean()
    assert "the training data and the test counts" in notes(both)


@pytest.mark.parametrize("noise", [0, 0.1])
def test_counts_alone_give_units_figures_and_a_warning(noise):
    counts = pd.DataFrame({"r": [18, 3, 0, 0], "n": [20, 3, 4, 0], "prior": 0.3})
    table = cpest.assess_rules(counts, noise=noise)
    assert table[RESULTS].to_numpy() == pytest.approx(cpest.estimate_rules(counts, noise=noise)[RESULTS].to_numpy())
    assert set(table["basis"]) == {"counts"}
    assert "they will do worse than shown" in notes(table)


def test_the_same_seed_gives_the_same_result_in_any_order():
    table = customers(150)
    first = cpest.assess_rules(RULES, table, seed=3)
    backwards = cpest.assess_rules(RULES[::-1], table, seed=3)
    assert first["rule"].tolist() == RULES
    assert first[RESULTS].to_numpy().tolist() == backwards[RESULTS].to_numpy()[::-1].tolist()
    assert first["estimate"].tolist() != cpest.assess_rules(RULES, table, seed=4)["estimate"].tolist()


def test_rules_learnt_on_coin_flips_come_back_to_a_half():
    table = customers(400).assign(churn=np.random.default_rng(5).choice(["yes", "no"], 400))
    tree = DecisionTreeClassifier(min_samples_leaf=5, random_state=0).fit(table[FEATURES], table["churn"])
    for result in (cpest.assess_rules(tree, table, threshold=0.6), cpest.assess_rules(tree, threshold=0.6)):
        assert (result["r"] / result["n"]).mean() > 0.7
        assert result["estimate"].mean() == pytest.approx(0.5, abs=0.04)
        assert not result["shortlist"].any()


def test_noise_is_corrected_and_an_interval_can_hold_certainty():
    table, rules = certain(500, noise=0.2), ["tenure < -0.3 => churn = yes", "tenure > 0.3 => churn = yes"]
    recorded, true = cpest.assess_rules(rules, table), cpest.assess_rules(rules, table, noise=0.2)
    assert recorded["estimate"].tolist() == pytest.approx([0.8, 0.2], abs=0.06)
    assert true["estimate"].tolist() == pytest.approx([1, 0], abs=0.08)
    assert "true labels" in notes(true)
    exact = cpest.assess_rules(rules, certain(200, noise=0))
    assert (exact["upper"][0], exact["lower"][1]) == (1, 0)
    assert exact["lower"][0] > 0.9


def test_the_test_labels_of_a_split_are_as_noisy_as_the_rest():
    table, rules = certain(800, noise=0.2), ["tenure < -0.3 => churn = yes"]
    noisy = cpest.assess_rules(rules, table, noise=0.2, split=0.6)
    clean = cpest.assess_rules(rules, table, noise=0.2, split=0.6, noisy_test=False)
    assert noisy["estimate"][0] > 0.92 > 0.86 > clean["estimate"][0]
    assert "as noisy as the training labels" in notes(noisy)


def test_several_classes_words_and_missing_values():
    rng = np.random.default_rng(0)
    soil, rain = rng.choice(["clay", "sand", "loam"], 300), rng.random(300).round(2)
    crop = np.select([soil == "clay", rain > 0.5], ["wheat", "rice"], "millet")
    table = pd.DataFrame({"soil": soil, "rain": rain, "crop": crop})
    table.loc[::10, "rain"], table.loc[3::20, "crop"] = np.nan, None
    rules = ["soil = clay => crop = wheat", "rain > 0.6 => crop = rice", "soil = sand and rain < 0.4 => crop = millet"]
    result = cpest.assess_rules(rules, table)
    assert result["estimate"].tolist() == pytest.approx([1, 2 / 3, 1], abs=0.08)
    assert set(result["basis"]) == {"data"}


def test_a_rule_of_an_ordered_list_is_judged_on_what_earlier_rules_left():
    table, rules = certain(300, noise=0), ["tenure < 0 => churn = yes", "age > -9 => churn = no"]
    assert cpest.assess_rules(rules, table, ordered=True)["estimate"][1] > 0.95
    assert cpest.assess_rules(rules, table, ordered=False)["estimate"][1] == pytest.approx(0.5, abs=0.08)


@cache
def baskets():
    rng = np.random.default_rng(0)
    bread, tea = rng.random((2, 400)) < 0.5
    return pd.DataFrame({"bread": bread, "butter": rng.random(400) < np.where(bread, 0.9, 0.1), "tea": tea})


def test_association_rules_each_predict_their_own_items():
    result = cpest.assess_rules(["{bread} => {butter}", "{butter} => {tea}", "{butter} => {bread, tea}"], baskets())
    assert result["estimate"].tolist() == pytest.approx([0.9, 0.5, 0.45], abs=0.07)
    assert set(result["basis"]) == {"data"}


def test_classes_past_the_limit_fall_back_on_their_counts(monkeypatch):
    monkeypatch.setattr(gathering, "MOST_CLASSES", 1)
    result = cpest.assess_rules(["{butter} => {tea}", "{bread} => {butter}", "{tea} => {butter}"], baskets())
    assert result["basis"].tolist() == ["counts", "data", "data"]
    assert "The rules have 2 classes" in notes(result)


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(max_depth=2, class_weight={"yes": 5, "no": 1}),
        RandomForestClassifier(3, max_depth=2, random_state=0),
    ],
)
def test_weights_give_an_interval_only_with_the_data(model):
    table = customers(200)
    model.fit(table[FEATURES], table["churn"])
    alone, with_data = cpest.assess_rules(model, threshold=0.5), cpest.assess_rules(model, table)
    assert alone["estimate"].between(0, 1).all()
    assert alone[["lower", "upper", "significance", "probability_above"]].isna().all(axis=None)
    assert not alone["shortlist"].any()
    assert "sums of weights" in notes(alone)
    assert with_data["n"].sum() == 200 * getattr(model, "n_estimators", 1)
    assert (with_data["lower"] < with_data["upper"]).all()


def test_columns_that_give_the_class_away_or_name_rows_are_left_out():
    table = customers(150)
    left = table["churn"] == "yes"
    leaky = table.assign(
        refund=np.where(left, 10 + table["fee"], np.nan), status=left, name=table.index.map("c{}".format)
    )
    result = cpest.assess_rules(RULES, leaky)
    assert result["estimate"].tolist() == cpest.assess_rules(RULES, table)["estimate"].tolist()
    assert [note.option[1] for note in of_kind(result.attrs["notes"], "giveaway")] == ["refund", "status"]
    assert "too many different values to learn from: 'name'" in notes(result)


def test_odd_tables_and_rules_still_get_a_proper_answer():
    table = customers(40)
    tiny = cpest.assess_rules(RULES, table.head(12))
    assert (tiny["upper"] - tiny["lower"] > 0.4).all()
    constant = cpest.assess_rules(["fee = 1 => churn = yes"], table[["churn"]].assign(fee=1)).iloc[0]
    assert constant["estimate"] == pytest.approx(constant["r"] / 40, abs=0.02)
    assert cpest.assess_rules(RULES[:1], table.assign(churn="yes"))["estimate"][0] > 0.95
    rare = table.assign(churn=["yes"] + ["no"] * 39)
    result = cpest.assess_rules([*RULES, "age > 99 => churn = yes"], rare)
    assert result[RESULTS].apply(lambda column: column.between(0, 1)).all(axis=None)
    assert result["upper"][3] - result["lower"][3] > 0.9  # No row is anywhere near it.


def test_progress_is_reported():
    table, tree, _ = learnt()
    shares = []
    result = cpest.assess_rules(tree, table, progress=shares.append)
    assert error(result) < 0.5 * error(assessed("counts"))
    assert len(shares) > 5
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[-1] == 1


def test_the_posterior_is_a_density_that_agrees_with_every_figure():
    analysis = analyse(cpest.read_rules(PROTEIN_RULES).head(8))
    result = pickle.loads(pickle.dumps(assess(gathering.Gathered.nothing(8), analysis)))
    points = (np.arange(20_000) + 0.5) / 20_000
    mass = result.posterior.density(np.tile(points, (8, 1))) / len(points)
    lower, upper = result.interval(0.9)
    assert mass.sum(axis=1) == pytest.approx(1, abs=1e-3)
    assert mass @ points == pytest.approx(result.estimate, abs=1e-3)
    assert mass @ (points > 0.7) == pytest.approx(result.probability_above(0.7), abs=2e-3)
    assert (mass * (lower[:, None] < points) * (points < upper[:, None])).sum(axis=1) == pytest.approx(0.9, abs=2e-3)
    near = np.abs(points - result.estimate[:, None]) < 0.05
    assert (mass * near).sum(axis=1) == pytest.approx(result.significance(0.05), abs=2e-3)


def test_a_rule_that_failed_its_test_is_not_promised_its_training_accuracy():
    row = cpest.assess_rules(pd.DataFrame({"r": [14], "n": [14], "prior": 0.3, "test_r": 22, "test_n": 38})).iloc[0]
    assert row["lower"] < 22 / 38 < row["estimate"] < 0.7


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((RULES,), {}, "need their data"),
        ((PROTEIN_RULES,), {"split": 0.3}, "'split' is for counting on the training data"),
        ((PROTEIN_RULES,), {"noise": 0.6}, "noise = 0.6"),
        ((PROTEIN_RULES,), {"threshold": 70}, "threshold = 70"),
        ((PROTEIN_RULES,), {"false_share": 0}, "false_share = 0"),
        ((PROTEIN_RULES,), {"seed": -1}, "seed = -1"),
        (("r,n\n3,4",), {}, "There is no prior"),
    ],
)
def test_bad_input_is_refused(arguments, options, message):
    assert message in refusal(cpest.assess_rules, *arguments, **options)


@pytest.mark.parametrize(("noise", "target"), [(0.0, "churn"), (0.15, "churn"), (0.15, "churn = yes")])
def test_the_ceiling_finds_the_noise_where_the_class_is_certain(noise, target):
    estimate, upper = cpest.noise_ceiling(certain(900, noise), target, keep="tenure")
    assert estimate == pytest.approx(noise, abs=0.04)
    assert noise < upper < noise + 0.09


@pytest.mark.parametrize(
    ("table", "target", "message"),
    [
        (customers(99), "left", "no column 'left'"),
        (customers(99), "churn = maybe", "'maybe'"),
        (customers(99), "fee", "the limit for classes is 50"),
        (customers(9), "churn", "a class in 9 rows"),
        (customers(99).assign(churn="no"), "churn", "only the value 'no'"),
        (customers(99)[["churn"]].assign(fee=1), "churn", "no column from which to predict"),
    ],
)
def test_a_ceiling_that_cannot_be_found_is_refused(table, target, message):
    assert message in refusal(cpest.noise_ceiling, table, target)


def test_the_command_goes_from_a_printed_tree_and_a_csv_to_a_shortlist(tmp_path):
    table = customers(200)
    tree = DecisionTreeClassifier(max_depth=3, random_state=0).fit(table[FEATURES], table["churn"])
    text = export_text(tree, feature_names=FEATURES, decimals=4, show_weights=True)
    table.to_csv(tmp_path / "data.csv", index=False, sep=";")
    arguments = ["assess", "-", str(tmp_path / "data.csv"), "--threshold", "0.6", "--seed", "2", "--noise", "0.05"]
    result = CliRunner().invoke(commands, arguments, input=text, catch_exceptions=False)
    written = pd.read_csv(io.StringIO(result.stdout))
    expected = cpest.assess_rules(text, table, noise=0.05, seed=2, threshold=0.6)
    assert written[RESULTS].to_numpy() == pytest.approx(expected[RESULTS].to_numpy(), rel=1e-12)
    assert written["shortlist"].tolist() == expected["shortlist"].tolist()
    assert f"Shortlist for p > 0.6: {expected['shortlist'].sum()} of {len(expected)} rules." in result.stderr

    alone = CliRunner().invoke(commands, ["assess", "-"], input=text, catch_exceptions=False)
    assert set(pd.read_csv(io.StringIO(alone.stdout))["basis"]) == {"tree"}
    refused = CliRunner().invoke(commands, ["assess", "-", "--split", "0.3"], input=text, catch_exceptions=False)
    assert (refused.exit_code, refused.stdout) == (2, "")


def test_the_tree_is_rebuilt_only_where_the_data_gives_no_rate(monkeypatch):
    table, tree, _ = learnt()
    with monkeypatch.context() as patch:
        patch.setattr(gathering, "MOST_CLASSES", 1)
        assert set(cpest.assess_rules(tree, table)["basis"]) == {"data", "tree"}
    monkeypatch.delattr("cpest.rules.readers.structure.tree_of")
    assert set(cpest.assess_rules(tree, table)["basis"]) == {"data"}
