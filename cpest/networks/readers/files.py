"""Recognising a network file by its content. A new format is a module with SIGN and read, listed in FORMATS."""

from dataclasses import replace

from cpest.common.errors import InputError, quoted
from cpest.networks.model import Network
from cpest.networks.readers import bif, hugin, markup
from cpest.tables.source import Source, decode, lines_of, load

FORMATS = [markup, hugin, bif]


def read_network(path: Source) -> Network:
    """Read a BIF, XMLBIF, Hugin .net or GeNIe .xdsl network from a path, an open file or bytes."""
    text, notes = decode(load(path))
    text = "\n".join(lines_of(text))
    found = [(sign.start(), place) for place, each in enumerate(FORMATS) if (sign := each.SIGN.search(text))]
    if not found:
        start = quoted(text.strip().partition("\n")[0])
        raise InputError(f"This is not a BIF, XMLBIF, Hugin .net or GeNIe .xdsl network: it starts with {start}.")
    net = FORMATS[min(found)[1]].read(text).network()
    return replace(net, notes=[*notes, *net.notes])
