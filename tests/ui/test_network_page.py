"""The page Your network, without a browser."""

import io
import json
import re
from unittest.mock import patch
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
import streamlit as st

import cpest
from cpest import networks
from cpest.common.arrays import no_progress
from cpest.common.wording import number
from cpest.plot import theme
from cpest.ui.shell import jobs
from cpest.ui.shell.session import remember
from tests import pages
from tests.conftest import SAMPLES
from tests.pages import labelled, opened, page, ran, said, upload

LAWN = (SAMPLES / "networks/lawn.bif").read_bytes()
LAWN_DATA = (SAMPLES / "lawn.csv").read_bytes()
ASIA_QUESTION = {"tub": "yes"}, {"asia": "yes", "xray": "yes"}


def clinic(gaps=False):
    """Eighty made-up patients, with an ID and a measurement."""
    rng = np.random.default_rng(0)
    ill = rng.random(80) < 0.4
    table = pd.DataFrame(
        {
            "id": [f"P{index}" for index in range(80)],
            "bili": rng.gamma(np.where(ill, 6, 2), 0.6).round(1),
            "fever": np.where(rng.random(80) < np.where(ill, 0.8, 0.2), "yes", "no"),
            "sex": rng.choice(["f", "m"], 80),
            "ill": np.where(ill, "yes", "no"),
        }
    )
    if gaps:
        table.loc[::8, "fever"] = None
        table.loc[:3, "ill"] = None
    return table.to_csv(index=False).encode()


@pytest.fixture(autouse=True)
def files(monkeypatch):
    """Run jobs in this process, and give a function that makes the latest download of a name."""
    monkeypatch.setattr(
        jobs, "study", lambda slot, key, job, **_: remember(slot, key, lambda: job(progress=no_progress))
    )
    with patch.object(st, "download_button", wraps=st.download_button) as button:
        yield lambda name: {call.args[2]: call.args[1] for call in button.call_args_list}[name]()


def link(**settings):
    texts = {name: value if isinstance(value, str) else json.dumps(value) for name, value in settings.items()}
    return opened(f"/network?{urlencode(texts)}")


def choose(app, label, option):
    return ran(labelled(app.selectbox, label).set_value(option))


def ask(app, query, evidence):
    app = ran(labelled(app.multiselect, "Query").set_value(query))
    return ran(labelled(app.multiselect, "Evidence").set_value(evidence))


def on_clinic(gaps=False, **settings):
    return upload(link(network="edges", **settings), "Data table", clinic(gaps), "clinic.csv")


def snippet(app, **contents):
    """What the page's Python prints, with these files' contents in place of their names."""
    code, printed = pages.snippet(app), []
    for name, content in contents.items():
        code = code.replace(f"'{name}.csv'", repr(content))
    exec(code, {"print": lambda *values: printed.extend(values)})
    return printed


def test_the_first_screen_has_the_answer_its_interval_and_the_truth(files):
    app, net = page("network"), networks.asia()
    answer = networks.estimate(net, networks.sample(net, 100), *ASIA_QUESTION)
    lower, upper = answer.interval(0.95)
    assert f"95% interval is {lower:.2f} to {upper:.2f}" in said(app)
    assert f"Truth {number(networks.probability(net, *ASIA_QUESTION))}" in said(app)
    assert answer.gap_sentence(answer.posterior()) in said(app)
    assert snippet(app)[3:] == [(lower, upper), answer.significance]

    results = pd.read_csv(io.BytesIO(files("cpest-estimates.csv")))
    asked = results[results["asked"]].iloc[0]
    assert list(asked[["query", "evidence", "network"]]) == [
        "tub = yes",
        "asia = yes, xray = yes",
        "Asia, the chest clinic",
    ]
    assert list(asked[["rows", "matching_rows"]]) == [100, answer.matching_rows]
    assert list(asked[["lower", "upper"]]) == pytest.approx([lower, upper])


