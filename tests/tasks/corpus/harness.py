import numpy as np

from core.tasks.contract import Inputs
from tests import fixtures
from tests.harness import Harness


def _vectors(model, data, texts):
    numbers, units = data.corpus.index.numbers, model.vectors.units
    return np.array([units[[numbers[w] for w in t.split() if w in numbers]].sum(0) for t in texts])


def _keeps_topics_together(model, metrics):
    """The words fall into their topics and the fillers, so those are the vectors' main axes."""
    spread = np.linalg.svd(model.vectors.units, compute_uv=False)
    return spread[1] > 1.5 * spread[3]


HARNESS = Harness(
    lambda folder, needs: Inputs((fixtures.labelled_file(folder),)),
    _vectors,
    _keeps_topics_together,
)
