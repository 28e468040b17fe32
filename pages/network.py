"""Three estimates on any network, and two studies of them."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from cpest import networks
from cpest.common import parameters as p
from cpest.common.errors import InputError
from cpest.networks.inference import Question
from cpest.ui.network import content as network
from cpest.ui.network import controls as network_source
from cpest.ui.shell import draw, jobs
from cpest.ui.shell.blocks import Blocks, Heading, call
from cpest.ui.shell.page import Page, downloads
from cpest.ui.shell.session import remember
from cpest.ui.shell.settings import named

VIEWS = {"estimates": "Estimates", "study": "Repeated sampling", "classifiers": "As classifiers"}
REPEATS = p.REPEATS.but(label="Training sets", default=200, low=2, step=10, slider=(10, 1000))
SPLITS = p.REPEATS.but(name="splits", default=20, low=2, high=1000, slider=(2, 100))


def estimates() -> tuple[networks.Answer, pd.DataFrame]:
    with st.spinner("Estimating…", show_time=True):
        found = networks.estimate(net, loaded.data, query, evidence, **options)
    if loaded.sampled:
        try:
            return found, found.table.assign(truth=Question(net, query, evidence).truth())
        except InputError as error:
            found.notes.append(f"There is no truth to compare with. {error}")
    return found, found.table


def sampling_study() -> tuple[Blocks, pd.DataFrame, str]:
    net.require_tables()
    with st.container(width=420):
        repeats, size = int(page.slider(REPEATS)), len(loaded.data)
    job = partial(networks.sampling_study, net, query, evidence, size=size, repeats=repeats, **options)
    table = jobs.study("sampling", (loaded.graph, query, evidence, job.keywords), job)
    code = call("networks.sampling_study", "net", repr(query), repr(evidence), **job.keywords)
    return network.study(table, network.asked(query, evidence), size, repeats), table, code


def classifier_study() -> tuple[Blocks, pd.DataFrame, str]:
    with st.container(horizontal=True, gap="medium"):
        target = page.choice("target", "Class variable", named(net.states), next(iter(query), None), width=240)
        with st.container(width=360):
            repeats = int(page.slider(SPLITS))
    job = partial(
        networks.classifier_study, net, target, None if loaded.sampled else loaded.data, repeats=repeats, **options
    )
    table = jobs.study("classifiers", (loaded.graph if loaded.sampled else loaded, target, job.keywords), job)
    code = call("networks.classifier_study", "net", repr(target), *["data"] * (not loaded.sampled), **job.keywords)
    return network.classifiers(table, target, repeats), table, code


with Page("network") as page:
    controls, main = page.columns()
    with controls:
        seed = int(page.value(p.SEED))
        loaded, messages = network_source.load(page, network_source.controls(page, seed))
        net, (query, evidence) = loaded.graph.net, network_source.question(page, loaded)
        with st.expander("Prior and seed"):
            alpha, bdeu = page.slider(p.ALPHA), page.toggle("bdeu", "BDeu: spread d over each table")
            options: dict[str, Any] = {"alpha": alpha, "bdeu": bdeu, "seed": page.integer(p.SEED)}
    with main:
        draw.blocks(about := messages + loaded.blocks())
        view, tab = page.tabs("view", VIEWS)
    with tab:
        asking = call("networks.estimate", "net", "data", repr(query), repr(evidence), **options)
        try:
            found, table = remember("answer", (loaded, query, evidence, options), estimates)
            shown = network.answer(net, query, evidence, found, table, len(loaded.data))
        except InputError:
            if view != "classifiers":
                draw.blocks([network.graph(net, query, evidence)])
                raise
            shown = []
        lines = [f"a = {asking}", "print(a.wrong_ml, a.right_ml, a.bayes)"] if shown else []
        if view == "estimates":
            draw.blocks(shown)
        else:
            study, table, code = sampling_study() if view == "study" else classifier_study()
            draw.blocks(study)
            shown, lines = [*shown, Heading(VIEWS[view]), *study], [*lines, f"print({code})"]
        with st.container(horizontal=True):
            downloads(lambda: table, f"cpest-{view}", "results as", xlsx=False)
            downloads(lambda: loaded.data, "cpest-data", "data as", xlsx=False)
        imports = "import cpest.data\n" * (loaded.graph.source == "drugs") + "from cpest import networks\n"
        page.handout_button(
            lambda: about + shown, "\n".join(filter(None, [imports, loaded.graph.code, loaded.code, *lines]))
        )
