"""An answer in words, numbers and a picture."""

import numpy as np

from cpest.common.errors import counted
from cpest.common.wording import number
from cpest.networks.answers import ESTIMATES, missing_notes
from cpest.ui.network import charts
from cpest.ui.network.result import Result
from cpest.ui.shell import theme
from cpest.ui.shell.blocks import Blocks, Chart, Headline, Note, Table, Text, small

MOST_STATES = 16
DECIMALS = 8  # EM stops a hair short of 0 and 1.
LONGEST_TITLE = 46
GRAPH_AS_GIVEN = "The interval takes the graph as given, and an arrow is not a cause."


def summary(result: Result) -> Blocks:
    """The answer in a sentence, and the three estimates."""
    answer, posterior, bayes = result.answer, result.posterior, result.bayes
    if posterior is None or bayes is None:
        sentence = f"{result.asked}."
    else:
        lower, upper = (number(round(end, DECIMALS), 2) for end in posterior.interval(0.95))
        sentence = f"{result.asked} is about {number(bayes, 2)}; its 95% interval is {lower} to {upper}."
    values = {
        "wrong_ml": "undefined" if answer.wrong_ml is None else number(round(answer.wrong_ml, DECIMALS)),
        "right_ml": number(round(answer.right_ml, DECIMALS)),
    }
    if bayes is not None:
        values["bayes"] = number(bayes)
    elif result.pending:
        values["bayes"] = "…"
    if result.truth is not None:
        values["Truth"] = number(result.truth)
    return [Text(f"{sentence} {matching(result)}", "lead"), Headline(values)]


def matching(result: Result) -> str:
    """How many rows the answer rests on directly."""
    size, matches = len(result.loaded.data), result.answer.matching_rows
    if not result.asked.evidence:
        return f"It rests on {counted(size, 'row')}, and no evidence is given."
    if matches == 0:
        sentence = f"No row of {size:,} matches the evidence"
    else:
        verb = "matches" if matches == 1 else "match"
        sentence = f"{counted(matches, 'row')} of {size:,} {verb} the evidence"
    if result.answer.undecided_rows:
        sentence += f" ({result.answer.undecided_rows:,} with missing values might)"
    if matches == 0:
        sentence += ", so the answer leans on the graph and the prior"
    return f"{sentence}."


def picture(result: Result, t: float) -> Blocks:
    """The posterior, or why there is none."""
    if result.refusal:
        return [Note(f"There is no interval. {result.refusal}", "warning")]
    if result.posterior is None:
        return []
    answer = result.answer
    estimates = {"wrong_ml": answer.wrong_ml, "right_ml": answer.right_ml, "bayes": result.bayes}
    question = str(result.asked)
    title = f"p = {theme.text(question)}" if len(question) <= LONGEST_TITLE else "p = P(query | evidence)"
    figure = charts.posterior(result.posterior, estimates, result.truth, t, title)
    return [Chart(figure, "The posterior of the answer, with its interval and the three estimates")]


def remarks(result: Result) -> Blocks:
    """Whether the gap between the two ML estimates matters, and what else bears on the answer."""
    blocks: Blocks = []
    if result.posterior is not None:
        blocks.append(Text(result.answer.gap_sentence(result.posterior)))
    assumptions = missing_notes(result.answer.missing)
    warnings = [note for note in result.all_notes() if note not in assumptions]
    if warnings:
        blocks.append(Note("\n".join(warnings), "warning"))
    if not result.loaded.sampled:
        blocks.append(small(" ".join([*assumptions, GRAPH_AS_GIVEN])))
    return blocks


def states(result: Result) -> Blocks:
    """The estimates for the likeliest states of the query's variables."""
    table = result.states()
    ranking = "bayes" if "bayes" in table else "right_ml"
    shown = table.nlargest(MOST_STATES, ranking).sort_index().round(DECIMALS)
    shown["wrong_ml"] = shown["wrong_ml"].astype(object).fillna("undefined")
    shown["unique"] = np.where(shown["unique"], "yes", "no")
    titles = ESTIMATES | {"query": "Query", "truth": "Truth", "unique": "Right ML is unique"}
    blocks: Blocks = [Table(shown.rename(columns=titles))]
    if len(shown) < len(table):
        blocks.append(small(f"The {MOST_STATES} likeliest of {len(table):,} states; the download has them all."))
    return blocks
