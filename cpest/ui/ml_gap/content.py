"""Right and wrong maximum likelihood on three variables."""

import numpy as np
import pandas as pd

from cpest.common.wording import number, percent
from cpest.networks.answers import ESTIMATES
from cpest.networks.three_variable_studies import Experiment, three_variable_study
from cpest.networks.three_variables import Tally
from cpest.ui.ml_gap import charts
from cpest.ui.shell.blocks import Beside, Blocks, Chart, Heading, Headline, Note, Table, Text, call, small

CELLS = ["P(y)", "P(x1 | y)", "P(x2 | y)", "P(x1 | ¬y)", "P(x2 | ¬y)"]
COUNTS = dict(zip(Tally._fields, ["n(y)", "n(x1, y)", "n(x2, y)", "n(¬y)", "n(x1, ¬y)", "n(x2, ¬y)"], strict=True))
P_Y = np.arange(1, 100) / 100
SIZES = [10, 20, 50, 100, 200, 500, 1000]
STEPS = 300


def right_ml(tally: Tally) -> str:
    low, high = (number(round(float(end), 9)) for end in tally.best_range())
    return low if low == high else f"{low} or {high}"


def answers(tally: Tally, alpha: float) -> Blocks:
    wrong = float(tally.wrong_ml())
    values = {
        "wrong_ml": "undefined" if np.isnan(wrong) else number(wrong),
        "right_ml": right_ml(tally),
        "bayes": number(float(tally.bayes(alpha))),
    }
    return [
        Text(f"P(y | x1, x2), from {tally.y + tally.not_y:,} training rows:", "lead"),
        Headline(values),
        Chart(charts.likelihood(tally), "The likelihood of data and evidence along w"),
    ]


def why(tally: Tally) -> Blocks:
    wrong, (low, high) = float(tally.wrong_ml()), tally.best_range()
    zeros = " and ".join(f"{COUNTS[name]} = 0" for name, count in tally._asdict().items() if count == 0)
    if np.isnan(wrong):
        said = (
            f"Wrong ML is undefined: with {zeros}, its tables call x1 and x2 together impossible, yet they have just "
            "been seen."
        )
    else:
        factor = np.exp(tally.likelihood(low) - tally.likelihood())
        said = (
            f"Right ML's tables make all that was seen {number(float(factor), 3)} times as probable as wrong ML's do."
        )
        said += f" Wrong ML is misled by {zeros}, which it takes for an impossibility." * bool(zeros and factor > 1.001)
    blocks: Blocks = [
        Text(f"The new instance's x1 and x2 are data too, so the likelihood is P(D)·P(E), not P(D) alone. {said}")
    ]
    if high - low > 1e-4:
        blocks.append(
            Note(
                f"Right ML is not unique: w = {number(float(low))} and w = {number(float(high))} are equally likely.",
                "warning",
            )
        )
    elif len(tally.maxima()) > 1:
        blocks.append(Note("The likelihood has a second, lower maximum. EM can end there, so it needs several starts."))
    return blocks


def workings(tally: Tally, alpha: float) -> Blocks:
    w = float(tally.best_range()[0])
    fits = dict(zip(ESTIMATES, (tally.tables(), tally.tables(w), tally.tables(alpha=alpha)), strict=True))
    table = pd.DataFrame.from_dict({key: values.round(9) for key, values in fits.items()}, "index", columns=CELLS)
    changed = [
        (key, cell) for key in table.index for cell in CELLS if abs(table[cell][key] - table[cell]["wrong_ml"]) > 5e-5
    ]
    table.insert(0, "Tables", list(ESTIMATES.values()))
    empty = " A row that no data fills is shown as ½." * (not tally.y or not tally.not_y)
    return [
        Heading("Each estimate's tables"),
        Table(table, changed),
        small(
            f"Marked cells differ from wrong ML's. Right ML counts the new instance as {number(w)} of a y and "
            f"{number(1 - w)} of a ¬y.{empty}"
        ),
        Heading("EM's steps"),
        Text(
            "Each step counts the new instance as w of a y, refits the tables, and asks them for a new w. It can "
            "never leave a zero, so it must not start from one."
        ),
        Chart(charts.em_steps(tally, STEPS), "EM's steps from several starts"),
        Heading("Why Bayes needs no repair"),
        Text(
            "Bayes averages over all tables. The average of P(y, x1, x2) is its value at the average tables, and so "
            "is that of P(x1, x2); their ratio is the posterior given data and evidence together. So fitting first "
            "and conditioning afterwards is right for Bayes. A maximum has no such property: it moves when the "
            "evidence joins the data."
        ),
    ]


def tally_code(tally: Tally, alpha: float) -> str:
    sides = (
        f"[('yes', {', '.join(str(int(x)) for x in tally[:3])}), ('no', {', '.join(str(int(x)) for x in tally[3:])})]"
    )
    return f"""import pandas as pd
from cpest import networks

net = networks.Network({{v: ["yes", "no"] for v in ("y", "x1", "x2")}}, {{"x1": ["y"], "x2": ["y"]}})
rows = [
    (y, "yes" if i < x1 else "no", "yes" if i < x2 else "no")
    for y, n, x1, x2 in {sides}
    for i in range(n)
]
data = pd.DataFrame(rows, columns=["y", "x1", "x2"])
a = networks.estimate(net, data, {{"y": "yes"}}, {{"x1": "yes", "x2": "yes"}}, alpha={alpha!r})
print(a.wrong_ml, a.right_ml, a.bayes)"""


def curves(experiment: Experiment) -> Blocks:
    study = three_variable_study(P_Y, **vars(experiment))
    right, bayes = study["right_ml_rmse"], study["bayes_rmse"]
    error = study.filter(regex="_se$").max().max()
    never = " Curves are missing where wrong ML was never defined." * bool(study.isna().any().any())
    return [
        Text(
            f"On {experiment.size:,} training rows, wrong ML is undefined up to "
            f"{percent(study['wrong_ml_undefined_share'].max())} of the time. On all training sets, right ML has a "
            f"lower √MSE than Bayes at {int((right < bayes).sum())} of {len(study)} values of P(y).",
            "lead",
        ),
        Chart(charts.curves(study), "Root mean squared error against P(y)"),
        small(
            f"From seeded samples for each n(y); no standard error exceeds {number(error, 2)}. Tied maxima count as "
            f"their midpoint.{never}"
        ),
    ]


def at_one_point(experiment: Experiment, p_y: float) -> Blocks:
    estimates, truth = experiment.spread(p_y), float(experiment.truth(p_y))
    gap = Chart(charts.gap_by_size(experiment.gap_by_size(p_y, SIZES)), "The gap against training size")
    return [
        Heading(f"At P(y) = {number(p_y)}, where the truth is {number(truth, 3)}"),
        Beside([Chart(charts.spread(estimates, truth), "The spread of the estimates"), gap]),
        small(
            f"The estimates on {estimates.shape[1]:,} training sets, of which wrong ML is undefined on "
            f"{percent(np.isnan(estimates[0]).mean())}; and the gap, where both ML estimates exist, against the "
            "training size."
        ),
    ]


def study_code(experiment: Experiment, p_y: float) -> str:
    return (
        "from cpest import networks\n\nstudy = "
        f"{call('networks.three_variable_study', f'[{p_y!r}]', **vars(experiment))}\nprint(study.T)"
    )
