"""Choosing a blend's members and weights from the candidates' held-out predictions."""

import numpy as np

from core.model import Context
from core.tasks.classify.catalogue import BASELINE, CLASSIFY, ClassifierSpec
from core.tasks.classify.decoders import UNSEEN
from core.tasks.classify.models.blend import Blend
from core.tasks.classify.options import BlendOptions
from core.tasks.classify.training.decoding import Decoded, choose_members, cross_fit, parts_of
from core.tasks.classify.training.trainer import Candidate, Trainer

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
    held, decoder = trainer.data.held_out, trainer.data.decoder
    logits = np.stack([found.decoded.logits for found in pool.values()])
    is_fair = decoder.is_fair(logits[0], held.y)

    def weights_from(rows: np.ndarray) -> np.ndarray:
        rows = rows & is_fair
        return choose_members(decoder, logits[:, rows], held.y[rows], options.members)

    blended = np.zeros_like(logits[0])
    for is_out in parts_of(held):
        blended[is_out] = np.tensordot(weights_from(~is_out), logits[:, is_out], axes=1)
    weights = dict(zip(pool, weights_from(is_fair).tolist(), strict=True))
    weights = {key: w for key, w in sorted(weights.items(), key=lambda pair: -pair[1]) if w}
    context.notes.append(f"It is {' + '.join(f'{w:.2f} × {k}' for k, w in weights.items())}.")
    model = Blend.of({k: pool[k].model for k in weights}, np.array([*weights.values()]), options)
    blended = np.where(logits[0] == UNSEEN, UNSEEN, decoder.normalise(blended))
    decoded = (
        Decoded.by(decoder, blended) if decoder.is_plain else cross_fit(decoder, blended, held)
    )
    trainer.equip(
        model, candidate := Candidate(spec, model, decoded, pool[model.judge].familiarity)
    )
    return candidate
