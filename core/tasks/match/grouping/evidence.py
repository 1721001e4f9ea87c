"""The evidence that two groups of offers are one product, compiled, since it is asked so often.

A group is known by the share of its offers that have each term.
"""

from math import log, log1p, sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd
from numba import njit
from scipy import sparse

from core.tasks.match.features.spelling import Spellings, similarity_of
from core.tasks.match.grouping.features import FEATURES, NAMED
from core.tasks.match.grouping.statistics import ONCE, Statistics, TermPairs
from core.tasks.match.grouping.terms import EDITION, Role, Terms

_WORD, _NUMBER, _CODE, _SIZE, _VALUE, _BARCODE, _SELLER = map(int, Role)
# Where each step's features start.
_SHARED, _CONFLICTS, _COUNTERPARTS, _SHAPES, _MISSED = 0, 9, 11, 13, 15
_LEAST_SHARE = 0.2  # Of a group's offers that have a term, for a counterpart to be sought.
_MOST_TERMS, _MOST_SELLERS = 64, 20
_ALIKE, _MOST_ODDS = 0.6, 100


class _Spare(NamedTuple):
    """These list, for each side of one pair, the terms that the other side lacks."""

    terms: np.ndarray  # (2, most)
    shares: np.ndarray  # (2, most)
    counts: np.ndarray  # (2,)


def evidence(
    terms: Terms,
    statistics: Statistics,
    prices: np.ndarray,
    members: sparse.csr_array,
    pairs: np.ndarray,
) -> np.ndarray:
    """Return (pairs, features) for pairs of rows of `members`, a (groups, offers) mask."""
    groups, places = np.unique(pairs, return_inverse=True)
    members, pairs = members[groups], places.reshape(-1, 2)
    sizes, counts = members.sum(axis=1).astype(float), sparse.csr_array(members @ terms.counts)
    counts.sort_indices()
    shares = counts.data / np.repeat(sizes, np.diff(counts.indptr))
    profiles = counts.indptr.astype(np.int64), counts.indices.astype(np.int64), shares
    found = _compare(
        profiles,
        sizes,
        pairs,
        Spellings(*terms.spellings),
        (terms.attribute_of, terms.shapes),
        statistics,
    )
    means = pd.Series(prices[members.indices]).groupby(members.tocoo().row).mean().to_numpy()
    gaps = np.abs(means[pairs[:, 0]] - means[pairs[:, 1]])
    found[:, -1] = np.nan_to_num(np.log1p(gaps.clip(max=10)) - log(2))
    return found


@njit(cache=True, nogil=True)
def _compare(
    profiles: tuple[np.ndarray, np.ndarray, np.ndarray],
    sizes: np.ndarray,
    pairs: np.ndarray,
    spellings: Spellings,
    kinds: tuple[np.ndarray, np.ndarray],
    statistics: Statistics,
) -> np.ndarray:
    found, roles = np.zeros((len(pairs), len(FEATURES)), np.float32), spellings.kinds
    attribute_of, shapes = kinds
    shape = 2, _MOST_TERMS
    spare = _Spare(np.zeros(shape, np.int64), np.zeros(shape), np.zeros(2, np.int64))
    for n in range(len(pairs)):
        a, b = pairs[n, 0], pairs[n, 1]
        _shared(profiles, a, b, roles, statistics, spare, found[n, _SHARED:])
        _conflicts(spare, roles, attribute_of, statistics.conflict, found[n, _CONFLICTS:])
        _counterparts(spare, spellings, statistics, found[n, _COUNTERPARTS:])
        _shapes(spare, shapes, roles, found[n, _SHAPES:])
        _missed(spare, (sizes[a], sizes[b]), roles, statistics, found[n, _MISSED:])
    return found


@njit(cache=True)
def _shared(
    profiles: tuple[np.ndarray, np.ndarray, np.ndarray],
    a: int,
    b: int,
    roles: np.ndarray,
    statistics: Statistics,
    spare: _Spare,
    found: np.ndarray,
) -> None:
    """Go through both groups' terms in order, with shares p and q, and list the spare ones."""
    starts, terms, shares = profiles
    rarity, agreement, weight = statistics.rarity, statistics.agreement, statistics.weight
    dot = norm_a = norm_b = named_a = named_b = rarest = shared = has_code = 0.0
    same_barcode = same_seller = sellers_a = sellers_b = 0.0
    i, j = starts[a], starts[b]
    spare.counts[0] = spare.counts[1] = 0
    while i < starts[a + 1] or j < starts[b + 1]:
        x = terms[i] if i < starts[a + 1] else len(roles)
        y = terms[j] if j < starts[b + 1] else len(roles)
        t, p, q = min(x, y), shares[i] if x <= y else 0.0, shares[j] if y <= x else 0.0
        i, j = i + (x <= y), j + (y <= x)
        if roles[t] == _SELLER:
            sellers_a, sellers_b = sellers_a + (p > 0), sellers_b + (q > 0)
            same_seller = min(same_seller, statistics.repeating[t] * (x == y))
            continue
        if roles[t] <= _SIZE:
            squared, telling = weight[t] ** 2, rarity[t] * agreement[t]
            dot, norm_a, norm_b = dot + squared * p * q, norm_a + squared * p, norm_b + squared * q
            named_a, named_b = max(named_a, p * telling), max(named_b, q * telling)
            has_code = max(has_code, (roles[t] == _CODE) * max(p, q) * rarity[t])
            if x == y:
                rarest = max(rarest, sqrt(sqrt(p * q)) * rarity[t] * telling)
                shared += min(p, q) * rarity[t] * telling
        side = int(y < x)
        if x == y:
            same_barcode = max(same_barcode, roles[t] == _BARCODE)
        elif p + q >= _LEAST_SHARE and spare.counts[side] < _MOST_TERMS:
            place = spare.counts[side]
            spare.terms[side, place], spare.shares[side, place] = t, p + q
            spare.counts[side] += 1
    if same_seller:  # Even one who repeats gives different products one bare title.
        same_seller = min(same_seller, ONCE * (1 - rarest / NAMED))
    found[0], found[1] = 1, dot / max(sqrt(norm_a * norm_b), 1e-9)
    found[2], found[3], found[4] = rarest, log1p(shared), min(named_a, named_b)
    found[5], found[6], found[7] = has_code, same_barcode, -same_seller
    found[8] = log(min(max(sellers_a, sellers_b), _MOST_SELLERS))


