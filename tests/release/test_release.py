"""Programs, commands and links that worked in a release still work, and give the same numbers."""

import io
import json
import re
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import plotly.graph_objects as go
import pytest
from starlette.datastructures import QueryParams

import cpest
from cpest import networks
from cpest.common.wording import number, with_error
from cpest.data import STAFF_NEW
from cpest.ui.classroom.routes import WRITERS
from cpest.ui.marks.gradebook import mark
from tests.conftest import STORED
from tests.javascript import live_part, sent
from tests.pages import said
from tests.release import record
from tests.release.corrections import printed_as_released, table_as_released

RELEASES = {version: json.loads((STORED / f"release-{version}.json").read_text()) for version in ("v1", "v2", "v3")}
COMMANDS = RELEASES["v1"]["commands"] | RELEASES["v2"]["commands"] | RELEASES["v3"]["commands"]
RECORDED = RELEASES["v1"]["links"] | RELEASES["v2"]["links"] | RELEASES["v3"]["links"]
LINKS = list(RECORDED)
# One figure that both a link's page and its Python must give.
FIGURES = {
    LINKS[0]: lambda ran: number(ran["e"].significance),
    LINKS[2]: lambda ran: number(ran["e"].value),
    LINKS[4]: lambda ran: number(ran["printed"][-1].mse[3]),
    LINKS[7]: lambda ran: number(ran["printed"][0].mse[3]),
    LINKS[8]: lambda ran: number(ran["errors"].unit[0]),
    LINKS[9]: lambda ran: number(ran["right"].set_index("noise").exact[0.2], 3),
    LINKS[10]: lambda ran: number(ran["a"].bayes),
    LINKS[11]: lambda ran: number(ran["study"].truth[0], 3),
    LINKS[12]: lambda ran: number(ran["a"].right_ml),
    LINKS[13]: lambda ran: with_error(*ran["printed"][-1][["rmse", "rmse_se"]].iloc[1]),
    LINKS[14]: lambda ran: with_error(*ran["printed"][-1][["brier", "brier_se"]].iloc[1]),
}
# The release dropped this evidence with a warning, as it was no bin, so its numbers are those of the link without it.
ONCE_DROPPED = '&evidence=["logp = > 5"]'


def close(value):
    return pytest.approx(value, rel=1e-6, abs=1e-9)


def named(parameters):
    """The parameters without `**options`, which a later release may spell out."""
    return [parameter for parameter in parameters if parameter[1] != "VAR_KEYWORD"]


def holds(now, then):
    """Whether a table still has each released column, with its numbers."""
    return all(name in now and now[name] == close(sums) for name, sums in then.items())


@pytest.mark.parametrize("version", RELEASES)
def test_released_names_keep_their_parameters_and_gain_only_optional_ones(version):
    surface = record.signatures()
    assert set(RELEASES[version]["signatures"]) <= set(surface)
    for name, released in RELEASES[version]["signatures"].items():
        if released is not None:
            now, then = named(surface[name]), named(released)
            positional = [each for each in then if each[1] != "KEYWORD_ONLY"]
            assert now[: len(positional)] == positional, name
            assert [each for each in then if each not in now] == [], name
            assert [each for each in now if each not in then and each[2] == "required"] == [], name


@pytest.mark.parametrize("version", RELEASES)
def test_released_commands_keep_their_flags(version):
    flags = record.flags()
    for name, then in RELEASES[version]["flags"].items():
        assert set(then) <= set(flags[name]), name


@pytest.mark.parametrize("command", COMMANDS)
def test_a_released_command_gives_the_same_numbers(command):
    noise = re.search(r"--noise (\S+)", command)
    table = table_as_released(record.command_table(command), noise and float(noise[1]))
    now, then = record.digest(table), COMMANDS[command]
    assert holds(now, then), (now, then)


