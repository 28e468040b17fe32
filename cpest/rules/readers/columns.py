"""A table in cpest's own columns, or in any that the user maps onto them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats, ratio
from cpest.common.errors import InputError, listed, plain, quoted
from cpest.rules.readers import associations, structure
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.table import RESULTS
from cpest.tables.cells import Cells
from cpest.tables.decimals import read_numbers
from cpest.tables.header import key
from cpest.tables.numbers import NumberColumn

TEXT = ["rule", "class", "prior_source"]
COUNTS = ["r", "n", "total", "class_total", "test_r", "test_n"]
SHARES = ["prior", "truth", "noise"]
ALIASES = {"prior": ["P(C)"], "noise": ["η", "eta"]}
OWN = [*TEXT, *COUNTS, *SHARES]
KNOWN = [*OWN, "P(C)"]
# The pairs of roles from which r and n follow. accuracy = r/n, cover = n/N and support = r/N.
WAYS = {
    "Right and covered": ("r", "n"),
    "Right and wrong": ("r", "wrong"),
    "Accuracy and cover": ("accuracy", "n"),
    "Accuracy and cover as a share of N": ("accuracy", "cover"),
    "Wrong and covered": ("wrong", "n"),
    "Right and accuracy": ("r", "accuracy"),
    "Support as a share of N, and accuracy": ("support", "accuracy"),
    "Support and cover, as shares of N": ("support", "cover"),
    "Support as a share of N, and covered": ("support", "n"),
    "Right, and cover as a share of N": ("r", "cover"),
}
COUNT_SHARES = ["accuracy", "cover", "support"]
COUNT_ROLES = ["r", "n", "wrong", *COUNT_SHARES]
ROLES = [*OWN, "wrong", *COUNT_SHARES]
SYNONYMS = {"confidence": "accuracy", "coverage": "cover"}


def read_columns(cells: Cells, asked: dict[str, str], options: ReadOptions) -> Reading:
    """Read a table by cpest's names for its columns, and by those that the user `asked` for."""
    mapping = with_own_columns(cells, asked)
    way = _choose_way(cells, asked, mapping)
    mapping = {role: name for role, name in mapping.items() if role not in COUNT_ROLES or role in way}
    values = read_roles(cells, mapping, options)
    reading = Reading(pd.DataFrame(), cells.rows, headers=mapping, order_known=cells.has(structure.LIST_POSITION))
    if way:
        values |= _counts(reading, cells, {role: values[role] for role in way}, options.total or values.get("total"))
    else:
        reading.why_no_counts = InputError(
            f"Found no counts: r (right) and n (covered) are needed, and the columns are {listed(cells.frame)}. "
            "Say which columns hold them.",
            "columns",
        )
    table = pd.DataFrame({role: column for role, column in values.items() if role in OWN}, cells.frame.index)
    if "rule" not in table and associations.has_sides(cells):
        texts = associations.rule_texts(cells)
        table = table.assign(**{name: texts[name] for name in texts if name not in table})
    others = _other_columns(cells, [name for role, name in mapping.items() if role in OWN])
    taken = {key(role) for role in [*table, "r", "n"]}
    others = others.rename(columns={name: f"{name}_input" for name in others if key(name) in taken})
    reading.table = pd.concat([table, others], axis=1)
    reading.typed = not way
    return reading


def mapped_columns(cells: Cells, asked: Mapping[str, str]) -> dict[str, str]:
    """Check the user's mapping, and give it as {role: the column's name as the file spells it}."""
    mapping: dict[str, str] = {}
    for role, name in asked.items():
        role = SYNONYMS.get(role, role)
        if role not in ROLES:
            raise InputError(f"A column cannot be mapped to {quoted(role)}; choose from {listed(ROLES, 20)}.")
        column = cells.find(str(name))
        if not column:
            raise InputError(f"There is no column {quoted(name)}; the columns are {listed(cells.frame)}.", "columns")
        if column in mapping.values():
            raise InputError(f"The column {quoted(column)} is mapped twice.", "columns")
        mapping[role] = column
    return mapping


def read_roles(cells: Cells, mapping: Mapping[str, str], options: ReadOptions) -> dict[str, Floats]:
    """Read each mapped column as its role asks: as counts, as shares or as text."""
    cells.refuse_repeated(mapping.values())
    counts = [name for role, name in mapping.items() if role in (*COUNTS, "wrong")]
    shares = [name for role, name in mapping.items() if role in (*SHARES, *COUNT_SHARES)]
    numbers = read_numbers(cells, counts, shares, options.table.decimal)
    return {role: numbers.get(name, cells.frame[name]) for role, name in mapping.items()}


