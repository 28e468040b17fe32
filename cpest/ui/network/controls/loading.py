"""The controls that choose a network and its data. Each network has its own data file and its own question."""

from functools import cache

import streamlit as st

import cpest.data
from cpest import networks
from cpest.common import parameters as p
from cpest.common.errors import InputError, counted
from cpest.common.notes import warnings_in
from cpest.networks.model import Network
from cpest.networks.readers.data import match_data
from cpest.tables.data import DataTable, read_data_table
from cpest.tables.discrete import BINS
from cpest.ui.network.controls import what_if
from cpest.ui.network.loaded import Loaded, Recipe
from cpest.ui.shell import draw, reading, uploads
from cpest.ui.shell.blocks import Notice, call, small
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import read_once, remember
from cpest.ui.shell.work import FILE, Slot

OWN_KINDS = {"edges": "Start from my table…", "file": "Upload a network…"}
KINDS = {
    "asia": "Asia, the chest clinic",
    "naive_bayes": "Naive Bayes, for spam",
    "drugs": "Naive Bayes, on the drug data",
}
BUILT_IN = {"asia": networks.asia(), "naive_bayes": networks.naive_bayes()}
CREDITS = {"asia": "Network: Lauritzen and Spiegelhalter (1988).", "naive_bayes": "This network is made up."}
KEEP = ("size", "seed", "t", "alpha", "bdeu", "repeats", "splits")  # These say nothing about one network.
DATA_ORIGINS = {"sample": "Sampled", "file": "My own"}
SIZE = p.SIZE.but(slider=(10, 1000))
NETWORK_FORMATS = "BIF, XMLBIF, Hugin .net, GeNIe .xdsl or Netica .dne"
TABLE_FORMATS = "CSV, xlsx, ARFF or Parquet, with a column for each variable. Values may be missing."
NETWORK = Slot(FILE, "Network file", f"{NETWORK_FORMATS}.")
TABLE = Slot(FILE, "Data table", TABLE_FORMATS, is_table=True)
DATA = TABLE._replace(name="data_file")


def choose_kind(page: Page) -> str:
    """The box Network."""
    return page.example("network", "Network", KINDS, OWN_KINDS, keep=KEEP, carry=("query", "evidence"))


def own_table(page: Page) -> DataTable:
    """Draw the uploader of a table that has no network yet, and read it."""
    uploads.uploader(page, TABLE)
    table = reading.data_table(page, TABLE)
    if table is None:
        raise InputError("Upload a table with a row for each case. cpest will suggest a graph for its columns.", "data")
    return table


def network_with_data(page: Page, kind: str) -> Loaded:
    """Draw the controls of a built-in or uploaded network and of its data, and load both."""
    if kind == "drugs":
        bins = page.integer(BINS)
        return remember("loaded", (kind, bins), lambda: _drugs(bins).load())

    def read(view: Page) -> None:
        net, name, code = _network(view, kind)
        if not _is_sampled(view, net):
            _uploaded(view, net, name, code, CREDITS.get(kind, ""))

    if kind == "file":
        uploads.uploader(page, NETWORK)
    if page.saved.get("data") != "file":  # Its uploader is hidden, so a refused table could not be discarded.
        page.work.candidates.pop(DATA.name, None)
    uploads.accept(page, read, NETWORK, DATA)
    if kind == "file":
        _encoding_box(page)
    net, name, code = _network(page, kind)
    if net.tables:
        page.choice("data", "Data", DATA_ORIGINS, widget=st.radio, horizontal=True)
    if _is_sampled(page, net):
        return _sampled(page, net, name, code, CREDITS.get(kind, ""))
    uploads.uploader(page, DATA)
    reading.form(page, DATA, tuple(net.states))
    return _uploaded(page, net, name, code, CREDITS.get(kind, ""))


def _encoding_box(page: Page) -> None:
    """Offer to name a network file's encoding, if the file needs that or has one."""
    file, form = reading.subject(page, NETWORK)
    refused = page.work.candidates.get(FILE)
    needed = refused is not None and refused.refusal is not None and refused.refusal.remedy == "encoding"
    if file is not None and (needed or "encoding" in form.saved):
        with reading.panel(form, file, {"encoding": reading.REMEDIES["encoding"]}, needed):
            form.text("encoding", "Encoding", help=reading.BOXES["encoding"][1])


