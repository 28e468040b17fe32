"""A table of raw examples, in which each cell is text and may also be a number."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cpest.common.arrays import Bools, Floats, Ints
from cpest.common.errors import InputError, listed, plain, quoted


@dataclass(frozen=True, eq=False)
class Attribute:
    """One column. `codes` has an entry for each row, and the other arrays one for each distinct value."""

    name: str
    codes: Ints
    values: np.ndarray
    numbers: Floats
    missing: Bools

    @cached_property
    def numeric(self) -> bool:
        return bool((self.missing == np.isnan(self.numbers)).all() and not self.missing.all())

    def cuts(self, parts: int) -> Floats:
        """Values of the column that cut it into parts of about equal size, each the greatest of its part."""
        numbers = self.numbers[self.codes][~self.missing[self.codes]]
        cuts = np.unique(np.quantile(numbers, np.arange(1, parts) / parts, method="inverted_cdf"))
        return cuts[cuts < numbers.max()]

    def binned(self, parts: int) -> tuple[list[str], np.ndarray]:
        """The bins' names, and each row's bin, which is empty where the value is missing."""
        cuts = self.cuts(parts)
        ends = [plain(cut) for cut in cuts]
        names = [f"≤ {end}" if not i else f"{ends[i - 1]} to {end}" for i, end in enumerate(ends)]
        names.append(f"> {ends[-1]}" if ends else "any")
        place = np.where(self.missing, len(names), np.searchsorted(cuts, np.nan_to_num(self.numbers)))
        return names, np.array([*names, ""], dtype=object)[place][self.codes]


@dataclass(frozen=True, eq=False)
class Examples:
    names: Sequence[str]
    size: int
    load: Callable[[str], Attribute]  # Columns are read when they are first used.
    notes: list[str] = field(default_factory=list)
    _loaded: dict[str, Attribute] = field(default_factory=dict)

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.names:
            found.setdefault(_key(name), []).append(name)
        return found

    def find(self, name: str) -> str | None:
        """The column of this name, in any letter case or spacing if only one fits."""
        alike = self._by_key.get(_key(name), [])
        return name if name in alike else alike[0] if len(alike) == 1 else None

    def __getitem__(self, name: str) -> Attribute:
        if (found := self.find(name)) is None:
            raise InputError(f"The data has no column {quoted(name)}; it has {listed(self.names)}.")
        if found not in self._loaded:
            self._loaded[found] = self.load(found)
        return self._loaded[found]


def _key(name: str) -> str:
    return re.sub(r"[\s_.]+|-(?=[^\W\d])", "", name).casefold()  # The minus of window[-1] matters.
