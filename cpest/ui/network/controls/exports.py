"""What can be taken away from the page: results, data, the fitted network, the handout and the Python."""

from typing import Any

import streamlit as st

from cpest import networks
from cpest.networks.readers.writer import bif_text
from cpest.ui.network.graph.drawing import Drawing
from cpest.ui.network.loaded import Loaded, Report
from cpest.ui.shell.blocks import Blocks, Heading, small
from cpest.ui.shell.page import Page, downloads


def download_buttons(loaded: Loaded, report: Report, view: str, options: dict[str, Any]) -> None:
    """The open tab's table, with where its numbers come from; the data; and the network under the Bayes fit."""
    with st.container(horizontal=True):
        downloads(lambda: report.table.assign(**loaded.origin(), **options), f"cpest-{view}", "results as", xlsx=False)
        downloads(lambda: loaded.data, "cpest-data", "data as", xlsx=False)
        st.download_button(
            "Download fitted network as BIF",
            lambda: bif_text(networks.fit(loaded.net, loaded.data, **options)),
            "cpest-network.bif",
            "text/plain",
            help="The graph, with the tables that Bayes fits to the data. With missing values, that takes a while.",
            on_click="ignore",
        )


def handout_button(page: Page, loaded: Loaded, drawing: Drawing, report: Report, used: list[str]) -> None:
    """The handout of the open tab, with the graph and the notes on the data; and the same in Python."""
    blocks: Blocks = [small(loaded.describe()), *report.blocks, Heading("The graph"), drawing]
    blocks += [small(note) for note in loaded.notes]
    page.handout_button(
        lambda: blocks, "\n".join(["from cpest import networks", "", *loaded.code, *report.code]), used=used
    )
