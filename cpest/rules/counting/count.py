"""`count_rules`: rules from one source, counted on the data of another."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.common.notes import Note, of_kind, warn
from cpest.conditions.condition import non_answer_notes
from cpest.rules.counting.baskets import read_baskets, sides_of
from cpest.rules.counting.comparison import Comparison, confirm, outside_notes, rounding_matters
from cpest.rules.counting.counted import Counted, Coverage
from cpest.rules.counting.matching import Matched, compare_test_table, match_rules
from cpest.rules.readers import structure
from cpest.rules.readers.columns import OWN
from cpest.rules.readers.files import finish
from cpest.rules.readers.reading import READ_KEYWORDS, TABLE_KEYWORDS, Reading, ReadOptions
from cpest.rules.readers.recognition import RuleSource, recognise
from cpest.rules.table import RESULTS
from cpest.tables.data import DataSource, DataTable, read_data_table
from cpest.tables.folds import held_out
from cpest.tables.frames import as_pandas
from cpest.tables.groups import dependence_notes, groups_of
from cpest.tables.options import DEFAULT_OPTIONS, TableOptions, check_keywords
from cpest.tables.schema import Schema
from cpest.tables.source import load_source

# The columns of a rule table that a recount does not outdate.
KEPT = ["truth", "noise", structure.LEAF, structure.FLOAT32, structure.TAKES_MISSING, structure.ITEMSET]
COUNT_KEYWORDS = ["target", "test", "split", "seed", "ordered"]
SAMPLED_RULES = 200  # From how many rules' words the data's header is recognised.


@dataclass(frozen=True, eq=False)
class CountOptions:
    """How to count. `count_rules` describes each option."""

    target: str | None = None
    test: DataSource | None = None
    split: float | None = None
    seed: int = 0
    ordered: bool | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)  # For the rules.
    data: TableOptions = DEFAULT_OPTIONS  # For the data and the test table.
    table: DataTable | None = None  # The data as a table, if the caller has read it already. It may still be baskets.
    keep_given: bool = False  # Whether a given P(C), and columns that cpest does not know, outlast the recount.

    @classmethod
    def of(cls, *, keep_given: bool = False, **keywords: Any) -> "CountOptions":
        """Sort the keyword arguments of `count_rules` and `read_rules` into options."""
        check_keywords(keywords, [*COUNT_KEYWORDS, *READ_KEYWORDS])
        own = {name: keywords.pop(name) for name in COUNT_KEYWORDS if name in keywords}
        data = TableOptions(**{name: keywords.pop(name) for name in TABLE_KEYWORDS if name in keywords})
        shared = TableOptions(decimal=data.decimal, encoding=data.encoding, skip_bad_rows=data.skip_bad_rows)
        return cls(**own, reading=ReadOptions(**keywords, table=shared), data=data, keep_given=keep_given)


def count_rules(
    rules: RuleSource,
    data: DataSource,
    *,
    test: DataSource | None = None,
    split: float | None = None,
    seed: int = 0,
    ordered: bool | None = None,
    target: str | None = None,
    counts: str | Literal[False] | None = None,
    groups: str | Literal[False] | None = None,
    day_first: bool | None = None,
    kinds: Mapping[str, str | Sequence[str]] | None = None,
    skip_bad_rows: bool = False,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    names: Sequence[str] = (),
    missing: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    class_order: Sequence[str] | None = None,
    feature_names: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Count rules on a data table. Their text is parsed against its columns and values, and is never evaluated.

    Parameters
    ----------
    rules : list of str, or anything that `read_rules` takes
        A text is a conjunction and a class, as in ``"age > 30 and sex = female => survived = yes"``.
    data : path, open file, bytes, str or DataFrame
        A table with a row for each example. For association rules also baskets: one on each line, a row for
        each item, or a list of lists.
    test : path, open file, bytes, str or DataFrame, optional
        A second table, which gives ``test_r`` and ``test_n``.
    split : float, optional
        The share of the rows to hold out for test counts, in place of `test`.
    seed : int
        Chooses the rows of the split.
    ordered : bool, optional
        Whether a rule sees only the rows that earlier rules left. By default the rules' format says, or else their
        own counts do.
    target : str, optional
        The class column; or ``"column = value"``, for rules that name no class.
    counts : str or False, optional
        The column that says how many examples each row stands for. Like `groups`, it is found unless this is False.
    groups : str, optional
        The column that says whose row it is. A split keeps a group's rows on one side.
        Where each row is one item, it is the basket.
    day_first : bool, optional
        Whether 03/04/2024 is in April, where the data leaves it in doubt.
    kinds : mapping, optional
        How to read some columns of the data, as in ``{"zip": "words"}``.
    skip_bad_rows : bool
        Leave out the rules and the rows that cannot be used, with a note, instead of refusing them.
    decimal, encoding : str, optional
        The decimal mark and the encoding of the files, where they cannot be found out.
    sheet, header, names, missing : optional
        The data's sheet, whether it has a header, its columns' names, and further cells that mean "missing".
    class_order : sequence of str, optional
        The classes that the rules' 0, 1, … stand for, where the data does not settle it; or as for `read_rules`.
    columns, feature_names : optional
        How to read the rules, as for `read_rules`.

    Returns
    -------
    DataFrame
        A rule table with ``r``, ``n``, ``total``, ``class_total`` and ``prior``, which is (s + 1)/(N + 2).
        ``attrs["notes"]`` say how it was counted, and when and why that differs from the file's own counts.

    Examples
    --------
    >>> data = pd.DataFrame({"age": [8, 35, 40, 61], "fit": ["yes", "yes", "no", "no"]})
    >>> count_rules(["age > 30 => fit = no"], data)[["class", "r", "n", "prior"]]
          class    r    n  prior
    0  fit = no  2.0  3.0    0.5
    """
    table = TableOptions(
        sheet, decimal, encoding, header, names, missing, skip_bad_rows, counts, groups, day_first, kinds
    )
    options = CountOptions.of(columns=columns, class_order=class_order, feature_names=feature_names, **table.keywords())
    options = replace(options, target=target, test=test, split=split, seed=seed, ordered=ordered)
    result = count_on_data(rules, data, options).rules
    warn(result.notes)
    return result.to_frame()


