"""`ask`: how probable an outcome is, given conditions or one case's values, from a bare table."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, Ints, Progress, distinct, no_progress, part_of
from cpest.common.errors import quoted
from cpest.conditions.condition import Condition
from cpest.conditions.cuts import round_cuts
from cpest.model.averaging import BATCH_ROWS, Averager, Averages, Edited
from cpest.model.belief import Belief, noise_rates
from cpest.model.combining import Matches, combine, count_matches
from cpest.model.encoding import Column
from cpest.model.model import Model
from cpest.model.training import read_training
from cpest.questions.findings import UNKNOWN, Case, CaseReader, Finding
from cpest.tables.data import DataSource, DataTable, read_data_table

Question: TypeAlias = str | Mapping[str, Any]
Given: TypeAlias = Question | Sequence[Question] | DataSource

MOST_UNKNOWN = 30  # Only so many columns, those with the strongest effects, are tried as the next thing to learn.
MOST_OUTLOOKS = 6  # How many values of an unknown column are tried.
RANGE_ENDS = (0.1, 0.35, 0.65, 0.9)  # An unknown number is tried in the ranges between these quantiles.
NEW_ROWS_NOTE = "New rows: "  # Sets a note on how they were read apart from one on the table.


@dataclass(frozen=True, eq=False)
class Explanation:
    """One answer, with what it rests on and what could change it.

    Attributes
    ----------
    estimate, lower, upper, significance, r, n : float
        As `ask` gives them.
    a, b : float
        The posterior is Beta(a, b).
    without : DataFrame
        Each `finding`, and the `estimate` without it.
    unknown : DataFrame
        For each `column` that is not known, the `lowest` and `highest` answer that learning it could give, and the
        `expected_change`. The largest change comes first. Of a wide table, the 30 strongest columns are tried.
    notes : list of str
        On this question. Those on the table are in `Questions.notes`.
    """

    estimate: float
    lower: float
    upper: float
    significance: float
    r: float
    n: float
    a: float
    b: float
    without: pd.DataFrame
    unknown: pd.DataFrame
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Known:
    """A finding, laid over the table."""

    rows: Bools  # Those that pass.
    # Its column's place in the model, and how those rows are spread over its levels; None if the model cannot use it.
    in_model: tuple[int, Floats] | None


class Questions:
    """A table that is prepared once, and then answers questions quickly. It takes the arguments of `ask`.

    Attributes
    ----------
    data : DataTable
    target : str
    base_rate : float
        The share of the examples that have the outcome, as recorded.
    columns : list of str
        The columns that the model uses.
    notes : list of str
        How the table was read, and what was left out.

    Examples
    --------
    >>> from cpest.data import STAFF
    >>> why = Questions(STAFF, "left = yes").explain({"age": "< 30", "overtime": "yes"})
    >>> why.r, why.n, why.without["finding"].tolist()
    (38.0, 73.0, ['age < 30', 'overtime = yes'])
    """

    def __init__(
        self,
        data: DataSource,
        target: str,
        *,
        noise: float | tuple[float, float] | None = None,
        leave_out: Iterable[str] = (),
        seed: int = 0,
        progress: Progress = no_progress,
        **options: Any,
    ) -> None:
        self._noise, seed = noise_rates(noise), p.SEED.integer(seed)
        training = read_training(data, target, leave_out, seed, **options)
        self._model = Model(training, seed, progress)
        self._averager, self._reader = Averager(self._model), CaseReader(training)
        self._columns = training.encoding.columns
        self.data, self.target, self.base_rate = training.data, training.outcome.text, training.base_rate
        self.columns, self.notes = [column.name for column in self._columns], self._model.notes(*self._noise)
        strongest = np.argsort(-self._averager.strengths, kind="stable")[:MOST_UNKNOWN].tolist()
        self._outlooks = {self.columns[place]: self._outlooks_of(self._columns[place]) for place in strongest}
        progress(1)

    def ask(self, given: Given, *, t: float = p.T.default, progress: Progress = no_progress) -> pd.DataFrame:
        """Answer a question, a list of them, or each row of a table, as `cpest.ask` does."""
        t, notes = p.T.number(t), list(self.notes)
        if isinstance(given, np.ndarray) or (isinstance(given, pd.Series) and given.index.dtype.kind == "i"):
            given = list(given)
        if isinstance(given, Mapping | pd.Series) or (isinstance(given, str) and not _is_table(given)):
            given = [given]
        if isinstance(given, list | tuple):
            cases = [self._reader.read(question, notes) for question in given]
            averages, matches = self._evidence([list(self._lay_out(case, notes).values()) for case in cases])
        else:
            averages, matches = self._row_evidence(given, notes, progress)
        belief = combine(averages, matches).without_noise(*self._noise)
        index = given.index if isinstance(given, pd.DataFrame) and len(given) == len(matches.n) else None
        answers = pd.DataFrame({**belief.summary(t), "r": matches.r, "n": matches.n}, index)
        answers.attrs["notes"] = list(dict.fromkeys(notes))
        return answers

    def explain(self, given: Question, *, t: float = p.T.default) -> Explanation:
        """Answer one question, and say what each finding adds and what each unknown column could."""
        t, notes = p.T.number(t), list[str]()
        case = self._reader.read(given, notes)
        known = list(self._lay_out(case, notes).values())
        without = [known[:place] + known[place + 1 :] for place in range(len(known))]
        outlooks = [(name, outlook) for name, each in self._outlooks.items() if name not in case for outlook in each]
        averages, matches = self._evidence([known, *without, *([*known, outlook] for _, outlook in outlooks)])
        belief = combine(averages, matches).without_noise(*self._noise)
        first = Belief(belief.a[:1], belief.b[:1])

        further = slice(1 + len(known), None)
        # How likely each value is: as among the matching rows, and where those are few, as in the whole table.
        usual = np.array([outlook.rows @ self._model.training.outcome.weights for _, outlook in outlooks])
        sizes = matches.n[further] + 10 * usual / self._model.training.outcome.total
        return Explanation(
            **{name: float(values[0]) for name, values in first.summary(t).items()},
            r=float(matches.r[0]),
            n=float(matches.n[0]),
            a=float(first.a[0]),
            b=float(first.b[0]),
            without=pd.DataFrame(
                {"finding": [finding.text for finding in case.values()], "estimate": belief.mean[1 : further.start]}
            ),
            unknown=_reach([name for name, _ in outlooks], belief.mean[further], sizes, first.mean[0]),
            notes=list(dict.fromkeys(notes)),
        )

    def read_rows(self, source: DataSource) -> DataTable:
        """Read further rows as the table was read, but for its sheet and the roles of its columns."""
        return read_data_table(source, like=self.data.schema)

    def _lay_out(self, case: Case, notes: list[str]) -> dict[str, Known]:
        known = {}
        for name, finding in case.items():
            rows = self._reader.accepted(finding)[self.data[name].codes]
            if name in self.columns:
                place = self.columns.index(name)
                shares = self._reader.level_shares(self._columns[place], finding, notes)
                known[name] = Known(rows, None if shares is None else (place, shares))
            else:
                notes.append(f"The model does not use {quoted(name)}, so only the matching rows speak for it.")
                known[name] = Known(rows, None)
        return known

    def _outlooks_of(self, column: Column) -> list[Known]:
        """What one might learn of a column: one of its commonest words, or a range of its numbers."""
        attribute, name = column.attribute, column.name
        if attribute.numeric and attribute.value_count > MOST_OUTLOOKS:
            ends = [-np.inf, *round_cuts(attribute, RANGE_ENDS), np.inf]
            options = [Condition(name, low=low, high=high, ends="(]") for low, high in pairwise(ends)]
        else:
            commonest = [code for code in np.argsort(-column.sizes) if not attribute.missing[code]][:MOST_OUTLOOKS]
            options = [Condition(name, (attribute.values[code],)) for code in commonest]
        findings = [Finding("", (option,)) for option in options if column.sizes @ option.accepts(attribute) > 0]
        return [self._lay_out({name: finding}, [])[name] for finding in findings]

    def _evidence(self, cases: list[list[Known]]) -> tuple[Averages, Matches]:
        """What the model and the matching rows say of each case."""
        everyone = self._model.training.outcome.weights > 0
        matching = (np.flatnonzero(np.all([everyone, *(known.rows for known in case)], axis=0)) for case in cases)
        counts = np.reshape([count_matches(self._model, rows) for rows in matching], (-1, len(Matches._fields)))
        edited = (self._averager.meeting([known.in_model for known in case if known.in_model]) for case in cases)
        return self._averager.average(edited), Matches(*counts.T)

    def _row_evidence(self, source: DataSource, notes: list[str], progress: Progress) -> tuple[Averages, Matches]:
        """What the model and the matching rows say of each row of a table. Identical rows are answered once."""
        rows = self.read_rows(source)
        notes += [NEW_ROWS_NOTE + note for note in rows.notes_on(filter(rows.find, self.columns))]
        levels, codes = self._reader.read_rows(rows, notes)
        patterns = pd.Series(np.arange(rows.size)).groupby(
            _row_numbers(np.hstack([levels == UNKNOWN, codes == UNKNOWN]))
        )
        parts = list(patterns.indices.values())
        order = np.concatenate([np.empty(0, int), *parts])

        def edited() -> Iterator[Edited]:
            done = 0
            for part in parts:
                known = levels[part[0]] != UNKNOWN
                drawn = self._averager.draw(known)
                for chunk in np.array_split(part, 1 + len(part) * len(drawn) // (BATCH_ROWS // 5)):
                    filled = np.where(known, levels[chunk, None], self._averager.levels[drawn]).astype(np.uint8)
                    yield self._averager.edited(known, drawn, filled)
                    done += len(chunk)
                    progress(done / rows.size)

        back = np.argsort(order)
        averages = Averages(*(values[back] for values in self._averager.average(edited())))
        counts = np.zeros((rows.size, len(Matches._fields)))
        for part in parts:
            counts[part] = self._match_rows(codes[part])
        return averages, Matches(*counts.T)

    def _match_rows(self, codes: Ints) -> Floats:
        """Count the training rows that are the same as each of some rows, which all know the same columns."""
        known = np.flatnonzero(codes[0] != UNKNOWN).tolist()
        candidates = np.flatnonzero(self._model.training.outcome.weights)
        for place in sorted(known, key=lambda place: -len(self._columns[place].levels)):
            candidates = candidates[np.isin(self._columns[place].row_codes[candidates], codes[:, place])]
            if not len(candidates):
                return np.zeros((len(codes), len(Matches._fields)))
        theirs = np.reshape([self._columns[place].row_codes[candidates] for place in known], (-1, len(candidates))).T
        asked, held = np.split(_row_numbers(np.vstack([codes[:, known], theirs])), [len(codes)])
        counts = np.zeros((asked.max() + 1, len(Matches._fields)))
        for number, rows in pd.Series(candidates).groupby(held).indices.items():
            if number < len(counts):
                counts[number] = count_matches(self._model, candidates[rows])
        return counts[asked]


def _row_numbers(matrix: np.ndarray) -> Ints:
    """Number a matrix's distinct rows in the order in which they first occur."""
    return distinct(list(matrix.T), (len(matrix),))[1]


