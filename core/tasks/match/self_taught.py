"""Matching with no labels: weigh the evidence, let rivals compete, and learn from who wins."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from scipy.special import expit, logit

from core.errors import counted, some_of
from core.model import Context, State, Step
from core.options import Options
from core.tasks.match.agreement import column_roles
from core.tasks.match.alignment import Aligned, align
from core.tasks.match.candidates import candidates_of
from core.tasks.match.common_sense import are_copies, are_offers_of_one_code
from core.tasks.match.data import MatchData
from core.tasks.match.evidence import evidence_for, word_evidence
from core.tasks.match.grouping import Grouping
from core.tasks.match.metrics import best_f1
from core.tasks.match.model import WeightedWords
from core.tasks.match.offers import has_many_offers, sides_with_several
from core.tasks.match.pairs import Pairs
from core.tasks.match.policy import EXCLUSIVE_SIDES
from core.tasks.match.products import stock_of
from core.tasks.match.records import SHARED, Tables, find_pairs, once_per_tables
from core.tasks.match.rivals import Beliefs, Habits
from core.tasks.match.slips import are_slips
from core.tasks.match.weights import Weights

_ROUNDS = 10
_SETTLING_ROUNDS = 2  # In which the habits adapt to the tables that are being scored.
_FIRST_HABITS = Habits(2, 0.05)
_MOST_FURTHER = 0.1  # Unchecked, families of look-alikes would teach it that they all match.
_USUAL_FURTHER = 0.5
_FIRMNESS = 1.0, 2.0
_FIRMNESS_IN_GROUPS = 10.0, 2.0  # There no guesses steady the weights.
_LABEL_IMPORTANCE = 3.0  # Beside one of its own guesses.
_MOST_HEARD = 3.0  # Log odds from its rivals, which may themselves be wrong.
_ONE_CODE_LOGIT = 1.0  # A match, but one to review.
_HOPELESS_LOGIT = -7
_MOST_GUESSES = 150_000  # That one round learns from.
_FEWEST_TO_VALIDATE = 8  # Held-out matches.
_CLEAR_GAIN = 0.01  # In F1.
_NAMED_SLIPS = 3

Report = Callable[[Step], None]


@dataclass(eq=False)
class SelfTaught:
    weights: Weights
    habits: tuple[Habits, Habits]
    most_further: np.ndarray  # For each side.
    in_groups: bool = False  # Pairs are scored by the groups that they form, and have no rivals.
    keeps_duplicates: bool = True  # Rivals cannot lower the score of copies, or of one code.
    threshold = 0.4
    doubt = 1.5

    @classmethod
    def fit(cls, data: MatchData, options: Options, context: Context) -> "SelfTaught":
        """The tables, or the user's relation, suggest who may have several partners.
        With enough held-out matches, the other readings of the tables are tried against that."""
        tables, relation, valid = data.tables, data.settings.relation, data.valid
        can_validate = valid.is_match.sum() >= _FEWEST_TO_VALIDATE and not valid.are_all_matches
        free = sides_with_several(tables)
        if relation != "auto" and not can_validate:
            free = tuple(side for side in (0, 1) if side not in EXCLUSIVE_SIDES[relation])
        in_groups = len(free) == 2 and has_many_offers(tables)
        labelled = _without_slips(data, context)

        readings = [partial(_teach_groups, tables, labelled)] if in_groups else []
        if can_validate or not in_groups:
            tried = dict.fromkeys([free, (0, 1)] if can_validate else [free])
            readings += [partial(_teach, tables, labelled, sides) for sides in tried]
        models = [
            teach(
                context.part(n / len(readings), (n + 1) / len(readings), with_losses=not n).report
            )
            for n, teach in enumerate(readings)
        ]
        model = models[0]
        if can_validate:
            f1 = [best_f1(each.score(tables, valid.rows), valid.is_match) for each in models]
            model = models[np.argmax(f1)] if max(f1) > f1[0] + _CLEAR_GAIN else model
        context.notes += [*_of_columns(tables), *model.estimates(tables)]
        return model

    def score(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        alone = self.weights.of_pairs(tables, pairs)
        if self.in_groups:
            return np.asarray(expit(self.grouping(tables).logits_of(pairs, alone)))
        logits = self.beliefs(tables).logits_of(pairs, alone)
        if self.keeps_duplicates and tables.is_single:
            least = np.where(are_offers_of_one_code(tables, pairs), _ONE_CODE_LOGIT, -np.inf)
            logits = np.maximum(logits, np.where(are_copies(tables, pairs), alone, least))
        return np.asarray(expit(logits))

    def estimates(self, tables: Tables) -> list[str]:
        """Sentences on how much the tables overlap."""
        if self.in_groups:
            groups = self.grouping(tables).groups(logit(self.threshold))
            products = counted(len(np.unique(groups)), "product")
            return [f"A product has many offers here: the records seem to be of {products}."]
        beliefs = self.beliefs(tables)
        return [
            f"About {beliefs.partnered(side).mean():.0%} of {records.name} seems to have a partner."
            for side, records in enumerate(tables.sides.values())
        ]

    def grouping(self, tables: Tables) -> Grouping:
        if self.weights not in tables.derived.setdefault(Grouping, {}):
            tables.derived[Grouping][self.weights] = Grouping.of(tables, self.weights)
        found: Grouping = tables.derived[Grouping][self.weights]
        return found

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
        state.arrays["ways"] = np.array([self.in_groups, self.keeps_duplicates], np.int64)
        return state

    @classmethod
    def restore(cls, state: State, options: Options) -> Self:
        weights, arrays = Weights.restore(state, "weights"), state.arrays
        left, right = (Habits(*side) for side in arrays["habits"].tolist())
        in_groups, keeps_duplicates = map(bool, arrays.get("ways", (False, False)))
        return cls(weights, (left, right), arrays["most_further"], in_groups, keeps_duplicates)


def taught_without_labels(tables: Tables) -> SelfTaught:
    """The model that lets rivals compete as far as the tables suggest."""
    return _teach(tables, Pairs.none(), sides_with_several(tables), lambda step: None)


def teacher_of(tables: Tables) -> SelfTaught:
    """The model that others build on. They learn most from a sharp contest between rivals, so a
    side is left free of it only where several partners turn out to be the rule."""
    habits = taught_without_labels(tables).habits
    free = tuple(side for side in (0, 1) if habits[side].further > _USUAL_FURTHER)
    return _teach(tables, Pairs.none(), free, lambda step: None)


@once_per_tables
def grouped_without_labels(tables: Tables) -> SelfTaught:
    weights = Weights.common_sense(tables, of_offers=True)
    return SelfTaught(weights, (Habits(), Habits()), np.ones(2), in_groups=True)


def _without_slips(data: MatchData, context: Context) -> Pairs:
    """The labels and decisions to learn from. A file's and a reviewer's are judged apart."""
    tables, train = data.tables, data.train
    if not len(train):
        return train
    judge = grouped_without_labels if has_many_offers(tables) else taught_without_labels
    scores, is_slip = judge(tables).score(tables, train.rows), np.zeros(len(train), bool)
    is_reviewed = find_pairs(train.rows, data.given["reviewed"].rows) >= 0
    for part in (is_reviewed, ~is_reviewed):
        is_slip[part] = are_slips(train[part], scores[part])
    slips = train[is_slip]
    context.notes += [
        f"Is the {'yes' if is_match else 'no'} to “{tables.left.titles[a]}” and "
        f"“{tables.right.titles[b]}” a slip? It stands, but nothing was learnt from it."
        for (a, b), is_match in zip(slips.rows[:_NAMED_SLIPS], slips.is_match, strict=False)
    ]
    return train[~is_slip]


def _of_columns(tables: Tables) -> list[str]:
    roles = column_roles(tables)
    idle = [name for name in tables.shared_fields if not any(name in names for names in roles)]
    sentences = {
        "Matches tend to differ in {}, so agreeing there counts against a pair.": roles.sellers,
        "No weight is given to {}, in which matches agree only by chance.": idle,
    }
    return [
        sentence.format(some_of(f"“{name.removeprefix(SHARED)}”" for name in names))
        for sentence, names in sentences.items()
        if names
    ]


def _teach_groups(tables: Tables, labelled: Pairs, report: Report) -> SelfTaught:
    """Common sense, corrected by the labels. Fitting it to its own groups would add nothing."""
    model = grouped_without_labels(tables)
    start = model.weights
    if len(labelled):
        inputs = start.inputs(tables, evidence_for(tables, labelled.rows))
        ones = np.ones(len(labelled))
        weights = start.refitted(inputs, labelled.is_match, ones, start, _FIRMNESS_IN_GROUPS)
        model = replace(model, weights=weights)
    model.grouping(tables)
    report(Step(1.0))
    return model


def _teach(tables: Tables, labelled: Pairs, free: tuple[int, ...], report: Report) -> SelfTaught:
    """The records of the `free` sides may have any number of partners."""
    most_further = np.where(np.isin([0, 1], free), 1, _MOST_FURTHER)
    if len(labelled):
        return _expect_and_maximise(tables, labelled, most_further, report)
    if (SelfTaught, free) not in tables.derived:
        taught = _expect_and_maximise(tables, labelled, most_further, report)
        tables.derived[SelfTaught, free] = taught
    model: SelfTaught = tables.derived[SelfTaught, free]
    return model


def _expect_and_maximise(
    tables: Tables, labelled: Pairs, most_further: np.ndarray, report: Report
) -> SelfTaught:
    """Expectation-maximisation, in which a label takes the place of a guess."""
    candidates, rng = candidates_of(tables), np.random.default_rng(0)
    weights = start = Weights.common_sense(tables)
    inputs, known = (
        start.inputs(tables, evidence_for(tables, p)) for p in (candidates, labelled.rows)
    )
    is_unknown = find_pairs(candidates, labelled.rows) < 0
    least = np.where(are_copies(tables, candidates), expit(start.logits(inputs)), 0)
    habits = _FIRST_HABITS, _FIRST_HABITS
    for number in range(_ROUNDS):
        own = weights.logits(inputs)
        beliefs = Beliefs.propagate(tables, candidates, own, habits)
        habits = beliefs.observed_habits(most_further)

        guesses = np.maximum(beliefs.probabilities[: len(own)], least)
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