def test_the_picture_marks_the_three_estimates_the_interval_and_the_band():
    app, net = link(query=["lung = yes"], evidence=["xray = yes"], t="0.05"), networks.asia()
    data = networks.sample(net, 100)
    answer = networks.estimate(net, data, {"lung": "yes"}, {"xray": "yes"})
    traces = json.loads(app.get("plotly_chart")[0].proto.spec)["data"]
    by_name = {trace.get("name"): trace for trace in traces}
    for key in ("wrong_ml", "right_ml", "bayes"):
        assert by_name[theme.name_of(key)]["x"] == pytest.approx([getattr(answer, key)])
    assert by_name["95% interval"]["x"] == pytest.approx(answer.interval(0.95))
    assert by_name["Posterior"]["line"]["color"] == theme.style("exact").colour
    assert traces[0]["x"] == pytest.approx([answer.bayes - 0.05, answer.bayes + 0.05])
    assert f"The evidence matches {(data['xray'] == 'yes').sum()} of 100 rows" in said(app)


def test_each_network_keeps_its_own_question_and_data_file(files):
    app = upload(link(network="file"), "Network file", LAWN, "lawn.bif")
    app = upload(ran(labelled(app.radio, "Data").set_value("file")), "Data table", LAWN_DATA, "lawn.csv")
    app = ask(app, ["rain = a lot"], ["wet = True"])
    assert "lawn.bif: 3 variables, and 7 rows from lawn.csv" in said(app)
    settings = pages.listed_settings(files("cpest-network.html"))
    assert settings["Data file"] == "lawn.csv"
    assert "Training rows" not in settings

    app = choose(app, "Network", "asia")
    assert "P(tub = yes | asia = yes, xray = yes)" in said(app)
    assert "lawn" not in said(app)
    assert pages.listed_settings(files("cpest-network.html"))["Training rows"] == "100"

    app = choose(app, "Network", "file")
    assert "P(rain = a lot | wet = True)" in said(app)
    assert "In use: lawn.csv" in said(app)


def test_no_result_stands_under_a_file_that_cannot_be_used():
    app = upload(choose(page("network"), "Network", "file"), "Network file", b"variable x {", "broken.bif")
    assert "never closed" in said(app)
    assert "Right ML" not in said(app)

    app = ran(labelled(choose(app, "Network", "asia").radio, "Data").set_value("file"))
    assert "Upload a data table for Asia" in said(app)
    assert "Right ML" not in said(app)
    app = upload(app, "Data table", LAWN_DATA, "lawn.csv")
    assert "lawn.csv does not fit Asia" in said(app)
    assert "Right ML" not in said(app)


def test_a_link_waits_for_its_network_and_then_for_its_data():
    app = link(network="file", file="lawn.bif", data="file", query=["sprinkler = NA"], evidence=["wet = False"])
    assert "This link was made for 'lawn.bif'" in said(app)
    app = upload(upload(app, "Network file", LAWN, "lawn.bif"), "Data table", LAWN_DATA, "lawn.csv")
    assert "P(sprinkler = NA | wet = False)" in said(app)


def test_the_question_survives_new_edges_and_bins_and_says_what_was_dropped():
    top_bin = networks.network_from_edges("bili", clinic())[0].states["bili"][-1]
    question = {"query": ["ill = yes"], "evidence": ["fever = yes", f"bili = {top_bin}"]}
    app = on_clinic(edges="ill -> fever, bili", view="graph", **question)

    def boxes():
        return {role: labelled(app.multiselect, role.capitalize()).value for role in question}

    app = ran(labelled(app.text_area, "Edges").set_value("ill -> fever, bili\nsex -> ill"))
    assert boxes() == question
    assert "Dropped" not in said(app)

    app = ran(labelled(app.number_input, "Bins").set_value(2))
    assert boxes() == question
    app = ran(labelled(app.number_input, "Bins").set_value(3))
    assert boxes() == question

    app = ran(labelled(app.text_area, "Edges").set_value("ill -> fever, bili\nfever -> ill"))
    assert "cycle" in said(app)
    app = ran(labelled(app.text_area, "Edges").set_value("ill -> bili"))
    assert boxes() == {"query": ["ill = yes"], "evidence": [f"bili = {top_bin}"]}
    assert re.search("Dropped from the evidence.*'fever = yes'", said(app))


