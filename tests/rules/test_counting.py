import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import cpest
from cpest.common.notes import of_kind, warnings_in
from cpest.rules.counting.count import CountOptions, count_on_data
from tests.conftest import SAMPLES, refusal

DATA = SAMPLES / "passengers.csv"


def counts(rules, data=DATA, **options):
    return cpest.count_rules(rules, data, **options)[["r", "n"]].to_numpy().tolist()


@pytest.mark.parametrize(
    "rule",
    [
        "age > 30 and sex = female => survived = yes",
        "IF Age>=31 AND sex==female THEN survived=yes",
        "(age > 30) & not sex = 'male' -> yes",
        "30 < age <= 60 && sex != male => survived = yes",
        "age = '(30-inf)' ^ sex in {female} → survived = yes",
        "{age=[31,61),sex=female} => {survived=yes}",
        "IF age = <30.5, inf) AND sex = {female} THEN survived = {yes}",
        "age: [31:99[ AND sex_male <= 0.5 => survived = yes",
    ],
)
def test_many_ways_to_write_one_rule(rule):
    row = cpest.count_rules([rule], DATA).iloc[0]
    assert (row.r, row.n, row.prior, row.prior_source) == (2, 3, 0.4, "data")


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("weka-jrip.txt", [[1, 1], [2, 4], [3, 3]]),
        ("weka-part.txt", [[2, 2], [2, 3], [2, 3]]),
        ("weka-j48.txt", [[2, 4], [1, 1], [2, 2]]),
        ("weka-apriori.txt", [[2, 2], [2, 4]]),
        ("c50-rules.txt", [[2, 2], [2, 4]]),
        ("scikit-learn.txt", [[2, 4], [1, 1], [2, 2]]),
        ("orange.txt", [[2, 2], [0, 1], [2, 5]]),
        ("rulekit.txt", [[2, 2], [2, 4]]),
        ("arules-inspect.txt", [[2, 2], [2, 4]]),
        ("mlxtend.csv", [[2, 2], [2, 4]]),
    ],
)
def test_a_tools_rules_are_counted_as_it_would(name, wanted):
    assert counts(SAMPLES / "rules" / name) == wanted


@pytest.mark.parametrize(
    ("name", "wanted"),
    [("wittgenstein.txt", [[1, 2], [1, 2]]), ("imodels.csv", [[1, 1]]), ("pysubgroup.csv", [[2, 4], [1, 1]])],
)
def test_rules_that_name_no_class_need_a_target(name, wanted):
    assert "names no class" in refusal(counts, SAMPLES / "rules" / name)
    assert counts(SAMPLES / "rules" / name, target="survived = yes") == wanted


def test_order_matters_only_when_asked():
    rules = ["deck = upper => survived = yes", "sex = female => survived = yes"]
    assert counts(rules) == [[2, 4], [2, 4]]
    assert counts(rules, ordered=True) == [[2, 4], [1, 2]]


def test_names_may_hold_the_separators():
    data = pd.DataFrame({"R&D cost": [1, 5], "dish": ["fish and chips", "a>b"], "y": ["p", "q"]})
    assert counts(["R&D cost < 3 and dish = fish and chips => y = p", "dish = a>b => y = q"], data) == [[1, 1], [1, 1]]


def test_test_counts_come_from_a_second_table_or_a_seeded_split():
    rule = ["sex = female => survived = yes"]
    second = cpest.count_rules(rule, DATA, test=b"sex;survived\nfemale;yes\nmale;no").iloc[0]
    assert (second.n, second.test_r, second.test_n) == (4, 1, 1)
    split = cpest.count_rules(rule, DATA, split=0.5, seed=3)
    assert (split.total[0], split.n[0] + split.test_n[0]) == (4, 4)
    assert split.equals(cpest.count_rules(rule, DATA, split=0.5, seed=3))


def test_missing_values_satisfy_nothing_and_are_mentioned():
    table = cpest.count_rules(["age > 30 => survived = no", "not age > 30 => survived = no"], DATA)
    assert table.n.sum() == 7
    assert "missing in 'age'" in " ".join(table.attrs["notes"])


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("height > 2 => survived = yes", "no column 'height'"),
        ("sex = robot => survived = yes", "no value 'robot'"),
        ("sex > 2 => survived = yes", "compared with a number"),
        ("age > 3 => survived = maybe", "no value 'maybe'"),
        ("age > 3 or age < 1 => survived = yes", "conjunction"),
        ("age > 1 + 1 => survived = yes", "'1 + 1' cannot be compared"),
        ("__import__('os').getcwd() => survived = yes", "no column"),
    ],
)
def test_what_is_not_understood_is_named_and_never_evaluated(rule, message):
    assert message in refusal(counts, [rule])


