"""Choosing the relation and the threshold that suit a model's scores."""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit, logit

from core.tasks.match.data import MatchData
from core.tasks.match.features.blocking import candidates_of
from core.tasks.match.features.profiling import has_many_offers, sides_with_several
from core.tasks.match.model import MatchModel
from core.tasks.match.models.self_taught import unsupervised_model
from core.tasks.match.options import EXCLUSIVE_SIDES, Policy, Rules
from core.tasks.match.resolution.resolver import evaluate_policy

_THRESHOLDS = expit(np.linspace(-3.75, 3.75, 31))
_FEWEST_LABELS_FOR_RELATION = 100
_SHARE_WITH_SEVERAL = 0.04  # From this share of matched records on, several partners are usual.
_CLEAR_GAIN = 0.009  # In F1.


def fit_policy(
    model: MatchModel, data: MatchData, scored: pd.DataFrame, valid: pd.DataFrame
) -> Policy:
    """Keep what the user set, and choose the rest on the validation pairs. There, another relation
    must clearly beat the one that the data suggests."""
    settings, tables, truth = data.settings, data.tables, data.valid.is_match
    chosen = {
        "relation": _suggest_relation(data) if settings.relation == "auto" else settings.relation,
        "threshold": settings.threshold or model.threshold,
        "doubt": model.doubt,
    }
    first = Policy.parse(settings.model_dump(include=set(Rules.model_fields)) | chosen)
    if truth.all() or not truth.any():
        return first

    if not tables.is_single:  # Between two tables, a pair below every threshold changes nothing.
        lowest = min(_THRESHOLDS.min().round(2), first.threshold)
        scored = scored[(scored["score"] >= lowest) | scored["decision"].notna()]

    def f1_of(policy: Policy) -> float:
        return evaluate_policy(valid, scored, tables, policy)["f1"]

    def with_best_threshold(policy: Policy) -> Policy:
        # Smoothed, and with each step from the model's own threshold charged about one pair's
        # worth of F1, so that a few labels cannot drag it far.
        f1 = [f1_of(policy.model_copy(update={"threshold": t})) for t in _THRESHOLDS]
        cost = 0.5 * np.abs(logit(_THRESHOLDS) - logit(model.threshold)) / truth.sum()
        best = _THRESHOLDS[np.argmax(gaussian_filter1d(f1, 1.5, mode="nearest") - cost)]
        return policy.model_copy(update={"threshold": round(float(best), 2)})

    policies = [first]
    if settings.relation == "auto" and not tables.is_single:
        others = (relation for relation in EXCLUSIVE_SIDES if relation != first.relation)
        policies += [first.model_copy(update={"relation": relation}) for relation in others]
    if not settings.threshold:
        policies = list(map(with_best_threshold, policies))
    f1 = list(map(f1_of, policies))
    return next(p for p, found in zip(policies, f1, strict=True) if found > max(f1) - _CLEAR_GAIN)


def _suggest_relation(data: MatchData) -> str:
    """Infer the relation from the labelled matches if there are many, or else from those found
    without labels. Labels may be a sparse sample, so they never deny obvious partners."""
    tables, labelled = data.tables, data.train + data.valid
    if tables.is_single or has_many_offers(tables):
        return "many-to-many"
    matches = labelled.rows[labelled.is_match]
    if len(matches) < _FEWEST_LABELS_FOR_RELATION:
        pairs = candidates_of(tables)
        matches = pairs[unsupervised_model(tables).score(tables, pairs) > 0.5]
    partners = [np.unique(records, return_counts=True)[1] for records in matches.T]
    exclusive = tuple(
        side
        for side, counts in enumerate(partners)
        if (counts > 1).sum() <= max(_SHARE_WITH_SEVERAL * len(counts), 2)
        and side not in sides_with_several(tables)
    )
    return next(relation for relation, sides in EXCLUSIVE_SIDES.items() if sides == exclusive)
