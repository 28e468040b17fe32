"""Settings are kept as text, so that they outlive their widgets and can stand in a link.

A setting can be read without drawing its widget. One that is at its default is not kept.
"""

import json
from collections.abc import Callable, Container, Iterable, Mapping

import streamlit as st

from cpest.common.errors import InputError, listed, plain, quoted
from cpest.common.parameters import Parameter

Options = Mapping[str, str]
"""Each option's name in a link, and its label."""


def named(names: Iterable[str]) -> dict[str, str]:
    """Options whose labels are their names."""
    return {name: name for name in names}


def parse_items(text: str) -> list[str] | None:
    """The items of a setting that is kept as a JSON list of texts, or None if it is no such list."""
    try:
        items = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if isinstance(items, list) and all(isinstance(item, str) for item in items):
        return items
    return None


class Settings:
    """The settings of one scope, which is a page, a form or a source.

    Reading a setting lists it in the handout, so a page reads only those that have an effect.
    """

    def __init__(self, scope: str) -> None:
        self.scope = scope
        self.saved: dict[str, str] = st.session_state.setdefault(f"saved:{scope}", {})
        self.notes: list[str] = st.session_state.setdefault(f"notes:{scope}", [])
        self.used: dict[str, str] = {}

    def put(self, name: str, text: str | None, default: str | None = None) -> None:
        """Store a setting. None, or the default, removes it."""
        if text is None or text == default:
            self.saved.pop(name, None)
        else:
            self.saved[name] = text

    def forget(self, *prefixes: str) -> None:
        """Remove the settings whose names start with one of the prefixes."""
        for name in list(self.saved):
            if name.startswith(prefixes):
                del self.saved[name]

    def read(self, name: str, label: str, default: str | None, check: Callable[[str], str] = str) -> str | None:
        """A setting's text, as `check` tidies it. One that `check` refuses gives way to the default, with a note."""
        if name in self.saved:
            try:
                self.put(name, check(self.saved[name]), default)
            except InputError as error:
                self.notes.append(f"{error} The default is used instead.")
                del self.saved[name]
        text = self.saved.get(name, default)
        if label and text:
            self.used[label] = text
        return text

    def optional(self, parameter: Parameter) -> float | None:
        """A number, or None where none is set."""
        text = self.read(parameter.name, parameter.label, None, lambda text: plain(parameter.number(text)))
        return None if text is None else float(text)

    def value(self, parameter: Parameter) -> float:
        """A number, or the parameter's default."""
        default = plain(parameter.default)
        text = self.read(parameter.name, parameter.label, default, lambda text: plain(parameter.number(text)))
        number = float(text or default)
        return int(number) if parameter.whole else number

    def chosen(self, name: str, label: str, options: Options, default: str | None = None) -> str:
        """The name of one of the options. The default is the first, unless another is given."""

        def check(text: str) -> str:
            if text not in options:
                raise InputError(f"{name} = {quoted(text)} is not one of {listed(options)}.")
            return text

        if default is None:
            default = next(iter(options))
        option = str(self.read(name, "", default, check))
        if label:
            self.used[label] = options[option]
        return option

    def flag(self, name: str, label: str, default: bool = False) -> bool:
        """A setting that is on or off."""
        return self.chosen(name, label, {"0": "no", "1": "yes"}, str(int(default))) == "1"

    def items(
        self,
        name: str,
        label: str,
        options: Container[str],
        default: list[str],
        tidy: Callable[[list[str]], list[str]] = list,
    ) -> list[str]:
        """Several of the options, kept as a JSON list. Those that no longer exist are dropped, with a note."""

        def check(text: str) -> str:
            items = parse_items(text)
            if items is None:
                raise InputError(f"{name} = {quoted(text)} is not a list of the options here.")
            dropped = [item for item in items if item not in options]
            if dropped:
                self.notes.append(f"Dropped from “{label}”, since there is no such option here: {listed(dropped)}.")
            return json.dumps(tidy([item for item in items if item in options]))

        items: list[str] = json.loads(str(self.read(name, "", json.dumps(default), check)))
        if items:
            self.used[label] = ", ".join(items)
        return items
