"""Widgets that are tied to settings, and uploaders whose files outlive a page switch."""

import json
import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st

from cpest.common.errors import InputError, plain
from cpest.common.parameters import Parameter
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import Text
from cpest.ui.shell.files import File
from cpest.ui.shell.session import widget_changed
from cpest.ui.shell.settings import Options, Settings


class Controls(Settings):
    """Each method draws a widget and returns its value. `look` is passed on to Streamlit."""

    def __init__(self, scope: str) -> None:
        super().__init__(scope)
        self.files: dict[str, File] = st.session_state.setdefault(f"files:{scope}", {})
        self._renewals: dict[str, int] = st.session_state.setdefault(f"renewals:{scope}", {})

    def key(self, *parts: object) -> str:
        """A widget key of this scope that holds none of a user's text."""
        return f"{self.scope.partition(':')[0]}:{zlib.crc32(repr((self.scope, parts)).encode())}"

    def bind(self, name: str, shape: object, value: Any, write: Callable[[Any], object]) -> dict[str, Any]:
        """The arguments that tie a widget to a value. A widget of another `shape` is another widget."""
        key = self.key(name, shape)
        if key not in st.session_state or st.session_state[key] != value:
            st.session_state[key] = value

        def changed() -> None:
            widget_changed()
            try:
                write(st.session_state[key])
            except InputError as error:
                self.notes.append(f"{error} The earlier value stays.")

        return {"key": key, "on_change": changed}

    def _number_writer(self, parameter: Parameter, default: str | None) -> Callable[[float | None], None]:
        def write(value: float | None) -> None:
            text = None if value is None else plain(parameter.number(value))
            self.put(parameter.name, text, default)

        return write

    def number(self, parameter: Parameter, **look: Any) -> float:
        """A box for a number."""
        value = self.value(parameter)
        write = self._number_writer(parameter, plain(parameter.default))
        bound = self.bind(parameter.name, "typed", float(value), write)
        look = {"label": parameter.label, "help": parameter.help} | look
        st.number_input(step=float(parameter.step), format="%g", **bound, **look)
        return value

    def integer(self, parameter: Parameter) -> int:
        """A box for a whole number."""
        return int(self.number(parameter))

    def maybe(self, parameter: Parameter, placeholder: str, **look: Any) -> float | None:
        """A box for a number that may be left empty."""
        value = self.optional(parameter)
        bound = self.bind(parameter.name, "optional", value, self._number_writer(parameter, None))
        look = {"label": parameter.label, "help": parameter.help} | look
        st.number_input(value=None, step=float(parameter.step), format="%g", placeholder=placeholder, **bound, **look)
        return value

    def slider(self, parameter: Parameter) -> float:
        """A slider, beside a box for exact values and those that the slider does not reach."""
        value = self.value(parameter)
        write = self._number_writer(parameter, plain(parameter.default))
        low, high = map(float, parameter.slider or (parameter.low, parameter.high))
        bound = self.bind(parameter.name, (low, high), min(max(float(value), low), high), write)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.slider(parameter.label, low, high, step=float(parameter.step), format="%g", help=parameter.help, **bound)
            self.number(parameter, label=f"Type {parameter.label}", help=None, label_visibility="collapsed", width=84)
        return value

    def choice(
        self,
        name: str,
        label: str,
        options: Options,
        default: str | None = None,
        widget: Any = st.selectbox,
        **look: Any,
    ) -> str:
        """One of the options. Only a selectbox may be given a user's text: other widgets read Markdown."""
        if default is None:
            default = next(iter(options))
        value = self.chosen(name, label, options, default)
        bound = self.bind(name, options, value, lambda option: self.put(name, option, default))
        widget(label, list(options), format_func=options.__getitem__, **bound, **look)
        return value

    def toggle(self, name: str, label: str, default: bool = False, **look: Any) -> bool:
        """A switch."""
        value = self.flag(name, label, default)
        bound = self.bind(name, "toggle", value, lambda on: self.put(name, str(int(on)), str(int(default))))
        st.toggle(label, **bound, **look)
        return value

    def text(self, name: str, label: str, widget: Any = st.text_input, **look: Any) -> str:
        """A box for text."""
        value = self.read(name, label, "") or ""
        widget(label, **self.bind(name, "text", value, lambda text: self.put(name, text, "")), **look)
        return value

    def several(
        self,
        name: str,
        label: str,
        options: Iterable[str],
        default: list[str],
        tidy: Callable[[list[str]], list[str]] = list,
        **look: Any,
    ) -> list[str]:
        """Any number of the options, after `tidy` has been applied to them."""
        known = dict.fromkeys(options)

        def write(items: list[str]) -> None:
            self.put(name, json.dumps(tidy(items)), json.dumps(default))

        value = self.items(name, label, known, default, tidy)
        st.multiselect(label, list(known), select_all=False, wrap=True, **self.bind(name, known, value, write), **look)
        return value

    def tabs(self, name: str, options: Options) -> tuple[str, Any]:
        """The open tab's name, and its container. Only that tab's content needs computing."""
        value, first = self.chosen(name, "", options), next(iter(options))
        names = {label: option for option, label in options.items()}
        bound = self.bind(name, options, options[value], lambda label: self.put(name, names[label], first))
        return value, st.tabs(list(names), **bound)[list(options).index(value)]

    def per_class(self, label: str, fields: Mapping[Parameter, str]) -> None:
        """Optional numbers for one class, with their placeholders. A class's name is never put in a widget's label."""
        draw.blocks([Text(label or "All rules")])
        with st.container(horizontal=True, wrap=False):
            for parameter, placeholder in fields.items():
                self.maybe(parameter, placeholder, label=parameter.label.partition(" of ")[0])

    def hold(self, slot: str, file: File | None) -> None:
        """Put a file in a slot, or empty the slot. Its uploader is renewed, so that it shows no other file."""
        self._renewals[slot] = self._renewals.get(slot, 0) + 1
        self._keep(slot, file)

    def _keep(self, slot: str, file: File | None) -> None:
        widget_changed()
        if file is None:
            self.files.pop(slot, None)
        else:
            self.files[slot] = file

    def upload(self, slot: str, label: str, help: str | None = None) -> File | None:
        """An uploader, and the file in its slot. The file in use is always named, with a way to remove it."""
        key = self.key("upload", slot, self._renewals.get(slot, 0))

        def changed() -> None:
            uploaded = st.session_state[key]
            self._keep(slot, File(uploaded.name, uploaded.getvalue()) if uploaded else None)

        shown = st.file_uploader(label, key=key, on_change=changed, help=help)
        file = self.files.get(slot)
        if file is None:
            return None
        self.used[label] = file.name
        if shown is None:  # The uploader forgets its file on a page switch.
            self._file_button(slot, f"In use: {file.name}", "Remove", None)
        return file

    def _file_button(self, slot: str, text: str, label: str, file: File | None) -> None:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            draw.blocks([Text(text, "file")])
            st.button(label, key=self.key(label, slot), on_click=self.hold, args=(slot, file), type="tertiary")
