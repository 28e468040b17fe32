"""Text whose cells are set apart by commas, semicolons, tabs, bars or spaces."""

import csv
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from cpest.tables.body import END_MARK, LINE, read_body, unclosed_quote
from cpest.tables.grid import Grid, Record, read_grid
from cpest.tables.header import HEAD, commonest, filled, find_header, key, matches
from cpest.tables.options import TableOptions

DELIMITERS = "\t;,| "
SNIFFED = 200_000  # Characters.
SNIFFED_LINES = 5 * HEAD
DECLARED_DELIMITER = re.compile(r'"?sep=([\t;,| ])"?[\r\n]', re.IGNORECASE)  # Excel's first line.
BORDER = re.compile(r"(?=.*[-=:][-=]{2})[-|+:=\s]+")  # The lines that Markdown and Spark draw in a table.
QUOTED_CELL = r'"(?:[^"]++|"")*+"'


@dataclass(frozen=True)
class Dialect:
    """How a text divides into cells."""

    delimiter: str
    rows: list[list[str]]  # The first rows.
    start: int  # The index among them at which the table starts.

    @property
    def header(self) -> list[str]:
        return self.rows[self.start] if self.rows else []

    @property
    def body(self) -> list[list[str]]:
        return [row for row in self.rows[self.start + 1 :] if filled(row)]

    @property
    def has_row_names(self) -> bool:
        """Whether each row starts with a name that has no header above it, as R writes and Jupyter shows them."""
        body = self.body
        if not body or not any(row[-1] for row in body):
            return False
        if any(len(row) != len(self.header) + 1 for row in body[: HEAD // 2]):
            return False
        names = [row[0] for row in body]
        if len(set(names)) < len(names):
            return False
        if self.delimiter == " " and len(self.header) > 1:
            return True
        if self.header[0] == "rules":
            return all(name.isdecimal() for name in names)
        first = 0 if names[0] == "0" else 1
        return names == [str(number) for number in range(first, first + len(names))]


def sniff(text: str, expected: Collection[str] = ()) -> Dialect:
    r"""Find the delimiter that makes the most regular table of the first rows.

    `expected` are column names that the caller hopes for; a delimiter that yields them wins.

    >>> layout = sniff("My plants\ndepth;soil\n1,5;sand\n2,5;clay")
    >>> layout.delimiter, layout.header
    (';', ['depth', 'soil'])
    """
    keys = {key(name) for name in expected}
    sample = "".join(islice(_lines(text[:SNIFFED]), SNIFFED_LINES))
    declared = DECLARED_DELIMITER.match(sample)
    layouts = []
    for delimiter in declared[1] if declared else DELIMITERS:
        reader = csv.reader(_lines(_plain(sample, delimiter)), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = list(islice(reader, HEAD))
        except csv.Error:
            continue
        if len(text) > len(sample) and 1 < len(rows) < HEAD:
            rows.pop()  # The sample ends within it.
        layout = Dialect(delimiter, rows, find_header(rows, keys))
        if delimiter != " " or declared or _is_space_separated(layout, keys):
            layouts.append(layout)
    return max(layouts, key=lambda layout: _score(layout, keys), default=Dialect(",", [], 0))


def read_delimited(text: str, layout: Dialect, options: TableOptions, keys: Collection[str]) -> Grid:
    """Read all of a text whose layout is known."""
    text = _plain(text, layout.delimiter)
    body = partial(read_body, text, layout.delimiter)
    grid = read_grid(_records(text, layout.delimiter), layout.start, options, keys, body, layout.has_row_names)
    grid.delimiter = layout.delimiter
    if layout.delimiter == " " and matches(layout.header, keys) < 2:
        grid.notes.append("The columns were taken to be separated by spaces.")
    return grid


def _records(text: str, delimiter: str) -> Iterator[Record]:
    """Parse the first rows one by one, each with the number of the line on which it starts."""
    reader = csv.reader(chain(_lines(text), [END_MARK]), delimiter=delimiter, skipinitialspace=True)
    number = 1
    try:
        for row in reader:
            if row == [END_MARK]:
                return
            if row and row[-1].endswith(END_MARK):
                raise unclosed_quote(number)
            yield number, row
            number = reader.line_num + 1
    except csv.Error:
        raise unclosed_quote(number) from None


def _lines(text: str) -> Iterator[str]:
    """The text's lines with their line ends, which a quoted cell may hold."""
    return (line[0] for line in re.finditer(LINE, text))


def _plain(text: str, delimiter: str) -> str:
    """The text as standard CSV with the same lines: without borders, padding, or spaces before an opening quote."""
    if delimiter == " ":
        text = "\n".join(line.strip() for line in _lines(text.replace("\xa0", " ")))
        return re.sub(rf"((?<![^ \n]){QUOTED_CELL})|(?<= ) +", r"\1", text) if "  " in text else text
    if delimiter == "|":
        text = "".join("\n" if BORDER.fullmatch(line) else line for line in _lines(text))
    if '"' in text and re.search(rf'[{delimiter}\r\n] +"', text):
        return re.sub(rf"(?<![^{delimiter}\r\n]) *({QUOTED_CELL})", r"\1", text)
    return text


def _regularity(layout: Dialect, rows: list[list[str]]) -> float:
    """The share of these rows that are as wide as the header."""
    widths = [len(layout.header)]
    if layout.has_row_names:
        widths.append(len(layout.header) + 1)
    return sum(len(row) in widths for row in rows) / max(len(rows), 1)


def _is_space_separated(layout: Dialect, keys: Collection[str]) -> bool:
    """Any prose has spaces, so they separate cells only under expected names, or in a very regular table."""
    header = layout.header
    if len(header) < 2:
        return False
    if matches(header, keys) == filled(header) >= 2:
        return True
    if key("".join(header)) in keys:
        return False  # The name of one column, with a space in it.
    if any(re.search(r"[,=<>]", cell) or not re.search(r"\w", cell) for cell in header):
        return False
    rows = [row for row in layout.rows if filled(row)]
    delimited_otherwise = sum(any(map(_holds_delimiter, row)) for row in rows)
    return delimited_otherwise < len(rows) / 2 and _regularity(layout, layout.body) >= 0.9


def _holds_delimiter(cell: str) -> bool:
    """Whether a cell has a delimiter in it. A decimal comma is none."""
    return re.search(r"[\t;,|]", cell) is not None and not re.fullmatch(r"[+-]?[\d.]+,\d+", cell)


def _score(layout: Dialect, keys: Collection[str]) -> tuple[int, bool, float, bool]:
    """Rank a layout: by expected names, by having several columns, and by regularity. One column means commas."""
    hits = matches(layout.header, keys)
    rows = [row for row in layout.rows if filled(row)]
    several_columns = commonest([len(row) for row in rows]) > 1
    fallback = layout.delimiter == "," and not several_columns
    return hits if hits > 1 else 0, several_columns, _regularity(layout, rows), fallback