@pytest.mark.parametrize(
    ("condition", "n"),
    [
        ("deck not in {upper}", 4),
        ("deck = !{upper}", 4),
        ("!deck %in% c('upper', 'lower')", 0),
        ("( deck %in% c('upper') ) & ( age > 50 )", 2),
        ("NOT deck=='upper'", 4),
        ("deck.isin(['upper', 'lower'])", 8),
        ("deck in upper, lower", 8),
        ("age.isnull()", 1),
        ("~age.isna()", 7),
        ("age.notnull()", 7),
        ("is.na(age)", 1),
        ("age = ?", 1),
        ("age is not missing", 7),
        ("(age > 50 or missing)", 3),
        ("age = 'All'", 7),
        ("age in {8, 10}", 2),
        ("deck_upper < 0.5", 4),
        ("deck_upper == 1", 4),
        ("cat__deck_upper > 0.37", 4),
        ("survived > 0.5", 3),
    ],
)
def test_every_form_of_condition(condition, n):
    assert counts([f"{condition} => sex = male"])[0][1] == n


def test_values_that_look_like_comparisons():
    data = pd.DataFrame({"savings": ["<100", ">=1000", "<100"], "pay": [">50K", "<=50K", "<=50K"]})
    assert counts(["savings=<100 => pay=>50K", "savings=>=1000 => pay=<=50K"], data) == [[1, 2], [1, 1]]
    assert counts(["savings_<100 <= 0.5 => <=50K"], data) == [[1, 1]]


def test_the_values_of_two_rules_do_not_make_a_data_row_the_header():
    assert counts(["sex = female => survived = yes", "sex = male => survived = no"]) == [[2, 4], [3, 4]]


@pytest.mark.parametrize("rule", ["sex = male => no", "sex = male => survived = no"])
def test_a_target_does_not_override_a_rules_own_class(rule):
    table = cpest.count_rules([rule, "sex = male"], DATA, target="survived = yes")
    assert table.r.tolist() == [3, 1]
    assert "keeps it" in " ".join(table.attrs["notes"])


def test_a_class_that_is_not_in_the_target_is_refused():
    assert "no value 'maybe'" in refusal(counts, ["age > 3 => maybe"], target="survived = yes")
    assert "no value 'maybe'" in refusal(counts, ["age > 3 => survived = maybe"], target="survived = yes")
    assert "The target 'height'" in refusal(counts, ["age > 3 => yes"], target="height")


def test_typed_rules_that_lost_their_line_break():
    assert "several rules" in refusal(counts, b"sex = female => survived = yes sex = male => survived = no")


def test_a_class_that_no_row_has_is_mentioned():
    assert "No row is of the class 'age = 99'." in cpest.count_rules(["sex = male => age = 99"], DATA).attrs["notes"]


def test_accents_match_however_they_are_composed():
    assert counts(["town = Jose\u0301 => y = p"], pd.DataFrame({"town": ["Jos\u00e9"], "y": ["p"]})) == [[1, 1]]


def test_one_rule_needs_no_list():
    assert counts("sex = female => survived = yes") == [[2, 4]]


def test_data_without_a_header_asks_for_names():
    data, rule = DATA.read_bytes().partition(b"\n")[2], "age > 30 => survived = no"
    with pytest.raises(cpest.InputError, match="name the columns") as caught:
        counts([rule], data)
    assert caught.value.remedy == "header"
    assert counts([rule], data, names=["age", "sex", "deck", "fare", "survived"]) == [[3, 5]]


def test_conditions_alone_are_rules_if_there_is_a_target():
    assert counts("age > 30\nsex = male\n", target="survived = yes") == [[2, 5], [1, 4]]


def test_a_files_own_counts_show_whether_it_is_ordered():
    texts = ["deck = upper => survived = yes", "sex = female => survived = yes"]
    for own in ([[2, 4], [2, 4]], [[2, 4], [1, 2]]):
        assert counts(pd.DataFrame(own, columns=["r", "n"]).assign(rule=texts)) == own
    orange = "IF deck==upper THEN survived=yes  [2, 2]\nIF sex==female THEN survived=yes  [2, 2]\n"
    table = cpest.count_rules(orange, DATA, class_order=["no", "yes"])
    assert (table.n.tolist(), table.attrs["notes"][1]) == (
        [4, 4],
        "The file's own counts show that its rules are unordered.",
    )
    assert counts(orange, ordered=True) == [[2, 4], [1, 2]]


