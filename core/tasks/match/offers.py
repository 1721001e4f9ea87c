"""Whether a table is a catalogue, which lists a product once, or holds many offers of each."""

from typing import NamedTuple

import numpy as np

from core.tasks.match.agreement import column_roles
from core.tasks.match.candidates import candidates_of
from core.tasks.match.common_sense import has_key, plain_rewordings
from core.tasks.match.evidence import candidate_evidence
from core.tasks.match.records import Tables, once_per_tables

_FEWEST_WITH_SEVERAL = 10
_SHARE_OF_PARTNERED = 0.3  # In catalogues, look-alikes give up to about a quarter of them several.
_SHARE_OF_ONE_TABLE = 0.17


class Partners(NamedTuple):
    """The counts of one side's records, by the plain matches that they have."""

    records: int
    with_any: int
    with_several: int

    @property
    def share_with_several(self) -> float:
        return (self.with_several + 1) / (self.with_any + 2)


@once_per_tables
def partners_of(tables: Tables) -> list[Partners]:
    """For the left side and the right, which are the same in one table."""
    is_counted = plain_rewordings(tables)
    if tables.is_single:  # One template, filled in twice, leaves as many spare words on each side.
        evidence = candidate_evidence(tables)
        is_counted &= has_key(evidence) | ~evidence.matrix(["evenly changed"]).any(axis=1)
    pairs = candidates_of(tables)[is_counted]
    sides = [pairs.ravel()] * 2 if tables.is_single else pairs.T
    counts = [np.bincount(rows) for rows in sides]
    return [
        Partners(len(records), int((count > 0).sum()), int((count > 1).sum()))
        for records, count in zip((tables.left, tables.right), counts, strict=True)
    ]


def sides_with_several(tables: Tables) -> tuple[int, ...]:
    """The sides whose records often have several partners."""

    def is_usual(partners: Partners) -> bool:
        if partners.with_several < _FEWEST_WITH_SEVERAL:
            return False
        # In one table, a few families of look-alikes may be all the matches that there are.
        is_widespread = partners.with_several >= _SHARE_OF_ONE_TABLE * partners.records
        if tables.is_single and not (is_widespread or column_roles(tables).sellers):
            return False
        return partners.share_with_several >= _SHARE_OF_PARTNERED

    return tuple(side for side, partners in enumerate(partners_of(tables)) if is_usual(partners))


def has_many_offers(tables: Tables) -> bool:
    return len(sides_with_several(tables)) == 2
