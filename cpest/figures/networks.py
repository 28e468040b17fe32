"""Charts of any network."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from cpest.figures import theme
from cpest.figures.theme import Figure, axis, figure
from cpest.networks.answers import ESTIMATES
from cpest.networks.model import Network

ROLES = {"Query": (theme.BLUE, "diamond"), "Evidence": (theme.ORANGE, "square"), "Other": (theme.GREY, "circle")}
MOST_LABELLED = 40


def _places(net: Network) -> dict[str, tuple[float, int]]:
    """Layers from the top down; within a layer each variable is near the middle of its neighbours."""
    depth: dict[str, int] = {}
    children: dict[str, list[str]] = {name: [] for name in net.order}
    for name in net.order:
        depth[name] = max((depth[parent] + 1 for parent in net.family(name)[:-1]), default=0)
        for parent in net.family(name)[:-1]:
            children[parent].append(name)
    for name in reversed(net.order):
        depth[name] = min((depth[child] - 1 for child in children[name]), default=depth[name])
    layers = [[name for name in net.states if depth[name] == level] for level in range(max(depth.values()) + 1)]
    x = {name: (i + 0.5) / len(layer) for layer in layers for i, name in enumerate(layer)}
    for layer in layers * 4:
        layer.sort(key=lambda name: np.mean([x[near] for near in (*net.family(name), *children[name])]))
        x |= {name: (i + 0.5) / len(layer) for i, name in enumerate(layer)}
    return {name: (x[name], -depth[name]) for name in net.states}


def graph(net: Network, query: Collection[str], evidence: Collection[str]) -> Figure:
    places, small = _places(net), len(net.states) <= MOST_LABELLED
    levels = [level for _, level in places.values()]
    crowded, size = not small or max(map(levels.count, levels)) > 8, 20 if small else 10
    ends = [
        end
        for name in net.states
        for parent in net.family(name)[:-1]
        for end in (places[parent], places[name], (None, None))
    ]
    arrows = {
        "symbol": "arrow",
        "angleref": "previous",
        "size": [0, 11 if small else 6, 0] * (len(ends) // 3),
        "standoff": size * 0.6,
    }
    edges: dict[str, Any] = {
        "x": [end[0] for end in ends],
        "y": [end[1] for end in ends],
        "marker": arrows | {"line": {"width": 0}},
    }
    traces = [
        {
            "mode": "lines+markers",
            "line": {"color": theme.faint(theme.GREY, 0.7), "width": 1.2},
            "hoverinfo": "skip",
            "showlegend": False,
        }
        | edges
    ]
    for role, (colour, symbol) in ROLES.items():
        names = [
            name
            for name in net.states
            if role == ("Query" if name in query else "Evidence" if name in evidence else "Other")
        ]
        nodes = {"x": [places[name][0] for name in names], "y": [places[name][1] for name in names], "name": role}
        nodes |= {"text": [theme.text(name, 24, 24) if role != "Other" or not crowded else "" for name in names]}
        nodes |= {"hovertext": [theme.text(f"{name}: {', '.join(net.states[name])}") for name in names]}
        look = {
            "marker": {"color": colour, "symbol": symbol, "size": size if role == "Other" else 18},
            "hoverinfo": "text",
        }
        traces.append(nodes | look | {"mode": "markers+text", "textposition": "bottom center", "cliponaxis": False})
    y = {"visible": False, "range": [min(levels) - 0.45, 0.25]}
    return figure(traces, {"visible": False, "range": [-0.03, 1.03]}, y, 330 if len(net.states) < 25 else 480)


def estimates(table: pd.DataFrame) -> Figure:
    """The three estimates over the query's states, and the truth if the table has it."""
    x, traces = np.arange(len(table)), []
    for (key, name), pattern in zip(ESTIMATES.items(), ("x", "", "/"), strict=True):
        marker = {"color": theme.style(key).colour, "pattern": {"shape": pattern, "size": 5, "solidity": 0.75}}
        shown = name + " (undefined)" * bool(table[key].isna().all())
        traces.append(
            {"type": "bar", "x": x, "y": table[key], "name": shown, "marker": marker, "hovertemplate": "%{y:.4f}"}
        )
    if "truth" in table:
        across = [end for place in x for end in (place - 0.45, place + 0.45, None)]
        traces.append(theme.line("guide", across, np.repeat(table["truth"], 3), "Truth", 3, hovertemplate="%{y:.4f}"))
    states = axis("State of the query", tickvals=x, ticktext=[theme.text(each, 22, 80) for each in table["query"]])
    return figure(traces, states, axis("Probability given the evidence", 0, 1.02), 330)


def study(table: pd.DataFrame) -> Figure:
    traces = []
    for row, pattern in zip(table.itertuples(), ("x", "", "/"), strict=True):
        marker = {"color": theme.style(row.estimate).colour, "pattern": {"shape": pattern, "size": 5, "solidity": 0.75}}
        bars = {
            "y": [row.rmse_where_defined, row.rmse],
            "error_y": {"array": [row.rmse_where_defined_se, row.rmse_se], "color": theme.GREY},
        }
        traces.append(
            {
                "type": "bar",
                "x": ["Where wrong ML is defined", "All"],
                "name": ESTIMATES[row.estimate],
                "marker": marker,
            }
            | bars
        )
    return figure(traces, axis("Training sets"), axis("√MSE", rangemode="tozero"), 320)


def by_size(table: pd.DataFrame, column: str, title: str) -> Figure:
    parts = {key: table[table["estimate"] == key] for key in ESTIMATES}
    traces = [theme.measured(key, part["size"], part[column], part[f"{column}_se"]) for key, part in parts.items()]
    return figure(traces, axis("Training rows", type="log", tickvals=table["size"].unique()), axis(title), 300)
