"""Finding the header among the first rows of a table, and matching its names."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from cpest.tables.dates import read_moment

HEAD = 100  # How many rows are searched.
YEARS = range(1800, 2200)
CURRENCY = (
    r"(?:[A-Z]{1,3} ?)?[$€£¥￥₹₩₽₺₪₫₱₦₴฿]|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|RMB|INR|SEK|NOK|DKK|PLN|CZK|HUF"
    r"|BRL|MXN|ZAR|SGD|HKD|KRW|RUB|TRY|AED|[Ee]uros?|[Kk]r\.?|Fr\.|Rs\.?|zł|Kč|円|元"
    r"|PHP|IDR|THB|NGN|Rp\.?|Ft|lei|руб\.?"
)
NUMBER = re.compile(rf"[-+−]?(?:{CURRENCY})?\s?-?[.,]?\d(?:[\d.,]|[\s'’]\d{{3}})*([eE][+-]?\d+)?\s?(?:%|{CURRENCY})?")
IGNORED_IN_NAMES = re.compile(r"[\s_.\-\u200b]+|\(%\)|\[%\]|%")
MISSING_MARKS = ["", "?"]  # Missing in any column.
ERROR_CELLS = ["#VALUE!", "#DIV/0!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#N/A", "#SPILL!", "#CALC!"]
BLANK_SIGNS = ["-", "--", "–", "—", ".", "..", "...", "…", ":"]  # As SAS, Stata and statistical offices write them.
MISSING_NUMBER_MARKS = [*MISSING_MARKS, *BLANK_SIGNS, "na", "n/a", "nan", "nat", "none", "null", "#n/a", "<na>"]
LIKELY_MISSING = {"na", "n/a", "nan", "null", "<na>", "n.a.", "n.d.", "n/d"}
ANSWER_KINDS = ("Response", "Open-Ended Response")  # SurveyMonkey puts these under its questions.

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
        if column[:1] == [cell.strip()] and not is_value(cell) and holds_values(column[1:]):
            column = column[1:]  # A row of labels may repeat the name above it.
        if cell.strip() in column or (is_value(cell) and holds_values(column)):
            fitting += 1
        elif not is_blank(cell) and holds_values(column):
            return 0.0
    return fitting / filled(row)


def joined_header(upper: Row, lower: Row, below: Sequence[Row]) -> list[str] | None:
    """The names in a header of two rows, or None if these rows are not one.

    A cell of the upper row spans the empty ones to its right. A column has its lower name, or failing that its upper
    one, and both where the lower is not its alone.
    """
    if not filled(upper[1:]):  # A title, or a blank line.
        return None
    width = max(len(upper), len(lower))
    upper, lower = ([cell.strip() for cell in row] + [""] * (width - len(row)) for row in (upper, lower))
    is_survey = any(cell in ANSWER_KINDS for cell in lower)
    lower = ["" if cell in ANSWER_KINDS else cell for cell in lower]
    spans = list(upper)
    for place in range(1, width):
        spans[place] = upper[place] or spans[place - 1]
    spanning = any(spans[place] == spans[place - 1] != "" for place in range(1, width) if lower[place])
    columns = [_column(below, place) for place in range(width)]
    is_named = all(top or bottom or not column for top, bottom, column in zip(upper, lower, columns, strict=True))
    over_values = [name for name, column in zip(lower, columns, strict=True) if holds_values(column)]
    is_example = bool(upper[0] and lower[0] and over_values) and not any(over_values)  # Its numbers are missing.
    if is_example or not is_named:
        return None
    if not is_survey and not (spanning and _are_names(lower, columns) and _are_names(upper, columns)):
        return None
    counts = Counter(lower)
    return [
        f"{span} {name}".strip() if name and span != name and (counts[name] > 1 or is_value(name)) else name or top
        for top, span, name in zip(upper, spans, lower, strict=True)
    ]


def _are_names(row: Row, columns: Sequence[list[str]]) -> bool:
    """Whether no cell of the row fits the column below it, and some plainly do not."""
    cells = [(cell, column) for cell, column in zip(row, columns, strict=True) if not is_blank(cell)]
    for cell, column in cells:
        is_ticked = set(column) == {cell}  # A survey's box holds its own name where it is ticked.
        if (cell in column and not is_ticked) or (
            is_value(cell) and (not _is_year(cell) or any(map(_is_year, column)))
        ):
            return False
    return any(holds_values(column) or len(set(column)) < len(column) / 2 for _, column in cells)


def _is_year(cell: str) -> bool:
    return len(cell) == 4 and cell.isdecimal() and int(cell) in YEARS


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
    return bool(row[0].strip()) and not any(map(is_value, following))


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number, an amount or a date."""
    cell = cell.strip()
    return NUMBER.fullmatch(cell) is not None or (len(cell) < 40 and bool(read_moment(cell).scale))


def is_blank(cell: str) -> bool:
    """Whether a cell would be missing among numbers."""
    cell = cell.strip()
    return cell.lower() in MISSING_NUMBER_MARKS or cell.lower() in LIKELY_MISSING or cell in ERROR_CELLS


def _column(rows: Sequence[Row], place: int) -> list[str]:
    """The cells of a column that are not empty."""
    return [row[place].strip() for row in rows if place < len(row) and row[place].strip()]


def holds_values(column: list[str]) -> bool:
    """Whether a column holds numbers or dates, allowing for missing values and a stray word in ten."""
    present = [cell for cell in column if not is_blank(cell)]
    return sum(map(is_value, present)) >= 0.9 * len(present) > 0


def _stands_over_numbers(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row has no numbers, and a word above a column of them."""
    if any(map(is_value, row)):
        return False
    words = [place for place, cell in enumerate(row) if not is_blank(cell)]
    return any(holds_values(_column(below, place)) for place in words)


def _could_be_data(row: Row, rows: Sequence[Row]) -> bool:
    """Whether the row holds a number, or a value that a different row has in the same column."""
    others = [other for other in rows if other != row]
    return any(is_value(cell) or cell.strip() in _column(others, place) for place, cell in enumerate(row))


def _counts_upward(row: Row) -> bool:
    """Whether the row numbers its columns, as in 0, 1, 2, or is mostly ascending years."""
    numbers = [int(cell) for cell in map(str.strip, row) if cell.isdecimal() and len(cell) < 10]
    if len(numbers) < 2:
        return False
    if all(number in YEARS for number in numbers) and len(numbers) >= filled(row) / 2:
        return numbers == sorted(set(numbers))
    return numbers == list(range(numbers[0], numbers[0] + filled(row)))
