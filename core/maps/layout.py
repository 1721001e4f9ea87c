"""Laying points out in two or three dimensions, by t-SNE and by PCA."""

from itertools import count

import numpy as np
import pandas as pd

from core.maps.clusters import find_clusters, name_after_terms, name_after_words
from core.maps.points import Points
from core.maths.neighbours import unit
from core.maths.pca import Pca
from core.model import Context, Step

MOST_POINTS = {2: 100_000, 3: 5_000}  # By dimensions. Only in two does t-SNE have a linear form.

_FEWEST_FOR_TSNE = 10
_MANY, _VERY_MANY = 3_000, 25_000
_EXAGGERATED_STEPS, _STEPS, _STEPS_A_REPORT = 200, 400, 50


def lay_out(
    points: Points, rows: np.ndarray, vectors: np.ndarray, dimensions: int, context: Context
) -> pd.DataFrame:
    """Return each `point`'s `cluster`, and its places, in columns such as `t-SNE 0` and `PCA 1`."""
    units = unit(vectors)
    places = {"PCA": Pca.fit(units, dimensions)(units), "t-SNE": tsne(units, dimensions, context)}
    clusters, texts = find_clusters(places["t-SNE"]), points.texts.iloc[rows].tolist()
    if points.are_words:
        names = name_after_words(texts, units, clusters)
    else:
        names = name_after_terms(texts, clusters)
    table = {f"{m} {n}": places[m][:, n] for m in places for n in range(dimensions)}
    return pd.DataFrame({"point": rows, "cluster": np.array(names)[clusters]} | table)


def tsne(units: np.ndarray, dimensions: int, context: Context) -> np.ndarray:
    """Run t-SNE from a PCA. Large sets stay a little exaggerated, which parts their clusters
    (Kobak and Berens 2019)."""
    size, start = len(units), Pca.fit(units, dimensions)(units)
    if len(np.unique(start.round(6), axis=0)) < _FEWEST_FOR_TSNE:
        return start  # So few points have no neighbourhoods to preserve.

    from openTSNE import TSNE

    steps = count(_STEPS_A_REPORT, _STEPS_A_REPORT)
    jitter = np.random.default_rng(context.seed).normal(0, 1e-6, start.shape)
    method = TSNE(
        n_components=dimensions,
        perplexity=min(20 if size > _VERY_MANY else 30, (size - 1) / 3),
        initialization=1e-4 * start / start[:, 0].std() + jitter,
        neighbors="annoy" if size > _VERY_MANY else "exact",
        negative_gradient_method="fft" if size > _MANY and dimensions == 2 else "bh",
        early_exaggeration_iter=_EXAGGERATED_STEPS,
        exaggeration=1.3 if size > _MANY else None,
        n_iter=_STEPS,
        callbacks=lambda *_: context.report(Step(next(steps) / (_EXAGGERATED_STEPS + _STEPS))),
        callbacks_every_iters=_STEPS_A_REPORT,
        n_jobs=context.threads,
        random_state=context.seed,
    )
    return np.asarray(method.fit(units), dtype=np.float32)
