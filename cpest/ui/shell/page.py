"""What every page has: a title, settings that stand in its address, a place for messages, and a handout."""

import time
from collections.abc import Callable
from pathlib import Path
from types import TracebackType
from typing import Any, Self
from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from cpest.common.errors import InputError
from cpest.tables.export import to_csv, to_xlsx
from cpest.ui.shell import blocks
from cpest.ui.shell.blocks import Blocks, Note
from cpest.ui.shell.handout import handout
from cpest.ui.shell.settings import Controls
from cpest.ui.shell.site import PAGES
from cpest.ui.shell.turns import TURNS

STYLE = f"<style>{blocks.STYLE}{Path(__file__).with_name('page.css').read_text('utf-8')}</style>"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class Page(Controls):
    """Use it in a `with` block, which turns bad input into a message."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.entry = PAGES[name]
        self._follow_address()
        st.html(STYLE)
        st.html(f'<div class="cp-title"><h1>{self.entry.title}</h1><p>{self.entry.question}</p></div>')
        self._messages: Any = None

    def _follow_address(self) -> None:
        """A link or the back button sets the address. A page that is opened without settings keeps its own."""
        address, (last_page, last_address) = st.query_params.to_dict(), st.session_state.get("address", (None, None))
        by_widget = st.session_state.pop("widget changed", False)
        self.by_address = bool(address) if last_page != self.scope else address != last_address and not by_widget
        if self.by_address:
            self.saved.clear()
            self.saved.update(address)
        st.session_state["address"] = self.scope, address

    def _write_address(self) -> None:
        st.session_state["address"] = self.scope, dict(self.saved)
        if st.query_params.to_dict() != self.saved:
            st.query_params.from_dict(self.saved)

    def columns(self, chart_first: bool = False) -> tuple[Any, Any]:
        """The controls and the main column. On a phone they stack, with the main one on top if `chart_first`."""
        with st.container(key="chart-first" if chart_first else "controls-first"):
            controls, main = st.columns([1, 2.9], gap="large")
        self._messages = main.empty()
        return controls, main

    def __enter__(self) -> Self:
        self._turn = TURNS.take()
        return self

    def pause(self, seconds: float) -> None:
        """Let other visitors have the server, and this visitor's browser draw what it has been sent."""
        self._turn.set()
        time.sleep(seconds)
        self._turn = TURNS.take()

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        self._turn.set()
        if error is not None and not isinstance(error, InputError):
            return False
        messages = [Note(note, "warning") for note in dict.fromkeys(self.notes)]
        if isinstance(error, InputError):  # Waiting for a file is no fault.
            messages.append(Note(str(error), "info" if error.remedy == "data" else "error"))
        if messages:
            (self._messages or st).html("".join(message.html() for message in messages))
        self._write_address()
        self.notes.clear()
        TURNS.tidy()
        return True

    def handout_button(self, content: Callable[[], Blocks], code: str = "", title: str = "") -> None:
        """The handout is made only when it is asked for, in another thread, so `content` must not call Streamlit."""
        address, used = f"/{self.entry.path}{'?' * bool(self.saved)}{urlencode(self.saved)}", dict(self.used)
        with st.container(horizontal=True, key="take-away"):
            st.download_button(
                "Download handout",
                lambda: handout(title or self.entry.title, content(), used, address, code),
                f"cpest-{self.entry.path or 'explorer'}.html",
                "text/html",
                help="One HTML file with this page's charts, tables and settings. It works offline.",
                on_click="ignore",
            )
            if code:
                st.expander("The same in Python").code(code, wrap_lines=True)


def downloads(table: Callable[[], pd.DataFrame], name: str, what: str = "", xlsx: bool = True) -> None:
    with st.container(horizontal=True, width="content"):
        st.download_button(
            f"Download {what} CSV".replace("  ", " "),
            lambda: to_csv(table()),
            f"{name}.csv",
            "text/csv",
            on_click="ignore",
        )
        if xlsx:
            st.download_button("Download xlsx", lambda: to_xlsx(table()), f"{name}.xlsx", XLSX, on_click="ignore")
