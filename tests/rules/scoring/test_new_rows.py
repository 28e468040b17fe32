import io

import numpy as np
import pandas as pd
import pytest

import cpest
from cpest.data import DRUGS
from cpest.tables.export import to_csv, to_xlsx
from tests.conftest import STORED
from tests.staff import LEFT, said
from tests.test_cli import run

LIST = """rule,r,n,estimate,lower,upper,list_position
age < 30 => left = yes,60,100,0.6,0.5,0.7,1
age < 50 => left = yes,30,100,0.3,0.22,0.39,2
(default) => left = yes,40,400,0.1,0.07,0.13,3"""


def month(*counts):
    """Rows with these (r, n) in the three groups of LIST."""
    ages = np.repeat([25, 40, 60], [n for _, n in counts])
    return pd.DataFrame({"age": ages, "left": np.concatenate([["yes"] * r + ["no"] * (n - r) for r, n in counts])})


def test_the_first_rule_fires_and_the_rows_come_back_whole():
    rows = pd.DataFrame({"age": [60, 25, None, 40], "estimate": list("abcd")}, index=[7, 5, 3, 1])
    applied = cpest.apply_rules(LIST, rows)
    assert applied.estimate.to_dict() == {7: 0.1, 5: 0.6, 3: 0.1, 1: 0.3}
    assert applied.estimate_input.tolist() == list("abcd")
    assert "'age' is missing in 1 row" in said(applied)


def test_a_lists_header_may_be_respelt():
    respelt = LIST.replace("rule,r,n,estimate,lower,upper,list_position", "Rule,r,n,Estimate,Lower,UPPER,List Position")
    assert cpest.check_rules(respelt, month((1, 2), (1, 3), (1, 4))).test_n.tolist() == [2, 3, 4]


def test_of_overlapping_rules_the_highest_fires_and_each_is_checked_on_all_its_rows():
    overlapping = cpest.read_rules(LIST).drop(columns="list_position").iloc[[1, 0]]
    rows = month((6, 10), (6, 20), (1, 5))
    applied = cpest.apply_rules(overlapping, rows)
    assert applied.estimate.fillna(0).tolist() == [0.6] * 10 + [0.3] * 20 + [0] * 5
    assert "No rule fires for 5 rows" in said(applied)
    assert cpest.check_rules(overlapping, rows).test_n.tolist() == [30, 10]


@pytest.mark.parametrize("save", [to_csv, to_xlsx, lambda rules: rules.to_csv(sep=";", decimal=",", index=False)])
def test_a_saved_list_needs_no_training_table(rules, later, save):
    columns = ["rule", "estimate", "test_r", "test_n", "verdict"]
    saved = cpest.check_rules(save(rules), later.to_csv(index=False).encode())
    pd.testing.assert_frame_equal(saved[columns], cpest.check_rules(rules, later)[columns], check_dtype=False)
    assert saved.attrs["verdict"] == "holds"


def test_a_lone_row_gets_what_it_gets_among_others(table, later):
    rows = later.head(12).assign(hired=lambda rows: rows.hired.where(rows.id > 2))
    for target in (LEFT, "wage > 20"):
        found = cpest.find_rules(table.head(500), target)
        alone = [cpest.apply_rules(found, rows.iloc[[place]]).rule.item() for place in range(len(rows))]
        assert alone == cpest.apply_rules(found, rows).rule.tolist()


def test_a_saved_rule_may_be_edited(rules, later):
    edited = rules.assign(rule=[f"id <= 5 => {LEFT}", *rules.rule[1:]])
    assert (cpest.apply_rules(edited, later).rule == edited.rule[0]).tolist() == (later.id <= 5).tolist()


def test_an_unseen_word_is_named_and_another_letter_case_is_none(rules, later):
    applied = cpest.apply_rules(to_csv(rules), later.replace({"team": {"R&D": "Legal"}}))
    assert f"In {(later.team == 'R&D').sum()} rows, 'team' is 'Legal'" in said(applied)
    shouted = cpest.apply_rules(rules, later.assign(team=later.team.str.upper()))
    assert shouted.rule.tolist() == cpest.apply_rules(rules, later).rule.tolist()
    assert "'team'" not in said(shouted)


@pytest.mark.parametrize(
    ("change", "words", "remedy"),
    [
        (lambda rows: rows.drop(columns="team"), "no column 'team'", None),
        (lambda rows: rows.drop(columns="left"), "column 'left'", "outcome"),
        (lambda rows: rows.assign(left=None), "no outcome yet", "outcome"),
        (lambda rows: rows.assign(left=rows.left.map({"yes": "gone", "no": "here"})), "never 'left = yes'", None),
    ],
)
def test_rows_that_do_not_fit_are_refused(rules, later, change, words, remedy):
    with pytest.raises(cpest.InputError, match=words) as refusal:
        cpest.check_rules(rules, change(later))
    assert refusal.value.remedy == remedy


def test_words_in_place_of_dates_are_refused(table, later):
    rules = cpest.assess_rules([f"hired >= 2021-01-01 => {LEFT}"], table.head(300))
    with pytest.raises(cpest.InputError, match=r"need dates in the column 'hired'.*'soon'"):
        cpest.check_rules(rules, later.assign(hired="soon"))


@pytest.mark.parametrize(
    ("text", "words"),
    [("rule,r,n\nage < 3 => left = yes,1,2", "not assessed"), (LIST.replace("0.6,", "6,"), "estimate 6")],
)
def test_rules_without_sound_estimates_are_refused(text, words):
    with pytest.raises(cpest.InputError, match=words):
        cpest.apply_rules(text, month((1, 2), (1, 2), (1, 2)))


