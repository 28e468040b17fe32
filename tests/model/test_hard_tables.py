"""Tables on which a model alone is sure and wrong."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import cpest
from cpest.common.notes import of_kind
from tests.conftest import refusal


def holds(answers, truth):
    return ((answers.lower <= truth) & (truth <= answers.upper)).to_numpy()


def finished_games():
    """The last boards of 700 random games of noughts and crosses."""
    lines = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
    rng, games = np.random.default_rng(0), []
    for _ in range(700):
        board, winner = ["b"] * 9, "nobody"
        for turn, square in enumerate(rng.permutation(9)):
            board[square] = player = "xo"[turn % 2]
            if any(all(board[place] == player for place in line) for line in lines):
                winner = player
                break
        games.append([*board, winner])
    return pd.DataFrame(games, columns=[*"abcdefghi", "winner"]).drop_duplicates()


def test_where_columns_act_together_the_counts_have_the_last_word():
    answers = cpest.ask(finished_games(), "winner = o", [f"a = {p} and b = {p} and c = {p}" for p in "ox"])
    assert answers.r.tolist() == [answers.n[0], 0]
    assert answers.estimate[0] > 0.9 and answers.estimate[1] < 0.05
    assert (answers.upper[0], answers.lower[1]) == (1, 0)


def test_more_successes_than_noise_allows_do_not_lower_an_estimate():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((900, 3)).round(2), columns=list("abc"))
    lucky = (table.a > 0.5) & (table.c < 0.06)
    table["y"] = ((table.a > 0.5) ^ (rng.random(900) < 0.2)) | lucky
    answer = cpest.ask(table, "y", "a > 0.5 and c < 0.06", noise=0.2).iloc[0]
    assert answer.r == answer.n > 20
    assert answer.estimate > 0.93 and answer.upper == 1


def shops(spread, seed=0, count=150, size=1500):
    rng = np.random.default_rng(seed)
    rates = pd.Series(rng.beta(0.3 / spread, 0.7 / spread, count), [f"shop {k}" for k in range(count)])
    weights = rng.lognormal(size=count)
    names = rng.choice(rates.index, size, p=weights / weights.sum())
    table = pd.DataFrame({"shop": names, "age": rng.integers(18, 70, size)})
    return table.assign(late=rng.random(size) < rates[names].to_numpy()), rates[sorted(set(names))]


@pytest.mark.parametrize("spread", [0.02, 0.3])
def test_a_rare_value_learns_from_its_own_rows_and_from_its_siblings(spread):
    table, rates = shops(spread)
    answers = cpest.ask(table, "late", [{"shop": name} for name in rates.index]).set_axis(rates.index)
    unit = cpest.estimate(answers.r.to_numpy(), answers.n.to_numpy(), table.late.mean()).value
    assert holds(answers, rates).mean() > 0.92
    assert np.square(answers.estimate - rates).mean() < np.square(unit - rates).mean() * (0.3 if spread < 0.1 else 0.9)


def test_a_whole_row_has_its_shops_effect_and_a_new_shop_a_wider_interval():
    table, _ = shops(0.3)
    counts = table.groupby("shop").late.agg(["mean", "size"]).query("size >= 25").sort_values("mean")
    rows = pd.DataFrame({"shop": [counts.index[0], counts.index[-1], "new shop"], "age": 40.5})
    answers = cpest.ask(table, "late", rows)
    assert answers.estimate[:2].tolist() == pytest.approx(counts["mean"].iloc[[0, -1]].tolist(), abs=0.1)
    assert (answers.upper - answers.lower)[2] > 0.6


def test_groups_are_found_among_many_values():
    found = cpest.find_rules(shops(0.3)[0], "late")
    assert "shop" in found.conditions[0]
    assert found.estimate[0] > 0.55


def test_an_id_and_the_column_of_groups_can_be_asked_about():
    table, _ = shops(0.3)
    biggest = table.shop.mode()[0]
    grouped = cpest.ask(table, "late", {"shop": biggest}, groups="shop").iloc[0]
    assert grouped.estimate == pytest.approx(grouped.r / grouped.n, abs=0.03)
    one = cpest.ask(table.assign(name=[f"p{k}x" for k in range(len(table))]), "late", {"name": "p7x"}).iloc[0]
    assert one.n == 1 and one.upper - one.lower > 0.5


def test_a_gap_means_in_new_rows_what_it_meant_in_training():
    rng = np.random.default_rng(0)
    gap = rng.random(600) < 0.25
    table = pd.DataFrame({"pay": np.where(gap, np.nan, rng.integers(20, 90, 600)), "age": rng.integers(20, 60, 600)})
    questions = cpest.Questions(table.assign(left=rng.random(600) < np.where(gap, 0.75, 0.1)), "left")
    in_row, not_given, no_age = (
        questions.ask(table[gap].head(1)),
        questions.ask({"age": 40}),
        table.assign(age=np.nan, note="new"),
    )
    assert in_row.estimate.iloc[0] == pytest.approx(0.75, abs=0.12)
    assert not_given.estimate[0] == pytest.approx(0.26, abs=0.07)
    assert questions.ask(no_age[gap].head(1)).n.iloc[0] == gap.sum()


def test_the_interval_widens_outside_the_tables_range():
    rng = np.random.default_rng(0)
    dose = rng.integers(1, 21, 1500)
    table = pd.DataFrame({"dose": dose, "ill": rng.random(1500) < dose / 150})
    answers = cpest.ask(table, "ill", [{"dose": 20}, {"dose": 25}, {"dose": 200}, "dose > 200"])
    widths = answers.upper - answers.lower
    assert widths[0] < widths[1] < 0.6 < widths[2] == widths[3]
    assert "only from 1 to 20" in " ".join(answers.attrs["notes"])


def test_the_whole_table_has_the_binomial_interval():
    table, _ = shops(0.02)
    answer, rate = cpest.ask(table, "late", {}).iloc[0], table.late.mean()
    assert answer.upper - answer.lower == pytest.approx(2 * 1.96 * np.sqrt(rate * (1 - rate) / len(table)), rel=0.1)


@pytest.mark.parametrize("share_filled", [1, 0.6])
def test_a_column_that_gives_the_outcome_away_stays_out_until_it_is_named_or_kept(share_filled):
    rng = np.random.default_rng(0)
    age = rng.integers(18, 66, 800)
    won = rng.random(800) < np.where(age < 30, 0.7, 0.25)
    status = pd.Series(np.where(won ^ (rng.random(800) < 0.02), "signed", "lost")).where(rng.random(800) < share_filled)
    table = pd.DataFrame({"age": age, "status": status, "won": won})
    with pytest.warns(cpest.CpestWarning, match="giving 'won = True' away: 'status'"):
        found = cpest.find_rules(table, "won")
    assert not found.conditions.str.contains("status").any()
    assert "status" in cpest.find_rules(table, "won", keep="status").conditions[0]
    named = cpest.ask(table, "won", {"status": "signed", "age": 60})
    assert named.estimate[0] > 0.85
    assert not of_kind(named.attrs["notes"], "giveaway")
    assert not cpest.lab.run(table, target="won").table.rule.str.contains("status").any()


def test_successes_out_of_trials_are_their_examples():
    cells = pd.DataFrame(product("ab", "xyz"), columns=["page", "source"]).assign(
        clicks=[3, 9, 20, 8, 15, 31], views=90
    )
    clicked = np.concatenate([np.arange(90) < clicks for clicks in cells.clicks])
    written_out = cells.loc[cells.index.repeat(90), ["page", "source"]].assign(clicked=clicked)
    asked = ["page = b", "page = a and source = z"]
    from_trials, from_rows = cpest.ask(cells, "clicks / views", asked), cpest.ask(written_out, "clicked", asked)
    assert from_trials[["r", "n"]].to_numpy().tolist() == [[54, 270], [20, 90]]
    np.testing.assert_allclose(from_trials, from_rows, atol=0.02)
    assert "Row 2 has more successes than trials" in refusal(cpest.ask, cells.to_csv(), "views / clicks", {})
    assert "'2.5' is not a count" in refusal(cpest.ask, cells.assign(clicks=2.5), "clicks / views", {})


@pytest.mark.parametrize("first", ["shop = s1x", "shop = s1x and age > 19"])
def test_a_later_rule_of_a_list_is_not_lifted_by_a_value_that_an_earlier_one_took(first):
    rng = np.random.default_rng(0)
    shop = np.where(rng.random(2500) < 0.15, 1, rng.integers(2, 50, 2500))
    table = pd.DataFrame({"shop": [f"s{k}x" for k in shop], "age": rng.integers(18, 70, 2500)})
    table["late"] = rng.random(2500) < np.where(shop == 1, 0.9, 0.1)
    rest = cpest.assess_rules([f"{first} => late", "(default) => late"], table, ordered=True).iloc[1]
    assert rest.estimate == pytest.approx(rest.r / rest.n, abs=0.01)


def test_a_few_bad_shops_do_not_make_the_others_seem_to_differ():
    rng = np.random.default_rng(0)
    shop = rng.integers(50, size=3000)
    table = pd.DataFrame({"shop": [f"s{k}x" for k in shop], "age": rng.integers(18, 70, 3000)})
    questions = cpest.Questions(table.assign(late=rng.random(3000) < np.where(shop < 3, 0.9, 0.1)), "late")
    answers = questions.ask([{"shop": f"s{k}x"} for k in range(50)])
    assert answers.estimate.tolist() == pytest.approx([0.9] * 3 + [0.1] * 47, abs=0.07)
    assert questions.ask({"shop": "s0x", "age": 30.5}).estimate[0] > 0.8
    assert questions.find_rules().conditions.tolist() == ["shop in {s0x, s1x, s2x}", "(default)"]
