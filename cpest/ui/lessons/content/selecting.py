"""Lessons on rules that were chosen because their counts looked best."""

from functools import cache

import numpy as np
import pandas as pd

from cpest import lab
from cpest.common import parameters as p
from cpest.common.errors import counted
from cpest.common.wording import percent
from cpest.rules.estimators import estimate
from cpest.ui.lessons.lesson import Chapter, Lesson
from cpest.ui.lessons.questions import RIGHT, ChoiceQuestion, percent_question
from cpest.ui.lessons.stage import Ahead, Figure, Link, View, whole_slider
from cpest.ui.shell import theme

CHAPTER = Chapter("Selecting")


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
