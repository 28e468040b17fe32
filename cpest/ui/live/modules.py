"""The JavaScript modules and style sheets under cpest/ui, by their paths from there, such as "live/rule.js"."""

import posixpath
import re
from functools import cache
from pathlib import Path

UI = Path(__file__).parents[1]
RELATIVE_IMPORT = re.compile(r'(?<=from ")\.\.?/[^"]+\.js(?=";)')


@cache
def sources() -> dict[str, str]:
    """Read every module and style sheet."""
    paths = sorted([*UI.rglob("*.js"), *UI.rglob("*.css")])
    return {path.relative_to(UI).as_posix(): path.read_text("utf-8") for path in paths}


def resolve(importer: str, relative: str) -> str:
    """Find the module that `importer` means by a relative path.

    >>> resolve("explorer/explorer.js", "../live/rule.js")
    'live/rule.js'
    """
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), relative))


@cache
def needed_by(*entries: str) -> list[str]:
    """List the entries and every module that they import, however indirectly.

    >>> needed_by("live/rule.js")
    ['live/rule.js', 'live/distributions.js']
    """
    modules = list(entries)
    for module in modules:
        for relative in RELATIVE_IMPORT.findall(sources()[module]):
            if resolve(module, relative) not in modules:
                modules.append(resolve(module, relative))
    return modules


@cache
def style_of(entry: str) -> str:
    """Join the style sheets that lie beside the modules of an entry, the shared ones first."""
    folders = dict.fromkeys(["live", *(posixpath.dirname(module) for module in reversed(needed_by(entry)))])
    sheets = [path for path in sources() if path.endswith(".css")]
    return "".join(sources()[sheet] for folder in folders for sheet in sheets if posixpath.dirname(sheet) == folder)
