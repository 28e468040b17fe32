"""The table and the outcome, which every view works on."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from cpest import data as shipped
from cpest.common import parameters as p
from cpest.common.notes import of_kind
from cpest.model.outcome import likely_outcomes, read_outcome
from cpest.questions.questions import Questions
from cpest.rules.search.find import MAX_LENGTH, MOST, find_rules
from cpest.tables.data import DataTable
from cpest.ui.common.table_slots import TABLE
from cpest.ui.shell import draw, jobs, reading, uploads
from cpest.ui.shell.blocks import Blocks, Notice, call, literal, small
from cpest.ui.shell.files import File
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import Result, remember
from cpest.ui.shell.settings import named
from cpest.ui.table.who import Words, spoken

STAFF = File("staff.csv", shipped.STAFF)
STAFF_OUTCOME = "left = yes"
STORY = "Which of a company's people are likely to leave? Each row is one person."
NOISE = p.NOISE.but(
    label="Share of wrong outcomes", help="How often the outcome was recorded wrongly: 0.05 is one row in twenty."
)
WARNINGS = ("giveaway", "groups", "counts", "day_first", "noise", "unchecked")


@dataclass(frozen=True)
class Study:
    """A table, the outcome that matters in it, and what is said of both."""

    data: DataTable
    name: str
    outcome: str
    leave_out: tuple[str, ...]
    noise: float
    search: tuple[int, int]  # The most groups, and the most conditions in one.
    is_example: bool

    @property
    def words(self) -> Words:
        """How sentences speak of this table."""
        if self.is_example and self.outcome == STAFF_OUTCOME:
            return Words("person", "people", "left", "who left")
        one = "row" if self.data.weights is None else "case"
        return Words(one, f"{one}s", f"had {spoken(self.outcome)}", f"with {spoken(self.outcome)}")

    @property
    def credit(self) -> Blocks:
        """The example's source, for a handout."""
        return [small(shipped.STAFF_CREDIT)] if self.is_example else []

    def groups(self) -> pd.DataFrame:
        """The groups, found in a worker."""
        return self._run(find_rules, self.search, "Looking for groups…")

    def questions(self) -> Questions:
        """The table, prepared in a worker to answer questions."""
        return self._run(Questions, (), "Learning from the table…")

    def _run(self, function: Callable[..., Result], arguments: tuple[int, ...], label: str) -> Result:
        job = partial(function, self.data, self.outcome, *arguments, leave_out=self.leave_out, noise=self.noise)
        key = self.data.options if self.is_example else self.data, job.args[1:], job.keywords
        return jobs.study(function.__name__, key, job, self.is_example, label)

    def code(self, function: str, *arguments: str, **options: Any) -> str:
        """A call of the library on this table."""
        source = "cpest.data.STAFF" if self.is_example else repr(self.name)
        options |= {"leave_out": list(self.leave_out) or None, "noise": self.noise or None}
        return call(function, source, repr(self.outcome), *arguments, **options, **self.data.options.keywords())


def study(page: Page, is_example: bool, view: str) -> Study | None:
    """Draw the upload, the outcome and the folded options. There is no study until an outcome is chosen."""
    uploads.uploader(page, TABLE)
    outcome_box, options_box = st.container(), st.container()
    data = reading.data_table(page, TABLE, STAFF if is_example else None)
    if data is None:
        return None
    with outcome_box:
        outcome = _outcome(page, data, STAFF_OUTCOME if is_example else None)
        if is_example:
            draw.blocks([small(f"{STORY}\n{shipped.STAFF_CREDIT}")])
    if outcome is None:
        return None
    with options_box, page.folded("More options"):
        leave_out = page.several("leave_out", "Columns to leave out", data.names, [], placeholder="None")
        if view == "what-if":
            search = int(page.value(MOST)), int(page.value(MAX_LENGTH))
            page.number(p.T)
        else:
            search = page.integer(MOST), page.integer(MAX_LENGTH)
        noise = page.number(NOISE)
    return Study(data, page.saved.get(TABLE.name, ""), outcome, tuple(leave_out), noise, search, is_example)


def _outcome(page: Page, data: DataTable, default: str | None) -> str | None:
    def check(text: str) -> str:
        read_outcome(data, text)
        return text

    options = named(remember("outcomes", data, lambda: likely_outcomes(data)))
    about = "Choose one, or type your own, such as wage > 20."
    return page.pick("outcome", "Which outcome matters?", options, "Choose or type", True, check, default, help=about)


def warnings(notes: Iterable[str]) -> Blocks:
    """The notes that put the answer in doubt."""
    return [Notice(note, "warning") for kind in WARNINGS for note in of_kind(notes, kind)]


def warn(page: Page, study: Study, notes: list[str]) -> None:
    """Draw the notes that put the answer in doubt, each with a button that acts on it."""

    def leave_out(column: str) -> None:
        page.put("leave_out", json.dumps([*study.leave_out, column]))

    draw.blocks(warnings(notes))
    if columns := [note.option[1] for note in of_kind(notes, "giveaway") if note.option]:
        with st.container(horizontal=True):
            for column in columns:
                st.button(
                    literal(f"Leave out “{column}”"), page.key("leave", column), on_click=leave_out, args=[column]
                )
    reading.offers(page, notes, TABLE)


def remarks(notes: list[str]) -> Blocks:
    """The other notes: how the table was read, and what was left out."""
    said = [note for kind in (*WARNINGS, "nothing") for note in of_kind(notes, kind)]
    others = [note for note in notes if note not in said]
    return [Notice("\n".join(others))] if others else []
