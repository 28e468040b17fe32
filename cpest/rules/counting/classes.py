"""Which rows are of a rule's class: from the rule's own text, the user's target, or the column that must be meant."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from cpest.common.errors import InputError, listed, quoted
from cpest.common.notes import Note
from cpest.conditions.condition import Condition, Rule, meets
from cpest.conditions.parser import Parser
from cpest.conditions.values import FALSE, TRUE, bare, count_examples
from cpest.rules.counting.numbering import Numbering, Outcome, best_numbering, in_doubt, renumbered
from cpest.tables.attribute import FEW_VALUES
from cpest.tables.header import key

CODE = re.compile(r"\d{1,4}(?:\.0)?")  # A class's number, as a learner prints it when it is not told the names.
NAMES_COLUMN = re.compile(r"\{?([^<>=]+?)\s*(?:[<>!]?=|[<>])")
OPPOSITE = {"=": "!=", "==": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
MOST_CLASSES = 100
CLASS_NAMES = {"class", "target", "label", "y", "outcome"}


class ClassHints(NamedTuple):
    """What the rules' file says about the class column."""

    column: str | None  # Its name.
    sizes: Mapping[str, float]  # How many rows are of each class, if the file was counted on a table of this size.
    features: Callable[[], Collection[str]]  # Gives the columns that the learner used, and so did not predict.
    order: Sequence[str] | None = None  # The classes that 0, 1, … stand for, if the user has said.


