"""Rules over knowledge graphs, from AMIE and AnyBURL. Neither tool knows P(C)."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from cpest.common.errors import quoted
from cpest.rules.readers.counts import NO_PRIOR
from cpest.rules.readers.reading import Printed, Reading, ReadOptions, Tabular, match_lines
from cpest.tables.cells import Cells
from cpest.tables.decimals import read_numbers
from cpest.tables.faults import Faults

AMIE_HEADER = r"(?i)^ *Rule\t.*Head Coverage"
AMIE_ADVICE = "Keep the columns for the support and the body size."
ANYBURL_RULE = r"(\d{1,15})\s+(\d{1,15})\s+[\d.,eE-]+\s+(([^(]+)\(.*\) <=(?:.*\))?)"


def _read_amie_table(cells: Cells, options: ReadOptions) -> Reading:
    head = cells["Rule"].str.replace(r"^.*=>\s*", "", regex=True)
    relation = head.str.replace(r"^\S+\s+(\S+)\s+\S.*$|^([^\s(]+)\(.*$", r"\1\2", regex=True)
    table = pd.DataFrame({"rule": cells["Rule"], "class": relation})
    support = cells.find("Positive Examples", "Support")
    body, pca_body = cells.find("Body size"), cells.find("PCA Body size")
    sizes = [name for name in (body, pca_body) if name]
    if not support or not sizes:
        return Reading(table, cells.rows)

    numbers = read_numbers(cells, [support, *sizes], [], options.table.decimal)
    size = sizes[0] if (numbers[sizes[0]] > 0).any() else sizes[-1]  # AMIE can be told to skip the body size.
    meaning = "an unknown fact counts as false" if size == body else "partial completeness; there is no body size"
    table = table.assign(r=numbers[support], n=numbers[size])
    if pca_body:
        table["pca_n"] = numbers[pca_body]
    notes = [f"r = {support} and n = {size} ({meaning}). The class is the head's relation.", NO_PRIOR]
    return Reading(table, cells.rows, notes, headers={"r": support, "n": size})


def _read_amie(lines: list[str], options: ReadOptions) -> Reading:
    """Read the table that stands between the lines of AMIE's log."""
    header = next(line for line in lines if re.match(AMIE_HEADER, line)).strip().split("\t")
    rules, faults = {}, Faults()
    for number, line in enumerate(lines, 1):
        row = line.strip().split("\t")
        if "=>" in row[0] and len(row) >= len(header):
            rules[number] = [cell.strip() for cell in row[: len(header)]]
        elif "=>" in row[0] or line.startswith("?"):
            faults.add(number, f" has {len(row)} cells where the header has {len(header)}: {quoted(line)}.")
    frame = pd.DataFrame(list(rules.values()), columns=header, dtype=str)
    cells = Cells(frame.loc[:, ~frame.columns.duplicated()], np.array(list(rules), dtype=int), faults=faults)
    return replace(_read_amie_table(cells, options), faults=faults)


def _read_anyburl(lines: list[str], _: ReadOptions) -> Reading:
    rules, faults = match_lines(lines, ANYBURL_RULE, ".", "'n, r, confidence, rule'")
    records = [
        {"row": row, "rule": rule[3], "class": rule[4], "r": float(rule[2]), "n": float(rule[1])}
        for row, rule in rules.items()
    ]
    notes = [
        "n is the first column and r the second. The class is the head's relation.",
        "AnyBURL samples large bodies, so a large n is the size of a sample.",
        NO_PRIOR,
    ]
    return Reading.of(records, faults, notes=notes)


AMIE = Printed(name="AMIE output", tool="AMIE", sign=AMIE_HEADER, once=" => ", read=_read_amie, advice=AMIE_ADVICE)
AMIE_TABLE = Tabular(
    name="AMIE output",
    tool="AMIE",
    columns=("Head Coverage", "Body size"),
    fits=lambda cells: cells.has("Rule", "Head Coverage"),
    read=_read_amie_table,
    advice=AMIE_ADVICE,
)
ANYBURL = Printed(
    name="AnyBURL rules",
    tool="AnyBURL",
    sign=r"^\d+\s+\d+\s+[\d.,eE-]+\s+[^(\n]+\(.*\) <=",
    once=r"\) <=",
    read=_read_anyburl,
)
