"""Charts of Cattaneo's three-variable network."""

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats
from cpest.common.wording import number
from cpest.networks.answers import ESTIMATES
from cpest.networks.three_variables import Tally
from cpest.ui.shell import theme
from cpest.ui.shell.theme import Figure, axis, dots, figure, guide, line

W = "w = P(y | x1, x2)"


def likelihood(tally: Tally) -> Figure:
    """P(D)·P(E) along w, as a share of its highest value."""
    maxima = np.array(tally.maxima())
    w = np.unique(np.r_[np.linspace(0, 1, 201), maxima])
    along, wrong, right = tally.likelihood(w), float(tally.wrong_ml()), float(tally.best_range()[0])
    top = along.max()
    heights = np.exp(tally.likelihood(maxima) - top)
    hover: theme.Trace = {"hovertemplate": "w = %{x:.4~f}: %{y:.3~g}"}
    traces = [line("curve", w, np.exp(along - top), "Counting the new instance as w of a y", **hover)]
    if (lower := heights < 1 - 1e-8).any():
        traces.append(dots("guide", maxima[lower], heights[lower], "Lower maximum", 12, **hover))
    best = maxima[~lower] if (~lower).any() else np.array([right])
    traces.append(
        dots("right_ml", best, np.ones(len(best)), f"Right ML: {' or '.join(map(number, best[:2]))}", 15, **hover)
    )
    if not np.isnan(wrong):
        height = np.exp(tally.likelihood() - top)
        traces.append(dots("wrong_ml", [wrong], [height], f"Wrong ML: {number(wrong)}", 14, **hover))
    return figure(traces, axis(W, -0.03, 1.03), axis("P(D)·P(E), relative to the best", -0.04, 1.08), 330)


def em_steps(tally: Tally, steps: int) -> Figure:
    starts = {"From w = ½": (0.5, "solid"), "From 0.02": (0.02, "dash"), "From 0.98": (0.98, "dashdot")}
    paths = [tally.em_steps(start, steps) for start, _ in starts.values()]
    steps = min(steps, 8 + int((np.abs(np.diff(paths)).max(axis=0) > 1e-3).sum()))
    x, traces = np.arange(steps + 1), []
    for (name, (_, dash)), path in zip(starts.items(), paths, strict=True):
        traces.append(line("right_ml", x, path[x], name) | {"line": {"color": theme.BLUE, "dash": dash}})
    if not np.isnan(wrong := float(tally.wrong_ml())):
        traces.append(line("wrong_ml", x, tally.em_steps(wrong, steps), "From wrong ML"))
    return figure(traces, axis("EM step"), axis(W, -0.03, 1.03), 320, hovermode="x unified")


def curves(study: pd.DataFrame) -> Figure:
    """Thick lines are for the training sets where wrong ML is defined, and thin ones with marks for all."""
    x, hover = study["p_y"], {"hovertemplate": "%{y:.3f}"}
    traces = [
        line(key, x, study[f"{key}_rmse_where_defined"], f"{name}, where defined", 3, **hover)
        for key, name in ESTIMATES.items()
    ]
    for key in ("right_ml", "bayes"):
        marker = {"symbol": theme.style(key).symbol + "-open", "size": 7, "maxdisplayed": 15}
        traces.append(
            line(
                key,
                x,
                study[f"{key}_rmse"],
                f"{ESTIMATES[key]}, all sets",
                1.2,
                mode="lines+markers",
                marker=marker,
                **hover,
            )
        )
    traces.append(
        line("guide", x, 1 - study["wrong_ml_undefined_share"], "Chance that wrong ML is defined", 1.5, **hover)
    )
    return figure(traces, axis("P(y)", 0, 1), axis("√MSE, or chance", 0, 1.03), 440, hovermode="x unified")


def gap_by_size(table: pd.DataFrame) -> Figure:
    traces = [
        theme.measured(
            "right_ml", table["size"], table["gap"], table["gap_se"], "Mean gap between the two ML estimates"
        ),
        theme.measured(
            "wrong_ml", table["size"], table["undefined_share"], table["undefined_share_se"], "Wrong ML undefined"
        ),
    ]
    return figure(
        traces,
        axis("Training rows", type="log", tickvals=table["size"]),
        axis("Gap, or share", rangemode="tozero"),
        340,
    )


def spread(estimates: Floats, truth: float) -> Figure:
    edges, traces = np.linspace(0, 1, 21), []
    for key, values in zip(ESTIMATES, estimates, strict=True):
        shares = np.histogram(values[~np.isnan(values)], edges)[0] / len(values)
        traces.append(theme.bars(key, edges[:-1] + 0.025, shares, hatch=(4, 0.7)))
    traces.append(guide([truth] * 2, [0, 1], "Truth"))
    return figure(traces, axis("Estimate", -0.01, 1.01), axis("Share of training sets", 0, 1, tickformat=".0%"), 340)
