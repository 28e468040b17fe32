"""`find_rules`: the groups in a bare table in which an outcome is most probable."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, Ints, Progress, no_progress, part_of, ratio
from cpest.common.notes import warn
from cpest.conditions.condition import Condition
from cpest.conditions.parser import Parser
from cpest.conditions.terms import Terms
from cpest.conditions.wording import Candidate
from cpest.model import constants
from cpest.model.model import Model, fit_model
from cpest.model.posterior import noise_rates
from cpest.rules.search.candidates import candidates
from cpest.rules.search.chance import beats_chance
from cpest.rules.search.groups import LEAST_EXAMPLES, in_order, rule_table
from cpest.rules.search.pool import pool
from cpest.rules.search.pruning import Group, pruned, without_taken_words
from cpest.rules.search.search import Search, gain
from cpest.tables.data import DataSource, DataTable

MOST = p.Parameter("most", "Most groups", 5, 1, 20, "The most rules in the list, besides everyone else.", whole=True)
MAX_LENGTH = p.MAX_LENGTH.but(default=3, high=6)

RARE = 0.03  # An outcome that is rarer is also sought in very small groups.
MOST_CONDITIONS = 500


def find_rules(
    data: DataSource,
    target: str,
    most: int = 5,
    max_length: int = 3,
    seed: int = 0,
    *,
    least: bool = False,
    noise: float | tuple[float, float] | None = None,
    leave_out: Iterable[str] = (),
    keep: Iterable[str] = (),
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
    least
        Find the groups in which it is least probable instead. The lowest estimate then comes first.
    noise
        η, or (φ, ψ): how often the recorded outcome is wrong.
    leave_out, keep
        Columns not to use, and columns to use although they give the outcome away.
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
        of all examples that are in the group, and `caught` the part of the class that is. `in_words` is the group in
        words. `n_alone` and `estimate_alone` are for all that meet its conditions, in whichever group.

        ``attrs["together"]`` is for all the groups but the last: their `share`, what they `caught`, and the `expected`
        catch in new rows with its `lower` and `upper` ends. ``attrs["notes"]`` say what was left out.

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
    MOST.integer(most), MAX_LENGTH.integer(max_length), p.T.number(t)  # These refuse before the slow step.
    phi, psi = noise_rates(noise)
    learning = part_of(progress, 0, 0.6)
    model = fit_model(data, target, leave_out=leave_out, keep=keep, seed=seed, progress=learning, **options)
    table = find_groups(model, most, max_length, phi, psi, t, part_of(progress, 0.6, 1), least)
    warn(table.attrs["notes"])
    return table


def find_groups(
    model: Model, most: int, max_length: int, phi: float, psi: float, t: float, progress: Progress, least: bool = False
) -> pd.DataFrame:
    """`find_rules`, on a model that is fitted already."""
    most, max_length, t = MOST.integer(most), MAX_LENGTH.integer(max_length), p.T.number(t)
    groups = _search(model, most, max_length, progress, least) if beats_chance(model) else []
    groups = in_order(model, pruned(model, groups), phi, psi, least)
    table = rule_table(model, without_taken_words(model.training.data, groups), phi, psi, t)
    progress(1)
    return table


def _search(model: Model, most: int, max_length: int, progress: Progress, lowest: bool) -> list[Group]:
    """Search on the model's chances, which are far less noisy than the outcomes."""
    rate = 1 - model.training.base_rate if lowest else model.training.base_rate
    conditions, holds, values = _search_space(model, lowest)
    if not conditions:
        return []
    least = LEAST_EXAMPLES / model.effective_size
    budgets = np.maximum(_budgets(rate), min(least, 0.5))
    own_gain = gain(budgets, np.full(len(values), 1 / len(values)), np.sort(values)[::-1] / len(values))
    cost = np.dot(constants.CONDITION_COST, [own_gain, np.sqrt(rate * (1 - rate) / model.effective_size)])
    costs = cost * np.array([_length(condition, model.training.data) for _, condition in conditions])
    names = sorted(model.training.usable.names)
    kinds = np.array([2 * names.index(part.column) + np.isfinite(part.high) for _, part in conditions])
    search = Search(holds, values, budgets, max_length, max(least, budgets[0] / 2), costs, kinds)
    return [[conditions[at] for at in sorted(rule, key=kinds.item)] for rule in search.best_list(most, progress)]


