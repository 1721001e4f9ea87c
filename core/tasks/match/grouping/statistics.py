"""What the offers, and the groups found so far, say of each term, attribute and seller."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from core.maths.sparse_rows import unit_rows
from core.tasks.match.grouping.agglomerative import membership
from core.tasks.match.grouping.terms import COPY, Role, Terms, terms_in
from core.tasks.match.grouping.vocabulary import COLOURS
from core.tasks.match.records.offers import Offers
from core.tasks.match.records.tables import in_blocks

ONCE, _REPEATS = -12.0, -1.0  # The log odds against two offers of one seller in a product.

_IMPORTANCE = np.array([1, 1.5, 2.5, 1.5, 0, 0, 0])  # By role.
_USUAL_AGREEMENT, _OF_OPTIONS = np.array([0.4, 0.5, 0.7, 0.5, 0, 0, 0]), 0.7
_PRIOR_OFFERS, _PRIOR_PAIRS = 4, 10  # How much the usual values weigh against the data.
_UNSEEN_OFFERS, _RAREST = 20, 4
_MOST_SWAPPED, _FIRM = 3, 0.5  # Terms on each side of a swap, and the credit of a sure one.
_AS_OPTIONS, _AS_WORDS = 3, 0.001  # The swaps that two terms are taken to have before any is seen.
_CONFLICTS_IN_SIZES, _CONFLICTS_IN_COLUMNS = 0.02, 0.9
_FEWEST_PRICED, _LEAST_SPREAD = 5, 0.05


class TermPairs(NamedTuple):
    """These count pairs of terms: they are the upper triangle of a matrix, in compressed rows."""

    counts: np.ndarray
    others: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, counts: sparse.csr_array) -> Self:
        upper = sparse.csr_array(sparse.triu(counts, 1))
        upper.sum_duplicates()
        return cls(upper.data.astype("f4"), upper.indices.astype("i4"), upper.indptr.astype("i8"))

    def matrix(self) -> sparse.csr_array:
        return sparse.csr_array(tuple(self), shape=(len(self.starts) - 1,) * 2)


class Statistics(NamedTuple):
    """Each array has an entry for every term."""

    rarity: np.ndarray  # Inverse document frequency, from 0 to 1.
    agreement: np.ndarray  # The chance that a second offer of a product has it, if one does.
    weight: np.ndarray  # In cosines.
    parting: np.ndarray  # Its prior swaps, or 0 if it is not known to part any variants.
    conflict: np.ndarray  # For a size or a value: -log of how often one product has two such.
    repeating: np.ndarray  # For a seller: the log odds against two offers of one product.
    swapped: TermPairs  # How often two terms are all that parts two offers of one seller.
    together: TermPairs  # How many products have both.


@dataclass(frozen=True)
class Swaps:
    """Swaps are the terms in which two offers differ that are known to be different products."""

    counts: sparse.csr_array  # (terms, terms)
    is_option: np.ndarray  # (terms,): it is a colour, or stands in a column of options.

    @classmethod
    def of(cls, terms: Terms, offers: Offers, apart: np.ndarray) -> Self:
        counts = sparse.csr_array((len(terms.names),) * 2, dtype="f4")
        is_plain = (terms.roles < Role.CODE).astype("f4")
        for pairs in in_blocks(apart.reshape(-1, 2)):
            ours, theirs = terms.stated[pairs[:, 0]], terms.stated[pairs[:, 1]]
            both = ours.multiply(theirs)
            ours, theirs = sparse.csr_array(ours - both), sparse.csr_array(theirs - both)
            a, b = ours.sum(axis=1), theirs.sum(axis=1)
            are_close = np.maximum(a, b) <= np.minimum(both.sum(axis=1), _MOST_SWAPPED)
            credit = are_close / (a * b).clip(min=1)  # Each pair has one to share out.
            counts += (ours * credit[:, None] * is_plain).T @ (theirs * is_plain)
        counts = sparse.csr_array(counts + counts.T, dtype="f4")
        counts.eliminate_zeros()
        # Two words that each swap with a third are of one kind, as S and L are by M.
        firm = sparse.csr_array(counts * (counts >= _FIRM))
        counts += (firm / (firm.sum(axis=1) + 1)) @ firm
        options = {w.plain for cell in offers.options.unique() for w in terms_in(cell)}
        return cls(sparse.csr_array(counts), pd.Index(terms.names).isin(options | COLOURS))


def estimate(terms: Terms, swaps: Swaps, groups: np.ndarray, repeats: np.ndarray) -> Statistics:
    """Estimate the statistics. While each offer is a group of its own, most are their priors."""
    sizes, members = np.bincount(groups, minlength=len(groups)), membership(groups)
    having = sparse.csr_array(members @ terms.counts.sign())  # (groups, terms)
    frequencies = np.bincount(terms.counts.indices, minlength=len(terms.names))
    offers = len(groups) + _UNSEEN_OFFERS
    idf = np.log(offers / frequencies.clip(min=1))
    agreement = _agreement(having, sizes, terms, swaps)

    times_swapped = swaps.counts.sum(axis=1)
    may_part = (terms.roles < Role.CODE) & ((times_swapped > 0) | swaps.is_option)
    in_group = sparse.csr_array((members @ terms.stated).sign() * may_part)
    in_group.eliminate_zeros()
    together = sparse.csr_array(in_group.T @ in_group)
    # Sizes are judged on offers that share a code, since a conflict keeps any others apart.
    firm = _conflicts(terms, _anchored(terms), Role.SIZE, Role.BARCODE)
    by_seller = np.zeros(len(terms.names))
    by_seller[terms.sellers] = np.where(repeats, _REPEATS, ONCE)
    return Statistics(
        rarity=np.minimum(idf / np.log(offers / _RAREST), 1),
        agreement=agreement,
        weight=idf * _IMPORTANCE[terms.roles] * agreement,
        parting=may_part * np.where(swaps.is_option, _AS_OPTIONS, _AS_WORDS),
        conflict=_conflicts(terms, groups, Role.VALUE) + firm,
        repeating=by_seller,
        swapped=TermPairs.of(swaps.counts),
        together=TermPairs.of(together),
    )


def _agreement(
    having: sparse.csr_array, sizes: np.ndarray, terms: Terms, swaps: Swaps
) -> np.ndarray:
    others = np.repeat(sizes - 1, np.diff(having.indptr))
    count, length = having.data * (others > 0), len(terms.names)
    agreeing = np.bincount(having.indices, count * (count - 1) / others.clip(min=1), length)
    usual = np.where(swaps.is_option, _OF_OPTIONS, _USUAL_AGREEMENT[terms.roles])
    trials = np.bincount(having.indices, count, length)
    return np.asarray((agreeing + _PRIOR_OFFERS * usual) / (trials + _PRIOR_OFFERS))


def _anchored(terms: Terms) -> np.ndarray:
    """Group the offers by their rarest code or barcode, of those that no seller lists twice."""
    is_key = np.isin(terms.roles, [Role.CODE, Role.BARCODE])
    keys = sparse.csr_array((terms.counts == 1) * is_key.astype("f4"))
    keys.eliminate_zeros()
    listings = sparse.csr_array(keys.T @ terms.counts[:, terms.sellers])  # (terms, sellers)
    frequencies = listings.sum(axis=1)
    is_anchor = (frequencies > 1) & (frequencies == np.diff(listings.indptr))
    found = pd.DataFrame(dict(zip(("offer", "key"), keys.tocoo().coords, strict=True)))
    found = found[is_anchor[found["key"]]].sort_values("key", key=lambda key: frequencies[key])
    found, groups = found.drop_duplicates("offer"), np.arange(keys.shape[0])
    groups[found["offer"]] = found.groupby("key")["offer"].transform("first")
    return groups


def _conflicts(terms: Terms, groups: np.ndarray, *roles: Role) -> np.ndarray:
    """Return, for each term of these roles, -log of how often an offer and the first of its group
    each have a value of that term's attribute which the other lacks."""
    own = np.flatnonzero(np.isin(terms.roles, roles))
    values, attribute = terms.counts[:, own], terms.attribute_of[own]
    by_attribute = sparse.csr_array(
        (np.ones(len(own)), (np.arange(len(own)), attribute)), (len(own), len(terms.attributes))
    )
    rows = np.flatnonzero(groups != np.arange(len(groups)))
    ours, theirs = values[rows], values[groups[rows]]
    both = ours.multiply(theirs)

    def on_both_sides(a: sparse.csr_array, b: sparse.csr_array) -> np.ndarray:
        return np.asarray((a @ by_attribute).multiply(b @ by_attribute).sign().sum(axis=0))

    conflicts, trials = on_both_sides(ours - both, theirs - both), on_both_sides(ours, theirs)
    usual = np.where(terms.roles[own] == Role.VALUE, _CONFLICTS_IN_COLUMNS, _CONFLICTS_IN_SIZES)
    rates = (conflicts[attribute] + _PRIOR_PAIRS * usual) / (trials[attribute] + _PRIOR_PAIRS)
    costs, is_copy = np.zeros(len(terms.names)), np.array(terms.attributes)[attribute] == COPY
    costs[own] = -np.log(rates.clip(min=_CONFLICTS_IN_SIZES / 2)) * ~is_copy
    return costs


def vectors(terms: Terms, weight: np.ndarray, members: sparse.csr_array) -> sparse.csr_array:
    """Return each group's terms as a unit vector."""
    return unit_rows(sparse.csr_array((members @ terms.counts) * weight.astype("f4")))


def price_levels(offers: Offers, groups: np.ndarray) -> tuple[np.ndarray, pd.Series]:
    """Return each offer's log price, less its seller's usual mark-up and in units of the usual
    spread within a product, and the mark-ups. A mark-up takes in a rate of exchange too."""
    prices = pd.Series(np.log(offers.prices))
    is_shared = prices.groupby(groups).transform("count") > 1
    lists = prices.groupby([offers.seller_of, offers.currencies]).ngroup()
    markups = pd.Series(0.0, prices.index)
    for _ in range(4):  # Median polish.
        usual = (prices - markups).groupby(groups).transform("median")
        by_list = (prices - usual).where(is_shared).groupby(lists)
        markups = by_list.transform("median").where(by_list.transform("count") >= _FEWEST_PRICED)
    residuals = (prices - markups - usual)[is_shared].dropna()
    spread = max(2 * residuals.abs().mean(), _LEAST_SPREAD) if len(residuals) else np.nan
    return ((prices - markups) / spread).to_numpy(), markups
