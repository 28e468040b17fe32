"""Where the Rule table page's rules come from: an example, a file, pasted text, or the Lab."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import pandas as pd
import streamlit as st

from cpest import data, lab
from cpest import parameters as p
from cpest.errors import InputError, counted, listed
from cpest.formats.counted import count_rules
from cpest.formats.rules import read_rules
from cpest.rules.priors import classes_of
from cpest.ui import draw, memory, rule_reading
from cpest.ui.controls import Controls
from cpest.ui.memory import File
from cpest.views.blocks import Blocks, Note, Text, small

TEMPLATE = b"""rule,class,r,n,prior,test_r,test_n
fever and cough,flu,18,20,0.3,41,50
fever and rash,flu,3,3,0.3,4,7
no fever,healthy,152,190,0.6,370,480
"""
EXAMPLES: dict[str, tuple[str, Callable[[], Any]]] = {
    "proteins": ("Protein helices", lambda: data.PROTEIN_RULES),
    "krk": ("KRK chess, 10% noise", lambda: lab.run("krk", noise=0.1).table),
    "untested": ("Drugs, no test counts", lambda: lab.run("drugs").table.drop(columns=["test_r", "test_n"])),
    "template": ("The template", lambda: TEMPLATE),
}
CREDITS = {"proteins": data.PROTEIN_CREDIT, "untested": data.DRUG_CREDIT, "template": "These three rules are made up."}
TESTS = {"none": "None", "split": "From a split of the data", "file": "From a second table"}
ORDERS = {"tool": "As the tool does", "own": "Each on its own", "list": "As an ordered list"}


@dataclass(frozen=True, eq=False)
class Loaded:
    name: str
    table: pd.DataFrame
    credit: str = ""

    def blocks(self) -> Blocks:
        said = f"{counted(len(self.table), 'rule')} from {self.name}, read as {self.table.attrs['format']}."
        notes = " ".join(self.table.attrs["notes"])
        return [Text(said, "lead"), *[Note(notes)] * bool(notes), *[small(self.credit)] * bool(self.credit)]


@cache
def _example(name: str) -> File:
    return File(f"the example “{EXAMPLES[name][0]}”", EXAMPLES[name][1]())


def offer(file: File | None) -> None:
    """Make these the rules to read next."""
    memory.hold("rules", file)
    _start_afresh()


def _start_afresh() -> None:
    Controls("reading").forget("")
    Controls("counting").forget("on", "target")


def controls(page: Controls) -> tuple[File, dict[str, Any] | None]:
    """The rules' source, and the arguments for counting them on data if that is wanted."""
    titles = {name: title for name, (title, _) in EXAMPLES.items()}
    example = page.chosen("example", "Example", titles)

    def pick(name: str) -> None:
        page.put("example", name, "proteins")
        offer(None)

    bound = page.bind("example", "example", None if memory.held("rules") else example, pick)
    st.selectbox(
        "Example",
        list(titles),
        None if memory.held("rules") else 0,
        titles.__getitem__,
        placeholder="Your own rules",
        **bound,
    )
    file = memory.upload("rules", "Upload rules", _start_afresh, "CSV, TSV or xlsx, or what a rule learner printed.")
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
    return file or _example(example), counting


def _counting() -> dict[str, Any] | None:
    form = Controls("counting")
    examples = memory.upload("examples", "Data table", lambda: form.put("on", "1"), "A row for each example.")
    if not examples or not form.toggle("on", "Count the rules on this data"):
        return None
    found: dict[str, Any] = {"data": examples}
    tests = form.choice("tests", "Test counts", TESTS)
    if tests == "split":
        found |= {"split": form.slider(p.HELD_OUT), "seed": form.integer(p.SEED)}
    elif tests == "file":
        found["test"] = memory.upload("test examples", "Test table")
    found["ordered"] = {"own": False, "list": True}.get(form.choice("order", "Count", ORDERS))
    found["target"] = (
        form.text("target", "Target", help="The class column, or column = value.", placeholder="From the rules") or None
    )
    rule_reading.show_notes(form)
    return found


def _read(file: File, counting: dict[str, Any] | None, options: dict[str, Any]) -> Loaded:
    if counting:
        given = {name: value.content if isinstance(value, File) else value for name, value in counting.items()}
        table = count_rules(file.content, **given, skip_bad_rows=options["skip_bad_rows"], decimal=options["decimal"])
        return Loaded(f"{file.name}, counted on {counting['data'].name}", table)
    credit = next(
        (CREDITS.get(name, "") for name, (title, _) in EXAMPLES.items() if file.name == f"the example “{title}”"), ""
    )
    return Loaded(file.name, read_rules(file.content, **options), credit)


def _with_priors(loaded: Loaded, given: dict[str, float | None]) -> Loaded:
    """Fill in the P(C) that the file lacks."""
    table = loaded.table
    if not given:
        return loaded
    if unknown := [name for name, prior in given.items() if prior is None]:
        whose = f" of the class {listed(unknown)}" if any(unknown) else ""
        raise InputError(
            f"There is no prior{whose}. Give P(C), the share of all examples that are of the class.", "prior"
        )
    prior = table["prior"].fillna(classes_of(table).map(given).astype(float))
    return Loaded(loaded.name, table.assign(prior=prior, prior_source=table["prior_source"].replace("", "given")))


def load(page: Controls, file: File, counting: dict[str, Any] | None) -> Loaded:
    """The rules of this file; or, with a message and what could mend it, those that were loaded before."""
    form, before = Controls("reading"), st.session_state.get("loaded rules")
    options, error, read = rule_reading.options(form), None, None
    try:
        with st.spinner("Reading the rules…", show_time=True):
            read = memory.remember("read", (file, counting, options), lambda: _read(file, counting, options))
        lacking = memory.remember(
            "lacking", read, lambda: list(classes_of(read.table[read.table["prior"].isna()]).unique())
        )
        priors = rule_reading.priors(form, lacking)
        loaded = memory.remember("completed", (read, priors), lambda: _with_priors(read, priors))
    except InputError as caught:
        error, loaded = caught, before or _read(_example("proteins"), None, {})
    if before is not None and loaded is not before:
        page.forget("prior.", "noise.", "rule", "classes", "domain_size")
    st.session_state["loaded rules"] = loaded
    with st.container():
        if error:
            hint = " Open “Count on data” to count them here." * (
                error.remedy == "data"
            ) + " Set it under “Count on data”." * (error.remedy == "target")
            draw.blocks(
                [
                    Note(
                        f"{file.name[0].upper() + file.name[1:] if ' ' in file.name else file.name}: {error}{hint}",
                        "error",
                    )
                ]
            )
        if memory.held("rules") or counting:
            rule_reading.ask(form, file, read.table if read else None, error.remedy if error else None)
        draw.blocks([*[small("The table that was loaded before stays.")] * bool(error), *loaded.blocks()])
    return loaded
