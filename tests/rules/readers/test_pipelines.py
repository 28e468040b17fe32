"""Fitted pipelines and ensembles: on raw rows, seen or not, a rule covers what the model sends to its leaf."""

import numpy as np
import pandas as pd
import pytest
from sklearn import preprocessing as pre
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    BaggingClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.feature_selection import SelectKBest
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import cpest
from cpest.rules.counting.count import CountOptions, count_on_data
from tests.conftest import refusal

NUMBERS, WORDS = ["age", "north", "paid"], ["town", "plan"]


def people(seed, gaps=0.0, size=300):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 80, size),
            "north": (59.91 + rng.normal(0, 0.002, size)).round(7),
            "paid": rng.lognormal(8, 1, size).round(2),
            "town": rng.choice(["Oslo", "Rome, Italy", "San Jose", "Bern", "<5k"], size, p=[0.4, 0.3, 0.2, 0.05, 0.05]),
            "plan": rng.choice(["sun and sea", "city"], size),
        }
    )
    chance = 0.2 + 0.3 * (table.age > 50) + 0.3 * (table.town == "Oslo")
    return table.mask(rng.random(table.shape) < gaps).assign(left=np.where(rng.random(size) < chance, "yes", "no"))


def columns(numbers, words):
    return make_column_transformer((numbers, NUMBERS), (words, WORDS))


def fitted(*steps, gaps=0.0):
    training = people(0, gaps)
    return make_pipeline(*steps).fit(training.drop(columns="left"), training.left)


def covers(model, rows):
    return sorted(list(cover) for cover in count_on_data(model, rows, CountOptions("left")).coverage.covered_rows())


def assert_same_leaves(pipeline, gaps=0.0):
    rows = pd.concat([people(0, gaps), people(1, gaps)], ignore_index=True)
    leaves = pipeline[-1].apply(pipeline[:-1].transform(rows.drop(columns="left"))).reshape(len(rows), -1)
    assert covers(pipeline, rows) == sorted(
        list(np.flatnonzero(tree == leaf)) for tree in leaves.T for leaf in set(tree)
    )


def tree():
    return DecisionTreeClassifier(random_state=0)


@pytest.mark.parametrize(
    "scaler",
    [
        "passthrough",
        pre.StandardScaler(),
        pre.MinMaxScaler(),
        pre.RobustScaler(),
        pre.QuantileTransformer(n_quantiles=50),
        make_pipeline(pre.StandardScaler(), pre.PowerTransformer()),
        make_pipeline(pre.FunctionTransformer(np.log1p), pre.StandardScaler(), SelectKBest(k=2)),
    ],
    ids=str,
)
def test_scaling_is_turned_back(scaler):
    assert_same_leaves(fitted(columns(scaler, pre.OneHotEncoder()), tree()))


@pytest.mark.parametrize(
    "encoder",
    [
        pre.OneHotEncoder(drop="first"),
        pre.OneHotEncoder(min_frequency=40),
        pre.OrdinalEncoder(),
        pre.OrdinalEncoder(encoded_missing_value=-1),
        make_pipeline(SimpleImputer(strategy="most_frequent"), pre.OrdinalEncoder(), pre.StandardScaler()),
        make_pipeline(SimpleImputer(strategy="constant"), pre.OneHotEncoder()),
    ],
    ids=str,
)
def test_codes_are_turned_back_into_categories(encoder):
    assert_same_leaves(fitted(columns("passthrough", encoder), tree(), gaps=0.1), gaps=0.1)


@pytest.mark.parametrize(
    "numbers",
    [
        pre.StandardScaler(),
        make_pipeline(SimpleImputer(strategy="median"), pre.StandardScaler()),
        make_pipeline(pre.MinMaxScaler(), SimpleImputer(add_indicator=True)),
    ],
    ids=str,
)
def test_a_missing_value_goes_where_its_filling_does(numbers):
    forest = RandomForestClassifier(2, random_state=0)
    assert_same_leaves(fitted(columns(numbers, pre.OneHotEncoder()), forest, gaps=0.1), gaps=0.1)


