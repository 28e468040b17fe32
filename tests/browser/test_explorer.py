import re

import pytest
from playwright.sync_api import expect

from benchmarks.browser import drag_sweep, serve, settle
from cpest.ui.shell.site import PAGES
from tests.browser.conftest import chart, download, press, shows, type_in, visit


def test_a_deep_link_on_a_cold_server_has_the_navigation(page):
    with serve() as cold:
        visit(page, f"{cold.url}/ml-gap?x2_y=1")
        expect(page.get_by_role("spinbutton", name="n(x2, y)")).to_have_value("1")
        press(page, "link", "Explorer")
        shows(page, "right on 18 of 20")
        page.goto("about:blank")


def test_sliders_boxes_the_address_and_the_back_button_agree(page):
    visit(page, "/?r=45&n=50&noise=0.05")
    expect(chart(page, "densities")).to_contain_text("Winkler's posterior")
    page.get_by_role("slider").first.press("ArrowRight")
    shows(page, "right on 46 of 50")
    expect(page).to_have_url(re.compile("r=46&n=50&noise=0.05"))
    type_in(page, "Type n", "250000")
    shows(page, "right on 46 of 250,000")
    page.go_back()
    shows(page, "right on 46 of 50 ")
    type_in(page, "Type P(C)", "7")
    shows(page, "prior = 7 is outside (0, 1)")
    press(page, "button", "Pin to compare")
    page.reload()
    expect(chart(page, "densities")).to_contain_text("Pinned")


def test_a_sweep_follows_the_drag_and_the_keys_without_the_server(page):
    drag = drag_sweep(page, "/?sweep=r&noise=0.1")
    assert drag.redraws > 5
    assert (drag.messages, drag.axes_moved) == (0, False)
    expect(chart(page, "as r changes")).to_contain_text("r = 20")
    page.get_by_label("Step through the sweep").press("ArrowLeft")
    expect(chart(page, "as r changes")).to_contain_text("r = 19")


@pytest.mark.parametrize("entry", PAGES.values(), ids=list(PAGES))
def test_a_page_opens_on_a_chart_fits_a_phone_and_has_an_offline_handout(page, entry, tmp_path):
    visit(page, f"/{entry.path}")
    box = chart(page, "").bounding_box()
    assert box["y"] + box["height"] <= 800
    handout = download(page, "Download handout", tmp_path)
    page.set_viewport_size({"width": 390, "height": 800})
    settle(page)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    page.goto("about:blank")
    page.context.set_offline(True)
    page.goto(handout.as_uri())
    chart(page, "")
    shows(page, "Made by cpest")
