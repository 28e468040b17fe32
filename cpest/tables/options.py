"""The options for reading a table, which every reader shares."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

from cpest.common.errors import InputError, quoted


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

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal = {quoted(self.decimal)} must be '.' or ','.")
        if self.header is not None and not isinstance(self.header, bool):
            raise InputError(f"header = {quoted(self.header)} must be True, False or None.")
        object.__setattr__(self, "names", _as_texts(self.names))
        object.__setattr__(self, "missing", _as_texts(self.missing))

    def keywords(self) -> dict[str, Any]:
        """The options that are not at their defaults, as keyword arguments for a public reader."""
        keywords = {}
        for option in fields(self):
            value = getattr(self, option.name)
            if value != option.default:
                keywords[option.name] = list(value) if isinstance(value, tuple) else value
        return keywords


def _as_texts(values: object) -> tuple[str, ...]:
    """One value or several as a tuple of texts, so that the options can be hashed."""
    if values is None:
        return ()
    if isinstance(values, str) or not isinstance(values, Iterable):
        return (str(values).strip(),)
    return tuple(str(value).strip() for value in values)


DEFAULT_OPTIONS = TableOptions()
