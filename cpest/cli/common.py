"""What the commands share: options from the table of parameters, CSV out, and bad input as exit status 2."""

import re
import sys
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Progress
from cpest.common.errors import InputError, quoted
from cpest.common.parameters import Parameter
from cpest.tables.export import SEPARATOR, to_csv

REMEDIES = {
    "skip": "To go on without those rows, add --skip-bad-rows.",
    "total": "Give N with --total.",
    "columns": "Map columns with --column ROLE=NAME, as in --column r=hits --column wrong=misses.",
    "data": "Or count the rules on their data: cpest count RULES DATA.",
    "decimal": "Say which with --decimal . or --decimal ,",
    "target": "Use --target COLUMN, or --target COLUMN=VALUE.",
    "class_order": "Give the classes in their order with --class-order A,B,C.",
    "feature_names": "Name the features with --feature-names A,B,C.",
    "header": "Say so with --header, or name the columns with --names A,B,C.",
    "encoding": "Name the encoding with --encoding, as in --encoding cp1251.",
    "day_first": "Say which with --day-first or --month-first.",
    "counts": "Name the column of frequencies with --counts COLUMN, or say --no-counts.",
    "id_column": "Name the rows' column of IDs with --id-column COLUMN.",
    "kinds": "Say how to read a column with --kind COLUMN=KIND.",
    "groups": "Name the column that says whose row it is with --groups COLUMN.",
}


class Commands(click.Group):
    """Turns bad input into a message, the flag that would mend it, and exit status 2."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            tell([f"Error: {error}", REMEDIES.get(error.remedy or "", "")])
            ctx.exit(2)


def option(parameter: Parameter, optional: bool = False) -> Callable[..., Any]:
    """A flag for a parameter, checked against its range. An `optional` one is None by default."""
    kind = int if parameter.whole else float
    return click.option(
        "--" + parameter.name.replace("_", "-"),
        type=kind,
        default=None if optional else kind(parameter.default),
        callback=lambda _, __, value: None if value is None else kind(parameter.number(value)),
        help=parameter.help,
    )


def options(*decorators: Callable[..., Any]) -> Callable[..., Any]:
    """Several options as one decorator."""

    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def pairs(flag: str, texts: Iterable[str], names: Container[str] = ()) -> dict[str, str]:
    """NAME=VALUE flags. Either side may hold an equals sign: the cut is after a known name, or else at the last."""
    values = {}
    for text in texts:
        cuts = [(text[: sign.start()].strip(), text[sign.end() :].strip()) for sign in re.finditer("=", text)]
        if not cuts:
            raise InputError(f"{flag} {quoted(text)} must have the form NAME=VALUE.")
        name, value = next((cut for cut in cuts if cut[0] in names), cuts[-1])
        if name in values:
            raise InputError(f"{flag} gives {quoted(name)} twice.")
        values[name] = value
    return values


def source(path: str) -> Any:
    """A path, or standard input for -."""
    return sys.stdin.buffer if path == "-" else path


def tell(notes: Iterable[str]) -> None:
    """Write notes to standard error, without the control characters that a file's text might hold."""
    for note in filter(None, notes):
        click.echo(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", note), err=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar on standard error, where that is a terminal."""
    with click.progressbar(length=100, label=label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        yield lambda share: bar.update(round(share * 100) - bar.pos)


def emit(table: pd.DataFrame, notes: Iterable[str] = ()) -> None:
    """Write a result as CSV to standard output, after its notes. The user's own rows go in their file's style."""
    content = to_csv(table, for_excel=SEPARATOR in table.attrs)
    tell(notes)
    click.echo(content, nl=False)


def as_list(_: click.Context, __: click.Parameter, text: str | None) -> list[str] | None:
    """The callback of a flag that takes A,B,C."""
    return [name.strip() for name in text.split(",")] if text else None


def _kinds(_: click.Context, __: click.Parameter, texts: Iterable[str]) -> dict[str, str | list[str]] | None:
    kinds: dict[str, str | list[str]] = {}
    for text in texts:
        column, sign, kind = text.partition("=")
        if not sign:
            raise InputError(f"--kind {quoted(text)} must have the form COLUMN=KIND.")
        kinds[column.strip()] = [word.strip() for word in kind.split(",")] if "," in kind else kind.strip()
    return kinds or None


def _role(name: str, about: str) -> Callable[..., Any]:
    """--NAME COLUMN, and --no-NAME, which gives the option NAME the value False."""

    def undo(context: click.Context, _: click.Parameter, is_set: bool) -> None:
        context.meta[f"cpest.no_{name}"] = is_set

    def value(context: click.Context, _: click.Parameter, column: str | None) -> str | bool | None:
        if not context.meta[f"cpest.no_{name}"]:
            return column
        if column is not None:
            raise InputError(f"Give --{name} or --no-{name}, but not both.")
        return False

    return options(
        click.option(f"--{name}", metavar="COLUMN", callback=value, help=f"The column that says {about}."),
        click.option(
            f"--no-{name}", is_flag=True, is_eager=True, expose_value=False, callback=undo, help="No column does."
        ),
    )


model_options = options(
    click.option("--leave-out", multiple=True, metavar="COLUMN", help="A column not to use."),
    click.option("--keep", multiple=True, metavar="COLUMN", help="A column to use although it gives the outcome away."),
    option(p.NOISE),
    option(p.SEED),
)
file_options = options(
    click.option("--skip-bad-rows", is_flag=True, help="Leave out rows that cannot be used, and list them."),
    click.option("--sheet", help="The workbook's sheet to read."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if it is in doubt."),
    click.option("--encoding", help="The text's encoding, if it is not Unicode or Windows-1252."),
    click.option("--header/--no-header", default=None, help="Whether the data's first row names its columns."),
    click.option("--names", metavar="A,B,C", callback=as_list, help="Column names, for data without them."),
    click.option("--missing", multiple=True, metavar="MARK", help="A further mark of a missing value in the data."),
)
"""How to read any table, be it of rules or of examples."""

data_options = options(
    file_options,
    click.option("--day-first/--month-first", default=None, help="How to read 03/04/2024, if it is in doubt."),
    _role("counts", "how many examples a row stands for"),
    _role("groups", "whose row it is, such as a patient's ID"),
    click.option(
        "--kind",
        "kinds",
        multiple=True,
        metavar="COLUMN=KIND",
        callback=_kinds,
        help="How to read a column: numbers, dates, words, ticked, or its order, as in use=never,sometimes,often.",
    ),
)
"""How to read a data table. The flags have the names of the fields of `TableOptions`."""
