"""What a visitor's session holds beside its settings: the latest result of each computation."""

import copy
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar, cast
from weakref import WeakKeyDictionary

import streamlit as st

from cpest.common.errors import InputError
from cpest.ui.shell.files import File

MOST_READINGS = 4
Result = TypeVar("Result")


class _Outcome(NamedTuple):
    key: object
    value: Any


@st.cache_resource(scope="session", show_spinner=False)
def _outcomes() -> tuple[dict[str, _Outcome], dict[str, _Outcome]]:
    """The visitor's results and refusals by slot. Streamlit drops them as soon as the visitor disconnects."""
    return {}, {}


def remember(slot: str, key: object, compute: Callable[[], Result]) -> Result:
    """Return the slot's result, computing it again only when the key has changed.

    A slot holds one result and one refusal of bad input, so a visitor's memory is bounded, and a refusal does not cost
    the result. Keys are compared and not hashed, so a large table's object can be part of one at no cost.
    """
    results, refusals = _outcomes()
    if slot in refusals and refusals[slot].key == key:
        raise copy.copy(refusals[slot].value)
    if slot not in results or results[slot].key != key:
        try:
            results[slot] = _Outcome(key, compute())
        except InputError as error:
            refusals[slot] = _Outcome(key, copy.copy(error))  # A copy has no traceback, which holds tables.
            raise
    return cast(Result, results[slot].value)


@st.cache_resource(scope="session", show_spinner=False)
def _by_file() -> WeakKeyDictionary[File, dict[object, Any]]:
    return WeakKeyDictionary()


def read_once(file: File, options: Hashable, read: Callable[[], Result]) -> Result:
    """Return what a file gave under these options, on whichever page. It goes when the file does."""
    readings = _by_file().setdefault(file, {})
    if options not in readings:
        try:
            readings[options] = read()
        except InputError as error:
            readings[options] = copy.copy(error)
    reading = readings[options] = readings.pop(options)  # The latest stands last.
    if len(readings) > MOST_READINGS:
        del readings[next(iter(readings))]
    if isinstance(reading, InputError):
        raise copy.copy(reading)
    return cast(Result, reading)
