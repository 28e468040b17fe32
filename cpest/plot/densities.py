"""A still picture of one rule's densities, for the pages that draw from Python. live/density.js draws the live one."""

import math

import numpy as np

from cpest.common.wording import number, percent
from cpest.plot import theme
from cpest.plot.theme import Figure, Trace
from cpest.rules.estimation.curves import Curve, Picture, picture
from cpest.rules.estimation.estimators import Estimate
from cpest.rules.estimation.scenario import Scenario

POLE_CUT = 3  # A pole is cut off at this many times the height of the chart.
POSTERIOR_NAMES = {"exact": "Exact posterior", "winkler": "Winkler's posterior"}
QUIET = {"type": "scatter", "mode": "lines", "showlegend": False, "hoverinfo": "skip"}


def densities(scenario: Scenario, zoom: bool = False, height: int = 420) -> Figure:
    """Draw the prior, the likelihood and the posterior, with the band of ±t and the 95% interval."""
    result, curves = scenario.estimate(), picture(scenario)
    top = _top(curves)
    left, right = _zoomed_ends(curves.posterior) if zoom else (0.0, 1.0)
    model = scenario.noise_model if scenario.noisy else "exact"
    colour = theme.style(model).colour

    traces = []
    if not math.isnan(result.significance):
        traces += [*_band(result.value, scenario.t, curves.posterior, top, colour), _interval(result, top, colour)]
    traces += [
        _curve("prior", "Prior", curves.prior, top),
        _curve("likelihood", "Likelihood (scaled)", curves.likelihood, top),
    ]
    if scenario.noisy:
        traces.append(_curve(scenario.other_model, POSTERIOR_NAMES[scenario.other_model], curves.other, top))
    traces += [
        _curve(model, POSTERIOR_NAMES[model] if scenario.noisy else "Posterior", curves.posterior, top, width=3),
        _stem(result, scenario.t, top, colour, side="right" if result.value < (left + right) / 2 else "left"),
    ]

    margin = 0.015 * (right - left)
    x_axis = theme.axis("p = P(C | A), the rule's true probability", left - margin, right + margin)
    return theme.figure(traces, x_axis, theme.axis("Density", -0.1 * top, 1.22 * top), height)


def _top(curves: Picture) -> float:
    """Leave room for the posterior, and for the other curves unless that would flatten it."""
    own = curves.posterior.height
    others = max(curves.prior.height, curves.likelihood.height, curves.other.height, 1)
    if own == 0:
        return others
    return max(own, min(others, 2 * own), 1)


def _zoomed_ends(posterior: Curve) -> tuple[float, float]:
    low, high = posterior.span
    room = max(high - low, 1e-9) / 4
    return max(low - room, 0), min(high + room, 1)


def _curve(key: str, name: str, curve: Curve, top: float, width: float = 2) -> Trace:
    """Draw a density as a line, or a point mass as a spike that ends in an arrow."""
    if math.isnan(curve.atom):
        heights = np.minimum(curve.y, POLE_CUT * top)
        return theme.line(key, curve.x, heights, name, width, hovertemplate="p = %{x:.4~f}<br>density %{y:.3~g}")
    spike = theme.line(key, [curve.atom, curve.atom], [0, 0.85 * top], name, width + 1)
    arrow = {"symbol": "triangle-up", "size": [0, 14], "opacity": 1}
    return spike | {"mode": "lines+markers", "marker": arrow, "hovertemplate": "all the mass is at %{x:.4~f}"}


def _band(value: float, t: float, posterior: Curve, top: float, colour: str) -> list[Trace]:
    """Draw the band of ±t, and the posterior mass inside it."""
    inside = (value - t <= posterior.x) & (posterior.x <= value + t)
    filled = QUIET | {"fill": "tozeroy", "line": {"width": 0}}
    band = {"x": [max(value - t, 0), min(value + t, 1)], "y": [top, top], "fillcolor": theme.faint(colour, 0.1)}
    mass = {"x": posterior.x[inside], "y": np.minimum(posterior.y[inside], POLE_CUT * top)}
    return [filled | band, filled | mass | {"fillcolor": theme.faint(colour, 0.45)}]


def _interval(result: Estimate, top: float, colour: str) -> Trace:
    """Draw the 95% interval as a bar under the axis."""
    bar = {"x": list(result.interval()), "y": [-0.05 * top, -0.05 * top], "line": {"color": colour, "width": 5}}
    ticks = {"symbol": "line-ns", "size": 10, "line": {"color": colour, "width": 2}}
    legend = {"name": "95% interval", "showlegend": True, "legendrank": 1100}
    return QUIET | bar | legend | {"mode": "lines+markers", "marker": ticks}


def _stem(result: Estimate, t: float, top: float, colour: str, side: str) -> Trace:
    """Draw the estimate as a stem, with its label on top."""
    lines = [f"<b>estimate {number(result.value, 3)}</b>"]
    if not math.isnan(result.significance):
        lines.append(f"{percent(result.significance)} within ±{number(t)}")
    label = "<br>".join(f"\u2002{line}\u2002" for line in lines)
    stem = {"x": [result.value, result.value], "y": [0, 1.1 * top], "line": {"color": colour, "width": 1.5}}
    return QUIET | stem | {"mode": "lines+text", "text": ["", label], "textposition": f"middle {side}"}
