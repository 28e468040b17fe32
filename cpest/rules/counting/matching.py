"""From a reading's texts to parsed rules: conditions and classes, matched to a data table or a test table."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import compress
from typing import NamedTuple

from cpest.common.errors import InputError, listed, quoted
from cpest.common.notes import Note
from cpest.conditions.condition import Condition, Rule
from cpest.conditions.parser import Parser, Piece
from cpest.conditions.terms import Guess, Terms, as_clause
from cpest.conditions.values import Vocabulary, count_examples
from cpest.rules.counting.classes import Classes, ClassHints
from cpest.rules.counting.codings import decode
from cpest.rules.counting.readable import spelt_out
from cpest.rules.priors import classes_of
from cpest.rules.readers import structure
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.scikit_learn import UNNAMED_FEATURE
from cpest.tables.data import DataTable

FOREIGN_SHARE = 0.1  # The share of test rows in unknown classes from which an absent class is taken for a misspelling.


class Matched(NamedTuple):
    reading: Reading  # Without the rules that were left out.
    rules: list[Rule]
    terms: Terms
    notes: list[str]


def match_rules(
    reading: Reading, data: DataTable, test: DataTable | None, target: str | None, options: ReadOptions
) -> Matched:
    """Parse every rule. Those that do not fit the data are refused together, or left out if the options say so."""
    table, texts = reading.table, reading.table["rule"].tolist()
    terms = Terms(data, test, float32=structure.is_marked(table, structure.FLOAT32), typed=reading.typed)
    parser = Parser(terms, allow_absent=not reading.typed)
    bodies, heads = zip(*map(parser.split, texts), strict=True)
    written = list(zip(heads, classes_of(table).tolist(), strict=True))
    features = partial(_features, reading, bodies, parser)
    evidence = ClassHints(reading.target, _class_sizes(reading, data), features, options.class_order)
    classes = Classes(parser, set(written), target, evidence)
    terms.takes_codes = structure.LEAF in table or not reading.typed
    named_bodies = _name_features(reading, bodies, classes)

    are_itemsets = structure.is_marked(table, structure.ITEMSET)
    rules, pieces, question = [], [], None
    for row, text, body, (head, label) in zip(reading.rows, texts, named_bodies, written, strict=True):
        try:
            own = parser.pieces(body)
            outcome, is_itemset = classes.outcome(head, label), are_itemsets or body.startswith("{")
            rules.append(Rule(tuple(piece.condition for piece in own), *outcome, is_itemset))
        except InputError as error:
            if error.remedy == "target":  # It is asked only of data that the conditions fit.
                question = question or error
            elif error.remedy:
                raise
            else:
                reading.faults.add(int(row), f", {quoted(text)}: {str(error).rstrip('.')}.")
            own = []
            rules.append(Rule((), (), label, False))
        pieces.append(own)
    keep, left_out = reading.faults.raise_or_drop(reading.rows, options.table.skip_bad_rows)
    if question:
        raise question

    if named_bodies is not bodies:
        texts = [text.replace(*body, 1) for text, *body in zip(texts, bodies, named_bodies, strict=True)]
    restated, notes = _restate(reading, pieces, rules, [data] if test is None else [data, test])
    if reading.typed:
        restated = spelt_out(restated, data)
    for place, own in enumerate(restated):
        if own == pieces[place]:
            continue
        rules[place] = rules[place]._replace(conditions=tuple(piece.condition for piece in own))
        texts[place] = texts[place].replace(named_bodies[place], " AND ".join(piece.text for piece in own), 1)

    rules = classes.confirmed(list(compress(rules, keep)), is_tree=structure.LEAF in table)
    reading = replace(reading, table=table.assign(rule=texts)[keep].reset_index(drop=True), rows=reading.rows[keep])
    return Matched(
        reading, rules, terms, [*notes, *dict.fromkeys(classes.notes), *_absent_notes(terms, rules), *left_out]
    )


def _class_sizes(reading: Reading, data: DataTable) -> dict[str, float]:
    """Give the size of each class, if the file has them as counts of a table as large as this one."""
    table = reading.table
    if "class_total" not in table or "total" not in table or structure.is_marked(table, structure.WEIGHTED):
        return {}
    if not (table["total"] == count_examples(data)).all():
        return {}
    known = table.dropna(subset="class_total")
    return dict(zip(classes_of(known), known["class_total"], strict=True))


def _features(reading: Reading, bodies: tuple[str, ...], parser: Parser) -> set[str]:
    """Find the data's columns that the learner used."""
    terms, columns = parser.terms, set()
    for name in reading.features:
        if column := terms.find(name):
            columns.add(column)
        elif one_hot := terms.one_hot(name):
            columns.add(one_hot.column)
    if reading.features:
        return columns
    for body in bodies:
        with suppress(InputError):  # It is reported when the rule is parsed in its turn.
            columns.update(condition.column for condition in parser.conjunction(body))
    return columns


