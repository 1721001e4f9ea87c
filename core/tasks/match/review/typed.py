"""Judging two descriptions that someone has typed."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from core.tasks.match.features.reasons import MarkedPair, add_saliency, marked_words, reasons
from core.tasks.match.models.self_taught import SelfTaught, unsupervised_clusterer
from core.tasks.match.records.tables import Records, Tables

_MOST_OTHERS = 200
_DOUBTFUL = (0.3, 0.6)


class Verdict(NamedTuple):
    score: float
    reason: str
    words: MarkedPair

    @property
    def is_match(self) -> bool | None:
        """This is None where the score leaves it in doubt."""
        return None if _DOUBTFUL[0] <= self.score < _DOUBTFUL[1] else self.score >= _DOUBTFUL[1]


def judge(descriptions: tuple[str, str], known: Tables, model: SelfTaught | None) -> Verdict:
    """Score a pair by the model's weights for its words, or else by the prior weights.

    A model's full score would not do. It is raised for records that have no better partner, and a
    typed pair never has one.
    """
    tables, pair = _among_others(descriptions, known), np.zeros((1, 2), np.int64)
    model = model or unsupervised_clusterer(tables)
    score = float(expit(model.logistic.pair_logits(tables, pair)[0]))
    add_saliency(words := next(marked_words(tables, pair)), model.explain(tables, 0, 0))
    return Verdict(score, reasons(tables, pair)[0], words)


def _among_others(descriptions: tuple[str, str], known: Tables) -> Tables:
    """Put the descriptions before some of the known records, which tell what words are rare."""
    sides = []
    for text, records in zip(descriptions, known.both, strict=True):
        typed = pd.DataFrame({"id": ["typed"], "title": [" ".join(text.split())]})
        others = records.fields.iloc[:: len(records) // _MOST_OTHERS + 1]
        fields = pd.concat([typed, others], ignore_index=True).fillna("")
        sides.append(Records(records.name, fields[["title"]], fields))
    return Tables(sides[0], sides[1], known.candidates_each)
