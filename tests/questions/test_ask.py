import numpy as np
import pandas as pd
import pytest

import cpest
from benchmarks import whole_rows
from cpest.model.outcome import likely_outcomes
from cpest.tables.data import read_data_table
from tests.staff import LEFT, TEAMS, chances, people, said, staff


def test_counts_are_those_of_the_matching_rows(table, questions):
    asked = {
        "hired >= 2021-01-01 and team = R&D": (table.hired >= "2021-01-01") & (table.team == "R&D"),
        "pay (€) is missing": table["pay (€)"].isna(),
        "10 < wage <= 15 and kids != 0": table.wage.between(10, 15, "right") & (table.kids != "0"),
        "": table.id > 0,
    }
    answers = questions.ask(list(asked))
    assert answers.n.tolist() == [rows.sum() for rows in asked.values()]
    assert answers.r.tolist() == [(table.left[rows] == "yes").sum() for rows in asked.values()]
    assert ((answers.lower < answers.estimate) & (answers.estimate < answers.upper)).all()
    assert answers.estimate.iloc[-1] == pytest.approx(questions.base_rate, abs=0.005)


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ({"team": "R&D", "wage": "> 20", "kids": None}, "team = R&D and wage > 20"),
        ({"wage": "12 to 16", "pay (€)": np.nan}, "12 <= wage <= 16"),
        ({"TEAM": ["R&D", "a, b"]}, "team in {R&D, a, b}"),
        ({"kids": 1}, "kids = 1"),
    ],
)
def test_values_and_texts_ask_the_same(questions, values, text):
    pd.testing.assert_frame_equal(questions.ask(values), questions.ask(text))


def test_a_row_with_gaps_is_the_question_of_its_known_values(questions):
    rows = pd.DataFrame({"team": ["R&D", None], "kids": [None, "3+"]}, index=["Ann", "Bo"])
    answers = questions.ask(rows)
    assert answers.index.tolist() == ["Ann", "Bo"]
    np.testing.assert_allclose(answers, questions.ask(["team = R&D", "kids = 3+"]), atol=0.03)
    assert "no column 'hired', 'pay (€)', 'wage'" in said(answers)


def test_there_is_an_answer_where_no_row_matches(table):
    both = (table.hired >= "2021-01-01") & (table.team == TEAMS[0])
    answer = cpest.ask(table[~both], LEFT, {"hired": ">= 2021-01-01", "team": TEAMS[0]}).iloc[0]
    assert answer.n == 0
    assert 0.6 < answer.estimate < 0.97
    assert answer.lower < 0.85 < answer.upper


def test_whole_rows_are_near_their_true_chances(questions, later):
    answers = questions.ask(later)
    assert np.abs(answers.estimate - chances(later)).mean() < 0.06
    assert questions.ask(later.iloc[::-1]).estimate.tolist() == pytest.approx(answers.estimate[::-1].tolist())


@pytest.mark.parametrize("truth", ["linear", "steps"])
def test_whole_rows_intervals_hold_the_truth(truth):
    rng = np.random.default_rng(0)
    training, asked = whole_rows.columns(1000, rng), whole_rows.columns(300, rng)
    known, true = (1 / (1 + np.exp(-whole_rows.TRUTHS[truth](x))) for x in (training, asked))
    answers = cpest.ask(whole_rows.frame(training).assign(y=rng.random(1000) < known), "y", whole_rows.frame(asked))
    assert ((answers.lower <= true) & (true <= answers.upper)).mean() > 0.88
    assert (answers.upper - answers.lower).mean() < 0.45


def test_unseen_values_are_named_and_no_row_is_dropped(questions, later):
    rows = later.head(3).assign(team="Legal", wage=[15, 15, 900], desk=1)
    answers = questions.ask(rows)
    assert len(answers) == 3
    assert answers.estimate.tolist() == pytest.approx(questions.ask(rows.assign(team=None)).estimate.tolist())
    assert all(word in said(answers) for word in ("'Legal'", "'900'", "'desk'"))


