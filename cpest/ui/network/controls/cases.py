"""The tab New cases: the query answered for each row of a file."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from cpest import networks
from cpest.common.arrays import Progress
from cpest.common.errors import InputError
from cpest.common.notes import Note
from cpest.networks.answers import ESTIMATES
from cpest.networks.model import Network
from cpest.networks.prediction import scored
from cpest.networks.readers.cases import read_cases
from cpest.questions.questions import Questions
from cpest.tables.data import DataTable, read_data_table
from cpest.tables.options import DEFAULT_OPTIONS
from cpest.ui.network import direct
from cpest.ui.network.content import cases as content
from cpest.ui.network.controls.loading import DATA, TABLE
from cpest.ui.network.loaded import Loaded, Report
from cpest.ui.network.question import Asked
from cpest.ui.shell import draw, jobs, reading, uploads
from cpest.ui.shell.blocks import Notice, call, small
from cpest.ui.shell.page import Page, downloads
from cpest.ui.shell.session import remember
from cpest.ui.shell.work import Slot

HELP = "A row for each case. Values and whole columns may be missing. With the outcome, the answers are also scored."
MOST_SHOWN = 1_000


def cases_tab(page: Page, loaded: Loaded, asked: Asked, options: dict[str, Any]) -> Report | None:
    """Take a file of cases, and show and offer their answers."""
    asked.require_query()
    slot, net = (
        Slot("cases_file", "New cases", HELP, is_table=True, like=TABLE if loaded.own_graph else DATA),
        loaded.net,
    )

    def read(view: Page) -> DataTable | None:
        table = reading.table(view, slot, tuple(net.states))
        if table is not None:
            remember(
                "cases fit", (table, loaded), lambda: len(read_cases(table, net, loaded.data, DEFAULT_OPTIONS).rows)
            )
        return table

    uploads.uploader(page, slot)
    uploads.accept(page, read, slot)
    page.advice.clear()  # The data has been read, so what is left to mend is in this file's form.
    reading.form(page, slot, tuple(net.states))
    table = read(page)
    if table is None:
        draw.blocks(
            [Notice(f"Upload a table of cases to get {Asked(asked.query, {})} for each, given its own values.")]
        )
        return None

    questions, name = None, page.saved[slot.name]
    if loaded.own_graph and loaded.table is not None:
        try:
            job = partial(direct.prepare, loaded.table, asked.query, options["seed"])
            questions = jobs.study(
                "no graph", (loaded.table, asked.query, options["seed"]), job, label="Reading the rows…"
            )
        except InputError as error:
            draw.blocks([Notice(f"There are no answers without a graph. {error}", "warning")])
    answering = partial(_answered, net, loaded.data, asked.query, table, questions, options)
    cases = jobs.study("cases", (loaded, asked.query, table, options), answering, label="Answering each case…")

    summary, scores = content.summary(cases, asked, name, loaded.problems), content.scores(cases)
    draw.blocks(summary)
    downloads(lambda: cases, "cpest-cases", "cases with answers as")
    st.dataframe(
        content.shown(cases.head(MOST_SHOWN)), hide_index=True, height=250, alt="The cases, with their answers"
    )
    if len(cases) > MOST_SHOWN:
        draw.blocks([small(f"The first {MOST_SHOWN:,} cases; the download has them all.")])
    draw.blocks(scores)
    predicting = call(
        "networks.predict", "net", "data", repr(asked.query), repr(name), **options, **table.options.keywords()
    )
    return Report([*summary, *scores, *content.listing(cases)], None, [f"print({predicting})"])


def _answered(
    net: Network,
    data: pd.DataFrame,
    query: dict[str, str],
    table: DataTable,
    questions: Questions | None,
    options: dict[str, Any],
    progress: Progress,
) -> pd.DataFrame:
    """The three estimates for each case, and the answer without a graph if there are `questions`."""
    cases = networks.predict(net, data, query, table, progress=progress, **options)
    if questions is not None:
        _, codes, places, _ = read_cases(table, net, data, DEFAULT_OPTIONS)
        answers = questions.ask(read_data_table(table, like=questions.data.schema))
        on_cases = [Note.of(note) for note in answers.attrs["notes"] if note not in questions.notes]
        cases.attrs["notes"] += [
            *direct.table_warnings(questions),
            *(note.after("Without a graph: ") for note in on_cases),
        ]
        for column, source in content.NO_GRAPH.items():
            cases[column] = answers[source].to_numpy()[places]
        chances = {method: cases[method].to_numpy() for method in ("no_graph", *ESTIMATES)}
        cases.attrs |= scored(net, query, codes, chances)
    return cases
