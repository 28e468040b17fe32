"""Tables, questions and saved lists as people without statistics bring them."""

import numpy as np
import pandas as pd
import pytest

import cpest
from cpest.common.notes import of_kind
from cpest.model.outcome import likely_outcomes
from cpest.tables.data import read_data_table
from tests.rules.scoring.test_new_rows import LIST, month
from tests.staff import LEFT, said


@pytest.mark.parametrize(("form", "meant"), [("%d/%m/%Y", "2022-01-03"), ("%m/%d/%Y", "2022-03-01")])
def test_a_lone_date_is_read_as_the_tables_were(table, form, meant):
    written = table.head(200).assign(hired=table["hired"].dt.strftime(form))
    questions = cpest.Questions(written[["hired", "left"]], LEFT)
    answer = questions.ask(pd.DataFrame({"hired": ["03/01/2022"]}))
    assert answer.estimate[0] == questions.ask(pd.DataFrame({"hired": [meant]})).estimate[0]
    assert f"with the {'day' if form.startswith('%d') else 'month'} first" in said(answer)


def test_a_date_that_nothing_settles_is_unknown_and_says_so(questions):
    answer = questions.ask(pd.DataFrame({"hired": ["03/01/2022"], "team": ["R&D"]}))
    assert answer.estimate[0] == questions.ask(pd.DataFrame({"team": ["R&D"]})).estimate[0]
    assert "'03/01/2022'" in of_kind(answer.attrs["notes"], "day_first")[0]


@pytest.mark.parametrize("text", ["15-20", "15 – 20", "20 to 15"])
def test_a_range_may_have_a_dash(questions, table, text):
    assert questions.ask({"wage": text}).n[0] == table["wage"].between(15, 20).sum()


def test_a_minus_is_no_range(questions):
    findings = [questions.explain({"wage": text}).without["finding"][0] for text in ("-5", "1e-1", "-5--2")]
    assert findings == ["wage = -5", "wage = 0.1", "-5 <= wage <= -2"]


def test_an_outcome_that_is_marked_or_empty(table):
    marked = table.head(200).assign(left=np.where(table["left"].head(200) == "yes", "x", ""))
    assert likely_outcomes(read_data_table(marked))[0] == "left is not missing"
    with pytest.raises(cpest.InputError, match="the outcome is 'left is not missing'"):
        cpest.find_rules(marked, "left = x")
    with pytest.raises(cpest.InputError, match="no outcome yet"):
        cpest.check_rules(LIST.replace(LEFT, "left is not missing"), pd.DataFrame({"age": [25] * 50, "left": None}))


def test_a_sorted_list_keeps_its_numbers():
    checked = cpest.check_rules(cpest.read_rules(LIST).iloc[::-1], month((3, 60), (18, 60), (6, 60)))
    assert "group 1 had 5% where 60% was promised" in checked.attrs["summary"]


def test_a_found_list_that_has_lost_its_positions_is_still_ordered(rules, later):
    checked = cpest.check_rules(rules.drop(columns="list_position"), later)
    assert checked.test_n.tolist() == cpest.check_rules(rules, later).test_n.tolist()
    assert "no ordered list" in said(cpest.check_rules(rules[["rule", "r", "n", "estimate", "lower", "upper"]], later))


def test_every_lacking_column_is_named(table, later):
    rules = cpest.assess_rules([f"wage < 15 => {LEFT}", f"team = R&D => {LEFT}"], table.head(200))
    with pytest.raises(cpest.InputError, match=r"no column '(wage|team)', '(wage|team)'"):
        cpest.apply_rules(rules, later.drop(columns=["wage", "team"]))