def test_an_explanation_says_what_matters(questions):
    why = questions.explain({"team": TEAMS[0], "kids": "2"})
    assert why.estimate == pytest.approx(why.a / (why.a + why.b))
    assert why.estimate == pytest.approx(questions.ask(f"team = {TEAMS[0]} and kids = 2").estimate[0])
    assert why.without.finding.tolist() == [f"team = {TEAMS[0]}", "kids = 2"]
    assert why.without.estimate.tolist() == pytest.approx(questions.ask(["kids = 2", {"team": TEAMS[0]}]).estimate)
    first = why.unknown.iloc[0]
    assert first["column"] == "hired"
    assert first["lowest"] < why.estimate < first["highest"]


def test_noise_is_undone():
    table = staff(4000, 2)
    flipped = np.random.default_rng(0).random(len(table)) < 0.2
    noisy = table.assign(left=(table.left == "yes") ^ flipped)
    answer = cpest.ask(noisy, "left", "hired < 2021-01-01 and team = R&D", noise=0.2).iloc[0]
    assert answer.r / answer.n > 0.18
    assert answer.lower < 0.05 < answer.upper < 0.13


def test_noise_that_the_table_refutes_gets_a_note(table):
    assert "noise is probably less" in said(cpest.ask(table.head(100), LEFT, {}, noise=0.45))


def test_counts_stand_for_rows(table):
    counted = table.groupby(["team", "kids", "left"]).size().rename("n").reset_index()
    asked = ["team = R&D", "team = R&D and kids = 2"]
    wanted = cpest.ask(table[["team", "kids", "left"]], LEFT, asked)
    np.testing.assert_allclose(cpest.ask(counted, LEFT, asked, counts="n"), wanted, atol=0.04)
    huge = cpest.ask(counted.assign(n=counted.n * 10**6), LEFT, asked, counts="n")
    np.testing.assert_allclose(huge[["lower", "upper"]].T, [wanted.r / wanted.n] * 2, atol=0.001)


def test_a_persons_rows_count_as_one():
    table = people(100, 8, seed=0)
    grouped = cpest.ask(table, "ill", {}, groups="person")
    assert (grouped.upper - grouped.lower)[0] == pytest.approx(2 * 1.96 * np.sqrt(0.24 / 100), rel=0.2)
    pd.testing.assert_frame_equal(cpest.ask(table, "ill", {}), grouped)


@pytest.mark.parametrize("size", [2, 6])
@pytest.mark.parametrize("columns", [["left"], ["left", "team", "wage"]])
def test_a_tiny_table_gives_a_wide_answer(table, size, columns):
    tiny = table.head(size).assign(left=["yes"] + ["no"] * (size - 1))[columns]
    answer = cpest.ask(tiny, LEFT, table.head(1)).iloc[0]
    assert answer.upper - answer.lower > 0.4
    assert len(cpest.find_rules(tiny, LEFT)) == 1


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("team = Legal", "no value 'Legal'"),
        ({"desk": 1}, "no column 'desk'"),
        ({"wage": "much"}, "'much' cannot be compared with the column 'wage'"),
        ("wage > 3 and wage < 2", "cannot all hold"),
        (LEFT, "it is the outcome"),
        ([5], "is no question"),
        (pd.DataFrame({"x": [1], "y": [2]}), "no column 'hired'"),
    ],
)
def test_a_bad_question_is_refused(questions, given, words):
    with pytest.raises(cpest.InputError, match=words):
        questions.ask(given)


@pytest.mark.parametrize(
    ("target", "words"), [("wage", "as in 'wage > "), ("team", "as in 'team = "), ("wage > 900", "No row has")]
)
def test_a_bad_target_is_refused(table, target, words):
    with pytest.raises(cpest.InputError, match=words):
        cpest.ask(table, target, {})


def test_likely_outcomes_start_with_the_rarer_value_of_a_flag(table):
    targets = likely_outcomes(read_data_table(table))
    assert targets[:2] == [LEFT, "left = no"]
    assert {"team = x => y", "kids = 3+"} < set(targets)
    assert not [target for target in targets if target.startswith("id")]
