"""Rewording never changes a rule."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cpest
from cpest.rules.counting.count import count_on_data
from cpest.rules.counting.readable import readable_rules
from cpest.tables.data import read_data_table
from tests.conftest import SAMPLES

WORDS = {
    "other_payment_plans": ["none", "bank", None],
    "dept": ["Sales", "Sales & Marketing", "R AND D", "Rome, Italy", "<100"],
    "smoker": ["yes", "no"],
}
NUMBERS = {"profit and loss": [1, 59.909351, 121.1, None], "loss": [0, 1, 59.90935]}
COLUMNS = WORDS | NUMBERS
ROWS = pd.DataFrame(itertools.product(*COLUMNS.values()), columns=list(COLUMNS)).assign(y="a")
DATA = read_data_table(ROWS)


@st.composite
def conditions(draw):
    name = draw(st.sampled_from(list(COLUMNS)))
    if name in NUMBERS:
        sign = draw(st.sampled_from(["<", "<=", ">", ">="]))
        text = f"{name} {sign} {draw(st.sampled_from(['0.50', '1', '59.9093505', '121.09999', 'inf']))}"
        return draw(st.sampled_from([text, text, f"not {text}", f"({text} or missing)", f"0 < {name} <= 60"]))
    first, second = (draw(st.sampled_from([word for word in WORDS[name] if word])) for _ in range(2))
    forms = [f"= {first}", f"!= {first}", f"in {{{first}, {second}}}", f"not in {{{first}}}", "is missing"]
    one_hot = [f"{name}_{first} <= 0.5", f"{name}_{first} > 0.50"]
    return draw(st.sampled_from([*(f"{name} {form}" for form in forms), *one_hot]))


@settings(max_examples=150)
@given(st.lists(conditions(), min_size=1, max_size=5), st.sampled_from([" AND ", " and ", " & "]))
def test_a_reworded_rule_covers_the_same_rows(parts, joiner):
    text = f"{joiner.join(parts)} => y = a"
    texts = [text, *readable_rules([text]), *readable_rules([text], DATA)]
    original, *reworded = (rows.tolist() for rows in count_on_data(texts, DATA).coverage.covered_rows())
    assert reworded == [original, original], texts


@pytest.mark.parametrize(
    ("text", "readable"),
    [
        ("age > 10.50 AND fare <= 9.00 AND age <= 60.00 AND age > 30.00", "30 < age ≤ 60 and fare ≤ 9"),
        ("(age > 3 or missing) AND (age <= 121.09999 or missing)", "(3 < age ≤ 121.09999 or missing)"),
        ("other_payment_plans_none > 0.50 => churn", "other_payment_plans_none > 0.5 => churn"),
        ("dept = Sales & Marketing AND age >= 3", "dept = Sales & Marketing and age ≥ 3"),
        ("savings = <100 AND age >= 3", "savings = <100 and age ≥ 3"),
        ("plan_none <= 0.5 AND plan_none > 0.5", "plan_none <= 0.5 and plan_none > 0.5"),
        *[
            (text, text)
            for text in ("dept = Sales & Marketing", "not x > 3 and not x > 5", "{a, b} => {c}", "(default)")
        ],
    ],
)
def test_without_data_only_thresholds_are_merged(text, readable):
    assert readable_rules([text]) == [readable]


@pytest.mark.parametrize(
    ("text", "readable"),
    [
        ("other_payment_plans_none > 0.50", "other_payment_plans = none"),
        ("other_payment_plans_none <= 0.5", "(other_payment_plans = bank or missing)"),
        ("dept_Sales <= 0.5 AND dept_Sales & Marketing <= 0.5", "dept not in {Sales, Sales & Marketing}"),
        ("dept in {Sales,<100} AND smoker <= 0.5 AND dept != <100", "dept = Sales and smoker = no"),
        ("loss <= 30.299999 AND profit and loss <= 121.09999", "loss ≤ 30.3 and profit and loss ≤ 121.09999"),
    ],
)
def test_the_data_shows_what_is_one_hot_and_which_digits_matter(text, readable):
    assert readable_rules([text], DATA) == [readable]


def test_a_whole_rule():
    text = "IF sex_male <= 0.50 AND age > 9.00 AND deck_upper > 0.50 AND age <= 35.00 THEN survived = yes"
    readable = "IF sex = female and 9 < age ≤ 35 and deck = upper THEN survived = yes"
    assert readable_rules([text], SAMPLES / "passengers.csv") == [readable]


@pytest.mark.parametrize(
    ("typed", "n"),
    [
        ("fee > 1.500", 49),
        ("fee in {1.000, 2.000}", 2),
        ("not fee <= 1.500 and age > 0", 49),
        ("age=30-39", 10),
        ("band >= 45", 50),
    ],
)
def test_typed_rules_keep_their_meaning_in_a_table(typed, n):
    age = np.arange(100)
    rows = pd.DataFrame({"age": age, "fee": 1000.0 + 10 * age, "y": ["yes", "no"] * 50})
    rows["band"] = ["18-29", "30-44", "45-59", "60+"] * 25
    rows.loc[[1, 2], "fee"] = 1010.25, 2000
    rows.loc[99, "fee"] = 1400
    data = rows.to_csv(sep=";", decimal=",", index=False)
    table = cpest.count_rules([f"{typed} => y = yes"], data)
    assert table.n[0] == n
    assert cpest.count_rules(table[["rule"]], data).n[0] == n
    assert cpest.count_rules(pd.DataFrame({"rule": readable_rules(table.rule, data)}), data).n[0] == n


def test_a_reworded_threshold_is_no_thousands_beside_decimal_commas():
    data = "x;y\n1,5;a\n1,89;b\n2,25;b\n"
    assert cpest.count_rules(readable_rules(["x > 1.88500 => y = b"], data), data).n.tolist() == [2]
