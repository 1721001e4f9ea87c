"""Boosted trees on a pair's evidence, and on how it stands beside its rivals."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit

from core.analysis.forest import forest_arrays, forest_mean
from core.match.candidates import candidates_of
from core.match.catalogue import BoostedOptions
from core.match.cues import cues
from core.match.data import MatchData
from core.match.evidence import Evidence, candidate_evidence, evidence_for
from core.match.records import Tables
from core.match.rivals import Beliefs, both_ways, margins
from core.match.self_taught import SelfTaught, taught_without_labels
from core.match.weights import Weights
from core.model import Context, State, Step

_FOLDS = 5
_FIRMNESS = 0.5, 0.7
_WIDEST_MARGIN = 20
_PAIRS_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False)
class BoostedTrees:
    teacher: SelfTaught
    weights: Weights  # Fitted to the labels. They know which differing words matter.
    trees: dict[str, np.ndarray]
    threshold = 0.5
    doubt = 1.5

    @classmethod
    def fit(cls, data: MatchData, options: BoostedOptions, context: Context) -> Self:
        from sklearn.ensemble import GradientBoostingClassifier

        tables, train = data.tables, data.train_with_both_answers()
        teacher, evidence = taught_without_labels(tables), evidence_for(tables, train.rows)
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
        booster.fit(np.vstack(x), y[np.argsort(fold, kind="stable")], monitor=watch)
        trees = forest_arrays(booster.estimators_[:, 0])
        trees["value"] *= options.trees * options.learning_rate  # So that their mean is the logit.
        return cls(
            teacher, replace(start, values=np.mean([w.values for w in fitted], axis=0)), trees
        )

    def features(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        return _features(self.teacher, self.weights, tables, pairs, evidence_for(tables, pairs))

    def score(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        return np.asarray(expit(forest_mean(self.trees, self.features(tables, pairs))[:, 0]))

    def state(self) -> State:
        teacher, labelled = self.teacher.state(), self.weights.state("labelled")
        return State(
            teacher.arrays | labelled.arrays | self.trees, teacher.strings | labelled.strings
        )

    @classmethod
    def restore(cls, state: State, options: BoostedOptions) -> Self:
        trees = {n: state.arrays[n] for n in ("roots", "children", "feature", "split", "value")}
        return cls(SelfTaught.restore(state, options), Weights.restore(state, "labelled"), trees)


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
