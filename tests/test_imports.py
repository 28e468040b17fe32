"""Imports run one way. `__init__.py` files and imports inside functions count too."""

import ast
import graphlib
from pathlib import Path

ROOT = Path(__file__).parents[1]
# A module belongs to the longest prefix that fits it, and may import from the same tier or a lower one.
TIERS = {
    "cpest.common": 0,
    "cpest.data": 0,
    "cpest.version": 0,
    "cpest.tables": 1,
    "cpest.estimation": 1,
    "cpest.conditions": 2,
    "cpest.model": 3,
    "cpest.rules": 4,
    "cpest.networks": 4,
    "cpest.rules.readers": 5,
    "cpest.networks.readers": 5,
    "cpest.rules.counting": 6,
    "cpest.networks.graphs.suggest": 6,
    "cpest.networks.prediction": 6,
    "cpest.rules.analysis": 6,
    "cpest.rules.evaluation": 6,
    "cpest.rules.assessment": 6,
    "cpest.rules.scoring.saving": 6,
    "cpest.rules.search": 7,
    "cpest.rules.scoring": 7,
    "cpest.networks.__init__": 7,
    "cpest.questions": 8,
    "cpest.lab": 8,
    "cpest.plot": 9,
    "cpest.__init__": 10,
    "cpest.ui.shell": 11,
    "cpest.ui": 12,
    "cpest.cli": 13,
    "cpest.__main__": 14,
}
PATHS = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in (ROOT / "cpest").rglob("*.py")}


def imported(path):
    """The modules that a file imports. A name taken from a package counts as an import of its `__init__`."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield f"{alias.name}.__init__" if f"{alias.name}.__init__" in PATHS else alias.name
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            for alias in node.names:
                whole = f"{node.module}.{alias.name}"
                candidates = [whole, f"{whole}.__init__", f"{node.module}.__init__"]
                yield next((name for name in candidates if name in PATHS), node.module)


IMPORTS = {module: set(imported(path)) for module, path in PATHS.items()}


def tier(module):
    return TIERS[max((prefix for prefix in TIERS if f"{module}.".startswith(f"{prefix}.")), key=len)]


def importers(package):
    return {module for module, names in IMPORTS.items() if package in {name.split(".")[0] for name in names}}


def test_no_module_imports_from_a_higher_tier():
    pairs = [(module, name) for module, names in IMPORTS.items() for name in names if name in PATHS]
    assert ("cpest.networks.__init__", "cpest.networks.model") in pairs
    assert [(module, name) for module, name in pairs if tier(name) > tier(module)] == []


def test_there_is_no_cycle():
    order = list(graphlib.TopologicalSorter(IMPORTS).static_order())
    assert set(PATHS) <= set(order)


def test_rules_and_networks_do_not_import_each_other():
    for ours, theirs in (("cpest.rules.", "cpest.networks."), ("cpest.networks.", "cpest.rules.")):
        names = {name for module in IMPORTS if module.startswith(ours) for name in IMPORTS[module]}
        assert names
        assert [name for name in names if name.startswith(theirs)] == []


def test_only_controls_and_the_shell_import_streamlit():
    others = {module for module in importers("streamlit") if not {"controls", "shell"} & set(module.split("."))}
    assert others == {"cpest.cli.__init__"}  # It starts the server.


def test_only_figures_and_the_dashboard_import_plotly():
    assert {module.split(".")[1] for module in importers("plotly")} - {"ui"} == {"plot"}
