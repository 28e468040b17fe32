import re
import subprocess
import sys
import zipfile

import pytest

import cpest
from tests.conftest import HERE

ROOT = HERE.parent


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
        "ui/shell/page.css",
    ]
    assert {f"cpest/{name}" for name in wanted} <= names


@pytest.mark.parametrize("name", ["README.md", "docs/library.md"])
def test_the_docs_examples_run(name):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / name).read_text("utf-8"), re.DOTALL)
    exec("\n".join(examples), found := {})
    assert isinstance(found["e"], cpest.Estimate)
