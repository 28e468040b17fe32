"""`find_rules`: the groups in a bare table in which an outcome is most probable."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, Ints, Progress, no_progress, part_of, ratio
from cpest.conditions.parser import Parser
from cpest.conditions.terms import Terms
from cpest.conditions.wording import Candidate
from cpest.model.belief import noise_rates
from cpest.model.model import Model
from cpest.model.training import read_training
from cpest.rules.assessment.features import from_attributes
from cpest.rules.assessment.neighbours import recombine, similar_blocks
from cpest.rules.search.candidates import candidates
from cpest.rules.search.chance import beats_chance
from cpest.rules.search.groups import LEAST_EXAMPLES, Group, in_order, rule_table
from cpest.rules.search.search import Search, gain
from cpest.tables.data import DataSource

MOST = p.Parameter("most", "Most groups", 5, 1, 20, "The most rules in the list, besides everyone else.", whole=True)
MAX_LENGTH = p.MAX_LENGTH.but(default=3, high=6)

POOL_ROWS = 8000
SWAPPED_SHARE = 0.5  # Of its values, a copy of a row takes so many from a neighbour.
MOST_CONDITIONS = 500
BUDGETS = np.array([0.04, 0.07, 0.1, 0.15, 0.2, 0.25])  # Shares of the rows that a user might act on;
RARE_BUDGETS = np.array([0.005, 0.01, 0.02, *BUDGETS[:-1]])  # and those for an outcome
RARE = 0.03  # that is rarer than this.
COST_SHARE = 0.003  # A condition must add this share of the model's own gain,
COST_ERRORS = 0.06  # and so many standard errors of the base rate.
WORD_COST = 0.5  # Each further word in a set costs this share of a condition.


def find_rules(
    data: DataSource,
    target: str,
    most: int = 5,
    max_length: int = 3,
    seed: int = 0,
    *,
    noise: float | tuple[float, float] | None = None,
    leave_out: Iterable[str] = (),
    t: float = p.T.default,
    progress: Progress = no_progress,
    **options: Any,
) -> pd.DataFrame:
    """Find the groups in which an outcome is most probable, with estimates that allow for the search.

    Parameters
    ----------
    data
        A table with a row for each example: a path, an open file, bytes or a DataFrame.
    target
        The outcome, such as "left = yes" or "wage > 20".
    most
        The most rules, besides the last.
    max_length
        The most conditions in one rule.
    seed
        The same seed gives the same result.
    noise
        η, or (φ, ψ): how often the recorded outcome is wrong.
    leave_out
        Columns not to use.
    t
        The tolerance of the significance.
    progress
        A function that is told, now and then, the share of the work that is done.
    **options
        How to read the table, such as `groups`, `counts`, `missing` and `encoding`.

    Returns
    -------
    DataFrame
        An assessed rule table that is an ordered list. Each rule is counted on what the earlier ones left, the highest
        `estimate` comes first, and the last row is everyone else; it is the only one where nothing can be told from
        chance. `conditions` is the rule without its class, `lift` the estimate over the base rate, `share` the part
        of all examples that are in the group, and `caught` the part of the class that is. `seen` has the values that
        the rule's columns held, so that `apply_rules` can name new ones.

        ``attrs["together"]`` is for all the groups but the last: their `share`, what they `caught`, and the `expected`
        catch in new rows with its `lower` and `upper` ends. ``attrs["notes"]`` say what was left out, and warn of a
        column that gives the outcome away.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> age, shift = rng.integers(18, 65, 1000), rng.choice(["day", "night"], 1000)
    >>> left = rng.random(1000) < np.where((age <= 30) & (shift == "night"), 0.7, 0.1)
    >>> rules = find_rules(pd.DataFrame({"age": age, "shift": shift, "left": left}), "left", most=1)
    >>> rules[["conditions", "estimate"]].round(1)
                        conditions  estimate
    0  age <= 30 and shift = night       0.7
    1                    (default)       0.1
    """
    most, max_length, seed, t = MOST.integer(most), MAX_LENGTH.integer(max_length), p.SEED.integer(seed), p.T.number(t)
    phi, psi = noise_rates(noise)
    model = Model(read_training(data, target, leave_out, seed, **options), seed, part_of(progress, 0, 0.6))
    groups: list[Group] = []
    if beats_chance(model, seed):
        groups = _search(model, most, max_length, seed, part_of(progress, 0.6, 1))
    table = rule_table(model, in_order(model, groups), phi, psi, t)
    progress(1)
    return table


def _search(model: Model, most: int, max_length: int, seed: int, progress: Progress) -> list[Group]:
    """Search on the model's chances, which are far less noisy than the outcomes."""
    training, rate = model.training, model.training.base_rate
    conditions, holds, values = _search_space(model, seed)
    if not conditions:
        return []
    least = LEAST_EXAMPLES / model.examples
    budgets = np.maximum(RARE_BUDGETS if rate < RARE else BUDGETS, min(least, 0.5))
    own_gain = gain(budgets, np.full(len(values), 1 / len(values)), np.sort(values)[::-1] / len(values))
    cost = COST_SHARE * own_gain + COST_ERRORS * np.sqrt(rate * (1 - rate) / model.examples)
    costs = cost * np.array([1 + WORD_COST * max(len(condition.words) - 1, 0) for _, condition in conditions])
    places = np.array([training.data.names.index(condition.column) for _, condition in conditions])
    kinds = 2 * places + [np.isfinite(condition.high) for _, condition in conditions]  # An upper bound reads last.
    search = Search(holds, values, budgets, max_length, max(least, budgets[0] / 2), costs, kinds)
    return [[conditions[at] for at in sorted(rule, key=kinds.item)] for rule in search.best_list(most, progress)]


