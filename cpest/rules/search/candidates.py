"""The conditions that a found rule may use: in the table's own words, with round thresholds."""

from collections.abc import Iterator

import numpy as np

from cpest.common.arrays import Floats, ratio
from cpest.conditions.cuts import round_cuts
from cpest.conditions.parser import Parser
from cpest.conditions.wording import Candidate, readable
from cpest.model.encoding import Column

QUANTILES = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98)
RARE_QUANTILES = (0.003, 0.008, *QUANTILES, 0.992, 0.997)
LEAST_NAMED = 5  # A word with fewer examples would point to a person.
MOST_IN_SET = 4
MOST_WORDS = 12  # Of each end of a column's words, sorted by risk.


def candidates(column: Column, risks: Floats, examples: float, rare: bool, parser: Parser) -> list[Candidate]:
    """The conditions on one column.

    `risks` has the mean chance of each distinct value. For a `rare` outcome, numbers are also cut far out. A calendar
    date is not cut at all, since no later row could be on its early side.
    """
    attribute, tests = column.attribute, list[tuple[str, list[str]]]()
    if attribute.kind == "ordered":
        tests += _ranks(column, examples)
    elif not attribute.numeric:
        tests += _words(column, risks, examples)
    elif attribute.scale != "date":
        tests += _cuts(column, rare)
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


def _ranks(column: Column, examples: float) -> Iterator[tuple[str, list[str]]]:
    """One of some ordered words, or all up to one, or all from one on."""
    attribute = column.attribute
    ranks = np.unique(attribute.numbers[~attribute.missing & (column.sizes * examples > LEAST_NAMED - 0.5)])
    words = [attribute.show(rank) for rank in ranks]
    yield from (("=", [word]) for word in words)
    yield from ((sign, [word]) for word in words[1:-1] for sign in ("<=", ">="))


def _words(column: Column, risks: Floats, examples: float) -> Iterator[tuple[str, list[str]]]:
    """One word, the few riskiest, or all but the few safest."""
    codes = np.flatnonzero(~column.attribute.missing & (column.sizes * examples > LEAST_NAMED - 0.5))
    codes = codes[np.argsort(column.levels[codes])]
    sizes, risks = column.sizes[codes], risks[codes]
    steadied = (risks - ratio(sizes @ risks, sizes.sum())) * sizes / (sizes + 0.01)
    words = column.attribute.values[codes[np.argsort(-steadied, kind="stable")]].tolist()
    yield from (("=", [word]) for word in words[:MOST_WORDS])
    if column.attribute.value_count > 2:
        yield from (("!=", [word]) for word in words[-MOST_WORDS:])
    for size in range(2, min(MOST_IN_SET, len(words) // 2) + 1):
        yield "in", sorted(words[:size])
        if 2 * size < len(words):
            yield "not in", sorted(words[-size:])
