"""What the ML gap page says about one table of counts, told as a disease (Y) and two tests for it (X1, X2)."""

import numpy as np
import pandas as pd

from cpest.common.errors import counted
from cpest.common.wording import number
from cpest.networks.answers import ESTIMATES
from cpest.networks.studies.three_variables import Tally
from cpest.ui.ml_gap import charts
from cpest.ui.shell.blocks import Blocks, Chart, Heading, Headline, Notice, Table, Text, small

CELLS = ["P(y)", "P(x1 | y)", "P(x2 | y)", "P(x1 | ¬y)", "P(x2 | ¬y)"]
VISIBLE = 5e-5  # Estimates that are closer than this look the same on the page.


def right_ml(tally: Tally) -> str:
    """Word right ML's answer, which need not be one number."""
    if tally.is_flat():
        return "any value"
    return " or ".join(number(w) for w in tally.best_maxima())


def network() -> Chart:
    """Draw the network."""
    return Chart(charts.network(), "The network: the disease Y has an arrow to each test, X1 and X2")


def answers(tally: Tally, alpha: float) -> Blocks:
    """Tell the story, and give the three estimates."""
    wrong = float(tally.wrong_ml())
    values = {
        "wrong_ml": "undefined" if np.isnan(wrong) else number(wrong),
        "right_ml": right_ml(tally),
        "bayes": number(float(tally.bayes(alpha))),
    }
    story = (
        f"A clinic has records of {counted(tally.y + tally.not_y, 'patient')}: who was ill (y), and who was positive "
        "on test 1 (x1) and on test 2 (x2). A new patient is positive on both. How probable is the disease?"
    )
    return [Text(story, "lead"), Headline(values)]


def likelihood(tally: Tally) -> Blocks:
    """Draw the likelihood, and say why the two ML estimates differ or agree."""
    blocks: Blocks = [
        Chart(charts.likelihood(tally), "The likelihood of the records and the new patient, along w"),
        Text(
            "Wrong ML fits the network to the records alone. Right ML also uses the new patient, whose two positive "
            f"tests are data too: it maximises P(D)·P(E), not P(D). {comparison(tally)}"
        ),
    ]
    best = tally.best_maxima()
    if tally.is_flat():
        flat = "Right ML is not unique: the likelihood is flat, so every value from 0 to 1 is equally likely."
        blocks.append(Notice(flat, "warning"))
    elif len(best) > 1:
        tied = " and ".join(number(w) for w in best)
        blocks.append(Notice(f"Right ML is not unique: {tied} are equally likely.", "warning"))
    elif len(tally.maxima()) > 1:
        blocks.append(
            Notice("The likelihood has a second, lower maximum. EM can end there, so it needs several starts.")
        )
    return blocks


def comparison(tally: Tally) -> str:
    """Say how wrong ML's answer stands to right ML's. A zero count is blamed only where it parts them."""
    wrong = float(tally.wrong_ml())
    among_ill = _zeros("ill", tally.y, tally.x1_y, tally.x2_y)
    among_healthy = _zeros("healthy", tally.not_y, tally.x1_not_y, tally.x2_not_y)
    if np.isnan(wrong):
        return (
            f"Wrong ML is undefined: in the records {among_ill}, and {among_healthy}. So its tables call two positive "
            "tests impossible, yet they have just been seen."
        )
    if tally.is_flat():
        return f"Wrong ML's {number(wrong)} is one of the values that right ML allows."
    if any(abs(wrong - w) < VISIBLE for w in tally.best_maxima()):
        return f"Here that changes nothing: {number(wrong)} is a best answer either way."

    factor = 1 / float(tally.likelihood_against_best())
    if factor < 1.01:
        sentence = "The two sets of tables explain all that was seen almost equally well."
    else:
        sentence = f"Its tables make all that was seen {number(factor, 3)} times as probable as wrong ML's do."
    if among_ill or among_healthy:
        sentence += f" Wrong ML is misled by a zero: {among_ill or among_healthy}, which it takes for impossible."
    return sentence


def _zeros(state: str, patients: int, test_1: int, test_2: int) -> str:
    """Word the zero count that rules out two positive tests for the ill, or for the healthy; "" if there is none."""
    if patients == 0:
        return f"no patient was {state}"
    if test_1 == 0 and test_2 == 0:
        return f"no {state} patient was positive on either test"
    if test_1 == 0:
        return f"no {state} patient was positive on test 1"
    if test_2 == 0:
        return f"no {state} patient was positive on test 2"
    return ""


def workings(tally: Tally, alpha: float) -> Blocks:
    """Show each estimate's tables and EM's steps, and say why Bayes has no gap."""
    return [
        Heading("Each estimate's tables"),
        *_tables(tally, alpha),
        Heading("EM's steps"),
        Text(
            "Nobody knows whether the new patient is ill, so EM starts from a guess w and splits the patient: at "
            "w = 0.8, it adds 0.8 to the counts of the ill and 0.2 to those of the healthy. It refits the tables, "
            "asks them for a new w, and repeats. It must not start where a table has a zero, which it can never leave."
        ),
        Chart(charts.em_steps(tally), "EM's steps from several starts"),
        Heading("Why Bayes needs no repair"),
        Text(
            "Bayes averages over all tables. The average of P(y, x1, x2) is its value at the average tables, and so "
            "is that of P(x1, x2); their ratio is the posterior given data and evidence together. So fitting first "
            "and conditioning afterwards is right for Bayes. A maximum has no such property: it moves when the "
            "evidence joins the data."
        ),
    ]


def _tables(tally: Tally, alpha: float) -> Blocks:
    best = tally.best_maxima()
    w = best[0] if best else 0.5
    fits = {"wrong_ml": tally.tables(), "right_ml": tally.with_new_instance(w).tables(), "bayes": tally.tables(alpha)}
    table = pd.DataFrame(np.round(list(fits.values()), 9), index=list(fits), columns=CELLS)
    differs = (table - table.loc["wrong_ml"]).abs() > VISIBLE
    marked = [(key, cell) for key in fits for cell in CELLS if differs.loc[key, cell]]
    table.insert(0, "Tables", [ESTIMATES[key] for key in fits])

    which = "Right ML" if len(best) == 1 else "This one of right ML's equally likely fits"
    notes = [
        "Marked cells differ from wrong ML's.",
        f"{which} adds {number(w)} of the new patient to the ill, and {number(round(1 - w, 12))} to the healthy.",
    ]
    if tally.y == 0 or tally.not_y == 0:
        notes.append("A cell that no patient fills is shown as 0.5.")
    return [Table(table, marked), small(" ".join(notes))]


def code(tally: Tally, alpha: float) -> str:
    """Write the Python that gives the same three estimates from the general engine."""
    sides = [("yes", tally.y, tally.x1_y, tally.x2_y), ("no", tally.not_y, tally.x1_not_y, tally.x2_not_y)]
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
