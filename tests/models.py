"""Small fitted scikit-learn models, for the cases of samples/cases/expected.json that need one."""

import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier as Tree

from tests.conftest import SAMPLES

FIELDS = pd.read_csv(SAMPLES / "cases/model_rows.csv")
WORKSHOP = pd.read_csv(SAMPLES / "cases/workshop_numbers.csv")


def _encoded(encoder, number, **options):
    columns = ColumnTransformer([("cat", encoder, ["soil"])], remainder="passthrough", **options)
    return make_pipeline(columns, Tree(max_depth=2, random_state=0)).fit(FIELDS[["soil", number]], FIELDS["crop"])


def infrequent():
    return _encoded(OneHotEncoder(min_frequency=10), "depth")


def double_underscore():
    return _encoded(OneHotEncoder(), "max__depth")


def transformer_weights():
    return _encoded(OneHotEncoder(), "depth", transformer_weights={"remainder": 0.1})


def passthrough():
    return Pipeline([("scale", "passthrough"), ("tree", Tree(max_depth=1))]).fit(FIELDS[["depth"]], FIELDS["crop"])


def monotonic():
    return Tree(max_depth=4, monotonic_cst=[1, 0], random_state=0).fit(FIELDS[["depth", "max__depth"]], FIELDS["crop"])


def multi_output():
    outputs = FIELDS[["crop"]].assign(other=FIELDS["crop"][::-1].to_numpy())
    return MultiOutputClassifier(Tree(max_depth=1)).fit(FIELDS[["depth"]], outputs)


def scaled():
    pipeline = make_pipeline(StandardScaler(), Tree(max_depth=2, min_samples_leaf=8, random_state=0))
    return pipeline.fit(WORKSHOP[["weight", "hours"]], WORKSHOP["result"])


def boosted():
    model = GradientBoostingClassifier(n_estimators=1, max_depth=2, random_state=0)
    return model.fit(WORKSHOP[["weight", "hours"]], WORKSHOP["result"])
