"""Charts of a rule table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats, Ints
from cpest.common.wording import number
from cpest.plot import theme
from cpest.plot.theme import Figure, axis, dots, figure, guide, line

FLOOR = 1e-8  # Where an error of 0 is drawn on a logarithmic axis.
M_MARKERS = [
    {"symbol": "circle-open", "size": 13, "color": theme.GREY, "line": {"width": 2}},
    {"symbol": "star", "size": 13, "color": theme.ORANGE},
    {"symbol": "square-open", "size": 13, "color": theme.GREY, "line": {"width": 2}},
]


def _hover(rules: pd.DataFrame) -> dict[str, Any]:
    """`rules` has r, n and perhaps the text; its index is each rule's place in the table."""
    texts = rules.get("rule", pd.Series("", rules.index)).fillna("")
    labels = [
        f"<b>Rule {place + 1}: {r:,.10g} of {n:,.10g}</b><br>{theme.text(text, most=240)}"
        for place, r, n, text in zip(rules.index, rules["r"].tolist(), rules["n"].tolist(), texts.tolist(), strict=True)
    ]
    return {"hovertext": np.array(labels), "hovertemplate": "%{hovertext}<br>(%{x:.3~g}, %{y:.3~g})<extra></extra>"}


def scatter(
    rules: pd.DataFrame, key: str, x: tuple[str, Any], y: tuple[str, Any], diagonal: str = "", height: int = 300
) -> Figure:
    """One probability against another, with a dot for each rule. `x` and `y` are an axis's name and its values."""
    (x_name, x_values), (y_name, y_values) = x, y
    traces = [dots(key, np.asarray(x_values), np.asarray(y_values), **_hover(rules))]
    if diagonal:
        traces.insert(0, guide([0, 1], [0, 1], diagonal))
    return figure(traces, axis(x_name, -0.03, 1.03), axis(y_name, -0.03, 1.03), height, showlegend=True)


def _thinned(length: int) -> Ints:
    """Enough positions to draw a long curve, with more of them where it starts."""
    even, early = np.linspace(0, length - 1, 300), np.geomspace(1, length, 100) - 1
    return np.unique(np.r_[even, early].round()).astype(int)


def _band(method: str, x: Ints, low: Floats, high: Floats) -> theme.Trace:
    look = {"fill": "toself", "fillcolor": theme.faint(theme.style(method).colour, 0.13), "hoverinfo": "skip"}
    return line(method, np.r_[x, x[::-1]], np.r_[low, high[::-1]], width=0, showlegend=False, **look)


def retained(
    curves: Mapping[str, Floats], errors: Mapping[str, Floats] | None = None, level: float | None = None
) -> Figure:
    """Figure 1. `errors` are the curves' standard errors, and `level` is plain frequency's error on all the rules."""
    traces = []
    for method, curve in curves.items():
        kept = _thinned(len(curve))
        if errors is not None and not np.isnan(errors[method]).any():
            traces.append(_band(method, kept + 1, (curve - errors[method])[kept], (curve + errors[method])[kept]))
        mode = "lines" if len(curve) > 10 else "lines+markers"
        traces.append(line(method, kept + 1, curve[kept], mode=mode, hovertemplate="%{y:.4~g}"))
    if level is not None:
        longest = max(map(len, curves.values()), default=1)
        traces.append(line("frequency", [1, longest], [level] * 2, "Frequency, all rules", 1.5, hoverinfo="skip"))
    y = axis("Mean squared error", rangemode="tozero")
    return figure(traces, axis("Rules retained, the most significant first"), y, hovermode="x unified")


def error_by_significance(judged: pd.DataFrame, method: str, t: float) -> Figure:
    """Figures 2 and 3."""
    error = np.maximum(judged["error"].to_numpy(), FLOOR)
    traces = [dots(method, judged["significance"].to_numpy(), error, **_hover(judged)), guide([0, 1], [t**2] * 2, "t²")]
    return figure(traces, axis("Significance", -0.02, 1.02), axis("Squared error", type="log"), 360)


def reliability(table: pd.DataFrame, method: str, recalibrated: Floats | None = None) -> Figure:
    """Table 5 as a diagram. `recalibrated` has two rows: each bin's mean promise, and its hit rate."""
    filled = table["rules"].to_numpy() > 0
    low, size, predicted, within = (
        table[name].to_numpy()[filled] for name in ("bin_from", "rules", "predicted_within", "within")
    )
    x, sizes = low + 0.05, [f"{count:,.0f} rules" for count in size]
    counts: theme.Trace = {"hovertext": sizes, "hovertemplate": "%{y:.3~f} of %{hovertext}"}
    traces = [
        guide([0, 1], [0, 1], "Promised"),
        line("frequency", x, predicted / size, "Predicted for the test set", mode="lines+markers", **counts),
        dots(method, x, within / size, "Observed", 8 + 16 * np.sqrt(size / size.max()), **counts),
    ]
    if recalibrated is not None:
        marker = {"symbol": "square-open", "size": 11, "color": theme.RED, "line": {"width": 2}}
        traces.append(dots("guide", recalibrated[0], recalibrated[1], "Recalibrated") | {"marker": marker})
    return figure(traces, axis("Significance", -0.02, 1.02), axis("Share of rules within t", -0.05, 1.05), 360)


def error_by_m(grid: Floats, curve: Floats, marks: Mapping[str, tuple[float, float]]) -> Figure:
    """The error at each m, with three named points (m, error). m = 0 stands at the left end of the logarithmic axis."""
    zero = grid[1] / 3
    hover: theme.Trace = {"hovertext": [f"{m:.3g}" for m in grid], "hovertemplate": "m = %{hovertext}: %{y:.4~g}"}
    traces = [line("m", np.maximum(grid, zero), curve, **hover)]
    for (name, (m, error)), marker in zip(marks.items(), M_MARKERS, strict=True):
        point = dots("m", [max(m, zero)], [error], name, hovertemplate=f"m = {m:.3g}: %{{y:.4~g}}")
        traces.append(point | {"marker": marker})
    powers = 10.0 ** np.arange(-1, 5)
    x = axis("m", type="log", tickvals=[zero, *powers], ticktext=["0", *map(number, powers)])
    return figure(traces, x, axis("Mean squared error", rangemode="tozero"), 320)
