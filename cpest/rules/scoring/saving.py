"""What a saved list carries besides its figures: its format version, schema, warnings and posteriors' parameters."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from cpest.common.errors import InputError, quoted
from cpest.common.notes import Note, warnings_in
from cpest.conditions.condition import Condition
from cpest.estimation.posterior import Posterior
from cpest.tables.attribute import Attribute
from cpest.tables.data import DataTable
from cpest.tables.options import TableOptions
from cpest.tables.schema import ColumnSchema, Schema

VERSION = 4
SCHEMA, SHAPES = "schema", ["posterior_a", "posterior_b"]
LEAST_HOLDERS = 10  # A word that fewer rows or people hold could give one of them away.
MOST_WORDS = 100  # Of one column. A spreadsheet's cell holds 32,767 characters.
MOST_COPIES = 500  # Every rule has the schema, so that any may be deleted; of a forest, only so many have.
NAMING_CELLS = ("cells", "misfit", "unseen", "day_first", "currency")  # The kinds of warning that quote the table.
FROM_TRAINING = "In the table that the rules were learnt on: "


@dataclass(frozen=True)
class Carried:
    """What a list remembers of its table.

    Attributes
    ----------
    schema
        Of the columns that its rules use, with no rare word and no extreme.
    typed
        Whether its rules write numbers as the table does, and not as another tool printed them.
    warnings
        Those that stood beside the list when it was made.
    """

    schema: Schema = field(default_factory=Schema)
    typed: bool = False
    warnings: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        data: DataTable,
        conditions: Iterable[Condition],
        outcome: Iterable[str] = (),
        notes: Iterable[str] = (),
        typed: bool = True,
    ) -> "Carried":
        """What rules with these conditions, and an outcome in these columns, need of their table."""
        named: dict[str, set[str]] = {name: set() for name in outcome}
        for condition in conditions:
            named.setdefault(condition.column, set()).update(condition.words)
        for name in list(named):
            if source := data[name].source:
                option = name.removeprefix(f"{source}: ")
                named.setdefault(source, set()).add(option)
                del named[name]
        columns = {name: _discreet(data, name, named[name]) for name in sorted(named) if name in data.schema.columns}
        undone = {role: False for role in ("groups", "counts") if getattr(data.options, role) is False}
        schema = Schema(columns, data.groups_column, data.counts_column, TableOptions.of(**undone))
        return cls(schema, typed, _discreet_warnings(data, columns, notes))

    def to_json(self) -> str:
        schema = self.schema
        saved = {
            "columns": {name: column.to_dict() for name, column in schema.columns.items()},
            "typed": self.typed,
            "warnings": self.warnings,
        }
        roles = {"groups": schema.groups, "counts": schema.counts} | schema.options.keywords()
        saved = {name: value for name, value in saved.items() if value}
        saved |= {role: column for role, column in roles.items() if column is not None}
        return json.dumps({"version": VERSION} | saved, ensure_ascii=False)

    @classmethod
    def read(cls, cells: Iterable[object]) -> "Carried":
        """Undo `to_json`, for a table's column `schema`. Lists that were joined add up."""
        columns: dict[str, ColumnSchema] = {}
        stated: dict[str, Any] = {}
        warnings: list[str] = []
        for cell in dict.fromkeys(cell for cell in cells if isinstance(cell, str) and cell):
            try:
                saved = json.loads(cell)
                is_newer = saved["version"] > VERSION
                if not is_newer:
                    columns |= {name: ColumnSchema.from_dict(own) for name, own in saved.get("columns", {}).items()}
                    warnings += map(str, saved.get("warnings", ()))
            except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
                raise InputError(f"The rules' column 'schema' is damaged at {quoted(cell)}.") from None
            if is_newer:
                raise InputError(f"The list has format version {saved['version']}; it needs a later cpest.")
            stated |= saved
        roles = {role: stated.get(role) for role in ("groups", "counts")}
        groups, counts = (column if isinstance(column, str) else None for column in roles.values())
        options = TableOptions.of(**{role: False for role in roles if roles[role] is False})
        return cls(Schema(columns, groups, counts, options), bool(stated.get("typed")), tuple(dict.fromkeys(warnings)))

    @property
    def notes(self) -> list[Note]:
        return [Note(FROM_TRAINING + warning, "training", warns=True) for warning in self.warnings]


def saved_columns(posterior: Posterior, carried: Carried) -> dict[str, np.ndarray]:
    """The columns with which a table of rules can be saved. A posterior that is no plain beta has no parameters."""
    is_beta = posterior.smooth & (posterior.n == 0)
    shapes = (np.where(is_beta, shape, np.nan) for shape in (posterior.a, posterior.b))
    schema = np.full(len(is_beta), "", object)
    schema[:MOST_COPIES] = carried.to_json()
    return dict(zip(SHAPES, shapes, strict=True)) | {SCHEMA: schema}


def _discreet(data: DataTable, name: str, named: set[str]) -> ColumnSchema:
    """A column's schema, with only those of its words that are common or that the rules name."""
    schema = data.schema.columns[name]
    if schema.kind not in ("words", "ticked"):
        return schema
    kept = {*_common_words(data, data[name]), *schema.order, *named}
    words = tuple(word for word in schema.words if word in kept)
    return replace(schema, words=words, partial=len(words) < len(schema.words))


def _common_words(data: DataTable, column: Attribute) -> Sequence[str]:
    codes, weights = column.codes, data.weights
    if data.groups is not None:
        codes, weights = pd.DataFrame({"code": codes, "group": data.groups}).drop_duplicates()["code"].to_numpy(), None
    sizes = np.bincount(codes, weights, len(column.missing)) * ~column.missing
    if column.kind == "ticked":
        return [option for option in column.reading.words if sizes @ column.has_ticked([option]) >= LEAST_HOLDERS]
    common = np.flatnonzero(sizes >= LEAST_HOLDERS)
    return [column.values[code] for code in sorted(common, key=lambda code: -sizes[code])[:MOST_WORDS]]


def _discreet_warnings(data: DataTable, columns: Iterable[str], notes: Iterable[str]) -> tuple[str, ...]:
    """The warnings, of which those that quote the table's cells say only where they were."""
    warnings = [
        str(note) for note in warnings_in(notes) if note.kind not in NAMING_CELLS and note not in data.cells.notes
    ]
    if warnings_in(data.cells.notes):
        warnings.append("Some rows were left out, or the file left a doubt about how to read it.")
    for name in columns:
        if warnings_in(data[name].problems):
            warnings.append(f"Some cells of {quoted(name)} were taken as missing, or not as they are written.")
    return tuple(warnings)
