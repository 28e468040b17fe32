"""Reading the text that a student saves. lessons/answers.js writes it."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from cpest.common.errors import InputError, quoted
from cpest.tables.source import load_source
from cpest.ui.lessons.content import LESSONS
from cpest.ui.lessons.questions import Question

MOST_BYTES = 1_000_000
TITLE = re.compile(r"cpest lessons: the answers of (.+)")
LESSON = re.compile(r"\d+\. (.+)")
QUESTION = re.compile(r"(?:Guess|Exercise \d+): (.+)")
ANSWER = re.compile(r"Guessed: (.+)|Tried: (.+)\. (Right at try \d+|Looked at the answer|Not right yet)\.|Not tried\.")
OTHER = re.compile(r"(Saved|Lessons done|Exercises right|Check): (.+)|Not started\.")
ADDRESSES = {entry.title: address for address, entry in LESSONS.items()}


class Attempts(NamedTuple):
    """What a student gave for one question, whether each was right, and whether they then looked at the answer."""

    tries: tuple[str, ...] = ()
    right: tuple[bool, ...] = ()
    looked: bool = False


@dataclass
class HandIn:
    """One student's file.

    Attributes
    ----------
    lessons
        For each lesson in the file, the attempts at its guess and then at its exercises; none if it was not started.
    edits
        The signs that the file was changed after it was saved.
    more_files
        The student's other files, whose work has been added to this one's.
    """

    file: str
    student: str
    saved: datetime | None = None
    lessons: dict[str, list[Attempts]] = field(default_factory=dict)
    edits: list[str] = field(default_factory=list)
    more_files: list[str] = field(default_factory=list)

    @cached_property
    def name(self) -> list[str]:
        """The words of the student's name, whatever their case and however a keyboard composes its accents."""
        return unicodedata.normalize("NFKD", self.student.casefold()).split()

    def exercises(self, *addresses: str) -> list[Attempts]:
        """List the attempts at the exercises of some lessons, or of all."""
        return [attempts for address in addresses or self.lessons for attempts in self.lessons.get(address, [])[1:]]

    def totals(self) -> tuple[int, int, int]:
        """Count the lessons done, the exercises right, and those right at the first try."""
        started = [questions[1:] for questions in self.lessons.values() if questions]
        done = sum(all(any(attempts.right) or attempts.looked for attempts in lesson) for lesson in started)
        marks = [attempts.right for attempts in self.exercises() if attempts.tries]
        return done, sum(map(any, marks)), sum(right[0] for right in marks)


def read_hand_ins(file: str, content: bytes) -> list[HandIn]:
    """Read a student's file, or several that were pasted into one. Raise `InputError` if it is no such file."""
    try:
        lines = [line.strip() for line in load_source(content).lines] if len(content) <= MOST_BYTES else []
    except InputError:
        lines = []
    starts = [place for place, line in enumerate(lines) if TITLE.fullmatch(line)]
    if not starts:
        advice = "Unpack it, if it is an archive of such files." if content.startswith(b"PK") else ""
        raise InputError(f"{quoted(file, 200)} is not a file of saved answers, and is left out. {advice}".strip())
    return [_read_one(file, lines[start:end], start + 1) for start, end in pairwise([*starts, len(lines)])]


def _read_one(file: str, lines: list[str], first_line: int) -> HandIn:
    """Read one student's lines, and mark each answer afresh."""
    hand_in = HandIn(file, TITLE.sub(r"\1", lines[0]))
    stated = _read_lines(hand_in, lines[1:], first_line + 1)
    hand_in.saved = _time(stated.get("Saved", ""))
    done, right, at_once = hand_in.totals()
    totals = f"{done} of {len(hand_in.lessons)}", f"{right}, of which at the first try: {at_once}"
    if (stated.get("Lessons done"), stated.get("Exercises right")) != totals:
        hand_in.edits.append("its totals do not match its answers")
    # Files that give the time in words have no check line.
    if "GMT" not in stated.get("Saved", "") or "Check" in stated:
        end = next((place for place, line in enumerate(lines) if line.startswith("Check: ")), None)
        if stated.get("Check") != _checksum(lines[:end]):
            hand_in.edits.append("its check line does not match its text")
    return hand_in


def _read_lines(hand_in: HandIn, lines: list[str], first_line: int) -> dict[str, str]:
    """Fill in the lessons and the edits, and return what the other lines state."""
    stated = {}
    address, place = None, None
    for number, line in enumerate(lines, first_line):
        problem = ""
        if match := OTHER.fullmatch(line):
            stated[match[1]] = match[2]
            if match[1] == "Check":
                break
        elif match := LESSON.fullmatch(line):
            address, place = ADDRESSES.get(match[1]), None
            if address is None:
                problem = "names an unknown lesson"
            else:
                hand_in.lessons[address] = []
        elif address and (match := QUESTION.fullmatch(line)):
            prompts = [question.prompt for question in LESSONS[address].build().questions]
            hand_in.lessons[address] = hand_in.lessons[address] or [Attempts()] * len(prompts)
            place = prompts.index(match[1]) if match[1] in prompts else None
            if place is None:
                problem = "has a question that the lesson does not ask"
        elif address and place is not None and (match := ANSWER.fullmatch(line)):
            hand_in.lessons[address][place], problem = _mark(LESSONS[address].build().questions[place], match)
            place = None
        elif line:
            problem = "cannot be read"
        if problem:
            hand_in.edits.append(f"line {number} {problem} ({quoted(line)})")
    return stated


def _mark(question: Question, answer: re.Match[str]) -> tuple[Attempts, str]:
    """Mark a line of answers. Also say what is amiss with it, if anything is."""
    given, verdict = answer[1] or answer[2], answer[3] or ""
    tries = tuple(given.split("; ")) if given else ()
    try:
        attempts = Attempts(tries, tuple(map(question.is_right, tries)), verdict.startswith("Looked"))
    except ValueError:
        return Attempts(), "has an answer that the lesson would not take"
    first_right = f"Right at try {attempts.right.index(True) + 1}" if any(attempts.right) else ""
    if verdict and first_right != (verdict if verdict.startswith("Right") else ""):
        return attempts, "has a mark that does not fit its answers"
    return attempts, ""


def _time(text: str) -> datetime | None:
    """Read a time in ISO 8601, or as JavaScript words it: Tue Dec 29 2026 03:19:32 GMT+0100 (…)."""
    try:
        if "GMT" in text:
            return datetime.strptime(text.partition(" (")[0], "%a %b %d %Y %H:%M:%S GMT%z").astimezone(UTC)
        return datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def _checksum(lines: list[str]) -> str:
    """Compute the 32-bit FNV-1a hash of all but the white space, which mail and editors change."""
    value = 0x811C9DC5
    for byte in "".join("".join(lines).split()).encode():
        value = (value ^ byte) * 0x01000193 % 2**32
    return f"{value:08x}"
