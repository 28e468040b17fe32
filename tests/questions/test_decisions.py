"""From a list to whom to contact, and a month later to a verdict."""

import io

import numpy as np
import pandas as pd
import pytest

import cpest
from cpest.common.notes import warnings_in
from cpest.questions.expectation import count_range
from cpest.rules.scoring.promises import read_promises
from cpest.tables.export import to_csv
from tests.rules.scoring.test_new_rows import LIST, month
from tests.staff import said
from tests.test_cli import run

# It promises to catch 162 of 200.
FOUND = """rule,r,n,estimate,lower,upper,list_position,caught
age < 30 => left = yes,102,200,0.51,0.44,0.58,1,0.51
age < 50 => left = yes,60,200,0.3,0.24,0.365,2,0.3
(default) => left = yes,38,1000,0.038,0.027,0.051,3,0.19"""
CHURN = "churn = yes"


def clients(size, seed):
    rng = np.random.default_rng(seed)
    calls, plan = rng.normal(50, 15, size).round(), rng.choice(["basic", "plus"], size)
    complaint = rng.choice(["billing", "speed", "rude", ""], size, p=[0.15, 0.1, 0.1, 0.65])
    log_odds = -2.5 + (calls - 50) / 10 + 1.5 * (plan == "plus") + 2 * np.isin(complaint, ["speed", "rude"])
    churn = np.where(rng.logistic(size=size) < log_odds, "yes", "no")
    ids = [f"C{seed}-{number}" for number in range(size)]
    return pd.DataFrame({"id": ids, "calls": calls, "plan": plan, "complaint": complaint, "churn": churn})


@pytest.fixture(scope="module")
def model():
    return cpest.Questions(clients(1200, 0), CHURN)


@pytest.fixture(scope="module")
def found(model):
    return model.find_rules()


def with_ids(rows):
    return rows.assign(id=[f"{number:05}" for number in range(1, len(rows) + 1)])


def test_a_group_names_the_earlier_ones_that_take_its_rows_and_has_the_figure_without_them(model, found):
    groups = found.iloc[:-1]
    assert groups.estimate_alone.tolist() == pytest.approx(model.ask(groups.conditions.tolist()).estimate.tolist())
    overlaps = groups.n_alone > groups.n
    assert overlaps.any()
    assert groups.in_words.str.contains("not in group").tolist() == overlaps.tolist()
    assert repr(found).startswith("Of 1,200 rows")
    assert "version" not in repr(found)


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("complaint != billing", "complaint is filled in and is not billing"),
        ("plan != plus", "plan is not plus"),
        ("complaint in {rude, speed}", "complaint is rude or speed"),
        ("complaint not in {rude, speed}", "complaint is filled in and is neither rude nor speed"),
        ("complaint is missing", "complaint is empty"),
        ("complaint is not missing", "complaint is filled in"),
        ("30 < calls <= 40", "calls is over 30 and at most 40"),
        ("not calls > 40", "calls is at most 40"),
        ("calls < 30 or missing", "calls is under 30, or is empty"),
    ],
)
def test_conditions_in_words(condition, words):
    rules = pd.DataFrame({"rule": [f"{condition} => {CHURN}"], "r": 1, "n": 2, "estimate": 0.5, "lower": 0, "upper": 1})
    assert read_promises(rules, clients(50, 1)).in_words(0) == [words]


def test_a_saved_list_of_the_least_likely_applies_ranks_and_checks(model):
    rules, later = model.find_rules(least=True), clients(1500, 1)
    assert len(rules) > 1
    assert rules.estimate.is_monotonic_increasing
    assert rules.estimate.iloc[-2] < model.base_rate
    applied = cpest.apply_rules(rules, later)
    assert cpest.apply_rules(to_csv(rules.drop(columns="list_position")), later).rule.tolist() == applied.rule.tolist()
    assert set(cpest.score_rows(to_csv(rules), later, budget=10).group) == {"1"}
    assert cpest.check_rules(to_csv(rules), later).attrs["verdict"] == "holds"
    risky = later.assign(churn=later.churn.where((applied.rule != rules.rule[0]) | (later.index % 3 > 0), "yes"))
    checked = cpest.check_rules(to_csv(rules), risky)
    assert (checked.verdict[0], checked.attrs["verdict"]) == ("worse", "worse")