def with_own_columns(cells: Cells, asked: dict[str, str]) -> dict[str, str]:
    """Add to the user's mapping the other columns that bear cpest's names."""
    mapping = dict(asked)
    free = [name for name in cells.frame.columns if name not in asked.values()]
    if "n" in cells.frame and "N" in free:
        free.remove("N")
        if not cells.has("total"):
            mapping.setdefault("total", "N")
    for role in OWN:
        keys = {key(name) for name in [role, *ALIASES.get(role, [])]}
        matching = [name for name in free if key(name) in keys]
        if role in mapping or not matching:
            continue
        if len(matching) > 1:
            raise InputError(f"The columns {listed(matching)} all mean {role}; rename all but one.", "columns")
        mapping[role] = matching[0]
    return mapping


def _choose_way(cells: Cells, asked: dict[str, str], mapping: dict[str, str]) -> tuple[str, ...]:
    """Choose the pair of roles that gives r and n and uses most of what the user mapped; none if there is none."""
    wanted = {role for role in asked if role in COUNT_ROLES}
    possible = [way for way in WAYS.values() if set(way) <= set(mapping)]
    way: tuple[str, ...] = max(possible, key=lambda way: len(wanted.intersection(way)), default=())
    unused = [asked[role] for role in asked if role in wanted and role not in way]
    if way and unused:
        cells.notes.append(f"The counts follow from {' and '.join(way)}, so {listed(unused)} is not used for them.")
    return way


def _counts(
    reading: Reading, cells: Cells, given: dict[str, Floats], total: float | Floats | None
) -> dict[str, Floats]:
    """Work out r and n from a pair of roles."""
    if set(given) == {"r", "n"}:
        return given
    given = {role: _in_range(cells, reading.headers[role], role, values) for role, values in given.items()}
    for share, count in (("support", "r"), ("cover", "n")):
        if share in given:
            if total is None:
                raise InputError(f"{share.title()} is a share of the training set, so its size N is needed.", "total")
            given[count] = np.round(given[share] * total)
            reading.notes.append(f"{count} = {share} × N, rounded.")

    r, n = given.get("r"), given.get("n")
    if r is not None and n is not None:
        return {"r": r, "n": n}
    if "wrong" in given:
        reading.notes.append("n = right + wrong." if n is None else "r = covered − wrong.")
        return {"r": given["r"], "n": given["r"] + given["wrong"]} if n is None else {"r": n - given["wrong"], "n": n}
    if n is not None:
        reading.notes.append("r = accuracy × n, rounded where n is whole. A rounded accuracy can put a large r off.")
        r = given["accuracy"] * n
        return {"r": np.where(n % 1 == 0, r.round(), r), "n": n}
    r = given["r"]
    if (r % 1 > 0).any() and not (r > 1).any():
        message = f"The column {quoted(reading.headers['r'])} holds shares, not counts. Map it as the support."
        raise InputError(message, "columns")
    reading.notes.append("n = r/accuracy, rounded where r is whole. A rounded accuracy can put a large n off.")
    n = ratio(r, given["accuracy"], np.nan)
    return {"r": r, "n": np.where(r % 1 == 0, n.round(), n)}


def _in_range(cells: Cells, header: str, role: str, values: Floats) -> Floats:
    """Record the values that their role does not allow as faults, and put NaN in their place."""
    bad, complaint = values < 0, "is negative"
    if role in COUNT_SHARES:
        bad, complaint = bad | (values > 1), "is outside [0, 1]; write a percentage with its % sign"
    cells.faults.flag(cells.rows, bad, header, lambda place: f"{plain(values[place])} {complaint}")
    return np.where(bad, np.nan, values)


def _other_columns(cells: Cells, used: list[str]) -> pd.DataFrame:
    """Carry the other columns through as text, but for the numbers that cpest itself writes in an export."""
    others = cells.frame.drop(columns=used)
    for name in list(others):
        is_result = name in RESULTS and name != "note" and "estimate" in others
        if is_result or name == structure.LIST_POSITION or structure.CLASS_COLUMN.fullmatch(name):
            column = NumberColumn(others[name], share=True)
            if (is_result and "significance" in others) or not column.unreadable.any():
                others[name] = column.values(".")
    return others
