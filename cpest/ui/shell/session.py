"""What a visitor's session holds: their files, and the latest result of each computation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

from cpest.common.errors import InputError

Result = TypeVar("Result")


def widget_changed() -> None:
    """Call this in a widget's callback. The address that comes with that run may be a step behind, and is ignored."""
    st.session_state["widget changed"] = True


def remember(slot: str, key: object, compute: Callable[[], Result]) -> Result:
    """Compute again only when the key changes. A slot holds one result, or one complaint, so memory is bounded."""
    name = f"memo:{slot}"
    if name not in st.session_state or st.session_state[name][0] != key:
        st.session_state.pop(name, None)
        try:
            st.session_state[name] = key, compute(), None
        except InputError as error:
            st.session_state[name] = key, None, (str(error), error.remedy)
    _, result, complaint = st.session_state[name]
    if complaint:
        raise InputError(*complaint)
    return result


@dataclass(frozen=True, eq=False)
class File:
    name: str
    content: Any  # Bytes, a path or a DataFrame.
    credit: str = ""


def held(slot: str) -> File | None:
    return st.session_state.get(f"file:{slot}")


def hold(slot: str, file: File | None) -> None:
    st.session_state[f"file:{slot}"] = file


def upload(slot: str, label: str, then: Callable[[], None] = lambda: None, help: str | None = None) -> File | None:
    """An uploader whose file outlives a page switch."""
    key = f"upload:{slot}"

    def arrived() -> None:
        widget_changed()
        if new := st.session_state[key]:
            hold(slot, File(new.name, new.getvalue()))
            then()

    st.file_uploader(label, key=key, on_change=arrived, help=help)
    return held(slot)
