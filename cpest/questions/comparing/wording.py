"""What a comparison shows, in sentences."""

import math
from collections.abc import Sequence

import pandas as pd

from cpest.common.errors import counted, listed, quoted
from cpest.common.wording import rough_percent

ABOVE, BELOW, UNCLEAR, BASELINE = "above", "below", "not told apart", "baseline"
ALONE, UNFAIR, UNTRIED = "nothing to compare with", "no fair comparison", "not adjusted"
MOST_NAMED = 3


def places_for(width: float) -> int:
    """How many decimals a percentage needs, beside an interval of this width."""
    return min(max(math.ceil(-math.log10(max(width, 1e-9) * 100 / 6)), 0), 6)


def points(gap: float, places: int, sign: str = "+") -> str:
    """A gap in percentage points.

    >>> points(0.0712, 0), points(-0.00123, 2), points(-0.001, 0)
    ('+7', '−0.12', '0')
    """
    text = f"{100 * gap:{sign}.{places}f}"
    return text.replace("-", "−") if float(text) else "0"


def ends_in_points(lower: float, upper: float, places: int) -> str:
    """A gap's interval. One that leaves out 0 never reads as if it reached it.

    >>> ends_in_points(-0.003, 0.105, 0), ends_in_points(0.003, 0.105, 0), ends_in_points(-0.15, -0.0004, 0)
    ('0 to +10', '+0.3 to +10', '−15 to −0.04')
    """

    def end(gap: float) -> str:
        finer = (points(gap, places + more) for more in range(4 if lower * upper > 0 else 1))
        return next((text for text in finer if text != "0"), "0")

    return f"{end(lower)} to {end(upper)}"


def gap_words(gap: float, lower: float, upper: float) -> str:
    """A gap with its interval.

    >>> gap_words(0.0712, -0.023, 0.164), gap_words(-0.01, -0.1, 0.08)
    ('7 points higher (−2 to +16)', '1 point lower (−10 to +8)')
    """
    places = places_for(upper - lower)
    size, ends = points(abs(gap), places, "-"), ends_in_points(lower, upper, places)
    if size == "0":
        return f"about the same ({ends} points)"
    return f"{size} point{'' if size == '1' else 's'} {'higher' if gap > 0 else 'lower'} ({ends})"


def chance_words(chance: float) -> str:
    """A chance, which never reads as certain."""
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"


def is_pair(table: pd.DataFrame) -> bool:
    """Whether the table holds just two values, against each other."""
    return len(table) == 2 and "segment" not in table and not table.attrs["overlapping"] and bool(table["n"].all())


def _pair(table: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    first, second = table.iloc[0], table.iloc[1]
    return (second, first) if first["verdict"] == BASELINE else (first, second)


def _pair_gap(table: pd.DataFrame) -> str:
    first, second = _pair(table)
    gap = gap_words(first["gap"], first["gap_lower"], first["gap_upper"])
    against = f"{'as' if gap.startswith('about') else 'than'} for {quoted(second['value'])}"
    return f"{gap} for {table.attrs['by']} {quoted(first['value'])} {against}"


def _pair_verdict(table: pd.DataFrame) -> str:
    first, _ = _pair(table)
    side, chance = ("higher", first["chance_higher"]) if first["gap"] >= 0 else ("lower", 1 - first["chance_higher"])
    verdict = "but the two cannot yet be told apart" if first["verdict"] == UNCLEAR else "and the two really differ"
    return f"The chance that it is {side} is {chance_words(chance)}, {verdict}."


def _names(rows: pd.DataFrame) -> str:
    """The first few rows' values, and how many more there are."""
    first = rows.head(MOST_NAMED)
    names = [quoted(value, 40) for value in first["value"]]
    if "segment" in rows:
        within = rows.attrs["within"]
        names = [f"{name} ({within}: {segment[:40]})" for name, segment in zip(names, first["segment"], strict=True)]
    if len(rows) > len(names):
        names.append(f"{len(rows) - len(names):,} more")
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _few(rows: pd.DataFrame) -> str:
    return _names(rows) if len(rows) < MOST_NAMED else f"{len(rows):,} of them"


def _verdicts(table: pd.DataFrame) -> str:
    """Which values are really above or below. It starts in lower case."""
    other = "the rest" if table.attrs["baseline"] is None else quoted(table.attrs["baseline"])
    above, below = table[table["verdict"] == ABOVE], table[table["verdict"] == BELOW].iloc[::-1]
    sentences = [
        f"{len(rows):,} {'is' if len(rows) == 1 else 'are'} really {side} {other}: {_names(rows)}."
        for side, rows in ((ABOVE, above), (BELOW, below))
        if len(rows)
    ]
    if not sentences and not (table["verdict"] == UNCLEAR).any():
        return "none has other rows to be compared with."
    if not sentences:
        return f"none can be told apart from {other}."
    if unclear := int((table["verdict"] == UNCLEAR).sum()):
        sentences.append(f"{counted(unclear, 'other')} cannot be told apart from {other}.")
    return " ".join(sentences)


def summary(table: pd.DataFrame, chance: str) -> str:
    """The gap of two values and its chance; or else which values really differ. `chance` names what is estimated."""
    if is_pair(table):
        rates = " against ".join(_rates(*(row["estimate"] for row in _pair(table))))
        return f"{chance[0].upper()}{chance[1:]} is {_pair_gap(table)}: {rates}. {_pair_verdict(table)}"
    by, within = quoted(table.attrs["by"]), table.attrs["within"]
    if within:
        cells = f"{len(table):,} combinations of {by} and {quoted(within)}"
        return f"Of {cells}, compared within each {quoted(within)}, {_verdicts(table)}"
    return f"Of {counted(len(table), 'value')} of {by}, {_verdicts(table)}"


def _rates(first: float, second: float) -> list[str]:
    """Two rates, with a further digit where they are close."""
    if abs(first - second) >= 0.03:
        return [rough_percent(first), rough_percent(second)]
    places = min(max(1 - math.floor(math.log10(100 * max(first, second))), 1), 6)
    return [f"{rate:.{places}%}" for rate in (first, second)]


def like_for_like(table: pd.DataFrame, changed: pd.DataFrame, telling: Sequence[str]) -> str:
    """The gaps among rows that are alike. `changed` are the rows whose gap is far from the raw one."""
    columns = table.attrs["adjusted_for"]
    alike = f"Among rows that are alike in {listed(columns) if len(columns) <= 3 else f'{len(columns)} other columns'}"
    closest = f" The column that goes most with {quoted(table.attrs['by'])} is {quoted(telling[0])}." if telling else ""
    unfair = table[table["verdict"] == UNFAIR]
    if len(unfair) and not table["verdict"].isin([ABOVE, BELOW, UNCLEAR]).any():
        return f"Like for like, there is no fair comparison. {alike}, the values hardly overlap.{closest}"
    opening = "Like for like, the picture changes." if len(changed) else "Like for like:"
    if not len(changed):
        alike = f"a{alike[1:]}"
    if is_pair(table):
        text = f"{opening} {alike}, it is {_pair_gap(table)}. {_pair_verdict(table)}"
    else:
        text = f"{opening} {alike}, {_verdicts(table)}"
        if len(changed):
            text += f" The gap is far from the raw one for {_few(changed)}."
        if len(unfair):
            text += f" There is no fair comparison for {_few(unfair)}: hardly any other rows are alike."
    return text + closest if len(changed) or len(unfair) else text
