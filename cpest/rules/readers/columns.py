"""A table in cpest's own columns, or in any that the user maps onto them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats
from cpest.common.errors import InputError, listed, plain, quoted
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.table import RESULTS
from cpest.tables.header import key
from cpest.tables.numbers import Column, read_numbers
from cpest.tables.table import Cells

TEXT = ["rule", "class", "prior_source"]
COUNTS = ["r", "n", "total", "class_total", "test_r", "test_n"]
SHARES = ["prior", "truth", "noise"]
ALIASES = {"prior": ["P(C)"], "noise": ["η", "eta"]}
OWN = [*TEXT, *COUNTS, *SHARES]
KNOWN = [*OWN, "P(C)"]
WAYS = {
    "Right and covered": ("r", "n"),
    "Right and wrong": ("r", "wrong"),
    "Accuracy and cover": ("accuracy", "n"),
    "Accuracy and cover as a share of N": ("accuracy", "cover"),
    "Wrong and covered": ("wrong", "n"),
}
ROLES = [*OWN, "wrong", "accuracy", "cover"]


def own_columns(cells: Cells) -> dict[str, str]:
    """{cpest's name: the file's} for the columns that the file has."""
    names = list(cells.frame.columns)
    found = {"n": "n", "total": "N"} if {"n", "N"} <= set(names) else {}
    if found and cells.has("total"):
        del found["total"]
        names.remove("N")
    for role in (role for role in OWN if role not in found):
        keys = {key(each) for each in [role, *ALIASES.get(role, [])]}
        matching = [name for name in names if key(name) in keys]
        if len(matching) > 1:
            raise InputError(f"The columns {listed(matching)} all mean {role}; rename all but one.", "columns")
        found |= dict.fromkeys([role] * len(matching), *matching)
    return found


def read_columns(cells: Cells, request: ReadOptions) -> Reading:
    mapping = _mapping(cells, request.columns) if request.columns else own_columns(cells)
    cells.refuse_repeated(mapping.values())
    way = next((way for way in WAYS.values() if set(way) <= set(mapping)), None)
    if way is None and request.counts:
        raise InputError(
            f"Found no counts: r (right) and n (covered) are needed, and the columns are {listed(cells.frame)}. "
            "Say which columns hold them.",
            "columns",
        )
    counts = [name for role, name in mapping.items() if role in (*COUNTS, "wrong")]
    shares = [name for role, name in mapping.items() if role in (*SHARES, "accuracy", "cover")]
    numbers = read_numbers(cells, counts, shares, request.decimal)
    found = {role: numbers.get(name, cells.frame[name]) for role, name in mapping.items()}
    if way and way != ("r", "n"):
        found |= _counts(cells, mapping, found, way, request.total)
    table = pd.DataFrame({role: values for role, values in found.items() if role in OWN})
    others = cells.frame.drop(columns=[name for role, name in mapping.items() if role in OWN])
    if set(RESULTS) <= set(others):  # An export: its results are numbers too.
        others = others.assign(**{name: Column(others[name], share=True).values(".") for name in RESULTS[:-1]})
    others = others.rename(columns={name: f"{name}_input" for name in others if key(name) in map(key, table)})
    return Reading(pd.concat([table, others], axis=1), cells.rows, headers=mapping)


def _mapping(cells: Cells, asked: Mapping[str, str]) -> dict[str, str]:
    """The user's mapping. Of the other columns, only those whose names leave no doubt keep their meaning."""
    mapping: dict[str, str] = {}
    for role, name in asked.items():
        if role not in ROLES:
            raise InputError(f"A column cannot be mapped to {quoted(role)}; choose from {listed(ROLES, 20)}.")
        if not (found := cells.find(str(name))):
            raise InputError(f"There is no column {quoted(name)}; the columns are {listed(cells.frame)}.", "columns")
        if found in mapping.values():
            raise InputError(f"The column {quoted(found)} is mapped twice.", "columns")
        mapping[role] = found
    whole = any(set(way) <= set(mapping) for way in WAYS.values())
    for role in OWN:
        found = cells.find(role, *ALIASES.get(role, []))
        if found and found not in mapping.values() and not (whole and role in ("r", "n")):
            mapping.setdefault(role, found)
    return mapping


def _counts(
    cells: Cells, mapping: dict[str, str], found: dict[str, Floats], way: tuple[str, str], total: float | None
) -> dict[str, Floats]:
    for role in way:
        values, share = found[role], role in ("accuracy", "cover")
        fault = "is outside [0, 1]; write a percentage with its % sign" if share else "is negative"
        bad = (values < 0) | (share & (values > 1))
        cells.faults.flag(cells.rows, bad, mapping[role], lambda i, v=values, f=fault: f"{plain(v[i])} {f}")  # type: ignore[misc]
        found[role] = np.where(bad, np.nan, values)
    first, second = (found[role] for role in way)
    if way[1] == "cover":
        if total is None and "total" not in found:
            raise InputError("Cover is a share of the training set, so its size N is needed.", "total")
        second = np.round(second * (total or found["total"]))
    if way[0] == "accuracy":
        cells.notes.append("r = accuracy × n, rounded where n is whole. A rounded accuracy can put r off for large n.")
        return {"r": np.where(second % 1 == 0, np.round(first * second), first * second), "n": second}
    cells.notes.append("n = right + wrong." if way[0] == "r" else "r = covered − wrong.")
    return {"r": first, "n": first + second} if way[0] == "r" else {"r": second - first, "n": second}
