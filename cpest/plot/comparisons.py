"""A comparison of a column's values as an interval plot."""

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import ratio
from cpest.common.errors import InputError
from cpest.plot import theme
from cpest.plot.theme import Figure
from cpest.questions.comparing.league import both_ends
from cpest.questions.comparing.wording import ABOVE, BELOW

MOST = p.SIZE.but(name="most")
NEEDED = {"value", "r", "n", "estimate", "lower", "upper", "gap", "gap_lower", "gap_upper", "verdict"}
ROW_HEIGHT = 24
SYMBOLS = {ABOVE: "triangle-up", BELOW: "triangle-down"}


def comparison(table: pd.DataFrame, *, most: int = 30) -> Figure:
    """Draw each value's estimate and 95% interval beside its raw rate; or after `adjust`, its gap beside the raw gap.

    Parameters
    ----------
    table
        What `compare` returned, or some of its rows.
    most
        Of a longer table, about so many rows are drawn, from both ends.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import cpest
    >>> comparison(cpest.compare(cpest.data.STAFF, "left = yes", "role"), most=4).layout.title.text
    'Both ends: 4 of 9'
    """
    if not isinstance(table, pd.DataFrame) or not set(table) >= NEEDED or table.empty:
        raise InputError("This is no comparison: give one or more rows of what cpest.compare returns.")
    shown, is_adjusted = both_ends(table, MOST.integer(most)), "raw_gap" in table
    places, verdicts = np.arange(len(shown)), shown["verdict"].to_numpy()
    names = ["gap", "gap_lower", "gap_upper"] if is_adjusted else ["estimate", "lower", "upper"]
    centre, lower, upper = shown[names].to_numpy(float).T

    traces = [theme.guide([0, 0], [-0.5, len(shown) - 0.5], "No gap")] if is_adjusted else []
    for verdict in dict.fromkeys(verdicts[~np.isnan(centre)]):
        rows = verdicts == verdict
        bars = {"array": (upper - centre)[rows], "arrayminus": (centre - lower)[rows], "thickness": 3, "width": 0}
        key, name = ("assessed", f"Really {verdict}") if verdict in SYMBOLS else ("guide", verdict.capitalize())
        trace = theme.dots(key, centre[rows], places[rows], name, 11, error_x=bars | {"symmetric": False})
        trace["marker"]["symbol"] = SYMBOLS.get(verdict, "circle")
        hover = "%{x:.3~%} (%{customdata[0]:.3~%} to %{customdata[1]:.3~%})<extra></extra>"
        traces.append(trace | {"customdata": np.column_stack([lower, upper])[rows], "hovertemplate": hover})
    raw = shown["raw_gap"].to_numpy() if is_adjusted else ratio(shown["r"].to_numpy(), shown["n"].to_numpy(), np.nan)
    name = "Raw gap" if is_adjusted else "Raw rate"
    traces.append(theme.dots("frequency", raw, places - 0.25, name, hovertemplate="%{x:.3~%}<extra></extra>"))

    labels = shown["value"].astype(str)
    if "segment" in shown:
        labels = shown["segment"].astype(str) + ": " + labels
    texts = [theme.text(label, 50, 49) for label in labels]
    texts = [
        f"{text} ({verdict})" if np.isnan(x) else text for text, verdict, x in zip(texts, verdicts, centre, strict=True)
    ]
    y = theme.axis(theme.text(table.attrs.get("by", "Value")), len(shown) - 0.4, -0.7, tickvals=places, ticktext=texts)
    x = theme.axis(f"{'Gap, like for like' if is_adjusted else 'Probability'}, with 95% interval", tickformat=".2~%")
    figure = theme.figure(traces, x, y, 150 + ROW_HEIGHT * len(shown))
    if len(shown) < len(table):
        title = {"text": f"Both ends: {len(shown):,} of {len(table):,}", "y": 1, "yanchor": "top", "pad": {"t": 8}}
        figure.update_layout(title=title, margin_t=70)
    return figure
