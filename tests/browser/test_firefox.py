"""The classroom file in Firefox, from disk. Playwright cannot drive Debian's build, so Mozilla's Marionette does."""

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from benchmarks.browser import free_port, is_listening
from cpest.ui.classroom.file import classroom_file
from cpest.ui.lessons.content import LESSONS
from cpest.ui.marks.gradebook import mark
from tests.conftest import PATIENCE, program, until

PICTURE = """
    const pictures = [...document.querySelectorAll(".cp-plot .scatterlayer:has(.trace), .cp-crowd")];
    return pictures.map((one) => one.innerHTML).join();
"""
SHOWN = ".cp-explorer-controls .cp-slider:not([hidden], [hidden] *)"
WATCH = """
    window.faults = [];
    addEventListener("error", (event) => faults.push(event.message));
    addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
"""


class Firefox(Marionette):
    def raise_for_port(self, *arguments, **options):
        """Wait for the port first, since Marionette leaves a socket open for each try that fails."""
        until(lambda: is_listening(self.port))
        super().raise_for_port(*arguments, **options)


class Student:
    def __init__(self, browser):
        self.browser = browser

    def until(self, condition):
        return Wait(self.browser, timeout=PATIENCE).until(lambda _: condition())

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def first(self, selector):
        return self.until(lambda: self.all(selector))[0]

    def press(self, text):
        self.browser.find_element(By.XPATH, f"//*[self::button or self::a or self::summary][.='{text}']").click()

    def sees(self, text):
        self.until(lambda: text in self.first("main").text)

    def picture(self):
        return self.until(lambda: self.browser.execute_script(PICTURE))

    def drag(self, slider):
        """Drag a slider, and see the picture follow before it is let go."""
        before = self.picture()
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", [slider])
        mouse = self.browser.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        low, value, high = (float(slider.get_property(name)) for name in ("min", "value", "max"))
        away = 30 if value < (low + high) / 2 else -30
        mouse.pointer_move(0, 0, origin=slider).pointer_down().pointer_move(away, 0, origin=slider).perform()
        self.until(lambda: self.picture() != before)
        self.browser.actions.release()

    def answer(self, form, question):
        if hasattr(question, "options"):
            form.find_elements(By.CSS_SELECTOR, "input")[list(question.options).index(question.right_answer)].click()
        else:
            form.find_element(By.CSS_SELECTOR, "input").send_keys(question.right_answer.replace(".", ","))
        form.find_element(By.CSS_SELECTOR, "button").click()


@pytest.fixture
def student(tmp_path):
    (tmp_path / "class.html").write_bytes(classroom_file([("Week 2", "r=2&n=11")]))
    downloads = {"browser.download.dir": str(tmp_path), "browser.download.folderList": 2}
    browser = Firefox(
        port=free_port(),
        bin=program("firefox-esr", "firefox"),
        headless=True,
        prefs=downloads | {"network.dns.disabled": True},
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "firefox.log"),
    )
    try:
        browser.start_session()
        browser.set_window_rect(width=1280, height=900)
        browser.navigate((tmp_path / "class.html").as_uri())
        yield Student(browser)
    finally:
        browser.cleanup()


def test_a_student_does_the_whole_file_and_hands_in(student, tmp_path):
    student.browser.execute_script(WATCH, sandbox=None)
    student.sees("A spam rule was right on 18 of 20")
    for slider in student.all(f"{SHOWN} [type=range]"):
        student.drag(slider)
    student.first("option[value=versions]").click()
    student.sees("The chance that B's true rate is higher is 93.2%")
    student.until(lambda: student.all(".cp-comparison .trace"))
    student.drag(student.first(".cp-side-a [type=range]"))
    student.first("option[value=own-1]").click()
    student.sees("right on 2 of 11")
    box = student.all(f"{SHOWN} [type=text]")[2]
    box.send_keys(3 * Keys.BACK_SPACE + "0,55" + Keys.ENTER)
    assert "prior=0.55" in student.browser.execute_script("return location.hash"), box.get_property("value")
    student.browser.go_back()
    student.until(lambda: box.get_property("value") == "0.3")

    student.press("ML gap")
    student.sees("0.9792")
    student.drag(student.all("[type=range]")[2])

    student.press("Lessons")
    for place, entry in enumerate(LESSONS.values()):
        if place:
            student.press("Next lesson")
        student.answer(student.first(".cp-guess"), entry.build().guess)
        student.sees("Well guessed")
        student.picture()
        for slider in student.all("[type=range]")[:1]:
            student.drag(slider)
        for form, question in zip(student.all(".cp-exercises form"), entry.build().exercises, strict=True):
            student.answer(form, question)
    assert student.browser.execute_script("return window.faults", sandbox=None) == []

    student.browser.refresh()
    student.first(".cp-hand-in summary").click()
    student.first(".cp-hand-in input").send_keys("Zoë", Keys.ENTER)
    file = tmp_path / "cpest-answers-Zoë.txt"
    student.until(lambda: file.exists() and b"Check: " in file.read_bytes())
    marks = mark([(file.name, file.read_bytes())])
    (row,) = marks.gradebook().itertuples()
    assert (marks.notes, row.student, row.lessons_done, row.right_at_first_try) == (
        [],
        "Zoë",
        len(LESSONS),
        row.exercises,
    )
