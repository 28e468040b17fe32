"""Several visitors on one server."""

from tests.browser.conftest import shows, visit


def test_a_download_outlasts_other_visitors_runs(page):
    visit(page, "/network")
    page.evaluate(  # The browser is slow to fetch the file that it has asked for.
        "() => { HTMLAnchorElement.prototype.click = function () { window.asked = this.href; }; }"
    )
    page.get_by_role("button", name="Download data").click()
    address = page.wait_for_function("window.asked").json_value()
    other = page.context.new_page()
    visit(other, "/network?view=tables")
    for tab, text in (("New cases", "Upload a table of cases"), ("Tables", "Wrong ML divides each count")) * 2:
        other.get_by_role("tab", name=tab).click()
        shows(other, text)
    answer = page.request.get(address)
    assert (answer.status, answer.text().lstrip("\ufeff")[:5]) == (200, "asia,")
