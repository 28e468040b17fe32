"""Parsing one condition. The data decides what the text means, so names may hold spaces, signs and brackets."""

import operator
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cpest.common.errors import InputError, listed, quoted
from cpest.conditions.condition import Condition
from cpest.conditions.ordering import End
from cpest.conditions.ranges import Ranges
from cpest.conditions.values import FALSE, MISSING_WORDS, TRUE, Vocabulary, bare, is_number, split_list
from cpest.tables.data import DataTable
from cpest.tables.dates import parse_date
from cpest.tables.numbers import parse_number
from cpest.tables.scales import bands_of

OPERATOR = re.compile(r"(?=(<=|>=|=<|==|!=|<>|%in%|[≤≥≠∈∉<>=:]| not in | in | is not | is ))", re.IGNORECASE)
SAME = {"≤": "<=", "=<": "<=", "≥": ">=", "%in%": "in", "∈": "in"} | dict.fromkeys(["≠", "∉", "<>", "is not"], "!=")
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
NEGATION = re.compile(r"(?:not\s+|not(?=\()|[!~¬]\s*)(.+)", re.IGNORECASE)
COMMA = re.compile("(,)")
GROUPED = re.compile(r"\D{0,4}[1-9]\d{0,2}(,\d{3})+(\.\d+)?\D{0,4}")
BETWEEN = re.compile(r"([^<>=≤]+)(<=|<|≤)(.+?)(<=|<|≤)([^<>=≤]+)")
# Other spellings of "x is missing" and "x in {…}", from pandas, R and SQL.
REWRITES = [
    (re.compile(r"(.+)\.(?:isnull|isna)\(\)"), r"\1 is missing"),
    (re.compile(r"(.+)\.(?:notnull|notna)\(\)"), r"\1 is not missing"),
    (re.compile(r"is\.na\((.+)\)"), r"\1 is missing"),
    (re.compile(r"(.+)\.isin\((.+)\)"), r"\1 in \2"),
]
ORDERED_FACTOR = (
    "'{range}' is a range of the ordered factor {column}, whose order is not in the data, and sorted order does not "
    "give the file's counts. Write its levels out, as in {{low, mid}}, or fit the model on an unordered factor."
)


class Guess(NamedTuple):
    """Something that had to be assumed, and that the file's own counts can confirm or refute."""

    note: str
    refusal: InputError
    is_plausible: bool = False  # Whether it may stand where there are no counts to confirm it.


