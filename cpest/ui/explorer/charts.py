"""The prior, the likelihood and the posterior of one rule: still, or swept through a parameter."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cpest.common.arrays import Floats
from cpest.common.wording import number, percent
from cpest.rules.curves import Curve, Picture
from cpest.ui.shell import theme
from cpest.ui.shell.theme import Figure, Trace, axis, dots, line

LADDER = np.outer(10.0 ** np.arange(16), [1, 1.5, 2, 3, 4.5, 7]).ravel()  # Few steps, so the axis seldom moves.
FAR = 3  # A pole is cut off at this many times the height of the chart.
POSTERIORS = {"exact": "Exact posterior", "winkler": "Winkler's posterior"}


def _top(picture: Picture, ghosts: Sequence[Curve] = ()) -> float:
    """Room for the posterior, and for the other curves unless that would flatten it."""
    own = picture.posterior.height
    others = max(curve.height for curve in (picture.prior, picture.likelihood, picture.other, *ghosts))
    return max(own, min(others, 2 * max(own, 5)) if own else others, 2)


def _rung(height: float) -> float:
    return float(LADDER[min(int(np.searchsorted(LADDER, height)), len(LADDER) - 1)])


def _curve(key: str, name: str, curve: Curve, top: float, width: float = 2) -> Trace:
    """A point mass is a spike that ends in an arrow."""
    hover = "p = %{x:.4~f}<br>density %{y:.3~g}"
    if np.isnan(curve.atom):
        return line(key, curve.x, np.minimum(curve.y, FAR * top), name, width, hovertemplate=hover)
    spike = line(key, [curve.atom] * 2, [0, 0.85 * top], name, width + 1, hovertemplate="all the mass is at %{x:.4~f}")
    return spike | {"mode": "lines+markers", "marker": {"symbol": "triangle-up", "size": [0, 14], "opacity": 1}}


def _traces(picture: Picture, top: float, ends: tuple[float, float], noisy: bool) -> list[Trace]:
    """Always the same traces in the same order, so that one frame can replace another."""
    s = picture.scenario
    model, other = s.noise_model if noisy else "exact", s.other_model
    return [
        *_band(picture, top, ends, theme.style(model).colour),
        _curve("prior", "Prior", picture.prior, top),
        _curve("likelihood", "Likelihood (scaled)", picture.likelihood, top),
        *([_curve(other, POSTERIORS[other], picture.other, top, 2.5)] if noisy else []),
        _curve(model, POSTERIORS[model] if noisy else "Posterior", picture.posterior, top, 3),
        _marks(s.prior, s.r / s.n if s.n else np.nan, -0.04 * top),
    ]


def _marks(prior: float, frequency: float, y: float) -> Trace:
    """P(C) and r/n under the axis. Their labels face the middle, or away from each other when they are close."""
    rightwards = (
        [prior > frequency, prior <= frequency] if abs(prior - frequency) < 0.2 else [prior < 0.5, frequency < 0.5]
    )
    colours, _, symbols = zip(theme.style("prior"), theme.style("likelihood"), strict=True)
    marker = {"color": colours, "symbol": symbols, "size": 11, "opacity": 1, "line": {"width": 0}}
    labels = {
        "text": ["P(C)", "r/n"],
        "textposition": ["middle right" if each else "middle left" for each in rightwards],
    }
    hover = "%{text} = %{x:.4~f}<extra></extra>"
    found = dots("prior", [prior, frequency], [y, y], "Marks", showlegend=False, hovertemplate=hover, **labels)
    return found | {"mode": "markers+text", "marker": marker}


def _band(picture: Picture, top: float, ends: tuple[float, float], colour: str) -> list[Trace]:
    """The band of ±t, the posterior mass inside it, and the estimate with its label."""
    value, t, curve = picture.value, picture.scenario.t, picture.posterior
    band = [] if np.isnan(picture.significance) else [max(value - t, 0), min(value + t, 1)]
    inside = (value - t <= curve.x) & (curve.x <= value + t)
    said = f"estimate {number(value, 3)}" + f": {percent(picture.significance)} within ±{number(t)}" * bool(band)
    side = "right" if value < sum(ends) / 2 else "left"
    quiet = {"type": "scatter", "mode": "lines", "showlegend": False, "hoverinfo": "skip"}
    filled = quiet | {"fill": "tozeroy", "line": {"width": 0}}
    label = {"text": ["", f"<b>\u2002{said}\u2002</b>"], "textposition": f"middle {side}", "textfont": {"size": 14}}
    stem = {"x": [value] * 2, "y": [0, 1.06 * top], "mode": "lines+text", "line": {"color": colour, "width": 1.5}}
    return [
        filled | {"x": band, "y": [top] * len(band), "fillcolor": theme.faint(colour, 0.1)},
        filled
        | {"x": curve.x[inside], "y": np.minimum(curve.y[inside], FAR * top), "fillcolor": theme.faint(colour, 0.45)},
        quiet | stem | label,
    ]


def _figure(traces: list[Trace], top: float, ends: tuple[float, float], height: int, **more: Any) -> Figure:
    margin = 0.012 * (ends[1] - ends[0])
    x = axis("p = P(C | A), the rule's true probability", ends[0] - margin, ends[1] + margin, automargin=False)
    y = axis("Density", -0.09 * top, 1.12 * top, automargin=False)  # Margins that are known spare Plotly a redraw.
    return theme.figure(traces, x, y, height, margin={"l": 58, "r": 8, "t": 44, "b": 52}, **more)


def densities(
    picture: Picture, ghosts: Mapping[str, Curve] | None = None, zoom: bool = False, height: int = 420
) -> Figure:
    top, ends = _rung(_top(picture, list((ghosts or {}).values()))), (0.0, 1.0)
    if zoom and len(picture.posterior.x):
        low, high = picture.posterior.span
        room = max(high - low, 1e-9) / 4
        ends = max(low - room, 0), min(high + room, 1)
    traces = _traces(picture, top, ends, picture.scenario.noisy)
    for name, curve in (ghosts or {}).items():
        colour = theme.PINK if name == "Pinned" else theme.faint(theme.GREY, 0.55)
        traces.insert(
            3, _curve("ghost", name, curve, top) | {"line": {"color": colour, "width": 2}, "legendrank": 2000}
        )
    return _figure(traces, top, ends, height)


def sweep(label: str, values: Floats, pictures: list[Picture], start: int) -> Figure:
    """Every frame is in the figure, so that the browser needs no server while the slider is dragged."""
    tops = [_top(picture) for picture in pictures]
    top = _rung(max(float(np.quantile(tops, 0.75)), tops[start]))
    noisy = any(picture.scenario.noisy for picture in pictures)
    frames = [{"name": str(i), "data": _traces(picture, top, (0, 1), noisy)} for i, picture in enumerate(pictures)]
    return _figure(
        _traces(pictures[start], top, (0, 1), noisy), top, (0, 1), 520, frames=frames, **_player(label, values, start)
    )


def _player(label: str, values: Floats, start: int) -> dict[str, Any]:
    def go_to(name: str, frames: object, duration: int = 0) -> dict[str, Any]:
        timing = {"frame": {"duration": duration, "redraw": False}, "transition": {"duration": 0}}
        return {
            "label": name,
            "method": "animate",
            "args": [frames, {"mode": "immediate", "fromcurrent": True, **timing}],
        }

    slider = {
        "steps": [go_to(number(value), [str(i)]) for i, value in enumerate(values)],
        "active": start,
        "currentvalue": {"prefix": f"{label} = ", "xanchor": "right", "font": {"size": 16}},
        "pad": {"t": 60},
        "transition": {"duration": 0},
        "bgcolor": theme.BLUE,
        "minorticklen": 0,
    }
    buttons = {"type": "buttons", "buttons": [go_to("▶ Play", None, 90), go_to("Pause", [None])], "showactive": False}
    place = {"direction": "left", "x": 0, "y": 0, "xanchor": "left", "yanchor": "top", "pad": {"t": 52}}
    return {"sliders": [slider], "updatemenus": [buttons | place]}


def growth(sizes: Floats, significance: Mapping[str, Floats], goal: float, n: float) -> Figure:
    """Significance against n, with and without noise."""
    traces = [
        line(key, sizes, values, "Without noise" if key == "likelihood" else "With the noise")
        for key, values in significance.items()
    ]
    traces += [theme.guide(sizes[[0, -1]], [goal, goal], "Goal")]
    traces += [line("frequency", [n, n], [0, 1], "Now", 1.5, hoverinfo="skip")]
    return theme.figure(
        traces, axis("n, at the same r/n", type="log"), axis("Significance", 0, 1.02), 320, hovermode="x"
    )
