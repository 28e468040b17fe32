"""Rows that share a person are worth less than as many people."""

import numpy as np
import pandas as pd
import pytest

from cpest import CpestWarning, networks


def visits(seed, people=100, each=8, alike=True):
    """The rate is 0.3 whatever the sex. If `alike`, each person has a rate of their own."""
    rng, who = np.random.default_rng(seed), np.repeat(np.arange(people), each)
    chance = rng.beta(0.6, 1.4, people)[who] if alike else 0.3
    ill = np.where(rng.random(len(who)) < chance, "yes", "no")
    return pd.DataFrame({"patient": [f"P{i}" for i in who], "sex": rng.choice(["f", "m"], people)[who], "ill": ill})


def answer(rows, edges="sex -> ill", evidence="sex = f", groups="patient"):
    net, data = networks.network_from_edges(edges, rows, groups=groups, keep_incomplete=True)
    return networks.estimate(net, data, "ill = yes", evidence)


def width(rows, **options):
    return np.ptp(answer(rows, **options).interval())


@pytest.mark.parametrize("edges", ["sex -> ill", "ill -> sex"])
def test_the_interval_holds_the_rate_of_new_people(edges):
    intervals = [answer(visits(seed), edges).interval() for seed in range(30)]
    assert sum(lower <= 0.3 <= upper for lower, upper in intervals) >= 26


@pytest.mark.parametrize("gaps", [False, True])
def test_copies_of_a_person_add_nothing(gaps):
    people = visits(0, each=1)
    if gaps:
        people.loc[::10, "sex"] = None
    assert width(people.loc[people.index.repeat(8)]) == pytest.approx(width(people), rel=0.1)


def test_rows_that_are_not_alike_keep_their_worth():
    rows = visits(0, alike=False)
    assert width(rows) == pytest.approx(width(rows.drop(columns="patient"), groups=False), rel=0.1)


def test_a_person_who_is_a_variable_is_judged_by_their_own_rows():
    rows = visits(0, people=5, each=40)
    own = (rows.ill[rows.patient == "P1"] == "yes").sum()
    assert answer(rows, "patient -> ill", "patient = P1").bayes == pytest.approx((own + 1) / 42)


def test_every_route_gives_the_same_bayes_estimate():
    net, data = networks.network_from_edges("sex -> ill", visits(0, people=12), groups="patient")
    question = "ill = yes", "sex = f"
    others = [
        networks.probability(networks.fit(net, data), *question),
        networks.explain(net, data, *question).estimate,
        networks.predict(net, data, "ill = yes", [{"sex": "f"}]).bayes.iloc[0],
    ]
    assert others == pytest.approx([networks.estimate(net, data, *question).bayes] * 3)


def test_a_classifier_is_not_tested_on_people_that_it_was_trained_on():
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.choice(["a", "b"], (30, 7)), columns=list("stuvwxy")).rename_axis("patient")
    rows = people.loc[people.index.repeat(10)].reset_index()
    net, data = networks.network_from_edges("s, t, u, v, w, x -> y", rows, groups="patient")
    assert networks.classifier_study(net, "y", data, sizes=[150], repeats=5).accuracy.max() < 0.7


def test_people_are_allowed_for_unasked_also_in_a_bare_frame():
    rows = visits(0)
    with pytest.warns(CpestWarning, match="'patient' is taken to say whose row"):
        net, data = networks.network_from_edges("sex -> ill", rows)
    with pytest.warns(CpestWarning, match="'patient' is taken to say whose row"):
        bare = networks.estimate(net, rows, "ill = yes", "sex = f")
    assert bare.interval() == networks.estimate(net, data, "ill = yes", "sex = f").interval() == answer(rows).interval()
    assert width(rows, groups=False) < 0.6 * width(rows)


def test_a_bare_frame_of_counts_is_counted():
    net, data = networks.network_from_edges("sex -> ill", visits(0).drop(columns="patient"))
    with pytest.warns(CpestWarning, match="'Freq' is taken as counts"):
        counted = networks.estimate(net, data.value_counts().rename("Freq").reset_index(), "ill = yes", "sex = f")
    assert counted.bayes == networks.estimate(net, data, "ill = yes", "sex = f").bayes
