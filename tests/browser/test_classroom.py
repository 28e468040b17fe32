"""The classroom file from disk with the network off, from the teacher's form to the marks."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from cpest.ui.classroom.file import classroom_file
from cpest.ui.lessons.content import LESSONS
from cpest.ui.lessons.spec import lesson_spec
from tests.browser.conftest import shows
from tests.browser.test_explorer import go_to, open_explorer, saved_by
from tests.browser.test_lessons import answer, do_every_lesson, drag, guess

PIN = "18_20_0.3_0_0_0.025_unit_exact_2_4000_1000"
SCENARIOS = [("Week 2", f"http://localhost:8501/?r=2&n=11&pin={PIN}"), ("Week 3", "story=reviews&r=4&n=5")]


@pytest.fixture
def classroom(tmp_path):
    file = tmp_path / "class.html"
    file.write_bytes(classroom_file(SCENARIOS))
    return file.as_uri()


def hand_in(page, name, folder):
    page.locator(".cp-hand-in").evaluate("fold => { fold.open = true; }")
    page.get_by_label("Your name").fill(name)
    return saved_by(page, "Save my answers", folder)


def test_three_students_hand_in_and_the_teacher_sees_their_guesses(page, offline, tmp_path):
    # The teacher sets the Explorer up, names the scenario, chooses two lessons, and reloads.
    open_explorer(page, "/?r=7&n=9")
    go_to(page, "Lessons")
    page.get_by_role("tab", name="A file for the class").click()
    for title, address in (("Week 1", ""), ("Week 2", "r=10&n=9")):
        page.get_by_label("Scenario's title").fill(title)
        page.get_by_label("Its address").fill(address)
        page.get_by_role("button", name="Add scenario").click()
        shows(page, "Week 1: r=7&n=9")
    shows(page, "The scenario 'Week 2': r = 10 is greater than n = 9.")
    for address in set(LESSONS) - {"base-rate", "interval"}:
        page.get_by_role("checkbox", name=LESSONS[address].title).uncheck()
    page.reload()
    shows(page, "Week 1: r=7&n=9")
    file = saved_by(page, "Download the classroom file", tmp_path)
    assert file.read_bytes() == classroom_file([("Week 1", "r=7&n=9")], ["base-rate", "interval"])
    key = saved_by(page, "Download the answer key", tmp_path).read_text("utf-8")
    assert key.count("Answer: ") == 6

    offline.on("dialog", lambda dialog: dialog.accept())
    hand_ins = []
    for name, guessed, tried in (("Ana", "90", "90"), ("Bo", "9/10", "90 %"), ("Cy", "10", "71")):
        offline.goto(f"{file.as_uri()}#lessons")
        for typed in (guessed, tried):
            offline.locator(".cp-question").get_by_role("textbox").fill(typed)
            offline.keyboard.press("Enter")
        offline.get_by_role("button", name="Next lesson").click()
        guess(offline, "interval", right=name != "Ana")
        hand_ins.append(hand_in(offline, name, tmp_path))
        offline.get_by_role("button", name="Clear my answers").click()

    page.get_by_role("tab", name="Marks").click()
    shows(page, "Drop all their files here")
    page.locator("input[type=file]").set_input_files([*hand_ins, tmp_path / "cpest-answer-key.html"])
    shows(page, "3 students, from 4 files")
    shows(page, "'cpest-answer-key.html' is not a file of saved answers")
    page.get_by_role("combobox", name="Remove one file").click()
    page.get_by_role("option", name="cpest-answer-key.html").click()
    shows(page, "3 students, from 3 files")
    go_to(page, "Explorer")
    go_to(page, "Lessons")
    book = pd.read_csv(saved_by(page, "Download the gradebook", tmp_path))
    assert book[["student", "exercises_right"]].to_numpy().tolist() == [["Ana", 0], ["Bo", 0], ["Cy", 1]]
    offline.goto(saved_by(page, "Download the pictures", tmp_path).as_uri())
    for screen in (page, offline):
        first, second = screen.locator(".cp-slide").all()
        expect(first.get_by_role("img", name="The guesses were 10%, 90%, 90%. The answer is 9.18%.")).to_be_visible()
        low, high = (bar.bounding_box() for bar in first.locator(".cp-bar").all())
        assert low["x"] < high["x"]
        assert low["height"] < high["height"]
        expect(first).to_contain_text("Wrong: 2 of 3. Commonest: “90%” (2).")
        expect(second).to_contain_text("1 of 3 students went wrong")
        expect(screen.get_by_text(re.compile(r"\b(Ana|Bo|Cy)\b")).locator("visible=true")).to_have_count(0)
    page.reload()
    shows(page, "The 3 files that were here are gone")


def test_two_tabs_share_their_answers(offline, classroom, tmp_path):
    older, newer = offline, offline.context.new_page()
    for tab in (older, newer):
        tab.goto(f"{classroom}#lessons?lesson=m")
    guess(newer, "m")
    first, second = lesson_spec("m")["exercises"]
    answer(newer.locator(".cp-exercises form").first, first)
    shows(older, "✓ Right: 0.7")
    answer(older.locator(".cp-exercises form").last, second)
    newer.get_by_role("button", name="Next lesson").click()
    guess(newer, "noise")
    report = hand_in(older, "Sam", tmp_path).read_text("utf-8")
    assert (report.count("Right at try 1"), report.count("Guessed: ")) == (2, 2)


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
    page.get_by_role("combobox").first.select_option(label="Week 3")
    shows(page, "A rule for fake reviews was right on 4 of 5 reviews")
    expect(page.get_by_role("button", name="Pin to compare")).to_be_visible()
    expect(page.get_by_role("link", name="table")).to_have_count(0)
    page.get_by_role("combobox").first.select_option(label="Two versions of a page")
    shows(page, "The chance that B's true rate is higher is 93.2%")
    drag(page, page.get_by_role("slider", name="A's r"), page.get_by_role("figure", name="the gap"))

    page.goto(f"{classroom}#lessons?lesson=maximum-likelihood&x2_y=2")
    guess(page, "maximum-likelihood")
    page.get_by_role("link", name="Open this in: ML gap").click()
    expect(page.get_by_role("spinbutton", name="n(x2, y)")).to_have_value("2")
    drag(page, page.get_by_role("slider", name="n(x1, ¬y)"), page.locator(".cp-headline"))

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
    report = hand_in(page, "Zoë", tmp_path).read_text("utf-8")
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
