"""Trying a model honestly: it is tuned and fitted inside each fold, and scored outside it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple, cast

import numpy as np
from scipy.special import log_softmax

from core.compute import parallel
from core.errors import InputError
from core.model import Context, Step
from core.options import Options
from core.tasks.classify import splitting
from core.tasks.classify.calibration import choose_members, fit_scale
from core.tasks.classify.catalogue import BASELINE, CLASSIFY
from core.tasks.classify.data import ClassifyData
from core.tasks.classify.examples import Examples
from core.tasks.classify.model import Classifier
from core.tasks.classify.models.blend import Blend
from core.tasks.spec import Ability, ModelSpec

Changes = tuple[tuple[str, float], ...]  # Options' names, with other values.

_PREPARING = 0.9  # The share of the progress, for a model that has such a part.
_UNSEEN = -30.0  # The log-probability of a label that a fold had no example of.
_TUNING_SHARE, _FEWEST_TO_TUNE = 0.25, 100
_WORTH_CHANGING = 0.01  # A smaller gain in tuning is as likely to be noise.
_BLEND_FOLDS = 5
_LONE_BLEND = ("naive-bayes", "svm", "nbsvm")


@dataclass(frozen=True)
class Trial:
    spec: ModelSpec
    model: Classifier  # The one that the run keeps.
    has_seen_all: bool
    held_out: np.ndarray  # (held-out texts, labels): calibrated log-probabilities.
    changes: Changes = ()  # Those that tuning chose.


def fitted(
    spec: ModelSpec,
    options: Options,
    data: ClassifyData,
    train: Examples,
    context: Context,
    watched: Examples | None = None,
) -> Classifier:
    lesson = data.lesson(train, watched)
    if len(lesson.labels) < 2:
        raise InputError(spec.key, "the split leaves one class to train on", "Split another way.")
    model: Classifier = spec.load().fit(lesson, options, context)
    return model


def log_probabilities(model: Classifier, texts: Sequence[str], labels: list[str]) -> np.ndarray:
    """(texts, labels), though the model may lack some of the labels."""
    logs = np.full((len(texts), len(labels)), _UNSEEN)
    logs[:, [labels.index(label) for label in model.labels]] = model.log_probabilities(texts)[0]
    return logs


def calibrated(logs: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """And the scale. Texts whose label was unseen teach nothing about confidence."""
    is_unseen = logs == _UNSEEN
    is_fair = ~is_unseen[np.arange(len(y)), y]
    floored = np.where(is_unseen, np.where(is_unseen, 0, logs).min(axis=1, keepdims=True), logs)
    scale = fit_scale(floored[is_fair], y[is_fair])
    scaled = log_softmax(np.where(is_unseen, -np.inf, scale * logs), axis=1)
    return np.where(is_unseen, _UNSEEN, scaled), scale


@dataclass(frozen=True)
class _Fit:
    """One model in one fold, or with no fold, on all the rows."""

    spec: ModelSpec
    options: Options
    fold: int | None
    tries: Changes
    is_kept: bool
    context: Context = field(compare=False)


class _Fitted(NamedTuple):
    model: Classifier | None
    held_out: np.ndarray
    changes: Changes
    notes: list[str]
    device: str


def _fits(
    spec: ModelSpec, options: Any, data: ClassifyData, context: Context, tune: bool, on_all: bool
) -> list[_Fit]:
    """Only the first draws the loss curve, and only the last one's model is kept."""
    tries = tuple(
        (n, v) for n, v in spec.search_space if tune and n not in options.model_fields_set
    )
    folds: list[int | None] = [*data.folds, *[None] * learns_from_all(data, on_all)]
    sizes = [1 if fold is None else _fits_in_a_fold(tries) for fold in folds]
    if getattr(options, "minutes", None):
        options = options.model_copy(update={"minutes": options.minutes / sum(sizes)})
    start = _PREPARING if hasattr(spec.load(), "prepare") else 0
    bounds = (start + (1 - start) * np.cumsum([0, *sizes]) / sum(sizes)).clip(max=1).tolist()
    parts = [context.part(*bounds[n : n + 2], with_losses=n == 0) for n in range(len(folds))]
    return [
        _Fit(spec, options, fold, tries, fold == folds[-1], part)
        for fold, part in zip(folds, parts, strict=True)
    ]


def learns_from_all(data: ClassifyData, on_all: bool) -> bool:
    return on_all or len(data.folds) != 1


def _fits_in_a_fold(tries: Changes) -> int:
    return 2 + len(tries) if tries else 1


def begin_model(
    spec: ModelSpec, options: Any, data: ClassifyData, context: Context, *, tune: bool, on_all: bool
) -> None:
    """All but a last fit whose options wait for the folds' tuning."""
    fits = _fits(spec, options, data, context, tune, on_all)
    parallel.begin(_carry_out, data, [fit for fit in fits if fit.fold is not None or not fit.tries])


