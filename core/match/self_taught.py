"""Matching with no labels: weigh the evidence, let rivals compete, and learn from who wins."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from core.catalogue import Options
from core.match.alignment import Aligned, align
from core.match.candidates import candidates_of
from core.match.data import MatchData
from core.match.evidence import evidence_for, word_evidence
from core.match.model import WeightedWords
from core.match.pairs import Pairs
from core.match.policy import EXCLUSIVE_SIDES
from core.match.products import stock_of
from core.match.records import Tables, find_pairs
from core.match.rivals import Beliefs, Habits
from core.match.weights import Weights
from core.model import Context, State, Step

_ROUNDS = 10
_SETTLING_ROUNDS = 2  # In which the habits adapt to the tables that are being scored.
_FIRST_HABITS = Habits(2, 0.05)
_MOST_FURTHER = 0.1  # Unchecked, families of look-alikes would teach it that they all match.
_FIRMNESS = 1.0, 2.0
_LABEL_IMPORTANCE = 3.0  # Beside one of its own guesses.
_MOST_HEARD = 3.0  # Log odds from its rivals, which may themselves be wrong.
_HOPELESS_LOGIT = -7
_MOST_GUESSES = 150_000  # That one round learns from.


@dataclass(eq=False)
class SelfTaught:
    weights: Weights
    habits: tuple[Habits, Habits]
    most_further: np.ndarray  # For each side.
    threshold = 0.4
    doubt = 1.5

    @classmethod
    def fit(cls, data: MatchData, options: Options, context: Context) -> "SelfTaught":
        exclusive = EXCLUSIVE_SIDES.get(data.settings.relation, (0, 1))
        if len(data.train) or len(exclusive) < 2:
            most_further = np.where(np.isin([0, 1], exclusive), _MOST_FURTHER, 1)
            model = _teach(data.tables, data.train, most_further, context.report)
        else:
            model = taught_without_labels(data.tables, context.report)
        beliefs = model.beliefs(data.tables)
        context.notes += [
            f"About {beliefs.partnered(side).mean():.0%} of {records.name} seems to have a partner."
            for side, records in enumerate(data.tables.sides.values())
        ]
        return model

    def score(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        own = self.weights.of_pairs(tables, pairs)
        return np.asarray(expit(self.beliefs(tables).logits_of(pairs, own)))

    def beliefs(self, tables: Tables) -> Beliefs:
        if self not in tables.derived:
            candidates = candidates_of(tables)
            own = self.weights.of_pairs(tables, candidates)
            beliefs = Beliefs.propagate(tables, candidates, own, self.habits)
            for _ in range(_SETTLING_ROUNDS):
                habits = beliefs.observed_habits(self.most_further)
                beliefs = Beliefs.propagate(tables, candidates, own, habits)
            tables.derived[self] = beliefs
        found: Beliefs = tables.derived[self]
        return found

    def explain(self, tables: Tables, left: int, right: int) -> list[WeightedWords]:
        """The log odds that the pair would lose without each word."""
        stock = stock_of(tables)
        words = stock.left.words(left), stock.right.words(right)
        # Copy n of the pair lacks word n of the two headlines, and the last copy lacks none.
        copies = np.tile([left, right], (len(words[0]) + len(words[1]) + 1, 1))
        a, b = align(tables, copies)
        sides = _without(a, 0, len(words[0])), _without(b, len(words[0]), 0)
        logits = self.weights.logits(
            self.weights.inputs(tables, word_evidence(tables, copies, sides))
        )
        losses = iter((logits[-1] - logits).tolist())
        return [[(word.shown, next(losses)) for word in side] for side in words]

    def state(self) -> State:
        state = self.weights.state("weights")
        state.arrays.update(habits=np.array(self.habits), most_further=self.most_further)
        return state

    @classmethod
    def restore(cls, state: State, options: Options) -> Self:
        left, right = (Habits(*side) for side in state.arrays["habits"].tolist())
        return cls(Weights.restore(state, "weights"), (left, right), state.arrays["most_further"])


def taught_without_labels(
    tables: Tables, report: Callable[[Step], None] = lambda step: None
) -> SelfTaught:
    """Other models build on it too, so it is taught once."""
    if SelfTaught not in tables.derived:
        tables.derived[SelfTaught] = _teach(tables, Pairs.none(), np.full(2, _MOST_FURTHER), report)
    model: SelfTaught = tables.derived[SelfTaught]
    return model


def _teach(
    tables: Tables, labelled: Pairs, most_further: np.ndarray, report: Callable[[Step], None]
) -> SelfTaught:
    """Expectation-maximisation, in which a label takes the place of a guess."""
    candidates, rng = candidates_of(tables), np.random.default_rng(0)
    weights = start = Weights.common_sense(tables)
    inputs, known = (
        start.inputs(tables, evidence_for(tables, p)) for p in (candidates, labelled.rows)
    )
    is_unknown = find_pairs(candidates, labelled.rows) < 0
    habits = _FIRST_HABITS, _FIRST_HABITS
    for number in range(_ROUNDS):
        own = weights.logits(inputs)
        beliefs = Beliefs.propagate(tables, candidates, own, habits)
        habits = beliefs.observed_habits(most_further)

        guesses = beliefs.probabilities[: len(own)]
        rows = np.flatnonzero(is_unknown & ((own > _HOPELESS_LOGIT) | (guesses > 1e-3)))
        rows = rng.choice(rows, _MOST_GUESSES, replace=False) if len(rows) > _MOST_GUESSES else rows
        examples, targets = inputs[rows] + known, np.append(guesses[rows], labelled.is_match)
        if len(targets):
            importance = np.repeat([1, _LABEL_IMPORTANCE], [len(rows), len(labelled)])
            # A "no" to a pair that has no rivals says more of its evidence than one to a runner-up.
            heard = beliefs.logits_of(labelled.rows, alone := weights.logits(known)) - alone
            offsets = np.append(np.zeros(len(rows)), heard.clip(-_MOST_HEARD, _MOST_HEARD))
            weights = weights.refitted(examples, targets, importance, start, _FIRMNESS, offsets)
            logits = weights.logits(examples)
            loss = np.average(np.logaddexp(0, logits) - targets * logits, weights=importance)
            report(Step((number + 1) / _ROUNDS, float(loss)))
    return SelfTaught(weights, habits, most_further)


def _without(side: Aligned, ours: int, theirs: int) -> Aligned:
    """In copy n of a pair, our word n − `ours` is gone, and so is their word n − `theirs`."""
    place = np.arange(len(side.pair)) - np.searchsorted(side.pair, side.pair)
    is_orphan = (side.counterpart >= 0) & (side.counterpart == side.pair - theirs)
    side = side._replace(in_name=np.where(is_orphan, 0, side.in_name))
    return Aligned(*(column[place != side.pair - ours] for column in side))