@pytest.mark.parametrize(
    ("counts", "verdicts", "overall"),
    [
        ([(30, 50), (15, 50), (20, 200)], ["holds", "holds", "holds"], "holds"),
        ([(10, 50), (15, 50), (20, 200)], ["worse", "holds", "holds"], "worse"),
        ([(48, 50), (15, 50), (20, 200)], ["better", "holds", "holds"], "better"),
        ([(30, 50), (15, 50), (60, 200)], ["holds", "holds", "better"], "worse"),
        ([(30, 50), (15, 50), (2, 200)], ["holds", "holds", "worse"], "holds"),
        ([(12, 30), (5, 40), (20, 200)], ["holds", "holds", "holds"], "worse"),
        ([(1, 2), (0, 3), (1, 9)], ["too few"] * 3, "too few"),
    ],
)
def test_verdicts(counts, verdicts, overall):
    checked = cpest.check_rules(LIST, month(*counts))
    assert list(zip(checked.test_r, checked.test_n, strict=True)) == counts
    assert (checked.verdict.tolist(), checked.attrs["verdict"]) == (verdicts, overall)


def test_chance_alone_seldom_calls_a_list_worse():
    rng, sizes = np.random.default_rng(0), [60, 80, 400]
    alarms = 0
    for _ in range(40):
        truths = rng.beta([55, 33, 38], [37, 77, 342])  # What LIST's intervals say.
        rows = month(*zip(rng.binomial(sizes, truths), sizes, strict=True))
        alarms += cpest.check_rules(LIST, rows).attrs["verdict"] == "worse"
    assert alarms <= 2


def test_counts_groups_and_noise_in_new_rows():
    bad = month((10, 50), (15, 50), (20, 200))
    counted = cpest.check_rules(LIST, bad.value_counts().reset_index(), counts="count")
    assert (counted.test_r.tolist(), counted.verdict[0]) == ([10, 15, 20], "worse")
    assert cpest.check_rules(LIST, bad.assign(person=bad.index // 10), groups="person").verdict[0] != "worse"
    noisy = month((28, 50), (19, 50), (52, 200))
    assert [cpest.check_rules(LIST, noisy, noise=noise).attrs["verdict"] for noise in (0, 0.2)] == ["worse", "holds"]


def test_rows_without_an_outcome_are_counted_in_a_note():
    rows = month((30, 50), (15, 50), (20, 200))
    checked = cpest.check_rules(LIST, rows.assign(left=rows.left.where(rows.index >= 7)))
    assert checked.test_n[0] == 43
    assert "7 rows" in said(checked)


def test_a_shortlist_of_the_second_release_is_applied_and_checked():
    path = STORED / "filtered-tree-v2.csv"
    stored = pd.read_csv(path)
    checked = cpest.check_rules(path, DRUGS, target="potent")
    assert (checked.test_r.tolist(), checked.test_n.tolist()) == (stored.r.tolist(), stored.n.tolist())
    applied = cpest.apply_rules(path, pd.read_csv(DRUGS).drop(columns="potent"))
    assert applied.groupby("rule").estimate.first()[stored.rule].tolist() == pytest.approx(stored.assessed_estimate)
    assert applied.shortlist.sum() == stored.n[stored.assessed_shortlist == "yes"].sum()


def test_a_shortlist_of_two_classes_is_applied_and_checked():
    stored = pd.read_csv(STORED / "shortlist-v2.csv")
    names = sorted({term.removeprefix("not ") for rule in stored.rule for term in rule.split(" and ")})
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.random((2000, len(names))) < 0.4, columns=names)
    rows["structure"] = rng.choice(["helix", "not helix"], len(rows))
    applied = cpest.apply_rules(STORED / "shortlist-v2.csv", rows).dropna()
    assert applied.estimate.tolist() == pytest.approx(stored.set_index("rule").estimate[applied.rule].tolist())
    assert set(applied["class"]) == {"helix", "not helix"}
    assert cpest.check_rules(STORED / "shortlist-v2.csv", rows).attrs["verdict"] == "worse"


def test_an_assessed_table_is_checked_as_it_is_counted(table, later):
    texts = ["team = R&D => left = no", "hired >= 2021-01-01 and pay (€) > 2000 => left = yes"]
    checked = cpest.check_rules(cpest.assess_rules(texts, table.head(400), threshold=0.6), later)
    counted = cpest.count_rules(texts, later)
    assert (checked.test_r.tolist(), checked.test_n.tolist()) == (counted.r.tolist(), counted.n.tolist())


def test_the_commands(table, later, rules, questions, tmp_path):
    data, rows, saved = (tmp_path / name for name in ("data.csv", "rows.csv", "rules.csv"))
    table.to_csv(data, index=False)
    later.to_csv(rows, index=False)

    def result(*arguments):
        return pd.read_csv(io.StringIO(run(*arguments).stdout))

    saved.write_text(run("find", data, "--target", "left=yes").stdout, "utf-8")
    assert result("apply", saved, rows).estimate.tolist() == pytest.approx(cpest.apply_rules(rules, later).estimate)
    assert "The list holds" in run("check", saved, rows).stderr
    asked = result("ask", data, "--target", LEFT, "--given", "kids = 1", "--given", "wage > 20")
    assert asked.estimate.tolist() == pytest.approx(questions.ask(asked.given.tolist()).estimate)
    scored = result("ask", data, "--target", LEFT, "--rows", rows)
    assert scored.id.tolist() == later.id.tolist()
    assert scored.estimate.tolist() == pytest.approx(questions.ask(later).estimate)
    refused = run("ask", data, "--target", LEFT)
    assert (refused.exit_code, refused.stdout) == (2, "")
