"""The pages and their addresses."""

from typing import NamedTuple


class Entry(NamedTuple):
    script: str
    path: str
    title: str
    icon: str
    question: str


# fmt: off
PAGES = {
    "explorer": Entry("pages/explorer.py", "", "Explorer", "🎚️",
                      "How probable is C given A, and how far can that estimate be trusted?"),
    "rules": Entry("pages/rules.py", "rules", "Rule table", "📋", "Which of these rules can be trusted?"),
    "lab": Entry("pages/lab.py", "lab", "Lab", "🧪", "Learn rules from raw data, and put the estimators to the test."),
    "ml_gap": Entry("pages/ml_gap.py", "ml-gap", "ML gap", "⚖️",
                    "Right and wrong maximum likelihood for P(y | x1, x2), in the network Y → X1, Y → X2."),
    "network": Entry("pages/network.py", "network", "Your network", "🕸️",
                     "Three estimates of P(query | evidence) in any Bayesian network."),
    "lessons": Entry("pages/lessons.py", "lessons", "Lessons", "🎓", "Guess first, then move the sliders."),
}
# fmt: on
