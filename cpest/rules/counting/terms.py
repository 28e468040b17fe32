"""Parsing one condition. The data decides what the text means, so names may hold spaces, signs and brackets."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cpest.common.errors import InputError, listed, quoted
from cpest.rules.counting.conditions import Condition
from cpest.tables.examples import Examples

NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|[+-]?[iI]nf"
OPERATOR = re.compile(r"(?=(<=|>=|=<|==|!=|<>|[≤≥≠∈<>=:]| not in | in | is not | is ))", re.IGNORECASE)
SAME = {"≤": "<=", "=<": "<=", "≥": ">=", "≠": "!=", "<>": "!=", "not in": "!=", "is not": "!="}
INTERVAL = re.compile(rf"([\[\](<])\s*({NUMBER})\s*(?:[,:;]|-|\.\.)\s*({NUMBER})\s*([\[\])>])")
BETWEEN = re.compile(rf"({NUMBER})\s*(<=|<|≤)\s*(.+?)\s*(<=|<|≤)\s*({NUMBER})")
TRUE, FALSE = {"true", "t", "yes", "y", "1", "1.0"}, {"false", "f", "no", "n", "0", "0.0"}


def bare(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"`" else text


class Terms:
    """Parses conditions on the columns of the first table, with the values that any of the tables holds."""

    def __init__(self, tables: Sequence[Examples]) -> None:
        self.tables, self.data = tables, tables[0]
        self._values: dict[str, dict[str, bool]] = {}

    def values(self, column: str) -> dict[str, bool]:
        """Each value that occurs, and whether it stands for a missing one."""
        if column not in self._values:
            columns = [table[column] for table in self.tables]
            self._values[column] = {
                v: gone for each in columns for v, gone in zip(each.values, each.missing, strict=True)
            }
        return self._values[column]

    def matching(self, column: str, word: str) -> tuple[str, ...]:
        known = self.values(column)
        if word in known or bare(word) in known:
            return (word if word in known else bare(word),)
        alike = [value for value in known if bare(value).casefold().split() == bare(word).casefold().split()]
        return tuple(alike) if len(alike) == 1 else ()

    def parse(self, text: str) -> Condition:
        text = text.strip()
        if column := self.data.find(bare(text)):
            return self._flag(column)
        if text.startswith("(") and text.endswith(")"):
            return self.parse(text[1:-1])
        if negation := re.fullmatch(r"(?:not\s+|not(?=\()|[!~¬]\s*)(.+)", text, re.IGNORECASE):
            inner = self.parse(negation[1])
            return replace(inner, negated=not inner.negated)
        if (between := BETWEEN.fullmatch(text)) and (column := self.data.find(bare(between[3]))):
            ends = "(["[between[2] != "<"] + ")]"[between[4] != "<"]
            return self._range(column, float(between[1]), float(between[5]), ends)
        splits = [(text[: m.start()], m[1].strip().lower(), text[m.end(1) :].strip()) for m in OPERATOR.finditer(text)]
        for name, operator, operand in splits:
            if column := self.data.find(bare(name)):
                return self._compare(column, SAME.get(operator, operator), operand)
        for name, operator, operand in [*splits, (text, ">", "0.5")]:
            if (dummy := self._dummy(bare(name))) and operator in ("<=", ">") and re.fullmatch(r"0\.50*", operand):
                return replace(dummy, negated=operator == "<=")
        name = splits[0][0].strip() if splits else text
        raise InputError(f"the data has no column {quoted(name)}; it has {listed(self.data.names)}")

    def equal(self, column: str, words: Sequence[str]) -> Condition:
        numeric = self.data[column].numeric
        numbers = [word for word in words if numeric and re.fullmatch(NUMBER, bare(word))]
        found = {word: self.matching(column, word) for word in words if word not in numbers}
        if unknown := [word for word, values in found.items() if not values]:
            known = "it holds numbers" if numeric else f"it has {listed(sorted(self.values(column)))}"
            raise InputError(f"the column {quoted(column)} has no value {listed(unknown)}; {known}")
        values = sum(found.values(), ())
        missing = any(self.values(column)[value] for value in values)
        return Condition(column, values, tuple(float(bare(word)) for word in numbers), missing=missing)

    def _compare(self, column: str, operator: str, operand: str) -> Condition:
        if operator in ("<", "<=", ">", ">="):
            if not re.fullmatch(NUMBER, operand):
                raise InputError(f"{quoted(operand)} is not a number, so {quoted(column)} cannot be {operator} it")
            low, high = (-np.inf, float(operand)) if "<" in operator else (float(operand), np.inf)
            return self._range(column, low, high, "[]" if "=" in operator else "()")
        return replace(self._member(column, operator, operand), negated=operator == "!=")

    def _member(self, column: str, operator: str, operand: str) -> Condition:
        if self.matching(column, operand):
            return self.equal(column, [operand])
        text = operand.strip("'\\\"")
        if self.data[column].numeric:
            if span := INTERVAL.fullmatch(text):
                return self._range(
                    column, float(span[2]), float(span[3]), "(["[span[1] in "[<"] + ")]"[span[4] in "]>"]
                )
            if span := re.fullmatch(rf"({NUMBER}) ?- ?({NUMBER})", text):  # wittgenstein's bins are closed above.
                return self._range(column, float(span[1]), float(span[2]), "(]")
            if span := re.fullmatch(rf"([<>])({NUMBER})", text):
                return self._compare(column, "<=" if span[1] == "<" else ">", span[2])
        if re.fullmatch(r"\{.*\}", text) or (operator in ("in", "!=") and re.fullmatch(r"[\[(].*[\])]", text)):
            whole = self.matching(column, text[1:-1])
            return self.equal(column, whole or [word.strip() for word in text[1:-1].split(",")])
        return self.equal(column, [operand])

    def _range(self, column: str, low: float, high: float, ends: str) -> Condition:
        for attribute in (table[column] for table in self.tables):
            if (words := attribute.values[np.isnan(attribute.numbers) & ~attribute.missing]).size:
                raise InputError(f"the column {quoted(column)} is compared with a number, but holds {listed(words, 3)}")
        return Condition(column, low=low, high=high, ends=ends)

    def _flag(self, column: str) -> Condition:
        present = [value for value, missing in self.values(column).items() if not missing]
        if not {value.lower() for value in present} <= TRUE | FALSE:
            raise InputError(f"{quoted(column)} needs a value, since it is no yes/no column; it has {listed(present)}")
        return Condition(column, tuple(value for value in present if value.lower() in TRUE))

    def _dummy(self, name: str) -> Condition | None:
        """A one-hot column, such as sex_female, that was made from one of the data's."""
        for cut in re.finditer("[_=.]", name):
            if (column := self.data.find(name[: cut.start()])) and (words := self.matching(column, name[cut.end() :])):
                return Condition(column, words)
        return None
