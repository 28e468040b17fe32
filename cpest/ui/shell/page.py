"""What every page has: a title, settings that stand in its address, examples, messages, and a handout."""

from collections import deque
from collections.abc import Callable, Collection
from pathlib import Path
from types import TracebackType
from typing import Any, Self
from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from cpest.common.errors import InputError
from cpest.tables.export import to_csv, to_xlsx
from cpest.ui.shell import blocks, internals
from cpest.ui.shell.blocks import Blocks, Code, Notice
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.handout import handout
from cpest.ui.shell.jobs import stop_running_job
from cpest.ui.shell.settings import Options
from cpest.ui.shell.site import PAGES
from cpest.ui.shell.work import FILE, OWN, among
from cpest.ui.shell.worker import JobError

HERE = Path(__file__).parent
STYLE = f"<style>{blocks.STYLE}{(HERE / 'page.css').read_text('utf-8')}</style>"
SCRIPT = "".join(f'<script type="module">{path.read_text("utf-8")}</script>' for path in sorted(HERE.glob("*.js")))
# On a phone, a new warning may be a screen away from the control that caused it.
REVEAL = """<script>if (matchMedia("(max-width: 640px)").matches)
document.querySelector(".cp-message :is(.cp-warning, .cp-error)")?.scrollIntoView({ block: "center" });</script>"""
MOST_ADDRESSES = 100  # The browser is never further behind than this.
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class Page(Controls):
    """One run of a page. Use it in a `with` block, which turns bad input into a message and writes the address."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.entry = PAGES[name]
        self.advice: dict[str, str] = {}  # What to do about each kind of bad input, in the labels of a form.
        self.refusals: list[InputError] = []
        self._follow_address()
        self._write_address()  # At once, since the page may wait long for a study.
        st.html(STYLE)
        title = f'<div class="cp-title"><h1>{self.entry.heading}</h1><p>{self.entry.question}</p></div>'
        st.html(title + SCRIPT, unsafe_allow_javascript=True)
        self._messages = st.empty()

    def _follow_address(self) -> None:
        """Take the settings from the address, if a link or the Back button set it.

        A page that is opened without settings keeps those that it had. A quick click comes with an address that the
        page has already moved on from, and only the Back button may return to such a one.
        """
        address = st.query_params.to_dict()
        last_page, recent = st.session_state.get("addresses", (None, []))
        if last_page != self.scope:
            is_followed = bool(address)
        elif internals.came_by_back_button():
            is_followed = address != recent[-1]
        else:
            is_followed = address not in recent
        if is_followed:
            self.work.follow(address)
            self.work.is_side_known = False
            self.work.candidates.clear()
        if is_followed or last_page != self.scope:
            st.session_state["addresses"] = self.scope, deque([address], MOST_ADDRESSES)

    def _write_address(self) -> None:
        _, recent = st.session_state["addresses"]
        if not recent[-1] == st.query_params.to_dict() == self.saved:  # The browser may be at either of the two.
            st.query_params.from_dict(self.work.settings)
            recent.append(dict(self.saved))

    def example(
        self,
        name: str,
        label: str,
        examples: Options,
        own: Options | None = None,
        keep: Collection[str] = (),
        carry: Collection[str] = (),
    ) -> str:
        """Draw the box of the examples and the visitor's own work, and return the side that is shown.

        Parameters
        ----------
        name, label, examples
            As for `choice`.
        own
            The kinds of own work that the box always lists. Without any, a main file makes the side `OWN`.
        keep
            The settings that go along to an example, and into fresh own work. One that ends in a full stop is a prefix.
        carry
            Further ones that go into fresh own work.
        """
        work, options, first = self.work, {**examples, **(own or {})}, next(iter(examples))
        work.own_sides, work.keep, work.carry, work.first_example = own or (OWN,), keep, carry, first
        work.side = OWN if not own and FILE in self.saved else self.chosen(name, label, options)
        work.is_side_known = True
        own_settings = self.saved if work.side == OWN else work.aside.get(OWN, {})
        if not own and FILE in own_settings:
            options[OWN] = f"Your own: {own_settings[FILE]}"

        def choose(side: str) -> None:
            work.switch(side)
            work.candidates.clear()
            self.put(name, side or None, first)

        bound = self.bind(name, options, work.side, choose)
        st.selectbox(label, list(options), format_func=options.__getitem__, **bound)
        return work.side

    def columns(self, chart_first: bool = False) -> tuple[Any, Any]:
        """The controls and the main column. On a phone they stack, with the main one on top if `chart_first`."""
        with st.container(key="chart-first" if chart_first else "controls-first"):
            controls, main = st.columns([1, 2.9], gap="large")
        self._messages = main.empty()
        return controls, main

    def refuse(self, names: list[str], error: InputError | None) -> None:
        """Say why new files are not in use."""
        reason = str(error)
        if not any(name in reason for name in names):
            reason = f"Cannot use {' and '.join(names)}. {reason}"
        self.refusals.append(InputError(reason, error.remedy if error else None))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        if error is not None and not isinstance(error, InputError | JobError):
            return False
        stop_running_job()  # The page is whole, so it no longer waits for one.
        messages = "".join(message.html() for message in self._notices(error))
        if messages:
            script = REVEAL if messages != st.session_state.get("messages") else ""
            place = self._messages.container() if isinstance(error, JobError) else self._messages
            place.html(f'<div class="cp-message">{messages}</div>{script}', unsafe_allow_javascript=True)
            if isinstance(error, JobError):  # A failure is not remembered, so any run of the page starts the job anew.
                place.button("Run it again", type="primary")
        st.session_state["messages"] = messages
        self._write_address()
        self.notes.clear()
        return True

    def _notices(self, error: BaseException | None) -> list[Notice]:
        unchanged = "" if error else "\nNothing has changed: what follows is from before this upload."
        notices = [Notice(self._advised(refusal) + unchanged, "error") for refusal in self.refusals]
        notices += [Notice(note, "warning") for note in dict.fromkeys(self.notes)]
        if isinstance(error, InputError) and error.remedy == "data":  # Waiting for a file is no fault.
            notices.append(Notice(str(error)))
        elif error is not None:
            notices.append(Notice(self._advised(error), "error"))
        return notices

    def _advised(self, error: BaseException) -> str:
        if isinstance(error, InputError) and error.remedy in self.advice:
            return f"{error} {self.advice[error.remedy]}"
        return str(error)

    def handout_button(
        self,
        content: Callable[[], Blocks],
        code: str = "",
        title: str = "",
        used: Collection[str] = (),
        python: bool = True,
    ) -> None:
        """Offer the page as one HTML file, and its numbers as Python.

        Parameters
        ----------
        content
            It is called only when the handout is asked for, in another thread, so it must not call Streamlit.
        code, title
            The Python, and a title in place of the page's.
        used
            The settings that the result used; one that ends in a full stop is a prefix. The handout lists them after
            the files and their reading options.
        python
            Whether the handout has the code too.
        """
        link, settings = f"/{self.entry.path}", self._listing(used)
        if self.saved:
            link += f"?{urlencode(self.saved)}"
        with st.container(horizontal=True, key="handout"):
            st.download_button(
                "Download handout",
                lambda: handout(title or self.entry.title, content(), settings, link, code if python else ""),
                f"cpest-{self.entry.path or 'explorer'}.html",
                "text/html",
                help="One HTML file with this page's charts, tables and settings. It works offline.",
                on_click="ignore",
            )
            if code:  # `st.code` would make the browser fetch 1.5 MB for the colours.
                st.expander("The same in Python").html(Code(code).html())

    def _listing(self, used: Collection[str]) -> list[tuple[str, str]]:
        """The files that were read, their options and the settings that were used, by their labels."""
        listing = [(slot.replace("_", " ").capitalize(), self.saved[slot]) for slot in dict.fromkeys(self.files_read)]
        for name, about in dict(self.described).items():
            text = self.saved.get(name, about.default)
            is_option = name.partition(".")[0].endswith(FILE) and text != about.default
            if text and (is_option or among(name, used)):
                listing.append((about.label, about.words(text)))
        return listing


def downloads(table: Callable[[], pd.DataFrame], name: str, what: str = "", xlsx: bool = True) -> None:
    """Buttons that download a table, which is made only when one is pressed."""
    label = f"Download {what} CSV" if what else "Download CSV"
    with st.container(horizontal=True, width="content"):
        st.download_button(label, lambda: to_csv(table()), f"{name}.csv", "text/csv", on_click="ignore")
        if xlsx:
            st.download_button("Download xlsx", lambda: to_xlsx(table()), f"{name}.xlsx", XLSX, on_click="ignore")
