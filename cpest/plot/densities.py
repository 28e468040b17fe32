"""A still picture of one rule's densities. The Explorer's live/density.js draws the same one as it moves."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Floats
from cpest.common.errors import InputError, counted
from cpest.common.wording import number, percent, rough_percent
from cpest.estimation.estimators import Estimate, fit_of
from cpest.estimation.posterior import Posterior
from cpest.estimation.scenario import Scenario
from cpest.plot import theme
from cpest.plot.theme import Figure, Trace
from cpest.rules.assessment.saved import beta_of, estimates_in

AXIS = "p = P(C | A), the rule's true probability"
NEEDLE = 0.01  # A 95% interval narrower than this is hard to see without zooming.
POLE_CUT = 3  # A pole is cut off at this many times the height of the chart.
POSTERIOR_NAMES = {"exact": "Exact posterior", "winkler": "Winkler's posterior"}
QUIET = {"type": "scatter", "mode": "lines", "showlegend": False, "hoverinfo": "skip"}

EDGE = 1e-13  # A density may be infinite at 0 and 1, so no point comes closer to them than this.
NEAR_END = np.geomspace(1e-7, 0.02, 12)
ACROSS_AXIS = np.concatenate([NEAR_END, np.linspace(0.02, 0.98, 49), 1 - NEAR_END])
ACROSS_SPAN = np.concatenate([[-0.5, -0.15], np.linspace(0, 1, 121), [1.15, 1.5]])


def posterior(estimate: Estimate | pd.Series | pd.DataFrame, *, t: float | None = None) -> Figure:
    """Draw one rule's posterior, with its estimate, the band of ±t and the 95% interval.

    Parameters
    ----------
    estimate
        What `cpest.estimate` returned for one rule, which is drawn with its prior and its likelihood. Or one row of
        what `assess_rules`, `find_rules` or `ask` returned, which is drawn as the beta distribution that has its
        estimate and its interval.
    t
        The tolerance. By default it is the estimate's own, or 0.025 for a row.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import cpest
    >>> figure = posterior(cpest.estimate(18, 20, 0.3))
    >>> [trace.name for trace in figure.data if trace.name]
    ['95% interval', 'Prior', 'Likelihood (scaled)', 'Posterior']
    """
    if isinstance(estimate, Estimate):
        _refuse_several(fit_of(estimate)[1].size, "Estimate one rule at a time")
        scenario = Scenario.of(estimate)
        return densities(scenario if t is None else replace(scenario, t=p.T.number(t)))
    row = estimates_in(estimate.to_frame().T if isinstance(estimate, pd.Series) else estimate)
    _refuse_several(len(row), "Choose a row, as in table.iloc[0]")
    if row["lower"].isna().any():
        raise InputError("This rule has no interval, so there is no posterior to draw.")
    interval = row["lower"].iloc[0], row["upper"].iloc[0]
    return one_density(beta_of(row), interval, p.T.default if t is None else p.T.number(t))


def _refuse_several(rules: int, advice: str) -> None:
    if rules != 1:
        raise InputError(f"A posterior is drawn for one rule, and this holds {counted(rules, 'rule')}. {advice}.")


def one_density(
    distribution: Posterior,
    interval: tuple[float, float],
    t: float,
    axis: str = AXIS,
    name: str = "Posterior",
    height: int = 420,
    beside: Scenario | None = None,
    in_percent: bool = False,
) -> Figure:
    """Draw an assessed posterior. The scenario `beside` it adds the posterior that the paper gives to its counts."""
    (value,) = distribution.mean
    (significance,) = distribution.mass(value - t, value + t)
    others = {("unit", "The paper's posterior"): beside.posterior()} if beside else {}
    figures = value, significance, *interval
    return _chart(("assessed", name), distribution, others, figures, t, axis, height, in_percent)


def densities(scenario: Scenario, height: int = 420) -> Figure:
    """Draw the prior, the likelihood and the posterior of one of the paper's estimators."""
    result = scenario.estimate()
    fit, _ = fit_of(result)
    own, others = ("exact", "Posterior"), {("prior", "Prior"): fit.prior}
    if scenario.n > 0:  # Scaled to an area of 1, the likelihood is the posterior of a flat prior.
        others["likelihood", "Likelihood (scaled)"] = scenario.posterior(method="laplace", noise_model="exact")
    if scenario.noisy:
        own, other = (scenario.noise_model, POSTERIOR_NAMES[scenario.noise_model]), scenario.other_model
        others[other, POSTERIOR_NAMES[other]] = scenario.posterior(noise_model=other)
    figures = result.value, result.significance, *result.interval()
    return _chart(own, fit.posterior, others, figures, scenario.t, AXIS, height)


