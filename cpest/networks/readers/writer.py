"""Writing a network as BIF."""

import itertools
import os
from pathlib import Path

from cpest.common.errors import InputError, quoted
from cpest.networks.model import Network
from cpest.networks.readers.spellings import PLAIN_STATE, PLAIN_VARIABLE, names_comment, plain_spellings


def write_network(net: Network, path: str | os.PathLike[str]) -> None:
    """Write a network with its tables as a BIF file, at full precision.

    Other tools accept only plain names in BIF, so a name such as "≤ 2.5" is written as `le_2.5`. A comment keeps the
    true name, and `read_network` restores it.

    Parameters
    ----------
    net : Network
        A network with tables, such as `fit` returns.
    path : str or path
        The file to write. An existing one is replaced.

    Returns
    -------
    None

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from cpest import networks
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_network(networks.asia(), pathlib.Path(folder, "asia.bif"))
    ...     len(networks.read_network(pathlib.Path(folder, "asia.bif")).tables)
    8
    """
    text = bif_text(net)
    try:
        Path(path).write_text(text, "ascii", newline="\n")
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"Cannot write {quoted(path, 200)}: {getattr(error, 'strerror', error)}.") from None


def bif_text(net: Network) -> str:
    """The text that `write_network` writes."""
    if not isinstance(net, Network):
        raise InputError(f"Expected a network, not {quoted(net)}.")
    if not net.tables:
        raise InputError("This network is only a graph. Fit its tables to data before you write it.")
    names = plain_spellings(net.states, "v", PLAIN_VARIABLE)
    states = {name: plain_spellings(net.states[name], "s", PLAIN_STATE) for name in net.states}

    parts = ["network cpest {\n}\n"]
    for name, spelling in names.items():
        declaration = f"type discrete [ {len(states[name])} ] {{ {', '.join(states[name].values())} }};"
        parts.append(names_comment(name, spelling, states[name], net.bins.get(name, ())))
        parts.append(f"variable {spelling} {{\n  {declaration}\n}}\n")
    parts += [_probability_block(net, name, names, states) for name in names]
    return "".join(parts)


def _probability_block(net: Network, name: str, names: dict[str, str], states: dict[str, dict[str, str]]) -> str:
    """A variable's table, with a labelled row for each state of its parents."""
    parents = net.family(name)[:-1]
    rows = [", ".join(map(repr, row)) for row in net.tables[name].reshape(-1, len(states[name])).tolist()]
    if not parents:
        return f"probability ( {names[name]} ) {{\n  table {rows[0]};\n}}\n"
    labels = itertools.product(*(states[parent].values() for parent in parents))
    body = "".join(f"  ({', '.join(label)}) {row};\n" for label, row in zip(labels, rows, strict=True))
    return f"probability ( {names[name]} | {', '.join(names[parent] for parent in parents)} ) {{\n{body}}}\n"
