"""From a data table to a suggested graph, as edge text that can be edited, and how it fares on other rows."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from graphlib import CycleError
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, Ints, Progress, no_progress
from cpest.common.errors import InputError, listed, quoted
from cpest.common.notes import warn
from cpest.common.statistics import mean_and_error
from cpest.model.columns import usable_columns
from cpest.model.outcome import Outcome
from cpest.networks.graphs.structure import LEARNERS, OUTCOME, Columns, ancestors
from cpest.networks.learning.classification import SWEEPS, NewRows, accuracy
from cpest.networks.learning.fitting import Prior
from cpest.networks.learning.missing import Training
from cpest.networks.learning.sampler import mean_tables
from cpest.networks.model import Network, describe
from cpest.networks.readers.edges import format_edges, parse_edges, resolve_parents
from cpest.networks.samples import MISSING, rarest
from cpest.tables.data import DataSource, DataTable, read_data_table
from cpest.tables.discrete import Cuts, discretise
from cpest.tables.folds import assign_folds
from cpest.tables.options import TableOptions

FOLDS = p.Parameter("folds", "Folds", 5, 2, 100, "The number of parts for cross-validation.", whole=True)
RESAMPLES = p.Parameter("resamples", "Resamples", 100, 1, 10_000, "How often the rows are drawn again.", whole=True)
CHAINS = 2  # Of data augmentation in each fold. Its error is small beside that of the held-out rows.

Pairs: TypeAlias = set[tuple[str, str]]
Edges: TypeAlias = str | Iterable[Sequence[str]] | None
"""Pairs of a parent and its child, or edges as `network_from_edges` takes them."""


def suggest_edges(
    path: DataSource,
    outcome: str,
    kind: str = "tree",
    *,
    required: Edges = None,
    forbidden: Edges = None,
    keep: Collection[str] = (),
    bins: int = 3,
    cuts: Cuts | None = None,
    **reading: Any,
) -> str:
    r"""Learn a graph over a table's columns. Its arrows say what predicts what, not what causes what.

    Incomplete rows are used. ID-like columns are left out, and with a warning so are those that give the outcome away.

    Parameters
    ----------
    path : path, open file, bytes, text or DataFrame
    outcome : str
        The column to predict.
    kind : {"tree", "naive", "bic", "none"}, default "tree"
        Tree-augmented naive Bayes, plain naive Bayes, the graph that hill climbing on BIC reaches, or no edges at all.
    required, forbidden : list of (parent, child), or str, optional
        Edges that the graph must have, and must not have. Text is read as by `network_from_edges`, so "* -> age"
        forbids every edge into age. Forbidding an edge leaves its reverse allowed.
    keep : collection of str, optional
        Columns to use although they would be left out. Those of a required edge are kept too.
    bins, cuts
        As in `network_from_edges`, which should be given the same.
    **reading
        How to read the table, as in `read_data`.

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
    >>> print(suggest_edges(table, "ill", required=[("chills", "fever")], forbidden="ill -> chills"))
    ill -> fever
    chills -> fever
    """
    p.one_of("kind", kind, LEARNERS)
    columns, _, _ = _read(path, outcome, required, forbidden, keep, bins, cuts, reading)
    return format_edges(columns.parents(LEARNERS[kind].learn(columns)))


def compare_graphs(
    path: DataSource,
    outcome: str,
    *,
    folds: int = 5,
    seed: int = 0,
    required: Edges = None,
    forbidden: Edges = None,
    keep: Collection[str] = (),
    bins: int = 3,
    cuts: Cuts | None = None,
    progress: Progress = no_progress,
    **reading: Any,
) -> pd.DataFrame:
    r"""Suggest a graph of each kind, and score how well each predicts the outcome, by cross-validation.

    In every fold the graph is learnt afresh, and its tables are fitted by Bayes with d = 1. The last row, "Ignore every
    finding", has no edges: a graph that does not beat it is of no use.

    Parameters
    ----------
    path, outcome, required, forbidden, keep, bins, cuts, **reading
        As in `suggest_edges`. With `groups=`, a group's rows stay in one fold.
    folds : int, default 5
    seed : int, default 0
    progress : callable, optional
        Called now and then with the share of the work that is done.

    Returns
    -------
    DataFrame
        A row for each `kind`: its name (`graph`), the `edges` learnt on all rows, their number (`arrows`), and the
        held-out `accuracy`, `log_loss` (in nats; lower is better) and `excess_loss` over the best kind, each with a
        standard error in `*_se`. `attrs["notes"]` names the columns that were left out.

    Examples
    --------
    >>> table = "ill,fever,chills\n" + "yes,yes,yes\n" * 10 + "no,no,no\n" * 10
    >>> compare_graphs(table, "ill", keep=["fever", "chills"])[["kind", "arrows", "accuracy"]]
        kind  arrows  accuracy
    0  naive       2       1.0
    1   tree       3       1.0
    2    bic       2       1.0
    3   none       0       0.5
    """
    folds, seed = FOLDS.integer(folds), p.SEED.integer(seed)
    columns, groups, notes = _read(path, outcome, required, forbidden, keep, bins, cuts, reading)
    labelled = columns.codes[OUTCOME] != MISSING
    chances = _cross_validate(columns, folds, groups, np.random.default_rng(seed), progress)[..., labelled]
    classes = columns.codes[OUTCOME, labelled]
    losses = -np.log(np.maximum(chances[:, classes, np.arange(len(classes))], 1e-300))
    best = losses[losses.mean(axis=1).argmin()]
    lines = []
    for (name, kind), own_chances, own_losses in zip(LEARNERS.items(), chances, losses, strict=True):
        graph = kind.learn(columns)
        line = {"kind": name, "graph": kind.label, "edges": format_edges(columns.parents(graph)), "arrows": graph.sum()}
        scores = {"accuracy": accuracy(own_chances, classes), "log_loss": own_losses, "excess_loss": own_losses - best}
        for score, values in scores.items():
            line[score], line[f"{score}_se"] = _mean_and_error(values, None if groups is None else groups[labelled])
        lines.append(line)
    graphs = pd.DataFrame(lines)
    graphs.attrs["notes"] = notes
    return graphs


def _cross_validate(
    columns: Columns, folds: int, groups: Ints | None, rng: np.random.Generator, progress: Progress
) -> Floats:
    """Return held-out chances on the axes (kind of graph, class, row), with the graph and its tables learnt by fold.

    The folds are stratified, and keep a group together. Rows without an outcome are only ever trained on.
    """
    outcome, classes = next(iter(columns.states)), columns.codes[OUTCOME]
    labelled = classes != MISSING
    units, unit = (labelled.sum(), "rows") if groups is None else (len(np.unique(groups[labelled])), "groups")
    if units < folds:
        raise InputError(f"{folds} folds need at least {folds} {unit} with a {quoted(outcome)}, not {units}.")
    fold_of = assign_folds(len(classes), folds, rng, groups=groups, strata=classes)
    chances = np.zeros((len(LEARNERS), columns.sizes[OUTCOME], len(classes)))
    for fold in np.unique(fold_of[labelled]).tolist():
        held_out = labelled & (fold_of == fold)
        train, test = columns.take(fold_of != fold), columns.take(held_out)
        for place, kind in enumerate(LEARNERS.values()):
            net = Network(train.states, train.parents(kind.learn(train)))
            training = Training(net, net.order, train.named_codes())
            tables, _ = mean_tables(training, Prior(1), rng, SWEEPS, most_chains=CHAINS)
            chances[place][:, held_out] = NewRows(net, test.named_codes(), outcome).condition(tables)
            progress((fold + (place + 1) / len(LEARNERS)) / folds)
    return chances


def _mean_and_error(values: Floats, groups: Ints | None) -> tuple[float, float]:
    """A mean, with a standard error that takes only the groups as independent."""
    if groups is None:
        return mean_and_error(values)
    deviations = np.bincount(pd.factorize(groups)[0], values - values.mean())
    return float(values.mean()), mean_and_error(deviations)[1] * len(deviations) / len(values)


def edge_confidence(
    path: DataSource,
    outcome: str,
    kind: str = "bic",
    *,
    resamples: int = 100,
    seed: int = 0,
    required: Edges = None,
    forbidden: Edges = None,
    keep: Collection[str] = (),
    bins: int = 3,
    cuts: Cuts | None = None,
    progress: Progress = no_progress,
    **reading: Any,
) -> pd.DataFrame:
    r"""Learn the graph again on resampled rows, and count how often each edge is in it.

    Parameters
    ----------
    path, outcome, required, forbidden, keep, bins, cuts, **reading
        As in `suggest_edges`. A required edge is not imposed on the resamples, so its confidence is what the rows give
        it. With `groups=`, whole groups are resampled.
    kind : {"bic", "tree", "naive"}, default "bic"
        Only "bic" can doubt an edge from the outcome; the others always have those.
    resamples : int, default 100
    seed : int, default 0
    progress : callable, optional
        Called now and then with the share of the work that is done.

    Returns
    -------
    DataFrame
        A row for each pair of columns that is required or that any resample joined, the surest first: `parent` and
        `child` in their commoner order, the share of resamples that joined them either way (`confidence`), and the
        share of those that did so in this `direction`. Rows often cannot tell an edge from its reverse.

    Examples
    --------
    >>> edge_confidence("ill,fever\n" + "yes,yes\n" * 20 + "no,no\n" * 20, "ill", keep=["fever"])
      parent  child  confidence  direction
    0    ill  fever         1.0        1.0
    """
    p.one_of("kind", kind, LEARNERS)
    resamples, seed = RESAMPLES.integer(resamples), p.SEED.integer(seed)
    columns, groups, _ = _read(path, outcome, required, forbidden, keep, bins, cuts, reading)
    rng, rows = np.random.default_rng(seed), np.arange(columns.codes.shape[1])
    members = rows if groups is None else pd.factorize(groups)[0]
    units = int(members.max()) + 1
    imposed, times_learnt = columns.required, np.zeros(columns.required.shape)
    columns = replace(columns, required=np.zeros_like(imposed))
    for done in range(1, resamples + 1):
        times_drawn = np.bincount(rng.integers(units, size=units), minlength=units)
        times_learnt += LEARNERS[kind].learn(columns.take(np.repeat(rows, times_drawn[members])))
        progress(done / resamples)

    shares = times_learnt / resamples
    commoner = (shares > shares.T) | np.triu((shares == shares.T) & (shares > 0))
    parents, children = np.nonzero(commoner | (imposed & (shares + shares.T == 0)))
    names, joined = np.array(list(columns.states)), (shares + shares.T)[parents, children].round(12)
    edges = {"parent": names[parents], "child": names[children], "confidence": joined}
    table = pd.DataFrame(edges).assign(direction=shares[parents, children] / np.where(joined > 0, joined, np.nan))
    return table.sort_values("confidence", ascending=False, kind="stable", ignore_index=True)


def _read(
    path: DataSource,
    outcome: str,
    required: Edges,
    forbidden: Edges,
    keep: Collection[str],
    bins: int,
    cuts: Cuts | None,
    reading: dict[str, Any],
) -> tuple[Columns, Ints | None, list[str]]:
    """Return the usable columns, with the outcome first, each row's group, and notes on the other columns."""
    table = read_data_table(path, TableOptions.of(**reading), [outcome]).expanded()
    outcome = table.column(outcome)
    if table[outcome].is_too_varied:
        raise InputError(f"The outcome {quoted(outcome)} is ID-like: it has too many different values to predict.")
    must, _ = _required_and_forbidden(table, required, forbidden)
    keep = {table.column(name) for name in ([keep] if isinstance(keep, str) else keep)}
    keep |= {name for edge in must for name in edge if not table[name].is_too_varied}
    rarest = _rarest_state(discretise(table, [outcome], bins=bins, cuts=cuts).frame[outcome])
    usable = usable_columns(table, [name for name in table.names if name != outcome], rarest, keep, as_variables=True)
    others, notes = usable.names, usable.notes
    if not others:
        raise InputError(" ".join([f"No column is left to predict {quoted(outcome)} from.", *notes]))
    names = [outcome, *others]
    warn([*table.notes_on(names), *notes])
    frame = discretise(table, names, bins=bins, cuts=cuts).frame
    states = {name: list(frame[name].cat.categories) for name in names}
    if len(states[outcome]) < 2:
        raise InputError(f"The outcome {quoted(outcome)} is always {quoted(states[outcome][0])}: choose another.")
    codes = np.stack([frame[name].cat.codes.to_numpy() for name in names])
    return Columns(states, codes, *_constraints(table, names, required, forbidden)), table.groups, notes


