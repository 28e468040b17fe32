"""Parsing a whole rule: its conditions, and the text of its class."""

import math
import re
from typing import NamedTuple, cast

from cpest.common.errors import InputError, quoted
from cpest.conditions.condition import Condition
from cpest.conditions.terms import Terms
from cpest.conditions.values import AND, JOINER, MOST_PARTS, NUMBER

AND_OUTSIDE_SET = re.compile(rf"{AND.pattern}(?![^{{}}]{{0,2000}}\}})", re.IGNORECASE)
THRESHOLD = re.compile(rf"([^<>]+) (<=|>) ({NUMBER})")
IF = re.compile(r"\s*if\s+", re.IGNORECASE)
COMMA = re.compile(r"(\s*,\s*)")
SPACED_ARROW = re.compile(r"(?:^|\s)(?:==?>|-+>|→|then)\s", re.IGNORECASE)
TIGHT_ARROW = re.compile(r"==?>|->|→")
EVERYTHING = {"", "true", "(default)", "{}", "dataset", "else", "otherwise"}
LONGEST_CONDITION = 10_000
DEEPLY_NESTED = re.compile(r"^(?:\s|[(!~¬]|not){50}|(?: or missing\)*){20}", re.IGNORECASE)


class Piece(NamedTuple):
    """A condition, and the text that it was parsed from."""

    text: str
    condition: Condition


class Parser:
    """Parses rules on a data table. `allow_absent` lets them name values that the table does not hold."""

    def __init__(self, terms: Terms, allow_absent: bool) -> None:
        self.terms, self.allow_absent = terms, allow_absent
        self._parsed: dict[str, Condition] = {}
        self._numeric: set[str] = set()
        self._whole: dict[str, Piece] = {}  # Conditions that nothing after them can be part of.
        self._start_a_name = {JOINER.split(name)[0] for name in terms.data.names if JOINER.search(name)}

    def split(self, text: str) -> tuple[str, str]:
        """Part a rule into the text of its conditions and the text of its class, which may be empty."""
        text = text[start.end() :] if (start := IF.match(text)) else text
        if not ("=>" in text or "->" in text or "→" in text or "then" in text.lower()):
            return text.strip(), ""
        arrows = list(SPACED_ARROW.finditer(text))
        arrows = arrows or [arrow for arrow in TIGHT_ARROW.finditer(text) if not self._is_in_value(text, arrow)]
        if not arrows:
            return text.strip(), ""
        return text[: arrows[-1].start()].strip(), text[arrows[-1].end() :].strip()

    def _is_in_value(self, text: str, arrow: re.Match[str]) -> bool:
        """In `age=>50` the signs are an equals sign and the start of a value."""
        name = AND.split(text[: arrow.start()])[-1]
        is_column = self.terms.find(name) is not None
        return arrow[0] in ("=>", "==>") and is_column and re.match(f"=?(?:{NUMBER})", text[arrow.end() :]) is not None

    def conjunction(self, text: str, strict: bool = False) -> tuple[Condition, ...]:
        """Parse conditions that are joined by "and", or listed in braces. If `strict`, every value must occur."""
        return tuple(piece.condition for piece in self.pieces(text, strict))

    def pieces(self, text: str, strict: bool = False) -> list[Piece]:
        """Parse a conjunction, and keep each condition's text."""
        text = text.strip()
        known = [self._whole.get(part) or self._threshold(part) for part in text.split(" AND ")]
        if all(known):  # A forest has millions of conditions, of which most are thresholds or stand in many rules.
            return cast(list[Piece], known)
        if re.fullmatch(r"\([^()]*\)", text) and text.lower() not in EVERYTHING:
            text = text[1:-1].strip()
        if text.lower() in EVERYTHING:
            return []
        is_itemset = text.startswith("{") and text.endswith("}")
        parts = COMMA.split(text[1:-1]) if is_itemset else (AND_OUTSIDE_SET if "{" in text else AND).split(text)
        pieces = []
        while parts:
            condition, used = self._first_condition(parts, is_itemset, self.allow_absent and not strict)
            pieces.append(Piece("".join(parts[:used]), condition))
            if not is_itemset and pieces[-1].text in self._parsed and not self._may_go_on(condition):
                self._whole[pieces[-1].text] = pieces[-1]
            del parts[: used + 1]
        return pieces

    def _threshold(self, text: str) -> Piece | None:
        """Parse "x <= 3" at once, if an earlier condition has shown that x is a column of plain numbers."""
        split = THRESHOLD.fullmatch(text)
        if not split or split[1] not in self._numeric:
            return None
        low, high, ends = (-math.inf, float(split[3]), "[]") if split[2] == "<=" else (float(split[3]), math.inf, "()")
        self._whole[text] = Piece(text, Condition(split[1], low=low, high=high, ends=ends, float32=self.terms.float32))
        return self._whole[text]

    def _may_go_on(self, condition: Condition) -> bool:
        if not condition.words:
            return False
        return self.terms.values[condition.column].has_joiner or condition.column in self._start_a_name

    def _first_condition(self, parts: list[str], is_itemset: bool, allow_absent: bool) -> tuple[Condition, int]:
        """Parse the first parts that make a condition, since a name may hold the separator. Also say how many.

        Where both "Sales" and "Sales & Marketing" are values, the longer is meant.
        """
        if len(parts[0]) > LONGEST_CONDITION or DEEPLY_NESTED.search(parts[0]):
            raise InputError(f"{quoted(parts[0])} is too long or too deeply nested for one condition")
        errors, longest = [], None
        for length in range(1, min(len(parts), 2 * MOST_PARTS) + 1, 2):
            try:
                longest = condition, _ = self._condition("".join(parts[:length])), length
            except InputError as error:
                errors.append(error)
            else:
                if not self._may_go_on(condition):
                    break
        if longest:
            return longest
        if re.search(r"\s(or|\|\|?)\s(?!missing)", parts[0], re.IGNORECASE):
            raise InputError("a rule is a conjunction; write each side of the 'or' as a rule of its own")
        if SPACED_ARROW.search(parts[0]):
            raise InputError("it holds several rules; write one on each line")
        if is_itemset and (item := self._bare_item(parts[0])):
            return item, 1
        if allow_absent:
            return self.terms.parse(parts[0], allow_absent=True), 1
        raise errors[0]

    def _condition(self, text: str) -> Condition:
        if text not in self._parsed:
            self._parsed[text] = condition = self.terms.parse(text)
            if condition.is_range and self.terms.is_plain(condition.column):
                self._numeric.add(condition.column)
        return self._parsed[text]

    def _bare_item(self, item: str) -> Condition | None:
        """Take an item that is a value without its column, if only one column holds it."""
        terms = self.terms
        columns = [
            name for name in terms.data.names if not terms.data[name].holds_numbers and terms.values[name].find(item)
        ]
        return terms.equal(columns[0], [item]) if len(columns) == 1 else None
