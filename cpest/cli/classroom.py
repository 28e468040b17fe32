"""The command that writes the classroom file."""

from pathlib import Path

import click

from cpest.cli.common import tell
from cpest.common.errors import InputError, quoted


@click.command()
@click.argument("file", metavar="FILE.html", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--scenario",
    "scenarios",
    nargs=2,
    multiple=True,
    metavar="TITLE LINK",
    help="One of your own for the Explorer: its address, or settings such as 'r=7&n=9'. It may be repeated.",
)
def classroom(file: Path, scenarios: tuple[tuple[str, str], ...]) -> None:
    """Write the Explorer and the lessons into one offline HTML file."""
    from cpest.ui.classroom.file import classroom_file  # It loads Plotly, which the other commands do without.

    if file.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{quoted(file)} must end in .html, so that a browser opens it.")
    content = classroom_file(scenarios)
    try:
        file.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {quoted(file)}: {error.strerror}.") from None
    tell([f"Wrote {file} ({len(content) / 1e6:.1f} MB). Open it in a browser; it needs no Python and no network."])


COMMANDS = [classroom]
