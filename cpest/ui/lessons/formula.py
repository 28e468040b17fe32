"""Formulas that are written in Python and worked out in the browser, by formula.js, as the controls move.

A control is a formula, and so is arithmetic on one. In an f-string a formula leaves a gap for the browser to fill:
`{x}` with three digits, `{x:2}` with two, and `{x:%}` as a percentage.

>>> n = Formula("variable", "n")
>>> as_json(f"Half is {n / 2}.")["args"]
['Half is ', {'op': 'number', 'args': [{'op': 'divide', 'args': [{'op': 'variable', 'args': ['n']}, 2]}, 3]}, '.']
"""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

GAP = "\x1f"  # In a text, it stands before and after the JSON of each formula.


class Formula:
    """An operation of formula.js, with its arguments."""

    def __init__(self, operation: str, *arguments: object) -> None:
        self.node = {"op": operation, "args": as_json(arguments)}

    def __add__(self, other: "Value") -> "Formula":
        return Formula("add", self, other)

    def __sub__(self, other: "Value") -> "Formula":
        return Formula("subtract", self, other)

    def __rsub__(self, other: float) -> "Formula":
        return Formula("subtract", other, self)

    def __mul__(self, other: "Value") -> "Formula":
        return Formula("multiply", self, other)

    def __rmul__(self, other: float) -> "Formula":
        return Formula("multiply", other, self)

    def __truediv__(self, other: "Value") -> "Formula":
        return Formula("divide", self, other)

    def __rpow__(self, other: float) -> "Formula":
        return Formula("power", other, self)

    def __abs__(self) -> "Formula":
        return Formula("abs", self)

    def __round__(self) -> "Formula":
        return Formula("round", self)

    def __lt__(self, other: "Value") -> "Formula":
        return Formula("less", self, other)

    def __gt__(self, other: "Value") -> "Formula":
        return Formula("less", other, self)

    def __and__(self, other: "Formula") -> "Formula":
        return Formula("both", self, other)

    def __getitem__(self, name: str | int) -> "Formula":
        return Formula("field", self, name)

    def equals(self, other: "Value | str") -> "Formula":
        """Test for equality."""
        return Formula("equal", self, other)

    def __bool__(self) -> bool:
        raise TypeError("A formula has no value in Python. Choose between texts with `cases`.")

    def __format__(self, style: str) -> str:
        if style == "%":
            shown = Formula("percent", self)
        else:
            shown = Formula("number", self, int(style or 3))
        return f"{GAP}{json.dumps(shown.node)}{GAP}"


Value = Formula | float


class RuleEstimate(Formula):
    """One rule's estimate, with the arguments of `cpest.estimate`."""

    def __init__(
        self,
        r: Value,
        n: Value,
        prior: Value,
        *,
        method: str = "unit",
        noise: Value = 0,
        noise_model: str = "exact",
        m: Value = 2,
    ) -> None:
        counts = {"r": r, "n": n, "prior": prior}
        assumptions = {"method": method, "phi": noise, "psi": noise, "noise_model": noise_model, "m": m}
        super().__init__("estimate", counts | assumptions)
        self.value = self["value"]
        self.significance = self["significance"]
        self.n0 = self["n0"]
        self.n_star = self["evidence"]["nStar"]
        self.corrected = self["evidence"]["pHat"]
        self.interval = Formula("interval", self)  # Of 95%. It is shown as "0.6 to 0.9".
        self.lower = self.interval[0]
        self.upper = self.interval[1]


class ThreeVariables(Formula):
    """The estimates of P(y | x1, x2) from the six counts of a `Tally`. Wrong ML is NaN where it is undefined."""

    def __init__(self, *counts: Value) -> None:
        super().__init__("threeVariables", counts)
        self.wrong_ml = self["wrongMl"]
        self.right_ml = self["rightMl"]
        self.bayes = self["bayes"]


def cases(*branches: tuple[Formula, object], otherwise: object) -> Formula:
    """Choose the text, or other value, of the first branch whose condition holds."""
    return Formula("cases", branches, otherwise)


def likelihood_ratio(r: Value, n: Value, prior: Value) -> Formula:
    """Compute `cpest.likelihood_ratio`."""
    return Formula("likelihoodRatio", r, n, prior)


def p_value(r: Value, n: Value, prior: Value) -> Formula:
    """Compute the likelihood ratio's p-value."""
    return Formula("pValue", r, n, prior)


def first(text: Formula, length: Value) -> Formula:
    """Take the first letters of a text."""
    return Formula("first", text, length)


def count(text: Formula, letters: str) -> Formula:
    """Count the letters of a text that are among `letters`."""
    return Formula("count", text, letters)


def as_json(value: Any) -> Any:
    """Turn formulas, texts with gaps, dataclasses and arrays, however nested, into plain data for the browser.

    A dataclass keeps its name under "kind". Arrays are only drawn, so they keep three places, and NaN becomes null.
    """
    if isinstance(value, Formula):
        return value.node
    if isinstance(value, str) and GAP in value:
        parts = value.split(GAP)
        return {"op": "join", "args": [json.loads(part) if place % 2 else part for place, part in enumerate(parts)]}
    if is_dataclass(value):
        parts_by_name = {field.name: getattr(value, field.name) for field in fields(value)}
        return {"kind": type(value).__name__, **as_json(parts_by_name)}
    if isinstance(value, Mapping):
        return {name: as_json(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(part) for part in value]
    if isinstance(value, np.ndarray):
        return [None if np.isnan(number) else round(number, 3) for number in value.tolist()]
    if isinstance(value, np.generic):
        return value.item()
    return value
