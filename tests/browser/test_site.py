"""What holds for every page, and for the server."""

import os
import signal

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.browser import serve, settle
from cpest.ui.shell.site import PAGES
from tests.browser.conftest import chart, download, shows, visit
from tests.conftest import until

# The picture that each page opens on. A lesson shows its own only after a guess, and has tests of its own.
PLOT = ".js-plotly-plot:has(.trace)"
PICTURES = {"explorer": PLOT, "rules": "[role=img][aria-label^=estimate]", "lab": PLOT, "ml_gap": PLOT, "network": PLOT}


@pytest.mark.parametrize("name", PICTURES)
def test_a_page_opens_on_a_picture_fits_a_phone_and_has_an_offline_handout(page, name, tmp_path):
    visit(page, f"/{PAGES[name].path}")
    picture = page.locator(PICTURES[name]).first
    box = picture.bounding_box()
    assert box["y"] + box["height"] <= 800
    handout = download(page, "Download handout", tmp_path)
    page.set_viewport_size({"width": 390, "height": 800})
    settle(page)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    page.goto("about:blank")
    page.context.set_offline(True)
    page.goto(handout.as_uri())
    expect(picture).to_be_visible()
    shows(page, "Made by cpest")


def start_a_long_study(page, server):
    """Open a deep link, and return the worker process that computes its study."""
    page.goto(f"{server.url}/lab?view=paper&repeats=100")
    expect(page.get_by_text("Computing… 1%")).to_be_visible()
    return max(psutil.Process(server.pid).children(), key=lambda child: child.cpu_times().user)


@pytest.mark.skipif(os.name != "posix", reason="It sends Ctrl-C to a process group.")
def test_a_cold_server_opens_a_deep_link_stops_a_study_that_is_left_and_ends_quietly(page):
    with serve() as server:
        worker = start_a_long_study(page, server)
        expect(page.get_by_role("link", name="Rule table")).to_be_visible()
        page.goto("about:blank")
        until(lambda: not worker.is_running())

        worker = start_a_long_study(page, server)
        main = psutil.Process(server.pid)
        for process in [main, *main.children()]:  # As a terminal does.
            process.send_signal(signal.SIGINT)
        until(lambda: main.status() == psutil.STATUS_ZOMBIE)
        until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
        assert "Traceback" not in server.log.read_text()
        assert "leaked" not in server.log.read_text()


def test_on_a_phone_a_swipe_over_a_chart_scrolls_the_page(page):
    page.set_viewport_size({"width": 390, "height": 800})
    device = page.context.new_cdp_session(page)
    device.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    visit(page, "/ml-gap")
    plot = chart(page, "likelihood").locator(".nsewdrag").first
    plot.scroll_into_view_if_needed()
    box = plot.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    for step in range(10):
        kind = "touchMove" if step else "touchStart"
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - 15 * step}]})
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert plot.bounding_box()["y"] < box["y"] - 50
