"""Turning scores into verdicts, by one assignment over the whole tables."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit

from core.tasks.match.features.rivals import margins
from core.tasks.match.labels.decisions import FROM_FILES
from core.tasks.match.metrics import pair_metrics
from core.tasks.match.options import EXCLUSIVE_SIDES, Policy
from core.tasks.match.records.tables import SIDES, Tables, find_pairs, rows_of
from core.tasks.match.resolution.assignment import choose
from core.tasks.match.resolution.groups import group_records

LOWEST_SCORE = 0.02  # A pair that scores less is not worth a look.

_BY_A_PERSON = "Decided by a person."
_CLOSE_RIVAL = 0.1
_FEWEST_TO_REVIEW = 20  # With fewer doubtful pairs, the likeliest of the others join them,
_LITTLE_OVERLAP = 0.1  # and however low they score, if fewer records than this share match.


def with_decisions(scored: pd.DataFrame, decided: pd.DataFrame) -> pd.DataFrame:
    """Add `decision`, and `source` for who made it. A decided pair that the model passed over is
    added with its answer for a score, unless it is only one of a label file's many non-matches."""
    decided = decided.rename(columns={"answer": "decision"}).astype({"decision": float})
    is_new = find_pairs(rows_of(decided), rows_of(scored)) < 0
    added = decided[is_new & ((decided["decision"] == 1) | ~decided["source"].isin(FROM_FILES))]
    blanks = {str(name): False for name in scored.select_dtypes(bool)}
    added = added[list(SIDES)].assign(score=added["decision"], reason=_BY_A_PERSON, **blanks)
    return pd.concat([scored, added]).merge(decided, how="left", on=list(SIDES))


def resolve(scored: pd.DataFrame, tables: Tables, policy: Policy) -> pd.DataFrame:
    """Add `is_match`, the best guess for every pair, and `needs_review`, for a doubtful one.

    `decision` is 1 or 0 where a person has spoken, and overrides everything else.
    """
    pairs, scores = rows_of(scored), scored["score"].to_numpy()
    sides = _exclusive_sides(tables, policy)
    is_allowed, is_open, passes, is_match, groups = _assign(scored, tables, policy)

    if tables.is_single:
        scored = scored.assign(group=np.where(is_match, groups[pairs[:, 0]], -1))
        is_doubtful = (is_open & _is_borderline(scores, policy)) | (is_match != passes)
    else:
        margin = _least_margin(pairs, scores, is_open, sides)
        is_contender = is_match | (is_open & (margin > -_CLOSE_RIVAL))
        is_close = _is_borderline(scores, policy) | passes & (margin < _CLOSE_RIVAL)
        is_doubtful = is_contender & is_close
        # A yes to a runner-up ousts the model's favourite, and the record may well match both.
        is_ousted = is_allowed & ~is_open & (scores >= policy.threshold)
        is_doubtful |= is_ousted & (_least_margin(pairs, scores, is_allowed, sides) > -_CLOSE_RIVAL)
    is_doubtful |= is_match & _has_warning_sign(scored)

    has_overlap = is_match.sum() >= _LITTLE_OVERLAP * min(len(tables.left), len(tables.right))
    is_spare = ~_shares_a_record(pairs, pairs[is_match], (0, 1))
    is_spare &= scores > LOWEST_SCORE * has_overlap
    spare = np.flatnonzero(is_open & is_spare & ~is_doubtful)
    is_decided = scored["decision"].notna().to_numpy()
    wanting = max(_FEWEST_TO_REVIEW - int((is_doubtful | is_decided).sum()), 0)
    is_doubtful[spare[np.argsort(-scores[spare], kind="stable")[:wanting]]] = True
    is_doubtful &= ~is_decided
    return scored.assign(is_match=is_match.astype(int), needs_review=is_doubtful.astype(int))


def evaluate_policy(
    labelled: pd.DataFrame, scored: pd.DataFrame, tables: Tables, policy: Policy
) -> dict[str, float]:
    """Score the verdicts on labelled pairs, without the cost of working out what is doubtful."""
    if labelled.empty:
        return {}
    is_match = _assign(scored, tables, policy).is_match
    pairs = rows_of(scored)
    is_open = _is_open(labelled, pairs[is_match], tables, policy)
    alone = is_open & (labelled["score"].to_numpy() >= policy.threshold)
    verdicts = _known_or(alone, is_match, _places(labelled, pairs, tables))
    return pair_metrics(verdicts.astype(bool), labelled["label"].to_numpy(bool))


