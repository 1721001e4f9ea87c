"""Profiling the tables without labels: which columns help, and who has several partners."""

from typing import NamedTuple

import numpy as np

from core.tasks.match.features.blocking import candidates_of
from core.tasks.match.features.comparison import SAME, column_similarity, compare_candidates
from core.tasks.match.features.prior import has_key, obvious_matches, obvious_rewordings
from core.tasks.match.records.tables import Tables, once_per_tables

SIGNIFICANT = 3.5  # Standard errors. Of thirty random columns, usually none lies so far out.
FEWEST_MATCHES = 10

_INFORMATIVE, _SAME_SELLER = 1.0, -3.0  # Log odds.
_MOST_UNTESTED = 3.0  # The log odds that all columns share, where too few matches can test them.
_SELLER_AGREEMENT = 0.75  # At most, in matches, as a share of that in the other candidates.
_MOST_PAIRS = 20_000
_FEWEST_WITH_SEVERAL = 10
_SHARE_OF_PARTNERED = 0.3  # In catalogues, look-alikes give up to about a quarter of them several.
_SHARE_OF_ONE_TABLE = 0.17


class ColumnSignals(NamedTuple):
    """These are the shared fields, by what it says of a pair that it agrees on them."""

    informative: list[str]  # Matches agree on it more often than chance would have it.
    sellers: list[str]  # Matches agree on it less often than mere look-alikes do.
    untested: list[str]

    @property
    def weights(self) -> dict[str, float]:
        untested = min(_INFORMATIVE, _MOST_UNTESTED / max(len(self.untested), 1))
        return (
            dict.fromkeys(self.informative, _INFORMATIVE)
            | dict.fromkeys(self.untested, untested)
            | {SAME + name: _SAME_SELLER for name in self.sellers}
        )


@once_per_tables
def column_signals(tables: Tables) -> ColumnSignals:
    """Test each shared column on the obvious matches. One that is in no list says nothing."""
    signals = ColumnSignals([], [], [])
    if not tables.shared_fields:
        return signals
    features, is_match = compare_candidates(tables).features, obvious_matches(tables)
    rng = np.random.default_rng(0)
    at_random = rng.integers(0, [len(tables.left), len(tables.right)], (_MOST_PAIRS, 2))
    for name in tables.shared_fields:
        is_same = features[SAME + name].to_numpy()
        in_matches, in_others = is_same[obvious_rewordings(tables)], is_same[~is_match]
        is_rarer = z_score(in_others, in_matches) > SIGNIFICANT
        if is_rarer and in_matches.mean() < _SELLER_AGREEMENT * in_others.mean():
            signals.sellers.append(name)
        elif is_match.sum() < FEWEST_MATCHES:
            signals.untested.append(name)
        else:
            by_chance = column_similarity(tables, at_random, name)
            if z_score(features[name].to_numpy()[is_match], by_chance) > SIGNIFICANT:
                signals.informative.append(name)
    return signals


def z_score(ours: np.ndarray, theirs: np.ndarray) -> float:
    """Return by how many standard errors our mean is above theirs, using the larger variance."""
    if not len(ours) or not len(theirs):
        return 0.0
    variance = max(float(ours.var()), float(theirs.var()), 1e-6)
    standard_error = (variance / len(ours) + variance / len(theirs)) ** 0.5
    return float(ours.mean() - theirs.mean()) / standard_error


class PartnerCounts(NamedTuple):
    """These count one side's records by the number of obvious matches that they have."""

    records: int
    with_any: int
    with_several: int

    @property
    def share_with_several(self) -> float:
        return (self.with_several + 1) / (self.with_any + 2)


@once_per_tables
def partners_of(tables: Tables) -> list[PartnerCounts]:
    """Count partners on the left side and on the right, which are the same in one table."""
    is_counted = obvious_rewordings(tables)
    if tables.is_single:  # One template, filled in twice, leaves as many spare words on each side.
        compared = compare_candidates(tables)
        is_counted &= has_key(compared) | ~compared.has("evenly changed")
    pairs = candidates_of(tables)[is_counted]
    sides = [pairs.ravel()] * 2 if tables.is_single else pairs.T
    counts = [np.bincount(rows) for rows in sides]
    return [
        PartnerCounts(len(records), int((count > 0).sum()), int((count > 1).sum()))
        for records, count in zip(tables.both, counts, strict=True)
    ]


def sides_with_several(tables: Tables) -> tuple[int, ...]:
    """Return the sides whose records often have several partners."""

    def is_usual(partners: PartnerCounts) -> bool:
        if partners.with_several < _FEWEST_WITH_SEVERAL:
            return False
        # In one table, a few families of look-alikes may be all the matches that there are.
        is_widespread = partners.with_several >= _SHARE_OF_ONE_TABLE * partners.records
        if tables.is_single and not (is_widespread or column_signals(tables).sellers):
            return False
        return partners.share_with_several >= _SHARE_OF_PARTNERED

    return tuple(side for side, partners in enumerate(partners_of(tables)) if is_usual(partners))


def has_many_offers(tables: Tables) -> bool:
    """Return whether the tables hold many offers of each product, unlike catalogues."""
    return len(sides_with_several(tables)) == 2
