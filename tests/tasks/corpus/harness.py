import numpy as np

from core.tasks.contract import Inputs
from tests import fixtures
from tests.harness import Harness


def _vectors(model, data, texts):
    numbers, units = data.corpus.index.numbers, model.vectors.units
    return np.array([units[[numbers[w] for w in t.split() if w in numbers]].sum(0) for t in texts])


def _keeps_topics_together(model, metrics):
    cosines = model.vectors.units @ model.vectors.units.T
    return (cosines > 0.5).sum(axis=1).mean() > 4


HARNESS = Harness(
    lambda folder, needs: Inputs((fixtures.labelled_file(folder),)),
    _vectors,
    _keeps_topics_together,
)
