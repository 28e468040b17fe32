"""Networks that need no file."""

from collections.abc import Mapping, Sequence

import numpy as np

from cpest.networks.model import Network


def _yes_or_no(variables: Mapping[str, tuple[Sequence[str], Sequence[float]]]) -> Network:
    """Build a network from each variable's parents and its chance of "yes" in each row, the last parent fastest."""
    parents, tables = {}, {}
    for name, (own_parents, chances) in variables.items():
        parents[name] = own_parents
        rows = np.array([[chance, 1 - chance] for chance in chances])
        tables[name] = rows.reshape((2,) * (len(own_parents) + 1))
    return Network(dict.fromkeys(variables, ("yes", "no")), parents, tables)


def asia() -> Network:
    """Return the chest clinic of Lauritzen and Spiegelhalter (1988).

    Returns
    -------
    Network
        Eight variables with the states "yes" and "no", and their tables.

    Examples
    --------
    >>> asia().parents["dysp"]
    ['bronc', 'either']
    """
    return _yes_or_no(
        {
            "asia": ([], [0.01]),
            "smoke": ([], [0.5]),
            "tub": (["asia"], [0.05, 0.01]),
            "lung": (["smoke"], [0.1, 0.01]),
            "bronc": (["smoke"], [0.6, 0.3]),
            "either": (["lung", "tub"], [1, 1, 1, 0]),
            "xray": (["either"], [0.98, 0.05]),
            "dysp": (["bronc", "either"], [0.9, 0.8, 0.7, 0.1]),
        }
    )


def naive_bayes() -> Network:
    """Return an invented spam filter, in which some words are rare enough to be missed by a small sample.

    Returns
    -------
    Network
        `spam` and five words, with the states "yes" and "no", and their tables.

    Examples
    --------
    >>> naive_bayes().children["spam"]
    ['winner', 'free', 'meeting', 'invoice', 'link']
    """
    words = {
        "winner": [0.4, 0.01],
        "free": [0.6, 0.1],
        "meeting": [0.02, 0.4],
        "invoice": [0.05, 0.1],
        "link": [0.9, 0.4],
    }
    return _yes_or_no({"spam": ([], [0.3])} | {word: (["spam"], chances) for word, chances in words.items()})
