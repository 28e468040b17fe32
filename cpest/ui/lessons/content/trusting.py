"""Lessons on how far an estimate can be trusted: intervals, and the meanings of significance."""

from functools import cache
from typing import NamedTuple

import numpy as np

from cpest.common.arrays import Bools, Floats
from cpest.common.wording import percent
from cpest.estimation.estimators import estimate
from cpest.plot import theme
from cpest.ui.lessons.formula import RuleEstimate, cases, likelihood_ratio, p_value
from cpest.ui.lessons.lesson import Chapter, Lesson
from cpest.ui.lessons.questions import RIGHT, ChoiceQuestion, percent_question
from cpest.ui.lessons.stage import Ahead, Choice, Density, Figure, Ghost, Link, StageTable, View, whole_slider

CHAPTER = Chapter("Trusting")

WORLDS = {"prior": "Spread as the prior says", "fixed": "All 0.9", "selected": "Coin flips, best of 20"}
MORALS = {
    "prior": "That is the promise: it holds over many rules whose truths are spread as the prior says.",
    "fixed": "For one fixed truth nothing is promised: the share depends on that truth and on n.",
    "selected": "These rules were kept for their luck, which the prior knows nothing of, so the promise is void.",
}
SIMULATED_RULES = 20_000
RULES_IN_A_RUN = 100


class Intervals(NamedTuple):
    """Simulated rules: each one's truth, and its 95% interval."""

    truth: Floats
    lower: Floats
    upper: Floats

    @property
    def hold(self) -> Bools:
        return (self.lower <= self.truth) & (self.truth <= self.upper)


@cache
def simulated_intervals(world: str, n: int) -> Intervals:
    """Simulate many rules with n examples each, and estimate each by Unit with P(C) = ½, whose prior is Beta(½, ½)."""
    rng = np.random.default_rng(0)
    if world == "prior":
        truth = rng.beta(0.5, 0.5, SIMULATED_RULES)
        r = rng.binomial(n, truth)
    elif world == "fixed":
        truth = np.full(SIMULATED_RULES, 0.9)
        r = rng.binomial(n, truth)
    else:
        truth = np.full(SIMULATED_RULES, 0.5)
        r = rng.binomial(n, 0.5, (SIMULATED_RULES, 20)).max(axis=1)
    lower, upper = estimate(r, n, 0.5).interval()
    return Intervals(truth, lower, upper)


def interval_view(world: str, n: str, run: int) -> View:
    """Show one run of 100 simulated rules, in the order of their truths."""
    simulated = simulated_intervals(world, int(n))
    chosen = np.arange((run - 1) * RULES_IN_A_RUN, run * RULES_IN_A_RUN)
    chosen = chosen[np.argsort(simulated.truth[chosen], kind="stable")]
    shown = Intervals(*(values[chosen] for values in simulated))
    places = np.arange(1, RULES_IN_A_RUN + 1)

    def bars(which: Bools, name: str, colour: str, width: float) -> theme.Trace:
        ends = np.column_stack([shown.lower, shown.upper, np.full(RULES_IN_A_RUN, np.nan)])  # NaN lifts the pen.
        line = {"color": colour, "width": width}
        return {"mode": "lines", "name": name, "x": places[which].repeat(3), "y": ends[which].ravel(), "line": line}

    traces = [
        bars(shown.hold, "Holds the truth (thin)", theme.SKY, 1.5),
        bars(~shown.hold, "Misses it (thick)", theme.RED, 4),
        {"mode": "markers", "name": "The truth", "y": shown.truth, "x0": 1, "marker": {"color": theme.GREY, "size": 5}},
    ]
    x_axis = theme.axis("100 simulated rules", 0, 101, showgrid=False)
    return View(
        Figure("The 95% intervals of 100 simulated rules", traces, x_axis, theme.axis("Probability", -0.02, 1.02)),
        [
            f"In this run, {shown.hold.sum()} of the 100 intervals hold their truth. Over {SIMULATED_RULES:,} "
            f"simulated rules, {percent(simulated.hold.mean())} do. {MORALS[world]}",
            f"Each rule has {n} examples, and these intervals are {np.mean(shown.upper - shown.lower):.2f} wide on "
            "average.",
        ],
    )


