"""Columns of words: their spelling, their marks for a missing value, their order, and ticked boxes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Floats
from cpest.common.errors import InputError, listed, quoted
from cpest.common.notes import Note
from cpest.tables.answers import NO, YES, are_yes_and_no, non_answers, truth_of
from cpest.tables.attribute import Attribute, options_in, spelling_key
from cpest.tables.export import LARGEST_EXACT_INTEGER
from cpest.tables.header import ERROR_CELLS, LIKELY_MISSING, MISSING_MARKS, MISSING_NUMBER_MARKS
from cpest.tables.locator import MOST_NAMED, Locator
from cpest.tables.numbers import parse_number
from cpest.tables.scales import LEAST_LEVELS, MOST_LEVELS, order_of
from cpest.tables.schema import ColumnSchema

MOST_RESPELT = 20_000  # More distinct words than this are taken as they are.
MOST_OPTIONS = 40
SEPARATORS = ";|,"
GENOTYPE = re.compile(r"(?:([a-z])\1+)+", re.IGNORECASE)  # AaBb, or a rating such as Aaa.
INITIALS = set("ynmftdx")  # Of yes and no, male and female, true and false, and other.
SHORT_CODE = re.compile("(?!YES|NO$|TRUE)[A-Z]{2,5}")


def read_words(locator: Locator, numbers: Floats, as_written: bool = False, order: Sequence[str] = ()) -> Attribute:
    """A column of words, with the `numbers` that any of them are. `as_written` leaves every word a value of its own."""
    text = locator.cells
    is_error = text.isin(ERROR_CELLS).to_numpy()
    missing = text.isin(MISSING_MARKS).to_numpy() | is_error
    problems = locator.describe(is_error, "is a spreadsheet's error, so it is taken as missing")
    is_mark = _marks(locator, numbers, missing, as_written, problems) & ~text.isin(order).to_numpy()
    missing = missing | is_mark
    spelling = _respelt(text, missing, order)
    if not as_written and not order:
        spelling = _one_spelling(locator, missing, ~np.isnan(numbers), problems)
    schema = ColumnSchema("words", missing=tuple(sorted(text[is_mark])))
    column = _attribute(locator, spelling, numbers, missing, schema, problems)
    if as_written or (column.value_count > MOST_LEVELS and not order):
        return column
    present = column.values[~column.missing].tolist()
    if order and (others := [word for word in present if word not in order]):
        raise InputError(f"The order given for {quoted(column.name)} lacks {listed(sorted(others))}.", "kinds")
    levels = tuple(order) or order_of(present)
    column = replace(column, reading=replace(schema, order=levels, non_answers=() if order else non_answers(present)))
    return _ranked(column) if order or len(levels) == len(present) >= LEAST_LEVELS else column


def read_words_like(locator: Locator, numbers: Floats, like: ColumnSchema) -> Attribute:
    """A column of new rows, in the words of the table that it is like. A word that is new stays as it is."""
    text = locator.cells
    is_known = text.isin(like.words).to_numpy()
    missing = text.isin([*MISSING_MARKS, *ERROR_CELLS, *like.missing]).to_numpy()
    missing = ~is_known & (missing | text.str.lower().isin(LIKELY_MISSING).to_numpy())
    if like.kind == "ticked":
        return _ticked(locator, missing, like)
    spelling = _respelt(text, missing | is_known, like.words)
    problems = []
    if like.kind == "ordered":
        off_scale = ~missing & ~spelling.isin(like.order).to_numpy()
        problems = locator.describe(off_scale, f"is none of {listed(like.order)}, so it is taken as missing")
        missing = missing | off_scale
    column = _attribute(locator, spelling, numbers, missing, like, problems)
    return _ranked(column) if like.kind == "ordered" else column


def _attribute(
    locator: Locator, spelling: pd.Series, numbers: Floats, missing: Bools, schema: ColumnSchema, problems: list[Note]
) -> Attribute:
    """The column in which each distinct cell has this spelling."""
    codes, numbers = locator.codes, np.where(missing, np.nan, numbers)
    if spelling is not locator.cells:
        merged, words = pd.factorize(spelling)
        firsts = np.unique(merged, return_index=True)[1]
        codes, spelling = merged.astype(np.int32)[codes], pd.Series(words, dtype="str")
        numbers, missing = pd.Series(numbers).groupby(merged).max().to_numpy(), missing[firsts]
    return Attribute(locator.name, codes, spelling, numbers, missing, schema, tuple(problems))


def _ranked(column: Attribute) -> Attribute:
    """An ordered column, whose numbers are its words' places in the order."""
    ranks = pd.Index(column.reading.order).get_indexer(pd.Index(column.values)).astype(float)
    reading = replace(column.reading, kind="ordered", words=column.reading.order)
    return replace(column, numbers=np.where(column.missing, np.nan, ranks), reading=reading)


