"""The syntax that BIF and Hugin files share: `header { statement; statement; }`, with quotes and comments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cpest.common.errors import InputError, quoted

STRING = r'"(?:[^"\\]|\\.)*"'


class Piece(NamedTuple):
    place: str
    text: str


def blocks(text: str, comment: str) -> Iterator[tuple[Piece, list[Piece]]]:
    """Each top-level block's header, and its statements."""

    def blank(match: re.Match[str]) -> str:
        return match[0] if match[0].startswith('"') else " " + "\n" * match[0].count("\n")

    text = re.sub(f"{STRING}|{comment}", blank, text, flags=re.DOTALL)
    depth, start, line = 0, 0, 1
    header, statements = Piece("", ""), list[Piece]()

    def take(end: int) -> Piece:
        nonlocal start, line
        raw, start = text[start:end], end + 1
        first = line + raw.count("\n", 0, len(raw) - len(raw.lstrip()))
        line += raw.count("\n")
        return Piece(f"Line {first}", raw.strip())

    for mark in re.finditer(rf"{STRING}|[{{}};]", text, re.DOTALL):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if mark[0] == "{" and depth == 1:
            header, statements = take(mark.start()), []
        elif mark[0] == ";" and depth == 1:
            statements.append(take(mark.start()))
        elif mark[0] == "}" and depth == 0:
            yield header, [each for each in [*statements, take(mark.start())] if each.text]
        elif depth < 0 or (mark[0] == ";" and depth == 0):
            stray = take(mark.start())
            if stray.text or depth < 0:
                raise InputError(f"{stray.place}: {quoted(stray.text + mark[0])} stands outside any block.")
    rest = header if depth else take(len(text))
    if depth or rest.text:
        raise InputError(f"{rest.place}: {quoted(rest.text)} is never closed; the file may be cut short.")


def unquoted(word: str) -> str:
    word = word.strip()
    return re.sub(r'\\(["\\])', r"\1", word[1:-1]) if re.fullmatch(STRING, word, re.DOTALL) else word


def words(text: str) -> list[str]:
    """Names set apart by spaces or commas."""
    return [unquoted(word) for word in re.findall(rf"{STRING}|[^\s,]+", text)]


def readings(text: str) -> list[list[str]]:
    """A list of names, split at its commas alone and then at spaces too: `a b` may be one name or two."""
    return [[unquoted(item) for item in re.findall(rf"(?:{STRING}|[^,])+", text) if item.strip()], words(text)]
