"""Reviewing by product: which to look at first, and what a card shows of one."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from core.tasks.match.grouping.scoring import PARTS, link_logits
from core.tasks.match.grouping.terms import terms_in
from core.tasks.match.grouping.verdicts import Verdict, obeying
from core.tasks.match.market.products import Products
from core.tasks.match.records.offers import Offers

DOUBTFUL = 0.25  # The chance that an offer, or a neighbour, is on the wrong side.
_MOST_COMPARED, _LONGEST_RUN = 12, 4

Agreement = Literal["same", "spare", "conflict"]


class ShownOffer(NamedTuple):
    row: int
    seller: str
    words: list[tuple[str, Agreement]]
    price: float
    currency: str
    parts: dict[str, float]  # Log odds that it belongs with the others. Empty if that is settled.


class Card(NamedTuple):
    product: int
    offers: list[ShownOffer]  # The least certain first.
    neighbour: list[ShownOffer]  # The offers of the product that is most like it, if any.
    parts: dict[str, float]  # Log odds that the two are one.


@dataclass(frozen=True, eq=False)
class ProductReview:
    """This applies a reviewer's verdicts to the stored groups, and finds what is left in doubt."""

    offers: Offers
    members: pd.DataFrame  # For each offer: `group`, `family`, and the parts of its score.
    links: pd.DataFrame  # For neighbouring groups: `left` and `right` offers, and the parts.
    variant_words: frozenset[str]
    verdicts: list[Verdict]

    @cached_property
    def products(self) -> Products:
        groups = obeying(self.members["group"].to_numpy(), self.verdicts)
        return Products(self.offers, groups, self.members["family"].to_numpy(), self._fits)

    @cached_property
    def _fits(self) -> np.ndarray:
        return np.nan_to_num(self.members[list(PARTS)].to_numpy(float).sum(axis=1))

    @cached_property
    def certainty(self) -> np.ndarray:
        """This is each offer's chance of belonging with the rest of its product."""
        groups = self.products.groups
        is_settled = np.bincount(groups)[groups] == 1
        is_settled |= self.members[next(iter(PARTS))].isna().to_numpy()
        for verdict in self.verdicts:
            is_settled[verdict.ours] |= verdict.action != "split"
            is_settled[verdict.theirs] |= verdict.action == "merge"
        return np.where(is_settled, 1, expit(self._fits))

    @cached_property
    def open_links(self) -> pd.DataFrame:
        """These are the links that no verdict has settled, the likeliest first. `one` and `other`
        are their groups now."""
        groups, links = self.products.groups, self.links
        links = links.assign(score=expit(link_logits(links)))
        ends = np.sort(groups[links[["left", "right"]].to_numpy(int)], axis=1)
        links = links.assign(one=ends[:, 0], other=ends[:, 1])[ends[:, 0] != ends[:, 1]]
        apart = [
            sorted([groups[ours[0]], groups[theirs[0]]])
            for action, ours, theirs in self.verdicts
            if action != "merge" and len(ours) and len(theirs)
        ]
        if apart:
            links = links[~pd.MultiIndex.from_frame(links[["one", "other"]]).isin(apart)]
        return links.sort_values("score", ascending=False).drop_duplicates(["one", "other"])

    @cached_property
    def queue(self) -> pd.DataFrame:
        """This has a row for each group with a doubt, by the number of wrong pairs of offers that a
        look at it is expected to put right. `link` is the row of its likeliest link, or -1."""
        groups, links = self.products.groups, self.open_links
        sizes, chances = np.bincount(groups), 1 - self.certainty
        found = pd.DataFrame({"pairs": chances * (sizes[groups] - 1), "doubt": chances})
        found = found.groupby(groups).agg({"pairs": "sum", "doubt": "max"})
        larger = np.where(
            sizes[links["one"]] >= sizes[links["other"]], links["one"], links["other"]
        )
        best = links.assign(group=larger, link=links.index).drop_duplicates("group")
        best = best.set_index("group")
        missed = best["score"] * sizes[best["one"]] * sizes[best["other"]]
        found["pairs"] = found["pairs"].add(missed, fill_value=0)
        found["doubt"] = np.fmax(found["doubt"], best["score"].reindex(found.index))
        found["link"] = best["link"].reindex(found.index, fill_value=-1)
        found = found[found["pairs"] > 0].assign(is_doubtful=found["doubt"] >= DOUBTFUL)
        return found.sort_values(["is_doubtful", "pairs"], ascending=False, kind="stable")

    def next_rows(self, skipped: Collection[int], count: int) -> list[int]:
        """Return an offer of each of the next products to look at."""
        waiting = ~self.queue.index.isin(self.products.groups[list(skipped)])
        return self.queue.index[waiting][:count].tolist()

    def card(self, row: int, other: int | None = None) -> Card:
        """Show an offer's product, beside another offer's or else the one that is most like it."""
        groups, links = self.products.groups, self.open_links
        ends = links[["one", "other"]]
        near = links[(ends == groups[row]).any(axis=1)]
        if other is not None and groups[other] != groups[row]:
            near = near[(near[["one", "other"]] == groups[other]).any(axis=1)]
        elif (link := self.queue["link"].get(groups[row], -1)) >= 0:
            near, other = near.loc[[link]], None
        else:
            other = None
        if other is None and len(near):
            other = int(near["one"].iloc[0] + near["other"].iloc[0] - groups[row])
        ours, theirs = self.rows_with(row), self.rows_with(other)
        shown = list(self._shown(ours, theirs))
        parts = {name: float(near[name].iloc[0]) for name in PARTS} if len(near) else {}
        return Card(
            int(self.products.number_of[row]), shown[: len(ours)], shown[len(ours) :], parts
        )

    def rows_with(self, row: int | None) -> np.ndarray:
        """Return the offers of an offer's product, the least certain first."""
        groups = self.products.groups
        rows = np.flatnonzero(groups == (-1 if row is None else groups[row]))
        return rows[np.argsort(self.certainty[rows], kind="stable")]

    def _shown(self, ours: np.ndarray, theirs: np.ndarray) -> Iterator[ShownOffer]:
        """Mark the words that most of our other offers lack. Of those, a size or a variant's word
        is a conflict."""
        offers, rows = self.offers, [*ours.tolist(), *theirs.tolist()]
        words = {row: list(terms_in(offers.headlines[row])) for row in rows}
        plain = {row: [word.plain.split()[0] for word in words[row]] for row in rows}
        runs = {row: _runs(plain[row]) for row in rows}

        def agreement(row: int, place: int, others: list[int]) -> Agreement:
            own = [run for run, places in runs[row].items() if place in places]
            if 2 * sum(any(run in runs[other] for run in own) for other in others) >= len(others):
                return "same"
            term = plain[row][place]
            return "conflict" if "=" in term or term in self.variant_words else "spare"

        for row in rows:
            is_own = row in ours
            others = [other for other in ours.tolist() if other != row] or theirs.tolist()
            marks = [agreement(row, n, others[-_MOST_COMPARED:]) for n in range(len(plain[row]))]
            is_open = is_own and self.certainty[row] < 1
            yield ShownOffer(
                row,
                offers.seller_names[row],
                [(word.shown, mark) for word, mark in zip(words[row], marks, strict=True)],
                float(offers.prices[row]),
                offers.currencies[row],
                {name: float(self.members[name].iloc[row]) for name in PARTS} if is_open else {},
            )


def _runs(terms: list[str]) -> dict[str, set[int]]:
    """Spell out each run of terms, with its places, since a code may be written in pieces."""
    runs: dict[str, set[int]] = {}
    for start in range(len(terms)):
        for end in range(start + 1, min(start + _LONGEST_RUN, len(terms)) + 1):
            runs.setdefault("".join(terms[start:end]), set()).update(range(start, end))
    return runs
