"""Dates and times as people write them. A date is held as the days since 1970, and a time as a fraction of a day."""

import datetime
import math
import re
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats

Scale = Literal["", "date", "time"]

EPOCH = datetime.date(1970, 1, 1).toordinal()
DAY = 86_400_000_000  # Microseconds.
CENTURY_TURNS = 40  # A year of two digits is one of 1940 to 2039, since many are years of birth.
MONTH_NAMES = [  # English, German, French, Spanish, Italian, Portuguese and Dutch. Three letters or more will do.
    "january januar janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "augustus août agosto",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
]
MONTHS = {
    name[:length]: month
    for month, names in enumerate(MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
ISO = r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}([ T][0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]{1,6})?)?Z?)?"
WEEKDAY = re.compile(r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?|[^\W\d]+(?:tag|woch),?|[a-z]{2}\.?,) ")
CLOCK = re.compile(
    r"(?:^|,? (?:at |- )?|(?<=\d)t|(?<=\d{4}):)(\d{1,3})(?:[:h]([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?|(?= ?[ap]\.?m))"
    r"(?: ?([ap])\.?m\.?)?(?: ?(?:z|utc|gmt|uhr|msk|[a-z]{1,2}[sd]t|[cew]et|[a-z]+/[a-z_]+))?"  # Then the time zone.
    r"(?: ?[+-]\d\d?:?(?:\d\d)?)?(?: \(.*\))?(?=,? |$)",
    re.ASCII,
)
DURATION = re.compile(r"(-)?(?:(\d+(?:\.\d+)?) ?d(?:ays?)?,? ?)?(?:(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)?")
LONG = 4  # Days, from which a duration is written in days.
NAME = r"(?P<m>[^\W\d]{3,10})\.?"
SHAPES = [  # Where a shape has `a` and `b`, either could be the day.
    re.compile(shape)
    for shape in (
        r"(?P<y>\d{4})([-/.]|\. )(?P<m>\d\d?)\2(?P<d>\d\d?)\.?",
        r"(?P<a>\d\d?)([-/])(?P<b>\d\d?)\2(?P<y>\d{4}|\d\d)",
        r"(?P<a>\d\d?)\. ?(?P<b>\d\d?)\. ?(?P<y>\d{4})",
        r"(?P<a>\d\d)\.(?P<b>\d\d)\.(?P<y>\d\d)",  # Not 1.2.10, which is a version.
        rf"(?P<d>\d\d?)(?:st|nd|rd|th|er|\.)?(?: de | of |[-/ ])?{NAME},?(?: de |[-/ ])?(?P<y>\d{{4}}|\d\d)",
        rf"{NAME}[-/ ](?P<d>\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ])(?P<y>\d{{4}}|\d\d)",
        rf"(?P<y>[12]\d{{3}})[-/ ]{NAME}(?:[-/ ](?P<d>\d\d?))?",
        rf"{NAME}(?:,? '?|[-/])?(?P<y>[12]\d{{3}}|(?<=[-'])\d\d)",
        r"(?P<y>(?:1[6-9]|20)\d\d)[-/m](?P<m>\d\d)",
        r"(?P<m>\d\d|\d(?=/))[-/](?P<y>(?:19|20)\d\d)",
        r"(?P<y>[12]\d{3})-?w(?P<w>\d\d)",
        r"(?P<y>[12]\d{3})[- ]?q(?P<q>[1-4])",
        r"(?=q|.q)q?(?P<q>[1-4])q?[-/ ]?'?(?P<y>[12]\d{3}|(?<=[q'])\d\d)",
        r"(?P<y>\d{4})[年년] ?(?P<m>\d\d?)[月월] ?(?:(?P<d>\d\d?)[日일])?",
    )
]


class Moment(NamedTuple):
    """A text read with the day first and with the month first. Under an order that does not fit it, it is NaN."""

    day_first: float = math.nan
    month_first: float = math.nan
    scale: Scale = ""

    @property
    def is_ambiguous(self) -> bool:
        return abs(self.day_first - self.month_first) > 0

    def value(self, day_first: bool) -> float:
        """The reading in this order, or in the other if only that fits."""
        preferred, other = (self.day_first, self.month_first) if day_first else (self.month_first, self.day_first)
        return other if math.isnan(preferred) else preferred


def read_moment(text: str) -> Moment:
    """Read a date, a time, or both. The time is that of the clock, in whichever zone.

    >>> read_moment("02/01/1970 6:00 PM"), read_moment("12:00").scale
    (Moment(day_first=1.75, month_first=31.75, scale='date'), 'time')
    """
    text = " ".join(text.lower().split())
    if ":" in text and not math.isnan(days := parse_duration(text)):
        return Moment(days, days, "time")
    clock = CLOCK.search(text)
    time = 0
    if clock:
        hours, minutes, seconds, half = clock.groups()
        hour = int(hours) % 12 + 12 * (half == "p") if half else int(hours)
        time = (hour * 60 + int(minutes or 0)) * 60_000_000 + round(float((seconds or "0").replace(",", ".")) * 1e6)
        text = (text[: clock.start()] + text[clock.end() :]).strip(", ")
        if not text:
            return Moment(time / DAY, time / DAY, "time")
    day_first, month_first = _read_day(text)
    if time > DAY or (math.isnan(day_first) and math.isnan(month_first)):
        return Moment()
    return Moment((day_first * DAY + time) / DAY, (month_first * DAY + time) / DAY, "date")


