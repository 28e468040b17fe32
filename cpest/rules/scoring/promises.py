"""An assessed rule table, laid over rows that it has not seen."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Ints
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.common.notes import Note
from cpest.conditions.condition import Condition, meets
from cpest.conditions.parser import Parser
from cpest.conditions.spoken import in_words
from cpest.conditions.terms import Terms
from cpest.conditions.values import Vocabulary
from cpest.rules.assessment.migration import SEEN
from cpest.rules.assessment.saved import estimates_in
from cpest.rules.priors import classes_of
from cpest.rules.readers import structure
from cpest.rules.readers.files import read_rule_set
from cpest.rules.readers.reading import DEFAULT_RULE
from cpest.rules.readers.recognition import RuleSource
from cpest.rules.scoring.saving import SCHEMA, SHAPES, Carried
from cpest.rules.scoring.words import EVERYONE_ELSE, not_in_earlier
from cpest.tables.data import DataSource, DataTable, read_data_table
from cpest.tables.header import key
from cpest.tables.options import TableOptions

OWN_COLUMNS = [
    "estimate",
    "lower",
    "upper",
    "basis",
    "shortlist",
    "conditions",
    SCHEMA,
    *SHAPES,
    structure.LIST_POSITION,
]
SAMPLED_RULES = 200  # From how many rules' words the rows' header is recognised.


@dataclass(frozen=True, eq=False)
class Promises:
    """Rules with their estimates, parsed on new rows.

    Attributes
    ----------
    table
        The rule table as it was read.
    results
        Its `estimate`, `lower` and `upper`, and its `shortlist` if it has one.
    conditions, heads
        Each rule's conditions, and the text after its arrow.
    is_ordered
        Whether a rule sees only the rows that earlier ones left.
    parser
        For the new rows.
    carried
        What the rules remember of their training table.
    """

    table: pd.DataFrame
    results: pd.DataFrame
    conditions: Sequence[tuple[Condition, ...]]
    heads: Sequence[str]
    is_ordered: bool
    parser: Parser
    carried: Carried

    @property
    def rows(self) -> DataTable:
        return self.parser.terms.data

    @cached_property
    def classes(self) -> list[str]:
        """Each rule's class, as it is written."""
        return [head or label for head, label in zip(self.heads, classes_of(self.table), strict=True)]

    @property
    def outcome(self) -> str:
        """The class of all the rules, or "" if they have several or name none."""
        return self.classes[0] if len(set(self.classes)) == 1 else ""

    @property
    def trials(self) -> tuple[str, str] | None:
        """The columns of successes and of trials, if those are the outcome. The rows need not have them."""
        pair = re.fullmatch(r"(.+) / (.+)", self.outcome)
        return (pair[1], pair[2]) if pair and {pair[1], pair[2]} <= set(self.carried.schema.columns) else None

    @property
    def is_rest(self) -> Bools:
        """Mark "everyone else": the rule without conditions in an ordered list for one class."""
        is_list = self.is_ordered and len(set(self.classes)) == 1
        return np.array([is_list and not conditions for conditions in self.conditions])

    @property
    def is_least(self) -> bool:
        """Whether it lists the least likely groups, so that everyone else has the highest estimate."""
        return _rest_is_highest(self.results["estimate"], self.is_rest)

    def in_words(self, rule: int) -> list[str]:
        """A rule's conditions in words, then what its place in an ordered list adds, and its class if rules differ."""
        words = [in_words(condition, self.rows[condition.column]) for condition in self.conditions[rule]]
        if words and self.is_ordered and (number := int(group_numbers(self.table)[rule])) > 1:
            words.append(not_in_earlier(number))
        words = words or [EVERYONE_ELSE]
        return words if self.outcome or not self.classes[rule] else [*words, f"outcome: {self.classes[rule]}"]

    def on(self, rows: DataTable) -> "Promises":
        """The same rules on the same rows, which have gained columns."""
        terms = Terms(rows, float32=self.parser.terms.float32, typed=self.carried.typed)
        return replace(self, parser=Parser(terms, allow_absent=True))

    def covers(self) -> Iterator[Bools]:
        """For each rule, the rows that its estimate is about."""
        if self.is_ordered:
            firing = self.firing()
            return (firing == rule for rule in range(len(self.table)))
        return (meets(self.rows, conditions) for conditions in self.conditions)

    def firing(self) -> Ints:
        """The rule that fires for each row, or -1: the first of a list, or else the one with the highest estimate."""
        if self.is_ordered:
            order = np.argsort(self.table[structure.LIST_POSITION].to_numpy(), kind="stable")
        else:
            is_default = [not conditions for conditions in self.conditions]
            order = np.lexsort((-self.results["estimate"].to_numpy(), is_default))
        firing = np.full(self.rows.size, -1)
        for rule in order:
            firing[(firing < 0) & meets(self.rows, self.conditions[rule])] = rule
        return firing

    def unseen(self, column: str) -> Bools:
        """Mark the distinct values of a column of the new rows that the training table did not have."""
        attribute = self.rows[column]
        learnt = self.rows.learnt(column)
        if learnt is None or learnt.kind != "words":
            return np.zeros(len(attribute.missing), bool)
        return ~attribute.missing & ~np.isin(attribute.values, learnt.words)

    def notes(self) -> list[str]:
        """Say how the rows were read, and where they hold what the rules do not know."""
        rows, terms = self.rows, self.parser.terms
        used = list(dict.fromkeys(condition for conditions in self.conditions for condition in conditions))
        columns = list(dict.fromkeys(condition.column for condition in used))
        notes = [*self.carried.notes, *rows.notes_on(columns)]
        for column in columns:
            attribute = rows[column]
            if (unseen := self.unseen(column)).any():
                is_partial = attribute.reading.partial
                text = (
                    f"In {counted(int(unseen[attribute.codes].sum()), 'row')}, {quoted(column)} is "
                    f"{listed(attribute.values[unseen], 5)}, which the rules were not learnt on"
                    f"{', or on few rows' if is_partial else ''}. Such a value differs from every value that they name."
                )
                notes.append(Note(text, "unseen", warns=not is_partial or bool(unseen[attribute.codes].mean() > 0.5)))
            elif not self.carried.schema.columns and any(part.words for part in used if part.column == column):
                notes += _unnamed_notes(terms.values, column, used)
            if attribute.missing_count and not any(part.missing for part in used if part.column == column):
                gaps = counted(attribute.missing_count, "row")
                notes.append(f"{quoted(column)} is missing in {gaps}; a missing value meets no condition.")
            if attribute.value_count and (absent := terms.absent.get(column)):
                notes.append(f"No row has {listed(absent)} in the column {quoted(column)}.")
        if self.is_ordered and self.table[structure.LIST_POSITION].max() > len(self.table):
            text = (
                "Some rules of this ordered list are not in the table. Later rules now also take the rows that those "
                "took, which their estimates do not allow for."
            )
            notes.append(Note(text, "ordered", warns=True))
        if not self.is_ordered and used and not all(self.conditions):
            notes.append(
                f"Without a column {quoted(structure.LIST_POSITION)} the rules are no ordered list: each one's "
                "estimate is taken to be for all the rows that meet it, and the default rule's for every row."
            )
        return notes


