"""Blocks: the sentences, tables and charts that pages and handouts both draw.

Their text is always escaped and never Markdown, so a user's text stays text.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Literal, Protocol

import pandas as pd

from cpest.common.wording import number
from cpest.plot import theme

STYLE = Path(__file__).with_name("blocks.css").read_text("utf-8")


@dataclass(frozen=True)
class Text:
    """A paragraph."""

    text: str
    kind: Literal["plain", "lead", "small", "formula", "file"] = "plain"

    def html(self) -> str:
        return f'<p class="cp-{self.kind}">{escape(self.text)}</p>'


@dataclass(frozen=True)
class Heading:
    """A section's heading."""

    text: str

    def html(self) -> str:
        return f'<h2 class="cp-heading">{escape(self.text)}</h2>'


@dataclass(frozen=True)
class Notice:
    """A message in a coloured box."""

    text: str
    kind: Literal["info", "warning", "error"] = "info"

    def html(self) -> str:
        role = "alert" if self.kind == "error" else "note"
        return f'<div class="cp-note cp-{self.kind}" role="{role}">{escape(self.text)}</div>'


@dataclass(frozen=True)
class Code:
    """Lines of Python. One click selects them all."""

    text: str

    def html(self) -> str:
        return f'<pre class="cp-code">{escape(self.text)}</pre>'


@dataclass(frozen=True)
class Headline:
    """A few large numbers, each in its estimator's colour."""

    values: Mapping[str, str]

    def html(self) -> str:
        cards = []
        for key, value in self.values.items():
            colour, name = theme.style(key).colour, escape(theme.name_of(key))
            cards.append(f'<div style="border-color: {colour}">{name}<b>{escape(value)}</b></div>')
        return f'<div class="cp-headline">{"".join(cards)}</div>'


@dataclass(frozen=True, eq=False)
class Table:
    """A small table. `marked` are (row, column) pairs; an index of estimators' keys gives each row its colour."""

    frame: pd.DataFrame
    marked: Collection[tuple[object, object]] = ()
    wordy: Collection[str] = ()  # Columns of sentences, beside the first.

    def html(self) -> str:
        head = "".join(self._cell("th", column, column) for column in self.frame)
        body = ""
        for key, row in zip(self.frame.index, self.frame.to_numpy(object), strict=True):
            cells = "".join(self._cell("td", column, value, key) for column, value in zip(self.frame, row, strict=True))
            body += f"<tr>{cells}</tr>"
        table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        return f'<div class="cp-table" tabindex="0">{table}</div>'

    def _cell(self, tag: str, column: str, value: object, key: object = None) -> str:
        if isinstance(value, int | float) and not isinstance(value, bool):
            value = number(value)
        text = escape(str(value))
        if (key, column) in self.marked:
            text = f"<mark>{text}</mark>"
        first = column == self.frame.columns[0]
        if first and key in theme.STYLES:
            text = f'<i style="background: {theme.STYLES[str(key)].colour}"></i>{text}'
        kind = "cp-words" if first or column in self.wordy else ""
        return f'<{tag} class="{kind}">{text}</{tag}>'


@dataclass(frozen=True, eq=False)
class Chart:
    """A Plotly figure."""

    figure: theme.Figure
    name: str  # What it shows, for screen readers. It also keeps the chart in place from one run to the next.


@dataclass(frozen=True)
class Beside:
    """Charts side by side, where there is room."""

    charts: Sequence[Chart]


class Markup(Protocol):
    """Any block that writes its own HTML, escaping the user's text in it."""

    def html(self) -> str: ...


Block = Markup | Chart | Beside
Blocks = list[Block]


def small(text: str) -> Text:
    """A caption."""
    return Text(text, "small")


def literal(text: str) -> str:
    r"""A user's text for a widget's label, which Streamlit reads as Markdown.

    >>> literal("a_b *c*")
    'a\\_b \\*c\\*'
    """
    escaped = re.sub(r"[\\`*_~$<>&#|!\[\]]|(?<=\S)[-.](?=\s)|^[-+]", r"\\\g<0>", " ".join(text.split()))
    # Streamlit finds arrows, icons and links after it has removed the escapes. A word joiner keeps it from them.
    return re.sub(r"(:(?=\S)|@|(?<=www)\.|-(?=\\>|-)|<(?=[-=])|[>~](?==))", "\\1\u2060", escaped)


def call(function: str, *arguments: str, **options: object) -> str:
    """A line of Python. Options that are None are left out, and a long call is wrapped."""
    parts = list(arguments)
    for name, value in options.items():
        if isinstance(value, float) and value.is_integer():
            parts.append(f"{name}={int(value)}")
        elif value is not None:
            parts.append(f"{name}={value!r}")
    joined = ", ".join(parts)
    if len(function + joined) < 90:
        return f"{function}({joined})"
    return f"{function}(\n    {joined}\n)"
