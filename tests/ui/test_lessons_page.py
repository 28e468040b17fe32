"""The lessons' questions, formulas and page, without a browser."""

import json

import numpy as np
import plotly.graph_objects as go
import pytest
from pytest import approx

import cpest
from cpest.ui.lessons.content import LESSONS, estimating, selecting
from cpest.ui.lessons.formula import Formula
from cpest.ui.lessons.spec import lesson_spec
from tests import javascript
from tests.javascript import sent
from tests.pages import opened

RELEASED = {
    "three-of-three": ["n", "prior", "m"],
    "m": ["m", "n"],
    "noise": ["noise", "r"],
    "pseudo-bayes": ["r"],
    "significance": ["n"],
    "selection": ["max_length"],
    "maximum-likelihood": ["x2_y", "x2_not_y"],
}


@pytest.mark.parametrize("address", RELEASED)
def test_a_released_address_keeps_its_controls(address):
    assert [control["name"] for control in lesson_spec(address)["controls"]] == RELEASED[address]


@pytest.mark.parametrize("address", LESSONS)
def test_a_lesson_has_answerable_questions_and_valid_charts(address):
    lesson = json.loads(json.dumps(lesson_spec(address), allow_nan=False))
    assert len(lesson["exercises"]) in (2, 3)
    for question in [lesson["guess"], *lesson["exercises"]]:
        if question["kind"] == "ChoiceQuestion":
            assert [why_not for _, why_not in question["options"]].count(None) == 1
            assert not any("; " in option for option, _ in question["options"])  # It parts a hand-in's tries.
        else:
            assert question["limits"][0] <= question["answer"] <= question["limits"][1]
    if lesson["view"].get("op") == "variable":
        chart = lesson["ahead"]["results"][-1]["chart"]
        go.Figure(chart["traces"], {"xaxis": chart["xaxis"], "yaxis": chart["yaxis"]})


def test_the_anomaly_opens_on_the_case_that_it_asks_about():
    lesson = lesson_spec("pseudo-bayes")
    assert "10 of 10" in lesson["guess"]["prompt"]
    assert lesson["controls"][0]["default"] == 10


def test_the_noise_lesson_draws_the_noise_free_curve():
    script = (
        'import { viewOf } from "./lessons/formula.js"; result = viewOf(given, { r: 85, noise: 0.2 }).chart.ghosts;'
    )
    (ghost,) = javascript.run(script, lesson_spec("noise"))
    assert (ghost["name"], ghost["fit"]["value"]) == ("Without noise", approx(85.3 / 101))


def test_what_the_exercises_say_of_the_simulations_is_so():
    examples = estimating.drawn_examples("c", 0.3)["examples"]
    r = examples.lower().count("r")
    ignoring, allowing = (cpest.estimate(r, 400, 0.5, method="laplace", noise=noise).interval() for noise in (0, 0.3))
    assert ignoring[1] < 0.88 < allowing[1]
    assert np.ptp(ignoring) < np.ptp(allowing)
    assert estimating.drawn_examples("d", 0)["examples"].count("r") / 400 == approx(0.55, abs=0.06)
    short, long = (selecting.protein_rules(length) for length in (2, 10))
    assert (long.trained - long.tested).mean() > 2 * (short.trained - short.tested).mean()


def test_a_formula_refuses_an_if():
    with pytest.raises(TypeError, match="cases"):
        bool(Formula("variable", "n") > 3)


def test_typed_answers_are_read_as_students_write_them():
    script = """
        import { isRight, refusal } from "./lessons/marking.js";
        result = given.typed.map((text) => refusal(given.question, text) || isRight(given.question, text));
    """
    typed = ["82.5", " 82,5 % ", "33/40", "77", "1%", "0.825", "1", "", "many", "101", "1,000,000"]
    marks = javascript.run(script, {"question": lesson_spec("three-of-three")["guess"], "typed": typed})
    assert marks[:5] == [True, True, True, False, False]
    assert marks[5].startswith("This asks for a percentage. Type 82.5")
    assert marks[6] == "This asks for a percentage. Type 100%, or 1% if you do mean so little."
    assert set(marks[7:]) == {"Type a number from 0 to 100."}
    typed = ["0.55", "0,55", "55%", "11/20", "55"]
    marks = javascript.run(script, {"question": lesson_spec("draw")["exercises"][0], "typed": typed})
    assert marks == [True, True, True, True, "Type a number from 0 to 1."]


@pytest.mark.parametrize(
    ("address", "place", "typed"),
    [
        ("draw", 0, {"1.000": "1000", "1,000": "1000", "320": "320", "1.5": "1.5", "80/100": "Type one number"}),
        ("noise", 1, {"80/100": "80", "4/5": "Type one number", "1.000": "Type a number from 0 to 100"}),
        ("noise", 2, {"23.81": "23.81", "23.810": "23.81", "23,8": "23.8"}),
    ],
)
def test_a_count_is_read_as_a_count(address, place, typed):
    script = """
        import { refusal, tidied } from "./lessons/marking.js";
        result = given.typed.map((text) => refusal(given.question, text) || tidied(given.question, text));
    """
    read = javascript.run(script, {"question": LESSONS[address].build().questions[place].spec(), "typed": list(typed)})
    assert [text.partition(",")[0].rstrip(".") for text in read] == list(typed.values())


def test_the_page_lists_every_lesson_and_builds_only_the_open_one():
    data = sent(opened("/lessons?lesson=noise&r=90&noise=0.2"))
    assert [entry["address"] for entry in data["spec"]["contents"]] == list(LESSONS)
    assert list(data["spec"]["lessons"]) == ["noise"]
    assert data["settings"] == {"lesson": "noise", "r": "90", "noise": "0.2"}


def test_an_unknown_lesson_gets_the_first_and_the_address_is_left_alone():
    app = opened("/lessons?lesson=nine")
    assert list(sent(app)["spec"]["lessons"]) == ["base-rate", "three-of-three"]
    assert "".join(app.query_params["lesson"]) == "nine"
