"""`compare`: is B better than A, and which of many values is really the best?"""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from cpest.common.arrays import Progress, no_progress, part_of
from cpest.questions.questions import Questions
from cpest.tables.data import DataSource


def compare(
    data: DataSource,
    target: str,
    by: str,
    *,
    baseline: object = None,
    adjust: bool | Iterable[str] = False,
    within: str | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> pd.DataFrame:
    """Estimate how probable an outcome is for each value of a column, and say which values really differ.

    Parameters
    ----------
    data
        A table of examples, or of successes and trials: a path, an open file, bytes or a DataFrame.
    target
        The outcome, such as "left = yes" or "clicks / views".
    by
        The column whose values are compared. Many numbers or dates are cut into round ranges, each box that can be
        ticked is a value, and so is an empty cell.
    baseline
        The value that the others are held against. By default, each is held against all other rows.
    adjust
        True, or a list of columns: the gaps are then among rows that are alike in the model's other columns, or in
        those. Such a gap is the effect of an action only if nothing else decides who gets the value, and if the value
        caused none of those columns.
    within
        A second column. The values are compared within each of its own.
    progress
        A function that is told, now and then, the share of the work that is done.
    **options
        The further options of `ask`, such as `noise`, `leave_out`, `groups` and `counts`.

    Returns
    -------
    DataFrame
        A row for each `value`, the highest first, with `r`, `n`, and `ask`'s `estimate`, `lower` and `upper`. Then
        come its `gap`, `gap_lower` and `gap_upper` (95%), `chance_higher`, and a `verdict`. That is "above" or "below"
        for any value in at most 5% of tables whose true rates are equal; it also says why a gap is missing. `within`
        adds `segment`, and `adjust` adds `raw_gap`. ``attrs["summary"]`` is the result in words.

    Examples
    --------
    >>> pages = pd.DataFrame({"page": ["A", "B"], "clicks": [18, 31], "views": [120, 140]})
    >>> compare(pages, "clicks / views", "page")[["value", "gap", "chance_higher"]].round(1)
      value  gap  chance_higher
    0     B  0.1            0.9
    1     A -0.1            0.1
    """
    questions = Questions(data, target, progress=part_of(progress, 0, 0.5), **options)
    return questions.compare(by, baseline=baseline, adjust=adjust, within=within, progress=part_of(progress, 0.5, 1))
