"""One look for every chart. Each thing has one colour everywhere, and a dash and a symbol for those who miss it."""

import html
import textwrap
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import plotly.graph_objects as go

from cpest.estimation.methods import METHODS
from cpest.networks.answers import ESTIMATES

Trace = dict[str, Any]
Figure: TypeAlias = go.Figure

# After Okabe and Ito, with a lighter blue so that it shows on a dark page too.
BLUE, ORANGE, GREEN, RED, PINK, SKY = "#1682C8", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
GREY, BROWN, VIOLET = "#8A8F98", "#A6803C", "#8E5FD6"
WEBGL_FROM = 1_000
MOST_POINTS = 5_000
# Each toolbar button is a stop for the Tab key, so few are kept.
UNWANTED = ["select2d", "lasso2d", "pan2d", "zoomIn2d", "zoomOut2d", "autoScale2d", "sendChartToCloud"]
SLIDE = {"format": "png", "width": 960, "height": 540, "scale": 2, "filename": "cpest-chart"}
CONFIG = {"displaylogo": False, "modeBarButtonsToRemove": UNWANTED, "responsive": True, "toImageButtonOptions": SLIDE}


class Style(NamedTuple):
    """How one thing is drawn."""

    colour: str
    dash: str = "solid"
    symbol: str = "circle"


STYLES = {
    "frequency": Style(GREY, "dot", "x"),
    "corrected": Style(BROWN, "longdash", "cross"),
    "laplace": Style(SKY, "longdashdot", "triangle-down"),
    "unit": Style(BLUE),
    "sqrt": Style(GREEN, "dash", "square"),
    "m": Style(ORANGE, "dashdot", "diamond"),
    "pseudo-bayes": Style(PINK, "dot", "triangle-up"),
    "domain": Style(RED, "longdash", "star"),
    "wrong_ml": Style(RED, "dot", "x"),
    "right_ml": Style(BLUE),
    "bayes": Style(GREEN, "dash", "square"),
    "exact": Style(BLUE),
    "winkler": Style(RED, "dashdot", "diamond"),
    "prior": Style(ORANGE, "dash", "diamond"),
    "likelihood": Style(GREEN, "dot", "triangle-up"),
    "assessed": Style(VIOLET, "solid", "star-diamond"),
    "guide": Style(GREY, "dash"),
}
PATTERNS = {"wrong_ml": "x", "right_ml": "", "bayes": "/"}
OTHER_NAMES = {"exact": "Exact", "winkler": "Winkler's", "rule": "A rule", "assessed": "Assessed"}


def name_of(key: str) -> str:
    """The label of an estimator, a network estimate or a noise model. Any other key is its own label."""
    if key in METHODS:
        return METHODS[key].label
    return (ESTIMATES | OTHER_NAMES).get(key, key)


def style(key: str) -> Style:
    """The style of an estimator or a curve. One without its own is grey."""
    return STYLES.get(key, Style(GREY))


def faint(colour: str, opacity: float) -> str:
    """A hexadecimal colour, made translucent."""
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red}, {green}, {blue}, {opacity})"


def text(value: object, width: int = 60, most: int = 400) -> str:
    """A user's text for a label or a hover box, where Plotly would otherwise read tags."""
    whole = str(value)
    if len(whole) > most:
        whole = whole[:most] + "…"
    rows = [whole] if len(whole) <= width else textwrap.wrap(whole, width)
    return "<br>".join(html.escape(row, quote=False).replace("%{", "%&#123;") for row in rows)


def line(key: str, x: Any, y: Any, name: str | None = None, width: float = 2.5, **more: Any) -> Trace:
    """A line in the key's style."""
    colour, dash, symbol = style(key)
    look = {"line": {"color": colour, "dash": dash, "width": width}, "marker": {"symbol": symbol, "size": 8}}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": name or name_of(key), **look, **more}


def guide(x: Any, y: Any, name: str) -> Trace:
    """A thin grey line to compare with."""
    return line("guide", x, y, name, 1.5, hoverinfo="skip")


def dots(key: str, x: Any, y: Any, name: str | None = None, size: Any = 8, **more: Any) -> Trace:
    """Markers in the key's style. Many are drawn smaller, with WebGL."""
    colour, _, symbol = style(key)
    many = len(x) > WEBGL_FROM
    marker = {"color": colour, "symbol": symbol, "size": 4 if many else size, "opacity": 0.5 if many else 0.85}
    kind = "scattergl" if many else "scatter"
    return {"type": kind, "mode": "markers", "x": x, "y": y, "name": name or name_of(key), "marker": marker, **more}


def bars(key: str, x: Any, y: Any, name: str | None = None, hatch: tuple[int, float] = (5, 0.75), **more: Any) -> Trace:
    """Bars in the key's colour and pattern. `hatch` is the size and the solidity of the pattern."""
    pattern = {"shape": PATTERNS[key], "size": hatch[0], "solidity": hatch[1]}
    marker = {"color": style(key).colour, "pattern": pattern}
    return {"type": "bar", "x": x, "y": y, "name": name or name_of(key), "marker": marker, **more}


def measured(key: str, x: Any, mean: Any, error: Any, name: str | None = None) -> Trace:
    """Means with bars of one standard error."""
    spread = {"array": np.nan_to_num(error), "thickness": 1.2, "width": 3}
    return line(key, x, mean, name, mode="lines+markers", error_y=spread)


def axis(title: str, *ends: float, **more: Any) -> dict[str, Any]:
    """A named axis, from one end to the other if they are given."""
    look = {"title": {"text": title, "standoff": 14}, "automargin": True, "zeroline": False, **more}
    if more.get("type") == "log":
        look = {"exponentformat": "none" if "tickvals" in more else "power", "dtick": 1} | look
    if ends:
        look["range"] = list(ends)
    return look


def share_axis_end(highest: float) -> float:
    """A round end for an axis of shares, so that those of a rare outcome are not squeezed against 0."""
    return next((end for end in (0.02, 0.05, 0.1, 0.2, 0.5) if highest <= end), 1.0)


def figure(traces: list[Trace], x: dict[str, Any], y: dict[str, Any], height: int = 380, **layout: Any) -> Figure:
    """A chart with the legend above it. Dragging does nothing until zoom is chosen, so a swipe scrolls the page."""
    legend = {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "traceorder": "normal"}
    base = {"xaxis": x, "yaxis": y, "height": height, "margin": {"l": 8, "r": 8, "t": 28, "b": 8}, "legend": legend}
    base |= {"dragmode": False, "hoverlabel": {"namelength": -1}, "template": {"layout": {"colorway": [BLUE]}}}
    return go.Figure(traces, base | layout, _validate=False)  # Validation is slow, so the tests do it.
