import pytest
from playwright.sync_api import expect

from benchmarks.browser import settle
from cpest.ui.lessons.content import LESSONS
from cpest.ui.shell.site import PAGES
from tests.browser.conftest import chart, press, shows, visit


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_is_live_and_leads_to_its_page(page, name):
    lesson = LESSONS[name]
    visit(page, f"/lessons?lesson={name}")
    shows(page, lesson.question)
    chart(page, "")
    page.get_by_text("Show the explanation").click()
    page.get_by_role("slider").first.press("ArrowRight")
    first, *others = lesson.controls
    moved = lesson.show(round(first.default + first.step, 9), *(each.default for each in others))
    for block in moved.explanation[:2]:
        shows(page, block.text)
    settle(page)
    drawn = chart(page, "").locator(".js-plotly-plot").evaluate("plot => String(plot._fullData[1].x)")
    press(page, "link", "Open this in")
    expect(page.get_by_role("heading", level=1)).to_have_text(PAGES[moved.page].title)
    assert (
        chart(page, moved.chart[-1].name).locator(".js-plotly-plot").evaluate("plot => String(plot._fullData[1].x)")
        == drawn
    )


def test_it_opens_on_the_first_lesson_and_goes_on(page):
    first, second, *_ = LESSONS.values()
    visit(page, "/lessons")
    shows(page, first.question)
    press(page, "button", "Next lesson")
    shows(page, second.question)
