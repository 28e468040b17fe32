"""The conditions that a found rule may use: in the table's own words, with round thresholds."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from cpest.common.arrays import Floats, ratio
from cpest.common.errors import InputError
from cpest.rules.counting.conditions import Condition
from cpest.rules.counting.parser import Parser
from cpest.rules.discovery.encoding import Column
from cpest.tables.attribute import Attribute

QUANTILES = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98)
RARE_QUANTILES = (0.003, 0.008, *QUANTILES, 0.992, 0.997)
MOST_IN_SET = 4
MOST_WORDS = 12  # Of each end of a column's words, sorted by risk.


class Candidate(NamedTuple):
    text: str
    condition: Condition


def round_cuts(attribute: Attribute, quantiles: Sequence[float], sizes: Floats | None = None) -> list[float]:
    """The roundest number near each of some ascending quantiles of a numeric column, without repeats.

    Each parts the values into those up to it and those above; but a date parts those before it from the others.
    `sizes` weighs the column's distinct values, by default by their rows.
    """
    if sizes is None:
        sizes = np.bincount(attribute.codes, minlength=len(attribute.numbers)).astype(float)
    held = ~attribute.missing & (sizes > 0)
    numbers, place = np.unique(attribute.numbers[held], return_inverse=True)
    if len(numbers) < 2:
        return []
    below = np.cumsum(np.bincount(place, sizes[held])) / sizes[held].sum()
    points = np.array([0, *quantiles, 1])
    reach = np.minimum(np.diff(points) / 2, 0.06)
    starts, ends = (np.searchsorted(below, points[1:-1] + step) for step in (-reach[:-1], reach[1:]))
    last = len(numbers) - 2
    cuts: dict[int, float] = {}
    for start, end in zip(np.minimum(starts, last), np.minimum(np.maximum(ends - 1, starts), last), strict=True):
        cut = _roundest(attribute, numbers[start], numbers[end + 1])
        cuts.setdefault(int(np.searchsorted(numbers, cut, "left" if attribute.is_date else "right")), cut)
    return sorted(cuts.values())


def _roundest(attribute: Attribute, low: float, high: float) -> float:
    """The roundest number in [low, high), or the roundest date or time in (low, high]."""
    if attribute.is_date:
        first, last = (np.datetime64(round(days * 86400), "s") for days in (low, high))
        for unit in ("10Y", "5Y", "Y", "6M", "3M", "M", "D", "6h", "h", "15m", "m"):
            if (moment := last.astype(f"datetime64[{unit}]").astype("datetime64[s]")) > first:
                return float(moment.astype(float) / 86400)
        return float(high)
    if low <= 0 < high:
        return 0.0
    top = math.ceil(math.log10(max(abs(low), abs(high))))
    for power in range(top, top - 16, -1):
        for step in (10.0**power, 10.0**power / 2):
            middle = round((low / 2 + high / 2) / step)
            for multiple in (middle, middle - 1):
                if low <= (cut := float(f"{multiple * step:.15g}")) < high:
                    return cut
    return float(low)


def readable(parser: Parser, name: str, sign: str, values: Sequence[str] = ()) -> Candidate | None:
    """A condition such as `age > 30` or `role in {a, b}`, in the plainest text that the counting reads back.

    Names and words may hold "and" or signs, and are then quoted. It is None if that does not help.
    """
    for name_quote, quote in (("", ""), ("", '"'), ("`", ""), ("`", '"')):
        operand = ", ".join(f"{quote}{value}{quote}" for value in values)
        text = f"{name_quote}{name}{name_quote} {sign} {operand if len(values) < 2 else '{' + operand + '}'}".rstrip()
        with suppress(InputError):
            conditions = parser.conjunction(parser.split(f"{text} => class")[0])
            if conditions == (parser.terms.parse(text),) and conditions[0].column == name:
                return Candidate(text, conditions[0])
    return None


def candidates(column: Column, risks: Floats, rare: bool, parser: Parser) -> list[Candidate]:
    """The conditions on one column.

    `risks` has the mean chance of each distinct value. For a `rare` outcome, numbers are also cut far out.
    """
    tests = list(_cuts(column, rare) if column.attribute.numeric else _words(column, risks))
    if column.sizes[column.attribute.missing].any():
        tests += [("is missing", []), ("is not missing", [])]
    return [candidate for sign, values in tests if (candidate := readable(parser, column.name, sign, values))]


def _cuts(column: Column, rare: bool) -> Iterator[tuple[str, list[str]]]:
    attribute = column.attribute
    numbers = np.unique(attribute.numbers[~attribute.missing])
    if len(numbers) == 2 and not attribute.is_date:
        yield from (("=", [attribute.show(number)]) for number in numbers)
        return
    is_count = numbers[0] == 0 and not (numbers % 1).any()
    for cut in round_cuts(attribute, RARE_QUANTILES if rare else QUANTILES, column.sizes):
        below = "=" if is_count and cut == 0 else "<="
        yield from ((sign, [attribute.show(cut)]) for sign in (("<", ">=") if attribute.is_date else (below, ">")))


def _words(column: Column, risks: Floats) -> Iterator[tuple[str, list[str]]]:
    """One word, the few riskiest, or all but the few safest."""
    codes = np.flatnonzero(~column.attribute.missing & (column.sizes > 0))
    sizes, risks = column.sizes[codes], risks[codes]
    steadied = (risks - ratio(sizes @ risks, sizes.sum())) * sizes / (sizes + 0.01)
    words = column.attribute.values[codes[np.argsort(-steadied, kind="stable")]].tolist()
    yield from (("=", [word]) for word in words[:MOST_WORDS])
    if len(words) > 2:
        yield from (("!=", [word]) for word in words[-MOST_WORDS:])
    for size in range(2, min(MOST_IN_SET, len(words) // 2) + 1):
        yield "in", sorted(words[:size])
        if 2 * size < len(words):
            yield "not in", sorted(words[-size:])
