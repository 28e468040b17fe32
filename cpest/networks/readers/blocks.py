"""The syntax that BIF, Hugin and Netica files share: `header { statement; statement; }`, with quotes and comments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cpest.common.errors import InputError, quoted

STRING = r'(?<!\\)"(?:[^"\\]|\\.)*+"'
BRACKETED = r"[(\[][^()\[\]]*+[)\]]"  # An interval such as (0,12], whose comma divides nothing.
C_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
PUNCTUATION = re.compile(rf"{STRING}|[{{}};]", re.DOTALL)


class Piece(NamedTuple):
    """A stretch of a file's text, and the line on which it starts."""

    line: int
    text: str

    @property
    def place(self) -> str:
        return f"Line {self.line}"


class Block(NamedTuple):
    """A header, and the text between its braces."""

    header: Piece
    body: Piece


def without_comments(text: str, comment: str) -> Piece:
    """A whole file, with spaces for the comments that match this pattern. Every line keeps its number."""

    def blank(match: re.Match[str]) -> str:
        if match[0].startswith('"'):
            return match[0]
        return " " + "\n" * match[0].count("\n")

    return Piece(1, re.sub(f"{STRING}|{comment}", blank, text, flags=re.DOTALL))


def blocks(piece: Piece, allow_statements: bool = False) -> Iterator[Block]:
    """The outermost blocks. A statement between them is passed over if that is allowed, and is otherwise refused."""
    header = Piece(piece.line, "")
    for part, mark in _split(piece, "{};"):
        if mark == "{":
            header = part
        elif mark == "}":
            yield Block(header, part)
        elif mark == ";" and part.text and not allow_statements:
            raise InputError(f"{part.place}: {quoted(part.text + mark)} stands outside any block.")
        elif mark == "" and part.text:
            raise _never_closed(part)


def statements(body: Piece) -> list[Piece]:
    """The statements of a block. Braces within a statement are part of it."""
    return [part for part, _ in _split(body, ";") if part.text]


def fields(body: Piece) -> dict[str, str]:
    """The statements of the form `name = value`."""
    pairs = [statement.text.partition("=") for statement in statements(body)]
    return {name.strip(): value.strip() for name, _, value in pairs}


def _split(piece: Piece, marks: str) -> Iterator[tuple[Piece, str]]:
    """Cut at those marks that are outside all strings and inner braces. Each part comes with the mark that ends it."""
    text, line, start, depth = piece.text, piece.line, 0, 0
    part = piece
    for match in PUNCTUATION.finditer(text):
        mark = match[0]
        if mark == "}":
            depth -= 1
        if depth < 0 or (depth == 0 and mark in marks):
            raw = text[start : match.start()]
            part = _trimmed(line, raw)
            if depth < 0:
                raise InputError(f"{part.place}: {quoted(part.text + mark)} stands outside any block.")
            yield part, mark
            line, start = line + raw.count("\n"), match.end()
        if mark == "{":
            depth += 1
    if depth:
        raise _never_closed(part)
    yield _trimmed(line, text[start:]), ""


def _trimmed(line: int, text: str) -> Piece:
    indent = len(text) - len(text.lstrip())
    return Piece(line + text.count("\n", 0, indent), text.strip())


def _never_closed(piece: Piece) -> InputError:
    return InputError(f"{piece.place}: {quoted(piece.text)} is never closed; the file may be cut short.")


def unquoted(word: str) -> str:
    """A word without the double quotes around it, if it has them."""
    word = word.strip()
    if re.fullmatch(STRING, word, re.DOTALL):
        return re.sub(r'\\(["\\])', r"\1", word[1:-1])
    return word


def words(text: str) -> list[str]:
    """Names set apart by spaces or commas."""
    return _items(rf"{STRING}|[^\s,]+", text)


def listed_words(text: str) -> list[str]:
    """The names in a list within parentheses, which may be nested."""
    return _items(rf"{STRING}|[^\s,()]+", text)


def readings(text: str) -> list[list[str]]:
    """The ways to split a list of names, for the caller to choose the one of the right length.

    `a b` may be one name or two, and so may `(0,12]`.
    """
    patterns = [rf"(?:{STRING}|[^,])++", rf"{STRING}|[^\s,]+"]
    if "(" in text or "[" in text:
        patterns = [
            rf"(?:{STRING}|{BRACKETED}|[^,])++",
            patterns[0],
            rf"{STRING}|(?:{BRACKETED}|[^\s,])++",
            patterns[1],
        ]
    return [_items(pattern, text) for pattern in patterns]


def _items(pattern: str, text: str) -> list[str]:
    return [unquoted(item) for item in re.findall(pattern, text) if item.strip()]
