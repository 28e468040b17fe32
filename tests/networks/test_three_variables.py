import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from cpest import networks
from cpest.networks.three_variables import Tally
from tests.conftest import REFERENCE
from tests.networks.test_networks import three_variables

side = st.integers(1, 12).flatmap(lambda n: st.tuples(st.just(n), st.integers(0, n), st.integers(0, n)))


@given(side, side)
def test_the_cubic_agrees_with_the_general_engine(yes, no):
    tally, found = Tally(*yes, *no), three_variables(*yes, *no)
    low, high = tally.best_range()
    assert low - 1e-3 <= found.right_ml <= high + 1e-3
    assert found.unique == (high - low < 1e-3)
    assert found.bayes == approx(tally.bayes(1))


def test_maxima_and_ties():
    assert Tally(50, 50, 0, 50, 1, 1).maxima() == approx([47 / 48])
    assert Tally(60, 0, 0, 40, 0, 0).maxima() == approx([0, 1])
    assert Tally(50, 0, 0, 50, 0, 0).right_ml() == approx(0.5)


@pytest.mark.parametrize(("experiment", "p_x2"), [(1, (0.01, 0.01)), (2, (0.1, 0.9))])
def test_the_curves_match_exact_enumeration(experiment, p_x2):
    wanted = (
        pd.read_csv(REFERENCE / "three-variable-rmse.csv").query("experiment == @experiment").drop(columns="experiment")
    )
    found = networks.three_variable_study(wanted.p_y, p_x2=p_x2)
    assert found[wanted.columns].to_numpy() == approx(wanted.to_numpy(), abs=0.01)


def test_the_published_curve_is_lower_where_em_crawls():
    published = pd.read_csv(REFERENCE / "three-variable-published.csv").query("experiment == 2 and p_y == 0.01").iloc[0]
    found = networks.three_variable_study([0.01], p_x2=(0.1, 0.9)).iloc[0]
    assert found.bayes_rmse == approx(published.bayes, abs=0.01)
    assert found.right_ml_rmse > published.right_ml + 0.1
