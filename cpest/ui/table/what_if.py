"""What if?: the probability of the outcome for one case or two, and what it rests on."""

from collections.abc import Sequence

import numpy as np

from cpest.common.wording import between, percent_beside, rough_percent
from cpest.conditions.cuts import round_cuts
from cpest.estimation.difference import Difference
from cpest.estimation.posterior import Posterior
from cpest.plot.densities import one_density
from cpest.plot.explanations import findings
from cpest.questions.comparing.wording import chance_words, gap_words
from cpest.questions.explanation import Explanation
from cpest.questions.questions import Questions
from cpest.rules.scoring.words import Words
from cpest.tables.attribute import FEW_VALUES, Attribute
from cpest.ui.shell.blocks import Beside, Blocks, Chart, Notice, Text, small

MOST_WORDS = 200
CASES = ("First case", "Second case")
NO_EFFECT = (
    "This describes similar rows of the table. It does not say what an action, such as changing a value, would do. "
    "Compare gives a gap like for like."
)


def values_of(column: Attribute) -> list[str]:
    """What a box offers for a column: its words or few numbers, or else round ranges."""
    present = np.flatnonzero(~column.missing)
    if not column.numeric:
        commonest = present[np.argsort(-np.bincount(column.codes)[present], kind="stable")]
        return sorted(column.values[commonest[:MOST_WORDS]], key=str.casefold)
    if column.value_count <= FEW_VALUES:
        return list(map(column.show, np.unique(column.numbers[present])))
    cuts = list(map(column.show, round_cuts(column, (0.1, 0.25, 0.5, 0.75, 0.9))))
    return [f"{sign} {cut}" for sign in (("<", ">=") if column.is_date else ("<=", ">")) for cut in cuts]


def worked_case(questions: Questions, ranked: Sequence[str]) -> dict[str, str]:
    """A case to open on: in each of the two most telling columns, the value that most surely raises the answer."""
    case: dict[str, str] = {}
    for column in [name for name in ranked if name in questions.columns][:2]:
        cases = [case | {column: value} for value in values_of(questions.data[column])]
        asked = questions.ask(cases)
        if (asked["n"] > 0).any():
            case = cases[int(asked["lower"].where(asked["n"] > 0).argmax())]
    return case


def answers(cases: Sequence[Explanation], gap: Difference | None, words: Words, t: float) -> Blocks:
    """A sentence for each case, then its posterior, and what moves it. Two cases have a `gap`: second less first."""
    notes = dict.fromkeys(note for case in cases for note in case.notes)
    blocks: Blocks = [Notice(note, "warning") for note in notes]
    if gap is None:
        (case,) = cases
        blocks += [Text(_answer(case, words), "lead"), Text(f"{_matching(case, words)} {_telling(case)}")]
        blocks.append(Beside([_posterior(case, "", t), _findings(case, "")]))
    else:
        blocks.append(Text(f"{_difference(*cases)} {_gap(gap)}", "lead"))
        named = list(zip(cases, CASES, strict=True))
        blocks += [Text(f"{name}. {_answer(case, words)} {_matching(case, words)}") for case, name in named]
        blocks.append(Beside([_posterior(case, name, t) for case, name in named]))
        blocks.append(Beside(_on_one_scale([_findings(case, name) for case, name in named])))
    return [*blocks, small(NO_EFFECT)]


def _answer(case: Explanation, words: Words) -> str:
    given = f"Given {' and '.join(case.without['finding'])}" if len(case.without) else "With nothing known"
    estimate, likely = percent_beside(case.upper - case.lower)(case.estimate), between(case.lower, case.upper)
    return f"{given}, {words.chance} is {estimate}, and probably {likely}."


def _matching(case: Explanation, words: Words) -> str:
    if not case.n:
        return f"No {words.one} matches exactly, so the answer rests on similar ones."
    if case.without.empty:
        return f"Of all {words.counted(case.n)}, {case.r:,.0f} {words.had}."
    return f"Of {words.counted(case.n)} like this, {case.r:,.0f} {words.had}; similar {words.many} count too."


def _telling(case: Explanation) -> str:
    if case.unknown.empty:
        return ""
    best = case.unknown.iloc[0]
    if rough_percent(best["lowest"]) == rough_percent(best["highest"]):
        return "No other column would move the answer much."
    return f"Knowing “{best['column']}” would move the answer most: to {between(best['lowest'], best['highest'])}."


def _difference(first: Explanation, second: Explanation) -> str:
    show = percent_beside(min(case.upper - case.lower for case in (first, second)))
    one, other = show(first.estimate), show(second.estimate)
    if one == other:
        return f"Both cases come to {one}."
    return f"The second case comes to {other}, {'up' if second.estimate > first.estimate else 'down'} from {one}."


def _gap(gap: Difference) -> str:
    chance = gap.probability_above(0)
    side, chance = ("higher", chance) if gap.value >= 0 else ("lower", 1 - chance)
    return f"That is {gap_words(gap.value, *gap.interval())}; the chance that it is {side} is {chance_words(chance)}."


def _axis(name: str) -> str:
    return f"{name}: probability of the outcome" if name else "Probability of the outcome"


def _posterior(case: Explanation, name: str, t: float) -> Chart:
    belief = Posterior.beta(np.array([case.a]), np.array([case.b]))
    figure = one_density(belief, (case.lower, case.upper), t, _axis(name), "How plausible", 330, in_percent=True)
    return Chart(figure, f"{name} How plausible each probability is".strip())


def _findings(case: Explanation, name: str) -> Chart:
    figure = findings(case.estimate, case.without, case.unknown, _axis(name))
    return Chart(figure, f"{name} What each value adds, and what an unknown one could".strip())


def _on_one_scale(charts: list[Chart]) -> list[Chart]:
    widest = max((chart.figure.layout.xaxis.range for chart in charts), key=max)
    for chart in charts:
        chart.figure.layout.xaxis.range = widest
    return charts
