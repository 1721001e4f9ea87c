"""Decision trees on which words and runs of words a text has."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from core.maths.forest import forest_arrays, forest_mean, path_changes
from core.model import Context
from core.tasks.classify.examples import Lesson
from core.tasks.classify.model import Weights
from core.tasks.classify.models.bags import BagClassifier

_DOUBT = 0.02  # Added to every share, since a pure leaf is no proof.
_MOST_VALUES = 30_000_000  # In all the nodes together.


class Trees(BagClassifier):
    explanation_method = "what each question on its path changed"

    @abstractmethod
    def grow(self, x: sparse.csr_array, y: np.ndarray, threads: int, **shape: Any) -> list[Any]: ...

    def learn(self, lesson: Lesson, context: Context) -> None:
        x, options = self.first_features(lesson.train.texts), self.options
        most_leaves = _MOST_VALUES // (2 * len(self.labels) * getattr(options, "trees", 1))
        shape = {
            "max_depth": options.deepest,
            "min_samples_leaf": options.smallest_leaf,
            "max_leaf_nodes": max(most_leaves, 2) if most_leaves < len(lesson.train) else None,
            "random_state": context.seed,
        }
        self.arrays |= forest_arrays(self.grow(x, lesson.train.y, context.threads, **shape))
        self.arrays["value"] = self.arrays["value"].astype(np.float32)

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        return np.asarray(np.log(forest_mean(self.arrays, self.features(texts)) + _DOUBT))

    def explain(self, text: str, label: str) -> Weights:
        x = self.features([text]).toarray()[0]
        return self.shared_out(path_changes(self.arrays, x, self.labels.index(label)), text)


class DecisionTree(Trees):
    def grow(self, x: sparse.csr_array, y: np.ndarray, threads: int, **shape: Any) -> list[Any]:
        return [DecisionTreeClassifier(**shape).fit(x, y)]


class RandomForest(Trees):
    def grow(self, x: sparse.csr_array, y: np.ndarray, threads: int, **shape: Any) -> list[Any]:
        forest = RandomForestClassifier(self.options.trees, n_jobs=threads, **shape)
        return list(forest.fit(x, y).estimators_)
