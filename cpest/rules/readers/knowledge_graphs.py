"""Rules over knowledge graphs, from AMIE and AnyBURL. Neither tool knows P(C)."""

import re

import numpy as np
import pandas as pd

from cpest.common.errors import quoted
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.tool import NO_PRIOR, Printed, Tabular, sign
from cpest.tables.faults import Faults
from cpest.tables.numbers import read_numbers
from cpest.tables.table import Cells

ANYBURL_RULE = re.compile(r"(\d{1,15})\s+(\d{1,15})\s+[\d.,eE-]+\s+(([^(]+)\(.*\) <=(?:.*\))?)")


def _read_amie_table(cells: Cells, request: ReadOptions) -> Reading:
    head = cells["Rule"].str.replace(r"^.*=>\s*", "", regex=True)
    relation = head.str.replace(r"^\S+\s+(\S+)\s+\S.*$|^([^\s(]+)\(.*$", r"\1\2", regex=True)
    table = pd.DataFrame({"rule": cells["Rule"], "class": relation})
    r, closed, partial = (
        cells.find("Positive Examples", "Support"),
        cells.find("Body size"),
        cells.find("PCA Body size"),
    )
    if not r or not closed:
        return Reading(table, cells.rows)
    numbers = read_numbers(cells, [name for name in (r, closed, partial) if name], [], request.decimal)
    n = partial if partial and not (numbers[closed] > 0).any() else closed  # AMIE can be told to skip the body size.
    meaning = "an unknown fact counts as false" if n == closed else "partial completeness; there is no body size"
    table = table.assign(r=numbers[r], n=numbers[n], **({"pca_n": numbers[partial]} if partial else {}))
    notes = [f"r = {r} and n = {n} ({meaning}). The class is the head's relation.", NO_PRIOR]
    return Reading(table, cells.rows, notes, headers={"r": r, "n": n})


def _read_amie(lines: list[str], request: ReadOptions) -> Reading:
    """The table stands between lines of AMIE's log."""
    header = next(line for line in lines if AMIE.sign.match(line)).strip().split("\t")
    rules, faults = {}, Faults()
    for number, line in enumerate(lines, 1):
        row = line.strip().split("\t")
        if "=>" in row[0] and len(row) >= len(header):
            rules[number] = [cell.strip() for cell in row[: len(header)]]
        elif "=>" in row[0] or line.startswith("?"):
            faults.add(number, f" has {len(row)} cells where the header has {len(header)}: {quoted(line)}.")
    frame = pd.DataFrame(list(rules.values()), columns=header, dtype=str)
    cells = Cells(frame.loc[:, ~frame.columns.duplicated()], np.array(list(rules), dtype=int), faults=faults)
    reading = _read_amie_table(cells, request)
    reading.faults = faults
    return reading


def _read_anyburl(lines: list[str], _: ReadOptions) -> Reading:
    records, faults = [], Faults()
    for number, line in enumerate(lines, 1):
        if rule := ANYBURL_RULE.fullmatch(line.strip()):
            records.append({"row": number, "rule": rule[3], "class": rule[4], "r": float(rule[2]), "n": float(rule[1])})
        elif line.strip():
            faults.add(number, f" is not 'n, r, confidence, rule': {quoted(line.strip())}.")
    notes = ["n is the first column and r the second. The class is the head's relation."]
    notes += ["AnyBURL samples large bodies, so a large n is the size of a sample.", NO_PRIOR]
    return Reading.of(records, notes, faults=faults)


ADVICE = "Keep the columns for the support and the body size."
AMIE = Printed("AMIE output", sign(r"(?i)^Rule\t.*Head Coverage"), _read_amie, ADVICE)
AMIE_TABLE = Tabular(
    "AMIE output", ("Head Coverage", "Body size"), lambda c: c.has("Rule", "Head Coverage"), _read_amie_table, ADVICE
)
ANYBURL = Printed("AnyBURL rules", sign(r"^\d+\s+\d+\s+[\d.,eE-]+\s+[^(\n]+\(.*\) <="), _read_anyburl)
