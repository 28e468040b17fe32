"""Blocks on the screen."""

import streamlit as st

from cpest.plot.theme import CONFIG
from cpest.ui.shell.blocks import Beside, Blocks, Chart


def blocks(items: Blocks) -> None:
    """Draw blocks in order. Neighbouring texts and tables are sent as one element, which the browser draws faster."""
    markup = ""
    for block in items:
        if not isinstance(block, Chart | Beside):
            markup += block.html()
            continue
        if markup:
            st.html(markup)
            markup = ""
        if isinstance(block, Chart):
            _chart(block)
        else:
            for column, chart in zip(st.columns(len(block.charts)), block.charts, strict=True):
                with column:
                    _chart(chart)
    if markup:
        st.html(markup)


def _chart(chart: Chart) -> None:
    st.plotly_chart(chart.figure, key=chart.name, alt=chart.name, config=CONFIG)
