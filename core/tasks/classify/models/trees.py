"""A decision tree or a random forest, on which words and n-grams a text has."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from core.maths.forest import forest_arrays, forest_mean, path_changes
from core.model import Context
from core.tasks.classify.decoders import SeveralLabels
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
        are_sets = data.y.ndim == 2  # The variance of a label's 0s and 1s is its Gini impurity.
        if isinstance(options, ForestOptions):
            kind = RandomForestRegressor if are_sets else RandomForestClassifier
            forest = kind(count, max_features="sqrt", n_jobs=context.threads, **shape)
            self.arrays |= forest_arrays(forest.fit(x, data.y).estimators_)
        else:
            tree = (DecisionTreeRegressor if are_sets else DecisionTreeClassifier)(**shape)
            self.arrays |= forest_arrays([tree.fit(x, data.y)])
        self.arrays["value"] = self.arrays["value"].astype(np.float32)

    def decision_function(self, texts: Sequence[str]) -> np.ndarray:
        shares = forest_mean(self.arrays, self.transform(texts))
        against = np.log(1 - shares + _DOUBT) if isinstance(self.decoder, SeveralLabels) else 0
        return np.asarray(np.log(shares + _DOUBT) - against)

    def explain(self, text: str, label: str) -> Explanation:
        x = self.transform([text]).toarray()[0]
        return self.token_weights(path_changes(self.arrays, x, self.labels.index(label)), text)
