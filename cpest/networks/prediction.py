"""`predict`: the three estimates for every row of a table of new cases, and how well they did."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, Progress, no_progress, part_of
from cpest.common.errors import InputError, counted, listed
from cpest.common.notes import warn
from cpest.networks import samples
from cpest.networks.answers import ESTIMATES, answer_to
from cpest.networks.conditions import Query, asked, named
from cpest.networks.inference.question import Question
from cpest.networks.learning.classification import NewRows, scores
from cpest.networks.learning.fitting import STARTS, Prior
from cpest.networks.learning.missing import Training
from cpest.networks.learning.sampler import BayesTables, mean_tables
from cpest.networks.model import Network
from cpest.networks.readers.cases import read_cases
from cpest.tables.data import DataSource
from cpest.tables.options import TableOptions

ROWS_AT_ONCE = 2_000
BANDS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)  # Of the chance, for calibration.

Chances = dict[str, Floats]
"""For each estimate, a row for each state of the query's variables and a column for each case."""


def predict(
    net: Network,
    data: pd.DataFrame,
    query: Query,
    rows: DataSource | list[dict[str, object]],
    *,
    methods: Sequence[str] = tuple(ESTIMATES),
    alpha: float = p.ALPHA.default,
    bdeu: bool = False,
    seed: int = 0,
    progress: Progress = no_progress,
    **reading: Any,
) -> pd.DataFrame:
    """Answer the query for each new case, as `estimate` does with that case as the evidence.

    Parameters
    ----------
    net, data, query, alpha, bdeu, seed
        As in `estimate`.
    rows : DataFrame, list of dicts, path, open file, bytes or text
        A row for each case. Missing values, absent columns and values that are no state are summed out. The query's
        own columns are no evidence.
    methods : sequence of {"wrong_ml", "right_ml", "bayes"}, default all three
        Bayes alone is much the quickest, above all where `data` has missing values.
    progress : callable, optional
        Called now and then with the share of the work that is done.
    **reading
        How to read `rows`, as in `read_data`. By default they are read as `data` was.

    Returns
    -------
    DataFrame
        The cases in order, with a column for each method; `wrong_ml` is NaN where it is undefined. `attrs["notes"]`
        says how they were read. If cases have their outcome, `attrs["scores"]` has a record of each method's `accuracy`
        and `brier` score, and `attrs["calibration"]` one for each band of its chances, with their mean (`promised`)
        and the share of its `cases` in which the query was true (`observed`).

    Examples
    --------
    >>> from cpest import networks
    >>> net = networks.asia()
    >>> cases = pd.DataFrame({"smoke": ["yes", "no"], "dysp": ["yes", None]})
    >>> predict(net, networks.sample(net, 5000), {"bronc": "yes"}, cases).round(1)
      smoke dysp  wrong_ml  right_ml  bayes
    0   yes  yes       0.9       0.9    0.9
    1    no  NaN       0.3       0.3    0.3
    """
    question = Question(net, query, None)
    query = named(net, question.query)
    prior, seed = Prior(p.ALPHA.number(alpha), bdeu), p.SEED.integer(seed)
    methods = [methods] if isinstance(methods, str) else list(methods)
    for method in methods:
        p.one_of("methods", method, ESTIMATES)
    if not methods:
        raise InputError(f"methods is empty: choose from {listed(ESTIMATES)}.")
    data, rows = samples.as_data(net, data), pd.DataFrame(rows) if isinstance(rows, list) else rows
    cases, codes, _, notes = read_cases(rows, net, data, TableOptions.of(**reading))
    unknown = dict.fromkeys(question.query, np.full(len(cases), samples.MISSING))
    distinct, places = np.unique(np.stack(list({**codes, **unknown}.values())), axis=1, return_inverse=True)

    training_codes = samples.encode(net, data, net.states)
    training = Training(net, net.order, training_codes, samples.groups_in(data))
    distinct_cases = dict(zip(net.states, distinct, strict=True))
    chances: Chances = {method: np.empty((len(question.outcomes()), distinct.shape[1])) for method in methods}
    left, bayes = list(range(distinct.shape[1])), None
    if training.incomplete is None and len(query) == 1:
        left = _at_once(question, training, prior, distinct_cases, chances, part_of(progress, 0, 0.5))
    elif "bayes" in methods:
        bayes = BayesTables(training, prior, seed, part_of(progress, 0, 0.5))
    for done, case in enumerate(left, 1):
        known = {name: net.states[name][own[case]] for name, own in distinct_cases.items() if own[case] >= 0}
        if bayes is not None:
            chances["bayes"][:, case] = bayes.answer(Question(net, query, known))
        if by_likelihood := chances.keys() - {"bayes"}:
            answer = answer_to(Question(net, query, known), data, prior, seed)
            for method in by_likelihood:
                chances[method][:, case] = answer.ml_table[method]
        progress((1 + done / len(left)) / 2)
    progress(1.0)

    chances = {method: chances[method][:, places.ravel()] for method in methods}
    answers = {method: chances[method][question.asked] for method in methods}
    table = cases.assign(**answers)
    notes += _case_notes(question, codes, chances)
    if samples.incomplete_columns(training_codes):
        notes.append("The data's incomplete rows are used, which assumes that their values are missing at random.")
    table.attrs = {**cases.attrs, "notes": notes, **scored(net, query, codes, answers)}
    warn(notes)
    return table


