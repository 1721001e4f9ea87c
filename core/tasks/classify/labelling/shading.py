"""Shading a text's words for a class, quickly enough to do for every text in the queue."""

import numpy as np

from core.tasks.classify.features.ngrams import word_key
from core.tasks.classify.labelling.model import SelfTraining
from core.tasks.classify.model import Explanation
from core.text.tokenizer import is_word

HOW_SHADED = (
    "A word is shaded by how much more the texts of this class use it than the others do, going by "
    "your labels and the model's guesses. The model also reads the text as a whole."
)
_MOST_LETTERS = 5_000
_WEAKEST_SCALE = 2.0  # So that a text with no telling word stays pale.


def shade(model: SelfTraining, text: str, label: str) -> Explanation:
    """Return pieces that join up to the text, each with a weight from −1 to 1."""
    by_class, number = model.arrays["word_weights"], model.labels.index(label)
    if number >= by_class.shape[1]:  # "None of these" has no words of its own.
        return [(text, 0.0)]
    pieces = model.tokenizer.segments(text[:_MOST_LETTERS])
    words = [next(filter(is_word, model.tokenizer(piece)), "") for piece in pieces]
    columns = model.word_column(np.array(list(map(word_key, words)), np.uint64))
    rows = by_class[columns]
    leads = rows[:, number] - np.delete(rows, number, axis=1).mean(axis=1)
    weights = np.where(columns >= 0, leads * model.arrays["idf"][columns], 0)
    weights /= np.abs(weights).max(initial=_WEAKEST_SCALE)
    rest = [(text[_MOST_LETTERS:], 0.0)] * (len(text) > _MOST_LETTERS)
    return [*zip(pieces, weights.tolist(), strict=True), *rest]
