"""Learning to rank: a weight for each feature, by one of three losses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, log_softmax

from core.model import Context, State, Step
from core.tasks.search.data import SearchData
from core.tasks.search.model import PassageScores, Ranker
from core.tasks.search.models.features import Candidates, Features
from core.tasks.search.options import FOLDS, LearnedOptions

# From a query's scores s and judgements y, to the loss and its gradient in s.
Loss = Callable[[np.ndarray, np.ndarray], tuple[float, np.ndarray]]


def pointwise(s: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    return -log_expit(np.where(y, s, -s)).sum() / y.sum(), (expit(s) - y) / y.sum()


def pairwise(s: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    margins = s[y][:, None] - s[~y]  # (relevant, others)
    pull, gradient = expit(-margins) / margins.size, np.zeros(len(s))
    gradient[y], gradient[~y] = -pull.sum(axis=1), pull.sum(axis=0)
    return -log_expit(margins).mean(), gradient


def listwise(s: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    logs = log_softmax(s)
    return -logs[y].mean(), np.exp(logs) - y / y.sum()


LOSSES: dict[str, Loss] = {"pointwise": pointwise, "pairwise": pairwise, "listwise": listwise}


def fit_weights(
    lists: Sequence[tuple[np.ndarray, np.ndarray]], width: int, options: LearnedOptions
) -> np.ndarray:
    """Fit a weight for each feature. The penalty pulls towards equal weights, which rank well when
    judgements are few. None is negative, since every feature is evidence for a hit."""
    equal, loss = np.full(width, 1 / width), LOSSES[options.loss]
    informative = [(x, y) for x, y in lists if y.any() and not y.all()]

    def objective(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        w, bias = parameters[:-1], parameters[-1]
        total = options.penalty * ((w - equal) ** 2).sum()
        gradient = np.append(2 * options.penalty * (w - equal), 0)
        for x, y in informative:
            query_loss, by_score = loss(x @ w + bias, y)
            total += query_loss
            gradient += np.append(by_score @ x, by_score.sum())
        return total, gradient

    bounds = [(0, None)] * width + [(None, None)]
    return np.asarray(minimize(objective, np.append(equal, 0), jac=True, bounds=bounds).x[:-1])


@dataclass
class LearnedRanker(Ranker):
    features: Features
    weights: np.ndarray
    options: LearnedOptions
    fold_weights: np.ndarray  # (folds, features)
    seen: dict[str, Candidates] = field(default_factory=dict)  # By each judged query's text.
    built_on = ("bm25", "lsa", "encoder")

    @classmethod
    def fit(cls, data: SearchData, options: LearnedOptions, context: Context) -> Self:
        part = context.part(0, 0.5)
        features, seen, lists = Features.fit(data, options, part), {}, {}
        context.notes += part.notes
        for done, (query, relevant) in enumerate(data.relevant.items(), 1):
            hits = seen[query] = features(query)
            lists[query] = hits.features, np.isin(features.document_of[hits.passages], relevant)
            context.report(Step(0.5 + 0.5 * done / len(data.relevant)))

        def without(fold: int | None) -> np.ndarray:
            kept = [lists[query] for query in lists if data.folds[query] != fold]
            return fit_weights(kept, len(features.names), options)

        by_fold = np.array([without(fold) for fold in range(FOLDS)])
        model = cls(features, without(None), options, by_fold, seen)
        folds = [replace(model, weights=weights) for weights in by_fold]
        model.held_out = {query: folds[fold] for query, fold in data.folds.items()}
        return model

    def score(self, query: str) -> PassageScores:
        candidates = self.seen.get(query) or self.features(query)
        size = len(self.features.document_of)
        parts, is_hit = np.zeros((size, len(self.weights)), np.float32), np.zeros(size, bool)
        # Counted from the least of each feature, so that every part of a score is a gain.
        x = candidates.features - candidates.features.min(axis=0, initial=-1)
        parts[candidates.passages], is_hit[candidates.passages] = x * self.weights, True
        return PassageScores(self.features.names, parts, is_hit)

    def state(self) -> State:
        arrays = {"weights": self.weights, "fold_weights": self.fold_weights}
        return self.features.state() | State(arrays)

    @classmethod
    def restore(cls, state: State, options: LearnedOptions) -> Self:
        weights, by_fold = state.arrays["weights"], state.arrays["fold_weights"]
        return cls(Features.restore(state), weights, options, by_fold)
