"""From a path, an open file, bytes or pasted text to a source that is loaded and decoded once."""

import gzip
import io
import math
import os
import re
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Literal, TypeAlias

import charset_normalizer
import narwhals.stable.v2 as nw
import pyarrow as pa
from narwhals.stable.v2.typing import IntoFrame

from cpest.common import limits
from cpest.common.errors import InputError, quoted

Kind = Literal["text", "workbook", "parquet"]

USUAL_ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_32"]  # The last two are tried only after a byte-order mark.
WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]  # For bytes that start with a zero among them.
GZIP_SIGNATURE = b"\x1f\x8b"
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
PARQUET_SIGNATURE = b"PAR1\x15"
# Formats that are recognised only to say how to convert them.
OTHER_FORMATS = {
    (b"$FL2", b"$FL3"): "an SPSS data file. In SPSS, choose File > Export > CSV Data",
    (b"<stata_dta>",): "a Stata data file. In Stata, use 'export delimited'",
    (b"RDX2\n", b"RDX3\n", b"X\n\0\0"): "an R data file. In R, use write.csv()",
    (b"%PDF-",): "a PDF document. Copy the text out of it",
}
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0e-\x19\x1c-\x1f]")


@dataclass(frozen=True, eq=False, repr=False)
class LoadedSource:
    """A file's bytes, and the text that they hold.

    Attributes
    ----------
    name : str
        The file's name, or "" if it has none.
    content : bytes
        The bytes, unpacked if they were gzipped.
    encoding : str or None
        The encoding that the user named. None means that it is detected.
    """

    name: str
    content: bytes
    encoding: str | None = None

    @property
    def kind(self) -> Kind:
        """What the first bytes say that the file is."""
        if self.content.startswith(WORKBOOK_SIGNATURES):
            return "workbook"
        if self.content.startswith(PARQUET_SIGNATURE):
            return "parquet"
        return "text"

    @property
    def is_text(self) -> bool:
        return self.kind == "text"

    @cached_property
    def text(self) -> str:
        """The text, without a byte-order mark, terminal colours or a Markdown fence. Lines keep their numbers."""
        text, _ = self._decoded
        start = text[:2000]
        if "\0" in text or len(CONTROL_CHARACTER.findall(start)) > len(start) / 100:
            raise InputError("The file is binary, or text with stray control bytes. Save it as CSV or xlsx.")
        text = _unwrap(text.lstrip("\ufeff").rstrip("\x1a"))
        if not text or text.isspace():
            raise InputError("The file is empty.")
        return text

    @property
    def lines(self) -> list[str]:
        """The text's lines. No-break spaces, which come with text copied from a web page, become spaces."""
        return lines_of(self.text)

    @property
    def notes(self) -> tuple[str, ...]:
        """A note if the encoding was a guess that may be wrong."""
        if self.is_text and self.encoding is None and self._decoded[1] == "cp1252":
            return ("The file is not UTF-8, so it was read as Windows-1252. If letters look wrong, name its encoding.",)
        return ()

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        """The raw text, and the encoding that gave it."""
        for signatures, advice in OTHER_FORMATS.items():
            if self.content.startswith(signatures):
                raise InputError(f"This is {advice}, and load the result.")
        if not self.is_text:
            raise InputError(f"The file is binary ({self.kind}), and text is needed here.")
        if self.encoding is not None:
            return _decode_as(self.content, self.encoding), self.encoding
        encodings = WIDE_ENCODINGS if 0 in self.content[:4] else USUAL_ENCODINGS
        matches = charset_normalizer.from_bytes(self.content, cp_isolation=encodings, threshold=math.inf)
        # Not `best()`, which takes UTF-8 with bins such as "≤ 1", cpest's own exports among it, for Windows-1252.
        match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
        if match is None:
            raise InputError(
                "The file is binary, cut short, or text in an encoding other than UTF-8, UTF-16 or Windows-1252. "
                "If it is text, name its encoding.",
                "encoding",
            )
        return str(match), match.encoding


