"""Files as people really bring them. The orchard has 60 trees, and there are 200 patients; both are made up."""

import gzip

import pandas as pd
import pytest

import cpest
from tests.conftest import SAMPLES, refusal

WILD = SAMPLES / "rules/wild"
ORCHARD_LEAVES = [("fails", 34, 35), ("fails", 7, 7), ("grows", 17, 18)]
ORCHARD_BY_SOIL = [("fails", 34, 35), ("fails", 7, 7), ("grows", 10, 11), ("grows", 7, 7)]
ASSOCIATIONS = [("fails", 24, 24), ("fails", 27, 36), ("grows", 7, 13)]
ITEMSETS = [("crop=fails", 42, 60), ("crop=fails", 28, 29), ("crop=fails", 27, 36), ("crop=fails", 24, 24)]
CLAY = ["depth > 24 and soil = clay => crop = grows"]


def rules(table):
    return list(table[["class", "r", "n"]].itertuples(index=False, name=None))


def notes(table):
    return " ".join(table.attrs["notes"])


def read(name, **options):
    return cpest.read_rules(WILD / name, **options)


def count(source, data, **options):
    return cpest.count_rules(WILD / source if isinstance(source, str) else source, WILD / data, **options)


def text_of(name):
    return (WILD / name).read_text("utf-8")


TREES = {
    "rpart_print.txt": ORCHARD_LEAVES,
    "rpart_knitr.txt": ORCHARD_LEAVES,
    "c50_tree_excerpt.txt": ORCHARD_LEAVES,
    "knitr_rweka_j48.txt": ORCHARD_BY_SOIL,
    "weka_reptree.txt": ORCHARD_BY_SOIL,
    "weka_randomtree.txt": [("fails", 11, 12), ("fails", 23, 23), *ORCHARD_BY_SOIL[1:]],
    "sklearn_tree.dot": [("fails", 23, 23), ("fails", 11, 12), ("grows", 17, 18), ("fails", 7, 7)],
    "tree.pmml": [("fails", 34, 35), ("grows", 17, 25)],
}


@pytest.mark.parametrize("name", TREES)
def test_a_tree_gives_its_leaves_and_a_recount_gives_them_again(name):
    assert rules(read(name)) == TREES[name]
    recount = count(name, "orchard.csv")
    assert rules(recount) == TREES[name]
    assert "gives the file's own counts" in notes(recount)


@pytest.mark.parametrize(
    "name",
    [
        "mlxtend_five_columns.csv",
        "mlxtend_antecedants.csv",
        "mlxtend_printed.txt",
        "spark_fpgrowth.txt",
        "arules_old_inspect.txt",
    ],
)
def test_a_table_of_support_and_confidence(name):
    table = read(name, total=60)
    assert rules(table) == ASSOCIATIONS
    assert table.prior.tolist() == pytest.approx([0.7, 0.7, 0.3], abs=1e-6)
    assert rules(count(table, "orchard.csv")) == ASSOCIATIONS


@pytest.mark.parametrize(
    ("name", "options", "wanted"),
    [
        ("knitr_inspect.txt", {}, ITEMSETS),
        ("arules_printed_frame.txt", {}, ITEMSETS),
        ("efficient_apriori.txt", {"total": 60}, [ITEMSETS[2], ("crop=fails", 15, 24), ITEMSETS[3]]),
        ("weka_fpgrowth.txt", {}, [("bun=t", 18, 20), ("tea=t", 45, 60)]),
        ("tidyrules_c50.csv", {}, [("grows", 17, 20), ("fails", 34, 35)]),
        ("count_and_confidence.csv", {}, ASSOCIATIONS),
        (
            "count_and_confidence.csv",
            {"columns": {"r": "Support", "accuracy": "Confidence", "class": "Consequent"}},
            ASSOCIATIONS,
        ),
        ("amie-pca-only.txt", {}, [("spouse", 36, 38)]),
    ],
)
def test_other_exports(name, options, wanted):
    assert rules(read(name, **options)) == wanted


@pytest.mark.parametrize("prefix", ["## ", "# ", "#> "])
@pytest.mark.parametrize("name", ["c50-weights.txt", "sklearn-rounded.txt", "mlxtend_printed.txt", "tidyrules_c50.csv"])
def test_output_behind_a_comment_sign(name, prefix):
    prefixed = "".join(prefix + line for line in text_of(name).splitlines(keepends=True))
    assert cpest.read_rules(prefixed, total=600).equals(read(name, total=600))


