"""A network is asked in the language of rules."""

import pytest

from cpest import InputError, networks
from cpest.networks.conditions import named, observed
from cpest.tables.bins import Interval

NET = networks.Network(
    {
        "tub": ["yes", "no"],
        "dept": ["Sales", "Sales and Marketing", "NA", "None", "a=b"],
        "pay": ["<5", "5-12", "12+"],
        "kids": ["0", "1", "2"],
        "bili": ["≤ 1", "1 to 2.5", "> 2.5"],
        "cut": ["(0,24]", "(24,60]"],
        "depth": ["shallow", "deep"],
        "seen": ["≤ 2024-01-10", "> 2024-01-10"],
        "day": ["2024-01-10", "2024-01-11"],
    },
    {},
    bins={"depth": [Interval(0, 10, True, False), Interval(10, 20, True, True)]},
)


@pytest.mark.parametrize("name", NET.states)
@pytest.mark.parametrize("sign", ["=", " = "])
def test_every_state_can_be_written_as_it_is(name, sign):
    for state in NET.states[name]:
        assert named(NET, observed(NET, f"{name}{sign}{state}")) == {name: state}


@pytest.mark.parametrize(
    ("text", "states"),
    [
        ("TUB = Yes & dept = Sales and Marketing", {"tub": "yes", "dept": "Sales and Marketing"}),
        ("not tub and kids > 1", {"tub": "no", "kids": "2"}),
        ("kids != 0 and kids != 2.0", {"kids": "1"}),
        ("bili = 2.5 and cut = 24.5 and depth = 10", {"bili": "1 to 2.5", "cut": "(24,60]", "depth": "deep"}),
        ("bili > 1 and bili <= 2.5", {"bili": "1 to 2.5"}),
        ("1 < bili ≤ 2.5 and depth < 10", {"bili": "1 to 2.5", "depth": "shallow"}),
        ("seen = 2024-01-10 and day = 11 Jan 2024", {"seen": "≤ 2024-01-10", "day": "2024-01-11"}),
        ("seen > 2024-01-10", {"seen": "> 2024-01-10"}),
        ("tub is missing and kids = 0", {"kids": "0"}),
        ("", {}),
    ],
)
def test_conditions_name_one_state_of_each_variable(text, states):
    assert named(NET, observed(NET, text)) == states


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bili > 5", "cuts through a bin of 'bili'"),
        ("bili >= 2.5", "cuts through a bin"),
        ("1.5 < bili < 2", "cuts through a bin"),
        ("bili > 1", "leaves several"),
        ("tub = yes and tub = no", "leaves none"),
        ("cut = 99", "leaves none"),
        ("tub = maybe", "no value 'maybe'"),
        ("tb = yes", "no variable 'tb'"),
    ],
)
def test_what_is_not_one_state_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        observed(NET, text)


def test_every_function_takes_text_for_a_mapping():
    net = networks.asia()
    data = networks.sample(net, 200)

    def answers(query, evidence):
        return [
            networks.probability(net, query, evidence),
            networks.estimate(net, data, query, evidence).bayes,
            networks.explain(net, data, query, evidence).unknown.to_dict(),
            networks.predict(net, data, query, data.head(3), methods=["bayes"]).bayes.tolist(),
            networks.fit(net, data, method="right_ml", evidence=evidence).tables["smoke"].tolist(),
            networks.compare_tables(net, data, "smoke", evidence)[0].to_dict(),
            networks.sampling_study(net, query, evidence, repeats=2).rmse.tolist(),
        ]

    assert answers("bronc = yes", "smoke = yes and dysp = no") == answers(
        {"bronc": "yes"}, {"smoke": "yes", "dysp": "no"}
    )
