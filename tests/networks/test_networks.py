import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from cpest import networks
from cpest.networks.inference import elimination, ordering
from cpest.networks.inference.elimination import Plan
from cpest.networks.inference.layout import Layout
from cpest.networks.learning import acceleration
from tests.conftest import refusal
from tests.networks.oracles import (
    chance,
    conditional,
    known_values,
    maximise_directly,
    normalised,
    random_network,
    random_question,
    seeds,
    tallied,
)


@given(seeds, st.integers(1, 2))
def test_inference_matches_the_full_joint(seed, asked):
    rng = np.random.default_rng(seed)
    net = random_network(rng, 7)
    query, evidence = random_question(rng, net, asked)
    wanted = conditional(net, net.tables, query, evidence)
    assert networks.probability(net, query, evidence) == approx(wanted, abs=1e-12)


@pytest.mark.parametrize(
    ("module", "setting", "value"),
    [(elimination, "UNDERFLOW", 1), (elimination, "LARGE", 0), (elimination, "PASS_CELLS", 1), (ordering, "COSTLY", 0)],
)
def test_the_ways_for_large_networks_give_the_same_expected_counts(monkeypatch, module, setting, value):
    rng = np.random.default_rng(1)
    net = random_network(rng, 9)
    layout = Layout(net, net.order, {"v8": 0, "v3": 1})
    factors = layout.split(rng.random((layout.size, 3)))
    counts, log_evidence = Plan(layout).complete(factors)
    monkeypatch.setattr(module, setting, value)
    other_counts, other_log_evidence = Plan(layout, search=True).complete(factors)
    assert layout.flatten(other_counts) == approx(layout.flatten(counts))
    assert other_log_evidence == approx(log_evidence)


@given(seeds, st.booleans())
def test_wrong_ml_and_bayes_condition_their_tables(seed, bdeu):
    rng = np.random.default_rng(seed)
    net = random_network(rng, 5)
    (query, evidence), data = random_question(rng, net), networks.sample(net, 12, seed=seed)
    answer, counts = networks.estimate(net, data, query, evidence, alpha=2, bdeu=bdeu), tallied(net, known_values(data))
    plain = normalised({name: n + (n.sum(axis=-1, keepdims=True) == 0) for name, n in counts.items()})
    smoothed = normalised({name: n + (2 / n.size if bdeu else 2) for name, n in counts.items()})
    assert answer.bayes == approx(conditional(net, smoothed, query, evidence))
    if chance(net, plain, evidence) > 0:
        assert answer.wrong_ml == approx(conditional(net, plain, query, evidence))
    else:
        assert answer.wrong_ml is None


@settings(max_examples=20)
@given(seeds)
def test_right_ml_matches_direct_maximisation(seed):
    rng = np.random.default_rng(seed)
    net = random_network(rng, 4, most_states=2)
    (query, evidence), data = random_question(rng, net), networks.sample(net, 15, seed=seed)
    answer = networks.estimate(net, data, query, evidence)
    assert answer.converged
    if answer.unique:
        best = maximise_directly(net, [*known_values(data), evidence], rng)
        assert answer.right_ml == approx(conditional(net, best, query, evidence), abs=1e-3)


def three_variables(*counts):
    net = networks.Network({name: ["yes", "no"] for name in ("y", "x1", "x2")}, {"x1": ["y"], "x2": ["y"]})
    sides = [("yes", *counts[:3]), ("no", *counts[3:])]
    rows = [(y, "yes" if i < a else "no", "yes" if i < b else "no") for y, n, a, b in sides for i in range(n)]
    return networks.estimate(
        net, pd.DataFrame(rows, columns=list(net.states)), {"y": "yes"}, {"x1": "yes", "x2": "yes"}
    )


@pytest.mark.parametrize(
    ("counts", "wrong", "bayes", "right"),
    [
        ((50, 50, 0, 50, 1, 1), 0, 51 / 55, 47 / 48),  # This and the next are from Cattaneo (2016).
        ((50, 50, 0, 50, 1, 0), None, 51 / 53, 1),
        ((60, 0, 0, 40, 0, 0), None, 61 / 62**2 / (61 / 62**2 + 41 / 42**2), 0),
    ],
)
def test_worked_examples(counts, wrong, bayes, right):
    answer = three_variables(*counts)
    assert (answer.wrong_ml, answer.unique) == (wrong, True)
    assert (answer.bayes, answer.right_ml) == approx((bayes, right), abs=1e-5)


def test_undefined_names_the_zero_counts():
    assert "n(y = no, x2 = yes) = 0" in three_variables(50, 50, 0, 50, 1, 0).notes[0]


def test_equally_likely_fits_are_not_unique():
    answer = three_variables(50, 0, 0, 50, 0, 0)
    assert not answer.unique
    assert f"equally likely fits give {1 - round(answer.right_ml)}" in answer.notes[-1]


def test_an_unfilled_row_is_uniform_and_named():
    net = networks.Network({"a": ["0", "1"], "b": ["0", "1", "2"]}, {"b": ["a"]})
    data = pd.DataFrame({"a": [0, 0, 0], "b": [0, 1, 1]})
    unfilled, filled = (networks.estimate(net, data, {"b": 1}, {"a": a}) for a in (1, 0))
    assert (unfilled.right_ml, unfilled.unique) == (approx(1 / 3), False)
    assert "P(b | a = 1)" in unfilled.notes[-1]
    assert (filled.wrong_ml, filled.right_ml, filled.unique) == (approx(2 / 3), approx(2 / 3), True)


