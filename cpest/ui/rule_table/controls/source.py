"""Where the page's rules come from: an example, a file, pasted text, or the Lab."""

import streamlit as st

from cpest.common.errors import InputError
from cpest.ui.rule_table.examples import EXAMPLES, TEMPLATE, example_files
from cpest.ui.shell import uploads
from cpest.ui.shell.files import File
from cpest.ui.shell.handover import LAB, Sample
from cpest.ui.shell.page import Page
from cpest.ui.shell.work import FILE, OWN, Slot

RULES = Slot(FILE, "Upload rules", "A table of rules, or what a rule learner printed.")
DATA = Slot(
    "data_file",
    "Upload the training data",
    "The table that the rules were learnt on, with a row for each example.",
    True,
)
TEST = Slot("test_file", "Test table", "Rows that the rules were not learnt on.", True, like=DATA)
# The settings that say nothing about one table's rules, and so go along to the next.
KEEP = ("view", "threshold", "false_share", "order", "full", "method", "t", "noise_model")
PASTE_LABEL = "Rules, or a tool's output"


@st.cache_resource(show_spinner="Making the example…")
def _example(name: str) -> Sample:
    return Sample(*example_files(name), EXAMPLES[name].target)


def sample(page: Page) -> Sample:
    """What the side that is shown brings with it. Own work brings nothing."""
    side = page.work.side
    if side == OWN:
        return Sample()
    if side in EXAMPLES:
        return _example(side)
    if LAB not in st.session_state:
        raise InputError("This link was made for rules from the Lab. Learn them there, and open them here.", "data")
    handed: Sample = st.session_state[LAB]
    return handed


def choose(page: Page) -> None:
    """Draw the example box, the uploader and the paste box; and for the visitor's own rules, their data's uploader."""
    titles = {name: example.title for name, example in EXAMPLES.items()}
    if LAB in st.session_state or page.saved.get("example") == LAB:
        titles[LAB] = "From the Lab"
    page.example("example", "Example", titles, keep=KEEP)
    uploads.uploader(page, RULES)
    with st.expander("Paste rules"):
        _paste_box(page)
        st.download_button(
            "Download a template", TEMPLATE, "cpest-template.csv", "text/csv", on_click="ignore", type="tertiary"
        )
    if is_own(page):
        uploads.uploader(page, DATA)


def is_own(page: Page) -> bool:
    """Whether the visitor has brought any file, even if it has not been read."""
    return page.work.side == OWN or bool(page.work.candidates) or DATA.name in page.saved


def _paste_box(page: Page) -> None:
    def read() -> None:
        if (text := st.session_state["pasted"]).strip():
            uploads.propose(page, RULES, File("the pasted text", text.encode(errors="replace")))

    st.text_area(PASTE_LABEL, key="pasted", height=160, placeholder=TEMPLATE.decode(), persist_state="session")
    st.button("Read", on_click=read)
