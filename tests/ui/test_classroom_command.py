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


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("rules.csv", [], "must end in .html"),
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
