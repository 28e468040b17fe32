"""The two boxes that hold the question, and the graph in which it can be clicked together."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import streamlit as st

from cpest.common.errors import InputError, listed, quoted
from cpest.networks.model import Network, describe, intervals, scale_of
from cpest.networks.samples import rarest
from cpest.ui.network import graph
from cpest.ui.network.graph import drawing
from cpest.ui.network.graph.layout import lay_out
from cpest.ui.network.loaded import Loaded
from cpest.ui.network.question import (
    Asked,
    Assignment,
    as_condition,
    asked_by,
    by_variable,
    cuts_for,
    item_of,
    items_in,
    resolve,
)
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import small
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember
from cpest.ui.shell.settings import named, parse_items
from cpest.ui.shell.work import FILE

ROLES = {"query": "Query", "evidence": "Evidence"}
PLACEHOLDERS = {"query": "What to ask about", "evidence": "What is known"}
WORKED_EXAMPLES = {
    "asia": {"query": ["tub = yes"], "evidence": ["asia = yes", "xray = yes"]},
    "naive_bayes": {"query": ["spam = yes"], "evidence": ["winner = yes", "meeting = yes"]},
    "drugs": {"query": ["potent = no"], "evidence": ["primary_amine = 0", "aromatic_nh = 0", "alkyl_halide = 0"]},
}
PICKER = {
    suffix: Path(graph.__file__).with_name(f"picker.{suffix}").read_text("utf-8") for suffix in ("html", "css", "js")
}


class QuestionForm:
    """The question on a network. An item that the network lacks is left out with a warning.

    It is kept until the question is next changed, so it returns when a change of edges or bins is undone.
    """

    def __init__(self, page: Page, loaded: Loaded, kind: str) -> None:
        self.page, self.loaded, self.net = page, loaded, loaded.net
        self.defaults = WORKED_EXAMPLES.get(kind) or _opening(loaded, page.saved.get("outcome"))
        self.items = {role: self._read(role) for role in ROLES}
        self.asked = asked_by(loaded, *self.items.values())
        self.drawing = drawing.Drawing(
            remember("layout", self.net, lambda: lay_out(self.net)), self.asked.query, self.asked.evidence
        )
        self.weigh: Callable[[], drawing.Confidence | None] = lambda: None  # Finds the confidence in each arrow.

    def cut_to_fit(self, states: Assignment) -> Loaded:
        """The network, cut again wherever one of these states is a range that the present bins do not have."""
        loaded, cuts = self.loaded, cuts_for(self.loaded, states)
        if loaded.recipe is None or not cuts:
            return loaded
        recipe = replace(loaded.recipe, cuts={**loaded.recipe.cuts, **cuts})

        def cut() -> Loaded:
            recut, notes = recipe.load(), []
            for name, points in cuts.items():
                shown, state = ", ".join(map(recipe.table[name].show, points)), describe({name: states[name]})
                notes.append(f"So that {state} is one bin, this question cuts {name} at {shown}.")
            recut = replace(recut, problems=[*notes, *recut.problems])
            return recut.complete_rows() if loaded.left_out else recut

        return remember("cut again", (loaded, cuts), cut)

    def _read(self, role: str) -> list[str]:
        items = read_items(self.page, role)
        if items is None:
            items = self.defaults[role]
            if not any(self.defaults.values()):  # A question that was never asked is not kept as an empty one.
                return items
        items = [item for text in items for item in self._split(text)]
        self._write(role, items)
        return items

    def _split(self, text: str) -> list[str]:
        """A link's text as an item for each variable. One that does not fit the network is kept as it is."""
        if resolve(self.loaded, text) is None:
            with suppress(InputError):
                return items_in(self.loaded, text)
        return [text]

    def _write(self, role: str, items: list[str]) -> None:
        """Keep a part of the question. On a visitor's own file the default is kept too, lest an edit change it."""
        if items == self.defaults[role] and FILE not in self.page.saved:
            self.page.put(role, None)
        else:
            self.page.put(role, json.dumps(items))

    def _set(self, role: str, items: list[str]) -> None:
        """Replace the query or the evidence. A variable that moves into one leaves the other."""
        items = [item for text in items for item in items_in(self.loaded, text)]
        chosen = by_variable(self.loaded, items)
        other_role = "evidence" if role == "query" else "query"
        others = by_variable(self.loaded, self.items[other_role])
        self._write(role, list(chosen.values()))
        self._write(other_role, [item for name, item in others.items() if name not in chosen])

    def box(self, role: str) -> None:
        """Draw the box for the query or for the evidence."""
        net, label = self.net, ROLES[role]
        by_name = by_variable(self.loaded, self.items[role])
        chosen = list(by_name.values())
        labels = {item_of(name, state): describe({name: state}) for name in net.states for state in net.states[name]}
        for name, item in by_name.items():
            state = getattr(self.asked, role)[name]
            if resolve(self.loaded, item) == (name, state, state):
                labels[item] = describe({name: state})
            else:  # A number, which is shown with its bin.
                labels[item] = f"{item} ({state})"
        st.multiselect(
            label,
            list(labels),
            format_func=lambda item: labels.get(item, item),
            placeholder=PLACEHOLDERS[role],
            accept_new_options=True,
            select_all=False,
            wrap=True,
            **self.page.bind(role, labels, chosen, lambda items: self._set(role, items)),
        )
        if chosen:
            self.page.describe(role, label, ", ".join(labels[item] for item in chosen))
        dropped = [as_condition(item) for item in self.items[role] if resolve(self.loaded, item) is None]
        if dropped:
            reason = "the network has no such variable or state now"
            self.page.notes.append(f"Dropped from the {role}, since {reason}: {listed(dropped)}.")

    def graph(self) -> None:
        """Draw the graph, in which a click puts a variable into the question."""
        key = "network graph"

        def picked() -> None:
            pick = st.session_state[key].pick
            if pick:
                self._pick(pick["name"], pick["role"], pick["state"])

        component = st.components.v2.component(
            "network_graph", html=PICKER["html"], css=drawing.STYLE + PICKER["css"], js=PICKER["js"]
        )
        place = st.container()
        self.drawing = replace(self.drawing, confidence=self.weigh())
        variables = [_variable(self.net, name, self.asked) for name in self.net.states]
        data = {"svg": self.drawing.svg(), "legend": drawing.legend(), "variables": variables}
        with place:
            component(key=key, data=data, on_pick_change=picked)
        if self.drawing.confidence is not None:
            draw.blocks([small(drawing.WEIGHTS)])

    def _pick(self, name: str, role: str | None, state: str | None) -> None:
        """Take a variable out of the question, and put it back in its new role if it has one."""
        for part in ROLES:
            items = by_variable(self.loaded, self.items[part])
            if part == role:
                items[name] = item_of(name, state)
            else:
                items.pop(name, None)
            self._write(part, list(items.values()))


