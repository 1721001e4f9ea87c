"""Reviewing: the queue of doubtful pairs, a random audit, and one person's way through them."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit

from core.data.journal import Line
from core.maths.intervals import wilson_interval
from core.tasks.match.labels.decisions import YES_OR_NO, Decision, Origin, pairs_of
from core.tasks.match.records.tables import SIDES, find_pairs, pair_keys, rows_of
from core.tasks.match.resolution.resolver import LOWEST_SCORE
from core.tasks.match.review.linkage import Linkage

Pair = tuple[int, int]


def review_queue(linkage: Linkage, skipped: Collection[Pair] = ()) -> pd.DataFrame:
    """Return the review pile, and then the other undecided pairs. Those that teach most come first,
    and then those nearest the threshold. There a record's further pairs wait, since the answer to
    its first often settles them."""
    pairs = linkage.pairs[linkage.pairs["decision"].isna()]
    pairs = pairs[(pairs["score"] >= LOWEST_SCORE) | (pairs["needs_review"] == 1)]
    pairs = pairs[~_is_among(pairs, skipped)]
    pairs = pairs.assign(distance=(logit(pairs["score"]) - logit(linkage.policy.threshold)).abs())
    pairs = pairs.sort_values(["needs_review", "distance"], ascending=[False, True], kind="stable")
    is_repeat = np.any([pairs[side].duplicated() for side in SIDES], axis=0)
    turns = pairs["turn"].fillna(np.inf) if "turn" in pairs else np.zeros(len(pairs))
    return pairs.iloc[np.lexsort([is_repeat, turns, 1 - pairs["needs_review"]])]


class Audit(NamedTuple):
    checked: int
    right: int
    waiting: pd.DataFrame  # The rest of the matched pile, in the order in which it is drawn.

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.right / max(self.checked, 1), self.checked)


def audit(linkage: Linkage, skipped: Collection[Pair] = ()) -> Audit:
    """Draw the matched pile in one fixed random order, and count only its opening run of answers.
    So the sample stays a random one when a new threshold or rule changes the pile."""
    is_audited = linkage.labelled["source"] == "audit"
    pairs = linkage.resolved_with(linkage.labelled[~is_audited])
    audited = linkage.labelled[is_audited]
    pile = pairs[(pairs["is_match"] > pairs["needs_review"]) & pairs["decision"].isna()]
    pile = pile[~_is_among(pile, skipped)]
    pile = pile.iloc[np.argsort(pd.util.hash_array(pair_keys(rows_of(pile))), kind="stable")]
    place = find_pairs(rows_of(pile), rows_of(audited))
    checked = int(np.append(place, -1).argmin())
    return Audit(checked, int(audited["answer"].iloc[place[:checked]].sum()), pile[place < 0])


def _is_among(pairs: pd.DataFrame, others: Collection[Pair]) -> np.ndarray:
    return np.isin(pair_keys(rows_of(pairs)), pair_keys(np.array([*others], int).reshape(-1, 2)))


@dataclass
class Reviewer:
    """A reviewer's answers go to the journal. Skips last only as long as this object does."""

    source: Origin
    skipped: dict[Pair, int] = field(default_factory=dict)  # With the line of the answer before.
    on_screen: Pair | None = None
    message: str = ""  # What the last undo or redo did.

    def answer(self, linkage: Linkage, pair: Pair, is_match: bool) -> None:
        linkage.record(*pair, is_match, self.source)
        self.message = ""

    def skip(self, linkage: Linkage, pair: Pair) -> None:
        self.skipped[pair], self.message = self._last_line(linkage), ""

    def can_undo(self, linkage: Linkage) -> bool:
        return bool(self.skipped) or self._to_undo(linkage) is not None

    def undo(self, linkage: Linkage) -> None:
        """Take back the last answer or skip, and put its pair on screen again."""
        if self.skipped and [*self.skipped.values()][-1] >= self._last_line(linkage):
            self.on_screen, self.message = self.skipped.popitem()[0], "Took back a skip."
        elif line := self._to_undo(linkage):
            linkage.journal.undo(line)
            self.on_screen = pairs_of(line.entry, linkage.tables)[0]
            self.message = f"Took back {_in_words(line.entry)}."

    def redo(self, linkage: Linkage) -> None:
        if line := self.to_redo(linkage):
            linkage.journal.redo(line)
            self.message = f"Put back {_in_words(line.entry)}."

    def in_order(self, queue: pd.DataFrame) -> pd.DataFrame:
        """Put the pair on screen first, since an answer may reorder the queue behind it."""
        left, right = self.on_screen or (-1, -1)
        is_shown = (queue["left"] == left) & (queue["right"] == right)
        return pd.concat([queue[is_shown], queue[~is_shown]])

    def to_redo(self, linkage: Linkage) -> Line[Decision] | None:
        return linkage.journal.to_redo(Decision, lambda decision: decision.source == self.source)

    def _to_undo(self, linkage: Linkage) -> Line[Decision] | None:
        """Find this reviewer's latest decision that still has the last word on its pair."""
        decided = linkage.labelled[linkage.labelled["source"] == self.source]
        pairs = set(map(tuple, rows_of(decided).tolist()))

        def stands(decision: Decision) -> bool:
            is_ours = decision.source == self.source and decision.answer is not None
            return is_ours and not pairs.isdisjoint(pairs_of(decision, linkage.tables))

        return linkage.journal.to_undo(Decision, stands) if pairs else None

    def _last_line(self, linkage: Linkage) -> int:
        return line.number if (line := self._to_undo(linkage)) else -1


def _in_words(decision: Decision) -> str:
    answer = YES_OR_NO[bool(decision.answer)]
    return f"your {answer} for “{decision.left.title}” and “{decision.right.title}”"
