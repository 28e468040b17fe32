"""Cases as people hand them over: whole records, arrays of values, and rows with nothing in them."""

import numpy as np
import pandas as pd
import pytest

import cpest


def people(size, first=0):
    rng = np.random.default_rng(first)
    age, team = rng.integers(20, 60, size), rng.choice(["red", "green", "blue"], size)
    left = np.where(rng.random(size) < np.where(age < 30, 0.6, 0.1), "yes", "no")
    return pd.DataFrame({"id": [f"P{first + row}" for row in range(size)], "age": age, "team": team, "left": left})


@pytest.fixture(scope="module")
def questions():
    return cpest.Questions(people(400), "left = yes")


@pytest.mark.parametrize("first", [0, 5000])
def test_a_record_with_its_id_gets_the_answer_of_its_row(questions, first):
    rows = people(400, first).drop(columns="left").head(5)
    assert questions.ask(rows.to_dict("records")).to_numpy() == pytest.approx(questions.ask(rows).to_numpy())


def test_an_id_alone_can_be_asked_about(questions):
    assert questions.ask({"id": "P3"})["n"].tolist() == [1]


def test_values_may_come_in_an_array_or_a_range(questions):
    given = [{"team": np.array(["red", "blue"])}, {"age": range(20, 30)}]
    assert questions.ask(given)["n"].tolist() == questions.ask(["team != green", "age < 30"])["n"].tolist()


def test_a_number_past_all_floats_is_refused(questions):
    with pytest.raises(cpest.InputError, match="age"):
        questions.ask({"age": 10**400})


@pytest.mark.parametrize("rows", [pd.DataFrame({"age": [np.nan] * 2, "team": [None] * 2}), b"age,team\n,\n,\n"])
def test_rows_that_are_all_empty_keep_their_places(questions, rows):
    assert questions.ask(rows)["estimate"].tolist() == pytest.approx([questions.ask({})["estimate"][0]] * 2)
    scored = cpest.score_rows(questions.find_rules(), rows, questions=questions)
    assert scored["rank"].isna().tolist() == [True, True]
