"""The pages in Chromium: a key press, a sweep, and uploads."""

import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, Page, ViewportSize

from benchmarks.browser import ROOT, chromium, drag_sweep, serve, settle
from benchmarks.tables import rule_table
from benchmarks.timing import report, verdict

SCREEN = ViewportSize(width=1280, height=800)
SAME_CONFIG = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false", "--runner.postScriptGC=false"]
TIME_A_KEY = """() => { window.timed = new Promise(done => {
    const lines = () => [...document.querySelectorAll('.js-plotly-plot .scatterlayer .js-line')];
    const curves = () => lines().map(line => line.getAttribute('d')).join(), before = curves();
    addEventListener('keydown', () => {
        const start = performance.now(), painted = () => done(performance.now() - start);
        const look = () => curves() && curves() !== before ? setTimeout(painted) : requestAnimationFrame(look);
        requestAnimationFrame(look);
    }, {once: true, capture: true});
}); }"""


def opened(browser: Browser, url: str) -> Page:
    page = browser.new_context(viewport=SCREEN).new_page()
    page.goto(url)
    page.locator(".js-plotly-plot .scatterlayer .trace").first.wait_for(state="attached")
    page.wait_for_timeout(2000)
    return page


def key_press(browser: Browser, url: str) -> None:
    with serve(ROOT / "benchmarks" / "bare_page.py", *SAME_CONFIG) as bare:
        pages = [opened(browser, f"{url}/?r=50&n=100&noise=0.1"), opened(browser, bare.url)]
        times: list[list[float]] = [[], []]
        for _ in range(25):
            for page, own in zip(pages, times, strict=True):
                page.get_by_role("slider").first.focus()
                page.evaluate(TIME_A_KEY)
                page.keyboard.press("ArrowRight")
                own.append(page.evaluate("window.timed") / 1000)
                page.wait_for_timeout(600)
        report("Explorer, key press to repainted chart", statistics.median(times[0]), statistics.median(times[1]), 1.5)
        for page in pages:
            page.context.close()


def sweep(browser: Browser, url: str) -> None:
    page = browser.new_context(viewport=SCREEN).new_page()
    drag = drag_sweep(page, f"{url}/?r=50&n=100&noise=0.1&sweep=r", passes=4)
    rate = drag.redraws / drag.seconds
    print(
        f"Sweep: {rate:.0f} redraws a second, {drag.messages} messages to the server "
        f"({verdict(rate >= 20 and not drag.messages)})"
    )
    page.context.close()


def upload(browser: Browser, url: str, file: Path, size: int) -> float:
    """From choosing the file until the first chart shows its rules."""
    page = opened(browser, f"{url}/rules")
    settle(page)
    start = time.perf_counter()
    page.locator("input[type=file]").first.set_input_files(file)
    drawn = "document.querySelector('.js-plotly-plot')?._fullData?.some(trace => trace._length >= 1000)"
    page.wait_for_function(drawn, timeout=300_000)
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    taken = time.perf_counter() - start
    page.get_by_text(f"{size:,} rules from").wait_for()
    if size > 100_000:
        for tab, sign in (("Error", "Mean squared error against m"), ("Significance", "Reliability diagram")):
            start = time.perf_counter()
            page.get_by_role("tab", name=tab).click()
            page.get_by_label(sign).wait_for(timeout=300_000)
            print(f"  {size:,} rules, the whole {tab} tab: {time.perf_counter() - start:.1f} s")
    page.context.close()
    return taken


def uploads(browser: Browser, url: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        times: dict[int, list[float]] = {1_000: [], 100_000: [], 1_000_000: []}
        for size in times:
            rule_table(size).to_csv(Path(folder, f"{size}.csv"), index=False)
        for size in [1_000, 100_000] * 5 + [1_000_000]:
            times[size].append(upload(browser, url, Path(folder, f"{size}.csv"), size))
    small, large, huge = map(statistics.median, times.values())
    report("Upload to first chart, 100,000 rules against 1,000", large, small, 3)
    report("Upload to first chart, 1,000,000 rules against 1,000", huge, small)


if __name__ == "__main__":
    with serve() as server, chromium() as driven:
        for measure in (key_press, sweep, uploads):
            measure(driven, server.url)