def _network(page: Page, kind: str) -> tuple[Network, str, str]:
    """The network, its name, and the Python that loads it."""
    if kind != "file":
        return BUILT_IN[kind], KINDS[kind], f"net = networks.{kind}()"
    file = page.file(NETWORK)
    if file is None:
        raise InputError(f"Upload a network: {NETWORK_FORMATS}.", "data")
    encoding = page.part(NETWORK.prefix).read("encoding", "Encoding", "") or None
    net = read_once(file, ("network", encoding), lambda: networks.read_network(file.content, encoding=encoding))
    return net, file.name, f"net = {call('networks.read_network', repr(file.name), encoding=encoding)}"


def _is_sampled(page: Page, net: Network) -> bool:
    if not net.tables:  # So the visitor's table stays in use, if the next network has tables.
        page.put("data", "file")
    return page.chosen("data", "Data", DATA_ORIGINS) == "sample"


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


def _uploaded(page: Page, net: Network, name: str, code: str, credit: str) -> Loaded:
    file, table = page.file(DATA), reading.table(page, DATA, tuple(net.states))
    if file is None or table is None:
        raise InputError(f"Upload a data table for {name}, with a column for each variable.", "data")

    def match() -> Loaded:
        try:
            data = match_data(table, net, keep_incomplete=True)
        except InputError as error:
            raise InputError(f"{file.name} does not fit {name}. {error}", error.remedy) from None
        loading = call("networks.read_data", repr(file.name), "net", keep_incomplete=True, **table.options.keywords())
        notes = [*net.notes, *data.attrs.pop("notes")]
        problems = [*net.notes, *warnings_in(notes)]
        lines = [code, f"data = {loading}"]
        return Loaded(name, net, data, file.name, lines, notes, problems, credit)

    return remember("loaded", (net, table), match)


@cache
def _drug_table() -> DataTable:
    return read_data_table(cpest.data.DRUGS)


def _drugs(bins: int) -> Recipe:
    table = _drug_table()
    features = [name for name in table.names if name not in (*cpest.data.DRUG_NON_FEATURES, "potent")]
    edges = f"potent -> {', '.join(features)}"
    return Recipe(table, KINDS["drugs"], "cpest.data.DRUGS", edges, bins, {}, cpest.data.DRUG_CREDIT)


def chosen_rows(page: Page, loaded: Loaded) -> Loaded:
    """Offer to leave out the rows with missing values, if there are any."""
    if not loaded.incomplete_rows:
        return loaded
    how = "They are used on the assumption that values are missing at random."
    if page.toggle("incomplete", "Use incomplete rows", True, help=how):
        return loaded
    if loaded.incomplete_rows == len(loaded.data):
        raise InputError("Every row has a missing value, so none is left. Turn on “Use incomplete rows”.")
    return remember("complete rows", loaded, loaded.complete_rows)


def used(loaded: Loaded, kind: str) -> list[str]:
    """The settings that made the network and its data."""
    names = ["incomplete"] if kind in OWN_KINDS else ["network", "incomplete"]
    if kind == "drugs":
        names.append(BINS.name)
    return [*names, SIZE.name, p.SEED.name, what_if.PREFIX] if loaded.sampled else names


def describe(page: Page, loaded: Loaded) -> None:
    """Name what is loaded. Problems in its files stand open, and routine notes are folded."""
    routine = [note for note in loaded.notes if note not in loaded.problems]
    with st.container():
        draw.blocks([small(loaded.describe())])
        if loaded.problems:
            draw.blocks([Notice("\n".join(loaded.problems))])
        reading.offers(page, loaded.notes, TABLE if loaded.own_graph else DATA)
        if routine:
            with st.expander(f"{counted(len(routine), 'note')} on the data", type="compact"):
                draw.blocks([small(note) for note in routine])