@njit(cache=True)
def _conflicts(
    spare: _Spare, roles: np.ndarray, attributes: np.ndarray, cost: np.ndarray, found: np.ndarray
) -> None:
    """Find the worst case in which each side has a size, or a column's value, of its own."""
    for i in range(spare.counts[0]):
        x = spare.terms[0, i]
        for j in range(spare.counts[1] if roles[x] >= _SIZE else 0):
            if attributes[x] == attributes[spare.terms[1, j]]:
                conflict = cost[x] * spare.shares[0, i] * spare.shares[1, j]
                if roles[x] == _SIZE:  # Squared: if the data never excuses it, nothing does.
                    found[0] = max(found[0], conflict**2)
                else:
                    found[1] = max(found[1], conflict)


@njit(cache=True)
def _counterparts(
    spare: _Spare, spellings: Spellings, statistics: Statistics, found: np.ndarray
) -> None:
    """Find the spare terms that are only spelt otherwise, and those that part variants. The
    former are marked by a negative share."""
    letters, starts, roles, numbers = spellings
    parting, rarity = statistics.parting, statistics.rarity
    for i in range(spare.counts[0]):
        x = spare.terms[0, i]
        for j in range(spare.counts[1] if roles[x] < _SIZE else 0):
            y, both = spare.terms[1, j], abs(spare.shares[0, i] * spare.shares[1, j])
            prior = min(parting[x], parting[y])
            swaps = _count(statistics.swapped, x, y) if prior else 0.0
            if roles[x] == roles[y] == _WORD:
                may_be_alike = not swaps and letters[starts[x]] == letters[starts[y]]
            elif roles[x] == roles[y] == _NUMBER:
                may_be_alike = not swaps and numbers[x] == numbers[y]
            else:
                may_be_alike = roles[x] != _WORD and _WORD < roles[y] < _SIZE
            alike = similarity_of(letters, starts, roles, numbers, x, y) if may_be_alike else 0.0
            if roles[x] == _CODE or roles[y] == _CODE:
                found[0] = max(found[0], sqrt(both) * alike * min(rarity[x], rarity[y]))
            if alike >= _ALIKE:
                spare.shares[0, i] = -abs(spare.shares[0, i])
                spare.shares[1, j] = -abs(spare.shares[1, j])
            elif swaps or prior >= 1:
                odds = min((swaps + prior) / (_count(statistics.together, x, y) + 0.2), _MOST_ODDS)
                found[1] = max(found[1], (both * log1p(odds)) ** 2)


@njit(cache=True)
def _shapes(spare: _Spare, shapes: np.ndarray, roles: np.ndarray, found: np.ndarray) -> None:
    """Find a term that stands where the other side has its like, and an edition on one side. A
    swap of numbers says the less, the more numbers there are to differ in."""
    numbers_a = numbers_b = 0
    for side in range(2):
        for i in range(spare.counts[side]):
            t, share = spare.terms[side, i], spare.shares[side, i]
            numbers_a += side == 0 and roles[t] == _NUMBER
            numbers_b += side == 1 and roles[t] == _NUMBER
            if shapes[t] == EDITION:
                found[1] = max(found[1], share**4)
    for i in range(spare.counts[0]):
        x = spare.terms[0, i]
        for j in range(spare.counts[1] if shapes[x] > EDITION else 0):
            if shapes[x] == shapes[spare.terms[1, j]]:
                both = max(spare.shares[0, i], 0) * max(spare.shares[1, j], 0)
                others = numbers_a * numbers_b if roles[x] == _NUMBER else 1
                found[0] = max(found[0], both**2 / others)


@njit(cache=True)
def _missed(
    spare: _Spare,
    sizes: tuple[float, float],
    roles: np.ndarray,
    statistics: Statistics,
    found: np.ndarray,
) -> None:
    """Find each side's word, number and code that is most missed on the other side."""
    for side in range(2):
        chances = int(min(sizes[1 - side], 3))  # For the other side to have a term.
        for i in range(spare.counts[side]):
            t, share = spare.terms[side, i], spare.shares[side, i]
            if roles[t] < _SIZE:
                agreement = statistics.agreement[t]
                matters = statistics.rarity[t] if roles[t] == _CODE else agreement
                surprise = share * matters * (1 - (1 - agreement) ** chances)
                found[3 * side + roles[t]] = max(found[3 * side + roles[t]], surprise)
    for role in range(3):
        ours, theirs = found[role], found[3 + role]
        found[role], found[3 + role] = min(ours, theirs), max(ours, theirs)


@njit(inline="always")
def _count(pairs: TermPairs, x: int, y: int) -> float:
    row = min(x, y)
    low, high = pairs.starts[row], pairs.starts[row + 1]
    while low < high:  # By bisection, in place, since a slice would cost more than the search.
        middle = (low + high) // 2
        if pairs.others[middle] == max(x, y):
            return float(pairs.counts[middle])
        low, high = (middle + 1, high) if pairs.others[middle] < max(x, y) else (low, middle)
    return 0.0
