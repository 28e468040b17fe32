"""An answer in words, numbers and a picture."""

import math

import numpy as np

from cpest.common.errors import counted
from cpest.common.wording import number
from cpest.networks.answers import ESTIMATES, missing_notes
from cpest.networks.learning.posterior import PosteriorDraws
from cpest.plot import theme
from cpest.ui.network import charts
from cpest.ui.network.result import Result
from cpest.ui.shell.blocks import Blocks, Chart, Headline, Notice, Table, Text, small

MOST_STATES = 16
DECIMALS = 8  # EM stops a hair short of 0 and 1.
LONGEST_TITLE = 46
GRAPH_AS_GIVEN = "The interval takes the graph as given, and an arrow is not a cause."


def summary(result: Result) -> Blocks:
    """The answer in a sentence, and the three estimates."""
    answer, bayes = result.answer, result.bayes
    sentence = (
        f"{result.asked}." if result.posterior is None else f"{result.asked} is {_with_interval(result.posterior)}."
    )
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


def _with_interval(posterior: PosteriorDraws) -> str:
    """The Bayes estimate and its interval, with enough decimals to tell the interval's ends apart."""
    lower, upper = posterior.interval(0.95)
    width = max(upper - lower, 10.0 ** (1 - DECIMALS))
    decimals = max(2, 1 - math.floor(math.log10(width)))
    return f"about {posterior.mean:.{decimals}f}; its 95% interval is {lower:.{decimals}f} to {upper:.{decimals}f}"


def reminder(result: Result) -> Blocks:
    """The answer in a line, for a graph so large that the summary is out of sight while it is clicked."""
    if result.posterior is None:
        return [small("The answer has no interval yet." if result.pending else "The answer has no interval.")]
    return [small(f"The answer is {_with_interval(result.posterior)}.")]


def matching(result: Result) -> str:
    """How many rows the answer rests on directly."""
    rows = counted(len(result.loaded.data), "row")
    matches, undecided = result.answer.matching_rows, result.answer.undecided_rows
    if not result.asked.evidence:
        return f"With no evidence, it rests on {rows}. Click a variable in the graph to give some."
    how_many = f"{matches:,}" if matches else "none"
    sentence = f"The evidence matches {how_many} of {rows}"
    if undecided:
        sentence += f", and may match {counted(undecided, 'incomplete row')} besides"
    if not matches:
        sentence += ", so the answer leans on the graph and the prior"
    return f"{sentence}."


def picture(result: Result, t: float) -> Blocks:
    """The posterior, or why there is none."""
    if result.refusal:
        return [Notice(f"There is no interval. {result.refusal}", "warning")]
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
    elif result.pending:
        blocks.append(Text("Whether the gap between wrong and right ML matters depends on the interval."))
    assumptions = missing_notes(result.answer.missing)
    warnings = [note for note in result.all_notes() if note not in assumptions]
    if warnings:
        blocks.append(Notice("\n".join(warnings), "warning"))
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
