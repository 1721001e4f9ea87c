"""A reviewer's decisions on whole products, kept by the offers' sellers, ids and titles."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from core.data.journal import Annotation
from core.tasks.match.grouping.verdicts import Action, Verdict
from core.tasks.match.labels.decisions import is_reworded
from core.tasks.match.records.offers import Offers
from core.tasks.match.records.sellers import renamed
from core.tasks.match.records.tables import Tables, rows_of


class OfferKey(NamedTuple):
    seller: str
    id: str
    title: str


class ProductDecision(Annotation, frozen=True):
    """A product decision is a `Verdict` that outlives the offers' rows."""

    kind: Literal["product decision"] = "product decision"
    action: Action
    ours: tuple[OfferKey, ...]
    theirs: tuple[OfferKey, ...]

    @property
    def subject(self) -> tuple[tuple[OfferKey, ...], tuple[OfferKey, ...]]:
        return self.ours, self.theirs

    @classmethod
    def of(cls, verdict: Verdict, offers: Offers) -> "ProductDecision":
        ours, theirs = (tuple(_keys(offers, rows)) for rows in verdict[1:])
        return cls(action=verdict.action, ours=ours, theirs=theirs)


def pair_verdicts(decided: pd.DataFrame, tables: Tables) -> list[Verdict]:
    pairs = zip(tables.numbered_together(rows_of(decided)), decided["answer"], strict=True)
    return [Verdict("merge" if yes else "split", pair[1:], pair[:1]) for pair, yes in pairs]


def placed(decisions: Sequence[ProductDecision], offers: Offers) -> list[Verdict]:
    """Return a verdict for each decision, on those of its offers that these sellers still have."""
    keys = {key for decision in decisions for side in decision.subject for key in side}
    if not keys:
        return []
    were, ids, titles = map(list, zip(*keys, strict=True))
    near = np.flatnonzero(offers.titles.isin(titles) | offers.ids.isin(ids))
    by_title, by_id = defaultdict(list), defaultdict(list)
    for row, key in zip(near.tolist(), _keys(offers, near), strict=True):
        by_title[key.title].append((row, key))
        by_id[key.id].append((row, key))
    sellers = {name: name for name in offers.sellers} | renamed(set(were), offers.sellers)
    known = {sellers[name] for name in set(were) if name in sellers}

    def row_of(old: OfferKey) -> int:
        def of_its_seller(found: list[tuple[int, OfferKey]]) -> list[tuple[int, OfferKey]]:
            if old.seller in sellers:
                return [f for f in found if f[1].seller == sellers[old.seller]]
            return [f for f in found if f[1].seller not in known]  # Its file may have any name now.

        titled, numbered = of_its_seller(by_title[old.title]), of_its_seller(by_id[old.id])
        reworded = [f for f in numbered if is_reworded(old.title, f[1].title)]
        ways = [f for f in titled if f[1].id == old.id], titled, reworded
        return next((found[0][0] for found in ways if len(found) == 1), -1)

    def found_of(side: tuple[OfferKey, ...]) -> np.ndarray:
        return np.array([row for row in map(row_of, side) if row >= 0], int)

    return [Verdict(d.action, found_of(d.ours), found_of(d.theirs)) for d in decisions]


def _keys(offers: Offers, rows: np.ndarray) -> list[OfferKey]:
    cells = offers.seller_names.iloc[rows], offers.ids.iloc[rows], offers.titles.iloc[rows]
    return list(map(OfferKey, *cells))
