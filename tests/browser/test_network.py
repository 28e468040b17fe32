import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.browser import settle
from cpest import networks
from tests.browser.conftest import chart, choose, download, press, shows, upload, visit
from tests.conftest import SAMPLES
from tests.ui.test_network_page import clinic


def click_in_graph(page, variable, role, state):
    page.locator(f".variable[data-name='{variable}']").click()
    page.get_by_role("group", name=role).get_by_role("button", name=state, exact=True).click()


def test_from_a_table_with_gaps_to_an_interval_by_clicking(page, tmp_path):
    (path := tmp_path / "clinic.csv").write_bytes(clinic(gaps=True))
    visit(page, "/network")
    choose(page, "Network", "Start from my table…")
    upload(page, "Data table", path)
    shows(page, "left out: it looks like an ID")
    choose(page, "Outcome", "ill")
    press(page, "button", "Use this graph")
    click_in_graph(page, "ill", "Query", "yes")
    settle(page)
    click_in_graph(page, "fever", "Evidence", "yes")
    shows(page, "P(ill = yes | fever = yes) is about")
    expect(chart(page, "The posterior")).to_contain_text("95% interval")
    shows(page, "missing at random")

    net, data = networks.network_from_edges(
        networks.suggest_edges(path, "ill", kind="naive"), path, keep_incomplete=True
    )
    lower, upper = networks.estimate(net, data, {"ill": "yes"}, {"fever": "yes"}).interval(0.95)
    asked = pd.read_csv(download(page, "Download results", tmp_path)).set_index("query").loc["ill = yes"]
    assert list(asked[["lower", "upper"]]) == pytest.approx([lower, upper])
    assert list(asked[["evidence", "data", "rows"]]) == ["fever = yes", "clinic.csv", 80]

    upload(page, "Data table", SAMPLES / "lawn.csv")  # The next file takes none of this one's settings.
    expect(page.get_by_role("cell", name="sprinkler", exact=True)).to_be_visible()
    expect(page).to_have_url("/network?network=edges&file=lawn.csv")


def test_a_what_if_the_graph_by_keyboard_and_an_uploaded_network(page, tmp_path):
    visit(page, "/network?view=tables&repeats=5&splits=2")
    page.get_by_text("What if its true table").click()
    grid = page.get_by_test_id("stDataFrame")
    expect(grid.get_by_role("gridcell", name="0.05", include_hidden=True)).to_be_attached()
    settle(page)
    grid.dblclick(position={"x": grid.bounding_box()["width"] / 2, "y": 52})
    page.locator(".gdg-input").fill("0.375")
    page.keyboard.press("Enter")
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
    press(page, "tab", "Repeated sampling")
    shows(page, "On 5 training sets of 100 rows")
    page.get_by_text("My own").click()
    upload(page, "Data table", SAMPLES / "lawn.csv")
    press(page, "tab", "As classifiers")
    chart(page, "Accuracy against training size")
    press(page, "tab", "Answer")
    choose(page, "Query", "rain = a lot")
    page.keyboard.press("Escape")
    shows(page, "P(rain = a lot |")
    shows(page, "7 rows from lawn.csv")
    assert download(page, "Download results", tmp_path).read_text().startswith("query,wrong_ml,right_ml,bayes")
