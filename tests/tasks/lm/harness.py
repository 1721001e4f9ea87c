import numpy as np

from core.tasks.contract import Inputs
from core.text.stream import tokenize_all
from tests import fixtures
from tests.harness import Harness


def _text_scores(model, data, texts):
    streams = (tokenize_all([text], data.tokenizer) for text in texts)
    return np.array([model.log_probabilities(stream).sum() for stream in streams])


HARNESS = Harness(
    lambda folder, needs: Inputs((fixtures.corpus_file(folder),)),
    _text_scores,
    lambda model, metrics: metrics["bits_per_character"] < 0.8,  # Word frequencies give 0.98.
    larger={"epochs": 14},
    embed=lambda model, data: model.word_vectors().matrix,
)
