"""Aligning each word with its best counterpart in the other record of a pair."""

from typing import NamedTuple

import numpy as np

from core.tasks.match.records.parsing import ParsedRecords, parse_records
from core.tasks.match.records.tables import Tables, once_per_tables
from core.tasks.match.records.words import number_in

FOUND = 0.6  # A word with a counterpart this similar is in both records.


class Aligned(NamedTuple):
    """These arrays have an entry for each word of one side's headlines, for pair after pair."""

    pair: np.ndarray
    word: np.ndarray
    in_name: np.ndarray  # From 0 to 1: the best similarity in the other headline.
    in_details: np.ndarray  # The best similarity in the other description.
    counterpart: np.ndarray  # Its place in the other headline, or -1.

    @property
    def best(self) -> np.ndarray:
        return np.maximum(self.in_name, self.in_details)


def align(tables: Tables, pairs: np.ndarray) -> tuple[Aligned, Aligned]:
    from core.tasks.match.features.spelling import Spellings, align_lists

    parsed, spellings = parse_records(tables), Spellings(*_spellings_of(tables))

    def one_way(ours: ParsedRecords, theirs: ParsedRecords, rows: np.ndarray) -> Aligned:
        rows = np.array(rows, np.int64, order="C")
        pair, word, in_name, counterpart = align_lists(spellings, ours.names, theirs.names, rows)
        in_details = align_lists(spellings, ours.names, theirs.details, rows)[2]
        return Aligned(pair, word, in_name, in_details, counterpart)

    left, right = parsed.both
    return one_way(left, right, pairs), one_way(right, left, pairs[:, ::-1])


@once_per_tables
def _spellings_of(tables: Tables) -> tuple[np.ndarray, ...]:
    parsed, numbers = parse_records(tables), {"": 0}
    return (
        np.frombuffer("".join(parsed.words).encode("utf-32-le"), np.uint32).copy(),
        np.cumsum([0, *map(len, parsed.words)]),
        parsed.kinds,
        np.array([numbers.setdefault(number_in(word), len(numbers)) for word in parsed.words]),
    )
