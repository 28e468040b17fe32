"""The options for reading a table, which every reader shares."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from difflib import get_close_matches
from typing import Any, Literal, Self

from cpest.common.errors import InputError, listed, quoted

KINDS = ("numbers", "dates", "words", "ticked")


class UnknownKeywordError(InputError, TypeError):
    """A keyword argument that the function does not take."""


def check_keywords(given: Iterable[str], known: Collection[str]) -> None:
    """Refuse a keyword that is not known, and name the one that was probably meant."""
    for keyword in given:
        if keyword not in known:
            alike = get_close_matches(keyword, known, n=1)
            advice = f"Did you mean {quoted(alike[0])}?" if alike else f"The options are {listed(sorted(known), 40)}."
            raise UnknownKeywordError(f"There is no option {quoted(keyword)}. {advice}")


@dataclass(frozen=True)
class TableOptions:
    """How to read a table. The defaults find out what they can from the file.

    Parameters
    ----------
    sheet : str, optional
        The workbook's sheet. By default, the first visible one that looks like the table wanted.
    decimal : {".", ","}, optional
        The decimal mark, for a table whose numbers leave it in doubt.
    encoding : str, optional
        The text's encoding, such as "gbk". UTF-8, UTF-16, UTF-32 and Windows-1252 need not be named.
    header : bool, optional
        Whether a row of the file names the columns.
    names : sequence of str, optional
        The columns' names. The file is then taken to have no header, unless `header` is true.
    missing : sequence of str, optional
        Cells that mean "missing" in every column, besides an empty cell and "?".
    skip_bad_rows : bool
        Leave out the rows that cannot be used, with a note, instead of refusing the table.
    counts : str or False, optional
        The column that says how many examples each row stands for. By default it is found; False says there is none.
    groups : str or False, optional
        The column that says whose row it is, where one person, say, has several rows. It is found in the same way.
    day_first : bool, optional
        Whether 03/04/2024 is in April, for a table whose dates leave it in doubt.
    kinds : mapping, optional
        How to read some columns: as "numbers", "dates", "words" or "ticked" boxes, or as a list of words in their
        order. Such a column is taken as it is written: -99 is a number, and Yes is not yes.

    Examples
    --------
    >>> TableOptions(missing=["NA"], decimal=",").keywords()
    {'decimal': ',', 'missing': ['NA']}
    """

    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    names: Sequence[str] = ()
    missing: Sequence[str] = ()
    skip_bad_rows: bool = False
    counts: str | Literal[False] | None = None
    groups: str | Literal[False] | None = None
    day_first: bool | None = None
    kinds: Any = ()  # Held as pairs of a column and its kind.

    @classmethod
    def of(cls, **keywords: Any) -> Self:
        """The options from a public function's keyword arguments, of which a mistyped one is refused by name."""
        check_keywords(keywords, [option.name for option in fields(cls)])
        return cls(**keywords)

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal = {quoted(self.decimal)} must be '.' or ','.")
        for name, answer in (("header", self.header), ("day_first", self.day_first)):
            if answer is not None and not isinstance(answer, bool):
                raise InputError(f"{name} = {quoted(answer)} must be True, False or None.")
        for name, column in (("counts", self.counts), ("groups", self.groups)):
            if not isinstance(column, str | int | None) or (isinstance(column, bool) and column):
                raise InputError(f"{name} must be the name of one column, not a {type(column).__name__}.")
        object.__setattr__(self, "names", _as_texts(self.names))
        object.__setattr__(self, "missing", _as_texts(self.missing))
        object.__setattr__(self, "kinds", _as_kinds(self.kinds))

    def keywords(self) -> dict[str, Any]:
        """The options that are not at their defaults, as keyword arguments for a public reader."""
        keywords = {}
        for option in fields(self):
            value = getattr(self, option.name)
            if value != option.default:
                keywords[option.name] = list(value) if isinstance(value, tuple) else value
        if self.kinds:
            keywords["kinds"] = dict(self.kinds)
        return keywords


def _as_texts(values: object) -> tuple[str, ...]:
    """One value or several as a tuple of texts, so that the options can be hashed."""
    if values is None:
        return ()
    if isinstance(values, str) or not isinstance(values, Iterable):
        return (str(values).strip(),)
    return tuple(str(value).strip() for value in values)


def _as_kinds(kinds: object) -> tuple[tuple[str, str | tuple[str, ...]], ...]:
    if isinstance(kinds, tuple) and all(isinstance(pair, tuple) and len(pair) == 2 for pair in kinds):
        kinds = dict(kinds)
    if not isinstance(kinds, Mapping | None):
        raise InputError(f"kinds = {quoted(kinds)} must have the form {{column: kind}}.")
    pairs: list[tuple[str, str | tuple[str, ...]]] = []
    for column, kind in (kinds or {}).items():
        order = _as_texts(kind)
        if isinstance(kind, str) and kind in KINDS:
            pairs.append((str(column), kind))
        elif len(set(order)) == len(order) > 1 and not isinstance(kind, set):
            pairs.append((str(column), order))
        else:
            raise InputError(
                f"The kind {quoted(kind)} of {quoted(column)} must be one of {listed(KINDS)}, or its different words "
                "in their order."
            )
    return tuple(pairs)


DEFAULT_OPTIONS = TableOptions()
