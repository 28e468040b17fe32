"""A condition in plain words, for a reader who has not learnt the signs."""

import math
from collections.abc import Sequence

from cpest.conditions.condition import Condition
from cpest.tables.attribute import Attribute

BOUNDS = {"[": "at least", "(": "over", "]": "at most", ")": "under"}
DATE_BOUNDS = {"[": "not before", "(": "after", "]": "not after", ")": "before"}
OPPOSITE_ENDS = {"[": ")", "(": "]", "]": "(", ")": "["}


def in_words(condition: Condition, column: Attribute) -> str:
    """Say what a condition asks of its column, and what becomes of empty cells where a reader could guess wrongly.

    >>> from cpest.tables.data import read_data_table
    >>> table = read_data_table("age,complaint\\n20,billing\\n30,\\n40,speed")
    >>> in_words(Condition("age", low=-math.inf, high=30), table["age"])
    'age is at most 30'
    >>> in_words(Condition("complaint", ("billing",), negated=True), table["complaint"])
    'complaint is filled in and is not billing'
    """
    if condition.is_range:
        test = _range(condition, column)
    elif condition.words or condition.numbers:
        test = _values(condition, column)
    else:
        return f"{condition.column} is {'empty' if condition.missing else 'filled in'}"
    if condition.missing:
        return f"{condition.column} {test}, or is empty"
    if condition.negated and column.missing_count:
        return f"{condition.column} is filled in and {test}"
    return f"{condition.column} {test}"


def _range(condition: Condition, column: Attribute) -> str:
    names = DATE_BOUNDS if column.scale == "date" else BOUNDS
    bounds = [
        f"{names[OPPOSITE_ENDS[end] if condition.negated else end]} {column.show(bound)}"
        for end, bound in zip(condition.ends, (condition.low, condition.high), strict=True)
        if math.isfinite(bound)
    ]
    return f"is {(' or ' if condition.negated else ' and ').join(bounds)}"


def _values(condition: Condition, column: Attribute) -> str:
    values = [*condition.words, *map(column.show, condition.numbers)]
    if column.kind == "ticked":
        return f"{'does not include' if condition.negated else 'includes'} {_either(values)}"
    if column.kind == "ordered" and set(values) <= set(order := column.reading.order):
        ranks = sorted(map(order.index, values))
        values = [order[rank] for rank in ranks]
        if len(ranks) > 3 and ranks[-1] - ranks[0] < len(ranks) and not condition.negated:
            return f"is from {values[0]} to {values[-1]}"
    if condition.negated and len(values) > 1:
        return f"is neither {_either(values, 'nor')}"
    return f"is {'not ' if condition.negated else ''}{_either(values)}"


def _either(values: Sequence[str], last: str = "or") -> str:
    """Values in a row. One that holds a comma or an "or" is quoted, to show where it ends."""
    texts = [f"“{value}”" if len(values) > 1 and (", " in value or " or " in value) else value for value in values]
    return texts[0] if len(texts) == 1 else f"{', '.join(texts[:-1])} {last} {texts[-1]}"
