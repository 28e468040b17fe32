"""What each finding adds to an answer, and where an unknown column could take it."""

import pandas as pd

from cpest.plot import theme
from cpest.plot.theme import Figure, Trace

MOST_FINDINGS = 8
MOST_UNKNOWN = 4
LABEL_WIDTH = 26
ROW_HEIGHT = 34


def findings(estimate: float, without: pd.DataFrame, unknown: pd.DataFrame, axis: str = "Probability") -> Figure:
    """Draw a row for each of the findings that matter most, and for each of the most telling unknown columns.

    Parameters
    ----------
    estimate
        The answer with all the findings.
    without
        The columns `finding` and `estimate`, which is the answer without that finding.
    unknown
        The columns `column`, `expected_change`, and the `lowest` and `highest` answer that its values would give.
    axis
        The name of the horizontal axis.
    """
    moved = without.assign(change=estimate - without["estimate"])
    moved = moved.sort_values("change", key=abs, ascending=False, kind="stable").head(MOST_FINDINGS)
    telling = unknown.sort_values("expected_change", ascending=False, kind="stable").head(MOST_UNKNOWN)
    labels = [*moved["finding"], *(f"{column}?" for column in telling["column"])]

    traces = [theme.guide([estimate, estimate], [-0.6, len(labels) - 0.4], "The answer")]
    for row, before in enumerate(moved["estimate"]):
        traces.append(_arrow(row, before, estimate) | {"showlegend": row == 0})
    for place, (lowest, highest) in enumerate(zip(telling["lowest"], telling["highest"], strict=True)):
        traces.append(_range(len(moved) + place, lowest, highest) | {"showlegend": place == 0})

    ticks = {"tickvals": list(range(len(labels))), "ticktext": [theme.text(name, LABEL_WIDTH, 50) for name in labels]}
    rows = theme.axis("", len(labels) - 0.4, -0.6, showgrid=False, **ticks)
    end = theme.share_axis_end(max([estimate, *moved["estimate"], *telling["highest"]]))
    shares = theme.axis(axis, -0.02 * end, 1.02 * end, tickformat=".1~%")
    return theme.figure(traces, shares, rows, 130 + ROW_HEIGHT * len(labels))


def _arrow(row: int, before: float, after: float) -> Trace:
    """An arrow from the answer without a finding to the answer with it."""
    head = "triangle-right" if after >= before else "triangle-left"
    marker = {"symbol": ["circle-open", head], "size": [9, 12], "opacity": 1}
    hover = f"{before:.1%} without it, {after:.1%} with it<extra></extra>"
    arrow = theme.line("exact", [before, after], [row, row], "What this value adds", 3, hovertemplate=hover)
    return arrow | {"mode": "lines+markers", "marker": marker}


def _range(row: int, lowest: float, highest: float) -> Trace:
    """A bar across the answers that an unknown column's values would give."""
    marker = {"symbol": "line-ns", "size": 12, "line": {"color": theme.ORANGE, "width": 2}}
    hover = f"from {lowest:.1%} to {highest:.1%}<extra></extra>"
    bar = theme.line("prior", [lowest, highest], [row, row], "If this were known", 3, hovertemplate=hover)
    return bar | {"mode": "lines+markers", "marker": marker}
