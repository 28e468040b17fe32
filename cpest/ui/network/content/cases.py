"""The answers for a file of cases, and how well they did."""

import pandas as pd

from cpest.common.errors import counted
from cpest.common.notes import warnings_in
from cpest.common.wording import percent
from cpest.networks.answers import ESTIMATES
from cpest.networks.model import describe
from cpest.ui.network import charts
from cpest.ui.network.question import Asked
from cpest.ui.shell.blocks import Blocks, Chart, Heading, Notice, Table, Text, small

NO_GRAPH = {"no_graph": "estimate", "no_graph_lower": "lower", "no_graph_upper": "upper"}
TITLES = {"no_graph": "No graph", "no_graph_lower": "95% from", "no_graph_upper": "95% to", **ESTIMATES}
MOST_LISTED = 100


def summary(cases: pd.DataFrame, asked: Asked, name: str, said: list[str]) -> Blocks:
    """What was answered, and how the cases were read, without what has been `said` of the data already."""
    lead = f"P({describe(asked.query)}) for {counted(len(cases), 'case')} from {name}, each given its own values."
    notes = [note for note in cases.attrs["notes"] if note not in said]
    if "no_graph" in cases:
        notes.insert(0, "“No graph” and its interval assume no graph. The three estimates take this one as given.")
    warnings = warnings_in(notes)
    blocks: Blocks = [Text(lead, "lead"), small(" ".join(note for note in notes if note not in warnings))]
    return [*blocks, Notice("\n".join(warnings), "warning")] if warnings else blocks


def shown(cases: pd.DataFrame) -> pd.DataFrame:
    """The cases' first column, their answers under the screen's names, and then the rest."""
    added = [column for column in TITLES if column in cases]
    own = cases.drop(columns=[*added, *TITLES.values()], errors="ignore")
    return pd.concat([own.iloc[:, :1], cases[added].round(3).rename(columns=TITLES), own.iloc[:, 1:]], axis=1)


def listing(cases: pd.DataFrame) -> Blocks:
    """The first cases' answers, for the handout."""
    width = 1 + sum(column in cases for column in TITLES)
    blocks: Blocks = [Heading("The cases"), Table(shown(cases.head(MOST_LISTED)).iloc[:, :width])]
    if len(cases) > MOST_LISTED:
        blocks.append(small(f"The first {MOST_LISTED} of {len(cases):,} cases."))
    return blocks


def scores(cases: pd.DataFrame) -> Blocks:
    """Accuracy and calibration, if the cases have their outcome."""
    if "scores" not in cases.attrs:
        return []
    scored, bands = pd.DataFrame(cases.attrs["scores"]).set_index("estimate"), pd.DataFrame(cases.attrs["calibration"])
    table = pd.DataFrame({"Estimate": scored.index.map(TITLES)}, scored.index)
    table["Accuracy"] = scored["accuracy"].map(percent)
    table["Brier score (lower is better)"] = scored["brier"].round(3)
    return [
        Heading(f"Against the outcome, in {counted(int(scored['cases'].iloc[0]), 'case')}"),
        Table(table),
        Chart(charts.calibration(bands), "Calibration of each estimate"),
        small(
            "An answer is accurate if it is over one half where the query is true, and under it elsewhere. A well "
            "calibrated estimate keeps to the diagonal, and a point of few cases can stray by chance. An undefined "
            "answer is scored as a blind guess. Cases that are also in the data flatter every estimate."
        ),
    ]