def test_a_budget_gives_the_rows_with_the_highest_own_estimates(model, found):
    later = clients(500, 1)
    chosen = cpest.score_rows(found, later.drop(columns="churn"), questions=model, budget=50)
    assert chosen["rank"].tolist() == list(range(1, 51))
    assert chosen.own_estimate.tolist() == pytest.approx(model.ask(later).estimate.nlargest(50).tolist())
    contact = chosen.attrs["contact"]
    assert contact["expected"] == pytest.approx(chosen.own_estimate.sum())
    assert contact["lower"] <= (later.churn[chosen.index] == "yes").sum() <= contact["upper"]
    assert repr(chosen).startswith("For the 50 most likely of 500 rows, expect about")
    everyone = cpest.score_rows(found, later, questions=model)
    assert everyone.id.tolist() == later.id.tolist()
    assert everyone.sort_values("rank").id.head(50).tolist() == chosen.id.tolist()


def test_a_list_alone_says_that_it_is_coarser_and_its_range_has_the_groups_shared_error():
    with pytest.warns(cpest.CpestWarning, match="1,000 rows tie for the last 900"):
        contact = cpest.score_rows(LIST, month((0, 1000), (0, 5), (0, 5)), budget=900).attrs["contact"]
    rng = np.random.default_rng(0)
    counts = rng.binomial(900, rng.beta(55, 37, 4000))
    assert np.mean((contact["lower"] <= counts) & (counts <= contact["upper"])) == pytest.approx(0.95, abs=0.02)
    assert count_range(np.array([0.5]), 0.01) == (0, 1)


def test_an_empty_row_is_never_chosen(model, found):
    rows = b"id,calls,plan,complaint\na,20,basic,\n,,,\nb,90,plus,rude\n"
    assert cpest.score_rows(found, rows, questions=model, budget=5).id.tolist() == ["b", "a"]


def test_the_model_of_another_outcome_is_refused(model):
    with pytest.raises(cpest.InputError, match="The table's outcome is 'churn = yes'"):
        cpest.score_rows(LIST, month((1, 2), (1, 2), (1, 2)), questions=model)


@pytest.mark.parametrize(
    "write",
    [
        lambda rows: rows[rows.left == "yes"][["id"]].to_csv(index=False),
        lambda rows: rows[rows.left == "yes"][["id"]].to_csv(index=False, header=False),
        lambda rows: rows[rows.left == "yes"].id.astype(int).rename("Staff no").to_csv(index=False),
        lambda rows: rows[rows.left == "yes"][["id"]].assign(on="2025-06-01").to_csv(index=False),
        lambda rows: rows[rows.left == "yes"][["id", "left"]].to_csv(index=False),
        lambda rows: rows.iloc[::-1].assign(age=99).to_csv(index=False),
        lambda rows: rows[rows.left == "yes"].id,
        lambda rows: rows[rows.left == "yes"].id.tolist(),
    ],
)
def test_outcomes_come_as_a_file_of_ids(write):
    rows = with_ids(month((30, 50), (15, 50), (20, 200)))
    checked = cpest.check_rules(LIST, rows.drop(columns="left"), outcomes=write(rows))
    assert (checked.test_r.tolist(), checked.test_n.tolist()) == ([30, 15, 20], [50, 50, 200])


@pytest.mark.parametrize(
    ("outcomes", "words"),
    [
        ("id\nx1\nx2\n", "None of the outcomes' IDs"),
        ("id,left\n1,yes\n1,no\n", "lines that differ for the ID '1'"),
        ("id,quit\n1,yes\n2,no\n", "Does the outcomes' column 'quit' say"),
        ("id\n" + "\n".join(map(str, range(1, 7))), "list every row"),
    ],
)
def test_outcomes_that_could_be_misread_are_refused(outcomes, words):
    with pytest.raises(cpest.InputError, match=words):
        cpest.check_rules(LIST, with_ids(month((1, 2), (1, 2), (1, 2))).drop(columns="left"), outcomes=outcomes)


def test_an_outcome_under_another_name_can_be_named_and_unknown_ids_are_counted():
    rows = with_ids(month((1, 2), (1, 2), (1, 2))).drop(columns="left")
    checked = cpest.check_rules(LIST, rows, outcomes="id,quit\n1,yes\n2,no\n3,no\n77,yes", target="quit")
    assert (checked.test_r.tolist(), checked.test_n.tolist()) == ([1, 0, 0], [2, 1, 0])
    assert "1 ID ('77')" in " ".join(warnings_in(checked.attrs["notes"]))


def test_yes_or_empty_is_yes_or_no():
    rows = month((30, 50), (15, 50), (20, 200))
    checked = cpest.check_rules(LIST, rows.replace("no", None))
    assert (checked.test_n.tolist(), checked.attrs["verdict"]) == ([50, 50, 200], "holds")
    assert "An empty cell is taken as no" in said(checked)


