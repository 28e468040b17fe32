"""The three kinds of data that Cussens' paper uses."""

from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np

from cpest import data
from cpest.common.arrays import Bools
from cpest.lab.domain import Domain, domain_of
from cpest.tables.data import read_data_table

WINDOW = range(-4, 5)
RESIDUES = {
    "hydrophobic": "AVILMFWC",
    "aromatic": "FWYH",
    "polar": "STNQYH",
    "positive": "KRH",
    "negative": "DE",
    "small": "GASCTPDNV",
    "helix_former": "AELMQKR",
    "helix_breaker": "GP",
}


@cache
def krk() -> Domain:
    """All placements of the white king, the white rook and the black king. With White to move, which are illegal?"""
    king, rook, black = squares = np.indices((8,) * 6, dtype=np.int8).reshape(3, 2, -1)
    illegal = (king == rook).all(axis=0) | (rook == black).all(axis=0) | (np.abs(king - black) <= 1).all(axis=0)
    for along, across in ((0, 1), (1, 0)):
        between = (king[across] == rook[across]) & ((king[along] - rook[along]) * (king[along] - black[along]) < 0)
        illegal |= (rook[across] == black[across]) & ~between
    features: dict[str, np.ndarray] = {}
    for (first, a), (second, b) in combinations(zip(("wk", "wr", "bk"), squares, strict=True), 2):
        for axis, line in enumerate(("file", "rank")):
            x, y, gap = f"{first}_{line}", f"{second}_{line}", a[axis] - b[axis]
            features |= {f"equal({x}, {y})": gap == 0, f"adjacent({x}, {y})": np.abs(gap) <= 1}
            features |= {f"less({x}, {y})": gap < 0, f"less({y}, {x})": gap > 0}
    return Domain("illegal", *_with_negations(features), illegal, features, 1000, complete=True)


@cache
def proteins() -> Domain:
    """Is a residue in a helix, judged from the kinds of residue around it?"""
    chains = read_data_table(data.PROTEINS).to_frame()
    gap = "-" * max(WINDOW)
    letters = np.array(list(gap + gap.join(chains["sequence"]) + gap))
    places = np.flatnonzero(letters != "-")
    features = {
        f"{kind}[{offset:+d}]": np.isin(letters[places + offset], list(members))
        for offset in WINDOW
        for kind, members in RESIDUES.items()
    }
    helix = np.array(list("".join(chains["dssp3"]))) == "H"
    groups = np.repeat(np.arange(len(chains)), chains["sequence"].str.len())
    domain = Domain("helix", *_with_negations(features), helix, features, len(helix) // 2, groups, group_column="chain")
    return replace(domain, notes=(data.PROTEIN_CREDIT,))


@cache
def drugs() -> Domain:
    """Is a compound more active than the median of its series?"""
    domain = domain_of(read_data_table(data.DRUGS), ("potent", "yes"), ignore=data.DRUG_NON_FEATURES)
    return replace(domain, label="potent", target="class", notes=(data.DRUG_CREDIT,))


def _with_negations(features: dict[str, Bools]) -> tuple[list[str], Bools]:
    """The names and the rows of these features, followed by those of their negations."""
    rows = np.array(list(features.values()))
    return [*features, *(f"not {name}" for name in features)], np.concatenate([rows, ~rows])


DOMAINS = {"krk": krk, "proteins": proteins, "drugs": drugs}
TITLES = {"krk": "KRK chess positions", "proteins": "Protein helices", "drugs": "Potent drugs"}
