"""The lessons' questions, formulas and page, without a browser."""

import json
from itertools import product

import numpy as np
import plotly.graph_objects as go
import pytest
from pytest import approx

import cpest
from cpest.networks.studies.three_variables import Tally
from cpest.ui.lessons.content import LESSONS, estimating, selecting
from cpest.ui.lessons.formula import Formula
from cpest.ui.lessons.spec import lesson_spec
from tests import javascript
from tests.pages import labelled, opened, page, ran, said

RELEASED = {
    "three-of-three": ["n", "prior"],
    "m": ["m", "n"],
    "noise": ["noise", "r"],
    "pseudo-bayes": ["r"],
    "significance": ["n"],
    "selection": ["max_length"],
    "maximum-likelihood": ["x2_y", "x2_not_y"],
}


def sent(app):
    (component,) = app.get("bidi_component")
    return json.loads(component.proto.json)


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


def test_the_javascript_cubic_agrees_with_python():
    rng = np.random.default_rng(0)
    small = [(n, x1, x2) for n in range(4) for x1, x2 in product(range(n + 1), repeat=2)]
    rows = rng.integers(0, 10 ** rng.integers(1, 5, (1000, 2, 1)))
    sampled = np.concatenate([rows, rng.binomial(rows, rng.beta(0.3, 0.3, (1000, 2, 2)))], axis=2).reshape(-1, 6)
    counts = [[*yes, *no] for yes, no in product(small, repeat=2)] + sampled.tolist()
    script = """
        import { threeVariables } from "./lessons/three_variables.js";
        const all = given.map(threeVariables);
        result = all.map((e) => [e.wrongMl, e.rightMl, e.bayes, e.likelihood(0.3), e.likelihood()]);
    """
    tally = Tally(*np.array(counts).T)
    heights = tally.likelihood_against_best(0.3), tally.likelihood_against_best()
    expected = np.array([tally.wrong_ml(), tally.right_ml(), tally.bayes(1), *heights]).T
    np.testing.assert_allclose(np.array(javascript.run(script, counts), float), expected, atol=1e-4)


def test_typed_answers_are_read_as_students_write_them():
    script = """
        import { isRight, refusal } from "./lessons/marking.js";
        result = given.typed.map((text) => refusal(given.question, text) || isRight(given.question, text));
    """
    typed = ["82.5", " 82,5 % ", "78", "77", "0.5%", "0.825", "", "many", "101", "1,000"]
    marks = javascript.run(script, {"question": lesson_spec("three-of-three")["guess"], "typed": typed})
    assert marks[:5] == [True, True, True, False, False]
    assert marks[5].startswith("This asks for a percentage. Type 82.5")
    assert set(marks[6:]) == {"Type a number from 0 to 100."}


def test_the_page_lists_every_lesson_and_builds_only_the_open_one():
    data = sent(opened("/lessons?lesson=noise&r=90&noise=0.2"))
    assert [entry["address"] for entry in data["spec"]["contents"]] == list(LESSONS)
    assert list(data["spec"]["lessons"]) == ["noise"]
    assert data["settings"] == {"lesson": "noise", "r": "90", "noise": "0.2"}


def test_an_unknown_lesson_gets_the_first_and_the_address_is_left_alone():
    app = opened("/lessons?lesson=nine")
    assert list(sent(app)["spec"]["lessons"]) == ["three-of-three"]
    assert "".join(app.query_params["lesson"]) == "nine"


def test_a_teacher_adds_and_removes_scenarios():
    def add(title, address):
        labelled(app.text_input, "Scenario's title").set_value(title)
        labelled(app.text_input, "Its address").set_value(address)
        ran(labelled(app.button, "Add scenario").click())
        return [line.value for line in app.text]

    app = page("lessons")
    app.session_state["saved:explorer"] = {"r": "7", "n": "9"}
    assert add("Week 1", "") == ["Week 1: r=7&n=9"]
    assert add("Week 2", "r=10&n=9") == ["Week 1: r=7&n=9"]
    assert "The scenario 'Week 2': r = 10 is greater than n = 9." in said(app)
    assert add("Week 2", "r=1&n=9") == ["Week 1: r=7&n=9", "Week 2: r=1&n=9"]
    ran(labelled(app.button, "Remove").click())
    assert [line.value for line in app.text] == ["Week 2: r=1&n=9"]
