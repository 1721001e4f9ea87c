"""Scoring translations with sacreBLEU, a whole file or one output at a time."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from sacrebleu import BLEU, CHRF

USUAL_TOKENIZER = "13a"
_BANDS, _FEWEST_IN_A_BAND = 6, 20
_HAN, _KANA = re.compile("[\u3400-\u9fff]"), re.compile("[\u3041-\u30fa\uff66-\uff9d]")
_OTHER_UNSPACED = re.compile("[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]")  # Thai and its like.
# Titles mix in Latin brands and codes, and Chinese ones the odd kana.
_SAMPLED_TEXTS, _UNSPACED_SHARE, _KANA_SHARE = 2000, 0.15, 0.05


def bleu_tokenizer(targets: Sequence[str]) -> str:
    """Name sacreBLEU's tokenizer for the language that the texts are written in."""
    text = "".join(targets[:: 1 + len(targets) // _SAMPLED_TEXTS])
    han, kana, others = (len(script.findall(text)) for script in (_HAN, _KANA, _OTHER_UNSPACED))
    if han + kana + others <= _UNSPACED_SHARE * sum(map(str.isalpha, text)):
        return USUAL_TOKENIZER
    if others > han + kana:
        return "char"
    return "ja-mecab" if kana > _KANA_SHARE * han else "zh"


def chrf_score(outputs: Sequence[str], references: Sequence[str]) -> float:
    return CHRF().corpus_score(outputs, [references]).score


def corpus_scores(translated: pd.DataFrame, tokenizer: str) -> dict[str, float]:
    """Score the column `translation` against the column `target`."""
    outputs, references = translated["translation"].tolist(), translated["target"].tolist()
    bleu = BLEU(lowercase=True, force=True, tokenize=tokenizer)
    return {
        "bleu": bleu.corpus_score(outputs, [references]).score,
        "chrf": chrf_score(outputs, references),
        "exact_match": float(np.mean([a == b for a, b in zip(outputs, references, strict=True)])),
    }


def sentence_scorer(name: str, tokenizer: str) -> Callable[[str, str], float]:
    """Return a function that scores an output against its reference, from 0 to 1."""
    if name == "exact_match":
        return lambda output, reference: float(output == reference)
    bleu = BLEU(lowercase=True, effective_order=True, tokenize=tokenizer)
    metric = CHRF() if name == "chrf" else bleu
    return lambda output, reference: metric.sentence_score(output, [reference]).score / 100


def scores_by_length(translated: pd.DataFrame, tokenizer: str) -> pd.DataFrame:
    """Score the pairs in bands of the input's length in characters, each about equally full."""
    lengths = translated["source"].str.len()
    bands = int(np.clip(len(translated) // _FEWEST_IN_A_BAND, 1, _BANDS))
    edges = np.unique(np.quantile(lengths, np.linspace(0, 1, bands + 1)[1:], method="higher"))
    rows = [
        {"length": round(lengths[band.index].mean(), 1), "pairs": len(band)}
        | corpus_scores(band, tokenizer)
        for _, band in translated.groupby(np.searchsorted(edges, lengths))
    ]
    return pd.DataFrame(rows)
