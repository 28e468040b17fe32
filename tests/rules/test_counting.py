import pandas as pd
import pytest

import cpest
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
        ("age > 1 + 1 => survived = yes", "'1 + 1' is not a number"),
        ("__import__('os').getcwd() => survived = yes", "no column"),
    ],
)
def test_what_is_not_understood_is_named_and_never_evaluated(rule, message):
    assert message in refusal(counts, [rule])
