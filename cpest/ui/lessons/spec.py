"""The lessons as plain data for player.js."""

from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

from cpest.ui.lessons.content import LESSONS
from cpest.ui.live.spec import rule_spec
from cpest.ui.shell.site import PAGES

PLAYER = "lessons/player.js"


@cache
def lesson_spec(address: str) -> dict[str, Any]:
    """Describe one lesson. Some run a learner or a classifier, so the result is kept."""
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
        "handout": "",
    }


def dashboard_spec(address: str, handout: str) -> dict[str, Any]:
    """Describe the course for the Lessons page. If `address` is no lesson, the player opens one of the first two."""
    built = [address] if address in LESSONS else list(LESSONS)[:2]
    return player_spec(LESSONS, built, {name: f"./{page.path}" for name, page in PAGES.items()}) | {"handout": handout}