@CHAPTER.lesson("interval", "What a 95% interval promises")
def interval() -> Lesson:
    world = Choice("world", "The rules' truths", WORLDS)
    n = Choice("n", "Examples for each rule", {"5": "5", "20": "20", "100": "100"}, default="20")
    run = whole_slider("run", "Run: 100 fresh rules", 1, 1, 5)
    views = Ahead(interval_view, world, n, run)
    return Lesson(
        guess=ChoiceQuestion(
            "cpest gives each rule a 95% interval for its true probability. What does the 95% promise?",
            {
                "The rule will be right on 95% of new examples": "A rule of 30% has an interval too.",
                "The interval holds the truth 95% of the time, however the rule was found": "Only if the prior fits.",
                "Of many rules whose truths are spread as the prior says, 95% lie in their intervals": RIGHT,
            },
            "The promise is about many rules, and it is only as good as the prior. A simulation can check it, since "
            "there every truth is known.",
        ),
        task="Count the misses in a few runs. Change the number of examples. Then change where the truths come from.",
        controls=[world, n, run],
        ahead=views,
        view=views,
        exercises=[
            ChoiceQuestion(
                "With truths spread as the prior says, go from 5 examples to 100. What changes?",
                {
                    "More intervals hold the truth": "Read the share over all simulated rules, at 5 and at 100.",
                    "The intervals narrow, and the same share holds the truth": RIGHT,
                    "The intervals narrow, so fewer hold the truth": "They also move closer to the truth.",
                },
                "Few examples do not break the promise. They only make the interval wide.",
            ),
            percent_question(
                "Each rule is the best of 20 coin flippers, on 20 examples. In the long run, what share of the "
                "intervals holds the truth?",
                float(simulated_intervals("selected", 20).hold.mean()),
                0.02,
                "Far from 95%. Choosing a rule for its counts, and then trusting those counts, uses its luck twice.",
                hint="Choose “Coin flips, best of 20”, and read the share over all simulated rules.",
            ),
        ],
    )


@CHAPTER.lesson("pseudo-bayes", "The pseudo-Bayes anomaly")
def pseudo_bayes() -> Lesson:
    r = whole_slider("r", "r: right, of 10", 10, 0, 10)
    fit, unit = RuleEstimate(r, 10, 0.3, method="pseudo-bayes"), RuleEstimate(r, 10, 0.3)
    claim = f"Pseudo-Bayes estimates {fit.value} with a significance of {fit.significance:%}"
    return Lesson(
        guess=percent_question(
            "Pseudo-Bayes lets the data choose the weight of the prior. A rule is right on 10 of 10, and P(C) = 0.3. "
            "How sure is pseudo-Bayes that its estimate is within 0.025 of the truth?",
            estimate(10, 10, 0.3, method="pseudo-bayes").significance,
            0.02,
            "Wholly sure, and wrongly so. That chance is called the significance, and Unit, whose prior has a fixed "
            f"weight, puts it at {percent(estimate(10, 10, 0.3).significance)}.",
        ),
        task="Add one counter-example, and see the certainty vanish. Then look for the other places where it returns.",
        controls=[r],
        view=View(
            Density(fit, ghosts=[Ghost("Unit's posterior", unit)]),
            [
                f"{claim}. Unit estimates {unit.value} with {unit.significance:%}.",
                cases(
                    (
                        fit.n0.equals(0),
                        "The prior's weight is n₀ = p̂(1 − p̂)/(P(C) − p̂)², with p̂ = r/n. All 10 examples agree, so "
                        "n₀ = 0 and the posterior collapses to a point.",
                    ),
                    (
                        r.equals(3),
                        "The prior's weight is n₀ = p̂(1 − p̂)/(P(C) − p̂)², with p̂ = r/n. Here p̂ equals P(C), so n₀ is "
                        "infinite and the posterior collapses to a point.",
                    ),
                    otherwise=f"The prior's weight is n₀ = p̂(1 − p̂)/(P(C) − p̂)² = {fit.n0}, with p̂ = r/n, and the "
                    "posterior is an ordinary curve.",
                ),
            ],
            link=Link("explorer", {"r": r, "n": 10, "method": "pseudo-bayes"}),
        ),
        exercises=[
            ChoiceQuestion(
                "At which r, other than 0 and 10, does pseudo-Bayes claim to be certain?",
                {"3": RIGHT, "5": "That is the middle, but P(C) is not ½.", "9": "Set r to 9: there is a curve."},
                "At r = 3, r/n equals P(C), and the data give the prior an infinite weight.",
            ),
            ChoiceQuestion(
                "What causes the false certainty?",
                {
                    "The tolerance of 0.025 is too wide": "A point lies within any tolerance, however narrow.",
                    "P(C) is wrong": "At 10 of 10 the weight is 0, whatever P(C) is.",
                    "The same examples choose the prior and then update it": RIGHT,
                },
                "The data are used twice. Even one right out of one is “certain” in this way.",
            ),
        ],
    )


