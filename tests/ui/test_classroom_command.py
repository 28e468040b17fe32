"""`cpest classroom`."""

import pytest
from click.testing import CliRunner

from cpest.cli import commands
from cpest.ui.lessons.content import LESSONS


def classroom(*arguments):
    return CliRunner().invoke(commands, ["classroom", *map(str, arguments)])


def test_it_writes_every_lesson_into_at_most_6_mb_and_keeps_a_title_as_text(tmp_path):
    file = tmp_path / "class.html"
    result = classroom(file, "--scenario", "</script><b>Week 2", "http://localhost:8501/?r=7&n=9")
    assert (result.exit_code, result.stdout) == (0, "")
    assert file.stat().st_size <= 6_000_000
    text = file.read_text("utf-8")
    assert all(lesson.title in text for lesson in LESSONS.values())
    assert "Week 2" in text
    assert "<b>Week 2" not in text


def test_a_teacher_chooses_lessons_and_gets_their_answer_key(tmp_path):
    file, key = tmp_path / "class.html", tmp_path / "key.html"
    assert classroom(file, "--lesson", "m", "--lesson", "base-rate", "--key", key).exit_code == 0
    for text in (file.read_text("utf-8"), key.read_text("utf-8")):
        assert [address for address, lesson in LESSONS.items() if lesson.title in text] == ["base-rate", "m"]
    for words in ("2. What m does", "Answer: 20 (right from 17 to 23)", "Answer: The rule with 10 examples", "9.18%"):
        assert words in text


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("rules.csv", [], "must end in .html"),
        ("class.html", ["--lesson", "nine"], "lesson = 'nine' is unknown; choose from 'base-rate'"),
        ("class.html", ["--key", "key.txt"], "must end in .html"),
        ("missing/class.html", [], "No such file or directory"),
        ("class.html", ["--scenario", "A", "r=10&n=9"], "The scenario 'A': r = 10 is greater than n = 9."),
        ("class.html", ["--scenario", "A", "r=1", "--scenario", "A", "r=2"], "Two scenarios have the title 'A'."),
        ("class.html", ["--scenario", "", "r=1"], "needs a title"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, name, options, message):
    result = classroom(tmp_path / name, *options)
    assert result.exit_code == 2
    assert message in result.stderr
    assert not list(tmp_path.iterdir())
