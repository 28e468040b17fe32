"""Trees: their structure, scikit-learn's own models and exports, and the forms of rpart and PMML."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, export_graphviz, export_text

import cpest
from cpest.rules.counting.count import count_on_data
from cpest.rules.readers.files import read_rule_set
from cpest.tables.export import to_csv, to_xlsx
from tests.conftest import SAMPLES, refusal

WILD = SAMPLES / "rules/wild"
PATIENTS = pd.read_csv(WILD / "patients.csv").replace({"Rome": "<Rome>"})
FEATURES = pd.get_dummies(PATIENTS.drop(columns="risk"))


def fit(features=FEATURES, classes=PATIENTS.risk, **options):
    return DecisionTreeClassifier(**{"max_depth": 4, "random_state": 0} | options).fit(features, classes)


def assert_same_leaves(model, features, data):
    """Each rule covers exactly the rows that the model sends to its leaf."""
    leaves = [np.flatnonzero(model.apply(features) == leaf) for leaf in np.flatnonzero(model.tree_.children_left < 0)]
    assert list(map(list, count_on_data(model, data).coverage.covered_rows())) == list(map(list, leaves))


@pytest.mark.parametrize("name", ["weka-j48.txt", "scikit-learn.txt"])
def test_the_nodes_above_the_leaves(name):
    tree = read_rule_set(SAMPLES / "rules" / name).tree
    assert tree.parents.tolist() == [-1, 0, 0, 2, 2]
    assert tree.leaves.tolist() == [1, 3, 4]
    assert tree.n.tolist() == [100, 40, 60, 8, 52]
    assert (tree.classes, tree.counts[2].tolist()) == (("yes", "no"), [8, 52])


@pytest.mark.parametrize("save", [lambda table: table, lambda table: table.sort_values("r"), to_csv, to_xlsx])
def test_a_tree_keeps_its_structure_in_a_frame_and_an_export(save):
    model = fit()
    tree = read_rule_set(save(cpest.read_rules(model))).tree
    nodes = model.tree_.value[:, 0] * model.tree_.n_node_samples[:, None]
    counts = pd.DataFrame(tree.counts, columns=tree.classes)[model.classes_]
    assert sorted(counts.to_numpy().tolist()) == sorted(nodes.round().tolist())


def test_a_recount_keeps_the_tree_and_a_filter_loses_it():
    table = cpest.read_rules(fit())
    assert count_on_data(table, PATIENTS).rules.tree.counts.tolist() == read_rule_set(table).tree.counts.tolist()
    assert read_rule_set(table.drop(index=2)).tree is None


def test_a_list_keeps_its_order_when_it_is_sorted_and_exported():
    table = cpest.read_rules(SAMPLES / "rules/weka-jrip.txt")
    reversed_list = to_csv(table[::-1])
    assert read_rule_set(reversed_list).ordered
    assert cpest.count_rules(reversed_list, SAMPLES / "passengers.csv").n.tolist() == [3, 4, 1]


def test_a_fitted_tree_is_counted_on_raw_and_on_one_hot_data():
    model = fit(max_depth=None)
    assert_same_leaves(model, FEATURES, PATIENTS)
    assert_same_leaves(model, FEATURES, FEATURES.assign(risk=PATIENTS.risk))


def test_missing_values_go_where_the_tree_sends_them():
    gaps = PATIENTS.mask(np.random.default_rng(0).random(PATIENTS.shape) < 0.15).assign(risk=PATIENTS.risk)
    features = pd.get_dummies(gaps.drop(columns="risk"))
    for model in (fit(features, max_depth=None), fit()):  # One saw missing values, and the other did not.
        assert_same_leaves(model, features, gaps)
    table = cpest.count_rules(to_csv(cpest.read_rules(model)), gaps)
    assert table.n.sum() == 200
    assert cpest.count_rules(table.rule + " => " + table["class"], gaps).n.tolist() == table.n.tolist()


def test_values_are_compared_in_single_precision():
    training = pd.DataFrame({"time": [2.0**30, 2.0**30 + 256], "y": ["a", "b"]})
    fresh = pd.DataFrame({"time": 2.0**30 + np.arange(0, 256, 8), "y": ["a", "b"] * 16})
    model = fit(training[["time"]], training.y)
    assert_same_leaves(model, fresh[["time"]], fresh)
    assert cpest.count_rules(model, fresh).n[0] > (fresh.time <= model.tree_.threshold[0]).sum()


def test_weights_are_marked_and_a_recount_is_of_rows():
    assert not read_rule_set(fit()).weighted
    forest = RandomForestClassifier(3, max_depth=3, random_state=0).fit(FEATURES, PATIENTS.risk)
    for model, trees in ((fit(class_weight={"high": 5}), 1), (forest, 3)):
        assert read_rule_set(model).weighted
        recount = count_on_data(model, PATIENTS).rules
        assert not recount.weighted
        assert recount.tree.n[recount.tree.parents < 0].tolist() == [200] * trees


def test_a_tree_that_was_fitted_on_arrays():
    model = fit(FEATURES.to_numpy(float), PATIENTS.risk.map({"low": 0, "mid": 1, "high": 2}))
    table = cpest.count_rules(model, FEATURES.assign(risk=PATIENTS.risk), target="risk")
    named = cpest.read_rules(model, feature_names=FEATURES.columns)
    assert table[["rule", "r", "n"]].equals(named[["rule", "r", "n"]])
    assert "0 = 'low', 1 = 'mid', 2 = 'high'" in " ".join(table.attrs["notes"])
    shuffled = FEATURES[FEATURES.columns[::-1]].assign(risk=PATIENTS.risk)
    assert "feature_names" in refusal(cpest.count_rules, model, shuffled, target="risk")


def test_a_tree_that_predicts_whether_the_target_holds():
    model = fit(classes=PATIENTS.risk == "high")
    assert cpest.count_rules(model, PATIENTS, target="risk = high").r.equals(cpest.read_rules(model).r)
    assert "sizes in the file" in refusal(cpest.count_rules, model, PATIENTS, target="risk = low")


def test_other_models_are_refused_by_name():
    regression = DecisionTreeRegressor(max_depth=1).fit(FEATURES, PATIENTS.age)
    neighbours = KNeighborsClassifier().fit(FEATURES, PATIENTS.risk)
    assert "not fitted" in refusal(cpest.read_rules, DecisionTreeClassifier())
    assert "KNeighborsClassifier is not made of" in refusal(cpest.read_rules, neighbours)
    for source in (regression, export_text(regression), export_graphviz(regression)):
        assert "reads classification trees" in refusal(cpest.read_rules, source)


def test_reading_does_not_import_scikit_learn():
    code = "import sys, cpest; cpest.read_rules(b'r,n\\n1,2'); sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    "options",
    [{}, {"filled": True, "special_characters": True}, {"node_ids": True, "impurity": False}, {"label": "none"}],
)
def test_graphviz_in_its_styles(options):
    model = fit()
    graph = export_graphviz(model, feature_names=FEATURES.columns, class_names=model.classes_, precision=10, **options)
    columns = ["class", "r", "n", "leaf"]
    assert cpest.read_rules(graph)[columns].equals(cpest.read_rules(model)[columns])
    assert cpest.count_rules(graph, PATIENTS)[columns].equals(cpest.read_rules(model)[columns])


def test_the_documented_export_text_recounts_exactly():
    model = fit(max_depth=None)
    text = export_text(model, feature_names=list(FEATURES), show_weights=True, decimals=10, max_depth=99)
    assert "gives the file's own counts" in cpest.count_rules(text, PATIENTS).attrs["notes"][1]


def test_graphviz_shows_weights_and_cut_branches():
    assert read_rule_set(export_graphviz(fit(class_weight={"high": 5}))).weighted
    assert "larger max_depth" in refusal(cpest.read_rules, export_graphviz(fit(), max_depth=1))
    assert "proportion=False" in refusal(cpest.read_rules, export_graphviz(fit(), proportion=True))


def test_rpart_with_case_weights_or_for_regression():
    header = "node), split, n, loss, yval, (yprob)\n1) root 30 20 bad (0.6 0.4)\n"
    weighted = read_rule_set(f"{header}  2) age< 30 10 3 bad (0.875 0.125) *\n  3) age>=30 20 9 good (0.25 0.75) *")
    assert weighted.weighted
    assert weighted.table.r.tolist() == [8.75, 15]
    assert "regression" in refusal(cpest.read_rules, "node), split, n, deviance, yval\n1) root 30 200.5 4.5 *")


def test_c50_puts_a_subtree_in_its_place():
    text = "Decision tree:\n\na > 1: x (5)\na <= 1: [S1]\n\nSubTree [S1]\n\nb = u: x (3/1)\nb = v: y (2)\n"
    table = cpest.read_rules(text)
    assert table.rule.tolist() == ["a > 1", "a <= 1 AND b = u", "a <= 1 AND b = v"]
    assert table.leaf.tolist() == ["tree1.1", "tree1.2.1", "tree1.2.2"]


def test_one_tree_of_a_weka_ensemble_is_weighted():
    tree = (WILD / "weka_randomtree.txt").read_text("utf-8")
    rules = read_rule_set(f"RandomForest\n\n{tree}{tree}")
    assert (rules.weighted, len(rules.table)) == (True, 5)
    assert "only the first was read" in rules.notes[0]


def pmml(*predicates):
    leaf = '<Node score="grows">{}<ScoreDistribution value="grows" recordCount="1"/></Node>'
    leaves = "".join(map(leaf.format, predicates))
    return f'<PMML>\n<TreeModel functionName="classification"><Node><True/>{leaves}</Node></TreeModel></PMML>'


SAND = '<SimplePredicate field="soil" operator="equal" value="sand"/>'
DEEP = '<SimplePredicate field="double(depth)" operator="greaterThan" value="30"/>'
NOT_SAND = '<SimpleSetPredicate field="soil" booleanOperator="isIn"><Array>"clay" loam</Array></SimpleSetPredicate>'


@pytest.mark.parametrize(
    ("predicates", "covers"),
    [
        ((SAND, NOT_SAND), [24, 36]),
        ((NOT_SAND.replace("isIn", "isNotIn"), "<True/>"), [24, 36]),
        ((f'<CompoundPredicate booleanOperator="surrogate">{DEEP}{SAND}</CompoundPredicate>', "<True/>"), [25, 35]),
    ],
)
def test_pmml_predicates(predicates, covers):
    assert cpest.count_rules(pmml(*predicates), WILD / "orchard.csv").n.tolist() == covers


def test_pmml_that_is_no_plain_tree():
    assert "compact=False" in refusal(cpest.read_rules, pmml(SAND, DEEP))
    assert "'RegressionModel'" in refusal(cpest.read_rules, "<PMML>\n<RegressionModel/></PMML>")
    assert "never expanded" in refusal(cpest.read_rules, f'<!DOCTYPE x [<!ENTITY a "b">]>{pmml(SAND, "<True/>")}')


def compare(operator, value):
    return f'<SimplePredicate field="depth" operator="{operator}" value="{value}"/>'


def compound(operator, *parts):
    return f'<CompoundPredicate booleanOperator="{operator}">{"".join(parts)}</CompoundPredicate>'


LOW, HIGH, GAP = compare("lessOrEqual", 10), compare("greaterThan", 10), compare("isMissing", "")
DEPTHS = "depth,crop\n5,grows\n10,grows\n15,grows\n25,grows\n,grows\n"


@pytest.mark.parametrize(
    ("predicates", "covers"),
    [
        ((LOW, HIGH), [2, 2]),
        ((LOW, "<True/>"), [2, 3]),
        ((LOW, compare("lessThan", 20), "<True/>"), [2, 1, 2]),
        ((compare("greaterThan", 20), compare("greaterOrEqual", 10), "<True/>"), [1, 2, 2]),
        ((compound("or", GAP, LOW), "<True/>"), [3, 2]),
        ((GAP, LOW, HIGH), [1, 2, 2]),
        ((compound("or", GAP, LOW), compound("or", GAP, HIGH)), [3, 2]),
        ((LOW, compare("lessOrEqual", 20), compare("greaterThan", 20)), [2, 1, 1]),
        ((LOW, compound("and", HIGH, compare("lessThan", 20)), compare("greaterOrEqual", 20)), [2, 1, 1]),
        ((compound("or", compare("equal", 5), compare("equal", 25)), "<True/>"), [2, 3]),
    ],
)
def test_a_row_takes_the_first_pmml_branch_that_holds(predicates, covers):
    assert cpest.count_rules(pmml(*predicates), DEPTHS, target="crop").n.tolist() == covers


def test_pmml_branches_may_join_several_fields():
    data = "depth,soil,crop\n5,sand,grows\n5,clay,grows\n7,loam,grows\n20,sand,grows"
    for second in (compound("and", LOW, NOT_SAND), LOW):
        assert cpest.count_rules(pmml(compound("and", LOW, SAND), second, HIGH), data).n.tolist() == [1, 2, 1]


def test_leaves_of_one_row_are_counts_where_the_format_allows():
    leaves = "|--- a <= 0.5\n|   |--- weights: [1, 0] class: 0\n|--- a >  0.5\n|   |--- weights: [0, 1] class: 1"
    assert cpest.read_rules(leaves).n.tolist() == [1, 1]
    assert cpest.read_rules(pmml(LOW, HIGH).replace("<Node>", '<Node recordCount="2">')).n.tolist() == [1, 1]


def test_if_then_rules_as_a_list_numbered_or_without_samples():
    rules = [
        "if (depth <= 10) then class: grows (proba: 75.0%) | based on 4 samples",
        "if (depth > 10) then class: grows (proba: 60.0%) | based on 5 samples",
    ]
    for source in (rules, f"Rule 1: {rules[0]}\nRule 2: {rules[1]}".replace("%", "")):
        assert cpest.read_rules(source).r.tolist() == [3, 3]
    for end in (" |", " (proba"):
        assert cpest.count_rules([rule.partition(end)[0] for rule in rules], DEPTHS).n.tolist() == [2, 2]
    assert cpest.count_rules("IF depth < 7 THEN crop = grows (p=0.5, n=2)", DEPTHS).n.tolist() == [1]


def test_partykit_with_an_empty_leaf_or_cut_short():
    start = "[1] root\n|   [2] x in a: yes (n = 10, err = 10.0%)\n|   [3] x in b: NA (n = 0, err = NA)\n|   [4] x in c"
    assert cpest.read_rules(f"{start}: no (n = 10, err = 20.0%)").prior.tolist() == [0.55, 0.45]
    assert cpest.read_rules(f"{start}\n|   |   [5] z <= 2: no (n = 10, err = 20.0%)").prior.isna().all()


def test_pmml_fills_in_a_missing_value_and_may_give_shares_with_sizes():
    field = '<MiningSchema><MiningField name="depth" missingValueReplacement="7"/></MiningSchema>'
    filled = pmml(LOW, "<True/>").replace("<Node>", f"{field}<Node>")
    assert cpest.count_rules(filled, DEPTHS, target="crop").n.tolist() == [3, 2]
    assert cpest.read_rules(filled.replace('<Node score="grows"', '<Node recordCount="9"')).r.tolist() == [9, 9]
    assert "compact=False" in refusal(cpest.read_rules, pmml(LOW, compare("lessThan", 20)))


def test_rpart_under_a_loss_matrix_and_with_numbers_in_its_names():
    two = read_rule_set("2) soil=type 1 20 8 low (0.2 0.8) *\n3) soil=type 2 10 6 high (0.4 0.6) *")
    assert (two.table.rule[0], two.table.r.tolist(), two.weighted) == ("soil = type 1", [16, 4], False)
    three = "2) x< 1 20 8 low (0.2 0.7 0.1) *\n3) x>=1 10 7 high (0.3 0.6 0.1) *"
    assert "order of the classes" in refusal(cpest.read_rules, three)


PARTY = (SAMPLES / "cases/partykit_print.txt").read_text("utf-8")


def test_partykit():
    rules = read_rule_set("".join(f"## {line}\n" for line in PARTY.split("\n")))
    assert rules.tree.n.tolist() == [120, 67, 45, 22, 53]
    assert rules.table.class_total.tolist() == [67, 67, 53]
    assert "gives the file's own counts" in cpest.count_rules(PARTY, SAMPLES / "cases/workshop.csv").attrs["notes"][1]
    assert read_rule_set(PARTY.replace("(n =", "(w =")).weighted
    assert cpest.read_rules(PARTY.replace("night: sound", "night: worn")).prior.isna().all()
    assert "regression" in refusal(cpest.read_rules, PARTY.replace("%", ""))
    assert "Row 10" in refusal(cpest.read_rules, PARTY.partition("53, err")[0])


def test_if_then_text_is_a_tree_only_while_it_is_whole():
    text = (SAMPLES / "cases/if_then_proba.txt").read_text("utf-8")
    rules = read_rule_set(text)
    assert (rules.tree.n[0], rules.table.class_total[0]) == (120, 53)
    assert cpest.count_rules(text, SAMPLES / "cases/workshop.csv").r.equals(rules.table.r)
    assert read_rule_set(text.partition("\n")[2]).tree is None
    assert "regression" in refusal(cpest.read_rules, "if (x <= 1) then response: 2.5 | based on 9 samples")


@pytest.mark.parametrize(
    "text",
    [
        "['if (age <= 30.5) then class: 1 or less (proba: 75.0%) | based on 1,200 samples',",
        "IF age <= 30.5 THEN 1 or less (probability 0.75, n = 1200)",
    ],
)
def test_if_then_text_in_other_spellings(text):
    assert cpest.read_rules(f"{text}\n").iloc[0].tolist()[:4] == ["age <= 30.5", "1 or less", 900, 1200]
