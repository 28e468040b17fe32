"""Drawing tables from their posterior given the data and the new instance's evidence.

With complete data the draws are exact. With hidden values they come from data augmentation, which alternates between
completing the rows and drawing the tables.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cpest.common import limits
from cpest.common.arrays import Floats, Progress, no_progress
from cpest.common.errors import quoted
from cpest.common.notes import Note
from cpest.networks.inference.elimination import WORKING_CELLS, Plan
from cpest.networks.inference.layout import Layout, Tables
from cpest.networks.inference.question import Question
from cpest.networks.learning import fitting, missing
from cpest.networks.learning.missing import IncompleteData, Training
from cpest.networks.learning.posterior import PosteriorDraws

MOST_DRAWS = 20_000
USUAL_DRAWS = 2_000  # Fewer get a note.
FEWEST_DRAWS = 400
CELLS_OF_ALL_DRAWS = 30_000_000  # Large problems get fewer draws.
MOST_CELLS_TO_DRAW = 500_000
MOST_CELLS_TO_INFER = 5_000_000

FEWEST_CHAINS, MOST_CHAINS = 4, 32
CELLS_OF_ALL_CHAINS = 300_000
WARM_UP = 100
STAGES = (500, 1000, 2000)  # Sweeps. While the chains disagree, a stage becomes warm-up for the next.
SWEEPS_AT_ONCE = 25
COMPLETIONS = 1_000  # Of the data, to keep for answering many questions.
AGREED = 1.02  # A split R-hat below this ends the sampling.
DISAGREED = 1.05  # One above this is reported.


@dataclass(frozen=True, eq=False)
class Sampler:
    """All that is needed to draw one answer's posterior."""

    question: Question
    training: Training
    prior: fitting.Prior
    seed: int

    def run(self, progress: Progress = no_progress) -> PosteriorDraws:
        """Draw the posterior. The same seed gives the same draws."""
        name = self.question.layout.largest
        what = f"The table of {quoted(name)} is too large to draw an interval: each draw would need"
        limits.check(self.question.layout.size, MOST_CELLS_TO_DRAW, what, "cells")
        what = "The network is too dense to draw an interval: inference for each draw would need"
        limits.check(self.question.plan.cells, MOST_CELLS_TO_INFER, what, "cells")
        rng = np.random.default_rng([self.seed, 1])
        if self.training.incomplete is None:
            return self._draw_exactly(rng, progress)
        return self._augment(self.training.incomplete.with_instance(self.question.evidence), rng, progress)

    def _draw_exactly(self, rng: np.random.Generator, progress: Progress) -> PosteriorDraws:
        """Complete the new instance from the Bayes network given E, and draw θ(· | pa) ~ Dir(n + instance + d)."""
        question, counts = self.question, self.training.effective_counts
        layout, ancestry = question.layout, question.evidence_layout
        mean_factors = fitting.bayes(layout, counts, self.prior)
        means = question.plan.posterior(mean_factors)[:, 0]
        cell, row = fitting.cell_counts(layout, [counts])
        added = self.prior.cells(layout)
        # The states that the evidence rules out are not in the layout. In each row they are drawn as one.
        states_ruled_out = layout.width[layout.row_starts] - layout.row_sums(np.ones_like(cell))
        ruled_out = row[layout.row_starts] - layout.row_sums(cell) + states_ruled_out * added[layout.row_starts]
        instance_plan = Plan(ancestry, search=True) if question.evidence else None

        total = int(np.clip(CELLS_OF_ALL_DRAWS // question.plan.cells, FEWEST_DRAWS, MOST_DRAWS))
        at_once = int(np.clip(WORKING_CELLS // (2 * layout.size), 1, total // 10))
        draws = []
        for done in range(0, total, at_once):
            batch = min(at_once, total - done)
            concentration = np.repeat(cell + added, batch, axis=1)
            if instance_plan:
                factors = mean_factors[: len(ancestry.variables)]
                repeated = [np.broadcast_to(factor, (*factor.shape[:-1], batch)) for factor in factors]
                concentration[: ancestry.size] += ancestry.flatten(instance_plan.complete(repeated, rng)[0])
            draws.append(self._condition(draw_dirichlet(layout, concentration, rng, ruled_out))[0])
            progress((done + batch) / total)
        notes = []
        if total < USUAL_DRAWS:
            notes.append(f"The network is large, so the interval and the significance rest on only {total:,} draws.")
        return PosteriorDraws(np.concatenate(draws), float(means[question.asked]), means, notes=notes)

    def _augment(self, data: IncompleteData, rng: np.random.Generator, progress: Progress) -> PosteriorDraws:
        """Run chains of data augmentation, for longer while they disagree."""
        question = self.question
        positions = data.layout.positions(question.layout)
        chains = chain_count(data)
        sweeps = augment(data, self.prior, chains, rng)
        done = 0
        for length in (WARM_UP, *STAGES):
            draws, totals = [], np.zeros(math.prod(question.plan.kept_shape))
            for _ in range(length // SWEEPS_AT_ONCE):
                tables = np.hstack([next(sweeps)[1][positions] for _ in range(SWEEPS_AT_ONCE)])
                asked, sums = self._condition(tables)
                draws.append(asked.reshape(SWEEPS_AT_ONCE, chains))
                totals += sums
                done += SWEEPS_AT_ONCE
                progress(_share_done(done))
            by_chain = np.concatenate(draws)
            r_hat = split_r_hat(by_chain)
            if length != WARM_UP and r_hat < AGREED:
                break
        progress(1.0)
        means = totals / by_chain.size
        notes: list[str] = []
        if r_hat > DISAGREED:
            chain_means = by_chain.mean(axis=0)
            text = (
                f"The sampler has not converged: after {done:,} sweeps the means of its {chains} chains range from "
                f"{chain_means.min():.3f} to {chain_means.max():.3f} (R-hat {r_hat:.2f}), so Bayes, the interval and "
                "the significance are rough."
            )
            notes.append(Note(text, "convergence", warns=True))
        return PosteriorDraws(by_chain.ravel(), float(means[question.asked]), means, r_hat <= DISAGREED, notes)

    def _condition(self, tables: Floats) -> tuple[Floats, Floats]:
        """Return P_θ(Q | E) for each column of tables, and its sum over the columns for every state of the query."""
        question = self.question
        outcomes = math.prod(question.plan.kept_shape)
        at_once = max(1, WORKING_CELLS // outcomes)
        asked, sums = [], np.zeros(outcomes)
        for start in range(0, tables.shape[1], at_once):
            answers = question.plan.posterior(question.layout.split(tables[:, start : start + at_once]))
            asked.append(answers[question.asked].copy())
            sums += answers.sum(axis=1)
        return np.concatenate(asked), sums


def _share_done(sweeps: int) -> float:
    """Give the first stage, which is usually the last, most of the progress bar."""
    return float(np.interp(sweeps, [0, WARM_UP + STAGES[0], WARM_UP + sum(STAGES)], [0, 0.8, 1]))


def chain_count(data: IncompleteData) -> int:
    """Return how many chains to run: more where they are cheap."""
    return int(np.clip(CELLS_OF_ALL_CHAINS // data.cells, FEWEST_CHAINS, MOST_CHAINS))


def augment(
    data: IncompleteData, prior: fitting.Prior, chains: int, rng: np.random.Generator
) -> Iterator[tuple[Floats, Floats]]:
    """Yield the completed n(x, pa) + d and the drawn tables of each sweep, with a column for each chain.

    A sweep draws every hidden value from P_θ(hidden | row), and then θ(· | pa) ~ Dir(n(·, pa) + d).

    References
    ----------
    Tanner and Wong (1987), Journal of the American Statistical Association 82.
    """
    added = prior.cells(data.layout)
    tables = missing.starting_tables(data, chains, rng)
    while True:
        concentration = data.draw_counts(tables, rng) / data.design_effect + added
        tables = draw_dirichlet(data.layout, concentration, rng)
        yield concentration, tables


def _after_warm_up(sweeps: Iterator[tuple[Floats, Floats]], length: int, progress: Progress) -> Iterator[Floats]:
    """Yield n(x, pa) + d for `length` sweeps, after a warm-up of a fifth as many."""
    warm_up = length // 5
    for done, (concentration, _) in enumerate(itertools.islice(sweeps, warm_up + length), 1):
        if done > warm_up:
            yield concentration
        if done % SWEEPS_AT_ONCE == 0:
            progress(done / (warm_up + length))


def mean_tables(
    training: Training,
    prior: fitting.Prior,
    rng: np.random.Generator,
    length: int = STAGES[0],
    progress: Progress = no_progress,
    most_chains: int = MOST_CHAINS,
) -> tuple[Tables, float]:
    """Return the tables' posterior mean (n(x, pa) + d)/(n(pa) + Σd), and the largest standard error of any cell.

    Where values are hidden it is averaged over `length` sweeps, and the error is judged from the chains' differences.
    """
    data, layout = training.incomplete, training.layout
    if data is None:
        return layout.tables(layout.flatten(fitting.bayes(layout, training.effective_counts, prior))), 0.0
    chains = min(chain_count(data), most_chains)
    total = np.zeros((data.layout.size, chains))
    for concentration in _after_warm_up(augment(data, prior, chains, rng), length, progress):
        total += missing.frequencies(data.layout, concentration)
    by_chain = total / length
    return data.layout.tables(by_chain.mean(axis=1)), float(by_chain.std(axis=1, ddof=1).max() / np.sqrt(chains))


class BayesTables:
    """The tables' posterior given the data alone, from which Bayes follows for any question.

    P(Q | E, D) = Σ P(Q, E | c)/Σ P(E | c), over completions c of the data drawn by data augmentation. Given one, the
    rows of the tables are independent, so their means (n(x, pa) + d)/(n(pa) + Σd) give P(· | c) exactly. Complete data
    is its own only completion.
    """

    def __init__(self, training: Training, prior: fitting.Prior, seed: int, progress: Progress) -> None:
        self._layout = training.layout
        self._cells = self._layout.flatten(fitting.bayes(self._layout, training.effective_counts, prior))
        if data := training.incomplete:
            chains, length = chain_count(data), STAGES[0]
            wanted = np.clip(WORKING_CELLS // data.layout.size, FEWEST_CHAINS, COMPLETIONS)
            every = math.ceil(length * chains / wanted)
            sweeps = _after_warm_up(augment(data, prior, chains, np.random.default_rng([seed, 1])), length, progress)
            kept = itertools.islice(sweeps, (length - 1) % every, None, every)  # The last sweep is one of them.
            self._cells = np.hstack([missing.frequencies(data.layout, concentration) for concentration in kept])

    def answer(self, question: Question) -> Floats:
        """Return the Bayes estimate for every state of the query's variables."""
        layout = question.layout
        return question.plan.mixed_posterior(layout.split(self._cells[self._layout.positions(layout)]))


def split_r_hat(draws: Floats) -> float:
    """Return Gelman and Rubin's R-hat = √(((n − 1)/n · W + B/n)/W), with each chain (a column) cut in two.

    W is the mean variance within the halves, and B/n the variance of their means.
    """
    length = len(draws) // 2
    halves = np.hstack([draws[:length], draws[-length:]])
    within = halves.var(axis=0, ddof=1).mean()
    between = halves.mean(axis=0).var(ddof=1)
    if within + between < 1e-20:  # All draws are the same.
        return 1.0
    return float(np.sqrt((length - 1) / length + between / max(within, 1e-20)))


def _log_gamma(shape: Floats, rng: np.random.Generator) -> Floats:
    """Draw logarithms of gamma variates. A shape below 1 uses G(a) = G(a + 1)·U^(1/a), which cannot underflow."""
    if shape.min(initial=1) >= 1:
        return np.log(rng.standard_gamma(shape))
    return np.log(rng.standard_gamma(shape + 1)) - rng.standard_exponential(shape.shape) / np.maximum(shape, 1e-200)


def draw_dirichlet(
    layout: Layout, concentration: Floats, rng: np.random.Generator, ruled_out: Floats | None = None
) -> Floats:
    """Draw each table row from its Dirichlet distribution, as gamma variates over their sum.

    `ruled_out` has, for each row, the concentration of its cells that are not in the layout.
    """
    logs = _log_gamma(concentration, rng)
    rest = np.full((len(layout.row_starts), logs.shape[1]), -np.inf)
    if ruled_out is not None:
        partial = ruled_out[:, 0] > 0
        rest[partial] = _log_gamma(np.repeat(ruled_out[partial], logs.shape[1], axis=1), rng)
    peak = np.maximum(np.maximum.reduceat(logs, layout.row_starts, axis=0), rest)
    weights = np.exp(logs - peak[layout.row])
    return weights / (layout.row_sums(weights) + np.exp(rest - peak))[layout.row]
