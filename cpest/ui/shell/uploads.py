"""Uploaders. A new file is tried on a copy of the visitor's work, and replaces the one in use only if it is read."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import Any

import streamlit as st

from cpest.common.errors import InputError
from cpest.ui.shell import columns, draw, internals
from cpest.ui.shell.blocks import Text, literal
from cpest.ui.shell.files import File
from cpest.ui.shell.page import Page
from cpest.ui.shell.work import FILE, OWN, Candidate, Slot, under, works

NewFiles = dict[Slot, Candidate]
QUESTIONS = ("target", "class_order", "feature_names")  # Remedies of files that fit each other, once the user has said.


def uploader(page: Page, slot: Slot) -> None:
    """Draw a slot's uploader, the name of its file, and while it is empty the tables that the visitor has elsewhere."""
    work, counter = page.work, page.key("uploads", slot.name)
    key = f"{counter}:{st.session_state.get(counter, 0)}"

    def uploaded() -> None:
        upload: Any = st.session_state.get(key)
        if hasattr(upload, "getvalue"):  # The browser may report it once more, after it has been released.
            propose(page, slot, File(upload.name, upload.getvalue(), is_table=slot.is_table))
            st.session_state[counter] = st.session_state.get(counter, 0) + 1  # An empty uploader takes its place.
            internals.release_upload(upload.file_id)

    with st.container():
        if st.file_uploader(slot.label, key=key, on_change=uploaded, help=slot.help):
            uploaded()  # The next click stopped the run before it came to the callback.
            st.rerun()
        if slot.name in work.candidates:
            name = work.candidates[slot.name].file.name
            _line(page, slot, f"Not read: {name}", "Discard", lambda: work.candidates.pop(slot.name, None))
        if slot.name in page.saved:
            state = "In use" if work.file(slot.name) else "Needed"
            _line(page, slot, f"{state}: {page.saved[slot.name]}", "Remove", lambda: _remove(page, slot))
        if not work.file(slot.name) and slot.name not in work.candidates:
            for file, options in _offered(page, slot).items():
                label, arguments = f"Use {literal(file.name)}", (page, slot, file, options)
                st.button(label, page.key("use", slot.name, file.identity), on_click=propose, args=arguments)


def propose(page: Page, slot: Slot, file: File, options: dict[str, str] | None = None) -> None:
    """Have a file tried in a slot. Call this in a widget's callback."""
    page.work.candidates.pop(slot.name, None)  # The newest stands last.
    page.work.candidates[slot.name] = Candidate(file, options)


