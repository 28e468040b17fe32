"""The Marks tab: the teacher drops the class's files, and gets the gradebook and the pictures."""

import streamlit as st

from cpest.common.errors import counted
from cpest.tables.export import to_csv
from cpest.ui.marks.gradebook import mark
from cpest.ui.marks.hand_in import MOST_BYTES
from cpest.ui.marks.slides import pictures_file, slides_of
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import Notice, Text, small
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember

COUNT = "hand_ins"
INTRODUCTION = (
    "Students save their work under “My answers”. Drop all their files here, for a gradebook and for a picture of "
    "each lesson that shows no names."
)


def marks_tab(page: Page) -> None:
    """Collect hand-ins, which outlive a page switch, and show what the class answered."""
    files = _uploaded()
    # The address has their number, and not their names, so that a reload can say what it lost.
    lost = page.saved.get(COUNT, "")
    if not files and lost.isdecimal():
        were = "file that was here is" if lost == "1" else f"{lost} files that were here are"
        draw.blocks([Notice(f"The {were} gone: a reload starts afresh. Drop the hand-ins here again.", "warning")])
    if not files:
        draw.blocks([Text(INTRODUCTION)])
        return
    page.put(COUNT, str(len(files)))
    marks = remember("marks", list(files), lambda: mark(files))
    with st.container(horizontal=True, vertical_alignment="center"):
        draw.blocks([Text(f"{counted(len(marks.hand_ins), 'student')}, from {counted(len(files), 'file')}.")])
        if marks.hand_ins:
            gradebook = marks.gradebook()
            csv, html = ("cpest-gradebook.csv", "text/csv"), ("cpest-class.html", "text/html")
            st.download_button("Download the gradebook", lambda: to_csv(gradebook), *csv, on_click="ignore")
            st.download_button("Download the pictures", lambda: pictures_file(marks), *html, on_click="ignore")
        _removal(page, files)
    draw.blocks([small("The files stay until a reload, and no longer. Download what you want to keep.")])
    if marks.notes:
        draw.blocks([Notice("\n".join(marks.notes), "warning")])
    if marks.hand_ins:
        st.expander("The gradebook, with names").dataframe(gradebook, hide_index=True)
        order = small("The lesson in which the most students went wrong comes first. Only first answers count.")
        draw.blocks([order, *slides_of(marks)])


def _removal(page: Page, files: list[tuple[str, bytes]]) -> None:
    """Offer to remove one file, or all. The list is closed until it is used, since file names name students."""
    key, names = "hand-in to remove", [name for name, _ in files]

    def remove(places: slice) -> None:
        del files[places]
        st.session_state[key] = None
        page.put(COUNT, str(len(files)), "0")

    def remove_chosen() -> None:
        if (place := st.session_state[key]) is not None:
            remove(slice(place, place + 1))

    st.selectbox(
        "Remove one file",
        sorted(range(len(names)), key=names.__getitem__),
        index=None,
        format_func=lambda place: names[place] + (f" (file {place + 1})" if names.count(names[place]) > 1 else ""),
        key=key,
        on_change=remove_chosen,
        placeholder="Remove one file",
        label_visibility="collapsed",
        width=260,
    )
    st.button("Remove all files", on_click=remove, args=(slice(None),), type="tertiary")


def _uploaded() -> list[tuple[str, bytes]]:
    """Draw the uploader, and return all the files so far. It is emptied each time, since file names name students."""
    files: list[tuple[str, bytes]] = st.session_state.setdefault("hand-ins", [])
    uploads = st.session_state.setdefault("hand-in uploads", 0)
    key = f"hand-ins:{uploads}"

    def keep() -> None:
        files.extend((file.name, file.getvalue()[: MOST_BYTES + 1]) for file in st.session_state[key])
        st.session_state["hand-in uploads"] += 1

    st.file_uploader("Students' saved answers", accept_multiple_files=True, key=key, on_change=keep)
    return files
