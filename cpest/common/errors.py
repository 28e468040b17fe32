"""Bad input, and the words to describe it."""

from collections.abc import Iterable
from typing import Literal

Remedy = Literal["skip", "total", "columns", "data", "decimal", "target", "prior", "header", "encoding", "classes"]


class InputError(ValueError):
    """Input that cpest cannot use. The message names the place and the value."""

    def __init__(self, message: str, remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.remedy = remedy  # What the user could supply to go on, so that a page can ask for it.


def quoted(value: object, most: int = 60) -> str:
    text = str(value)
    return f"'{text if len(text) <= most else text[:most] + '…'}'"


def listed(values: Iterable[object], most: int = 12) -> str:
    items = list(values)
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(quoted(item) for item in items[:most]) + more


def plain(number: float) -> str:
    """A number as one would type it: 18, 0.3, 250000."""
    return f"{number:.15g}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
