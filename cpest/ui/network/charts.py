"""Charts of any network."""

from collections.abc import Collection
from itertools import cycle, pairwise

import numpy as np
import pandas as pd

from cpest.networks.answers import ESTIMATES
from cpest.networks.model import Network
from cpest.ui.shell import theme
from cpest.ui.shell.theme import Figure, axis, figure

ROLES = {"Query": (theme.BLUE, "diamond"), "Evidence": (theme.ORANGE, "square"), "Other": (theme.GREY, "circle")}
MOST_LABELLED = 40


def _routes(net: Network) -> tuple[dict[object, tuple[float, int]], list[list[object]]]:
    """A place for each variable, in layers from the top down, and each edge as the places that it passes.

    A long edge has a place of its own in every layer that it crosses, so that it never runs through a variable.
    """
    depth: dict[object, int] = {}
    for name in net.order:
        depth[name] = max((depth[parent] + 1 for parent in net.family(name)[:-1]), default=0)
    edges = [(parent, name) for name in net.order for parent in net.family(name)[:-1]]
    for root in [name for name in net.order if not depth[name]]:
        depth[root] = min((depth[child] - 1 for parent, child in edges if parent == root), default=0)
    routes: list[list[object]] = []
    for parent, child in edges:
        crossed = range(depth[parent] + 1, depth[child]) if len(net.states) <= MOST_LABELLED else ()
        bends = {(parent, child, level): level for level in crossed}
        routes.append([parent, *bends, child])
        depth.update(bends.items())
    near = {place: [place] for place in depth}
    for a, b in (pair for route in routes for pair in pairwise(route)):
        near[a].append(b)
        near[b].append(a)
    layers = [[place for place in depth if depth[place] == level] for level in range(max(depth.values()) + 1)]
    x = {place: (i + 0.5) / len(layer) for layer in layers for i, place in enumerate(layer)}
    for layer in layers * 4:
        layer.sort(key=lambda place: sum(x[each] for each in near[place]) / len(near[place]))
        x |= {place: (i + 0.5) / len(layer) for i, place in enumerate(layer)}
    return {place: (x[place], depth[place]) for place in depth}, routes


def _edges(places: dict[object, tuple[float, float]], routes: list[list[object]], size: int) -> theme.Trace:
    points = [point for route in routes for point in (*map(places.__getitem__, route), (None, None))]
    heads = [head for route in routes for head in (*[0] * (len(route) - 1), size * 0.62, 0)]
    return {
        "x": [x for x, _ in points],
        "y": [y for _, y in points],
        "mode": "lines+markers",
        "line": {"color": theme.GREY, "width": 1},
        "marker": {"symbol": "arrow", "angleref": "previous", "size": heads, "standoff": heads, "line": {"width": 0}},
        "hoverinfo": "skip",
        "showlegend": False,
    }


def graph(net: Network, query: Collection[str], evidence: Collection[str]) -> Figure:
    """From the top down; but a wide, shallow graph such as naive Bayes runs from left to right, to fit its labels."""
    (layered, routes), small = _routes(net), len(net.states) <= MOST_LABELLED
    levels = [layered[name][1] for name in net.states]
    widest, deepest, size = max(map(levels.count, levels)), max(levels), 16 if small else 9
    sideways = widest > 4 and deepest < 3
    places: dict[object, tuple[float, float]] = {}
    for place, (across, level) in layered.items():
        along = (level + 0.5) / (deepest + 1)
        places[place] = (along, across) if sideways else (across, along)
    sides = dict.fromkeys(net.states, "middle right")
    if sideways:
        sides |= {name: "middle left" for name in sides if not layered[name][1]}
    elif widest > 3:  # Neighbours' labels go above and below in turn.
        in_rows = sorted(sides, key=lambda name: layered[name][::-1])
        sides = dict(zip(in_rows, cycle(["bottom center", "top center"])))
    roles = dict.fromkeys(net.states, "Other") | dict.fromkeys(evidence, "Evidence") | dict.fromkeys(query, "Query")
    traces = [_edges(places, routes, size)]
    for role, (colour, symbol) in ROLES.items():
        names = [name for name in net.states if roles[name] == role]
        traces.append(
            {
                "name": role,
                "x": [places[name][0] for name in names],
                "y": [places[name][1] for name in names],
                "mode": "markers+text" if small or role != "Other" else "markers",
                "marker": {"color": colour, "symbol": symbol, "size": size if role == "Other" else 16},
                "text": [theme.text(name, 24, 24) for name in names],
                "textposition": [sides[name] for name in names],
                "textfont": {"size": 13 if len(net.states) < 25 else 10},
                "hovertext": [theme.text(f"{name}: {', '.join(net.states[name])}") for name in names],
                "hoverinfo": "text",
                "cliponaxis": False,
            }
        )
    height = int(np.clip(22 * widest if sideways else 55 * deepest, 330, 640))
    return figure(traces, {"visible": False, "range": [0, 1]}, {"visible": False, "range": [1, 0]}, height)


def estimates(table: pd.DataFrame) -> Figure:
    """The three estimates over the query's states, and the truth if the table has it."""
    x, traces = np.arange(len(table)), []
    for key, name in ESTIMATES.items():
        shown = name + " (undefined)" * bool(table[key].isna().all())
        traces.append(theme.bars(key, x, table[key], shown, hovertemplate="%{y:.4f}"))
    if "truth" in table:
        across = [end for place in x for end in (place - 0.45, place + 0.45, None)]
        traces.append(theme.line("guide", across, np.repeat(table["truth"], 3), "Truth", 3, hovertemplate="%{y:.4f}"))
    states = axis("State of the query", tickvals=x, ticktext=[theme.text(each, 22, 80) for each in table["query"]])
    return figure(traces, states, axis("Probability given the evidence", 0, 1.02), 330)


def study(table: pd.DataFrame) -> Figure:
    x, traces = ["Where wrong ML is defined", "All"], []
    for row in table.itertuples():
        errors = {"array": [row.rmse_where_defined_se, row.rmse_se], "color": theme.GREY}
        traces.append(theme.bars(row.estimate, x, [row.rmse_where_defined, row.rmse], error_y=errors))
    return figure(traces, axis("Training sets"), axis("√MSE", rangemode="tozero"), 320)


def by_size(table: pd.DataFrame, column: str, title: str) -> Figure:
    parts = {key: table[table["estimate"] == key] for key in ESTIMATES}
    traces = [theme.measured(key, part["size"], part[column], part[f"{column}_se"]) for key, part in parts.items()]
    return figure(traces, axis("Training rows", type="log", tickvals=table["size"].unique()), axis(title), 300)
