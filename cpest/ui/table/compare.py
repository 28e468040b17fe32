"""Compare: a column's values as a league table, in words for someone who knows no statistics."""

import math
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd

from cpest.common.errors import counted, quoted
from cpest.model.training import Training
from cpest.questions.comparing import wording
from cpest.questions.comparing.league import both_ends
from cpest.ui.common.rule_list import Row, RuleList
from cpest.ui.shell.blocks import Blocks, Notice, Text, small

STYLE = f"<style>{Path(__file__).with_name('compare.css').read_text('utf-8')}</style>"
ONE_PAGE = 16  # So many rows leave room on a sheet for the sentences.
BADGES = {wording.ABOVE: "▲ above", wording.BELOW: "▼ below"}
EFFECT = (
    "A gap like for like is the effect of an action only if nothing else decides who gets the value, and if the value "
    "caused none of the columns in which the rows are alike."
)


@dataclass(frozen=True, eq=False)
class League:
    """Some rows of a comparison, as a block. `alike` is the same comparison like for like."""

    table: pd.DataFrame
    shown: pd.DataFrame
    alike: pd.DataFrame | None = None

    def html(self) -> str:
        low, high = self._axis()
        places = _places(self.shown)
        columns = ["Probability", "Gap, in points", *([] if self.alike is None else ["Like for like"])]
        overall = self.table["r"].sum() / self.table["n"].sum()
        empty = RuleList(
            [],
            "",
            columns,
            ("probability, with its 95% range", "raw rate", ""),
            line=overall - low if low <= overall <= high and not self.table.attrs["overlapping"] else math.nan,
            line_name="" if self.table.attrs["overlapping"] else "all together",
            high=high - low,
            show=lambda offset: "–" if math.isnan(offset) else f"{max(low + offset, 0):.{places}%}",
        )
        parts, last, segment = [empty.html()], -1, None
        skips = np.flatnonzero(np.diff(self.shown.index) > 1) + 1
        starts = self.shown["segment"].ne(self.shown["segment"].shift()) if "segment" in self.shown else [True]
        for run in np.split(self.shown.index, sorted({*skips, *np.flatnonzero(starts)[1:]})):
            rows = self.shown.loc[run]
            if "segment" in rows and rows["segment"].iloc[0] != segment:
                segment = rows["segment"].iloc[0]
                parts.append(f"<h3>{escape(self.table.attrs['within'])}: {escape(segment)}</h3>")
            elif last >= 0:
                parts.append(small(f"⋮ {run[0] - last - 1:,} more").html())
            parts.append(replace(empty, rows=[self._row(row, low) for _, row in rows.iterrows()], columns=()).html())
            last = run[-1]
        return f'<div class="cp-league">{"".join(parts)}</div>{STYLE}'

    def _axis(self) -> tuple[float, float]:
        """Round ends around the intervals. A raw rate beyond them is drawn at the end."""
        low, high = self.shown["lower"].min(), self.shown["upper"].max()
        margin = max(high - low, 1e-9) / 6
        step = 10.0 ** math.floor(math.log10(6 * margin) - 0.2)
        return max(math.floor((low - margin) / step) * step, 0), min(math.ceil((high + margin) / step) * step, 1)

    def _row(self, row: pd.Series, low: float) -> Row:
        cells = [_gap(row)]
        if self.alike is not None:
            alike = self.alike.loc[row.name]
            cells.append(f"{BADGES.get(alike['verdict'], '')[:1]} {_gap(alike)}".strip())
        return Row(
            row["value"],
            row["estimate"] - low,
            row["lower"] - low,
            row["upper"] - low,
            facts=[f"{row['r']:,.0f} of {row['n']:,.0f}"],
            badge=BADGES.get(row["verdict"], ""),
            chosen=row["verdict"] in BADGES,
            observed=max(row["r"] / row["n"] - low, 0) if row["n"] else math.nan,
            cells=cells,
        )


def _places(shown: pd.DataFrame) -> int:
    """The decimals of a percentage: enough for a typical interval's width."""
    return wording.places_for(float((shown["upper"] - shown["lower"]).median()) / 2)


def _gap(row: pd.Series) -> str:
    if math.isnan(row["chance_higher"]):
        return str(row["verdict"])
    lower, upper = row["gap_lower"], row["gap_upper"]
    return f"{wording.points(row['gap'], upper - lower)} ({wording.gap_range(lower, upper)})"


def first_column(training: Training, columns: list[str]) -> str:
    """The column to open on: the one that names rows of trials, or else the first with a few words."""
    attributes = [training.data[name] for name in columns]
    names = [column for column in attributes if not column.holds_numbers or column.is_identifier]
    if training.outcome.has_trials:
        return max(names or attributes, key=lambda column: (not column.numeric, column.value_count)).name
    return next((column.name for column in names if not column.is_too_varied), columns[0])


def headline(table: pd.DataFrame) -> Blocks:
    """The result in a sentence."""
    return [Text(table.attrs["summary"], "lead")]


def like_for_like(alike: pd.DataFrame | None) -> Blocks:
    """The result like for like. It stands out where it changes the picture, or where there is no fair comparison."""
    if alike is None:
        return []
    is_news = alike.attrs["changed"] or (alike["verdict"] == wording.UNFAIR).any()
    return [Notice(alike.attrs["summary"], "warning") if is_news else Text(alike.attrs["summary"])]


def league(table: pd.DataFrame, alike: pd.DataFrame | None, most: int = ONE_PAGE, search: str = "") -> Blocks:
    """The picture of the values that are searched for, or of both ends, and how to read it."""
    found = table[table["value"].str.contains(search, case=False, regex=False)] if search else table
    if found.empty:
        return [Text(f"No value of {quoted(table.attrs['by'])} has {quoted(search)} in it.")]
    shown, baseline = both_ends(found, most), table.attrs["baseline"]
    other = "all other rows" if baseline is None else quoted(baseline)
    if table.attrs["within"]:
        other += f" with the same {quoted(table.attrs['within'])}"
    reading = [f"Each gap is to {other}. A raw rate from few rows is partly luck, which the probability allows for."]
    if not wording.is_pair(table):
        reading.append("“Above” and “below” allow for how many values were looked at; each range is for its own value.")
    if len(shown) < len(table):
        reading.insert(0, f"This shows {len(shown):,} of {counted(len(table), 'row')}; the download has them all.")
    if alike is not None:
        reading.append(EFFECT)
    return [League(table, shown, alike), small(" ".join(reading))]


def download(table: pd.DataFrame, alike: pd.DataFrame | None) -> pd.DataFrame:
    """Every value, with its figures like for like beside the plain ones."""
    if alike is None:
        return table
    return table.join(alike.loc[:, "gap":"verdict"].add_prefix("like_for_like_"))
