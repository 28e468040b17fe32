"""Writing the classroom file, and the answer key to its lessons."""

from collections.abc import Collection

from cpest.common.parameters import one_of
from cpest.common.wording import number
from cpest.ui.explorer.spec import Scenarios, explorer_spec
from cpest.ui.lessons.content import LESSONS
from cpest.ui.lessons.questions import NumberQuestion, Question
from cpest.ui.lessons.spec import player_spec
from cpest.ui.live.offline import offline_file
from cpest.ui.ml_gap.spec import one_data_set_spec
from cpest.ui.shell.blocks import Blocks, Heading, Notice, Text
from cpest.ui.shell.handout import handout


def in_order(lessons: Collection[str]) -> list[str]:
    """Check the addresses of some lessons, and put them in the order of the course. None means all."""
    for address in lessons:
        one_of("lesson", address, LESSONS)
    return [address for address in LESSONS if address in lessons or not lessons]


def classroom_file(scenarios: Scenarios = (), lessons: Collection[str] = ()) -> bytes:
    """Write the live Explorer, ML gap and lessons as one HTML file, which needs no Python and makes no request.

    Parameters
    ----------
    scenarios
        A teacher's own, which the Explorer lists after its stories.
    lessons
        The addresses of those to include. By default, all.

    Returns
    -------
    bytes
        The file, in UTF-8.
    """
    chosen = in_order(lessons)
    spec = {
        "explorer": explorer_spec(scenarios),
        "ml-gap": one_data_set_spec(),
        "lessons": player_spec(chosen, chosen, {"explorer": "#explorer", "ml_gap": "#ml-gap"}),
    }
    return offline_file("Classroom", "classroom/classroom.js", spec)


def answer_key(lessons: Collection[str] = ()) -> bytes:
    """Write each question with its answer as an HTML file to print, numbered as in the classroom file."""
    blocks: Blocks = []
    for place, address in enumerate(in_order(lessons), 1):
        blocks.append(Heading(f"{place}. {LESSONS[address].title}"))
        for index, question in enumerate(LESSONS[address].build().questions):
            label = f"Exercise {index}" if index else "Guess"
            blocks += [Text(f"{label}: {question.prompt}"), Notice(f"{_answer(question)}\n{question.explanation}")]
    return handout("Answer key", blocks, [], "/lessons", "")


def _answer(question: Question) -> str:
    if not isinstance(question, NumberQuestion) or question.tolerance == 0:
        return f"Answer: {question.right_answer}"
    low = max(question.answer - question.tolerance, question.limits[0])
    high = min(question.answer + question.tolerance, question.limits[1])
    return f"Answer: {question.right_answer} (right from {number(low)} to {number(high)}{question.unit})"
