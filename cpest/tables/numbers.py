"""Numbers as people write them: decimal commas, thousands separators, percentages and amounts of money."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cpest.common.arrays import Bools, Floats, Ints
from cpest.tables.frames import SAMPLE, distinct_cells
from cpest.tables.header import CURRENCY, MISSING_NUMBER_MARKS

FULL_WIDTH = str.maketrans("０１２３４５６７８９．，％−", "0123456789.,%-")
GROUPING_SPACE = "[ \xa0\u202f\u2009'’]"
PLAIN = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
AMBIGUOUS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"  # 1,234 is a little over one, or a little over a thousand.
AMOUNT = re.compile(
    rf"(?P<sign>[-+(]?)\s*(?P<before>{CURRENCY})?\s*(?P<inner>[-(]?)\s*(?P<digits>[.,]?\d(?:[\d.,'’\s]*\d)?|-)"
    rf"(?:[.,/][-–]+)?\s*(?P<times>[kKmMB]|bn|MM|Mio\.?|[mb]illion)?\s*(?P<after>{CURRENCY})?\s*\)?"
)
SAME_CURRENCY = {"EUR": "€", "USD": "$", "US$": "$", "GBP": "£", "JPY": "¥", "￥": "¥", "INR": "₹"}
MULTIPLES = {"k": 1e3, "m": 1e6, "b": 1e9}  # By their first letter.


class NumberColumn:
    """A column's distinct cells, read both ways: with a decimal point and with a decimal comma.

    Parameters
    ----------
    cells : Series of str
    share : bool
        Whether the values are shares, which cannot be in the thousands.
    money : bool
        Whether a number may be written as an amount: with a currency's sign, or in brackets.

    Attributes
    ----------
    place : array of int
        For each row, the index of its cell among the distinct ones. All other arrays are by distinct cell.
    text : Series of str
    point, comma : array of float
        The value under each decimal mark, or NaN if the cell is no number under that mark.
    percent, missing, ambiguous : array of bool
    currencies : set of str
        The signs that the cells have.
    """

    def __init__(self, cells: pd.Series, share: bool = False, money: bool = False) -> None:
        self.place, self.text, self.point = _distinct_numbers(cells)
        text, plain = _arrow(self.text), ~np.isnan(self.point)
        self.missing, self.comma = np.zeros(len(text), bool), self.point.copy()
        marks = pa.array(MISSING_NUMBER_MARKS, pa.large_string())
        self.missing[~plain] = _mask(pc.is_in(pc.utf8_lower(text.filter(~plain) if plain.any() else text), marks))
        self.percent, self.ambiguous = np.zeros((2, len(text)), bool)
        self.currencies: set[str] = set()

        self.comma[_mask(pc.match_substring(text, "."))] = np.nan
        others = np.flatnonzero(~plain)
        if len(others):
            signs = f"|.*(?:{CURRENCY}).*" if money else ""
            others = others[_fullmatch(text.take(others) if plain.any() else text, rf"[^\pL:]*\pN[eE]?[^\pL:]*{signs}")]
        if len(others):
            self._read_others(others, text.take(others), share, money)

    def _read_others(self, places: Ints, text: pa.Array, share: bool, money: bool) -> None:
        """Read the cells that are more than digits and a point."""
        if not _mask(pc.string_is_ascii(text)).all():
            text = pa.array([cell.translate(FULL_WIDTH) for cell in text.to_pylist()], pa.large_string())
        factors = np.ones(len(text))
        if money:  # Accountants write a loss as (5) or 5-.
            text = pc.replace_substring_regex(text, r"^(?:\(([^-()]+)\)|([^-]*[0-9])-)$", r"-\1\2")
        if money and _mask(pc.match_substring_regex(text, CURRENCY)).any():
            digits, multiples, currencies = zip(*map(_split_amount, text.to_pylist()), strict=True)
            text, factors = pa.array(digits, pa.large_string()), np.array(multiples)
            self.currencies = set(currencies) - {""}
        percent = _mask(pc.ends_with(text, "%"))
        if percent.any():
            text = pc.replace_substring_regex(text, "[ \xa0\u202f]*%$", "")
        text, spaced = _ungroup(text, GROUPING_SPACE, "[.,]")
        point, comma = _parse(text, mark=".", separator=","), _parse(text, mark=",", separator=".")

        two_ways = _fullmatch(text, AMBIGUOUS)
        not_thousands = two_ways & (share | percent | spaced)
        has_point = _mask(pc.match_substring(text, "."))
        comma[not_thousands & has_point] = np.nan
        point[not_thousands & ~has_point] = np.nan
        for values in (point, comma):
            values[factors != 1] = (values * factors).round(6)[factors != 1]
        self.point[places], self.comma[places] = point, comma
        self.percent[places], self.ambiguous[places] = percent, two_ways & ~not_thousands

    @property
    def is_number(self) -> Bools:
        """For each distinct cell, whether it is a number under either mark."""
        return ~np.isnan(self.point) | ~np.isnan(self.comma)

    @property
    def unreadable(self) -> Bools:
        """For each row, whether its cell is neither a number nor missing."""
        return (~self.is_number & ~self.missing)[self.place]

    @property
    def marks(self) -> set[str]:
        """The decimal marks that this column's cells prove."""
        marks = set()
        if (~np.isnan(self.point) & np.isnan(self.comma)).any():
            marks.add(".")
        if (~np.isnan(self.comma) & np.isnan(self.point)).any():
            marks.add(",")
        return marks

    def distinct_values(self, mark: str) -> Floats:
        """Each distinct cell's value. `mark` decides for the cells that can be read both ways."""
        preferred, other = (self.point, self.comma) if mark == "." else (self.comma, self.point)
        values = np.where(np.isnan(preferred), other, preferred)
        values[self.percent] = [float(f"{value / 100:.15g}") for value in values[self.percent]]
        return values

    def values(self, mark: str) -> Floats:
        """Each row's value, or NaN."""
        return self.distinct_values(mark)[self.place]


