"""The manual's examples run, its figures are the ones that they give, and its links lead somewhere."""

import re

import pytest

import cpest
from cpest import networks
from tests.conftest import HERE

ROOT = HERE.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture
def run_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(name):
        text, variables = (ROOT / name).read_text("utf-8"), {}
        exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), variables)
        return " ".join(text.split()), variables

    return run


def test_the_readme(run_examples):
    text, variables = run_examples("README.md")
    assert f"{variables['e'].value:.3f}, with a {variables['e'].significance:.0%} chance" in text
    assert len(variables["groups"]) == 6  # Five, as in the picture, and everyone else.


def test_the_discovery_page(run_examples, capsys):
    run_examples("docs/discovery.md")
    assert capsys.readouterr().out.startswith("The list holds")


def test_the_library_page(run_examples):
    _, variables = run_examples("docs/library.md")
    assert isinstance(variables["e"], cpest.Estimate)
    assert list(networks.read_network("fitted.bif").states["logp"]) == ["≤ 3", "3 to 5", "> 5"]


def test_the_page_on_your_table(run_examples):
    _, variables = run_examples("docs/your-table.md")
    assert variables["checked"]["test_n"].sum() == len(variables["rows"]) - 20


def test_the_tutorial(run_examples):
    text, variables = run_examples("docs/tutorial.md")
    first = variables["rules"].iloc[0]
    assert f"its {first['total']:,.0f} people" in text
    assert f"{variables['chosen'].attrs['new_rows']} more people" in text
    assert f"# '{variables['checked'].attrs['verdict']}'" in text
    assert len(variables["rules"]) == 6
    assert first["estimate"] < first["r"] / first["n"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_page_on_comparing(run_examples):
    text, variables = run_examples("docs/compare.md")
    best = variables["two"].iloc[0]
    assert f"B is {100 * best['gap']:.0f} points higher, with a chance of {best['chance_higher']:.0%}" in text
