"""From a data table to a suggested graph, as edge text that can be edited."""

from typing import Any

import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Progress, no_progress
from cpest.common.errors import InputError, quoted
from cpest.networks import samples
from cpest.networks.graphs import structure
from cpest.networks.readers.edges import format_edges
from cpest.tables.data import DataSource, read_data_table
from cpest.tables.discrete import Cuts, discretise, usable_columns
from cpest.tables.options import TableOptions

FOLDS = p.Parameter("folds", "Folds", 5, 2, 100, "The number of parts for cross-validation.", whole=True)


def suggest_edges(
    path: DataSource, outcome: str, kind: str = "tree", *, bins: int = 3, cuts: Cuts | None = None, **reading: Any
) -> str:
    r"""Learn a graph over a table's columns. Its arrows say what predicts what, not what causes what.

    Incomplete rows are used. ID-like and empty columns are left out; `network_from_edges` notes which.

    Parameters
    ----------
    path : path, open file, bytes, text or DataFrame
    outcome : str
        The column to predict.
    kind : {"tree", "naive", "bic"}, default "tree"
        Tree-augmented naive Bayes, plain naive Bayes, or the graph that hill climbing on BIC reaches.
    bins, cuts
        As in `network_from_edges`, which should be given the same.
    **reading
        `sheet`, `decimal`, `encoding`, `header`, `names`, `missing` and `skip_bad_rows`, as in `read_data`.

    Returns
    -------
    str
        Edges for `network_from_edges`.

    Examples
    --------
    >>> table = "ill,fever,chills\n" + "yes,yes,yes\n" * 9 + "yes,no,no\n" * 3 + "no,no,no\n" * 9
    >>> print(suggest_edges(table, "ill"))
    ill -> fever, chills
    fever -> chills
    """
    p.one_of("kind", kind, structure.LEARNERS)
    states, codes, outcome = _read(path, outcome, bins, cuts, reading)
    return format_edges(structure.LEARNERS[kind].learn(states, codes, outcome))


def compare_graphs(
    path: DataSource,
    outcome: str,
    *,
    folds: int = 5,
    seed: int = 0,
    bins: int = 3,
    cuts: Cuts | None = None,
    progress: Progress = no_progress,
    **reading: Any,
) -> pd.DataFrame:
    r"""Suggest a graph of each kind, and score how well each predicts the outcome, by cross-validation.

    In every fold the graph is learnt afresh, and its tables are fitted by Bayes with d = 1.

    Parameters
    ----------
    path, outcome, bins, cuts, **reading
        As in `suggest_edges`.
    folds : int, default 5
    seed : int, default 0
    progress : callable, optional
        Called now and then with the share of the work that is done.

    Returns
    -------
    DataFrame
        A row for each `kind`: its name (`graph`), the `edges` learnt on all rows, their number (`arrows`), and the
        held-out `accuracy` and `log_loss` (in nats; lower is better), each with a standard error in `*_se`.

    Examples
    --------
    >>> table = "ill,fever,chills\n" + "yes,yes,yes\n" * 10 + "no,no,no\n" * 10
    >>> compare_graphs(table, "ill")[["kind", "arrows", "accuracy"]]
        kind  arrows  accuracy
    0  naive       2       1.0
    1   tree       3       1.0
    2    bic       2       1.0
    """
    folds, seed = FOLDS.integer(folds), p.SEED.integer(seed)
    states, codes, outcome = _read(path, outcome, bins, cuts, reading)
    scores = structure.cross_validate(states, codes, outcome, folds, seed, progress)
    graphs = [kind.learn(states, codes, outcome) for kind in structure.LEARNERS.values()]
    scores.insert(2, "edges", [format_edges(parents) for parents in graphs])
    scores.insert(3, "arrows", [sum(map(len, parents.values())) for parents in graphs])
    return scores


def _read(
    path: DataSource, outcome: str, bins: int, cuts: Cuts | None, reading: dict[str, Any]
) -> tuple[structure.States, samples.Codes, str]:
    """Return the usable columns' states and codes, and the outcome as the table spells it."""
    table = read_data_table(path, TableOptions(**reading), [outcome])
    outcome = table.column(outcome)
    if table[outcome].is_identifier:
        raise InputError(f"The outcome {quoted(outcome)} is ID-like: it has too many different values to predict.")
    others, notes = usable_columns(table, [name for name in table.names if name != outcome])
    if not others:
        raise InputError(" ".join([f"No column is left to predict {quoted(outcome)} from.", *notes]))
    frame = discretise(table, [outcome, *others], bins=bins, cuts=cuts).frame
    states = {name: list(frame[name].cat.categories) for name in frame}
    if len(states[outcome]) < 2:
        raise InputError(f"The outcome {quoted(outcome)} is always {quoted(states[outcome][0])}: choose another.")
    return states, {name: frame[name].cat.codes.to_numpy() for name in frame}, outcome
