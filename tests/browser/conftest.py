import os

import pytest
from playwright.sync_api import expect

from benchmarks import browser as driver
from tests.conftest import PATIENCE

expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="package")
def chromium():
    if not driver.chromium_path():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(driver.MISSING)
    with driver.chromium() as running:
        yield running


@pytest.fixture(scope="package")
def server(chromium):
    with driver.serve() as running:
        yield running


@pytest.fixture(scope="package")
def profile(chromium, server, tmp_path_factory):
    """A browser that keeps the scripts which it has fetched and compiled, since that is half the work of a visit."""
    context = chromium.browser_type.launch_persistent_context(
        tmp_path_factory.mktemp("profile"),
        executable_path=driver.chromium_path(),
        args=driver.FLAGS,
        base_url=server.url,
        viewport={"width": 1280, "height": 800},
    )
    context.set_default_timeout(1000 * PATIENCE)
    context.add_init_script(driver.ACTIVITY)
    yield context
    context.close()


@pytest.fixture
def page(profile, server):
    """A new visitor, who must cause no traceback, no script error and no request to another host."""
    faults, logged = [], len(server.log.read_text())

    def check(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:", "file:")):
            faults.append(request.url)

    profile.on("request", check)
    page = profile.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    yield page
    profile.remove_listener("request", check)
    forget_visitor(profile, server)
    assert not faults
    assert "Traceback" not in server.log.read_text()[logged:]


def forget_visitor(profile, server):
    """Leave nothing but the cache and the blank tab that the browser started with."""
    blank, *tabs = profile.pages
    for tab in tabs:
        tab.close()
    profile.set_offline(False)
    profile.clear_cookies()
    tools = profile.new_cdp_session(blank)
    for origin in (server.url, "file://"):
        tools.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "local_storage"})
    tools.detach()


@pytest.fixture
def offline(chromium):
    """A student with no network, whose file must cause no script error and no request."""
    context, faults = chromium.new_context(viewport={"width": 1280, "height": 800}, offline=True), []
    context.set_default_timeout(1000 * PATIENCE)
    context.on("request", lambda sent: sent.url.startswith(("file:", "data:", "blob:")) or faults.append(sent.url))
    context.on("weberror", lambda error: faults.append(error.error))
    yield context.new_page()
    context.close()
    assert not faults


def visit(page, address):
    page.goto(address)
    driver.settle(page)


def shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def chart(page, name):
    figure = page.get_by_role("figure", name=name).first
    expect(figure.locator(".trace").first).to_be_attached()
    return figure


def choose(page, label, option, typed=None):
    box = page.get_by_role("combobox", name=label, exact=True).first
    box.scroll_into_view_if_needed()  # A list that opens while the page scrolls closes again.
    driver.settle(page)
    box.click()
    if typed:
        box.fill(typed)
    page.get_by_role("option", name=option, exact=True).click()
    driver.settle(page)


def press(page, role, name):
    driver.settle(page)
    page.get_by_role(role, name=name).first.click()
    driver.settle(page)


def type_in(page, label, text):
    page.get_by_role("spinbutton", name=label).first.fill(text)
    page.keyboard.press("Enter")
    driver.settle(page)


def upload(page, label, path):
    page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input[type=file]").set_input_files(path)
    driver.settle(page)


def download(page, label, folder):
    driver.settle(page)
    with page.expect_download() as started:
        page.get_by_role("button", name=label).first.click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path
