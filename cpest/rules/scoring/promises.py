"""An assessed rule table, laid over rows that it has not seen."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Ints
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.conditions.condition import Condition, meets
from cpest.conditions.parser import Parser
from cpest.conditions.terms import Terms
from cpest.conditions.values import Vocabulary
from cpest.rules.assessment.saved import estimates_in
from cpest.rules.readers import structure
from cpest.rules.readers.files import read_rule_set
from cpest.rules.readers.recognition import RuleSource
from cpest.tables.attribute import Attribute
from cpest.tables.data import DataSource, DataTable, read_data_table
from cpest.tables.header import key
from cpest.tables.options import TableOptions

SEEN = "seen"  # In a found list: {column: its words in training, or its least and greatest number}, as JSON.
OWN_COLUMNS = ["estimate", "lower", "upper", "basis", "shortlist", "conditions", SEEN, structure.LIST_POSITION]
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
    training
        The values that the training table held, if the rules remember them.
    """

    table: pd.DataFrame
    results: pd.DataFrame
    conditions: Sequence[tuple[Condition, ...]]
    heads: Sequence[str]
    is_ordered: bool
    parser: Parser
    training: DataTable | None

    @property
    def rows(self) -> DataTable:
        return self.parser.terms.data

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
        if self.training is None or self.training.find(column) is None or self.training[column].numeric:
            return np.zeros(len(attribute.missing), bool)
        known = [self.parser.terms.values[column].find(word) for word in self.training[column].values]
        return ~attribute.missing & ~np.isin(attribute.values, [word for word in known if word])

    def notes(self) -> list[str]:
        """Say how the rows were read, and where they hold what the rules do not know."""
        rows, terms = self.rows, self.parser.terms
        used = list(dict.fromkeys(condition for conditions in self.conditions for condition in conditions))
        columns = list(dict.fromkeys(condition.column for condition in used))
        notes = rows.notes_on(columns)
        for column in columns:
            attribute = rows[column]
            if (unseen := self.unseen(column)).any():
                notes.append(
                    f"In {counted(int(unseen[attribute.codes].sum()), 'row')}, {quoted(column)} is "
                    f"{listed(attribute.values[unseen], 5)}, which the rules were not learnt on. Such a value differs "
                    "from every value that they name."
                )
            elif self.training is None and any(part.words for part in used if part.column == column):
                notes += _unnamed_notes(terms.values, column, used)
            if attribute.missing_count and not any(part.missing for part in used if part.column == column):
                gaps = counted(attribute.missing_count, "row")
                notes.append(f"{quoted(column)} is missing in {gaps}; a missing value meets no condition.")
            if attribute.value_count and (absent := terms.absent.get(column)):
                notes.append(f"No row has {listed(absent)} in the column {quoted(column)}.")
        if self.is_ordered and self.table[structure.LIST_POSITION].max() > len(self.table):
            notes.append(
                "Some rules of this ordered list are not in the table. Later rules now also take the rows that those "
                "took, which their estimates do not allow for."
            )
        if not self.is_ordered and used and not all(self.conditions):
            notes.append(
                f"Without a column {quoted(structure.LIST_POSITION)} the rules are no ordered list: each one's "
                "estimate is taken to be for all the rows that meet it, and the default rule's for every row."
            )
        return notes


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
    elif {SEEN, "caught"} & set(table) and {"conditions", "share"} & set(table):  # A found list that has lost it.
        table = table.assign(**{structure.LIST_POSITION: results["estimate"].rank(method="first", ascending=False)})
    return table.assign(**results)


def read_promises(rules: RuleSource, rows: DataSource, **options: Any) -> Promises:
    """Read assessed rules and new rows, and parse the former's conditions on the latter."""
    reading, table = TableOptions.of(**options), read_assessed(rules)
    results, seen = estimates_in(table), _seen_values(table)
    expected = {*seen, *" ".join(table["rule"].head(SAMPLED_RULES)).split()}
    data = read_data_table(rows, reading, expected)
    size = max(map(len, seen.values()), default=0)
    training = read_data_table(pd.DataFrame({name: np.resize(seen[name], size) for name in seen})) if size else None
    parser = Parser(Terms(data, training, structure.is_marked(table, structure.FLOAT32), False), allow_absent=True)
    # A few new rows may lack the very words that tell where a condition ends, so the training table's come first.
    own_parser = None if training is None else Parser(Terms(training), allow_absent=False)
    bodies, heads = zip(*map((own_parser or parser).split, table["rule"]), strict=True)
    learnt = [_as_learnt(body, own_parser) for body in bodies]
    needed = dict.fromkeys(part.column for parts in learnt for part in parts)
    if lacking := [name for name in needed if data.find(name) is None]:
        raise data.no_such_columns(lacking)
    conditions = [
        tuple(_carried(part, training[part.column], parser.terms) for part in parts)
        if training is not None and parts
        else _parse(body, parser)
        for body, parts in zip(bodies, learnt, strict=True)
    ]
    return Promises(table, results, conditions, heads, structure.LIST_POSITION in table, parser, training)


def _as_learnt(body: str, own_parser: Parser | None) -> tuple[Condition, ...]:
    """A rule's conditions on the training table's values; none if those are not known, or the rule was edited."""
    try:
        return own_parser.conjunction(body) if own_parser else ()
    except InputError:
        return ()


def _parse(body: str, parser: Parser) -> tuple[Condition, ...]:
    """A rule's conditions on the new rows."""
    try:
        return parser.conjunction(body)
    except InputError as error:
        message = f"The rule {quoted(body)} does not fit the rows: {str(error).rstrip('.')}."
        raise InputError(message, error.remedy) from None


def _carried(condition: Condition, learnt_on: Attribute, terms: Terms) -> Condition:
    """A condition in the spelling of the new rows, whose column must be of the kind that it was learnt on."""
    column = terms.data[condition.column]
    if learnt_on.numeric and column.doubt:
        raise column.doubt
    if learnt_on.numeric and column.value_count and not (column.numeric and column.scale == learnt_on.scale):
        odd = ~column.missing & (np.isnan(column.numbers) | column.numeric)
        raise InputError(
            f"The rules need {learnt_on.scale or 'number'}s in the column {quoted(column.name)}, such as "
            f"{quoted(learnt_on.values[0])}; the rows have {listed(column.values[odd], 3)}. Correct that, or if it "
            "means that there is no value, name it as a missing-value mark."
        )
    words = tuple(terms.values[column.name].find(word) or word for word in condition.words)
    return condition._replace(column=column.name, words=words)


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


def _seen_values(table: pd.DataFrame) -> dict[str, list[str]]:
    """What a found list remembers of its training table. Another table may have a column of that name of its own."""
    seen: dict[str, list[str]] = {}
    if {SEEN, "conditions"} <= set(table):
        for cell in table[SEEN].dropna():
            try:
                seen |= {name: list(map(str, words)) for name, words in json.loads(cell or "{}").items()}
            except (ValueError, TypeError, AttributeError):
                raise InputError(f"The rules' column 'seen' is damaged at {quoted(cell)}; remove it.") from None
    return seen
