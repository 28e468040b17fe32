"""Rules as a person would write them: one-hot conditions turned back into values, and each column named once."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cpest.common.errors import plain
from cpest.rules.counting.parser import SPACED_ARROW
from cpest.rules.counting.terms import Terms, truth_of_one
from cpest.rules.counting.values import NUMBER, bare
from cpest.tables.data import DataSource, read_data_table

AND = re.compile(r"\s+(?:and|&&?)\s+", re.IGNORECASE)
THRESHOLD = re.compile(rf"([^<>=]+?|(?:(?! !?= ).)+?(?= ))\s*(<=|>=|<|>)\s*({NUMBER})( or missing)?")
MEMBERSHIP = re.compile(r"([^<>=!{}]+?)(?: (in|not in) \{([^(){}\[\]]*)\}| (=|!=) ([^{}]+))")
SHOWN_DIGITS = 6
# Starts of names that mark a flag or a count, and not a column that was one-hot encoded.
NOT_A_COLUMN = {"is", "has", "had", "was", "no", "n", "nb", "num", "number", "count", "total", "feature", "x"}


class Bound(NamedTuple):
    value: float
    is_closed: bool


NO_LOW, NO_HIGH = Bound(-math.inf, False), Bound(math.inf, False)


@dataclass
class _Column:
    """All that one rule says about a column."""

    low: Bound = NO_LOW
    high: Bound = NO_HIGH
    takes_missing: bool = True  # Until a threshold says otherwise.
    allowed: list[str] | None = None
    excluded: list[str] = field(default_factory=list)

    def bound(self, sign: str, value: float, takes_missing: bool) -> None:
        bound = Bound(value, "=" in sign)
        self.takes_missing &= takes_missing
        if "<" in sign:
            self.high = min(self.high, bound)
        else:
            self.low = max(self.low, bound, key=lambda bound: (bound.value, not bound.is_closed))

    def restrict(self, values: list[str], is_member: bool) -> None:
        if not is_member:
            self.excluded += [value for value in values if value not in self.excluded]
        elif self.allowed is None:
            self.allowed = values
        else:
            self.allowed = [value for value in self.allowed if value in values]

    def texts(self, name: str) -> list[str]:
        texts = []
        if span := self._span(name):
            texts.append(f"({span} or missing)" if self.takes_missing else span)
        if self.allowed is not None:
            texts.append(_membership(name, [value for value in self.allowed if value not in self.excluded], "=", "in"))
        elif self.excluded:
            texts.append(_membership(name, self.excluded, "≠", "not in"))
        return texts

    def _span(self, name: str) -> str:
        low, high = self.low, self.high
        upper = f"{name} {'≤' if high.is_closed else '<'} {_short(high.value)}"
        if math.isinf(low.value):
            return "" if math.isinf(high.value) else upper
        if math.isinf(high.value):
            return f"{name} {'≥' if low.is_closed else '>'} {_short(low.value)}"
        return f"{_short(low.value)} {'≤' if low.is_closed else '<'} {upper}"


class _Encoded(NamedTuple):
    """What a one-hot column stands for."""

    column: str
    value: str
    other: str | None = None  # The value that a 0 means, if there is only one.


def readable_rules(texts: Iterable[str], data: DataSource | None = None) -> list[str]:
    """Rewrite rules for reading. What is not understood stays as it is.

    Parameters
    ----------
    texts : iterable of str
        All the rules of one table: without data, they are the only evidence of which columns are one-hot.
    data : path, DataFrame or DataTable, optional
        The table that the rules are about, raw or one-hot encoded.

    Returns
    -------
    list of str
        Thresholds are cut to six digits, so count the original texts and not these.

    Examples
    --------
    >>> readable_rules(["age > 30.50 AND plan_yearly <= 0.50 AND age <= 45.00 AND plan_monthly > 0.50"])
    ['30.5 < age ≤ 45 and plan = monthly']
    """
    rules = [_split(str(text)) for text in texts]
    parts = {part for _, conditions, _ in rules for part in conditions}
    thresholds = {part: threshold for part in parts if (threshold := THRESHOLD.fullmatch(_unwrap(part)))}
    is_binary: dict[str, bool] = {}
    for threshold in thresholds.values():
        name = threshold[1]
        is_binary[name] = is_binary.get(name, True) and truth_of_one(threshold[2], threshold[3]) is not None
    if data is None:
        halves = {threshold[1] for threshold in thresholds.values() if float(threshold[3]) == 0.5}
        encoded = _encoded_by_name([name for name in halves if is_binary[name]], rules, thresholds)
    else:
        encoded = _encoded_in_data([name for name in is_binary if is_binary[name]], Terms(read_data_table(data)))
    return [start + _merge(conditions, thresholds, encoded) + end for start, conditions, end in rules]


def _split(text: str) -> tuple[str, list[str], str]:
    """Part a rule into any "IF", its conditions, and its arrow and class."""
    start = re.match(r"(?:\s*if\s+)?", text, re.IGNORECASE)
    arrows = list(SPACED_ARROW.finditer(text))
    first, last = start.end() if start else 0, arrows[-1].start() if arrows else len(text)
    body = text[first:last]
    return text[:first], [body] if body.startswith("{") else AND.split(body), text[max(first, last) :]


def _unwrap(part: str) -> str:
    inner = re.fullmatch(r"\(\s*(.*?)\s*\)", part)
    return inner[1] if inner else part


def _encoded_in_data(names: list[str], terms: Terms) -> dict[str, _Encoded]:
    encoded = {}
    for name in names:
        if column := terms.find(name):
            if meaning := _encoded_column(column, terms):
                encoded[name] = meaning
        elif condition := terms.one_hot(name):
            values = terms.values[condition.column]
            value = next(iter([*condition.words, *map(plain, condition.numbers)]), "missing")
            others = [other for other in values.present if other != values.find(value)]
            is_pair = len(others) == 1 and not values.column.missing.any()
            encoded[name] = _Encoded(condition.column, value, others[0] if is_pair else None)
    return encoded


def _encoded_column(column: str, terms: Terms) -> _Encoded | None:
    """Explain a yes/no column of the data: as one of a group in which no row has two, or else by its own values."""
    if not terms.values[column].is_flag:
        return None

    def ones(name: str) -> np.ndarray:
        return terms.parse(name).accepts(terms.data[name])[terms.data[name].codes]

    for cut in reversed(list(re.finditer("[_=]", column))):
        prefix = column[: cut.end()]
        group = [name for name in terms.data.names if name.startswith(prefix) and terms.values[name].is_flag]
        if (
            len(group) > 1
            and prefix[:-1].lower() not in NOT_A_COLUMN
            and np.sum([*map(ones, group)], axis=0).max() == 1
        ):
            return _Encoded(prefix[:-1], column[cut.end() :])
    yes = terms.parse(column).words
    no = [value for value in terms.values[column].present if value not in yes]
    return _Encoded(column, yes[0], no[0]) if len(yes) == len(no) == 1 else None


def _encoded_by_name(
    names: list[str], rules: list[tuple[str, list[str], str]], thresholds: dict[str, re.Match[str]]
) -> dict[str, _Encoded]:
    """Tell one-hot columns from the rules alone: each is only ever cut at ½, and no rule has two of a group at 1."""
    prefixes = Counter(name[: cut.start()] for name in names for cut in re.finditer("[_=]", name))
    encoded = {}
    for name in names:
        cuts = [(name[: cut.start()], name[cut.end() :]) for cut in re.finditer("[_=]", name)]
        cuts = [(column, value) for column, value in cuts if column and value and column.lower() not in NOT_A_COLUMN]
        shared = [(column, value) for column, value in cuts if prefixes[column] > 1]
        if cuts and name.partition("_")[0].lower() not in NOT_A_COLUMN:
            column, value = max(shared, key=lambda cut: (prefixes[cut[0]], len(cut[0]))) if shared else cuts[-1]
            if shared or not _names_a_quantity(value):
                encoded[name] = _Encoded(column.rpartition("__")[2], value)
    for _, conditions, _ in rules:
        at_one = {thresholds[part][1] for part in conditions if part in thresholds and ">" in thresholds[part][2]}
        groups = Counter(encoded[name].column for name in at_one if name in encoded)
        clashing = {column for column, size in groups.items() if size > 1}
        if clashing:
            encoded = {name: meaning for name, meaning in encoded.items() if meaning.column not in clashing}
    return encoded


def _names_a_quantity(word: str) -> bool:
    """Say whether a name ends as that of a quantity does, such as support_calls, which is also cut at ½."""
    return word.islower() and word not in ("yes", "false") and word.endswith(("s", "count", "rate", "ratio", "score"))


def _merge(conditions: list[str], thresholds: dict[str, re.Match[str]], encoded: dict[str, _Encoded]) -> str:
    columns: dict[str, _Column | None] = {}  # A text that is not understood stands for itself, with None.

    def column(name: str) -> _Column:
        columns[name] = said = columns.get(name) or _Column()
        return said

    for part in conditions:
        threshold, membership = thresholds.get(part), MEMBERSHIP.fullmatch(_unwrap(part))
        if threshold and threshold[1] in encoded and not threshold[4]:
            name, value, other = encoded[threshold[1]]
            is_one = bool(truth_of_one(threshold[2], threshold[3]))
            if not is_one and other is not None:
                value, is_one = other, True
            column(name).restrict(["missing" if value == "nan" else value], is_one)
        elif threshold and math.isfinite(float(threshold[3])):
            column(threshold[1]).bound(threshold[2], float(threshold[3]), bool(threshold[4]))
        elif membership and membership[2]:
            column(membership[1]).restrict([bare(value) for value in membership[3].split(",")], membership[2] == "in")
        elif membership:
            column(membership[1]).restrict([membership[5]], membership[4] == "=")
        else:
            columns.setdefault(part, None)
    return " and ".join(text for name, said in columns.items() for text in (said.texts(name) if said else [name]))


def _membership(name: str, values: list[str], for_one: str, for_several: str) -> str:
    if len(values) == 1:
        return f"{name} {for_one} {values[0]}"
    return f"{name} {for_several} {{{', '.join(values)}}}"


def _short(number: float) -> str:
    """Write a threshold without the digits that single precision adds, as in 121.09999."""
    return plain(number if abs(number) >= 10 ** (SHOWN_DIGITS - 1) else float(f"{number:.{SHOWN_DIGITS}g}"))
