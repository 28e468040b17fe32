import importlib
import inspect
import re
import subprocess
import sys
import zipfile

import pytest

from tests.conftest import HERE

ROOT = HERE.parent
MODULES = ["cpest", "cpest.networks", "cpest.lab"]


def test_the_library_loads_no_dashboard_and_no_slow_module():
    slow = {"streamlit", "plotly", "sklearn", "scipy.stats"}
    code = f"import sys, cpest.networks, cpest.lab; print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_submodules_load_on_first_use():
    code = (
        "import sys, cpest; print('plotly' in sys.modules, hasattr(cpest, 'nothing'), "
        "cpest.networks.fit.__name__, cpest.plot.posterior.__name__)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [
        "False",
        "False",
        "fit",
        "posterior",
    ]


def test_the_wheel_holds_the_dashboard_and_the_data(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    names = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    wanted = [
        "dashboard/app.py",
        "dashboard/pages/lab.py",
        "dashboard/.streamlit/config.toml",
        "data/CREDITS.md",
        "ui/shell/page.css",
        "ui/explorer/explorer.js",
    ]
    assert {f"cpest/{name}" for name in wanted} <= names


def test_a_foreign_origin_is_refused_without_asking_for_the_public_address(monkeypatch):
    from streamlit import net_util
    from streamlit.web.server.server_util import is_url_from_allowed_origins

    importlib.import_module("app")
    asked = []
    monkeypatch.setattr(net_util, "_make_blocking_http_get", lambda url, **_: asked.append(url))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: None)
    assert not is_url_from_allowed_origins("http://elsewhere.invalid")
    assert asked == []


def undocumented(function):
    """The parameters that head no entry under Parameters, and the sections that the docstring lacks."""
    _, *parts = re.split(r"^(\w[\w ]*)\n-+\n", inspect.getdoc(function), flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    heads = re.findall(r"^([*\w][*\w, ]*?)(?: :.*)?$", sections.get("Parameters", ""), re.MULTILINE)
    described = {name.strip(" *") for head in heads for name in head.split(",")}
    signature = inspect.signature(function)
    needed = ["Examples"] if signature.return_annotation is None else ["Returns", "Examples"]
    return [name for name in signature.parameters if name not in described] + [s for s in needed if s not in sections]


def test_a_parameter_that_is_only_mentioned_counts_as_undocumented():
    def function(r, n, t) -> None:
        """Estimate from r and n.

        Parameters
        ----------
        r, t : float
            Out of
            n
        """

    assert undocumented(function) == ["n", "Examples"]


@pytest.mark.parametrize("module", MODULES)
def test_public_functions_and_classes_have_parameters_and_examples(module):
    package = importlib.import_module(module)
    lacking = []
    for name in package.__all__:
        value = getattr(package, name)
        if inspect.isfunction(value):
            lacking += [(name, word) for word in undocumented(value)]
        elif inspect.isclass(value) and ">>>" not in value.__doc__:
            lacking.append((name, "Examples"))
    assert lacking == []
