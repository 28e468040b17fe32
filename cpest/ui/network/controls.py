"""Where the network page's graph and data come from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import pandas as pd
import streamlit as st

from cpest import data, networks
from cpest.common import parameters as p
from cpest.common.errors import InputError, counted
from cpest.networks.model import Network
from cpest.networks.readers.data import BINS
from cpest.tables.table import read_table
from cpest.ui.shell import session
from cpest.ui.shell.blocks import Blocks, Note, call, small
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import File, remember
from cpest.ui.shell.settings import Controls

SOURCES = {
    "asia": "Asia, the chest clinic",
    "naive_bayes": "Naive Bayes, for spam",
    "drugs": "Naive Bayes, on the drug data",
    "file": "Upload a network…",
    "edges": "Type edges for my data…",
}
CREDITS = {
    "asia": "Network: Lauritzen and Spiegelhalter (1988).",
    "naive_bayes": "This network is made up.",
    "drugs": data.DRUG_CREDIT,
}
OPENING = {
    "asia": (["tub = yes"], ["asia = yes", "xray = yes"]),
    "naive_bayes": (["spam = yes"], ["winner = yes", "meeting = yes"]),
}
SIZE = p.SIZE.but(slider=(10, 1000))
ROWS = {"sample": "Sample it from the network", "file": "Upload it"}


@dataclass(frozen=True, eq=False)
class Graph:
    source: str
    name: str
    net: Network
    code: str


@dataclass(frozen=True, eq=False)
class Loaded:
    graph: Graph
    data: pd.DataFrame = field(repr=False)
    code: str
    sampled: bool = False

    def blocks(self) -> Blocks:
        graph, notes = self.graph, [*self.graph.net.notes, *self.data.attrs.get("notes", [])]
        rows = counted(len(self.data), "row") + " sampled from it" * self.sampled
        said = (
            f"{graph.name}: {counted(len(graph.net.states), 'variable')}, and {rows}. {CREDITS.get(graph.source, '')}"
        )
        return [small(said), *[Note(" ".join(notes))] * bool(notes)]


@cache
def _built_in(source: str) -> Graph:
    return Graph(source, SOURCES[source], getattr(networks, source)(), f"net = networks.{source}()")


def _typed(source: str, edges: str, file: File, path: str, **options: Any) -> Loaded:
    net, rows = networks.network_from_edges(edges, file.content, **options)
    code = f"net, data = {call('networks.network_from_edges', repr(edges), path, **options)}"
    return Loaded(Graph(source, file.name, net, code), rows, "")


def _drugs(bins: int) -> Loaded:
    features = [name for name in read_table(data.DRUGS).frame if name not in (*data.DRUG_NON_FEATURES, "potent")]
    loaded = _typed(
        "drugs", f"potent -> {', '.join(features)}", File(SOURCES["drugs"], data.DRUGS), "cpest.data.DRUGS", bins=bins
    )
    loaded.data.attrs["notes"] = loaded.data.attrs["notes"][:1]
    return loaded


def _data_file() -> tuple[File | None, dict[str, Any]]:
    form = Controls("network data")
    file = session.upload(
        "network data", "Data table", lambda: form.forget("skip"), "CSV or xlsx, with a column for each variable."
    )
    return file, {"skip_bad_rows": form.toggle("skip", "Leave out incomplete and bad rows")} if file else {}


def _graph(source: str) -> Graph:
    if source != "file":
        return _built_in(source)
    if not (file := session.held("network")):
        raise InputError("Upload a BIF, XMLBIF, Hugin .net or GeNIe .xdsl file.", "data")
    code = f"net = networks.read_network({file.name!r})"
    return remember("graph", file, lambda: Graph(source, file.name, networks.read_network(file.content), code))


def _with_data(graph: Graph, file: File, options: dict[str, Any]) -> Loaded:
    code = f"data = {call('networks.read_data', repr(file.name), 'net', **options)}"
    return Loaded(graph, networks.read_data(file.content, graph.net, **options), code)


def _sampled(graph: Graph, size: int, seed: int) -> Loaded:
    return Loaded(
        graph, networks.sample(graph.net, size, seed=seed), f"data = networks.sample(net, {size}, seed={seed})", True
    )


def controls(page: Controls, seed: int) -> Callable[[], Loaded]:
    """Draws the controls, and returns how to load what they say."""
    source = page.choice("network", "Network", SOURCES)
    if source == "drugs":
        bins = page.integer(BINS)
        return lambda: remember("network", (source, bins), lambda: _drugs(bins))
    return _edge_controls(page) if source == "edges" else _data_controls(page, source, seed)


def _edge_controls(page: Controls) -> Callable[[], Loaded]:
    file, options = _data_file()
    how = "One or more on each line. `class -> *` makes naive Bayes."
    edges = page.text("edges", "Edges", st.text_area, placeholder="smoke -> lung, bronc\nlung -> xray", help=how)
    options["bins"] = page.integer(BINS)

    def read() -> Loaded:
        if not file:
            raise InputError("Upload a data table, then type edges between its columns.", "data")
        return remember(
            "network", (edges, file, options), lambda: _typed("edges", edges, file, repr(file.name), **options)
        )

    return read


def _data_controls(page: Controls, source: str, seed: int) -> Callable[[], Loaded]:
    if source == "file":
        session.upload("network", "Network file", help="BIF, XMLBIF, Hugin .net or GeNIe .xdsl.")
    uploaded = page.choice("data", "Data", ROWS, widget=st.radio) == "file"
    file, options = _data_file() if uploaded else (None, {})
    size = int(page.value(SIZE) if uploaded else page.slider(SIZE))

    def read() -> Loaded:
        graph = _graph(source)
        if file:
            return remember("network", (graph, file, options), lambda: _with_data(graph, file, options))
        return remember("network", (graph, size, seed), lambda: _sampled(graph, size, seed))

    return read


def load(page: Page, read: Callable[[], Loaded]) -> tuple[Loaded, Blocks]:
    """What the controls say; or, with a message, what was loaded before."""
    before, messages = st.session_state.get("loaded network"), Blocks()
    try:
        loaded = read()
    except InputError as error:
        loaded = before or _sampled(_built_in("asia"), int(SIZE.default), 0)
        messages = [
            Note(f"{error}\nUntil then, what was loaded before stays.", "info" if error.remedy == "data" else "error")
        ]
    if before and before.graph.net.states != loaded.graph.net.states and not page.by_address:
        page.forget("query", "evidence", "target")
    st.session_state["loaded network"] = loaded
    return loaded, messages


def question(page: Controls, loaded: Loaded) -> tuple[dict[str, str], dict[str, str]]:
    """The query and the evidence. Of two states of one variable, the later choice wins."""
    net = loaded.graph.net
    options = {f"{name} = {state}": (name, state) for name, states in net.states.items() for state in states}
    query, evidence = OPENING.get(loaded.graph.source) or remember("opening", loaded.graph, lambda: _opening(loaded))
    found: list[dict[str, str]] = []

    def one_state_each(picked: list[str]) -> list[str]:
        return list({options[each][0]: each for each in picked}.values())

    for name, default in (("query", query), ("evidence", evidence)):
        picked = page.several(name, name.capitalize(), options, default, one_state_each, placeholder="Type a variable")
        found.append(dict(options[each] for each in picked))
    return found[0], found[1]


def _opening(loaded: Loaded) -> tuple[list[str], list[str]]:
    """The first variable, given some of the last as they are in the first row, which is evidence that can occur."""
    first, *others = (f"{name} = {loaded.data[name].iloc[0]}" for name in loaded.graph.net.order)
    return [first], others[-3:]