@pytest.mark.parametrize(
    "chosen", [[0, 2], slice("age", "north"), [True, True, False, False, False], make_column_selector("paid|age")]
)
def test_columns_are_chosen_in_any_way(chosen):
    parts = [("scale", pre.StandardScaler(), chosen), ("none", pre.OneHotEncoder(), []), ("out", "drop", WORDS)]
    assert_same_leaves(fitted(ColumnTransformer(parts, remainder="passthrough").set_output(transform="pandas"), tree()))


def test_thresholds_come_back_short_and_the_counts_are_the_models():
    training = people(0)
    pipeline = make_pipeline(pre.StandardScaler(), tree())
    search = GridSearchCV(pipeline, {"decisiontreeclassifier__max_depth": [1]}, cv=2)
    search.fit(training[["age"]].to_numpy(), training.left)
    plain = DecisionTreeClassifier(max_depth=1).fit(training[["age"]], training.left)
    table = cpest.read_rules(search, feature_names=["age"])
    assert table[["r", "n"]].equals(cpest.read_rules(plain)[["r", "n"]])
    assert [float(rule.split()[-1]) for rule in table.rule] == [plain.tree_.threshold[0]] * 2


def test_what_cannot_be_turned_back_is_refused_or_noted():
    assert "PCA changes the values" in refusal(cpest.read_rules, fitted(columns(PCA(), "drop"), tree()))
    table = cpest.count_rules(fitted(columns(KNNImputer(), "drop"), tree(), gaps=0.1), people(0, 0.1))
    assert table.n.sum() < 300
    assert "from other columns" in " ".join(table.attrs["notes"])


def test_boosted_leaves_are_counted_and_predict_the_class_that_they_favour():
    booster = GradientBoostingClassifier(n_estimators=3, random_state=0)
    pipeline = fitted(columns(pre.StandardScaler(), pre.OrdinalEncoder()), booster)
    assert_same_leaves(pipeline)
    assert "Count them on data" in refusal(cpest.read_rules, pipeline)
    first_tree = cpest.count_rules(pipeline, people(0)).query("leaf.str.startswith('tree1.')")
    assert (first_tree.r / first_tree.n > first_tree.class_total / first_tree.total).all()


@pytest.mark.parametrize("target", ["left", "town"])
def test_histogram_boosting(target):
    training = people(0, gaps=0.1).fillna({"town": "Oslo"})
    booster = HistGradientBoostingClassifier(max_iter=2, max_depth=3).fit(training[NUMBERS], training[target])
    nodes = np.concatenate([member.nodes for stage in booster._predictors for member in stage])
    table = cpest.count_rules(booster, training, target=target)
    assert sorted(table.n) == sorted(nodes["count"][nodes["is_leaf"] == 1])
    assert set(table["class"]) == set(booster.classes_)


def test_bagging_names_the_columns_that_each_tree_drew():
    training = people(0)
    bagging = BaggingClassifier(n_estimators=3, max_features=2, bootstrap=False, random_state=0)
    bagging.fit(training[NUMBERS], training.left)
    assert cpest.count_rules(bagging, training).n.equals(cpest.read_rules(bagging).n)


@pytest.mark.parametrize(
    "encoder",
    [
        pre.TargetEncoder(),
        make_pipeline(pre.TargetEncoder(), pre.StandardScaler()),
        pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=99),
        pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
        pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan),
        pre.OneHotEncoder(handle_unknown="infrequent_if_exist", min_frequency=0.1),
        pre.OneHotEncoder(handle_unknown="ignore"),
    ],
)
def test_a_word_that_the_encoder_never_saw_reaches_the_models_leaf(encoder):
    pipeline = fitted(columns("passthrough", encoder), DecisionTreeClassifier(max_depth=6, random_state=0))
    rows = pd.concat([people(0), people(1).assign(town="Lima"), people(2).assign(plan="ski")], ignore_index=True)
    leaves = pipeline[-1].apply(pipeline[:-1].transform(rows.drop(columns="left")))
    reached = list(filter(None, covers(pipeline, rows)))  # A target encoder's training rows had codes of their own.
    assert reached == sorted(list(np.flatnonzero(leaves == leaf)) for leaf in set(leaves))
