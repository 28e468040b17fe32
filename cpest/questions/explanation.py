"""One answer, with what each finding adds to it and what each unknown column could."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats
from cpest.conditions.condition import Condition
from cpest.conditions.cuts import round_cuts
from cpest.estimation.beta import summary
from cpest.model.encoding import Column
from cpest.model.model import Model
from cpest.model.posterior import posterior
from cpest.questions.findings import Case, conjunction_of

MOST_UNKNOWN = 30  # Only so many columns, those with the strongest effects, are tried as the next thing to learn.
MOST_TRIED = 6  # Of an unknown column's values.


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


def explain(model: Model, case: Case, phi: float, psi: float, t: float, notes: list[str]) -> Explanation:
    """Answer one case, then again without each of its findings, and with each likely value of each unknown column."""
    training, findings = model.training, list(case.values())
    known = conjunction_of(findings)
    without = [conjunction_of(findings[:place] + findings[place + 1 :]) for place in range(len(findings))]
    strongest = [training.encoding.columns[place] for place in np.argsort(-model.stack.strengths, kind="stable")]
    unknown = [
        column for column in [*training.many_valued, *strongest] if not {column.name, column.attribute.source} & {*case}
    ]
    tried = [(condition, share) for column in unknown[:MOST_UNKNOWN] for condition, share in _likely_values(column)]
    evidence = model.evidence([known, *without, *((*known, condition) for condition, _ in tried)], notes)
    betas, further = posterior(evidence, phi, psi), slice(1 + len(findings), None)

    # How likely each value is: as among the matching rows, and where those are few, as in the whole table.
    sizes = evidence.n[further] + 10 * np.array([share for _, share in tried])
    return Explanation(
        **{name: float(values[0]) for name, values in summary(betas.take(np.array([0])), t).items()},
        r=float(evidence.r[0]),
        n=float(evidence.n[0]),
        a=float(betas.a[0]),
        b=float(betas.b[0]),
        without=pd.DataFrame({"finding": [each.text for each in findings], "estimate": betas.mean[1 : further.start]}),
        unknown=_reach([condition.column for condition, _ in tried], betas.mean[further], sizes, betas.mean[0]),
        notes=list(dict.fromkeys(notes)),
    )


def _likely_values(column: Column) -> list[tuple[Condition, float]]:
    """What one might learn of a column, with its share of the examples: a common word, or a range of its numbers."""
    attribute, name = column.attribute, column.name
    if attribute.numeric and attribute.value_count > MOST_TRIED:
        ends = [-np.inf, *round_cuts(attribute, (0.1, 0.35, 0.65, 0.9)), np.inf]
        options = [Condition(name, low=low, high=high, ends="(]") for low, high in pairwise(ends)]
    elif attribute.numeric:
        options = [Condition(name, numbers=(number,)) for number in np.unique(attribute.numbers[~attribute.missing])]
    else:
        commonest = np.argsort(column.levels)[: min(MOST_TRIED, attribute.value_count)]
        options = [Condition(name, (attribute.values[code],)) for code in commonest]
    shares = [float(column.sizes @ option.accepts(attribute)) for option in options]
    return [(option, share) for option, share in zip(options, shares, strict=True) if share > 0]


def _reach(columns: list[str], estimates: Floats, sizes: Floats, estimate: float) -> pd.DataFrame:
    """Sum up, for each unknown column, the answers that its values would give."""
    outlooks = pd.DataFrame({"column": columns, "answer": estimates, "size": sizes})
    outlooks["change"] = np.abs(estimates - estimate) * sizes
    by_column = outlooks.groupby("column", sort=False)
    reach = by_column["answer"].agg(lowest="min", highest="max")
    reach["expected_change"] = by_column["change"].sum() / by_column["size"].sum()
    return reach.sort_values("expected_change", ascending=False, kind="stable").reset_index()