def count_on_data(rules: RuleSource, data: DataSource, options: CountOptions | None = None) -> Counted:
    """Count rules on a data table, and keep the rows behind the counts."""
    options = options or CountOptions()
    if options.test is not None and options.split is not None:
        raise InputError("Give a test table or a split, not both.")
    if options.ordered not in (None, True, False):
        raise InputError(f"ordered = {quoted(options.ordered)} must be True, False or None.")
    reading = recognise(rules, options.reading, for_counting=True)
    if "rule" not in reading.table:
        raise InputError(
            f"There are no rules' texts to count: a table of rules needs a column 'rule', and this one has "
            f"{listed(reading.table)}.",
            "columns",
        )
    examples, test = _read_tables(reading, data, options)
    if options.split is not None and examples.groups is None:
        examples = examples.expanded()  # A row that stands for many examples is split too.
    matched = match_rules(reading, examples, test, options.target, options.reading)

    coverage, table, comparison_notes = _count_all_rows(matched, examples, options.ordered)
    test_notes = []
    if options.split is not None:
        share, seed = p.HELD_OUT.number(options.split), p.SEED.integer(options.seed)
        held = held_out(examples.size, share, seed, groups=groups_of(examples))
        coverage = Coverage(matched.rules, examples, ~held, coverage.order)
        table = coverage.tally()
        test_notes = _add_test_counts(table, Coverage(matched.rules, examples, held, coverage.order))
        test_notes.append("If the rules were learnt on all of this data, those rows are no fair test.")
        test_notes += dependence_notes(examples)
    elif test is not None:
        differences = compare_test_table(matched.rules, matched.terms.values, test)
        on_test = Coverage(matched.rules, test, np.ones(test.size, bool), coverage.order)
        test_notes = _add_test_counts(table, on_test)
        test_notes += differences + [_of_test_table(note) for note in _data_notes(on_test)]
    elif {"test_r", "test_n"} <= set(matched.reading.table):
        table[["test_r", "test_n"]] = matched.reading.table[["test_r", "test_n"]]
        test_notes.append("The test counts are the file's own.")

    how = (
        "each on its own" if coverage.order is None else "as an ordered list, each on the rows that earlier rules left"
    )
    notes = [
        f"Counted on {_extent(table, coverage)}, {how}. P(C) = (s + 1)/(N + 2).",
        *comparison_notes,
        *matched.notes,
        *test_notes,
        *reading.source_notes,
        *_data_notes(coverage),
    ]
    table = _rule_table(table, matched, coverage)
    if options.keep_given:
        table = _with_given(table, matched.reading.table)
    recount = Reading(table, matched.reading.rows, notes, format=reading.format, style=reading.style)
    return Counted(finish(recount, ReadOptions(prior=options.reading.prior)), coverage, reading.typed)


