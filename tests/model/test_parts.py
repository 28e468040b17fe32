"""The model's steps, each against a slow and obvious way of computing it."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

from cpest.model import constants
from cpest.model.cases import Cases
from cpest.model.ceiling import class_bound
from cpest.model.link import Link, fit_link
from cpest.model.matching import count_matches
from cpest.model.model import fit_model
from cpest.model.posterior import Evidence, posterior
from cpest.model.siblings import fit_prior
from cpest.model.training import read_training
from cpest.rules.search.pool import pool
from cpest.tables.data import read_data_table


def evidence(r, n, prior, m):
    return Evidence(*np.array([[r, n, n, prior, 0, 1 / (m + 1), 0, 0, 0.5, 0]], float).T)


def test_numbers_become_ranks_and_words_and_gaps_become_indicators():
    text = "size,sex,colour,y\n1,f,red,yes\n1000,m,red,no\n,f,blue,no\n2,f,green,yes"
    encoding = read_training(text, "y = yes").encoding
    features = encoding.splits(encoding.levels(np.arange(4)))
    assert [encoding.columns[owner].name for owner in encoding.split_owners] == [*["colour"] * 3, "sex", "size", "size"]
    assert features[:, 4] == pytest.approx([1 / 6, 5 / 6, 0.5, 0.5])
    assert features[:, 5].tolist() == [0, 0, 1, 0]


def test_with_one_m_the_posterior_is_the_m_estimates(monkeypatch):
    monkeypatch.setattr(constants, "MISFIT_CHANCES", {1: 1.0})
    beta = posterior(evidence(r=9, n=20, prior=0.3, m=10))
    assert (beta.a[0], beta.b[0]) == pytest.approx((12, 18), rel=1e-3)


@pytest.mark.parametrize(("r", "prior"), [(14, 0.6), (20, 0.75), (1, 0.3)])
def test_under_noise_it_is_that_of_the_rates_that_noise_allows(monkeypatch, r, prior):
    monkeypatch.setattr(constants, "MISFIT_CHANCES", {1: 1.0})
    p = np.linspace(0, 1, 20_001)
    density = stats.beta.pdf(0.2 + 0.6 * p, 10 * prior + r, 10 * (1 - prior) + 20 - r)
    mean, beta = np.average(p, weights=density), posterior(evidence(r, 20, prior, 10), 0.2, 0.2)
    assert (beta.mean[0], beta.variance[0]) == pytest.approx((mean, np.average((p - mean) ** 2, weights=density)), 0.01)


def test_counts_that_refute_the_prior_get_units_estimate():
    assert posterior(evidence(r=36, n=36, prior=0.3, m=2000)).mean[0] == pytest.approx(36.3 / 37, abs=0.005)
    assert posterior(evidence(r=3, n=3, prior=0.3, m=2000)).mean[0] == pytest.approx(0.3, abs=0.01)


def test_the_join_counts_what_a_filter_counts():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"a": rng.integers(4, size=300), "b": rng.choice(list("xyz"), 300), "y": rng.random(300) < 0.4}
    )
    rows = pd.DataFrame({"a": rng.integers(5, size=60), "b": rng.choice(list("wxyz"), 60)}).mask(
        rng.random((60, 2)) < 0.3
    )
    training = read_training(table, "y")
    matches = count_matches(Cases.of_rows(training, read_data_table(rows, like=training.data.schema)), np.zeros(300))
    members = [table.y[(table[row.dropna().index] == row.dropna()).all(axis=1)] for _, row in rows.iterrows()]
    assert (matches.r.tolist(), matches.n.tolist()) == ([*map(sum, members)], [*map(len, members)])


def test_the_siblings_prior_recovers_its_spread_and_its_trend():
    rng = np.random.default_rng(0)
    n = rng.integers(1, 200, 1200).astype(float)
    design = np.column_stack([np.ones(len(n)), np.log(n) - np.log(n).mean()])
    means = expit(design @ [-1, 0.3])
    prior = fit_prior(rng.binomial(n.astype(int), rng.beta(19 * means, 19 * (1 - means))), n, 0 * n, design)
    assert [prior.dispersion, *prior.trend] == pytest.approx([1 / 20, -1, 0.3], rel=0.15)
    assert prior.log_bayes_factor > 100 > 2 > fit_prior(rng.binomial(n.astype(int), means), n, 0 * n, design)[2]


def test_the_link_has_plateaus_only_where_the_outcomes_do():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(scale=1.5, size=3000)
    assert fit_link(log_odds, rng.random(3000) < expit(log_odds), None) == Link()
    assert fit_link(log_odds, (log_odds > 0) ^ (rng.random(3000) < 0.15), None).floor == pytest.approx(0.15, abs=0.03)


@pytest.mark.parametrize("groups", [False, "person"])
def test_held_out_chances_have_not_seen_their_outcomes(groups):
    rng, person = np.random.default_rng(0), np.arange(400) // 4
    table = pd.DataFrame(rng.normal(size=(100, 6)).round(2)[person]).assign(y=(rng.random(100) < 0.5)[person])
    model = fit_model(
        table.add_prefix("x").assign(person=person), "xy", groups=groups, leave_out=[] if groups else ["person"]
    )
    assert model.explained < 0.05 if groups else model.explained > 0.5


def test_a_recombined_row_takes_its_cells_from_itself_and_from_another_group():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(80, 4)), columns=list("abcd")).assign(
        y=np.arange(80) % 2, of=np.arange(80) // 4
    )
    sources = np.array(list(pool(read_training(table, "y = 1", groups="of"), 0).values()))
    own = np.tile(sources[0, :80], sources.shape[1] // 80)
    assert (sources != own).mean() == pytest.approx(0.5, abs=0.03)
    assert (sources // 4 != own // 4)[sources != own].all()


def test_a_class_is_bounded_by_the_error_rate_of_its_most_confident_rows():
    scores = np.r_[np.full(60, 0.99), np.full(80, 0.02), np.full(160, 0.6)]
    y = scores > 0.5
    y[[0, 1, 2, 3, 4, 5, 60, 61]] ^= True
    y[140::2] = False
    limit = stats.binomtest(6, 60).proportion_ci(0.95).high
    assert class_bound(scores, y, np.ones(300), None, 0) == pytest.approx([60, 0.1, limit])
    assert class_bound(scores.repeat(2), y.repeat(2), np.ones(600), np.arange(300).repeat(2), 1)[2] == pytest.approx(
        limit
    )
