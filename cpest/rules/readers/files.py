"""`read_rules`: from any source to a checked rule table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cpest.common import parameters as p
from cpest.common.errors import InputError, counted, plain, quoted
from cpest.common.notes import warn
from cpest.rules import priors
from cpest.rules.readers import structure
from cpest.rules.readers.reading import Format, Reading, ReadOptions
from cpest.rules.readers.recognition import RuleSource, recognise
from cpest.tables.options import TableOptions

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


@dataclass(frozen=True, eq=False)
class RuleSet:
    """A checked rule table, with the format that it came in and notes on how it was read."""

    table: pd.DataFrame
    format: str
    notes: tuple[str, ...] = ()
    style: Mapping[str, str] = field(default_factory=dict)  # Of a delimited file: its separator and decimal mark.

    @property
    def ordered(self) -> bool:
        """Whether a rule sees only the examples that earlier rules left."""
        return structure.LIST_POSITION in self.table

    @property
    def weighted(self) -> bool:
        """Whether r and n are sums of weights, as after class weights or a bootstrap, and so no sample sizes."""
        return structure.is_marked(self.table, structure.WEIGHTED)

    @cached_property
    def tree(self) -> structure.Tree | None:
        """The tree or forest whose leaves the rules are, if all of its leaves are here."""
        return structure.tree_of(self.table)

    @property
    def summary(self) -> str:
        return f"Read {counted(len(self.table), 'rule')} from {self.format}."

    def to_frame(self) -> pd.DataFrame:
        """Copy the table, with the format and the notes in its `attrs`, as the public functions return it."""
        frame = self.table.copy(deep=False)
        frame.attrs = {"format": self.format, "notes": list(self.notes)}
        return frame


def read_rules(
    path: RuleSource,
    total: float | None = None,
    prior: priors.Prior | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    skip_bad_rows: bool = False,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    names: Sequence[str] = (),
    missing: Sequence[str] = (),
    class_order: Sequence[str] | None = None,
    feature_names: Sequence[str] | None = None,
) -> pd.DataFrame:
    r"""Read rules with their counts, in cpest's columns or in another tool's format.

    Parameters
    ----------
    path : path, open file, bytes, str, DataFrame, or a fitted scikit-learn tree or forest
        The format is recognised from the content. A `str` with a line break is the text itself.
    total : float, optional
        N, the size of the training set. It wins over the file's.
    prior : float or mapping, optional
        P(C), or ``{class: P}``. It wins over the file's.
    columns : mapping, optional
        ``{role: column}`` for a table with other names, as in ``{"r": "hits", "wrong": "misses"}``. Besides cpest's
        columns, the roles are ``wrong``, ``accuracy`` (r/n), ``cover`` (n/N) and ``support`` (r/N).
    skip_bad_rows : bool
        Leave out the rows that cannot be used, with a note, instead of refusing the file.
    decimal : {".", ","}, optional
        The decimal mark, for a table whose numbers leave it in doubt.
    sheet : str, optional
        The workbook's sheet.
    encoding : str, optional
        The text's encoding, if it is not UTF-8, UTF-16, UTF-32 or Windows-1252.
    header : bool, optional
        Whether a row of the table names the columns. By default that is found out.
    names : sequence of str, optional
        The columns' names, for a table without a header.
    missing : sequence of str, optional
        Further cells that mean "missing".
    class_order : sequence of str, optional
        The order of the classes in Orange's distributions.
    feature_names : sequence of str, optional
        The names of a scikit-learn tree's ``feature_0``, ``feature_1`` and so on.

    Returns
    -------
    DataFrame
        A row for each rule, in the file's order, with ``r``, ``n``, ``prior`` and whatever else the file gives.
        ``attrs["format"]`` is the format that was recognised, and ``attrs["notes"]`` say how it was read.

    Raises
    ------
    InputError
        If the file is not recognised, holds no counts, or has rows that cannot be used.

    Examples
    --------
    >>> table = read_rules("(age <= 12) => survived=yes (10.0/1.0)\n => survived=no (90.0/30.0)")
    >>> table[["rule", "class", "r", "n"]]
            rule class     r     n
    0  age <= 12   yes   9.0  10.0
    1  (default)    no  60.0  90.0
    >>> table.attrs["format"]
    'Weka JRip output'
    """
    table = TableOptions(sheet, decimal, encoding, header, names, missing, skip_bad_rows)
    rules = read_rule_set(path, ReadOptions(total, prior, columns, class_order, feature_names, table))
    warn(rules.notes)
    return rules.to_frame()


def read_rule_set(source: RuleSource, options: ReadOptions | None = None) -> RuleSet:
    """Read and check the rules of any source."""
    options = options or ReadOptions()
    return finish(recognise(source, options), options)


def check_table(table: pd.DataFrame, format: str) -> RuleSet:
    """Check a numeric table in cpest's columns, and fill in its P(C)."""
    table = table.reset_index(drop=True).astype({name: float for name in RANGES if name in table})
    return finish(Reading(table, np.arange(len(table)) + 1, format=Format(format)), ReadOptions())


