import re
import struct

from playwright.sync_api import expect

from benchmarks.browser import settle
from benchmarks.drag import SLIDERS, STOP_WATCHING, drag, messages_of, positions
from cpest import difference, estimate
from tests.browser.conftest import chart, shows

POSTERIOR_HEIGHT = """plot => {
    const posterior = plot.data.find((trace) => trace.name === "Posterior");
    return Math.max(...posterior.y) / plot.layout.yaxis.range[1];
}"""
LABELS_CUT_OFF = """plot => {
    const frame = plot.querySelector(".nsewdrag").getBoundingClientRect();
    const isCut = (box) => box.width > 0 && (box.left < frame.left - 1 || box.right > frame.right + 1);
    const labels = [...plot.querySelectorAll(".textpoint text")];
    return labels.filter((label) => isCut(label.getBoundingClientRect())).map((label) => label.textContent);
}"""


def open_explorer(page, address):
    page.goto(address)
    return chart(page, re.compile("gap$" if re.search("pin=|r_a=|versions|html", address) else "densities"))


def go_to(page, title):
    page.get_by_role("link", name=title).first.click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(title)
    settle(page)


def saved_by(page, label, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).last.click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def slider(page, label):
    return page.get_by_role("slider", name=label)


def box(page, label):
    return page.get_by_role("spinbutton", name=f"Type {label}")


def enter(page, label, text):
    box(page, label).fill(text)
    page.keyboard.press("Enter")


def has_address(page, query):
    expect(page).to_have_url(re.compile(f"[?&]{re.escape(query)}(&|$)"))


def test_each_slider_redraws_during_its_drag_and_tells_the_server_on_release(page):
    sent = messages_of(page)
    open_explorer(page, "/?r=17&noise=0.1&method=m")
    sentence = page.locator(".cp-lead").first
    released = ["r=20", "n=100", "prior=0.99", "noise=0.45", "t=0.25", "m=100"]
    for label, setting in zip(SLIDERS, released, strict=True):
        settle(page)
        before = sentence.inner_text()
        sent.clear()
        result = drag(page, slider(page, label), steps=4)
        assert result.redraws >= result.moves - 1 >= 3, label  # On a busy machine, two may share a frame.
        assert not result.axis_moved
        assert sentence.inner_text() != before
        assert sent == []
        page.mouse.up()
        has_address(page, setting)
    expect(page.locator("code")).to_contain_text("cpest.estimate(20, 100, 0.99, method='m', t=0.25, m=100, noise=0.45")
    page.go_back()
    expect(box(page, "m")).to_have_value("2")
    page.go_forward()
    expect(box(page, "m")).to_have_value("100")


