"""What a visitor's session holds beside its settings: the latest result of each computation."""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import streamlit as st

from cpest.common.errors import InputError

Result = TypeVar("Result")


class _Outcome(NamedTuple):
    key: object
    result: Any = None
    refusal: InputError | None = None


@st.cache_resource(scope="session", show_spinner=False)
def _outcomes() -> dict[str, _Outcome]:
    """The visitor's results by slot. Streamlit drops them as soon as the visitor disconnects."""
    return {}


def remember(slot: str, key: object, compute: Callable[[], Result]) -> Result:
    """Return the slot's result, computing it again only when the key has changed.

    A slot holds one result, or one refusal of bad input, so a visitor's memory is bounded. Keys are compared and not
    hashed, so a large table's object can be part of one at no cost.
    """
    outcomes = _outcomes()
    if slot not in outcomes or outcomes[slot].key != key:
        outcomes.pop(slot, None)
        try:
            outcomes[slot] = _Outcome(key, compute())
        except InputError as error:
            outcomes[slot] = _Outcome(key, refusal=copy.copy(error))  # A copy has no traceback, which holds tables.
    outcome = outcomes[slot]
    if outcome.refusal is not None:
        raise copy.copy(outcome.refusal)
    return cast(Result, outcome.result)


def widget_changed() -> None:
    """Call this in a widget's callback. The address that comes with that run may be a step behind, and is ignored."""
    st.session_state["widget changed"] = True
