"""Comparisons on words that have an order. Each becomes the set of the words that pass."""

import math
import re
from typing import NamedTuple

import numpy as np

from cpest.common.errors import InputError, listed, quoted
from cpest.conditions.values import Values, bare
from cpest.tables.bins import Interval
from cpest.tables.export import LARGEST_EXACT_INTEGER
from cpest.tables.scales import band_of, bands_of


class End(NamedTuple):
    """One end of a range as it was written, and whether the range includes it."""

    text: str
    closed: bool


def words_between(values: Values, low: End | None, high: End | None) -> tuple[str, ...] | None:
    """The words of a column from one end to the other; None if its words are not compared in this way."""
    order = values.column.reading.order
    if not order:
        return _long_numbers_between(values, low, high)
    start = 0 if low is None else _border(values, low.text, is_below=low.closed)
    stop = len(order) if high is None else _border(values, high.text, is_below=not high.closed)
    return order[start:stop]


def _border(values: Values, text: str, is_below: bool) -> int:
    """How many of the ordered words come before the border just below a word or a number, or just above it."""
    name, order = values.column.name, values.column.reading.order
    word, bands, point = values.find(text), bands_of(order), band_of(bare(text))
    if word in order:
        return order.index(word) + (not is_below)
    if not bands or point is None or point.low != point.high:
        raise InputError(f"{quoted(bare(text))} has no place in the order of {quoted(name)}, which is {listed(order)}")
    sides = [_side(band, point.low, is_below) for band in bands]
    if 0 in sides:
        raise InputError(
            f"{quoted(bare(text))} lies within the band {quoted(order[sides.index(0)])} of {quoted(name)}; compare it "
            f"with a border between its bands, which are {listed(order)}"
        )
    return sides.count(-1)


def _side(band: Interval, number: float, is_below: bool) -> int:
    """Whether a band lies under (-1), across (0) or over (1) the border just below a number, or just above it."""
    if band.high < number or (band.high == number and not (is_below and band.high_closed)):
        return -1
    if band.low > number or (band.low == number and (is_below or not band.low_closed)):
        return 1
    return 0


def _long_numbers_between(values: Values, low: End | None, high: End | None) -> tuple[str, ...] | None:
    """Compare whole numbers exactly, where an end is too long for floating point to tell it from a cell."""
    texts = [bare(end.text) for end in (low, high) if end]
    if values.column.kind != "words" or not all(re.fullmatch(r"-?\d{1,99}", text) for text in texts):
        return None
    long = [float(text) for text in texts if abs(float(text)) >= LARGEST_EXACT_INTEGER]
    if not np.isin(long, values.column.numbers).any():
        return None
    least = int(bare(low.text)) + (not low.closed) if low else -math.inf
    most = int(bare(high.text)) - (not high.closed) if high else math.inf
    return tuple(word for word in values.present if re.fullmatch(r"-?\d{1,99}", word) and least <= int(word) <= most)