def finish(reading: Reading, options: ReadOptions) -> RuleSet:
    """Put the user's N and P(C) into a reading, check it, and refuse or leave out its bad rows."""
    if not reading.has_counts:
        message = f"This is {reading.format.name}, and it holds no counts. {reading.format.advice}"
        raise reading.why_no_counts or InputError(message.strip(), "data")
    table = reading.table
    if options.total is not None:
        table = table.assign(total=options.total)
    table = priors.with_prior(table, options.prior)
    _check(reading, table)
    keep, left_out = reading.faults.raise_or_drop(reading.rows, options.table.skip_bad_rows)
    if not keep.all():
        table = table[keep].reset_index(drop=True)
    notes = (*reading.source_notes, *reading.notes, *left_out)
    return RuleSet(_complete(table), reading.format.name, notes, reading.style)


def _check(reading: Reading, table: pd.DataFrame) -> None:
    """Record a fault for each value that is missing, out of range, or at odds with another."""
    for name, other in (("test_r", "test_n"), ("test_n", "test_r")):
        if name in table and other not in table:
            raise InputError(f"The table has the column {name} but no {other}; give both or neither.")
    was_read = ~np.isin(reading.rows, list(reading.faults.rows))

    def flag(name: str, bad: ArrayLike, complaint: str = "", other: str | None = None) -> None:
        def describe(place: int) -> str:
            value = table[name].iloc[place]
            shown = quoted(value) if isinstance(value, str) else "the value" if np.isnan(value) else plain(value)
            text = f"{shown} {complaint or RANGES[name].fault(value)}"
            return f"{text} = {plain(table[other].iloc[place])}" if other else text

        reading.faults.flag(reading.rows, np.asarray(bad), reading.headers.get(name, name), describe)

    in_range = {name: RANGES[name].allows(table[name].to_numpy()) for name in RANGES if name in table}
    for name in in_range:
        complaint = "is outside [0, 0.5), since φ + ψ = 2η must be below 1" if name == "noise" else ""
        flag(name, table[name].notna() & ~in_range[name], complaint)
    for name in ("r", "n"):
        flag(name, table[name].isna() & was_read, "is missing")
    if "test_r" in table:
        test_r, test_n = table["test_r"], table["test_n"]
        flag("test_r", test_r.isna() & (test_n > 0) & was_read, "is missing beside test_n", "test_n")
        flag("test_n", test_n.isna() & test_r.notna() & was_read, "is missing beside test_r", "test_r")
    for name, other in AT_MOST:
        if name in in_range and other in in_range:
            too_large = in_range[name] & in_range[other] & (table[name] > table[other])
            flag(name, too_large, f"is greater than {other}", other)
    if "prior_source" in table:
        unknown = ~table["prior_source"].str.lower().isin(["given", "data", ""])
        flag("prior_source", unknown, "is neither 'given' nor 'data'")


def _complete(table: pd.DataFrame) -> pd.DataFrame:
    """Fill in `prior` and `prior_source`, and put cpest's columns first and those of the structure last."""
    prior = pd.Series(table.get("prior", np.nan), table.index, dtype=float)
    source = pd.Series(table.get("prior_source", ""), table.index, dtype=str).str.lower().replace("", "given")
    source = source.mask(prior.isna(), "data")
    prior = prior.fillna(priors.from_counts(table.get("class_total", np.nan), table.get("total", np.nan)))
    table = table.assign(prior=prior, prior_source=source.mask(prior.isna(), ""))
    own = [name for name in ORDER if name in table]
    others = sorted((name for name in table if name not in ORDER), key=structure.is_structure)
    return table[own + others]
