"""Whatever happens to a file, reading it gives a sound result or an InputError. The undamaged file must read."""

import pytest

import cpest
from tests.conftest import SAMPLES, STORED
from tests.damage import ROUNDS, read_damaged

RULES, WILD = SAMPLES / "rules", SAMPLES / "rules/wild"
WITHOUT_COUNTS = ["wittgenstein.txt", "imodels.csv"]
NEWER_FORMATS = [
    "rpart_knitr.txt",
    "sklearn_tree.dot",
    "sklearn-two-trees.txt",
    "weka_reptree.txt",
    "weka_fpgrowth.txt",
    "tidyrules_c50.csv",
    "mlxtend_printed.txt",
    "efficient_apriori.txt",
    "arules_old_inspect.txt",
    "tree.pmml",
]
WITH_COUNTS = [
    *sorted(path for path in RULES.glob("*.*") if path.name not in WITHOUT_COUNTS),
    *(WILD / name for name in NEWER_FORMATS),
    *(SAMPLES / "cases" / name for name in ("partykit_print.txt", "if_then_proba.txt", "rpart_loss_levels.txt")),
    *sorted(STORED.glob("rules-*")),
]
BRITTLE = (".xlsx", ".pmml")  # Nearly any damage makes these unreadable.
COUNTED = [*WITHOUT_COUNTS, "weka-jrip.txt", "c50-tree.txt", "scikit-learn.txt", "orange.txt", "arules-write.csv"]


def is_sound(table):
    return ((table.r >= 0) & (table.r <= table.n) & ~(table.prior <= 0) & ~(table.prior >= 1)).all()


@pytest.mark.parametrize("path", WITH_COUNTS, ids=lambda path: path.name)
def test_reading(path):
    tables = read_damaged(path, lambda content: cpest.read_rules(content, total=600, skip_bad_rows=True))
    assert all(map(is_sound, tables))
    assert path.suffix in BRITTLE or len(tables) >= ROUNDS // 8


@pytest.mark.parametrize("name", COUNTED)
def test_counting(name):
    def count(content):
        return cpest.count_rules(content, SAMPLES / "passengers.csv", target="survived = yes", skip_bad_rows=True)

    tables = read_damaged(RULES / name, count)
    assert len(tables) >= ROUNDS // 8
    assert all(is_sound(table) and table.n.max() <= 8 for table in tables)


@pytest.mark.parametrize("name", ["label_encoded.txt", "pmml_first_true.pmml", "basket_lines.csv", "basket_long.csv"])
def test_counting_on_codes_and_baskets(name):
    def count(content):
        if name.endswith(".csv"):
            return cpest.count_rules(["{oat milk} => {rye bread}"], content, skip_bad_rows=True)
        data = SAMPLES / "cases" / ("ladder.csv" if name.endswith(".pmml") else "workshop.csv")
        return cpest.count_rules(content, data, skip_bad_rows=True)

    assert all(map(is_sound, read_damaged(SAMPLES / "cases" / name, count)))
