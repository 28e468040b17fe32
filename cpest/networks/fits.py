"""Whole fitted tables: a network under one of the three fits, and one variable's table under all of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from cpest.common import limits
from cpest.common import parameters as p
from cpest.common.arrays import Floats, Progress, no_progress
from cpest.common.errors import listed
from cpest.common.notes import Note, warn
from cpest.networks import samples
from cpest.networks.answers import ESTIMATES, missing_counts, missing_notes
from cpest.networks.conditions import Evidence, observed
from cpest.networks.inference.layout import Layout, Tables
from cpest.networks.learning import fitting, missing, sampler
from cpest.networks.learning.acceleration import Runs
from cpest.networks.model import Network, describe_row

MOST_CELLS_LISTED = 100_000
DUST = 1e-9  # What EM leaves of an expected count whose limit is 0.
ROUGH = 0.02  # A sampled cell with a larger standard error gets a note.


class _Fitter:
    """Fits the tables of `variables`, which include the evidence's ancestry, and collects notes on the way."""

    def __init__(
        self, net: Network, data: pd.DataFrame, variables: Sequence[str], evidence: Mapping[str, int], seed: int
    ) -> None:
        data = samples.as_data(net, data)
        codes = samples.encode_for(net, data, variables)
        self.evidence = evidence
        self.training = missing.Training(net, variables, codes, samples.groups_in(data))
        self.rng = np.random.default_rng(p.SEED.integer(seed))
        self.notes = missing_notes(missing_counts(codes))

    def wrong_counts(self) -> Tables:
        """Return the counts, completed at wrong ML where values are hidden."""
        incomplete = self.training.incomplete
        if incomplete is None:
            return self.training.counts
        return incomplete.layout.tables(self._best(self._incomplete_runs[0], missing.TIE))

    def right_counts(self) -> Tables:
        """Return the counts with the new instance, completed at right ML."""
        incomplete = self.training.incomplete
        if not self.evidence:
            return self.wrong_counts()
        if incomplete is not None:
            return incomplete.layout.tables(self._best(self._incomplete_runs[1], missing.TIE))
        layout = self.training.layout
        ancestry = Layout(layout.net, layout.net.ancestry(self.evidence), self.evidence)
        _, runs = fitting.right_ml(ancestry, [self.training.counts], self.rng)
        counts, expected = layout.cells(self.training.counts), self._best(runs, fitting.TIE)
        counts[layout.positions(ancestry)] += np.where(expected < DUST, 0, expected)
        return layout.tables(counts)

    def bayes_tables(self, prior: fitting.Prior, progress: Progress) -> Tables:
        """Return the tables' posterior mean given the data."""
        tables, error = sampler.mean_tables(self.training, prior, self.rng, progress=progress)
        if error > ROUGH:
            text = f"The sampler's chains disagree: a cell's standard error is as large as {error:.2g}."
            self.notes.append(Note(text, "convergence", warns=True))
        return tables

    @cached_property
    def _incomplete_runs(self) -> tuple[Runs, Runs]:
        assert self.training.incomplete is not None
        return missing.both_ml(self.training.incomplete, self.evidence, self.rng)

    def _best(self, runs: Runs, tie: float) -> Floats:
        best = fitting.best_runs(runs, tie=tie)
        if not runs.converged[best].all():
            text = "EM has not converged, so the tables are only its last step."
            self.notes.append(Note(text, "convergence", warns=True))
        return runs.counts[:, best]


