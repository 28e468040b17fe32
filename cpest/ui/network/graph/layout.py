"""Places for a graph's variables and routes for its arrows, by Sugiyama's layered method.

Each variable is a box as large as its label. An arrow that skips layers gets a waypoint in each of them, and a
waypoint takes up room as a box does. So no arrow crosses a label.
"""

import textwrap
import unicodedata
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

import numpy as np
from scipy.optimize import isotonic_regression

from cpest.networks.model import Network

Point = tuple[float, float]
Edge = tuple[str, str]

# Lengths are in pixels, for a 13-pixel font.
LINE_HEIGHT = 15
BOX_HEIGHT = 28
BOX_PADDING = 16
BOX_GAP = 10
WAYPOINT_GAP = 5
MARGIN = 8
PAGE_WIDTH = 820
LABEL_COLUMNS = 22
SWEEPS = 8


@dataclass(frozen=True)
class Box:
    """A variable's label, with its centre and size."""

    lines: list[str]
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Geometry:
    """A drawing's geometry. A route's points pair up: it bends between layers, and runs straight through one."""

    boxes: dict[str, Box]
    routes: dict[Edge, list[Point]]
    width: float
    height: float
    sideways: bool  # Whether the layers run from left to right, and not from the top down.


@dataclass(eq=False)
class _Slot:
    """Room in a layer, for a variable or, without a name, for a waypoint."""

    name: str | None
    layer: int
    above: list["_Slot"] = field(default_factory=list)
    below: list["_Slot"] = field(default_factory=list)


def lay_out(net: Network) -> Geometry:
    """Lay the graph out from the top down, or sideways if it is too wide for the page and that is narrower."""
    layers, paths = _layers(net)
    _reduce_crossings(layers)
    downwards = _place(layers, paths, sideways=False)
    if downwards.width <= PAGE_WIDTH:
        return downwards
    return min(downwards, _place(layers, paths, sideways=True), key=lambda layout: layout.width)


def _depths(net: Network) -> dict[str, int]:
    """Each variable's layer: below all its parents, and close to its children where that shortens the arrows."""
    depth: dict[str, int] = {}
    for name in net.order:
        depth[name] = max((depth[parent] + 1 for parent in net.parents.get(name, ())), default=0)
    for name in reversed(net.order):
        if len(net.children[name]) > len(net.parents.get(name, ())):
            depth[name] = min(depth[child] for child in net.children[name]) - 1
    return depth


def _layers(net: Network) -> tuple[list[list[_Slot]], dict[Edge, list[_Slot]]]:
    """The slots of each layer, and the slots that each arrow passes.

    The long arrows from one parent share their waypoints, so they run as one line until they part.
    """
    edges = [(parent, child) for child in net.order for parent in net.parents.get(child, ())]
    depth = _depths(net)
    variables = {name: _Slot(name, depth[name]) for name in net.order}
    waypoints: dict[tuple[str, int], _Slot] = {}
    paths = {}
    for parent, child in edges:
        path = [variables[parent]]
        for layer in range(depth[parent] + 1, depth[child]):
            path.append(waypoints.setdefault((parent, layer), _Slot(None, layer)))
        path.append(variables[child])
        for upper, lower in pairwise(path):
            if upper not in lower.above:
                lower.above.append(upper)
                upper.below.append(lower)
        paths[parent, child] = path

    layers: list[list[_Slot]] = [[] for _ in range(max(depth.values()) + 1)]
    for slot in [*variables.values(), *waypoints.values()]:
        layers[slot.layer].append(slot)
    return layers, paths


def _reduce_crossings(layers: list[list[_Slot]]) -> None:
    """Sort each layer by the mean rank of its neighbours, sweeping down and up in turn: the barycentre heuristic."""
    rank = {slot: (index + 0.5) / len(layer) for layer in layers for index, slot in enumerate(layer)}
    for sweep in range(2 * SWEEPS + 1):
        downwards = sweep % 2 == 0
        for layer in layers if downwards else reversed(layers):
            barycentre = {}
            for slot in layer:
                neighbours = slot.above if downwards else slot.below
                barycentre[slot] = fmean(rank[neighbour] for neighbour in neighbours or [slot])
            layer.sort(key=barycentre.__getitem__)
            rank.update({slot: (index + 0.5) / len(layer) for index, slot in enumerate(layer)})
    for slot in rank:
        slot.above.sort(key=rank.__getitem__)


