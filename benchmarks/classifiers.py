"""Wrong ML, right ML and Bayes as classifiers: on Asia, and as naive Bayes on the drug data."""

import pandas as pd

from cpest import data, networks
from cpest.common.wording import with_error
from cpest.networks.classifiers import FIGURES

SIZES, REPEATS = (10, 50, 500), 50


def show(title: str, table: pd.DataFrame) -> None:
    figures = {name: list(map(with_error, table[name], table[f"{name}_se"])) for name in FIGURES}
    print(f"\n{title}\n{table[['size', 'estimate']].assign(**figures).to_string(index=False)}")


if __name__ == "__main__":
    for target in ("lung", "bronc"):
        show(f"Asia, {target}", networks.classifier_study(networks.asia(), target, sizes=SIZES, repeats=REPEATS))
    net, rows = networks.network_from_edges(
        "potent -> *", pd.read_csv(data.DRUGS).drop(columns=list(data.DRUG_NON_FEATURES))
    )
    show("Drugs, potent", networks.classifier_study(net, "potent", rows, sizes=SIZES, repeats=REPEATS))
