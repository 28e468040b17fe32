"""The one splitter."""

import numpy as np
import pytest

from cpest import InputError
from cpest.tables.folds import assign_folds, held_out

PEOPLE = np.random.default_rng(0).integers(40, size=300) * 7


def test_folds_are_even_and_follow_the_seed():
    folds = assign_folds(103, 5, 0)
    assert np.bincount(folds).tolist() == [21, 21, 21, 20, 20]
    assert (folds == assign_folds(103, 5, 0)).all()
    assert (folds != assign_folds(103, 5, 1)).any()


def test_a_group_stays_in_one_fold_and_on_one_side():
    folds = assign_folds(300, 5, 0, groups=PEOPLE, strata=PEOPLE % 2)
    held = held_out(300, 0.3, 0, groups=PEOPLE)
    for person in set(PEOPLE):
        assert len(set(folds[person == PEOPLE])) == len(set(held[person == PEOPLE])) == 1
    assert set(folds) == set(range(5))
    assert abs(held.sum() - 90) <= np.bincount(PEOPLE).max() / 2


def test_a_rare_stratum_reaches_every_fold():
    rare = np.arange(200) % 40 == 0
    for seed in range(5):
        assert sorted(assign_folds(200, 5, seed, strata=rare)[rare]) == [0, 1, 2, 3, 4]


def test_a_seed_holds_out_the_rows_that_stored_links_expect():
    assert (held_out(50, 0.3, 4) == (np.random.default_rng(4).permutation(50) < 15)).all()


def test_both_sides_of_a_split_have_rows():
    assert held_out(100, 0.01, 0, groups=np.arange(100) // 50).sum() == 50
    with pytest.raises(InputError, match="one group"):
        held_out(10, 0.5, 0, groups=np.zeros(10, int))
    with pytest.raises(InputError, match="no rows on one side"):
        held_out(3, 0.1, 0)