def _rarest_state(column: pd.Series) -> Outcome:
    """A variable's least common state as an outcome, to which the policy on columns holds the others."""
    name, state, known = str(column.name), rarest(column), column.notna().to_numpy()
    return Outcome(describe({name: state}), (name,), (column == state).to_numpy(float), known, known.astype(float))


def constrain(edges: str, table: DataTable, required: Edges, forbidden: Edges) -> tuple[str, list[str]]:
    """Make a graph respect what is known, and note what that changed. A required edge replaces its reverse."""
    must, must_not = _required_and_forbidden(table, required, forbidden)
    parents, _ = resolve_parents(parse_edges(edges), table)
    present = {(parent, child) for child in parents for parent in parents[child]}
    removed, added = sorted(present & (must_not | {edge[::-1] for edge in must})), sorted(must - present)
    for parent, child in removed:
        parents[child].remove(parent)
    for parent, child in added:
        parents.setdefault(parent, [])
        parents.setdefault(child, []).append(parent)
    changes = [f"{verb} {_listed(own)}" for verb, own in (("leaves out", removed), ("adds", added)) if own]
    if not changes:
        return edges, []
    return format_edges(parents), [f"For the required and forbidden edges, the graph in use {' and '.join(changes)}."]


def _listed(edges: Iterable[tuple[str, str]]) -> str:
    return listed([f"{parent} -> {child}" for parent, child in edges])


