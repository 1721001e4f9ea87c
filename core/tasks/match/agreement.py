"""What it says of a pair that a column agrees: that it matches, that it does not, or nothing."""

from typing import NamedTuple

import numpy as np

from core.tasks.match.candidates import candidates_of
from core.tasks.match.common_sense import plain_matches, plain_rewordings
from core.tasks.match.evidence import SAME, candidate_evidence, column_similarity
from core.tasks.match.records import Tables, once_per_tables

SIGNIFICANT = 3.5  # Standard errors. Of thirty random columns, usually none lies so far out.
FEWEST_MATCHES = 10

_TELLING, _SAME_SELLER = 1.0, -3.0  # Log odds.
_MOST_UNTESTED = 3.0  # The log odds that all columns share, where too few matches can test them.
_SELLER_AGREEMENT = 0.75  # At most, in matches, as a share of that in the other candidates.
_MOST_PAIRS = 20_000


class ColumnRoles(NamedTuple):
    """The shared fields by their role. One that is in no list tells nothing."""

    telling: list[str]  # Matches agree on it more often than chance would have it.
    sellers: list[str]  # Matches agree on it less often than mere look-alikes do.
    untested: list[str]

    @property
    def weights(self) -> dict[str, float]:
        untested = min(_TELLING, _MOST_UNTESTED / max(len(self.untested), 1))
        return (
            dict.fromkeys(self.telling, _TELLING)
            | dict.fromkeys(self.untested, untested)
            | {SAME + name: _SAME_SELLER for name in self.sellers}
        )


@once_per_tables
def column_roles(tables: Tables) -> ColumnRoles:
    """Each column is tried on the pairs that match by the other evidence."""
    roles = ColumnRoles([], [], [])
    if not tables.shared_fields:
        return roles
    features, is_match = candidate_evidence(tables).features, plain_matches(tables)
    matches, rng = candidates_of(tables)[is_match], np.random.default_rng(0)
    at_random = rng.integers(0, [len(tables.left), len(tables.right)], (_MOST_PAIRS, 2))
    for name in tables.shared_fields:
        is_same = features[SAME + name].to_numpy()
        in_matches, in_others = is_same[plain_rewordings(tables)], is_same[~is_match]
        if (
            excess(in_others, in_matches) > SIGNIFICANT
            and in_matches.mean() < _SELLER_AGREEMENT * in_others.mean()
        ):
            roles.sellers.append(name)
        elif len(matches) < FEWEST_MATCHES:
            roles.untested.append(name)
        elif (
            excess(features[name].to_numpy()[is_match], column_similarity(tables, at_random, name))
            > SIGNIFICANT
        ):
            roles.telling.append(name)
    return roles


def excess(ours: np.ndarray, theirs: np.ndarray) -> float:
    """By how many standard errors our mean is above theirs, going by the wider of the spreads."""
    if not len(ours) or not len(theirs):
        return 0.0
    variance = max(float(ours.var()), float(theirs.var()), 1e-6)
    return (
        float(ours.mean() - theirs.mean()) / (variance / len(ours) + variance / len(theirs)) ** 0.5
    )
