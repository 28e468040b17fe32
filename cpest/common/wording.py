"""Numbers as the charts and sentences show them."""

import math
from collections.abc import Callable

NARROW = 0.02
TINY = 0.00011


def number(value: float, digits: int = 4) -> str:
    """A number to so many significant digits, or to more where it would otherwise read as 1."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if value == round(value) or abs(value) >= 10**digits:
        return f"{value:,.0f}".replace("-", "−") if abs(value) < 1e15 else f"{value:.3g}"
    while float(f"{value:.{digits}g}") == 1 and digits < 9:  # Nearly certain must not look certain.
        digits += 1
    return f"{value:.{digits}g}".replace("-", "−")


def percent(share: float) -> str:
    """A share as a percentage. One that is nearly 0 or 1 never reads as 0% or 100%."""
    if math.isnan(share):
        return "–"
    if 0.999 < share < 1:
        return "over 99.9%"
    if 0 < share < 0.001:
        return "under 0.1%"
    return f"{100 * share:.3g}%"


def rough_percent(share: float) -> str:
    """A share in whole per cent, or to its first digit where it is within 1% of 0 or 1.

    >>> [rough_percent(share) for share in (0, 0.00002, 0.0017, 0.347, 0.9983)]
    ['0%', '<0.01%', '0.2%', '35%', '99.8%']
    """
    if math.isnan(share):
        return "–"
    gap = 100 * min(share, 1 - share)
    if not 0 < gap < 1:
        return f"{share:.0%}"
    if gap < 0.01:
        return "<0.01%" if share < 0.5 else ">99.99%"
    gap = float(f"{gap:.1g}")
    return f"{gap if share < 0.5 else 100 - gap:g}%"


def fine_percent(share: float) -> str:
    """A share as `rough_percent` writes it, but with a decimal where that has none.

    >>> [fine_percent(share) for share in (0, 0.0017, 0.0274)]
    ['0%', '0.2%', '2.7%']
    """
    return f"{share:.1%}" if 0.01 <= share <= 0.99 else rough_percent(share)


def percent_beside(width: float) -> Callable[[float], str]:
    """How to write shares beside a range of this width. Whole per cents would blur a narrow one."""
    return fine_percent if width < NARROW else rough_percent


def between(lower: float, upper: float) -> str:
    """A range in words, with its ends rounded outwards where they are all but 0 or 1.

    >>> between(0.391, 0.578), between(0.00001, 0.004), between(0.0252, 0.0274)
    ('between 39% and 58%', 'between 0% and 0.4%', 'between 2.5% and 2.7%')
    """
    lower = 0 if lower < TINY else min(lower, 1 - TINY)
    upper = 1 if upper > 1 - TINY else max(upper, TINY)
    show = percent_beside(upper - lower)
    return f"between {show(lower)} and {show(upper)}"


def with_error(mean: float, error: float) -> str:
    """A mean and its standard error, to the error's second digit."""
    if not error > 1e-12:
        return number(mean)
    places = max(0, 1 - math.floor(math.log10(error)))
    return f"{mean:,.{places}f} ± {error:,.{places}f}".replace("-", "−")
