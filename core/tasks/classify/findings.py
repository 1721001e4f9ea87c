"""What the quick models can tell about the data: wrong labels, a learning curve and a map."""

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.utils.extmath import randomized_svd

from core.maths.maps import MOST_POINTS
from core.model import Context
from core.options import Options
from core.tasks.classify import splitting
from core.tasks.classify.calibration import choose_members
from core.tasks.classify.catalogue import CLASSIFY
from core.tasks.classify.data import ClassifyData
from core.tasks.classify.repeats import content, exact_groups
from core.tasks.classify.trials import calibrated, fitted, log_probabilities
from core.tasks.spec import Ability, ModelSpec

Learner = tuple[ModelSpec, Options]

_MOST_SUSPECTS = 5000
_MANY_ROWS = 20_000
_MAP_WIDTH = 50
_FEWEST_TO_CHECK = 2  # A class needs more examples than this for one of them to be disputed.


def findings(data: ClassifyData, context: Context) -> dict[str, pd.DataFrame]:
    rows = data.rows
    fold = _folds(rows.groups, rows.y)
    # Without its template a class may be unknown, and all its rows would then seem mislabelled.
    templates = np.bincount(np.unique([rows.y, rows.groups], axis=1)[0])
    is_narrow = (templates <= _FEWEST_TO_CHECK) & (np.bincount(rows.y) > _FEWEST_TO_CHECK)
    exact = exact_groups(list(map(content, rows.texts))) if is_narrow.any() else None
    checked = fold if exact is None else _folds(exact, rows.y)
    if checked is None:
        return {}
    context = context.part(0, 0, with_losses=False)
    learners = [_learner(key, data) for key in ("svm", "naive-bayes")]
    learners += [_learner("encoder", data)] if "encoder" in data.trials else []
    logs = np.stack([_out_of_fold(learner, data, checked, context) for learner in learners])
    best = int((logs.argmax(axis=2) == rows.y).mean(axis=1).argmax())
    blended = np.tensordot(choose_members(logs, rows.y, len(logs)), logs, axes=1)
    points = []
    if fold is not None and data.is_scored.any():
        whole = logs[best] if exact is None else _out_of_fold(learners[best], data, fold, context)
        points = _learning_curve(learners[best], whole, data, fold, context)
    return {
        "suspects": _suspects(softmax(blended, axis=1), data),
        "learning": pd.DataFrame(points, columns=["model", "texts", "accuracy", "scored"]),
    } | ({"map": _map(data, context)} if data.is_scored.any() else {})


def _folds(groups: np.ndarray, y: np.ndarray) -> np.ndarray | None:
    """Return a fold for each row, or None if one of them would leave a single class to learn."""
    fold = splitting.cross_validate(groups, y, 5 if len(y) < _MANY_ROWS else 3)
    can_learn = all(len(set(y[fold != n].tolist())) > 1 for n in np.unique(fold))
    return fold if can_learn else None


def _learner(key: str, data: ClassifyData) -> Learner:
    spec = CLASSIFY.model(key)
    if key in data.trials and Ability.TUNES_QUICKLY in spec.abilities:
        return spec, data.trials[key].model.options
    return spec, spec.options()


def _out_of_fold(
    learner: Learner, data: ClassifyData, fold: np.ndarray, context: Context
) -> np.ndarray:
    logs = np.zeros((len(data.rows), len(data.labels)))
    for number in np.unique(fold):
        model = fitted(*learner, data, data.rows[fold != number], context)
        texts = data.rows[fold == number].texts
        logs[fold == number] = log_probabilities(model, texts, data.labels)
    return calibrated(logs, data.rows.y)[0]


def _suspects(probabilities: np.ndarray, data: ClassifyData) -> pd.DataFrame:
    """Rows that models which never saw them would label otherwise. The least probable label comes
    first: what else the text is matters less than that it cannot be this."""
    own = probabilities[np.arange(len(data.rows)), data.rows.y]
    suggested, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    is_disputed = (confidence > own) & (np.bincount(data.rows.y)[data.rows.y] > _FEWEST_TO_CHECK)
    distinct = {(content(data.rows.texts[n]), data.rows.y[n]): n for n in is_disputed.nonzero()[0]}
    rows = np.fromiter(distinct.values(), np.int64)
    rows = rows[np.argsort(own[rows], kind="stable")][:_MOST_SUSPECTS]
    labels = pd.array([data.labels[n] for n in suggested[rows]], dtype="str")
    return pd.DataFrame({"row": rows, "suggested": labels, "confidence": confidence[rows]})


def _learning_curve(
    learner: Learner, logs: np.ndarray, data: ClassifyData, fold: np.ndarray, context: Context
) -> list[tuple[str, int, float, int]]:
    """Rows are in a seeded order with repeats together, so the first n are a fair sample."""
    folds = np.unique(fold)[: 5 if len(fold) < 2000 else 2 if len(fold) < _MANY_ROWS else 1]
    is_asked = np.isin(fold, folds)
    points = []
    for share in (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1):
        samples = [data.rows[fold != n][: round(share * (fold != n).sum())] for n in folds]
        if any(len(set(sample.y.tolist())) < 2 for sample in samples):
            continue
        predicted = logs.argmax(axis=1)
        for number, sample in zip(folds, samples, strict=True) if share < 1 else ():
            model, texts = fitted(*learner, data, sample, context), data.rows[fold == number].texts
            predicted[fold == number] = log_probabilities(model, texts, data.labels).argmax(axis=1)
        accuracy = (predicted == data.rows.y)[is_asked].mean()
        points.append((learner[0].key, len(samples[0]), accuracy, int(is_asked.sum())))
    return points


def _map(data: ClassifyData, context: Context) -> pd.DataFrame:
    """Vectors, made without labels, for the first of the held-out texts."""
    rows = np.flatnonzero(data.is_scored)[:MOST_POINTS]
    texts = data.rows[rows].texts
    if trial := data.trials.get("encoder"):
        x = trial.model.vectors(texts)  # type: ignore[attr-defined]
        x = (x - x.mean(axis=0)) / (x.std(axis=0) + 1e-6)
    else:
        spec = CLASSIFY.model("svm")
        model = spec.load()(
            data.labels, data.tokenizer, spec.options.parse({"ngrams": 1}), data.memo
        )
        x = model.first_features(texts)
    left, lengths, _ = randomized_svd(x, min(_MAP_WIDTH, *x.shape), random_state=context.seed)
    return pd.DataFrame((left * lengths).astype(np.float32)).rename(columns=str).assign(row=rows)
