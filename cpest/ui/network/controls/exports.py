"""What can be taken away from the page: results, data, the fitted network, the handout and the Python."""

from functools import partial
from typing import Any

import streamlit as st

from cpest import networks
from cpest.networks.readers.writer import bif_text
from cpest.ui.network.controls.background import Background
from cpest.ui.network.graph.drawing import Drawing
from cpest.ui.network.loaded import Loaded, Report
from cpest.ui.shell.blocks import Blocks, Heading, Notice, small
from cpest.ui.shell.page import Page, downloads
from cpest.ui.shell.session import remember


def download_buttons(
    background: Background, loaded: Loaded, origin: Loaded, report: Report, view: str, options: dict[str, Any]
) -> None:
    """The open tab's table, with the `origin` of its numbers; the tab's data; and its network under the Bayes fit."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if (table := report.table) is not None:
            downloads(lambda: table.assign(**origin.origin(), **options), f"cpest-{view}", "results as", xlsx=False)
        downloads(lambda: loaded.data, "cpest-data", "data as", xlsx=False)
        _network_button(background, loaded, options)


def _network_button(background: Background, loaded: Loaded, options: dict[str, Any]) -> None:
    """With missing values the fit takes a while, so a worker makes it, and only when it is asked for."""
    key, fit = (loaded, options), partial(networks.fit, loaded.net, loaded.data, **options)
    how, fitted = "The graph, with the tables that Bayes fits to the data.", None
    if loaded.incomplete_rows:
        wanted: list[bool] = remember("network wanted", key, list)
        fitted = background.result("fitted network", key, fit, "Fitting…" if wanted else "")
        if fitted is None:
            st.button(
                "Fit the network, to download as BIF", key="fit-network", help=how, on_click=wanted.append, args=(True,)
            )
            return
    st.download_button(
        "Download fitted network as BIF",
        lambda: bif_text(fitted or fit()),
        "cpest-network.bif",
        "text/plain",
        help=how,
        on_click="ignore",
    )


def handout_button(page: Page, loaded: Loaded, drawing: Drawing, report: Report, used: list[str]) -> None:
    """The handout of the open tab, with the graph and the notes on the data; and the same in Python."""
    blocks: Blocks = [small(loaded.describe())]
    if loaded.problems:
        blocks.append(Notice("\n".join(loaded.problems)))
    blocks += [*report.blocks, Heading("The graph"), drawing]
    blocks += [small(note) for note in loaded.notes if note not in loaded.problems]
    page.handout_button(
        lambda: blocks, "\n".join(["from cpest import networks", "", *loaded.code, *report.code]), used=used
    )
