"""The commands on rule tables. A FILE of - is standard input."""

from typing import Any

import click
import pandas as pd

from cpest.cli import common
from cpest.cli.common import emit, option, options, pairs, source
from cpest.common import parameters as p
from cpest.common.errors import counted
from cpest.rules import evaluation
from cpest.rules.analysis import Analysis, analyse
from cpest.rules.counting.count import count_rules
from cpest.rules.methods import METHODS
from cpest.rules.noise import MODELS
from cpest.rules.readers.columns import ROLES
from cpest.rules.readers.files import read_rules, summary

table_options = options(
    click.argument("file"),
    click.option("--prior", multiple=True, metavar="P|CLASS=P", help="P(C); repeat it for several classes."),
    option(p.TOTAL, optional=True),
    option(p.NOISE, optional=True),
    click.option("--noise-model", type=click.Choice(list(MODELS)), default="exact", help="winkler is the paper's."),
    option(p.M),
    option(p.T),
    option(p.DOMAIN_SIZE, optional=True),
    click.option("--column", multiple=True, metavar="ROLE=NAME", help=f"Map a column to one of: {', '.join(ROLES)}."),
    common.skip_option,
    common.decimal_option,
    common.sheet_option,
)


def _read(file: str, prior: tuple[str, ...], column: tuple[str, ...], **given: Any) -> tuple[Analysis, list[str]]:
    priors: Any = prior[0] if len(prior) == 1 and "=" not in prior[0] else pairs("--prior", prior) or None
    reading = {name: given.pop(name) for name in ("total", "skip_bad_rows", "decimal", "sheet")}
    table = read_rules(source(file), prior=priors, columns=pairs("--column", column, ROLES), **reading)
    rules = analyse(table, **given)
    return rules, _notes(table) + rules.notes()


def _notes(table: pd.DataFrame) -> list[str]:
    return [summary(table), *table.attrs["notes"]]


@click.command()
@table_options
@click.option("--method", type=click.Choice(list(METHODS)), default="unit", help="The estimator.")
def estimate(method: str, **given: Any) -> None:
    """Estimate each rule's probability, and say how far to trust it."""
    rules, notes = _read(**given)
    emit(rules.results(method), notes)


@click.command()
@table_options
@click.option("--noisy-test", is_flag=True, help="The test labels have the same noise as the training labels.")
def evaluate(**given: Any) -> None:
    """Compare the estimators on the rules' test counts or truth."""
    rules, notes = _read(**given)
    if unjudged := len(rules) - len(rules.judged):
        notes.append(f"Left out {counted(unjudged, 'rule')} with no test examples and no truth.")
    emit(evaluation.errors(rules), notes)


@click.command()
@click.argument("rules")
@click.argument("data")
@click.option("--test", metavar="FILE", help="A second table, for test counts.")
@option(p.HELD_OUT, optional=True)
@option(p.SEED)
@click.option("--ordered/--unordered", default=None, help="Whether a rule sees only what earlier rules left.")
@click.option("--target", metavar="COLUMN[=VALUE]", help="The class column, if the rules do not name it.")
@common.skip_option
@common.decimal_option
def count(rules: str, data: str, **given: Any) -> None:
    """Count rules, such as 'age > 30 and sex = female => survived = yes', on data."""
    table = count_rules(source(rules), source(data), **given)
    emit(table, _notes(table))