def _rest_is_highest(estimates: pd.Series, is_rest: Bools) -> bool:
    return bool(estimates[is_rest].min() > estimates[~is_rest].max())


def _unnamed_notes(values: Vocabulary, column: str, used: Sequence[Condition]) -> list[str]:
    """Without the training table's words, name those that no rule mentions: any of them could be new."""
    named = {word for condition in used if condition.column == column for word in condition.words}
    others = [word for word in values[column].present if word not in named]
    if not others or (len(values[column].present) <= 2 and values[column].is_flag):
        return []
    return [f"No rule names {listed(others, 8)} in {quoted(column)}; that counts as different from all that they name."]


def group_numbers(table: pd.DataFrame) -> Ints:
    """Each rule's number: its place in its ordered list, which outlasts sorting, or else in the table."""
    places = table.get(structure.LIST_POSITION)
    if places is None or places.isna().any() or not places.is_unique:
        return np.arange(1, len(table) + 1)
    return np.asarray(places, int)


def read_assessed(rules: RuleSource) -> pd.DataFrame:
    """Read a rule table that has texts, estimates and intervals."""
    try:
        table = read_rule_set(rules).table
        respelt = {key(name): name for name in OWN_COLUMNS if name not in table}
        table = table.rename(columns=lambda column: respelt.pop(key(str(column)), column))
        results = estimates_in(table)
    except InputError as error:
        raise InputError(f"These are not assessed rules, as found or saved by cpest. {error}") from None
    if "rule" not in table:
        raise InputError(f"The rules have no texts: that takes a column 'rule', and they have {listed(table)}.")
    _check_estimates(table, results)
    if structure.LIST_POSITION in table:
        table = table.assign(**{structure.LIST_POSITION: pd.to_numeric(table[structure.LIST_POSITION], "coerce")})
    elif {SEEN, SCHEMA, "caught"} & set(table) and {"conditions", "share"} & set(table):
        # A found list that has lost its positions is in the order of its estimates.
        rising = _rest_is_highest(results["estimate"], table["rule"].str.startswith(DEFAULT_RULE).to_numpy())
        table = table.assign(**{structure.LIST_POSITION: results["estimate"].rank(method="first", ascending=rising)})
    return table.assign(**results)


