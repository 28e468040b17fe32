"""Lessons on estimating one rule's probability from few and noisy examples."""

from dataclasses import replace

import numpy as np

from cpest.common import parameters as p
from cpest.common.wording import number, percent
from cpest.estimation.estimators import estimate
from cpest.ui.lessons.formula import RuleEstimate, cases, count, first
from cpest.ui.lessons.lesson import Chapter, Lesson
from cpest.ui.lessons.questions import RIGHT, ChoiceQuestion, NumberQuestion, percent_question
from cpest.ui.lessons.stage import Ahead, Choice, Crowd, Density, Ghost, Link, Slider, View, whole_slider

CHAPTER = Chapter("Estimating")
PRIOR = 0.3
PEOPLE = 1000


@CHAPTER.lesson("base-rate", "A good test for a rare disease")
def base_rate() -> Lesson:
    ill = whole_slider("ill", "Ill, of 1,000 people", 10, 10, 500, step=10)
    found = whole_slider("found", "% of the ill who test positive", 90, 50, 100, step=10, unit="%")
    alarms = whole_slider("alarms", "% of the healthy who test positive", 9, 0, 30, unit="%")
    healthy = PEOPLE - ill
    hits, false_alarms = round(ill * found / 100), round(healthy * alarms / 100)
    positive = hits + false_alarms
    return Lesson(
        guess=percent_question(
            "Of 1,000 people, 10 have a disease. A test is positive for 90% of the ill, and for 9% of the healthy. "
            "Your test is positive. What is the chance that you are ill?",
            9 / (9 + 89),
            0.05,
            "The test finds 9 of the 10 who are ill. But 9% of the 990 healthy are 89 people, and they test positive "
            "too. So only 9 of the 98 positives are ill.",
        ),
        task="Each dot is a person, so the counts are rounded. Make the disease more common, and watch the positives. "
        "Then make it rare again, and improve the test in each of its two ways.",
        controls=[ill, found, alarms],
        view=View(
            Crowd(hits, ill - hits, false_alarms, healthy - false_alarms),
            [
                f"Call a positive test A, and the disease C. Of the {ill} who are ill, {hits} test positive: "
                f"P(A | C) is {hits / ill:%}. Of the {positive} who test positive, {hits} are ill: P(C | A) is "
                f"{hits / positive:%}.",
                cases(
                    (false_alarms.equals(0), "No healthy person tests positive, so every positive is ill."),
                    (
                        hits < false_alarms,
                        f"Most positives are healthy. The base rate, P(C), is only {ill / PEOPLE:%}, so a small share "
                        "of the healthy outnumbers a large share of the ill.",
                    ),
                    otherwise=f"At least half of the positives are ill. With a base rate, P(C), of {ill / PEOPLE:%}, "
                    "the false alarms do not outnumber the true ones.",
                ),
            ],
        ),
        exercises=[
            percent_question(
                "The same test (90% and 9%) is used in a clinic where 200 of 1,000 are ill. What share of the "
                "positives is ill?",
                180 / (180 + 72),
                0.015,
                "180 of 252. The test has not changed, but the base rate has, and with it what a positive means.",
                hint="Set the sliders to 200, 90 and 9, and read P(C | A).",
            ),
            ChoiceQuestion(
                "With 10 ill in 1,000, which change makes a positive test mean the most?",
                {
                    "Finding 100% of the ill, not 90%": "That adds one ill person to the 98 positives.",
                    "A positive for 1% of the healthy, not 9%": RIGHT,
                    "Testing ten times as many people": "Every group grows alike, so the shares stay.",
                },
                "Nearly all the positives are false alarms, so that is where the gain is: from 9 of 98 to 9 of 19.",
            ),
        ],
    )


