"""A model's scores as the table that the resolver reads, and the policy that suits them."""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit, logit

from core.tasks.match.candidates import candidates_of
from core.tasks.match.data import MatchData
from core.tasks.match.evidence import Evidence, candidate_evidence, evidence_for
from core.tasks.match.metrics import pair_metrics
from core.tasks.match.model import Scorer
from core.tasks.match.offers import has_many_offers, sides_with_several
from core.tasks.match.policy import EXCLUSIVE_SIDES, Policy, Rules
from core.tasks.match.products import stock_of
from core.tasks.match.quantities import is_multipack
from core.tasks.match.reasons import reasons
from core.tasks.match.records import FAMILY, Tables, find_pairs, pair_keys
from core.tasks.match.resolver import FAINTEST, rows_of, verdicts_on
from core.tasks.match.rivals import both_ways, margins
from core.tasks.match.self_taught import SelfTaught, grouped_without_labels, taught_without_labels

_THRESHOLDS = expit(np.linspace(-3.75, 3.75, 31))
_FEWEST_LABELS_FOR_RELATION = 100
_SHARE_WITH_SEVERAL = 0.04  # From this share of matched records on, several partners are usual.
_CLEAR_GAIN = 0.009  # In F1.
_AT_MOST_FOR_REVIEW = 0.3  # A score that is below the usual thresholds, and near them.
_LOOSEST_GROUPS = -2.0  # The level down to which all the pairs in a group are scored.


def score_pairs(model: Scorer, tables: Tables, pairs: np.ndarray) -> np.ndarray:
    """Whatever the model makes of them, a record without text matches nothing, and neither do
    two rows that their own table lists as variants."""
    if not len(pairs):
        return np.zeros(0)
    is_barred = tables.left.is_blank[pairs[:, 0]] | tables.right.is_blank[pairs[:, 1]]
    is_barred |= tables.are_variants(pairs)
    is_sorted = not tables.is_single or (pairs[:, 0] <= pairs[:, 1]).all()
    scores = np.where(is_barred, 0, model.score(tables, pairs if is_sorted else np.sort(pairs)))
    if tables.is_single and FAMILY in tables.left.fields:
        # A shop names its own products with care, so other words mean another product.
        keys = evidence_for(tables, pairs).matrix(["same words", "same code", "same barcode"])
        scores = np.where(keys.any(axis=1), scores, _AT_MOST_FOR_REVIEW * scores)
    return scores


def scored_pairs(model: Scorer, tables: Tables, pairs: np.ndarray) -> pd.DataFrame:
    return _table(tables, pairs, score_pairs(model, tables, pairs), evidence_for(tables, pairs))


def scored_candidates(model: Scorer, tables: Tables) -> pd.DataFrame:
    """Those worth a look, and each record's best, with a reason in words."""
    pairs = candidates_of(tables)
    scores = score_pairs(model, tables, pairs)
    leads = margins(*both_ways(tables, pairs, scores), pairs, scores)
    is_best = (leads >= 0).any(axis=1) & (scores > 0)
    is_kept = is_best | (scores >= FAINTEST)
    in_groups = isinstance(model, SelfTaught) and model.in_groups
    if tables.is_single and not in_groups:  # Any pair of linked records may be a group's weakest.
        is_kept |= np.isin(pairs, pairs[scores >= FAINTEST]).all(axis=1)
    evidence = candidate_evidence(tables)[np.flatnonzero(is_kept)]
    table = _table(tables, pairs[is_kept], scores[is_kept], evidence)

    if in_groups or has_many_offers(tables):  # A product may have more offers than candidates.
        grouped = (
            model if isinstance(model, SelfTaught) and in_groups else grouped_without_labels(tables)
        )
        further = grouped.grouping(tables).pairs(_LOOSEST_GROUPS)
        if len(further := further[find_pairs(further, pairs) < 0]):
            table = pd.concat([table, scored_pairs(model, tables, further)], ignore_index=True)
    pairs, table = rows_of(table), table.assign(by_groups=in_groups)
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
    signs = (
        ["spare words"]
        if tables.is_single
        else ["swapped word", "numbers conflict", "code elsewhere"]
    )
    packs = [list(map(is_multipack, side.quantities)) for side in (stock.left, stock.right)]
    is_one_a_pack = np.take(packs[0], pairs[:, 0]) != np.take(packs[1], pairs[:, 1])
    columns["may_be_variant"] = (evidence.matrix(signs).any(axis=1) & ~has_key) | (
        (is_one_a_pack | evidence.matrix(["signs conflict"]).any(axis=1))
        & ~evidence.matrix(["same barcode"]).any(axis=1)
    )
    columns["left_price"] = stock.left.prices[pairs[:, 0]]
    columns["right_price"] = stock.right.prices[pairs[:, 1]]
    return pd.DataFrame(columns)


def fit_policy(model: Scorer, data: MatchData, scored: pd.DataFrame, valid: pd.DataFrame) -> Policy:
    """What the user set stands. The relation and threshold otherwise come from the validation
    pairs, on which another relation must clearly beat the one that the data suggests."""
    settings, tables, truth = data.settings, data.tables, data.valid.is_match
    chosen = {
        "relation": suggest_relation(data) if settings.relation == "auto" else settings.relation,
        "threshold": settings.threshold or model.threshold,
        "doubt": model.doubt,
    }
    first = Policy.parse(settings.model_dump(include=set(Rules.model_fields)) | chosen)
    if truth.all() or not truth.any():
        return first

    def f1_of(policy: Policy) -> float:
        return pair_metrics(verdicts_on(valid, scored, tables, policy), truth)["f1"]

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


def suggest_relation(data: MatchData) -> str:
    """From the labelled matches if there are many, or else from those found without labels.
    Labels may be a sparse sample, so they never deny the partners that the tables plainly show."""
    tables, labelled = data.tables, data.train + data.valid
    if tables.is_single or has_many_offers(tables):
        return "many-to-many"
    matches = labelled.rows[labelled.is_match]
    if len(matches) < _FEWEST_LABELS_FOR_RELATION:
        pairs = candidates_of(tables)
        matches = pairs[taught_without_labels(tables).score(tables, pairs) > 0.5]
    partners = [np.unique(records, return_counts=True)[1] for records in matches.T]
    exclusive = tuple(
        side
        for side, counts in enumerate(partners)
        if (counts > 1).sum() <= max(_SHARE_WITH_SEVERAL * len(counts), 2)
        and side not in sides_with_several(tables)
    )
    return next(relation for relation, sides in EXCLUSIVE_SIDES.items() if sides == exclusive)
