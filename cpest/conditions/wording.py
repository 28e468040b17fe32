"""Writing a condition so that it reads back as itself."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from cpest.common.errors import InputError
from cpest.conditions.condition import Condition
from cpest.conditions.parser import Parser


class Candidate(NamedTuple):
    text: str
    condition: Condition


def readable(parser: Parser, name: str, sign: str, values: Sequence[str] = ()) -> Candidate | None:
    """A condition such as `age > 30` or `role in {a, b}`, in the plainest text that the counting reads back.

    Names and words may hold "and" or signs, and are then quoted. It is None if that does not help.
    """
    for name_quote, quote in (("", ""), ("", '"'), ("`", ""), ("`", '"')):
        operand = ", ".join(f"{quote}{value}{quote}" for value in values)
        text = f"{name_quote}{name}{name_quote} {sign} {operand if len(values) < 2 else '{' + operand + '}'}".rstrip()
        with suppress(InputError):
            conditions = parser.conjunction(parser.split(f"{text} => class")[0])
            if conditions == (parser.terms.parse(text),) and conditions[0].column == name:
                return Candidate(text, conditions[0])
    return None
