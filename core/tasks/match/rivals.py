"""A pair beside its rivals: the other candidates of its two records."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from core.tasks.match.records import Tables, find_pairs

_SWEEPS = 20
_LARGEST_LOGIT = 30


def both_ways(
    tables: Tables, pairs: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Within one table a record has rivals on either side of a pair, so each pair is listed again
    back to front."""
    if not tables.is_single:
        return pairs, values
    return np.vstack([pairs, pairs[:, ::-1]]), np.tile(values, 2)


def margins(
    candidates: np.ndarray, of_candidates: np.ndarray, pairs: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    """(pairs, 2): each pair's lead over the best other candidate of its left record, and of its
    right record. With no rival the lead is infinite."""
    place = find_pairs(pairs, candidates)
    size = 1 + max(candidates.max(initial=0), pairs.max(initial=0))
    leads = []
    for records, own in zip(candidates.T, pairs.T, strict=True):
        order = np.lexsort([-of_candidates, records])
        rank = np.arange(len(order)) - np.searchsorted(records[order], records[order])
        top = np.full((size, 2), -1)  # The places of each record's two best candidates.
        top[records[order][rank < 2], rank[rank < 2]] = order[rank < 2]
        rival = np.where(top[own, 0] == place, top[own, 1], top[own, 0])
        leads.append(scores - np.append(of_candidates, -np.inf)[rival])
    return np.stack(leads, axis=1)


class Habits(NamedTuple):
    """How the records of one table take partners, against what independent pairs would give."""

    first: float = 1.0  # The odds of a record's first partner are multiplied by this,
    further: float = 1.0  # and those of each further one by this.


@dataclass(frozen=True)
class Beliefs:
    """Each candidate's probability given all its rivals, by belief propagation.

    A record with d partners weighs `first` × `further` ** (d - 1), and one with none weighs 1.
    """

    candidates: np.ndarray
    habits: tuple[Habits, Habits]
    logits: np.ndarray  # (candidates,), with both records' messages.
    crowding: list[np.ndarray]  # For each side, (records,): Σ log(1 + further × a pair's odds)

    @classmethod
    def propagate(
        cls, tables: Tables, candidates: np.ndarray, own: np.ndarray, habits: tuple[Habits, Habits]
    ) -> Self:
        candidates, own = both_ways(tables, candidates, own)
        own = own.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT).astype(float)
        sizes = len(tables.left), len(tables.right)
        messages = np.zeros((2, len(own)))
        crowding: list[np.ndarray] = [np.zeros(size) for size in sizes]
        for _ in range(_SWEEPS):
            for side, records in enumerate(candidates.T):
                claims = np.log1p(habits[side].further * np.exp(own + messages[1 - side]))
                crowding[side] = np.bincount(records, claims, sizes[side])
                others = (crowding[side][records] - claims).clip(min=0)
                messages[side] = _message(habits[side], others)
        return cls(candidates, habits, own + messages.sum(axis=0), crowding)

    @property
    def probabilities(self) -> np.ndarray:
        return np.asarray(expit(self.logits))

    def logits_of(self, pairs: np.ndarray, own: np.ndarray) -> np.ndarray:
        """A pair that is no candidate hears from its records, and has no say itself."""
        heard = (_message(self.habits[n], self.crowding[n][pairs[:, n]]) for n in (0, 1))
        place = find_pairs(pairs, self.candidates)
        return np.where(place >= 0, np.append(self.logits, 0)[place], own + sum(heard))

    def partnered(self, side: int) -> np.ndarray:
        """For each record, the probability that it has a partner."""
        first, further = self.habits[side]
        odds = first * np.expm1(self.crowding[side].clip(max=100)) / further
        return np.asarray(odds / (1 + odds))

    def observed_habits(self, most_further: np.ndarray) -> tuple[Habits, Habits]:
        """What these beliefs say of the share of records with a partner, and with several."""

        def of_side(side: int) -> Habits:
            partnered, records = self.partnered(side).sum(), len(self.crowding[side])
            share = (partnered + 1) / (records + 2)
            extra = (max(self.probabilities.sum() - partnered, 0) + 0.2) / (partnered + 10)
            further = np.clip(2 * extra / max(share, 0.05), 0.01, most_further[side])
            return Habits(1 / (1 - min(share, 0.95)), float(further))

        return of_side(0), of_side(1)


def _message(habits: Habits, others: np.ndarray) -> np.ndarray:
    """The log of: the record's weight with this pair ÷ its weight without."""
    unclaimed = np.exp(-others)
    return np.asarray(-np.log(unclaimed / habits.first + (1 - unclaimed) / habits.further))