def test_the_code_that_printed_the_output_is_passed_over():
    text = f"fit <- rpart(crop ~ ., orchard)\n# Show it\nprint(fit)\n{text_of('rpart_knitr.txt')}plot(fit)\n"
    assert rules(cpest.read_rules(text)) == ORCHARD_LEAVES


def test_a_rule_that_is_commented_out_stays_out():
    text = "# depth > 3 => crop = grows\n# depth > 4 => crop = grows\ndepth > 30 => crop = grows\n"
    assert cpest.count_rules(text, WILD / "orchard.csv").rule.tolist() == ["depth > 30 => crop = grows"]


def test_the_text_itself_and_a_gzipped_file():
    assert len(read("sklearn-rounded.txt")) == 8
    for source in (text_of("sklearn-rounded.txt"), gzip.compress(text_of("sklearn-rounded.txt").encode())):
        assert cpest.read_rules(source).equals(read("sklearn-rounded.txt"))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("apyori.txt", "apyori's output, which cpest does not read. Save a table"),
        ("skope_rules.txt", "skope-rules, which cpest does not read"),
        ("error-cell.xlsx", "Row 2, column noise: '#VALUE!'"),
        ("one-line.txt", "row 1 holds several rules"),
    ],
)
def test_what_cannot_be_read_says_why(name, message):
    assert message in refusal(read, name)


def test_a_hidden_sheet_does_not_win():
    assert read("hidden-sheet.xlsx")[["r", "n"]].to_numpy().tolist() == [[3, 4]]


def test_an_attribute_name_with_a_space():
    table = read("weka-apriori-spaces.txt")
    assert table.rule[2] == "risk=low AND age group=young => smoker=no"
    assert table.rule[6] == "smoker=no AND age group=young => risk=low"


def test_oranges_class_order_is_inferred_or_given():
    table = read("orange-order.txt")
    assert rules(table)[::9] == [("large", 18, 18), ("medium", 28, 60)]
    assert "'small', 'medium', 'large' is inferred" in notes(table)
    assert rules(read("orange-order.txt", class_order=["large", "medium", "small"]))[0] == ("large", 0, 18)
    assert "does not fit" in refusal(read, "orange-order.txt", class_order=["small", "large"])


def test_weights_are_not_passed_off_as_counts():
    assert "class_weight" in notes(read("sklearn-class-weight.txt"))
    assert "case weights" in notes(read("c50-weights.txt"))
    assert set(read("c50-weights.txt").weighted) == {"yes"}
    recount = count("c50-weights.txt", "patients.csv")
    assert "weighted" not in recount
    assert recount.n.sum() == 200
    assert "file's counts are from 456 examples" in notes(count("sklearn-class-weight.txt", "patients.csv"))


def test_each_of_several_trees_has_its_own_total():
    table = read("sklearn-two-trees.txt")
    assert set(table.total) == {200}
    assert table.leaf.tolist()[3:5] == ["tree1.2.2", "tree2.1.1"]
    assert table.class_total.tolist()[2:5] == [60, 60, 68]
    assert set(table.weighted) == {"yes"}


@pytest.mark.parametrize("name", ["orchard.csv", "data.arff", "spaces.dat", "r_write_table.txt", "data.parquet"])
def test_data_in_any_form(name):
    assert rules(count(CLAY, name)) == [("crop = grows", 7, 7)]


def test_spss_is_named():
    assert "SPSS" in refusal(count, CLAY, "data.sav")


def test_a_data_row_does_not_win_as_the_header():
    assert rules(count(["sky = sunny and wind = weak => yes"], "header.csv", target="play")) == [("yes", 1, 1)]


def test_a_test_table_that_spells_the_classes_differently():
    table = count(CLAY, "orchard.csv", test=WILD / "test_labels_differ.csv")
    assert table[["r", "n", "test_r", "test_n"]].to_numpy().tolist() == [[7, 7, 3, 3]]
    recoded = pd.read_csv(WILD / "orchard.csv").replace({"grows": "G", "fails": "F"})
    assert "spells the classes differently" in refusal(count, CLAY, "orchard.csv", test=recoded)


def test_rs_na_is_a_value_until_it_is_named():
    rule = ["soil != sand => crop = grows"]
    assert "'NA' in row 3" in notes(count(rule, "r_write_csv_na.csv"))
    assert rules(count(rule, "r_write_csv_na.csv", missing=["NA"])) == [("crop = grows", 13, 29)]


