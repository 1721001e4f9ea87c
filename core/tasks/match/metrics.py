"""Precision, recall and F1 of verdicts on labelled pairs."""

import numpy as np

from core.tasks.results import Metrics


def pair_metrics(is_match: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    if not len(truth):
        return {}
    found, claimed, real = int((is_match & truth).sum()), int(is_match.sum()), int(truth.sum())
    return {
        "precision": found / max(claimed, 1),
        "recall": found / max(real, 1),
        "f1": 2 * found / max(claimed + real, 1),
        "true_positives": found,
        "false_positives": claimed - found,
        "false_negatives": real - found,
    }


def best_f1(scores: np.ndarray, truth: np.ndarray) -> float:
    """Return the F1 at the best of all thresholds."""
    level = np.unique(-scores, return_inverse=True)[1]
    found, claimed = (np.cumsum(np.bincount(level, weights)) for weights in (truth, None))
    return float(np.max(2 * found / (claimed + truth.sum())))


def with_gains(scores: Metrics, baseline: str) -> Metrics:
    """Add each model's gain over the baseline, in F1 and as a share of the baseline's error."""
    if not scores.get(baseline):
        return scores
    error = 1 - scores[baseline]["f1"]
    gains = {key: metrics["f1"] - scores[baseline]["f1"] for key, metrics in scores.items()}
    return {
        key: scores[key] | {"f1_gain": gain} | ({"error_removed": gain / error} if error else {})
        for key, gain in gains.items()
    }