def test_a_visitor_changes_their_mind_and_takes_the_result_away(page, tmp_path):
    figure = open_explorer(page, "/?sweep=n")
    shows(page, "A spam rule was right on 18 of 20 messages")

    # A stored sweep opens on its play button, and playing n keeps r/n.
    expect(page.get_by_role("button", name="Play n")).to_be_focused()
    page.keyboard.press("Enter")
    expect(box(page, "n")).not_to_have_value(re.compile(r"^2\d$"))
    page.keyboard.press("Enter")
    r, n = (float(box(page, label).input_value()) for label in ("r", "n"))
    assert r == int(0.9 * n + 0.5)
    has_address(page, f"n={n:g}")

    # Taking n below r and back restores r, by keyboard too.
    slider(page, "n: covered").press("Home")
    has_address(page, "r=0")
    slider(page, "n: covered").press("End")
    expect(page.get_by_role("status").first).to_contain_text(f"right on {r:g} of 100")

    enter(page, "P(C)", "7")
    shows(page, "P(C) = 7 must be below 1. The earlier value stays.")
    for label, typed, setting in (("t:", "0,01", "t=0.01"), ("P(C)", "55%", "prior=0.55"), ("η", "1/20", "noise=0.05")):
        enter(page, label, typed)
        has_address(page, setting)
    expect(page.get_by_text("The earlier value stays")).to_have_count(0)
    enter(page, "η", "0")

    # A needle keeps its height on the held axis, from the pole at r = 0 to the pole at r = n.
    enter(page, "n", "1000000")
    track = positions(slider(page, "r: right"), 2)
    page.mouse.move(*track[0])
    page.mouse.down()
    page.mouse.move(*track[1])
    expect(figure).to_contain_text("estimate 0.5")
    assert 0.2 < figure.locator(".cp-plot").evaluate(POSTERIOR_HEIGHT) < 1
    page.mouse.up()

    page.get_by_label("Story").select_option("Careless labels")
    page.get_by_text("More on noise").click()
    page.get_by_label("Noise convention").select_option("quinlan")
    shows(page, "More on noise: Quinlan's")
    expect(box(page, "η: labels redrawn")).to_have_value("0.2")
    flipped = estimate(40, 50, 0.2, noise=0.1).value
    shows(page, f"with 20% of labels redrawn at random. Its estimated probability of being right is {flipped:.3g}")

    # Pin and Download take a value that was typed without Enter.
    box(page, "r").fill("41")
    page.get_by_role("button", name="Pin to compare").click()
    expect(page.get_by_role("row", name="A 41 of 50")).to_be_visible()
    chart(page, "the gap")
    assert "B is higher" in saved_by(page, "Download the chart as SVG", tmp_path).read_text("utf-8")
    png = saved_by(page, "Download the chart as PNG", tmp_path).read_bytes()
    assert struct.unpack(">II", png[16:24]) == (1920, 1080)
    box(page, "B's r").fill("33")
    handout = saved_by(page, "Download handout", tmp_path)

    # The handout is live, offline, and keeps its settings in its address.
    page.goto("about:blank")
    page.context.set_offline(True)
    expect(open_explorer(page, handout.as_uri())).to_contain_text("B is higher")
    shows(page, "right on 33 of 50 reviews")
    with page.expect_download() as started:
        page.get_by_role("button", name="Download the chart as PNG").first.click()
    assert started.value.path().read_bytes()[:24] == png[:24]
    assert drag(page, slider(page, "B's r"), steps=4).redraws >= 3
    page.mouse.up()
    has_address(page, "r=50")
    expect(page.locator("code")).to_contain_text("cpest.estimate(50, 50, 0.2")
    page.go_back()
    shows(page, "right on 33 of 50 reviews")


def test_back_returns_to_the_explorer_as_it_was_left_and_a_run_of_arrow_keys_is_one_step(page):
    open_explorer(page, "/?r=7&n=9")
    page.get_by_role("button", name="Pin to compare").click()
    has_address(page, "n_a=9")
    go_to(page, "Lessons")
    page.get_by_role("button", name="What m does").click()
    has_address(page, "lesson=m")
    go_to(page, "Explorer")
    has_address(page, "n_a=9")
    go_to(page, "Lessons")
    has_address(page, "lesson=m")
    page.go_back()
    expect(page.get_by_role("row", name="A 7 of 9")).to_be_visible()
    expect(page).to_have_url(re.compile(r"/\?r=7&n=9&r_a=7&n_a=9$"))

    slider(page, "B's n").focus()
    for n in range(10, 14):
        page.keyboard.press("ArrowRight")
        has_address(page, f"n={n}")
    page.go_back()
    expect(box(page, "B's n")).to_have_value("9")
    page.go_back()
    expect(page.get_by_role("heading", name="What m does")).to_be_visible()


def test_two_counts_become_a_chance_in_four_entries_and_the_gap_follows_a_drag(page):
    sent = messages_of(page)
    open_explorer(page, "/")
    page.get_by_role("button", name="Two rates").click()
    for label, count in {"A's r": "240", "A's n": "900", "B's r": "52", "B's n": "160"}.items():
        enter(page, label, count)
    gap = difference(estimate(52, 160, 0.2), estimate(240, 900, 0.2))
    shows(page, f"The chance that B's true rate is higher is {gap.probability_above(0):.1%}")
    expect(chart(page, "the gap")).to_be_in_viewport(ratio=1)

    enter(page, "η", "0.1")
    has_address(page, "noise=0.1")
    settle(page)
    sent.clear()
    track = positions(slider(page, "A's n"), 2)
    page.mouse.move(*track[1])
    page.mouse.down()
    page.mouse.move(*track[2])
    noisy = difference(estimate(52, 160, 0.2, noise=0.1), estimate(240, 1000, 0.2, noise=0.1))
    expect(chart(page, "the gap")).to_contain_text(f"B higher: {noisy.probability_above(0):.1%}")
    assert sent == []
    page.mouse.up()

    page.get_by_label("What follows changes only B").check()
    enter(page, "η", "0")
    expect(page.get_by_role("row", name="A 240 of 1,000")).to_contain_text("η = 0.1")
    page.get_by_label("What follows changes only B").uncheck()
    enter(page, "A's n", "900")
    page.get_by_role("button", name="Examples needed").click()
    has_address(page, "view=needed")
    page.reload()
    shows(page, f"is higher is {gap.probability_above(0):.1%}")
    shows(page, "A and B each need about")
    page.get_by_role("button", name="Unpin").click()
    shows(page, "A rule was right on 52 of 160 examples")
    chart(page, "densities")


