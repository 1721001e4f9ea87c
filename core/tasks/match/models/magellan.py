"""Magellan (Konda et al. 2016): similarity features, and the learner that cross-validates best."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from core.compute.parallel import in_threads, threads_allowed
from core.data.splits import assign_folds
from core.maths.forest import forest_arrays, forest_mean
from core.model import Context, State, Step
from core.tasks.match.data import MatchData
from core.tasks.match.metrics import best_f1
from core.tasks.match.model import MatchModel
from core.tasks.match.models.similarities import commonest_attributes, pair_features
from core.tasks.match.options import MagellanOptions
from core.tasks.match.records.tables import Tables, in_blocks

Arrays = Mapping[str, np.ndarray]

_MOST_SVM_ROWS = 6_000  # Its cost grows with the square of their number.
_ROWS_AT_ONCE = 2_000


class Learner(NamedTuple):
    fit: Callable[[np.ndarray, np.ndarray, int], Arrays]  # From features, labels and a seed.
    score: Callable[[Arrays, np.ndarray], np.ndarray]


def _fit_forest(x: np.ndarray, y: np.ndarray, seed: int) -> Arrays:
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(
        100, min_samples_leaf=2, n_jobs=threads_allowed(), random_state=seed
    )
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
        for block in in_blocks(x, _ROWS_AT_ONCE)
    ]
    return np.asarray(expit(2 * (np.concatenate(margins) + arrays["bias"])))


LEARNERS = {
    "forest": Learner(_fit_forest, _score_trees),
    "svm": Learner(_fit_svm, _score_svm),
    "logistic": Learner(_fit_logistic, _score_logistic),
    "tree": Learner(_fit_tree, _score_trees),
}


@dataclass(frozen=True, eq=False)
class Magellan(MatchModel):
    fields: list[str]
    attributes: list[str]
    learner: str
    arrays: Arrays
    doubt = 1.0

    @classmethod
    def fit(cls, data: MatchData, options: MagellanOptions, context: Context) -> Self:
        tables, train = data.tables, data.train_with_both_answers()
        fields = [str(f) for f in tables.left.fields if f in tables.right.fields and f != "id"]
        attributes = commonest_attributes(tables, options.attributes) if options.attributes else []
        if attributes:
            context.notes.append(f"extracted {', '.join(attributes)}.")
        x, y = pair_features(tables, train.rows, fields, attributes), train.is_match

        learner: str = options.learner
        if learner == "auto":
            folds = min(options.folds, int(y.sum()), int((~y).sum()))
            f1 = {}
            for name, candidate in LEARNERS.items():
                f1[name] = _cross_validate(candidate, x, y, folds, context.seed)
                context.report(Step(len(f1) / (len(LEARNERS) + 1)))
            learner = max(f1, key=f1.__getitem__)
            listed = ", ".join(f"{name} {value:.1%}" for name, value in f1.items())
            context.notes.append(f"cross-validation picked {learner} (F1: {listed}).")

        return cls(fields, attributes, learner, LEARNERS[learner].fit(x, y, context.seed))

    def score(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        features = partial(pair_features, tables, fields=self.fields, attributes=self.attributes)
        score = LEARNERS[self.learner].score
        return np.concatenate([score(self.arrays, features(block)) for block in in_blocks(pairs)])

    def state(self) -> State:
        strings = {"fields": self.fields, "attributes": self.attributes, "learner": [self.learner]}
        return State(dict(self.arrays), strings)

    @classmethod
    def restore(cls, state: State, options: MagellanOptions) -> Self:
        strings = state.strings
        return cls(strings["fields"], strings["attributes"], strings["learner"][0], state.arrays)


def _cross_validate(learner: Learner, x: np.ndarray, y: np.ndarray, folds: int, seed: int) -> float:
    """Return the F1 of the out-of-fold scores at their best threshold. The pairs come shuffled."""
    fold, scores, by_label = np.empty(len(y), int), np.empty(len(y)), np.argsort(y, kind="stable")
    fold[by_label] = assign_folds(by_label, y[by_label], folds)
    parts = [fold == number for number in range(folds)]

    def held_out_scores(held: np.ndarray) -> np.ndarray:
        return learner.score(learner.fit(x[~held], y[~held], seed), x[held])

    for held, found in zip(parts, in_threads(held_out_scores, parts), strict=True):
        scores[held] = found
    return best_f1(scores, y)
