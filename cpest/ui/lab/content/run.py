"""The tab "One run": rules that were just learnt, and how the estimators did on them."""

from dataclasses import dataclass, field
from typing import Any

from cpest.common.errors import counted
from cpest.common.notes import warnings_in
from cpest.lab.trial import Trial
from cpest.plot import evaluation as charts
from cpest.rules.analysis import Analysis
from cpest.rules.evaluation.errors import mean_error
from cpest.rules.evaluation.tuning import Tuning
from cpest.tables.data import DataTable
from cpest.ui.common import judging
from cpest.ui.shell.blocks import Blocks, Chart, Heading, Notice, call, small


@dataclass(frozen=True)
class Task:
    """What to learn from: a built-in domain or the user's table, with the options of `lab.run`."""

    title: str
    domain: str | DataTable
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.domain, str)


def summary(trial: Trial) -> Blocks:
    """How many rules were learnt, and how the data was read."""
    learnt = f"Learnt {counted(len(trial.table), 'rule')} from {len(trial.training):,} examples."
    said = warnings_in(trial.notes)
    return [small(" ".join([learnt, *(note for note in trial.notes if note not in said)]))]


def warnings(trial: Trial) -> Blocks:
    """The notes that bear on the result."""
    return [Notice(note, "warning") for note in warnings_in(trial.notes)]


def errors(trial: Trial, rules: Analysis) -> Blocks:
    """Each estimator's error on the test set."""
    if trial.assessed is None:
        return judging.error_report(rules, Tuning(rules), trial.validated)
    others = {"Assessed": mean_error(rules, trial.assessed)}
    return [
        *judging.error_report(rules, Tuning(rules), trial.validated, others),
        small("Assessed allows for the rules' having been selected. It sees the training data, and not the test set."),
    ]


def significance(rules: Analysis, method: str) -> Blocks:
    """Whether significance kept its promise, and how much accuracy the rules lost on new examples."""
    return [
        Heading("Significance"),
        *judging.significance(rules, method),
        Heading("Accuracy in training, and on new examples"),
        _shrinkage(rules),
    ]


def _shrinkage(rules: Analysis) -> Chart:
    """Each rule's accuracy on new examples against its accuracy in training."""
    judged = rules.table.frame.iloc[rules.judged]
    trained = "Training accuracy r/n", judged["r"] / judged["n"]
    tested = "Accuracy on new examples", rules.target[rules.judged]
    figure = charts.scatter(judged, "rule", trained, tested, "As good as in training", 340)
    return Chart(figure, "New accuracy against training accuracy")


def code(task: Task, noise_model: str) -> str:
    """The same run in Python."""
    if isinstance(task.domain, DataTable):
        learn = call("lab.run", repr(task.title), **task.options, **task.domain.options.keywords())
    else:
        learn = call("lab.run", repr(task.domain), **task.options)
    assess = call(
        "cpest.assess_rules",
        'run.table[["rule", "class"]]',
        "run.training",
        "target=run.training.columns[-1]",
        "groups=run.groups",
        noise=task.options["noise"],
    )
    return f"""import cpest
from cpest import lab

run = {learn}
print(cpest.evaluate_rules(run.table, noise_model={noise_model!r}))
print(run.cross_validate(noise_model={noise_model!r}))
assessed = {assess}"""