def parse_number(text: str, decimal: str = "") -> float:
    """One number as a person typed it, or NaN.

    If it can be read both ways, the `decimal` mark decides. Without one, 1,200 and 1.200 € are in the thousands.
    """
    is_plain = re.fullmatch(rf"{PLAIN}|[+-]?inf(inity)?", text, re.IGNORECASE)
    if is_plain and not (decimal == "," and re.fullmatch(AMBIGUOUS, text)):
        return float(text)
    column = NumberColumn(pd.Series([text], dtype=str), money=True)
    return float(column.values(decimal or mark_of_amounts(text, column.currencies) or ".")[0])


def currency_of(text: str) -> str:
    """The currency of an amount or a sign, written in one way: "€" for "5 EUR". "" if there is none."""
    sign = re.search(CURRENCY, text)
    return SAME_CURRENCY.get(sign[0], sign[0]) if sign else ""


def _split_amount(cell: str) -> tuple[str, float, str]:
    """An amount's digits, the factor that its sign and a k or M make, and its currency. Other cells stay whole.

    Accountants write ($5) for a loss, and a dash for nothing.
    """
    amount = AMOUNT.fullmatch(cell)
    if amount is None or not (currency := amount["before"] or amount["after"]):
        return cell, 1.0, ""
    sign = -1.0 if amount["sign"] in ("-", "(") or amount["inner"] else 1.0
    return amount["digits"].replace("-", "0"), sign * MULTIPLES.get((amount["times"] or "")[:1].lower(), 1.0), currency


def mark_of_amounts(cell: str, currencies: set[str]) -> str | None:
    """The decimal mark under which an amount is in the thousands. $3.459 may well be a price, so it settles nothing."""
    if not currencies:
        return None
    if "," in cell:
        return "."
    return None if currencies & {"$", "£", "USD", "GBP"} else ","


def _mask(flags: pa.Array) -> Bools:
    return np.asarray(flags, bool)


def _fullmatch(text: pa.Array, pattern: str) -> Bools:
    return _mask(pc.match_substring_regex(text, f"^(?:{pattern})$"))


def _arrow(cells: pd.Series) -> pa.Array:
    text = pa.array(cells).cast(pa.large_string())
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def _distinct_numbers(cells: pd.Series) -> tuple[Ints, pd.Series, Floats]:
    """Like `distinct_cells`, with the distinct cells' `_plain_numbers`. Hashing measurements is slower than a sort."""
    if len(cells) > SAMPLE and (np.diff(np.sort(_plain_numbers(_arrow(cells[:SAMPLE])))) > 0).all():
        numbers = _plain_numbers(_arrow(cells))
        if (np.diff(np.sort(numbers)) > 0).all():
            return np.arange(len(cells), dtype=np.int32), cells, numbers
    places, distinct = distinct_cells(cells)
    return places, distinct, _plain_numbers(_arrow(distinct))


def _plain_numbers(text: pa.Array) -> Floats:
    """The cells that are digits with at most a point and can be read in one way only, and NaN for all others."""
    try:  # One cast is several times as quick as a pattern. The first cells save a column of words from it.
        pc.cast(text[:SAMPLE], pa.float64())
        numbers = np.array(pc.cast(text, pa.float64()))
    except pa.ArrowInvalid:
        numbers = np.full(len(text), np.nan)
    numbers[np.isinf(numbers)] = np.nan
    unsure = np.flatnonzero(np.isnan(numbers) & _mask(pc.less(text, ":")))  # Signs and digits sort before a colon.
    plain = unsure[_fullmatch(text.take(unsure), PLAIN)]
    numbers[plain] = pc.cast(text.take(plain), pa.float64())
    short = ~np.isnan(numbers) & (np.asarray(pc.binary_length(text)) <= len("-123.456"))
    numbers[np.flatnonzero(short)[_fullmatch(text.filter(short), AMBIGUOUS)]] = np.nan
    return numbers


def _ungroup(text: pa.Array, separator: str, mark: str) -> tuple[pa.Array, Bools]:
    """Remove the separators from cells whose digits are grouped in threes, and say which cells those are."""
    threes = f"[1-9][0-9]{{0,2}}({separator}[0-9]{{3}})+"
    lakhs = "[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}" if separator == "[,]" else threes  # India's 12,34,567.
    grouped = _fullmatch(text, f"[+-]?(?:{threes}|{lakhs})({mark}[0-9]*)?")
    if grouped.any():
        text = pc.if_else(grouped, pc.replace_substring_regex(text, separator, ""), text)
    return text, grouped


def _parse(text: pa.Array, mark: str, separator: str) -> Floats:
    text, _ = _ungroup(text, f"[{separator}]", f"[{mark}]")
    stray_separator = _mask(pc.match_substring(text, separator))
    text = pc.replace_substring(text, mark, ".")
    readable = _fullmatch(text, PLAIN) & ~stray_separator
    values = np.full(len(text), np.nan)
    values[readable] = pc.cast(text.filter(readable), pa.float64())
    return values
