"""The ML gap page, for a first-time reader."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import xlogy

from cpest.networks.studies.three_variable_studies import EXPERIMENTS
from cpest.networks.studies.three_variables import Tally
from cpest.ui.ml_gap import many_data_sets
from cpest.ui.ml_gap.spec import COUNTS, one_data_set_spec
from tests.javascript import ML_GAP, live_part, run, says
from tests.pages import labelled, opened, page, ran

SMALL = [(n, x1, x2) for n in range(4) for x1, x2 in product(range(n + 1), repeat=2)]
ESTIMATES = """
    import { emPath, threeVariables } from "./live/three_variables.js";
    result = given.counts.map((counts) => {
      const { likelihood, ...estimates } = threeVariables(counts, 0.5);
      const heights = given.grid.map((w) => likelihood(w));
      return { ...estimates, heights, atWrong: likelihood(), em: emPath(counts, 0.3, 1)[1] };
    });
"""


def words(*counts):
    return says(ML_GAP, one_data_set_spec(), [dict(zip(COUNTS, counts, strict=True))])[0].text


def log_likelihood(tally, tables):
    """log P(D)·P(E), straight from its definition."""
    cells = [(tally.y, tally.y + tally.not_y), (tally.x1_y, tally.y), (tally.x2_y, tally.y)]
    cells += [(tally.x1_not_y, tally.not_y), (tally.x2_not_y, tally.not_y)]
    data = sum(xlogy(k, p) + xlogy(n - k, 1 - p) for (k, n), p in zip(cells, tables, strict=True))
    return data + xlogy(1, tables.evidence())


def split(tally, w):
    return Tally(*(count + (w if place < 3 else 1 - w) for place, count in enumerate(tally))).tables()


def test_the_javascript_agrees_with_python_and_with_the_likelihood_on_a_grid():
    rng = np.random.default_rng(0)
    rows = rng.integers(0, 10 ** rng.integers(1, 7, (500, 2, 1)))
    sampled = np.concatenate([rows, rng.binomial(rows, rng.beta(0.3, 0.3, (500, 2, 2)))], axis=2).reshape(-1, 6)
    counts = [[*yes, *no] for yes, no in product(SMALL, repeat=2)] + sampled.tolist()
    grid = np.linspace(0, 1, 41)
    live = pd.DataFrame(run(ESTIMATES, {"counts": counts, "grid": grid.tolist()}))
    tally = Tally(*np.array(counts).T)
    top = log_likelihood(tally, split(tally, tally.best_range()[0]))
    expected = {
        "wrongMl": tally.wrong_ml(),
        "rightMl": tally.right_ml(),
        "bayes": tally.bayes(0.5),
        "atWrong": np.exp(log_likelihood(tally, tally.tables()) - top),
        "em": split(tally, 0.3).posterior(),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(live[name].astype(float), values, atol=1e-4, err_msg=name)
    heights = np.array([np.exp(log_likelihood(tally, split(tally, w)) - top) for w in grid]).T
    np.testing.assert_allclose(live["heights"].tolist(), heights, atol=1e-4)
    for row, best, lower in list(zip(heights, live["best"], live["lower"], strict=True))[: len(SMALL) ** 2]:
        is_flat = row.min() > 1 - 1e-9
        peaks = grid[(row >= np.r_[0, row[:-1]]) & (row > np.r_[row[1:], 0])]
        assert sorted(best + lower) == pytest.approx([] if is_flat else list(peaks), abs=0.03)


def test_it_opens_on_a_story_that_defines_d_and_e_before_they_are_used():
    story, *estimates, explanation = live_part(opened("/ml-gap")).paragraphs[:5]
    assert "the data D" in story
    assert "the evidence E" in story
    assert estimates == ["0", "0.9792", "0.9273"]
    assert "P(D)·P(E)" in explanation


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
    assert "undefined 0 or 1 0.5" in words(50, 0, 0, 50, 0, 0)
    assert "a second, lower maximum" in words(60, 0, 0, 40, 0, 0)


@pytest.mark.parametrize("counts", [(50, 50, 0, 50, 1, 0), (40, 2, 3, 60, 0, 1), (60, 0, 1, 40, 2, 3)])
def test_rounding_error_is_not_shown(counts):
    assert not re.search(r"\de−\d|0\.99999", words(*counts))


def test_an_experiment_sets_the_network_and_keeps_the_visitors_d_and_size():
    app = page("ml_gap", "view=many")
    preset = labelled(app.selectbox, "Experiment").value
    assert preset is not None
    app.query_params.update(alpha="2", size="20", p_x1_y="0.5")
    assert labelled(ran(app).selectbox, "Experiment").value is None
    app = ran(labelled(app.selectbox, "Experiment").select(preset))
    assert labelled(app.selectbox, "Experiment").value == preset
    assert {name: "".join(app.query_params[name]) for name in set(app.query_params) - {"view"}} == {
        "alpha": "2",
        "size": "20",
    }
