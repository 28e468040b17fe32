import ast
import doctest
import re
import subprocess
import sys
import zipfile

import pytest

import cpest
from cpest.rules import estimators
from tests.conftest import HERE

ROOT = HERE.parent
FILES = ("cpest.formats",)
PICTURES = ("plotly", "cpest.figures", "cpest.views")
SCREEN = ("streamlit", "cpest.ui")


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from (f"{getattr(node, 'module', '')}.{name.name}".lstrip(".") for name in node.names)


@pytest.mark.parametrize(
    ("package", "barred"),
    [
        ("rules", FILES + PICTURES + SCREEN),
        ("networks", FILES + PICTURES + SCREEN),
        ("counting", FILES + PICTURES + SCREEN),
        ("formats", PICTURES + SCREEN),
        ("lab", PICTURES + SCREEN),
        ("figures", ("cpest.views", *SCREEN)),
        ("views", SCREEN),
    ],
)
def test_imports_run_one_way(package, barred):
    modules = [path for path in (ROOT / "cpest" / package).rglob("*.py") if path.name != "__init__.py"]
    assert modules
    assert [(path.name, name) for path in modules for name in imported(path) if name.startswith(barred)] == []


def test_the_library_loads_neither_streamlit_nor_plotly():
    code = "import sys, cpest.networks, cpest.lab; print({'streamlit', 'plotly'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_wheel_holds_the_dashboard_and_the_data(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    names = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    wanted = [
        "dashboard/app.py",
        "dashboard/pages/lab.py",
        "dashboard/.streamlit/config.toml",
        "data/CREDITS.md",
        "ui/page.css",
    ]
    assert {f"cpest/{name}" for name in wanted} <= names


def test_docstring_examples():
    result = doctest.testmod(estimators)
    assert result.attempted > 0 == result.failed


@pytest.mark.parametrize("name", ["README.md", "docs/library.md"])
def test_the_docs_examples_run(name):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / name).read_text("utf-8"), re.DOTALL)
    exec("\n".join(examples), found := {})
    assert isinstance(found["e"], cpest.Estimate)
