"""Finding the header among the first rows of a table, and matching its names."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

HEAD = 100  # How many rows are searched.
YEARS = range(1800, 2200)
NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,]*(e[+-]?\d+)?%?", re.IGNORECASE)
IGNORED_IN_NAMES = re.compile(r"[\s_.\-\u200b]+|\(%\)|\[%\]|%")
MISSING_MARKS = ["", "?"]  # Missing in any column.
MISSING_NUMBER_MARKS = [*MISSING_MARKS, "na", "n/a", "nan", "none", "null", "#n/a", "<na>", "-", "–", "—"]

Row = Sequence[str]


def key(name: str) -> str:
    """A column's name without its letter case and spacing."""
    return IGNORED_IN_NAMES.sub("", name).casefold()


def matches(row: Row, keys: Collection[str]) -> int:
    """How many of these keys are among the row's cells."""
    if not keys:
        return 0
    return len({key(cell) for cell in row if len(cell) < 200}.intersection(keys))


def filled(row: Row) -> int:
    """How many of the row's cells are not empty."""
    return sum(1 for cell in row if cell.strip())


def commonest(sizes: Sequence[int]) -> int:
    """The commonest size; of equally common ones, the largest."""
    counts = Counter(sizes)
    return max(counts, key=lambda size: (counts[size], size), default=0)


def find_header(rows: Sequence[Row], keys: Collection[str] = ()) -> int:
    """The index of the row at which the table starts.

    That is the first row that is about as full as the others. A row with more of the names that the caller expects
    (`keys`) wins over it, unless that row could be one of the data.
    """
    rows = rows[:HEAD]
    start = _first_full_row(rows)
    hits = [matches(row, keys) for row in rows]
    if max(hits, default=0) < 2:
        return start
    best = hits.index(max(hits))
    if best <= start or _stands_over_numbers(rows[best], rows[best + 1 :]):
        return best
    if hits[start] == 0 and not _could_be_data(rows[best], rows[start:]):
        return best
    return start


def share_like_data(row: Row, below: Sequence[Row]) -> float:
    """The share of a first row's cells that fit the columns below: numbers over numbers, and words that recur.

    It is 0 for a row that is plainly a header, because it has a word over numbers or numbers its columns.
    """
    if not filled(row) or _counts_upward(row):
        return 0.0
    fitting = 0
    for place, cell in enumerate(row):
        column = _column(below, place)
        if cell.strip() in column or (_is_number(cell) and _all_numbers(column)):
            fitting += 1
        elif cell.strip().lower() not in MISSING_NUMBER_MARKS and _all_numbers(column):
            return 0.0
    return fitting / filled(row)


def _first_full_row(rows: Sequence[Row]) -> int:
    sizes = [filled(row) for row in rows]
    wide = [size for size in sizes if size > 1]
    width = 1 if sizes.count(1) > 3 * len(wide) else commonest(wide)
    for place, size in enumerate(sizes):
        if size >= width > 0:
            return place
        if size >= max(width - 1, 2) and not _is_title(rows[place], rows[place + 1 :]):
            return place
    return 0


def _is_title(row: Row, below: Sequence[Row]) -> bool:
    """A row one cell short is a header over an index column, unless a full row of names follows it."""
    following = next((other for other in below if filled(other)), [])
    return bool(row[0].strip()) and not any(map(_is_number, following))


def _is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell.strip()) is not None


def _column(rows: Sequence[Row], place: int) -> list[str]:
    """The cells of a column that are not empty."""
    return [row[place].strip() for row in rows if place < len(row) and row[place].strip()]


def _all_numbers(column: list[str]) -> bool:
    """Whether a column holds numbers, allowing for missing values and a stray word in ten."""
    present = [cell for cell in column if cell.lower() not in MISSING_NUMBER_MARKS]
    return sum(map(_is_number, present)) >= 0.9 * len(present) > 0


def _stands_over_numbers(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row has no numbers, and a word above a column of them."""
    if any(map(_is_number, row)):
        return False
    words = [place for place, cell in enumerate(row) if cell.strip().lower() not in MISSING_NUMBER_MARKS]
    return any(_all_numbers(_column(below, place)) for place in words)


def _could_be_data(row: Row, rows: Sequence[Row]) -> bool:
    """Whether the row holds a number, or a value that a different row has in the same column."""
    others = [other for other in rows if other != row]
    return any(_is_number(cell) or cell.strip() in _column(others, place) for place, cell in enumerate(row))


def _counts_upward(row: Row) -> bool:
    """Whether the row numbers its columns, as in 0, 1, 2, or is mostly ascending years."""
    numbers = [int(cell) for cell in map(str.strip, row) if cell.isdecimal() and len(cell) < 10]
    if len(numbers) < 2:
        return False
    if all(number in YEARS for number in numbers) and len(numbers) >= filled(row) / 2:
        return numbers == sorted(set(numbers))
    return numbers == list(range(numbers[0], numbers[0] + filled(row)))
