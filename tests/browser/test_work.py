"""Nothing changes unless the user changes it."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.browser import settle
from tests.browser import walk
from tests.browser.conftest import choose, download, press, shows, upload, visit

LAB = "/lab?domain=own&target=ill&class=no&min_cover=4&method=sqrt&assess=0"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return walk.write_files(tmp_path_factory.mktemp("files"))


def settings(page):
    return walk.look(page).settings


def slow_down(page):
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": walk.SLOWDOWN})


def test_a_short_walk_is_quiet(page, files):
    walk.Walk(page, files, 0, walk.WALKED).run(20)


def test_replacing_an_upload_and_clicking_a_tab_changes_no_setting(page, files):
    visit(page, "/rules?method=sqrt&threshold=0.6")
    slow_down(page)
    for version, view in [("good", "Estimates"), ("corrected", "Rules")] * 2:
        upload(page, "Upload rules", files["rules", version])
        press(page, "tab", view)
        assert settings(page) | {"view": ""} == {"method": "sqrt", "threshold": "0.6", "file": "rules.csv", "view": ""}


def test_replacing_the_labs_table_keeps_the_learners_options(page, files):
    visit(page, LAB)
    slow_down(page)
    for version in ("good", "corrected", "good"):
        upload(page, "Data table", files["table", version])
        page.get_by_text("The learner: Least cover = 4").click()
        press(page, "tab", "One run")
    assert page.url.endswith(f"{LAB}&file=table.csv")


def test_a_click_before_the_page_has_answered_does_not_undo_a_change(page):
    visit(page, "/rules?example=template")
    slow_down(page)
    for wait, view in [(0, "Error"), (300, "Rules"), (600, "Error"), (1000, "Rules")]:
        page.get_by_role("spinbutton", name="Threshold").fill(typed := f"{0.5 + wait / 10_000:g}")
        page.keyboard.press("Enter")
        page.wait_for_timeout(wait)
        page.get_by_role("tab", name=view).dispatch_event("click")
        assert settings(page)["threshold"] == typed


def test_a_link_holds_the_reading_options_and_takes_its_table_by_another_name(page, files):
    visit(page, LAB)
    upload(page, "Data table", files["table", "good"])
    unmarked = page.locator(".cp-table").first.inner_text()
    page.get_by_text("How to read table.csv").click()
    page.get_by_label("Missing-value marks", exact=True).fill("58")  # An age that is not taken for a mark unasked.
    page.keyboard.press("Enter")
    shows(page, "How to read table.csv: Missing-value marks = 58")
    expect(page.get_by_label("Missing-value marks", exact=True)).to_be_visible()  # The panel stays open.
    before, marked = settings(page), page.locator(".cp-table").first.inner_text()
    assert marked != unmarked

    visit(page, page.url)
    shows(page, "This link was made for 'table.csv'")
    upload(page, "Data table", files["table", "copy"])
    assert settings(page) == before | {"file": "table (1).csv"}
    assert page.locator(".cp-table").first.inner_text() == marked


def test_a_corrected_table_and_its_fitted_network_keep_the_graph_and_the_question(page, files, tmp_path):
    visit(page, '/network?network=edges&outcome=ill&edges=ill -> fever&query=["ill = yes"]&evidence=["fever = yes"]')
    upload(page, "Data table", files["table", "good"])
    before = settings(page)
    upload(page, "Data table", files["table", "corrected"])
    assert settings(page) == before
    shows(page, "P(ill = yes | fever = yes)")

    fitted = download(page, "Download fitted network", tmp_path)
    choose(page, "Network", "Upload a network…")
    for path in (fitted, files["network", "good"]):
        upload(page, "Network file", path)
        shows(page, f"{path.name}: ")
        shows(page, "P(ill = yes | fever = yes)")
    choose(page, "Network", "Start from my table…")
    assert settings(page) == before


def test_a_refused_upload_leaves_the_good_file_which_other_pages_offer(page, files):
    visit(page, LAB)
    upload(page, "Data table", files["table", "good"])
    before = settings(page)
    upload(page, "Data table", files["table", "bad"])
    expect(page.get_by_role("alert")).to_contain_text("Cannot read bad-table.csv")
    expect(page.get_by_text("Leave out bad rows", exact=True)).to_be_visible()
    shows(page, "from 60 examples")
    assert settings(page) == before

    press(page, "link", "Your network")
    choose(page, "Network", "Start from my table…")
    press(page, "button", "Use table.csv")
    shows(page, "In use: table.csv")


def test_on_a_phone_a_refusal_comes_into_view(page, files):
    page.set_viewport_size({"width": 390, "height": 500})
    visit(page, LAB)
    upload(page, "Data table", files["table", "bad"])
    expect(page.get_by_role("alert")).to_be_in_viewport()


def test_winklers_model_is_off_while_its_control_is_hidden(page):
    visit(page, "/lab?size=100&assess=0&noise=0&noise_model=winkler")
    expect(page.get_by_text("Noise model")).to_have_count(0)
    expect(page.locator(".cp-code")).to_contain_text("noise_model='exact'")


def test_changing_a_setting_during_a_study_breaks_no_pool(page):
    page.goto("/lab?view=paper&repeats=100")
    seed = page.get_by_role("spinbutton", name="First seed")
    for value in range(1, 7):
        seed.fill(str(value))
        seed.press("Enter")
        expect(page).to_have_url(re.compile(f"seed={value}"))  # The address does not wait for the study.
        expect(page.get_by_role("progressbar")).to_be_visible()
    page.get_by_role("spinbutton", name="Repeats").fill("1")
    page.keyboard.press("Enter")
    shows(page, "The paper's claims, on 1 seed")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_the_python_fetches_no_highlighter(page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    visit(page, "/ml-gap?view=many")
    page.get_by_text("The same in Python").click()
    shows(page, "import")
    settle(page)
    assert [url for url in fetched if "SyntaxHighlighter" in url] == []
