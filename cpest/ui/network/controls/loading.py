"""The controls that choose a network and its data. Each network has its own data file and its own question."""

from dataclasses import replace
from functools import cache

import streamlit as st

import cpest.data
from cpest import networks
from cpest.common import parameters as p
from cpest.common.errors import InputError, counted
from cpest.networks.model import Network
from cpest.networks.readers.data import build_network, match_data
from cpest.tables.data import DataTable, read_data_table
from cpest.tables.discrete import BINS
from cpest.ui.network.controls import what_if
from cpest.ui.network.loaded import Loaded
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import Notice, call, small
from cpest.ui.shell.data_form import data_table
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember
from cpest.ui.shell.sources import Source

KINDS = {
    "asia": "Asia, the chest clinic",
    "naive_bayes": "Naive Bayes, for spam",
    "drugs": "Naive Bayes, on the drug data",
    "edges": "Start from my table…",
    "file": "Upload a network…",
}
BUILT_IN = {"asia": networks.asia(), "naive_bayes": networks.naive_bayes()}
CREDITS = {"asia": "Network: Lauritzen and Spiegelhalter (1988).", "naive_bayes": "This network is made up."}
OWN_SETTINGS = (
    *("query", "evidence", "view", "target", "variable"),
    *("data", "incomplete", "table."),
    *("outcome", "edges", "bins", "cuts."),
)
DATA_ORIGINS = {"sample": "Sampled", "file": "My own"}
SIZE = p.SIZE.but(slider=(10, 1000))
NETWORK_FORMATS = "BIF, XMLBIF, Hugin .net, GeNIe .xdsl or Netica .dne"
TABLE_FORMATS = "CSV, xlsx, ARFF or Parquet, with a column for each variable. Values may be missing."


def choose_kind(page: Page) -> str:
    """The box Network. For a visitor's own file, the handout names the file instead."""
    kind = page.choice("network", "Network", KINDS)
    if kind in ("edges", "file"):
        del page.used["Network"]
    return kind


def own_table(page: Page) -> DataTable:
    """Draw the uploader of a table that has no network yet, and read it."""
    file = page.upload("table", "Data table", TABLE_FORMATS)
    source = page.source(file, OWN_SETTINGS)
    if file is None:
        raise InputError("Upload a table with a row for each case. cpest will suggest a graph for its columns.", "data")
    return data_table(source, file)


def network_with_data(page: Page, kind: str) -> Loaded:
    """Draw the controls of a built-in or uploaded network and of its data, and load both."""
    if kind == "drugs":
        page.source(kind, OWN_SETTINGS)
        bins = page.integer(BINS)
        return remember("loaded", (kind, bins), lambda: _drugs(bins))

    if kind == "file":
        file = page.upload("network", "Network file", f"{NETWORK_FORMATS}.")
        source = page.source(file, OWN_SETTINGS)
        if file is None:
            raise InputError(f"Upload a network: {NETWORK_FORMATS}.", "data")
        net = remember("network", file, lambda: networks.read_network(file.content))
        name, code = file.name, f"net = networks.read_network({file.name!r})"
    else:
        source = page.source(kind, OWN_SETTINGS)
        net, name, code = BUILT_IN[kind], KINDS[kind], f"net = networks.{kind}()"

    if net.tables and page.choice("data", "Data", DATA_ORIGINS, widget=st.radio, horizontal=True) == "sample":
        return _sampled(page, net, name, code, CREDITS.get(kind, ""))
    return _uploaded(source, net, name, code, CREDITS.get(kind, ""))


def _sampled(page: Page, original: Network, name: str, code: str, credit: str) -> Loaded:
    size, seed = int(page.slider(SIZE)), int(page.value(p.SEED))
    edits = what_if.read_edits(page, original)
    net = remember("edited network", (original, edits), lambda: what_if.edited(original, edits))

    def sample() -> Loaded:
        lines = [code]
        lines += [f"net = net.with_table({variable!r}, {rows})" for variable, rows in edits.items()]
        lines.append(f"data = networks.sample(net, {size}, seed={seed})")
        data = networks.sample(net, size, seed=seed)
        notes = list(net.notes)
        return Loaded(name, net, data, None, lines, notes, notes, credit, tuple(edits), original)

    return remember("loaded", (net, size, seed), sample)


def _uploaded(source: Source, net: Network, name: str, code: str, credit: str) -> Loaded:
    file = source.upload("data", "Data table", TABLE_FORMATS)
    if file is None:
        raise InputError(f"Upload a data table for {name}, with a column for each variable.", "data")
    table = data_table(source, file, expected=tuple(net.states))

    def match() -> Loaded:
        try:
            matched = match_data(table, net, keep_incomplete=True)
        except InputError as error:
            advice = " Under “How to read the data”, you can leave out bad rows." if error.remedy == "skip" else ""
            raise InputError(f"{file.name} does not fit {name}. {error}{advice}") from None
        reading = call("networks.read_data", repr(file.name), "net", keep_incomplete=True, **table.options.keywords())
        notes = [*net.notes, *matched.notes]
        problems = [*net.notes, *table.notes]
        return Loaded(name, net, matched.frame, file.name, [code, f"data = {reading}"], notes, problems, credit)

    return remember("loaded", (net, table), match)


@cache
def _drug_table() -> DataTable:
    return read_data_table(cpest.data.DRUGS)


def _drugs(bins: int) -> Loaded:
    table = _drug_table()
    features = [name for name in table.names if name not in (*cpest.data.DRUG_NON_FEATURES, "potent")]
    edges = f"potent -> {', '.join(features)}"
    built = build_network(edges, table, bins=bins)
    building = call("networks.network_from_edges", repr(edges), "cpest.data.DRUGS", bins=bins)
    code = ["import cpest.data", f"net, data = {building}"]
    name = KINDS["drugs"]
    return Loaded(name, built.net, built.frame, name, code, built.notes, credit=cpest.data.DRUG_CREDIT)


def chosen_rows(page: Page, loaded: Loaded) -> Loaded:
    """Offer to leave out the rows with missing values, if there are any."""
    incomplete = remember("incomplete", loaded, lambda: int(loaded.data.isna().any(axis=1).sum()))
    if not incomplete:
        return loaded
    how = "They are used on the assumption that values are missing at random."
    if page.toggle("incomplete", "Use incomplete rows", True, help=how):
        return loaded
    if incomplete == len(loaded.data):
        raise InputError("Every row has a missing value, so none is left. Turn on “Use incomplete rows”.")

    def complete_rows() -> Loaded:
        data = loaded.data.dropna().reset_index(drop=True)
        return replace(loaded, data=data, code=[*loaded.code, "data = data.dropna()"], left_out=incomplete)

    return remember("complete rows", loaded, complete_rows)


def describe(loaded: Loaded) -> None:
    """Name what is loaded. Problems in its files stand open, and routine notes are folded."""
    routine = [note for note in loaded.notes if note not in loaded.problems]
    with st.container():
        draw.blocks([small(loaded.describe())])
        if loaded.problems:
            draw.blocks([Notice("\n".join(loaded.problems))])
        if routine:
            with st.expander(f"{counted(len(routine), 'note')} on the data", type="compact"):
                draw.blocks([small(note) for note in routine])
