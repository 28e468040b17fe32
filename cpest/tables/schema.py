"""What cpest decided about a table, as one object. New rows, typed questions and saved lists are read through it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, get_args

from cpest.tables.options import DEFAULT_OPTIONS, TableOptions

Kind = Literal["numbers", "dates", "times", "words", "ordered", "ticked"]


@dataclass(frozen=True)
class ColumnSchema:
    """How one column is read.

    Attributes
    ----------
    kind : {"numbers", "dates", "times", "words", "ordered", "ticked"}
    words : tuple of str
        The words that it holds, as they are spelt; or the options of ticked boxes.
    order : tuple of str
        Those of the words that have an order, from the lowest. In an ordered column all have.
    missing : tuple of str
        The cells that mean "missing" in it, besides the usual ones.
    unknown : tuple of str
        The numbers that were found to mean that, such as "-99".
    non_answers : tuple of str
        The words, such as "unknown", that leave an outcome open. In a condition they are words like any other.
    decimal : {"", ".", ","}
        The decimal mark, if the column or its file shows one.
    unit, currency : str
        What its numbers are in, such as "kg" or "€".
    day_first : bool or None
        Whether its dates have the day before the month, if they have the year last.
    zone : str
        The time zone in which its times are held: a name, or the offsets of winter and summer, as "+01:00 +02:00".
    separator : str
        What stands between the ticked boxes of a cell.
    partial : bool
        Whether rare words were taken out of `words`.
    """

    kind: Kind = "numbers"
    words: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    non_answers: tuple[str, ...] = ()
    decimal: str = ""
    unit: str = ""
    currency: str = ""
    day_first: bool | None = None
    zone: str = ""
    separator: str = ""
    partial: bool = False

    @property
    def marks(self) -> tuple[str, ...]:
        """All that means "missing" in it, besides the usual cells."""
        return (*self.missing, *self.unknown)

    def to_dict(self) -> dict[str, Any]:
        """Its kind, and the fields that are not at their defaults."""
        defaults = asdict(ColumnSchema())
        return {name: value for name, value in asdict(self).items() if name == "kind" or value != defaults[name]}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "ColumnSchema":
        """Undo `to_dict`, after a trip through JSON. Anything else raises ValueError."""
        fields: dict[str, Any] = asdict(cls())
        for name, value in saved.items():
            expected = bool if name == "day_first" else type(fields.get(name))
            fields[name] = tuple(map(str, value)) if isinstance(value, list) else value
            if not isinstance(fields[name], expected) or value is None:
                raise ValueError(f"{name} = {value!r}")
        if fields["kind"] not in get_args(Kind) or (fields["kind"] == "ticked" and not fields["separator"]):
            raise ValueError(f"kind = {fields['kind']!r}")
        return cls(**fields)


@dataclass(frozen=True, eq=False)
class Schema:
    """How a table is read: each column, and the columns that have a role.

    Attributes
    ----------
    columns : mapping of str to ColumnSchema
    groups, counts : str or None
        The column that says whose row it is, and the one that says how many examples a row stands for.
    options : TableOptions
        Those that the table was read with. New rows take from them what they are not told themselves.
    """

    columns: Mapping[str, ColumnSchema] = field(default_factory=dict)
    groups: str | None = None
    counts: str | None = None
    options: TableOptions = DEFAULT_OPTIONS
