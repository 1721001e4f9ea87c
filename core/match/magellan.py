"""Magellan (Konda et al. 2016): similarity features, and the learner that cross-validates best."""

from typing import Self

import numpy as np

from core.match.catalogue import MagellanOptions
from core.match.data import MatchData
from core.match.learners import LEARNERS, Arrays, Learner
from core.match.records import Tables
from core.match.resolver import best_threshold, pair_metrics
from core.match.similarities import pair_features
from core.model import Context, State, Step


class Magellan:
    best_only = False

    def __init__(self, fields: list[str], learner: str, arrays: Arrays, threshold: float) -> None:
        self.fields, self.learner, self.arrays, self.threshold = fields, learner, arrays, threshold

    @classmethod
    def fit(cls, data: MatchData, options: MagellanOptions, context: Context) -> Self:
        tables, train = data.tables, data.train_with_both_answers()
        fields = [str(f) for f in tables.left.fields if f in tables.right.fields and f != "id"]
        x, y = pair_features(tables, train.rows, fields), train.is_match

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

        model = cls(fields, learner, LEARNERS[learner].fit(x, y, context.seed), 0.5)
        model.threshold = best_threshold(model.score(tables, data.valid.rows), data.valid.is_match)
        return model

    def score(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        if not len(pairs):
            return np.zeros(0)
        return LEARNERS[self.learner].score(self.arrays, pair_features(tables, pairs, self.fields))

    def state(self) -> State:
        arrays = {**self.arrays, "threshold": np.array([self.threshold])}
        return State(arrays, {"fields": self.fields, "learner": [self.learner]})

    @classmethod
    def restore(cls, state: State, options: MagellanOptions) -> Self:
        strings, threshold = state.strings, float(state.arrays["threshold"][0])
        return cls(strings["fields"], strings["learner"][0], state.arrays, threshold)


def _cross_validate(learner: Learner, x: np.ndarray, y: np.ndarray, folds: int, seed: int) -> float:
    """The F1 of the out-of-fold scores, at their best threshold. The pairs come shuffled."""
    fold = np.empty(len(y), int)
    fold[np.argsort(y, kind="stable")] = np.arange(len(y)) % folds
    scores = np.empty(len(y))
    for held in (fold == number for number in range(folds)):
        scores[held] = learner.score(learner.fit(x[~held], y[~held], seed), x[held])
    return pair_metrics(scores >= best_threshold(scores, y), y)["f1"]
