"""Where the page's rules come from: an example, a file, pasted text, or the Lab."""

from typing import NamedTuple

import streamlit as st

from cpest.ui.rule_table.examples import EXAMPLES, TEMPLATE, example_files
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.files import File

RULES, DATA = "rules", "data"  # The slots of the two files.
PASTE_LABEL = "Rules, or a tool's output"


class Chosen(NamedTuple):
    """The rules that the visitor has asked for, which may yet prove unreadable."""

    file: File
    example: str | None = None

    @property
    def key(self) -> str | File:
        """What its settings are kept under."""
        return self.example or self.file


def choose(page: Controls) -> Chosen:
    """Draw the example box, the uploader and the paste box."""
    example = _example(page)
    with st.container():  # The uploader may add a line, which must not move the paste box and so close it.
        file = page.upload(RULES, "Upload rules", "A table of rules, or what a rule learner printed.")
    with st.expander("Paste rules"):
        _paste_box(page)
        st.download_button(
            "Download a template", TEMPLATE, "cpest-template.csv", "text/csv", on_click="ignore", type="tertiary"
        )
    if file:
        return Chosen(file)
    rules, _ = example_files(example)
    return Chosen(rules, example)


def _example(page: Controls) -> str:
    titles = {name: example.title for name, example in EXAMPLES.items()}
    own_rules = RULES in page.files
    example = page.chosen("example", "" if own_rules else "Example", titles)

    def pick(name: str | None) -> None:
        page.put("example", name, next(iter(titles)))
        page.hold(RULES, None)

    bound = page.bind("example", "example", None if own_rules else example, pick)
    index = None if own_rules else 0
    st.selectbox("Example", list(titles), index, titles.__getitem__, placeholder="Your own rules", **bound)
    return example


def _paste_box(page: Controls) -> None:
    """All versions of the pasted text are one source, so an edit keeps its data and its settings."""
    box = Controls("pasted rules")

    def read() -> None:
        text = st.session_state["pasted"]
        box.put("text", text)
        file = File("the pasted text", text.encode(errors="replace"), key="pasted")
        page.hold(RULES, file if text.strip() else None)

    with st.form("paste", border=False):
        st.text_area(PASTE_LABEL, box.saved.get("text", ""), key="pasted", height=160, placeholder=TEMPLATE.decode())
        st.form_submit_button("Read", on_click=read)
