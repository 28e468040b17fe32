"""Time zones. A column's times are held as one zone's clock shows them, and other zones' are converted to it."""

import re

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats
from cpest.common.errors import InputError, quoted
from cpest.tables.dates import DAY, as_days

NAMED = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11}
NAMED |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}  # CST and IST are several.
ZONE = rf":\d\d(?:\.\d+)?(?: ?[AP]M)? ?((?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|{'|'.join(NAMED)})$"
MINUTES = 1440  # Of a day.


def _minutes(zone: str) -> float:
    if offset := re.search(r"([+-])(\d\d?):?(\d\d)?$", zone):
        return float(offset[1] + "1") * (60 * int(offset[2]) + int(offset[3] or 0))
    return 60.0 * NAMED.get(zone, np.nan)


def offsets_of(cells: pd.Series) -> Floats:
    """The minutes by which each cell's clock is ahead of UTC, or NaN if it does not say."""
    if isinstance(cells.dtype, pd.DatetimeTZDtype):
        return np.round((as_days(cells) - as_days(cells.dt.tz_convert("UTC"))) * MINUTES)
    sample = cells.iloc[:: len(cells) // 1000 + 1]
    if cells.dtype.kind in "mM" or sample.str.extract(ZONE, expand=False).isna().all():
        return np.full(len(cells), np.nan)
    codes, zones = pd.factorize(cells.str.extract(ZONE, expand=False))
    return np.array([*map(_minutes, zones), np.nan])[codes]


def zone_of(cells: pd.Series, offsets: Floats) -> str:
    """A column's zone: its name, or else its commonest offset and any that daylight saving adds. "" if it has none."""
    zone = getattr(cells.dtype, "tz", None)
    if name := getattr(zone, "key", None):
        return str(name)
    known, counts = np.unique(offsets[~np.isnan(offsets)].astype(int), return_counts=True)
    known = known[np.argsort(-counts, kind="stable")]
    kept = [offset for offset in known.tolist() if abs(offset - known[0]) in (0, 60)][:2]
    return " ".join(f"{'-' if offset < 0 else '+'}{abs(offset) // 60:02}:{abs(offset) % 60:02}" for offset in kept)


def in_zone(days: Floats, offsets: Floats, zone: str) -> Floats:
    """The same instants on a zone's clock. A time without an offset is taken to be on it already."""
    stated = ~np.isnan(offsets) & ~np.isnan(days)
    if not zone or not stated.any():
        return days
    utc = np.round(days[stated] * DAY).astype(np.int64) - offsets[stated].astype(np.int64) * (DAY // MINUTES)
    converted = days.copy()
    if zone[0] in "+-":
        own = [_minutes(offset) for offset in zone.split()]
        moved = np.asarray((utc + int(own[0]) * (DAY // MINUTES)) / DAY, float)
    else:
        own = []
        try:
            moved = as_days(pd.Series(pd.to_datetime(utc, unit="us", utc=True).tz_convert(zone)))
        except (KeyError, ValueError):
            raise InputError(f"The time zone {quoted(zone)} is not known.") from None
    converted[stated] = np.where(
        np.isin(offsets[stated], own) | (np.abs(moved - days[stated]) < 1e-6), days[stated], moved
    )
    return converted
