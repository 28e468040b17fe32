"""The Rule table in Chromium: from an upload to the list, and to the other tabs."""

import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, ViewportSize

from benchmarks.browser import chromium, serve, settle
from benchmarks.tables import rule_table
from benchmarks.timing import report

SCREEN = ViewportSize(width=1280, height=800)
SMALL, LARGE, HUGE = 1_000, 100_000, 1_000_000
LAST_CHARTS = {"Error": "Mean squared error against rules retained", "Significance": "Reliability diagram"}


def upload(browser: Browser, url: str, file: Path, size: int) -> float:
    """The seconds from choosing the file until its rules are listed."""
    page = browser.new_context(viewport=SCREEN).new_page()
    page.set_default_timeout(300_000)
    page.goto(f"{url}/rules")
    settle(page)
    start = time.perf_counter()
    page.locator("input[type=file]").first.set_input_files(file)
    page.locator(".rt-rule", has_text="made-up").first.wait_for()
    taken = time.perf_counter() - start
    if size == HUGE:
        for tab, chart in LAST_CHARTS.items():
            start = time.perf_counter()
            page.get_by_role("tab", name=tab).click()
            page.get_by_label(chart).wait_for()
            print(f"  {size:,} rules, the whole {tab} tab: {time.perf_counter() - start:.1f} s")
    page.context.close()
    return taken


def main() -> None:
    times: dict[int, list[float]] = {SMALL: [], LARGE: [], HUGE: []}
    with serve() as server, chromium() as browser, tempfile.TemporaryDirectory() as folder:
        for size in times:
            rule_table(size, mark="made-up").to_csv(Path(folder, f"{size}.csv"), index=False)
        for size in [SMALL, LARGE] * 3 + [HUGE]:
            times[size].append(upload(browser, server.url, Path(folder, f"{size}.csv"), size))
    for size in (LARGE, HUGE):
        work = f"Upload to list, {size:,} rules against {SMALL:,}"
        report(work, statistics.median(times[size]), statistics.median(times[SMALL]))


if __name__ == "__main__":
    main()
