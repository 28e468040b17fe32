"""The pages without a browser."""

import io

import pandas as pd
import pytest

import cpest
from cpest import networks
from cpest.rules.scenario import Scenario
from cpest.views.lessons import LESSONS
from cpest.wording import number
from tests.conftest import SAMPLES
from tests.pages import labelled, opened, page, ran, said, upload


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("r=18", "(18 + 1 × 0.3)/(20 + 1) = 0.871429"),
        ("method=domain", "((80 − 20) × 0.3 + 18)/80 = 0.45"),
        ("r=17&noise=0.1&noise_model=winkler&method=sqrt", "n₀ = √n* = √5.88235"),
        ("r=30", "r = 30 was brought down to n = 20"),
        ("n=abc", "n = 'abc' is not a number"),
        ("method=best", "'best' is not one of"),
        ("pin=1_2", "nothing is pinned"),
        ("convention=apart&phi=0.6&psi=0.5", "φ + ψ must be below 1"),
        ("r=0&n=0", "covers nothing"),
        ("r=0&n=0&method=sqrt&sweep=r", "No evidence is left"),
        ("r=1&n=1&method=pseudo-bayes", "anomaly"),
        ("r=6&method=pseudo-bayes&sweep=prior", "n₀ is infinite"),
        ("r=900000&n=1000000", "needle"),
        ("r=9e11&n=1e12&noise=0.1&sweep=noise&view=needed", "n* = 0"),
        ("method=m&m=0&noise=0.1&sweep=m", "no proper posterior"),
        ("method=frequency&view=needed", "needs an estimator with a posterior"),
    ],
)
def test_the_explorer_explains_odd_input_and_keeps_its_sliders(query, words):
    app = opened(f"/?{query}")
    assert words in said(app)
    assert app.slider[0].label.startswith("r")


def test_lowering_n_brings_r_down_and_leaves_a_ghost():
    app = page("explorer")
    assert [each.label.partition(":")[0] for each in app.slider] == ["r", "n", "P(C)", "η", "t"]
    app = ran(app.slider[1].set_value(10))
    assert (app.slider[0].value, "brought down" in said(app)) == (10, True)
    assert "Previous" in app.get("plotly_chart")[0].proto.spec


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_holds_at_both_ends_of_its_controls(name):
    lesson = LESSONS[name]
    ends = [lesson.show(*((each.slider or (each.low, each.high))[end] for each in lesson.controls)) for end in (0, 1)]
    first, second = (" ".join(block.html() for block in shown.explanation) for shown in ends)
    assert first != second
    assert "nan" not in first + second


def test_a_bad_upload_leaves_the_table_that_was_loaded():
    app = upload(page("rules"), "Upload rules", b"r,n,prior\n1,2,0.3\n3,4,0.3")
    assert "2 rules from file.csv" in said(app)
    app = upload(app, "Upload rules", b"r,n,prior\n5,2,0.3\n1,2,0.3", "bad.csv")
    assert "Row 2, column r: 5 is greater than n = 2" in said(app)
    assert "2 rules from file.csv" in said(app)
    assert "1 rule from bad.csv" in said(ran(labelled(app.toggle, "Go on without bad rows").set_value(True)))


@pytest.mark.parametrize("row", ["0,0,0.3,9,0,0", "1,1,0.3,9,1,1", "1e12,1e12,0.3,1e12,1,2"])
def test_the_smallest_and_largest_tables_get_every_section(row, downloads):
    upload(page("rules"), "Upload rules", f"r,n,prior,total,test_r,test_n\n{row}".encode())
    assert "Choosing m" in downloads["cpest-rules.html"]().decode()


def test_the_filters_keep_the_rules_that_pass_both_in_the_chosen_order(proteins):
    listed = opened("/rules?min_estimate=0.8&min_significance=0.3&order=n").dataframe[0].value
    wanted = cpest.estimate_rules(proteins).query("estimate >= 0.8 and significance >= 0.3")
    assert 1 < len(wanted) < len(proteins)
    assert listed["No."].tolist() == (wanted.sort_values("n", ascending=False, kind="stable").index + 1).tolist()


def test_a_classes_own_noise_wins_over_the_tables(proteins):
    listed = opened("/rules?noise=0.05&noise.helix=0.2").dataframe[0].value
    wanted = cpest.estimate_rules(proteins, noise={"helix": 0.2, "not helix": 0.05})
    assert listed["Estimate"].tolist() == pytest.approx(wanted.estimate.tolist())


def test_examples_needed_are_given_with_and_without_the_noise():
    noisy, clean = (Scenario(17, phi=noise, psi=noise).examples_needed(0.8) for noise in (0.1, 0))
    answer = f"n = {noisy:,} with the noise, and n = {clean:,} without"
    assert answer in said(opened("/?r=17&noise=0.1&view=needed&goal=0.8"))


def test_sampled_data_is_shown_beside_the_truth():
    truth = networks.probability(networks.asia(), {"tub": "yes"}, {"asia": "yes", "xray": "yes"})
    assert f"Truth {number(truth)}" in said(page("network"))


def test_a_missing_prior_is_asked_for(downloads):
    app = upload(page("rules"), "Upload rules", (SAMPLES / "rules/anyburl.txt").read_bytes())
    assert "There is no prior of the class 'spouse', 'lives_in'" in said(app)
    ran(labelled(app.number_input, "P(C) of every class left empty").set_value(0.01))
    assert pd.read_csv(io.BytesIO(downloads["cpest-rules.csv"]())).prior.tolist() == [0.01, 0.01]


def test_rules_without_counts_are_counted_on_data():
    app = upload(page("rules"), "Upload rules", b"sex = female => survived = yes")
    assert "holds no counts" in said(app)
    app = upload(app, "Data table", (SAMPLES / "passengers.csv").read_bytes())
    assert app.dataframe[0].value[["r", "n"]].to_numpy().tolist() == [[2, 4]]


def test_typed_edges_and_a_network_that_cannot_be_read():
    app = ran(labelled(page("network").selectbox, "Network").set_value("edges"))
    app = ran(
        upload(app, "Data table", (SAMPLES / "lawn.csv").read_bytes()).text_area[0].set_value("rain, sprinkler -> wet")
    )
    assert "3 variables, and 7 rows" in said(app)
    app = upload(ran(labelled(app.selectbox, "Network").set_value("file")), "Network file", b"variable x {")
    assert "never closed" in said(app)
    assert "3 variables, and 7 rows" in said(app)


def test_the_lab_learns_from_ones_own_table():
    app = ran(labelled(page("lab").selectbox, "Domain").set_value("own"))
    content = "x,y\n" + "".join(f"{i},{'ab'[(i * 7 % 10 < 2) ^ (i < 100)]}\n" for i in range(200))
    assert "from 100 examples" in said(upload(app, "Data table", content.encode()))
