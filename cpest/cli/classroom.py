"""The teacher's commands. They import the lessons late, since those load Plotly, which other commands do without."""

from pathlib import Path

import click

from cpest.cli.common import emit, tell
from cpest.common.errors import InputError, quoted


def _html_path(_: click.Context, __: click.Parameter, file: Path | None) -> Path | None:
    if file and file.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{quoted(file)} must end in .html, so that a browser opens it.")
    return file


FILE = click.Path(dir_okay=False, path_type=Path)


def _write(file: Path, content: bytes) -> None:
    try:
        file.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {quoted(file)}: {error.strerror}.") from None
    tell([f"Wrote {file}. Open it in a browser; it needs no Python and no network."])


@click.command()
@click.argument("file", metavar="FILE.html", type=FILE, callback=_html_path)
@click.option(
    "--scenario",
    "scenarios",
    nargs=2,
    multiple=True,
    metavar="TITLE LINK",
    help="One of your own for the Explorer: its address, or settings such as 'r=7&n=9'. It may be repeated.",
)
@click.option("--lesson", "lessons", multiple=True, metavar="NAME", help="Include only these, such as base-rate.")
@click.option("--key", metavar="KEY.html", type=FILE, callback=_html_path, help="Also write an answer key to print.")
def classroom(file: Path, scenarios: tuple[tuple[str, str], ...], lessons: tuple[str, ...], key: Path | None) -> None:
    """Write the Explorer, the ML gap and the lessons into one offline HTML file."""
    from cpest.ui.classroom.file import answer_key, classroom_file

    if key and key.resolve() == file.resolve():
        raise InputError(f"The answer key needs a file of its own, not {quoted(file)}.")
    content = classroom_file(scenarios, lessons)
    if key:
        _write(key, answer_key(lessons))
    _write(file, content)


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--pictures", metavar="FILE.html", type=FILE, callback=_html_path, help="Also draw the class's answers.")
def marks(paths: tuple[Path, ...], pictures: Path | None) -> None:
    """Mark students' saved answers: a row for each student. A folder stands for all the files in it."""
    from cpest.ui.marks.gradebook import mark
    from cpest.ui.marks.hand_in import MOST_BYTES
    from cpest.ui.marks.slides import pictures_file

    files = []
    for path in paths:
        for file in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
            try:
                with file.open("rb") as opened:
                    files.append((str(file), opened.read(MOST_BYTES + 1)))
            except OSError as error:
                tell([f"{quoted(file, 200)} cannot be read, and is left out: {error.strerror}."])
    result = mark(files)
    tell(result.notes)
    if not result.hand_ins:
        raise InputError("None of the files holds a student's answers. Students save them under “My answers”.")
    if pictures:
        _write(pictures, pictures_file(result))
    emit(result.gradebook())


COMMANDS = [classroom, marks]
