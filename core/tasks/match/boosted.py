"""Boosted trees on a pair's evidence, and on how it stands beside its rivals."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, logit

from core.maths.forest import forest_arrays, forest_mean
from core.model import Context, State, Step
from core.tasks.match.candidates import candidates_of
from core.tasks.match.catalogue import BoostedOptions
from core.tasks.match.cues import cues
from core.tasks.match.data import MatchData
from core.tasks.match.evidence import Evidence, candidate_evidence, evidence_for
from core.tasks.match.records import Tables
from core.tasks.match.rivals import Beliefs, both_ways, margins
from core.tasks.match.self_taught import SelfTaught, teacher_of
from core.tasks.match.weights import Weights

_FOLDS = 5
_FIRMNESS = 0.5, 0.7
_WIDEST_MARGIN = 20
_LEAST_VOTE = 0.003
_PAIRS_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False)
class BoostedTrees:
    teacher: SelfTaught
    weights: Weights  # Fitted to the labels. They know which differing words matter.
    trees: dict[str, np.ndarray]
    forest: dict[str, np.ndarray]  # Randomised trees, which steady the score. It may be empty.
    threshold = 0.5
    doubt = 1.5

    @classmethod
    def fit(cls, data: MatchData, options: BoostedOptions, context: Context) -> Self:
        from sklearn.ensemble import ExtraTreesClassifier, GradientBoostingClassifier

        tables, train = data.tables, data.train_with_both_answers()
        teacher, evidence = teacher_of(tables), evidence_for(tables, train.rows)
        start, y = teacher.weights, train.is_match
        inputs = start.inputs(tables, evidence)

        # The trees must see a pair as weights that never saw its label do.
        fold, fitted, x = np.arange(len(train)) % _FOLDS, [], []
        for held in (fold == number for number in np.unique(fold)):
            ones = np.ones((~held).sum())
            fitted.append(start.refitted(inputs[~held], y[~held], ones, start, _FIRMNESS))
            x.append(_features(teacher, fitted[-1], tables, train.rows[held], evidence[held]))
            context.report(Step(0.1 * len(x)))

        def watch(number: int, booster: GradientBoostingClassifier, _: object) -> None:
            if number % 10 == 0:
                loss = float(booster.train_score_[number]) / 2
                context.report(Step(0.5 + 0.5 * number / options.trees, loss))

        booster = GradientBoostingClassifier(
            n_estimators=options.trees,
            max_depth=options.depth,
            learning_rate=options.learning_rate,
            subsample=0.7,
            max_features=0.15,
            min_samples_leaf=int(np.clip(len(y) // 20, 1, 20)),
            init="zero",
            random_state=context.seed,
        )
        examples = np.vstack(x), y[np.argsort(fold, kind="stable")]
        booster.fit(*examples, monitor=watch)
        trees = forest_arrays(booster.estimators_[:, 0])
        trees["value"] *= options.trees * options.learning_rate  # So that their mean is the logit.
        forest = ExtraTreesClassifier(
            n_estimators=options.trees // 3 + 1,
            min_samples_leaf=max(2, len(y) // 4_000),  # So that its size stays bounded.
            max_features=0.3,
            random_state=context.seed,
        ).fit(*examples)
        weights = replace(start, values=np.mean([w.values for w in fitted], axis=0))
        return cls(teacher, weights, trees, forest_arrays(forest.estimators_))

    def features(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        return _features(self.teacher, self.weights, tables, pairs, evidence_for(tables, pairs))

    def score(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        x = self.features(tables, pairs)
        logits = forest_mean(self.trees, x)[:, 0]
        if self.forest:
            votes = forest_mean(self.forest, x)[:, 1].clip(_LEAST_VOTE, 1 - _LEAST_VOTE)
            logits = (logits + logit(votes)) / 2
        return np.asarray(expit(logits))

    def state(self) -> State:
        teacher, labelled = self.teacher.state(), self.weights.state("labelled")
        forest = {f"forest {name}": array for name, array in self.forest.items()}
        return teacher | labelled | State(self.trees | forest)

    @classmethod
    def restore(cls, state: State, options: BoostedOptions) -> Self:
        arrays, parts = state.arrays, ("roots", "children", "feature", "split", "value")
        trees = {name: arrays[name] for name in parts}
        forest = {name: arrays[f"forest {name}"] for name in parts if f"forest {name}" in arrays}
        weights = Weights.restore(state, "labelled")
        return cls(SelfTaught.restore(state, options), weights, trees, forest)


def _features(
    teacher: SelfTaught, weights: Weights, tables: Tables, pairs: np.ndarray, evidence: Evidence
) -> np.ndarray:
    candidates, columns = candidates_of(tables), [evidence.matrix(weights.features)]
    blocks = np.array_split(pairs, len(pairs) // _PAIRS_AT_ONCE + 1)
    columns.append(np.vstack([cues(tables, block) for block in blocks]))

    def add_standing(of_candidates: np.ndarray, own: np.ndarray) -> None:
        leads = margins(*both_ways(tables, candidates, of_candidates), pairs, own)
        leads = leads.clip(max=_WIDEST_MARGIN)
        columns.extend([own, leads, leads.min(axis=1), leads.max(axis=1)])

    add_standing(*(e.matrix(["cosine"])[:, 0] for e in (candidate_evidence(tables), evidence)))
    for each in (teacher.weights, weights):
        of_candidates, own = (
            each.of_pairs(tables, candidates),
            each.logits(each.inputs(tables, evidence)),
        )
        add_standing(of_candidates, own)
        beliefs = Beliefs.propagate(
            tables, candidates, of_candidates, teacher.beliefs(tables).habits
        )
        columns.append(beliefs.logits_of(pairs, own))
        columns += [beliefs.crowding[side][pairs[:, side]] for side in (0, 1)]
    return np.column_stack(columns).astype(np.float32)
