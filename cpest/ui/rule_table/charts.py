"""Charts of a rule table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats
from cpest.ui.shell import theme
from cpest.ui.shell.theme import Figure, axis, dots, figure, guide, line

FLOOR = 1e-8  # Where an error of 0 is drawn on a logarithmic axis.


def _hover(rules: pd.DataFrame) -> dict[str, Any]:
    """`rules` has r, n and perhaps the text; its index is each rule's place in the table."""
    columns = rules.index, rules["r"], rules["n"], rules.get("rule", pd.Series("", rules.index))
    rows = zip(*(column.tolist() for column in columns), strict=True)
    said = [
        f"<b>Rule {place + 1}: {r:,.10g} of {n:,.10g}</b><br>{theme.text(text, most=240)}" for place, r, n, text in rows
    ]
    return {"hovertext": np.array(said), "hovertemplate": "%{hovertext}<br>(%{x:.3~g}, %{y:.3~g})<extra></extra>"}


def scatter(
    rules: pd.DataFrame, key: str, x: tuple[str, Any], y: tuple[str, Any], diagonal: str = "", height: int = 300
) -> Figure:
    """One probability against another, with a dot for each rule."""
    traces = [guide([0, 1], [0, 1], diagonal)] if diagonal else []
    traces += [dots(key, np.asarray(x[1]), np.asarray(y[1]), **_hover(rules))]
    return figure(traces, axis(x[0], -0.03, 1.03), axis(y[0], -0.03, 1.03), height, showlegend=True)


def retained(
    curves: Mapping[str, Floats], errors: Mapping[str, Floats] | None = None, level: float | None = None
) -> Figure:
    """Figure 1. `level` is the error of plain frequency on all the rules."""
    traces = []
    for method, curve in curves.items():
        kept = np.unique(
            np.r_[np.linspace(0, len(curve) - 1, 300), np.geomspace(1, len(curve), 100) - 1].round()
        ).astype(int)
        if errors is not None and not np.isnan(errors[method]).any():
            band = np.r_[(curve - errors[method])[kept], (curve + errors[method])[kept][::-1]]
            fill = {"fill": "toself", "fillcolor": theme.faint(theme.style(method).colour, 0.13), "hoverinfo": "skip"}
            traces.append(line(method, np.r_[kept, kept[::-1]] + 1, band, width=0, showlegend=False, **fill))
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


def reliability(table: pd.DataFrame, method: str, recalibrated: pd.DataFrame | None = None) -> Figure:
    """Table 5 as a diagram. `recalibrated` has each bin's mean promise and hit rate."""
    table = table[table["rules"] > 0]
    x, size = table["bin_from"] + 0.05, table["rules"]
    counts: theme.Trace = {
        "hovertext": [f"{count:,.0f} rules" for count in size],
        "hovertemplate": "%{y:.3~f} of %{hovertext}",
    }
    traces = [
        guide([0, 1], [0, 1], "Promised"),
        line(
            "frequency",
            x,
            table["predicted_within"] / size,
            "Predicted for the test set",
            mode="lines+markers",
            **counts,
        ),
        dots(method, x, table["within"] / size, "Observed", 8 + 16 * np.sqrt(size / size.max()), **counts),
    ]
    if recalibrated is not None:
        marker = {"symbol": "square-open", "size": 11, "color": theme.RED, "line": {"width": 2}}
        traces.append(dots("guide", recalibrated["chance"], recalibrated["hit"], "Recalibrated") | {"marker": marker})
    return figure(traces, axis("Significance", -0.02, 1.02), axis("Share of rules within t", -0.05, 1.05), 360)


def error_by_m(grid: Floats, curve: Floats, marks: Mapping[str, tuple[float, float]]) -> Figure:
    """m = 0 stands at the left end of the logarithmic axis."""
    zero = grid[1] / 3
    traces = [
        line(
            "m",
            np.maximum(grid, zero),
            curve,
            hovertext=[f"{m:.3g}" for m in grid],
            hovertemplate="m = %{hovertext}: %{y:.4~g}",
        )
    ]
    for (name, (m, error)), symbol in zip(marks.items(), ("circle-open", "star", "square-open"), strict=False):
        marker = {
            "symbol": symbol,
            "size": 13,
            "color": theme.GREY if "open" in symbol else theme.ORANGE,
            "line": {"width": 2 * ("open" in symbol)},
        }
        traces.append(
            dots("m", [max(m, zero)], [error], name, hovertemplate=f"m = {m:.3g}: %{{y:.4~g}}") | {"marker": marker}
        )
    ticks = {
        "tickvals": [zero, *10.0 ** np.arange(-1, 5)],
        "ticktext": ["0", "0.1", "1", "10", "100", "1,000", "10,000"],
    }
    return figure(traces, axis("m", type="log", **ticks), axis("Mean squared error", rangemode="tozero"), 320)


def error_by_noise(study: pd.DataFrame, title: str, actual: float | None = None) -> Figure:
    mean, error = study.groupby("noise").mean().clip(lower=FLOOR), study.groupby("noise").sem()
    traces = [theme.measured(key, mean.index, mean[key], error[key]) for key in ("frequency", "winkler", "exact")]
    if actual is not None:
        ends = mean.drop(columns="discarded").to_numpy()
        traces.append(guide([actual] * 2, [ends.min() / 1.5, ends.max() * 1.5], "True η"))
    return figure(traces, axis(title), axis("Mean squared error", type="log"), 340)


def discarded(study: pd.DataFrame) -> Figure:
    shares = study.groupby("noise")["discarded"]
    trace = theme.measured("winkler", shares.mean().index, shares.mean(), shares.sem())
    return figure([trace], axis("η"), axis("Rules discarded", -0.03, 1.03, tickformat=".0%"), 340, showlegend=True)