@pytest.mark.parametrize("marks", [("yes", "no"), ("x", None), ("2025-06-13", None), (2, 0)])
def test_the_contacted_are_left_out(marks):
    rows = pd.concat([month((30, 50), (15, 50), (20, 200)), month((0, 60), (0, 0), (0, 0))], ignore_index=True)
    rows["called"] = [marks[1]] * 300 + [marks[0]] * 60
    assert cpest.check_rules(LIST, rows).attrs["verdict"] == "worse"
    checked = cpest.check_rules(LIST, rows, contacted="called")
    assert (checked.test_n.tolist(), checked.attrs["verdict"]) == ([50, 50, 200], "holds")


def test_taking_out_a_groups_riskiest_rows_does_not_make_it_look_worse(model):
    rules = model.find_rules(most=1, max_length=1)
    scored = cpest.score_rows(rules, clients(4000, 2), questions=model)
    budget = f"rank <= {int((scored.group == '1').sum() * 0.6)}"
    assert cpest.check_rules(rules, scored.drop(columns="own_estimate"), contacted=budget).verdict[0] == "worse"
    assert cpest.check_rules(rules, scored, contacted=budget).attrs["verdict"] == "holds"
    assert cpest.check_rules(rules, clients(4000, 2), contacted=budget, scored=scored).attrs["verdict"] == "holds"


def test_scores_do_not_make_rows_look_like_copies(model, found):
    later = clients(800, 1)
    checked = cpest.check_rules(found, cpest.score_rows(found, later, questions=model))
    assert warnings_in(checked.attrs["notes"]) == []
    assert checked.verdict.tolist() == cpest.check_rules(found, later).verdict.tolist()


def test_a_list_that_catches_less_than_its_headline_does_not_hold():
    checked = cpest.check_rules(FOUND, month((90, 180), (52, 180), (58, 1200)))
    assert checked.verdict.tolist() == ["holds"] * 3
    assert (checked.attrs["catch"]["caught"], checked.attrs["verdict"]) == (0.71, "worse")
    assert "71% of all who had the outcome were in its groups, where 81% (75% to 86%)" in checked.attrs["summary"]


def test_chance_alone_seldom_fails_a_found_list():
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(40):
        sizes = rng.multinomial(700, rng.dirichlet([200, 200, 1000]))
        counts = rng.binomial(sizes, rng.beta([102, 60, 38], [98, 140, 962]))
        verdicts.append(cpest.check_rules(FOUND, month(*zip(counts, sizes, strict=True))).attrs["verdict"])
    assert verdicts.count("worse") <= 3


def test_a_list_does_not_hold_where_every_group_has_too_few_rows():
    checked = cpest.check_rules(LIST, month((5, 9), (3, 9), (10, 100)))
    assert (checked.verdict[:2].tolist(), checked.attrs["verdict"]) == (["too few"] * 2, "too few")


def test_a_check_prints_its_verdict_and_is_drawn_with_its_delivered_rates():
    checked = cpest.check_rules(LIST, month((10, 50), (15, 50), (20, 200)))
    assert repr(checked).startswith("The list did worse")
    drawn = {trace.name: trace for trace in cpest.plot.rules(checked).data}
    assert list(drawn["Delivered in new rows"].x) == [0.2, 0.3, 0.1]


def test_findings_are_drawn(model):
    why = model.explain({"plan": "plus"})
    assert "plan = plus" in cpest.plot.findings(why.estimate, why.without, why.unknown).layout.yaxis.ticktext


def test_the_commands_go_from_a_budget_to_a_verdict(model, found, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    later = clients(800, 1)
    clients(1200, 0).to_csv("table.csv", index=False)
    found.to_csv("list.csv", index=False)
    later.drop(columns="churn").to_csv("may.csv", index=False)
    later[later.churn == "yes"].id.to_csv("gone.csv", index=False)
    scored = run("score", "list.csv", "may.csv", "--data", "table.csv", "--budget", "50")
    wanted = cpest.score_rows(found, later, questions=model, budget=50)
    assert pd.read_csv(io.StringIO(scored.stdout)).id.tolist() == wanted.id.tolist()
    assert wanted.attrs["summary"] in scored.stderr
    checked = run("check", "list.csv", "may.csv", "--outcomes", "gone.csv")
    assert cpest.check_rules(found, later).attrs["summary"] in checked.stderr
    least = pd.read_csv(io.StringIO(run("find", "table.csv", "--target", CHURN, "--least").stdout))
    assert least.estimate.iloc[0] < least.estimate.iloc[-1]