def _search_space(model: Model, seed: int) -> tuple[list[Candidate], Bools, Floats]:
    """The conditions of the most relevant columns, the pool's rows that meet each, and those rows' centred chances."""
    training, columns = model.training, model.training.encoding.columns
    codes = [column.attribute.codes[rows] for column, rows in zip(columns, _pool(model, seed), strict=True)]
    levels = np.column_stack([column.levels[own] for column, own in zip(columns, codes, strict=True)])
    values = expit(model.log_odds(levels))
    values -= values.mean()
    parser = Parser(Terms(training.data), allow_absent=False)
    conditions, holds = list[Candidate](), []
    for place in np.argsort(-_relevance(levels, values), kind="stable"):
        if len(conditions) >= MOST_CONDITIONS:
            break
        column, own = columns[place], codes[place]
        risks = ratio(*(np.bincount(own, weights, len(column.sizes)) for weights in (values, None)))
        added = candidates(column, risks, training.base_rate < RARE, parser)
        conditions += added
        holds += [condition.accepts(column.attribute)[own] for _, condition in added]
    return conditions, np.array(holds), values


def _pool(model: Model, seed: int) -> Ints:
    """The rows to search on, as columns × rows: the row of the table that each cell is taken from.

    A small table is filled up with copies of its rows that take some values from a neighbour. Borders are then not
    drawn around the very rows at hand.
    """
    training = model.training
    attributes, rows = [column.attribute for column in training.encoding.columns], training.typical_rows(POOL_ROWS)
    sources = np.tile(rows, (len(attributes), 1))
    if 2 * len(rows) > POOL_ROWS:
        return sources
    features, groups = from_attributes(attributes, rows), None if training.groups is None else training.groups[rows]
    blocks, rng = similar_blocks(features.values), np.random.default_rng(seed)
    mixed = recombine(features, blocks, rng, groups=groups, copies=POOL_ROWS // len(rows) - 1)
    mixed = replace(mixed, swapped=rng.random(mixed.swapped.shape) < SWAPPED_SHARE)
    return np.hstack([sources, [rows[mixed.sources(place)].ravel() for place in range(len(attributes))]])


def _relevance(levels: Ints, values: Floats) -> Floats:
    """How much each column's levels say of the values, or of their size, which shows a column that acts with others."""
    relevance = np.zeros(levels.shape[1])
    for target in (values, np.abs(values) - np.abs(values).mean()):
        for place, column in enumerate(levels.T):
            coarse = column // (1 + column.max() // 32)
            sizes = np.bincount(coarse)
            relevance[place] += ratio(np.bincount(coarse, target) ** 2, sizes).sum() - target.var() * len(sizes)
    return relevance
