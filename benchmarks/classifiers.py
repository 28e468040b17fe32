"""Wrong ML, right ML and Bayes as classifiers: on Asia, and as naive Bayes on the drug data."""

import numpy as np
import pandas as pd

from cpest import data, networks
from cpest.common.wording import with_error
from cpest.networks import samples
from cpest.networks.learning.classification import NewRows
from cpest.networks.learning.fitting import Prior
from cpest.networks.studies.classifiers import FIGURES

SIZES, REPEATS = (10, 50, 500), 50


def show(title: str, table: pd.DataFrame) -> None:
    figures = {name: list(map(with_error, table[name], table[f"{name}_se"])) for name in FIGURES}
    print(f"\n{title}\n{table[['size', 'estimate']].assign(**figures).to_string(index=False)}")


def show_shortcuts(size: int, data_sets: int = 10, test_rows: int = 5) -> None:
    """Compare the study's quick answers from incomplete training rows with those of `estimate`."""
    net, rng = networks.asia(), np.random.default_rng(0)
    differences = []
    for seed in range(data_sets):
        rows = networks.sample(net, test_rows + size, seed=seed)
        rows = rows.mask(rng.random(rows.shape) < 0.2)
        test, training = rows.iloc[:test_rows], rows.iloc[test_rows:]
        codes = samples.encode(net, training, net.states)
        quick = NewRows(net, samples.encode(net, test, net.states), "bronc").classify(codes, Prior(1), rng)
        for place, (_, row) in enumerate(test.drop(columns="bronc").iterrows()):
            answer = networks.estimate(net, training, {"bronc": "yes"}, row.dropna().to_dict())
            differences.append({name: quick[name][0, place] - getattr(answer, name) for name in ("right_ml", "bayes")})
    print(f"\nAsia, bronc, {size} rows with 20% missing: distance from `estimate` on {len(differences)} test rows")
    print(pd.DataFrame(differences).abs().agg(["mean", "max"]).round(4))


def main() -> None:
    for target in ("lung", "bronc"):
        show(f"Asia, {target}", networks.classifier_study(networks.asia(), target, sizes=SIZES, repeats=REPEATS))
    drugs = pd.read_csv(data.DRUGS).drop(columns=list(data.DRUG_NON_FEATURES))
    net, rows = networks.network_from_edges("potent -> *", drugs)
    show("Drugs, potent", networks.classifier_study(net, "potent", rows, sizes=SIZES, repeats=REPEATS))
    show_shortcuts(50)


if __name__ == "__main__":
    main()
