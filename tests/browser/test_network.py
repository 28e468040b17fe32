from playwright.sync_api import expect

from tests.browser.conftest import chart, choose, download, press, shows, type_in, upload, visit
from tests.conftest import SAMPLES


def test_the_ml_gap(page):
    visit(page, "/ml-gap")
    expect(page.locator(".cp-headline b")).to_have_text(["0", "0.9792", "0.9273"])
    choose(page, "Worked example", "Two equal maxima")
    expect(page.locator(".cp-headline b")).to_have_text(["undefined", "0 or 1", "0.5"])
    type_in(page, "n(x1, y)", "70")
    shows(page, "n(x1, y) = 70 is greater than n(y) = 50")
    press(page, "tab", "Many data sets")
    choose(page, "Experiment", "Experiment 2")
    expect(chart(page, "against P(y)").locator(".scatterlayer .trace")).to_have_count(6)


def test_ones_own_network(page, tmp_path):
    visit(page, "/network?repeats=20&splits=2")
    shows(page, "P(tub = yes | asia = yes, xray = yes)")
    choose(page, "Network", "Upload a network…")
    upload(page, "Network file", SAMPLES / "networks/lawn.xdsl")
    expect(chart(page, "The graph")).to_contain_text("sprinkler")
    press(page, "tab", "Repeated sampling")
    shows(page, "On 20 training sets of 100 rows")
    page.get_by_text("Upload it").click()
    upload(page, "Data table", SAMPLES / "lawn.csv")
    press(page, "tab", "As classifiers")
    chart(page, "Accuracy against training size")
    press(page, "tab", "Estimates")
    choose(page, "Query", "rain = a lot")
    page.keyboard.press("Escape")
    shows(page, "P(rain = a lot |")
    shows(page, "from 7 rows")
    assert download(page, "Download results", tmp_path).read_text().startswith("query,wrong_ml,right_ml,bayes")