def _marks(locator: Locator, numbers: Floats, missing: Bools, as_written: bool, problems: list[Note]) -> Bools:
    """Mark NA and its like. Among numbered codes they are missing, and among words unless they could be a word."""
    text = locator.cells
    lower = text.str.lower()
    is_blank = lower.isin(MISSING_NUMBER_MARKS).to_numpy() & ~missing
    if not np.isnan(numbers[~is_blank & ~missing]).any() and not (is_blank | missing).all():
        return np.asarray(is_blank)
    is_mark = (lower.isin(LIKELY_MISSING) & ~text.isin(["Na", "Nan"])).to_numpy() & ~missing
    is_mark |= (text == ".").to_numpy()
    if len(text) <= MOST_LEVELS and are_yes_and_no(text[~is_blank & ~is_mark & ~missing]):
        is_mark |= is_blank  # A dash or None is no third answer.
    if as_written or not is_mark.any():
        return np.zeros(len(text), bool)
    others = text[~is_mark & ~missing].head(MOST_LEVELS)
    if sum(map(bool, map(SHORT_CODE.fullmatch, others))) > len(others) / 2:  # Namibia, or North America.
        is_code = (text == "NA").to_numpy()
        for note in locator.describe(is_code, "is counted as a value, like the codes beside it"):
            problems.append(Note(note, note.kind, ("missing", "NA"), warns=True))
        is_mark = is_mark & ~is_code
    problems += locator.describe(is_mark, "is taken as missing", undo="words")
    return np.asarray(is_mark)


def _one_spelling(locator: Locator, missing: Bools, is_number: Bools, problems: list[Note]) -> pd.Series:
    """Give the words that differ only in case, spacing or a full stop their commonest spelling, unless case matters.

    In a column of yes and no, so do Y, true and 1.
    """
    text = locator.cells
    if len(text) > MOST_RESPELT:
        return text
    alike: dict[str | bool, list[int]] = {}
    words, is_flag = text.tolist(), _is_flag(text[~missing].tolist())
    skipped = missing if is_flag else missing | is_number
    for code in np.flatnonzero(~skipped).tolist():
        truth = truth_of(words[code]) if is_flag else None
        alike.setdefault(spelling_key(words[code]).removesuffix(".") if truth is None else truth, []).append(code)
    clashes = [
        sorted(codes, key=lambda code: (is_number[code], -locator.counts[code], words[code]))
        for codes in alike.values()
    ]
    clashes = [codes for codes in clashes if len(codes) > 1]
    if (
        (len(alike) == 1 and not skipped.any())
        or not clashes
        or (not is_flag and any(_case_matters([words[code] for code in codes]) for codes in clashes))
    ):
        return text
    changes = {words[code]: words[usual] for usual, *others in clashes for code in others}
    named = [f"{quoted(word)} is read as {quoted(changes[word])}" for word in sorted(changes)[:MOST_NAMED]]
    if len(changes) > MOST_NAMED:
        named.append(f"and so on for {len(changes) - MOST_NAMED:,} more")
    problems.append(locator.warning(f"{', '.join(named)}: only the way of writing differs.", undo="words"))
    return pd.Series([changes.get(word, word) for word in words], dtype="str")


def _is_flag(words: Sequence[str]) -> bool:
    """Whether a column's words are yes and no, and any that give no answer."""
    return len(words) <= MOST_LEVELS and are_yes_and_no({*words} - {*non_answers(words)})


def _case_matters(spellings: Sequence[str]) -> bool:
    """Whether words that differ only in letter case are meant to: genotypes, single letters, mW and MW."""
    letters = "".join(spellings[0].split())
    if len({"".join(word.split()).removesuffix(".") for word in spellings}) == 1:
        return False
    if len(letters) == 1:
        return letters.lower() not in INITIALS
    odd = [word for word in spellings if word not in (word.lower(), word.upper(), word.title(), word.capitalize())]
    return bool(GENOTYPE.fullmatch(letters)) or (bool(odd) and len(letters) == 2)


