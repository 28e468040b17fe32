"""Carrying parsed rules over to a test table, which may spell its columns and values differently."""

from collections.abc import Sequence
from dataclasses import replace

from cpest.common.errors import InputError, listed, quoted
from cpest.rules.counting.conditions import Condition, Rule
from cpest.rules.counting.terms import as_clause, require_numbers
from cpest.rules.counting.values import Vocabulary, count_examples
from cpest.tables.data import DataTable

FOREIGN_SHARE = 0.1  # The share of test rows in unknown classes from which an absent class is taken for a misspelling.


def on_test_table(rules: Sequence[Rule], training: Vocabulary, test: DataTable) -> tuple[list[Rule], list[str]]:
    """Rewrite the rules in the test table's words. Also give notes on the values that the two do not share."""
    values = Vocabulary(test)
    conditions = dict.fromkeys(condition for rule in rules for condition in (*rule.conditions, *rule.outcome))
    try:
        rewritten = {condition: _rewrite(condition, training.data, values) for condition in conditions}
    except InputError as error:
        raise InputError(f"In the test table, {as_clause(error)}.", error.remedy) from None

    outcomes = {condition for rule in rules if not rule.itemset for condition in rule.outcome}
    notes = []
    for column in dict.fromkeys(condition.column for condition in conditions if not condition.is_range):
        named = [condition for condition in conditions if condition.column == column and not condition.is_range]
        foreign = [value for value in values[column].present if not training[column].find(value)]
        absent = [condition for condition in named if _is_absent(rewritten[condition], values)]
        is_class = not outcomes.isdisjoint(named)
        if not foreign or not (absent or is_class):
            continue
        foreign_share = sum(map(values[column].count, foreign)) / count_examples(test)
        if not outcomes.isdisjoint(absent) and foreign_share >= FOREIGN_SHARE:
            raise InputError(
                f"The test table spells the classes differently: its column {quoted(column)} has {listed(foreign)}, "
                f"where the data has {listed(training[column].present)}. Make them the same."
            )
        notes.append(f"In the test table, {quoted(column)} has {listed(foreign)}, which the data does not have.")

    def carry(conjunction: tuple[Condition, ...]) -> tuple[Condition, ...]:
        return tuple(rewritten[condition] for condition in conjunction)

    return [rule._replace(conditions=carry(rule.conditions), outcome=carry(rule.outcome)) for rule in rules], notes


def _rewrite(condition: Condition, training: DataTable, values: Vocabulary) -> Condition:
    column = values.data.column(condition.column)
    if condition.is_range:
        require_numbers(values.data, column)
        if values.data[column].numeric and values.data[column].is_date != training[condition.column].is_date:
            raise InputError(f"The column {quoted(column)} holds dates in only one of the two tables.")
    return replace(condition, words=tuple(values[column].find(word) or word for word in condition.words))


def _is_absent(condition: Condition, values: Vocabulary) -> bool:
    """Say whether no row holds any of the values that a condition names."""
    named = replace(condition, negated=False, missing=False)
    return bool(condition.words or condition.numbers) and not named.accepts(values.data[condition.column]).any()
