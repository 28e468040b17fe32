"""Parsing a whole rule: its conjunction, and the class that it predicts."""

import re

from cpest.common.errors import InputError, listed, quoted
from cpest.rules.counting.conditions import Condition, Rule
from cpest.rules.counting.terms import NUMBER, Terms

AND = re.compile(r"(\s+and\s+|\s*(?:&&?|\^|∧)\s*)", re.IGNORECASE)
COMMA = re.compile(r"(\s*,\s*)")
ARROWS = [re.compile(r"(?:^|\s)(?:==?>|-+>|→|then)\s", re.IGNORECASE), re.compile(r"==?>|->|→")]
EVERYTHING = {"", "true", "(default)", "{}", "dataset", "else", "otherwise"}
LONGEST_NAME = 6  # How many "and"s or commas one condition may have inside it.


class Parser:
    def __init__(self, terms: Terms, target: str | None, hint: str | None, classes: set[str]) -> None:
        """`target` is the user's class column, or `column=value`; `hint` is the one that the rules' file names."""
        self.terms, self.target, self.hint, self.classes = terms, target, hint, classes - {""}
        self.notes: list[str] = []
        self._known: dict[str, Condition] = {}
        self._column: str | None = None

    def parse(self, text: str, label: str) -> Rule:
        body = re.sub(r"^\s*if\s+", "", text, flags=re.IGNORECASE)
        arrow = next((found[-1] for each in ARROWS if (found := list(each.finditer(body)))), None)
        if arrow and self._is_arrow(body, arrow):
            body, head = body[: arrow.start()], body[arrow.end() :].strip()
            outcome = self._outcome(head)
            label = label or self._label(outcome, head)
        else:
            outcome = self._class(label)
            label = label or self._label(outcome, self.target or "")
        return Rule(self.conjunction(body), outcome, label, body.lstrip().startswith("{"))

    def conjunction(self, text: str) -> tuple[Condition, ...]:
        text = text.strip()
        if text.lower() in EVERYTHING:
            return ()
        braces = text.startswith("{") and text.endswith("}")
        parts, found = (COMMA.split(text[1:-1]) if braces else AND.split(text)), []
        while parts:
            errors = []
            for end in range(1, min(len(parts), 2 * LONGEST_NAME) + 1, 2):  # A name may itself hold the separator.
                try:
                    found.append(self._condition("".join(parts[:end])))
                    break
                except InputError as error:
                    errors.append(error)
            else:
                if re.search(r"\s(or|\|\|?)\s", parts[0], re.IGNORECASE):
                    raise InputError("a rule is a conjunction; write each side of the 'or' as a rule of its own")
                raise errors[0]
            parts = parts[end + 1 :]
        return tuple(found)

    def _condition(self, text: str) -> Condition:
        if text not in self._known:
            if len(text) > 10_000 or re.match(r"(\s|[(!~¬]|not){50}", text, re.IGNORECASE):
                raise InputError(f"{quoted(text)} is too long or too deeply nested for one condition")
            self._known[text] = self.terms.parse(text)
        return self._known[text]

    def _is_arrow(self, body: str, arrow: re.Match[str]) -> bool:
        """In `age=>50` the signs are an equals sign and the start of a value."""
        before = AND.split(body[: arrow.start()])[-1]
        return arrow[0] != "=>" or not (self.terms.data.find(before) and re.match(NUMBER, body[arrow.end() :]))

    def _outcome(self, head: str) -> tuple[Condition, ...]:
        try:
            return self.conjunction(head) or self._class("")
        except InputError:
            if re.search("[=<>{]", head) and not self.target:
                raise
            return self._class(head.rpartition("=")[2].strip(" {}"))

    def _label(self, outcome: tuple[Condition, ...], written: str) -> str:
        only = outcome[0]
        plain = len(outcome) == 1 and len(only.words) == 1 and not only.negated and "=" not in written
        return only.words[0] if plain and not self.terms.data.find(written) else re.sub(r"\s*=+\s*", " = ", written)

    def _class(self, label: str) -> tuple[Condition, ...]:
        data = self.terms.data
        if self.target and not data.find(self.target):
            return self.conjunction(self.target)
        if not label:
            raise InputError(
                "A rule names no class. End it with '=> column = value', or give that as the target.", "target"
            )
        self._column = self._column or data.find(self.target or self.hint or "\0") or self._find_column(label)
        return (self.terms.equal(self._column, [label]),)

    def _find_column(self, label: str) -> str:
        data, classes = self.terms.data, self.classes or {label}
        shared = [name for name in data.names if all(table.find(name) for table in self.terms.tables)]
        fitting = [name for name in shared if all(self.terms.matching(name, each) for each in classes)]
        if len(fitting) != 1:
            found = f"each of {listed(fitting)} does" if fitting else "none does"
            raise InputError(
                f"Which column holds the classes {listed(sorted(classes))}? Name the target: {found}.", "target"
            )
        self.notes.append(f"The class column is taken to be {quoted(fitting[0])}: no other holds the rules' classes.")
        return fitting[0]
