"""What a lesson is, and how it is entered in a chapter."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from cpest.ui.lessons.formula import as_json
from cpest.ui.lessons.questions import Question
from cpest.ui.lessons.stage import Ahead, Control, View


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """A lesson, in the order in which a student meets its parts.

    Parameters
    ----------
    guess
        The opening question. Nothing else shows until the student has answered it.
    task
        Something to try with the controls.
    controls
        Their values stand in the address.
    ahead
        Results that are computed in Python, if the view needs any.
    view
        The chart and the sentences: a template, or `ahead` itself if its function returns whole views.
    exercises
        Two or three questions, which are marked at once.
    """

    guess: Question
    task: str
    controls: Sequence[Control]
    ahead: Ahead | None = None
    view: View | Ahead
    exercises: Sequence[Question]

    @property
    def questions(self) -> list[Question]:
        """The guess, and then the exercises."""
        return [self.guess, *self.exercises]

    def spec(self) -> dict[str, Any]:
        """Describe the lesson for player.js."""
        return {
            "guess": self.guess.spec(),
            "task": self.task,
            "controls": [control.spec() for control in self.controls],
            "ahead": None if self.ahead is None else self.ahead.spec(),
            "view": as_json(self.view),
            "exercises": [exercise.spec() for exercise in self.exercises],
        }


Builder = Callable[[], Lesson]


@dataclass(frozen=True)
class Entry:
    """A lesson's place in the course. The lesson itself is built only when it is needed."""

    chapter: str
    title: str
    build: Builder


@dataclass(frozen=True)
class Chapter:
    """A run of lessons under one heading."""

    title: str
    entries: dict[str, Entry] = field(default_factory=dict)

    def lesson(self, address: str, title: str) -> Callable[[Builder], Builder]:
        """Decorate a function that builds a lesson, to add it to the chapter at `?lesson=address`."""

        def add(build: Builder) -> Builder:
            self.entries[address] = Entry(self.title, title, cache(build))
            return build

        return add
