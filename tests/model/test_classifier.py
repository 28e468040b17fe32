import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import cpest
from cpest.data import STAFF


def test_it_gives_asks_estimates_for_words_and_gaps():
    table = pd.read_csv(STAFF).head(300).assign(age=lambda rows: rows.age.mask(rows.index % 9 == 0))
    features = table.drop(columns="left")
    model = cpest.Classifier().fit(features, table.left)
    assert model.predict_proba(features)[:, 1] == pytest.approx(cpest.ask(table, "left = yes", features).estimate)
    assert set(model.predict(features)) == {"no", "yes"}


def test_several_classes_in_a_pipeline():
    features, labels = load_iris(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), cpest.Classifier(seed=1))
    assert cross_val_score(pipeline, features, labels, cv=2).mean() > 0.9
    chances = clone(pipeline).fit(features, labels).predict_proba(features)
    assert chances.shape == (150, 3)
    assert chances.sum(axis=1) == pytest.approx(1)


def test_misuse_is_refused_as_scikit_learn_does():
    features = np.random.default_rng(0).normal(size=(40, 2))
    with pytest.raises(NotFittedError):
        cpest.Classifier().predict(features)
    with pytest.raises(ValueError, match="1 class"):
        cpest.Classifier().fit(features, np.zeros(40))
    with pytest.raises(ValueError, match="expecting 2 features"):
        cpest.Classifier().fit(features, features[:, 0] > 0).predict(features[:, :1])


def test_noise_is_shared_among_the_other_classes():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 5, 600)
    labels = np.where(rng.random(600) < 0.25, (truth + rng.integers(1, 5, 600)) % 5, truth)
    features = pd.DataFrame({"kind": np.array(list("abcde"))[truth]})
    chances = cpest.Classifier(noise=0.25).fit(features, labels).predict_proba(features)
    assert chances[np.arange(600), truth].mean() > 0.85