def _budgets(rate: float) -> Floats:
    """The shares of the rows that a user might act on. They reach far enough to hold all who have the outcome."""
    budgets = np.array(constants.BUDGETS)
    if rate < RARE:
        return np.append([0.005, 0.01, 0.02], budgets[:-1])
    return np.append(budgets, np.arange(budgets[-1] + 0.1, min(rate + 0.1, 1), 0.1))


def _length(condition: Condition, data: DataTable) -> float:
    """How many conditions it takes to read one. A further word is half, and "not this" also says "and filled in"."""
    attribute = data[condition.column]
    if attribute.kind == "ordered" and not condition.negated:
        return 1
    hides_gaps = bool(condition.negated and condition.words and attribute.missing.any())
    return 1 + max(len(condition.words) - 1, 0) / 2 + hides_gaps


def _search_space(model: Model, lowest: bool) -> tuple[list[Candidate], Bools, Floats]:
    """The conditions of the most relevant columns, the pool's rows that meet each, and those rows' centred chances."""
    training, sources = model.training, pool(model.training, model.seed)
    columns = [*training.encoding.columns, *training.many_valued]
    codes = [column.attribute.codes[sources[column.name]] for column in columns]
    levels = np.column_stack([column.levels[own] for column, own in zip(columns, codes, strict=True)])
    stacked = len(training.encoding)
    log_odds = logit(model.stack.chance(_undated_log_odds(model, levels[:, :stacked])))
    for effects, own in zip(model.all_siblings(), codes[stacked:], strict=True):
        log_odds += effects.shifts()[own]
    values = (expit(log_odds) - expit(log_odds).mean()) * (-1 if lowest else 1)

    parser = Parser(Terms(training.data), allow_absent=False)
    conditions, holds = list[Candidate](), []
    by_relevance = np.argsort(-_relevance(levels[:, :stacked], values), kind="stable")
    for place in [*range(stacked, len(columns)), *by_relevance]:
        if len(conditions) >= MOST_CONDITIONS:
            break
        column, own = columns[place], codes[place]
        risks = ratio(*(np.bincount(own, weights, len(column.sizes)) for weights in (values, None)))
        added = candidates(column, risks, training.outcome.total, training.base_rate < RARE, parser)
        conditions += added
        holds += [condition.accepts(column.attribute)[own] for _, condition in added]
    return conditions, np.array(holds), values


def _undated_log_odds(model: Model, levels: Ints) -> Floats:
    """The stack's log odds, averaged over an early, a middle and a late date, so that no group stands in for one."""
    columns = model.training.encoding.columns
    dated = [place for place, column in enumerate(columns) if column.attribute.scale == "date"]
    log_odds, levels = [], levels.copy()
    for quantile in (1 / 6, 1 / 2, 5 / 6) if dated else (0,):
        for place in dated:
            shares = columns[place].shares[:-1]
            levels[levels[:, place] < len(shares), place] = np.searchsorted(np.cumsum(shares), quantile * shares.sum())
        log_odds.append(model.stack.log_odds(levels))
    return np.asarray(np.mean(log_odds, axis=0))


def _relevance(levels: Ints, values: Floats) -> Floats:
    """How much each column's levels say of the values, or of their size, which shows a column that acts with others."""
    relevance = np.zeros(levels.shape[1])
    for target in (values, np.abs(values) - np.abs(values).mean()):
        for place, column in enumerate(levels.T):
            coarse = column // (1 + column.max() // 32)
            sizes = np.bincount(coarse)
            relevance[place] += ratio(np.bincount(coarse, target) ** 2, sizes).sum() - target.var() * len(sizes)
    return relevance
