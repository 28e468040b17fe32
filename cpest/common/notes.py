"""Notes: the sentences that say how a result was reached."""

from collections.abc import Iterable
from typing import Self


class Note(str):
    """A sentence for the user, with a kind by which code can tell it from others.

    Attributes
    ----------
    kind : str
        What the note is about, such as "recount".
    option : tuple or None
        The name and value of an option that would act on the note, such as `("groups", "patient")`.
    """

    kind: str
    option: tuple[str, str] | None

    def __new__(cls, text: str, kind: str = "", option: tuple[str, str] | None = None) -> Self:
        """Make a note, which is also its text."""
        note = super().__new__(cls, text)
        note.kind, note.option = kind, option
        return note


def of_kind(notes: Iterable[str], kind: str) -> list[Note]:
    """The notes of one kind, in order."""
    return [note for note in notes if isinstance(note, Note) and note.kind == kind]
