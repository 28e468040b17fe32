"""`cpest ask`, `find`, `apply`, `score` and `check`."""

from typing import Any

import click
import pandas as pd

from cpest.cli import common
from cpest.cli.common import emit, option, progress_bar, source
from cpest.common import parameters as p
from cpest.common.errors import InputError
from cpest.questions.questions import Questions
from cpest.questions.scoring import BUDGET, score_rows
from cpest.rules.priors import classes_of
from cpest.rules.scoring.apply import apply_rules, beside
from cpest.rules.scoring.check import check_rules
from cpest.rules.scoring.promises import read_assessed
from cpest.rules.search.find import MAX_LENGTH, MOST, find_rules

learning_flags = common.options(
    click.argument("data"),
    click.option("--target", required=True, metavar="C=V", help='The outcome, such as left=yes or "wage > 20".'),
    common.model_options,
    option(p.T),
    common.data_options,
)


@click.command()
@click.option("--given", multiple=True, metavar="TEXT", help='A question, such as "age < 30 and overtime = yes".')
@click.option("--rows", metavar="FILE", help="A table of cases, each of which gets its own probability.")
@learning_flags
def ask(data: str, given: tuple[str, ...], rows: str | None, t: float, **flags: Any) -> None:
    """Estimate how probable an outcome is, given conditions or a case's values, from a bare table."""
    if bool(given) == (rows is not None):
        raise InputError("Give either --given, once for each question, or --rows.")
    with progress_bar("Learning") as progress:
        questions = Questions(source(data), progress=progress, **flags)
    if rows is None:
        asked, answers = pd.DataFrame({"given": given}), questions.ask(list(given), t=t)
    else:
        cases = questions.read_rows(source(rows))
        with progress_bar("Answering") as progress:
            asked, answers = cases.to_frame(), questions.ask(cases, t=t, progress=progress)
    emit(beside(asked, {str(name): column.to_numpy() for name, column in answers.items()}), answers.attrs["notes"])


@click.command()
@option(MOST)
@option(MAX_LENGTH)
@click.option("--least", is_flag=True, help="Find the groups in which the outcome is least probable.")
@learning_flags
def find(data: str, **flags: Any) -> None:
    """Find the groups in which an outcome is most probable. Save the result for `apply` and `check`."""
    with progress_bar("Searching") as progress:
        rules = find_rules(source(data), progress=progress, **flags)
    emit(rules, [*rules.attrs["notes"], rules.attrs["summary"]])


@click.command()
@click.argument("rules")
@click.argument("rows")
@common.data_options
def apply(rules: str, rows: str, **flags: Any) -> None:
    """Give each new row the rule that fires for it. RULES is the result of `find` or `assess`."""
    applied = apply_rules(source(rules), source(rows), **flags)
    emit(applied, applied.attrs["notes"])


@click.command()
@click.argument("rules")
@click.argument("rows")
@click.option("--data", metavar="FILE", help="The table that the list was found in, to rank each row by itself.")
@option(BUDGET, optional=True)
@common.model_options
@common.data_options
def score(rules: str, rows: str, data: str | None, budget: int | None, **flags: Any) -> None:
    """Rank new rows, and with a budget write only those to contact. RULES is the result of `find` or `assess`."""
    learning = {name: flags.pop(name) for name in ("leave_out", "keep", "noise", "seed")}
    table, questions = read_assessed(source(rules)), None
    if data is not None:
        with progress_bar("Learning") as progress:
            questions = Questions(source(data), classes_of(table).iloc[0], progress=progress, **learning, **flags)
    elif any(learning.values()):
        raise InputError("--leave-out, --keep, --noise and --seed say how to learn from a table: give it with --data.")
    scored = score_rows(table, source(rows), questions=questions, budget=budget, **flags)
    emit(scored, [*scored.attrs["notes"], scored.attrs["summary"]])


@click.command()
@click.argument("rules")
@click.argument("rows")
@click.option("--outcomes", metavar="FILE", help="The IDs of those who had the outcome, or IDs with their outcomes.")
@click.option("--id-column", metavar="COLUMN", help="The rows' column that holds those IDs, if it is in doubt.")
@click.option("--contacted", metavar="COLUMN", help="A column or a condition that marks the rows to leave out.")
@click.option("--target", metavar="COLUMN", help="The outcome's column, for rules that name only its value.")
@option(p.NOISE.but(help="The chance that a new label is wrong. By default, what the rules assumed."), optional=True)
@common.data_options
def check(rules: str, rows: str, outcomes: str | None, **flags: Any) -> None:
    """Hold what rules promised against new rows whose outcome is known. RULES is the result of `find` or `assess`."""
    checked = check_rules(source(rules), source(rows), outcomes=outcomes and source(outcomes), **flags)
    emit(checked, [*checked.attrs["notes"], checked.attrs["summary"]])


COMMANDS = [ask, find, apply, score, check]
