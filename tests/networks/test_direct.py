"""Where the matching rows contradict a graph, the answer without it leads."""

import io
import warnings

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import cpest
from cpest import networks
from cpest.cli import commands

BOTH = "a = yes and b = yes"


def contradicted():
    """Either cause alone brings the outcome, and both together do not. Naive Bayes cannot say that."""
    rng = np.random.default_rng(0)
    a, b = rng.random((2, 400)) < 0.35
    y = rng.random(400) < np.where(a ^ b, 0.7, 0.05)
    return networks.network_from_edges(
        "y -> a, b", pd.DataFrame(np.where([a, b, y], "yes", "no").T, columns=list("aby"))
    )


def test_the_printed_answer_leads_with_that_of_ask():
    net, data = contradicted()
    with pytest.warns(cpest.CpestWarning, match="The rows contradict this graph"):
        answer = networks.estimate(net, data, "y = yes", BOTH)
    asked = cpest.ask(data, "y = yes", BOTH).iloc[0]
    assert answer.without_graph == pytest.approx([asked.estimate, asked.lower, asked.upper])
    assert asked.upper < answer.interval()[0]
    assert f"true in {asked.r:.0f} of {asked.n:.0f} matching rows" in answer.notes[0]
    assert str(answer).startswith(f"Without a graph, the answer is about {asked.estimate:.2f}")


def test_the_command_leads_with_it_too(tmp_path):
    net, data = contradicted()
    networks.write_network(networks.fit(net, data), tmp_path / "net.bif")
    flags = ["network", str(tmp_path / "net.bif"), "-", "--query", "y = yes", "--evidence"]
    result = CliRunner().invoke(commands, [*flags, BOTH], data.to_csv(index=False))
    [row] = pd.read_csv(io.BytesIO(result.stdout_bytes)).itertuples()
    assert row.no_graph_lower < row.no_graph < row.no_graph_upper < row.lower
    assert result.stderr.startswith(f"Without a graph, the answer is about {row.no_graph:.2f}")


def test_a_true_graph_is_seldom_contradicted():
    net = networks.asia()
    with warnings.catch_warnings(action="ignore"):
        samples = [networks.sample(net, 300, seed=seed) for seed in range(40)]
        answers = [networks.estimate(net, data, "bronc = yes", "smoke = no and dysp = yes") for data in samples]
    assert sum(str(answer).startswith("Answer(") for answer in answers) >= 38


def test_one_person_s_many_rows_do_not_contradict_a_graph():
    people = networks.sample(networks.asia(), 150).rename_axis("person")
    rows = people.loc[people.index.repeat(50)]
    question = "bronc = yes", "smoke = no and dysp = yes and xray = no"
    assert not networks.estimate(networks.asia(), rows, *question).contradicted
    with pytest.warns(cpest.CpestWarning):
        assert networks.estimate(networks.asia(), rows.reset_index(drop=True), *question).contradicted
