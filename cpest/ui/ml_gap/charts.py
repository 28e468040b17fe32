"""Charts of Cattaneo's three-variable network."""

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats
from cpest.common.wording import number
from cpest.networks.answers import ESTIMATES
from cpest.networks.studies.three_variables import Tally
from cpest.plot import theme
from cpest.plot.theme import Figure, axis, dots, figure, guide, line

W = "Chance w that the new patient is ill"
MOST_EM_STEPS = 300
EM_STARTS = {"From w = ½": (0.5, "solid"), "From 0.02": (0.02, "dash"), "From 0.98": (0.98, "dashdot")}


def network() -> Figure:
    """Draw Y → X1 and Y → X2, with what each variable stands for."""
    nodes = {"<b>Y</b> Disease": (0.5, 0.86), "<b>X1</b> Test 1": (0.22, 0.14), "<b>X2</b> Test 2": (0.78, 0.14)}
    box = {"showarrow": False, "bordercolor": theme.GREY, "borderpad": 5, "bgcolor": theme.faint(theme.GREY, 0.12)}
    boxes = [{"text": text, "x": x, "y": y, **box} for text, (x, y) in nodes.items()]
    arrow = {"text": "", "axref": "x", "ayref": "y", "arrowhead": 2, "arrowwidth": 1.6, "arrowcolor": theme.GREY}
    arrows = [{"ax": tail, "ay": 0.72, "x": head, "y": 0.29, **arrow} for tail, head in ((0.44, 0.25), (0.56, 0.75))]
    hidden = axis("", 0, 1, visible=False, fixedrange=True)
    margin = {"l": 0, "r": 0, "t": 0, "b": 0}
    return figure([], hidden, hidden, 130, annotations=boxes + arrows, margin=margin, modebar={"remove": "toImage"})


def likelihood(tally: Tally) -> Figure:
    """Draw P(D)·P(E) along w, as a share of its highest value, with its maxima and wrong ML."""
    best = tally.best_maxima()
    lower = [w for w in tally.maxima() if w not in best]
    w = np.unique([*np.linspace(0, 1, 201), *best, *lower])
    hover: theme.Trace = {"hovertemplate": "w = %{x:.4~f}: %{y:.3~g}"}
    traces = [line("curve", w, tally.likelihood_against_best(w), "How well each w explains all patients", **hover)]
    if lower:
        heights = tally.likelihood_against_best(np.array(lower))
        traces.append(dots("guide", lower, heights, "Lower maximum", 12, **hover))
    if best:
        traces.append(dots("right_ml", best, np.ones(len(best)), "Right ML", 15, **hover))
    wrong = float(tally.wrong_ml())
    if not np.isnan(wrong):
        height = float(tally.likelihood_against_best())
        traces.append(dots("wrong_ml", [wrong], [height], f"Wrong ML: {number(wrong)}", 14, **hover))
    y_axis = axis("Likelihood, relative to the best", -0.04, 1.08)
    return figure(traces, axis(W, -0.03, 1.03), y_axis, 300, showlegend=True)


def em_steps(tally: Tally) -> Figure:
    """Draw EM's paths from several starts, until a little after the last of them has come to rest."""
    paths = {name: tally.em_steps(start, MOST_EM_STEPS) for name, (start, _) in EM_STARTS.items()}
    moving_steps = int((np.abs(np.diff(list(paths.values()))).max(axis=0) > 1e-3).sum())
    last_step = min(MOST_EM_STEPS, moving_steps + 8)
    steps = np.arange(last_step + 1)
    traces = []
    for name, (_, dash) in EM_STARTS.items():
        traces.append(line("right_ml", steps, paths[name][steps], name) | {"line": {"color": theme.BLUE, "dash": dash}})
    wrong = float(tally.wrong_ml())
    if not np.isnan(wrong):
        traces.append(line("wrong_ml", steps, tally.em_steps(wrong, last_step), "From wrong ML"))
    return figure(traces, axis("EM step"), axis("w", -0.03, 1.03), 320, hovermode="x unified")


def curves(study: pd.DataFrame) -> Figure:
    """Draw √MSE against P(y): thick where wrong ML is defined, and thin with marks on all training sets.

    Wrong ML often coincides with right ML, so it is drawn after it, with crosses that stand out of the line.
    """
    p_y = study["p_y"]
    hover: theme.Trace = {"hovertemplate": "%{y:.3f}"}

    def where_defined(key: str) -> theme.Trace:
        return line(key, p_y, study[f"{key}_rmse_where_defined"], f"{ESTIMATES[key]}, where defined", 3, **hover)

    def marked(trace: theme.Trace, symbol: str, size: int, count: int) -> theme.Trace:
        return trace | {"mode": "lines+markers", "marker": {"symbol": symbol, "size": size, "maxdisplayed": count}}

    traces = [where_defined("right_ml"), where_defined("bayes"), marked(where_defined("wrong_ml"), "x", 9, 22)]
    for key in ("right_ml", "bayes"):
        everywhere = line(key, p_y, study[f"{key}_rmse"], f"{ESTIMATES[key]}, all sets", 1.2, **hover)
        traces.append(marked(everywhere, f"{theme.style(key).symbol}-open", 7, 15))
    defined = 1 - study["wrong_ml_undefined_share"]
    traces.append(line("guide", p_y, defined, "Chance that wrong ML is defined", 1.5, **hover))
    x_axis = axis("P(y): how common the disease is", 0, 1)
    return figure(traces, x_axis, axis("√MSE, or chance", 0, 1.03), 420, hovermode="x unified")


def gap_by_size(table: pd.DataFrame) -> Figure:
    """Draw how the gap between the two ML estimates closes as the training set grows."""
    sizes = table["size"]
    traces = [
        theme.measured("right_ml", sizes, table["gap"], table["gap_se"], "Mean gap between the two ML estimates"),
        theme.measured("wrong_ml", sizes, table["undefined_share"], table["undefined_share_se"], "Wrong ML undefined"),
    ]
    x_axis = axis("Training rows", type="log", tickvals=sizes)
    return figure(traces, x_axis, axis("Gap, or share", rangemode="tozero"), 340)


def spread(estimates: Floats, truth: float) -> Figure:
    """Draw a histogram of each estimate over many training sets, with the truth."""
    edges = np.linspace(0, 1, 21)
    traces = []
    for key, values in zip(ESTIMATES, estimates, strict=True):
        counts, _ = np.histogram(values[~np.isnan(values)], edges)
        traces.append(theme.bars(key, edges[:-1] + 0.025, counts / len(values), hatch=(4, 0.7)))
    traces.append(guide([truth, truth], [0, 1], "Truth"))
    return figure(traces, axis("Estimate", -0.01, 1.01), axis("Share of training sets", 0, 1, tickformat=".0%"), 340)
