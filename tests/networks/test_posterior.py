import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from cpest import CpestWarning, networks
from cpest.networks.learning import sampler
from cpest.networks.learning.posterior import PosteriorDraws
from tests.conftest import refusal
from tests.networks.oracles import known_values, marginal_likelihood, random_network, random_question, seeds

PAIR = networks.Network(dict.fromkeys("ab", ("0", "1")), {"b": ["a"]})


def test_a_node_given_its_parents_has_a_beta_posterior():
    data = pd.DataFrame({"a": [1] * 9 + [0] * 4, "b": [1] * 7 + [0] * 6})
    answer, beta = networks.estimate(PAIR, data, {"b": 1}, {"a": 1}), stats.beta(8, 3)
    assert answer.matching_rows == 9
    assert answer.interval(0.9) == approx(beta.interval(0.9), abs=0.006)
    assert answer.significance == approx(beta.cdf(8 / 11 + 0.025) - beta.cdf(8 / 11 - 0.025), abs=0.01)
    x, y = answer.posterior().density()
    assert y == approx(beta.pdf(x), abs=0.2)
    assert "level = 1" in refusal(answer.interval, 1)


@settings(max_examples=12)
@given(seeds, st.sampled_from([(1, False), (0.2, False), (1e-3, True)]))
def test_the_mean_of_exact_draws_is_the_closed_form(seed, prior):
    rng = np.random.default_rng(seed)
    net = random_network(rng, 5)
    query, evidence = random_question(rng, net)
    answer = networks.estimate(net, networks.sample(net, 6, seed=seed), query, evidence, alpha=prior[0], bdeu=prior[1])
    draws = answer.posterior().draws
    assert answer.posterior().mean == answer.bayes
    assert draws.mean() == approx(answer.bayes, abs=4 * draws.std() / np.sqrt(len(draws)) + 2e-4)


@settings(max_examples=6)
@given(seeds)
def test_the_mean_of_data_augmentation_is_the_sum_over_all_completions(seed):
    rng = np.random.default_rng(seed)
    net = random_network(rng, 4, most_states=2)
    query, evidence = random_question(rng, net)
    data = networks.sample(net, 7, seed=seed).mask(np.eye(7, 4, dtype=bool) | np.eye(7, 4, 2, dtype=bool))
    records = known_values(data)
    wanted = marginal_likelihood(net, [*records, query | evidence], 0.5)
    wanted /= marginal_likelihood(net, [*records, evidence], 0.5)
    answer = networks.estimate(net, data, query, evidence, alpha=0.5)
    assert answer.bayes == approx(wanted, abs=0.012)
    assert answer.table.bayes.sum() == approx(1)
    assert answer.posterior().converged


def test_with_gaps_the_sampler_waits_and_can_run_in_another_process(monkeypatch):
    data = pd.DataFrame({"a": [0, 1, None, 1], "b": [0, 1, 1, 0]})
    with monkeypatch.context() as patch:
        patch.delattr(sampler.Sampler, "run")
        answer = networks.estimate(PAIR, data, {"a": 1}, {"b": 1})
        assert (answer.closed_form, list(answer.ml_table)) == (False, ["query", "wrong_ml", "right_ml", "unique"])
    shares = []
    posterior = pickle.loads(pickle.dumps(answer.posterior))(progress=shares.append)
    assert shares == sorted(shares)
    assert (len(shares) > 10, shares[-1]) == (True, 1)
    assert answer.table_with(posterior).equals(answer.table)
    assert posterior.interval() == answer.interval()


def test_chains_that_disagree_are_reported(monkeypatch):
    """The class is never seen, so each chain names the two clusters in its own way."""
    monkeypatch.setattr(sampler, "STAGES", (50, 50))
    net = networks.Network(dict.fromkeys("cxyz", ("0", "1")), dict.fromkeys("xyz", ("c",)))
    data = pd.DataFrame([[None, 0, 0, 0], [None, 1, 1, 1]] * 100, columns=list("cxyz"))
    answer = networks.estimate(net, data, {"c": 1}, {"x": 1})
    with pytest.warns(CpestWarning, match="not converged"):
        assert not answer.posterior().converged
    assert "The sampler has not converged" in answer.notes[-1]


@pytest.mark.parametrize("draws", [np.ones(100), np.zeros(100), np.full(100, 0.3), np.repeat([0.0, 1.0], [99, 1])])
def test_a_posterior_without_spread_has_a_density(draws):
    x, y = PosteriorDraws(draws, draws.mean(), draws[:1]).density()
    assert 0 <= x.min() < x.max() <= 1
    assert y.sum() * (x.max() - x.min()) / len(x) == approx(1, rel=1e-3)


@pytest.mark.parametrize(
    ("wrong_ml", "words"),
    [
        (None, "Wrong ML has no answer"),
        (0.5, "agree here"),
        (0.481, "0.019 between wrong and right ML matters little: it is 10% of the 95% interval, which is 0.19 wide"),
        (0.405, "matters: it is 50% of"),
        (0, "matters: it is wider than"),
    ],
)
def test_the_gap_is_judged_beside_the_interval(wrong_ml, words):
    answer = networks.Answer(wrong_ml, 0.5, 0.5, True, True, [], pd.DataFrame())
    assert words in answer.gap_sentence(PosteriorDraws(np.linspace(0.4, 0.6, 1001), 0.5, np.array([0.5])))
