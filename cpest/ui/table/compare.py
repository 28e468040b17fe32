"""Compare: a column's values as a league table, in words for someone who knows no statistics."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd

from cpest.common.errors import quoted
from cpest.model.training import Training
from cpest.questions.comparing import wording
from cpest.questions.comparing.league import both_ends
from cpest.rules.scoring.words import Words
from cpest.ui.common.rule_list import Row, RuleList
from cpest.ui.shell.blocks import Blocks, Notice, Text, small

STYLE = f"<style>{Path(__file__).with_name('compare.css').read_text('utf-8')}</style>"
ONE_PAGE = 20  # So many rows leave room on a sheet for the sentences,
ONE_FULL_PAGE = 12  # and so many for segments' headings or for the gaps like for like.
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
        table, shown, (low, high) = self.table, self.shown, self._axis
        segments = table.get("segment", pd.Series("", table.index))
        totals = table.groupby(segments)[["r", "n"]].sum()
        offsets = (totals["r"] / totals["n"] - low).where(lambda offset: offset.between(0, high - low))
        if table.attrs["overlapping"]:  # Rows that tick several boxes would count twice.
            offsets[:] = math.nan
        header = RuleList(
            [],
            "",
            ["Probability", "Gap, in points", *([] if self.alike is None else ["Like for like"])],
            ("95% range", "raw rate", ""),
            line=offsets.get("", math.nan),
            line_name="together" if offsets.notna().any() else "",
            high=high - low,
            show=lambda offset: "–" if math.isnan(offset) else f"{max(low + offset, 0):.{self._places}%}",
        )
        parts = [header.html()]
        for segment, rows in shown.groupby(segments, sort=False):
            if segment:
                parts.append(f"<h3>{escape(table.attrs['within'])}: {escape(segment)}</h3>")
            steps = np.diff(rows.index, prepend=rows.index[0] - 1)
            for (_, run), step in zip(rows.groupby((steps > 1).cumsum()), [1, *steps[steps > 1]], strict=True):
                if step > 1:
                    parts.append(small(f"⋮ {step - 1:,} more").html())
                lines = [self._row(row) for _, row in run.iterrows()]
                parts.append(replace(header, rows=lines, columns=(), line=offsets[segment]).html())
        return f'<div class="cp-league">{"".join(parts)}</div>{STYLE}'

    @cached_property
    def _axis(self) -> tuple[float, float]:
        """Round ends around the intervals and the raw rates. The list is drawn from the lower one."""
        marks = pd.concat([self.shown["lower"], self.shown["upper"], self.shown["r"] / self.shown["n"]])
        step = max(10.0 ** math.floor(math.log10(marks.max() - marks.min() + 1e-9) - 0.5), 0.1 ** (self._places + 2))
        return math.floor(marks.min() / step) * step, min(math.ceil(marks.max() / step) * step, 1)

    @cached_property
    def _places(self) -> int:
        """The decimals of every percentage: enough for a typical interval, and for the values' spread."""
        width = float((self.shown["upper"] - self.shown["lower"]).median())
        return wording.places_for(width / 1.5)

    def _row(self, row: pd.Series) -> Row:
        low, cells = self._axis[0], [self._gap(row)]
        if self.alike is not None:
            alike = self.alike.loc[row.name]
            cells.append(f"{BADGES.get(alike['verdict'], '')[:1]} {self._gap(alike)}".strip())
        return Row(
            row["value"],
            row["estimate"] - low,
            row["lower"] - low,
            row["upper"] - low,
            facts=[f"{row['r']:,.0f} of {row['n']:,.0f}"],
            badge=BADGES.get(row["verdict"], ""),
            chosen=row["verdict"] in BADGES,
            observed=row["r"] / row["n"] - low if row["n"] else math.nan,
            cells=cells,
        )

    def _gap(self, row: pd.Series) -> str:
        if math.isnan(row["chance_higher"]):
            return str(row["verdict"])
        ends = wording.ends_in_points(row["gap_lower"], row["gap_upper"], self._places)
        return f"{wording.points(row['gap'], self._places)} ({ends})"


def first_column(training: Training, columns: list[str]) -> str:
    """The column to open on: the one that names rows of trials, or else the first with a few words."""
    attributes = [training.data[name] for name in columns]
    names = [column for column in attributes if not column.holds_numbers or column.is_identifier]
    if training.outcome.has_trials:
        return max(names or attributes, key=lambda column: (not column.numeric, column.value_count)).name
    return next((column.name for column in names if not column.is_too_varied), columns[0])


def headline(table: pd.DataFrame, words: Words) -> Blocks:
    """The result in a sentence."""
    return [Text(wording.summary(table, words.chance), "lead")]


def like_for_like(alike: pd.DataFrame | None) -> Blocks:
    """The result like for like. It stands out where it changes the picture, or where there is no fair comparison."""
    if alike is None:
        return []
    is_news = alike.attrs["changed"] or (alike["verdict"] == wording.UNFAIR).any()
    return [Notice(alike.attrs["summary"], "warning") if is_news else Text(alike.attrs["summary"])]


def league(table: pd.DataFrame, alike: pd.DataFrame | None, most: int, search: str) -> Blocks:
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
        reading.insert(0, f"This shows {len(shown):,} of {len(table):,}; the download has them all.")
    if alike is not None:
        reading.append(EFFECT)
    return [League(table, shown, alike), small(" ".join(reading))]


def handout(table: pd.DataFrame, alike: pd.DataFrame | None, search: str, words: Words) -> Blocks:
    """The sentences, and as much of the picture as fits on their sheet."""
    most = ONE_PAGE if alike is None and "segment" not in table else ONE_FULL_PAGE
    return [*headline(table, words), *like_for_like(alike), *league(table, alike, most, search)]


def download(table: pd.DataFrame, alike: pd.DataFrame | None) -> pd.DataFrame:
    """Every value, with its figures like for like beside the plain ones."""
    if alike is None:
        return table
    return table.join(alike.loc[:, "gap":"verdict"].add_prefix("like_for_like_"))
