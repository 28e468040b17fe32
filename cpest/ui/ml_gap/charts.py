"""Charts of Cattaneo's three-variable network over many training sets."""

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats
from cpest.networks.answers import ESTIMATES
from cpest.plot import theme
from cpest.plot.theme import Figure, axis, figure, guide, line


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
