"""The lessons as plain data for player.js, and one of them as a live handout."""

from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

from cpest.ui.lessons.content import LESSONS
from cpest.ui.live.offline import offline_file
from cpest.ui.live.spec import rule_spec
from cpest.ui.shell.blocks import small
from cpest.ui.shell.site import PAGES
from cpest.version import __version__

PLAYER = "lessons/player.js"
FOOTER = small(f"Made by cpest {__version__}. It needs no network.").html()


@cache
def lesson_spec(address: str) -> dict[str, Any]:
    """Build one lesson. Some run a learner or a classifier, so the result is kept."""
    return LESSONS[address].build().spec()


def player_spec(listed: Collection[str], built: Collection[str], pages: Mapping[str, str]) -> dict[str, Any]:
    """Describe a course for player.js.

    Parameters
    ----------
    listed
        The addresses of the lessons in its contents.
    built
        Those whose content goes along. The player waits for any other until it is sent.
    pages
        The pages that a lesson may link to, each with its address up to the question mark.
    """
    return {
        "contents": [
            {"address": address, "title": LESSONS[address].title, "chapter": LESSONS[address].chapter}
            for address in listed
        ],
        "lessons": {address: lesson_spec(address) for address in built},
        "pages": {name: {"title": PAGES[name].title, "address": address} for name, address in pages.items()},
        "rule": rule_spec(),
    }


def dashboard_spec(address: str) -> dict[str, Any]:
    """Describe the course for the Lessons page, with the content of the lesson that is open."""
    return player_spec(LESSONS, [address], {name: f"./{page.path}" for name, page in PAGES.items()})


def handout(address: str, settings: Mapping[str, str]) -> bytes:
    """Write one lesson as an HTML file that works offline, and opens at the given settings."""
    return offline_file("Lesson", PLAYER, player_spec([address], [address], {}), settings, FOOTER)
