"""The `cpest` command."""

import io
import sys
import warnings

import click

from cpest.cli import classroom, compare, discovery, network, rules
from cpest.cli.common import Commands
from cpest.common.notes import CpestWarning
from cpest.ui.shell.site import HOME
from cpest.version import __version__


@click.group(
    cls=Commands,
    commands=[*discovery.COMMANDS, *compare.COMMANDS, *rules.COMMANDS, *network.COMMANDS, *classroom.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="cpest")
@click.pass_context
def commands(context: click.Context) -> None:
    """Conditional probabilities from little and noisy data.

    With no command, cpest opens its dashboard; flags such as --server.port 8600 go to Streamlit. The commands write
    CSV to standard output and notes to standard error.
    """
    context.with_resource(warnings.catch_warnings(action="ignore", category=CpestWarning))  # They are among the notes.


def main() -> None:
    """Run a command, or the dashboard if none is named."""
    flags = sys.argv[1:]
    if flags and (not flags[0].startswith("--") or flags[0] in ("--help", "--version")):
        if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows would be cp1252, which has no η.
            sys.stdout.reconfigure(encoding="utf-8")
        commands(prog_name="cpest")
    else:
        from streamlit.web import cli as streamlit

        streamlit.main(["run", str(HOME / "app.py"), *flags], prog_name="cpest")