@pytest.mark.parametrize(
    ("binning", "cuts"),
    [({"cuts.bili": "0.5, 1.3, 2.5"}, [0.5, 1.3]), ({"cuts.bili": "1, 4"}, [1, 1.3]), ({"cuts.bili": "1.3"}, [1.3])],
)
def test_a_range_keeps_its_meaning_whatever_the_bins(binning, cuts):
    app = on_clinic(edges="bili -> ill", query=["ill = yes"], evidence=["bili = > 1.3"], **binning)
    net, data = networks.network_from_edges("bili -> ill", clinic(), cuts={"bili": cuts})
    bayes = networks.estimate(net, data, {"ill": "yes"}, {"bili": "> 1.3"}).bayes
    assert "P(ill = yes | bili > 1.3) is about" in said(app)
    assert f"Bayes gives about {bayes:.2f}" in said(app)
    assert ("So that bili > 1.3 is one bin" in said(app)) == (cuts != [1.3])
    assert snippet(app, clinic=clinic())[2] == bayes
    assert pages.address(app)["cuts.bili"] == binning["cuts.bili"]


def test_a_range_in_the_query_survives_other_bins_too():
    app = on_clinic(edges="ill -> bili", query=["bili = 1 to 2"], evidence=["ill = yes"], bins="2")
    [wanted] = cpest.ask(clinic(), "bili > 1 and bili <= 2", "ill = yes").estimate
    assert f"P(1 < bili ≤ 2 | ill = yes) is about {wanted:.2f}" in said(app)


def test_no_question_is_made_up_for_a_visitor_s_own_network():
    assert "Choose a query" in said(on_clinic(edges="ill -> fever"))
    assert "Choose a query" in said(upload(link(network="file"), "Network file", LAWN, "lawn.bif"))
    assert "P(ill = yes) is about" in said(on_clinic(edges="sex -> ill -> fever", outcome="ill"))


def test_a_network_s_own_fitted_file_keeps_its_question(files):
    app = page("network")
    fitted = files("cpest-network.bif").encode()
    app = upload(choose(app, "Network", "file"), "Network file", fitted, "fitted.bif")
    assert "P(tub = yes | asia = yes, xray = yes) is about" in said(app)

    app = on_clinic(edges="ill -> fever, bili", query=["ill = yes"], evidence=["bili = 5"])
    fitted = files("cpest-network.bif").encode()
    app = upload(choose(app, "Network", "file"), "Network file", fitted, "fitted.bif")
    assert "P(ill = yes | bili > 2.6) is about" in said(app)


def test_a_network_in_another_encoding_is_offered_a_box_for_it():
    text = "variable дождь { type discrete [2] { да, нет }; }\nprobability ( дождь ) { table 0.5, 0.5; } // Ѓ"
    app = upload(link(network="file", query=["дождь = да"]), "Network file", text.encode("cp1251"), "rain.bif")
    assert "fill in “Encoding”" in said(app)
    app = ran(labelled(app.text_input, "Encoding").set_value("cp1251"))
    assert "P(дождь = да) is about" in said(app)


def test_repeated_sampling_does_not_stand_under_the_name_of_the_data(files):
    app = upload(
        link(network="file", data="file", query=["wet = True"], view="study", repeats="5"),
        "Network file",
        LAWN,
        "lawn.bif",
    )
    app = upload(app, "Data table", LAWN_DATA, "lawn.csv")
    assert "7 rows sampled from it" in said(app)
    assert "lawn.csv" not in files("cpest-study.csv").decode()


