"""The command on networks."""

from contextlib import suppress
from typing import Any

import click
import numpy as np
import pandas as pd

from cpest import networks
from cpest.cli import common
from cpest.cli.common import emit, option, source
from cpest.common import parameters as p
from cpest.common.errors import InputError, counted
from cpest.networks import conditions
from cpest.networks.answers import ESTIMATES
from cpest.networks.conditions import named
from cpest.networks.direct import Figures
from cpest.networks.model import describe
from cpest.networks.readers.data import match_data
from cpest.tables.data import read_data_table
from cpest.tables.options import TableOptions


@click.command()
@click.argument("network")
@click.argument("data")
@click.option("--query", multiple=True, required=True, metavar="TEXT", help="Such as 'tub = yes'. May be repeated.")
@click.option("--evidence", multiple=True, metavar="TEXT", help="Such as 'asia = yes and age = 63'. May be repeated.")
@click.option("--rows", "cases", metavar="FILE", help="Answer for each row of this table, instead of --evidence.")
@option(p.ALPHA)
@click.option("--bdeu", is_flag=True, help="Spread --alpha over each table, as BDeu's equivalent sample size.")
@option(p.LEVEL)
@option(p.T)
@option(p.SEED)
@click.option("--keep-incomplete", is_flag=True, help="Use rows with missing values, taken as missing at random.")
@common.data_options
def network(
    network: str,
    data: str,
    query: list[str],
    evidence: list[str],
    cases: str | None,
    alpha: float,
    bdeu: bool,
    level: float,
    t: float,
    seed: int,
    keep_incomplete: bool,
    **reading: Any,
) -> None:
    """Estimate P(query | evidence) by wrong ML, right ML and Bayes, with its credible interval.

    With --rows, give the three estimates for each new case, and score them if the cases have their outcome.
    """
    if cases is not None and evidence:
        raise InputError("Give --evidence for one case or --rows for many, but not both.")
    net = networks.read_network(source(network), encoding=reading["encoding"])
    table = read_data_table(source(data), TableOptions.of(**reading), net.states)
    try:
        rows = match_data(table, net, keep_incomplete=keep_incomplete)
    except InputError as error:
        if error.remedy == "skip" and not keep_incomplete:
            raise InputError(f"{error}\nTo use rows with missing values, add --keep-incomplete.", "skip") from None
        raise
    notes = [*net.notes, *rows.attrs["notes"]]
    asked, observed = " and ".join(query), " and ".join(evidence)
    if cases is not None:
        options: dict[str, Any] = reading | {"alpha": alpha, "bdeu": bdeu, "seed": seed}
        options |= dict.fromkeys(["sheet", "counts", "groups", "kinds"])  # Those are the training table's own.
        predicted = networks.predict(net, rows, asked, source(cases), **options)
        emit(predicted, [*notes, *predicted.attrs["notes"], *_score_lines(predicted)])
        return
    answer = networks.estimate(net, rows, asked, observed, alpha=alpha, bdeu=bdeu, seed=seed)

    lower = upper = significance = np.nan
    converged = answer.converged
    try:
        posterior = answer.posterior()
    except InputError as error:
        if not answer.closed_form:
            raise
        answer.notes.append(str(error))
    else:
        (lower, upper), significance = posterior.interval(level), posterior.significance(t)
        converged = converged and posterior.converged

    lead, no_graph = [], Figures(np.nan, np.nan, np.nan)
    if answer.contradicted:
        lead.append(answer.without_graph_sentence())
        with suppress(InputError):
            no_graph = answer.without_graph
    result = {
        "wrong_ml": answer.wrong_ml,
        "right_ml": answer.right_ml,
        "bayes": answer.bayes,
        "unique": answer.unique,
        "converged": converged,
        "note": " ".join([*lead, *answer.notes]),
        "lower": lower,
        "upper": upper,
        "significance": significance,
        "matching_rows": answer.matching_rows,
        "rows": len(rows),
        "query": describe(named(net, conditions.asked(net, asked))),
        "evidence": describe(named(net, conditions.observed(net, observed))),
        **dict(zip(("no_graph", "no_graph_lower", "no_graph_upper"), no_graph, strict=True)),
    }
    emit(pd.DataFrame([result]), [*lead, *notes, *answer.notes])


def _score_lines(predicted: pd.DataFrame) -> list[str]:
    """Say how accurate and how well calibrated each estimate was, where the cases have their outcome."""
    lines = []
    for score in predicted.attrs.get("scores", []):
        figures = f"accuracy {score['accuracy']:.3f}, Brier score {score['brier']:.3f}"
        lines.append(f"{ESTIMATES[score['estimate']]} on {counted(score['cases'], 'case')}: {figures}.")
        for band in predicted.attrs["calibration"]:
            if band["estimate"] == score["estimate"]:
                shares = f"{band['promised']:.2f} promised, {band['observed']:.2f} observed"
                lines.append(f"  From {band['from']} to {band['to']}: {shares}, in {counted(band['cases'], 'case')}.")
    return lines


COMMANDS = [network]
