import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier

from core.maths.forest import forest_arrays, forest_mean
from core.maths.intervals import wilson_interval
from core.maths.pca import Pca

X = np.random.default_rng(0).normal(size=(200, 6)) * np.arange(1, 7)


def test_pca_agrees_with_scikit_learn():
    ours, theirs = Pca.fit(X, 2), PCA(2).fit(X)
    np.testing.assert_allclose(np.abs(ours(X)), np.abs(theirs.transform(X)), atol=1e-4)
    assert ours.variance_kept == pytest.approx(theirs.explained_variance_ratio_.sum())


def test_the_wilson_interval_agrees_with_scipy():
    expected = binomtest(17, 20).proportion_ci(method="wilson")
    assert wilson_interval(17 / 20, 20) == pytest.approx(tuple(expected), abs=1e-4)


def test_trees_as_arrays_predict_as_scikit_learns_do():
    forest = RandomForestClassifier(7, random_state=0).fit(X[:150], X[:150, 0] * X[:150, 1] > 0)
    np.testing.assert_allclose(
        forest_mean(forest_arrays(forest.estimators_), X), forest.predict_proba(X)
    )


def test_a_tree_that_points_back_at_itself_still_ends():
    arrays = {"roots": [0], "children": np.array([[0, 0]]), "value": np.ones((1, 1))}
    assert forest_mean(arrays | {"feature": np.array([0]), "split": np.zeros(1)}, X).all()
