import numpy as np

from tests import fixtures
from tests.harness import TEXTS, Harness

HARNESS = Harness(
    lambda folder, needs: fixtures.search_inputs(folder),
    lambda model, data, texts: np.array([model.score(text).total for text in texts]),
    lambda model, metrics: metrics["ndcg_at_10"] > 0.6,  # Chance within a topic gives 0.2.
    embed=lambda model, data: model.embed(TEXTS),
    larger={"features": "offline"},
)
