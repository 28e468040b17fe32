"""The rule tables that the page offers to someone who has brought none."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from cpest import data, lab
from cpest.ui.shell.files import File

TEMPLATE = b"""rule,class,r,n,prior,test_r,test_n
fever and cough,flu,18,20,0.3,41,50
fever and rash,flu,3,3,0.3,4,7
no fever,healthy,152,190,0.6,370,480
"""


class Example(NamedTuple):
    """`rules` and `training` make the content of a file, when it is first asked for."""

    title: str
    rules: Callable[[], Any]
    credit: str = ""
    training: Callable[[], pd.DataFrame] | None = None
    target: str = ""  # The class column of the training data.


def _untested() -> pd.DataFrame:
    return lab.run("drugs").table.drop(columns=["test_r", "test_n"])


def _drugs() -> pd.DataFrame:
    return pd.read_csv(data.DRUGS).drop(columns=["compound", "activity"])


def _drug_tree() -> bytes:
    from sklearn.tree import DecisionTreeClassifier, export_text

    features = _drugs()
    potent = features.pop("potent")
    tree = DecisionTreeClassifier(max_depth=5, min_samples_leaf=3, random_state=0).fit(features, potent)
    return export_text(tree, feature_names=list(features), decimals=4, show_weights=True).encode()


EXAMPLES = {
    "proteins": Example("Protein helices", lambda: data.PROTEIN_RULES, data.PROTEIN_CREDIT),
    "tree": Example("Drugs: a tree with its data", _drug_tree, data.DRUG_CREDIT, _drugs, "potent"),
    "krk": Example("KRK chess, 10% noise", lambda: lab.run("krk", noise=0.1).table),
    "untested": Example("Drugs, no test counts", _untested, data.DRUG_CREDIT),
    "template": Example("The template", lambda: TEMPLATE, "These three rules are made up."),
}


def example_files(name: str) -> tuple[File, File | None]:
    """An example's rules, and its training data if it has any."""
    example = EXAMPLES[name]
    rules = File(f"the example “{example.title}”", example.rules(), example.credit)
    if example.training is None:
        return rules, None
    return rules, File("its training data", example.training())
