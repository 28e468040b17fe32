"""Reading the rules, and counting them on their data."""

from typing import Any, NamedTuple

import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import InputError
from cpest.rules.priors import classes_of
from cpest.ui.rule_table import loaded as files
from cpest.ui.rule_table.controls import counting, reading
from cpest.ui.rule_table.controls.source import DATA, RULES, TEST, sample
from cpest.ui.rule_table.loaded import Loaded
from cpest.ui.shell import reading as tables
from cpest.ui.shell import uploads
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember

# What to do about each kind of problem, in the labels of the screen.
REMEDIES = {
    **{remedy: tables.REMEDIES[remedy] for remedy in ("skip", "decimal", "encoding", "header")},
    "total": f"give “{p.TOTAL.label}”",
    "columns": "map the columns",
    "class_order": f"give the “{reading.LABELS['class_order']}”",
    "feature_names": f"give the “{reading.LABELS['feature_names']}”",
    "target": f"choose the “{counting.TARGET_LABEL}” and, if the rules name no class, type theirs",
    "prior": "type it in",
}


class Places(NamedTuple):
    """The parts of the main column, from top to bottom. They are filled in another order."""

    answer: Any
    upload: Any
    remarks: Any
    forms: Any

    @classmethod
    def lay_out(cls) -> "Places":
        answer, upload = st.columns([1.9, 1], gap="medium")
        return cls(answer, upload, st.container(), st.container())


def load(page: Page, places: Places) -> Loaded:
    """Take any new files that can be read, draw the data's uploader and the forms, and return the rules in use."""
    with places.upload:
        uploads.uploader(page, DATA)
    with places.answer:
        uploads.accept(page, _read, RULES, DATA, TEST)
    try:
        with places.answer, st.spinner("Reading the rules…", show_time=True):
            loaded = _read(page)
    except InputError as error:
        with places.forms:
            _forms(page, None, error)
        raise
    with places.forms:
        _forms(page, loaded, None)
    return loaded


def _read(page: Page) -> Loaded:
    given, form = sample(page), page.part(RULES.prefix)
    file = page.file(RULES) or given.rules
    assert file is not None  # Own work names a file.
    on_data, options = counting.read(page, given), reading.options(form)
    try:
        raw = remember("read", (file, options, on_data), lambda: files.read(file, options, on_data))
    except InputError as error:
        if error.remedy == "data":
            raise InputError(f"{error} Use “{DATA.label}” to count them here.", "data") from None
        raise
    if RULES.name in page.new:
        _take_what_it_states(page, raw)
    return reading.with_priors(form, raw)


def _take_what_it_states(page: Page, raw: Loaded) -> None:
    """Drop what was typed over the η and P(C) of an earlier file, where the new one has its own."""
    reason = f"{raw.file.name} has its own."
    if "noise" in raw.table:
        for name in [p.NOISE.name, *(f"noise.{name}" for name in page.under("noise."))]:
            page.drop(name, page.work.label(name), reason)
    for name in classes_of(raw.table[raw.table["prior_source"] == "given"]).unique():
        prior = reading.prior_of(name)
        page.drop(prior.name, prior.label, reason)
        page.part(RULES.prefix).drop(prior.name, prior.label, reason)


def _forms(page: Page, loaded: Loaded | None, error: InputError | None) -> None:
    """The forms of the rules, of their data and of their test rows. A problem that one can mend opens it."""
    given = sample(page)
    for slot in (RULES, DATA, TEST):
        if refused := page.work.candidates.get(slot.name):
            error = refused.refusal
    file, form = tables.subject(page, RULES, given.rules)
    data_file, _ = tables.subject(page, DATA, given.data)
    if file and (data_file or file is not given.rules):
        with tables.panel(form, file, REMEDIES, error is not None and error.remedy in REMEDIES):
            if data_file:
                counting.widgets(page, form, given)
            if file is not given.rules:
                in_use = loaded if loaded and loaded.file is file else None
                reading.widgets(form, file, in_use, error, counted=data_file is not None)
    tables.form(page, DATA, example=given.data)
    if counting.tests(form) == "file":
        tables.form(page, TEST)