def _respelt(text: pd.Series, skipped: Bools, known: Sequence[str]) -> pd.Series:
    """Spell each cell as the one known word that differs from it only in case or spacing, or that says the same."""
    if not known or skipped.all():
        return text
    by_key: dict[str | float, set[str]] = {}
    for word in known:
        by_key.setdefault(_key(word), set()).add(word)
    if _is_flag(known):
        for word in YES | NO:
            by_key.setdefault(_key(word), {other for other in known if truth_of(other) == truth_of(word)})
    words = text.tolist()
    for code in np.flatnonzero(~skipped).tolist():
        alike = by_key.get(_key(words[code]), set())
        if len(alike) == 1:
            (words[code],) = alike
    return pd.Series(words, dtype="str")


def _key(word: str) -> str | float:
    """What stays of a word when a tool has been at it: 007 and 7.0 are 7, and quotes and a full stop go."""
    if re.fullmatch(r"\d+(\.\d*)?", word) and (number := parse_number(word)) < LARGEST_EXACT_INTEGER:
        return number
    return spelling_key(word.strip("'\"")).removesuffix(".")


def ticked_separator(text: pd.Series) -> str:
    """What parts the options, if a column's distinct cells are lists of ticked boxes; or else ""."""
    if len(text) > MOST_RESPELT or not text.head(1000).str.contains(f"[{SEPARATORS}]").any():
        return ""
    cells = [cell for cell in text.tolist() if cell.lower() not in MISSING_NUMBER_MARKS]
    return next((separator for separator in SEPARATORS if _are_ticked(cells, separator)), "")


def _are_ticked(cells: Sequence[str], separator: str) -> bool:
    """Whether cells of several lengths are made of a few options, each of which stands alone or joins others."""
    lists = [options_in(cell, separator) for cell in cells]
    uses = Counter(option for options in lists for option in options)
    several = [options for options in lists if len(options) > 1]
    shared = [option for option, count in uses.items() if count > 1]
    if not several or len(shared) > MOST_OPTIONS or any(len({*row}) < len(row) for row in several):
        return False
    are_numbers = all(re.fullmatch(r"\W*[\d.]+\W*", option) for option in uses)
    if not are_numbers and len(uses) <= MOST_OPTIONS and all([option] in lists for option in uses):
        return True
    if len(several) < 3 or len(set(map(len, lists))) == 1 or not len(uses) < min(len(lists), 2 * len(shared)):
        return False
    if not are_numbers:
        return True
    if not all(re.fullmatch(r"[1-9]\d?", option) for option in uses):
        return False
    if separator != "," or max(map(len, several)) > 2 or any(", " in cell for cell in cells):
        return True
    ascend = all(int(first) < int(second) for first, second in several)  # As decimal commas would not all do.
    return ascend and len({second for _, second in several}) >= 3 and len(several) >= 5


def read_ticked(locator: Locator, separator: str) -> Attribute:
    """A column whose cells list the boxes that were ticked."""
    lower = locator.cells.str.lower()
    missing = (lower.isin([*MISSING_MARKS, *LIKELY_MISSING]) | locator.cells.isin(ERROR_CELLS)).to_numpy()
    spellings: Counter[str] = Counter()
    for cell, count in zip(locator.cells[~missing], locator.counts[~missing], strict=True):
        spellings.update(dict.fromkeys(options_in(cell, separator), int(count)))
    commonest = {spelling_key(word): word for word in sorted(spellings, key=lambda word: (spellings[word], word))}
    schema = ColumnSchema("ticked", tuple(sorted(commonest.values())), separator=separator)
    note = Note(f"Its cells are ticked boxes, and count for each of {listed(schema.words)}.")
    return replace(_ticked(locator, missing, schema), problems=(note,))


def _ticked(locator: Locator, missing: Bools, schema: ColumnSchema) -> Attribute:
    """Write each cell with its options in one spelling and one order."""
    known = {spelling_key(option): option for option in schema.words}
    lists = (options_in(cell, schema.separator) for cell in locator.cells)
    cells = [schema.separator.join(sorted(known.get(spelling_key(word), word) for word in row)) for row in lists]
    return _attribute(locator, pd.Series(cells, dtype="str"), np.full(len(cells), np.nan), missing, schema, [])
