"""From a table to a network: its columns, an outcome, a suggested or typed graph, and cut points."""

import json
import math
import re
from functools import partial
from textwrap import indent
from typing import Any

import pandas as pd
import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import InputError, plain, quoted
from cpest.networks.readers.data import build_network
from cpest.networks.suggest import compare_graphs
from cpest.tables.data import DataTable
from cpest.tables.discrete import BINS, Discretised, discretise
from cpest.ui.network.content import graphs as content
from cpest.ui.network.controls.question import QuestionForm, read_items
from cpest.ui.network.loaded import Loaded, Report
from cpest.ui.network.question import is_binned, item_of
from cpest.ui.shell import draw, jobs
from cpest.ui.shell.blocks import Heading, Notice, call, small
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember, widget_changed
from cpest.ui.shell.settings import named
from cpest.ui.shell.work import FILE

CUTS = "cuts."
EDGES_HELP = (
    "One or more on each line, such as `smoke -> lung, bronc`. `class -> *` points at every other column. "
    "Python pairs, a bnlearn model string, DOT or a from/to table can be pasted too."
)


def cut_points(name: str, text: str) -> list[float]:
    """Read cut points as they are typed.

    >>> cut_points("bili", "2.5, 1")
    [1.0, 2.5]
    """
    points = set()
    for word in re.findall(r"[^\s,;]+", text):
        try:
            point = float(word)
        except ValueError:
            point = math.nan
        if not math.isfinite(point):
            raise InputError(f"The cut points of {quoted(name)} must be numbers such as 1, 2.5, not {quoted(word)}.")
        points.add(point)
    return sorted(points)


