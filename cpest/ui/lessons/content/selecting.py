"""Lessons on rules that were chosen because their counts looked best."""

from functools import cache

import numpy as np
import pandas as pd

from cpest import lab
from cpest.common import parameters as p
from cpest.common.errors import counted
from cpest.common.wording import percent
from cpest.estimation.estimators import estimate
from cpest.plot import theme
from cpest.rules.assessment.assess import assess_rules
from cpest.rules.counting.count import count_rules
from cpest.ui.lessons.lesson import Chapter, Lesson
from cpest.ui.lessons.questions import RIGHT, ChoiceQuestion, percent_question
from cpest.ui.lessons.stage import Ahead, Choice, Figure, Link, View, whole_slider

CHAPTER = Chapter("Selecting")

COINS, COINS_IN_A_RULE = 30, 3
TRAINING_ROWS, FRESH_ROWS = 200, 4000
SEARCHES = {"10": "10", "100": "100", "1000": "1,000"}
FINALISTS = "ABCDE"
STEPS = {"pick": "1. Pick a rule", "fresh": "2. Test on fresh data", "assess": "3. Assess"}


@cache
def coin_finalists() -> dict[str, pd.DataFrame]:
    """Try random rules on coin flips, and keep the five best of each search, in the order in which they were tried.

    Each has its counts in training and on fresh rows, and its assessed estimate, which has seen only the training rows.
    """
    rng = np.random.default_rng(0)
    coins = [f"coin{number}" for number in range(1, COINS + 1)]
    training, fresh = (
        pd.DataFrame(rng.choice(["heads", "tails"], (rows, COINS + 1)), columns=[*coins, "outcome"])
        for rows in (TRAINING_ROWS, FRESH_ROWS)
    )
    texts = []
    for _ in range(max(map(int, SEARCHES))):
        chosen = rng.choice(coins, COINS_IN_A_RULE, replace=False)
        conditions = [f"{coin} = {rng.choice(['heads', 'tails'])}" for coin in chosen]
        texts.append(f"{' and '.join(conditions)} => outcome = heads")
    rules = count_rules(texts, training, test=fresh)
    accuracy = rules["r"] / rules["n"]
    best = {tried: accuracy[: int(tried)].nlargest(len(FINALISTS)).index.sort_values() for tried in SEARCHES}

    kept = np.unique(list(best.values()))
    assessed = assess_rules([texts[place] for place in kept], training).set_axis(kept)
    rules = rules.join(assessed[["estimate", "lower", "upper"]])
    return {tried: rules.loc[places].set_axis(list(FINALISTS)) for tried, places in best.items()}


def coin_figure(rules: pd.DataFrame, pick: str, step: str) -> Figure:
    """Draw the finalists' training accuracies and, from their steps on, the fresh accuracies and the assessment."""
    places = np.arange(len(rules))
    picked = FINALISTS.index(pick)
    band = {"fill": "tozeroy", "fillcolor": theme.faint(theme.GREY, 0.18), "line": {"width": 0}}
    traces = [
        {"mode": "lines", "name": "Your pick", "x": [picked - 0.4, picked + 0.4], "y": [1, 1], **band},
        theme.dots("prior", places - 0.2, (rules["r"] / rules["n"]).to_numpy(), "In training (diamond)", 13),
    ]
    if step != "pick":
        traces.append(theme.guide([-0.5, len(rules) - 0.5], [0.5, 0.5], "The truth"))
        on_fresh = (rules["test_r"] / rules["test_n"]).to_numpy()
        traces.append(theme.dots("bayes", places, on_fresh, "On fresh data (square)", 11))
    if step == "assess":
        value, lower, upper = rules[["estimate", "lower", "upper"]].to_numpy().T
        bars = {"array": upper - value, "arrayminus": value - lower, "color": theme.BLUE}
        traces.append(theme.dots("unit", places + 0.2, value, "Assessed, with 95% interval", 11, error_y=bars))
    labels = [f"{name}<br>{r:g} of {n:g}" for name, r, n in zip(FINALISTS, rules["r"], rules["n"], strict=True)]
    x_axis = theme.axis("The five best rules", -0.5, len(rules) - 0.5, tickvals=places, ticktext=labels, showgrid=False)
    return Figure("The five best coin-flip rules", traces, x_axis, theme.axis("Accuracy", 0, 1))


def coin_view(tried: str, pick: str, step: str) -> View:
    """Follow the rule that the student picked, as far as the step that they have reached."""
    rules = coin_finalists()[tried]
    rule = rules.loc[pick]
    accuracy = rule["r"] / rule["n"]
    unit = estimate(rule["r"], rule["n"], rule["prior"])
    lower, upper = unit.interval()
    sentences = [
        f"Rule {pick} says “{rule['rule'].partition(' =>')[0]}, so the outcome is heads”. It was right on "
        f"{rule['r']:g} of {rule['n']:g} training rows, which is {percent(accuracy)}. From those counts alone, Unit "
        f"estimates {unit.value:.2f}, with a 95% interval of {lower:.2f} to {upper:.2f}."
    ]
    if step == "pick" and accuracy < (rules["r"] / rules["n"]).max():
        sentences.append("Another of the five did better. Pick the best, and then go to step 2.")
    elif step == "pick":
        sentences.append(f"None of the {SEARCHES[tried]} rules did better. Now go to step 2.")
    else:
        sentences.append(
            f"On fresh rows it is right on {rule['test_r']:g} of {rule['test_n']:g}, which is "
            f"{percent(rule['test_r'] / rule['test_n'])}. Its true probability is 0.5, like that of every rule here."
        )
    if step == "assess":
        verdict = "holds" if rule["lower"] <= 0.5 <= rule["upper"] else "still misses"
        sentences.append(
            "The assessed estimate sees only the training rows, but judges each by a classifier that was fitted "
            f"without it. It says {rule['estimate']:.2f}, and its interval of {rule['lower']:.2f} to "
            f"{rule['upper']:.2f} {verdict} the truth."
        )
    return View(coin_figure(rules, pick, step), sentences)


