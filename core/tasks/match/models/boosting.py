"""Fitting gradient-boosted trees (Friedman 2001), as the arrays of a forest."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from core.maths.forest import LEAF, forest_arrays, forest_mean
from core.model import Context, Step
from core.tasks.match.options import BoostedOptions

# From this many pairs, splitting on histograms is as accurate, and up to five times as quick.
# With few, it finds fewer of the matches at the usual threshold.
_MANY_PAIRS = 2_000
_BINS = 63
_TREES_FOR_A_REPORT = 10


def fit_boosted(
    x: np.ndarray, y: np.ndarray, options: BoostedOptions, context: Context
) -> dict[str, np.ndarray]:
    """Return trees whose mean is the logit."""
    from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier

    def report(number: int, loss: float) -> None:
        if (number + 1) % _TREES_FOR_A_REPORT == 0:
            context.report(Step((number + 1) / options.trees, float(loss)))

    shared = {
        "max_depth": options.depth,
        "learning_rate": options.learning_rate,
        "max_features": 0.15,
        "min_samples_leaf": int(np.clip(len(y) // 20, 1, 20)),
        "random_state": context.seed,
    }
    if len(y) < _MANY_PAIRS:
        booster = GradientBoostingClassifier(
            n_estimators=options.trees, subsample=0.7, init="zero", **shared
        ).fit(x, y, monitor=lambda n, booster, _: report(n, booster.train_score_[n] / 2))
        trees = forest_arrays(booster.estimators_[:, 0])
        trees["value"] *= options.trees * options.learning_rate
        return trees

    booster = HistGradientBoostingClassifier(
        max_iter=options.trees,
        max_leaf_nodes=None,
        max_bins=_BINS,
        l2_regularization=1,
        early_stopping=False,
        **shared,
    )
    with threadpool_limits(1, "openmp"):  # Its steps are too short for threads to share.
        for number, z in enumerate(booster.fit(x, y).staged_decision_function(x)):
            report(number, np.mean(np.logaddexp(0, z) - y * z))
    # scikit-learn has no public way to these trees.
    trees = forest_arrays([_as_decision_tree(tree.nodes) for (tree,) in booster._predictors])
    trees["value"] *= options.trees
    trees["value"] += booster.decision_function(x[:1]) - forest_mean(trees, x[:1])  # The prior.
    return trees


def _as_decision_tree(nodes: np.ndarray) -> Any:
    """Give a histogram booster's tree the attributes that scikit-learn's other trees have."""
    left, right = (
        np.where(nodes["is_leaf"], LEAF, nodes[side].astype(int)) for side in ("left", "right")
    )
    tree = SimpleNamespace(
        node_count=len(nodes),
        children_left=left,
        children_right=right,
        feature=nodes["feature_idx"],
        threshold=nodes["num_threshold"],
        value=nodes["value"],
    )
    return SimpleNamespace(tree_=tree)
