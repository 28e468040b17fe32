"""The charts of an answer's posterior and of the two studies."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats
from cpest.common.wording import number
from cpest.networks.answers import ESTIMATES
from cpest.networks.learning.posterior import PosteriorDraws
from cpest.plot import theme
from cpest.plot.theme import Figure, Trace, axis, figure

QUIET = {"type": "scatter", "mode": "lines", "showlegend": False, "hoverinfo": "skip"}
POSTERIOR_HEIGHT = 350
ZOOM_BELOW = 0.25  # The axis is the whole of [0, 1] unless all that matters lies within this width.
# Heights under the axis, as shares of the curve's. Each mark has its own, so that equal estimates do not hide another.
MARK_HEIGHTS = {"interval": -0.05, "bayes": -0.13, "right_ml": -0.2, "wrong_ml": -0.27}


def posterior(
    distribution: PosteriorDraws, estimates: Mapping[str, float | None], truth: float | None, t: float, title: str
) -> Figure:
    """The density, the band of ±t around Bayes, the 95% interval, and a mark for each estimate that is defined."""
    x, density = distribution.density()
    top = float(density.max())
    lower, upper = distribution.interval(0.95)
    marks = {key: value for key, value in estimates.items() if value is not None}
    shown = [lower, upper, *marks.values()]
    if truth is not None:
        shown.append(truth)
    ends = _ends(min(shown), max(shown), t)

    hover = "p = %{x:.4~f}<br>density %{y:.3~g}"
    traces = [
        *_band(distribution, x, density, t, ends),
        theme.line("exact", x, density, "Posterior", 3, hovertemplate=hover, showlegend=False),
        _interval(lower, upper, MARK_HEIGHTS["interval"] * top),
    ]
    for key, value in marks.items():
        height = MARK_HEIGHTS[key] * top
        traces.append(theme.dots(key, [value], [height], size=11, hovertemplate="%{x:.4~f}", cliponaxis=False))
    if truth is not None:
        traces.append(theme.guide([truth, truth], [MARK_HEIGHTS["wrong_ml"] * top, top], "Truth"))

    margin = 0.012 * (ends[1] - ends[0])
    x_axis = axis(title, ends[0] - margin, ends[1] + margin)
    y_axis = axis("Density", -0.32 * top, 1.25 * top, tickvals=_ticks(top))
    legend = {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"}  # Clear of the toolbar.
    return figure(traces, x_axis, y_axis, POSTERIOR_HEIGHT, legend=legend, margin={"l": 8, "r": 8, "t": 12, "b": 8})


def _ticks(top: float) -> Floats:
    """Round densities from 0 up, so that the strip of marks under the axis has none."""
    decade = 10 ** np.floor(np.log10(top / 4))
    step = next(factor * decade for factor in (1, 2, 5, 10) if factor * decade >= top / 4)
    return np.arange(0, top, step)


def _ends(least: float, greatest: float, t: float) -> tuple[float, float]:
    if greatest - least + 2 * t > ZOOM_BELOW:
        return 0.0, 1.0
    room = max((greatest - least) / 2, 1.5 * t)
    return max(least - room, 0.0), min(greatest + room, 1.0)


def _band(distribution: PosteriorDraws, x: Floats, density: Floats, t: float, ends: tuple[float, float]) -> list[Trace]:
    """The band of ±t, the posterior mass inside it, and the estimate with its significance."""
    colour, top, mean = theme.style("exact").colour, float(density.max()), distribution.mean
    band = [max(mean - t, 0), min(mean + t, 1)]
    inside = np.linspace(band[0], band[1], 60)
    mass = np.interp(inside, x, density, left=0, right=0)
    filled = QUIET | {"fill": "tozeroy", "line": {"width": 0}}
    label = [f"<b>estimate {number(mean, 3)}</b>", f"{_share(distribution.significance(t))} within ±{number(t)}"]
    stem = {
        "x": [mean, mean],
        "y": [0, 1.12 * top],
        "mode": "lines+text",
        "line": {"color": colour, "width": 1.5},
        "text": ["", "<br>".join(f"\u2002{line}\u2002" for line in label)],
        "textposition": "middle right" if mean < sum(ends) / 2 else "middle left",
    }
    return [
        filled | {"x": band, "y": [top, top], "fillcolor": theme.faint(colour, 0.1)},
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


def _interval(lower: float, upper: float, height: float) -> Trace:
    """The 95% interval as a bar under the axis."""
    bar = theme.line("exact", [lower, upper], [height, height], "95% interval", 5, hovertemplate="%{x:.3~f}")
    ticks = {"symbol": "line-ns", "size": 10, "line": {"color": theme.style("exact").colour, "width": 2}}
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
