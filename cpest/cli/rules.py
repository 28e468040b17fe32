"""The commands on rule tables. A FILE of - is standard input."""

from typing import Any

import click

from cpest.cli import common
from cpest.cli.common import emit, option, options, pairs, source
from cpest.common import parameters as p
from cpest.common.errors import counted
from cpest.rules.analysis import Analysis, analyse
from cpest.rules.counting.count import CountOptions, count_on_data
from cpest.rules.estimation.methods import DEFAULT_METHOD, METHODS
from cpest.rules.estimation.noise import MODELS
from cpest.rules.evaluation import errors as evaluation
from cpest.rules.readers.columns import ROLES
from cpest.rules.readers.files import RuleSet, read_rule_set
from cpest.rules.readers.reading import ReadOptions


def _priors(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> str | dict[str, str] | None:
    if len(texts) == 1 and "=" not in texts[0]:
        return texts[0]
    return pairs("--prior", texts) or None


def _columns(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> dict[str, str] | None:
    return pairs("--column", texts, ROLES) or None


def _names(_: click.Context, __: click.Parameter, text: str | None) -> list[str] | None:
    return [name.strip() for name in text.split(",")] if text else None


# Each group's values have the names of the keywords of read_rules or count_rules.
prior_flags = options(
    click.option(
        "--prior", multiple=True, metavar="P|CLASS=P", callback=_priors, help="P(C); repeat it for several classes."
    ),
    option(p.TOTAL, optional=True),
)
naming_flags = options(
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="ROLE=NAME",
        callback=_columns,
        help=f"Map a column of the rules to one of: {', '.join(ROLES)}.",
    ),
    click.option("--class-order", metavar="A,B", callback=_names, help="The classes, if the tool does not name them."),
    click.option("--feature-names", metavar="A,B,C", callback=_names, help="The columns behind feature_0 or x[0]."),
)
counting_flags = options(
    click.option("--test", metavar="FILE", help="A second table, for test counts."),
    option(p.HELD_OUT, optional=True),
    option(p.SEED),
    click.option("--ordered/--unordered", default=None, help="Whether a rule sees only what earlier rules left."),
    click.option("--target", metavar="COLUMN[=VALUE]", help="The class column, if the rules do not name it."),
)
table_options = options(
    click.argument("file"),
    prior_flags,
    option(p.NOISE, optional=True),
    click.option("--noise-model", type=click.Choice(list(MODELS)), default="exact", help="winkler is the paper's."),
    option(p.M),
    option(p.T),
    option(p.DOMAIN_SIZE, optional=True),
    naming_flags,
    common.file_options,
)
ASSUMPTIONS = ("noise", "noise_model", "m", "t", "domain_size", "noisy_test")


def _analyse(file: str, **flags: Any) -> tuple[Analysis, list[str]]:
    """Read the file as the flags say, and return its rules with the notes on them."""
    assumptions = {name: flags.pop(name) for name in ASSUMPTIONS if name in flags}
    rule_set = read_rule_set(source(file), ReadOptions.of(**flags))
    rules = analyse(rule_set.table, **assumptions)
    return rules, _notes(rule_set) + rules.notes()


def _notes(rule_set: RuleSet) -> list[str]:
    return [rule_set.summary, *rule_set.notes]


@click.command()
@table_options
@click.option("--method", type=click.Choice(list(METHODS)), default=DEFAULT_METHOD, help="The estimator.")
def estimate(method: str, **flags: Any) -> None:
    """Estimate each rule's probability, and say how far to trust it."""
    rules, notes = _analyse(**flags)
    emit(rules.results(method), notes)


@click.command()
@table_options
@click.option("--noisy-test", is_flag=True, help="The test labels have the same noise as the training labels.")
def evaluate(**flags: Any) -> None:
    """Compare the estimators on the rules' test counts or truth."""
    rules, notes = _analyse(**flags)
    if unjudged := len(rules) - len(rules.judged):
        notes.append(f"Left out {counted(unjudged, 'rule')} with no test examples and no truth.")
    emit(evaluation.errors(rules), notes)


@click.command()
@click.argument("rules")
@click.argument("data")
@counting_flags
@naming_flags
@common.data_options
def count(rules: str, data: str, **flags: Any) -> None:
    """Count rules, such as 'age > 30 and sex = female => survived = yes', on data."""
    rule_set = count_on_data(source(rules), source(data), CountOptions.of(**flags)).rules
    emit(rule_set.table, _notes(rule_set))


COMMANDS = [estimate, evaluate, count]
