from playwright.sync_api import expect

from benchmarks.browser import settle
from benchmarks.drag import drag, messages_of, positions
from cpest.networks.studies.three_variables import Tally
from tests.browser.conftest import chart, shows
from tests.browser.test_explorer import box, enter, has_address, slider


def test_every_count_redraws_on_every_move_with_no_message_to_the_server(page):
    sent = messages_of(page)
    page.goto("/ml-gap?y=5&x1_y=1&x2_y=1&not_y=5&x1_not_y=2&x2_not_y=2")
    chart(page, "likelihood")
    counts = {"n(y)": "y", "n(¬y)": "not_y", "n(x1, y)": "x1_y", "n(x1, ¬y)": "x1_not_y"}
    for label, name in (counts | {"n(x2, y)": "x2_y", "n(x2, ¬y)": "x2_not_y"}).items():
        settle(page)
        sent.clear()
        result = drag(page, slider(page, label), steps=4)
        assert result.redraws >= result.moves - 1 >= 3, label  # On a busy machine, two may share a frame.
        assert sent == []
        page.mouse.up()
        has_address(page, f"{name}=100")
        if name.startswith("x"):
            enter(page, label, "3")  # A test that is always positive tells nothing, and leaves no curve to follow.


def test_wrong_ml_falls_to_0_under_the_hand_and_the_counts_keep_their_sense(page):
    page.goto("/ml-gap?x2_y=1&alpha=-1&size=50")
    shows(page, "d = -1 must be above 0. The default is used instead.")
    estimates = page.locator(".cp-headline b")
    expect(estimates).to_have_text(["0.9804", f"{Tally(50, 50, 1, 50, 1, 1).right_ml():.4f}", "0.9623"])
    x, y = positions(slider(page, "n(x2, y)"), 1)[0]
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 20, y)
    expect(estimates).to_have_text(["0", "0.9792", "0.9273"])
    page.mouse.up()

    enter(page, "n(y)", "10")
    shows(page, "n(x1, y) is held down to n(y) = 10. It goes back to 50")
    has_address(page, "x1_y=10")
    settle(page)
    enter(page, "n(y)", "70")
    expect(box(page, "n(x1, y)")).to_have_value("50")
    enter(page, "n(¬y)", "1.000")
    expect(box(page, "n(¬y)")).to_have_value("1000")
    enter(page, "n(¬y)", "80/100")
    shows(page, "n(¬y) is a count, so type one number")
    enter(page, "d:", "2")
    page.get_by_label("Worked example").select_option("Two equal maxima")
    expect(estimates).to_have_text(["undefined", "0 or 1", "0.5"])
    expect(box(page, "d:")).to_have_value("2")
    has_address(page, "x1_y=0")

    page.get_by_role("tab", name="Many data sets").click()
    shows(page, "records of 50 patients")
    settle(page)
    page.get_by_role("tab", name="One data set").click()
    expect(estimates).to_have_text(["undefined", "0 or 1", "0.5"])
    page.go_back()
    page.go_back()
    page.go_back()
    expect(box(page, "n(y)")).to_have_value("70")


def test_streamlits_own_boxes_take_commas_percentages_and_fractions(page):
    page.goto("/ml-gap?view=many&size=10")
    shows(page, "records of 10 patients")
    settle(page)
    for typed, key, value in (
        ("2,5", "Enter", 2.5),
        ("55%", "Enter", 0.55),
        ("3/20", "Enter", 0.15),
        ("1/4", "Tab", 0.25),
    ):
        page.get_by_role("spinbutton", name="d: prior count").select_text()
        page.keyboard.type(typed)
        page.keyboard.press(key)
        has_address(page, f"alpha={value}")
        settle(page)
