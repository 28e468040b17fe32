"""Blocks on the screen."""

from itertools import groupby
from pathlib import Path

import streamlit as st

from cpest.ui.shell.blocks import Beside, Blocks, Chart
from cpest.ui.shell.theme import CONFIG


def sweep_keys() -> None:
    st.html(Path(__file__).with_name("sweep_keys.html").read_text("utf-8"), unsafe_allow_javascript=True)


def blocks(items: Blocks) -> None:
    for _, run in groupby(items, lambda block: isinstance(block, Chart | Beside)):
        written = []
        for block in run:
            if isinstance(block, Chart):
                st.plotly_chart(block.figure, key=block.name, alt=block.name, config=CONFIG)
            elif isinstance(block, Beside):
                for column, chart in zip(st.columns(len(block.charts)), block.charts, strict=True):
                    with column:
                        blocks([chart])
            else:
                written.append(block.html())
        if written:
            st.html("".join(written))
