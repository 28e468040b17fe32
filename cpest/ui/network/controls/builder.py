"""From a table to a network: its columns, an outcome, a suggested or typed graph, and cut points."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from textwrap import indent
from typing import Any

import pandas as pd
import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import InputError, quoted
from cpest.common.notes import warnings_in
from cpest.model.columns import usable_columns
from cpest.networks.graphs.suggest import compare_graphs, edge_confidence
from cpest.networks.model import intervals
from cpest.networks.samples import rarest
from cpest.tables.attribute import Attribute
from cpest.tables.data import DataTable
from cpest.tables.discrete import BINS, Discretised, discretise
from cpest.ui.network.content import graphs as content
from cpest.ui.network.controls.background import Background
from cpest.ui.network.controls.loading import TABLE
from cpest.ui.network.controls.question import QuestionForm, read_items
from cpest.ui.network.graph.drawing import Confidence
from cpest.ui.network.loaded import Loaded, Recipe, Report
from cpest.ui.network.question import item_of
from cpest.ui.shell import draw, jobs, reading
from cpest.ui.shell.blocks import Heading, Notice, call, small
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember
from cpest.ui.shell.settings import named
from cpest.ui.shell.work import FILE

CUTS = "cuts."
EDGES_HELP = (
    "One or more on each line, such as `smoke -> lung, bronc`. `class -> *` points at every other column. "
    "Python pairs, a bnlearn model string, DOT or a from/to table can be pasted too."
)
# Each box's label and placeholder.
KNOWLEDGE = {"required": ("Required edges", "smoke -> lung"), "forbidden": ("Forbidden edges", "* -> age")}
RESAMPLES = 100
WIDE, RESAMPLES_IF_WIDE = 30, 25  # Columns, and the resamples for a table with more.


def cut_points(column: Attribute, text: str) -> list[float]:
    """Read cut points as they are typed: numbers, or dates for a column of dates."""
    if not column.is_date and re.search(r"\d,0\d|\d,\d.*(;|, )|(;|, ).*\d,\d", text):
        raise InputError(f"A comma parts two cut points, so write {quoted(text)} with none inside a number: 2.5, 1000.")
    words = re.findall(r"[^,;]+" if column.is_date else r"[^\s,;]+", text)
    return sorted({column.parse(word.strip()) for word in words if word.strip()})


class Builder:
    """The settings that turn one table into a network, and the widgets that change them."""

    def __init__(self, page: Page, table: DataTable) -> None:
        self.page, self.table, name = page, table, page.saved[FILE]
        edges = page.read("edges", "Edges", "") or ""
        knowledge = {setting: page.read(setting, label, "") or None for setting, (label, _) in KNOWLEDGE.items()}
        self.recipe = Recipe(table, name, repr(name), edges, int(page.value(BINS)), self._read_cuts(), "", **knowledge)
        self.binning: dict[str, Any] = self.recipe.binning()
        self.search: dict[str, Any] = self.binning | knowledge
        self.loaded, self.refusal = None, ""  # Without usable edges there is no network; the reason stands by the box.
        try:
            self.loaded = remember("loaded", self.recipe, self.recipe.load)
        except InputError as error:
            self.refusal = str(error)

    def _read_cuts(self) -> dict[str, list[float]]:
        cuts = {}
        for name in self.page.under(CUTS):
            text = self.page.read(CUTS + name, f"Cut points of {name}", "", partial(self._checked_cuts, name))
            if text:
                cuts[name] = cut_points(self.table[name], text)
        return cuts

    def _checked_cuts(self, name: str, text: str) -> str:
        if name not in self.table.names or not self.table[name].holds_numbers:
            raise InputError(f"The table has no column of numbers {quoted(name)} to cut.")
        return ", ".join(map(self.table[name].show, cut_points(self.table[name], text)))

    def used(self, loaded: Loaded) -> list[str]:
        """The settings that made the network."""
        binned, cuts = [name for name in loaded.net.states if intervals(loaded.net, name)], self.recipe.cuts
        return ["edges", *KNOWLEDGE, *(CUTS + name if name in cuts else BINS.name for name in binned)]

    def confidence(self, background: Background, loaded: Loaded) -> Confidence | None:
        """How often resampled rows join each pair of columns, once that is known. Some tables allow no search."""
        outcome = self.page.saved.get("outcome") or loaded.net.order[0]
        resamples = RESAMPLES if len(self.table.names) <= WIDE else RESAMPLES_IF_WIDE
        options: dict[str, Any] = self.search | {"resamples": resamples, "seed": int(self.page.value(p.SEED))}
        options["keep"] = list(loaded.net.states)
        job, key = partial(edge_confidence, self.table, outcome, **options), (self.table, outcome, options)
        with suppress(InputError):
            if (pairs := background.result("confidence", key, job, "Weighing the arrows…")) is not None:
                return {frozenset((pair.parent, pair.child)): pair.confidence for pair in pairs.itertuples()}
        return None

    def _columns(self) -> Discretised:
        """The usable columns as variables, with notes on the others."""
        usable = usable_columns(self.table, self.table.names, as_variables=True)
        columns = discretise(self.table, usable.names, **self.binning)
        return replace(columns, notes=[*columns.notes, *usable.notes])

    def tab(self, question: QuestionForm | None = None) -> Report:
        """Draw the outcome, the suggested graphs, the edges with their picture once they have one, and the columns."""
        try:
            columns = remember("columns", (self.table, self.binning), self._columns)
        except InputError as error:  # Typed edges can still do without the column that cannot be read.
            draw.blocks([Notice(f"No graph can be suggested. {error}", "warning")])
            self._knowledge_boxes()
            self._edges_box()
            return Report([], self.table.summary(), [])
        states = {name: list(column.cat.categories) for name, column in columns.frame.items()}
        outcomes = {"": "Choose the column to predict…"} | named(states)
        outcome = self.page.choice("outcome", "Outcome", outcomes, width=320)
        suggestions = st.container()
        if question is None and (warnings := warnings_in(self.table.notes_on())):  # Else they are above the tabs.
            with suggestions:
                draw.blocks([Notice("\n".join(warnings))])
                reading.offers(self.page, warnings, TABLE)
        if outcome or self.recipe.edges or self.recipe.required or self.recipe.forbidden:
            self._knowledge_boxes()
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

        with suggestions:
            try:
                graphs = self._suggestions(outcome, rarest(columns.frame[outcome]))
            except InputError as error:
                draw.blocks([Notice(f"No graph can be suggested. {error}", "warning")])
                return Report(listing, self.table.summary(), [])
        blocks = [content.scores(graphs), *content.verdict(graphs, outcome), *listing]
        options = self.search | self.table.options.keywords()
        suggesting = call("networks.suggest_edges", self.recipe.source, repr(outcome), "kind=kind", **options)
        code = [f"for kind in {list(graphs['kind'])}:", indent(f"print({suggesting})", "    ")]
        return Report(blocks, graphs.assign(outcome=outcome), code)

    def _knowledge_boxes(self) -> None:
        with self.page.folded("Edges that the graph must have, or must not"), st.container(horizontal=True):
            for setting, (label, example) in KNOWLEDGE.items():
                self.page.text(setting, label, st.text_area, placeholder=example, height=80)

    def _edges_box(self) -> None:
        self.page.text(
            "edges",
            "Edges",
            st.text_area,
            placeholder="Or type your own: smoke -> lung, bronc",
            help=EDGES_HELP,
            height=140,
        )
        if self.refusal and self.recipe.edges.strip():
            draw.blocks([Notice(self.refusal, "error")])

    def _cut_controls(self, columns: Discretised) -> None:
        numeric = [name for name in columns.frame if self.table[name].holds_numbers]
        if not numeric:
            return
        with st.container(horizontal=True):
            if set(columns.cuts) - set(self.recipe.cuts):
                self.page.number(BINS, width=140)
            first = next(iter(columns.cuts), numeric[0])
            name = st.selectbox("Column to cut", numeric, numeric.index(first), width=240)
            setting = CUTS + name

            def write(text: str) -> None:
                self.page.put(setting, self._checked_cuts(name, text), "")

            st.text_input(
                "Cut points",
                placeholder=", ".join(map(self.table[name].show, columns.cuts.get(name, ()))),
                help="Separated by commas. Each belongs to the bin below it. Empty the box to go back to Bins.",
                width=240,
                **self.page.bind(setting, "text", self.page.saved.get(setting, ""), write),
            )

    def _suggestions(self, outcome: str, state: str) -> pd.DataFrame:
        options: dict[str, Any] = self.search | {"seed": int(self.page.value(p.SEED))}
        job = partial(compare_graphs, self.table, outcome, **options)
        graphs = jobs.study("graphs", (self.table, outcome, options), job, label="Trying three graphs…")
        for column, graph in zip(st.columns(len(graphs), border=True), graphs.to_dict("records"), strict=True):
            with column:
                draw.blocks(content.card(graph))
                if graph["kind"] != "none":
                    in_use = graph["edges"].strip() == self.recipe.edges.strip()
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
        self.page.put("edges", edges)
        self.page.put("view", None)
        query = read_items(self.page, "query")
        if not query:
            self.page.put("query", json.dumps([item_of(outcome, state)]))
        elif not any(item.startswith(item_of(outcome, "")) for item in query):
            self.page.notes.append(f"The query stays as it was. To ask about {outcome}, click it in the graph.")
