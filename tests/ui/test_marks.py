"""Students' files, from the release and from today's JavaScript, as a gradebook and as pictures."""

import io
import re
from html import unescape
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from cpest.cli import commands
from cpest.ui.lessons.content import LESSONS
from cpest.ui.lessons.questions import NumberQuestion
from cpest.ui.lessons.spec import player_spec
from cpest.ui.marks.gradebook import mark
from cpest.ui.marks.hand_in import Attempts
from cpest.ui.marks.slides import Slide, pictures_file, slides_of
from tests import javascript
from tests.conftest import STORED
from tests.pages import address, labelled, page, ran, said

WHOLE, BEGUN = ((STORED / f"answers-{name}-v2.txt").read_bytes() for name in ("whole", "begun"))
SAVE = """
    import { Answers } from "./lessons/answers.js";
    import { isRight } from "./lessons/marking.js";
    result = given.students.map(([name, lessons], student) => {
      Date.prototype.toISOString = () => `2027-01-02T10:00:0${student * given.seconds_apart}.000Z`;
      const answers = new Answers();
      answers.clear();
      for (const [address, [guesses, ...exercises]] of Object.entries(lessons)) {
        const lesson = given.course.lessons[address];
        guesses.forEach((guess) => answers.guess(address, lesson, guess));
        exercises.forEach((tries, place) => {
          const right = isRight(lesson.exercises[place], tries.at(-1));
          answers.record(address, null, place, (attempts) => Object.assign(attempts, { tries, right }));
        });
      }
      return answers.report(given.course.contents, name);
    });
"""
SMALL, LARGE = "The rule with 10 examples", "The rule with 200 examples"
CLASS = [
    ("Ana", {"base-rate": [["90%", "9%"], ["90%", "71%"]], "m": [["20"], ["0.7"], [SMALL]]}),
    ("=Bo <b>", {"base-rate": [["90%"], ["90%"]], "m": [["5"], ["0.9"], [LARGE, SMALL]]}),
    ("Cy", {"base-rate": [["10%"], ["20%"]]}),
]


def saved(students, seconds_apart=1):
    lessons = ["base-rate", "m"]
    given = {"course": player_spec(lessons, lessons, {}), "students": students, "seconds_apart": seconds_apart}
    texts = javascript.run(SAVE, given)
    return [(f"{place}.txt", text.encode()) for place, text in enumerate(texts)]


@pytest.fixture(scope="module")
def files():
    return saved(CLASS)


def words(html):
    return unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", html, flags=re.DOTALL))


def test_the_releases_files_are_marked_as_they_say_themselves():
    marks = mark([("zoe.txt", WHOLE), ("sam.txt", BEGUN)])
    assert marks.notes == []
    book = marks.gradebook().set_index("student")
    assert book.iloc[:, :4].to_numpy().tolist() == [[1, 2, 1, 21], [10, 14, 7, 21]]
    assert book.loc["Sam Lee", ["three-of-three", "draw", "m"]].tolist() == [0, 1, 1]
    assert book["noise"].isna().tolist() == [True, False]
    assert book.loc["Zoë O'Neil", "saved"] == "2026-12-29 02:19 UTC"


