import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import minimize
from scipy.special import xlogy

from cpest import networks
from cpest.networks import acceleration, classification, fitting, samples
from tests.conftest import refusal

seeds = st.integers(0, 10**6)


def random_network(rng, size, most_states=3):
    names = [f"v{i}" for i in range(size)]
    states = {name: [f"s{i}" for i in range(rng.integers(2, most_states + 1))] for name in names}
    parents = {name: [names[j] for j in rng.permutation(i)[:3] if rng.random() < 0.6] for i, name in enumerate(names)}
    graph = networks.Network(states, parents)
    tables = {name: rng.dirichlet(np.ones(len(states[name])), graph.shape(name)[:-1]) for name in names}
    return networks.Network(states, parents, tables)


def random_question(rng, net, asked=1):
    pairs = [(str(name), str(rng.choice(net.states[name]))) for name in rng.permutation(list(net.states))]
    return dict(pairs[:asked]), dict(pairs[asked : rng.integers(asked + 1, len(pairs) + 1)])


def chance(net, tables, assignment):
    """From the full joint distribution."""
    names = list(net.states)
    factors = [x for name in names for x in (tables[name], [names.index(each) for each in net.family(name)])]
    joint = np.einsum(*factors, range(len(names)))
    return joint[
        tuple(net.states[name].index(assignment[name]) if name in assignment else slice(None) for name in names)
    ].sum()


def tallied(net, data):
    counts = {name: np.zeros(net.shape(name)) for name in net.states}
    for row, name in itertools.product(data.to_dict("records"), net.states):
        counts[name][tuple(net.states[each].index(row[each]) for each in net.family(name))] += 1
    return counts


@given(seeds, st.integers(1, 2))
def test_inference_matches_the_full_joint(seed, asked):
    net = random_network(rng := np.random.default_rng(seed), 7)
    query, evidence = random_question(rng, net, asked)
    wanted = chance(net, net.tables, query | evidence) / chance(net, net.tables, evidence)
    assert networks.probability(net, query, evidence) == approx(wanted, abs=1e-12)


@given(seeds, st.booleans())
def test_wrong_ml_and_bayes_condition_their_tables(seed, bdeu):
    net = random_network(rng := np.random.default_rng(seed), 5)
    (query, evidence), data = random_question(rng, net), networks.sample(net, 12, seed=seed)
    found, counts = networks.estimate(net, data, query, evidence, alpha=2, bdeu=bdeu), tallied(net, data)
    plain = {name: each + (each.sum(axis=-1, keepdims=True) == 0) for name, each in counts.items()}
    smoothed = {name: each + (2 / each.size if bdeu else 2) for name, each in counts.items()}
    for value, weights in ((found.wrong_ml, plain), (found.bayes, smoothed)):
        tables = {name: each / each.sum(axis=-1, keepdims=True) for name, each in weights.items()}
        seen = chance(net, tables, evidence)
        assert value == (approx(chance(net, tables, query | evidence) / seen) if seen else None)


@settings(max_examples=20)
@given(seeds)
def test_right_ml_matches_direct_maximisation(seed):
    net = random_network(rng := np.random.default_rng(seed), 4, most_states=2)
    (query, evidence), data = random_question(rng, net), networks.sample(net, 15, seed=seed)
    counts, found = tallied(net, data), networks.estimate(net, data, query, evidence)
    cuts = np.cumsum([each.size for each in counts.values()])

    def tables(roots):
        squares = [
            part.reshape(counts[name].shape) ** 2 + 1e-30
            for name, part in zip(counts, np.split(roots, cuts[:-1]), strict=True)
        ]
        return {name: each / each.sum(axis=-1, keepdims=True) for name, each in zip(counts, squares, strict=True)}

    def loss(roots):
        fit = tables(roots)
        return -sum(xlogy(counts[name], fit[name]).sum() for name in fit) - np.log(chance(net, fit, evidence))

    fits = [minimize(loss, rng.uniform(0.3, 1, cuts[-1]), method="BFGS") for _ in range(3)]
    best = tables(min(fits, key=lambda fit: fit.fun).x)
    assert found.converged
    if found.unique:
        assert found.right_ml == approx(chance(net, best, query | evidence) / chance(net, best, evidence), abs=1e-3)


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
    found = three_variables(*counts)
    assert (found.wrong_ml, found.unique) == (wrong, True)
    assert (found.bayes, found.right_ml) == approx((bayes, right), abs=1e-5)


