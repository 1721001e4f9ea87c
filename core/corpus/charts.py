"""Where a corpus's charts put their points, and which of those have room for a label."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from core.corpus.corpus import Corpus
from core.corpus.groups import Groups, Sides
from core.corpus.keyness import PER
from core.files.sections import Lines, Scatter
from core.maths.pca import Pca

_MOST_POINTS, _MOST_LABELS = 1_500, 60
_LETTER, _LINE = 0.0085, 0.036  # As shares of a chart's width and height.
_UNUSED = 0.4  # Uses, at which a term that one side lacks is drawn.


def keyness_scatter(table: pd.DataFrame, sides: Sides) -> Scatter:
    """Place each term by its rates on the two sides, as Scattertext does (Kessler 2017)."""
    turns = table.groupby("side").cumcount()
    strongest = table.loc[turns.sort_values(kind="stable").index]
    uses = table["uses_in_first"] + table["uses_in_second"]
    shown = strongest.index[: _MOST_POINTS // 3].union(
        uses.nlargest(_MOST_POINTS).index, sort=False
    )
    table = table.loc[shown[:_MOST_POINTS]]
    counts = table[["uses_in_first", "uses_in_second"]].to_numpy().clip(min=_UNUSED)
    y, x = np.log10(PER * counts / sides.words).T
    kinds = np.where(table["is_distinctive"] == 1, table["log_odds"] < 0, 2)
    points = pd.DataFrame({"label": table["term"].array, "x": x, "y": y, "kind": kinds})
    first, second = (f"Uses in {PER:,} words of {name}" for name in sides.names)
    return Scatter(_labelled(points), (*sides.names, "within chance"), (second, first))


def path_scatter(corpus: Corpus, path: Mapping[str, np.ndarray], near: Sequence[str]) -> Scatter:
    """Draw a word's vectors in each period among its neighbours, as Hamilton et al. (2016) do."""
    words = corpus.vectors.units[[corpus.index.numbers[word] for word in near]]
    vectors = np.vstack([*path.values(), words])
    x, y = Pca.fit(vectors, 2)(vectors).T
    kinds = np.repeat([0, 1], [len(path), len(near)])
    points = pd.DataFrame({"label": [*path, *near], "x": x, "y": y, "kind": kinds})
    return Scatter(_labelled(points), ("the word", "its neighbours"), has_path=True)


def lines(periods: Groups, points: pd.DataFrame, y_title: str) -> Lines:
    """Space the periods by time, so that a gap in the corpus shows as one."""
    x = {name: place for place, name in enumerate(periods.names)}
    if periods.step in ("day", "month", "quarter"):
        x = {name: pd.Period(name).ordinal for name in x}
    elif periods.step and periods.step != "era":
        x = {name: int(name.split("–")[0].removesuffix("s")) for name in x}
    return Lines(points.assign(x=points["period"].map(x)), y_title, periods.is_ordered)


def _labelled(points: pd.DataFrame) -> pd.DataFrame:
    """Label the points in order, each to its right, unless an earlier label is in the way."""
    places = points[["x", "y"]].to_numpy(float)
    is_labelled, boxes = np.zeros(len(points), bool), np.zeros((0, 3))
    if len(points):
        places = (places - places.min(axis=0)) / np.ptp(places, axis=0).clip(min=1e-9)
    for row, (x, y) in enumerate(places[: 4 * _MOST_LABELS]):
        end = x + _LETTER * (len(points["label"].iloc[row]) + 2)
        if not ((boxes[:, 0] < end) & (x < boxes[:, 1]) & (abs(boxes[:, 2] - y) < _LINE)).any():
            is_labelled[row], boxes = len(boxes) < _MOST_LABELS, np.vstack([boxes, [x, end, y]])
    return points.assign(is_labelled=is_labelled)
