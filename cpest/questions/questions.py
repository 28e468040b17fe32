"""`Questions`, the fitted object of a table, and `ask`: how probable an outcome is, given conditions or values."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Progress, no_progress, part_of
from cpest.common.errors import InputError, listed, quoted
from cpest.common.notes import Note, warn
from cpest.estimation.beta import summary
from cpest.estimation.difference import Difference
from cpest.estimation.posterior import Posterior
from cpest.model.cases import Cases
from cpest.model.columns import without_giveaways
from cpest.model.model import fit_model
from cpest.model.posterior import Evidence, noise_rates, posterior
from cpest.questions.comparing.gaps import gap_between
from cpest.questions.comparing.league import league_table
from cpest.questions.explanation import Explanation, explain
from cpest.questions.findings import CaseReader, conjunction_of
from cpest.rules.assessment.assess import assess_rules
from cpest.rules.readers.recognition import RuleSource
from cpest.rules.search.find import find_groups
from cpest.tables.data import DataSource, DataTable, read_data_table

Question: TypeAlias = str | Mapping[str, Any]
Given: TypeAlias = Question | Sequence[Question] | DataSource

NEW_ROWS_NOTE = "New rows: "  # Sets a note on how they were read apart from one on the table.


class Questions:
    """The model of a table, fitted once. It answers questions, compares, and finds and assesses rules.

    It takes the arguments of `ask`. It can be pickled, and then holds the whole table.

    Attributes
    ----------
    data : DataTable
    target : str
    base_rate : float
        The share of the examples that have the outcome, as recorded.
    columns : list of str
        The columns that the model uses. A question may name any other too.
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
        keep: Iterable[str] = (),
        seed: int = 0,
        progress: Progress = no_progress,
        **options: Any,
    ) -> None:
        self.noise = noise_rates(noise)
        self.model = fit_model(data, target, leave_out=leave_out, keep=keep, seed=seed, progress=progress, **options)
        training = self.model.training
        self.data, self.target, self.base_rate = training.data, training.outcome.text, training.base_rate
        self.columns = list(dict.fromkeys(map(self.data.source_of, training.usable.names)))
        self.notes = self.model.notes(*self.noise)
        self._warned: set[str] = set()
        progress(1)

    def ask(self, given: Given, *, t: float = p.T.default, progress: Progress = no_progress) -> pd.DataFrame:
        """Answer a question, a list of them, or each row of a table, as `cpest.ask` does."""
        t, (evidence, notes) = p.T.number(t), self._evidence(given, progress)
        index = given.index if isinstance(given, pd.DataFrame) and len(given) == len(evidence.n) else None
        answers = pd.DataFrame(
            {**summary(posterior(evidence, *self.noise), t), "r": evidence.r, "n": evidence.n}, index
        )
        answers.attrs["notes"] = notes
        return answers

    def posterior(self, given: Given) -> Posterior:
        """The answers of `ask` as beta distributions, with the arrays `a`, `b` and `mean`."""
        return posterior(self._evidence(given, no_progress)[0], *self.noise)

    def explain(self, given: Question, *, t: float = p.T.default) -> Explanation:
        """Answer one question, and say what each finding adds and what each unknown column could."""
        notes: list[str] = []
        case = CaseReader(self.model.training).read(given, notes)
        explanation = explain(self.model, case, *self.noise, p.T.number(t), notes)
        self._warn([*self._notes_naming(case), *notes])
        return explanation

    def compare(
        self,
        by: str,
        *,
        baseline: object = None,
        adjust: bool | Iterable[str] = False,
        within: str | None = None,
        progress: Progress = no_progress,
    ) -> pd.DataFrame:
        """Compare the values of a column, as `cpest.compare` does."""
        table = league_table(self.model, self.noise, by, baseline, adjust, within, progress)
        self._warn(table.attrs["notes"])
        return table

    def difference(self, first: Question, second: Question) -> Difference:
        """The first answer less the second. Unlike `cpest.difference`, it allows for the rows and model they share."""
        reader, notes = CaseReader(self.model.training), list[str]()
        one, other = (conjunction_of(reader.read(given, notes).values()) for given in (first, second))
        return gap_between(self.model, one, other, self.noise)

    def find_rules(
        self,
        most: int = 5,
        max_length: int = 3,
        *,
        least: bool = False,
        t: float = p.T.default,
        progress: Progress = no_progress,
    ) -> pd.DataFrame:
        """Find the groups in which the outcome is most probable, as `cpest.find_rules` does."""
        rules = find_groups(self.model, most, max_length, *self.noise, t, progress, least)
        self._warn(rules.attrs["notes"])
        return rules

    def assess_rules(self, rules: RuleSource, **options: Any) -> pd.DataFrame:
        """Assess rules on this table, with the further options of `cpest.assess_rules`.

        A rule that names no class is for the outcome. Rules for it and for its opposite need no new fit.
        """
        training = self.model.training
        if training.outcome.has_trials:
            raise InputError(
                f"Rules are assessed on a class, and {quoted(self.target)} is none. Use ask for conditions."
            )
        own: dict[str, Any] = {
            "target": self.target,
            "leave_out": training.leave_out,
            "keep": training.keep,
            "seed": self.model.seed,
        }
        options = own | {"noise": self.noise if any(self.noise) else None} | options
        return assess_rules(rules, self.model, **options)

    def read_rows(self, source: DataSource) -> DataTable:
        """Read further rows through the table's schema."""
        if isinstance(source, DataTable) and source.like is self.data.schema:
            return source
        return read_data_table(source, like=self.data.schema)

    def _evidence(self, given: Given, progress: Progress) -> tuple[Evidence, list[str]]:
        """The evidence on each case, and the notes on the table and on the cases."""
        if isinstance(given, np.ndarray) or (isinstance(given, pd.Series) and given.index.dtype.kind == "i"):
            given = list(given)
        if isinstance(given, Mapping | pd.Series) or (isinstance(given, str) and not _is_table(given)):
            given = [given]
        if isinstance(given, list | tuple):
            reader, own = CaseReader(self.model.training), list[str]()
            cases = [conjunction_of(reader.read(question, own).values()) for question in given]
            evidence = self.model.evidence(cases, own, progress=progress)
            notes = [*self._notes_naming({condition.column for case in cases for condition in case}), *own]
        else:
            rows = self.read_rows(given)
            new = Cases.of_rows(self.model.training, rows)
            evidence, own = self.model.evidence_on(new, progress), rows.notes_on(filter(rows.find, self.columns))
            notes = [*self.notes, *(Note.of(note).after(NEW_ROWS_NOTE) for note in [*own, *new.notes])]
            if others := [name for name in rows.names if self.data.find(name) is None]:
                notes.append(f"Not used, since the training table has no such column: {listed(others)}.")
        self._warn(notes)
        return evidence, list(dict.fromkeys(notes))

    def _notes_naming(self, columns: Iterable[str]) -> list[str]:
        """The notes on the table, for questions that name some columns."""
        columns = sorted(columns)
        return [*without_giveaways(self.notes, map(self.data.source_of, columns)), *self.data.notes_on(columns)]

    def _warn(self, notes: list[str]) -> None:
        """Raise the notes that bear on an answer. Those on the table are raised only with the first."""
        warn(note for note in notes if note not in self._warned)
        self._warned |= set(notes) & set(self.notes)


