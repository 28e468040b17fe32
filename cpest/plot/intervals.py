"""A table of rules as an interval plot."""

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import ratio
from cpest.plot import theme
from cpest.plot.theme import Figure
from cpest.rules.assessment.saved import estimates_in
from cpest.rules.priors import classes_of
from cpest.rules.table import RuleTable

MOST = p.SIZE.but(name="most")
LABEL_WIDTH, LABEL_CHARACTERS = 48, 140
LINE_HEIGHT = 16


def rules(table: pd.DataFrame, *, most: int = 30) -> Figure:
    """Draw each rule's estimate and 95% interval, beside its r/n and its P(C).

    Where the table has a shortlist, its rules are coloured and its threshold is a dashed line. A check also gets the
    rates that new rows delivered.

    Parameters
    ----------
    table
        What `assess_rules`, `estimate_rules`, `find_rules`, `check_rules` or `ask` returned, or an export that
        `read_rules` has read.
    most
        Of a longer table, so many rules are drawn: the shortlist, and then those with the highest lower bounds. They
        keep the table's order.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import cpest
    >>> figure = rules(cpest.assess_rules(cpest.data.PROTEIN_RULES, threshold=0.7), most=12)
    >>> figure.layout.title.text
    'The best 12 of 90 rules'
    """
    results = estimates_in(table).reset_index(drop=True)
    listed = np.asarray(results.get("shortlist", np.ones(len(results))), dtype=bool)
    rows = np.sort(np.lexsort((-results["lower"].fillna(results["estimate"]), ~listed))[: MOST.integer(most)])
    shown, counts, places = results.iloc[rows], RuleTable(table).take(rows), np.arange(len(rows))

    traces = []
    name = "Shortlist" if "shortlist" in results else "Estimate"
    for key, label, part in (("assessed", name, listed[rows]), ("guide", "Other rules", ~listed[rows])):
        if part.any():
            traces.append(_intervals(key, f"{label}, with 95% interval", shown[part], places[part]))
    traces.append(theme.dots("frequency", ratio(counts.r, counts.n, np.nan), places, "r/n"))
    if "verdict" in table:
        delivered = ratio(counts.column("test_r"), counts.column("test_n"), np.nan)
        traces.append(theme.dots("bayes", delivered, places, "Delivered in new rows", 10))
    if "prior" in table:
        traces.append(theme.dots("prior", counts.column("prior"), places, "P(C)"))
    if "threshold" in results and len(rows):
        traces.append(theme.guide([results["threshold"].iloc[0]] * 2, [-0.5, len(rows) - 0.5], "Threshold"))

    labels = _labels(counts.frame, rows)
    y = theme.axis("Rule", len(rows) - 0.5, -0.5, tickvals=places, ticktext=labels, tickfont={"size": 11})
    lines = max((label.count("<br>") + 1 for label in labels), default=1)
    height = 150 + len(rows) * (LINE_HEIGHT * lines + 6)
    figure = theme.figure(traces, theme.axis("Probability of being right", -0.02, 1.02), y, height)
    if len(rows) < len(table):
        title = {"text": f"The best {len(rows):,} of {len(table):,} rules", "y": 1, "yanchor": "top", "pad": {"t": 8}}
        figure.update_layout(title=title, margin_t=70)
    return figure


def _intervals(key: str, name: str, results: pd.DataFrame, places: np.ndarray) -> theme.Trace:
    estimate, lower, upper = (results[column].to_numpy() for column in ("estimate", "lower", "upper"))
    bars = {"array": upper - estimate, "arrayminus": estimate - lower, "symmetric": False, "thickness": 3, "width": 0}
    hover = "%{x:.3~f} (%{customdata[0]:.3~f} to %{customdata[1]:.3~f})<extra></extra>"
    ends = np.column_stack([lower, upper])
    return theme.dots(key, estimate, places, name, 11, error_x=bars, customdata=ends, hovertemplate=hover)


def _labels(table: pd.DataFrame, rows: np.ndarray) -> list[str]:
    """Each rule's text, or else its number; with its class where the rules have several."""
    texts = table.get("rule", pd.Series("", table.index)).fillna("")
    if {"in_words", "conditions", "class"} <= set(table):  # A found list, whose rules may have been edited since.
        texts = table["in_words"].where(texts == table["conditions"] + " => " + table["class"], texts)
    classes = classes_of(table)
    labels = []
    for row, text, name in zip(rows, texts, classes, strict=True):
        label = theme.text(text or f"Rule {row + 1}", LABEL_WIDTH, LABEL_CHARACTERS)
        labels.append(f"{label} → {theme.text(name, most=30)}" if classes.nunique() > 1 else label)
    return labels
