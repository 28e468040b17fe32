"""Doing the lessons: on the page, in a handout, and in the classroom file from disk with the network off."""

import re

import pytest
from playwright.sync_api import expect

from cpest.ui.classroom.file import classroom_file
from cpest.ui.lessons.content import LESSONS
from cpest.ui.lessons.spec import lesson_spec
from tests.browser.conftest import download, shows

PIN = "18_20_0.3_0_0_0.025_unit_exact_2_4000_1000"


@pytest.fixture
def offline(chromium):
    """A student with no network, whose file must cause no script error and no request."""
    context = chromium.new_context(viewport={"width": 1280, "height": 800}, offline=True)
    context.set_default_timeout(60_000)
    page, faults = context.new_page(), []
    page.on(
        "request", lambda request: request.url.startswith(("file:", "data:", "blob:")) or faults.append(request.url)
    )
    page.on("pageerror", lambda error: faults.append(error))
    yield page
    context.close()
    assert not faults


@pytest.fixture
def classroom(tmp_path):
    file = tmp_path / "class.html"
    file.write_bytes(classroom_file([("Week 2", f"http://localhost:8501/?r=2&n=11&pin={PIN}")]))
    return file.as_uri()


def answer(form, question, right=True):
    """Give a right or a wrong answer, and return it."""
    if question["kind"] == "ChoiceQuestion":
        given = next(option for option, why_not in question["options"] if (why_not is None) == right)
        field = form.get_by_role("radio", name=given, exact=True)
        field.press("Space")
    else:
        given = f"{question['answer'] if right else question['limits'][0]:.4g}"
        field = form.get_by_role("textbox")
        field.fill(given)
    field.press("Enter")
    return given


def guess(page, address):
    given = answer(page.locator(".cp-guess"), lesson_spec(address)["guess"], right=False)
    expect(page.locator(".cp-outcome")).to_contain_text(re.compile(f"You guessed “?{re.escape(given)}"))


def curves(page):
    return page.locator(".cp-plot .scatterlayer").first.inner_html()


def drag(page, slider, watched):
    """Drag a slider, and see the chart and the words follow before it is let go."""
    slider.scroll_into_view_if_needed()
    box, words, before = slider.bounding_box(), watched.text_content(), curves(page)
    page.mouse.move(box["x"] + 0.45 * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.6 * box["width"], box["y"] + box["height"] / 2)
    expect(watched).not_to_have_text(words)
    page.wait_for_function(
        "before => document.querySelector('.cp-plot .scatterlayer').innerHTML !== before", arg=before
    )
    page.mouse.up()


def do_every_lesson(page):
    for address, entry in LESSONS.items():
        lesson = lesson_spec(address)
        expect(page.get_by_role("heading", level=2, name=entry.title)).to_be_in_viewport()
        expect(page.locator(".cp-guess")).to_contain_text(lesson["guess"]["prompt"])
        expect(page.locator(".cp-outcome, .cp-chart, .cp-sentences")).to_have_count(0)
        guess(page, address)

        expect(page.locator(".cp-plot .trace").first).to_be_attached()
        expect(page.locator(".cp-lesson-controls > *")).to_have_count(len(lesson["controls"]))
        sentences = page.locator(".cp-sentences")
        for slider in page.locator("input[type=range]").all():
            drag(page, slider, sentences)
        for choice in page.locator(".cp-lesson-choice").all():
            words = sentences.text_content()
            choice.locator("input:not(:checked)").last.press("Space")
            expect(sentences).not_to_have_text(words)

        for form, question in zip(page.locator(".cp-exercises form").all(), lesson["exercises"], strict=True):
            answer(form, question)
            expect(form.locator(".cp-right")).to_contain_text(question["explanation"])
        if address != list(LESSONS)[-1]:
            page.locator(".cp-steps button", has_text="Next lesson").click()
    expect(page.locator(".cp-contents [aria-label=done]")).to_have_count(len(LESSONS))


