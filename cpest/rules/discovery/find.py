"""`find_rules`: the groups in a bare table in which an outcome is most probable."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.special import expit

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, Ints, Progress, no_progress, ratio
from cpest.common.errors import quoted
from cpest.common.notes import Note
from cpest.rules.assessment.features import from_attributes
from cpest.rules.assessment.neighbours import recombine, similar_blocks
from cpest.rules.counting.parser import Parser
from cpest.rules.counting.terms import Terms
from cpest.rules.discovery.belief import LEAST_SHAPE, Belief, noise_rates
from cpest.rules.discovery.chance import beats_chance
from cpest.rules.discovery.combining import count_matches
from cpest.rules.discovery.cuts import Candidate, candidates
from cpest.rules.discovery.outcome import meets
from cpest.rules.discovery.promises import SEEN
from cpest.rules.discovery.search import Search, gain
from cpest.rules.discovery.training import Learnt, learn, read_training
from cpest.rules.readers.files import check_table
from cpest.rules.readers.reading import DEFAULT_RULE
from cpest.rules.readers.structure import LIST_POSITION
from cpest.tables.data import DataSource, DataTable

MOST = p.Parameter("most", "Most groups", 5, 1, 20, "The most rules in the list, besides everyone else.", whole=True)
MAX_LENGTH = p.MAX_LENGTH.but(default=3, high=6)

POOL_ROWS = 8000
SWAPPED_SHARE = 0.5  # Of its values, a copy of a row takes so many from a neighbour.
MOST_CONDITIONS = 500
BUDGETS = np.array([0.04, 0.07, 0.1, 0.15, 0.2, 0.25])  # Shares of the rows that a user might act on;
RARE_BUDGETS = np.array([0.005, 0.01, 0.02, *BUDGETS[:-1]])  # and those for an outcome
RARE = 0.03  # that is rarer than this.
LEAST_EXAMPLES = 8
COST_SHARE = 0.003  # A condition must add this share of the model's own gain,
COST_ERRORS = 0.06  # and so many standard errors of the base rate.
WORD_COST = 0.5  # Each further word in a set costs this share of a condition.
MODEL_WEIGHT = 100.0  # The m of the m-estimate that draws a group's rate to its held-out chances.
WORTH, BORROWED = 0.8, 20.0  # A group of n examples is worth WORTH·(n + BORROWED) fresh ones.
DISPUTED = 0.7  # This share of the distance between its rate and its estimate is a further standard error.

Group = Sequence[Candidate]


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
    learnt = learn(read_training(data, target, leave_out, seed, **options), seed, lambda done: progress(0.6 * done))
    groups: list[Group] = []
    if beats_chance(learnt, seed):
        groups = _search(learnt, most, max_length, seed, lambda done: progress(0.6 + 0.4 * done))
    table = _rule_table(learnt, _in_order(learnt, groups), phi, psi, t)
    progress(1)
    return table


def _search(learnt: Learnt, most: int, max_length: int, seed: int, progress: Progress) -> list[Group]:
    """Search on the model's chances, which are far less noisy than the outcomes."""
    training, rate = learnt.training, learnt.training.base_rate
    conditions, holds, values = _search_space(learnt, seed)
    if not conditions:
        return []
    least = LEAST_EXAMPLES / learnt.examples
    budgets = np.maximum(RARE_BUDGETS if rate < RARE else BUDGETS, min(least, 0.5))
    own_gain = gain(budgets, np.full(len(values), 1 / len(values)), np.sort(values)[::-1] / len(values))
    cost = COST_SHARE * own_gain + COST_ERRORS * np.sqrt(rate * (1 - rate) / learnt.examples)
    costs = cost * np.array([1 + WORD_COST * max(len(condition.words) - 1, 0) for _, condition in conditions])
    places = np.array([training.data.names.index(condition.column) for _, condition in conditions])
    kinds = 2 * places + [np.isfinite(condition.high) for _, condition in conditions]  # An upper bound reads last.
    search = Search(holds, values, budgets, max_length, max(least, budgets[0] / 2), costs, kinds)
    return [[conditions[at] for at in sorted(rule, key=kinds.item)] for rule in search.best_list(most, progress)]


def _search_space(learnt: Learnt, seed: int) -> tuple[list[Candidate], Bools, Floats]:
    """The conditions of the most relevant columns, the pool's rows that meet each, and those rows' centred chances."""
    training, columns = learnt.training, learnt.training.encoding.columns
    codes = [column.attribute.codes[rows] for column, rows in zip(columns, _pool(learnt, seed), strict=True)]
    levels = np.column_stack([column.levels[own] for column, own in zip(columns, codes, strict=True)])
    values = expit(learnt.model.log_odds(levels))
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


def _pool(learnt: Learnt, seed: int) -> Ints:
    """The rows to search on, as columns × rows: the row of the table that each cell is taken from.

    A small table is filled up with copies of its rows that take some values from a neighbour. Borders are then not
    drawn around the very rows at hand.
    """
    training = learnt.training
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


def _members(learnt: Learnt, groups: Sequence[Group]) -> list[Ints]:
    """The rows of each group of a list, and then everyone else."""
    training = learnt.training
    left: Bools = training.outcome.weights > 0
    members = []
    for group in groups:
        rows = left & meets(training.data, tuple(candidate.condition for candidate in group))
        members.append(np.flatnonzero(rows))
        left = left & ~rows
    return [*members, np.flatnonzero(left)]


