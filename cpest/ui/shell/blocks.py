"""The blocks. Their text is always escaped and never Markdown, so a user's text stays text."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Literal, Protocol

import pandas as pd

from cpest.common.wording import number
from cpest.ui.shell import theme

STYLE = Path(__file__).with_name("blocks.css").read_text("utf-8")


@dataclass(frozen=True)
class Text:
    text: str
    kind: Literal["plain", "lead", "small", "formula", "file"] = "plain"

    def html(self) -> str:
        return f'<p class="cp-{self.kind}">{escape(self.text)}</p>'


@dataclass(frozen=True)
class Heading:
    text: str

    def html(self) -> str:
        return f'<h2 class="cp-heading">{escape(self.text)}</h2>'


@dataclass(frozen=True)
class Note:
    text: str
    kind: Literal["info", "warning", "error"] = "info"

    def html(self) -> str:
        role = "alert" if self.kind == "error" else "note"
        return f'<div class="cp-note cp-{self.kind}" role="{role}">{escape(self.text)}</div>'


@dataclass(frozen=True)
class Headline:
    """A few large numbers, each in its estimator's colour."""

    values: Mapping[str, str]

    def html(self) -> str:
        cards = (
            '<div style="border-color: '
            f'{theme.style(key).colour}">{theme.NAMES.get(key, key)}<b>{escape(value)}</b></div>'
            for key, value in self.values.items()
        )
        return f'<div class="cp-headline">{"".join(cards)}</div>'


@dataclass(frozen=True, eq=False)
class Table:
    """A small table. `marked` are (row, column) pairs; an index of estimators' keys gives each row its colour."""

    frame: pd.DataFrame
    marked: Collection[tuple[object, object]] = ()
    wordy: Collection[str] = ()  # Columns of sentences, beside the first.

    def html(self) -> str:
        def cell(tag: str, column: str, value: object, key: object = None) -> str:
            text = escape(
                number(value) if isinstance(value, int | float) and not isinstance(value, bool) else str(value)
            )
            first = column == self.frame.columns[0]
            text = f"<mark>{text}</mark>" if (key, column) in self.marked else text
            swatch = (
                f'<i style="background: {theme.STYLES[str(key)].colour}"></i>' if first and key in theme.STYLES else ""
            )
            return f'<{tag} class="{"cp-words" if first or column in self.wordy else ""}">{swatch}{text}</{tag}>'

        head = "".join(cell("th", column, column) for column in self.frame)
        rows = (
            "".join(cell("td", column, value, key) for column, value in row.items())
            for key, row in zip(self.frame.index, self.frame.to_dict("records"), strict=True)
        )
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        return (
            '<div class="cp-table" '
            f'tabindex="0"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
        )


@dataclass(frozen=True, eq=False)
class Chart:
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
    return Text(text, "small")


def call(function: str, *arguments: str, **options: object) -> str:
    """A line of Python. Options that are None are left out, and a long call is wrapped."""
    shown = (int(v) if isinstance(v, float) and v.is_integer() else v for v in options.values())
    parts = [
        *arguments,
        *(f"{name}={value!r}" for name, value in zip(options, shown, strict=True) if value is not None),
    ]
    joined = ", ".join(parts)
    return f"{function}({joined})" if len(function + joined) < 90 else f"{function}(\n    {joined}\n)"