def _is_table(text: str) -> bool:
    return "\n" in text.strip() or os.path.isfile(text)  # noqa: PTH113


def _reach(columns: list[str], estimates: Floats, sizes: Floats, estimate: float) -> pd.DataFrame:
    """Sum up, for each unknown column, the answers that its values would give."""
    outlooks = pd.DataFrame({"column": columns, "answer": estimates, "size": sizes})
    outlooks["change"] = np.abs(estimates - estimate) * sizes
    by_column = outlooks.groupby("column", sort=False)
    reach = by_column["answer"].agg(lowest="min", highest="max")
    reach["expected_change"] = by_column["change"].sum() / by_column["size"].sum()
    return reach.sort_values("expected_change", ascending=False, kind="stable").reset_index()


def ask(
    data: DataSource,
    target: str,
    given: Given,
    *,
    noise: float | tuple[float, float] | None = None,
    leave_out: Iterable[str] = (),
    t: float = p.T.default,
    seed: int = 0,
    progress: Progress = no_progress,
    **options: Any,
) -> pd.DataFrame:
    """Estimate how probable an outcome is, given some conditions or some values, from a bare table.

    Rows that match only in part count too, so there is an answer even where no row matches. It describes similar
    rows, and is no effect of an action. To look for the conditions that give the highest answer, use `find_rules`,
    which allows for the search.

    Parameters
    ----------
    data
        A table with a row for each example: a path, an open file, bytes or a DataFrame.
    target
        The outcome, such as "left = yes" or "wage > 20".
    given
        A text of conditions, a {column: value}, a list of either, or a table of rows. A value may also be a
        list of values, or a comparison such as "> 30" or "30 to 40". A missing value is left unknown.
    noise
        η, or (φ, ψ): how often the recorded outcome is wrong.
    leave_out
        Columns not to use.
    t
        The tolerance of the significance.
    seed
        The same seed gives the same result.
    progress
        A function that is told, now and then, the share of the work that is done.
    **options
        How to read the table, such as `groups`, `counts`, `missing` and `encoding`.

    Returns
    -------
    DataFrame
        A row for each question, in order: `estimate`, `lower` and `upper` (95%), `significance`, and the matching
        rows' `r` and `n`. Its ``attrs["notes"]`` say what was left out or not understood.

    Examples
    --------
    >>> from cpest.data import STAFF
    >>> answers = ask(STAFF, "left = yes", ["overtime = yes and age < 30", {"overtime": "no", "age": 45}])
    >>> answers[["estimate", "r", "n"]].round(1)
       estimate     r     n
    0       0.5  38.0  73.0
    1       0.1   1.0  22.0
    """
    t = p.T.number(t)
    learning, answering = part_of(progress, 0, 0.5), part_of(progress, 0.5, 1)
    questions = Questions(data, target, noise=noise, leave_out=leave_out, seed=seed, progress=learning, **options)
    answers = questions.ask(given, t=t, progress=answering)
    progress(1)
    return answers
