"""`estimate`: wrong ML, right ML and Bayes for one query, and how far they can be trusted."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Progress, no_progress
from cpest.common.errors import InputError, counted, quoted
from cpest.common.notes import Note, warn
from cpest.common.wording import number, percent
from cpest.networks import samples
from cpest.networks.conditions import Evidence, Query, named
from cpest.networks.direct import Figures, Matches, answer_without_graph, count_matches
from cpest.networks.inference.question import Question
from cpest.networks.learning import fitting, likelihood
from cpest.networks.learning.missing import Training
from cpest.networks.learning.posterior import PosteriorDraws
from cpest.networks.learning.sampler import Sampler
from cpest.networks.model import Network
from cpest.tables.answers import non_answers

ESTIMATES = {"wrong_ml": "Wrong ML", "right_ml": "Right ML", "bayes": "Bayes"}
# Gaps between the ML estimates, as shares of the 95% interval's width. A quarter is about one standard deviation.
NO_GAP = 0.001
GAP_THAT_MATTERS = 0.25
MOST_COLUMNS_NAMED = 8


@dataclass(eq=False, repr=False)
class Answer:
    """Three estimates of P(query | evidence), and their uncertainty. `estimate` returns one.

    Attributes
    ----------
    wrong_ml : float or None
        None where the tables that maximise P(data) give the evidence probability 0.
    right_ml, bayes : float
        Where values are missing, `bayes` is sampled when it is first read.
    unique : bool
        Whether every best fit gives this `right_ml`.
    converged : bool
        Whether EM converged. The sampler reports in `posterior().converged`.
    notes : list of str
        Why an estimate is undefined, not unique or not converged. Drawing the posterior adds the sampler's notes.
    table : DataFrame
        The estimates and `unique` for every state of the query's variables.
    matching_rows : int
        The rows that are known to agree with all of the evidence.
    undecided_rows : int
        Further rows that may agree, but lack one of its values.
    contradicted : bool
        Whether the matching rows contradict the interval. The answer is then printed after the one without a graph.
    without_graph : (estimate, lower, upper)
        The answer of `cpest.ask` on the same rows, which assumes no graph. It is fitted when it is first read.
    missing : mapping
        The number of missing values in each column that bears on the answer and has any.
    closed_form : bool
        Whether `bayes` and `table` are there without sampling.
    ml_table : DataFrame
        `table` without its Bayes column, which never needs sampling.

    Examples
    --------
    >>> from cpest import networks
    >>> net = networks.asia()
    >>> a = networks.estimate(net, networks.sample(net, 200), {"bronc": "yes"}, {"dysp": "yes"})
    >>> lower, upper = a.interval(0.95)
    >>> lower < a.bayes < upper, 0 < a.significance < 1
    (True, True)
    """

    wrong_ml: float | None
    right_ml: float
    bayes: float
    unique: bool
    converged: bool
    notes: list[str]
    table: pd.DataFrame = field(repr=False)
    matching_rows: int = field(default=0, kw_only=True)
    undecided_rows: int = field(default=0, kw_only=True, repr=False)
    missing: Mapping[str, int] = field(default_factory=dict, kw_only=True, repr=False)
    sampler: Sampler | None = field(default=None, kw_only=True, repr=False)
    matches: Matches = field(default=Matches(), kw_only=True, repr=False)
    data: pd.DataFrame | None = field(default=None, kw_only=True, repr=False)
    closed_form: bool = field(init=False, repr=False)
    ml_table: pd.DataFrame = field(init=False, repr=False)
    _posterior: PosteriorDraws | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        self.closed_form = self.sampler is None or self.sampler.training.incomplete is None
        self.ml_table = self.table.drop(columns="bayes", errors="ignore")
        if not self.closed_form:
            del self.bayes, self.table

    def __getattr__(self, name: str) -> float | pd.DataFrame:
        """Sample `bayes` and `table` where they have no closed form."""
        if name == "bayes":
            return self.posterior().mean
        if name == "table":
            return self.table_with(self.posterior())
        raise AttributeError(f"An Answer has no attribute {name!r}.")

    def __repr__(self) -> str:
        lead = f"{self.without_graph_sentence()}\n" if self.contradicted else ""
        shown = ", ".join(f"{item.name}={getattr(self, item.name)!r}" for item in fields(self) if item.repr)
        return f"{lead}Answer({shown})"

    @property
    def contradicted(self) -> bool:
        """Whether the query's count in the matching rows is outside the middle 95% of what the posterior predicts."""
        try:  # Where the mean alone explains the count, nothing need be drawn.
            return self.matches.contradict(self.bayes) and self.matches.contradict(self.posterior().draws)
        except InputError:  # There is no interval.
            return False

    @cached_property
    def without_graph(self) -> Figures:
        """The estimate and the 95% interval that assume no graph."""
        if self.sampler is None or self.data is None:
            raise InputError("Only an answer that `estimate` returned has its rows.")
        question = self.sampler.question
        net = question.net
        rows = self.data[[name for name in net.states if name in self.data]]
        return answer_without_graph(rows, named(net, question.query), named(net, question.evidence), self.sampler.seed)

    def without_graph_sentence(self) -> str:
        """Give the answer that assumes no graph, or the reason why there is none."""
        try:
            return f"Without a graph, the answer is {self.without_graph}."
        except InputError as error:
            return f"There is no answer without a graph. {error}"

    def table_with(self, posterior: PosteriorDraws) -> pd.DataFrame:
        """Return `table`, from a posterior that was drawn elsewhere, such as in another process."""
        table = self.ml_table.copy()
        table.insert(table.columns.get_loc("unique"), "bayes", posterior.means)
        return table

    def posterior(self, progress: Progress = no_progress) -> PosteriorDraws:
        """Draw the posterior of P(query | evidence), given the data and the evidence. It is drawn only once.

        Parameters
        ----------
        progress : callable, optional
            Called now and then with the share of the work that is done.

        Returns
        -------
        PosteriorDraws
            It takes the graph as given.
        """
        if self.sampler is None:
            raise InputError("Only an answer that `estimate` returned has a posterior.")
        if self._posterior is None:
            self._posterior = self.sampler.run(progress)
            self.notes.extend(self._posterior.notes)
            warn(self._posterior.notes)
            if self.contradicted:
                text = (
                    f"The rows contradict this graph: the query is true in {self.matches.r:,} of "
                    f"{counted(self.matches.n, 'matching row')}. Prefer the answer without a graph."
                )
                self.notes.insert(0, Note(text, "contradicted", warns=True))
                warn(self.notes[:1])
        return self._posterior

    def interval(self, level: float = p.LEVEL.default) -> tuple[float, float]:
        """Return the equal-tailed credible interval.

        Parameters
        ----------
        level : float, default 0.95
            The posterior mass inside it.

        Returns
        -------
        lower, upper : float
        """
        level = p.LEVEL.number(level)
        return self.posterior().interval(level)

    @property
    def significance(self) -> float:
        """The posterior mass within 0.025 of the Bayes estimate. `posterior().significance(t)` takes another t."""
        return self.posterior().significance()

    def gap_sentence(self, posterior: PosteriorDraws) -> str:
        """Say whether the gap between wrong and right ML matters beside the 95% interval."""
        lower, upper = posterior.interval()
        width = upper - lower
        interval = f"the 95% interval, which is {number(width, 2)} wide"
        if self.wrong_ml is None:
            return "Wrong ML has no answer here, so the choice between wrong and right ML matters."
        gap = abs(self.wrong_ml - self.right_ml)
        if gap <= NO_GAP * width + 1e-8:
            return "Wrong and right ML agree here, so the choice between them does not matter."
        if gap >= width:
            return f"The gap of {number(gap, 2)} between wrong and right ML matters: it is wider than {interval}."
        verdict = "matters" if gap_matters(self, posterior) else "matters little"
        share = percent(float(f"{gap / width:.2g}"))
        return f"The gap of {number(gap, 2)} between wrong and right ML {verdict}: it is {share} of {interval}."


