"""A visitor's work on one page: its settings, which are its address, and the files that they name.

A file's slot is a setting too. `file=a.csv` names the file, and `file.missing=-99` is one of its reading options.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import streamlit as st

from cpest.common.errors import InputError
from cpest.ui.shell.files import File

FILE = "file"  # The slot of a page's main file.
OWN = ""  # The side of the visitor's own work, on a page whose address tells it by naming a main file.


class Slot(NamedTuple):
    """A place for a file. Its name is "file", or ends in "_file".

    A table is also offered on the other pages. One that is `like` another slot's is read with that one's options,
    wherever it has none of its own.
    """

    name: str
    label: str
    help: str | None = None
    is_table: bool = False
    like: "Slot | None" = None

    @property
    def prefix(self) -> str:
        """What the names of its reading options start with."""
        return f"{self.name}."


def among(name: str, names: Collection[str]) -> bool:
    """Whether a setting is one of `names`, of which any that ends in a full stop is a prefix."""
    return name in names or name.startswith(tuple(prefix for prefix in names if prefix.endswith(".")))


def under(settings: Mapping[str, str], prefix: str) -> dict[str, str]:
    """The settings whose names start with the prefix, by the rest of their names."""
    return {name.removeprefix(prefix): text for name, text in settings.items() if name.startswith(prefix)}


class Description(NamedTuple):
    """How a setting is named in a handout or a folded panel's title. `words` turns its text into the screen's."""

    label: str
    default: str | None = None
    words: Callable[[str], str] = str


@dataclass
class Candidate:
    """A new file that has not been read yet, or that was refused."""

    file: File
    options: dict[str, str] | None = None  # Its reading options. None until it takes those of the file before it.
    refusal: InputError | None = None
    tried_with: object = None  # The files and options under which it was refused.


@dataclass
class Work:
    """A page's sides, which are its examples and the visitor's own work. Each has its own settings and files."""

    settings: dict[str, str] = field(default_factory=dict)  # Those of the side that is shown.
    aside: dict[str, dict[str, str]] = field(default_factory=dict)  # Each side's settings, as it was left.
    files: dict[str, dict[str, File]] = field(default_factory=dict)  # By side, and then by slot.
    candidates: dict[str, Candidate] = field(default_factory=dict)  # By slot.
    notes: list[str] = field(default_factory=list)
    descriptions: dict[str, Description] = field(default_factory=dict)  # Of each setting that has been read.
    side: str = OWN
    is_side_known: bool = False  # False from when an address is followed until the page has seen which side it names.
    first_example: str = ""
    own_sides: Collection[str] = (OWN,)
    keep: Collection[str] = ()  # The settings that go along to an example, and into fresh own work.
    carry: Collection[str] = ()  # Further ones that go into fresh own work.

    def copy(self) -> Self:
        """A copy on which a new file can be tried."""
        return replace(self, settings=dict(self.settings), aside=dict(self.aside), files=dict(self.files), notes=[])

    def take(self, tried: Self, slots: Collection[str]) -> None:
        """Become the copy on which the new files of these slots were read."""
        self.follow(tried.settings)
        self.aside, self.files, self.side = tried.aside, tried.files, tried.side
        self.notes += tried.notes
        for slot in slots:
            del self.candidates[slot]

    def label(self, name: str) -> str:
        """A setting's label on the screen, if it has had one."""
        return self.descriptions[name].label if name in self.descriptions else name

    def file(self, slot: str) -> File | None:
        """The file that the settings name, if it is here."""
        file = self.files.get(self.side, {}).get(slot)
        return file if file and file.name == self.settings.get(slot) else None

    def hold(self, slot: str, file: File | None) -> None:
        """Put a file in use, or remove the one in use. Its reading options stay for the next."""
        files = {name: held for name, held in self.files.get(self.side, {}).items() if name != slot}
        self.settings.pop(slot, None)
        if file:
            files[slot], self.settings[slot] = file, file.name
        self.files[self.side] = files

    def follow(self, settings: Mapping[str, str]) -> None:
        """Put this side's settings aside, and take others. They change in place, since callbacks hold on to them."""
        if self.is_side_known:
            self.aside[self.side] = dict(self.settings)
        self.settings.clear()
        self.settings.update(settings)

    def switch(self, side: str) -> None:
        """Put this side away and bring out another. Own work that has a file comes back whole."""
        if side == self.side:
            return
        settings = self.aside.get(side, {})
        if side not in self.own_sides or FILE not in settings:
            going = [*self.keep, *self.carry] if side in self.own_sides else self.keep
            staying = {name: text for name, text in settings.items() if not among(name, self.keep)}
            settings = {name: text for name, text in self.settings.items() if among(name, going)} | staying
        self.follow(settings)
        self.side = side


def works() -> dict[str, Work]:
    """The visitor's work, by page."""
    by_page: dict[str, Work] = st.session_state.setdefault("work", {})
    return by_page
