"""sacreBLEU's scores, for a whole file and for one output."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from sacrebleu import BLEU, CHRF

_BANDS, _FEWEST_IN_A_BAND = 6, 20


def of_corpus(outputs: Sequence[str], right: Sequence[str]) -> dict[str, float]:
    outputs, right = list(outputs), list(right)
    return {
        "bleu": BLEU(lowercase=True, force=True).corpus_score(outputs, [right]).score,
        "chrf": CHRF().corpus_score(outputs, [right]).score,
        "exact_match": float(np.mean([a == b for a, b in zip(outputs, right, strict=True)])),
    }


def of_one(name: str) -> Callable[[str, str], float]:
    """From an output and the right one to a score from 0 to 1."""
    if name == "exact_match":
        return lambda output, right: float(output == right)
    metric = CHRF() if name == "chrf" else BLEU(lowercase=True, effective_order=True)
    return lambda output, right: metric.sentence_score(output, [right]).score / 100


def by_length(translated: pd.DataFrame) -> pd.DataFrame:
    """The scores in bands of the inputs' length in characters, of about as many pairs each."""
    lengths = translated["source"].str.len()
    bands = int(np.clip(len(translated) // _FEWEST_IN_A_BAND, 1, _BANDS))
    edges = np.unique(np.quantile(lengths, np.linspace(0, 1, bands + 1)[1:], method="higher"))
    rows = [
        {"length": round(lengths[own.index].mean(), 1), "pairs": len(own)}
        | of_corpus(own["translation"].tolist(), own["target"].tolist())
        for _, own in translated.groupby(np.searchsorted(edges, lengths))
    ]
    return pd.DataFrame(rows)
