"""What every page has: a title, settings that stand in its address, a source, messages, and a handout."""

from collections.abc import Callable
from pathlib import Path
from types import TracebackType
from typing import Any, Self
from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from cpest.common.errors import InputError, quoted
from cpest.tables.export import to_csv, to_xlsx
from cpest.ui.shell import blocks
from cpest.ui.shell.blocks import Blocks, Notice
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.files import File
from cpest.ui.shell.handout import handout
from cpest.ui.shell.jobs import stop_running_job
from cpest.ui.shell.site import PAGES
from cpest.ui.shell.sources import FILE, Source, history_of, identity_of
from cpest.ui.shell.worker import JobError

STYLE = f"<style>{blocks.STYLE}{Path(__file__).with_name('page.css').read_text('utf-8')}</style>"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class Page(Controls):
    """One run of a page. Use it in a `with` block, which turns bad input into a message and writes the address."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.entry = PAGES[name]
        self.by_address = self._follow_address()
        self._history = history_of(name)
        if self.by_address:
            self._history.current, self._history.waiting = None, {}
        st.html(STYLE)
        st.html(f'<div class="cp-title"><h1>{self.entry.title}</h1><p>{self.entry.question}</p></div>')
        self._messages = st.empty()

    def _follow_address(self) -> bool:
        """Take the settings from the address if a link or the back button set it, and say whether one did.

        A page that is opened without settings keeps those that it had.
        """
        address = st.query_params.to_dict()
        last_page, last_address = st.session_state.get("address", (None, None))
        by_widget = st.session_state.pop("widget changed", False)
        st.session_state["address"] = self.scope, address
        if last_page != self.scope:
            by_address = bool(address)
        else:
            by_address = address != last_address and not by_widget
        if by_address:
            self.saved.clear()
            self.saved.update(address)
        return by_address

    @property
    def address(self) -> dict[str, str]:
        """The settings that the address holds."""
        return self.saved | self._history.waiting

    def source(self, key: str | File | None, own: tuple[str, ...]) -> Source:
        """Name what the page is working on. Call it once in a run, before reading any of the `own` settings.

        Parameters
        ----------
        key
            A built-in source's name, an uploaded file, or None while the file that is needed has not been uploaded.
        own
            The settings in the address that belong to the source. One that ends in a full stop is a prefix.

        Returns
        -------
        Source
            The source's further files, and its settings that do not stand in the address.
        """
        history = self._history
        history.own = own
        if history.current is None:
            history.follow_link(key, self.saved)
        elif history.current != identity_of(key):
            self.notes += history.switch(key, self.saved)
        self.put(FILE, key.name if isinstance(key, File) else None)
        history.put_away(self.saved)
        source = Source(self.scope, key)
        source.notes, source.used = self.notes, self.used
        return source

    def bind(self, name: str, shape: object, value: Any, write: Callable[[Any], object]) -> dict[str, Any]:
        """Each source has its own widgets, so a value that the browser still holds for one cannot reach the next."""
        if not self._history.owns(name):
            return super().bind(name, shape, value, write)
        drawn_for = self._history.current

        def write_if_current(changed: Any) -> None:
            # Replacing a file takes two runs, and the second may report the old source's widgets as changed.
            if self._history.current == drawn_for:
                write(changed)

        return super().bind(name, (shape, drawn_for), value, write_if_current)

    def columns(self, chart_first: bool = False) -> tuple[Any, Any]:
        """The controls and the main column. On a phone they stack, with the main one on top if `chart_first`."""
        with st.container(key="chart-first" if chart_first else "controls-first"):
            controls, main = st.columns([1, 2.9], gap="large")
        self._messages = main.empty()
        return controls, main

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        if error is not None and not isinstance(error, InputError | JobError):
            return False
        stop_running_job()  # The page is whole, so it no longer waits for one.
        messages = self._notices(error)
        if messages:
            self._messages.html("".join(message.html() for message in messages))
        self.notes.clear()
        st.session_state["address"] = self.scope, self.address
        if st.query_params.to_dict() != self.address:
            st.query_params.from_dict(self.address)
        return True

    def _notices(self, error: BaseException | None) -> list[Notice]:
        notices = [Notice(note, "warning") for note in dict.fromkeys(self.notes)]
        waiting = self._history.waiting
        if waiting:
            name = quoted(waiting[FILE]) if FILE in waiting else "a file of your own"
            notices.append(Notice(f"This link was made for {name}. Load it, and the link's settings will apply."))
        if isinstance(error, InputError) and error.remedy == "data":  # Waiting for a file is no fault.
            notices.append(Notice(str(error)))
        elif error is not None:
            notices.append(Notice(str(error), "error"))
        return notices

    def handout_button(self, content: Callable[[], Blocks], code: str = "", title: str = "") -> None:
        """Offer the page as one HTML file, and its numbers as Python.

        The handout is made only when it is asked for, in another thread, so `content` must not call Streamlit.
        """
        link, settings = f"/{self.entry.path}", dict(self.used)
        if self.saved:
            link += f"?{urlencode(self.saved)}"
        with st.container(horizontal=True, key="handout"):
            st.download_button(
                "Download handout",
                lambda: handout(title or self.entry.title, content(), settings, link, code),
                f"cpest-{self.entry.path or 'explorer'}.html",
                "text/html",
                help="One HTML file with this page's charts, tables and settings. It works offline.",
                on_click="ignore",
            )
            if code:
                st.expander("The same in Python").code(code, wrap_lines=True)


def downloads(table: Callable[[], pd.DataFrame], name: str, what: str = "", xlsx: bool = True) -> None:
    """Buttons that download a table, which is made only when one is pressed."""
    label = f"Download {what} CSV" if what else "Download CSV"
    with st.container(horizontal=True, width="content"):
        st.download_button(label, lambda: to_csv(table()), f"{name}.csv", "text/csv", on_click="ignore")
        if xlsx:
            st.download_button("Download xlsx", lambda: to_xlsx(table()), f"{name}.xlsx", XLSX, on_click="ignore")
