import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from cpest import networks
from cpest.networks.studies.three_variables import Tally
from tests.conftest import REFERENCE

side = st.integers(1, 12).flatmap(lambda n: st.tuples(st.just(n), st.integers(0, n), st.integers(0, n)))


def general_engine(yes, no):
    net = networks.Network({name: ["yes", "no"] for name in ("y", "x1", "x2")}, {"x1": ["y"], "x2": ["y"]})
    rows = [
        (y, "yes" if row < x1 else "no", "yes" if row < x2 else "no")
        for y, (n, x1, x2) in (("yes", yes), ("no", no))
        for row in range(n)
    ]
    return networks.estimate(
        net, pd.DataFrame(rows, columns=list(net.states)), {"y": "yes"}, {"x1": "yes", "x2": "yes"}
    )


@given(side, side)
def test_the_cubic_agrees_with_the_general_engine(yes, no):
    tally, answer = Tally(*yes, *no), general_engine(yes, no)
    low, high = tally.best_range()
    assert low - 1e-3 <= answer.right_ml <= high + 1e-3
    assert answer.unique == (high - low < 1e-3)
    assert answer.bayes == approx(tally.bayes(1))


def test_tied_maxima_count_as_their_midpoint():
    assert Tally(60, 0, 0, 40, 0, 0).right_ml() == 0
    assert Tally(50, 0, 0, 50, 0, 0).right_ml() == approx(0.5)


@pytest.mark.parametrize(("experiment", "p_x2"), [(1, (0.01, 0.01)), (2, (0.1, 0.9))])
def test_the_curves_match_exact_enumeration(experiment, p_x2):
    reference = pd.read_csv(REFERENCE / "three-variable-rmse.csv")
    expected = reference[reference.experiment == experiment].drop(columns="experiment")
    study = networks.three_variable_study(expected.p_y, p_x2=p_x2)
    assert study[expected.columns].to_numpy() == approx(expected.to_numpy(), abs=0.01)


def test_the_published_curve_is_lower_where_em_crawls():
    published = pd.read_csv(REFERENCE / "three-variable-published.csv").query("experiment == 2 and p_y == 0.01").iloc[0]
    study = networks.three_variable_study([0.01], p_x2=(0.1, 0.9)).iloc[0]
    assert study.bayes_rmse == approx(published.bayes, abs=0.01)
    assert study.right_ml_rmse > published.right_ml + 0.1
