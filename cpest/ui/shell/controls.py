"""Widgets that are tied to settings."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from textwrap import shorten
from typing import Any

import streamlit as st

from cpest.common.errors import InputError, listed, plain
from cpest.common.parameters import Parameter
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import Text, literal
from cpest.ui.shell.settings import Options, Settings
from cpest.ui.shell.work import Description

_CHANGED = object()  # In place of the value that a widget shows, once the user has changed it.


class Controls(Settings):
    """Each method draws a widget and returns its value. `look` is passed on to Streamlit."""

    def key(self, *parts: object) -> str:
        """A widget key of this scope that holds none of a user's text."""
        return f"{self.scope}:{zlib.crc32(repr((self.prefix, parts)).encode())}"

    def bind(self, name: str, shape: object, value: Any, write: Callable[[Any], object]) -> dict[str, Any]:
        """The arguments that tie a widget to a value. A widget of another `shape` is another widget.

        So is one whose value has changed by any other way than through itself. The browser reports all its widgets
        with each click, and the value that it still holds would otherwise count as a change back.
        """
        shown: dict[str, tuple[int, object]] = st.session_state.setdefault("shown", {})
        widget = self.key(name, shape)
        version, last = shown.setdefault(widget, (0, value))
        key, reported = f"{widget}:{version}", value

        def changed() -> None:
            nonlocal reported
            if st.session_state[key] == reported:  # Streamlit also calls this for a widget that is no longer drawn.
                return
            reported = st.session_state[key]
            if shown[widget][0] == version:
                shown[widget] = version, _CHANGED
            try:
                write(reported)
            except InputError as error:
                self.notes.append(str(error) if value is None else f"{error} The earlier value stays.")

        if last is not _CHANGED and last != value:
            version += 1
            key = f"{widget}:{version}"
        elif last is not _CHANGED and st.session_state.get(key, value) != value:
            changed()  # The next click stopped the run before it came to this callback, which Streamlit then forgets.
            st.rerun()
        shown[widget] = version, value
        st.session_state[key] = value  # On every run: a widget that the browser mounts again forgets its value.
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

    def pick(
        self,
        name: str,
        label: str,
        options: Options,
        placeholder: str = "Unknown",
        typed: bool = False,
        check: Callable[[str], str] = str,
        default: str | None = None,
        **look: Any,
    ) -> str | None:
        """One of the options, or none unless there is a default. If `typed`, also any text that `check` accepts."""

        def checked(text: str) -> str:
            if text in options:
                return text
            if not typed:
                raise InputError(f"It is not one of {listed(options)}.")
            return check(text)

        value = self.read(name, label, default, checked, lambda text: options.get(text, text))
        shown = {**options, value: value} if value is not None and value not in options else options

        def write(text: str | None) -> None:
            self.put(name, None if text is None else checked(text), default)

        bound, index = self.bind(name, shown, value, write), None if default is None else 0
        bound |= {"placeholder": placeholder, "accept_new_options": typed}
        st.selectbox(literal(label), list(shown), index, lambda text: shown.get(text, text), **bound, **look)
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

    @contextmanager
    def folded(self, title: str, open: bool = False, lazy: bool = False) -> Iterator[bool]:
        """A panel whose title shows those of the settings read in it that are not at their defaults.

        It yields whether to draw its content. That is false only for a `lazy` panel that is closed, whose settings
        should be read all the same. A change of `open` to true opens it, and only the user closes it.
        """
        key = self.key("fold", title)
        known, was_open, openings = st.session_state.get(key, ({}, False, 0))
        if open and not was_open:
            openings += 1
        st.session_state[key] = known, open, openings
        label, start, widget = self._title(title, known), len(self.described), f"{key}:{openings}"
        if lazy:  # Its label is part of such a widget's identity.
            st.session_state[widget] = st.session_state.get(widget, openings > 0)
        panel = st.expander(label, openings > 0 and not lazy, key=widget, on_change="rerun" if lazy else "ignore")
        with panel:
            yield bool(panel.open) or not lazy
        inside = {name.removeprefix(self.prefix): about for name, about in self.described[start:]}
        st.session_state[key] = inside, open, openings
        if self._title(title, inside) != label:  # A link brought settings that the panel had not met.
            st.rerun()

    def _title(self, title: str, inside: Mapping[str, Description]) -> str:
        changed = [
            f"{about.label.partition(':')[0]} = {shorten(about.words(self.saved[name]), 40, placeholder='…')}"
            for name, about in inside.items()
            if self.saved.get(name, about.default) != about.default
        ]
        return f"{title}: {literal('; '.join(changed))}" if changed else title
