"""The charts of an answer's posterior, of the two studies, and of calibration."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import xlog1py, xlogy

from cpest.common.arrays import Floats
from cpest.common.wording import number
from cpest.networks.answers import ESTIMATES
from cpest.networks.learning.posterior import PosteriorDraws
from cpest.plot import theme
from cpest.plot.densities import QUIET
from cpest.plot.theme import Figure, Trace, axis, figure
from cpest.questions.explanation import Explanation

ZOOM_BELOW = 0.25  # The axis is the whole of [0, 1] unless all that matters lies within this width.
# Curves have a height of 1. Under the axis each mark has its own, so that equal estimates do not hide another.
MARK_HEIGHTS = {"assessed": -0.06, "exact": -0.16, "bayes": -0.16, "right_ml": -0.26, "wrong_ml": -0.35}
Marks = Mapping[str, float | None]


def posterior(distribution: PosteriorDraws, marks: Marks, truth: float | None, t: float, title: str) -> Figure:
    """The density, the band of ±t around Bayes, the 95% interval, and a mark for each estimate that is defined."""
    x, density = distribution.density()
    density, interval = density / density.max(), distribution.interval(0.95)
    ends = _ends([*interval, *marks.values(), truth], t)
    traces = [
        *_band(distribution, x, density, t, ends),
        theme.line("exact", x, density, "Posterior", 3, hoverinfo="skip", showlegend=False),
        _interval("exact", interval, "95% interval"),
    ]
    if truth is not None:
        traces.append(theme.guide([truth, truth], [MARK_HEIGHTS["wrong_ml"], 1], "Truth"))
    return _with_marks(traces, marks, title, ends, 340)


def two_posteriors(distribution: PosteriorDraws, direct: Explanation, marks: Marks, title: str) -> Figure:
    """The answer without a graph beside the one under the graph, each with its 95% interval under the axis."""
    interval = distribution.interval(0.95)
    ends = _ends([*interval, direct.lower, direct.upper, *marks.values()], 0)
    grid = np.linspace(*ends, 402)[1:-1]
    logs = xlogy(direct.a - 1, grid) + xlog1py(direct.b - 1, -grid)
    x, density = distribution.density()
    own: Trace = {"hoverinfo": "skip", "showlegend": False}
    filled: Trace = {"fill": "tozeroy", "fillcolor": theme.faint(theme.VIOLET, 0.15)}
    traces = [
        theme.line("assessed", grid, np.exp(logs - logs.max()), width=3, **own, **filled),
        theme.line("exact", x, density / density.max(), **own),
        _interval("assessed", (direct.lower, direct.upper), "No graph"),
        theme.dots("assessed", [direct.estimate], [MARK_HEIGHTS["assessed"]], size=13, showlegend=False),
        _interval("exact", interval, "This graph"),
    ]
    return _with_marks(traces, marks, title, ends, 290)


def _with_marks(traces: list[Trace], marks: Marks, title: str, ends: tuple[float, float], height: int) -> Figure:
    for key, value in marks.items():
        if value is not None:
            hover = "%{x:.4~f}"
            traces.append(theme.dots(key, [value], [MARK_HEIGHTS[key]], size=11, hovertemplate=hover, cliponaxis=False))
    margin = 0.012 * (ends[1] - ends[0])
    x_axis, y_axis = (
        axis(title, ends[0] - margin, ends[1] + margin),
        axis("Density", -0.42, 1.2, tickvals=[0], ticktext=[""]),
    )
    legend = {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"}  # Clear of the toolbar.
    return figure(traces, x_axis, y_axis, height, legend=legend)


def _ends(shown: list[float | None], t: float) -> tuple[float, float]:
    least, *_, greatest = sorted(value for value in shown if value is not None)
    if greatest - least + 2 * t > ZOOM_BELOW:
        return 0.0, 1.0
    room = max((greatest - least) / 2, 1.5 * t, 1e-6)
    return max(least - room, 0.0), min(greatest + room, 1.0)


def _band(distribution: PosteriorDraws, x: Floats, density: Floats, t: float, ends: tuple[float, float]) -> list[Trace]:
    """The band of ±t, the posterior mass inside it, and a stem at the estimate with its significance."""
    colour, mean = theme.style("exact").colour, distribution.mean
    band = [max(mean - t, 0), min(mean + t, 1)]
    inside = np.linspace(band[0], band[1], 60)
    mass = np.interp(inside, x, density, left=0, right=0)
    filled = QUIET | {"fill": "tozeroy", "line": {"width": 0}}
    label = f"\u2002{_share(distribution.significance(t))} within ±{number(t)}\u2002"
    stem = {
        "x": [mean, mean],
        "y": [0, 1.1],
        "mode": "lines+text",
        "line": {"color": colour, "width": 1.5},
        "text": ["", label],
        "textposition": "middle right" if mean < sum(ends) / 2 else "middle left",
    }
    return [
        filled | {"x": band, "y": [1, 1], "fillcolor": theme.faint(colour, 0.1)},
        filled | {"x": inside, "y": mass, "fillcolor": theme.faint(colour, 0.45)},
        QUIET | stem,
    ]


def _share(share: float) -> str:
    """A share of the draws in whole per cent, which is as fine as they can tell."""
    if share > 0.99:
        return "over 99%"
    if share < 0.01:
        return "under 1%"
    return f"{share:.0%}"


def _interval(key: str, ends: tuple[float, float], name: str) -> Trace:
    """A 95% interval as a bar under the axis."""
    bar = theme.line(key, list(ends), [MARK_HEIGHTS[key]] * 2, name, 4, hovertemplate="%{x:.3~f}")
    ticks = {"symbol": "line-ns", "size": 10, "line": {"color": theme.style(key).colour, "width": 2}}
    return bar | {"mode": "lines+markers", "marker": ticks}


def study(table: pd.DataFrame) -> Figure:
    """Each estimate's √MSE, on the training sets where wrong ML is defined and on all."""
    groups = ["Where wrong ML is defined", "All"]
    traces = []
    for row in table.itertuples():
        errors = {"array": [row.rmse_where_defined_se, row.rmse_se], "color": theme.GREY}
        traces.append(theme.bars(row.estimate, groups, [row.rmse_where_defined, row.rmse], error_y=errors))
    return figure(traces, axis("Training sets"), axis("√MSE", rangemode="tozero"), 320)


def by_size(table: pd.DataFrame, column: str, title: str) -> Figure:
    """One of the classifiers' scores against the number of training rows."""
    traces = []
    for key in ESTIMATES:
        rows = table[table["estimate"] == key]
        traces.append(theme.measured(key, rows["size"], rows[column], rows[f"{column}_se"]))
    return figure(traces, axis("Training rows", type="log", tickvals=table["size"].unique()), axis(title), 300)


def calibration(bands: pd.DataFrame) -> Figure:
    """For bands of each estimate's chances, how often the query was true."""
    traces = [theme.guide([0, 1], [0, 1], "As promised")]
    for key, own in bands.groupby("estimate", sort=False):
        hover = "%{x:.0%} promised, %{y:.0%} of %{customdata} cases"
        sizes = 7 + 14 * np.sqrt(own["cases"] / bands["cases"].max())
        style, name = ("assessed", "No graph") if key == "no_graph" else (key, None)
        more: Trace = {"customdata": own["cases"], "hovertemplate": hover}
        traces.append(theme.dots(style, own["promised"], own["observed"], name, sizes, **more))
    x_axis, y_axis = (axis(name, -0.04, 1.04, tickformat=".0%") for name in ("Chance given", "Share that came true"))
    return figure(traces, x_axis, y_axis, 320)
