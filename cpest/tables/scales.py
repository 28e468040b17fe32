"""Words that have an order: the usual scales of answers, and bands of numbers such as 18-29."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from cpest.tables.bins import Interval
from cpest.tables.header import CURRENCY
from cpest.tables.numbers import parse_number

MOST_LEVELS = 50
LEAST_LEVELS = 3  # Two words need no order.
NEUTRAL = "neutral|undecided|neither {0} nor {1}|neither {1} nor {0}|neither"
POLES = [
    ("disagree", "agree"),
    ("dissatisfied", "satisfied"),
    ("unsatisfied", "satisfied"),
    ("unlikely", "likely"),
    ("unhappy", "happy"),
    ("unimportant", "important"),
    ("difficult", "easy"),
    ("negative", "positive"),
    ("oppose", "support"),
]
TWO_SIDED = "extremely {0}, strongly {0}|very {0}, {0}, somewhat {0}|slightly {0}, " + NEUTRAL
TWO_SIDED += ", somewhat {1}|slightly {1}, {1}, strongly {1}|very {1}, extremely {1}"
SCALES = [  # Each from its lowest level. Words between bars stand at the same place.
    "never|none, almost never|very rarely, rarely|seldom, occasionally, sometimes, often|frequently|regularly, "
    "usually|very often|most of the time, almost always, always",
    "never, yearly|annually, quarterly, monthly, fortnightly, weekly, daily|every day, hourly",
    "none, very low|vlow, low, medium|med|mid|middle|moderate|average|normal, high, very high|vhigh, critical|urgent",
    "terrible|awful, very poor|very bad, poor|bad, fair|ok|okay|average|neutral, good, very good|vgood|better, "
    "excellent|best, outstanding",
    "none|absent, minimal, mild|slight|light|minor, moderate, severe|heavy|major|marked, very severe, critical",
    "not at all, slightly|a little, somewhat, moderately, quite a bit, very|very much|a lot, extremely",
    "tiny|very small, small, medium|med, large|big, very large|extra large|huge",
    "xxs, xs, s, m, l, xl, xxl, xxxl",
    "beginner|novice, intermediate, advanced, expert",
    *(TWO_SIDED.format(*poles) for poles in POLES),
]
RANKS = [{word: rank for rank, level in enumerate(scale.split(", ")) for word in level.split("|")} for scale in SCALES]

END = rf"(?:{CURRENCY})? ?(-?\d(?:[\d.,]*\d)?)(k)? ?(?:%|{CURRENCY})?"
UNIT = r"(?: ?[^\W\d]+\.?(?: old)?)?"
BETWEEN = re.compile(rf"([\[(]?){END} ?(?:[-–—]|to|(?<=.), ?(?=.*[\])]$)) ?(<?){END}([\])]?){UNIT}", re.IGNORECASE)
ALONE = re.compile(END)
OPEN_ENDS = [  # The words before and after the number, whether the band lies above it, and whether it holds it.
    (re.compile(rf"(?:{before}) ?{END}{UNIT} ?(?:{after}){UNIT}", re.IGNORECASE), is_above, is_closed)
    for before, after, is_above, is_closed in [
        ("<=|≤|up to", "", False, True),
        ("<|under|below|less than|fewer than|younger than", "", False, False),
        ("", "(?:or|and|&) (?:less|fewer|under|below|younger)", False, True),
        (">=|≥|at least", "", True, True),
        (">|over|above|more than|older than|greater than", "", True, False),
        ("", r"\+|plus|(?:or|and|&) (?:more|over|above|older|up)", True, True),
    ]
]


def order_of(words: Collection[str]) -> tuple[str, ...]:
    """The words that lie on one scale, from the lowest; or none. A few may lie off it, as "Don't know" does.

    >>> order_of(["often", "Never", "no answer", "rarely"]), order_of(["60+", "under 18", "18-59"])
    (('Never', 'rarely', 'often'), ('under 18', '18-59', '60+'))
    """
    if not 2 <= len(words) <= MOST_LEVELS:
        return ()
    enough = min(len(words), max(LEAST_LEVELS, len(words) - 2))
    for ranks in RANKS:
        places = {word: ranks[plain] for word in words if (plain := re.sub("[_-]", " ", word.lower())) in ranks}
        if len(set(places.values())) == len(places) >= enough:
            return tuple(sorted(places, key=places.__getitem__))
    bands = {word: band for word in words if (band := band_of(word))}
    order = sorted(bands, key=lambda word: (bands[word].low, bands[word].high))
    if len(order) < enough or all(band.low == band.high for band in bands.values()):
        return ()
    return tuple(order) if all(bands[a].high <= bands[b].low for a, b in pairwise(order)) else ()


def band_of(word: str) -> Interval | None:
    """The numbers that a word such as "18-29", "60+" or "under $50k" stands for."""
    if match := ALONE.fullmatch(word):
        band = Interval(_number(*match.groups()), _number(*match.groups()), True, True)
    elif match := BETWEEN.fullmatch(word):
        opening, low, low_k, below, high, high_k, closing = match.groups()
        if high_k and parse_number(low) < parse_number(high):  # In 25-50k both are thousands.
            low_k = high_k
        band = Interval(_number(low, low_k), _number(high, high_k), opening != "(", closing != ")" and not below)
    else:
        band = _open_band(word)
    return band if band.low <= band.high else None


def _open_band(word: str) -> Interval:
    for pattern, is_above, is_closed in OPEN_ENDS:
        if match := pattern.fullmatch(word):
            end = _number(*match.groups())
            return Interval(end, math.inf, is_closed) if is_above else Interval(-math.inf, end, False, is_closed)
    return Interval(math.nan, math.nan)


def _number(digits: str, thousands: str | None) -> float:
    if re.fullmatch(r"[1-9]\d{0,2}(\.000|\.999)+", digits):
        digits = digits.replace(".", "")
    return parse_number(digits) * (1000 if thousands else 1)


def bands_of(order: Sequence[str]) -> list[Interval]:
    """The bands of ordered words, or none if they are not bands. A border that two of them claim is in neither."""
    bands = [band for word in order if (band := band_of(word))]
    if len(bands) < len(order):
        return []
    for place, (lower, upper) in enumerate(pairwise(list(bands))):
        if lower.high == upper.low and lower.high_closed and upper.low_closed:
            bands[place] = replace(bands[place], high_closed=lower.low == lower.high)
            bands[place + 1] = replace(upper, low_closed=upper.low == upper.high)
    return bands
