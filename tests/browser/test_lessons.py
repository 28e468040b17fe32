"""Doing the lessons: on the page, and in a handout."""

import json
import re

from playwright.sync_api import expect

from cpest.ui.lessons.content import LESSONS
from cpest.ui.lessons.spec import lesson_spec
from tests.browser.conftest import shows
from tests.browser.test_explorer import saved_by
from tests.conftest import STORED

PICTURE = "[...document.querySelectorAll('.cp-plot .scatterlayer, .cp-crowd')].map((one) => one.innerHTML).join()"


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


def guess(page, address, right=False):
    given = answer(page.locator(".cp-guess"), lesson_spec(address)["guess"], right)
    expect(page.locator(".cp-outcome")).to_contain_text(re.compile(f"guessed:? “?{re.escape(given)}"))


def drag(page, slider, watched):
    """Drag a slider, and see the chart and the words follow before it is let go."""
    slider.scroll_into_view_if_needed()
    box, words, before = slider.bounding_box(), watched.text_content(), page.evaluate(PICTURE)
    page.mouse.move(box["x"] + 0.45 * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.6 * box["width"], box["y"] + box["height"] / 2)
    expect(watched).not_to_have_text(words)
    page.wait_for_function(f"before => {PICTURE} !== before", arg=before)
    page.mouse.up()


def do_every_lesson(page):
    page.set_viewport_size({"width": 1280, "height": 720})  # A projector.
    for address, entry in LESSONS.items():
        lesson = lesson_spec(address)
        expect(page.get_by_role("heading", level=2, name=entry.title)).to_be_in_viewport()
        expect(page.locator(".cp-guess")).to_contain_text(lesson["guess"]["prompt"])
        expect(page.locator(".cp-outcome, .cp-chart, .cp-sentences")).to_have_count(0)
        guess(page, address)

        expect(page.locator(".cp-plot .trace, .cp-crowd path").first).to_be_attached()
        expect(page.locator(".cp-chart, .cp-crowd")).to_be_in_viewport(ratio=0.99)
        expect(page.locator(".cp-lesson-controls")).to_be_in_viewport(ratio=0.99)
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
    page.get_by_role("button", name="Hand in my answers").click()
    expect(page.get_by_label("Your name")).to_be_focused()
    expect(page.get_by_role("button", name="Save my answers")).to_be_in_viewport()


def test_every_lesson_on_the_page_and_back_at_the_first_press(page):
    page.goto("/lessons")
    page.get_by_role("button", name="Next lesson").click()
    expect(page).to_have_url(re.compile(r"\?lesson=three-of-three$"))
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

    offline.goto(saved_by(page, "Download handout", tmp_path).as_uri())
    guess(offline, "noise")
    shows(offline, "η = 0.2 and 1 − η = 0.8")
    drag(offline, offline.get_by_role("slider").last, offline.locator(".cp-sentences"))


def test_stored_links_and_answers_keep_their_lessons(page):
    stored = (STORED / "answers-in-browser-v2.json").read_text("utf-8")
    page.add_init_script(f"localStorage.setItem('cpest-answers', {json.dumps(stored)})")
    page.goto("/lessons?n=10&prior=0.2")
    shows(page, "After 10 out of 10, the estimate is (10 + 1 × 0.2)")
    shows(page, "You guessed 100%, and one good answer is 82.5%")
    expect(page.locator(".cp-contents [aria-label=done]")).to_have_count(len(json.loads(stored)))


def test_a_guess_of_1_is_questioned_and_a_guess_can_be_redone(page):
    page.goto("/lessons?lesson=pseudo-bayes")
    for typed, words in (("1", "Type 100%, or 1% if you do mean"), ("1%", "You guessed 1%")):
        page.get_by_role("textbox").first.fill(typed)
        page.keyboard.press("Enter")
        shows(page, words)
        expect(page.locator(".cp-guess [inputmode]")).to_have_count(0)  # A phone's keypad would have no % sign.
    answer(page.locator(".cp-exercises form").first, lesson_spec("pseudo-bayes")["exercises"][0])
    page.get_by_role("button", name="Guess again").click()
    page.keyboard.type("20/20\n")
    shows(page, "Well guessed. You guessed 100%")
    shows(page, "✓ Right")


def test_a_phone_shows_every_column_of_the_table_on_significance(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto("/lessons?lesson=significance")
    guess(page, "significance")
    for name in ("Significance", "Likelihood ratio", "p-value"):
        cell = page.locator("th", has_text=name)
        cell.evaluate("cell => cell.closest('.cp-table').scrollIntoView({block: 'center'})")
        expect(cell).to_be_in_viewport(ratio=1)
        assert cell.evaluate("cell => cell.scrollWidth <= cell.clientWidth")