def test_not_converging_is_said(monkeypatch):
    monkeypatch.setattr(acceleration, "MOST_ROUNDS", 1)
    answer = three_variables(60, 0, 0, 40, 0, 0)
    assert not answer.converged
    assert "not converged" in answer.notes[-1]


def test_hundreds_of_evidence_variables_do_not_underflow():
    words = [f"w{i}" for i in range(900)]
    tables = {word: np.array([[0.001, 0.999], [0.002, 0.998]])[:: (-1) ** i] for i, word in enumerate(words)}
    net = networks.Network(
        dict.fromkeys(["c", *words], ("y", "n")), dict.fromkeys(words, ("c",)), tables | {"c": np.array([0.3, 0.7])}
    )
    evidence = dict.fromkeys(words, "y")
    assert networks.probability(net, {"c": "y"}, evidence) == approx(0.3)
    assert networks.estimate(net, networks.sample(net, 50), {"c": "y"}, evidence).table.right_ml.sum() == approx(1)


def test_a_dense_network_is_refused():
    roots = [f"r{i}" for i in range(30)]
    parents = {a + b: (a, b) for a, b in itertools.combinations(roots, 2)}
    net = networks.Network(dict.fromkeys([*roots, *parents], ("y", "n")), parents)
    assert "too dense" in refusal(networks.probability, net, {"r0": "y"}, dict.fromkeys(parents, "y"))


@pytest.mark.parametrize(
    ("query", "evidence", "message"),
    [
        ({"lungs": "yes"}, {}, "no variable 'lungs'"),
        ({"lung": "maybe"}, {}, "it has 'yes', 'no'"),
        ({"lung": "yes"}, {"lung": "yes"}, "both"),
        ({}, {}, "empty"),
        ({"xray": "yes"}, {"lung": "yes", "either": "no"}, "impossible"),
    ],
)
def test_a_bad_question_is_named(query, evidence, message):
    assert message in refusal(networks.probability, networks.asia(), query, evidence)


def test_asia_has_the_published_marginals_and_so_do_its_samples():
    net, data = networks.asia(), networks.sample(networks.asia(), 100_000, seed=1)
    for name, published in {"dysp": 0.4360, "xray": 0.1103, "either": 0.0648}.items():
        assert networks.probability(net, {name: "yes"}) == approx(published, abs=1e-4)
        assert (data[name] == "yes").mean() == approx(published, abs=0.005)
    assert data.equals(networks.sample(net, 100_000, seed=1))


def many_parents(count):
    parents = [f"p{i}" for i in range(count)]
    net = networks.Network(dict.fromkeys([*parents, "c"], ("y", "n")), {"c": parents})
    return net, pd.DataFrame(np.random.default_rng(0).choice(["y", "n"], (50, count + 1)), columns=list(net.states))


def test_a_large_table_is_not_copied_for_each_start():
    net, data = many_parents(20)
    tracemalloc.start()
    answer = networks.estimate(net, data, {"c": "y"}, {"p0": "y"})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 * 8 * 2**21  # Six copies of the table.
    assert answer.bayes == approx(0.5, abs=0.001)
    assert "some rows of P(c | its parents)" in answer.notes[-1]
    assert "'c' is too large to draw an interval" in refusal(answer.interval)


def test_em_on_a_large_table_has_fewer_starts_or_is_refused():
    assert "EM had 15 of its usual 32 starts" in networks.estimate(*many_parents(16), {"p0": "y"}, {"c": "y"}).notes[-1]
    assert "'c', which has 21 parents" in refusal(networks.estimate, *many_parents(21), {"p0": "y"}, {"c": "y"})


def test_a_number_falls_into_its_bin_and_a_bin_reads_as_an_inequality():
    net = networks.Network({"bili": ["≤ 1", "1 to 2.5", "> 2.5"], "ill": ["yes", "no"]}, {"ill": ["bili"]})
    data = pd.DataFrame({"bili": [0.3, 1, 2.5, 7, 9], "ill": ["no", "no", "no", "yes", "yes"]})
    answer = networks.estimate(net, data, {"ill": "yes"}, {"bili": 5.0})
    assert (answer.wrong_ml, answer.matching_rows) == (1, 2)
    table = networks.estimate(net, data, {"bili": "1"}).table
    assert list(table["query"]) == ["bili ≤ 1", "1 < bili ≤ 2.5", "bili > 2.5"]
    assert list(table.wrong_ml) == approx([0.4, 0.2, 0.4])


def test_an_unknown_state_is_refused_with_its_row():
    data = pd.DataFrame({"smoke": ["yes", None, "often"]})
    assert "Row 3, column smoke: 'often'" in refusal(networks.estimate, networks.asia(), data, {"smoke": "yes"})


def test_a_replaced_table_changes_only_the_copy():
    net = networks.asia()
    what_if = net.with_table("dysp", [[1, 0], [1, 0], [0, 1], [0, 1]])
    assert networks.probability(what_if, {"dysp": "yes"}) == approx(networks.probability(net, {"bronc": "yes"}))
    assert networks.probability(net, {"dysp": "yes"}) == approx(0.436, abs=1e-4)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([[0.5, 0.5], [0.5, 0.6]], "the row for smoke = no must be probabilities that sum to 1, not '0.5, 0.6'"),
        ([[1.5, -0.5], [0.5, 0.5]], "the row for smoke = yes"),
        ([[None, 1], [0.5, 0.5]], "'empty, 1'"),
        ([0.5, 0.5], "the shape (2, 2)"),
        ([["a", "b"]], "rows of numbers"),
    ],
)
def test_a_bad_table_is_named(table, message):
    assert message in refusal(networks.asia().with_table, "lung", table)
