"""Metrics, their intervals and paired tests. Repeats of a text count as one piece of evidence."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import bdtr

from core.maths.intervals import wilson_interval
from core.tasks.classify.decoders import Decoder, Rating, SeveralLabels

_RESAMPLES = 400


class Scores:
    """These score one model's answers, given as (texts, labels) masks of the true and the given."""

    def __init__(
        self, truth: np.ndarray, given: np.ndarray, groups: np.ndarray, decoder: Decoder
    ) -> None:
        self.truth, self.given, self.decoder = truth, given, decoder
        _, self.groups, self.sizes = np.unique(groups, return_inverse=True, return_counts=True)
        self.is_right = (truth == given).all(axis=1)

    def metrics(self, only: str | None = None) -> dict[str, float]:
        """Return the accuracy, and all the other metrics or `only` one, with their intervals."""
        if not (count := len(self.truth)):
            return {}
        accuracy = float(self.is_right.mean())
        effective_size = round(count**2 / (self.sizes**2).sum())  # Kish's
        low, high = wilson_interval(accuracy, effective_size)
        found = {"accuracy": accuracy, "accuracy_low": low, "accuracy_high": high}
        for name, metric in self._weighted.items():
            if only not in (None, name):
                continue
            value, resampled = metric(np.ones(len(self.sizes))), self._resampled(name)
            low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
            found |= {name: value, f"{name}_low": min(value, low), f"{name}_high": max(value, high)}
        if isinstance(self.decoder, Rating):
            found["within_one"] = float((self._errors <= 1).mean())
        return found

    def p_against(self, other: "Scores", metric: str) -> float:
        """Test the gap between two models on the same texts, by McNemar's test or a bootstrap."""
        if metric == "accuracy":
            return mcnemar_p(self.is_right, other.is_right, self.groups)
        gaps = self._resampled(metric) - other._resampled(metric)
        return min(1.0, 2 * (1 + int(min((gaps <= 0).sum(), (gaps >= 0).sum()))) / (1 + _RESAMPLES))

    @cached_property
    def _weighted(self) -> dict[str, Callable[[np.ndarray], float]]:
        """Each of these metrics is a function of a weight for every group."""
        rows = np.arange(len(self.groups))
        in_group = sparse.csr_array((np.ones(len(rows)), (rows, self.groups)))
        truth, given = (sparse.csr_array(mask).astype(float) for mask in (self.truth, self.given))
        right, involved = (truth * given).T @ in_group, (truth + given).T @ in_group

        def macro_f1(weights: np.ndarray) -> float:
            total = involved @ weights
            return float((2 * (right @ weights) / total.clip(1)).sum() / max((total > 0).sum(), 1))

        def micro_f1(weights: np.ndarray) -> float:
            return float(2 * (right @ weights).sum() / max((involved @ weights).sum(), 1))

        def mean_error(weights: np.ndarray) -> float:
            return float(np.average(self._errors, weights=weights[self.groups]))

        if isinstance(self.decoder, Rating):
            return {"macro_f1": macro_f1, "mean_error": mean_error}
        is_several = isinstance(self.decoder, SeveralLabels)
        return {"macro_f1": macro_f1} | ({"micro_f1": micro_f1} if is_several else {})

    @cached_property
    def _errors(self) -> np.ndarray:
        assert isinstance(self.decoder, Rating)
        return np.abs(self.truth @ self.decoder.values - self.given @ self.decoder.values)

    def _resampled(self, metric: str) -> np.ndarray:
        return np.array(list(map(self._weighted[metric], self._draws())))

    def _draws(self) -> Iterator[np.ndarray]:
        """Resample the groups. Every model gets the same draws, which is what pairs the test."""
        rng, count = np.random.default_rng(0), len(self.sizes)
        return (
            np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(_RESAMPLES)
        )


def ranking_metric(decoder: Decoder) -> str:
    """Name a metric that always giving the commonest label cannot win."""
    if isinstance(decoder, Rating):
        return "mean_error"
    return "accuracy" if decoder.is_plain else "macro_f1"


def mcnemar_p(is_right: np.ndarray, other_is_right: np.ndarray, groups: np.ndarray) -> float:
    """Return McNemar's exact p: the chance of so large a lead between two equally good models."""
    leads = np.bincount(groups, is_right.astype(float) - other_is_right)
    wins, losses = int((leads > 0).sum()), int((leads < 0).sum())
    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))


def how_compared(metric: str) -> str:
    """Name the test that `Scores.p_against` makes, for the methods paragraph."""
    test = f"a paired bootstrap of {metric}, with {_RESAMPLES:,} resamples"
    test = "McNemar's test" if metric == "accuracy" else test
    return (
        f"Each model was compared with the best on the held-out texts by {test}, at the 5% level."
    )
