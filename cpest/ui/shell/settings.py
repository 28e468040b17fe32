"""Widgets whose values are kept as text, so that they outlive the widget and can stand in a link.

A value can be read without drawing its widget. One that is at its default is not kept.
"""

import json
import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st

from cpest.common.errors import InputError, listed, plain, quoted
from cpest.common.parameters import Parameter
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import Text
from cpest.ui.shell.session import widget_changed

Options = Mapping[str, str]
"""Each option's name in a link, and its label."""


def named(names: Iterable[str]) -> dict[str, str]:
    return {name: name for name in names}


class Controls:
    def __init__(self, scope: str) -> None:
        self.scope = scope
        self.saved: dict[str, str] = st.session_state.setdefault(f"saved:{scope}", {})
        self.notes: list[str] = st.session_state.setdefault(f"notes:{scope}", [])
        self.used: dict[str, str] = {}  # For the handout.

    def put(self, name: str, text: str | None, default: str | None = None) -> None:
        if text is None or text == default:
            self.saved.pop(name, None)
        else:
            self.saved[name] = text

    def forget(self, *prefixes: str) -> None:
        for name in [name for name in self.saved if name.startswith(prefixes)]:
            del self.saved[name]

    def _read(self, name: str, label: str, default: str | None, check: Callable[[str], str]) -> str | None:
        try:
            self.put(name, check(self.saved[name]) if name in self.saved else None, default)
        except InputError as error:
            self.notes.append(f"{error} The default is used instead.")
            del self.saved[name]
        if (text := self.saved.get(name, default)) is not None:
            self.used[label] = text
        return text

    def bind(self, name: str, shape: object, value: Any, write: Callable[[Any], object]) -> dict[str, Any]:
        """The arguments that tie a widget to a value. A widget of another `shape` is another widget."""
        key = f"{self.scope}:{zlib.crc32(repr((name, shape)).encode())}"
        if key not in st.session_state or st.session_state[key] != value:
            st.session_state[key] = value

        def changed() -> None:
            widget_changed()
            try:
                write(st.session_state[key])
            except InputError as error:
                self.notes.append(f"{error} The earlier value stays.")

        return {"key": key, "on_change": changed}

    def optional(self, parameter: Parameter) -> float | None:
        text = self._read(parameter.name, parameter.label, None, lambda text: plain(parameter.number(text)))
        return None if text is None else float(text)

    def value(self, parameter: Parameter) -> float:
        text = self._read(
            parameter.name, parameter.label, plain(parameter.default), lambda text: plain(parameter.number(text))
        )
        return int(float(str(text))) if parameter.whole else float(str(text))

    def _writer(self, parameter: Parameter, default: str | None) -> Callable[[Any], None]:
        return lambda value: self.put(
            parameter.name, None if value is None else plain(parameter.number(value)), default
        )

    def number(self, parameter: Parameter, **look: Any) -> float:
        value, write = self.value(parameter), self._writer(parameter, plain(parameter.default))
        bound = self.bind(parameter.name, "typed", float(value), write)
        look = {"label": parameter.label, "help": parameter.help} | look
        st.number_input(step=float(parameter.step), format="%g", **bound, **look)
        return value

    def integer(self, parameter: Parameter) -> int:
        return int(self.number(parameter))

    def maybe(self, parameter: Parameter, placeholder: str, **look: Any) -> float | None:
        """A number that may be left empty."""
        value = self.optional(parameter)
        bound = self.bind(parameter.name, "optional", value, self._writer(parameter, None))
        look = {"label": parameter.label, "help": parameter.help} | look
        st.number_input(value=None, step=float(parameter.step), format="%g", placeholder=placeholder, **bound, **look)
        return value

    def slider(self, parameter: Parameter) -> float:
        """A slider, beside a box for exact values and those that the slider does not reach."""
        value, write = self.value(parameter), self._writer(parameter, plain(parameter.default))
        low, high = map(float, parameter.slider or (parameter.low, parameter.high))
        bound = self.bind(parameter.name, (low, high), min(max(float(value), low), high), write)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.slider(parameter.label, low, high, step=float(parameter.step), format="%g", help=parameter.help, **bound)
            self.number(parameter, label=f"Type {parameter.label}", help=None, label_visibility="collapsed", width=84)
        return value

    def chosen(self, name: str, label: str, options: Options, default: str | None = None) -> str:
        def check(text: str) -> str:
            if text not in options:
                raise InputError(f"{name} = {quoted(text)} is not one of {listed(options)}.")
            return text

        found = str(self._read(name, label, next(iter(options)) if default is None else default, check))
        self.used[label] = options[found]
        return found

    def choice(
        self,
        name: str,
        label: str,
        options: Options,
        default: str | None = None,
        widget: Any = st.selectbox,
        **look: Any,
    ) -> str:
        """Only a selectbox may be given a user's text: other widgets read their options as Markdown."""
        value, first = self.chosen(name, label, options, default), next(iter(options)) if default is None else default
        bound = self.bind(name, options, value, lambda text: self.put(name, text, first))
        widget(label, list(options), format_func=options.__getitem__, **bound, **look)
        return value

    def flag(self, name: str, label: str, default: bool = False) -> bool:
        return self.chosen(name, label, {"0": "no", "1": "yes"}, str(int(default))) == "1"

    def toggle(self, name: str, label: str, default: bool = False, **look: Any) -> bool:
        value = self.flag(name, label, default)
        st.toggle(
            label,
            **self.bind(name, "toggle", value, lambda on: self.put(name, str(int(on)), str(int(default)))),
            **look,
        )
        return value

    def text(self, name: str, label: str, widget: Any = st.text_input, **look: Any) -> str:
        value = self._read(name, label, "", str) or ""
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
        known = dict.fromkeys(options)

        def check(text: str) -> str:
            try:
                items = json.loads(text)
            except (ValueError, RecursionError):
                items = None
            if not isinstance(items, list) or not all(isinstance(item, str) and item in known for item in items):
                raise InputError(f"{name} = {quoted(text)} is not a list of the options here.")
            return json.dumps(tidy(items))

        value = json.loads(str(self._read(name, label, json.dumps(default), check)))
        self.used[label] = ", ".join(value)
        bound = self.bind(
            name, known, value, lambda items: self.put(name, json.dumps(tidy(items)), json.dumps(default))
        )
        st.multiselect(label, list(known), select_all=False, wrap=True, **bound, **look)
        return value

    def tabs(self, name: str, options: Options) -> tuple[str, Any]:
        """The open tab's name, and its container. Only that tab's content needs computing."""
        value, names = self.chosen(name, "Tab", options), {label: each for each, label in options.items()}
        del self.used["Tab"]
        bound = self.bind(
            name, options, options[value], lambda label: self.put(name, names[label], next(iter(options)))
        )
        return value, st.tabs(list(names), **bound)[list(options).index(value)]

    def per_class(self, label: str, fields: Mapping[Parameter, str]) -> None:
        """Optional numbers for one class, with their placeholders. A class's name is never put in a widget's label."""
        draw.blocks([Text(label or "All rules")])
        with st.container(horizontal=True, wrap=False):
            for parameter, placeholder in fields.items():
                self.maybe(parameter, placeholder, label=parameter.label.partition(" of ")[0])