@pytest.mark.parametrize("link", LINKS, ids=range(len(LINKS)))
def test_a_stored_link_opens_whole_and_gives_the_same_numbers(link):
    recorded, link = RECORDED[link], link.replace(ONCE_DROPPED, "&evidence=[]")
    app, downloads = record.visit(link)
    assert 'role="alert"' not in "".join(each.proto.body for each in app.get("html"))
    assert {name: "".join(value) for name, value in app.query_params.items()} == dict(parse_qsl(urlsplit(link).query))
    assert not re.search(r"\bnan\b", said(app), re.IGNORECASE)
    for chart in app.get("plotly_chart"):
        go.Figure(json.loads(chart.proto.spec))
    if urlsplit(link).path == "/lessons":  # JavaScript draws a lesson.
        return
    live = live_part(app) if sent(app) else None
    if live:  # JavaScript draws the page, writes its Python, and asks for its handout.
        write = WRITERS[urlsplit(link).path[1:] or "explorer"]
        shown, handout = live.text, write(QueryParams(urlsplit(link).query)).decode()
    else:
        shown, handout = said(app), next(make for name, make in downloads.items() if name.endswith(".html"))().decode()
    assert handout.count("<figure") >= len(app.get("plotly_chart"))

    files = record.exported(downloads)
    tables = [record.digest(table_as_released(pd.read_csv(io.BytesIO(content)))) for content in files.values()]
    for name, then in recorded["exports"].items():
        assert any(holds(now, then) for now in tables), name
    ran = record.run_snippet(app, files, live and live.python)
    printed = printed_as_released(link, record.numbers_in(ran["printed"]))
    assert [then for then in recorded["printed"] if close(then) not in printed] == []
    if link in FIGURES:
        assert f" {FIGURES[link](ran)}" in shown


@pytest.mark.parametrize(
    "name",
    ["assessed-v2.csv", "assessed-v2.xlsx", "shortlist-v2.csv", "filtered-tree-v2.csv", "command-assessed-v2.csv"],
)
def test_a_stored_assessed_table_opens_whole(name):
    stored = pd.read_csv(STORED / name.replace(".xlsx", ".csv"))
    table = cpest.read_rules(STORED / name)
    assert set(stored) <= set(table)
    for column in stored.select_dtypes("number").dropna(axis=1):
        assert table[column].astype(float).tolist() == close(stored[column].tolist()), column


@pytest.mark.parametrize("name", ["awkward-v2.bif", "fitted-v2.bif"])
def test_a_stored_network_survives_being_written_again(name, tmp_path):
    network = networks.read_network(STORED / name)
    networks.write_network(network, tmp_path / name)
    again = networks.read_network(tmp_path / name)
    assert len(network.states) == (STORED / name).read_text("utf-8").count("\nvariable ")
    assert (again.states, again.parents) == (network.states, network.parents)


def test_a_stored_link_s_range_is_now_evidence():
    [link] = [link for link in LINKS if ONCE_DROPPED in link]
    assert "P(potent = yes | logp > 5) is about" in said(record.visit(link)[0])


def test_a_stored_list_puts_each_row_in_the_same_group_and_keeps_its_promises():
    stored, groups = pd.read_csv(STORED / "found-v3.csv"), pd.read_csv(STORED / "found-v3-groups.csv").group
    applied = cpest.apply_rules(STORED / "found-v3.csv", STAFF_NEW)
    assert applied.rule.tolist() == stored.rule[groups - 1].tolist()
    for column in ("estimate", "lower", "upper"):
        assert applied[column].tolist() == close(stored[column][groups - 1].tolist())
    checked = cpest.check_rules(STORED / "found-v3.csv", STAFF_NEW)
    assert checked.test_r.tolist() == [9, 9, 4, 5, 6, 20]
    assert checked.test_n.tolist() == [15, 15, 10, 15, 39, 273]


def test_a_stored_list_keeps_its_noise():
    checked = cpest.check_rules(STORED / "found-noisy-v3.csv", STAFF_NEW)
    assert checked.noise.tolist() == [0.05] * 4
    assert checked.estimate.tolist() == close(pd.read_csv(STORED / "found-noisy-v3.csv").estimate.tolist())


def test_a_stored_hand_in_is_marked_as_it_says_itself():
    marks = mark([("ana.txt", (STORED / "answers-v3.txt").read_bytes())])
    assert marks.notes == []
    ana = marks.gradebook().iloc[0]
    assert ana[["student", "lessons_done", "exercises_right", "right_at_first_try"]].tolist() == ["Ana", 1, 3, 2]
