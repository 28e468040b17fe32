"""From a path, a file or bytes to text."""

import codecs
import os
import re
from pathlib import Path
from typing import IO, Any

from cpest.common import limits
from cpest.common.errors import InputError, quoted

Source = str | os.PathLike[str] | bytes | IO[Any]
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
CONTROL = {*map(chr, range(32))} - set("\t\n\r\f\x1a\x1b")


def load(source: Source) -> bytes:
    if isinstance(source, str | os.PathLike):
        try:
            limits.check_bytes(Path(source).stat().st_size)
            with Path(source).open("rb") as file:
                return load(file)
        except InputError:
            raise
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot open {quoted(source, 200)}: {getattr(error, 'strerror', error)}.") from None
    content = source.read(limits.FILE_BYTES + 1) if hasattr(source, "read") else source
    if isinstance(content, str):
        content = content.encode(errors="replace")
    if not isinstance(content, bytes):
        raise InputError(f"Expected a path, an open file or bytes, not {quoted(type(source).__name__)}.")
    limits.check_bytes(len(content))
    return content


def decode(content: bytes) -> tuple[str, list[str]]:
    """The text, and a note if its encoding had to be inferred."""
    encoding = next((name for mark, name in MARKS.items() if content.startswith(mark)), None)
    head = content[:2000]
    for name, zeros, others in (("utf-16-le", head[1::2], head[::2]), ("utf-16-be", head[::2], head[1::2])):
        if not encoding and zeros.count(0) > len(zeros) / 2 and others.count(0) < len(others) / 10:
            encoding = name
    notes = []
    try:
        text = content.decode(encoding or "utf-8-sig")
    except UnicodeDecodeError as error:
        if encoding or content.startswith(codecs.BOM_UTF8):
            raise InputError(f"The file is cut short or damaged: byte {error.start:,} is not valid text.") from None
        text = content.decode("cp1252", errors="replace")
        notes.append("The file is not UTF-8, so it was read as Windows-1252.")
    if "\0" in text or sum(each in CONTROL for each in text[:2000]) > len(text[:2000]) / 100:
        raise InputError("The file is binary, not text or a workbook. Save it as CSV or xlsx.")
    text = _unwrapped(text.lstrip("\ufeff").rstrip("\x1a"))
    if not text or text.isspace():
        raise InputError("The file is empty.")
    return text, notes


def _unwrapped(text: str) -> str:
    """Without a terminal's colour codes, or a Markdown fence around it. Every line keeps its number."""
    if "\x1b[" in text:
        text = re.sub(r"\x1b\[[0-9;]*m", "", text)
    if fence := re.match(r"(\s*)```\w*", text):
        text = fence[1] + text[fence.end() :].rstrip().removesuffix("```")
    return text


def lines_of(text: str) -> list[str]:
    """Text that was copied from a web page has no-break spaces for its spaces."""
    return text.replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n").split("\n")
