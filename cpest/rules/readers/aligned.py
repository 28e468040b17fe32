"""Tables as pandas and R print them: columns lined up with spaces, which the cells may hold too."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pandas as pd

from cpest.common.errors import counted, quoted
from cpest.tables.cells import Cells
from cpest.tables.faults import Faults
from cpest.tables.header import HEAD, key

INDEX = re.compile(r"\s*\d+:?(?= )")
NOT_A_ROW = re.compile(r"\s*(?:\[\d+ rows x \d+ columns\]|(?:<\w+>\s*)+|[-= ]+|#.*|>.*)?\s*")
LEFT_OUT = re.compile(r"\s*(?:(?:\.{2,3}\s*)+|---|\[ reached .*|# .*\d more rows?.*)\s*")
# One cell of a row that is no longer lined up: a set, a rule between two sets, or a word.
BRACKETS = r"(?:frozenset)?\(.*?\)|\{.*?\}|\[.*?\]"
CELL = re.compile(rf"\{{.*\}} => \{{.*\}}|(?:{BRACKETS})(?=\s|$)|\S+")


@dataclass
class _Block:
    """A header and its rows. A wide table is printed in several blocks, which share an index."""

    header: list[re.Match[str]]
    lines: dict[int, str] = field(default_factory=dict)


def read_aligned(lines: list[str], known: Collection[str]) -> Cells | None:
    """Read a printed table whose header has known names. Return None if there is none."""
    keys = {key(name) for name in known}
    spaced = "|".join(re.escape(name) for name in known if " " in name)
    name_pattern = re.compile(rf"(?:{spaced})(?!\S)|\S+", re.IGNORECASE)
    pairs = enumerate(pairwise(lines[:HEAD]))
    start = next((place for place, (line, below) in pairs if _is_header(line, below, name_pattern, keys)), None)
    if start is None:
        return None

    blocks: list[_Block] = []
    notes = []
    for number, line in enumerate(lines[start:], start + 1):
        line = line.rstrip().removesuffix("\\").rstrip()
        is_further_header = line.startswith(" ") and not INDEX.match(line) and not re.search(r"\d\.\d|[({<]", line)
        if LEFT_OUT.fullmatch(line):
            notes.append(f"The print leaves rules out at row {number}. Save the whole table to read them all.")
        elif NOT_A_ROW.fullmatch(line):
            continue
        elif not blocks or (is_further_header and _has_index(blocks[0])):
            blocks.append(_Block(list(name_pattern.finditer(line))))
        else:
            blocks[-1].lines[number] = line
    if not blocks or not blocks[0].lines:
        return None
    return _join(blocks, notes[:1])


def _is_header(line: str, below: str, name_pattern: re.Pattern[str], keys: Collection[str]) -> bool:
    if re.search(r'[\t,;|"]', line):
        return False
    names = name_pattern.findall(line.rstrip(" \\"))
    hits = sum(key(name) in keys for name in names)
    if hits == len(names) == 1:  # A column of long rules fills the first block alone.
        return line.startswith(" ") and INDEX.match(below) is not None
    is_lined_up = "  " in line or line.startswith(" ")
    return hits >= 2 and (is_lined_up or hits >= 4)


def _has_index(block: _Block) -> bool:
    """Say whether each row starts with a number that has no name above it."""
    if not block.lines or not all(INDEX.match(line) for line in block.lines.values()):
        return False
    first = next(iter(block.lines.values()))
    return len(first) - len(first.lstrip()) < block.header[0].start() or len(CELL.findall(first)) > len(block.header)


def _join(blocks: list[_Block], notes: list[str]) -> Cells:
    faults = Faults()
    table: dict[str, dict[str, str]] = {}
    numbers: dict[str, int] = {}
    for block in blocks:
        names = [name[0] for name in block.header]
        labels = {number: str(number) for number in block.lines}
        lines = dict(block.lines)
        if _has_index(block):
            for number, line in block.lines.items():
                index = line.split()[0]
                lines[number] = line.replace(index, " " * len(index), 1)
                if len(blocks) > 1:
                    labels[number] = index
        cuts = _cuts(block.header, list(lines.values()))
        for number, line in lines.items():
            cells = [line[left:right].strip() for left, right in pairwise(cuts)] if cuts else CELL.findall(line)
            numbers.setdefault(labels[number], number)
            if len(cells) == len(names):
                table.setdefault(labels[number], {}).update(zip(names, cells, strict=True))
            else:
                complaint = f" has {counted(len(cells), 'cell')} where the header has {len(names)}"
                faults.add(numbers[labels[number]], f"{complaint}: {quoted(line.strip())}.")
    if not table:
        faults.raise_or_drop(np.zeros(0, int), skip=False)
    frame = pd.DataFrame(list(table.values()), dtype=str).fillna("").drop(columns="...", errors="ignore")
    return Cells(frame, np.array([numbers[label] for label in table]), notes=notes, faults=faults)


def _cuts(header: list[re.Match[str]], lines: list[str]) -> list[int] | None:
    """Find where to cut the lines into columns. Return None if they are not lined up under the header."""
    width = max(header[-1].end(), *map(len, lines)) + 1

    def filled(place: int) -> list[bool]:
        return [place >= 0 and line[place : place + 1].strip() != "" for line in lines]

    def is_left_aligned(name: re.Match[str]) -> bool:
        return all(filled(name.start())) and not any(filled(name.start() - 1))

    def is_right_aligned(name: re.Match[str]) -> bool:
        return all(filled(name.end() - 1)) and not any(filled(name.end()))

    if not all(is_left_aligned(name) or is_right_aligned(name) for name in header):
        return None
    cuts = [0]
    for name, following in pairwise(header):
        gaps = [place for place in range(name.end(), following.start()) if not any(filled(place))]
        if not gaps:
            return None
        cuts.append(gaps[-1] if is_left_aligned(name) and not is_right_aligned(name) else gaps[0])
    return [*cuts, width]