def gap_matters(answer: Answer, posterior: PosteriorDraws) -> bool:
    """Say whether wrong ML is undefined, or far from right ML beside the 95% interval."""
    lower, upper = posterior.interval()
    return answer.wrong_ml is None or abs(answer.wrong_ml - answer.right_ml) > GAP_THAT_MATTERS * (upper - lower) + 1e-8


def estimate(
    net: Network,
    data: pd.DataFrame,
    query: Query,
    evidence: Evidence = None,
    *,
    alpha: float = p.ALPHA.default,
    bdeu: bool = False,
    seed: int = 0,
) -> Answer:
    """Estimate P(query | evidence) from data, using the network's graph but not its tables.

    Each estimate fits tables θ and then computes P_θ(Q | E):

    - wrong ML maximises P(D): θ(x | pa) = n(x, pa)/n(pa);
    - right ML maximises P(D)·P(E): θ(x | pa) = (n(x, pa) + e(x, pa))/(n(pa) + e(pa)), with e(x, pa) = P_θ(x, pa | E);
    - Bayes takes the posterior mean: θ(x | pa) = (n(x, pa) + d)/(n(pa) + Σd).

    Where values are missing, both maxima are found by EM and Bayes by data augmentation. That assumes that the values
    are missing at random.

    Parameters
    ----------
    net : Network
        It needs no tables.
    data : DataFrame
        A column for each variable, with NaN for a missing value, as `read_data` and `sample` return.
    query : str or mapping
        Conditions such as "tub = yes", or {variable: state}. A number stands for its bin.
    evidence : str, mapping or a row of a DataFrame, optional
        A missing value is summed out. A row may also hold the query's variables and other columns, which are ignored.
    alpha : float, default 1
        The prior count d in every cell.
    bdeu : bool, default False
        Spread `alpha` over the cells of each table instead.
    seed : int, default 0
        Fixes EM's starts and the posterior's draws.

    Returns
    -------
    Answer

    References
    ----------
    Cattaneo (2016), "Conditional Probability Estimation", PMLR 52.

    Examples
    --------
    No row has both x1 and x2 with y, which wrong ML takes for proof that y is false:

    >>> net = Network(dict.fromkeys(["y", "x1", "x2"], ["1", "0"]), {"x1": ["y"], "x2": ["y"]})
    >>> data = pd.DataFrame([[1, 1, 0]] * 50 + [[0, 1, 1]] + [[0, 0, 0]] * 49, columns=["y", "x1", "x2"])
    >>> a = estimate(net, data, {"y": 1}, {"x1": 1, "x2": 1})
    >>> a.wrong_ml, round(a.right_ml, 3), round(a.bayes, 3), a.matching_rows
    (0.0, 0.979, 0.927, 1)
    """
    question = Question(net, query, evidence)
    answer = answer_to(
        question, samples.as_data(net, data), fitting.Prior(p.ALPHA.number(alpha), bdeu), p.SEED.integer(seed)
    )
    warn(answer.notes)
    if answer.closed_form and answer.matches.contradict(answer.bayes):
        with suppress(InputError):
            answer.posterior()  # It warns if the rows contradict the interval too.
    return answer


