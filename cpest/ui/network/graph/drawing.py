"""The graph as SVG, for the page and for the handout."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path

from cpest.networks.model import describe
from cpest.plot import theme
from cpest.ui.network.graph.layout import LINE_HEIGHT, Box, Edge, Geometry, Point

STYLE = Path(__file__).with_name("drawing.css").read_text("utf-8")
HEAD_LENGTH = 7
HEAD_HALF_WIDTH = 3.5
LEAST_SCALE = 0.85  # A drawing shrinks this far to fit, and then scrolls.
WEIGHTS = (
    "The thicker an arrow, the more often its two variables were joined when a graph was learnt by BIC from resampled "
    "rows. A dashed one was there less than half of the time."
)
Confidence = Mapping[frozenset[str], float]
"""For pairs of variables, the share of resamples that joined them. Any other pair has none."""


@dataclass(frozen=True, eq=False)
class Drawing:
    """A graph with its query and evidence marked, by shape as well as by colour."""

    layout: Geometry
    query: Mapping[str, str]
    evidence: Mapping[str, str]
    confidence: Confidence | None = None

    def svg(self) -> str:
        layout = self.layout
        arrows = [_arrow(edge, route, layout.sideways, self.confidence) for edge, route in layout.routes.items()]
        variables = [self._variable(name, box) for name, box in layout.boxes.items()]
        size = f"max-width: {layout.width:.0f}px; --least-width: {LEAST_SCALE * layout.width:.0f}px"
        return (
            f'<svg class="cp-graph" role="group" aria-label="The graph" style="{size}" '
            f'viewBox="0 0 {layout.width:.0f} {layout.height:.0f}">{"".join(arrows + variables)}</svg>'
        )

    def html(self) -> str:
        caption = "" if self.confidence is None else f'<figcaption class="cp-small">{WEIGHTS}</figcaption>'
        return f"<style>{STYLE}</style><figure>{self.svg()}{legend()}{caption}</figure>"

    def _variable(self, name: str, box: Box) -> str:
        if name in self.query:
            role, title = "query", f"{describe({name: self.query[name]})} (query)"
        elif name in self.evidence:
            role, title = "evidence", f"{describe({name: self.evidence[name]})} (evidence)"
        else:
            role, title = "other", name
        top = box.y - LINE_HEIGHT * (len(box.lines) - 1) / 2
        lines = [
            f'<text x="{box.x:.1f}" y="{top + LINE_HEIGHT * index:.1f}">{escape(line)}</text>'
            for index, line in enumerate(box.lines)
        ]
        return (
            f'<g class="variable {role}" data-name="{escape(name)}"><title>{escape(title)}</title>'
            f"{_outline(box, role)}{''.join(lines)}</g>"
        )


def _outline(box: Box, role: str) -> str:
    colour, corner = {"query": (theme.BLUE, 14), "evidence": (theme.ORANGE, 0), "other": (theme.GREY, 6)}[role]
    return (
        f'<rect x="{box.x - box.width / 2:.1f}" y="{box.y - box.height / 2:.1f}" width="{box.width:.1f}" '
        f'height="{box.height:.1f}" rx="{corner}" fill="{colour}" stroke="{colour}"/>'
    )


def legend() -> str:
    """What the two marked shapes mean."""
    keys = [
        f'<g class="{role}">{_outline(Box([], x, 12, 68, 20), role)}<text x="{x}" y="12">{role}</text></g>'
        for role, x in (("query", 36), ("evidence", 112))
    ]
    return f'<svg class="cp-graph cp-legend" viewBox="0 0 148 24" aria-hidden="true">{"".join(keys)}</svg>'


def _arrow(edge: Edge, route: list[Point], sideways: bool, confidence: Confidence | None) -> str:
    """Curves between the layers, straight lines through them, and a head at the child."""
    tip_x, tip_y = route[-1]
    if sideways:
        base = tip_x - HEAD_LENGTH, tip_y
        head = [route[-1], (base[0], tip_y - HEAD_HALF_WIDTH), (base[0], tip_y + HEAD_HALF_WIDTH)]
    else:
        base = tip_x, tip_y - HEAD_LENGTH
        head = [route[-1], (tip_x - HEAD_HALF_WIDTH, base[1]), (tip_x + HEAD_HALF_WIDTH, base[1])]

    points = [*route[:-1], base]
    curves = []
    for start, end in zip(points[::2], points[1::2], strict=True):
        middle_x, middle_y = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
        handles = [(middle_x, y) if sideways else (x, middle_y) for x, y in (start, end)]
        curves.append(f"{_points([start])} C{_points([*handles, end])}")
    title = stroke = ""
    if confidence is not None:
        share = confidence.get(frozenset(edge), 0)
        title = f"<title>{escape(edge[0])} → {escape(edge[1])}: {share:.0%}</title>"
        stroke = f' stroke-width="{0.6 + 3 * share:.1f}" stroke-dasharray="{"4 3" if share < 0.5 else "none"}"'
    return (
        f'<g class="arrow" data-parent="{escape(edge[0])}" data-child="{escape(edge[1])}">{title}'
        f'<path{stroke} d="M{" L".join(curves)}"/><polygon points="{_points(head)}"/></g>'
    )


def _points(points: list[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