@CHAPTER.lesson("three-of-three", "Why 3 out of 3 is not 100%")
def three_of_three() -> Lesson:
    n = whole_slider("n", "n: examples, all right", 3, 1, 50)
    prior = Slider(p.PRIOR)
    m = Slider(p.M.but(label="m: the prior's weight", default=1, low=0.5, high=20, slider=(0.5, 20)))
    fit = RuleEstimate(n, n, prior, method="m", m=m)
    by_luck = 0.7**n
    rival = f"A rule that is right only 70% of the time would score {n} out of {n} in {by_luck:%} of such samples"
    answer = estimate(3, 3, PRIOR).value
    needed = next(size for size in n.steps() if estimate(size, size, PRIOR).value > 0.96)
    guess = percent_question(
        "Of all messages, 30% are spam. A new rule has flagged 3 messages, and all 3 were spam. What is the "
        "chance that the next one it flags is spam?",
        answer,
        0.05,
        f"A middling rule could have been lucky. Counting P(C) as one more example gives (3 + 0.3)/(3 + 1) = "
        f"{number(answer)}, the Unit estimate. That weight is a choice: as two examples it gives "
        f"{number(estimate(3, 3, PRIOR, method='m', m=2).value)}. No weight above 0 gives 100%.",
    )
    return Lesson(
        guess=replace(guess, called="one good answer"),
        task="The solid curve shows which true rates are plausible after the examples, and the dashed one before them. "
        "Move m, the prior's weight in examples. Then raise n, and move it again.",
        controls=[n, prior, m],
        view=View(
            Density(fit),
            [
                f"After {n} out of {n}, the estimate is ({n} + {m} × {prior})/({n} + {m}) = {fit.value}. The "
                f"posterior shows how much is still open: the 95% interval is {fit.interval}.",
                cases(
                    (by_luck > 0.05, f"{rival}, so the counts cannot rule it out."),
                    otherwise=f"{rival}, so the counts speak against so weak a rule.",
                ),
            ],
            link=Link("explorer", {"r": n, "n": n, "prior": prior, "method": "m", "m": m}),
        ),
        exercises=[
            NumberQuestion(
                "With P(C) = 0.3, how many right in a row first bring the estimate above 0.96?",
                needed,
                0,
                f"({needed} + 0.3)/({needed} + 1) = {number(estimate(needed, needed, PRIOR).value)}.",
                hint="Set P(C) to 0.3 and m to 1, and raise n one step at a time.",
                limits=(1, 1000),
            ),
            ChoiceQuestion(
                "When does P(C) matter most to the estimate?",
                {
                    "When n is small": RIGHT,
                    "When n is large": "Set n to 50 and move P(C): the estimate hardly stirs.",
                    "It matters equally at every n": "Move P(C) at n = 1, and again at n = 50.",
                },
                "P(C) counts as m examples among n + m, so its share shrinks as the examples come in.",
            ),
        ],
    )


HIDDEN_RULES = {"a": 0.72, "b": 0.35, "c": 0.88, "d": 0.55, "e": 0.2}
MOST_DRAWN = 400


def drawn_examples(rule: str, noise: float) -> dict[str, object]:
    """Draw a hidden rule's examples, and flip some labels. More noise flips further labels of the same examples."""
    rng = np.random.default_rng(list(HIDDEN_RULES).index(rule))
    right = rng.random(MOST_DRAWN) < HIDDEN_RULES[rule]
    flipped = rng.random(MOST_DRAWN) < noise
    letters = np.where(flipped, np.where(right, "W", "R"), np.where(right, "r", "w"))
    return {"truth": HIDDEN_RULES[rule], "examples": "".join(letters)}