def _read_tables(reading: Reading, data: DataSource, options: CountOptions) -> tuple[DataTable, DataTable | None]:
    """Read the data, and any test table like it. That need not have the columns of counts and groups."""
    texts, sides = reading.table["rule"], sides_of(reading.table["rule"])

    def read(
        source: DataSource,
        how: TableOptions,
        words: Collection[str],
        table: DataTable | None,
        like: Schema | None = None,
    ) -> DataTable:
        source = as_pandas(source)
        if not isinstance(source, pd.DataFrame | DataTable | list | tuple | pd.Series):
            source = load_source(source, how.encoding)
        if sides and (found := read_baskets(source, how, sides, words, options.target)):
            baskets, in_braces = found
            is_same = texts.str.replace(" ", "") == [text.replace(" ", "") for text in in_braces]
            reading.table["rule"] = texts.where(is_same, in_braces)
            return baskets
        return read_data_table(table or source, how, words, like, examples=True)

    words = set(re.findall(r"[\w.\-]+", " ".join(texts.head(SAMPLED_RULES))))
    examples = read(data, options.data, words, options.table)
    if options.test is None:
        return examples, None
    groups = options.data.groups if of_kind(examples.notes, "baskets") else None
    how = replace(options.data, counts=None, groups=groups, kinds=())
    return examples, read(options.test, how, examples.names, None, examples.schema)


def _count_all_rows(
    matched: Matched, data: DataTable, ordered: bool | None
) -> tuple[Coverage, pd.DataFrame, list[str]]:
    """Count on the whole table, and let the file's own counts decide the order and confirm what was guessed."""
    reading = matched.reading
    places = reading.table.get(structure.LIST_POSITION, range(len(reading.table)))  # They outlast a sorting.

    def count(is_ordered: bool) -> Comparison:
        order = np.argsort(np.asarray(places), kind="stable") if is_ordered else None
        coverage = Coverage(matched.rules, data, np.ones(data.size, bool), order)
        return Comparison(reading, coverage, coverage.tally())

    is_ordered = structure.LIST_POSITION in reading.table if ordered is None else ordered
    best, notes = count(is_ordered), []
    conditions = best.coverage.conditions
    if reading.has_counts:
        if ordered is None and not reading.order_known and not best.agreement.all():
            other = count(not is_ordered)
            if other.fits_better_than(best):
                best, finding = other, "unordered" if is_ordered else "ordered"
                notes.append(f"The file's own counts show that its rules are {finding}.")
        notes += best.notes()
    elif reading.format.rounding and any(rounding_matters(condition, data) for condition in conditions):
        doubt = f"The file has no counts to check the recount against. {reading.format.rounding}"
        notes.append(Note(doubt, "recount", warns=structure.LEAF in reading.table))
    notes += outside_notes(conditions, data, reading.typed)
    notes += [confirm(guess, best if reading.has_counts else None) for guess in matched.terms.guesses.values()]
    return best.coverage, best.recount, notes


