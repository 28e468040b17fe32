import contextlib
import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from scipy.special import xlogy

from cpest import CpestWarning, InputError, networks
from cpest.networks import samples
from cpest.networks.graphs import structure
from cpest.networks.graphs.suggest import compare_graphs
from tests.conftest import refusal
from tests.networks.oracles import random_network, seeds, with_gaps


def symptoms(size=400):
    """`fever` follows `ill`; `chills, night` copies `fever`, and `rash` copies that; `coin` is noise."""
    rng = np.random.default_rng(0)
    columns = {"ill": rng.random(size) < 0.5}
    for name, source in (("fever", "ill"), ("chills, night", "fever"), ("rash", "chills, night")):
        columns[name] = columns[source] ^ (rng.random(size) < 0.12)
    columns["coin"] = rng.random(size) < 0.5
    table = pd.DataFrame({name: np.where(column, "yes", "no") for name, column in columns.items()})
    return with_gaps(rng, table, 0.1).assign(patient=[f"P{i}" for i in range(size)])


@pytest.mark.parametrize(
    ("kind", "wanted"),
    [
        ("naive", {"fever": {"ill"}, "chills, night": {"ill"}, "rash": {"ill"}, "coin": {"ill"}}),
        ("tree", {"fever": {"ill"}, "chills, night": {"ill", "fever"}, "rash": {"ill", "chills, night"}}),
        ("bic", {"fever": {"ill"}, "chills, night": {"fever"}, "rash": {"chills, night"}, "coin": set()}),
    ],
)
def test_suggested_edges_read_back_as_the_graph_behind_a_table_with_gaps(kind, wanted):
    edges = networks.suggest_edges(symptoms(), "Ill", kind)
    net, data = networks.network_from_edges(edges, symptoms(), keep_incomplete=True)
    assert {name: set(net.parents[name]) for name in wanted} == wanted
    assert data.shape == (400, 5)
    assert "'patient'" in " ".join(data.attrs["notes"])


def bic(states, parents, codes):
    net, score = networks.Network(states, parents), 0
    for n in samples.count(net, codes, states).values():
        totals = n.sum(axis=-1)
        score += xlogy(n, n).sum() - xlogy(totals, totals).sum() - (n.size - totals.size) * np.log(n.sum()) / 2
    return score


@settings(max_examples=10)
@given(seeds)
def test_no_change_of_one_edge_improves_the_hill_climbed_graph(seed):
    net = random_network(np.random.default_rng(seed), 5)
    data = networks.sample(net, 500, seed=seed)
    codes, free = samples.encode(net, data, net.states), np.zeros((5, 5), bool)
    columns = structure.Columns(net.states, np.stack(list(codes.values())), free, free)
    parents = columns.parents(structure.hill_climbed(columns))
    scores = []
    for a, b in itertools.permutations(parents, 2):
        removed = parents | {b: [name for name in parents[b] if name != a]}
        for neighbour in (removed, removed | {a: list({*parents[a], b})}):
            with contextlib.suppress(InputError):  # A cycle.
                scores.append(bic(net.states, neighbour, codes))
    assert max(scores) <= bic(net.states, parents, codes) + 1e-6


def test_cross_validation_punishes_naive_bayes_for_counting_copies():
    shares = []
    table = compare_graphs(symptoms(), "ill", folds=3, progress=shares.append).set_index("kind")
    assert list(table.arrows) == [4, 7, 3, 0]
    assert table.log_loss["naive"] > max(table.log_loss["tree"], table.log_loss["bic"]) + 0.03
    assert table.accuracy["bic"] == pytest.approx(0.87, abs=0.04)
    assert table.log_loss["none"] == pytest.approx(np.log(2), abs=0.01)
    assert shares[-1] == 1


def test_cross_validation_finds_nothing_in_noise():
    noise = pd.DataFrame(np.random.default_rng(0).choice(list("abc"), (90, 12)), columns=list("yabcdefghijk"))
    assert (compare_graphs(noise, "y").log_loss > np.log(3) - 0.02).all()


@pytest.mark.parametrize(
    ("table", "arguments", "message"),
    [
        (symptoms(), ["ill", "forest"], "choose from 'naive', 'tree', 'bic'"),
        (symptoms(), ["well"], "'well'"),
        (symptoms(), ["patient"], "ID-like"),
        (symptoms()[["ill", "patient"]], ["ill"], "No column is left"),
        (symptoms().assign(ill="yes"), ["ill"], "is always 'yes'"),
    ],
)
def test_a_table_that_cannot_have_a_graph_is_refused(table, arguments, message):
    assert message in refusal(networks.suggest_edges, table, *arguments)


@pytest.mark.parametrize("kind", ["naive", "tree", "bic"])
def test_a_suggestion_respects_required_and_forbidden_edges(kind):
    required, forbidden = [("coin", "ill"), ("rash", "fever")], [("ill", "rash"), ("fever", "chills, night")]
    edges = networks.suggest_edges(symptoms(), "ill", kind, required=required, forbidden=forbidden)
    net, _ = networks.network_from_edges(edges, symptoms(), keep_incomplete=True)
    arrows = {(parent, child) for child in net.parents for parent in net.parents[child]}
    assert arrows >= set(required)
    assert not arrows & set(forbidden)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"required": "ill -> fever -> rash -> ill"}, "cycle"),
        ({"required": [("ill", "rash")], "forbidden": "* -> rash"}, "both required and forbidden: 'ill -> rash'"),
        ({"required": [("ill", "patient")]}, "'patient', which cannot be a variable"),
        ({"forbidden": [("ill", "cough")]}, "'cough'"),
        ({"forbidden": ("ill", "rash")}, "'ill' is not a pair"),
    ],
)
def test_edges_that_no_graph_can_respect_are_refused(options, message):
    assert message in refusal(networks.suggest_edges, symptoms(), "ill", **options)


def test_true_edges_survive_resampling_and_noise_does_not():
    table = networks.edge_confidence(symptoms(), "ill", resamples=40)
    confidence = {frozenset(row[:2]): row.confidence for row in table.itertuples(index=False)}
    for pair in itertools.pairwise(["ill", "fever", "chills, night", "rash"]):
        assert confidence.pop(frozenset(pair)) > 0.9
    assert max(confidence.values(), default=0) < 0.5


def test_copies_of_a_row_are_resampled_together_where_they_are_a_group():
    noise = pd.DataFrame(np.random.default_rng(0).choice(list("ab"), (40, 5)), columns=list("yabcd"))
    copied = noise.assign(person=range(40)).loc[np.repeat(range(40), 20)]
    by_row = networks.edge_confidence(copied.drop(columns="person"), "y", resamples=20)
    by_person = networks.edge_confidence(copied, "y", resamples=20, groups="person")
    assert (by_row.confidence < 0.3).sum() > (by_person.confidence < 0.3).sum()


def test_a_column_that_gives_the_outcome_away_stays_out_unless_it_is_wanted():
    table = symptoms()
    table["treated"] = table["ill"]
    with pytest.warns(CpestWarning, match="away: 'treated'"):
        assert "treated" not in networks.suggest_edges(table, "ill")
    for wanted in ({"keep": ["treated"]}, {"required": "ill -> treated"}):
        assert "treated" in networks.suggest_edges(table, "ill", **wanted)
