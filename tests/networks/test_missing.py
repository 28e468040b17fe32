import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from cpest import CpestWarning, networks
from cpest.networks import samples
from cpest.networks.answers import ESTIMATES
from cpest.networks.fits import compare_tables
from cpest.networks.learning import acceleration, completion, missing
from cpest.networks.learning.missing import IncompleteData
from tests.conftest import refusal
from tests.networks.oracles import (
    conditional,
    known_values,
    log_likelihood,
    marginal_likelihood,
    maximise_directly,
    random_network,
    random_question,
    seeds,
    with_gaps,
)

CHAIN = networks.Network(dict.fromkeys("abc", ("0", "1")), {"b": ["a"], "c": ["b"]})


def rows(*texts):
    """Rows of the chain a → b → c, such as "0?1"."""
    return pd.DataFrame([[None if value == "?" else value for value in text] for text in texts], columns=list("abc"))


def batched(net, data, most_listed, group_cells=completion.GROUP_CELLS):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(missing, "MOST_LISTED", most_listed)
        patch.setattr(completion, "GROUP_CELLS", group_cells)
        return IncompleteData.of(net, net.order, samples.encode(net, data, net.states))


@settings(max_examples=25)
@given(seeds, st.sampled_from([(10**6,), (4,), (0,), (0, 300)]))
def test_every_way_of_batching_gives_the_likelihood_and_its_gradient(seed, batching):
    rng = np.random.default_rng(seed)
    net = random_network(rng, 7)
    data = with_gaps(rng, networks.sample(net, 20, seed=seed), 0.4)
    incomplete = batched(net, data, *batching)
    layout, records = incomplete.layout, known_values(data)
    tables = layout.cells(net.tables)
    expected, likelihood = incomplete.expected_counts(tables)
    assert likelihood[0] == approx(log_likelihood(net, net.tables, records))

    # Fisher's identity: the slope of the likelihood is that of the expected complete one.
    direction = missing.frequencies(layout, tables * rng.uniform(0.5, 2, tables.shape)) - tables
    ahead, behind = (log_likelihood(net, layout.tables(tables + step * direction), records) for step in (1e-6, -1e-6))
    assert ((incomplete.known + expected) * direction / tables).sum() == approx((ahead - behind) / 2e-6, abs=1e-5)


@pytest.mark.parametrize("most_listed", [10**6, 0])
def test_drawn_completions_average_to_the_expected_counts(most_listed):
    rng = np.random.default_rng(0)
    net = random_network(rng, 6)
    incomplete = batched(net, with_gaps(rng, networks.sample(net, 20), 0.4), most_listed)
    tables = incomplete.layout.cells(net.tables)
    drawn = incomplete.draw_counts(np.repeat(tables, 4000, axis=1), rng)
    assert (drawn == drawn.round()).all()
    assert drawn.mean(axis=1) == approx((incomplete.known + incomplete.expected_counts(tables)[0])[:, 0], abs=0.08)


@settings(max_examples=12)
@given(seeds)
def test_em_with_missing_values_matches_direct_maximisation(seed):
    rng = np.random.default_rng(seed)
    net = random_network(rng, 4, most_states=2)
    query, evidence = random_question(rng, net)
    data = with_gaps(rng, networks.sample(net, 40, seed=seed), 0.2)
    answer = networks.estimate(net, data, query, evidence)
    assert answer.converged
    for method, records in (("wrong_ml", known_values(data)), ("right_ml", [*known_values(data), evidence])):
        ours = networks.fit(net, data, method=method, evidence=evidence).tables
        direct = maximise_directly(net, records, rng, starts=2)
        lead = log_likelihood(net, ours, records) - log_likelihood(net, direct, records)
        assert lead > -1e-4  # It can be positive, where the direct search stops short of the maximum.
        if lead < 1e-4 and not any(note.startswith(ESTIMATES[method]) for note in answer.notes):
            assert getattr(answer, method) == approx(conditional(net, direct, query, evidence), abs=2e-3)


def test_a_gap_that_the_question_does_not_involve_costs_no_row_and_no_sampling():
    answer = networks.estimate(CHAIN, rows("00?", "01?", "011", "1??"), {"b": 1}, {"a": 0})
    assert answer.closed_form
    assert (answer.wrong_ml, answer.right_ml, answer.bayes) == approx((2 / 3, 2 / 3, 3 / 5))
    assert answer.missing == {"b": 1}