@CHAPTER.lesson("draw", "Closing in on the truth")
def draw() -> Lesson:
    drawn = p.N.but(label="n: examples drawn", default=0, high=MOST_DRAWN, slider=(0, MOST_DRAWN), whole=True)
    n = Slider(drawn, buttons={"Draw one": 1, "Draw ten": 10})
    noise = Slider(p.NOISE.but(label="η: chance that a label is flipped", step=0.05, slider=(0, 0.4)))
    rule = Choice("rule", "Hidden rule", {name: name.upper() for name in HIDDEN_RULES})
    truth_shown = Choice("truth", "Its truth", {"hidden": "Hide", "shown": "Show"})
    hidden = Ahead(drawn_examples, rule, noise)
    truth, examples = hidden["truth"], first(hidden["examples"], n)
    r, flips = count(examples, "rR"), count(examples, "RW")
    fit, unaware = RuleEstimate(r, n, 0.5, method="laplace", noise=noise), RuleEstimate(r, n, 0.5, method="laplace")

    sizes = np.arange(1, 1000)
    lower, upper = estimate(0.7 * sizes, sizes, 0.5, method="laplace").interval()
    needed = int(sizes[np.argmax(upper - lower <= 0.1)])
    return Lesson(
        guess=NumberQuestion(
            "You test a rule on one example after another, and it is right on about 70% of them. How many examples "
            "do you need before the 95% interval is as narrow as ±0.05?",
            needed,
            80,
            "The interval narrows only with the square root of n: half the width takes four times the examples.",
            limits=(0, 1000),
        ),
        task="Draw examples from a hidden rule, one at a time and then many. Show its truth when you think you know "
        "it. Then raise η to flip some labels.",
        controls=[n, noise, rule, truth_shown],
        ahead=hidden,
        view=View(
            Density(
                fit,
                ghosts=cases((noise > 0, [Ghost("If the flips are ignored", unaware)]), otherwise=[]),
                truth=cases((truth_shown.equals("shown"), truth), otherwise=None),
            ),
            [
                cases(
                    (n.equals(0), "Nothing has been drawn, so the posterior is still the prior, which here is flat."),
                    otherwise=f"Recorded as right: {r} of {n}. The estimate is {fit.value}, and the 95% interval is "
                    f"{fit.interval}.",
                ),
                cases(
                    (
                        (noise > 0) & (n > 0),
                        f"Flipped: {flips} of {n}. The posterior knows η, but not which labels those are. Ignoring "
                        f"the flips would give {unaware.value}.",
                    ),
                    otherwise="",
                ),
                cases(
                    (truth_shown.equals("hidden"), ""),
                    ((fit.lower < truth) & (truth < fit.upper), f"The truth is {truth}, inside the interval."),
                    otherwise=f"The truth is {truth}, outside the interval. A 95% interval does miss now and then.",
                ),
            ],
            examples=examples,
            link=Link("explorer", {"r": r, "n": n, "prior": 0.5, "noise": noise, "method": "laplace"}),
        ),
        exercises=[
            NumberQuestion(
                "Hide the truth, and draw from rule D until you are confident. What is its true probability?",
                HIDDEN_RULES["d"],
                0.06,
                "A few hundred examples pin it down to about ±0.05.",
                hint="Set η to 0, and draw at least 200 examples.",
            ),
            ChoiceQuestion(
                "Draw all 400 examples from rule C, show its truth, and set η to 0.3. What happens if the flips are "
                "ignored?",
                {
                    "The posterior is wider, but in the right place": "That is the posterior which allows for them.",
                    "The posterior is narrow, and in the wrong place": RIGHT,
                    "Nothing, since flips cancel out": "This rule has many more right labels to flip than wrong ones.",
                },
                "Flips pull r/n towards ½, and more examples only make that error more confident.",
            ),
        ],
    )


@CHAPTER.lesson("m", "What m does")
def what_m_does() -> Lesson:
    m = Slider(p.M.but(default=5))
    n = whole_slider("n", "n: covered, 90% of them right", 20, 1, 200)
    fit = RuleEstimate(0.9 * n, n, PRIOR, method="m", m=m)
    return Lesson(
        guess=NumberQuestion(
            "A rule is right on 18 of 20, so r/n = 0.9. The m-estimate adds m imaginary examples at the usual rate, "
            "P(C) = 0.3. How large must m be to pull the estimate halfway there, to 0.6?",
            20,
            3,
            "As large as n: (18 + 20 × 0.3)/(20 + 20) = 0.6. The imaginary examples weigh as much as real ones.",
            limits=(0, 100),
        ),
        task="Move m until the estimate is halfway. Then leave m alone, and raise n.",
        controls=[m, n],
        view=View(
            Density(fit),
            [
                f"The estimate is a weighted mean. r/n = 0.9 has the weight n/(n + m) = {n / (n + m)}, and "
                f"P(C) = 0.3 has the rest, which makes {fit.value}.",
                cases(
                    (m < n, "With m below n the examples weigh more, so the estimate is nearer to r/n."),
                    (m > n, "With m above n the prior weighs more, so the estimate is nearer to P(C)."),
                    otherwise="With m equal to n the weights are equal, so the estimate is halfway.",
                ),
            ],
            link=Link("explorer", {"r": 0.9 * n, "n": n, "method": "m", "m": m}),
        ),
        exercises=[
            NumberQuestion(
                "Work it out: a rule is right on 9 of 10, P(C) = 0.3 and m = 5. What is the estimate?",
                estimate(9, 10, PRIOR, method="m", m=5).value,
                0.005,
                "(9 + 5 × 0.3)/(10 + 5) = 0.7.",
                hint="The estimate is (r + m × P(C))/(n + m).",
            ),
            ChoiceQuestion(
                "Two rules are right on 9 of 10 and on 180 of 200. Which does m = 20 pull further towards P(C)?",
                {
                    "The rule with 10 examples": RIGHT,
                    "The rule with 200 examples": "Set m to 20, and compare n = 10 with n = 200.",
                    "Both alike, since r/n is the same": "The weight of r/n is n/(n + m), which depends on n.",
                },
                "One m holds small rules close to P(C), and lets large rules speak for themselves.",
            ),
        ],
    )


