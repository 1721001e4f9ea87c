"""A decision tree or a random forest, on which words and n-grams a text has."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from core.maths.forest import forest_arrays, forest_mean, path_changes
from core.model import Context
from core.tasks.classify.model import Explanation, TrainingData
from core.tasks.classify.models.bags import BagClassifier
from core.tasks.classify.options import ForestOptions, TreeOptions

_DOUBT = 0.02  # Added to every share, since a pure leaf is no proof.
_MOST_VALUES = 30_000_000  # In all the nodes together.


class Trees(BagClassifier):
    options: TreeOptions
    explanation_method = "what each question on its path changed"

    def _fit(self, data: TrainingData, context: Context) -> None:
        x, options = self.fit_transform(data.texts), self.options
        count = options.trees if isinstance(options, ForestOptions) else 1
        most_leaves = _MOST_VALUES // (2 * len(self.labels) * count)
        shape = {
            "max_depth": options.deepest,
            "min_samples_leaf": options.smallest_leaf,
            "max_leaf_nodes": max(most_leaves, 2) if most_leaves < len(data.texts) else None,
            "random_state": context.seed,
        }
        if isinstance(options, ForestOptions):
            forest = RandomForestClassifier(count, n_jobs=context.threads, **shape)
            self.arrays |= forest_arrays(forest.fit(x, data.y).estimators_)
        else:
            self.arrays |= forest_arrays([DecisionTreeClassifier(**shape).fit(x, data.y)])
        self.arrays["value"] = self.arrays["value"].astype(np.float32)

    def decision_function(self, texts: Sequence[str]) -> np.ndarray:
        return np.asarray(np.log(forest_mean(self.arrays, self.transform(texts)) + _DOUBT))

    def explain(self, text: str, label: str) -> Explanation:
        x = self.transform([text]).toarray()[0]
        return self.token_weights(path_changes(self.arrays, x, self.labels.index(label)), text)
