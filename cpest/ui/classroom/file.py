"""Writing the classroom file."""

from collections.abc import Iterable
from typing import Any

from cpest.common.errors import InputError, quoted
from cpest.ui.explorer.spec import explorer_spec
from cpest.ui.lessons.content import LESSONS
from cpest.ui.lessons.spec import FOOTER, player_spec
from cpest.ui.live.offline import offline_file

Scenarios = Iterable[tuple[str, str]]
"""A teacher's own scenarios: each has a title, and a link to the Explorer or just its settings, such as r=7&n=9."""


def checked_explorer(scenarios: Scenarios) -> dict[str, Any]:
    """Describe the Explorer with a teacher's scenarios among its stories, or raise `InputError` at a faulty one."""
    links: dict[str, str] = {}
    for title, link in scenarios:
        if not title.strip():
            raise InputError("A scenario needs a title.")
        if title in links:
            raise InputError(f"Two scenarios have the title {quoted(title)}.")
        links[title] = link
    return explorer_spec(links)


def classroom_file(scenarios: Scenarios = ()) -> bytes:
    """Write the live Explorer and all the lessons as one HTML file, which needs no Python and makes no request.

    Parameters
    ----------
    scenarios
        A teacher's own, which the Explorer lists after its stories.

    Returns
    -------
    bytes
        The file, in UTF-8.
    """
    spec = {
        "explorer": checked_explorer(scenarios),
        "lessons": player_spec(LESSONS, LESSONS, {"explorer": "#explorer"}),
    }
    return offline_file("Classroom", "classroom/classroom.js", spec, footer=FOOTER)
