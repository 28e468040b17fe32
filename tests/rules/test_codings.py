"""Trees that were learnt on numbered or scaled columns, counted on the raw table."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, export_text

import cpest
from cpest.common.notes import of_kind
from tests.conftest import refusal
from tests.rules.readers.test_pipelines import WORDS, people

CODINGS = {
    "sorted": lambda column: column.astype("category").cat.codes,
    "from one": lambda column: column.astype("category").cat.codes + 1,
    "as they appear": lambda column: pd.factorize(column)[0],
    "by hand": lambda column: column.map({word: -len(word) - ord(word[0]) for word in column.dropna()}).rank(
        method="dense"
    ),
}


def coded(table, coding="sorted"):
    return table[["age", *WORDS]].assign(**{name: CODINGS[coding](table[name]) for name in WORDS})


def printed(features, classes, **options):
    tree = DecisionTreeClassifier(max_depth=5, random_state=0).fit(features, classes)
    return export_text(tree, **{"feature_names": list(features), "show_weights": True} | options)


@pytest.mark.parametrize(
    ("coding", "gaps"), [*((name, 0) for name in CODINGS), ("sorted", 0.1), ("as they appear", 0.1)]
)
def test_the_files_counts_show_the_coding(coding, gaps):
    table = people(0, gaps).fillna({"age": 40})
    text = printed(coded(table, coding), table.left)
    recount = cpest.count_rules(text, table)
    assert recount[["r", "n"]].equals(cpest.read_rules(text)[["r", "n"]])
    assert all("fits the file's counts" in note for note in of_kind(recount.attrs["notes"], "coding"))
    assert cpest.count_rules(recount.rule + " => " + recount["class"], table).n.equals(recount.n)


def test_numbered_columns_of_numbered_words():
    table = people(0)[["age", *WORDS, "left"]]
    text = printed(coded(table), table.left, feature_names=None)
    assert cpest.count_rules(text, table).n.equals(cpest.read_rules(text).n)


def test_without_counts_sorted_order_is_taken_and_said():
    table = people(0)
    forest = RandomForestClassifier(2, max_depth=4, random_state=0).fit(coded(table), table.left)
    recount = cpest.count_rules(forest, table)
    assert recount.n.equals(cpest.count_rules(forest, coded(table).assign(left=table.left)).n)
    assert "no counts in the file confirm" in of_kind(recount.attrs["notes"], "coding")[0]


@pytest.mark.parametrize(
    ("model", "coding"),
    [
        (DecisionTreeClassifier(class_weight="balanced"), "by hand"),
        (GradientBoostingClassifier(n_estimators=3), "as they appear"),
        (ExtraTreesClassifier(3), "by hand"),
    ],
)
@pytest.mark.parametrize("filling", ["nan", "mode"])
def test_a_fitted_models_own_rows_show_the_coding(model, coding, filling):
    table = people(0, 0.1).fillna({"age": 40})
    table["member"] = np.where((table.index % 4 == 0) | (table.left == table.left[0]), "Yes", "No")
    filled = table.fillna({name: "nan" if filling == "nan" else table[name].mode()[0] for name in WORDS})
    features = coded(filled, coding if filling == "mode" else "sorted").assign(member=pd.factorize(table.member)[0])
    model.set_params(max_depth=4, random_state=0).fit(features, table.left)
    recount = cpest.count_rules(model, table, target="left")
    assert recount.n.equals(cpest.count_rules(model, features.assign(left=table.left), target="left").n)
    assert cpest.count_rules(recount, table, target="left").n.equals(recount.n)


def test_words_with_equally_many_rows_are_told_apart_by_their_classes():
    table = pd.DataFrame(
        {"line": ["west", "east", "north"] * 40, "age": np.random.default_rng(0).integers(18, 80, 120)}
    )
    table["left"] = np.where((table.age > 60) | ((table.line == "west") & (table.age > 25)), "yes", "no")
    text = printed(table[["age"]].assign(line=pd.factorize(table.line)[0]), table.left)
    assert cpest.count_rules(text, table)[["r", "n"]].equals(cpest.read_rules(text)[["r", "n"]])


def test_numbers_with_an_open_class_are_codes_but_not_those_with_a_stray_word():
    text = "|--- kids <= 1.50\n|   |--- class: no\n|--- kids >  1.50\n|   |--- class: yes\n"
    assert cpest.count_rules(text, "kids,left\n0,no\n1,no\n2,yes\n3+,yes\n3+,no").n.tolist() == [2, 3]
    assert "compared with a number" in refusal(cpest.count_rules, text, "kids,left\n0,no\n5,no\n12,yes\nmany,yes")


def test_what_no_coding_explains_is_refused():
    table = people(0)
    text = printed(coded(table), table.left)
    assert "No numbering of" in refusal(cpest.count_rules, text, people(1), target="left")
    assert "compared with a number" in refusal(cpest.count_rules, printed(coded(table) * 7, table.left), table)


def test_on_more_rows_than_the_trees_own_the_shares_must_agree():
    table = people(0, size=900)
    training = table[:600]
    assert cpest.count_rules(printed(coded(training), training.left), table).n.sum() == 900
    reversed_towns = coded(training).assign(town=lambda codes: 4 - codes.town)
    assert "No numbering of 'town'" in refusal(cpest.count_rules, printed(reversed_towns, training.left), table)


def test_thresholds_outside_the_data_are_named():
    table = people(0)
    notes = cpest.count_rules(printed((table[["age"]] - 50) / 18, table.left), table).attrs["notes"]
    assert "for 'age', which runs from 18 to 79. If the model was fitted on scaled" in of_kind(notes, "thresholds")[0]
    assert not of_kind(cpest.count_rules(printed(table[["age"]], table.left), table).attrs["notes"], "thresholds")


def callers(words, size=300, low=0.1, high=0.9):
    rng = np.random.default_rng(0)
    calls = np.arange(size) % 10
    is_first = rng.random(size) < np.where(calls > 6, high, low)
    return pd.DataFrame({"calls": calls, "status": np.where(is_first, *words)})


STUMP = "|--- calls <= 6.5\n|   |--- class: 0\n|--- calls >  6.5\n|   |--- class: 1\n"


@pytest.mark.parametrize("words", [("churned", "stayed"), ("stayed", "churned"), ("no", "yes")])
def test_the_rows_say_which_class_a_tree_calls_one(words):
    rows = callers(words)
    weighted = DecisionTreeClassifier(max_depth=2, class_weight="balanced")
    for tree in (STUMP, weighted.fit(rows[["calls"]], (rows.status == words[0]).astype(int))):
        counted = cpest.count_rules(tree, rows, target="status")
        assert counted["class"].iloc[[0, -1]].tolist() == [words[1], words[0]]
        assert (counted.r / counted.n > 0.7).all()
        assert f"1 = {words[0]!r}" in " ".join(counted.attrs["notes"])


def test_three_numbered_classes_in_another_order():
    rows = pd.DataFrame({"x": np.arange(90) % 3, "risk": ["low", "medium", "high"] * 30})
    counted = cpest.count_rules(DecisionTreeClassifier().fit(rows[["x"]], rows.x), rows, target="risk")
    assert (counted["class"].tolist(), counted.r.tolist()) == (["low", "medium", "high"], [30, 30, 30])


def test_numbered_classes_are_asked_about_where_the_rows_do_not_settle_them():
    few, many = callers(("churned", "stayed"), 30, 0.4, 0.7), callers(("churned", "stayed"))
    assert "suggest 0 = 'stayed', 1 = 'churned'" in refusal(cpest.count_rules, STUMP, few, target="status")
    told = cpest.count_rules(STUMP, few, target="status", class_order=["stayed", "churned"])
    assert told["class"].tolist() == ["stayed", "churned"]
    assert "does not fit" in refusal(cpest.count_rules, STUMP, few, target="status", class_order=["a", "b"])
    assert "class_order" in refusal(cpest.count_rules, ["calls > 6 => 1"], many, target="status")
    assert "show the opposite" in refusal(cpest.count_rules, STUMP, many, target="status = stayed")
