"""The lessons. A new one is a function with the `lesson` decorator; its arguments are its controls."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from cpest import lab
from cpest.common import parameters as p
from cpest.common.wording import number, percent
from cpest.networks.three_variables import Tally
from cpest.rules import evaluation
from cpest.rules.estimators import likelihood_ratio, likelihood_ratio_p_value
from cpest.rules.scenario import Scenario
from cpest.rules.table import Rules
from cpest.ui.explorer import content as one_rule
from cpest.ui.lab import content as lab_views
from cpest.ui.ml_gap import one_data_set as ml_gap
from cpest.ui.shell.blocks import Blocks, Table, Text, small


@dataclass(frozen=True)
class Shown:
    chart: Blocks
    explanation: Blocks
    page: str
    state: dict[str, object]  # The settings that open that page on the same thing.


@dataclass(frozen=True)
class Lesson:
    title: str
    question: str
    controls: tuple[p.Parameter, ...]
    show: Callable[..., Shown]


LESSONS: dict[str, Lesson] = {}


def lesson(address: str, title: str, question: str, *controls: p.Parameter) -> Callable[[Callable[..., Shown]], None]:
    return lambda show: LESSONS.update({address: Lesson(title, question, controls, show)})


def _whole(parameter: p.Parameter, default: int, low: int, high: int, **more: object) -> p.Parameter:
    return parameter.but(default=default, low=low, high=high, slider=(low, high), whole=True, step=1, **more)


def _explored(s: Scenario, *explanation: str) -> Shown:
    state = {"r": s.r, "n": s.n, "prior": s.prior, "noise": s.phi, "method": s.method, "m": s.m}
    return Shown([one_rule.chart(s, height=370)], list(map(Text, explanation)), "explorer", dict(state))


@lesson(
    "three-of-three",
    "Why 3 out of 3 is not 100%",
    "A rule has been right every time, on just a few examples. What is the chance that it is right next time?",
    _whole(p.N, 3, 1, 50, label="n: examples, all right"),
    p.PRIOR,
)
def _three_of_three(n: int, prior: float) -> Shown:
    s = Scenario(n, n, prior)
    found, doubtful = s.estimate(), 0.7
    return _explored(
        s,
        f"About {percent(found.value)}. A rule that is right only {percent(doubtful)} of the time would also score "
        f"{n} out of {n} in {percent(doubtful**n)} of such samples, so the counts cannot rule it out.",
        f"Counting P(C) = {number(prior)} as one more example gives ({n} + {number(prior)})/({n} + 1) = "
        f"{number(found.value, 3)}. The curve shows how much is still open: with 95% chance the truth is between "
        f"{' and '.join(number(end, 3) for end in found.interval())}.",
    )


@lesson(
    "m",
    "What m does",
    "The m-estimate adds m imaginary examples at the rate P(C). How large must m be to pull the estimate halfway "
    "from r/n to P(C)?",
    p.M.but(default=5),
    _whole(p.N, 20, 1, 200),
)
def _what_m_does(m: float, n: int) -> Shown:
    s = Scenario(round(0.9 * n, 6), n, method="m", m=m)
    return _explored(
        s,
        f"As large as n. The estimate is a weighted mean: r/n = {number(s.r / n)} has the weight n/(n + m) = "
        f"{number(n / (n + m), 3)}, and P(C) = {number(s.prior)} has the rest, which makes "
        f"{number(s.estimate().value, 3)}.",
        f"At m = {n} the weights are equal, and the estimate is {number(s.estimate(m=n).value, 3)}. So one m holds "
        "small rules close to P(C) and lets large rules speak for themselves.",
    )


@lesson(
    "noise",
    "What noise costs",
    "Some training labels were flipped by mistake. Is a good rule then better or worse than its r/n says, and how "
    "much of the data's worth is lost?",
    p.NOISE.but(default=0.1),
    _whole(p.R, 85, 0, 100, label="r: right, of 100"),
)
def _noise(noise: float, r: int) -> Shown:
    s = Scenario(r, 100, phi=noise, psi=noise)
    exact, winkler, clean = s.estimate(), s.estimate(noise_model="winkler"), s.estimate(phi=0, psi=0)
    best = s.but(r=s.n * (1 - noise / 2))
    breaks = (
        f"That breaks down once r/n reaches 1 − η = {number(1 - noise)}. For {number(best.r)} right, n* = "
        f"{number(best.estimate().n_star)} and his estimate falls back to "
        f"{number(best.estimate(noise_model='winkler').value, 3)}, while the exact one is "
        f"{number(best.estimate().value, 3)}. The best rules are the ones that it discards."
    )
    return _explored(
        s,
        f"Noise pulls r/n towards ½, so undoing it moves the estimate from {number(clean.value, 3)} to "
        f"{number(exact.value, 3)}. It also costs information: Winkler counts these {number(s.n)} noisy examples as "
        f"n* = {number(winkler.n_star, 3)} clean ones, and estimates {number(winkler.value, 3)}.",
        breaks if noise else "Without noise the two models agree. Raise η to see them part.",
    )


@lesson(
    "pseudo-bayes",
    "The pseudo-Bayes anomaly",
    "Pseudo-Bayes lets the data choose the weight of the prior. How sure is it of a rule with no counter-example?",
    _whole(p.R, 9, 0, 10, label="r: right, of 10"),
)
def _anomaly(r: int) -> Shown:
    s = Scenario(r, 10, method="pseudo-bayes")
    found, single = s.estimate(), s.estimate(r=1, n=1)
    return _explored(
        s,
        f"Wholly sure, and wrongly so. The weight is n₀ = p̂(1 − p̂)/(P(C) − p̂)². At {r} of {number(s.n)} it is "
        f"{number(found.n0, 3)}, and the significance is {percent(found.significance)}.",
        f"With no counter-example n₀ = {number(single.n0)} and the posterior collapses to a point: even one right "
        f"out of one has a significance of {percent(single.significance)}, where Unit gives "
        f"{percent(s.estimate(r=1, n=1, method='unit').significance)}. The same happens at r = "
        f"{number(s.prior * s.n)}, where r/n equals P(C) and n₀ is infinite. Using the data twice, for the prior and "
        "for the update, is the cause.",
    )


CONFERENCE = {  # The paper gives the accuracies. The class shares are ours, chosen to agree with them.
    "Native English speaker → not multilingual": (0.95, 0.1),
    "Not a native English speaker → multilingual": (0.95, 0.9),
    "Brown eyes → multilingual": (0.9, 0.9),
}


@lesson(
    "significance",
    "Two meanings of significance",
    "At a conference, brown-eyed people are multilingual just as often as everyone else. Is “brown eyes → "
    "multilingual” significant?",
    _whole(p.N, 200, 10, 2000, label="n: people that each rule covers").but(step=10),
)
def _two_meanings(n: int) -> Shown:
    each = {name: Scenario(round(accuracy * n, 6), n, prior) for name, (accuracy, prior) in CONFERENCE.items()}
    rows = [
        (
            name,
            s.r / n,
            s.prior,
            s.estimate().significance,
            round(likelihood_ratio(s.r, n, s.prior), 6),
            number(likelihood_ratio_p_value(s.r, n, s.prior), 2),
        )
        for name, s in each.items()
    ]
    shown = _explored(
        list(each.values())[-1],
        f"In one sense yes, in the other no. Its estimate is reliable: with {n:,} people, the chance of being within "
        f"{number(p.T.default)} is {percent(rows[-1][3])}. But it tells nothing new: its likelihood ratio against "
        f"P(C) is {number(rows[-1][4])}, however many people are asked.",
        "The paper's other two rules have the same accuracy as each other. Yet the first has a likelihood ratio of "
        f"{number(rows[0][4], 3)} and the second of {number(rows[1][4], 3)}, because the first predicts something "
        "rare.",
    )
    columns = ["Rule", "r/n", "P(C)", "Significance", "Likelihood ratio", "p-value"]
    shown.explanation.extend(
        [
            Table(pd.DataFrame(rows, columns=columns)),
            small("The rules and accuracies are the paper's; the counts and P(C) are made up to fit."),
        ]
    )
    return shown


@lesson(
    "selection",
    "Why selected rules disappoint",
    "A learner tries thousands of rules for protein helices and keeps the most accurate. Are they as accurate on "
    "new proteins?",
    _whole(p.MAX_LENGTH, 5, 1, 10),
)
def _selection(max_length: int) -> Shown:
    rules = Rules(lab.run("proteins", max_length=max_length).table)
    trained = rules.estimate("frequency").value[rules.judged]
    tested, total = rules.target[rules.judged], evaluation.reliability(rules, "unit").sum()
    explanation = [
        f"These {len(tested)} rules average {percent(trained.mean())} in training and {percent(tested.mean())} on "
        f"new proteins; {int((tested < trained).sum())} of them got worse. A rule is kept partly for being good and "
        "partly for being lucky, and luck does not repeat. Longer rules give the learner more to choose from.",
        "A posterior with a light prior knows nothing of that search. Unit's significance promises that "
        f"{number(round(total['expected_within'], 1))} estimates are within {number(rules.t)}, and "
        f"{number(total['within'])} are. A heavier prior, with m chosen by cross-validation, is the remedy.",
    ]
    return Shown(
        [lab_views.shrinkage(rules, 370)],
        list(map(Text, explanation)),
        "lab",
        {"domain": "proteins", "noise": 0, "max_length": max_length},
    )


@lesson(
    "maximum-likelihood",
    "Why the usual ML estimate is wrong",
    "In training, x1 was nearly always a sign of y, and x2 was almost never seen. A new case has both x1 and x2. "
    "How probable is y?",
    _whole(p.R, 0, 0, 10, name="x2_y", label="n(x2, y)", help="Of the 50 training rows with y, those with x2."),
    _whole(p.R, 1, 0, 10, name="x2_not_y", label="n(x2, ¬y)", help="Of the 50 training rows without y, those with x2."),
)
def _wrong_ml(x2_y: int, x2_not_y: int) -> Shown:
    tally = Tally(50, 50, x2_y, 50, 1, x2_not_y)
    said = (
        f"Maximum likelihood says {ml_gap.right_ml(tally)}, if it is done right. Fitting the tables first and "
        "conditioning afterwards agrees with Bayesian estimation, but not with maximum likelihood."
    )
    return Shown(ml_gap.likelihood(tally)[:1], [Text(said), Text(ml_gap.comparison(tally))], "ml_gap", tally._asdict())