class Builder:
    """The settings that turn one table into a network, and the widgets that change them."""

    def __init__(self, page: Page, table: DataTable) -> None:
        self.page, self.table, self.name = page, table, page.saved[FILE]
        self.binning: dict[str, Any] = {"bins": int(page.value(BINS)), "cuts": self._read_cuts() or None}
        self.edges = page.read("edges", "Edges", "") or ""

    def _read_cuts(self) -> dict[str, list[float]]:
        cuts = {}
        for setting in list(self.page.saved):
            if setting.startswith(CUTS):
                name = setting.removeprefix(CUTS)
                text = self.page.read(setting, f"Cut points of {name}", "", partial(self._checked_cuts, name))
                if text:
                    cuts[name] = cut_points(name, text)
        return cuts

    def _checked_cuts(self, name: str, text: str) -> str:
        if name not in self.table.names or not self.table[name].numeric:
            raise InputError(f"The table has no column of numbers {quoted(name)} to cut.")
        return ", ".join(map(plain, cut_points(name, text)))

    def load(self) -> Loaded | None:
        """The network of the edges. Without usable edges there is none, and the reason stands by their box."""
        try:
            return self._built()
        except InputError:
            return None

    def used(self, loaded: Loaded) -> list[str]:
        """The settings that made the network."""
        binned, cuts = [name for name in loaded.net.states if is_binned(loaded.net, name)], self.binning["cuts"] or ()
        return ["edges", *(CUTS + name if name in cuts else BINS.name for name in binned)]

    def _built(self) -> Loaded:
        def build() -> Loaded:
            built = build_network(self.edges, self.table, **self.binning, keep_incomplete=True)
            options = self.binning | {"keep_incomplete": True} | self.table.options.keywords()
            building = call("networks.network_from_edges", repr(self.edges), repr(self.name), **options)
            code, problems = [f"net, data = {building}"], self.table.notes_on(built.net.states)
            return Loaded(self.name, built.net, built.frame, self.name, code, built.notes, problems)

        return remember("loaded", (self.table, self.edges, self.binning), build)

    def tab(self, question: QuestionForm | None = None) -> Report:
        """Draw the outcome, the suggested graphs, the edges with their picture once they have one, and the columns."""
        try:
            columns = remember("columns", (self.table, self.binning), lambda: discretise(self.table, **self.binning))
        except InputError as error:  # Typed edges can still do without the column that cannot be read.
            draw.blocks([Notice(f"No graph can be suggested. {error}", "warning")])
            self._edges_box()
            return Report([], self.table.summary(), [])
        states = {name: list(column.cat.categories) for name, column in columns.frame.items()}
        outcomes = {"": "Choose the column to predict…"} | named(states)
        outcome = self.page.choice("outcome", "Outcome", outcomes, width=320)
        suggestions = st.container()
        self._edges_box()
        with st.container():
            if question is not None:
                question.graph()
        draw.blocks([Heading("Columns")])
        self._cut_controls(columns)
        listing = content.columns(self.table, states)
        draw.blocks(listing)
        if not outcome:
            return Report(listing, self.table.summary(), [])

        counts = columns.frame[outcome].value_counts()
        rarest = counts[counts > 0].idxmin()  # Most often the event of interest.
        with suggestions:
            graphs = self._suggestions(outcome, rarest)
        blocks = [content.scores(graphs), *content.verdict(graphs, outcome), *listing]
        options = self.binning | self.table.options.keywords()
        suggesting = call("networks.suggest_edges", repr(self.name), repr(outcome), "kind=kind", **options)
        code = [f"for kind in {list(graphs['kind'])}:", indent(f"print({suggesting})", "    ")]
        return Report(blocks, graphs.assign(outcome=outcome), code)

    def _edges_box(self) -> None:
        self.page.text(
            "edges",
            "Edges",
            st.text_area,
            placeholder="Or type your own: smoke -> lung, bronc",
            help=EDGES_HELP,
            height=140,
        )
        if self.edges.strip():
            try:
                self._built()
            except InputError as error:
                draw.blocks([Notice(str(error), "error")])

    def _cut_controls(self, columns: Discretised) -> None:
        numeric = [name for name in columns.frame if self.table[name].numeric]
        if not numeric:
            return
        with st.container(horizontal=True):
            if set(columns.cuts) - set(self.binning["cuts"] or ()):
                self.page.number(BINS, width=140)
            first = next(iter(columns.cuts), numeric[0])
            name = st.selectbox("Column to cut", numeric, numeric.index(first), on_change=widget_changed, width=240)
            setting = CUTS + name

            def write(text: str) -> None:
                self.page.put(setting, self._checked_cuts(name, text), "")

            st.text_input(
                "Cut points",
                placeholder=", ".join(map(plain, columns.cuts.get(name, ()))),
                help="Such as 1, 2.5. A cut point belongs to the bin below it. Empty the box to go back to Bins.",
                width=240,
                **self.page.bind(setting, "text", self.page.saved.get(setting, ""), write),
            )

    def _suggestions(self, outcome: str, state: str) -> pd.DataFrame:
        options: dict[str, Any] = self.binning | {"seed": int(self.page.value(p.SEED))}
        job = partial(compare_graphs, self.table, outcome, **options)
        graphs = jobs.study("graphs", (self.table, outcome, options), job, label="Trying three graphs…")
        for column, graph in zip(st.columns(len(graphs), border=True), graphs.to_dict("records"), strict=True):
            with column:
                draw.blocks(content.card(graph))
                in_use = graph["edges"].strip() == self.edges.strip()
                st.button(
                    "In use" if in_use else "Use this graph",
                    key=f"use-{graph['kind']}",
                    on_click=self._use,
                    args=(graph["edges"], outcome, state),
                    disabled=in_use,
                )
                draw.blocks([small(content.SHAPES[graph["kind"]])])
        draw.blocks(content.verdict(graphs, outcome))
        return graphs

    def _use(self, edges: str, outcome: str, state: str) -> None:
        """Take a suggested graph, and go to the answer. The question stays as it is."""
        widget_changed()
        self.page.put("edges", edges)
        self.page.put("view", None)
        query = read_items(self.page, "query")
        if not query:
            self.page.put("query", json.dumps([item_of(outcome, state)]))
        elif not any(item.startswith(item_of(outcome, "")) for item in query):
            self.page.notes.append(f"The query stays as it was. To ask about {outcome}, click it in the graph.")
