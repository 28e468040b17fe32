"""Finding the header among the first rows of a table, and matching its names."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

HEAD = 100  # How many rows are searched.
NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,]*(e[+-]?\d+)?%?", re.IGNORECASE)

Row = Sequence[str]


def key(name: str) -> str:
    """A header without its letter case and spacing."""
    return re.sub(r"[\s_.\-\u200b]+|\(%\)|\[%\]|%", "", name).casefold()


def matches(row: Row, known: Collection[str]) -> int:
    return len({key(cell) for cell in row if len(cell) < 200}.intersection(known))


def filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def usual(sizes: Sequence[int]) -> int:
    """The commonest size; of equally common ones the largest."""
    return max(Counter(sizes).items(), key=lambda each: (each[1], each[0]), default=(0, 0))[0]


def find_header(rows: Sequence[Row], known: Collection[str]) -> int:
    """The row with the most names that the caller knows, or else the first that is about as full as the others."""
    rows = rows[:HEAD]
    hits = [matches(row, known) for row in rows]
    if max(hits, default=0) >= 2:
        return hits.index(max(hits))
    sizes = [filled(row) for row in rows]
    width = usual([size for size in sizes if size > 1])
    if sizes.count(1) > 3 * sum(size > 1 for size in sizes):
        width = 1
    for place, size in enumerate(sizes):
        if size >= width > 0 or (size >= max(width - 1, 2) and not _is_title(rows[place], rows[place + 1 :])):
            return place
    return 0


def _is_title(row: Row, below: Sequence[Row]) -> bool:
    """A row one cell short is a header over an index column, unless a full row of names follows it."""
    following = next((each for each in below if filled(each)), [])
    return bool(row[0].strip()) and not any(NUMBER.fullmatch(cell.strip()) for cell in following)
