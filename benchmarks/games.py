"""Simulated tables whose outcome follows from several columns together, as in a game."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits

from benchmarks.public_tables import Task

ROWS = 8000
LINES = [(0, 1, 2), (1, 2, 3), (4, 5, 6), (5, 6, 7), (8, 9, 10), (9, 10, 11), *((k, k + 4, k + 8) for k in range(4))]


def three_in_a_row(rng: np.random.Generator) -> Task:
    """The last boards of random games on three rows of four squares, and whether the first player won."""
    boards, won = np.zeros((ROWS // 2, 12), int), np.zeros(ROWS // 2, bool)
    for game, board in enumerate(boards):
        for turn, square in enumerate(rng.permutation(12)):
            board[square] = player = 1 + turn % 2
            if any((board[list(line)] == player).all() for line in LINES):
                won[game] = player == 1
                break
    return Task(pd.DataFrame(boards).astype(str), won)


def pieces_on_a_grid(rng: np.random.Generator) -> Task:
    """Yes-or-no facts on how far apart three pieces stand, and whether they threaten each other."""
    places = rng.integers(10, size=(ROWS, 2, 3))
    gaps = (places[:, :, [0, 0, 1]] - places[:, :, [1, 2, 2]]).reshape(ROWS, -1)
    facts = np.column_stack([gaps == 0, abs(gaps) <= 1, abs(gaps) <= 2, gaps > 0])
    are_near = (abs(gaps[:, [0, 3]]) <= 2).all(axis=1)
    return Task(pd.DataFrame(facts).astype(str), are_near | (gaps[:, 2] == 0) | ((gaps[:, 5] == 0) & (gaps[:, 1] > 0)))


def games() -> Iterator[tuple[str, Task, float]]:
    """Each game's name, its table, and the share of its training labels to flip."""
    rng, digits = np.random.default_rng(0), load_digits()
    loads, dice = rng.integers(1, 6, (ROWS, 4)), np.sort(rng.integers(1, 9, (ROWS, 4)))
    yield "balance", Task(pd.DataFrame(loads), loads[:, 0] * loads[:, 1] > loads[:, 2] * loads[:, 3]), 0
    yield "a pair of dice", Task(pd.DataFrame(dice), (np.diff(dice) == 0).any(axis=1)), 0
    yield "even digits", Task(pd.DataFrame(digits.data[:, digits.data.std(axis=0) > 4.5]), digits.target % 2 == 0), 0
    for noise in (0, 0.1):
        yield f"three in a row, {noise}", three_in_a_row(rng), noise
    for noise in (0.05, 0.2):
        yield f"pieces on a grid, {noise}", pieces_on_a_grid(rng), noise
