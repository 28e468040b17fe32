"""Rules as a person would write them: each column named once, and one-hot conditions turned back into values."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

import numpy as np

from cpest.common.errors import InputError, plain
from cpest.conditions.condition import Condition, meets
from cpest.conditions.parser import SPACED_ARROW, Parser, Piece
from cpest.conditions.terms import NEGATION, Terms
from cpest.conditions.values import AND, NUMBER
from cpest.rules.readers.trees import membership
from cpest.tables.attribute import Attribute
from cpest.tables.data import DataSource, DataTable, read_data_table
from cpest.tables.numbers import AMBIGUOUS

RULE = re.compile(rf"(\s*if\s+|)(.*?)((?:{SPACED_ARROW.pattern}).*|)", re.IGNORECASE | re.DOTALL)
THRESHOLD = re.compile(rf"(\( ?)?([^(].*?) ?(<=|>=|<|>) *({NUMBER})( or missing)?(?(1) ?\))")
COMPARISON = re.compile(r"[=≠≤≥:{]| [<>] | (?:in|is|or)\b")
SHOWN_DIGITS = 6


def readable_rules(texts: Iterable[str], data: DataSource | None = None) -> list[str]:
    """Reword rules, so that each covers what it covered. What is not certain stays as it is.

    Parameters
    ----------
    texts : iterable of str
    data : path, DataFrame or DataTable, optional
        The table that the rules are about. Only it can show that a column is one-hot, or that a threshold can be
        written with fewer digits.

    Examples
    --------
    >>> readable_rules(["age > 30.50 AND plan_yearly <= 0.50 AND age <= 45.00"])
    ['30.5 < age ≤ 45 and plan_yearly ≤ 0.5']
    """
    parser = None if data is None else Parser(Terms(read_data_table(data), typed=False), allow_absent=True)

    @cache
    def on_column(pieces: tuple[Piece, ...]) -> list[str]:
        assert parser is not None
        column = parser.terms.data[pieces[0].condition.column]
        if all(piece.condition.is_range for piece in pieces):
            return _merge_thresholds([piece.text for piece in pieces], column)
        return _merge_values(pieces, column, parser)

    def reword(body: str) -> str:
        if body.startswith("{"):
            return body
        with suppress(InputError):
            if parser and (pieces := parser.pieces(body)):
                columns = defaultdict(list)
                for piece in pieces:
                    columns[piece.condition.column].append(piece)
                return " and ".join(text for same in columns.values() for text in on_column(tuple(same)))
        parts = body.split(" AND ") if " AND " in body else AND.split(body)[::2]
        if " AND " not in body and not all(_threshold(part) for part in parts):
            return body  # An "and" may be part of a name or a value.
        is_certain = all(_threshold(part) or COMPARISON.search(part) for part in parts)
        return " and ".join(_merge_thresholds(parts)) if is_certain else body

    rules = (RULE.fullmatch(str(text)) for text in texts)
    return [rule[1] + reword(rule[2]) + rule[3] for rule in rules if rule]


def spelt_out(rules: list[list[Piece]], data: DataTable) -> list[list[Piece]]:
    """Reword the typed conditions that would mean something else in a saved table, such as 1.500 for 1500."""
    parser = Parser(Terms(data, typed=False), allow_absent=True)

    def reads_as(text: str, condition: Condition) -> bool:
        with suppress(InputError):
            column, conditions = data[condition.column], parser.conjunction(text)
            return np.array_equal(meets(data, conditions), condition.holds(column))
        return False

    @cache
    def reword(piece: Piece) -> Piece:
        with suppress(InputError):
            if not re.search(r"\d", piece.text) or parser.conjunction(piece.text) == (piece.condition,):
                return piece
        text = _stated(piece.condition, data[piece.condition.column])
        return Piece(text, piece.condition) if reads_as(text, piece.condition) else piece

    return [list(map(reword, rule)) for rule in rules]


def _stated(condition: Condition, column: Attribute) -> str:
    if not condition.is_range:
        return membership(column.name, [*condition.words, *map(plain, condition.numbers)], condition.negated)
    low, high = (
        _one_way(column.show(end), column) if math.isfinite(end) else "" for end in (condition.low, condition.high)
    )
    above, below = ("<=" if end in "[]" else "<" for end in condition.ends)
    if not high:
        text = f"{column.name} {above.replace('<', '>')} {low}"
    else:
        text = f"{column.name} {below} {high}"
    if low and high:
        text = f"{low} {above} {text}"
    return f"not ({text})" if condition.negated else text


def _threshold(text: str) -> re.Match[str] | None:
    threshold = THRESHOLD.fullmatch(text)
    if not threshold or COMPARISON.search(threshold[2]) or NEGATION.match(threshold[2]):
        return None
    is_range = re.match(rf"(?:{NUMBER}) ?<", threshold[2])
    return threshold if math.isfinite(float(threshold[4])) and not is_range else None


def _merge_thresholds(parts: list[str], column: Attribute | None = None) -> list[str]:
    """Keep the tightest bound on each side of each name, and every other part as it is."""
    by_name: dict[str | int, list[re.Match[str]]] = defaultdict(list)
    for place, part in enumerate(parts):
        threshold = _threshold(part)
        by_name[threshold[2] if threshold else place] += [threshold] if threshold else []

    texts = []
    for name, bounds in by_name.items():
        low, is_open = max(((float(b[4]), b[3] == ">") for b in bounds if ">" in b[3]), default=(-math.inf, True))
        high, is_closed = min(((float(b[4]), b[3] == "<=") for b in bounds if "<" in b[3]), default=(math.inf, False))
        if isinstance(name, int) or low >= high:
            texts += [parts[name]] if isinstance(name, int) else [bound[0] for bound in bounds]
            continue
        text = f"{name} {'≤' if is_closed else '<'} {_short(high, column)}"
        if math.isinf(high):
            text = f"{name} {'>' if is_open else '≥'} {_short(low, column)}"
        elif math.isfinite(low):
            text = f"{_short(low, column)} {'<' if is_open else '≤'} {text}"
        texts.append(f"({text} or missing)" if all(bound[5] for bound in bounds) else text)
    return texts


def _short(number: float, column: Attribute | None) -> str:
    """Write a threshold without the digits that single precision adds, if no value changes sides by that."""
    short = float(f"{number:.{SHOWN_DIGITS}g}")
    if column is None or (np.sign(column.numbers - short) * np.sign(column.numbers - number) < 1).any():
        return _one_way(repr(number).removesuffix(".0"), column)
    return _one_way(plain(short), column)


def _one_way(number: str, column: Attribute | None) -> str:
    """Write 1.885 as 1.8850 beside decimal commas, where it would be taken for thousands once it is typed."""
    is_doubtful = column is not None and column.reading.decimal == "," and re.fullmatch(AMBIGUOUS, number)
    return f"{number}0" if is_doubtful else number


def _merge_values(pieces: tuple[Piece, ...], column: Attribute, parser: Parser) -> list[str]:
    """State in one condition which values pass, if it reads back as the same."""
    texts, conditions = [piece.text for piece in pieces], [piece.condition for piece in pieces]
    is_plain = len(pieces) == 1 and not conditions[0].encoded and not THRESHOLD.fullmatch(texts[0])
    if is_plain or any(condition.is_range for condition in conditions):
        return texts
    passes = np.all([condition.accepts(column) for condition in conditions], axis=0)
    inside, outside = (sorted(column.values[side & ~column.missing]) for side in (passes, ~passes))
    is_negated = all(condition.negated for condition in conditions) and not len(inside) == len(outside) == 1
    text = membership(column.name, outside if is_negated else inside, is_negated).replace(" != ", " ≠ ", 1)
    if passes[column.missing].any():
        text = f"({text} or missing)"
    with suppress(InputError):
        condition, *others = parser.conjunction(text, strict=True)
        if "{}" not in text and not others and np.array_equal(condition.accepts(column), passes):
            return [text]
    return texts
