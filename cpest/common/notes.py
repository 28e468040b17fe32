"""Notes: the sentences that say how a result was reached, and the warnings among them."""

import inspect
import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Self

PACKAGE = str(Path(__file__).parents[1]) + os.sep


class CpestWarning(UserWarning):
    """A note that bears on the answer: something that cpest decided, or a doubt that remains.

    Examples
    --------
    >>> issubclass(CpestWarning, UserWarning)
    True
    """


class Note(str):
    """A sentence for the user, with a kind by which code can tell it from others.

    Attributes
    ----------
    kind : str
        What the note is about, such as "recount".
    option : tuple or None
        The name and value of an option that would act on the note or undo it, such as `("groups", "patient")`.
    warns : bool
        Whether it bears on the answer. It then stands beside the answer, and Python raises it as a `CpestWarning`.
    """

    kind: str
    option: tuple[str, str] | None
    warns: bool

    def __new__(cls, text: str, kind: str = "", option: tuple[str, str] | None = None, warns: bool = False) -> Self:
        """Make a note, which is also its text."""
        note = super().__new__(cls, text)
        note.kind, note.option, note.warns = kind, option, warns
        return note

    @classmethod
    def of(cls, text: str) -> "Note":
        """A note as it is, or a plain sentence as a note."""
        return text if isinstance(text, Note) else Note(text)

    def after(self, words: str) -> "Note":
        """The same note, with some words before it."""
        return Note(words + self, self.kind, self.option, self.warns)


def of_kind(notes: Iterable[str], kind: str) -> list[Note]:
    """The notes of one kind, in order."""
    return [note for note in notes if isinstance(note, Note) and note.kind == kind]


def warnings_in(notes: Iterable[str]) -> list[Note]:
    """The notes that bear on the answer, in order and each once."""
    return list(dict.fromkeys(note for note in notes if isinstance(note, Note) and note.warns))


def warn(notes: Iterable[str]) -> None:
    """Raise the notes that bear on the answer as warnings, at the line that called cpest."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_code.co_filename.startswith(PACKAGE):
        frame, level = frame.f_back, level + 1
    for note in warnings_in(notes):
        warnings.warn(str(note), CpestWarning, stacklevel=level)