def _required_and_forbidden(table: DataTable, required: Edges, forbidden: Edges) -> tuple[Pairs, Pairs]:
    must, must_not = _pairs(table, required, "required"), _pairs(table, forbidden, "forbidden")
    if both := sorted(must & must_not):
        raise InputError(f"An edge is both required and forbidden: {_listed(both)}.")
    return must, must_not


def _constraints(table: DataTable, names: Sequence[str], required: Edges, forbidden: Edges) -> tuple[Bools, Bools]:
    """Return the required and the forbidden edges as matrices over `names`, if a graph can respect both."""
    must, must_not = _required_and_forbidden(table, required, forbidden)
    if unusable := sorted({name for edge in must for name in edge}.difference(names)):
        raise InputError(f"A required edge names {listed(unusable)}, which cannot be a variable.")
    matrices = [np.array([[(a, b) in edges for b in names] for a in names]) for edges in (must, must_not)]
    try:
        ancestors(matrices[0])
    except CycleError as error:
        cycle = " → ".join(quoted(names[place]) for place in error.args[1])
        raise InputError(f"The required edges make a cycle: {cycle}.") from None
    return matrices[0], matrices[1]


def _pairs(table: DataTable, edges: Edges, role: str) -> Pairs:
    if edges is None or (isinstance(edges, str) and not edges.strip()):
        return set()
    try:
        if isinstance(edges, str):
            parents, _ = resolve_parents(parse_edges(edges), table)
            if not any(parents.values()):
                raise InputError(f"{quoted(edges)} has no arrow, as in 'a -> b'.")
            return {(parent, child) for child in parents for parent in parents[child]}
        pairs = set()
        for edge in edges if isinstance(edges, Iterable) else [edges]:
            if not isinstance(edge, tuple | list) or len(edge) != 2:
                raise InputError(f"{quoted(edge)} is not a pair such as ('a', 'b').")
            pairs.add((table.column(edge[0]), table.column(edge[1])))
        return pairs
    except InputError as error:
        raise InputError(f"Among the {role} edges: {error}") from None