def _at_once(
    question: Question, training: Training, prior: Prior, cases: samples.Codes, chances: Chances, progress: Progress
) -> list[int]:
    """Fill in `chances` from complete data. Returns the cases whose right ML is not unique, left to `estimate`."""
    net, [target], left = question.net, question.query, []
    tables, size = mean_tables(training, prior, np.random.default_rng())[0], len(cases[target])
    for start in range(0, size, ROWS_AT_ONCE):
        part = slice(start, start + ROWS_AT_ONCE)
        rows = NewRows(net, samples.select(cases, part), target)
        if "bayes" in chances:
            chances["bayes"][:, part] = rows.condition(tables)
        if "wrong_ml" in chances:
            chances["wrong_ml"][:, part] = rows.wrong_ml(training.counts)
        if "right_ml" in chances:
            chances["right_ml"][:, part], tied = rows.right_ml(training.counts, STARTS // 2)
            left += (start + np.flatnonzero(tied)).tolist()
        progress(min(part.stop / size, 1))
    return left


def _case_notes(question: Question, codes: samples.Codes, chances: Chances) -> list[str]:
    notes = []
    never_known = [name for name, column in codes.items() if (column == samples.MISSING).all()]
    if absent := [name for name in never_known if name not in question.query]:
        notes.append(f"No case has a value for {listed(absent)}, so that is summed out.")
    if "wrong_ml" in chances and (undefined := int(np.isnan(chances["wrong_ml"][0]).sum())):
        notes.append(f"Wrong ML is undefined in {counted(undefined, 'case')}, which its tables make impossible.")
    return notes


def scored(
    net: Network, query: Query, codes: samples.Codes, answers: Mapping[str, Floats]
) -> dict[str, list[dict[str, Any]]]:
    """Score each method's answers, as chances that the query is true, on the cases that have their outcome."""
    states = asked(net, query)
    labelled = np.all([codes[name] != samples.MISSING for name in states], axis=0)
    if not labelled.any():
        return {}
    true = np.all([codes[name][labelled] == place for name, place in states.items()], axis=0)
    figures, bands = [], []
    for method, chances in answers.items():
        accuracy, brier, _ = map(float, scores(np.stack([1 - chances, chances])[:, labelled], true.astype(int)))
        figures.append({"estimate": method, "cases": len(true), "accuracy": accuracy, "brier": brier})
        bands += _calibration(method, chances[labelled], true)
    return {"scores": figures, "calibration": bands}


def _calibration(method: str, chances: Floats, true: Bools) -> list[dict[str, Any]]:
    band_of, records = np.digitize(chances, BANDS[1:-1]), []
    for band in np.unique(band_of[~np.isnan(chances)]).tolist():
        inside = (band_of == band) & ~np.isnan(chances)
        record = {"estimate": method, "from": BANDS[band], "to": BANDS[band + 1], "cases": int(inside.sum())}
        records.append(record | {"promised": float(chances[inside].mean()), "observed": float(true[inside].mean())})
    return records