class Curve(NamedTuple):
    """A density as points. They follow the curve, so that a needle or a pole is not missed.

    Attributes
    ----------
    x, y
        Empty for a point mass, and where there is no distribution.
    height
        The highest point that is not part of a pole.
    span
        Where nearly all the mass is.
    atom
        Where a point mass is, else NaN.
    """

    x: Floats
    y: Floats
    height: float = 0.0
    span: tuple[float, float] = (0.0, 1.0)
    atom: float = np.nan


def _curve_of(distribution: Posterior, through: Sequence[float] = ()) -> Curve:
    """Sample the density of a single rule's distribution, also at the values of p in `through`."""
    if not distribution.smooth[0]:
        return Curve(np.zeros(0), np.zeros(0), atom=distribution.atom[0])
    low, high = distribution.quantiles(1e-5, 1 - 1e-5)[:, 0]
    points = np.concatenate([ACROSS_AXIS, low + (high - low) * ACROSS_SPAN, through])
    x = np.clip(np.sort(points), EDGE, 1 - EDGE)
    y = distribution.density(x[np.newaxis])[0]

    pole_at_zero, pole_at_one = distribution.poles
    pole_width = max(0.02 * (high - low), 1e-7)
    in_pole = (pole_at_zero & (x < pole_width)) | (pole_at_one & (1 - x < pole_width))
    return Curve(x, y, float(y[~in_pole].max(initial=0)), (low, high))


def _chart(
    own: tuple[str, str],
    distribution: Posterior,
    others: dict[tuple[str, str], Posterior],
    figures: tuple[float, float, float, float],
    t: float,
    axis: str,
    height: int,
    in_percent: bool = False,
) -> Figure:
    """A curve goes by its style's key and its name. `figures` are the estimate, its significance and interval."""
    value, significance, lower, upper = figures
    curve = _curve_of(distribution, [value - t, value, value + t])
    other_curves = {label: _curve_of(other) for label, other in others.items()}
    top = max([1, *(other.height for other in other_curves.values())])
    if curve.height:  # The other curves get room, unless that would flatten the posterior.
        top = max(curve.height, min(top, 2 * curve.height), 1)
    left, right = _zoomed_ends(curve) if 0 < upper - lower < NEEDLE else (0.0, 1.0)
    colour = theme.style(own[0]).colour
    traces = []
    if not math.isnan(significance):
        traces += [*_band(value, t, curve, top, colour), _interval(lower, upper, top, colour)]
    traces += [_curve(key, name, other, top) for (key, name), other in other_curves.items()]
    side = "right" if value < (left + right) / 2 else "left"
    label = _label(value, significance, t, in_percent)
    traces += [_curve(*own, curve, top, width=3), _stem(value, label, top, colour, side)]
    margin = 0.015 * (right - left)
    x_axis = theme.axis(axis, left - margin, right + margin, tickformat=".2~%" if in_percent else "")
    return theme.figure(traces, x_axis, theme.axis("Density", -0.1 * top, 1.22 * top), height)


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


def _interval(lower: float, upper: float, top: float, colour: str) -> Trace:
    """Draw the 95% interval as a bar under the axis."""
    bar = {"x": [lower, upper], "y": [-0.05 * top, -0.05 * top], "line": {"color": colour, "width": 5}}
    ticks = {"symbol": "line-ns", "size": 10, "line": {"color": colour, "width": 2}}
    legend = {"name": "95% interval", "showlegend": True, "legendrank": 1100}
    return QUIET | bar | legend | {"mode": "lines+markers", "marker": ticks}


def _label(value: float, significance: float, t: float, in_percent: bool) -> str:
    if in_percent:
        estimate, band = rough_percent(value), f"{number(100 * t)} points"
    else:
        estimate, band = number(value, 3), number(t)
    lines = [f"<b>estimate {estimate}</b>"]
    if not math.isnan(significance):
        lines.append(f"{percent(significance)} within ±{band}")
    return "<br>".join(f"\u2002{line}\u2002" for line in lines)


def _stem(value: float, label: str, top: float, colour: str, side: str) -> Trace:
    """Draw the estimate as a stem, with its label on top."""
    stem = {"x": [value, value], "y": [0, 1.1 * top], "line": {"color": colour, "width": 1.5}}
    return QUIET | stem | {"mode": "lines+text", "text": ["", label], "textposition": f"middle {side}"}
