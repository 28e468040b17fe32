from playwright.sync_api import expect

from tests.browser.conftest import chart, choose, press, shows, type_in, visit


def test_a_run_goes_to_the_rule_table_with_its_data(page):
    visit(page, "/lab")
    chart(page, "against rules retained")
    shows(page, "m by cross-validation")
    shows(page, "Significance recalibrated on held-out rules")
    choose(page, "Domain", "Potent drugs")
    press(page, "button", "Open in Rule table")
    shows(page, "rules from a Lab run on Potent drugs")
    expect(page.get_by_role("combobox", name="Example")).to_have_value("From the Lab")
    shows(page, "Assessed on the training data")

    type_in(page, "Type Threshold", "0.55")
    press(page, "link", "Lab")
    press(page, "button", "Open in Rule table")
    shows(page, "right more than 55% of the time")


def test_the_paper_and_the_cost_of_noise(page):
    page.goto("/lab?view=paper&repeats=2")
    expect(page.get_by_role("progressbar")).to_be_visible()
    for text in ("The paper's claims, on 2 seeds", "(Table 3)", "(Table 4)", "(Table 5)", "Friedman's test", "0.07491"):
        shows(page, text)
    for name in ("against rules retained", "significance, Pseudo-Bayes", "significance, m-estimate"):
        chart(page, name)
    page.get_by_text("Exact", exact=True).click()
    shows(page, "The exact correction works.")
    press(page, "tab", "Error against noise")
    chart(page, "discards")
    chart(page, "the assumed noise")
