"""`cpest assess`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from cpest.cli import common
from cpest.cli.common import emit, option, source
from cpest.cli.rules import counting_flags, naming_flags, prior_flags
from cpest.common import parameters as p
from cpest.common.arrays import Progress
from cpest.common.errors import counted
from cpest.rules.assessment.assess import assess_rules
from cpest.rules.assessment.saved import Saved
from cpest.rules.assessment.shortlist import FALSE_SHARE, THRESHOLD

STEPS = 100


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar on standard error, where that is a terminal."""
    with click.progressbar(length=STEPS, label=label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        yield lambda share: bar.update(round(share * STEPS) - bar.pos)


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
