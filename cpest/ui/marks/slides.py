"""A picture of each lesson for a projector: the class's guesses, and its commonest wrong answers. It has no names."""

from collections import Counter
from dataclasses import dataclass
from html import escape
from pathlib import Path

from cpest.common.errors import counted
from cpest.common.wording import number
from cpest.ui.lessons.content import LESSONS
from cpest.ui.lessons.questions import ChoiceQuestion, NumberQuestion, Question
from cpest.ui.marks.gradebook import Marks
from cpest.ui.marks.hand_in import Attempts
from cpest.ui.shell.handout import handout

STYLE = Path(__file__).with_name("slides.css").read_text("utf-8")
BINS = 20  # About this many span the range of a guess.
MOST_TIED = 3


@dataclass(frozen=True)
class Slide:
    """One lesson, with the attempts of each student who started it. Only first answers count."""

    address: str
    students: list[list[Attempts]]

    @property
    def wrong_answers(self) -> list[int]:
        """The number of each student's wrong answers, for the students who have any."""
        counts = [sum(attempts.right[:1] == (False,) for attempts in student) for student in self.students]
        return [count for count in counts if count]

    def first_answers(self, place: int) -> list[str]:
        """List the first answers to a question. The guess is at place 0."""
        return [student[place].tries[0] for student in self.students if student[place].tries]

    def html(self) -> str:
        """Draw the slide. Its sizes follow its width, so that it fills any screen."""
        lesson, guesses = LESSONS[self.address].build(), self.first_answers(0)
        if isinstance(lesson.guess, NumberQuestion):
            picture = _histogram(lesson.guess, guesses)
        else:
            picture = _bars(lesson.guess, guesses)
        right = sum(map(lesson.guess.is_right, guesses))
        exercises = "".join(
            f"<li>{escape(question.prompt)} <b>{escape(commonest_wrong(question, self.first_answers(place)))}</b></li>"
            for place, question in enumerate(lesson.exercises, 1)
        )
        went_wrong = f"{len(self.wrong_answers)} of {counted(len(self.students), 'student')} went wrong somewhere"
        return (
            f'<section class="cp-slide"><style>{STYLE}</style><div>'
            f"<h2>{escape(LESSONS[self.address].title)} <small>{went_wrong}</small></h2>"
            f"<p>{escape(lesson.guess.prompt)} <b>{right} of {len(guesses)} guessed well.</b></p>"
            f"{picture}<ol>{exercises}</ol></div></section>"
        )


def slides_of(marks: Marks) -> list[Slide]:
    """Make a slide for each lesson that was started. That in which the most students went wrong comes first."""
    unedited = [hand_in.lessons for hand_in in marks.hand_ins if not hand_in.edits]
    slides = [Slide(address, [work[address] for work in unedited if work.get(address)]) for address in LESSONS]
    started = [slide for slide in slides if slide.students]
    return sorted(started, key=lambda slide: (len(slide.wrong_answers), sum(slide.wrong_answers)), reverse=True)


def pictures_file(marks: Marks) -> bytes:
    """Write the slides as one HTML file, which prints a lesson to a page."""
    return handout("What the class answered", list(slides_of(marks)), [], "/lessons?view=marks", "")


def commonest_wrong(question: Question, answers: list[str]) -> str:
    """Say how many answers to an exercise were wrong, and which was the commonest."""
    wrong = Counter(answer for answer in answers if not question.is_right(answer))
    if not wrong:
        return f"Right at once: all {len(answers)}." if answers else "Nobody tried it."
    most = max(wrong.values())
    tied = sorted(f"“{answer}”" for answer, count in wrong.items() if count == most)
    if len(tied) > MOST_TIED:
        commonest = f"No wrong answer came more than {'once' if most == 1 else f'{most} times'}."
    else:
        commonest = f"Commonest: {', '.join(tied)} ({most}{' each' if len(tied) > 1 else ''})."
    return f"Wrong: {wrong.total()} of {len(answers)}. {commonest} Right: “{question.right_answer}”."


def _histogram(question: NumberQuestion, guesses: list[str]) -> str:
    low, high = question.limits

    def share(value: float) -> float:
        return min(max((value - low) / (high - low), 0), 1)

    start, end = share(question.answer - question.tolerance), share(question.answer + question.tolerance)

    def bin_of(guess: str) -> tuple[float, float]:
        """The middle and the width of a guess's bin. No bin crosses an edge of the band."""
        value = question.value(guess)
        if question.is_right(guess):
            left, right = start, end
        elif value < question.answer:
            left, right = 0, start
        else:
            left, right = end, 1
        bins = max(round(BINS * (right - left)), 1)
        width = (right - left) / bins
        return left + width * (sum(share(value) >= left + width * edge for edge in range(1, bins)) + 0.5), width

    counts = Counter(map(bin_of, guesses))
    parts = []
    for (middle, width), count in sorted(counts.items()):
        look = f"--at: {middle:.4f}; --size: {count / max(counts.values()):.3f}; --width: {width:.4f}"
        parts.append(f'<span class="cp-bar" style="{look}">{count}</span>')
    for at in (0, 0.25, 0.5, 0.75, 1):
        tick = number(low + at * (high - low)) + question.unit
        parts.append(f'<span class="cp-tick" style="--at: {at}">{tick}</span>')
    band = f'<span class="cp-band" style="--at: {start:.3f}; --size: {end - start:.3f}"></span>'
    label = f"<b>{question.called.capitalize()}: {question.right_answer} <small>shaded: close enough</small></b>"
    answer = f'<span class="cp-truth" style="--at: {share(question.answer):.3f}">{label}</span>'
    stated = f"{question.called.capitalize()} is {question.right_answer}."
    name = f"The guesses were {', '.join(sorted(guesses, key=question.value))}. {stated}"
    return f'<div class="cp-guesses" role="img" aria-label="{escape(name)}">{band}{"".join(parts)}{answer}</div>'


def _bars(question: ChoiceQuestion, guesses: list[str]) -> str:
    rows = []
    for option in question.options:
        count, is_right = guesses.count(option), question.is_right(option)
        label = f"<b>✓ {escape(option)}</b>" if is_right else escape(option)
        look = f'class="{"cp-chosen-right" if is_right else ""}" style="--size: {count / max(len(guesses), 1):.3f}"'
        rows.append(f"<span>{label}</span><span {look}>{count}</span>")
    return f'<div class="cp-chosen">{"".join(rows)}</div>'
