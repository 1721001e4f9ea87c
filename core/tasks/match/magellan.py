"""Magellan (Konda et al. 2016): similarity features, and the learner that cross-validates best."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.model import Context, State, Step
from core.tasks.match.attributes import commonest_attributes
from core.tasks.match.catalogue import MagellanOptions
from core.tasks.match.data import MatchData
from core.tasks.match.learners import LEARNERS, Arrays, Learner
from core.tasks.match.metrics import best_f1
from core.tasks.match.records import Tables
from core.tasks.match.similarities import pair_features

_PAIRS_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False)
class Magellan:
    fields: list[str]
    attributes: list[str]
    learner: str
    arrays: Arrays
    threshold = 0.5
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
        blocks = np.array_split(pairs, len(pairs) // _PAIRS_AT_ONCE + 1)
        features = (pair_features(tables, block, self.fields, self.attributes) for block in blocks)
        return np.concatenate([LEARNERS[self.learner].score(self.arrays, x) for x in features])

    def state(self) -> State:
        strings = {"fields": self.fields, "attributes": self.attributes, "learner": [self.learner]}
        return State(dict(self.arrays), strings)

    @classmethod
    def restore(cls, state: State, options: MagellanOptions) -> Self:
        strings = state.strings
        return cls(strings["fields"], strings["attributes"], strings["learner"][0], state.arrays)


def _cross_validate(learner: Learner, x: np.ndarray, y: np.ndarray, folds: int, seed: int) -> float:
    """The F1 of the out-of-fold scores, at their best threshold. The pairs come shuffled."""
    fold = np.empty(len(y), int)
    fold[np.argsort(y, kind="stable")] = np.arange(len(y)) % folds
    scores = np.empty(len(y))
    for held in (fold == number for number in range(folds)):
        scores[held] = learner.score(learner.fit(x[~held], y[~held], seed), x[held])
    return best_f1(scores, y)
