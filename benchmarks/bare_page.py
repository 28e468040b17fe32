"""The baseline for a drag: a page with one slider and one chart, which animates traces that were computed ahead."""

import json
from typing import Any

from plotly.offline import get_plotlyjs


def bare_page(layout: dict[str, Any], frames: list[list[dict[str, Any]]]) -> str:
    """Write a page, with no Streamlit and no arithmetic, whose slider steps through the frames."""
    return f"""<!doctype html>
<meta charset="utf-8">
<input type="range" value="0" max="{len(frames) - 1}" style="width: 160px; height: 32px">
<div class="cp-plot"></div>
<script>{get_plotlyjs()}</script>
<script>
  const frames = {json.dumps(frames)};
  const plot = document.querySelector(".cp-plot");
  const timing = {{mode: "immediate", frame: {{duration: 0, redraw: false}}, transition: {{duration: 0}}}};
  Plotly.newPlot(plot, structuredClone(frames[0]), {json.dumps(layout)}, {{displayModeBar: false}});
  document.querySelector("input").oninput = (event) => {{
    const data = frames[event.target.value].map(({{x, y, text, textposition}}) => ({{x, y, text, textposition}}));
    Plotly.animate(plot, {{data}}, timing).catch(() => {{}});
  }};
</script>
"""
