"""Recognising a network file by its content. A new format is a module with NAME, SIGN and read, listed in FORMATS."""

import re
from dataclasses import replace

from cpest.common.errors import InputError, quoted
from cpest.networks.model import Network
from cpest.networks.readers import bif, hugin, markup, netica
from cpest.tables.source import Source, load_source

FORMATS = [markup, netica, hugin, bif]  # The one whose sign comes first in the text wins, and on a tie the earlier.
# Formats that are recognised only to say how to convert them.
OTHER_FORMATS = {
    r"\A\s*(BAYES|MARKOV)\s+\d": "a UAI file. In pyAgrum, loadBN('net.uai') and saveBN(bn, 'net.bif') convert it",
    r"^[ \t]*belief network\b": "a .dsc file. In R's bnlearn, write.bif('net.bif', read.dsc('net.dsc')) converts it",
    r"\A\s*net\s+\w+\s*\{": "an old GeNIe .dsl file. Open it in GeNIe, and save it as .xdsl",
}
NOT_TEXT = (
    "The file cannot be read as text. If it is Netica's binary .neta or Hugin's .hkb, save it there as .dne or .net. "
    "If it is text in an encoding other than Unicode or Windows-1252, name that encoding."
)


def read_network(path: Source, *, encoding: str | None = None) -> Network:
    """Read a discrete network with its tables.

    Parameters
    ----------
    path : path, open file, bytes or text
        BIF, XMLBIF, Hugin .net, GeNIe .xdsl or Netica .dne, gzipped or not. The content tells which.
    encoding : str, optional
        The file's encoding, if it is not UTF-8, UTF-16, UTF-32 or Windows-1252.

    Returns
    -------
    Network
        Its `notes` say how the file was read.

    Examples
    --------
    >>> net = read_network('''
    ...     variable rain { type discrete [2] { yes, no }; }
    ...     probability (rain) { table 0.2, 0.8; }''')
    >>> net.states["rain"], net.tables["rain"].tolist()
    (('yes', 'no'), [0.2, 0.8])
    """
    source = load_source(path, encoding)
    try:
        text = "\n".join(source.lines)
    except InputError as error:
        if encoding is None and (error.remedy == "encoding" or b"\0" in source.content):
            raise InputError(NOT_TEXT, "encoding") from None
        raise
    for sign, advice in OTHER_FORMATS.items():
        if re.search(sign, text[:1000], re.MULTILINE):
            raise InputError(f"This is not a format that cpest reads, but {advice}.")

    starts = {reader: sign.start() for reader in FORMATS if (sign := reader.SIGN.search(text))}
    if not starts:
        formats = ", ".join(reader.NAME for reader in reversed(FORMATS))
        first_line = text.strip().partition("\n")[0]
        raise InputError(f"This is not a network in any of the formats {formats}: it starts with {quoted(first_line)}.")
    net: Network = min(starts, key=starts.__getitem__).read(text)
    return replace(net, notes=[*source.notes, *net.notes])