Source: TypeAlias = str | os.PathLike[str] | bytes | IO[Any] | LoadedSource | IntoFrame


def load_source(source: Source, encoding: str | None = None) -> LoadedSource:
    r"""Load a source's bytes, unpacking them if they are gzipped.

    Parameters
    ----------
    source : path, open file, bytes, str, LoadedSource, or a data frame that Narwhals knows
        A `str` with a line break is the text itself, and any other is a path. A LoadedSource stays as it is.
        A data frame becomes a Parquet file, which keeps its columns' types.
    encoding : str, optional
        Any encoding that Python knows. By default UTF-8, UTF-16, UTF-32 and Windows-1252 are told apart.

    Returns
    -------
    LoadedSource

    Examples
    --------
    >>> load_source("r,n\n18,20").lines
    ['r,n', '18,20']
    >>> load_source("风".encode("gbk"), encoding="gbk").text
    '风'
    """
    if isinstance(source, LoadedSource):
        return source
    frame = nw.from_native(source, pass_through=True)
    if isinstance(frame, nw.DataFrame | nw.LazyFrame):
        return LoadedSource("", _as_parquet(frame))

    content: object = source
    name = getattr(source, "name", "")
    if isinstance(source, os.PathLike) or (isinstance(source, str) and not re.search(r"[\r\n]", source)):
        content, name = _read_path(source), Path(source).name
    elif hasattr(source, "read"):
        content = _read_file(source)

    if isinstance(content, str):
        content, encoding = content.encode(errors="replace"), "utf-8"
    if not isinstance(content, bytes):
        raise InputError(
            f"Expected a path, an open file, bytes, text or a data frame, not {quoted(type(source).__name__)}."
        )
    limits.check_bytes(len(content))
    if content.startswith(GZIP_SIGNATURE):
        content = _gunzip(content)
    return LoadedSource(Path(str(name)).name, content, encoding)


def lines_of(text: str) -> list[str]:
    """Split text at any kind of line end, and turn no-break spaces into spaces."""
    return text.replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _as_parquet(frame: nw.DataFrame[Any] | nw.LazyFrame[Any]) -> bytes:
    from pyarrow import parquet

    if isinstance(frame, nw.LazyFrame):
        frame = frame.head(limits.ROWS + 1).collect()
    try:
        parquet.write_table(frame.to_arrow(), file := io.BytesIO(), write_statistics=False)
    except pa.ArrowException as error:
        raise InputError(f"The data frame has a column that cannot be read: {quoted(error, 120)}.") from None
    return file.getvalue()


def _read_path(path: str | os.PathLike[str]) -> bytes:
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            content = file.read(limits.FILE_BYTES + 1) if size <= limits.FILE_BYTES else b""
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot open {quoted(path, 200)}: {getattr(error, 'strerror', error)}.") from None
    limits.check_bytes(size)
    return content


def _read_file(file: Any) -> object:
    try:
        return file.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the open file: {error}. Pass its path instead.") from None


def _gunzip(content: bytes) -> bytes:
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"The gzipped file is damaged or cut short: {error}.") from None
    if len(unpacked) > limits.FILE_BYTES:
        raise InputError(f"Unpacked, the file has more than {limits.FILE_BYTES // 2**20} MB, which is the limit.")
    return unpacked


def _decode_as(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeError as error:
        place = getattr(error, "start", 0)
        message = f"The file is not in the encoding {quoted(encoding)}: byte {place:,} is not valid."
        raise InputError(message, "encoding") from None
    except (LookupError, TypeError, ValueError):
        message = f"There is no encoding {quoted(encoding)}; examples are 'utf-8', 'cp1250' and 'gbk'."
        raise InputError(message, "encoding") from None


def _unwrap(text: str) -> str:
    """Remove a terminal's colour codes, and a Markdown fence around the text."""
    if "\x1b" in text:
        text = re.sub(r"\x1b\[[0-9;]*m", "", text)
    if fence := re.match(r"(\s*)```\w*", text):
        text = fence[1] + text[fence.end() :].rstrip().removesuffix("```")
    return text
