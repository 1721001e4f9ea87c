"""Two descriptions that someone has typed, as records that a model can score."""

import numpy as np
import pandas as pd

from core.tasks.match.features.blocking import index_of
from core.tasks.match.records.tables import Records, Tables

_MOST_OTHERS = 100
_RIVAL = 0.2  # A record with a higher cosine to a description could compete with it.


def among_others(tables: Tables, descriptions: tuple[str, str]) -> Tables:
    """Return tables whose first records are the descriptions.

    Some of the run's records follow them, to tell a model which words are rare. None of those
    resembles the two, which are therefore judged by their own words alone.
    """
    index, sides = index_of(tables), []
    asked = [index.vector(text).T for text in descriptions]
    for records, vectors, text in zip(
        tables.both, (index.left, index.right), descriptions, strict=True
    ):
        cosines = np.maximum(*((vectors @ vector).toarray()[:, 0] for vector in asked))
        rows = np.flatnonzero(cosines < _RIVAL)
        rows = rows[:: len(rows) // _MOST_OTHERS + 1]
        typed = pd.DataFrame({"id": ["typed"], "title": [" ".join(text.split())]})
        fields = pd.concat([typed, records.fields.iloc[rows]], ignore_index=True).fillna("")
        sides.append(Records(records.name, fields[["title"]], fields))
    return Tables(sides[0], sides[1], tables.candidates_each)
