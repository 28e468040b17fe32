"""Why an answer is undefined or not unique, in terms of the table rows that cause it."""

from collections.abc import Container, Mapping

import numpy as np

from cpest.common.arrays import Bools, Floats
from cpest.networks.inference.elimination import WORKING_CELLS, Plan
from cpest.networks.inference.layout import Factors, Layout, Tables
from cpest.networks.inference.question import Question
from cpest.networks.model import describe

DIFFERENT = 1e-4  # Answers that are closer than this count as the same.
MOST_NAMED = 4
LONGEST_FAMILY_NAMED = 10
PROBES = 8  # Random fillings of the empty rows, to see whether the answer depends on them.


def zero_counts(question: Question, factors: Factors) -> list[str]:
    """Name the zeros that make the evidence impossible: made tiny instead, they are those that it passes through."""
    layout = question.evidence_layout
    factors = factors[: len(layout.variables)]
    usage, _ = Plan(layout).complete([np.maximum(factor, 1e-200) for factor in factors])
    weights = {}
    for name, factor, used in zip(layout.variables, factors, usage, strict=True):
        weights[name] = np.where(factor == 0, used, 0)
    return [f"n({describe(layout.locate(name, cell))}) = 0" for name, cell in _heaviest(weights, 1e-6)]


def unfilled_rows(
    question: Question, counts: Tables, factors: Factors, answers: Floats, ignored: Container[str] = ()
) -> tuple[Bools, list[str]]:
    """Find which of `answers`, which `factors` give, change when the empty rows are filled at random.

    If any does, name the empty rows that carry the most probability. The tables of `ignored` variables count as filled.
    """
    layout = question.layout
    empty_rows = {}
    for name in layout.variables:
        empty = layout.row_totals(name, counts[name]) == 0
        if name not in ignored and empty.any():
            empty_rows[name] = empty
    if not empty_rows:
        return np.zeros(len(answers), bool), []

    probed = question.plan.posterior(_filled_at_random(layout, factors, empty_rows))
    matter = np.abs(probed - answers[:, None]).max(axis=1) > 1e-7
    if not matter.any():
        return matter, []
    return matter, _most_used_rows(layout, factors, empty_rows)


def _filled_at_random(layout: Layout, factors: Factors, empty_rows: Mapping[str, Bools]) -> list[Floats]:
    rng = np.random.default_rng(0)
    probes = int(np.clip(WORKING_CELLS // layout.size, 1, PROBES))
    filled = []
    for name, factor in zip(layout.variables, factors, strict=True):
        if name not in empty_rows:
            filled.append(factor)
            continue
        weights = rng.random((*factor.shape[:-1], probes))
        if name not in layout.evidence:  # Otherwise the row has one cell here, and any probability will do.
            weights *= np.exp(rng.standard_normal(weights.shape[-2:]))  # Or many rows would average out.
            weights /= weights.sum(axis=-2, keepdims=True)
        np.copyto(weights, factor, where=~empty_rows[name])
        filled.append(weights)
    return filled


def _most_used_rows(layout: Layout, factors: Factors, empty_rows: Mapping[str, Bools]) -> list[str]:
    usage, _ = Plan(layout).complete(factors)
    weights = {}
    for name, used in zip(layout.variables, usage, strict=True):
        if name in empty_rows:
            row_usage = used if name in layout.evidence else used.sum(axis=-2, keepdims=True)
            weights[name] = np.where(empty_rows[name], row_usage, 0)
    names = []
    for name, row in _heaviest(weights, 1e-12):
        if len(layout.net.family(name)) > LONGEST_FAMILY_NAMED:
            names.append(f"some rows of P({name} | its parents)")
            continue
        first_cell = row if name in layout.evidence else row * len(layout.net.states[name])
        parents = layout.locate(name, first_cell)
        del parents[name]
        names.append(f"P({name} | {describe(parents)})" if parents else f"P({name})")
    return list(dict.fromkeys(names))


def _heaviest(weights: Mapping[str, Floats], least: float) -> list[tuple[str, int]]:
    """Return the variable and the flat index of the few largest weights above `least`."""
    candidates = []
    for name, array in weights.items():
        remaining = array.flatten()
        for _ in range(MOST_NAMED):
            place = int(remaining.argmax())
            if remaining[place] > least:
                candidates.append((remaining[place], name, place))
            remaining[place] = 0
    candidates.sort(key=lambda candidate: -candidate[0])
    return [(name, place) for _, name, place in candidates[:MOST_NAMED]]


def other_answers(answers: Floats, chosen: float) -> list[float]:
    """Return the answers that differ from the chosen one; of a whole range of them, only its ends."""
    others = np.unique(answers[np.abs(answers - chosen) > DIFFERENT].round(4))
    if len(others) > MOST_NAMED:
        others = others[[0, -1]]
    return [float(answer) for answer in others]
