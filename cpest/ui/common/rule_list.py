"""A list of rules as an interval plot. It is HTML, so that a rule of any length wraps beside its interval."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from cpest.common.errors import counted
from cpest.plot import theme

COLOURS = f"--assessed: {theme.style('assessed').colour}; --prior: {theme.style('prior').colour}"
STYLE = f"<style>.rt-row {{ {COLOURS} }}{Path(__file__).with_name('rule_list.css').read_text('utf-8')}</style>"
MOST_CHARACTERS = 2_000


def probability(value: float) -> str:
    """Two decimals, and more where that would show a doubtful rule as certain."""
    if math.isnan(value):
        return "–"
    if 0.995 <= value < 1:
        return f"{min(value, 0.999):.3f}"
    return f"{value:.2f}"


@dataclass(frozen=True)
class Row:
    """One rule of the list.

    Attributes
    ----------
    facts, badge
        Short remarks under the text, and one that stands out before them.
    chosen
        Whether the interval is drawn in colour.
    observed, prior
        Where to draw ✕, a rate that was counted, and ◆, the base rate.
    cells
        The texts of the list's further columns.
    number
        If given, the row is a button that holds this number.
    folded, folded_count
        Some of the rules that cover nearly the same rows, and how many there are.
    chips
        Conditions that follow the text, each in a box of its own.
    """

    text: str
    estimate: float
    lower: float
    upper: float
    facts: Sequence[str] = ()
    badge: str = ""
    chosen: bool = True
    observed: float = math.nan
    prior: float = math.nan
    cells: Sequence[str] = ()
    number: int | None = None
    folded: Sequence[str] = ()
    folded_count: int = 0
    chips: Sequence[str] = ()


@dataclass(frozen=True)
class RuleList:
    """Rules with their intervals, as a block.

    Attributes
    ----------
    axis, high
        The name of the axis, and its right end.
    columns
        The headings of the estimate, and of each row's further cells. Without any there is no header.
    key
        What the interval, ✕ and ◆ stand for. An empty text leaves that mark out of the key.
    line, line_name
        Where to draw a dashed line through all the rows, and its name in the key.
    show
        Writes a probability.
    """

    rows: Sequence[Row]
    axis: str = "Probability"
    columns: Sequence[str] = ("Estimate",)
    key: tuple[str, str, str] = ("95% interval", "", "")
    line: float = math.nan
    line_name: str = ""
    high: float = 1.0
    show: Callable[[float], str] = probability

    def html(self) -> str:
        header = self._header() if self.columns else ""
        return f'{STYLE}<div class="rt-list">{header}{"".join(map(self._row, self.rows))}</div>'

    def _at(self, kind: str, value: float, symbol: str = "") -> str:
        if math.isnan(value):
            return ""
        return f'<span class="rt-{kind}" style="left: {min(value / self.high, 1):.2%}">{symbol}</span>'

    def _between(self, kind: str, one: float, other: float) -> str:
        if math.isnan(one + other):
            return ""
        left, right = sorted(min(value / self.high, 1) for value in (one, other))
        return f'<span class="rt-{kind}" style="left: {left:.2%}; width: {right - left:.2%}"></span>'

    def _header(self) -> str:
        symbols = {"estimate": "━●━", "observed": "✕", "prior": "◆", "line": "┆"}
        key = " ".join(
            f'<span><b class="rt-key-{kind}">{symbol}</b> {escape(name)}</span>'
            for (kind, symbol), name in zip(symbols.items(), [*self.key, self.line_name], strict=True)
            if name
        )
        ticks = self._at("tick rt-own", self.line, escape(self.show(self.line)))
        for tick in (0, self.high):
            if not abs(tick - self.line) < 0.15 * self.high:
                ticks += self._at("tick", tick, escape(self.show(tick).removesuffix(".00")))
        headings = "".join(f'<div class="rt-cell">{escape(name)}</div>' for name in self.columns)
        return (
            f'<div class="rt-row rt-header"><div class="rt-rule rt-key">{key}</div>'
            f'<div class="rt-plot rt-axis">{escape(self.axis)}{ticks}</div>{headings}</div>'
        )

    def _row(self, row: Row) -> str:
        interval = "no interval" if math.isnan(row.lower) else f"{self.show(row.lower)}–{self.show(row.upper)}"
        cells = [f"<b>{escape(self.show(row.estimate))}</b><small>{escape(interval)}</small>", *map(escape, row.cells)]
        kind = "rt-row rt-chosen" if row.chosen else "rt-row"
        figures = "".join(f'<div class="rt-cell">{cell}</div>' for cell in cells)
        return f'<div class="{kind}"><div class="rt-rule">{_words(row)}</div>{self._plot(row)}{figures}</div>'

    def _plot(self, row: Row) -> str:
        marks = [
            self._at("line", self.line),
            self._between("gap", row.estimate, row.observed),
            self._between("interval", row.lower, row.upper),
            self._at("prior", row.prior, "◆"),
            self._at("estimate", row.estimate),
            self._at("observed", row.observed, "✕"),
        ]
        named = zip(("estimate", *self.key[1:]), (row.estimate, row.observed, row.prior), strict=True)
        about = escape(", ".join(f"{name} {self.show(value)}" for name, value in named if name))
        return f'<div class="rt-plot" role="img" aria-label="{about}" title="{about}">{"".join(marks)}</div>'


def _words(row: Row) -> str:
    text = escape(row.text if len(row.text) <= MOST_CHARACTERS else f"{row.text[:MOST_CHARACTERS]}…")
    if row.number is not None:
        text = f'<button class="rt-open" data-rule="{row.number}">#{row.number}</button> {text}'
    text += ' <i class="rt-and">and</i> '.join(f'<span class="rt-chip">{escape(chip)}</span>' for chip in row.chips)
    badge = f'<b class="rt-badge">{escape(row.badge)}</b> ' if row.badge else ""
    words = f"<span>{text}</span><small>{badge}{escape(' · '.join(row.facts))}</small>"
    if not row.folded:
        return words
    lines = list(row.folded)
    if row.folded_count > len(lines):
        lines.append(f"and {row.folded_count - len(lines):,} more, which the downloads hold")
    items = "".join(f"<li>{escape(line)}</li>" for line in lines)
    summary = f"{counted(row.folded_count, 'more rule')} on nearly the same rows"
    return f"{words}<details><summary>{summary}</summary><ul>{items}</ul></details>"
