"""Matching without labels, by expectation-maximisation over pairs that compete for records."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from scipy.special import expit, logit

from core.errors import counted, some_of
from core.model import Context, State, Step
from core.tasks.match.data import MatchData
from core.tasks.match.features.alignment import Aligned, align
from core.tasks.match.features.blocking import candidates_of
from core.tasks.match.features.comparison import compare_candidates, compare_pairs, compare_words
from core.tasks.match.features.prior import are_copies, are_offers_of_one_code
from core.tasks.match.features.profiling import column_signals, has_many_offers, sides_with_several
from core.tasks.match.features.rivals import Beliefs, DegreePrior, DegreePriors
from core.tasks.match.features.traits import SUREST, Traits, other_claims
from core.tasks.match.labels.pairs import Pairs
from core.tasks.match.metrics import best_f1
from core.tasks.match.model import MatchModel, PairExplainer, WeightedWords
from core.tasks.match.models.clustering import Clustering
from core.tasks.match.models.correction import Correction
from core.tasks.match.models.logistic import LogisticModel
from core.tasks.match.options import EXCLUSIVE_SIDES, MatchOptions
from core.tasks.match.records.parsing import parse_records
from core.tasks.match.records.tables import SHARED, Tables, find_pairs, once_per_tables

_ROUNDS = 10
_SETTLING_ROUNDS = 2  # In which the degree priors adapt to the tables that are being scored.
_FIRST_PRIOR = DegreePrior(2, 0.05)
_MOST_FURTHER = 0.1  # Unchecked, families of look-alikes would teach it that they all match.
_USUAL_FURTHER = 0.5
_PENALTIES = 1.0, 2.0  # L2, for features and for words.
_PENALTIES_IN_CLUSTERS = 10.0, 2.0  # There no estimated pairs steady the weights.
_LABEL_WEIGHT = 3.0  # Beside 1 for a pair that it has estimated.
_LARGEST_MESSAGE = 3.0  # Log odds from its rivals, which may themselves be wrong.
_ONE_CODE_LOGIT = 1.0  # A match, but one to review.
_HOPELESS_LOGIT = -7
_MOST_PAIRS = 100_000  # That one round learns from.
_FEWEST_TO_VALIDATE = 8  # Held-out matches.
_FEWEST_TO_CORRECT = 10  # Decisions.
_CLEAR_GAIN = 0.01  # In F1.
_NAMED_ERRORS = 3

_Report = Callable[[Step], None]
_Sides = tuple[int, ...]


@dataclass(eq=False)
class SelfTaught(MatchModel, PairExplainer):
    logistic: LogisticModel
    priors: DegreePriors
    most_further: np.ndarray  # For each side.
    in_clusters: bool = False  # Pairs are scored by their clusters, and have no rivals.
    keeps_duplicates: bool = True  # Rivals cannot lower the score of copies, or of one code.
    correction: Correction | None = None  # What a reviewer's decisions add to all that.
    threshold = 0.4

    @classmethod
    def fit(cls, data: MatchData, options: MatchOptions, context: Context) -> "SelfTaught":
        """Fit a model in which the tables, or the user's relation, say who may have several
        partners. With enough held-out matches, other assumptions are tried against that."""
        tables, relation, valid = data.tables, data.settings.relation, data.valid
        can_validate = valid.is_match.sum() >= _FEWEST_TO_VALIDATE and not valid.are_all_matches
        free = sides_with_several(tables)
        if relation != "auto" and not can_validate:
            free = tuple(side for side in (0, 1) if side not in EXCLUSIVE_SIDES[relation])
        in_clusters = len(free) == 2 and has_many_offers(tables)
        labelled = _without_errors(data, context)

        fits = [partial(_fit_clusters, tables, labelled)] if in_clusters else []
        if can_validate or not in_clusters:
            tried = dict.fromkeys([free, (0, 1)] if can_validate else [free])
            fits += [partial(_fit_pairs, tables, labelled, sides) for sides in tried]
        share = 1 / len(fits)
        models = [
            fit(context.part(n * share, (n + 1) * share, with_losses=not n).report)
            for n, fit in enumerate(fits)
        ]
        model = models[0]
        if can_validate:
            f1 = [best_f1(each.score(tables, valid.rows), valid.is_match) for each in models]
            model = models[np.argmax(f1)] if max(f1) > f1[0] + _CLEAR_GAIN else model
        are_all_reviewed = not len(data.given["train"]) and len(labelled) >= _FEWEST_TO_CORRECT
        if are_all_reviewed and not (tables.is_single or model.in_clusters):
            model = model.corrected(tables, labelled)
        context.notes += [*_column_notes(tables), *model.estimates(tables)]
        return model

    def score(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        alone = self.logistic.pair_logits(tables, pairs)
        if self.in_clusters:
            return np.asarray(expit(self.clustering(tables).logits_of(pairs, alone)))
        logits = self.beliefs(tables).logits_of(pairs, alone)
        if self.keeps_duplicates and tables.is_single:
            least = np.where(are_offers_of_one_code(tables, pairs), _ONE_CODE_LOGIT, -np.inf)
            logits = np.maximum(logits, np.where(are_copies(tables, pairs), alone, least))
        if self.correction:
            logits = logits + self.correction.logits(tables, self._traits(tables, pairs, logits))
        return np.asarray(expit(logits))

    def corrected(self, tables: Tables, decided: Pairs) -> Self:
        """Return this model with a correction for what it still gets wrong of the decisions."""
        beliefs, alone = self.beliefs(tables), self.logistic.pair_logits(tables, decided.rows)
        likely = np.flatnonzero(beliefs.logits > SUREST[0])[:_MOST_PAIRS]
        usual = self._traits(tables, beliefs.candidates[likely], beliefs.logits[likely])
        traits = self._traits(tables, decided.rows, beliefs.logits_of(decided.rows, alone))
        scaling = (usual if len(likely) else traits).scaling()
        return replace(self, correction=Correction.fit(tables, traits, decided.is_match, scaling))

    def _traits(self, tables: Tables, pairs: np.ndarray, logits: np.ndarray) -> Traits:
        beliefs = self.beliefs(tables)
        claims = other_claims(beliefs.candidates, beliefs.probabilities, pairs, logits)
        return Traits.of(tables, pairs, logits, claims)

    def estimates(self, tables: Tables) -> list[str]:
        """Return sentences on how much the tables overlap."""
        if self.in_clusters:
            clusters = self.clustering(tables).clusters(logit(self.threshold))
            products = counted(len(np.unique(clusters)), "product")
            return [f"A product has many offers here: the records seem to be of {products}."]
        beliefs = self.beliefs(tables)
        return [
            f"About {beliefs.partnered(side).mean():.0%} of {records.name} seems to have a partner."
            for side, records in enumerate(tables.sides.values())
        ]

    def clustering(self, tables: Tables) -> Clustering:
        logistic = self.logistic
        return tables.cached((Clustering, logistic), lambda: Clustering.of(tables, logistic))

    def beliefs(self, tables: Tables) -> Beliefs:
        return tables.cached(self, lambda: self._propagate(tables))

    def _propagate(self, tables: Tables) -> Beliefs:
        candidates = candidates_of(tables)
        logits = self.logistic.pair_logits(tables, candidates)
        beliefs = Beliefs.propagate(tables, candidates, logits, self.priors)
        for _ in range(_SETTLING_ROUNDS):
            priors = beliefs.estimated_priors(self.most_further)
            beliefs = Beliefs.propagate(tables, candidates, logits, priors)
        return beliefs

    def explain(self, tables: Tables, left: int, right: int) -> list[WeightedWords]:
        """Weigh each word by the log odds that the pair would lose without it."""
        parsed = parse_records(tables)
        words = parsed.left.words(left), parsed.right.words(right)
        # Copy n of the pair lacks word n of the two headlines, and the last copy lacks none.
        copies = np.tile([left, right], (len(words[0]) + len(words[1]) + 1, 1))
        a, b = align(tables, copies)
        sides = _without(a, 0, len(words[0])), _without(b, len(words[0]), 0)
        design = self.logistic.design(tables, compare_words(tables, copies, sides))
        logits = self.logistic.logits(design)
        losses = iter((logits[-1] - logits).tolist())
        return [[(word.shown, next(losses)) for word in side] for side in words]

    def state(self) -> State:
        flags = np.array([self.in_clusters, self.keeps_duplicates], np.int64)
        arrays = {"habits": np.array(self.priors), "most_further": self.most_further, "ways": flags}
        correction = self.correction.state() if self.correction else State()
        return self.logistic.state("weights") | State(arrays) | correction

    @classmethod
    def restore(cls, state: State, options: MatchOptions) -> Self:
        logistic, arrays = LogisticModel.restore(state, "weights"), state.arrays
        left, right = (DegreePrior(*side) for side in arrays["habits"].tolist())
        in_clusters, keeps_duplicates = map(bool, arrays.get("ways", (False, False)))
        correction = Correction.restore(state) if "correction" in arrays else None
        ways = in_clusters, keeps_duplicates, correction
        return cls(logistic, (left, right), arrays["most_further"], *ways)


def unsupervised_model(tables: Tables) -> SelfTaught:
    """Fit the model in which rivals compete as far as the tables suggest."""
    return _fit_pairs(tables, Pairs.none(), sides_with_several(tables), lambda step: None)


def base_model_of(tables: Tables) -> SelfTaught:
    """Fit the model that others build on. They learn most from a sharp contest between rivals, so a
    side is left free of it only where several partners turn out to be the rule."""
    priors = unsupervised_model(tables).priors
    free = tuple(side for side in (0, 1) if priors[side].further > _USUAL_FURTHER)
    return _fit_pairs(tables, Pairs.none(), free, lambda step: None)


@once_per_tables
def unsupervised_clusterer(tables: Tables) -> SelfTaught:
    logistic = LogisticModel.prior(tables, of_offers=True)
    return SelfTaught(logistic, (DegreePrior(), DegreePrior()), np.ones(2), in_clusters=True)


def _without_errors(data: MatchData, context: Context) -> Pairs:
    """Return the labels to learn from. A file's and a reviewer's are checked for errors apart."""
    tables, train = data.tables, data.train
    if not len(train):
        return train
    unsupervised = unsupervised_clusterer if has_many_offers(tables) else unsupervised_model
    scores, is_error = unsupervised(tables).score(tables, train.rows), np.zeros(len(train), bool)
    is_reviewed = find_pairs(train.rows, data.given["reviewed"].rows) >= 0
    for part in (is_reviewed, ~is_reviewed):
        is_error[part] = train[part].likely_errors(scores[part])
    errors = train[is_error]
    context.notes += [
        f"Is the {'yes' if is_match else 'no'} to “{tables.left.titles[a]}” and "
        f"“{tables.right.titles[b]}” a slip? It stands, but nothing was learnt from it."
        for (a, b), is_match in zip(errors.rows[:_NAMED_ERRORS], errors.is_match, strict=False)
    ]
    return train[~is_error]


def _column_notes(tables: Tables) -> list[str]:
    signals = column_signals(tables)
    unused = [name for name in tables.shared_fields if not any(name in names for names in signals)]
    sentences = {
        "Matches tend to differ in {}, so agreeing there counts against a pair.": signals.sellers,
        "No weight is given to {}, in which matches agree only by chance.": unused,
    }
    return [
        sentence.format(some_of(f"“{name.removeprefix(SHARED)}”" for name in names))
        for sentence, names in sentences.items()
        if names
    ]


def _fit_clusters(tables: Tables, labelled: Pairs, report: _Report) -> SelfTaught:
    """Correct the prior weights by the labels. Fitting them to their own clusters adds nothing."""
    model = unsupervised_clusterer(tables)
    prior = model.logistic
    if len(labelled):
        design = prior.design(tables, compare_pairs(tables, labelled.rows))
        ones = np.ones(len(labelled))
        logistic = prior.refit(design, labelled.is_match, ones, prior, _PENALTIES_IN_CLUSTERS)
        model = replace(model, logistic=logistic)
    model.clustering(tables)
    report(Step(1.0))
    return model


def _fit_pairs(tables: Tables, labelled: Pairs, free: _Sides, report: _Report) -> SelfTaught:
    """Fit a model in which the records of the `free` sides may have any number of partners."""
    run = partial(_fit_by_em, tables, labelled, free, report)
    return run() if len(labelled) else tables.cached((SelfTaught, free), run)


def _fit_by_em(tables: Tables, labelled: Pairs, free: _Sides, report: _Report) -> SelfTaught:
    """Run expectation-maximisation, in which a label takes the place of a pair's estimate."""
    most_further = np.where(np.isin([0, 1], free), 1, _MOST_FURTHER)
    candidates, rng = candidates_of(tables), np.random.default_rng(0)
    logistic = start = LogisticModel.prior(tables)
    compared = compare_candidates(tables)
    known = start.design(tables, compare_pairs(tables, labelled.rows))
    is_unknown = find_pairs(candidates, labelled.rows) < 0
    least = np.where(
        are_copies(tables, candidates), expit(start.pair_logits(tables, candidates)), 0
    )
    priors = _FIRST_PRIOR, _FIRST_PRIOR
    for number in range(_ROUNDS):
        logits = logistic.pair_logits(tables, candidates)
        beliefs = Beliefs.propagate(tables, candidates, logits, priors)
        priors = beliefs.estimated_priors(most_further)

        estimates = np.maximum(beliefs.probabilities[: len(logits)], least)
        rows = np.flatnonzero(is_unknown & ((logits > _HOPELESS_LOGIT) | (estimates > 1e-3)))
        rows = rng.choice(rows, _MOST_PAIRS, replace=False) if len(rows) > _MOST_PAIRS else rows
        examples = start.design(tables, compared[rows]) + known
        targets = np.append(estimates[rows], labelled.is_match)
        if len(targets):
            sample_weight = np.repeat([1, _LABEL_WEIGHT], [len(rows), len(labelled)])
            # A "no" to a pair that has no rivals says more of its features than one to a runner-up.
            messages = beliefs.logits_of(labelled.rows, alone := logistic.logits(known)) - alone
            offsets = np.pad(messages.clip(-_LARGEST_MESSAGE, _LARGEST_MESSAGE), (len(rows), 0))
            logistic = logistic.refit(examples, targets, sample_weight, start, _PENALTIES, offsets)
            z = logistic.logits(examples)
            loss = np.average(np.logaddexp(0, z) - targets * z, weights=sample_weight)
            report(Step((number + 1) / _ROUNDS, float(loss)))
    return SelfTaught(logistic, priors, most_further)


def _without(side: Aligned, ours: int, theirs: int) -> Aligned:
    """Drop from copy n of a pair our word n − `ours`, and their word n − `theirs`."""
    place = np.arange(len(side.pair)) - np.searchsorted(side.pair, side.pair)
    is_orphan = (side.counterpart >= 0) & (side.counterpart == side.pair - theirs)
    side = side._replace(in_name=np.where(is_orphan, 0, side.in_name))
    return Aligned(*(column[place != side.pair - ours] for column in side))
