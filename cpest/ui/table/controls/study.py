"""The table and the outcome, which every view works on."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from cpest import data as shipped
from cpest.common import parameters as p
from cpest.common.notes import of_kind, warnings_in
from cpest.model.outcome import likely_outcomes, read_outcome, trials_named
from cpest.questions.questions import Questions
from cpest.rules.scoring.words import Words
from cpest.rules.search.find import MAX_LENGTH, MOST
from cpest.tables.data import DataTable
from cpest.ui.common.table_slots import SAVED_LIST, TABLE
from cpest.ui.shell import draw, giveaways, jobs, reading, uploads
from cpest.ui.shell.blocks import Blocks, Notice, call, small
from cpest.ui.shell.files import File
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember
from cpest.ui.shell.settings import named

STAFF = File("staff.csv", shipped.STAFF)
STAFF_OUTCOME = "left = yes"
STORY = "Which of a company's people are likely to leave? Each row is one person."
LEAST = "Find the least likely"
NOISE = p.NOISE.but(
    label="Share of wrong outcomes", help="How often the outcome was recorded wrongly: 0.05 is one row in twenty."
)


@dataclass(frozen=True)
class Study:
    """A table, the outcome that matters in it, and what is said of both."""

    data: DataTable
    name: str
    outcome: str
    leave_out: tuple[str, ...]
    keep: tuple[str, ...]  # Columns that are used although they give the outcome away.
    noise: float
    search: tuple[int, int]  # The most groups, and the most conditions in one.
    is_example: bool
    least: bool = False  # Whether the groups are the least likely.
    called: tuple[str, str] = ("", "")  # The user's words for a row, and for what happened.

    @property
    def words(self) -> Words:
        """How sentences speak of this table."""
        words = Words.of(self.questions().model.training.outcome, self.data.weights is not None)
        if self.is_example:
            words = words.called("person", "left" if self.outcome == STAFF_OUTCOME else "")
        return words.called(*self.called)

    @property
    def credit(self) -> Blocks:
        """The example's source, for a handout."""
        return [small(shipped.STAFF_CREDIT)] if self.is_example else []

    @property
    def key(self) -> object:
        """All that the model depends on. The example's is the same for every visitor."""
        return self.data.options if self.is_example else self.data, self.outcome, self.leave_out, self.keep, self.noise

    def questions(self) -> Questions:
        """The model of the table, fitted in a worker. Every view answers from this one."""
        job = partial(Questions, self.data, self.outcome, leave_out=self.leave_out, keep=self.keep, noise=self.noise)
        return jobs.study("questions", self.key, job, self.is_example, "Learning from the table…")

    def groups(self) -> pd.DataFrame:
        """The groups, found in a worker."""
        job = partial(self.questions().find_rules, *self.search, least=self.least)
        return jobs.study("groups", (self.key, self.search, self.least), job, self.is_example, "Looking for groups…")

    def code(self, function: str, *arguments: str, **options: Any) -> str:
        """A call of the library on this table."""
        source = "cpest.data.STAFF" if self.is_example else repr(self.name)
        options |= {"leave_out": list(self.leave_out) or None, "keep": list(self.keep) or None}
        options |= {"noise": self.noise or None}
        return call(function, source, repr(self.outcome), *arguments, **options, **self.data.options.keywords())


def study(page: Page, is_example: bool, view: str) -> Study | None:
    """Draw the upload, the outcome and the folded options. There is no study until an outcome is chosen."""
    uploads.uploader(page, TABLE)
    has_list = view == "rows" and SAVED_LIST.name in page.saved
    has_groups = view in ("who", "rows") and not has_list
    if is_example and has_list:
        uploads.accept(page, lambda trial: reading.table(trial, TABLE), TABLE)
        reading.form(page, TABLE)
        draw.blocks([small("Your saved list is in use, and the example plays no part.")])
        return None
    outcome_box, options_box = st.container(), st.container()
    data = reading.data_table(page, TABLE, STAFF if is_example else None)
    if data is None:
        return None
    with outcome_box:
        outcome = _outcome(page, data, STAFF_OUTCOME if is_example else None)
        least = page.flag("least", LEAST)
        if outcome and has_groups:
            page.toggle("least", LEAST)
        if is_example:
            draw.blocks([small(f"{STORY}\n{shipped.STAFF_CREDIT}")])
    if outcome is None:
        return None
    with options_box:
        called = ("", "") if has_list else own_words(page, outcome, bool(trials_named(data, outcome)))
    with options_box, page.folded("More options"):
        leave_out = page.several("leave_out", "Columns to leave out", data.names, [], placeholder="None")
        keep = giveaways.box(page, data.names) if giveaways.KEEP in page.saved else ()
        if has_groups:
            search = page.integer(MOST), page.integer(MAX_LENGTH)
        else:
            search = int(page.value(MOST)), int(page.value(MAX_LENGTH))
        if view == "what-if":
            page.number(p.T)
        noise = page.number(NOISE)
    name = page.saved.get(TABLE.name, "")
    return Study(data, name, outcome, tuple(leave_out), keep, noise, search, is_example, least, called)


def own_words(page: Page, outcome: str, has_trials: bool) -> tuple[str, str]:
    """Draw the boxes for what a row and an outcome are called. Each outcome has its own word."""
    with page.folded("Your own words"):
        about = "With its plural, if that is not the usual one: sheep, sheep."
        row = "" if has_trials else page.text("row", "Word for a row", placeholder="customer", help=about)
        about = "It ends the sentence: Of 900 customers, 20% …"
        return row, page.part("had.").text(outcome, "Word for the outcome", placeholder="cancelled", help=about)


def _outcome(page: Page, data: DataTable, default: str | None) -> str | None:
    def check(text: str) -> str:
        read_outcome(data, text)
        return text

    options = named(remember("outcomes", data, lambda: likely_outcomes(data)))
    about = "Choose one, or type your own, such as wage > 20."
    return page.pick("outcome", "Which outcome matters?", options, "Choose or type", True, check, default, help=about)


def warnings(notes: Iterable[str]) -> Blocks:
    """The notes that bear on the answer."""
    return [Notice(note, "warning") for note in warnings_in(notes)]


def warn(page: Page, study: Study, notes: list[str]) -> None:
    """Draw the notes on the table that bear on the answer, and the buttons that undo what they say."""
    draw.blocks(warnings(notes))
    giveaways.buttons(page, notes, study.keep)
    reading.offers(page, notes, TABLE)


def remarks(notes: list[str]) -> Blocks:
    """The other notes: how the table was read, and what was left out."""
    said = [*warnings_in(notes), *of_kind(notes, "nothing")]
    others = [note for note in dict.fromkeys(notes) if note not in said]
    return [Notice("\n".join(others))] if others else []