def _label(name: str) -> list[str]:
    return textwrap.wrap(name, LABEL_COLUMNS, max_lines=3, placeholder="…") or [name]


def _character_width(character: str) -> float:
    """A generous estimate, since the browser chooses the font."""
    if unicodedata.east_asian_width(character) in "WF" or character in "MWmw@%":
        return 13.0
    if character.isupper():
        return 9.2
    if character in "fijlrt .,:;-()":
        return 5.2
    return 7.8


def _size(slot: _Slot) -> Point:
    """A slot's width and height."""
    if slot.name is None:
        return 0.0, 0.0
    lines = _label(slot.name)
    text_width = max(sum(map(_character_width, line)) for line in lines)
    return max(text_width + BOX_PADDING, 36.0), BOX_HEIGHT + LINE_HEIGHT * (len(lines) - 1)


def _across(layers: list[list[_Slot]], breadth: dict[_Slot, float]) -> dict[_Slot, float]:
    """Each slot's centre within its layer: near its neighbours, in order, and without overlap.

    Less the offsets of a tightly packed layer, the centres need only be increasing, so the nearest ones that fit are
    an isotonic regression.
    """
    packed = []
    centre: dict[_Slot, float] = {}
    for layer in layers:
        room = np.array([breadth[slot] + (WAYPOINT_GAP if slot.name is None else BOX_GAP) for slot in layer])
        packed.append(np.cumsum(room) - room / 2 - room.sum() / 2)
        centre.update(zip(layer, packed[-1], strict=True))
    reach = max(PAGE_WIDTH / 2 - MARGIN, *(abs(centre[slot]) + breadth[slot] / 2 for slot in centre))
    for _ in range(SWEEPS):
        for layer, offsets in zip(layers, packed, strict=True):
            wanted = [fmean(centre[other] for other in slot.above + slot.below or [slot]) for slot in layer]
            slack = max(reach - offsets[-1] - breadth[layer[-1]] / 2, 0)
            shifts = np.clip(isotonic_regression(wanted - offsets).x, -slack, slack)
            centre.update(zip(layer, offsets + shifts, strict=True))
    start = min(centre[slot] - breadth[slot] / 2 for slot in centre) - MARGIN
    return {slot: float(centre[slot] - start) for slot in centre}


def _along(
    layers: list[list[_Slot]], length: dict[_Slot, float], across: dict[_Slot, float]
) -> list[tuple[float, float]]:
    """Where each layer starts and ends. Layers stand further apart where the arrows between them run far across."""
    bands, start = [], float(MARGIN)
    for layer in layers:
        end = start + max(length[slot] for slot in layer)
        bands.append((start, end))
        run = max((abs(across[slot] - across[lower]) for slot in layer for lower in slot.below), default=0)
        start = end + min(30 + run / 10, 70)
    return bands


def _place(layers: list[list[_Slot]], paths: dict[Edge, list[_Slot]], sideways: bool) -> Geometry:
    def turned(first: float, second: float) -> Point:
        """From (across, along) to (x, y), or back."""
        return (second, first) if sideways else (first, second)

    sizes = {slot: _size(slot) for layer in layers for slot in layer}
    breadth = {slot: turned(*size)[0] for slot, size in sizes.items()}
    length = {slot: turned(*size)[1] for slot, size in sizes.items()}
    across = _across(layers, breadth)
    bands = _along(layers, length, across)

    boxes = {}
    for slot in sizes:
        if slot.name is not None:
            start, end = bands[slot.layer]
            centre = turned(across[slot], (start + end) / 2)
            boxes[slot.name] = Box(_label(slot.name), *centre, *turned(breadth[slot], end - start))

    routes = {}
    for edge, path in paths.items():
        points = []
        for upper, lower in pairwise(path):
            points.append(turned(across[upper], bands[upper.layer][1]))
            points.append(turned(across[lower] + _port(upper, lower, breadth[lower]), bands[lower.layer][0]))
        routes[edge] = points

    extent = max(across[slot] + breadth[slot] / 2 for slot in sizes) + MARGIN
    return Geometry(boxes, routes, *turned(extent, bands[-1][1] + MARGIN), sideways)


def _port(upper: _Slot, lower: _Slot, breadth: float) -> float:
    """How far from a box's middle an arrow arrives, so that the heads of several arrows stand side by side."""
    spacing = min(breadth / (len(lower.above) + 1), 12)
    return spacing * (lower.above.index(upper) - (len(lower.above) - 1) / 2)
