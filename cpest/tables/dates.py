"""Dates and times as people write them, held as numbers of days."""

import datetime
import math
from typing import Literal

Scale = Literal["", "date", "time"]
EPOCH = datetime.datetime(1970, 1, 1)
DAY = datetime.timedelta(days=1)


def parse_date(text: str) -> float:
    """The days from 1970 to a date, or NaN."""
    try:
        return (datetime.datetime.fromisoformat(text.strip()).replace(tzinfo=None) - EPOCH) / DAY
    except ValueError:
        return math.nan


def show_date(days: float, scale: Scale) -> str:
    """Write a number of days as a date, with its time unless that is midnight, or as a time of day."""
    moment = EPOCH + datetime.timedelta(seconds=round(days * 86400))
    return moment.time().isoformat() if scale == "time" else moment.isoformat(" ").removesuffix(" 00:00:00")
