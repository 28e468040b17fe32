"""The command on networks."""

from typing import Any

import click
import pandas as pd

from cpest import networks
from cpest.cli import common
from cpest.cli.common import emit, option, pairs, source
from cpest.common import parameters as p


@click.command()
@click.argument("network")
@click.argument("data")
@click.option("--query", multiple=True, required=True, metavar="V=STATE", help="May be repeated.")
@click.option("--evidence", multiple=True, metavar="V=STATE", help="May be repeated.")
@option(p.ALPHA)
@click.option("--bdeu", is_flag=True, help="Spread --alpha over each table, as BDeu's equivalent sample size.")
@option(p.SEED)
@common.skip_option
@common.sheet_option
def network(
    network: str, data: str, query: list[str], evidence: list[str], skip_bad_rows: bool, sheet: str | None, **given: Any
) -> None:
    """Estimate P(query | evidence) by wrong ML, right ML and Bayes."""
    net = networks.read_network(source(network))
    rows = networks.read_data(source(data), net, skip_bad_rows=skip_bad_rows, sheet=sheet)
    asked = pairs("--query", query, net.states), pairs("--evidence", evidence, net.states)
    answer = networks.estimate(net, rows, *asked, **given)
    found = {name: getattr(answer, name) for name in ("wrong_ml", "right_ml", "bayes", "unique", "converged")}
    emit(pd.DataFrame([found | {"note": " ".join(answer.notes)}]), [*net.notes, *rows.attrs["notes"], *answer.notes])