def test_undefined_names_the_zero_counts():
    assert "n(y = no, x2 = yes) = 0" in three_variables(50, 50, 0, 50, 1, 0).notes[0]


def test_equally_likely_fits_are_not_unique():
    found = three_variables(50, 0, 0, 50, 0, 0)
    assert not found.unique
    assert f"equally likely fits give {1 - round(found.right_ml)}" in found.notes[-1]


def test_an_unfilled_row_is_uniform_and_named():
    net = networks.Network({"a": ["0", "1"], "b": ["0", "1", "2"]}, {"b": ["a"]})
    data = pd.DataFrame({"a": [0, 0, 0], "b": [0, 1, 1]})
    unfilled, filled = (networks.estimate(net, data, {"b": 1}, {"a": a}) for a in (1, 0))
    assert (unfilled.right_ml, unfilled.unique) == (approx(1 / 3), False)
    assert "P(b | a = 1)" in unfilled.notes[-1]
    assert (filled.wrong_ml, filled.right_ml, filled.unique) == (approx(2 / 3), approx(2 / 3), True)


def test_not_converging_is_said(monkeypatch):
    monkeypatch.setattr(acceleration, "MOST_ROUNDS", 1)
    found = three_variables(60, 0, 0, 40, 0, 0)
    assert not found.converged
    assert "not converged" in found.notes[-1]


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


@settings(max_examples=15)
@given(seeds)
def test_the_classifiers_agree_with_estimate(seed):
    net = random_network(np.random.default_rng(seed), 5)
    train, test = networks.sample(net, 15, seed=seed), networks.sample(net, 4, seed=seed + 1)
    found = classification.HeldOutRows(net, samples.encode(net, test, net.states), "v1").classify(
        classification.train(net, samples.encode(net, train, net.states), fitting.Prior(1), None)
    )
    for place, row in enumerate(test.drop(columns="v1").to_dict("records")):
        wanted = networks.estimate(net, train, {"v1": "s0"}, row).table
        for name in ("wrong_ml", "bayes", "right_ml")[: 2 + wanted.unique.all()]:
            assert found[name][:, place] == approx(wanted[name].to_numpy(), abs=1e-4, nan_ok=True)


def test_classifiers_improve_with_more_rows():
    study = networks.classifier_study(networks.naive_bayes(), "spam", sizes=[10, 300], repeats=4).set_index(
        ["size", "estimate"]
    )
    assert (study.brier[300] < study.brier[10]).all()
    assert (
        study.undefined_share[10, "wrong_ml"]
        > study.undefined_share[300, "wrong_ml"]
        >= study.undefined_share[10, "right_ml"]
        == 0
    )


def test_the_sampling_study_agrees_with_the_three_variable_one():
    tables = {
        "y": np.array([0.5, 0.5]),
        "x1": np.array([[0.99, 0.01], [0.01, 0.99]]),
        "x2": np.array([[0.01, 0.99]] * 2),
    }
    net = networks.Network(dict.fromkeys(tables, ("yes", "no")), {"x1": ["y"], "x2": ["y"]}, tables)
    wrong, _, bayes = networks.sampling_study(net, {"y": "yes"}, {"x1": "yes", "x2": "yes"}, repeats=400).itertuples()
    wanted = networks.three_variable_study([0.5]).iloc[0]
    assert wrong.undefined_share == approx(wanted.wrong_ml_undefined_share, abs=3 * wrong.undefined_share_se)
    assert wrong.rmse_where_defined == approx(wanted.wrong_ml_rmse_where_defined, abs=3 * wrong.rmse_where_defined_se)
    assert bayes.rmse == approx(wanted.bayes_rmse, abs=3 * bayes.rmse_se)