def _add_test_counts(table: pd.DataFrame, coverage: Coverage) -> list[str]:
    counts = coverage.tally()
    table[["test_r", "test_n"]] = counts[["r", "n"]]
    return [f"The test counts are from {_extent(counts, coverage, 'other row')}."]


def _of_test_table(note: str) -> str:
    """A note on the test table. It offers no option, since that would be set for the training data."""
    return Note(f"Test table: {note}", warns=Note.of(note).warns)


def _extent(counts: pd.DataFrame, coverage: Coverage, noun: str = "row") -> str:
    """Say how many rows were counted, which leaves out those without a class."""
    used, rows = int(counts["total"].max()), int(coverage.rows.sum())
    if coverage.data.weights is not None:
        return f"{counted(used, 'example')} in {counted(rows, noun)}"
    return counted(rows, noun) if used == rows else f"{used:,} of {counted(rows, noun)}"


def _data_notes(coverage: Coverage) -> list[str]:
    """Say how the table was read, what is doubtful in the columns that the rules use, and what is missing there."""
    conditions, data = coverage.conditions, coverage.data
    heads = dict.fromkeys((rule.outcome, rule.itemset) for rule in coverage.parsed)
    outcomes = [condition for outcome, _ in heads for condition in outcome]
    classes = {condition for outcome, itemset in heads if not itemset for condition in outcome}

    def with_gaps(columns: set[str]) -> list[str]:
        return sorted(name for name in columns if data[name].missing.any())

    notes = []
    asked_for = {condition.column for condition in conditions if condition.missing}
    if columns := with_gaps({condition.column for condition in conditions} - asked_for):
        notes.append(f"Values are missing in {listed(columns)}; a missing value satisfies no condition.")
    if columns := with_gaps(asked_for):
        notes.append(
            f"Values are missing in {listed(columns)}; those rows are counted where a condition asks for them, or "
            "where a one-hot column is 0."
        )
    if columns := with_gaps({condition.column for condition in classes if not condition.is_about_missing}):
        notes.append(f"Rows where the class {listed(columns)} is missing are not counted, in n or in N.")
    notes += non_answer_notes(data, [condition for condition in outcomes if condition in classes])
    if columns := with_gaps({condition.column for condition in outcomes if condition not in classes}):
        notes.append(f"An association rule counts a row where {listed(columns)} is missing as wrong.")
    return [*notes, *data.notes_on(dict.fromkeys(part.column for part in [*conditions, *outcomes]))]


def _rule_table(counts: pd.DataFrame, matched: Matched, coverage: Coverage) -> pd.DataFrame:
    """Join the counts to the rules' texts and classes, and to what else of the file still holds."""
    source = matched.reading.table
    table = pd.concat([counts, source[[name for name in ("rule", *KEPT) if name in source]]], axis=1)
    table["class"] = pd.Series([rule.label for rule in matched.rules], dtype=str)
    if coverage.order is not None:
        table[structure.LIST_POSITION] = np.argsort(coverage.order) + 1.0
    sizes = table.groupby("class")["class_total"].first()
    if structure.LEAF in table and (len(sizes) > 2 or (len(sizes) == 2 and sizes.sum() < table["total"].max())):
        table = pd.concat([table, coverage.tally_by_class()], axis=1)  # Of only two classes, r and n say it all.
    return table


def _with_given(table: pd.DataFrame, source: pd.DataFrame) -> pd.DataFrame:
    """Carry over a P(C) that was given and not counted, and the columns that mean nothing to cpest."""
    others = [name for name in source if name not in (*OWN, *RESULTS) and not structure.is_structure(name)]
    table = pd.concat([table, source[others]], axis=1)
    if "prior" not in source:
        return table
    is_counted = pd.Series(source.get("prior_source", ""), source.index, dtype=str).str.lower() == "data"
    return table.assign(prior=source["prior"].mask(is_counted))