def test_every_lesson_on_the_page_and_back_at_the_first_press(page):
    page.goto("/lessons?lesson=three-of-three")
    page.get_by_role("button", name="Next lesson").click()
    expect(page).to_have_url(re.compile(r"\?lesson=draw$"))
    page.go_back()
    do_every_lesson(page)

    page.get_by_role("button", name="What m does").click()
    expect(page).to_have_url(re.compile(r"\?lesson=m$"))
    page.go_back()
    expect(page.get_by_role("heading", level=2)).to_have_text(list(LESSONS.values())[-1].title)


def test_a_released_link_and_its_live_handout(page, offline, tmp_path):
    page.goto("/lessons?lesson=noise&r=90&noise=0.2")
    guess(page, "noise")
    shows(page, "η = 0.2 and 1 − η = 0.8")
    link = page.get_by_role("link", name="Open this in: Explorer")
    expect(link).to_have_attribute("href", "./?r=90&n=100&noise=0.2")
    page.get_by_text("For teachers").click()
    page.get_by_role("textbox", name="Scenario's title").fill("Week 2")
    page.get_by_role("textbox", name="Its address").fill("r=2&n=11")
    page.get_by_role("button", name="Add scenario").click()
    shows(page, "Week 2: r=2&n=11")
    file = download(page, "Download the classroom file", tmp_path)
    assert file.read_bytes() == classroom_file([("Week 2", "r=2&n=11")])

    offline.goto(download(page, "Download handout", tmp_path).as_uri())
    guess(offline, "noise")
    shows(offline, "η = 0.2 and 1 − η = 0.8")
    drag(offline, offline.get_by_role("slider").last, offline.locator(".cp-sentences"))


def test_every_lesson_in_the_classroom_file(offline, classroom):
    offline.goto(f"{classroom}#lessons")
    do_every_lesson(offline)


def test_the_explorer_and_a_students_answers_in_the_classroom_file(offline, classroom, tmp_path):
    page = offline
    page.goto(f"{classroom}#explorer?r=7&n=9&method=m")
    shows(page, "7 of 9")
    for name in ("n:", "r:", "P(C)", "η", "t:", "m:"):
        drag(
            page,
            page.get_by_role("slider", name=re.compile(f"^{re.escape(name)}")),
            page.locator("main .cp-lead").first,
        )
    expect(page).to_have_url(re.compile(r"#explorer\?.*noise="))
    page.get_by_role("combobox").first.select_option(label="Week 2")
    shows(page, "2 of 11")
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()

    page.goto(f"{classroom}#lessons?lesson=nine")
    shows(page, "There is no lesson 'nine'")
    page.goto(f"{classroom}#lessons?lesson=draw&noise=0.12")
    guess(page, "draw")
    shows(page, "η = 0.12 must be one of 0, 0.05, 0.1")
    for button in ("Draw one", "Draw ten"):
        page.get_by_role("button", name=button).click()
    expect(page.locator(".cp-examples span")).to_have_count(11)
    expect(page).to_have_url(re.compile(r"#lessons\?lesson=draw&n=11$"))
    first, second = page.locator(".cp-exercises form").all()
    answer(first, lesson_spec("draw")["exercises"][0], right=False)
    expect(first).to_contain_text("Too low. Set η to 0")
    answer(first, lesson_spec("draw")["exercises"][0])
    answer(second, lesson_spec("draw")["exercises"][1], right=False)
    page.get_by_role("button", name="Show the answer").click()
    page.get_by_role("button", name="Next lesson").click()
    page.go_back()
    expect(page.locator(".cp-examples span")).to_have_count(11)

    page.reload()
    page.get_by_text("My answers", exact=True).click()
    page.get_by_label("Your name").fill("Zoë")
    with page.expect_download() as started:
        page.get_by_role("button", name="Save my answers").click()
    report = started.value.path().read_text("utf-8")
    for line in (
        "the answers of Zoë",
        "Lessons done: 1 of",
        "Tried: 0; 0.55. Right at try 2.",
        "Looked at the answer.",
    ):
        assert line in report
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Clear my answers").click()
    expect(page.locator(".cp-guess")).to_be_visible()
