"""Drag each of the Explorer's sliders, and a bare page's through the same traces; then a count of the ML gap.

Run: python -m benchmarks.drag
"""

import time
from typing import Any, NamedTuple

import pandas as pd
from playwright.sync_api import Locator, Page

from benchmarks.browser import ROOT, chromium, serve, settle

ADDRESS = "/?r=17&noise=0.1&method=m"
SLIDERS = ["r: right", "n: covered", "P(C): prior", "η: label noise", "t: tolerance", "m: weight of the prior"]
ROUNDS = 3
THUMB = 8  # Half its width, in pixels.
# Counts the moves that changed the slider's value, and the screen frames in which the chart had changed.
WATCH = """slider => {
    const plot = [...document.querySelectorAll('.cp-plot')].find((one) => one.offsetParent);
    const drawn = () => plot.querySelector('.scatterlayer').innerHTML;
    const axis = () => String(plot.layout.yaxis.range);
    const watched = window.watched = {moves: 0, redraws: 0, axisMoved: false};
    const firstAxis = axis();
    slider.addEventListener('input', () => { watched.moves += 1; });
    const look = last => {
        const now = drawn();
        watched.redraws += now !== last;
        watched.axisMoved ||= axis() !== firstAxis;
        if (window.watched === watched) requestAnimationFrame(() => look(now));
    };
    look(drawn());
}"""
STOP_WATCHING = """async () => {
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    const watched = window.watched;
    window.watched = null;
    return watched;
}"""


class Drag(NamedTuple):
    moves: int
    redraws: int
    seconds: float
    axis_moved: bool


def messages_of(page: Page) -> list[object]:
    """Keep a list of all that a page sends to a server from now on."""
    sent: list[object] = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.on("request", lambda request: sent.append(request))
    return sent


def positions(slider: Locator, steps: int) -> list[tuple[float, float]]:
    """List evenly spaced points on a slider's track, from end to end."""
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    assert box
    length = box["width"] - 2 * THUMB
    return [(box["x"] + THUMB + length * step / steps, box["y"] + box["height"] / 2) for step in range(steps + 1)]


def drag(page: Page, slider: Locator, steps: int = 20, passes: int = 1) -> Drag:
    """Drag a slider from its left end to its right, and back for each further pass. The button stays down."""
    track = positions(slider, steps)
    page.mouse.move(*track[0])
    page.mouse.down()
    page.evaluate(STOP_WATCHING)
    slider.evaluate(WATCH)
    start = time.perf_counter()
    for _ in range(passes):
        for point in track[1:]:
            page.mouse.move(*point)
        track.reverse()
    seconds = time.perf_counter() - start
    watched = page.evaluate(STOP_WATCHING)
    return Drag(watched["moves"], watched["redraws"], seconds, watched["axisMoved"])


def record(page: Page, slider: Locator) -> tuple[dict[str, Any], list[Any]]:
    """Drag slowly, and return the chart's layout and its traces at each step."""
    frames = []
    track = positions(slider, 20)
    page.mouse.move(*track[0])
    page.mouse.down()
    for point in track:
        page.mouse.move(*point)
        page.evaluate(STOP_WATCHING)
        frames.append(page.locator(".cp-plot").first.evaluate("plot => plot.data"))
    layout = page.locator(".cp-plot").first.evaluate("plot => plot.layout")
    # An animation cannot add a curve, so steps that lack one, such as η = 0, are left out.
    usual = frames[len(frames) // 2]
    return layout, [frame for frame in frames if len(frame) == len(usual)]


def timed_drag(page: Page, slider: Locator) -> tuple[Drag, float]:
    """Drag there and back twice. Also return the page's processor time, which a busy machine disturbs less."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    result = drag(page, slider, passes=4)
    metrics = session.send("Performance.getMetrics")["metrics"]
    session.detach()
    return result, next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


def compare(explorer: Page, bare: Page, label: str, sent: list[object]) -> dict[str, float]:
    """Drag one slider and the bare page's in turn, and take the medians."""
    slider = explorer.get_by_role("slider", name=label)
    bare.evaluate("recorded => showFrames(...recorded)", list(record(explorer, slider)))
    rounds = []
    for _ in range(ROUNDS):
        explorer.mouse.up()
        settle(explorer)
        sent.clear()
        ours, our_time = timed_drag(explorer, slider)
        messages = len(sent)
        baseline, bare_time = timed_drag(bare, bare.get_by_role("slider"))
        bare.mouse.up()
        rounds.append(
            {
                "moves": ours.moves,
                "redraws": ours.redraws,
                "messages": messages,
                "redraws/s": ours.redraws / ours.seconds,
                "bare redraws/s": baseline.redraws / baseline.seconds,
                "ratio": (ours.redraws / ours.seconds) / (baseline.redraws / baseline.seconds),
                "ratio by CPU": (ours.redraws / our_time) / (baseline.redraws / bare_time),
            }
        )
    explorer.mouse.up()
    table = pd.DataFrame(rounds)
    return dict(table.median()) | dict(table[["moves", "redraws", "messages"]].sum())


def ml_gap(page: Page, url: str, sent: list[object]) -> str:
    """Drag one count of the ML gap there and back twice, and count the redraws and the messages."""
    page.goto(f"{url}/ml-gap?x1_y=20")
    page.locator(".cp-plot .trace").first.wait_for(state="attached")
    settle(page)
    sent.clear()
    result = drag(page, page.get_by_role("slider", name="n(x2, ¬y)"), passes=4)
    return f"ML gap: {result.moves} moves, {result.redraws} redraws, {len(sent)} messages"


def main() -> None:
    with serve() as server, serve(ROOT / "benchmarks" / "bare_page.py") as bare_server, chromium() as browser:
        explorer = browser.new_page(viewport={"width": 1280, "height": 800})
        bare = browser.new_page(viewport={"width": 1280, "height": 800})
        for page in (explorer, bare):
            page.set_default_timeout(120_000)
        bare.goto(bare_server.url)
        bare.wait_for_function("window.showFrames !== undefined")
        sent = messages_of(explorer)
        results = {}
        for label in SLIDERS:
            explorer.goto(server.url + ADDRESS)
            explorer.locator(".cp-plot .trace").first.wait_for(state="attached")
            results[label] = compare(explorer, bare, label, sent)
        print(ml_gap(explorer, server.url, sent))
    print(pd.DataFrame.from_dict(results, orient="index").round(2).to_string())


if __name__ == "__main__":
    main()
