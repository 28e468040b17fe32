"""The assessment and the noise ceiling on rows that depend on each other, and on tables of counts."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import cpest
from cpest.common.notes import of_kind
from cpest.model import training
from tests.conftest import refusal
from tests.rules.assessment.test_assess_rules import FEATURES, RESULTS, RULES, certain, customers, notes


def coin_flips(size):
    return customers(size).assign(churn=np.random.default_rng(5).choice(["yes", "no"], size))


def panel(people=80, visits=5):
    """People whose columns hardly change between visits, and whose class is a coin that is tossed once."""
    table = coin_flips(people).assign(customer=np.arange(people)).loc[np.arange(people).repeat(visits)]
    return table.assign(calls=np.random.default_rng(1).normal(size=len(table)).round(2))


def tree_of(table):
    return DecisionTreeClassifier(min_samples_leaf=8, random_state=0).fit(table[FEATURES], table["churn"])


def width(result):
    return (result["upper"] - result["lower"]).to_numpy()


def test_rules_that_remember_people_are_not_promised_for_new_ones():
    table = panel()
    naive = cpest.assess_rules(tree_of(table), table, threshold=0.6, groups=False)
    assert naive["shortlist"].sum() > 5
    grouped = cpest.assess_rules(tree_of(table), table, threshold=0.6)
    assert not grouped["shortlist"].any()
    assert ((grouped["lower"] < 0.5) & (grouped["upper"] > 0.5)).all()
    assert of_kind(grouped.attrs["notes"], "groups")[0].warns
    assert "400 rows of 80 groups are worth about 8" in notes(grouped)


def test_doubled_coin_flips_shortlist_nothing_and_say_why():
    table = pd.concat([coin_flips(250)] * 2)
    result = cpest.assess_rules(tree_of(table), table, threshold=0.6)
    assert not result["shortlist"].any()
    assert result["estimate"].mean() == pytest.approx(0.5, abs=0.04)
    assert "250 of the 500 rows are identical" in of_kind(result.attrs["notes"], "groups")[0]


@pytest.mark.parametrize("options", [{}, {"split": 0.5}])
def test_copies_do_not_narrow_an_interval(options):
    once = cpest.assess_rules(RULES, customers(200), **options)
    thrice = cpest.assess_rules(RULES, pd.concat([customers(200)] * 3), **options)
    assert width(thrice) == pytest.approx(width(once), rel=0.15)
    assert len(of_kind(thrice.attrs["notes"], "groups")) == 1


def test_groups_of_independent_rows_cost_little():
    table = customers(300).assign(desk=np.arange(300) % 60)
    grouped = cpest.assess_rules(RULES, table, groups="desk")
    assert width(grouped) == pytest.approx(width(cpest.assess_rules(RULES, customers(300))), rel=0.15)


def test_few_groups_are_warned_of_and_one_is_refused():
    table = customers(60).assign(site=np.arange(60) % 2, world=1)
    result = cpest.assess_rules(RULES, table, groups="site")
    assert (result["lower"] < result["upper"]).all()
    assert "So few groups" in notes(result)
    assert "of one group" in refusal(cpest.assess_rules, RULES, table, groups="world")
    assert "no column 'ward'" in refusal(cpest.noise_ceiling, table, "churn", groups="ward")


def test_copies_do_not_lower_the_ceiling():
    table = certain(300, 0.15)
    twice = cpest.noise_ceiling(pd.concat([table] * 2), "churn")
    assert twice.estimate == pytest.approx(0.15, abs=0.06)
    assert twice.upper > twice.estimate + 0.1  # As on 60 confident rows of a class. On 120, it would be 0.08.
    assert of_kind(pickle.loads(pickle.dumps(twice)).notes, "groups")


def test_the_ceiling_takes_groups_and_finds_them():
    assert of_kind(cpest.noise_ceiling(panel(), "churn").notes, "groups")[0].option == ("groups", "(none)")
    grouped = cpest.noise_ceiling(panel(), "churn", groups="customer")
    assert grouped.shared.upper == 0.5
    assert "too weakly" in grouped.notes[-1]


def test_the_ceiling_sees_the_noise_in_a_rare_class():
    table = customers(900)
    missed = np.random.default_rng(1).random(900) < 0.3
    ceiling = cpest.noise_ceiling(table.assign(churn=np.where((table["fee"] > 1) & ~missed, "yes", "no")), "churn")
    assert ceiling.upper > 0.3
    assert ceiling.by_class["estimate"].tolist() == pytest.approx([0, 0.3], abs=0.1)
    assert ceiling.shared.upper < 0.03


def test_the_ceiling_takes_a_condition_as_its_target():
    table = certain(200, 0)
    assert cpest.noise_ceiling(table, "tenure < 0").upper == 0.5  # The column churn says the same, and is left out.
    kept = cpest.noise_ceiling(table, "tenure < 0", keep="churn")
    assert kept.by_class["estimate"].to_dict() == {"tenure < 0": 0, "(the rest)": 0}


def frequencies(times):
    cells = {"dose": ["high"] * 4 + ["low"] * 4, "sex": ["f", "f", "m", "m"] * 2, "cured": ["yes", "no"] * 4}
    return pd.DataFrame({**cells, "Freq": np.array([40, 10, 30, 20, 15, 35, 0, 50]) * times})


DOSES = ["dose = high and sex = f => cured = yes", "dose = low => cured = no"]


def test_a_table_of_counts_is_assessed_like_its_examples():
    table = frequencies(1)
    written_out = table.loc[table.index.repeat(table["Freq"])].drop(columns="Freq").assign(id=range(200))
    counted = cpest.assess_rules(DOSES, table, counts="Freq")
    assert counted["n"].tolist() == [50, 100]
    assert counted[RESULTS].to_numpy() == pytest.approx(
        cpest.assess_rules(DOSES, written_out)[RESULTS].to_numpy(), abs=0.002
    )
    assert cpest.noise_ceiling(table, "cured", counts="Freq") == cpest.noise_ceiling(written_out, "cured")


def test_huge_counts_are_sampled_for_the_stack_only(monkeypatch):
    monkeypatch.setattr(training, "MOST_EXAMPLES", 1000)
    table = pd.concat([frequencies(10**8), pd.DataFrame([["odd", "f", "yes", 3]], columns=list(frequencies(1)))])
    result = cpest.assess_rules([*DOSES, "dose = odd => cured = yes"], table, counts="Freq")
    assert result["estimate"][:2].tolist() == pytest.approx([0.8, 0.85], abs=1e-4)
    assert result["basis"].tolist() == ["data"] * 3
    assert result["upper"][2] - result["lower"][2] > 0.2


def test_an_estimate_lies_inside_its_interval_however_skewed_its_posterior():
    counts = pd.DataFrame({"r": [5, 0], "n": [5, 5], "prior": [0.999, 0.001]})
    mostly_yes = certain(200, 0).assign(churn=["no"] + ["yes"] * 199)
    for result in (cpest.assess_rules(counts), cpest.assess_rules(["fee > 1 => churn = yes"], mostly_yes)):
        assert result["estimate"].between(result["lower"], result["upper"]).all()
