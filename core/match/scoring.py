"""A model's scores as the table that the resolver reads, and the policy that suits them."""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit, logit

from core.match.candidates import candidates_of
from core.match.data import MatchData
from core.match.evidence import Evidence, candidate_evidence, evidence_for
from core.match.metrics import pair_metrics
from core.match.model import Scorer
from core.match.policy import EXCLUSIVE_SIDES, Policy, Rules
from core.match.products import stock_of
from core.match.quantities import is_multipack
from core.match.reasons import reasons
from core.match.records import Tables, pair_keys
from core.match.resolver import FAINTEST, look_up, resolve
from core.match.rivals import both_ways, margins
from core.match.self_taught import taught_without_labels

_THRESHOLDS = expit(np.linspace(-3.75, 3.75, 31))
_FEWEST_LABELS_FOR_RELATION = 100
_SHARE_WITH_SEVERAL = 0.04  # From this share of matched records on, several partners are usual.


def score_pairs(model: Scorer, tables: Tables, pairs: np.ndarray) -> np.ndarray:
    """A record without text matches nothing, whatever the model makes of it."""
    if not len(pairs):
        return np.zeros(0)
    is_blank = tables.left.is_blank[pairs[:, 0]] | tables.right.is_blank[pairs[:, 1]]
    is_sorted = not tables.is_single or (pairs[:, 0] <= pairs[:, 1]).all()
    return np.where(is_blank, 0, model.score(tables, pairs if is_sorted else np.sort(pairs)))


def scored_pairs(model: Scorer, tables: Tables, pairs: np.ndarray) -> pd.DataFrame:
    return _table(tables, pairs, score_pairs(model, tables, pairs), evidence_for(tables, pairs))


def scored_candidates(model: Scorer, tables: Tables) -> pd.DataFrame:
    """Those worth a look, and each record's best, with a reason in words."""
    pairs = candidates_of(tables)
    scores = score_pairs(model, tables, pairs)
    leads = margins(*both_ways(tables, pairs, scores), pairs, scores)
    is_best = (leads >= 0).any(axis=1) & (scores > 0)
    is_kept = is_best | (scores >= FAINTEST)
    if tables.is_single:  # Any pair between linked records may be its group's weakest.
        is_kept |= np.isin(pairs, pairs[scores >= FAINTEST]).all(axis=1)
    pairs, evidence = pairs[is_kept], candidate_evidence(tables)[np.flatnonzero(is_kept)]
    table = _table(tables, pairs, scores[is_kept], evidence)
    # Models keep much the same pairs, so each pair is put into words once.
    said, keys = tables.derived.setdefault(reasons, {}), pair_keys(pairs)
    is_new = ~np.isin(keys, list(said))
    said.update(zip(keys[is_new].tolist(), reasons(tables, pairs[is_new]), strict=True))
    return table.assign(reason=pd.array([said[key] for key in keys.tolist()], "str"))


def _table(
    tables: Tables, pairs: np.ndarray, scores: np.ndarray, evidence: Evidence
) -> pd.DataFrame:
    stock = stock_of(tables)
    columns = {"left": pairs[:, 0], "right": pairs[:, 1], "score": scores}
    for name in ("brands", "numbers", "quantities", "barcodes"):
        columns[f"{name}_conflict"] = evidence.features[f"{name} conflict"].to_numpy() > 0
    has_key = evidence.matrix(["same barcode", "same code"]).any(axis=1)
    # One table is written in one style, so there any other word may mark a variant.
    signs = ["spare words"] if tables.is_single else ["swapped word", "numbers conflict"]
    packs = [list(map(is_multipack, side.quantities)) for side in (stock.left, stock.right)]
    is_one_a_pack = np.take(packs[0], pairs[:, 0]) != np.take(packs[1], pairs[:, 1])
    columns["may_be_variant"] = (evidence.matrix(signs).any(axis=1) & ~has_key) | (
        is_one_a_pack & ~evidence.matrix(["same barcode"]).any(axis=1)
    )
    columns["left_price"] = stock.left.prices[pairs[:, 0]]
    columns["right_price"] = stock.right.prices[pairs[:, 1]]
    return pd.DataFrame(columns)


def fit_policy(model: Scorer, data: MatchData, scored: pd.DataFrame, valid: pd.DataFrame) -> Policy:
    """What the user set stands. The threshold otherwise comes from the validation pairs."""
    settings, truth = data.settings, data.valid.is_match
    chosen = {
        "relation": suggest_relation(data) if settings.relation == "auto" else settings.relation,
        "threshold": settings.threshold or model.threshold,
        "doubt": model.doubt,
    }
    policy = Policy.filled(settings.model_dump(include=set(Rules.model_fields)) | chosen)
    if settings.threshold or truth.all() or not truth.any():
        return policy

    def f1_at(threshold: float) -> float:
        tried = policy.model_copy(update={"threshold": threshold})
        verdicts = look_up(valid, resolve(scored, data.tables, tried), data.tables, tried)
        return pair_metrics(verdicts["is_match"].to_numpy(bool), truth)["f1"]

    # Smoothed, and with each step from the model's own threshold charged about one pair's worth
    # of F1, so that a few labels cannot drag it far.
    f1 = gaussian_filter1d([f1_at(threshold) for threshold in _THRESHOLDS], 1.5, mode="nearest")
    distance = np.abs(logit(_THRESHOLDS) - logit(model.threshold))
    best = _THRESHOLDS[np.argmax(f1 - 0.5 * distance / truth.sum())]
    return policy.model_copy(update={"threshold": round(float(best), 2)})


def suggest_relation(data: MatchData) -> str:
    """From the labelled matches if there are many, or else from those found without labels."""
    if data.tables.is_single:
        return "many-to-many"
    labelled = data.train + data.valid
    matches = labelled.rows[labelled.is_match]
    if len(matches) < _FEWEST_LABELS_FOR_RELATION:
        pairs = candidates_of(data.tables)
        matches = pairs[taught_without_labels(data.tables).score(data.tables, pairs) > 0.5]
    partners = [np.unique(records, return_counts=True)[1] for records in matches.T]
    exclusive = tuple(
        side
        for side, counts in enumerate(partners)
        if (counts > 1).sum() <= max(_SHARE_WITH_SEVERAL * len(counts), 2)
    )
    return next(relation for relation, sides in EXCLUSIVE_SIDES.items() if sides == exclusive)
