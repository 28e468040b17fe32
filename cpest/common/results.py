"""A DataFrame that prints what matters first."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import partial
from html import escape
from textwrap import fill
from typing import Self

import pandas as pd

from cpest.common.notes import warnings_in
from cpest.common.wording import number

WIDTH = 100


class ResultFrame(pd.DataFrame):  # type: ignore[misc]
    """A result that prints as ``attrs["summary"]``, the warnings in ``attrs["notes"]``, and its main columns.

    It has all its columns. Whatever is made from it is a plain DataFrame, since the sentence may not be true of that.

    Examples
    --------
    >>> frame = pd.DataFrame({"group": ["young"], "estimate": [0.61803], "basis": ["data"]})
    >>> frame.attrs["summary"] = "One group stands out."
    >>> ResultFrame.of(frame, ["group", "estimate"])
    One group stands out.
       group  estimate
    0  young     0.618
    Further columns: basis.
    """

    _metadata = ["_main", "_folded"]  # noqa: RUF012
    _main: tuple[str, ...] = ()
    _folded: tuple[str, ...] = ()

    @classmethod
    def of(cls, frame: pd.DataFrame, main: Iterable[str]) -> Self:
        """The same table and `attrs`, of which the `main` columns are printed, and any that are added later."""
        result = cls(frame)
        result.attrs, result._main = frame.attrs, tuple(dict.fromkeys(main))
        result._folded = tuple(name for name in frame if name not in result._main)
        return result

    def __repr__(self) -> str:
        before, table, after = self._parts()
        with _display():
            lines = [*(fill(text, WIDTH) for text in before), repr(table), *(fill(text, WIDTH) for text in after)]
        return "\n".join(lines)

    def _repr_html_(self) -> str | None:
        before, table, after = self._parts()
        with _display():
            html = table._repr_html_()
        if html is None:
            return None
        above = "".join(f"<p>{escape(text)}</p>" for text in before)
        below = "".join(f"<p><small>{escape(text)}</small></p>" for text in after)
        # Without these classes, a notebook takes the text between two dollar signs for a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{above}{html}{below}</div>'

    def _parts(self) -> tuple[list[str], pd.DataFrame, list[str]]:
        """The sentences above the table, its main columns, and the sentence below it."""
        before = [f"Warning: {note}" for note in warnings_in(self.attrs.get("notes", ()))]
        if summary := self.attrs.get("summary"):
            before.insert(0, summary)
        folded = [name for name in self._folded if name in self]
        after = [f"Further columns: {', '.join(map(str, folded))}."] if folded else []
        shown = dict.fromkeys(name for name in (*self._main, *self) if name in self and name not in folded)
        return before, self[list(shown)], after


def _display() -> AbstractContextManager[None]:
    options = {"max_colwidth": 200, "expand_frame_repr": False, "float_format": partial(number, digits=3)}
    return pd.option_context({f"display.{name}": value for name, value in options.items()})
