"""An entry module on a page of the dashboard."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from cpest.ui.live import modules
from cpest.ui.live.routes import assets_address
from cpest.ui.shell.page import Page


def live_component(page: Page, entry: str, spec: Mapping[str, Any]) -> None:
    """Run an entry module, and keep its settings and the page's the same.

    Parameters
    ----------
    page
        Its settings go to the module, and are replaced by the module's on each release.
    entry
        The path of a module under cpest/ui that exports `mount`; see live/entry.js.
    spec
        What the module should show. It travels as JSON, so it holds no NaN.
    """
    key = f"live:{entry}"
    serial_key = f"{key}:serial"

    def released() -> None:
        if release := st.session_state[key].get("release"):
            st.session_state[serial_key] = release["serial"]
            page.saved.clear()
            page.saved.update({name: str(text) for name, text in release["settings"].items()})

    data = {
        "assets": assets_address(),
        "modules": modules.needed_by(entry),
        "spec": spec,
        "settings": dict(page.saved),
        "serial": st.session_state.get(serial_key, 0),
    }
    script, style = modules.sources()["live/component.js"], modules.style_of(entry)
    # Plotly styles its charts through the document, so they cannot stand in a shadow root.
    component = st.components.v2.component(entry, js=script, css=style, isolate_styles=False)
    component(key=key, data=data, on_release_change=released)
