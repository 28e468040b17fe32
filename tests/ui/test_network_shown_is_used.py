"""What Your network shows is what it used."""

import io
import json
import re

import pandas as pd
import pytest

from cpest import CpestWarning, networks
from cpest.common.wording import number, percent
from cpest.networks.readers.writer import bif_text
from tests import pages
from tests.networks.test_direct import BOTH, contradicted
from tests.pages import labelled, page, ran, said, upload
from tests.ui import test_network_page
from tests.ui.test_network_page import clinic, link, on_clinic, snippet

files = test_network_page.files
QUESTION = {"query": ["ill = yes"], "evidence": ["fever = yes"]}


def fitted(files):
    return networks.read_network(files("cpest-network.bif").encode())


def test_a_required_edge_is_as_thick_as_the_rows_make_it(files):
    on_clinic(edges="ill -> bili\nsex -> ill", required="sex -> ill", outcome="ill", query=["ill = yes"])
    shares = dict(re.findall(r"<title>(\w+ → \w+): (\d+)%", files("cpest-network.html").decode()))
    assert int(shares["sex → ill"]) < 30 < 70 < int(shares["ill → bili"])


def test_forbidden_and_required_edges_change_the_graph_in_use(files):
    app = on_clinic(edges="ill -> fever, bili, sex", forbidden="* -> fever", required="sex -> ill", **QUESTION)
    parents = {name: list(own) for name, own in fitted(files).parents.items() if own}
    assert parents == {"ill": ["sex"], "bili": ["ill"]}
    assert "leaves out 'ill -> fever', 'ill -> sex'" in said(app)
    assert "The graph keeps 'fever' from mattering" in said(app)
    assert f"Bayes gives about {snippet(app, clinic=clinic())[2]:.2f}" in said(app)
    assert pages.listed_settings(files("cpest-network.html"))["Forbidden edges"] == "* -> fever"


def test_edges_that_cannot_be_required_leave_their_box_in_reach():
    app = on_clinic(edges="ill -> fever -> bili", required="bili -> ill", **QUESTION)
    assert "cycle" in said(app)
    assert "is about" in said(ran(labelled(app.text_area, "Required edges").set_value("")))


def lawn(rain, wet):
    net = networks.Network({"rain": rain, "wet": wet}, {"wet": ["rain"]})
    return bif_text(networks.fit(net, pd.DataFrame({"rain": rain, "wet": wet}))).encode()


def test_a_what_if_edit_follows_its_states_to_another_network():
    settings = {"query": ["wet = yes"], "evidence": ["rain = yes"], "table.wet": [[0.9, 0.1], [0.2, 0.8]]}
    app = upload(link(network="file", **settings), "Network file", lawn(["yes", "no"], ["yes", "no"]), "a.bif")
    assert f"Truth {number(0.9)}" in said(app)
    for rain, wet in ((["no", "yes"], ["yes", "no"]), (["yes", "no"], ["no", "yes"])):
        app = upload(app, "Network file", lawn(rain, wet), "b.bif")
        assert f"Truth {number(0.9)}" in said(app)
    app = upload(app, "Network file", lawn(["yes", "some"], ["yes", "no"]), "c.bif")
    assert "other states or parents" in said(app)
    assert "table.wet" not in pages.address(app)


def test_the_fitted_network_and_the_data_have_the_answer_s_bins(files):
    app = on_clinic(edges="bili -> ill", query=["ill = yes"], evidence=["bili > 1.3"])
    bayes = snippet(app, clinic=clinic())[2]
    assert networks.probability(fitted(files), "ill = yes", "bili > 1.3") == pytest.approx(bayes)
    assert "> 1.3" in set(pd.read_csv(io.BytesIO(files("cpest-data.csv"))).bili)


def test_new_cases_score_the_answer_that_leads(files):
    app = upload(on_clinic(edges="ill -> sex", view="cases", **QUESTION), "New cases", clinic(), "new.csv")
    cases = pd.read_csv(io.BytesIO(files("cpest-cases.csv")))
    accuracy = ((cases.no_graph > 0.5) == (cases.ill == "yes")).mean()
    assert re.search(rf"No graph\s+{percent(accuracy)}", said(app))
    assert "No graph" in [trace.get("name") for trace in json.loads(app.get("plotly_chart")[0].proto.spec)["data"]]


def test_an_unseen_value_costs_its_cell_and_not_the_file(files):
    app = upload(link(view="cases"), "New cases", b"name,xray\nA,yes\nB,maybe\nC,\n", "new.csv")
    assert re.search("'maybe'.*taken as unknown", said(app))
    a, b, c = pd.read_csv(io.BytesIO(files("cpest-cases.csv"))).bayes
    assert a > b == c


def test_a_refused_file_of_cases_points_to_its_own_form():
    table = pd.read_csv(io.BytesIO(clinic())).assign(seen=pd.date_range("2024-01-01", periods=80))
    app = link(network="edges", edges="seen -> ill", view="cases", query=["ill = yes"])
    app = upload(app, "Data table", table.to_csv(index=False).encode(), "clinic.csv")
    app = upload(app, "New cases", b"seen,sex\n03/04/2024,f\n", "new.csv")
    assert "“How to read new.csv”" in said(app)


def test_a_sample_that_favours_wrong_ml_is_explained_and_leads_to_the_study():
    app = page("network", "repeats=10")
    assert "“Right” is about the likelihood" in said(app)
    assert "On 10 training sets of 100 rows" in said(
        ran(labelled(app.button, "Compare them over many samples").click())
    )
    assert "“Right” is about" not in said(link(evidence=[]))


def test_an_uploaded_graph_that_the_rows_contradict_does_not_lead():
    net, data = contradicted()
    app = link(network="file", data="file", query="y = yes", evidence=BOTH)
    app = upload(app, "Network file", bif_text(networks.fit(net, data)).encode(), "net.bif")
    app = upload(app, "Data table", data.to_csv(index=False).encode(), "rows.csv")
    with pytest.warns(CpestWarning):
        answer = networks.estimate(net, data, "y = yes", BOTH)
    assert f"is {answer.without_graph}. That assumes no graph" in said(app)
    assert answer.notes[0] in said(app)


def test_suggestions_say_which_column_they_left_out_for_giving_the_outcome_away():
    table = pd.read_csv(io.BytesIO(clinic())).eval("treated = ill")
    app = upload(link(network="edges", outcome="ill"), "Data table", table.to_csv(index=False).encode())
    assert "away: 'treated'" in said(app)
    assert "treated" not in pages.address(ran(app.button("use-naive").click()))["edges"]


def test_what_cpest_decided_is_said_once_beside_the_answer_and_can_be_undone(files):
    rows = pd.concat([pd.read_csv(io.BytesIO(clinic()))] * 3).to_csv(index=False).encode()
    app = upload(link(network="edges", edges="ill -> fever", **QUESTION), "Data table", rows)
    assert said(app).count("is taken to say whose row it is") == 1
    handout = files("cpest-network.html").decode()
    assert handout.index("is taken to say whose row it is") < handout.index("That assumes no graph")
    [undo] = [button for button in app.button if "row" in button.label]
    assert "is taken to say whose row it is" not in said(ran(undo.click()))