def _name_features(reading: Reading, bodies: tuple[str, ...], classes: Classes) -> Sequence[str]:
    """Guess that scikit-learn's feature_0, feature_1, … are the data's columns in order, without the class."""
    terms = classes.terms
    if not UNNAMED_FEATURE.match(bodies[0]):
        return bodies
    places = {name[0]: int(name[1] or name[2]) for body in bodies for name in UNNAMED_FEATURE.finditer(body)}
    if all(terms.find(name) for name in places):
        return bodies
    refusal = InputError(
        f"The rules call their columns {listed(sorted(places, key=places.__getitem__), 3)}, and it is not certain "
        "which of the data's those are. Give their names in order as feature_names, here or when you export the tree.",
        "feature_names",
    )
    if not classes.labels or not (reading.has_counts or reading.features):
        raise refusal
    columns = [name for name in terms.data.names if name != classes.column]
    if max(places.values()) >= len(columns):
        raise refusal
    named = [UNNAMED_FEATURE.sub(lambda name: columns[places[name[0]]], body) for body in bodies]
    try:
        decode([classes.parser.pieces(body) for body in named], terms.data, columns)
    except InputError:
        raise refusal from None
    meanings = listed(f"{name} = {columns[place]}" for name, place in places.items())
    note = f"The rules number their columns, which are taken in the data's order: {meanings}."
    terms.guesses["features"] = Guess(note, refusal, is_plausible=len(reading.features) == len(columns))
    return named


def _restate(
    reading: Reading, rules: list[list[Piece]], parsed: list[Rule], tables: list[DataTable]
) -> tuple[list[list[Piece]], list[Note]]:
    """Send missing values where the tree does, and turn numbered words back. Also give notes."""
    table, columns = reading.table, {piece.condition.column for rule in rules for piece in rule}
    with_gaps = {name for name in columns for rows in tables if rows.find(name) and rows[name].missing.any()}
    routes = list(table[structure.TAKES_MISSING]) if with_gaps and structure.TAKES_MISSING in table else []

    @cache
    def routed(piece: Piece) -> Piece:
        condition = piece.condition
        if condition.column not in with_gaps or condition.encoded or condition.missing:
            return piece  # A one-hot column has a number for a missing value.
        return Piece(f"({piece.text} or missing)", condition._replace(missing=True))

    rules = list(rules)
    for place, flags in enumerate(routes):
        if len(flags) == len(rules[place]):  # The user may have edited the text.
            rules[place] = [routed(p) if flag == "y" else p for p, flag in zip(rules[place], flags, strict=True)]
    classes = [Piece(f"=> {rule.label}", rule.outcome[0]) for rule in parsed if rule.outcome]
    decoded, notes = decode(rules, tables[0], columns, reading, classes)
    if not decoded:
        return rules, notes
    if routes:  # A condition in words says for itself whether a missing value passes.
        table[structure.TAKES_MISSING] = [
            "".join("n" if piece.text in decoded else flag for piece, flag in zip(rule, flags, strict=False))
            for rule, flags in zip(rules, routes, strict=True)
        ]
    return [[decoded.get(piece.text, piece) for piece in rule] for rule in rules], notes


def _absent_notes(terms: Terms, rules: list[Rule]) -> list[str]:
    """Name the values that never occur. If none of a column's does, the data codes it in another way."""
    notes: list[str] = []
    for column, absent in terms.absent.items():
        conditions: set[Condition] = {term for rule in rules for term in rule.conditions if term.column == column}
        named = {word for condition in conditions for word in condition.words}
        if len(absent) > 1 and named <= set(absent):
            raise InputError(
                f"The column {quoted(column)} has no value {listed(absent)}, nor any other that the rules name; "
                f"it has {listed(sorted(terms.values[column].present))}."
            )
        notes.append(Note(f"No row has {listed(absent)} in the column {quoted(column)}.", "absent", warns=True))
    return notes


def compare_test_table(rules: Sequence[Rule], training: Vocabulary, test: DataTable) -> list[str]:
    """Refuse a test table that the rules do not fit. Give notes on the values that the data does not share with it."""
    values = Vocabulary(test)
    conditions = dict.fromkeys(condition for rule in rules for condition in (*rule.conditions, *rule.outcome))
    try:
        test.require_fit(condition.column for condition in conditions)
    except InputError as error:
        raise InputError(f"In the test table, {as_clause(error)}.", error.remedy) from None

    outcomes = {condition for rule in rules if not rule.itemset for condition in rule.outcome}
    notes: list[str] = []
    for column in dict.fromkeys(condition.column for condition in conditions if not condition.is_range):
        named = [condition for condition in conditions if condition.column == column and not condition.is_range]
        foreign = [value for value in values[column].present if not training[column].find(value)]
        absent = [condition for condition in named if _is_absent(condition, values)]
        is_class = not outcomes.isdisjoint(named)
        if not foreign or not (absent or is_class):
            continue
        foreign_share = sum(map(values[column].count, foreign)) / count_examples(test)
        if not outcomes.isdisjoint(absent) and foreign_share >= FOREIGN_SHARE:
            raise InputError(
                f"The test table spells the classes differently: its column {quoted(column)} has {listed(foreign)}, "
                f"where the data has {listed(training[column].present)}. Make them the same."
            )
        text = f"In the test table, {quoted(column)} has {listed(foreign)}, which the data does not have."
        notes.append(Note(text, "unseen", warns=True))
    return notes


def _is_absent(condition: Condition, values: Vocabulary) -> bool:
    """Say whether no row holds any of the values that a condition names."""
    named = condition._replace(negated=False, missing=False)
    return bool(condition.words or condition.numbers) and not named.accepts(values.data[condition.column]).any()