def test_an_uploaded_graph_leads_with_the_answer_without_a_graph_beside_it():
    rows = networks.sample(networks.asia(), 300).to_csv(index=False).encode()
    app = upload(link(data="file", query=["bronc = yes"], evidence=["smoke = yes", "asia = no"]), "Data table", rows)
    [wanted] = cpest.ask(rows, "bronc = yes", "smoke = yes and asia = no").estimate
    assert f"Without any graph, the rows give about {wanted:.2f}" in said(app)
    assert "The graph keeps 'asia' from mattering at all once the other findings are known" in said(app)
    assert "disagree" not in said(app)


def test_a_graph_that_ignores_a_telling_finding_disagrees_with_the_rows():
    app = on_clinic(edges="ill -> sex\nbili", query=["ill = yes"], evidence=["bili = 5"])
    assert "The two disagree" in said(app)
    assert "The graph keeps 'bili' from mattering at all." in said(app)
    assert "The finding that matters most is bili = 5" in said(app)
    assert "too close together for the choice between them to matter" in said(app)
    assert not re.search(r"Right ML \d", said(app))


def test_suggestions_respect_what_the_user_knows_and_stand_beside_no_graph():
    app = on_clinic(outcome="ill", required="sex -> ill", forbidden="ill -> fever")
    assert "Ignore every finding" in said(app)
    edges = pages.address(ran(app.button("use-naive").click()))["edges"]
    assert networks.network_from_edges(edges, clinic())[0].parents == {
        "sex": [],
        "ill": ["sex"],
        "bili": ["ill"],
        "fever": [],
    }
    assert "both required and forbidden" in said(on_clinic(outcome="ill", required="ill -> sex", forbidden="* -> sex"))


def test_a_file_of_cases_that_does_not_fit_leaves_the_last_one_in_use(files):
    app = upload(link(view="cases"), "New cases", b"name,xray,tub\nA,yes,no\nB,,no\n", "new.csv")
    app = upload(app, "New cases", b"name,scan\nC,maybe\n", "bad.csv")
    assert "'scan', but none of 'asia'" in said(app)
    assert "Against the outcome, in 2 cases" in said(app)
    net = networks.asia()
    wanted = [networks.estimate(net, networks.sample(net, 100), {"tub": "yes"}, e).bayes for e in ({"xray": "yes"}, {})]
    assert list(pd.read_csv(io.BytesIO(files("cpest-cases.csv"))).bayes) == pytest.approx(wanted)


def test_a_variable_is_in_the_query_or_the_evidence_but_not_in_both():
    app = ran(labelled(page("network").multiselect, "Query").set_value(["xray = no"]))
    assert "P(xray = no | asia = yes)" in said(app)
    assert "Choose a query" in said(ran(labelled(app.multiselect, "Evidence").set_value(["xray = yes"])))


def test_from_a_table_with_gaps_to_an_interval(files):
    app = on_clinic(gaps=True)
    assert re.search(r"id\s+left out: it looks like an ID", said(app))
    app = ran(choose(app, "Outcome", "ill").button("use-naive").click())
    assert "P(ill = yes) is about" in said(app)
    app = ask(app, ["ill = yes"], ["fever = yes"])
    assert "missing at random: 10 in 'fever', 4 in 'ill'" in said(app)
    assert "an arrow is not a cause" in said(app)
    *_, bayes, (lower, upper), _, asked = snippet(app, clinic=clinic(gaps=True))
    assert f"Bayes gives about {bayes:.2f}; its 95% interval is {lower:.2f} to {upper:.2f}" in said(app)
    assert asked.equals(cpest.ask(clinic(gaps=True), "ill = yes", {"fever": "yes"}))
    assert f"P(ill = yes | fever = yes) is about {asked.estimate[0]:.2f}" in said(app)
    assert pd.read_csv(io.BytesIO(files("cpest-estimates.csv"))).no_graph.max() == pytest.approx(asked.estimate[0])

    app = ran(app.button("fit-network").click())
    fitted = networks.read_network(files("cpest-network.bif").encode())
    assert set(fitted.states) == {"ill", "bili", "fever", "sex"}
    assert networks.probability(fitted, {"ill": "yes"}, {"fever": "yes"}) == pytest.approx(bayes, abs=0.02)

    app = ran(labelled(app.toggle, "Use incomplete rows").set_value(False))
    assert "67 rows, with 13 incomplete rows left out" in said(app)
    assert f"Bayes gives about {snippet(app, clinic=clinic(gaps=True))[2]:.2f}" in said(app)