class Classes:
    """Finds the outcome of each rule, given as the text after its arrow and its entry in the column `class`."""

    def __init__(self, parser: Parser, written: Collection[tuple[str, str]], target: str | None, evidence: ClassHints):
        self.parser, self.terms, self.evidence = parser, parser.terms, evidence
        self.notes: list[str] = []
        self.target = target or ""
        self.target_column = self.terms.find(target) if target else None
        self.target_conditions: tuple[Condition, ...] = ()
        if target and not self.target_column:
            self.target_conditions = self._parse_target(target)
            self.target_column = self.target_conditions[0].column
        self._guess: Numbering | None = None
        self._guess_on_target: Numbering | None = None  # Where 1 is taken to say that the target holds.
        self._outcomes: dict[tuple[str, str], Outcome] = {}
        self._heads = {(head, label): self._fullest_head(head, label) for head, label in written}
        self._stated = {head: self._parse_head(head) for head in self._heads.values()}
        unstated = [(head, label) for (_, label), head in self._heads.items() if not self._stated[head]]
        self.labels = sorted({_bare_label(head, label) for head, label in unstated} - {""})

    def outcome(self, head: str, label: str) -> Outcome:
        if (head, label) not in self._outcomes:
            outcome = self._outcomes[head, label] = self._find_outcome(self._heads[head, label], label)
            if not all(part.accepts(self.terms.data[part.column]).any() for part in outcome.conditions):
                self.notes.append(Note(f"No row is of the class {quoted(outcome.label)}.", "absent", warns=True))
        return self._outcomes[head, label]

    def confirmed(self, rules: list[Rule], is_tree: bool) -> list[Rule]:
        """Hold the guess at what class numbers stand for against the rows that the rules cover.

        A leaf predicts the class that stands out in it, so a tree's rows can correct the guess. Other rules may just be
        bad, so theirs can only raise a doubt.
        """
        if self._guess_on_target and is_tree:
            numbering, is_decisive = best_numbering(self._guess_on_target, rules, self.terms.data)
            if is_decisive and numbering != self._guess_on_target:
                raise self._not_the_target("the rows that the rules cover show the opposite")
        if self._guess is None:
            return rules
        numbering, is_decisive = self._guess, True
        if not self.evidence.order and not self._sizes_confirm(self._guess):
            numbering, is_decisive = best_numbering(self._guess, rules, self.terms.data)
        if not is_tree and not is_decisive:
            numbering = self._guess
        if numbering == self._guess:
            self.notes.append(f"The rules number their classes, which are taken to be {numbering}.")
            return rules
        if not (is_tree and is_decisive):
            raise in_doubt(self._guess, numbering)
        text = f"The rules number their classes, and the rows that they cover show that {numbering}."
        self.notes.append(Note(text, "coding", warns=True))
        return renumbered(rules, self._guess, numbering)

    def _sizes_confirm(self, guess: Numbering) -> bool:
        """Whether each class has the size that the file gives for its number, and no other class has that size."""
        data = self.terms.data
        sizes = {one: count_examples(data, one.conditions[0].holds(data[self.column])) for one in guess.classes}
        is_distinct = len(set(sizes.values())) == len(sizes)
        return is_distinct and all(sizes[one] == self.evidence.sizes.get(code) for code, one in guess.meanings.items())

    def _parse_target(self, target: str) -> tuple[Condition, ...]:
        try:
            conditions = self.parser.conjunction(target, strict=True)
        except InputError as error:
            raise InputError(f"The target {quoted(target)}: {str(error).rstrip('.')}.", "target") from None
        if not conditions:
            raise InputError(f"The target {quoted(target)} names no column.", "target")
        if not meets(self.terms.data, conditions).any():
            raise InputError(f"No row has {quoted(target)}, so it cannot be the rules' class.", "target")
        return conditions

    def _fullest_head(self, head: str, label: str) -> str:
        """An entry such as "ill = yes" stands in for a head that is missing, or is only "yes", unless it is a value."""
        named = NAMES_COLUMN.match(label)
        if not named or not self.terms.find(named[1]) or head not in ("", _bare_label(label, "")):
            return head
        columns = [self.target_column] if self.target_column else self.terms.data.names
        is_value = any(
            not self.terms.data[name].holds_numbers and self.terms.values[name].find(label) for name in columns
        )
        return head if is_value else label

    def _parse_head(self, head: str) -> tuple[Condition, ...]:
        """Parse a class that names its column. One that does not, or cannot be parsed, gives no conditions."""
        if not head or (self.target_column and self.terms.values[self.target_column].find(head)):
            return ()
        try:
            return self.parser.conjunction(head, strict=True)
        except InputError:
            return ()

    def _find_outcome(self, head: str, label: str) -> Outcome:
        if conditions := self._stated[head]:
            self._note_own_class(conditions)
            return Outcome(conditions, label or self._label(conditions, head))
        names_column = NAMES_COLUMN.match(head)
        if names_column and not self.target and not self.terms.find(names_column[1]):
            raise InputError(
                f"The data has the columns of the rules' conditions, but not their class column "
                f"{quoted(names_column[1].strip())}; it has {listed(self.terms.data.all_names)}. Add that column, or "
                "name the one that holds the classes as the target.",
                "target",
            )
        if names_column and self.terms.find(names_column[1]):
            self.parser.conjunction(head, strict=True)  # It says what is wrong.
        word = _bare_label(head, label)
        if word:
            outcome = self._named_class(word)
            if names_column:
                text = (
                    f"The rules' class column {quoted(names_column[1].strip())} is taken to be {quoted(self.column)}."
                )
                self.notes.append(Note(text, "coding", warns=True))
                if outcome.label == word:
                    return outcome._replace(label=f"{self.column} = {word}")
            if outcome.label != word:  # A number was turned back into the class's name.
                return outcome
            return outcome._replace(label=label or self._label(outcome.conditions, head))
        if not self.target_conditions:
            message = "A rule names no class. End it with '=> column = value', or give that as the target."
            raise InputError(message, "target")
        return Outcome(self.target_conditions, self._label(self.target_conditions, self.target))

    def _label(self, conditions: tuple[Condition, ...], written: str) -> str:
        if self.terms.find(written.strip("{}")):  # A yes/no column, or an item.
            return written.strip("{}")
        first = conditions[0]
        is_one_word = len(conditions) == 1 and len(first.words) == 1 and not first.negated and "=" not in written
        return first.words[0] if is_one_word else re.sub(r"\s*(?<![<>!=])=+\s*", " = ", written)

    def _note_own_class(self, conditions: tuple[Condition, ...]) -> None:
        if self.target_conditions and conditions != self.target_conditions:
            self.notes.append(
                f"A rule that names its own class keeps it; the target {quoted(self.target)} does not apply."
            )

    def _named_class(self, word: str) -> Outcome:
        """Find the class that a bare word such as "yes" or "1" stands for."""
        column = self.column
        if self._holds_labels(column) and not any(condition.is_range for condition in self.target_conditions):
            conditions = (self.terms.equal(column, [word]),)
            self._note_own_class(conditions)
            return Outcome(conditions, word)
        is_yes_or_no = all(label.lower() in TRUE | FALSE for label in self.labels)
        if len(self.target_conditions) == 1 and is_yes_or_no and not self.evidence.order:
            return Outcome((self._target_or_not(word),), self._target_label(word))
        if decoded := self._decode(column):
            in_order = self.terms.values[column].in_order()
            classes = {value: Outcome((self.terms.equal(column, [value]),), value) for value in in_order}
            self._guess = Numbering({code: classes[value] for code, value in decoded.items()}, [*classes.values()])
            return self._guess.meanings[word]
        values = self.terms.values[column]
        if self.evidence.order and CODE.fullmatch(word):
            raise InputError(
                f"The class order {listed(self.evidence.order)} does not fit: the rules' classes are "
                f"{listed(self.labels)}, and the column {quoted(column)} has {listed(values.present)}.",
                "class_order",
            )
        if not values.find(word):
            raise InputError(
                f"the column {quoted(column)} has no value {quoted(word)}; it has {listed(values.present)}"
            )
        return Outcome((self.terms.equal(column, [word]),), word)

    def _target_or_not(self, word: str) -> Condition:
        """Take a class such as True or 0 to say whether the target holds, unless the file's class sizes refute it."""
        target = self.target_conditions[0]
        condition = target if word.lower() in TRUE else target.negation()
        data, size = self.terms.data, self.evidence.sizes.get(word)
        if size is not None and size != count_examples(data, condition.holds(data[target.column])):
            raise self._not_the_target("their sizes in the file are not those in the data")
        no, yes = Outcome((target.negation(),), "no"), Outcome((target,), "yes")
        self._guess_on_target = Numbering({one: yes if one.lower() in TRUE else no for one in self.labels}, [no, yes])
        self.notes.append(
            f"The rules' classes {listed(self.labels)} are taken to say whether {quoted(self.target)} holds."
        )
        return condition

    def _target_label(self, word: str) -> str:
        """Name a class such as 1 or 0 in the data's terms, so that the rules can be counted again without a target."""
        (target,) = self.target_conditions
        if word.lower() in TRUE:
            return self._label(self.target_conditions, self.target)
        others = [value for value in self.terms.values[target.column].present if value not in target.words]
        if len(target.words) == len(others) == 1 and not target.negated:
            return f"{target.column} = {others[0]}"
        name, *comparison = re.split(r"\s*([<>!=]=|[<>=])\s*", self.target)
        if len(comparison) != 2:
            return word
        return f"{name} {OPPOSITE[comparison[0]]} {comparison[1]}"

    def _not_the_target(self, reason: str) -> InputError:
        return InputError(
            f"The rules' classes {listed(self.labels)} cannot be taken to say whether {quoted(self.target)} holds: "
            f"{reason}. Give {quoted(self.target_column)} alone as the target, or export the class names.",
            "target",
        )

    def _holds_labels(self, column: str) -> bool:
        return all(self.terms.values[column].find(label) for label in self.labels)

    def _decode(self, column: str) -> dict[str, str]:
        """Map classes 0, 1, … to a column's values: in sorted order, unless the user or the class sizes say."""
        values, sizes = self.terms.values[column], self.evidence.sizes
        in_order = values.in_order()
        if len(in_order) > MOST_CLASSES or not all(CODE.fullmatch(label) for label in self.labels):
            return {}
        if self.evidence.order:
            in_order = [value for word in self.evidence.order if (value := values.find(str(word)))]
            if len(set(in_order)) != len(self.evidence.order):
                return {}
        if any(float(label) >= len(in_order) for label in self.labels):
            return {}
        decoded = {label: in_order[int(float(label))] for label in self.labels}
        if (
            self.evidence.order
            or not sizes
            or all(values.count(value) == sizes.get(label) for label, value in decoded.items())
        ):
            return decoded
        counts = [values.count(value) for value in in_order]
        if any(counts.count(int(sizes.get(label, -1))) != 1 for label in self.labels):
            return decoded  # The sizes may be those of a bootstrap sample.
        return {label: in_order[counts.index(int(sizes[label]))] for label in self.labels}

    @cached_property
    def column(self) -> str:
        """The column that holds the classes which the rules name without it."""
        named = self.target_column or self.terms.find(self.evidence.column or "")
        if named:
            return named
        features = self.evidence.features()
        others = [name for name in self.terms.data.names if name not in features]
        holding = [name for name in others if self._holds_labels(name)]
        encoded = [name for name in others if name not in holding and self._decode(name)]
        confirmed = [name for name in [*holding, *encoded] if self._has_sizes(name)]
        if len(confirmed) == 1:
            return self._guessed(confirmed[0], "only its classes have the sizes that the file gives")

        if holding and all(CODE.fullmatch(label) or label in ("True", "False") for label in self.labels):
            return self._coded_column(holding, encoded)
        if len(holding) != 1:
            which = f"each of {listed(holding)} does" if holding else "none does"
            raise InputError(
                f"Which column holds the classes {listed(self.labels)}? Name the target: {which}.", "target"
            )
        return self._guessed(holding[0], "no other holds the rules' classes")

    def _coded_column(self, holding: list[str], encoded: list[str]) -> str:
        """Choose a column for classes such as 0 and 1, which many columns hold and any few values may stand behind."""
        data = self.terms.data
        named_so = [name for name in holding if key(name) in CLASS_NAMES]
        if len(named_so) == 1:
            return self._guessed(named_so[0], "it is named so, and holds the rules' classes")
        possible = [
            name for name in [*holding, *encoded] if data[name].value_count <= max(FEW_VALUES, len(self.labels))
        ]
        if len(possible) == 1 and possible[0] in holding and not self.evidence.sizes:
            return self._guessed(possible[0], "no other could hold the rules' classes")
        raise InputError(
            f"The rules' classes {listed(self.labels)} may stand for the values of {listed(possible or holding)}, "
            "or of a column that the data lacks. Name the class column as the target.",
            "target",
        )

    def _has_sizes(self, column: str) -> bool:
        values, sizes = self.terms.values[column], self.evidence.sizes
        decoded = {} if self._holds_labels(column) else self._decode(column)
        counts = [values.count(decoded.get(label) or str(values.find(label))) for label in self.labels]
        return counts == [sizes.get(label) for label in self.labels]

    def _guessed(self, column: str, reason: str) -> str:
        self.notes.append(f"The class column is taken to be {quoted(column)}: {reason}.")
        return column


def _bare_label(head: str, label: str) -> str:
    """Give a class without the name of its column. A value such as "<=50K" stays whole."""
    if not head:
        return label
    return bare(re.sub(r"^(?:class: |[^<>=]+?\s*==?)", "", head).strip(" {}"))
