"""What every rule table must satisfy, whichever file it came from."""

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Bools
from cpest.common.errors import InputError, plain, quoted
from cpest.rules import priors
from cpest.rules.readers.reading import Reading

RANGES = {
    "r": p.R,
    "n": p.N,
    "prior": p.PRIOR,
    "total": p.TOTAL,
    "class_total": p.CLASS_TOTAL,
    "test_r": p.R,
    "test_n": p.N,
    "truth": p.TRUTH,
    "noise": p.NOISE,
}
AT_MOST = [("r", "n"), ("n", "total"), ("class_total", "total"), ("test_r", "test_n")]
ORDER = ["rule", "class", "r", "n", "prior", "prior_source", *list(RANGES)[3:]]


def check(reading: Reading, table: pd.DataFrame) -> None:
    """Record a fault for each value that is missing, out of range, or at odds with another."""
    for name, other in (("test_r", "test_n"), ("test_n", "test_r")):
        if name in table and other not in table:
            raise InputError(f"The table has the column {name} but no {other}; give both or neither.")
    unread = np.isin(reading.rows, list(reading.faults.rows))

    def flag(name: str, bad: Bools, complaint: str, other: str | None = None) -> None:
        def describe(i: int) -> str:
            value = table[name].iloc[i]
            text = quoted(value) if isinstance(value, str) else "the value" if np.isnan(value) else plain(value)
            tail = f" = {plain(table[other].iloc[i])}" if other else ""
            return f"{text} {complaint or RANGES[name].fault(value)}{tail}"

        reading.faults.flag(reading.rows, np.asarray(bad), reading.headers.get(name, name), describe)

    fine = {name: RANGES[name].allows(table[name].to_numpy()) for name in RANGES if name in table}
    for name in fine:
        complaint = "is outside [0, 0.5), since φ + ψ = 2η must be below 1" if name == "noise" else ""
        flag(name, table[name].notna() & ~fine[name], complaint)
    for name in ("r", "n"):
        flag(name, table[name].isna() & ~unread, "is missing")
    if "test_r" in table:
        flag("test_r", table["test_r"].isna() & (table["test_n"] > 0) & ~unread, "is missing beside test_n", "test_n")
        flag("test_n", table["test_n"].isna() & table["test_r"].notna() & ~unread, "is missing beside test_r", "test_r")
    for name, other in AT_MOST:
        if name in fine and other in fine:
            flag(name, fine[name] & fine[other] & (table[name] > table[other]), f"is greater than {other}", other)
    if "prior_source" in table:
        unknown = ~table["prior_source"].str.lower().isin(["given", "data", ""])
        flag("prior_source", unknown, "is neither 'given' nor 'data'")


def complete(table: pd.DataFrame) -> pd.DataFrame:
    """The table with `prior` and `prior_source` filled in, and cpest's columns first."""
    prior = pd.Series(table.get("prior", np.nan), table.index, dtype=float)
    source = pd.Series(table.get("prior_source", ""), table.index, dtype=str).str.lower().replace("", "given")
    source = source.mask(prior.isna(), "data")
    prior = prior.fillna(priors.from_counts(table.get("class_total", np.nan), table.get("total", np.nan)))
    table = table.assign(prior=prior, prior_source=source.mask(prior.isna(), ""))
    return table[[name for name in ORDER if name in table] + [name for name in table if name not in ORDER]]
