"""Names that other tools' BIF parsers accept, and the comments from which cpest restores the true ones."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from cpest.common.errors import InputError, quoted
from cpest.networks.model import Network
from cpest.tables.bins import Interval

COMMENT = "// cpest: "
PLAIN_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")  # bnlearn drops a variable whose name has a dot or a dash.
PLAIN_STATE = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*|-?[0-9]{1,9}")
STARTS_NUMBERS = re.compile(r"(table|default)(?=[0-9eE.-])")  # pgmpy takes this for a row, even inside a name.
KEYWORDS = {"network", "variable", "probability", "property", "type", "discrete", "default", "table"}
SIGNS = {"<=": "le", ">=": "ge", "≤": "le", "≥": "ge", "<": "lt", ">": "gt", "+": "plus", "%": "percent"}


def plain_spellings(names: Iterable[str], prefix: str, plain: re.Pattern[str]) -> dict[str, str]:
    """For each name, a different one that has the form `plain`. A plain name stays as it is.

    >>> plain_spellings(["≤ 2.5", "1 to 3", "café", "yes"], "s", PLAIN_STATE)
    {'≤ 2.5': 'le_2.5', '1 to 3': 's_1_to_3', 'café': 'cafe', 'yes': 'yes'}
    """
    names = list(names)
    kept = {name for name in names if _is_plain(name, plain)}
    taken = set(kept)
    spellings = {}
    for name in names:
        spelling = name
        if name not in kept:
            spelling = stem = _simplified(name, prefix, plain)
            copy = 1
            while spelling in taken:
                copy += 1
                spelling = f"{stem}_{copy}"
            taken.add(spelling)
        spellings[name] = spelling
    return spellings


def names_comment(name: str, spelling: str, states: Mapping[str, str], bins: Sequence[Interval]) -> str:
    """A line that keeps a variable's true names and bins; "" if BIF loses none. `states` maps to the spellings."""
    facts: dict[str, object] = {}
    if spelling != name:
        facts["name"] = name
    if respelt := {written: state for state, written in states.items() if written != state}:
        facts["states"] = respelt
    if bins:
        facts["bins"] = [[each.low, each.high, each.low_closed, each.high_closed] for each in bins]
    if not facts:
        return ""
    return f"{COMMENT}{json.dumps({'variable': spelling, **facts})}\n"


def restore_names(net: Network, text: str) -> Network:
    """Give a network the names that the comments in its file record."""
    comments = re.findall(f"^{COMMENT}(.*)", text, re.MULTILINE)
    if not comments:
        return net
    names = {name: name for name in net.states}
    states, bins = dict(net.states), {}
    for comment in comments:
        try:
            facts = json.loads(comment)
            variable = facts["variable"]
            if variable not in names:
                continue
            names[variable] = str(facts.get("name", variable))
            states[variable] = tuple(str(facts.get("states", {}).get(state, state)) for state in states[variable])
            if "bins" in facts:
                ends = zip(facts["bins"], states[variable], strict=True)
                bins[names[variable]] = [Interval(float(low), float(high), *closed) for (low, high, *closed), _ in ends]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise InputError(f"The comment {quoted(COMMENT + comment)} is damaged; mend it or delete it.") from None
    if len(set(names.values())) < len(names):
        raise InputError(f"The comments that start with {quoted(COMMENT)} give two variables the same name.")
    return Network(
        {names[name]: states[name] for name in names},
        {names[name]: tuple(names[parent] for parent in net.parents[name]) for name in names},
        {names[name]: table for name, table in net.tables.items()},
        net.notes,
        bins=bins,
    )


def _is_plain(name: str, plain: re.Pattern[str]) -> bool:
    return plain.fullmatch(name) is not None and name not in KEYWORDS and not STARTS_NUMBERS.search(name)


def _simplified(name: str, prefix: str, plain: re.Pattern[str]) -> str:
    for sign, word in SIGNS.items():
        name = name.replace(sign, f" {word} ")
    unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    allowed = "".join(letter if plain.fullmatch(f"_{letter}") else " " for letter in unaccented)
    simple = STARTS_NUMBERS.sub(r"\1_", "_".join(allowed.split()))
    return simple if _is_plain(simple, plain) else f"{prefix}_{simple}"
