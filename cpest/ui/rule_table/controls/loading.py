"""Reading the Rule table page's source, without ever losing the table that was loaded before."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd
import streamlit as st

from cpest.common.errors import InputError, counted, listed
from cpest.rules.counting.count import count_rules
from cpest.rules.priors import classes_of
from cpest.rules.readers.files import read_rules
from cpest.ui.rule_table.controls import reading as rule_reading
from cpest.ui.rule_table.controls.source import example_file
from cpest.ui.shell import draw, session
from cpest.ui.shell.blocks import Blocks, Note, Text, small
from cpest.ui.shell.session import File
from cpest.ui.shell.settings import Controls

HINTS = {"data": " Open “Count on data” to count them here.", "target": " Set it under “Count on data”."}


@dataclass(frozen=True, eq=False)
class Loaded:
    name: str
    table: pd.DataFrame
    credit: str = ""

    @cached_property
    def lacking(self) -> list[str]:
        """The classes that have a rule without P(C)."""
        return list(classes_of(self.table[self.table["prior"].isna()]).unique())

    def with_priors(self, given: dict[str, float | None]) -> "Loaded":
        if not given:
            return self
        if unknown := [name for name, prior in given.items() if prior is None]:
            whose = f" of the class {listed(unknown)}" if any(unknown) else ""
            said = f"There is no prior{whose}. Give P(C), the share of all examples that are of the class."
            raise InputError(said, "prior")
        prior = self.table["prior"].fillna(classes_of(self.table).map(given).astype(float))
        source = self.table["prior_source"].replace("", "given")
        return replace(self, table=self.table.assign(prior=prior, prior_source=source))

    def blocks(self) -> Blocks:
        said = f"{counted(len(self.table), 'rule')} from {self.name}, read as {self.table.attrs['format']}."
        notes = " ".join(self.table.attrs["notes"])
        return [Text(said, "lead"), *[Note(notes)] * bool(notes), *[small(self.credit)] * bool(self.credit)]


def _read(file: File, counting: dict[str, Any] | None, options: dict[str, Any]) -> Loaded:
    if not counting:
        return Loaded(file.name, read_rules(file.content, **options), file.credit)
    given = {name: value.content if isinstance(value, File) else value for name, value in counting.items()}
    table = count_rules(file.content, **given, skip_bad_rows=options["skip_bad_rows"], decimal=options["decimal"])
    return Loaded(f"{file.name}, counted on {counting['data'].name}", table)


def load(page: Controls, file: File, counting: dict[str, Any] | None) -> Loaded:
    """The rules of this file; or, with a message and what could mend it, those that were loaded before."""
    form, before = Controls("reading"), st.session_state.get("loaded rules")
    options, read, remedy, messages = rule_reading.options(form), None, None, Blocks()
    try:
        with st.spinner("Reading the rules…", show_time=True):
            read = session.remember("read", (file, counting, options), lambda: _read(file, counting, options))
        priors = rule_reading.priors(form, read.lacking)
        loaded = session.remember("completed", (read, priors), lambda: read.with_priors(priors))
    except InputError as error:
        loaded, remedy = before or _read(example_file(), None, {}), error.remedy
        messages = [Note(f"Cannot use {file.name}. {error}{HINTS.get(remedy or '', '')}", "error")]
    if before is not None and loaded is not before:
        page.forget("prior.", "noise.", "rule", "classes", "domain_size")
    st.session_state["loaded rules"] = loaded
    with st.container():
        draw.blocks(messages)
        if session.held("rules") or counting:
            rule_reading.ask(form, file, read.table if read else None, read.lacking if read else [], remedy)
        draw.blocks([*[small("The table that was loaded before stays.")] * bool(messages), *loaded.blocks()])
    return loaded
