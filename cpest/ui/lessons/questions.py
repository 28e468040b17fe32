"""The questions of a lesson: its opening guess, and its exercises. questions.js asks and marks them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cpest.common.wording import number
from cpest.ui.lessons.formula import as_json

RIGHT = None
"""Marks the right option of a `ChoiceQuestion`."""


@dataclass(frozen=True)
class NumberQuestion:
    """A question that is answered with a number.

    Parameters
    ----------
    prompt
        The question.
    answer, tolerance
        A number within `tolerance` of `answer` is right.
    explanation
        What the student reads once the answer is known.
    hint
        What the student reads after a wrong try at an exercise.
    limits
        The least and the greatest number that makes sense.
    unit
        It follows each number, as "%" does.
    called
        What the answer is called. One that hangs on a choice of prior is not "the answer".
    """

    prompt: str
    answer: float
    tolerance: float
    explanation: str
    hint: str = ""
    limits: tuple[float, float] = (0, 1)
    unit: str = ""
    called: str = "the answer"

    @property
    def right_answer(self) -> str:
        """The answer as the student is shown it."""
        return number(self.answer, 3) + self.unit

    def value(self, given: str) -> float:
        """Read an answer as a hand-in has it, or raise `ValueError` if the page would have refused it."""
        value = float(given.removesuffix(self.unit))
        if not self.limits[0] <= value <= self.limits[1]:
            raise ValueError(given)
        return value

    def is_right(self, given: str) -> bool:
        """Mark an answer, or raise `ValueError` if it is none."""
        return bool(abs(self.value(given) - self.answer) <= self.tolerance + 1e-9)

    def spec(self) -> dict[str, Any]:
        """Describe the question for the browser."""
        return as_json(self) | {"rightAnswer": self.right_answer}


def percent_question(prompt: str, share: float, tolerance: float, explanation: str, hint: str = "") -> NumberQuestion:
    """Ask for a percentage. The answer and the tolerance are given as shares of 1."""
    return NumberQuestion(prompt, 100 * share, 100 * tolerance, explanation, hint, limits=(0, 100), unit="%")


@dataclass(frozen=True)
class ChoiceQuestion:
    """A question that is answered by choosing.

    Parameters
    ----------
    prompt
        The question.
    options
        Each wrong option with the reason why it is wrong, and one option with `RIGHT`.
    explanation
        What the student reads once the answer is known.
    """

    prompt: str
    options: Mapping[str, str | None]
    explanation: str

    @property
    def right_answer(self) -> str:
        """The right option."""
        return next(option for option, why_not in self.options.items() if why_not is RIGHT)

    def is_right(self, given: str) -> bool:
        """Mark an answer, or raise `ValueError` if it is none."""
        if given not in self.options:
            raise ValueError(given)
        return given == self.right_answer

    def spec(self) -> dict[str, Any]:
        """Describe the question for the browser. The options go as pairs, which keep their order there."""
        return as_json(self) | {"rightAnswer": self.right_answer, "options": list(self.options.items())}


Question = NumberQuestion | ChoiceQuestion