def look_up(
    asked: pd.DataFrame, resolved: pd.DataFrame, tables: Tables, policy: Policy
) -> pd.DataFrame:
    """Give each asked pair the verdict that it has in the whole tables, whatever it is asked with.
    One that was no candidate matches if its records are still free to."""
    pairs, scores = rows_of(resolved), asked["score"].to_numpy()
    is_open = _is_open(asked, pairs[resolved["is_match"] == 1], tables, policy)
    is_match = is_open & (scores >= policy.threshold)
    is_doubtful = is_open & _is_borderline(scores, policy)
    is_doubtful |= is_match & _has_warning_sign(asked)

    places = _places(asked, pairs, tables)
    for name, alone in {"is_match": is_match, "needs_review": is_doubtful}.items():
        asked = asked.assign(**{name: _known_or(alone, resolved[name].to_numpy(), places)})
    return asked


def _is_open(asked: pd.DataFrame, taken: np.ndarray, tables: Tables, policy: Policy) -> np.ndarray:
    is_taken = _shares_a_record(rows_of(asked), taken, _exclusive_sides(tables, policy))
    return np.asarray(_obeys_rules(asked, policy) & ~is_taken)


def _places(asked: pd.DataFrame, among: np.ndarray, tables: Tables) -> np.ndarray:
    return find_pairs(np.sort(rows_of(asked)) if tables.is_single else rows_of(asked), among)


def _known_or(otherwise: np.ndarray, known: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.where(places >= 0, np.append(known, 0)[places], otherwise)


class _Assignment(NamedTuple):
    """These mask the scored pairs, each within the one before unless a person has said yes."""

    is_allowed: np.ndarray
    is_open: np.ndarray
    passes: np.ndarray
    is_match: np.ndarray
    groups: np.ndarray  # For each record of a single table.


def _assign(scored: pd.DataFrame, tables: Tables, policy: Policy) -> _Assignment:
    pairs, scores = rows_of(scored), scored["score"].to_numpy()
    said_yes, said_no = (scored["decision"].to_numpy() == answer for answer in (1, 0))
    sides = _exclusive_sides(tables, policy)
    is_allowed = _obeys_rules(scored, policy) & ~said_no
    is_open = is_allowed & ~said_yes & ~_shares_a_record(pairs, pairs[said_yes], sides)
    passes = is_open & (scores >= policy.threshold)

    is_match, groups = said_yes.copy(), np.zeros(0, int)
    if tables.is_single:
        strength = np.where(said_yes, np.inf, scores * passes)
        # Where the model scored whole groups, only a rule can have turned their members' vote.
        by_groups = "by_groups" in scored and scored["by_groups"].any()
        needs_majority = not by_groups or not _obeys_rules(scored, policy).all()
        forbidden = pairs[said_no | tables.are_variants(pairs)]
        groups = group_records(tables.left, pairs, strength, forbidden, needs_majority)
        is_match |= groups[pairs[:, 0]] == groups[pairs[:, 1]]
    else:
        is_match[passes] = choose(pairs[passes], scores[passes] - policy.threshold, sides)
    return _Assignment(is_allowed, is_open, passes, is_match, groups)


def _exclusive_sides(tables: Tables, policy: Policy) -> tuple[int, ...]:
    return () if tables.is_single else EXCLUSIVE_SIDES[policy.relation]


def _obeys_rules(scored: pd.DataFrame, policy: Policy) -> np.ndarray:
    breaks = np.zeros(len(scored), bool)
    if policy.brands_must_agree:
        breaks |= scored["brands_conflict"].to_numpy()
    if policy.numbers_must_agree:
        breaks |= (scored["numbers_conflict"] | scored["quantities_conflict"]).to_numpy()
    if policy.price_factor:
        prices = scored[["left_price", "right_price"]].to_numpy()
        breaks |= prices.max(axis=1) > (policy.price_factor + 1e-9) * prices.min(axis=1)
    return ~breaks


def _has_warning_sign(scored: pd.DataFrame) -> np.ndarray:
    """Mask the pairs that no score is high enough to accept without a review."""
    signs = scored[["quantities_conflict", "barcodes_conflict", "may_be_variant"]]
    return signs.any(axis=1).to_numpy(bool)


def _is_borderline(scores: np.ndarray, policy: Policy) -> np.ndarray:
    return np.asarray(np.abs(logit(scores) - logit(policy.threshold)) < policy.doubt)


def _least_margin(
    pairs: np.ndarray, scores: np.ndarray, is_rival: np.ndarray, sides: tuple[int, ...]
) -> np.ndarray:
    found = margins(pairs[is_rival], scores[is_rival], pairs, scores)[:, list(sides)]
    return np.asarray(found.min(axis=1, initial=np.inf))


def _shares_a_record(pairs: np.ndarray, others: np.ndarray, sides: tuple[int, ...]) -> np.ndarray:
    shares = [np.isin(pairs[:, side], others[:, side]) for side in sides]
    return np.asarray(np.any([np.zeros(len(pairs), bool), *shares], axis=0))
