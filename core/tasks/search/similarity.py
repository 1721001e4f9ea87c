"""How similar two short texts are, by their terms and by their embeddings."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from core.data.collection.terms import Analyzer

Embedders = Mapping[str, Callable[[Sequence[str]], np.ndarray]]


def cosines(
    pairs: Sequence[tuple[str, str]], analyzer: Analyzer, embedders: Embedders
) -> pd.DataFrame:
    """Return a row of cosines for each pair. One is NaN where a model knows no word of a text."""
    table = pd.DataFrame(pairs, columns=["query", "text"])
    for name, split in (("same words", analyzer.tokenizer), ("same stems", analyzer)):
        table[name] = [_cosine(Counter(split(a)), Counter(split(b))) for a, b in pairs]
    for name, embed in embedders.items():
        first, second = (embed(table[side].tolist()) for side in ("query", "text"))
        is_known = first.any(axis=1) & second.any(axis=1)
        table[name] = np.where(is_known, (first * second).sum(axis=1), np.nan)
    return table


def _cosine(a: Counter[str], b: Counter[str]) -> float:
    lengths = np.linalg.norm(list(a.values())) * np.linalg.norm(list(b.values()))
    return float(sum(a[word] * b[word] for word in a) / lengths) if a and b else 0.0
