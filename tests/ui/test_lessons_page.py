"""The pages without a browser."""

import pytest

from cpest.ui.lessons.content import LESSONS


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_holds_at_both_ends_of_its_controls(name):
    lesson = LESSONS[name]
    ends = [lesson.show(*((each.slider or (each.low, each.high))[end] for each in lesson.controls)) for end in (0, 1)]
    first, second = (" ".join(block.html() for block in shown.explanation) for shown in ends)
    assert first != second
    assert "nan" not in first + second
