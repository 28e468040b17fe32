"""The values of a column that are compared: its words, its few numbers, round ranges, or the boxes that were ticked."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cpest.common.arrays import Floats, Ints
from cpest.common.errors import InputError, listed, quoted
from cpest.conditions.condition import Condition
from cpest.conditions.cuts import round_cuts
from cpest.conditions.values import Values
from cpest.tables.attribute import FEW_VALUES, Attribute
from cpest.tables.data import DataTable
from cpest.tables.frames import as_text

MISSING = "(missing)"
QUANTILES = (0.2, 0.4, 0.6, 0.8)


class Partition(NamedTuple):
    """Sets of rows that do not overlap, and that leave no row out. A set without a label is not reported."""

    column: str
    labels: list[str]
    codes: Ints  # The set of each row.
    conditions: dict[int, Condition]  # Of each set, unless it is the rows that have its label as their word.

    def condition(self, place: int) -> Condition:
        return self.conditions.get(place) or Condition(self.column, (self.labels[place],))


def partitions_of(data: DataTable, name: str, weights: Floats) -> list[Partition]:
    """One partition into a column's values; but one for each box that can be ticked, since those overlap."""
    attribute = data[name]
    if attribute.doubt:
        raise attribute.doubt
    if attribute.kind != "ticked":
        return [_by_value(attribute, is_cut(data, name), weights)]
    boxes = {part.name.removeprefix(f"{name}: "): Condition(part.name, ("yes",)) for part in data.parts(name)}
    if attribute.missing_count:
        boxes[MISSING] = Condition(name, missing=True)
    return [
        Partition(
            ticked.column,
            [label, ""],
            (~ticked.holds(data[ticked.column])).astype(int),
            {0: ticked, 1: ticked._replace(negated=True, missing=not ticked.missing)},
        )
        for label, ticked in boxes.items()
    ]


def is_cut(data: DataTable, name: str) -> bool:
    """Whether a column is compared in ranges. One that numbers people or things is not."""
    attribute = data[name]
    is_name = attribute.is_identifier or name == data.groups_column
    return attribute.holds_numbers and attribute.value_count > FEW_VALUES and not is_name


def _by_value(attribute: Attribute, in_ranges: bool, weights: Floats) -> Partition:
    name, filled = attribute.name, ~attribute.missing
    if in_ranges:
        cuts = round_cuts(attribute, QUANTILES, np.bincount(attribute.codes, weights, len(filled)).astype(float))
        ranges = list(pairwise([-np.inf, *cuts, np.inf]))
        labels = [_range_label(attribute, low, high) for low, high in ranges]
        ends = "[)" if attribute.is_date else "(]"
        conditions = [Condition(name, low=low, high=high, ends=ends) for low, high in ranges]
        places = np.searchsorted(cuts, attribute.numbers[filled], "right" if attribute.is_date else "left")
    elif attribute.numeric:
        numbers, places = np.unique(attribute.numbers[filled], return_inverse=True)
        labels = list(map(attribute.show, numbers))
        conditions = [Condition(name, numbers=(number,)) for number in numbers.tolist()]
    else:
        words, places = np.unique(attribute.values[filled].astype(str), return_inverse=True)
        labels, conditions = words.tolist(), []
    codes = np.full(len(filled), len(labels))
    codes[filled] = places
    by_place = dict(enumerate(conditions))
    if attribute.missing_count:
        by_place[len(labels)] = Condition(name, missing=True)
        labels.append(MISSING)
    return Partition(name, labels, codes[attribute.codes], by_place)


def _range_label(attribute: Attribute, low: float, high: float) -> str:
    above, below = ("from", "before") if attribute.is_date else ("over", "up to")
    ends = [f"{word} {attribute.show(end)}" for word, end in ((above, low), (below, high)) if np.isfinite(end)]
    return ", ".join(ends) or "any"


def baseline_in(data: DataTable, name: str, partition: Partition, baseline: object) -> int:
    """The place of the value that was named as the baseline. A number or a date names the range that holds it."""
    attribute, text = data[name], as_text(baseline).strip()
    if attribute.kind == "ticked":
        raise InputError(
            f"A row can tick several boxes of {quoted(name)}, so none is a baseline. Each is held against the rows "
            "that did not tick it."
        )
    for label in (text, None if attribute.holds_numbers else Values(data, name).find(text)):
        if label in partition.labels:
            return partition.labels.index(label)
    if attribute.holds_numbers and any(map(str.isdigit, text[:2])):
        number = attribute.parse(text)
        for place, condition in partition.conditions.items():
            if number in condition.numbers or condition.within(np.array(number)):
                return place
    raise InputError(f"The baseline {quoted(text)} is no value of {quoted(name)}; it has {listed(partition.labels)}.")