def try_model(
    spec: ModelSpec, options: Any, data: ClassifyData, context: Context, *, tune: bool, on_all: bool
) -> Trial:
    """With `on_all`, the model that is kept has also learned from the held-out rows."""

    def carried_out(fits: list[_Fit]) -> Iterator[_Fitted]:
        for fit, result in zip(fits, parallel.each(_carry_out, data, fits), strict=True):
            fit.context.device = result.device
            fit.context.report(Step(1.0))
            yield result

    fits = _fits(spec, options, data, context, tune, on_all)
    if not parallel.is_on_cluster():
        _prepare(spec, options, data, context.part(0, _PREPARING))
    logs = np.zeros((len(data.rows), len(data.labels)))
    results = list(carried_out(fits[: len(data.folds)]))
    for fold, result in zip(data.folds, results, strict=True):
        logs[data.is_scored & (data.fold == fold)] = result.held_out
    changes = Counter(own.changes for own in results).most_common(1)[0][0] if results else ()
    if (last := fits[-1]).fold is None:
        tuned = last.options.model_copy(update=dict(changes))
        results += carried_out([replace(last, options=tuned)])
    model, notes = cast(Classifier, results[-1].model), results[-1].notes
    context.notes += [*notes, *(f"Tuning chose {name}={value}." for name, value in changes)]

    held_out = logs[data.is_scored]
    if Ability.LEARNS in spec.abilities:
        held_out, model.scale = calibrated(held_out, data.held_out.y)
    return Trial(spec, model, last.fold is None, held_out, changes)


def _prepare(spec: ModelSpec, options: Options, data: ClassifyData, context: Context) -> None:
    """The slow part of some models, which needs no labels and so serves every fold."""
    if prepare := getattr(spec.load(), "prepare", None):
        prepare(data.lesson(data.rows), options, context)


def _carry_out(data: ClassifyData, fit: _Fit) -> _Fitted:
    spec, context = fit.spec, fit.context
    _prepare(spec, fit.options, data, context.part(0, 0))
    is_out = np.zeros(len(data.rows), bool) if fit.fold is None else data.fold == fit.fold
    train, asked = data.rows[~is_out], data.rows[is_out & data.is_scored]
    tries = () if fit.fold is None else fit.tries
    bounds = np.linspace(0, 1, _fits_in_a_fold(tries) + 1).tolist()
    trying = [context.part(*own, with_losses=False) for own in pairwise(bounds[:-1])]
    changes = _tuned(spec, fit.options, tries, data, train, trying)
    options, part = fit.options.model_copy(update=dict(changes)), context.part(*bounds[-2:])
    model = fitted(spec, options, data, train, part, asked)
    logs = log_probabilities(model, asked.texts, data.labels) if asked else np.zeros(0)
    return _Fitted(model if fit.is_kept else None, logs, changes, part.notes, context.device)


def _tuned(
    spec: ModelSpec,
    options: Options,
    tries: Changes,
    data: ClassifyData,
    rows: Examples,
    contexts: list[Context],
) -> Changes:
    """The one change, if any, that most lowers the Brier score on a part of the training rows."""
    if not tries or len(rows) < _FEWEST_TO_TUNE:
        return ()
    is_held = splitting.hold_out(rows.groups, rows.y, _TUNING_SHARE) == 0
    train, held = rows[~is_held], rows[is_held]
    if len(set(train.y.tolist())) < 2:
        return ()
    losses = {}
    for change, context in zip([(), *((one,) for one in tries)], contexts, strict=True):
        model = fitted(spec, options.model_copy(update=dict(change)), data, train, context)
        logs, _ = calibrated(log_probabilities(model, held.texts, data.labels), held.y)
        losses[change] = np.square(np.exp(logs) - (held.y[:, None] == range(logs.shape[1]))).sum()
    losses[()] *= 1 - _WORTH_CHANGING
    return min(losses, key=losses.__getitem__)


def try_blend(
    spec: ModelSpec, options: Any, data: ClassifyData, context: Context, *, on_all: bool
) -> Trial:
    trials = {k: trial for k, trial in data.trials.items() if k not in (BASELINE, spec.key)}
    if len(trials) < 2:
        for own in map(CLASSIFY.model, _LONE_BLEND):
            tried = try_model(
                own, own.options(), data, context.part(0, 0), tune=False, on_all=on_all
            )
            trials.setdefault(own.key, tried)
    held, logs = data.held_out, np.stack([trial.held_out for trial in trials.values()])
    is_fair = logs[0, np.arange(len(held)), held.y] != _UNSEEN

    def weights_from(rows: np.ndarray) -> np.ndarray:
        return choose_members(logs[:, rows & is_fair], held.y[rows & is_fair], options.members)

    fold = splitting.cross_validate(held.groups, held.y, _BLEND_FOLDS)
    blended = np.zeros_like(logs[0])
    for number in np.unique(fold):
        is_asked = fold == number
        blended[is_asked] = np.tensordot(weights_from(~is_asked), logs[:, is_asked], axes=1)
    weights = dict(zip(trials, weights_from(is_fair).tolist(), strict=True))
    weights = {key: w for key, w in sorted(weights.items(), key=lambda pair: -pair[1]) if w}
    context.notes.append(f"It is {' + '.join(f'{w:.2f} × {k}' for k, w in weights.items())}.")
    members = {key: trials[key].model for key in weights}
    model = Blend.of(members, np.array(list(weights.values())), options)
    has_seen_all = all(trials[key].has_seen_all for key in members)
    return Trial(spec, model, has_seen_all, log_softmax(blended, axis=1))


def refitted(
    spec: ModelSpec, model: Classifier, data: ClassifyData, context: Context
) -> Classifier:
    """On all the rows, with the options, temperature and weights that were chosen before."""
    if isinstance(model, Blend):
        members = {
            key: refitted(CLASSIFY.model(key), member, data, context)
            for key, member in model.members.items()
        }
        return Blend.of(members, model.arrays["weights"], model.options)
    again = fitted(spec, model.options, data, data.rows, context.part(0, 1, with_losses=False))
    again.scale = model.scale
    return again
