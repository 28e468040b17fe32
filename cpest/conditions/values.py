"""Matching the values that a rule names to those that a column holds."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

import numpy as np

from cpest.common.arrays import Bools
from cpest.tables.attribute import Attribute, options_in
from cpest.tables.data import DataTable
from cpest.tables.export import LARGEST_EXACT_INTEGER

NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|[+-]?(?:[iI]nf|INF)"
AND = re.compile(r"(\s+and\s+|\s*(?:&&?|\^|∧)\s*)", re.IGNORECASE)
JOINER = re.compile(rf"{AND.pattern}|,", re.IGNORECASE)
TRUE = {"true", "t", "yes", "y", "1", "1.0"}
FALSE = {"false", "f", "no", "n", "0", "0.0"}
MISSING_WORDS = {"?", "na", "n/a", "nan", "none", "null", "<na>"}
MOST_PARTS = 6  # Into how many parts the "and"s or commas within one condition or value may cut it.


def bare(text: str) -> str:
    """Take a pair of quotes off a name or a value."""
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"`" else text


def is_number(text: str) -> bool:
    return re.fullmatch(NUMBER, text) is not None


def split_list(text: str, separator: re.Pattern[str], is_item: Callable[[str], object]) -> list[str]:
    """Split a list at a separator, which the pattern captures, but not within an item that holds one."""
    parts, items = separator.split(text), []
    while parts:
        lengths = range(min(len(parts), 2 * MOST_PARTS - 1), 1, -2)
        length = next((size for size in lengths if is_item("".join(parts[:size]).strip())), 1)
        items.append("".join(parts[:length]).strip())
        del parts[: length + 1]
    return items


def _key(value: str) -> str:
    """Drop what tools change in a value: quotes, Python's b'…', letter case, spaces, and a full stop at the end."""
    value = re.sub(r"^b'(.*)'$", r"\1", bare(unicodedata.normalize("NFC", value)))
    return "".join(value.strip("'\"`\\ ").casefold().split()).removesuffix(".")


def count_examples(data: DataTable, rows: Bools | None = None) -> float:
    """Count all rows or the marked ones, each as often as the table's column of counts says."""
    rows = np.ones(data.size, bool) if rows is None else rows
    return float(np.count_nonzero(rows) if data.weights is None else data.weights[rows].sum())


class Values:
    """The values of one column: those `present` in its rows, and the `known` ones, which include its schema's."""

    def __init__(self, data: DataTable, name: str) -> None:
        self.data = data
        self.column: Attribute = data[name].merged()
        self._codes = {value: code for code, value in enumerate(self.column.values) if not self.column.missing[code]}
        self.present: list[str] = list(self._codes)
        self.known = self._codes.keys() | self.column.reading.words

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        by_key = defaultdict(list)
        if not self.column.holds_numbers:
            for value in self.known:
                by_key[_key(value)].append(value)
        return by_key

    def find(self, word: str) -> str | None:
        """Find the value that a word names: as written, as the same number, or spelt alike if only one is."""
        for spelling in (word, bare(word)):
            if spelling in self.known:
                return spelling
        if self.column.kind == "ticked" and len(options := options_in(bare(word), self.column.reading.separator)) > 1:
            found = [self.find(option) or "" for option in options]
            return self.column.reading.separator.join(sorted(found)) if all(found) else None
        is_exact = is_number(bare(word)) and abs(float(bare(word))) < LARGEST_EXACT_INTEGER
        if is_exact and self.column.kind in ("numbers", "words"):
            same = np.flatnonzero(self.column.numbers == float(bare(word)))
            if len(same):
                return str(self.column.values[same[0]])
        alike = self._by_key.get(_key(word), [])
        return alike[0] if len(alike) == 1 else None

    def number(self, value: str) -> float:
        return float(self.column.numbers[self._codes[value]])

    def count(self, value: str) -> float:
        """Count the examples that hold a value."""
        return count_examples(self.data, self.column.codes == self._codes.get(value, -1))

    def in_order(self) -> list[str]:
        """Sort the values, as scikit-learn does when it numbers the classes."""
        are_numbers = self.column.kind != "ordered" and not np.isnan(self.column.numbers[~self.column.missing]).any()
        return sorted(self.present, key=self.number) if are_numbers else sorted(self.present)

    @cached_property
    def has_joiner(self) -> bool:
        """Whether a value holds something that also joins conditions, as "Sales & Marketing" does."""
        return any(map(JOINER.search, self.known))

    @property
    def is_flag(self) -> bool:
        """Whether every value says yes or no."""
        return all(value.lower() in TRUE or value.lower() in FALSE for value in self.known)


class Vocabulary(dict[str, Values]):
    """The values of a table's columns, gathered when they are first asked for."""

    def __init__(self, data: DataTable) -> None:
        self.data = data

    def __missing__(self, column: str) -> Values:
        self[column] = Values(self.data, column)
        return self[column]
