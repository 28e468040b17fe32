"""A first visit to the Explorer: when its parts appear, and what is fetched.

Run: python -m benchmarks.first_visit [CHECKOUT], where CHECKOUT holds another version of cpest to compare with.
"""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from playwright.sync_api import Browser

from benchmarks.browser import ROOT, chromium, serve, settle

ROUNDS = 5
MEGABITS_A_SECOND = 20
WATCH = """
window.appeared = {};
const parts = {title: ".cp-title", sliders: ".cp-slider", curves: ".cp-plot path", "whole chart": ".cp-plot .trace"};
new MutationObserver(() => {
    for (const [name, selector] of Object.entries(parts)) {
        if (document.querySelector(selector)) appeared[name] ??= performance.now() / 1000;
    }
}).observe(document, {childList: true, subtree: true});
"""
EARLY_BYTES = """performance.getEntriesByType("resource")
    .filter((entry) => entry.responseEnd < 1000 * appeared.curves)
    .reduce((sum, entry) => sum + entry.transferSize, 0)"""


def first_visit(browser: Browser, url: str) -> dict[str, float]:
    """Open the Explorer with an empty cache. Return the second at which each part appears, and the traffic."""
    page = browser.new_context(viewport={"width": 1280, "height": 800}).new_page()
    page.set_default_timeout(120_000)
    page.add_init_script(WATCH)
    sizes: list[float] = []
    network = page.context.new_cdp_session(page)
    network.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    network.send("Network.enable")
    link = {"offline": False, "latency": 20, "uploadThroughput": -1, "downloadThroughput": MEGABITS_A_SECOND * 1e6 / 8}
    network.send("Network.emulateNetworkConditions", link)
    page.goto(url)
    page.locator(".cp-plot .trace").first.wait_for(state="attached")
    settle(page)
    page.wait_for_load_state("networkidle")
    result = {f"{part}, s": seconds for part, seconds in page.evaluate("appeared").items()}
    result["MB before the curves"] = page.evaluate(EARLY_BYTES) / 1e6
    page.context.close()
    return result | {"MB in all": sum(sizes) / 1e6}


def main() -> None:
    checkouts = {"this": ROOT} | {path: Path(path).resolve() for path in sys.argv[1:]}
    with ExitStack() as running:
        urls = {}
        for name, checkout in checkouts.items():
            with patch.dict(os.environ, PYTHONPATH=str(checkout), PYTHONSAFEPATH="1"):
                urls[name] = running.enter_context(serve(checkout / "app.py")).url
        browser = running.enter_context(chromium())
        for url in urls.values():
            first_visit(browser, url)  # It warms the server.
        visits = [{"checkout": name} | first_visit(browser, url) for _ in range(ROUNDS) for name, url in urls.items()]
    print(pd.DataFrame(visits).groupby("checkout").median().round(2).to_string())


if __name__ == "__main__":
    main()