@CHAPTER.lesson("noise", "What noise costs")
def noise_costs() -> Lesson:
    noise = Slider(p.NOISE.but(default=0.1))
    r = whole_slider("r", "r: right, of 100", 85, 0, 100)
    exact, clean = RuleEstimate(r, 100, PRIOR, noise=noise), RuleEstimate(r, 100, PRIOR)
    winkler = RuleEstimate(r, 100, PRIOR, noise=noise, noise_model="winkler")
    worked = estimate(85, 100, PRIOR, noise=0.1)
    n_star = estimate(70, 100, PRIOR, noise=0.2).n_star
    return Lesson(
        guess=percent_question(
            "A rule is right on 85 of 100 training examples. But each training label was flipped by mistake with a "
            "chance of 10%. How often is the rule really right?",
            worked.value,
            0.03,
            "More often than it seems. A good rule has many right answers to spoil and few wrong ones to mend: even a "
            f"perfect rule would score only about 90. Allowing for the flips gives {percent(worked.value)}.",
        ),
        task="Raise η from 0, and compare the posterior with the one without noise. Then take r below 50.",
        controls=[noise, r],
        view=View(
            Density(exact, ghosts=[Ghost("Without noise", clean)]),
            [
                cases(
                    (
                        noise.equals(0),
                        f"No label is flipped, so the two curves coincide, and the estimate is {clean.value}.",
                    ),
                    otherwise=f"The frequency is {r / 100}, and corrected for the flips it is {exact.corrected}. The "
                    f"estimate is {exact.value}; without noise it would be {clean.value}.",
                ),
                cases(
                    (noise.equals(0), "Raise η to see them part."),
                    (
                        winkler.n_star > 0,
                        f"Noise also costs information. Winkler counts these 100 noisy examples as n* = "
                        f"{winkler.n_star} clean ones, and estimates {winkler.value}.",
                    ),
                    otherwise=f"Winkler's count of clean examples breaks down here, since r/n is not between η = "
                    f"{noise} and 1 − η = {1 - noise}. He gets n* = 0 and falls back to P(C) = 0.3. The chart shows "
                    "the exact posterior, which keeps the evidence.",
                ),
            ],
            link=Link("explorer", {"r": r, "n": 100, "noise": noise}),
        ),
        exercises=[
            NumberQuestion(
                "A perfect rule is tested on 100 examples, with η = 0.2. How many does it seem to get right, on "
                "average?",
                80,
                0,
                "It is right on all 100, and on average 20 of those labels are flipped.",
                hint="Every flipped label makes a perfect rule look wrong.",
                limits=(0, 100),
            ),
            NumberQuestion(
                "At r = 70 and η = 0.2, how many clean examples are the 100 noisy ones worth, by Winkler's count?",
                n_star,
                1,
                f"Flipping a fifth of the labels has cost {percent(1 - n_star / 100)} of the information.",
                hint="Set the two sliders, and read n* under the chart.",
                limits=(0, 100),
            ),
            ChoiceQuestion(
                "A rule scores 20 of 100 with η = 0.1. What is it really?",
                {
                    "Better than 20%": "That holds for rules above ½. Set r to 20 and look.",
                    "Just 20%": "The flips do not cancel: this rule has more wrong labels to flip than right ones.",
                    "Worse than 20%": RIGHT,
                },
                "Noise pulls every frequency towards ½, so it flatters a bad rule as it harms a good one.",
            ),
        ],
    )
