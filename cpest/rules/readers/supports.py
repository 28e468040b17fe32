"""From support and confidence back to counts: the one route for every table of association rules."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from cpest.common.arrays import Floats, ratio
from cpest.common.errors import InputError, plain

LARGEST_INFERRED = 10**7
MOST_INSPECTED = 5000
ENOUGH = [{"count", "confidence"}, {"support", "confidence"}, {"support", "coverage"}]  # For r and n, given N.
# What a tool may mean by a support that is a count, in the order of preference.
RIGHT, COVERED, LAPLACE = "right", "covered", "laplace"
HOW = {
    RIGHT: "r = support and n = r/confidence.",
    COVERED: "n = support and r = n × confidence, which fits these figures.",
    LAPLACE: "n = support, and confidence is Laplace's (r + 1)/(n + 2), which fits these figures.",
}


class Counts(NamedTuple):
    r: Floats
    n: Floats
    total: float  # NaN if it is not known.
    notes: list[str]


def to_counts(measures: Mapping[str, Floats], total: float | None, meanings: tuple[str, ...] = (RIGHT,)) -> Counts:
    """Work out r, n and N from some of count, support, confidence, coverage and class_support.

    The usual definitions are count = r, support = r/N, confidence = r/n, coverage = n/N and class_support = P(C).
    `meanings` are those that the tool's support may have, of which the first that gives whole numbers is taken.
    """
    if "count" in measures and "confidence" in measures:
        return _from_count(measures, total)
    support = measures["support"]
    if (support > 1).any():
        return _from_whole_support(measures, total, meanings)

    notes = []
    if total is None:
        total = _infer_total(measures)
        notes.append(f"N = {total:,} is inferred from the supports; the true N may be a multiple of it. Give N if so.")
    exact = np.concatenate([measures[name] for name in ("support", "coverage") if name in measures]) * total
    if (np.abs(exact - exact.round()) > 1e-4 * np.maximum(exact, 1) ** 0.5).any():
        notes.append(f"The supports are rounded, or N is not {total:,.0f}, so a count may be a little off.")
    elif _half_steps(support).min() * total > 0.51:
        notes.append("The supports have so few digits that, if they are rounded, a count may be a little off.")
    count = np.round(support * total)
    if "coverage" in measures:
        how = "r = support × N, and n = N × the support of the conditions."
        return Counts(count, np.round(measures["coverage"] * total), float(total), [how, *notes])

    meaning = _first_that_fits(count, measures["confidence"], meanings)
    if meaning is None and not notes:
        notes.append(f"The confidences do not give whole counts with N = {total:,.0f}: is that N right?")
    meaning = meaning or meanings[0]
    r, n = _apply(meaning, count, measures["confidence"])
    return Counts(r, n, float(total), [HOW[meaning].replace("support", "support × N"), *notes])


def _from_count(measures: Mapping[str, Floats], total: float | None) -> Counts:
    r, confidence = measures["count"], measures["confidence"]
    n = ratio(r, confidence, np.nan)
    notes = ["r = count and n = count/confidence, rounded."]
    if (np.abs(n - n.round()) > 1e-4).any() or _half_steps(confidence).min() > 1e-5:
        notes.append("The confidences may be rounded, so a large n may be a little off.")
    if total is None:
        total = _total_from_count(r, measures.get("support", np.zeros(len(r))))
        if not np.isnan(total):
            notes.append(f"N = {total:,.0f} is inferred from count/support.")
    n = np.where(np.isnan(n), measures.get("coverage", np.nan) * total, n)  # A confidence of 0 does not give n.
    return Counts(r, n.round(), total, notes)


def _total_from_count(count: Floats, support: Floats) -> float:
    """Find N, if every rule gives the same whole number and the supports are not rounded too short to tell."""
    totals = ratio(count, support, np.nan)
    totals = totals[(totals > 0) & (support <= 1)]
    if not len(totals):
        return math.nan
    total = float(np.round(np.median(totals)))
    return total if np.abs(totals - total).max() < min(0.25, 2e-5 * total) else math.nan


def _from_whole_support(measures: Mapping[str, Floats], total: float | None, meanings: tuple[str, ...]) -> Counts:
    support, meaning = measures["support"], None
    if not (support % 1 > 0).any() and "confidence" in measures:
        meaning = _first_that_fits(support, measures["confidence"], (*meanings, *HOW))
    if meaning is None:
        raise InputError(
            f"A support of {plain(float(np.nanmax(support)))} is no share, and with the confidences it gives no "
            "whole counts. Write percentages with their % sign, or say which columns hold the counts.",
            "columns",
        )
    r, n = _apply(meaning, support, measures["confidence"])
    notes = [f"The support is a count: {HOW[meaning]}"]
    if _half_steps(measures["confidence"]).min() * np.nanmax(n) > 0.05:
        notes.append("The confidences may be rounded, so large counts may be a little off.")
    return Counts(r, n, math.nan if total is None else total, notes)


def _apply(meaning: str, support: Floats, confidence: Floats) -> tuple[Floats, Floats]:
    """Give r and n under one meaning of a support that is a count."""
    if meaning == RIGHT:
        return support, np.round(ratio(support, confidence, np.nan))
    if meaning == COVERED:
        return np.round(support * confidence), support
    return np.round((support + 2) * confidence) - 1, support


def _first_that_fits(support: Floats, confidence: Floats, meanings: tuple[str, ...]) -> str | None:
    """Find the first meaning whose whole r and n give back every confidence, to its printed digits."""
    for meaning in meanings:
        r, n = _apply(meaning, support, confidence)
        implied = (r + 1) / (n + 2) if meaning == LAPLACE else ratio(r, n, np.nan)
        if not ((np.abs(implied - confidence) > _half_steps(confidence)) | (r > n) | (r < 0)).any():
            return meaning
    return None


def _half_steps(values: Floats) -> Floats:
    """Find how far rounding may have moved each value, which is taken to have two to seven decimals."""
    decimals = 2 + sum(np.abs(values - values.round(digits)) > 1e-12 for digits in range(2, 7))
    return np.where(decimals < 7, 0.501 * 10.0**-decimals, 1e-7)


def _infer_total(measures: Mapping[str, Floats]) -> int:
    """Find the least N of which every share is a whole count. The true N may be a multiple of it."""
    shares = np.concatenate([measures[name] for name in ("support", "coverage", "class_support") if name in measures])
    if "coverage" not in measures:
        shares = np.append(shares, ratio(measures["support"], measures["confidence"], np.nan))
    distinct = np.unique(shares[(shares >= 0) & (shares <= 1)])
    support = measures["support"][~np.isnan(measures["support"])]
    given = distinct if "coverage" in measures else support
    is_exact = np.abs(given - given.round(8)).max(initial=0) > 1e-13
    total = 1
    for share in distinct[:MOST_INSPECTED]:
        fraction = Fraction(share).limit_denominator(LARGEST_INFERRED)
        total = math.lcm(total, fraction.denominator)
        is_exact = is_exact and abs(fraction - share) <= 2e-15 and total <= LARGEST_INFERRED
        if not is_exact:
            break
    if not is_exact:
        raise InputError(
            "N, the number of rows that were mined, is not in the file, and the supports are rounded or too short "
            "to infer it from. Give N.",
            "total",
        )
    return total
