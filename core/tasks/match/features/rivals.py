"""Setting a pair against its rivals, which are the other candidates of its two records."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from core.tasks.match.records.tables import Tables, find_pairs

_LARGEST_LOGIT = 30


def symmetric(
    tables: Tables, pairs: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """List each pair of one table in both orders, since a record has rivals on either side."""
    if not tables.is_single:
        return pairs, values
    return np.vstack([pairs, pairs[:, ::-1]]), np.tile(values, 2)


def margins(
    candidates: np.ndarray, of_candidates: np.ndarray, pairs: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    """Return (pairs, 2) margins over the best other candidate of each pair's left record, and of
    its right record. With no rival, the margin is infinite."""
    place = find_pairs(pairs, candidates)
    size = 1 + max(candidates.max(initial=0), pairs.max(initial=0))
    by_side, of_candidates = [], of_candidates.astype(float)
    for records, rows in zip(candidates.T, pairs.T, strict=True):
        best, runner_up, leader = np.full(size, -np.inf), np.full(size, -np.inf), np.full(size, -2)
        np.maximum.at(best, records, of_candidates)
        leading = np.flatnonzero(of_candidates == best[records])
        leader[records[leading]] = leading  # Of several that tie, any one will do.
        is_other = leader[records] != np.arange(len(records))
        np.maximum.at(runner_up, records[is_other], of_candidates[is_other])
        by_side.append(scores - np.where(leader[rows] == place, runner_up[rows], best[rows]))
    return np.stack(by_side, axis=1)


class DegreePrior(NamedTuple):
    """This prior on a record's number of partners corrects the odds of independent pairs."""

    first: float = 1.0  # This multiplies the odds of a record's first partner.
    further: float = 1.0  # This multiplies the odds of each further one.


DegreePriors = tuple[DegreePrior, DegreePrior]  # For the left side and the right.


@dataclass(frozen=True)
class Beliefs:
    """Beliefs are the candidates' probabilities given all their rivals, by belief propagation.

    A record with d partners weighs `first` × `further` ** (d - 1), and one with none weighs 1.
    """

    candidates: np.ndarray
    priors: DegreePriors
    logits: np.ndarray  # (candidates,), with both records' messages.
    competition: list[np.ndarray]  # For each side, (records,): Σ log(1 + further × a pair's odds)

    @classmethod
    def propagate(
        cls, tables: Tables, candidates: np.ndarray, logits: np.ndarray, priors: DegreePriors
    ) -> Self:
        from core.tasks.match.features.propagation import messages_to_pairs

        candidates, logits = symmetric(tables, candidates, logits)
        logits = logits.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT).astype(float)
        sizes, records = (
            (len(tables.left), len(tables.right)),
            np.array(candidates.T, np.uint32, order="C"),
        )
        factors, claims = messages_to_pairs(
            records, np.exp(logits), np.array(priors, float), max(sizes)
        )
        competition = [np.bincount(records[n], np.log1p(claims[n]), sizes[n]) for n in (0, 1)]
        return cls(candidates, priors, logits + np.log(factors.prod(axis=0)), competition)

    @property
    def probabilities(self) -> np.ndarray:
        return np.asarray(expit(self.logits))

    def logits_of(self, pairs: np.ndarray, logits: np.ndarray) -> np.ndarray:
        """Return the pairs' logits. One that is no candidate gets messages, but sends none."""
        messages = (_message(self.priors[n], self.competition[n][pairs[:, n]]) for n in (0, 1))
        place = find_pairs(pairs, self.candidates)
        return np.where(place >= 0, np.append(self.logits, 0)[place], logits + sum(messages))

    def partnered(self, side: int) -> np.ndarray:
        """Return, for each record, the probability that it has a partner."""
        first, further = self.priors[side]
        odds = first * np.expm1(self.competition[side].clip(max=100)) / further
        return np.asarray(odds / (1 + odds))

    def estimated_priors(self, most_further: np.ndarray) -> DegreePriors:
        """Estimate the priors from the shares of records with a partner, and with several."""

        def of_side(side: int) -> DegreePrior:
            partnered, records = self.partnered(side).sum(), len(self.competition[side])
            share = (partnered + 1) / (records + 2)
            extra = (max(self.probabilities.sum() - partnered, 0) + 0.2) / (partnered + 10)
            further = np.clip(2 * extra / max(share, 0.05), 0.01, most_further[side])
            return DegreePrior(1 / (1 - min(share, 0.95)), float(further))

        return of_side(0), of_side(1)


def _message(prior: DegreePrior, others: np.ndarray) -> np.ndarray:
    """Return the log of the record's weight with this pair, over its weight without it."""
    unclaimed = np.exp(-others)
    return np.asarray(-np.log(unclaimed / prior.first + (1 - unclaimed) / prior.further))
