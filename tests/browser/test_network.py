import pandas as pd
import pytest
from playwright.sync_api import expect

import cpest
from benchmarks.browser import settle
from cpest import networks
from tests.browser.conftest import chart, choose, download, press, shows, upload, visit
from tests.conftest import SAMPLES
from tests.ui.test_network_page import clinic


def click_in_graph(page, variable, role, state):
    page.locator(f".variable[data-name='{variable}']").click()
    page.get_by_role("group", name=role).get_by_role("button", name=state, exact=True).click()


def test_from_a_table_with_gaps_to_one_patient_the_finding_that_drives_it_and_thirty_more(page, tmp_path):
    (path := tmp_path / "clinic.csv").write_bytes(clinic(gaps=True))
    visit(page, "/network")
    choose(page, "Network", "Start from my table…")
    upload(page, "Data table", path)
    shows(page, "left out: it looks like an ID")
    choose(page, "Outcome", "ill")
    shows(page, "Ignore every finding")
    page.get_by_role("button", name="Use this graph").first.press("Enter")
    expect(page.get_by_role("tab", name="Answer")).to_be_focused()
    shows(page, "The thicker an arrow")
    widths = [
        page.locator(f".arrow[data-child='{name}'] path").get_attribute("stroke-width") for name in ("bili", "sex")
    ]
    assert float(widths[0]) > 2 * float(widths[1])

    for variable, state in (("fever", "yes"), ("sex", "f")):
        settle(page)
        click_in_graph(page, variable, "Evidence", state)
    patient = {"fever": "yes", "sex": "f"}
    [direct] = cpest.ask(path, "ill = yes", patient).estimate
    shows(page, f"P(ill = yes | fever = yes, sex = f) is about {direct:.2f}")
    shows(page, "The finding that matters most is fever = yes")
    expect(chart(page, "The posterior")).to_contain_text("This graph")
    expect(chart(page, "What each finding adds")).to_contain_text("bili?")

    edges = networks.suggest_edges(path, "ill", kind="naive")
    net, data = networks.network_from_edges(edges, path, keep_incomplete=True)
    lower, upper = networks.estimate(net, data, {"ill": "yes"}, patient).interval(0.95)
    asked = pd.read_csv(download(page, "Download results", tmp_path)).set_index("query").loc["ill = yes"]
    assert list(asked[["lower", "upper", "no_graph"]]) == pytest.approx([lower, upper, direct])
    assert list(asked[["evidence", "data", "rows"]]) == ["fever = yes, sex = f", "clinic.csv", 80]

    pd.read_csv(path).tail(30).drop(columns="ill").to_csv(more := tmp_path / "thirty.csv", index=False)
    press(page, "tab", "New cases")
    upload(page, "New cases", more)
    shows(page, "for 30 cases from thirty.csv")
    answered = pd.read_csv(download(page, "Download cases with answers as CSV", tmp_path))
    wanted = networks.predict(net, data, {"ill": "yes"}, more).assign(
        no_graph=cpest.ask(path, "ill = yes", more).estimate
    )
    assert list(answered.id) == list(wanted.id)
    for column in ("wrong_ml", "right_ml", "bayes", "no_graph"):
        assert list(answered[column]) == pytest.approx(list(wanted[column]))

    press(page, "tab", "Answer")
    press(page, "button", "Fit the network")
    assert networks.read_network(download(page, "Download fitted network", tmp_path)).states["ill"] == ("no", "yes")


def test_a_what_if_the_graph_by_keyboard_and_an_uploaded_network(page, tmp_path):
    visit(page, "/network?view=tables&repeats=5&splits=2")
    page.get_by_text("What if its true table").click()
    grid = page.get_by_test_id("stDataFrame")
    expect(grid.get_by_role("gridcell", name="0.05", include_hidden=True)).to_be_attached()
    settle(page)
    for typed, said in (("40", "so 40 was not taken"), ("0.375", "with your edits")):
        grid.dblclick(position={"x": grid.bounding_box()["width"] / 2, "y": 52})
        page.locator(".gdg-input").fill(typed)
        page.keyboard.press("Enter")
        shows(page, said)
        settle(page)
    edited = networks.asia().with_table("tub", [[0.375, 0.625], [0.01, 0.99]])
    truth = networks.probability(edited, {"tub": "yes"}, {"asia": "yes", "xray": "yes"})
    shows(page, f"is truly {truth:.4f} with your edits")
    press(page, "button", "Restore")
    shows(page, "Asia, the chest clinic: 8 variables")

    choose(page, "Network", "Naive Bayes, on the drug data")
    page.get_by_label("Find a variable").fill("LOGP")
    page.keyboard.press("Enter")
    page.get_by_label("A number").fill("9.5")
    page.keyboard.press("Enter")
    expect(page.locator(".cp-lead")).to_contain_text("logp > ")
    settle(page)
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name="potent")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".variable[data-name='potent']")).to_be_focused()

    choose(page, "Network", "Upload a network…")
    upload(page, "Network file", SAMPLES / "networks/lawn.xdsl")
    expect(page.get_by_role("group", name="The graph")).to_contain_text("sprinkler")
    click_in_graph(page, "wet", "Query", "True")
    press(page, "tab", "Repeated sampling")
    shows(page, "On 5 training sets of 100 rows")
    page.get_by_text("My own").click()
    upload(page, "Data table", SAMPLES / "lawn.csv")
    press(page, "tab", "As classifiers")
    chart(page, "Accuracy against training size")
    press(page, "tab", "Answer")
    choose(page, "Query", "rain = a lot")
    page.keyboard.press("Escape")
    shows(page, "rain = a lot) is about")
    shows(page, "7 rows from lawn.csv")
    assert download(page, "Download results", tmp_path).read_text().startswith("query,wrong_ml,right_ml,bayes")


def test_the_keyboard_keeps_its_place_when_the_tabs_are_drawn_anew(page):
    visit(page, "/network?repeats=5&splits=2")
    page.get_by_role("button", name="Compare them over many samples").press("Enter")
    expect(page.get_by_role("tab", name="Repeated sampling")).to_be_focused()
    shows(page, "On 5 training sets")
    page.keyboard.press("ArrowRight")
    shows(page, "Predicting tub from all other variables")
    page.go_back()
    shows(page, "On 5 training sets")
    expect(page.get_by_role("tab", name="Repeated sampling")).to_be_focused()


def test_a_box_for_a_count_takes_thousands_and_refuses_a_share(page):
    visit(page, "/network?view=tables")
    for typed, said in (("1.000", "1,000 rows"), ("2,000", "2,000 rows"), ("80/100", "The earlier value stays")):
        settle(page)
        page.get_by_role("spinbutton", name="Training rows").select_text()
        page.keyboard.type(typed)
        page.keyboard.press("Enter")
        shows(page, said)
