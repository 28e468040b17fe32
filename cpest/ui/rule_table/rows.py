"""The list of rules as an interval plot. It is HTML, so that a rule of any length wraps beside its interval."""

import math
from dataclasses import dataclass
from html import escape
from pathlib import Path

from cpest.common.errors import counted
from cpest.common.wording import number, percent
from cpest.plot import theme

CSS = Path(__file__).with_name("rows.css").read_text("utf-8")
MOST_CHARACTERS = 2_000
MOST_FOLDED = 20  # Of the rules that are folded under one, this many are spelt out.


def probability(value: float) -> str:
    """Two decimals, and more where that would show a doubtful rule as certain."""
    if math.isnan(value):
        return "–"
    if 0.995 <= value < 1:
        return f"{min(value, 0.999):.3f}"
    return f"{value:.2f}"


def chance_text(chance: float) -> str:
    """A posterior chance as a percentage. One that rounds to 1 is still no certainty."""
    return percent(0.9999 if chance == 1 else chance)


def _at(kind: str, position: float, symbol: str = "") -> str:
    if math.isnan(position):
        return ""
    return f'<span class="rt-{kind}" style="left: {position:.2%}">{symbol}</span>'


def _between(kind: str, low: float, high: float) -> str:
    if math.isnan(low + high):
        return ""
    return f'<span class="rt-{kind}" style="left: {min(low, high):.2%}; width: {abs(high - low):.2%}"></span>'


class Style:
    """The list's style sheet, as a block."""

    def html(self) -> str:
        colours = f"--assessed: {theme.style('assessed').colour}; --prior: {theme.style('prior').colour}"
        return f"<style>.rt-row {{ {colours} }}{CSS}</style>"


@dataclass(frozen=True)
class Remarks:
    """Notes on the files, in a box that scrolls rather than push the list off the screen."""

    notes: list[str]

    def html(self) -> str:
        text = escape(" ".join(self.notes))
        look = "max-height: 4.6rem; padding: 0.3rem 0.7rem; font-size: 0.82rem"
        return f'<div class="cp-note cp-info" role="note" tabindex="0" style="{look}">{text}</div>'


@dataclass(frozen=True)
class Header:
    """The key to the plot, its axis, and the names of the columns."""

    threshold: float
    estimator: str

    def html(self) -> str:
        key = (
            '<span><b class="rt-key-estimate">━●━</b> assessed, with its 95% interval</span> '
            '<span><b class="rt-key-frequency">✕</b> r/n</span> <span><b class="rt-key-prior">◆</b> P(C)</span>'
        )
        ticks = _at("tick rt-own", self.threshold, number(self.threshold, 3))
        for tick in (0, 0.5, 1):
            if abs(tick - self.threshold) > 0.11:
                ticks += _at("tick", tick, number(tick))
        return (
            f'<div class="rt-row rt-header"><div class="rt-rule rt-key">{key}</div>'
            f'<div class="rt-plot rt-axis">Probability of being right{ticks}</div>'
            f"<div>Assessed</div><div>{escape(self.estimator)}</div>"
            f"<div>Chance above {number(self.threshold, 3)}</div></div>"
        )


@dataclass(frozen=True)
class Row:
    """One rule. `facts` are short remarks under its text, and `folded` the rules that cover nearly the same rows."""

    text: str
    facts: list[str]
    badge: str
    estimate: float
    lower: float
    upper: float
    chance: float
    frequency: float
    prior: float
    threshold: float
    paper_estimate: float
    folded: list[str]
    folded_count: int

    def html(self) -> str:
        kind = "rt-row rt-chosen" if self.badge else "rt-row"
        interval = "no interval" if math.isnan(self.lower) else f"{probability(self.lower)}–{probability(self.upper)}"
        return (
            f'<div class="{kind}"><div class="rt-rule">{self._words()}</div>{self._plot()}'
            f"<div><b>{probability(self.estimate)}</b><small>{escape(interval)}</small></div>"
            f"<div>{escape(probability(self.paper_estimate))}</div><div>{chance_text(self.chance)}</div></div>"
        )

    def _words(self) -> str:
        text = self.text if len(self.text) <= MOST_CHARACTERS else f"{self.text[:MOST_CHARACTERS]}…"
        badge = f'<b class="rt-badge">✓ {escape(self.badge)}</b> ' if self.badge else ""
        words = f"<span>{escape(text)}</span><small>{badge}{escape(' · '.join(self.facts))}</small>"
        if not self.folded:
            return words
        lines = list(self.folded)
        if self.folded_count > len(lines):
            lines.append(f"and {self.folded_count - len(lines):,} more, which the downloads hold")
        items = "".join(f"<li>{escape(line)}</li>" for line in lines)
        summary = f"{counted(self.folded_count, 'more rule')} on nearly the same rows"
        return f"{words}<details><summary>{summary}</summary><ul>{items}</ul></details>"

    def _plot(self) -> str:
        marks = [
            _at("threshold", self.threshold),
            _between("taken-off", self.estimate, self.frequency),
            _between("interval", self.lower, self.upper),
            _at("prior", self.prior, "◆"),
            _at("estimate", self.estimate),
            _at("frequency", self.frequency, "✕"),
        ]
        about = f"r/n {number(self.frequency, 3)}, assessed {number(self.estimate, 3)}, P(C) {number(self.prior, 3)}"
        return f'<div class="rt-plot" role="img" aria-label="{about}" title="{about}">{"".join(marks)}</div>'
