from playwright.sync_api import expect

from tests.browser.conftest import chart, choose, press, shows, type_in, visit


def test_from_a_worked_example_to_an_experiment(page):
    visit(page, "/ml-gap")
    expect(page.locator(".cp-headline b")).to_have_text(["0", "0.9792", "0.9273"])
    expect(page.get_by_text("Y Disease")).to_be_in_viewport()
    choose(page, "Worked example", "Two equal maxima")
    expect(page.locator(".cp-headline b")).to_have_text(["undefined", "0 or 1", "0.5"])
    type_in(page, "n(x1, y)", "70")
    shows(page, "is 70, which is more than the 50")
    press(page, "tab", "Many data sets")
    choose(page, "Experiment", "Experiment 2")
    expect(chart(page, "against P(y)").locator(".scatterlayer .trace")).to_have_count(6)