def answer_to(question: Question, data: pd.DataFrame, prior: fitting.Prior, seed: int) -> Answer:
    """Fit the three estimates of a question."""
    net = question.net
    layout, asked = question.layout, question.asked
    codes = samples.encode_for(net, data, layout.variables)
    groups = samples.groups_in(data)
    training = Training(net, layout.variables, codes, groups)
    wrong, right = likelihood.maximise(question, training, np.random.default_rng(seed))

    used = training.incomplete.layout.variables if training.incomplete else layout.variables
    missing = missing_counts({name: codes[name] for name in net.states if name in used})
    matching, undecided = _rows_like(codes, question.evidence, len(data))
    columns = {"query": question.outcomes(), "wrong_ml": wrong.values, "right_ml": right.values}
    bayes = np.full(len(right.values), np.nan)
    if training.incomplete is None:
        bayes = question.plan.posterior(fitting.bayes(layout, training.effective_counts, prior))[:, 0]
    return Answer(
        wrong_ml=None if np.isnan(wrong.values[asked]) else float(wrong.values[asked]),
        right_ml=float(right.values[asked]),
        bayes=float(bayes[asked]),
        unique=bool(right.unique[asked]),
        converged=wrong.converged and right.converged,
        notes=[*_non_answer_notes(question), *missing_notes(missing), *wrong.notes, *right.notes],
        table=pd.DataFrame(columns | {"bayes": bayes, "unique": right.unique}),
        matching_rows=matching,
        undecided_rows=undecided,
        missing=missing,
        matches=count_matches(question, codes, groups),
        data=data.copy(deep=False),
        sampler=Sampler(question, training, prior, seed),
    )


def _non_answer_notes(question: Question) -> list[Note]:
    """Warn where a state such as "unknown" takes a share of the query's probability."""
    if question.net.tables:  # Its author chose its states.
        return []
    notes = []
    for name, asked in named(question.net, question.query).items():
        if (states := non_answers(question.net.states[name])) and asked not in states:
            text = (
                f"In the graph, {quoted(states[0])} is a state of {quoted(name)} and counts against {quoted(asked)}. "
                "If it means that the value is not known, read it as missing."
            )
            notes.append(Note(text, "non-answers", ("missing", states[0]), warns=True))
    return notes


def _rows_like(codes: samples.Codes, evidence: Mapping[str, int], rows: int) -> tuple[int, int]:
    """Count the rows that agree with the evidence, and those that would if their missing values did."""
    matching, possible = np.ones(rows, bool), np.ones(rows, bool)
    for name, state in evidence.items():
        agrees = codes[name] == state
        matching &= agrees
        possible &= agrees | (codes[name] == samples.MISSING)
    return int(matching.sum()), int(possible.sum() - matching.sum())


def missing_counts(codes: samples.Codes) -> dict[str, int]:
    """Count the missing values in each column that has any."""
    return {name: int((codes[name] == samples.MISSING).sum()) for name in samples.incomplete_columns(codes)}


def missing_notes(missing: Mapping[str, int]) -> list[str]:
    """State the assumption under which incomplete rows are used, with the columns that lack the most values."""
    if not missing:
        return []
    names = sorted(missing, key=missing.__getitem__, reverse=True)
    counts = ", ".join(f"{missing[name]:,} in {quoted(name)}" for name in names[:MOST_COLUMNS_NAMED])
    if others := names[MOST_COLUMNS_NAMED:]:
        counts += f" and {sum(missing[name] for name in others):,} in {counted(len(others), 'other column')}"
    return [f"Incomplete rows are used, which assumes that their values are missing at random: {counts}."]
