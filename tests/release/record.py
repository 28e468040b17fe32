"""What a release gives: its signatures, and the numbers of its links and commands.

`python -m tests.release.record 3`, run at a release, writes `tests/stored/release-v3.json`. Never rerun it for an
earlier version: those files are the promise that later code is held to.
"""

import dataclasses
import inspect
import io
import json
import re
import sys
import tempfile
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
import pandas as pd
import streamlit as st
from click.testing import CliRunner

from cpest import data
from cpest.cli import commands
from tests.conftest import SAMPLES, STORED
from tests.pages import opened, snippet

MODULES = ["cpest", "cpest.networks", "cpest.plot", "cpest.lab", "cpest.data"]
PLACES = {"STORED": STORED, "SAMPLES": SAMPLES, "DATA": data.DRUGS.parent}
COMMANDS = [
    "estimate STORED/rules-v1.csv",
    "estimate STORED/rules-v1.xlsx --method pseudo-bayes --noise-model winkler --t 0.05",
    "estimate DATA/protein-rules.csv --method m --m 10 --noise 0.1 --prior helix=0.4",
    "estimate DATA/protein-rules.csv --method domain --domain-size 20000",
    "evaluate DATA/protein-rules.csv --noise 0.05 --noisy-test --m 5 --domain-size 20000",
    "count SAMPLES/rules/wittgenstein.txt SAMPLES/passengers.csv --target survived=yes",
    "network SAMPLES/networks/lawn.bif SAMPLES/lawn.csv --query rain=None --evidence wet=FALSE --alpha 2 --bdeu",
    "lab krk --noise 0.1 --seed 3",
    "lab proteins --size 400",
    "lab DATA/drugs.csv --target potent=yes --ignore compound --ignore activity --min-cover 5",
    "estimate STORED/assessed-v2.csv",
    "estimate STORED/command-assessed-v2.csv --method laplace",
]
# Assessed estimates may get better, so neither their columns nor these files, which depend on them, are recorded.
ASSESSED = {"cpest-shortlist.csv", "cpest-filtered-rules.csv", "cpest-groups.csv", "cpest-new-rows.csv"}


def default_of(parameter):
    if parameter.default is parameter.empty:
        return "required"
    return "a function" if inspect.isfunction(parameter.default) else repr(parameter.default)


def parameters(function):
    """Each parameter's name, kind and default, in order."""
    return [[each.name, each.kind.name, default_of(each)] for each in inspect.signature(function).parameters.values()]


def signatures():
    """Every public name, with its parameters where it can be called."""
    surface = {}
    for module in map(import_module, MODULES):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            surface[path] = parameters(value) if callable(value) and name != "CpestWarning" else None
            if inspect.isclass(value):
                fields = [field.name for field in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
                for member in [*fields, *vars(value)]:
                    if not member.startswith("_"):
                        method = vars(value).get(member)
                        surface[f"{path}.{member}"] = parameters(method) if inspect.isfunction(method) else None
    return surface


def flags():
    """Each command's options."""
    return {
        name: sorted(
            flag
            for each in command.params
            if isinstance(each, click.Option)
            for flag in each.opts + each.secondary_opts
        )
        for name, command in commands.commands.items()
    }


def digest(table):
    """Two sums for each numeric column. The second depends on the order of the rows."""
    numbers = table.select_dtypes("number").astype(float).fillna(0)
    numbers = numbers[[name for name in numbers if not str(name).startswith("assessed_")]]
    weights = np.arange(1, len(table) + 1)
    return {str(name): [float(column.sum()), float(column @ weights)] for name, column in numbers.items()}


def command_table(command):
    words = [re.sub("^(STORED|SAMPLES|DATA)", lambda place: str(PLACES[place[0]]), word) for word in command.split()]
    result = CliRunner().invoke(commands, words)
    assert result.exit_code == 0, result.output
    return pd.read_csv(io.BytesIO(result.stdout_bytes))


def visit(link):
    """A page, and what its download buttons give, by file name."""
    with patch.object(st, "download_button", wraps=st.download_button) as button:
        app = opened(link)
    return app, {call.args[2]: call.args[1] for call in button.call_args_list}


def exported(downloads):
    """The CSV downloads, by file name."""
    return {name: make() for name, make in downloads.items() if name.endswith(".csv") and callable(make)}


def run_snippet(app, files, code=None):
    """The variables that a page's Python leaves, with what it printed under "printed"."""
    printed = []
    variables = {"print": lambda *values: printed.extend(values), "printed": printed}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, content in files.items():
            Path(name).write_bytes(content)
        exec(code or (app.code[0].value if app.code else snippet(app)), variables)  # The releases used st.code.
    return variables


def numbers_in(value):
    if isinstance(value, pd.DataFrame) and "basis" in value:  # An assessed table.
        return []
    if isinstance(value, pd.DataFrame | pd.Series):
        return [total for total, _ in digest(pd.DataFrame(value)).values()]
    if isinstance(value, list | tuple):
        return [number for part in value for number in numbers_in(part)]
    return [float(value)] if isinstance(value, float) and np.isfinite(value) else []


def link_numbers(link):
    app, downloads = visit(link)
    files = exported(downloads)
    return {
        "exports": {
            name: digest(pd.read_csv(io.BytesIO(content))) for name, content in files.items() if name not in ASSESSED
        },
        "printed": numbers_in(run_snippet(app, files)["printed"]),
    }


if __name__ == "__main__":
    version = sys.argv[1]
    links = (STORED / f"links-v{version}.txt").read_text().splitlines()
    release = {
        "signatures": signatures(),
        "flags": flags(),
        "commands": {command: digest(command_table(command)) for command in COMMANDS},
        "links": {link: link_numbers(link) for link in links},
    }
    text = re.sub(r"\[\s+([^][{}]*?)\s+\]", lambda row: f"[{' '.join(row[1].split())}]", json.dumps(release, indent=1))
    (STORED / f"release-v{version}.json").write_text(text + "\n")
