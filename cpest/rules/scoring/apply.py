"""`apply_rules`: which rule fires for each new row."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cpest.common.errors import counted
from cpest.common.notes import warn
from cpest.rules.readers.recognition import RuleSource
from cpest.rules.scoring.promises import Promises, read_promises
from cpest.tables.data import DataSource


def apply_rules(rules: RuleSource, rows: DataSource, **options: Any) -> pd.DataFrame:
    """Give each new row the rule that fires for it, with that rule's estimate.

    In an ordered list the first rule that a row meets fires. Of rules that overlap, the one with the highest estimate
    does.

    Parameters
    ----------
    rules
        What `find_rules` or `assess_rules` returned, or a file that holds it.
    rows
        A table with the columns that the rules name. It needs no outcome.
    **options
        How to read the rows, such as `missing`, `day_first` and `encoding`.

    Returns
    -------
    DataFrame
        All the rows in order, plus `rule`, `estimate`, `lower` and `upper`, which are empty where no rule fires; also
        the rule's `class` if the rules have several, and `shortlist` if they have that. A column of the rows that has
        one of these names gains "_input". ``attrs["notes"]`` name missing and unseen values.

    Examples
    --------
    >>> rules = "rule,r,n,estimate,lower,upper\\nage < 30 => left = yes,20,50,0.38,0.26,0.51"
    >>> apply_rules(rules, pd.DataFrame({"age": [25, 50]}))[["age", "rule", "estimate"]]
       age                    rule  estimate
    0   25  age < 30 => left = yes      0.38
    1   50                               NaN
    """
    applied = apply_promises(read_promises(rules, rows, False, **options), rows)
    warn(applied.attrs["notes"])
    return applied


def apply_promises(promises: Promises, rows: DataSource) -> pd.DataFrame:
    """`apply_rules`, once the rules and the rows have been read."""
    table, firing, notes = promises.table, promises.firing(), promises.notes()
    columns = {"rule": np.append(table["rule"], "")[firing]}
    if "class" in table and table["class"].nunique() > 1:
        columns["class"] = np.append(table["class"], "")[firing]
    columns |= {name: np.append(promises.results[name], np.nan)[firing] for name in ("estimate", "lower", "upper")}
    if "shortlist" in promises.results:
        columns["shortlist"] = np.append(promises.results["shortlist"], False)[firing]
    if (firing < 0).any():
        notes.append(f"No rule fires for {counted(int((firing < 0).sum()), 'row')}, so there is no estimate there.")
    if promises.results["lower"].isna().any():
        notes.append("A rule whose counts are weights has no interval.")

    is_whole_frame = isinstance(rows, pd.DataFrame) and len(rows) == promises.rows.size
    applied = beside(pd.DataFrame(rows) if is_whole_frame else promises.rows.to_frame(), columns)
    applied.attrs = applied.attrs | {"notes": notes}
    return applied


def beside(rows: pd.DataFrame, columns: Mapping[str, Any]) -> pd.DataFrame:
    """Add columns to the user's rows. One of theirs that is in the way is kept under another name."""
    for name in columns:
        free = name
        while free in rows:
            free += "_input"
        rows = rows.rename(columns={name: free})
    return rows.assign(**columns)
