"""A network's question, put to the bare rows: the answer of `cpest.ask`, which assumes no graph."""

import math
from collections.abc import Mapping

from cpest.common.arrays import Progress
from cpest.common.errors import InputError, quoted
from cpest.networks.model import describe
from cpest.rules.counting.parser import Parser
from cpest.rules.counting.terms import Terms
from cpest.rules.discovery.cuts import readable
from cpest.rules.discovery.questions import Explanation, Questions
from cpest.tables.bins import interval_of
from cpest.tables.data import DataSource, DataTable, read_data_table
from cpest.ui.network.loaded import Loaded
from cpest.ui.network.question import Asked
from cpest.ui.shell.blocks import call


def prepare(rows: DataSource, query: Mapping[str, str], seed: int, progress: Progress) -> Questions:
    """Learn from the rows how the query depends on their other columns."""
    table = read_data_table(rows)
    return Questions(table, conditions(table, query), seed=seed, progress=progress)


def explain(questions: Questions, loaded: Loaded, asked: Asked) -> Explanation:
    """Answer for the evidence."""
    return questions.explain(_given(questions, loaded, asked) or {})


def code(questions: Questions, loaded: Loaded, asked: Asked, seed: int) -> list[str]:
    """The Python that gives the same answer."""
    source, reading = "data", {}
    if loaded.table is not None:
        source, reading = repr(loaded.data_name), loaded.table.options.keywords()
    given = repr(_given(questions, loaded, asked) or {})
    asking = call("cpest.ask", source, repr(questions.target), given, seed=seed, **reading)
    return ["import cpest", f"without_graph = {asking}", "print(without_graph)"]


def _given(questions: Questions, loaded: Loaded, asked: Asked) -> str:
    """The table itself can take a typed number as it is, and not only its bin."""
    return conditions(questions.data, asked.evidence if loaded.table is None else asked.as_typed().evidence)


def conditions(table: DataTable, assignment: Mapping[str, str]) -> str:
    """Write states as conditions on a table's columns. A bin of a column of numbers becomes its two ends."""
    parser, texts = Parser(Terms(table), allow_absent=False), []
    for name, state in assignment.items():
        tests = [("=", state)]
        if table[name].numeric and (interval := interval_of(state)):
            above, below = ">=" if interval.low_closed else ">", "<=" if interval.high_closed else "<"
            ends = {above: interval.low, below: interval.high}
            tests = [(sign, table[name].show(end)) for sign, end in ends.items() if math.isfinite(end)]
        for sign, value in tests:
            condition = readable(parser, name, sign, [value])
            if condition is None:
                raise InputError(f"No row has {quoted(describe({name: state}))}.")
            texts.append(condition.text)
    return " and ".join(texts)