def test_the_home_page_names_cpest_and_has_a_way_in_for_everyone(page):
    open_explorer(page, "/?story=versions")
    expect(page.get_by_role("heading", level=1)).to_have_text("cpest Explorer")
    page.get_by_role("button", name="One rate").click()
    shows(page, "A spam rule was right on 18 of 20")
    ways = page.locator(".st-key-ways-in a")
    expect(ways).to_have_text(["My table", "My rules", "My network", "Teach"])
    assert [way.get_attribute("href") for way in ways.all()] == ["table", "rules", "network", "lessons"]
    ways.first.click()
    expect(page).to_have_url(re.compile("/table$"))


def test_a_chart_that_has_left_the_page_is_freed(page):
    plot = open_explorer(page, "/").locator(".cp-plot").element_handle()
    assert plot.evaluate("plot => 'data' in plot")
    go_to(page, "Lessons")
    page.wait_for_function("plot => !('data' in plot)", arg=plot)


def test_the_explorer_works_before_plotly_has_come(page):
    held = []
    page.route("**/plotly.js", lambda route: held.append(route))
    page.goto("/")
    curves = page.locator(".cp-plot > svg path")
    expect(curves.first).to_be_visible()
    before = curves.evaluate_all("paths => paths.map((path) => path.outerHTML)")
    enter(page, "r", "5")
    shows(page, "right on 5 of 20")
    assert curves.evaluate_all("paths => paths.map((path) => path.outerHTML)") != before
    held[0].continue_()
    expect(chart(page, "densities")).to_contain_text("estimate 0.252")
    expect(curves).to_have_count(0)


def test_on_a_projector_the_chart_is_large_and_its_marks_keep_their_labels(page):
    page.set_viewport_size({"width": 1920, "height": 1080})
    plot = open_explorer(page, "/").locator(".cp-plot")
    assert plot.bounding_box()["height"] > 600
    assert plot.locator(".xtick text").first.bounding_box()["height"] > 20
    track = positions(slider(page, "η: label noise"), 5)
    page.mouse.move(*track[0])
    page.mouse.down()
    for point in [*track[1:], *track[::-1]]:
        page.mouse.move(*point)
        page.evaluate(STOP_WATCHING)
        expect(plot.locator(".textpoint text", has_text=re.compile(r"^P\(C\)$"))).to_be_visible()
    page.mouse.up()


def test_on_a_phone_a_swipe_scrolls_a_finger_drags_and_no_label_is_cut_off(page):
    page.set_viewport_size({"width": 360, "height": 740})
    device = page.context.new_cdp_session(page)
    device.send("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def swipe(points):
        for step, (x, y) in enumerate(points):
            kind = "touchMove" if step else "touchStart"
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    plot = open_explorer(page, "/?r=10").locator(".cp-plot")
    swipe(positions(slider(page, "r: right"), 6)[3:])
    has_address(page, "r=20")

    for r in (0, 3, 8, 10, 11, 14, 20):
        enter(page, "r", str(r))
        expect(plot).to_contain_text(f"estimate {(r + 0.3) / 21:.3g}")
        assert plot.evaluate(LABELS_CUT_OFF) == [], r

    plot.scroll_into_view_if_needed()
    top = plot.bounding_box()["y"]
    swipe([(200, top + 220 - 30 * step) for step in range(6)])
    page.wait_for_function("top => document.querySelector('.cp-plot').getBoundingClientRect().y < top - 50", arg=top)