def _rates(learnt: Learnt, members: Sequence[Ints]) -> tuple[Floats, Floats, Floats, Floats]:
    """Each group's r and n, the independent examples that it is worth, and the rate to expect of it."""
    r, n, worth, expected = np.array([count_matches(learnt, rows) for rows in members]).T
    if len(members) == 1:
        return r, n, worth, (worth * r / n + 0.5) / (worth + 1)
    return r, n, worth, (worth * ratio(r, n) + MODEL_WEIGHT * expected) / (worth + MODEL_WEIGHT)


def _in_order(learnt: Learnt, groups: list[Group]) -> list[Group]:
    """Drop the groups that are too small or no riskier than all, and let a riskier group go before its neighbour."""
    for _ in range(len(groups) ** 2 + len(groups)):
        _, n, _, rates = _rates(learnt, _members(learnt, groups))
        weak = np.flatnonzero(((n < LEAST_EXAMPLES / 2) | (rates <= learnt.training.base_rate))[:-1])
        if len(weak) or (groups and n[-1] == 0):
            del groups[weak[-1] if len(weak) else -1]
            continue
        for place in np.flatnonzero(np.diff(rates[:-1]) > 0).tolist():
            swapped = [*groups[:place], groups[place + 1], groups[place], *groups[place + 2 :]]
            new_rates = _rates(learnt, _members(learnt, swapped))[3]
            if new_rates[place] >= new_rates[place + 1]:
                groups = swapped
                break
        else:
            break
    return groups


def _rule_table(learnt: Learnt, groups: Sequence[Group], phi: float, psi: float, t: float) -> pd.DataFrame:
    training, outcome = learnt.training, learnt.training.outcome
    r, n, worth, rates = _rates(learnt, _members(learnt, groups))
    sizes = WORTH * (worth + BORROWED) if groups else worth + 1
    rates = np.clip(rates, LEAST_SHAPE / sizes, 1 - LEAST_SHAPE / sizes)
    rates = isotonic_regression(rates, weights=n, increasing=False).x
    variances = Belief.of_size(rates, sizes).variance + (DISPUTED * (r / n - rates)) ** 2
    belief = Belief.of_moments(rates, variances).without_noise(phi, psi)
    if (np.diff(belief.mean) > 0).any():  # Near what noise alone gives, a smaller group is corrected less.
        belief = Belief.of_size(isotonic_regression(belief.mean, weights=n, increasing=False).x, belief.a + belief.b)

    conditions = [*(" and ".join(candidate.text for candidate in group) for group in groups), DEFAULT_RULE]
    counts = {
        "rule": [f"{text} => {outcome.text}" for text in conditions],
        "class": outcome.text,
        "r": r,
        "n": n,
        "total": outcome.total,
        "class_total": outcome.class_total,
    }
    summary = belief.summary(t)
    summary["estimate"] = np.minimum.accumulate(summary["estimate"])  # Ties must survive rounding.
    table = check_table(pd.DataFrame(counts), "found rules").to_frame().assign(**summary, basis="data")
    table["lift"] = belief.mean / (n @ belief.mean / outcome.total)
    table["share"], table["caught"] = n / outcome.total, r / outcome.class_total
    table["conditions"], table[LIST_POSITION] = conditions, np.arange(len(table)) + 1.0
    named = [*([candidate.condition.column for candidate in group] for group in groups), outcome.columns]
    table[SEEN] = [_seen_values(training.data, columns) for columns in named]
    if phi != psi:
        table["phi"], table["psi"] = phi, psi
    elif phi:
        table["noise"] = phi

    notes = learnt.notes(phi, psi)
    if not groups:
        text = f"Nothing in the table tells who has {quoted(outcome.text)} better than chance, so there are no groups."
        notes.insert(0, Note(text, "nothing"))
    table.attrs = {"format": "found rules", "notes": notes, "together": _together(r, n, worth, belief)}
    return table


def _seen_values(data: DataTable, columns: Iterable[str]) -> str:
    seen = {}
    for attribute in (data[name] for name in columns):
        if attribute.numeric:
            seen[attribute.name] = [attribute.show(float(end(attribute.numbers))) for end in (np.nanmin, np.nanmax)]
        else:
            seen[attribute.name] = sorted(attribute.values[~attribute.missing])
    return json.dumps(seen, ensure_ascii=False)


def _together(r: Floats, n: Floats, worth: Floats, belief: Belief) -> dict[str, float]:
    """What all the groups but the last hold and catch, and how much of the class they should catch in new rows."""
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(n / n.sum() * worth.sum(), 4000)
    hits = shares * rng.beta(belief.a, belief.b, shares.shape)
    lower, upper = np.quantile(ratio(hits[:, :-1].sum(axis=1), hits.sum(axis=1)), [0.025, 0.975])
    expected = n[:-1] @ belief.mean[:-1] / (n @ belief.mean)
    together = {"share": n[:-1].sum() / n.sum(), "caught": r[:-1].sum() / r.sum(), "expected": expected}
    return {name: float(value) for name, value in (together | {"lower": lower, "upper": upper}).items()}
