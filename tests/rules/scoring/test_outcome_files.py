"""Outcomes that are not quite a file of the IDs of those who had them."""

import numpy as np
import pandas as pd
import pytest

import cpest
from tests.model.test_new_cases import people

LATER = people(400, 5000)
ROWS, GONE = LATER.drop(columns="left"), LATER.loc[LATER["left"] == "yes", "id"]


@pytest.fixture(scope="module")
def rules():
    return cpest.find_rules(people(400), "left = yes")


@pytest.mark.parametrize("kind", [np.array, tuple, pd.Index])
def test_ids_may_come_in_any_sequence(rules, kind):
    assert cpest.check_rules(rules, ROWS, outcomes=kind(GONE))["test_r"].sum() == len(GONE)


def test_a_file_of_nearly_everybodys_status_is_asked_about(rules):
    status = pd.DataFrame({"id": LATER["id"], "status": np.where(LATER["left"] == "yes", "gone", "active")}).head(350)
    with pytest.raises(cpest.InputError, match="Does the outcomes' column 'status' say"):
        cpest.check_rules(rules, ROWS, outcomes=status)
    checked = cpest.check_rules(rules, ROWS, outcomes=status, target="status = gone")
    assert checked["test_r"].sum() == (status["status"] == "gone").sum()


def test_a_column_of_reasons_is_not(rules):
    reasons = GONE.to_frame().assign(reason=np.resize(["pay", "moved"], len(GONE)))
    assert cpest.check_rules(rules, ROWS, outcomes=reasons)["test_r"].sum() == len(GONE)


def test_the_rows_of_a_budget_say_nothing_of_the_catch(rules):
    checked = cpest.check_rules(rules, cpest.score_rows(rules, ROWS, budget=40), outcomes=GONE)
    assert checked.attrs["catch"] == {}
    assert "100%" not in checked.attrs["summary"]
