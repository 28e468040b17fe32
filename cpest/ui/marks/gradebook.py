"""A class's files, sorted into students, duplicates and strangers."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

import pandas as pd

from cpest.common.errors import InputError, quoted
from cpest.ui.lessons.content import LESSONS
from cpest.ui.marks.hand_in import Attempts, HandIn, read_hand_ins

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
            files = "; ".join([hand_in.file, *hand_in.more_files])
            rows.append(row | {"saved": saved, "file": files, "note": " ".join(_doubts(hand_in, self.hand_ins))})
        return pd.DataFrame(rows).astype(dict.fromkeys(given, "Int64"))


def mark(files: Iterable[tuple[str, bytes]]) -> Marks:
    """Mark a class's files, each given by its name and content. No file stops the others.

    Files of one name make one row, unless their answers to some lesson differ: then they may be two students'.
    """
    read, notes = [], []
    for name, content in files:
        try:
            read += read_hand_ins(name, content)
        except InputError as error:
            notes.append(str(error))

    kept: list[HandIn] = []
    for hand_in in sorted(read, key=_rank, reverse=True):
        best = next((other for other in kept if _same_student(other, hand_in)), None)
        if best is None:
            kept.append(hand_in)
        elif hand_in.edits:
            notes.append(f"{_files(hand_in)} is left out for {_files(best)}. It was edited: {hand_in.edits[0]}.")
        elif further := _further_work(hand_in, best):
            best.lessons |= further
            best.more_files.append(hand_in.file)
            best.saved = max(filter(None, (best.saved, hand_in.saved)), default=None)
        else:
            notes.append(
                f"{_files(hand_in)} is a duplicate, and is left out: all its answers are in {_files(best)}, also by "
                f"{quoted(best.student)}."
            )
    kept.sort(key=lambda hand_in: hand_in.name)
    notes += [f"{_files(hand_in)}: {doubt}" for hand_in in kept for doubt in _doubts(hand_in, kept)]
    return Marks(kept, notes)


def _files(*hand_ins: HandIn) -> str:
    return ", ".join(quoted(file, 200) for hand_in in hand_ins for file in (hand_in.file, *hand_in.more_files))


def _rank(hand_in: HandIn) -> tuple[bool, int, datetime, int, str]:
    """Among a student's files the best is unedited, has the most work, is the latest, and is not called "… (1)".

    The file's name breaks a tie, so that the order in which the files came does not matter.
    """
    work = sum(len(attempts.tries) + attempts.looked for lesson in hand_in.lessons.values() for attempts in lesson)
    return not hand_in.edits, work, hand_in.saved or NEVER, -len(hand_in.file), hand_in.file


def _continues(later: list[Attempts], earlier: list[Attempts]) -> bool:
    """Tell whether the work on a lesson has every try of other work, as a later save of it does."""
    return len(later) >= len(earlier) and all(
        new.tries[: len(old.tries)] == old.tries and new.looked >= old.looked
        for new, old in zip(later, earlier, strict=False)
    )


def _further_work(hand_in: HandIn, best: HandIn) -> dict[str, list[Attempts]]:
    """Find the lessons in which a file has something that the best one lacks."""
    return {
        address: lesson
        for address, lesson in hand_in.lessons.items()
        if address not in best.lessons or not _continues(best.lessons[address], lesson)
    }


def _same_student(best: HandIn, hand_in: HandIn) -> bool:
    """Tell whether a file goes on from a better one of its name, repeats it, or is an edited copy of it."""
    if hand_in.name != best.name:
        return False
    further = _further_work(hand_in, best)
    if hand_in.edits:
        return not further or (hand_in.saved is not None and hand_in.saved == best.saved)
    return all(_continues(lesson, best.lessons.get(address, [])) for address, lesson in further.items())


def _doubts(hand_in: HandIn, everyone: list[HandIn]) -> list[str]:
    """Say why a teacher should look at a file that counts."""
    doubts = []
    if hand_in.edits:
        doubts.append(f"It was edited: {hand_in.edits[0]}. It is marked by its answers, and left out of the pictures.")
    if hand_in.more_files:
        doubts.append("The files have one name and different lessons, so they are marked as one student's.")
    others = [other for other in everyone if other is not hand_in]
    if namesakes := [other for other in others if other.name == hand_in.name]:
        doubts.append(f"The same name, with other answers, is in {_files(*namesakes)}. Each has its own row.")
    copies = [other for other in others if (other.saved, other.lessons) == (hand_in.saved, hand_in.lessons)]
    if copies and hand_in.exercises():
        doubts.append(f"The same answers, saved at the same moment, are in {_files(*copies)} under another name.")
    return doubts
