"""Settings are kept as text, so that they outlive their widgets and can stand in a link.

A setting can be read without drawing its widget. One that is at its default is not kept.
"""

import json
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, MutableMapping
from copy import copy
from typing import Self

from cpest.common.errors import InputError, listed, plain, quoted
from cpest.common.parameters import Parameter
from cpest.ui.shell.files import File
from cpest.ui.shell.work import Description, Slot, Work, under, works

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


class _Prefixed(MutableMapping[str, str]):
    """The settings whose names start with a prefix, without it."""

    def __init__(self, settings: MutableMapping[str, str], prefix: str) -> None:
        self._settings, self._prefix = settings, prefix

    def __getitem__(self, name: str) -> str:
        return self._settings[self._prefix + name]

    def __setitem__(self, name: str, text: str) -> None:
        self._settings[self._prefix + name] = text

    def __delitem__(self, name: str) -> None:
        del self._settings[self._prefix + name]

    def __iter__(self) -> Iterator[str]:
        return iter(under(self._settings, self._prefix))

    def __len__(self) -> int:
        return len(under(self._settings, self._prefix))


class Settings:
    """One run's view of a page's settings."""

    def __init__(self, scope: str) -> None:
        self.scope, self.prefix = scope, ""
        self.work = works().setdefault(scope, Work())
        self.saved: MutableMapping[str, str] = self.work.settings
        self.notes = self.work.notes
        self.new: set[str] = set()  # While a file is tried: its slot, unless a link was waiting for it.
        self.files_read: list[str] = []  # By slot.
        self.described: list[tuple[str, Description]] = []  # Each setting that this run has read, in order.

    def on(self, work: Work) -> Self:
        """The same view of other work."""
        view = copy(self)
        view.work, view.saved, view.notes = work, work.settings, work.notes
        view.new, view.files_read, view.described = set(), [], []
        return view

    def part(self, prefix: str, saved: MutableMapping[str, str] | None = None) -> Self:
        """The settings under a prefix, such as a file's reading options; or `saved`, standing in for them."""
        part = copy(self)
        part.prefix = self.prefix + prefix
        part.saved = _Prefixed(self.saved, prefix) if saved is None else saved
        return part

    def under(self, prefix: str) -> dict[str, str]:
        """The settings whose names start with the prefix, by the rest of their names."""
        return under(self.saved, prefix)

    def file(self, slot: Slot) -> File | None:
        """The file in a slot. One that the address names, and that is not here, is asked for."""
        file = self.work.file(slot.name)
        if file is None and slot.name in self.work.settings:
            name = quoted(self.work.settings[slot.name])
            raise InputError(f"This link was made for {name}. Load it under “{slot.label}” to see its answer.", "data")
        if file:
            self.files_read.append(slot.name)
        return file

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

    def drop(self, name: str, label: str, reason: str) -> None:
        """Remove a setting that no longer applies, with a note."""
        if name in self.saved:
            self.notes.append(f"“{label}” was {quoted(self.saved.pop(name))}, and is dropped. {reason}")

    def describe(self, name: str, label: str, text: str) -> None:
        """Say how the handout should list a setting that has a widget of the page's own."""
        self._describe(name, Description(label, text, lambda _: text))

    def _describe(self, name: str, description: Description) -> None:
        self.described.append((self.prefix + name, description))
        self.work.descriptions[self.prefix + name] = description

    def read(
        self,
        name: str,
        label: str,
        default: str | None,
        check: Callable[[str], str] = str,
        words: Callable[[str], str] = str,
    ) -> str | None:
        """A setting's text, as `check` tidies it. One that `check` refuses gives way to the default, with a note."""
        if label:
            self._describe(name, Description(label, default, words))
        if name not in self.saved:
            return default
        try:
            text = check(self.saved[name])
        except InputError as error:
            self.drop(name, label or name, str(error))
            return default
        self.saved[name] = text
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
                raise InputError(f"It is not one of {listed(filter(None, options))}.")
            return text

        if default is None:
            default = next(iter(options))
        return str(self.read(name, label, default, check, lambda option: options.get(option, option)))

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
                raise InputError("It is not a list of the options here.")
            dropped = [item for item in items if item not in options]
            if dropped:
                self.notes.append(f"Dropped from “{label}”, since there is no such option here: {listed(dropped)}.")
            return json.dumps(tidy([item for item in items if item in options]))

        text = self.read(name, label, json.dumps(default), check, lambda text: ", ".join(parse_items(text) or ()))
        items: list[str] = json.loads(str(text))
        return items
