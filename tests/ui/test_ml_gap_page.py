"""The ML gap page, for a first-time reader."""

import re

import pandas as pd
import pytest

from cpest.networks.studies.three_variable_studies import EXPERIMENTS
from cpest.networks.studies.three_variables import Tally
from cpest.ui.ml_gap import many_data_sets, one_data_set
from cpest.ui.shell.blocks import Chart
from tests.pages import labelled, opened, page, ran, said


def words(*counts):
    tally = Tally(*counts)
    blocks = one_data_set.answers(tally, 1) + one_data_set.likelihood(tally) + one_data_set.workings(tally, 1)
    legends = [trace.name for block in blocks if isinstance(block, Chart) for trace in block.figure.data]
    return " ".join([block.html() for block in blocks if not isinstance(block, Chart)] + legends)


def headline(app):
    return re.findall("<b>(.*?)</b>", "".join(block.proto.body for block in app.get("html")))


def test_it_opens_on_a_story_with_its_network_drawn():
    app = opened("/ml-gap")
    assert "A new patient is positive on both" in said(app)
    assert headline(app) == ["0", "0.9792", "0.9273"]
    drawing = app.get("plotly_chart")[0].proto.spec
    assert all(name in drawing for name in ("Disease", "Test 1", "Test 2"))
    assert drawing.count("arrowhead") == 2


def test_the_split_of_the_new_patient_is_told_in_plain_words():
    text = words(50, 50, 0, 50, 1, 1)
    assert "adds 0.9792 of the new patient to the ill, and 0.02083 to the healthy" in text
    assert "of a y" not in text


def test_wrong_ml_is_drawn_over_right_ml_with_marks_of_its_own():
    traces = {trace.name: trace for trace in many_data_sets.curves(EXPERIMENTS["Experiment 2"])[1].figure.data}
    assert len(traces) == 6
    assert list(traces).index("Wrong ML, where defined") > list(traces).index("Right ML, where defined")
    assert traces["Wrong ML, where defined"].mode == "lines+markers"
    assert traces["Right ML, where defined"].mode == "lines"


@pytest.mark.parametrize(
    ("bayes", "sentence"),
    [
        ([0.2001, 0.199], "Right ML and Bayes are too close to tell apart at every value of P(y)."),
        ([0.3, 0.201], "Of 2 values of P(y), right ML is closer to the truth at 1; the two tie at 1."),
        ([0.3, 0.1], "Of 2 values of P(y), right ML is closer to the truth at 1; Bayes is closer to the truth at 1."),
    ],
)
def test_a_tie_has_no_winner(bayes, sentence):
    study = pd.DataFrame({"bayes_rmse": bayes, "right_ml_rmse": 0.2, "bayes_rmse_se": 0.001, "right_ml_rmse_se": 0.001})
    assert many_data_sets.contest(study) == sentence


def test_equal_ml_estimates_have_no_winner():
    text = words(50, 10, 10, 50, 10, 10)
    assert "that changes nothing: 0.5 is a best answer either way" in text
    assert "times as probable" not in text


def test_a_zero_is_blamed_only_where_it_changes_the_answer():
    assert "misled by a zero: no ill patient was positive on test 2" in words(50, 50, 0, 50, 1, 1)
    assert "misled" not in words(60, 0, 1, 40, 2, 3)  # Both ML estimates are 0.


@pytest.mark.parametrize("counts", [(0, 0, 0, 0, 0, 0), (50, 50, 0, 50, 50, 0)])
def test_a_flat_likelihood_allows_any_value(counts):
    text = words(*counts)
    assert "any value" in text
    assert "the likelihood is flat" in text
    assert "0 or 1" not in text


def test_two_equal_maxima_are_both_named():
    app = ran(labelled(page("ml_gap").selectbox, "Worked example").select("Two equal maxima"))
    assert headline(app) == ["undefined", "0 or 1", "0.5"]


@pytest.mark.parametrize("counts", [(50, 50, 0, 50, 1, 0), (40, 2, 3, 60, 0, 1), (60, 0, 1, 40, 2, 3)])
def test_rounding_error_is_not_shown(counts):
    assert not re.search(r"\de−\d|0\.99999", words(*counts))


@pytest.mark.parametrize(("view", "label"), [("one", "Worked example"), ("many", "Experiment")])
def test_a_preset_is_left_when_its_prior_changes_and_brings_it_back(view, label):
    app = page("ml_gap")
    app.query_params["view"] = view
    preset = labelled(ran(app).selectbox, label).value
    assert preset is not None
    app.query_params["alpha"] = "2"
    assert labelled(ran(app).selectbox, label).value is None
    app = ran(labelled(app.selectbox, label).select(preset))
    assert "alpha" not in app.query_params


def test_impossible_counts_are_refused_by_their_labels():
    assert "“Test 1 +: n(x1, y)” is 50, which is more than the 10 under “Ill: n(y)”." in said(opened("/ml-gap?y=10"))