@pytest.mark.parametrize(
    "edges",
    ["[('ill', 'fever')]", "[ill][fever|ill]", "digraph { ill -> fever }", "from,to\nill,fever"],
    ids=["pairs", "bnlearn", "DOT", "table"],
)
def test_edges_may_be_pasted_in_other_forms(edges):
    assert "P(fever | ill)" in said(on_clinic(edges=edges, view="tables", variable="fever"))


def test_a_number_falls_into_the_bin_that_the_cut_points_make(files):
    app = on_clinic(edges="ill -> bili", query=["ill = yes"], evidence=["bili=5.0"], **{"cuts.bili": "2.5, 1"})
    assert "P(ill = yes | bili = 5)" in said(app)
    assert "this graph and its bins (bili > 2.5)" in said(app)
    asked = pd.read_csv(io.BytesIO(files("cpest-estimates.csv"))).query("asked").iloc[0]
    assert list(asked[["evidence", "no_graph_evidence"]]) == ["bili > 2.5", "bili = 5"]
    assert "= >" not in " ".join([said(app), *labelled(app.multiselect, "Evidence").options])
    assert "Bins" not in pages.listed_settings(files("cpest-network.html"))

    app = on_clinic(edges="ill -> bili", view="graph")
    app = ran(labelled(app.text_input, "Cut points").set_value("1, 2.5"))
    assert "≤ 1 · 1 to 2.5 · > 2.5" in said(app)
    app = ran(labelled(app.text_input, "Cut points").set_value("1, high"))
    assert "'high' cannot be compared with the column 'bili': give a number" in said(app)
    assert "≤ 1 · 1 to 2.5 · > 2.5" in said(app)


def test_a_table_shows_its_counts_the_three_fits_and_its_empty_rows():
    app = link(view="tables", size="10")
    assert not (networks.sample(networks.asia(), 10)["asia"] == "yes").any()
    assert "No data falls into 1 of its 2 rows" in said(app)
    assert re.search(r"asia = yes \(no data\)\s+yes\s+0\s+0.5\s+1\s+0.5\s+0.05", said(app))
    assert [table[0, 0] for table in snippet(app)] == pytest.approx([0.5, 1, 0.5])


def test_an_edited_table_changes_the_truth_and_the_sample_and_is_named():
    rows = [[0.9, 0.1], [0.5, 0.5]]
    app = link(**{"table.tub": rows})
    net = networks.asia().with_table("tub", rows)
    answer = networks.estimate(net, networks.sample(net, 100), *ASIA_QUESTION)
    assert "with 1 table edited ('tub')" in said(app)
    assert f"Truth {number(networks.probability(net, *ASIA_QUESTION))}" in said(app)
    assert snippet(app)[2] == answer.bayes
    assert f"Bayes {number(answer.bayes)}" in said(app)

    app = link(**{"table.tub": [[0.9, 0.3], [0.5, 0.5]]})
    assert "must be probabilities that sum to 1" in said(app)
    assert "edited" not in said(app)


def test_em_on_a_table_with_gaps_runs_only_in_a_worker(monkeypatch):
    def never_done(slot, key, job, **_):
        st.stop()

    monkeypatch.setattr(jobs, "study", never_done)
    with patch.object(networks, "estimate") as estimate:
        app = on_clinic(gaps=True, edges="ill -> fever", query=["ill = yes"], evidence=["fever = yes"])
    assert "P(ill = yes | fever = yes) is being worked out" in said(app)
    estimate.assert_not_called()


