"""The pages and their addresses."""

from pathlib import Path
from typing import NamedTuple

PACKAGE = Path(__file__).parents[2]
# A wheel has the dashboard inside the package; a checkout has it beside the package.
HOME = PACKAGE / "dashboard" if (PACKAGE / "dashboard").exists() else PACKAGE.parent


class Entry(NamedTuple):
    """A page: its script's name, its address, and what its heading says."""

    file: str
    path: str
    title: str
    icon: str
    question: str

    @property
    def heading(self) -> str:
        """The title, which on the home page also names the product."""
        return self.title if self.path else f"cpest {self.title}"

    @property
    def script(self) -> Path:
        return HOME / "pages" / f"{self.file}.py"


# In the order of the navigation: the home page, one's own data, and then teaching.
# fmt: off
PAGES = {
    "explorer": Entry("explorer", "", "Explorer", "🎚️",
                      "How probable is C given A, and how far can that estimate be trusted?"),
    "table": Entry("table", "table", "Your table", "🔎",
                   "Who is most likely to have an outcome, and how sure is that?"),
    "rules": Entry("rules", "rules", "Rule table", "📋", "Which of these rules can be trusted?"),
    "network": Entry("network", "network", "Your network", "🕸️",
                     "Three estimates of P(query | evidence) in any Bayesian network."),
    "lessons": Entry("lessons", "lessons", "Lessons", "🎓", "Guess first, then try it, then check yourself."),
    "ml_gap": Entry("ml_gap", "ml-gap", "ML gap", "⚖️",
                    "A disease and two tests: why the usual maximum-likelihood estimate is wrong."),
    "lab": Entry("lab", "lab", "Lab", "🧪", "Learn rules from raw data, and put the estimators to the test."),
}
# fmt: on
