"""The pages without a browser."""

import io
import json
import re
from html import unescape
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import plotly.graph_objects as go
import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

import cpest
from cpest import networks
from cpest.rules.scenario import Scenario
from cpest.ui.site import PAGES
from cpest.views.lessons import LESSONS
from cpest.wording import number, with_error
from tests.conftest import HERE, SAMPLES, STORED

LINKS = (STORED / "links-v1.txt").read_text().splitlines()


@pytest.fixture(autouse=True)
def downloads(monkeypatch):
    """What each download button would give, by file name."""
    offered, button = {}, st.download_button

    def offer(label, data, name, *more, **options):
        offered[name] = data
        return button(label, data, name, *more, **options)

    monkeypatch.setattr(st, "download_button", offer)
    return offered


def opened(link):
    address, navigation = urlsplit(link), st.navigation
    app = AppTest.from_file(HERE / "entry.py", default_timeout=120)
    app.query_params.update(parse_qsl(address.query))
    with pytest.MonkeyPatch.context() as patch:  # AppTest cannot open a page by its address.
        patch.setattr(st, "navigation", lambda pages, **more: navigation(_first(pages, address.path), **more))
        return ran(app)


def _first(pages, path):
    entries = zip(pages, PAGES.values(), strict=True)
    return [
        st.Page(each.script, title=page.title, url_path=each.file, default=f"/{each.path}" == path)
        for page, each in entries
    ]


def page(name):
    return ran(AppTest.from_file(PAGES[name].script, default_timeout=120))


def ran(runnable):
    app = runnable.run()
    assert not app.exception, app.exception
    return app


def said(app):
    return unescape(re.sub("<[^>]*>", " ", " ".join(each.proto.body for each in app.get("html"))))


def labelled(widgets, label):
    return next(each for each in widgets if each.label == label)


def upload(app, label, content, name="file.csv"):
    return ran(labelled(app.get("file_uploader"), label).set_value((name, content, "text/plain")))


@pytest.mark.parametrize("link", LINKS)
def test_a_stored_link_opens_whole_with_valid_charts_and_a_handout(link, downloads):
    app = opened(link)
    assert 'role="alert"' not in "".join(each.proto.body for each in app.get("html"))
    assert {name: "".join(value) for name, value in app.query_params.items()} == dict(parse_qsl(urlsplit(link).query))
    for chart in app.get("plotly_chart"):
        go.Figure(json.loads(chart.proto.spec))
    handout = next(make for name, make in downloads.items() if name.endswith(".html"))().decode()
    assert handout.count("<figure") >= len(app.get("plotly_chart"))
    assert not re.search(r"\bnan\b", said(app), re.IGNORECASE)


@pytest.mark.parametrize(
    ("link", "figure"),
    [
        (0, lambda found: number(found["e"].significance)),
        (2, lambda found: number(found["e"].value)),
        (4, lambda found: number(found["printed"][-1].mse[3])),
        (7, lambda found: number(found["printed"][0].mse[3])),
        (8, lambda found: number(found["errors"].unit[0])),
        (9, lambda found: number(found["right"].set_index("noise").exact[0.2], 3)),
        (10, lambda found: number(found["a"].bayes)),
        (11, lambda found: number(found["study"].truth[0], 3)),
        (12, lambda found: number(found["a"].right_ml)),
        (13, lambda found: with_error(*found["printed"][-1][["rmse", "rmse_se"]].iloc[1])),
        (14, lambda found: with_error(*found["printed"][-1][["brier", "brier_se"]].iloc[1])),
    ],
)
def test_the_python_shown_gives_the_pages_numbers(link, figure, downloads, tmp_path, monkeypatch):
    app, printed = opened(LINKS[link]), []
    monkeypatch.chdir(tmp_path)
    if "cpest-rules.csv" in downloads:
        (tmp_path / "cpest-rules.csv").write_bytes(downloads["cpest-rules.csv"]())
    exec(app.code[0].value, found := {"print": lambda *values: printed.extend(values), "printed": printed})
    assert f" {figure(found)}" in said(app)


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
