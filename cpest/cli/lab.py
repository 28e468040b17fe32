"""The command that learns rules."""

from typing import Any

import click

from cpest.cli.common import data_options, emit, option, source
from cpest.common import parameters as p
from cpest.common.errors import counted
from cpest.lab.runs import TRAINING_SIZE, run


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
@click.option("--ignore", multiple=True, metavar="COLUMN", help="A column of the FILE that is no feature.")
@data_options
def lab(domain: str, target: str | None, **given: Any) -> None:
    """Learn rules from raw data, and write them as a rule table."""
    learnt = run(source(domain), target=target, **given)
    emit(learnt.table, [f"Learnt {counted(len(learnt.table), 'rule')}.", *learnt.notes])
