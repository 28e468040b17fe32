"""The commands that read, count, assess or learn a rule table. A FILE of - is standard input."""

from typing import Any

import click

from cpest.cli import common
from cpest.cli.common import as_list, emit, option, options, pairs, progress_bar, source
from cpest.common import parameters as p
from cpest.common.errors import counted
from cpest.estimation.methods import DEFAULT_METHOD, METHODS
from cpest.estimation.noise import MODELS
from cpest.lab.runs import TRAINING_SIZE, run
from cpest.rules.analysis import Analysis, analyse
from cpest.rules.assessment.assess import assess_rules
from cpest.rules.assessment.saved import Saved
from cpest.rules.assessment.shortlist import FALSE_SHARE, THRESHOLD
from cpest.rules.counting.count import CountOptions, count_on_data
from cpest.rules.evaluation import errors as evaluation
from cpest.rules.readers.columns import ROLES
from cpest.rules.readers.files import read_rule_set
from cpest.rules.readers.reading import ReadOptions


def _priors(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> str | dict[str, str] | None:
    if len(texts) == 1 and "=" not in texts[0]:
        return texts[0]
    return pairs("--prior", texts) or None


def _columns(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> dict[str, str] | None:
    return pairs("--column", texts, ROLES) or None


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
    click.option("--class-order", metavar="A,B", callback=as_list, help="The classes, if the tool does not name them."),
    click.option("--feature-names", metavar="A,B,C", callback=as_list, help="The columns behind feature_0 or x[0]."),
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
    return rules, [rule_set.summary, *rule_set.notes, *rules.notes()]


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
    emit(rule_set.table, [rule_set.summary, *rule_set.notes])


@click.command()
@click.argument("rules")
@click.argument("data", required=False)
@option(THRESHOLD.but(help="Add P(p > threshold), and mark the rules that are very likely above it."), optional=True)
@option(FALSE_SHARE.but(help=f"{FALSE_SHARE.help} By default {FALSE_SHARE.default}."), optional=True)
@click.option("--fold", is_flag=True, help="With DATA, name a better rule that covers nearly the same rows.")
@click.option("--any-noise", is_flag=True, help="With DATA, mark the rules that are shortlisted at every possible η.")
@option(p.NOISE, optional=True)
@click.option(
    "--noisy-test/--clean-test",
    default=None,
    help="Whether the test labels are as noisy as the training labels. By default only those of a split are.",
)
@option(p.T)
@prior_flags
@counting_flags
@naming_flags
@common.data_options
def assess(rules: str, data: str | None, **flags: Any) -> None:
    """Estimate how often learnt rules will be right on fresh data.

    DATA is the table on which they were learnt. Without it, test counts or a tree's structure are used.
    """
    given = {name: value for name, value in flags.items() if value is not None}
    with progress_bar("Assessing") as progress:
        table = assess_rules(source(rules), source(data) if data else None, progress=progress, **given)
    rule_count = counted(len(table), "rule")
    notes = [f"Read {rule_count} from {table.attrs['format']}.", *table.attrs["notes"]]
    saved = Saved.of(table)
    if saved and saved.threshold is not None:
        notes.append(f"Shortlist for p > {saved.threshold:g}: {table['shortlist'].sum():,} of {rule_count}.")
    emit(table, notes)


@click.command()
@click.argument("domain", metavar="{krk,proteins,drugs,FILE}")
@option(p.NOISE)
@option(p.SEED)
@option(TRAINING_SIZE, optional=True)
@option(p.MIN_COVER)
@option(p.MAX_LENGTH)
@click.option(
    "--target", metavar="COLUMN=CLASS", help="For a FILE, the class to learn; or a condition such as wage>20."
)
@click.option("--keep", multiple=True, metavar="COLUMN", help="A column to use although it gives the class away.")
@click.option("--ignore", multiple=True, metavar="COLUMN", help="A column of the FILE that is no feature.")
@common.data_options
def lab(domain: str, **flags: Any) -> None:
    """Learn rules from raw data, and write them as a rule table."""
    learnt = run(source(domain), **flags)
    emit(learnt.table, [f"Learnt {counted(len(learnt.table), 'rule')}.", *learnt.notes])


COMMANDS = [estimate, evaluate, count, assess, lab]
