"""The classical learners: fitted by scikit-learn, then kept and run as plain arrays."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from core.maths.forest import forest_arrays, forest_mean

Arrays = Mapping[str, np.ndarray]

_MOST_SVM_ROWS = 6_000  # Its cost grows with the square of their number.
_ROWS_AT_ONCE = 2_000


class Learner(NamedTuple):
    fit: Callable[[np.ndarray, np.ndarray, int], Arrays]  # From features, labels and a seed.
    score: Callable[[Arrays, np.ndarray], np.ndarray]


def _fit_forest(x: np.ndarray, y: np.ndarray, seed: int) -> Arrays:
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(100, min_samples_leaf=2, random_state=seed)
    return forest_arrays(forest.fit(x, y).estimators_)


def _fit_tree(x: np.ndarray, y: np.ndarray, seed: int) -> Arrays:
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(max_depth=8, min_samples_leaf=3, random_state=seed)
    return forest_arrays([tree.fit(x, y)])


def _score_trees(arrays: Arrays, x: np.ndarray) -> np.ndarray:
    return forest_mean(arrays, x)[:, 1]


def _fit_logistic(x: np.ndarray, y: np.ndarray, seed: int) -> Arrays:
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=10, max_iter=2_000).fit(x, y)
    return {"weights": model.coef_[0], "bias": model.intercept_}


def _score_logistic(arrays: Arrays, x: np.ndarray) -> np.ndarray:
    return np.asarray(expit(x @ arrays["weights"] + arrays["bias"]))


def _fit_svm(x: np.ndarray, y: np.ndarray, seed: int) -> Arrays:
    from sklearn.svm import SVC

    kept = np.union1d(np.arange(min(len(y), _MOST_SVM_ROWS)), [y.argmin(), y.argmax()])
    gamma = 1 / (x.shape[1] * x.var() or 1)
    svm = SVC(C=10, gamma=gamma).fit(x[kept], y[kept])
    return {
        "supports": svm.support_vectors_,
        "weights": svm.dual_coef_[0],
        "bias": svm.intercept_,
        "gamma": np.array([gamma]),
    }


def _score_svm(arrays: Arrays, x: np.ndarray) -> np.ndarray:
    margins = [
        np.exp(-arrays["gamma"] * cdist(block, arrays["supports"], "sqeuclidean"))
        @ arrays["weights"]
        for block in np.array_split(x, len(x) // _ROWS_AT_ONCE + 1)
    ]
    return np.asarray(expit(2 * (np.concatenate(margins) + arrays["bias"])))


LEARNERS = {
    "forest": Learner(_fit_forest, _score_trees),
    "svm": Learner(_fit_svm, _score_svm),
    "logistic": Learner(_fit_logistic, _score_logistic),
    "tree": Learner(_fit_tree, _score_trees),
}
