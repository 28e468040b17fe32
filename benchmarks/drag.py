"""Drag each of the Explorer's sliders, and a bare page's through the same traces. Run: python -m benchmarks.drag"""

import statistics
import time
from typing import Any, NamedTuple

from playwright.sync_api import Locator, Page

from benchmarks.browser import ROOT, chromium, serve, settle

ADDRESS = "/?r=17&noise=0.1&method=m"
SLIDERS = ["r: right", "n: covered", "P(C): prior", "η: label noise", "t: tolerance", "m: weight of the prior"]
ROUNDS = 5
THUMB = 8  # Half its width, in pixels.
# Counts the moves that changed the slider's value, and the screen frames in which the chart had changed.
WATCH = """slider => {
    const plot = document.querySelector('.cp-plot');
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
    # At the end of a slider a curve may be missing, which an animation cannot show.
    usual = frames[len(frames) // 2]
    for step in reversed(range(len(frames) - 1)):
        if len(frames[step]) != len(usual):
            frames[step] = [trace | {"y": [0.9 * y for y in trace["y"]]} for trace in frames[step + 1]]
    return layout, frames


def main() -> None:
    with serve() as server, serve(ROOT / "benchmarks" / "bare_page.py") as bare_server, chromium() as browser:
        explorer, bare = (browser.new_page(viewport={"width": 1280, "height": 800}) for _ in range(2))
        bare.goto(bare_server.url)
        bare.wait_for_function("window.showFrames !== undefined", timeout=120_000)
        sent: list[object] = []
        explorer.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
        explorer.on("request", lambda request: sent.append(request))
        print(f"{'slider':24}{'moves':>7}{'redraws':>9}{'a second':>10}{'bare':>7}{'ratio':>7}{'messages':>10}")
        for label in SLIDERS:
            explorer.goto(server.url + ADDRESS)
            explorer.locator(".cp-plot .trace").first.wait_for(state="attached", timeout=120_000)
            slider = explorer.get_by_role("slider", name=label)
            bare.evaluate("recorded => showFrames(...recorded)", list(record(explorer, slider)))
            ours, baseline, messages = [], [], 0
            for _ in range(ROUNDS):
                explorer.mouse.up()
                settle(explorer)
                before = len(sent)
                ours.append(drag(explorer, slider, passes=4))
                messages += len(sent) - before
                baseline.append(drag(bare, bare.get_by_role("slider"), passes=4))
                bare.mouse.up()
            explorer.mouse.up()
            rate, bare_rate = (
                statistics.median(one.redraws / one.seconds for one in drags) for drags in (ours, baseline)
            )
            moves, redraws = sum(one.moves for one in ours), sum(one.redraws for one in ours)
            print(f"{label:24}{moves:7}{redraws:9}{rate:10.1f}{bare_rate:7.1f}{rate / bare_rate:7.2f}{messages:10}")


if __name__ == "__main__":
    main()