def _is_table(text: str) -> bool:
    return "\n" in text.strip() or os.path.isfile(text)  # noqa: PTH113


def ask(
    data: DataSource,
    target: str,
    given: Given,
    *,
    noise: float | tuple[float, float] | None = None,
    leave_out: Iterable[str] = (),
    keep: Iterable[str] = (),
    t: float = p.T.default,
    seed: int = 0,
    progress: Progress = no_progress,
    **options: Any,
) -> pd.DataFrame:
    """Estimate how probable an outcome is, given some conditions or some values, from a bare table.

    Rows that match only in part count too, so there is an answer even where no row matches. It describes similar
    rows, and is no effect of an action. `find_rules` and `assess_rules` give the same rows the same answer.

    Parameters
    ----------
    data
        A table with a row for each example: a path, an open file, bytes or a DataFrame.
    target
        The outcome, such as "left = yes", "wage > 20" or "clicks / views".
    given
        A text of conditions, a {column: value}, a list of either, or a table of rows. A value may also be a
        list of values, or a comparison such as "> 30" or "30 to 40". A column that is not given is unknown. In a
        table of rows, a gap means what it meant in training if that column had gaps, and is otherwise unknown.
    noise
        η, or (φ, ψ): how often the recorded outcome is wrong.
    leave_out, keep
        Columns not to use, and columns to use although they give the outcome away. A question that names such a column
        uses it anyway.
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
    questions = Questions(
        data, target, noise=noise, leave_out=leave_out, keep=keep, seed=seed, progress=learning, **options
    )
    answers = questions.ask(given, t=t, progress=answering)
    progress(1)
    return answers
