"""Choosing a blend's members and weights from the candidates' held-out predictions."""

import numpy as np
from scipy.special import log_softmax

from core.data.splits import assign_folds
from core.model import Context
from core.tasks.classify.catalogue import BASELINE, CLASSIFY, ClassifierSpec
from core.tasks.classify.models.blend import Blend
from core.tasks.classify.options import BlendOptions
from core.tasks.classify.training.calibration import UNSEEN, choose_members
from core.tasks.classify.training.trainer import Candidate, Trainer

_FOLDS = 5
_DEFAULT_MEMBERS = ("naive-bayes", "svm", "nbsvm")  # For a run with too few models to blend.


def blend(
    spec: ClassifierSpec,
    options: BlendOptions,
    trainer: Trainer,
    candidates: dict[str, Candidate],
    context: Context,
) -> Candidate:
    pool = {key: found for key, found in candidates.items() if key not in (BASELINE, spec.key)}
    if len(pool) < 2:
        unreported = context.part(0, 0)
        for row in (CLASSIFY.model(key) for key in _DEFAULT_MEMBERS if key not in pool):
            pool[row.key] = trainer.cross_validate(row, row.options(), unreported, tune=False)
    held, logs = trainer.data.held_out, np.stack([found.log_proba for found in pool.values()])
    is_seen = logs[0, np.arange(len(held)), held.y] != UNSEEN

    def weights_from(rows: np.ndarray) -> np.ndarray:
        return choose_members(logs[:, rows & is_seen], held.y[rows & is_seen], options.members)

    fold = assign_folds(held.groups.tolist(), held.y.tolist(), _FOLDS)
    blended = np.zeros_like(logs[0])
    for is_out in (fold == number for number in np.unique(fold)):
        blended[is_out] = np.tensordot(weights_from(~is_out), logs[:, is_out], axes=1)
    weights = dict(zip(pool, weights_from(is_seen).tolist(), strict=True))
    weights = {key: w for key, w in sorted(weights.items(), key=lambda pair: -pair[1]) if w}
    context.notes.append(f"It is {' + '.join(f'{w:.2f} × {k}' for k, w in weights.items())}.")
    model = Blend.of({k: pool[k].model for k in weights}, np.array([*weights.values()]), options)
    return Candidate(spec, model, log_softmax(blended, axis=1))
