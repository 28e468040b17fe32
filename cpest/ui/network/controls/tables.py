"""The tab Tables: a variable's table under the three fits, and the what-if."""

from functools import partial
from textwrap import indent
from typing import Any

import streamlit as st

from cpest.networks.answers import ESTIMATES
from cpest.networks.fits import compare_tables
from cpest.networks.model import describe
from cpest.ui.network.content import tables as content
from cpest.ui.network.controls import what_if
from cpest.ui.network.controls.question import choose_variable
from cpest.ui.network.loaded import Loaded, Report
from cpest.ui.network.question import Asked
from cpest.ui.shell import draw, jobs
from cpest.ui.shell.blocks import call, small
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember

SCROLL_FROM = 14


def tables_tab(page: Page, loaded: Loaded, asked: Asked, options: dict[str, Any]) -> Report:
    """Show one variable's counts and fitted probabilities. Where the data is sampled, its true table can be edited."""
    net = loaded.net
    name = choose_variable(page, "variable", "Variable", net, asked)
    if loaded.original is not None:
        with st.expander("What if its true table were different?"):
            what_if.editor(page, net, loaded.original, name)
            draw.blocks(content.effect_of_edits(loaded, asked))

    job = partial(compare_tables, net, loaded.data, name, asked.evidence, **options)
    key = (loaded, name, asked.evidence, options)
    if loaded.is_quick([name, *asked.evidence]):
        table, notes = remember("tables", key, job)
    else:
        table, notes = jobs.study("tables", key, job, label="Fitting the tables…")
    if loaded.sampled:
        table = table.assign(truth=net.tables[name].ravel())

    introduction = content.introduction(table, loaded, name, asked.evidence)
    introduction += [small(note) for note in notes]
    lines = content.lines(table, len(net.states[name]))
    draw.blocks(introduction)
    with st.container(height=460 if len(table) > SCROLL_FROM else "content", border=False):
        draw.blocks(lines)

    fitting = call("networks.fit", "net", "data", "method=method", evidence=asked.evidence, **options)
    code = [f"for method in {list(ESTIMATES)}:", indent(f"fitted = {fitting}\nprint(fitted.tables[{name!r}])", "    ")]
    return Report([*introduction, *lines], table.assign(variable=name, evidence=describe(asked.evidence)), code)