def test_the_rows_behind_the_counts():
    rules = ["deck = upper => survived = yes", "sex = female => survived = yes"]
    counted = count_on_data(rules, DATA, CountOptions(ordered=True))
    assert [rows.tolist() for rows in counted.coverage.covered_rows()] == [[0, 2, 4, 7], [1, 5]]
    assert (counted.cover @ counted.coverage.class_rows(0)[1].astype(int)).tolist() == counted.rules.table.r.tolist()
    assert counted.rules.table.attrs == {}


def test_a_recount_keeps_what_it_does_not_outdate():
    own = {"r": 1, "n": 2, "prior": 0.25, "test_r": 3, "test_n": 4, "owner": "Ann"}
    rules = pd.DataFrame({"rule": ["sex = female => survived = yes"], **own})
    row = cpest.count_rules(rules, DATA).iloc[0]
    assert (row.n, row.test_n, row.prior) == (4, 4, 0.4)
    row = count_on_data(rules, DATA, CountOptions(keep_given=True)).rules.table.iloc[0]
    assert (row.n, row.prior, row.prior_source, row.owner) == (4, 0.25, "given", "Ann")


CELLS = pd.DataFrame({"dose": ["low", "low", "high", "high"], "cured": ["yes", "no"] * 2, "Freq": [67, 27, 42, 0]})
CURES = ["dose = low => cured = yes", "dose = high => cured = no"]


def test_a_table_of_counts_is_counted_like_its_examples():
    examples = CELLS.loc[CELLS.index.repeat(CELLS.Freq), ["dose", "cured"]]
    for options in ({}, {"ordered": True}, {"split": 0.25}, {"test": examples}):
        table = cpest.count_rules(CURES, CELLS, counts="Freq", **options)
        assert table.equals(cpest.count_rules(CURES, examples, **options))
    table = cpest.count_rules(CURES, CELLS, counts="Freq", test=CELLS)
    assert table.test_n.tolist() == table.n.tolist() == [94, 42]
    assert table.attrs["notes"][0].startswith("Counted on 136 examples in 4 rows")


def test_a_split_keeps_a_groups_rows_on_one_side():
    visits = pd.DataFrame({"patient": [*"abcdefgh"] * 5, "ill": ["yes", "no"] * 20})
    counted = count_on_data(["=> ill = yes"], visits, CountOptions.of(groups="patient", split=0.25))
    assert visits.patient[~counted.coverage.rows].value_counts().tolist() == [5, 5]


def test_the_note_leaves_out_the_rows_without_a_class():
    data = pd.DataFrame({"x": [1, 2, 3], "y": ["a", None, "b"]})
    assert cpest.count_rules(["x > 1 => y = b"], data).attrs["notes"][0].startswith("Counted on 2 of 3 rows")


@pytest.mark.parametrize("data", [None, DATA])
def test_a_mistyped_keyword_is_named_with_the_one_that_was_meant(data):
    message = refusal(cpest.assess_rules, SAMPLES / "rules/weka-j48.txt", data, encodng="utf-8")
    assert message == "There is no option 'encodng'. Did you mean 'encoding'?"


def test_a_test_table_that_lacks_a_column_is_named():
    assert "In the test table" in refusal(counts, ["age > 3 => survived = yes"], test=b"sex,survived\nmale,yes")


ORDERS = 'day,paid,kids,late\n2023-06-27,"$1,200",0,no\n2023-06-28 14:30,$80,1,yes\n2023-07-01,$999.50,2,yes\n'


@pytest.mark.parametrize(
    ("condition", "n"),
    [
        ("day >= 2023-06-28", 2),
        ("day = 2023-06-28", 1),
        ("2023-06-27 < day < 2023-07-01", 1),
        ("day in [2023-06-27, 2023-07-01)", 2),
        ("paid > $999", 2),
        ("paid <= 1000", 2),
    ],
)
def test_dates_and_amounts(condition, n):
    assert counts([f"{condition} => late = yes"], ORDERS)[0][1] == n


def test_a_date_needs_a_column_of_dates_or_an_empty_one():
    assert "holds no dates" in refusal(counts, ["paid > 2023-06-28 => late = yes"], ORDERS)
    assert "give a date" in refusal(counts, ["day > 5 => late = yes"], ORDERS)
    assert counts(["day > 2023-06-28 => late = yes"], "day,late\n,yes\n") == [[0, 0]]