def _line(page: Page, slot: Slot, text: str, label: str, act: Callable[[], Any]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        draw.blocks([Text(text, "file")])
        st.button(label, key=page.key(label, slot.name), on_click=act, type="tertiary")


def _remove(page: Page, slot: Slot) -> None:
    page.work.hold(slot.name, None)
    if slot.name == FILE and page.work.side == OWN and page.work.first_example:
        page.work.switch(page.work.first_example)


def _offered(page: Page, slot: Slot) -> dict[File, dict[str, str] | None]:
    """The files that could fill a slot, each with the options that it is read with."""
    offered: dict[File, dict[str, str] | None] = {}
    for work in works().values():
        for side, files in work.files.items():
            settings = work.settings if side == work.side else work.aside.get(side, {})
            for name, file in files.items():
                is_here = work is page.work and side == work.side
                if is_here and name == slot.name:  # The Back button has left it unused.
                    offered[file] = None
                elif slot.is_table and file.is_table and not is_here:
                    offered.setdefault(file, under(settings, f"{name}."))
    if slot.name in page.saved:  # A link says how to read it.
        return dict.fromkeys(offered)
    return offered


def accept(page: Page, read: Callable[[Page], object], *slots: Slot) -> None:
    """Try the slots' new files with `read`, which draws nothing. Once they are read, take them and run the page again.

    A refused file changes nothing. It stays beside the one in use, and is tried again when its options, or another of
    the files, change. Files that only fit each other are taken together.
    """
    by_name = {slot.name: slot for slot in slots}
    new = {by_name[name]: candidate for name, candidate in page.work.candidates.items() if name in by_name}
    if not new:
        return
    if any(candidate.tried_with != _state(page, slots) for candidate in new.values()):
        refusals: list[InputError] = []
        for trial, files, drops in _trials(page, new, slots, refusals):
            try:
                with st.spinner("Reading…", show_time=True):
                    read(trial)
            except InputError as error:
                if error.remedy != "data" or drops:  # Otherwise it has been read, and waits for another file.
                    refusals.append(copy(error))
                    continue
            page.work.take(trial.work, [slot.name for slot in files])
            st.rerun()
        refusal = refusals[0]
        if refusals[-1].remedy == "data" and any(page.work.file(slot.name) for slot in slots if slot not in new):
            refusal.args = (f"{refusal} If it goes with another table, upload that too, or remove the one in use.",)
        for slot, candidate in new.items():
            candidate.options = _trial(page, {slot: candidate}).under(slot.prefix)
        for candidate in new.values():
            candidate.refusal, candidate.tried_with = refusal, _state(page, slots)
    page.refuse([candidate.file.name for candidate in new.values()], next(iter(new.values())).refusal)


def _state(page: Page, slots: Sequence[Slot]) -> object:
    """All that the reading of new files depends on."""
    candidates = [(new.file, dict(new.options or {})) for new in page.work.candidates.values()]
    return candidates, [(page.work.file(slot.name), page.under(slot.prefix)) for slot in slots]


def _trials(
    page: Page, new: NewFiles, slots: Sequence[Slot], refusals: list[InputError]
) -> Iterator[tuple[Page, NewFiles, bool]]:
    """Ways to take new files, and whether each drops an option or a file. Those that change least come first.

    `refusals` grows by that of each way. No file is dropped where the last one only asks a question.
    """
    singly = [{slot: new[slot]} for slot in reversed(new)] if len(new) > 1 else []
    for files in [new, *singly]:
        trial = _trial(page, files)
        inherited = [
            slot.prefix + option
            for slot, candidate in files.items()
            if candidate.tried_with is None
            for option in trial.under(slot.prefix)
        ]
        others = [slot for slot in slots if slot not in files and trial.work.file(slot.name)]
        yield trial, files, False

        names = " and ".join(candidate.file.name for candidate in files.values())
        for options in [[option] for option in inherited] + ([inherited] if len(inherited) > 1 else []):
            trial = _trial(page, files)
            for option in options:
                trial.drop(option, page.work.label(option), f"It does not fit {names}.")
            yield trial, files, True

        if others and any(slot.name == FILE for slot in files) and refusals[-1].remedy not in QUESTIONS:
            trial = _trial(page, files)
            for slot in others:
                trial.notes.append(f"{trial.saved.pop(slot.name)} does not fit {names}, and is no longer used.")
            yield trial, files, True


def _trial(page: Page, files: NewFiles) -> Page:
    """The page on a copy of its work, with new files in use."""
    work = page.work.copy()
    if any(slot.name == FILE for slot in files) and work.side not in work.own_sides:
        work.switch(OWN)
    trial = page.on(work)
    for slot, candidate in files.items():
        awaited = None if work.file(slot.name) else work.settings.get(slot.name)
        if awaited is None:
            trial.new.add(slot.name)
        elif awaited != candidate.file.name:
            work.notes.append(f"The link was made for {awaited}. Its settings now apply to {candidate.file.name}.")
        work.hold(slot.name, candidate.file)
        if candidate.options is not None:
            trial.forget(slot.prefix)
            trial.part(slot.prefix).saved.update(candidate.options)
        elif awaited is None:
            columns.drop_undone_roles(trial.part(slot.prefix))
    return trial
