"""The manual's examples run, its figures are the ones that they give, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import cpest
from cpest import networks
from cpest.cli import commands
from tests.conftest import HERE, STORED

ROOT = HERE.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [code for marked, code in fenced if marked == language]


def readme(text, ran):
    assert f"{ran['e'].value:.3f}, with a {ran['e'].significance:.0%} chance" in text


def tutorial(text, ran):
    first = ran["rules"].iloc[0]
    assert f"its {first['total']:,.0f} people" in text
    assert f"{ran['chosen'].attrs['new_rows']} more people" in text
    assert f"# '{ran['checked'].attrs['verdict']}'" in text
    assert first["estimate"] < first["r"] / first["n"]


def your_table(_, ran):
    assert ran["checked"]["test_n"].sum() == len(ran["rows"]) - 20


def compare(text, ran):
    best = ran["two"].iloc[0]
    assert f"B is {100 * best['gap']:.0f} points higher, with a chance of {best['chance_higher']:.0%}" in text


def explorer(text, ran):
    gap, (lower, upper) = ran["gap"], ran["gap"].interval(0.95)
    assert f"{gap.probability_above(0):.2f}, {gap.value:.2f}, (−{-lower:.2f}, {upper:.2f})" in text


def network_files(text, ran):
    assert f"# {tuple(ran['net'].states['logp'])}" in text


def network_methods(_, ran):
    assert networks.read_network("fitted.bif").states == ran["net"].states


CLAIMS = {
    claim.__name__: claim for claim in (readme, tutorial, your_table, compare, explorer, network_files, network_methods)
}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples_run_and_give_their_figures(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = {}
    exec("\n".join(blocks(page, "python")), variables)
    if claim := CLAIMS.get(page.stem.lower().replace("-", "_")):
        claim(" ".join(page.read_text("utf-8").split()), variables)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_commands_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(cpest.data.STAFF.parent, tmp_path / "data"))
    networks.write_network(networks.asia(), "asia.bif")
    networks.sample(networks.asia(), 60, seed=0).to_csv("patients.csv", index=False)
    Path("hand-ins").mkdir()
    shutil.copy(STORED / "answers-v3.txt", "hand-ins")
    for line in re.findall("^[^#\n].*", "\n".join(blocks(page, "sh")), re.MULTILINE):
        pipeline, _, file = line.partition(" > ")
        output = None
        for command in pipeline.split(" | "):
            result = CliRunner().invoke(commands, shlex.split(command)[1:], input=output)
            assert result.exit_code == 0, (command, result.output)
            output = result.stdout_bytes
        if file:
            Path(file).write_bytes(output)


def test_every_command_is_shown():
    shown = {name for page in PAGES for code in blocks(page, "sh") for name in re.findall(r"cpest (\w+)", code)}
    assert shown == set(commands.commands)


def test_the_typed_rules_can_be_counted():
    (rules,) = [code for code in blocks(ROOT / "docs/formats.md", "") if "=>" in code]
    people = {"age": [40, 20], "sex": ["female", "male"], "deck": ["upper", "middle"], "fare": [30, 60]}
    people |= {"smoker": ["no", "yes"], "town": ["Rome", "Oslo"], "survived": ["yes", "no"], "healthy": ["yes", "no"]}
    assert cpest.count_rules(rules.splitlines(), pd.DataFrame(people)).r.tolist() == [1, 1, 1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_changelog_starts_with_this_version():
    assert re.search("^## (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)[1] == cpest.__version__