def test_the_pictures_count_first_answers_have_no_names_and_start_with_the_hardest_lesson(files):
    marks = mark(files)
    assert marks.notes == []
    first, second = slides_of(marks)
    assert "A good test for a rare disease  3 of 3 students went wrong" in words(first.html())
    assert "1 of 3 guessed well" in first.html()
    assert "The guesses were 10%, 90%, 90%. The answer is 9.18%." in first.html()
    assert "Wrong: 3 of 3. Commonest: “90%” (2). Right: “71.4%”." in first.html()
    assert "Nobody tried it." in first.html()
    assert "1 of 2 students went wrong" in second.html()
    assert f"Commonest: “{LARGE}” (1)." in second.html()
    assert not re.search(r"\b(Ana|Bo|Cy|txt)\b", words(pictures_file(marks).decode().partition("<body>")[2]))

    easy_start = mark(saved([("Di", {"base-rate": [["9%"]], "m": [["1"]]})]))
    assert [slide.address for slide in slides_of(easy_start)] == ["m", "base-rate"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_what_mail_and_editors_do_to_a_file_is_no_edit(files, encoding):
    for content in (files[0][1], WHOLE):
        text = "Dear teacher,\n\n" + content.decode().replace("\n", " \r\n")
        assert mark([("a.txt", text.encode(encoding))]).notes == []


@pytest.mark.parametrize(
    ("old", "new", "sign"),
    [
        (b"Tried: 1. Looked at the answer.", b"Tried: 1. Right at try 1.", "line 10 has a mark that does not fit"),
        (b"Tried: 1. Looked at the answer.", b"Tried: 17. Right at try 1.", "its totals do not match"),
        (b"Guessed: 320", b"Guessed: nan", "line 16 has an answer that the lesson would not take"),
        (b"What m does", b"What k does", "line 22 names an unknown lesson"),
        (b"30% are spam", b"40% are spam", "line 7 has a question that the lesson does not ask"),
    ],
)
def test_an_edited_file_of_the_release_is_named_and_kept_out_of_the_pictures(old, new, sign):
    marks = mark([("sam.txt", BEGUN.replace(old, new)), ("zoe.txt", WHOLE)])
    (note,) = marks.notes
    assert note.startswith(f"'sam.txt': It was edited: {sign}")
    assert marks.gradebook().note.str.contains("edited").tolist() == [True, False]
    assert {len(slide.students) for slide in slides_of(marks)} == {1}


@pytest.mark.parametrize(("old", "new"), [(b"of Ana", b"of Eve"), (b"Guessed: 20", b"Guessed: 21"), (b"Check: ", b"")])
def test_any_edit_of_todays_file_is_noticed(files, old, new):
    assert "It was edited" in mark([("a.txt", files[0][1].replace(old, new))]).notes[0]


def test_a_file_that_is_cut_off_anywhere_is_named(files):
    content = files[0][1]
    for end in range(0, len(content) - 2, 23):
        marks = mark([("a.txt", content[:end]), files[1]])
        assert "'a.txt'" in marks.notes[0]
        assert "=Bo <b>" in marks.gradebook().student.tolist()


def test_duplicates_are_left_out_and_namesakes_and_copies_are_named(files):
    earlier, namesake = saved([("ana", {"base-rate": [["90%"]]}), ("Cy", {"base-rate": [["50%"]]})])
    more = [("0 (1).txt", files[0][1]), ("earlier.txt", earlier[1]), ("other.txt", namesake[1])]
    copies = [("sam.txt", BEGUN), ("tom.txt", BEGUN.replace(b"Sam Lee", b"Tom"))]
    marks = mark([*more, *files, *copies])
    assert marks.gradebook().file.tolist() == ["1.txt", "0.txt", "2.txt", "other.txt", "sam.txt", "tom.txt"]
    notes = "\n".join(marks.notes)
    for name in ("0 (1).txt", "earlier.txt"):
        assert f"'{name}' is a duplicate, and is left out: all its answers are in '0.txt'" in notes
    assert "'2.txt': The same name, with other answers, is in 'other.txt'" in notes
    assert "'tom.txt': The same answers, saved at the same moment, are in 'sam.txt'" in notes


def test_an_edited_copy_gives_way_to_its_original(files):
    for old, new in ((b"Tried: 0.7.", b"Tried: 0.71."), (b"Right at try 2", b"Right at try 1")):
        marks = mark([("copy.txt", files[0][1].replace(old, new)), files[0]])
        assert marks.gradebook().file.tolist() == ["0.txt"]
        (note,) = marks.notes
        assert note.startswith("'copy.txt' is left out for '0.txt'. It was edited: ")


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize("seconds_apart", [0, 1])
def test_work_on_two_devices_makes_one_row(order, seconds_apart):
    phone = ("Zoe\u0308 Li", {"base-rate": [["90%"], ["71%"]], "m": [["20"]]})
    laptop = ("zoë  li", {"m": [["20"], ["0.7"], [SMALL]]})
    marks = mark(order(saved([phone, laptop], seconds_apart)))
    (row,) = marks.gradebook().to_dict("records")
    assert (row["base-rate"], row["m"], row["exercises"], row["file"]) == (1, 2, 4, "1.txt; 0.txt")
    assert "marked as one student's" in row["note"]
    assert [len(slide.students) for slide in slides_of(marks)] == [1, 1]


def test_files_that_were_pasted_into_one_all_count(files):
    marks = mark([("all.txt", b"".join([files[0][1], BEGUN, WHOLE, files[2][1]]))])
    assert marks.notes == []
    assert marks.gradebook().exercises_right.tolist() == [3, 0, 2, 14]


def test_the_command_marks_a_folder_and_names_the_strangers(files, tmp_path):
    for name, content in [*files, ("essay.pdf", b"%PDF-1.4"), ("all.zip", b"PK\3\4"), ("empty.txt", b"")]:
        (tmp_path / name).write_bytes(content)
    pictures = tmp_path / "class.html"
    result = CliRunner().invoke(commands, ["marks", str(tmp_path), "gone.txt", "--pictures", str(pictures)])
    book = pd.read_csv(io.BytesIO(result.stdout_bytes))
    assert book[["student", "exercises_right"]].to_numpy().tolist() == [["'=Bo <b>", 1], ["Ana", 3], ["Cy", 0]]
    for name in ("essay.pdf' is not a file of saved answers", "Unpack it", "empty.txt", "'gone.txt' cannot be read"):
        assert name in result.stderr
    assert pictures.read_text("utf-8").count("<section") == 2

    result = CliRunner().invoke(commands, ["marks", str(tmp_path / "essay.pdf")])
    assert (result.exit_code, result.stdout) == (2, "")


def test_the_page_adds_to_the_files_that_it_has(files):
    app = page("lessons", "view=marks")
    for batch in ([("notes.txt", b"<img src=x>")], files[:1], files[1:]):
        app.query_params["view"] = "marks"
        ran(app.get("file_uploader")[0].set_value([(name, content, "text/plain") for name, content in batch]))
    assert "3 students, from 4 files" in said(app)
    assert "'notes.txt' is not a file of saved answers" in said(app)
    assert "Drop all their files here" in said(ran(labelled(app.button, "Remove all files").click()))


def test_one_file_can_be_removed_and_a_reload_says_what_it_lost(files):
    app = page("lessons", "view=marks")
    app.query_params["view"] = "marks"
    ran(app.get("file_uploader")[0].set_value([(name, content, "text/plain") for name, content in files]))
    assert "a reload" in said(app)
    ran(labelled(app.selectbox, "Remove one file").select(1))
    assert "2 students, from 2 files" in said(app)
    assert app.dataframe[0].value.student.tolist() == ["Ana", "Cy"]
    reloaded = page("lessons", urlencode(address(app)))
    assert "The 2 files that were here are gone" in said(reloaded)
    assert "gone" not in said(ran(labelled(app.button, "Remove all files").click()))


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_bars_inside_the_band_are_exactly_the_right_guesses(lesson):
    guess, *exercises = LESSONS[lesson].build().questions
    if not isinstance(guess, NumberQuestion):
        return
    near = guess.answer + guess.tolerance * np.array([-1.02, -1, -0.9, 0, 0.9, 1, 1.02])
    for value in np.clip([*near, *guess.limits], *guess.limits):
        html = Slide(lesson, [[Attempts((str(value),)), *[Attempts()] * len(exercises)]]).html()
        bar, band = (re.search(f'{part}" style="--at: ([\\d.]+); --size: ([\\d.]+)', html) for part in ("bar", "band"))
        start, end = float(band[1]), float(band[1]) + float(band[2])
        assert (start < float(bar[1]) < end) == guess.is_right(str(value)), value
        assert float(bar[1]) == pytest.approx(value / guess.limits[1], abs=0.04)
