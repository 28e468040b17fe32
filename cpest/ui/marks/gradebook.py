"""A class's files, sorted into students, duplicates and strangers."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

import pandas as pd

from cpest.common.errors import InputError, listed, quoted
from cpest.ui.lessons.content import LESSONS
from cpest.ui.marks.hand_in import HandIn, read_hand_in

NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Marks:
    """The hand-ins that count, in the order of the students' names, and a note on each file that needs a look."""

    hand_ins: list[HandIn]
    notes: list[str]

    def gradebook(self) -> pd.DataFrame:
        """Make a row for each student. A lesson's column counts its exercises right, and is empty if not started."""
        given = [address for address in LESSONS if any(address in hand_in.lessons for hand_in in self.hand_ins)]
        rows = []
        for hand_in in self.hand_ins:
            done, right, at_once = hand_in.totals()
            row = {
                "student": hand_in.student,
                "lessons_done": done,
                "exercises_right": right,
                "right_at_first_try": at_once,
                "exercises": sum(len(LESSONS[address].build().exercises) for address in hand_in.lessons),
            }
            for address in given:
                marks = [any(attempts.right) for attempts in hand_in.exercises(address)]
                row[address] = sum(marks) if marks else None
            saved = f"{hand_in.saved:%Y-%m-%d %H:%M} UTC" if hand_in.saved else ""
            rows.append(row | {"saved": saved, "file": hand_in.file, "note": " ".join(_doubts(hand_in, self.hand_ins))})
        return pd.DataFrame(rows).astype(dict.fromkeys(given, "Int64"))


def mark(files: Iterable[tuple[str, bytes]]) -> Marks:
    """Mark a class's files, each given by its name and content. No file stops the others.

    Of a student's several saves the one with all the work counts. Files of one name whose answers differ all count,
    since they may be two students'.
    """
    read, notes = [], []
    for name, content in files:
        try:
            read.append(read_hand_in(name, content))
        except InputError as error:
            notes.append(str(error))

    kept: list[HandIn] = []
    for hand_in in sorted(read, key=_rank, reverse=True):
        whole = next((other for other in kept if _same_name(hand_in, other) and _holds(other, hand_in)), None)
        if whole is None:
            kept.append(hand_in)
        else:
            notes.append(
                f"{quoted(hand_in.file, 200)} is a duplicate, and is left out: all its answers are in "
                f"{quoted(whole.file, 200)}, also by {quoted(whole.student)}."
            )
    kept.sort(key=lambda hand_in: hand_in.student.casefold())
    notes += [f"{quoted(hand_in.file, 200)}: {doubt}" for hand_in in kept for doubt in _doubts(hand_in, kept)]
    return Marks(kept, notes)


def _rank(hand_in: HandIn) -> tuple[bool, int, datetime, int]:
    """Among a student's files the best is unedited, has the most work, is the latest, and is not called "… (1)"."""
    work = sum(len(attempts.tries) + attempts.looked for lesson in hand_in.lessons.values() for attempts in lesson)
    return not hand_in.edits, work, hand_in.saved or NEVER, -len(hand_in.file)


def _same_name(one: HandIn, other: HandIn) -> bool:
    return one.student.casefold().split() == other.student.casefold().split()


def _holds(whole: HandIn, part: HandIn) -> bool:
    """Tell whether one file has every try of another, as a later save of the same work does."""
    for address, lesson in part.lessons.items():
        later = whole.lessons.get(address, [])
        if len(later) < len(lesson):
            return False
        if any(new.tries[: len(old.tries)] != old.tries for old, new in zip(lesson, later, strict=False)):
            return False
    return True


def _doubts(hand_in: HandIn, everyone: list[HandIn]) -> list[str]:
    """Say why a teacher should look at a file that counts."""
    doubts = []
    if hand_in.edits:
        doubts.append(f"It was edited: {hand_in.edits[0]}. It is marked by its answers, and left out of the pictures.")
    others = [other for other in everyone if other is not hand_in]
    if namesakes := [other.file for other in others if _same_name(hand_in, other)]:
        doubts.append(f"The same name, with other answers, is in {listed(namesakes)}. Each has its own row.")
    copies = [other.file for other in others if (other.saved, other.lessons) == (hand_in.saved, hand_in.lessons)]
    if copies and hand_in.exercises():
        doubts.append(f"The same answers, saved at the same moment, are in {listed(copies)} under another name.")
    return doubts
