"""The baseline for a drag: a page with one slider and one chart, which animates traces that were computed ahead.

benchmarks/drag.py serves it, and hands it the Explorer's traces by calling `showFrames` in the browser.
"""

import streamlit as st

from cpest.ui.live.routes import ASSETS, assets_address

HTML = '<input type="range" value="0" style="width: 160px; height: 32px"><div class="cp-plot"></div>'
SCRIPT = """
export default function ({ parentElement, data }) {
  const slider = parentElement.querySelector("input");
  const plot = parentElement.querySelector(".cp-plot");
  const timing = { mode: "immediate", frame: { duration: 0, redraw: false }, transition: { duration: 0 } };

  function showFrames(layout, frames) {
    slider.max = frames.length - 1;
    slider.oninput = () => {
      const points = frames[slider.value].map(({ x, y, text, textposition }) => ({ x, y, text, textposition }));
      Plotly.animate(plot, { data: points }, timing).catch(() => {});
    };
    return Plotly.newPlot(plot, structuredClone(frames[0]), layout, { displayModeBar: false }).then(() => {});
  }

  const onload = () => Object.assign(window, { showFrames });
  document.head.append(Object.assign(document.createElement("script"), { src: data + "plotly.js", onload }));
}
"""


def main() -> None:
    st.set_page_config(layout="wide")
    st.components.v2.component("bare", html=HTML, js=SCRIPT, isolate_styles=False)(data=assets_address())


app = st.App(main, routes=[ASSETS])
