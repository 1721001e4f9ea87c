"""Groups of offers seen as verdicts on pairs, for the audit, the map and the exports of pairs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.tasks.match.grouping.scoring import PARTS
from core.tasks.match.market.review import DOUBTFUL, ProductReview
from core.tasks.match.records.tables import SIDES, find_pairs, rows_of
from core.tasks.match.review.linkage import Linkage

_LARGEST_LISTED = 100  # Of a larger product, only the first offer is paired with the others.


@dataclass(eq=False)
class ProductLinkage(Linkage):
    review_of: Callable[[pd.DataFrame], ProductReview]  # Given the decisions on pairs.

    @cached_property
    def review(self) -> ProductReview:
        return self.review_of(self.labelled)

    def resolved_with(self, decided: pd.DataFrame) -> pd.DataFrame:
        review = self.review if decided is self.labelled else self.review_of(decided)
        groups, certainty, links = review.products.groups, review.certainty, review.open_links
        inside = _pairs_within(groups)
        looser = inside[np.arange(len(inside)), certainty[inside].argmin(axis=1)]
        matches = pd.DataFrame(inside, columns=list(SIDES)).assign(score=certainty[looser])
        matches["reason"] = _reasons(review.members, "One product")[looser]
        links = links.assign(reason=_reasons(links, "Two products"))[[*SIDES, "score", "reason"]]
        decided = decided.rename(columns={"answer": "decision"}).astype({"decision": float})
        pairs = pd.concat([matches, links], ignore_index=True)
        added = decided[find_pairs(rows_of(decided), rows_of(pairs)) < 0]
        added = added[list(SIDES)].assign(score=added["decision"], reason="Decided by a person.")
        pairs = pd.concat([pairs, added]).merge(decided, how="left", on=list(SIDES))

        left, right = rows_of(pairs).T
        is_match = groups[left] == groups[right]
        is_doubtful = np.where(is_match, 1 - pairs["score"], pairs["score"]) >= DOUBTFUL
        return pairs.assign(
            is_match=is_match.astype(int),
            needs_review=(is_doubtful & pairs["decision"].isna()).astype(int),
            group=np.where(is_match, groups[left], -1),
            left_price=review.offers.prices[left],
            right_price=review.offers.prices[right],
        )

    def predict(self, asked: pd.DataFrame) -> pd.DataFrame:
        groups, pairs = self.review.products.groups, np.sort(rows_of(asked))
        place = find_pairs(pairs, rows_of(self.pairs))
        return asked.assign(
            is_match=(groups[pairs[:, 0]] == groups[pairs[:, 1]]).astype(int),
            needs_review=np.append(self.pairs["needs_review"], 0)[place],
        )

    @cached_property
    def metrics(self) -> dict[str, float]:
        return {}


def _pairs_within(groups: np.ndarray) -> np.ndarray:
    members = pd.DataFrame({"group": groups}).reset_index()
    is_listed = (np.bincount(groups)[groups] <= _LARGEST_LISTED) | (groups == members["index"])
    pairs = members[is_listed].merge(members, on="group")[["index_x", "index_y"]].to_numpy(np.int64)
    return np.asarray(pairs[pairs[:, 0] < pairs[:, 1]])


def _reasons(parts: pd.DataFrame, opening: str) -> np.ndarray:
    """Name, for each row, the part of its score that speaks most for it and most against."""
    names = [name.lower() for name in PARTS][1:]
    values = np.nan_to_num(parts[list(PARTS)[1:]].to_numpy(float))
    best = np.where(values.max(axis=1) > 0, values.argmax(axis=1), -1)
    worst = np.where(values.min(axis=1) < -0.25, values.argmin(axis=1), -1)
    in_favour = [*(f" For: {name}." for name in names), ""]
    against = [*(f" Against: {name}." for name in names), ""]
    sentences = np.array([[f"{opening}.{a}{b}" for b in against] for a in in_favour], object)
    return np.asarray(sentences[best, worst])
