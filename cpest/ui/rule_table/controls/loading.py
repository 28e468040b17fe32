"""Reading the chosen rules, without ever losing the ones that were loaded before."""

from typing import Any, NamedTuple

import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import InputError
from cpest.ui.rule_table import loaded as files
from cpest.ui.rule_table.controls import counting, reading
from cpest.ui.rule_table.controls.source import DATA, Chosen
from cpest.ui.rule_table.examples import EXAMPLES, example_files
from cpest.ui.rule_table.loaded import Loaded
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import Notice, small
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember
from cpest.ui.shell.sources import Source

# The settings in the address that belong to a table, and not to the page.
OWN_SETTINGS = (
    *("noise", "noise.", "prior.", "classes", "noisy_test", "m", "domain_size"),
    *("class", "min_estimate", "min_significance", "rule"),
)
FORM = "How to read the rules"
UPLOAD = "Upload the training data"
# What to do about each kind of problem, in the labels of the screen.
REMEDIES = {
    "skip": f"turn on “{reading.LABELS['skip']}”",
    "total": f"give “{p.TOTAL.label}”",
    "columns": "map the columns",
    "decimal": "choose the decimal mark",
    "encoding": "name the encoding",
    "class_order": f"give the “{reading.LABELS['class_order']}”",
    "feature_names": f"give the “{reading.LABELS['feature_names']}”",
    "target": f"choose the “{counting.TARGET_LABEL}” and, if the rules name no class, type theirs",
    "header": "say what the first row is",
    "prior": "type it in",
}


class Places(NamedTuple):
    """The parts of the main column, from top to bottom. They are filled in another order."""

    problem: Any
    answer: Any
    upload: Any
    remarks: Any
    forms: Any

    @classmethod
    def lay_out(cls) -> "Places":
        problem = st.container()
        answer, upload = st.columns([1.9, 1], gap="medium")
        return cls(problem, answer, upload, st.container(), st.container())


class _Kept(NamedTuple):
    """The latest rules that could be read, with the settings that they were read under."""

    chosen: Chosen
    loaded: Loaded
    used: dict[str, str]


def load(page: Page, chosen: Chosen, places: Places) -> Loaded | None:
    """Read the chosen rules. If that fails, say what would mend it, and return the visitor's earlier rules, if any."""
    source = Source(page.scope, chosen.key)
    source.notes = page.notes
    try:
        kept = _Kept(chosen, _read(source, chosen, places), source.used)
    except InputError as error:
        earlier: _Kept | None = st.session_state.get("loaded rules")
        if earlier is None or earlier.chosen.example or error.remedy == "data":  # Waiting for data is no fault.
            st.session_state.pop("loaded rules", None)
            with places.answer:
                draw.blocks([_problem(chosen, error)])
            page.source(chosen.key, OWN_SETTINGS)
            return None
        with places.problem:
            draw.blocks(
                [_problem(chosen, error), small(f"The rules that were loaded before stay: {earlier.loaded.origin}")]
            )
        kept = earlier
    st.session_state["loaded rules"] = kept
    page.source(kept.chosen.key, OWN_SETTINGS)
    page.used.pop("Upload rules", None)
    page.used.update({"Rules": kept.chosen.file.name, **kept.used})
    return kept.loaded


def _read(source: Source, chosen: Chosen, places: Places) -> Loaded:
    """Draw the data's uploader and the forms, and read the rules as they say."""
    file, target = chosen.file, EXAMPLES[chosen.example].target if chosen.example else ""
    with places.upload:
        data_file = source.upload(DATA, UPLOAD, "The table that the rules were learnt on, with a row for each example.")
    if data_file is None and chosen.example:
        _, data_file = example_files(chosen.example)
    rule_form, data_form = places.forms.columns(2) if data_file else (places.forms, None)

    on_data = raw = None
    try:
        if data_file and data_form:
            with data_form:
                on_data = counting.read(source, data_file, target)
        options = reading.options(source)
        with places.answer, st.spinner("Reading the rules…", show_time=True):
            raw = remember("read", (file, options, on_data), lambda: files.read(file, options, on_data))
        priors = reading.priors(source, raw.classes_without_prior)
        return remember("completed", (raw, priors), lambda: raw.with_priors(priors))
    except InputError as error:
        _ask_for(source, error)
        raise
    finally:
        if data_file or not chosen.example:
            with rule_form, st.expander(FORM, expanded="asked" in source.saved):
                if data_file:
                    counting.widgets(source, on_data.data if on_data else None, target)
                if not chosen.example:
                    reading.widgets(source, file, raw, counted=data_file is not None)


def _ask_for(source: Source, error: InputError) -> None:
    """Open the form if it can mend the problem. It then stays open while the user answers."""
    if error.remedy not in REMEDIES:
        return
    if error.remedy == "columns" and source.saved.get("asked") != "columns":
        source.put("map", "1")
    source.put("asked", error.remedy)


def _problem(chosen: Chosen, error: InputError) -> Notice:
    if error.remedy == "data":
        return Notice(f"{error} Use “{UPLOAD}” to count them here.")
    message = f"Cannot use {chosen.file.name}. {error}"
    if error.remedy in REMEDIES:
        message += f" Under “{FORM}”, {REMEDIES[error.remedy]}."
    return Notice(message, "error")
