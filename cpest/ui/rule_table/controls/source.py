"""Where the Rule table page's rules come from: an example, a file, pasted text, or the Lab."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import streamlit as st

from cpest import data, lab
from cpest.common import parameters as p
from cpest.ui.rule_table.controls import reading as rule_reading
from cpest.ui.shell import session
from cpest.ui.shell.session import File
from cpest.ui.shell.settings import Controls

TEMPLATE = b"""rule,class,r,n,prior,test_r,test_n
fever and cough,flu,18,20,0.3,41,50
fever and rash,flu,3,3,0.3,4,7
no fever,healthy,152,190,0.6,370,480
"""


class Example(NamedTuple):
    title: str
    content: Callable[[], Any]
    credit: str = ""


def _untested() -> Any:
    return lab.run("drugs").table.drop(columns=["test_r", "test_n"])


EXAMPLES = {
    "proteins": Example("Protein helices", lambda: data.PROTEIN_RULES, data.PROTEIN_CREDIT),
    "krk": Example("KRK chess, 10% noise", lambda: lab.run("krk", noise=0.1).table),
    "untested": Example("Drugs, no test counts", _untested, data.DRUG_CREDIT),
    "template": Example("The template", lambda: TEMPLATE, "These three rules are made up."),
}
TESTS = {"none": "None", "split": "From a split of the data", "file": "From a second table"}
ORDERS = {"tool": "As the tool does", "own": "Each on its own", "list": "As an ordered list"}


@cache
def example_file(name: str = "proteins") -> File:
    title, content, credit = EXAMPLES[name]
    return File(f"the example “{title}”", content(), credit)


def offer(file: File | None) -> None:
    """Make these the rules to read next."""
    session.hold("rules", file)
    _start_afresh()


def _start_afresh() -> None:
    Controls("reading").forget("")
    Controls("counting").forget("on", "target")


def controls(page: Controls) -> tuple[File, dict[str, Any] | None]:
    """The rules' source, and the arguments for counting them on data if that is wanted."""
    titles = {name: example.title for name, example in EXAMPLES.items()}
    example = page.chosen("example", "Example", titles)

    def pick(name: str) -> None:
        page.put("example", name, "proteins")
        offer(None)

    bound = page.bind("example", "example", None if session.held("rules") else example, pick)
    st.selectbox(
        "Example",
        list(titles),
        None if session.held("rules") else 0,
        titles.__getitem__,
        placeholder="Your own rules",
        **bound,
    )
    file = session.upload("rules", "Upload rules", _start_afresh, "CSV, TSV or xlsx, or what a rule learner printed.")
    with st.expander("Paste rules"), st.form("paste", border=False):
        st.text_area("Rules, or a tool's output", key="pasted", height=160, placeholder=TEMPLATE.decode())
        st.form_submit_button(
            "Read", on_click=lambda: offer(File("the pasted text", st.session_state["pasted"].encode(errors="replace")))
        )
    with st.expander("Count on data"):
        counting = _counting()
    st.download_button(
        "Download a template", TEMPLATE, "cpest-template.csv", "text/csv", on_click="ignore", type="tertiary"
    )
    if file:
        del page.used["Example"]
    return file or example_file(example), counting


def _counting() -> dict[str, Any] | None:
    form = Controls("counting")
    examples = session.upload("examples", "Data table", lambda: form.put("on", "1"), "A row for each example.")
    if not examples or not form.toggle("on", "Count the rules on this data"):
        return None
    found: dict[str, Any] = {"data": examples}
    tests = form.choice("tests", "Test counts", TESTS)
    if tests == "split":
        found |= {"split": form.slider(p.HELD_OUT), "seed": form.integer(p.SEED)}
    elif tests == "file":
        found["test"] = session.upload("test examples", "Test table")
    found["ordered"] = {"own": False, "list": True}.get(form.choice("order", "Count", ORDERS))
    found["target"] = (
        form.text("target", "Target", help="The class column, or column = value.", placeholder="From the rules") or None
    )
    rule_reading.show_notes(form)
    return found