# Each rule's accuracy and P(C). Cussens gives the accuracies; the class shares are chosen to agree with them.
CONFERENCE = {
    "Native English speaker → not multilingual": (0.95, 0.1),
    "Not a native English speaker → multilingual": (0.95, 0.9),
    "Brown eyes → multilingual": (0.9, 0.9),
}


@CHAPTER.lesson("significance", "Two meanings of significance")
def significance() -> Lesson:
    n = whole_slider("n", "n: people that each rule covers", 200, 10, 2000, step=10)
    brown_eyes = RuleEstimate(0.9 * n, n, 0.9)
    chance = f"With {n} people, the brown-eyes estimate is within 0.025 of the truth with a chance of "
    chance += f"{brown_eyes.significance:%}"
    rows = []
    for name, (accuracy, prior) in CONFERENCE.items():
        counts = (accuracy * n, n, prior)
        tail = p_value(*counts)
        shown_p_value = cases((tail < 0.0001, "under 0.0001"), otherwise=f"{tail:2}")
        figures = [f"{RuleEstimate(*counts).significance:%}", f"{likelihood_ratio(*counts)}"]
        rows.append([name, str(accuracy), str(prior), *figures, shown_p_value])
    return Lesson(
        guess=ChoiceQuestion(
            "At a conference, 90% of all people are multilingual. So are 90% of the 2,000 with brown eyes. In which "
            "sense is the rule “brown eyes → multilingual” significant?",
            {
                "Its accuracy is known precisely": RIGHT,
                "It tells you something new about a person": "You would have said 90% without seeing their eyes.",
                "In both senses": "You would have said 90% without seeing their eyes.",
                "In neither": "With 2,000 people, little doubt is left about that 90%.",
            },
            "cpest's significance is the chance that the estimate is within 0.025 of the truth, and here it is "
            f"{percent(estimate(1800, 2000, 0.9).significance)}. The other sense is measured by the likelihood ratio "
            "against P(C), which is 0.",
        ),
        task="Move n from 10 to 2,000, and see which columns of the table change for brown eyes.",
        controls=[n],
        view=View(
            Density(brown_eyes),
            [
                cases(
                    (brown_eyes.significance > 0.9, f"{chance}, so it is reliable."),
                    otherwise=f"{chance}. That is below 90%, so it is not yet reliable.",
                ),
                "Its likelihood ratio is 0, however many people are asked. The table's rules and accuracies are from "
                "Cussens' paper; the counts and P(C) are made up to fit.",
            ],
            table=StageTable(["Rule", "r/n", "P(C)", "Significance", "Likelihood ratio", "p-value"], rows),
            link=Link("explorer", {"r": 0.9 * n, "n": n, "prior": 0.9}),
        ),
        exercises=[
            ChoiceQuestion(
                "The first two rules are equally accurate. Why has the first a far higher likelihood ratio?",
                {
                    "It covers more people": "Each rule covers the same n.",
                    "It predicts something rare": RIGHT,
                    "Its estimate is more reliable": "Compare their significance at a large n: it is nearly the same.",
                },
                "The likelihood ratio measures how far r/n is from P(C): 0.95 against 0.1, and 0.95 against 0.9.",
            ),
            ChoiceQuestion(
                "You will bet on a rule's stated probability, and need it to be accurate. Which figure do you check?",
                {
                    "Significance": RIGHT,
                    "The likelihood ratio": "At n = 10 the first rule's is high, yet its estimate is rough.",
                    "The p-value": "That only restates the likelihood ratio.",
                },
                "Significance says how well the probability is known. The likelihood ratio says whether it is news.",
            ),
        ],
    )
