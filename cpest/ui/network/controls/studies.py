"""The tabs Repeated sampling and As classifiers."""

from functools import partial
from typing import Any

import streamlit as st

from cpest import networks
from cpest.common import parameters as p
from cpest.ui.network.content import studies
from cpest.ui.network.controls.question import choose_variable
from cpest.ui.network.loaded import Loaded, Report
from cpest.ui.network.question import Asked
from cpest.ui.shell import draw, jobs
from cpest.ui.shell.blocks import call, small
from cpest.ui.shell.page import Page

REPEATS = p.REPEATS.but(label="Training sets", default=200, low=2, step=10, slider=(10, 1000))
SPLITS = p.REPEATS.but(name="splits", default=20, low=2, high=1000, slider=(2, 100))


def sampling_tab(page: Page, loaded: Loaded, asked: Asked, options: dict[str, Any]) -> Report:
    """Estimate the question on many training sets, each as large as the loaded data."""
    asked.require_query()
    with st.container(width=420):
        repeats = int(page.slider(REPEATS))
    size = len(loaded.data)
    options = {"size": size, "repeats": repeats, **options}
    job = partial(networks.sampling_study, loaded.net, asked.query, asked.evidence, **options)
    table = jobs.study("sampling", (loaded.net, asked, options), job)
    blocks = studies.sampling(table, asked, size, repeats)
    if not loaded.sampled:
        blocks.insert(
            1, small(f"The sets come from the network's own tables. Of {loaded.data_name}, only its size counts.")
        )
    draw.blocks(blocks)

    code = call("networks.sampling_study", "net", repr(asked.query), repr(asked.evidence), **options)
    return Report(blocks, table.assign(question=str(asked), repeats=repeats), [f"print({code})"])


def classifiers_tab(page: Page, loaded: Loaded, asked: Asked, options: dict[str, Any]) -> Report:
    """Predict one variable from all the others, on held-out rows or on fresh ones."""
    net = loaded.net
    with st.container(horizontal=True, gap="medium"):
        target = choose_variable(page, "target", "Class variable", net, asked)
        with st.container(width=360):
            repeats = int(page.slider(SPLITS))
    options = {"repeats": repeats, **options}
    if loaded.sampled:
        job = partial(networks.classifier_study, net, target, **options)
        table = jobs.study("classifiers", (net, target, options), job)
        code = call("networks.classifier_study", "net", repr(target), **options)
    else:
        job = partial(networks.classifier_study, net, target, loaded.data, **options)
        table = jobs.study("classifiers", (loaded, target, options), job)
        code = call("networks.classifier_study", "net", repr(target), "data", **options)
    blocks = studies.classifiers(table, target, repeats)
    draw.blocks(blocks)
    return Report(blocks, table.assign(target=target, repeats=repeats), [f"print({code})"])
