"""The files that the live pages offer for download."""

from starlette.datastructures import QueryParams

from cpest.ui.classroom.file import answer_key, classroom_file, in_order
from cpest.ui.explorer.spec import EXPLORER, explorer_spec
from cpest.ui.lessons.spec import PLAYER, player_spec
from cpest.ui.live.offline import offline_file
from cpest.ui.live.routes import file_route
from cpest.ui.ml_gap.spec import ONE_DATA_SET, one_data_set_spec


def _scenarios(query: QueryParams) -> list[tuple[str, str]]:
    return list(zip(query.getlist("title"), query.getlist("link"), strict=False))


def _check_scenarios(query: QueryParams) -> bytes:
    explorer_spec(_scenarios(query))
    return b""


def _lesson(query: QueryParams) -> bytes:
    lessons = in_order(query.getlist("lesson"))
    return offline_file("Lesson", PLAYER, player_spec(lessons, lessons, {}), query)


WRITERS = {
    "explorer": lambda query: offline_file("Explorer", EXPLORER, explorer_spec(), query),
    "ml-gap": lambda query: offline_file("ML gap", ONE_DATA_SET, one_data_set_spec(), query),
    "lesson": _lesson,
    "classroom": lambda query: classroom_file(_scenarios(query), query.getlist("lesson")),
    "answer-key": lambda query: answer_key(query.getlist("lesson")),
    "check": _check_scenarios,
}
FILES = [file_route(name, write) for name, write in WRITERS.items()]
