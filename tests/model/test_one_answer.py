"""The same rows get the same estimate by every route, and in any order."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import cpest
from cpest.data import STAFF, STAFF_NEW
from cpest.model import model
from cpest.rules.assessment import gathering
from tests.rules.assessment.test_assess_rules import FEATURES, customers

LEFT, RESULTS = "left = yes", ["estimate", "lower", "upper", "significance"]
ASKED = ["overtime = yes and age < 30", "role = manager", "monthly pay > 9000 and years here <= 2"]


@pytest.fixture(scope="module")
def staff():
    return pd.read_csv(STAFF).head(500)


@pytest.fixture(scope="module")
def questions(staff):
    return cpest.Questions(staff, LEFT)


def figures(result):
    return result[RESULTS].to_numpy()


@pytest.mark.parametrize("noise", [None, 0.05])
def test_a_rule_is_a_question_to_its_table(staff, noise):
    asked = figures(cpest.ask(staff, LEFT, ASKED, noise=noise))
    stay = figures(cpest.assess_rules([f"{text} => left = no" for text in ASKED], staff, noise=noise))
    assert figures(cpest.assess_rules([f"{text} => {LEFT}" for text in ASKED], staff, noise)) == pytest.approx(asked)
    assert 1 - stay[:, [0, 2, 1]] == pytest.approx(asked[:, :3], abs=1e-4)


def test_a_found_list_is_assessed_as_it_was_found_and_without_a_second_fit(questions, monkeypatch):
    monkeypatch.delattr(model, "Stack")
    found = questions.find_rules()
    assert len(found) > 2
    assert figures(questions.assess_rules(found)) == pytest.approx(figures(found))
    assert figures(questions.ask(found.conditions[0]))[0] == pytest.approx(figures(found)[0])
    both = questions.assess_rules([ASKED[0], f"{ASKED[0]} => left = no"])
    assert both.estimate.sum() == pytest.approx(1)


def test_a_case_is_the_same_in_a_file_as_typed(questions):
    rows = pd.read_csv(STAFF_NEW).head(30).drop(columns=["left"])[questions.columns]
    rows = rows.mask(np.random.default_rng(0).random(rows.shape) < np.linspace(0, 0.8, 30)[:, None])
    typed = [row.dropna().to_dict() for _, row in rows.iterrows()]
    pd.testing.assert_frame_equal(questions.ask(rows), questions.ask(typed), atol=1e-5)
    assert questions.ask(typed[7]).estimate[0] == pytest.approx(questions.ask(rows).estimate[7], abs=1e-5)


def test_a_typed_date_or_ticked_box_is_the_same_as_in_a_file():
    rng = np.random.default_rng(0)
    when = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 60 * 24, 600), "h")
    ways = [";".join(sorted(rng.choice(["bike", "bus", "car"], rng.integers(1, 3), False))) for _ in range(600)]
    table = pd.DataFrame({"when": when, "by": ways})
    chances = 0.1 + 0.5 * (when.day_of_week >= 5) + 0.3 * table.by.str.contains("bike")
    questions = cpest.Questions(table.assign(late=rng.random(600) < chances), "late")
    dates = table[["when"]].head(20)
    assert questions.ask(dates.to_dict("records")).estimate.tolist() == pytest.approx(questions.ask(dates).estimate)
    assert questions.ask("by = bike").estimate[0] == questions.ask("by: bike = yes").estimate[0] > 0.45


@pytest.mark.parametrize("groups", [False, "desk"])
def test_the_order_of_rows_and_columns_changes_nothing(staff, groups):
    table = staff.assign(desk=np.arange(len(staff)) // 4, shop=[f"s{k}" for k in np.arange(len(staff)) * 7 % 45])
    resorted = table.sample(frac=1, random_state=0).iloc[:, ::-1]
    first, second = (cpest.Questions(each, LEFT, groups=groups) for each in (table, resorted))
    for result in (lambda q: q.ask([*ASKED, "shop = s3"]), lambda q: q.find_rules(2, 2)):
        assert figures(result(first)) == pytest.approx(figures(result(second)), abs=1e-9)


def test_the_fitted_object_can_be_pickled(questions):
    again = pickle.loads(pickle.dumps(questions))
    pd.testing.assert_frame_equal(again.ask(ASKED), questions.ask(ASKED))


def test_very_many_rules_get_nearly_the_same_estimates(monkeypatch):
    table = customers(400)
    forest = RandomForestClassifier(6, random_state=0).fit(table[FEATURES], table["churn"])
    exact = cpest.assess_rules(forest, table)
    monkeypatch.setattr(gathering, "MOST_EXACT", 100)
    monkeypatch.setattr(gathering, "SAMPLED_RULES", 80)
    quick = cpest.assess_rules(forest, table)
    assert 0 < (quick.estimate - exact.estimate).abs().mean() < 0.04
    assert (quick.upper - quick.lower).mean() == pytest.approx((exact.upper - exact.lower).mean(), rel=0.25)
    assert "approximated" in " ".join(quick.attrs["notes"])