def fit(
    net: Network,
    data: pd.DataFrame,
    *,
    method: str = "bayes",
    evidence: Evidence = None,
    alpha: float = p.ALPHA.default,
    bdeu: bool = False,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Network:
    """Fit all tables of a graph to data, which may have missing values.

    Parameters
    ----------
    net : Network
        It needs no tables, and any that it has are ignored.
    data : DataFrame
        A column for each variable, with NaN for a missing value.
    method : {"bayes", "wrong_ml", "right_ml"}, default "bayes"
        The posterior mean given the data, the maximum of P(data), or the maximum of P(data)·P(evidence).
    evidence : str or mapping, optional
        As in `estimate`. Only right ML depends on it.
    alpha, bdeu, seed
        As in `estimate`.
    progress : callable, optional
        Called now and then with the share of the work that is done.

    Returns
    -------
    Network
        The same graph with the fitted tables. A row that nothing fills is uniform, and `notes` says so.

    Examples
    --------
    >>> net = Network({"coin": ["heads", "tails"]}, {})
    >>> tosses = pd.DataFrame({"coin": ["heads", "heads", "heads", None]})
    >>> fit(net, tosses).tables["coin"], fit(net, tosses, method="wrong_ml").tables["coin"]
    (array([0.8, 0.2]), array([1., 0.]))
    """
    p.one_of("method", method, ESTIMATES)
    prior = fitting.Prior(p.ALPHA.number(alpha), bdeu)
    fitter = _Fitter(net, data, net.order, observed(net, evidence), seed)
    if method == "bayes":
        tables = fitter.bayes_tables(prior, progress)
    else:
        counts = fitter.wrong_counts() if method == "wrong_ml" else fitter.right_counts()
        tables = fitting.frequency_tables(counts)
        if unfilled := [name for name in net.states if not counts[name].any(axis=-1).all()]:
            fitter.notes.append(f"Rows that nothing fills are uniform, in the tables of {listed(unfilled)}.")
    progress(1.0)
    warn(fitter.notes)
    return replace(net, tables={name: tables[name] for name in net.states}, notes=fitter.notes)


def compare_tables(
    net: Network,
    data: pd.DataFrame,
    variable: str,
    evidence: Evidence = None,
    *,
    alpha: float = p.ALPHA.default,
    bdeu: bool = False,
    seed: int = 0,
    progress: Progress = no_progress,
) -> tuple[pd.DataFrame, list[str]]:
    """List one variable's table under the three fits, with the counts behind it.

    Parameters
    ----------
    net, data, evidence, alpha, bdeu, seed, progress
        As in `fit`.
    variable : str

    Returns
    -------
    table : DataFrame
        A row for each cell: the parents' states (`given`), the `state`, its `count`, the `row_count`, `wrong_ml`,
        `right_ml`, `bayes`, and whether the data leaves the table's row `empty`. Where values are hidden, the counts
        are those expected under wrong ML.
    notes : list of str
        On missing values, and on a fit that did not converge.

    Examples
    --------
    >>> net = Network({"a": ["0", "1"], "b": ["0", "1"]}, {"b": ["a"]})
    >>> table, notes = compare_tables(net, pd.DataFrame({"a": [0, 0], "b": [0, 0]}), "b", {"a": 1, "b": 1})
    >>> table
       given state  count  row_count  wrong_ml  right_ml  bayes  empty
    0  a = 0     0    2.0        2.0       1.0       1.0   0.75  False
    1  a = 0     1    0.0        2.0       0.0       0.0   0.25  False
    2  a = 1     0    0.0        0.0       0.5       0.0   0.50   True
    3  a = 1     1    0.0        0.0       0.5       1.0   0.50   True
    """
    shape = net.shape(net.variable(variable))
    limits.check(math.prod(shape), MOST_CELLS_LISTED, "The table is too large to list: it has", "cells")
    prior, known = fitting.Prior(p.ALPHA.number(alpha), bdeu), observed(net, evidence)
    fitter = _Fitter(net, data, net.ancestry([variable, *known]), known, seed)
    counts = fitter.wrong_counts()
    rows, width = math.prod(shape[:-1]), shape[-1]
    row_counts = np.repeat(counts[variable].sum(axis=-1).ravel(), width)
    table = pd.DataFrame(
        {
            "given": np.repeat([describe_row(net, variable, row) for row in range(rows)], width),
            "state": list(net.states[variable]) * rows,
            "count": counts[variable].ravel(),
            "row_count": row_counts,
            "wrong_ml": fitting.frequency_tables(counts)[variable].ravel(),
            "right_ml": fitting.frequency_tables(fitter.right_counts())[variable].ravel(),
            "bayes": fitter.bayes_tables(prior, progress)[variable].ravel(),
            "empty": row_counts == 0,
        }
    )
    progress(1.0)
    warn(fitter.notes)
    return table, list(dict.fromkeys(fitter.notes))
