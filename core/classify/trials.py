"""Trying a model honestly: it is tuned and fitted inside each fold, and scored outside it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import log_softmax

from core.catalogue import Ability, ModelSpec, Options
from core.classify import splitting
from core.classify.calibration import choose_members, fit_scale
from core.classify.catalogue import BASELINE, CLASSIFY
from core.classify.data import ClassifyData
from core.classify.examples import Examples
from core.classify.model import Classifier
from core.classify.models.blend import Blend
from core.errors import InputError
from core.model import Context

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


def try_model(
    spec: ModelSpec, options: Any, data: ClassifyData, context: Context, *, tune: bool, on_all: bool
) -> Trial:
    """With `on_all`, the model that is kept has also learned from the held-out rows."""
    on_all = on_all or len(data.folds) != 1
    tries = [(n, value) for n, value in spec.tries if tune and n not in options.model_fields_set]
    each = 1 + (1 + len(tries) if tries else 0)  # Fits in a fold.
    fits = each * len(data.folds) + on_all
    if getattr(options, "minutes", None):
        options = options.model_copy(update={"minutes": options.minutes / fits})
    if prepare := getattr(spec.load(), "prepare", None):  # The slow part, which needs no labels.
        prepare(data.lesson(data.rows), options, context.part(0, 0.9))
    bounds = np.linspace(0.9 if prepare else 0, 1, fits + 1).tolist()
    parts = (context.part(*bounds[n : n + 2], with_losses=_is_kept(n, each)) for n in range(fits))

    logs, chosen = np.zeros((len(data.rows), len(data.labels))), []
    for fold in data.folds:
        train, is_asked = data.rows[data.fold != fold], data.is_scored & (data.fold == fold)
        trying = [next(parts) for _ in range(each - 1)]
        chosen.append(_tuned(spec, options, tries, data, train, trying))
        tuned, part = options.model_copy(update=dict(chosen[-1])), next(parts)
        model = fitted(spec, tuned, data, train, part, data.rows[is_asked])
        logs[is_asked] = log_probabilities(model, data.rows[is_asked].texts, data.labels)
    changes = Counter(chosen).most_common(1)[0][0] if chosen else ()
    if on_all:
        part = next(parts)
        model = fitted(spec, options.model_copy(update=dict(changes)), data, data.rows, part)
    context.notes += [*part.notes, *(f"Tuning chose {name}={value}." for name, value in changes)]

    held_out = logs[data.is_scored]
    if Ability.LEARNS in spec.abilities:
        held_out, model.scale = calibrated(held_out, data.held_out.y)
    return Trial(spec, model, on_all, held_out)


def _is_kept(fit: int, each: int) -> bool:
    """Only the first fold's own fit draws the loss curve."""
    return fit == each - 1


def _tuned(
    spec: ModelSpec,
    options: Options,
    tries: list[tuple[str, float]],
    data: ClassifyData,
    rows: Examples,
    contexts: list[Context],
) -> tuple[tuple[str, float], ...]:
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
