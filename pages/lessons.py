"""Lessons that students do, and the teacher's two tabs. A lesson is drawn in the browser, by ui/lessons/player.js."""

from urllib.parse import urlencode

from cpest.ui.lessons.content import LESSONS
from cpest.ui.lessons.spec import PLAYER, dashboard_spec
from cpest.ui.live.controls import live_component
from cpest.ui.live.routes import file_address
from cpest.ui.marks.controls import marks_tab
from cpest.ui.shell.page import Page
from cpest.ui.shell.settings import Settings

with Page("lessons") as page:
    view, tab = page.tabs("view", {"lessons": "Lessons", "file": "A file for the class", "marks": "Marks"})
    with tab:
        if view == "lessons":
            live_component(page, PLAYER, dashboard_spec(page.saved.get("lesson", ""), file_address("lesson")))
        elif view == "file":
            spec = {
                "lessons": [(address, entry.title) for address, entry in LESSONS.items()],
                "explorer": urlencode(Settings("explorer").saved),
                "files": {name: file_address(name) for name in ("classroom", "answer-key", "check")},
            }
            live_component(page, "classroom/teacher.js", spec)
        else:
            marks_tab(page)