@CHAPTER.lesson("coin-flips", "The best of many coin flips")
def coin_flips() -> Lesson:
    tried = Choice("tried", "Rules tried", SEARCHES, default="1000")
    pick = Choice("pick", "Your pick", {name: name for name in FINALISTS})
    step = Choice("step", "Step", STEPS)
    views = Ahead(coin_view, tried, pick, step)
    rules = coin_finalists()["1000"]
    return Lesson(
        guess=percent_question(
            f"A table has {TRAINING_ROWS} rows, and every cell is a fair coin flip, the outcome too. You try 1,000 "
            "rules for predicting the outcome, each of which covers about 25 rows. How accurate is the best of them "
            "on this table?",
            (rules["r"] / rules["n"]).max(),
            0.06,
            "There is nothing to learn here, yet among 1,000 rules some are very lucky.",
        ),
        task="Pick the rule that looks best. Test it on fresh data. Then see what the assessed estimate, which has no "
        "fresh data, makes of it.",
        controls=[tried, pick, step],
        ahead=views,
        view=views,
        exercises=[
            percent_question(
                "Suppose that you tried a million rules. How accurate would you expect the best to be on fresh data?",
                0.5,
                0.02,
                "The outcome is a coin flip, so no search can raise it. Only the training accuracy would climb.",
                hint="At step 2, compare the squares for 10, 100 and 1,000 rules.",
            ),
            ChoiceQuestion(
                "Why is Unit's estimate of the best rule too high?",
                {
                    "The rule covers too few rows": "Few rows make an estimate rough, but not too high on average.",
                    "Its P(C) is wrong": "P(C) is about 0.5, as it should be.",
                    "It does not know that the rule was chosen for those very counts": RIGHT,
                },
                "The same counts mean less when they are the best of 1,000 than when the rule was fixed beforehand.",
            ),
        ],
    )


@cache
def protein_rules(max_length: int) -> pd.DataFrame:
    """Learn rules for helices, and keep those that cover a test example, with their two accuracies."""
    rules = lab.run("proteins", max_length=max_length).table
    rules = rules[rules["test_n"] > 0]
    return rules.assign(trained=rules["r"] / rules["n"], tested=rules["test_r"] / rules["test_n"])


def protein_view(max_length: int) -> View:
    """Set each protein rule's accuracy on new proteins against its accuracy in training."""
    rules = protein_rules(max_length)
    trained, tested = rules["trained"].to_numpy(), rules["tested"].to_numpy()
    unit = estimate(rules["r"].to_numpy(), rules["n"].to_numpy(), rules["prior"].to_numpy())
    within = np.sum(np.abs(unit.value - tested) <= p.T.default)
    traces = [theme.guide([0, 1], [0, 1], "As good as in training"), theme.dots("unit", trained, tested, "A rule")]
    axes = theme.axis("Accuracy in training", -0.02, 1.02), theme.axis("On new proteins", -0.04, 1.04)
    return View(
        Figure("New accuracy against training accuracy", traces, *axes),
        [
            f"With up to {counted(max_length, 'condition')}, the learner finds {counted(len(rules), 'rule')} that can "
            f"be tested. The mean accuracy is {percent(trained.mean())} in training and {percent(tested.mean())} on "
            f"new proteins, and {np.sum(tested < trained)} of {len(rules)} got worse.",
            "Unit's posterior knows nothing of the search. By its significance, it expects "
            f"{unit.significance.sum():.1f} of {len(rules)} estimates to be within 0.025 of the truth. On new "
            f"proteins, the count is {within}.",
        ],
        link=Link("lab", {"domain": "proteins", "noise": 0, "max_length": max_length}),
    )


@CHAPTER.lesson("selection", "Why selected rules disappoint")
def selection() -> Lesson:
    max_length = whole_slider("max_length", "Most conditions in a rule", 5, 1, 10)
    views = Ahead(protein_view, max_length)
    rules = protein_rules(5)
    return Lesson(
        guess=percent_question(
            "A learner tries thousands of rules for where real proteins form a helix, and keeps the most accurate. "
            f"They average {percent(rules['trained'].mean())} in training. What do they average on new proteins?",
            rules["tested"].mean(),
            0.07,
            "A rule is kept partly for being good and partly for being lucky, and luck does not repeat.",
        ),
        task="Let the rules be shorter, and then longer. Longer rules give the learner more to choose from.",
        controls=[max_length],
        ahead=views,
        view=views,
        exercises=[
            ChoiceQuestion(
                "Go from rules of 2 conditions to rules of 10. What happens to the gap between the two accuracies?",
                {
                    "It closes": "Compare the two averages under the chart, at 2 and at 10.",
                    "It stays about the same": "Training accuracy climbs. Does accuracy on new proteins keep up?",
                    "It widens": RIGHT,
                },
                "The more rules there are to choose from, the more of the winners' accuracy is luck.",
            ),
            ChoiceQuestion(
                "What would give honest estimates for these rules?",
                {
                    "Keeping only those with the best training accuracy": "That selects for luck once more.",
                    "Judging them on examples that played no part in choosing them": RIGHT,
                    "Asking for 99% intervals": "Those are wider, but still centred on the lucky counts.",
                },
                "A test set does that, and so does cross-validation, which the Rule table's assessed estimate uses.",
            ),
        ],
    )
