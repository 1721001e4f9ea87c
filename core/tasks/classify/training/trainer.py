"""Cross-validation: a model is tuned and fitted inside each fold, and scored outside it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from core.compute import parallel
from core.data.splits import hold_out
from core.errors import InputError
from core.model import Context, Step
from core.tasks.classify.catalogue import ClassifierSpec
from core.tasks.classify.data import ClassifyData, Examples
from core.tasks.classify.decoders import UNSEEN, OneClass
from core.tasks.classify.features.cache import FeatureCache
from core.tasks.classify.model import Classifier, EmbeddingClassifier, Prediction, TrainingData
from core.tasks.classify.options import ClassifierOptions
from core.tasks.classify.rejection import fit_rejection
from core.tasks.classify.settings import ClassifySettings
from core.tasks.classify.training.decoding import Decoded, cross_fit
from core.tasks.spec import Ability

Changes = tuple[tuple[str, float], ...]  # Options' names, each with a new value.

_EMBEDDING_SHARE = 0.9  # Of an `EmbeddingClassifier`'s progress.
_TUNING_SHARE, _FEWEST_TO_TUNE, _MOST_TO_TUNE = 0.25, 100, 30_000
_WORTH_CHANGING = 0.01  # A smaller gain in tuning is as likely to be noise.


@dataclass(frozen=True)
class Candidate:
    """A candidate is a trained model, with the held-out predictions by which it is compared."""

    spec: ClassifierSpec
    model: Classifier
    decoded: Decoded  # Its decoder is for all the data's labels, of which the model may lack some.
    familiarity: np.ndarray  # (held-out texts,)
    tuned: Changes = ()


@dataclass(frozen=True)
class _Fit:
    spec: ClassifierSpec
    options: ClassifierOptions
    fold: int | None  # The fold that is held out, or None to train on all the rows.
    search_space: Changes
    is_kept: bool
    context: Context = field(compare=False)


class _FitResult(NamedTuple):
    model: Classifier | None
    held_out: Prediction
    tuned: Changes
    notes: list[str]
    device: str


class Trainer:
    """A trainer fits models to one split. It is sent once, with its cache, to a cluster."""

    def __init__(self, data: ClassifyData, settings: ClassifySettings, cache: FeatureCache) -> None:
        self.data, self.settings, self.cache = data, settings, cache

    def fit(
        self,
        spec: ClassifierSpec,
        options: ClassifierOptions,
        train: Examples,
        context: Context,
        held_out: Examples | None = None,
        *,
        is_final: bool = False,
    ) -> Classifier:
        """Fit a model to some rows. It knows only the labels that those have."""
        if len(present := train.learnable) < 2:
            cause = "the split leaves one class to train on"
            raise InputError(spec.key, cause, "Split another way.")
        held = held_out or train[:0]
        if train.y.ndim == 2:
            y, held_y = train.y[:, present], held.y[:, present]
        else:
            held = held[np.isin(held.y, present)]
            y, held_y = present.searchsorted(train.y), present.searchsorted(held.y)
        labels = [self.data.labels[n] for n in present]
        data = TrainingData(
            train.texts, y, labels, self.data.decoder.among(labels), held.texts, held_y,
            self.data.tokenizer, self.cache, is_final,
        )  # fmt: skip
        return spec.load().fit(data, options, context)

    def predict(self, model: Classifier, texts: Sequence[str]) -> Prediction:
        """Return a column for each of the data's labels, even those that the model never saw."""
        own, logits = model.predict(texts), np.full((len(texts), len(self.data.labels)), UNSEEN)
        logits[:, list(map(self.data.labels.index, model.labels))] = own.logits
        return own._replace(logits=logits)

    def equip(self, model: Classifier, candidate: Candidate) -> None:
        """Give a model the decoder and the threshold that a candidate's held-out texts call for."""
        held, (decoder, logits, given) = self.data.held_out, candidate.decoded
        model.decoder = decoder.among(model.labels)
        is_right = (given == self.data.truth(held)).all(axis=1)
        are_broad = decoder.kind != OneClass.kind
        model.rejection = fit_rejection(
            logits, candidate.familiarity, is_right, held.strata, are_broad=are_broad
        )

    def tunes(self, spec: ClassifierSpec) -> bool:
        if self.settings.tune != "auto":
            return self.settings.tune == "all"
        is_quick = Ability.TUNES_QUICKLY in spec.abilities and len(self.data.rows) <= _MOST_TO_TUNE
        return is_quick or self.settings.preset == "thorough"

    def submit(self, spec: ClassifierSpec, options: ClassifierOptions, context: Context) -> None:
        """Start a model's fits on the cluster, except a last one that must wait for the tuning."""
        fits = self._plan(spec, options, context)
        ready = [fit for fit in fits if fit.fold is not None or not fit.search_space]
        parallel.submit(Trainer._run, self, ready)

    def cross_validate(
        self, spec: ClassifierSpec, options: ClassifierOptions, context: Context, tune: bool = True
    ) -> Candidate:
        data, fits = self.data, self._plan(spec, options, context, tune)
        if not parallel.is_on_cluster():
            self._cache_embeddings(fits[0], context.part(0, _EMBEDDING_SHARE))
        logits, familiarity = np.zeros((len(data.rows), len(data.labels))), np.zeros(len(data.rows))
        results = list(self._run_all(fits[: len(data.folds)]))
        for fold, result in zip(data.folds, results, strict=True):
            rows = data.is_scored & (data.fold == fold)
            logits[rows], familiarity[rows] = result.held_out
        tuned = Counter(result.tuned for result in results).most_common(1)[0][0] if results else ()
        if (last := fits[-1]).fold is None:
            results += self._run_all([replace(last, options=_changed(last.options, tuned))])
        model, logits = results[-1].model, logits[data.is_scored]
        assert model is not None
        context.notes += [*results[-1].notes, *(f"Tuning chose {n}={v}." for n, v in tuned)]
        decoded = Decoded.by(data.decoder, logits)
        if Ability.LEARNS in spec.abilities:
            decoded = cross_fit(data.decoder, logits, data.held_out)
        candidate = Candidate(spec, model, decoded, familiarity[data.is_scored], tuned)
        self.equip(model, candidate)
        return candidate

    def _plan(
        self, spec: ClassifierSpec, options: ClassifierOptions, context: Context, tune: bool = True
    ) -> list[_Fit]:
        """List a model's fits. The first draws the loss curve, and the last one's model is kept."""
        space = spec.search_space if tune and self.tunes(spec) else ()
        space = tuple((n, value) for n, value in space if n not in options.model_fields_set)
        folds: list[int | None] = [*self.data.folds, *[None] * self.data.trains_on_all_rows]
        sizes = [1 if fold is None else _fits_in_a_fold(space) for fold in folds]
        if minutes := options.number("minutes"):
            options = options.model_copy(update={"minutes": minutes / sum(sizes)})
        start = _EMBEDDING_SHARE if _embedding_class(spec) else 0
        bounds = (start + (1 - start) * np.cumsum([0, *sizes]) / sum(sizes)).clip(max=1).tolist()
        parts = [context.part(*bounds[n : n + 2], with_losses=n == 0) for n in range(len(folds))]
        return [
            _Fit(spec, options, fold, space, fold == folds[-1], part)
            for fold, part in zip(folds, parts, strict=True)
        ]

    def _cache_embeddings(self, fit: _Fit, context: Context) -> None:
        if kind := _embedding_class(fit.spec):
            model = kind(self.data.labels, self.data.tokenizer, fit.options, self.cache)
            model.cache_embeddings(self.data.rows.texts, context)

    def _run_all(self, fits: list[_Fit]) -> Iterator[_FitResult]:
        for fit, result in zip(fits, parallel.map_in_order(Trainer._run, self, fits), strict=True):
            fit.context.device = result.device
            fit.context.report(Step(1.0))
            yield result

    def _run(self, fit: _Fit) -> _FitResult:
        data, context = self.data, fit.context
        self._cache_embeddings(fit, context.part(0, 0))
        is_out = np.zeros(len(data.rows), bool) if fit.fold is None else data.fold == fit.fold
        train, held_out = data.rows[~is_out], data.rows[is_out & data.is_scored]
        space = () if fit.fold is None else fit.search_space
        bounds = np.linspace(0, 1, _fits_in_a_fold(space) + 1).tolist()
        tuning = [context.part(*ends, with_losses=False) for ends in pairwise(bounds[:-1])]
        tuned, part = self._tune(fit, train, tuning) if space else (), context.part(*bounds[-2:])
        model = self.fit(
            fit.spec, _changed(fit.options, tuned), train, part, held_out, is_final=True
        )
        found = self.predict(model, held_out.texts)
        return _FitResult(model if fit.is_kept else None, found, tuned, part.notes, context.device)

    def _tune(self, fit: _Fit, rows: Examples, contexts: list[Context]) -> Changes:
        """Find the one change, if any, that most lowers the Brier score on a part of the rows."""
        is_held = hold_out(rows.groups.tolist(), rows.strata.tolist(), _TUNING_SHARE)
        train, held = rows[~is_held], rows[is_held]
        if len(rows) < _FEWEST_TO_TUNE or len(train.learnable) < 2:
            return ()
        losses, decoder = {}, self.data.decoder
        for change, context in zip([(), *zip(fit.search_space)], contexts, strict=True):
            model = self.fit(fit.spec, _changed(fit.options, change), train, context)
            scores = self.predict(model, held.texts).logits
            probabilities = decoder.probabilities(decoder.fit(scores, held.y).logits(scores))
            losses[change] = np.square(probabilities - self.data.truth(held)).sum()
        losses[()] *= 1 - _WORTH_CHANGING
        return min(losses, key=losses.__getitem__)


def _changed(options: ClassifierOptions, changes: Changes) -> ClassifierOptions:
    return options.model_copy(update=dict(changes))


def _fits_in_a_fold(search_space: Changes) -> int:
    return 2 + len(search_space) if search_space else 1


def _embedding_class(spec: ClassifierSpec) -> type[EmbeddingClassifier] | None:
    kind: object = spec.load()
    return kind if isinstance(kind, type) and issubclass(kind, EmbeddingClassifier) else None
