"""Settings and files belong to their source: the rule table, network or data set that a page is working on.

A page names its source on each run, and says which of the settings in its address are the source's own. When the
source changes, those are put away with it, and the new source's are brought out. The settings of a link that was made
for an uploaded file wait until that file is uploaded again.
"""

from dataclasses import dataclass, field

import streamlit as st

from cpest.common.errors import quoted
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.files import File

FILE = "file"  # The setting in which a link names its uploaded file.
NO_FILE = ""  # The identity of a source whose file has not been uploaded yet.
MOST_SOURCES = 10  # Older ones are dropped with their files, which bounds a visitor's memory.


def identity_of(key: str | File | None) -> str:
    """The text that a source's settings are kept under."""
    if isinstance(key, File):
        return key.identity
    return key or NO_FILE


class Source(Controls):
    """One source's files, and those of its settings that do not stand in the address, such as how to read it."""

    def __init__(self, page: str, key: str | File | None) -> None:
        super().__init__(f"{page}:{identity_of(key)}")
        self._page = page

    def upload(self, slot: str, label: str, help: str | None = None) -> File | None:
        """An uploader for a file of this source. While it is empty, it offers the file that another source has."""
        file = super().upload(slot, label, help)
        if file is None:
            for identity in reversed(history_of(self._page).settings):
                earlier = Source(self._page, identity).files.get(slot)
                if earlier is not None:
                    self._file_button(slot, f"Used earlier: {earlier.name}", "Use here", earlier)
                    break
        return file

    def drop(self) -> None:
        """Remove this source's settings and files from the session."""
        for kind in ("saved", "notes", "files", "renewals"):
            st.session_state.pop(f"{kind}:{self.scope}", None)


@dataclass
class History:
    """The sources that a visitor has had on one page."""

    page: str
    current: str | None = None  # None until the page names a source, and again when a link is followed.
    settings: dict[str, dict[str, str]] = field(default_factory=dict)  # By identity, the latest source last.
    waiting: dict[str, str] = field(default_factory=dict)  # A link's settings, while its file is missing.
    own: tuple[str, ...] = ()

    def owns(self, name: str) -> bool:
        """Whether a setting is the source's. An entry of `own` that ends in a full stop is a prefix."""
        prefixes = tuple(entry for entry in self.own if entry.endswith("."))
        return name == FILE or name in self.own or name.startswith(prefixes)

    def put_away(self, saved: dict[str, str]) -> None:
        """Note the current source's settings, as the address has them."""
        if self.current is not None:
            self.settings.pop(self.current, None)
            self.settings[self.current] = {name: text for name, text in saved.items() if self.owns(name)}
        if len(self.settings) > MOST_SOURCES:
            oldest = next(iter(self.settings))
            del self.settings[oldest]
            Source(self.page, oldest).drop()

    def follow_link(self, key: str | File | None, saved: dict[str, str]) -> None:
        """Give a link's settings to this source, or set them aside if they are meant for a file that is not here."""
        name = key.name if isinstance(key, File) else None
        self.current = identity_of(key)
        if key is None or saved.get(FILE, name) != name:
            self.waiting = self._take_out(saved)

    def switch(self, key: str | File | None, saved: dict[str, str]) -> list[str]:
        """Swap the current source's settings for those of another. Returns what the visitor should be told."""
        self.put_away(saved)
        leaving = self._take_out(saved)
        saved.update(self.settings.get(identity_of(key), {}))
        notes = []
        if isinstance(key, File):
            if self.current == NO_FILE:  # What was typed before the upload was meant for it.
                saved.update(leaving)
                self.settings[NO_FILE] = {}
            wanted = self.waiting.get(FILE, key.name)
            if wanted == key.name:
                saved.update(self.waiting)
            else:
                notes.append(f"The link's settings were for {quoted(wanted)}, so {quoted(key.name)} starts afresh.")
        if key is not None:
            self.waiting = {}
        self.current = identity_of(key)
        return notes

    def _take_out(self, saved: dict[str, str]) -> dict[str, str]:
        return {name: saved.pop(name) for name in list(saved) if self.owns(name)}


def history_of(page: str) -> History:
    """The visitor's sources on a page."""
    history: History = st.session_state.setdefault(f"history:{page}", History(page))
    return history