def test_an_observed_descendant_speaks_for_a_missing_value():
    answer = networks.estimate(CHAIN, rows("000", "011", "0?1", "0?1", "?11"), {"b": 1}, {"a": 0})
    assert answer.wrong_ml == approx(4 / 5, abs=1e-5)
    assert (answer.matching_rows, answer.undecided_rows, answer.missing) == (4, 1, {"a": 1, "b": 2})
    assert "missing at random: 2 in 'b', 1 in 'a'" in answer.notes[0]


@pytest.mark.parametrize("gaps", [1, 30, 300])
def test_a_count_that_em_drives_to_zero_makes_wrong_ml_undefined(gaps):
    """The more gaps there are, the more slowly it shrinks."""
    answer = networks.estimate(CHAIN, rows("000", "111", "110", *["0?0"] * gaps), {"b": 1}, {"a": 0, "c": 1})
    assert answer.wrong_ml is None
    assert "n(a = 0, b = 1) = 0" in answer.notes[1]


def test_a_variable_that_is_never_seen_has_no_unique_answer():
    answer = networks.estimate(CHAIN, rows(*["0?0", "1?1"] * 5, "0?1"), {"b": 1}, {"a": 0})
    assert not answer.unique
    assert any(note.startswith("Wrong ML is not unique: equally likely fits") for note in answer.notes)


def test_local_maxima_that_answer_differently_are_reported():
    rng = np.random.default_rng(24)
    net = random_network(rng, 6)
    query, evidence = random_question(rng, net)
    data = with_gaps(rng, networks.sample(net, 20, seed=24), 0.3)
    with pytest.warns(CpestWarning, match="several local maxima"):
        assert "several local maxima" in " ".join(networks.estimate(net, data, query, evidence).notes)


def test_em_that_has_not_converged_is_reported(monkeypatch):
    monkeypatch.setattr(acceleration, "MOST_ROUNDS", 1)
    data = rows("000", "011", "0?1", "1?0", "111")
    with pytest.warns(CpestWarning):
        answer = networks.estimate(CHAIN, data, {"b": 1}, {"a": 0})
    assert not answer.converged
    assert "EM has not converged, so wrong ML is only its last step." in answer.notes
    with pytest.warns(CpestWarning, match="not converged"):
        assert "not converged" in networks.fit(CHAIN, data, method="wrong_ml").notes[1]


@pytest.mark.parametrize("method", ["wrong_ml", "right_ml", "bayes"])
def test_a_fitted_network_gives_the_estimate(method):
    net, query, evidence = networks.asia(), {"lung": "yes"}, {"dysp": "yes", "xray": "yes"}
    data = networks.sample(net, 60)
    fitted = networks.fit(net, data, method=method, evidence=evidence, alpha=3, bdeu=True)
    wanted = getattr(networks.estimate(net, data, query, evidence, alpha=3, bdeu=True), method)
    assert networks.probability(fitted, query, evidence) == approx(wanted)


def test_a_fit_names_the_tables_with_unfilled_rows():
    fitted = networks.fit(CHAIN, rows("000", "011"), method="wrong_ml")
    assert fitted.notes == ["Rows that nothing fills are uniform, in the tables of 'b'."]
    assert networks.fit(CHAIN, rows("000", "011"), method="right_ml", evidence={"a": 1, "b": 1}).notes == []


def test_bayes_tables_with_missing_values_are_the_posterior_mean():
    data = rows("000", "011", "0?1", "?10", "1?1", "11?")
    records = known_values(data)
    wanted = marginal_likelihood(CHAIN, [*records, {"a": "0"}], 1) / marginal_likelihood(CHAIN, records, 1)
    assert networks.fit(CHAIN, data).tables["a"][0] == approx(wanted, abs=0.003)


def test_one_table_lists_expected_counts_and_empty_rows():
    table, notes = compare_tables(CHAIN, rows("000", "011", "0?1"), "b", {"a": 1, "b": 0})
    assert "missing at random: 1 in 'b'" in notes[0]
    assert list(table["count"]) == approx([1, 2, 0, 0], abs=1e-4)
    assert list(table["empty"]) == [False, False, True, True]
    assert list(table.wrong_ml) == approx([1 / 3, 2 / 3, 0.5, 0.5], abs=1e-4)
    assert list(table.right_ml)[2:] == approx([1, 0])


def test_an_unknown_method_is_refused():
    assert "choose from 'wrong_ml'" in refusal(networks.fit, CHAIN, rows("000"), method="em")
