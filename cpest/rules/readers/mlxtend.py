"""mlxtend's association_rules, saved or as a DataFrame."""

import re

import pandas as pd

from cpest.rules.readers import supports
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.tool import Tabular, with_share
from cpest.tables.numbers import read_numbers
from cpest.tables.table import Cells

SHARES = ("support", "antecedent support", "consequent support")
ITEM = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|(?:np\.\w+\()|([^,'"\s(){}\[\]][^,(){}\[\]]*)""")


def _items(cell: str) -> str:
    """The items of "frozenset({'b', 'a'})", in order. The cell is only ever matched, never evaluated."""
    inner = re.fullmatch(r"(?:frozenset\()?[({\[](.*)[)}\]]", cell, re.DOTALL)
    if not inner:
        return cell
    items = (re.sub(r"\\(.)", r"\1", "".join(groups)) for groups in ITEM.findall(inner[1]))
    return ", ".join(sorted(filter(None, items)))


def _read(cells: Cells, request: ReadOptions) -> Reading:
    left, right = (cells[name].map(_items) for name in ("antecedents", "consequents"))
    table = pd.DataFrame({"rule": "{" + left + "} => {" + right + "}", "class": right})
    if not request.counts or not cells.has(*SHARES):
        return Reading(table, cells.rows)
    shares = list(read_numbers(cells, [], [str(cells.find(name)) for name in SHARES], request.decimal).values())
    if pd.isna(shares[1]).all():
        return Reading(table, cells.rows)
    (r, n, _), total, notes = supports.counts(shares, request.total)
    how = "r = support × N, n = antecedent support × N, and P(C) = consequent support."
    return Reading(with_share(table.assign(r=r, n=n, total=total), shares[2]), cells.rows, [how, *notes])


TABLE = Tabular(
    "mlxtend association rules",
    ("antecedents", "consequents", *SHARES),
    lambda cells: cells.has("antecedents", "consequents", "support"),
    _read,
    "Keep the two columns 'antecedent support' and 'consequent support', and leave support_only off.",
)
