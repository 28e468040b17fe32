"""`count_rules`: rules from one file, counted on the data of another."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.errors import InputError, counted, quoted
from cpest.rules.counting.counted import Counted, Coverage
from cpest.rules.counting.parser import Parser
from cpest.rules.counting.tally import held_out, missing_notes, tally
from cpest.rules.counting.terms import Terms
from cpest.rules.priors import classes_of
from cpest.rules.readers.files import finish, recognise
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.tables.data import read_examples
from cpest.tables.examples import Examples
from cpest.tables.table import TableSource


@dataclass(frozen=True, eq=False)
class CountOptions:
    target: str | None = None
    test: TableSource | Examples | None = None
    split: float | None = None
    seed: int = 0
    ordered: bool | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)

    @classmethod
    def of(cls, **keywords: Any) -> "CountOptions":
        own = {name: keywords.pop(name) for name in ("target", "test", "split", "seed", "ordered") if name in keywords}
        return cls(**own, reading=ReadOptions.of(**keywords))


def count_rules(
    rules: TableSource | list[str],
    data: TableSource,
    *,
    test: TableSource | None = None,
    split: float | None = None,
    seed: int = 0,
    ordered: bool | None = None,
    target: str | None = None,
    skip_bad_rows: bool = False,
    decimal: str | None = None,
) -> pd.DataFrame:
    """A rule table with r, n and P(C) counted on `data`, and test counts from `test` or a seeded `split` of it.

    `rules` is a list of texts such as "age > 30 and sex = female => survived = yes", or anything that `read_rules`
    recognises. If `ordered`, a rule sees only the rows that earlier rules left; by default that is so for a tool's
    decision list. `target` is the class column, or "column = value" for rules that name no class.
    """
    options = CountOptions(
        target, test, split, seed, ordered, ReadOptions(skip_bad_rows=skip_bad_rows, decimal=decimal)
    )
    return count_on_data(rules, data, options).rules.to_frame()


def count_on_data(
    rules: TableSource | list[str], data: TableSource | Examples, options: CountOptions | None = None
) -> Counted:
    """Count rules on a data table."""
    options = options or CountOptions()
    target, test, split, seed, ordered = options.target, options.test, options.split, options.seed, options.ordered
    skip_bad_rows, decimal = options.reading.skip_bad_rows, options.reading.decimal
    if test is not None and split is not None:
        raise InputError("Give a test table or a split, not both.")
    reading = _texts(rules)
    texts, classes = reading.table["rule"], classes_of(reading.table)
    words = set(re.findall(r"[\w.\-]+", " ".join(texts.head(200))))
    tables = [
        each if isinstance(each, Examples) else read_examples(each, words, skip_bad_rows, decimal)
        for each in (data, test)
        if each is not None
    ]
    parser, parsed = Parser(Terms(tables), target, reading.target, set(classes)), []
    for row, text, label in zip(reading.rows, texts, classes, strict=True):
        try:
            parsed.append(parser.parse(text, label))
        except InputError as error:
            if error.remedy:
                raise
            reading.faults.add(int(row), f", {quoted(text)}: {str(error).rstrip('.')}.")
            parsed.append(None)  # type: ignore[arg-type]
    keep, left_out = reading.faults.settle(reading.rows, skip_bad_rows)
    parsed = [rule for rule, kept in zip(parsed, keep, strict=True) if kept]

    ordered, size = reading.ordered if ordered is None else ordered, tables[0].size
    held = np.zeros(size, bool) if split is None else held_out(size, p.HELD_OUT.number(split), p.SEED.integer(seed))
    order = np.arange(len(parsed)) if ordered else None
    coverage = Coverage(parsed, tables[0], ~held, order)
    table = tally(coverage)
    how = "as an ordered list, each on the rows that earlier rules left" if ordered else "each on its own"
    notes = [f"Counted on {counted(int((~held).sum()), 'row')}, {how}. P(C) = (s + 1)/(N + 2)."]
    if test is not None or split is not None:
        rows = held if test is None else np.ones(tables[1].size, bool)
        table[["test_r", "test_n"]] = tally(Coverage(parsed, tables[-1], rows, order))[["r", "n"]]
        notes.append(f"The test counts are from {counted(int(rows.sum()), 'other row')}.")
        notes += ["If the rules were learnt on all of this data, those rows are no fair test."] * (test is None)
    table = table.assign(**{"rule": texts[keep].to_numpy(), "class": [rule.label for rule in parsed]})
    notes += [
        *parser.notes,
        *missing_notes(parsed, tables),
        *(note for each in tables for note in each.notes),
        *left_out,
    ]
    recount = Reading(table, reading.rows[keep], notes, format=reading.format, ordered=ordered)
    return Counted(finish(recount, ReadOptions()), coverage)


def _texts(rules: TableSource | list[str]) -> Reading:
    if isinstance(rules, list | tuple):
        rules = pd.DataFrame({"rule": list(map(str, rules))})
    reading = recognise(rules, ReadOptions(counts=False))
    if "rule" not in reading.table:
        raise InputError("There are no rules' texts to count: a table of rules needs a column 'rule'.")
    return reading