def read_promises(rules: RuleSource, rows: DataSource, examples: bool = False, **options: Any) -> Promises:
    """Read assessed rules, and new rows through their schema. As `examples`, the rows have their groups and counts."""
    reading, table = TableOptions.of(**options), read_assessed(rules)
    results = estimates_in(table)
    carried = Carried.read(results.get(SCHEMA, ()))
    expected = " ".join(table["rule"].head(SAMPLED_RULES)).split()
    data = read_data_table(rows, reading, expected, carried.schema, examples)
    terms = Terms(data, float32=structure.is_marked(table, structure.FLOAT32), typed=carried.typed)
    parser = Parser(terms, allow_absent=True)
    bodies, heads = zip(*map(parser.split, table["rule"]), strict=True)
    try:
        conditions = [_parse(body, parser) for body in bodies]
    except InputError:
        data.require_fit(name for name in carried.schema.columns if any(name in body for body in bodies))
        raise
    data.require_fit(condition.column for parts in conditions for condition in parts)
    return Promises(table, results, conditions, heads, structure.LIST_POSITION in table, parser, carried)


def _parse(body: str, parser: Parser) -> tuple[Condition, ...]:
    """A rule's conditions on the new rows."""
    try:
        return parser.conjunction(body)
    except InputError as error:
        message = f"The rule {quoted(body)} does not fit the rows: {str(error).rstrip('.')}."
        raise InputError(message, error.remedy) from None


def _check_estimates(table: pd.DataFrame, results: pd.DataFrame) -> None:
    """Refuse figures that no assessment gives. A rule whose counts are weights has no interval."""
    estimate, lower, upper = (results[name] for name in ("estimate", "lower", "upper"))
    has_interval = (lower >= 0) & (lower <= upper) & (upper <= 1)
    bad = ~(estimate.between(0, 1) & (has_interval | (lower.isna() & upper.isna())))
    if bad.any():
        place = int(bad.argmax())
        raise InputError(
            f"The rule {quoted(table['rule'].iloc[place])} has the estimate {estimate.iloc[place]:g}, from "
            f"{lower.iloc[place]:g} to {upper.iloc[place]:g}. These must be numbers from 0 to 1, the lower end first."
        )
