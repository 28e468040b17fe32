"""A network's question, put to the bare rows: the answer of `cpest.ask`, which assumes no graph."""

from collections.abc import Mapping

import pandas as pd

from cpest.common.arrays import Progress
from cpest.common.notes import warnings_in
from cpest.networks.direct import as_conditions, as_table
from cpest.questions.explanation import Explanation
from cpest.questions.questions import Questions
from cpest.tables.data import DataTable
from cpest.ui.network.loaded import Loaded
from cpest.ui.network.question import Asked
from cpest.ui.shell.blocks import call


def prepare(rows: DataTable | pd.DataFrame, query: Mapping[str, str], seed: int, progress: Progress) -> Questions:
    """Learn from the rows how the query depends on their other columns. A frame's named index holds its groups."""
    if isinstance(rows, pd.DataFrame):
        rows = as_table(rows)
    return Questions(rows, as_conditions(rows, query), seed=seed, progress=progress)


def explain(questions: Questions, asked: Asked) -> Explanation:
    """Answer for the evidence."""
    return questions.explain(as_conditions(questions.data, asked.evidence) or {})


def table_warnings(questions: Questions) -> list[str]:
    """The notes on the table that put its answers in doubt."""
    return list(warnings_in(questions.notes))


def code(questions: Questions, loaded: Loaded, asked: Asked, seed: int) -> list[str]:
    """The Python that gives the same answer."""
    source, reading = "data", questions.data.options.keywords()
    if loaded.table is not None:
        source = repr(loaded.data_name)
    elif loaded.data.index.name is not None:
        source = "data.reset_index()"
    given = repr(as_conditions(questions.data, asked.evidence) or {})
    asking = call("cpest.ask", source, repr(questions.target), given, seed=seed, **reading)
    return ["import cpest", f"without_graph = {asking}", "print(without_graph)"]