def parse_duration(text: str) -> float:
    """The days in a duration such as "1500:30", "120 days" or "3 days 06:00:00"; NaN for any other text."""
    match = DURATION.fullmatch(text)
    if not match or not (match[2] or match[3]):
        return math.nan
    days, hours, minutes, seconds = (float(part or 0) for part in match.groups()[1:])
    return (-1 if match[1] else 1) * round((((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1e6) / DAY


def days_in(text: str, start: float) -> float:
    """The length of the day, week, month or quarter that a date names, and that begins at `start`. 0 if it has a time.

    >>> days_in("2024-03-03", 19785), days_in("Feb 2024", 19754), days_in("2024-03-03 00:00", 19785)
    (1, 29, 0)
    """
    text = WEEKDAY.sub("", " ".join(text.lower().split()))
    match = next(filter(None, (shape.fullmatch(text) for shape in SHAPES)), None)
    if match is None:
        return 0
    parts = match.groupdict()
    if parts.get("d") or "a" in parts or "w" in parts:
        return 7 if "w" in parts else 1
    end = np.datetime64(int(start), "D").astype("datetime64[M]") + (3 if "q" in parts else 1)
    return int(end.astype("datetime64[D]").astype(int) - start)


@lru_cache(maxsize=4096)
def _read_day(text: str) -> tuple[float, float]:
    text = WEEKDAY.sub("", text)
    match = next(filter(None, (shape.fullmatch(text) for shape in SHAPES)), None)
    if match is None:
        return math.nan, math.nan
    parts = match.groupdict()
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        year += 1900 if year >= CENTURY_TURNS else 2000
    if "a" in parts:
        first, second = int(parts["a"]), int(parts["b"])
        return _days(year, second, first), _days(year, first, second)
    if "w" in parts:  # An ISO week, as its Monday. The first has 4 January in it.
        monday = _days(year, 1, 4) - datetime.date(year, 1, 4).weekday() + 7 * (int(parts["w"]) - 1)
        return (monday, monday) if 1 <= int(parts["w"]) <= 53 else (math.nan, math.nan)
    if "q" in parts:
        month = 3 * int(parts["q"]) - 2
    else:
        month = int(parts["m"]) if parts["m"].isdecimal() else MONTHS.get(parts["m"], 0)
    days = _days(year, month, int(parts.get("d") or 1))
    return days, days


def _days(year: int, month: int, day: int) -> float:
    try:
        return datetime.date(year, month, day).toordinal() - EPOCH
    except ValueError:
        return math.nan


def parse_date(text: str) -> float:
    """The days from 1970 to a date, or in a duration. NaN for other texts, and if day or month could be first."""
    moment = read_moment(text)
    if not moment.scale:
        return parse_duration(text)
    return math.nan if moment.is_ambiguous else moment.value(day_first=True)


def read_moments(cells: pd.Series) -> pd.DataFrame:
    """The `Moment` of each text, as three columns."""
    is_iso = cells.str.fullmatch(ISO).to_numpy(bool)
    try:  # A short cut for a million time stamps.
        days = as_days(pd.to_datetime(cells[is_iso].str.removesuffix("Z"), format="ISO8601"))
    except ValueError:
        is_iso, days = np.zeros_like(is_iso), np.zeros(0)
    quick = pd.DataFrame({"day_first": days, "month_first": days, "scale": "date"}, cells.index[is_iso])
    if is_iso.all():
        return quick
    others = pd.DataFrame(map(read_moment, cells[~is_iso]), cells.index[~is_iso])
    return pd.concat([quick, others]).sort_index()


def proven_orders(moments: pd.DataFrame) -> set[bool]:
    """The values of `day_first` for which there is a date that can be read in no other way."""
    fits_day, fits_month = moments["day_first"].notna(), moments["month_first"].notna()
    return set(fits_day[fits_day != fits_month])


def as_days(moments: pd.Series) -> Floats:
    """Typed dates or durations as numbers of days, or NaN."""
    if isinstance(moments.dtype, pd.DatetimeTZDtype):
        moments = moments.dt.tz_localize(None)
    ticks = moments.dt.as_unit("us").to_numpy()
    return np.where(np.isnat(ticks), np.nan, ticks.view(np.int64) / DAY)


def show_date(days: float, scale: Scale) -> str:
    """Write a number of days as a date, with its time unless that is midnight; or as a time alone.

    >>> show_date(31, "date"), show_date(31.75, "date"), show_date(0.75, "time")
    ('1970-02-01', '1970-02-01 18:00', '18:00')
    """
    if scale != "date" and abs(days) >= LONG:
        whole_days, time = divmod(round(abs(days) * DAY), DAY)
        text = f"{'-' if days < 0 else ''}{whole_days} days"
        return f"{text} {show_date(time / DAY, scale)}" if time else text
    whole_days, time = divmod(round(days * DAY), DAY) if scale == "date" else (0, round(abs(days) * DAY))
    minutes, microseconds = divmod(time, 60_000_000)
    clock = f"{minutes // 60:02}:{minutes % 60:02}"
    if microseconds:
        clock += f":{microseconds / 1e6:09.6f}".rstrip("0").rstrip(".")
    if scale != "date":
        return f"-{clock}" if days < 0 else clock
    date = str(np.datetime64(whole_days, "D"))
    return f"{date} {clock}" if time else date
