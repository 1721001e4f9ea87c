"""Merging offers into products, in passes that each learn from the groups of the one before."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from core.tasks.match.grouping.agglomerative import Links, agglomerate, membership
from core.tasks.match.grouping.candidates import between_groups, candidates, distinct, siblings
from core.tasks.match.grouping.repeats import repeating_sellers
from core.tasks.match.grouping.scoring import PRIOR, Scorer
from core.tasks.match.grouping.statistics import Swaps, estimate, price_levels
from core.tasks.match.grouping.terms import terms_of
from core.tasks.match.grouping.verdicts import Verdict, obeying
from core.tasks.match.records.offers import offers_of
from core.tasks.match.records.tables import Tables

_PASSES, _PASSES_IF_MANY, _MANY_OFFERS = 5, 3, 200_000
_HOPELESS = -4.0  # Log odds. After the first pass, such a pair of offers links no groups.
_WHILE_LEARNING = -0.4  # Log odds. A word's use can only be learnt from groups that test it.
_CERTAIN = 5  # A pair that is known to be two products counts as this many look-alikes.


@dataclass(frozen=True, eq=False)
class Grouping:
    groups: np.ndarray  # (offers,). A group is named by its first offer.
    edges: np.ndarray  # (edges, 2): the pairs of offers whose groups were compared.
    scorer: Scorer
    repeats: np.ndarray  # (sellers,): whether each may list a product twice.

    @classmethod
    def of(
        cls,
        tables: Tables,
        threshold: float,  # Log odds.
        repeats: bool | None = None,
        weights: np.ndarray = PRIOR,
        verdicts: Sequence[Verdict] = (),
        report: Callable[[float], None] = lambda share: None,
    ) -> Self:
        """Group the offers. The verdicts are learnt from, and the groups need not obey them."""
        offers, terms, count = offers_of(tables), terms_of(tables), tables.candidates_each
        groups, repeating = np.arange(len(offers)), np.full(len(offers.sellers), bool(repeats))
        report(0.2)
        first = estimate(terms, Swaps.of(terms, offers, groups[:0]), groups, repeating)
        edges = hopeful = candidates(terms, offers, first.weight, count)
        own = edges[offers.seller_of[edges[:, 0]] == offers.seller_of[edges[:, 1]]]
        apart = [(a[0], b[0]) for v in verdicts for a, b, is_one in v.examples() if not is_one]
        certain = np.vstack([siblings(offers), np.array(apart, int).reshape(-1, 2)])
        swaps = Swaps.of(terms, offers, np.vstack([own, *[certain] * _CERTAIN]))
        report(0.4)

        passes = _PASSES if len(offers) < _MANY_OFFERS else _PASSES_IF_MANY
        for number in range(1, passes + 1):
            known = obeying(groups, verdicts)
            statistics = estimate(terms, swaps, known, repeating)
            scorer = Scorer(terms, statistics, price_levels(offers, known)[0], weights)
            if number == 2 and repeats is None:
                repeating = repeating_sellers(scorer, offers, own)
                scorer = replace(scorer, statistics=estimate(terms, swaps, known, repeating))
            scorer = scorer.refitted(verdicts)
            if number == 2:  # Where a product has many offers, they are all each other's nearest.
                between = between_groups(terms, statistics.weight, groups, count)
                alone = scorer.logits(membership(np.arange(len(offers))), edges)
                hopeful = distinct(np.vstack([edges[alone > _HOPELESS], between]))
                edges = distinct(np.vstack([edges, between]))
            groups = _merged(scorer, hopeful, threshold if number == passes else _WHILE_LEARNING)
            report(0.4 + 0.6 * number / passes)
        return cls(groups, edges, scorer, repeating)


def _merged(scorer: Scorer, edges: np.ndarray, threshold: float) -> np.ndarray:
    """Merge the groups that an edge links, from the likeliest pair down to the threshold."""

    def level_of(members: sparse.csr_array, links: Links) -> np.ndarray:
        return scorer.logits(members, links.pairs)

    offers = len(scorer.prices)
    return agglomerate(offers, edges, np.zeros(len(edges)), level_of, threshold).clusters(threshold)
