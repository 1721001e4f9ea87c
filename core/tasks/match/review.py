"""What to put before a reviewer: the most informative pairs, and a random audit of the matches."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit

from core.data.journal import Entry, Line
from core.maths.intervals import wilson_interval
from core.tasks.match.decisions import Source, decisions_in, pairs_of
from core.tasks.match.outcome import Outcome
from core.tasks.match.records import SIDES, find_pairs, pair_keys
from core.tasks.match.resolver import FAINTEST, rows_of

Pair = tuple[int, int]


def review_queue(outcome: Outcome, skipped: Collection[Pair] = ()) -> pd.DataFrame:
    """The review pile, and after it the other undecided pairs, each nearest the threshold first.
    A record's further pairs wait, since the answer to its first often settles them."""
    pairs = outcome.pairs[outcome.pairs["decision"].isna()]
    pairs = pairs[(pairs["score"] >= FAINTEST) | (pairs["needs_review"] == 1)]
    pairs = pairs[~_is_among(pairs, skipped)]
    pairs = pairs.assign(distance=(logit(pairs["score"]) - logit(outcome.policy.threshold)).abs())
    pairs = pairs.sort_values(["needs_review", "distance"], ascending=[False, True], kind="stable")
    is_repeat = np.any([pairs[side].duplicated() for side in SIDES], axis=0)
    return pairs.iloc[np.lexsort([is_repeat, 1 - pairs["needs_review"]])]


def to_undo(outcome: Outcome, source: Source) -> Line | None:
    """The latest of the decisions from one source that still have the last word on their pairs."""
    pairs = {(a, b) for a, b in rows_of(outcome.known[outcome.known["source"] == source]).tolist()}

    def stands(entry: Entry) -> bool:
        found = (d for d in decisions_in([entry]) if d.source == source and d.answer is not None)
        return any(pair in pairs for d in found for pair in pairs_of(d, outcome.tables))

    return outcome.trained.journal.to_undo(stands) if pairs else None


def to_redo(outcome: Outcome, source: Source) -> Line | None:
    return outcome.trained.journal.to_redo(lambda entry: entry.get("source") == source)


class Audit(NamedTuple):
    checked: int
    right: int
    waiting: pd.DataFrame  # The rest of the matched pile, in the order in which it is drawn.

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.right / max(self.checked, 1), self.checked)


def audit(outcome: Outcome, skipped: Collection[Pair] = ()) -> Audit:
    """The pile is drawn in one fixed random order, and only its opening run of answers counts.
    So the sample stays a random one when a new threshold or rule changes the pile."""
    is_audited = outcome.known["source"] == "audit"
    pairs, audited = outcome.given(outcome.known[~is_audited]), outcome.known[is_audited]
    pile = pairs[(pairs["is_match"] > pairs["needs_review"]) & pairs["decision"].isna()]
    pile = pile[~_is_among(pile, skipped)]
    pile = pile.iloc[np.argsort(pd.util.hash_array(pair_keys(rows_of(pile))), kind="stable")]
    place = find_pairs(rows_of(pile), rows_of(audited))
    checked = int(np.append(place, -1).argmin())
    return Audit(checked, int(audited["answer"].iloc[place[:checked]].sum()), pile[place < 0])


def _is_among(pairs: pd.DataFrame, others: Collection[Pair]) -> np.ndarray:
    return np.isin(pair_keys(rows_of(pairs)), pair_keys(np.array([*others], int).reshape(-1, 2)))
