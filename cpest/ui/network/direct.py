"""A network's question, put to the bare rows: the answer of `cpest.ask`, which assumes no graph."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from cpest.common.arrays import Progress
from cpest.common.errors import InputError, quoted
from cpest.common.notes import of_kind
from cpest.conditions.parser import Parser
from cpest.conditions.terms import Terms
from cpest.conditions.wording import readable
from cpest.networks.model import describe
from cpest.questions.explanation import Explanation
from cpest.questions.questions import Questions
from cpest.tables.bins import interval_of
from cpest.tables.data import DataTable, read_data_table
from cpest.tables.options import TableOptions
from cpest.ui.network.loaded import Loaded
from cpest.ui.network.question import Asked
from cpest.ui.shell.blocks import call


def prepare(rows: DataTable | pd.DataFrame, query: Mapping[str, str], seed: int, progress: Progress) -> Questions:
    """Learn from the rows how the query depends on their other columns. A frame's named index holds its groups."""
    if isinstance(rows, pd.DataFrame):
        groups: Any = rows.index.name
        rows = read_data_table(rows.reset_index(drop=groups is None), TableOptions(groups=groups))
    return Questions(rows, conditions(rows, query), seed=seed, progress=progress)


def explain(questions: Questions, asked: Asked) -> Explanation:
    """Answer for the evidence."""
    return questions.explain(conditions(questions.data, asked.evidence) or {})


def table_warnings(questions: Questions) -> list[str]:
    """The notes on the table that put its answers in doubt."""
    return [*of_kind(questions.notes, "groups"), *of_kind(questions.notes, "giveaway")]


def code(questions: Questions, loaded: Loaded, asked: Asked, seed: int) -> list[str]:
    """The Python that gives the same answer."""
    source, reading = "data", questions.data.options.keywords()
    if loaded.table is not None:
        source = repr(loaded.data_name)
    elif loaded.data.index.name is not None:
        source = "data.reset_index()"
    given = repr(conditions(questions.data, asked.evidence) or {})
    asking = call("cpest.ask", source, repr(questions.target), given, seed=seed, **reading)
    return ["import cpest", f"without_graph = {asking}", "print(without_graph)"]


def conditions(table: DataTable, assignment: Mapping[str, str]) -> str:
    """Write states as conditions on a table's columns. A bin of a column of numbers becomes its two ends."""
    parser, texts = Parser(Terms(table), allow_absent=False), []
    for name, state in assignment.items():
        tests = [("=", state)]
        if table[name].holds_numbers and (interval := interval_of(state)):
            above, below = ">=" if interval.low_closed else ">", "<=" if interval.high_closed else "<"
            ends = {above: interval.low, below: interval.high}
            tests = [(sign, table[name].show(end)) for sign, end in ends.items() if math.isfinite(end)]
        for sign, value in tests:
            condition = readable(parser, name, sign, [value])
            if condition is None:
                raise InputError(f"No row has {quoted(describe({name: state}))}.")
            texts.append(condition.text)
    return " and ".join(texts)
