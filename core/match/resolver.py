"""From scores to decisions, with a view of each record's rivals in the whole tables."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from core.match.records import Tables

_DOUBT = 0.1  # A score this near the threshold wants a person's eye,
_CLOSE_RIVAL = 0.05  # and so does one this near a rival's.
_TIE = 1e-5


@dataclass(frozen=True)
class Rivals:
    """Each record's two best scores among its candidates."""

    left: np.ndarray  # (records, 2)
    right: np.ndarray

    @classmethod
    def among(cls, tables: Tables, candidates: np.ndarray, scores: np.ndarray) -> Self:
        sizes = len(tables.left), len(tables.right)
        if tables.is_single:  # A record may have many duplicates, so they are not rivals.
            return cls(np.zeros((sizes[0], 2)), np.zeros((sizes[1], 2)))
        return cls(*(_two_best(candidates[:, side], scores, sizes[side]) for side in (0, 1)))

    def margins(self, pairs: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """How far each pair is ahead of the best other pair for either of its records."""
        strongest = [
            np.where(np.abs(scores - best[:, 0]) < _TIE, best[:, 1], best[:, 0])
            for best in (self.left[pairs[:, 0]], self.right[pairs[:, 1]])
        ]
        return np.asarray(scores - np.maximum(*strongest))

    def is_best(self, pairs: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return self.margins(pairs, scores) > -_TIE


def decide(
    pairs: np.ndarray, scores: np.ndarray, rivals: Rivals, threshold: float, *, best_only: bool
) -> pd.DataFrame:
    """`is_match` is the best guess for every pair, and `needs_review` says that it is doubtful."""
    margins = rivals.margins(pairs, scores)
    passes = scores >= threshold
    is_match = passes & rivals.is_best(pairs, scores) if best_only else passes
    contested = passes & (margins < _CLOSE_RIVAL) & (is_match | (margins > -_CLOSE_RIVAL))
    borderline = (np.abs(scores - threshold) < min(_DOUBT, threshold / 2)) & (
        margins > -_CLOSE_RIVAL
    )
    return pd.DataFrame(
        {
            "left": pairs[:, 0],
            "right": pairs[:, 1],
            "score": scores,
            "is_match": is_match.astype(int),
            "needs_review": (contested | borderline).astype(int),
        }
    )


def best_threshold(scores: np.ndarray, is_match: np.ndarray, default: float = 0.5) -> float:
    """The cut with the highest F1, placed halfway between two scores."""
    if not is_match.any() or is_match.all():
        return default
    levels, level_of = np.unique(-scores, return_inverse=True)
    found, claimed = (np.cumsum(np.bincount(level_of, w)) for w in (is_match, None))
    best = int(np.argmax(2 * found / (claimed + is_match.sum())))
    return max(float(-(levels[best] + np.append(levels, 0)[best + 1]) / 2), _TIE)


def pair_metrics(is_match: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    if not len(truth):
        return {}
    found, claimed, real = int((is_match & truth).sum()), int(is_match.sum()), int(truth.sum())
    return {
        "precision": found / max(claimed, 1),
        "recall": found / max(real, 1),
        "f1": 2 * found / max(claimed + real, 1),
        "true_positives": found,
        "false_positives": claimed - found,
        "false_negatives": real - found,
    }


def _two_best(records: np.ndarray, scores: np.ndarray, size: int) -> np.ndarray:
    order = np.lexsort([-scores, records])
    records, scores = records[order], scores[order]
    rank = np.arange(len(records)) - np.searchsorted(records, records)
    best = np.zeros((size, 2))
    best[records[rank < 2], rank[rank < 2]] = scores[rank < 2]
    return best
