"""A network's question, put to the bare rows: whether they contradict the graph, and the answer that assumes none."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betainc

from cpest.common.arrays import Floats, Ints
from cpest.common.errors import InputError, quoted
from cpest.conditions.parser import Parser
from cpest.conditions.terms import Terms
from cpest.conditions.wording import readable
from cpest.estimation.beta import credible_interval
from cpest.model.dependence import correlation_within, effective_size
from cpest.model.model import fit_model
from cpest.networks import samples
from cpest.networks.inference.question import Question
from cpest.networks.model import describe
from cpest.tables.bins import interval_of
from cpest.tables.data import DataTable, read_data_table
from cpest.tables.options import TableOptions

TAIL = 0.025  # On each side of the middle 95%.
NOTICEABLE = 0.01  # A smaller difference between two answers is not worth a sentence.
MOST_DECIMALS = 8


class Figures(NamedTuple):
    """An estimate and its 95% interval."""

    estimate: float
    lower: float
    upper: float

    def __str__(self) -> str:
        """With enough decimals to tell the interval's ends apart."""
        width = max(self.upper - self.lower, 10.0 ** (1 - MOST_DECIMALS))
        estimate, lower, upper = (f"{value:.{max(2, 1 - math.floor(math.log10(width)))}f}" for value in self)
        return f"about {estimate}; its 95% interval is {lower} to {upper}"

    def excludes(self, other: "Figures") -> bool:
        """Whether another estimate lies outside the interval."""
        return abs(self.estimate - other.estimate) > NOTICEABLE and not self.lower <= other.estimate <= self.upper


class Matches(NamedTuple):
    """The query is true in `r` of the `n` rows that have it and the evidence. They are worth `effective_size` rows."""

    r: int = 0
    n: int = 0
    effective_size: float = 0.0

    def contradict(self, chances: Floats | float) -> bool:
        """Whether r lies outside the middle 95% of the binomial counts that some draws of the chance predict."""
        if not self.n:
            return False
        hits, misses = (count * self.effective_size / self.n for count in (self.r, self.n - self.r))
        chances = np.clip(chances, 0, 1)
        at_least = np.mean(betainc(hits, misses + 1, chances)) if hits else 1.0
        at_most = np.mean(betainc(misses, hits + 1, 1 - chances)) if misses else 1.0
        return bool(min(at_least, at_most) < TAIL)


def count_matches(question: Question, codes: samples.Codes, groups: Ints | None) -> Matches:
    """Count the query among the rows that agree with the evidence."""
    known = np.all([codes[name] != samples.MISSING for name in question.query], axis=0)
    true = np.all([codes[name] == state for name, state in question.query.items()], axis=0)
    matching = np.all([known, *(codes[name] == state for name, state in question.evidence.items())], axis=0)
    size = float(matching.sum())
    if groups is not None and size:
        size = effective_size(
            np.flatnonzero(matching), None, groups, correlation_within(true[known].astype(float), groups[known])
        )
    return Matches(int(true[matching].sum()), int(matching.sum()), size)


def answer_without_graph(
    data: pd.DataFrame, query: Mapping[str, str], evidence: Mapping[str, str], seed: int
) -> Figures:
    """Answer from the one model of a table, as `cpest.ask` does."""
    table = as_table(data)
    given = Parser(Terms(table), allow_absent=False).conjunction(as_conditions(table, evidence))
    posterior = fit_model(table, as_conditions(table, query), seed=seed).posterior([given])
    return Figures(*(float(figure[0]) for figure in (posterior.mean, *credible_interval(posterior))))


def as_table(data: pd.DataFrame) -> DataTable:
    """Read a network's data as a table. Its named index holds its groups."""
    groups = None if data.index.name is None else str(data.index.name)
    return read_data_table(data.reset_index(drop=groups is None), TableOptions(groups=groups))


def as_conditions(table: DataTable, assignment: Mapping[str, str]) -> str:
    """Write states as conditions on a table's columns. A bin of a column of numbers becomes its two ends."""
    parser, texts = Parser(Terms(table), allow_absent=False), []
    for name, state in assignment.items():
        tests = [("=", state)]
        if table[name].holds_numbers and (interval := interval_of(state)):
            above, below = ">=" if interval.low_closed else ">", "<=" if interval.high_closed else "<"
            ends = {above: interval.low, below: interval.high}
            tests = [(sign, table[name].show(end)) for sign, end in ends.items() if math.isfinite(end)]
        for sign, value in tests:
            condition = readable(parser, name, sign, [value])
            if condition is None:
                raise InputError(f"No row has {quoted(describe({name: state}))}.")
            texts.append(condition.text)
    return " and ".join(texts)
