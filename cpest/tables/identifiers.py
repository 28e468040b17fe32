"""Telling a column of whole numbers that are IDs from one of counts or measurements."""

import re

import numpy as np

from cpest.common.arrays import Floats
from cpest.common.errors import plain
from cpest.tables.header import YEARS

NEARLY_ALL = 0.9
EQUAL_PAIRS = 15  # Where measurements would have this many pairs of equal numbers, having none marks a numbering.
EVEN = 0.15  # How far, as a share of their span, the quartiles of evenly spread numbers may be from their places.

# These patterns match a column's name as words in lower case: "customer id" for CustomerID.
PERSON = "user|customer|client|member|employee|student|pupil|patient|subject|subj|participant|respondent|person"
THING = "cust|emp|pat|child|household|hh|case|record|row|order|invoice|ticket|account|acct|policy|item|product|phone"
ID_NAME = re.compile(
    rf"id .*|(.* )?(id|[up]id|[ug]uid|identifier|zip ?code|postcode|barcode|sku|ssn|mrn)( \d+)?|zip|{PERSON}"
    rf"|u?({PERSON}|id) ?(id|no|nr|num|number|#)|({THING})id"
)
NUMBERED_NAME = re.compile(rf"({THING}) ?(no|nr|num|number|#)")  # A low "child number" is a place in the family.
SERIAL_NAME = re.compile(
    rf"{THING}|index|idx|rownames|obs|serial|seqn|sample|ref|reference|(.* )?(no|nr|num|number|code|key|#)|\w+nummer"
    r"|\w+(?<![abclopru])id"  # Not paid, acid or humid.
)
MEASURE_NAME = re.compile(
    r".*\b(age|rank|ranking|position|percentile|score|point|level|count|n|t|time|date|period|second|minute|hour|day"
    r"|week|month|year|tenure|experience|dose|size|dist|distance|depth|height|weight|speed|temperature|price)s?\b.*"
)


def are_ids(name: str, numbers: Floats, share_different: float) -> bool:
    """Whether a column's different whole numbers are IDs. The less its name says, the more they must show."""
    words = " ".join(re.findall(r"[^\W\d_]+|\d+|#", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold()))
    if MEASURE_NAME.fullmatch(words) and (not words.endswith(" id") or words == "year id"):
        return False
    if ID_NAME.fullmatch(words) or (NUMBERED_NAME.fullmatch(words) and numbers.max() >= 1000):
        return True
    if SERIAL_NAME.fullmatch(words) and share_different >= NEARLY_ALL:
        return _could_be_serial(numbers) or _is_numbering(numbers)
    return share_different == 1 and _is_numbering(numbers)


def _could_be_serial(numbers: Floats) -> bool:
    """Whether whole numbers are equally long or evenly spread, which counts and amounts seldom are."""
    quartiles = np.quantile(numbers, [0, 0.25, 0.5, 0.75, 1])
    low, high = quartiles[0], quartiles[-1]
    is_even = np.abs(quartiles - np.linspace(low, high, 5)).max() <= EVEN * (high - low)
    return bool(is_even) or len(plain(low)) == len(plain(high))


def _is_numbering(numbers: Floats) -> bool:
    """Whether different whole numbers lie so close that, were they measurements, some would surely be equal.

    Of n numbers drawn from a span of s, about n²/2s pairs are equal. Exempt are years, steps such as 10, 20, 30,
    and ranks, which are all of 1 to n in another order than the rows'.
    """
    low, high = numbers.min(), numbers.max()
    if len(numbers) ** 2 / 2 <= EQUAL_PAIRS * (high - low + 1) or YEARS.start <= low <= high < YEARS.stop:
        return False
    if low == 1 and high == len(numbers) and (np.abs(np.diff(numbers)) != 1).any():
        return False
    return bool(np.diff(np.sort(numbers)).min() == 1)