class Terms(Ranges):
    """Parses conditions on the columns of a data table."""

    def __init__(
        self, data: DataTable, test: DataTable | None = None, float32: bool = False, typed: bool = True
    ) -> None:
        super().__init__(data, float32, typed)
        self._test_values = None if test is None else Vocabulary(test)
        self.absent: dict[str, dict[str, None]] = defaultdict(dict)  # For each column, values that it does not hold.
        self.guesses: dict[str, Guess] = {}

    def find(self, name: str) -> str | None:
        """Find the column that a rule means by a name."""
        name = bare(name)
        column = self.data.find(name)
        if column is None and "__" in name:  # scikit-learn's ColumnTransformer prefixes the name of its step.
            return self.data.find(name.partition("__")[2])
        source, _, value = name.rpartition("_")
        if column and column != name and self.data.find(source) == source and self.values[source].find(value):
            return None  # A1_1 is a one-hot column of A1, and not A11 in another spelling.
        return column

    def parse(self, text: str, allow_absent: bool = False) -> Condition:
        """Parse a condition. A value that the column does not hold is refused, or noted in `absent` if allowed."""
        text = text.strip()
        if column := self.find(text):
            return self._flag(column)
        if text.startswith("(") and text.endswith(")"):
            return self.parse(text[1:-1], allow_absent)
        if text.endswith(" or missing"):
            return self.parse(text.removesuffix(" or missing"), allow_absent)._replace(missing=True)
        for pattern, rewritten in REWRITES:
            if (call := pattern.fullmatch(text)) and not NEGATION.fullmatch(text):
                text = call.expand(rewritten)
        if (between := BETWEEN.fullmatch(text)) and (column := self.find(between[3])):
            return self._between(column, End(between[1], between[2] != "<"), End(between[5], between[4] != "<"))

        return self._parse_comparison(text, allow_absent)

    def _parse_comparison(self, text: str, allow_absent: bool) -> Condition:
        """Try each sign in the text as the operator, since names and values may hold signs too."""
        signs = OPERATOR.finditer(text)
        splits = [(text[: sign.start()].strip(), sign[1].strip().lower(), text[sign.end(1) :]) for sign in signs]
        negation = NEGATION.fullmatch(text)
        errors = []
        for name, sign, operand in splits:
            column = self.find(name)
            if column and (not negation or column == name):  # A column's own name may start with "not".
                try:
                    return self._compare(column, sign, operand, allow_absent)
                except InputError as error:
                    errors.append(error)
        if negation and not errors:
            return self.parse(negation[1], allow_absent).negation()
        for name, sign, operand in [*splits, (text, "=", "1")]:
            holds_for_one = truth_of_one(SAME.get(sign, sign), operand.strip())
            if holds_for_one is not None and (one_hot := self.one_hot(bare(name), allow_absent and not errors)):
                return one_hot if holds_for_one else one_hot.negation()
        if errors:
            raise errors[0]
        unknown = self.data.no_such_columns([splits[0][0] if splits else text])
        raise unknown if unknown.remedy else InputError(as_clause(unknown))

    def equal(self, column: str, words: Sequence[str], allow_absent: bool = False) -> Condition:
        """Make the condition that a column holds one of these values."""
        values = self.values[column]
        if values.column.doubt and not any(map(values.find, words)) and any(map(str.isdigit, "".join(words))):
            raise values.column.doubt
        texts, numbers, missing, unknown = [], [], False, []
        for word in words:
            value = values.find(word)
            is_new_word = self._is_in_test(column, word) and np.isnan([parse_number(word), parse_date(word)]).all()
            if bare(word) in values.column.reading.marks:
                missing = True
            elif values.column.holds_numbers and not is_new_word and (value or re.search(r"\d", word)):
                if values.column.is_date and self._spans_rows(column, word):
                    raise InputError(
                        f"{quoted(word)} is a span of time, so it cannot stand in a list; write it with = or 'to'"
                    )
                numbers.append(
                    values.number(value) if value and value in (word, bare(word)) else self._number(column, word)
                )
            elif value or self._is_in_test(column, word):
                texts.append(value or bare(word))
            elif bare(word).lower() in MISSING_WORDS or word == "missing":
                missing = True
            elif bands_of(order := values.column.reading.order) and is_number(bare(word)) and self.typed:
                texts.append(order[values.column.rank(bare(word))])
            else:
                unknown.append(bare(word))
        if unknown and (values.column.holds_numbers or not allow_absent):
            known = values.column.reading.words or sorted(values.present)
            held = "it holds numbers" if values.column.holds_numbers else f"it has {listed(known)}"
            raise InputError(f"the column {quoted(column)} has no value {listed(unknown)}; {held}")
        if unknown:
            self.absent[column].update(dict.fromkeys(unknown))
        return Condition(column, (*texts, *unknown), tuple(numbers), missing=missing, literal=self._is_literal(column))

    def one_hot(self, name: str, allow_absent: bool = False) -> Condition | None:
        """Recognise a one-hot column, such as sex_female, that was made from one of the data's."""
        cuts = [(self.find(name[: cut.start()]), name[cut.end() :]) for cut in re.finditer("[_=.]", name)]
        candidates = [(column, word) for column, word in reversed(cuts) if column and word]
        for column, word in candidates:
            if (
                self.values[column].find(word)
                or word.lower() in MISSING_WORDS
                or word in self.data[column].reading.marks
            ):
                return self.equal(column, [word])._replace(encoded=True)
        for column, word in candidates:
            if allow_absent and not self.data[column].holds_numbers:
                return self.equal(column, [word], allow_absent)._replace(encoded=True)
        return None

    def _is_in_test(self, column: str, word: str) -> bool:
        test = self._test_values
        return test is not None and test.data.find(column) is not None and test[column].find(word) is not None

    def _compare(self, column: str, sign: str, operand: str, allow_absent: bool) -> Condition:
        if sign == "=<" and self.values[column].find(f"<{operand}"):  # As in Weka's "savings=<100".
            sign, operand = "=", f"<{operand}"
        is_typed = self.typed or operand.startswith(" ")
        sign, operand = SAME.get(sign, sign), operand.strip()
        if sign in ORDERINGS:
            return self._threshold(column, sign, operand)
        is_negated = sign in ("!=", "not in")
        if operand.startswith("!{"):  # RuleKit's negated set.
            is_negated, operand = not is_negated, operand[1:]
        member = self._span(column, operand) if is_typed else None
        member = member or self._member(column, operand, sign not in ("=", "=="), allow_absent, sign.endswith("in"))
        return member.negation() if is_negated else member

    def _threshold(self, column: str, sign: str, operand: str) -> Condition:
        holds_for_one = None if self.data[column].numeric else truth_of_one(sign, operand)
        if holds_for_one is not None and self.values[column].is_flag and self.values[column].known:
            return self._flag(column) if holds_for_one else self._flag(column)._replace(negated=True)
        end = End(operand, "=" in sign)
        return self._between(column, None, end) if "<" in sign else self._between(column, end, None)

    def _member(self, column: str, operand: str, may_be_list: bool, allow_absent: bool, bare_list: bool) -> Condition:
        values = self.values[column]
        if not values.column.is_date and values.find(operand):
            return self.equal(column, [operand])
        text = operand.strip("'\\\"")
        if values.column.holds_numbers and (span := self._bin(column, text)):
            return span
        if ordered := self._factor_range(column, text):
            return ordered
        items = re.fullmatch(r"\{(.*)\}", text)
        if may_be_list:
            items = items or re.fullmatch(r"c?[\[(](.*)[\])]", text)
        if items or bare_list:
            return self.equal(column, self._items(column, items[1] if items else operand), allow_absent)
        return self.equal(column, [operand], allow_absent)

    def _items(self, column: str, text: str) -> list[str]:
        """Split a list at its commas, but for those within a value or a number, as in "1,000, 2,000"."""
        values = self.values[column]
        if not values.column.holds_numbers:
            return split_list(text, COMMA, values.find)
        if ";" in text or (values.column.reading.decimal == "," and ", " in text):
            return [item.strip() for item in re.split(";|, ", text)]
        is_grouped = ", " in text or re.search(r",0\d\d", text)
        return split_list(text, COMMA, lambda item: values.find(item) or (is_grouped and GROUPED.fullmatch(item)))

    def _factor_range(self, column: str, text: str) -> Condition | None:
        """Recognise C5.0's [low-high] of an ordered factor, and guess that its levels are in sorted order."""
        if not (text.startswith("[") and text.endswith("]")):
            return None
        values, inner = self.values[column], text[1:-1]
        for dash in re.finditer("-", inner):
            first, last = values.find(inner[: dash.start()]), values.find(inner[dash.end() :])
            if first and last:
                levels = values.in_order()
                ends = sorted([levels.index(first), levels.index(last)])
                self.guesses[column] = Guess(
                    f"The ordered factor {quoted(column)} is taken to be sorted, as the file's counts confirm.",
                    InputError(ORDERED_FACTOR.format(range=text, column=quoted(column))),
                )
                return self.equal(column, levels[ends[0] : ends[1] + 1])
        return None

    def _flag(self, column: str) -> Condition:
        values = self.values[column]
        if not values.is_flag:
            held = listed(values.present)
            raise InputError(f"{quoted(column)} needs a value, since it is no yes/no column; it has {held}")
        return Condition(column, tuple(sorted(value for value in values.known if value.lower() in TRUE)))


def truth_of_one(sign: str, operand: str) -> bool | None:
    """Say whether a comparison holds for 1 and not for 0 (True), or the reverse (False). None if it is neither."""
    if sign in ORDERINGS:
        if not is_number(operand):
            return None
        for_zero, for_one = ORDERINGS[sign](0, float(operand)), ORDERINGS[sign](1, float(operand))
        return None if for_zero == for_one else bool(for_one)
    word = bare(operand).lower()
    if word not in TRUE and word not in FALSE:
        return None
    return (word in TRUE) != (sign == "!=")


def as_clause(error: InputError) -> str:
    """Word a refusal so that it can stand within another sentence."""
    sentence = str(error).rstrip(".")
    return sentence[:1].lower() + sentence[1:]
