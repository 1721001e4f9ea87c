"""Words to start from, for someone who does not know what a model holds."""

import numpy as np

from core.tasks.vectors.model import WordVectorModel


def example_words(model: WordVectorModel, count: int) -> list[str]:
    """Pick unrelated, frequent content words, those with the closest neighbours first."""
    words, units = model.vocabulary.words[:1500], model.units
    rows = [n for n, w in enumerate(words) if (w.isalpha() and len(w) > 3) or len(words) < 60]
    rows = rows[len(rows) // 20 :][:300] or list(range(len(words)))
    cosines = np.sort(units[rows] @ units[: len(words)].T, axis=1)
    chosen: list[int] = []
    for place in np.argsort(-cosines[:, -8:].mean(axis=1)):
        if len(chosen) < count and (units[chosen] @ units[rows[place]] < 0.45).all():
            chosen.append(rows[place])
    return [words[row] for row in chosen]