def test_dates_are_cut_and_asked_about_as_dates():
    table = pd.read_csv(io.BytesIO(clinic())).assign(seen=np.repeat(pd.date_range("2024-01-01", periods=40), 2))
    settings = {"query": ["ill = yes"], "evidence": ["seen = > 2024-01-20"], "cuts.seen": "2024-01-10, 2024-01-30"}
    rows = table.to_csv(index=False).encode()
    app = upload(link(network="edges", edges="seen -> ill", **settings), "Data table", rows, "clinic.csv")
    assert "cuts seen at 2024-01-10, 2024-01-20" in said(app)
    assert snippet(app, clinic=rows)[2] == pytest.approx(((table.ill[40:] == "yes").sum() + 1) / 42)


@pytest.mark.parametrize(
    ("column", "typed", "message"),
    [
        ("seen", "2024-01-30, 10 Jan 2024", "≤ 2024-01-10 · 2024-01-10 to 2024-01-30 · > 2024-01-30"),
        ("seen", "03/04/2024", "could have the day or the month first"),
        ("seen", "19740", "give a date, such as 2024-01-01"),
        ("bili", "1,000", "with none inside a number"),
        ("bili", "1,5; 2,5", "with none inside a number"),
        ("bili", "1,2.5", "≤ 1 · 1 to 2.5 · > 2.5"),
    ],
)
def test_cut_points_are_read_as_their_column_is_or_refused(column, typed, message):
    table = pd.read_csv(io.BytesIO(clinic())).assign(seen=np.repeat(pd.date_range("2024-01-01", periods=40), 2))
    app = choose(
        upload(link(network="edges"), "Data table", table.to_csv(index=False).encode()), "Column to cut", column
    )
    assert message in said(ran(labelled(app.text_input, "Cut points").set_value(typed)))


def test_the_answer_without_a_graph_allows_for_groups_under_an_uploaded_network():
    people = networks.sample(networks.asia(), 60).rename_axis("patient_id").reset_index()
    rows = people.loc[people.index.repeat(5)].to_csv(index=False).encode()
    app = upload(link(data="file", query=["bronc = yes"], evidence=["smoke = yes"]), "Data table", rows, "visits.csv")
    wanted = cpest.ask(rows, "bronc = yes", "smoke = yes", groups="patient_id").iloc[0]
    assert f"the rows give about {wanted.estimate:.2f}; its 95% interval is {wanted.lower:.2f} to" in said(app)
    assert list(snippet(app, visits=rows)[-1].iloc[0]) == pytest.approx(list(wanted))


def test_a_repeating_id_is_allowed_for_and_named_beside_the_scores():
    rows = pd.concat([pd.read_csv(io.BytesIO(clinic()))] * 3).to_csv(index=False).encode()
    app = upload(link(network="edges", outcome="ill"), "Data table", rows)
    assert "'id' is taken to say whose row it is" in said(app)
    assert "Ignore every finding" in said(app)


def test_a_refused_table_goes_with_its_uploader_when_the_data_is_sampled_again():
    app = upload(page("network", "data=file"), "Data table", LAWN_DATA, "lawn.csv")
    assert "Not read: lawn.csv" in said(app)
    assert "lawn.csv" not in said(ran(labelled(app.radio, "Data").set_value("sample")))


def test_a_question_may_be_typed_or_linked_as_conditions():
    app = link(query="bronc = yes", evidence="smoke != no and dysp")
    assert "P(bronc = yes | smoke = yes, dysp = yes) is about" in said(app)
    app = ran(labelled(app.multiselect, "Evidence").set_value(["Asia = no and xray = yes"]))
    assert labelled(app.multiselect, "Evidence").value == ["asia = no", "xray = yes"]
    app = ran(labelled(app.multiselect, "Evidence").set_value(["xray = maybe"]))
    assert re.search("no value 'maybe'.*The earlier value stays", said(app))

    app = on_clinic(edges="ill -> bili", query="ill = yes", evidence="bili >= 1.3 and bili < 3")
    rows = pd.read_csv(io.BytesIO(clinic())).query("1.3 <= bili < 3")
    assert f"true in {(rows.ill == 'yes').sum()} of {len(rows)} matching rows" in said(app)
