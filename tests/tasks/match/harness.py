from functools import cache

import numpy as np
import pandas as pd

from core.tasks.match.records.tables import Records, Tables
from core.tasks.match.resolution.scoring import score_pairs
from tests import fixtures
from tests.harness import ODD_TEXTS, TEXTS, Harness


@cache
def _tables():
    def records(titles):
        fields = pd.DataFrame({"id": map(str, range(len(titles))), "title": titles})
        return Records("table", fields, fields)

    return Tables(records([*TEXTS, *ODD_TEXTS]), records([*reversed(TEXTS), *ODD_TEXTS]))


def _pair_scores(model, data, texts):
    rows = [[*TEXTS, *ODD_TEXTS].index(text) for text in texts]
    return score_pairs(model, _tables(), np.array([rows, rows]).T)


def _pair_saliency(model, text):
    return model.explain(_tables(), [*TEXTS, *ODD_TEXTS].index(text), 0)[0]


HARNESS = Harness(
    lambda folder, needs: fixtures.product_inputs(folder),
    _pair_scores,
    lambda model, metrics: metrics["f1"] > 0.9,
    embed=lambda model, data: model.embed(data.tables, {"left": np.arange(9)}),
    explain=_pair_saliency,
)