def test_numbered_classes_are_not_matched_to_an_unrelated_column():
    assert "Name the class column" in refusal(count, "sklearn_encoded_classes.txt", "with_flag.csv")
    table = count("sklearn_encoded_classes.txt", "with_flag.csv", target="crop")
    assert rules(table) == TREES["tree.pmml"]
    assert "0 = 'fails', 1 = 'grows'" in notes(table)


def test_a_column_with_more_values_than_the_rules_have_classes_may_be_the_class():
    data = pd.DataFrame({"depth": [10, 40, 50], "crop": ["fails", "grows", "thrives"], "fenced": [1, 0, 1]})
    source = WILD / "sklearn_encoded_classes.txt"
    assert "Name the class column" in refusal(cpest.count_rules, source, data)
    assert cpest.count_rules(source, data.drop(columns="crop")).r.tolist() == [0, 1]


def test_a_forests_numbered_classes_are_decoded_though_their_sizes_are_a_bootstraps():
    first_tree = text_of("sklearn-two-trees.txt").partition("\n\n")[0]
    table = cpest.count_rules(first_tree, WILD / "patients.csv", target="risk")
    assert table["class"].tolist() == ["low", "mid", "high", "high"]


def test_numbered_features_need_their_names():
    assert "feature_names" in refusal(count, "sklearn_feature_n.txt", "numeric.csv")
    assert rules(count("sklearn_feature_n.txt", "numeric.csv", feature_names=["age", "depth"])) == TREES["tree.pmml"]


@pytest.mark.parametrize(
    ("name", "data", "options", "advice"),
    [
        ("sklearn_rounded_threshold.txt", "small_numbers.csv", {}, "decimals=10"),
        ("sklearn-rounded.txt", "patients.csv", {}, "decimals=10"),
        ("pysubgroup-rounded.csv", "patients.csv", {"target": "risk=high"}, "pysubgroup rounds"),
    ],
)
def test_a_recount_that_differs_says_when_and_why(name, data, options, advice):
    table = count(name, data, **options)
    assert len(table) == len(read(name))
    assert "differs from the file's own counts" in notes(table)
    assert advice in notes(table)


def test_oranges_unordered_rules_each_fire_on_their_own():
    table = count("orange-unordered.txt", "patients.csv")
    assert table.r.tolist() == [19, 22, 36, 15, 19, 45, 25, 19, 31, 70]
    assert table.n.tolist() == [21, 26, 47, 19, 26, 62, 43, 44, 76, 200]


def test_an_ordered_factors_range_stands_only_if_the_counts_confirm_it():
    assert rules(count("c50_ordered_range.txt", "orchard.csv")) == [ORCHARD_LEAVES[i] for i in (0, 2, 1)]
    other_order = text_of("c50_ordered_range.txt").replace("[clay-loam]", "[clay-sand]")
    assert "ordered factor" in refusal(cpest.count_rules, other_order, WILD / "orchard.csv")


def test_wekas_quoted_intervals():
    for data in ("weka_discretised.csv", "orchard.csv"):
        assert rules(count(["depth = '(-inf-30]' => crop = fails"], data)) == [("crop = fails", 34, 35)]


def test_a_set_of_values_that_hold_commas():
    assert count(["depth in {(0,24],(24,60]} => crop = fails"], "binned.csv").n[0] == 60


def test_an_association_rule_keeps_a_row_whose_consequent_is_missing():
    assert rules(count("apriori-missing.txt", "apriori-missing.csv")) == [("b=u", 2, 3)]
    assert rules(count(read("apriori-missing.txt"), "apriori-missing.csv")) == [("b=u", 2, 3)]


def test_a_leaf_for_a_value_that_never_occurs():
    table = count("j48-empty-leaf.txt", "header.csv")
    assert rules(table) == [("yes", 1, 2), ("yes", 1, 1), ("yes", 0, 0)]
    assert "No row has 'foggy'" in notes(table)
    recoded = pd.DataFrame({"sky": ["S", "R"], "play": ["yes", "no"]})
    assert "nor any other that the rules name" in refusal(cpest.count_rules, WILD / "j48-empty-leaf.txt", recoded)


def test_values_without_their_spaces():
    table = count("wittgenstein-spaces.txt", "patients.csv", target="risk=high")
    assert table.n.tolist() == [5, 15, 22, 4, 3, 4, 4, 3]


def test_isnull():
    table = count("pysubgroup-isnull.csv", "patients-gaps.csv", target="risk=high").set_index("rule")
    own = read("pysubgroup-isnull.csv").set_index("rule")
    assert len(table) == 60
    assert table.n["age.isnull() AND smoker=='yes'"] == own.n["age.isnull() AND smoker=='yes'"] > 0
