"""R's arules: write(), write.csv2(DATAFRAME()) and inspect()."""

import re

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats, ratio
from cpest.common.errors import InputError, quoted
from cpest.rules.readers import supports
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.tool import NO_PRIOR, Printed, Tabular, sign, with_share
from cpest.tables.faults import Faults
from cpest.tables.numbers import read_numbers
from cpest.tables.table import Cells

MEASURES = ("support", "confidence", "coverage", "lift", "count")
ADVICE = "Keep the columns support, confidence, lift and count."


def _read_table(cells: Cells, request: ReadOptions) -> Reading:
    text = cells["rules"] if cells.has("rules") else cells["lhs"] + " => " + cells["rhs"]
    table = pd.DataFrame({"rule": text, "class": text.str.replace(r"^.*=>\s*\{?|\}$", "", regex=True)})
    if not request.counts or not cells.has("support", "confidence"):
        return Reading(table, cells.rows)
    names = {measure: name for measure in MEASURES if (name := cells.find(measure))}
    counts = [names["count"]] if "count" in names else []
    numbers = read_numbers(cells, counts, [name for name in names.values() if name not in counts], request.decimal)
    found = {measure: numbers[name] for measure, name in names.items()}
    confidence = found["confidence"]
    coverage = found.get("coverage", ratio(found["support"], confidence, np.nan))
    if "count" in found:
        r, n = found["count"], ratio(found["count"], confidence, np.nan)
        total, notes = _total(r, found["support"], request.total), ["r = count and n = count/confidence, rounded."]
        if (np.abs(n - n.round()) > 1e-4).any() or np.abs(confidence - confidence.round(4)).max() < 1e-12:
            notes.append("The confidences may be rounded, so a large n may be a little off.")
        n = np.where(np.isnan(n), coverage * total, n).round()
    else:
        (r,), total, notes = supports.counts([found["support"]], request.total)
        n, notes = np.round(coverage * total), ["r = support × N and n = r/confidence.", *notes]
    table = table.assign(r=r, n=n)
    if not np.isnan(total):
        table["total"] = total
        notes += [f"N = {total:,.0f} is inferred from count/support."] * (not request.total and "count" in found)
    if "lift" not in found:
        return Reading(table, cells.rows, [*notes, NO_PRIOR])
    share = pd.Series(ratio(confidence, found["lift"], np.nan)).groupby(table["class"]).transform("median")
    return Reading(with_share(table, share), cells.rows, [*notes, "P(C) = confidence/lift."])


def _total(count: Floats, support: Floats, given: float | None) -> float:
    """N, if every rule gives the same whole number and the supports are not rounded too short to tell."""
    each = ratio(count, support, np.nan)
    each = each[each > 0]
    if given or not len(each):
        return given or np.nan
    total = float(np.round(np.median(each)))
    return total if np.abs(each - total).max() < min(0.25, 2e-5 * total) else np.nan


def _read_inspect(lines: list[str], request: ReadOptions) -> Reading:
    """R prints the columns in as many blocks as its width needs, and a long rule on several lines."""
    text: dict[str, str] = {}
    measures: dict[str, dict[str, str]] = {}
    rows: dict[str, int] = {}
    header: list[str] = []
    label, faults = "", Faults()
    for number, line in enumerate(lines, 1):
        start = re.match(r"\s*\[(\d+)\]", line)
        words = line[start.end() if start else 0 :].split()
        if not start and words and set(words) & {"lhs", "rhs", *MEASURES} and not set(line) & set("{},>"):
            header, label = [word for word in words if word not in ("lhs", "rhs")], ""
            continue
        if start:
            label = start[1]
            rows.setdefault(label, number)
        if not label or not words or line.startswith(">"):
            continue
        tail = words[len(words) - len(header) :]
        if len(words) >= len(header) and all(re.fullmatch(r"[-+.\de]+|NA|NaN|-?Inf", word) for word in tail):
            measures.setdefault(label, {}).update(zip(header, tail, strict=True))
            words = words[: len(words) - len(header)]
        before = text.get(label, "")
        text[label] = before + " " * (not before.endswith(",")) + " ".join(words)
    names = [name for name in MEASURES if any(name in each for each in measures.values())]
    for label, number in rows.items():
        text[label] = text.get(label, "").strip()
        if not re.fullmatch(r"\{.*\} => \{.*\}", text[label]) or not set(names) <= set(measures.get(label, ())):
            faults.add(number, f": rule [{label}] is incomplete: {quoted(text[label])}.")
    whole = [label for label in rows if rows[label] not in faults.rows]
    if not whole:
        faults.settle(np.zeros(0, int), skip=False)
        raise InputError("This looks like the output of arules' inspect(), but it holds no rules.")
    frame = pd.DataFrame([{"rules": text[label], **measures.get(label, {})} for label in whole], dtype=str).fillna("")
    reading = _read_table(Cells(frame, np.array([rows[label] for label in whole]), faults=faults), request)
    reading.faults = faults
    return reading


def _fits(cells: Cells) -> bool:
    braces = next((cells[name] for name in ("rules", "rhs") if cells.has(name)), pd.Series([""])).str.endswith("}")
    return (cells.has("rules") or cells.has("lhs", "rhs")) and bool(braces.any())


TABLE = Tabular("arules association rules", ("rules", "lhs", "rhs", *MEASURES), _fits, _read_table, ADVICE)
INSPECT = Printed("the output of arules' inspect()", sign(r"^ *lhs\b[^\n]*\n\s*\[\d+\] +\{"), _read_inspect, ADVICE)
