"""Bad input, and the words to describe it."""

from collections.abc import Iterable
from typing import Literal

Remedy = Literal[
    "skip",
    "id_column",
    "contacted",
    "total",
    "columns",
    "data",
    "decimal",
    "target",
    "outcome",
    "prior",
    "header",
    "encoding",
    "day_first",
    "counts",
    "groups",
    "kinds",
    "class_order",
    "feature_names",
]


class InputError(ValueError):
    """Input that cpest cannot use.

    Parameters
    ----------
    message : str
        What is wrong. It names the place and the value.
    remedy : str, optional
        What the user could supply to go on, so that a page or a command can ask for it in its own words.
    option : tuple of str, optional
        The name and value of a reading option that would let the user go on, which a page offers as a button.

    Examples
    --------
    >>> import cpest
    >>> try:
    ...     cpest.estimate(21, 20, 0.3)
    ... except cpest.InputError as error:
    ...     print(error)
    r = 21 is greater than n = 20.
    """

    def __init__(self, message: str, remedy: Remedy | None = None, option: tuple[str, str] | None = None) -> None:
        super().__init__(message)
        self.remedy, self.option = remedy, option


def quoted(value: object, most: int = 60) -> str:
    """A value in quotes, cut off after `most` characters."""
    text = str(value)
    if len(text) > most:
        text = text[:most] + "…"
    return f"'{text}'"


def listed(values: Iterable[object], most: int = 12) -> str:
    """The first `most` values in quotes, and how many more there are.

    >>> listed("abc", most=2), listed([])
    ("'a', 'b' and 1 more", 'none')
    """
    items = list(values)
    if not items:
        return "none"
    text = ", ".join(quoted(item) for item in items[:most])
    if len(items) > most:
        text += f" and {len(items) - most:,} more"
    return text


def plain(number: float) -> str:
    """A number as one would type it: 18, 0.3, 250000."""
    return f"{number:.15g}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun: "1 rule", "1,200 rules"."""
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"