def read_items(page: Page, role: str) -> list[str] | None:
    """The items of the query or the evidence, as they are kept; None if they have not been set."""

    def check(text: str) -> str:
        if text.startswith("[") and parse_items(text) is None:
            raise InputError(f'{ROLES[role]} = {quoted(text)} is not a list such as ["xray = yes"].')
        return text

    text = page.read(role, "", None, check)
    if text is None:
        return None
    items = parse_items(text)
    return [text] if items is None else items


def choose_variable(page: Page, setting: str, label: str, net: Network, asked: Asked) -> str:
    """A box for one of the network's variables, which starts on the query's."""
    if page.saved.get(setting, net.order[0]) not in net.states:
        page.notes.append(f"Dropped from “{label}”, since the network lacks it now: {quoted(page.saved.pop(setting))}.")
    return page.choice(setting, label, named(net.states), next(iter(asked.query), None), width=260)


def _variable(net: Network, name: str, asked: Asked) -> dict[str, object]:
    """What the graph's script needs to know of a variable."""
    role, state = None, None
    if name in asked.query:
        role, state = "query", asked.query[name]
    elif name in asked.evidence:
        role, state = "evidence", asked.evidence[name]
    states = list(net.states[name])
    scale = scale_of(states[0]) if intervals(net, name) else None
    return {"name": name, "states": states, "scale": scale, "role": role, "state": state}


def _opening(loaded: Loaded, outcome: str | None) -> dict[str, list[str]]:
    """The question that a visitor's own network opens with. None is made up for it.

    A table's is about its outcome. A network that was fitted to an example has that example's.
    """
    if loaded.own_graph and outcome is not None and outcome in loaded.net.states:
        return {"query": [item_of(outcome, rarest(loaded.data[outcome]))], "evidence": []}
    for example in WORKED_EXAMPLES.values():
        if not loaded.own_graph and all(resolve(loaded, item) for items in example.values() for item in items):
            return example
    return {"query": [], "evidence": []}
