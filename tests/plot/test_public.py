"""`cpest.plot`."""

import numpy as np
import pytest
from pytest import approx

import cpest
from cpest import plot
from cpest.estimation.scenario import Scenario
from cpest.plot import theme
from cpest.plot.densities import densities


def traces(figure):
    theme.Figure(figure.to_dict())  # Copying validates it.
    return {trace.name: trace for trace in figure.data}


def test_an_estimate_is_drawn_with_its_own_settings():
    result = cpest.estimate(7, 9, 0.2, method="m", m=5, noise=(0.1, 0.05), noise_model="winkler", t=0.1)
    wanted = densities(Scenario(7, 9, 0.2, 0.1, 0.05, 0.1, "m", "winkler", 5))
    assert plot.posterior(result).to_json() == wanted.to_json()
    assert traces(plot.posterior(cpest.estimate(7, 9, 0.2, method="domain", domain_size=500, total=100)))


def test_an_assessed_row_is_drawn_with_its_significance_and_interval(proteins):
    row = cpest.assess_rules(proteins).iloc[3]
    figure = plot.posterior(row)
    assert np.trapezoid(figure.data[1].y, figure.data[1].x) == approx(row.significance, abs=2e-3)
    assert traces(figure)["95% interval"].x == approx((row.lower, row.upper))


def test_the_rules_are_the_shortlist_and_the_next_best(proteins):
    table = cpest.assess_rules(proteins.assign(rule="<b>" + proteins.rule), threshold=0.7)
    figure = plot.rules(table, most=20)
    drawn = traces(figure)
    assert list(drawn["Shortlist, with 95% interval"].x) == table.estimate[table.shortlist].tolist()
    assert len(drawn["Other rules, with 95% interval"].x) == 20 - table.shortlist.sum()
    assert list(drawn["Threshold"].x) == [0.7, 0.7]
    assert all(label.startswith("&lt;b&gt;") for label in figure.layout.yaxis.ticktext)
    assert len(traces(plot.rules(cpest.estimate_rules(proteins.head(3))))["r/n"].x) == 3


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda table: plot.posterior(cpest.estimate([1, 2], 3, 0.3)), "holds 2 rules"),
        (lambda table: plot.posterior(cpest.estimate_rules(table)), "holds 90 rules"),
        (plot.rules, "columns estimate, lower and upper"),
    ],
)
def test_what_cannot_be_drawn_is_refused(proteins, draw, message):
    with pytest.raises(cpest.InputError, match=message):
        draw(proteins)
