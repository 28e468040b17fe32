"""`cpest compare`."""

from typing import Any

import click

from cpest.cli import common
from cpest.cli.common import emit, progress_bar, source
from cpest.questions.compare import compare as compare_values


@click.command()
@click.argument("data")
@click.option("--target", required=True, metavar="C=V", help='The outcome, such as left=yes or "clicks / views".')
@click.option("--by", required=True, metavar="COLUMN", help="The column whose values are compared.")
@click.option("--baseline", metavar="V", help="The value that the others are held against. By default, the rest.")
@click.option("--within", metavar="COLUMN", help="A second column, within whose values to compare.")
@click.option("--adjust", is_flag=True, help="Give the gaps among rows that are alike in the other columns.")
@click.option("--adjust-for", multiple=True, metavar="COLUMN", help="The same, for only the columns that are named.")
@common.model_options
@common.data_options
def compare(data: str, adjust: bool, adjust_for: tuple[str, ...], **flags: Any) -> None:
    """Rank the values of a column by how probable an outcome is, and say which really differ."""
    with progress_bar("Comparing") as progress:
        table = compare_values(source(data), adjust=adjust_for or adjust, progress=progress, **flags)
    emit(table, [*table.attrs["notes"], table.attrs["summary"]])


COMMANDS = [compare]
