"""A table's columns as variables, and the graphs that are suggested for them."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from cpest.common.errors import counted
from cpest.common.notes import warnings_in
from cpest.common.wording import with_error
from cpest.tables.data import DataTable
from cpest.ui.network.content.studies import TIE, joined, with_errors
from cpest.ui.shell.blocks import Blocks, Heading, Notice, Table, Text, small

MOST_COLUMNS = 200
MOST_STATES = 6
SHAPES = {
    "naive": "The outcome points at every other column.",
    "tree": "As naive Bayes, and each column also depends on one other.",
    "bic": "Only the arrows for which the data has enough evidence.",
    "none": "No arrows: everyone gets the same answer.",
}
CAUTION = "An arrow is not a cause: it says only that two columns vary together."


def columns(table: DataTable, states: Mapping[str, Sequence[str]]) -> Blocks:
    """Each column with its states in a network, or the reason why it cannot be a variable."""
    summary = table.summary()
    rows = []
    for column in summary.head(MOST_COLUMNS).itertuples():
        if column.column in states:
            own = list(states[column.column])
            described = " · ".join(own[:MOST_STATES])
            if len(own) > MOST_STATES:
                described += f" and {len(own) - MOST_STATES:,} more"
        elif column.kind == "identifier":
            described = "left out: it looks like an ID"
        else:
            described = f"left out: it is {column.kind}"
        rows.append({"Column": column.column, "States": described, "Missing": int(column.missing)})
    blocks: Blocks = [Table(pd.DataFrame(rows), wordy=["States"])]
    if len(summary) > MOST_COLUMNS:
        blocks.append(small(f"The first {MOST_COLUMNS} of {len(summary):,} columns."))
    return blocks


def card(graph: Mapping[str, Any]) -> Blocks:
    """One suggested graph with its cross-validated scores, from a row of `compare_graphs`."""
    scores = (
        f"Accuracy {with_error(graph['accuracy'], graph['accuracy_se'])}\n"
        f"Log loss {with_error(graph['log_loss'], graph['log_loss_se'])}\n"
        f"{counted(graph['arrows'], 'arrow')}"
    )
    return [Heading(graph["graph"]), small(scores)]


def verdict(graphs: pd.DataFrame, outcome: str) -> Blocks:
    """Which graph predicts best, unless the scores cannot tell, and which are no better than no graph."""
    left_out = warnings_in(graphs.attrs["notes"])
    graphs = graphs.set_index("kind")
    baseline, graphs = graphs.loc["none"], graphs.drop("none")
    useless = graphs["log_loss"] > baseline["log_loss"] + TIE
    leading = (graphs["log_loss"] < baseline["log_loss"] - TIE) & (graphs["excess_loss"] <= graphs["excess_loss_se"])
    sentences = []
    if leading.sum() == 1:
        sentences.append(f"By log loss, {_named(graphs[leading])} predicts {outcome} best.")
    elif leading.any():
        sentences.append(
            f"Log loss cannot tell {_named(graphs[leading])} apart, though for one case they may differ much."
        )
    else:
        sentences.append(f"No graph predicts {outcome} better than none at all.")
    worse = {"gives better probabilities": useless, "is more accurate": graphs["accuracy"] < baseline["accuracy"] - TIE}
    if beaten := [f"{way} than {_named(graphs[which])}" for way, which in worse.items() if which.any()]:
        sentences.append(f"Ignoring every finding {', and '.join(beaten)}.")
    how = "The scores are cross-validated, ± one standard error. A lower log loss means better probabilities."
    blocks: Blocks = [Text(" ".join(sentences)), small(f"{how} {CAUTION}")]
    if left_out:
        blocks.append(Notice("\n".join([*left_out, "A column is kept if a required edge names it."]), "warning"))
    return blocks


def _named(graphs: pd.DataFrame) -> str:
    return joined([f"“{label}”" for label in graphs["graph"]])


def scores(graphs: pd.DataFrame) -> Table:
    """The graphs' scores as one table, for the handout."""
    shown = {"Graph": graphs["graph"], "Arrows": graphs["arrows"]}
    shown["Accuracy"] = with_errors(graphs, "accuracy")
    shown["Log loss"] = with_errors(graphs, "log_loss")
    return Table(pd.DataFrame(shown))