def test_a_word_of_the_test_table_among_numbers():
    table = cpest.count_rules(["kids = 3+ => late = yes"], ORDERS, test="kids,late\n3+,yes\n1,no\n")
    assert (table.n[0], table.test_n[0]) == (0, 1)


@pytest.mark.parametrize("target", [None, "ill"])
@pytest.mark.parametrize(
    ("rule", "label", "r"),
    [("age > 30", "ill = yes", 2), ("age > 30 => yes", "ill = yes", 2), ("age > 30", "ill != yes", 1)],
)
def test_the_class_column_may_name_the_datas_column(rule, label, r, target):
    data = pd.DataFrame({"age": [8, 35, 40, 61], "smokes": ["yes"] * 3 + ["no"], "ill": ["no", "no", "yes", "yes"]})
    row = cpest.count_rules(pd.DataFrame({"rule": [rule], "class": [label]}), data, target=target).iloc[0]
    assert (row["class"], row.r, row.n) == (label, r, 3)


def test_a_class_that_looks_like_a_condition_is_a_value_where_the_data_has_it():
    rules = pd.DataFrame({"rule": ["age > 30"], "class": ["wage > 20"]})
    data = pd.DataFrame({"age": [8, 35, 40, 61], "wage": [0, 10, 25, 30]})
    assert counts(rules, data) == [[2, 3]]
    assert counts(rules, data.assign(guess=["less", "less", "less", "wage > 20"])) == [[1, 3]]
    assert "'sex' has no value 'x'" in refusal(cpest.count_rules, rules.assign(**{"class": "sex = x"}), DATA)


@pytest.mark.parametrize(
    ("rules", "warning"),
    [
        ("rule,r,n\nsex = female => survived = yes,7,7\n", "The recount differs"),
        (["age > 500 => survived = yes"], "Thresholds lie outside the data"),
        (["sex = male => age = 99"], "No row is of the class"),
    ],
)
def test_what_bears_on_the_counts_is_a_warning(rules, warning):
    with pytest.warns(cpest.CpestWarning, match=warning):
        cpest.count_rules(rules, DATA)


@pytest.mark.filterwarnings("error")
def test_clean_rules_raise_nothing_and_weights_do():
    cpest.estimate_rules(cpest.count_rules(["sex = female => survived = yes"], DATA))
    with pytest.warns(cpest.CpestWarning, match="weights"):
        cpest.estimate_rules(SAMPLES / "rules/wild/c50-weights.txt")


def test_a_target_that_no_row_meets_is_refused():
    assert "No row has 'age = 99'" in refusal(cpest.count_rules, ["sex = male"], DATA, target="age = 99")


@pytest.mark.parametrize(
    ("target", "classes"),
    [("y = a", ["y = b", "y = a"]), ("z = a", ["z != a", "z = a"]), ("x > 1", ["x <= 1", "x > 1"])],
)
def test_a_trees_numbers_become_the_target_and_its_opposite(target, classes):
    rows = pd.DataFrame({"w": [0, 0, 1, 1], "x": [0, 1, 2, 3], "y": list("bbaa"), "z": list("bcaa")})
    tree = "|--- w <= 0.5\n|   |--- class: 0\n|--- w >  0.5\n|   |--- class: 1\n"
    table = cpest.count_rules(tree, rows, target=target)
    assert table["class"].tolist() == classes
    assert cpest.count_rules(table, rows).r.tolist() == [2, 2]


def test_a_recount_names_the_rule_and_blames_rounding_only_where_that_explains_it():
    rules = "Our rules\n\nrule,r,n\nx > 9 => y = a,1,1\nx <= 2.45 => y = b,2,2\n"
    rows = pd.DataFrame({"x": [1, 2.44, 2.45, 3, 10], "y": list("bbaaa")})
    (note,) = of_kind(cpest.count_rules(rules, rows).attrs["notes"], "recount")
    assert "first for rule 2, 'x <= 2.45 => y = b': 2 of 3, where the file has 2 of 2" in note
    assert "rounded threshold" in note
    assert "other rows" not in note
    (note,) = of_kind(cpest.count_rules(rules.replace("2,2", "20,20"), rows).attrs["notes"], "recount")
    assert "other rows" in note
    assert "rounded threshold" not in note


def test_a_forest_is_recounted_without_a_warning():
    rows = pd.DataFrame({"x": range(60), "y": ["yes", "no", "no"] * 20})
    forest = RandomForestClassifier(3, max_depth=2, random_state=0).fit(rows[["x"]], rows.y)
    notes = cpest.count_rules(forest, rows, target="y").attrs["notes"]
    assert any("counts are weights" in note for note in notes) and not warnings_in(notes)
