"""A language model's scores, and whether they beat those of frequencies alone."""

from functools import lru_cache

import numpy as np
from scipy.special import entr

from core.tasks.contract import Trained
from core.tasks.lm.catalogue import BITS, PERPLEXITY, UNIGRAM_BITS, UNIGRAM_PERPLEXITY
from core.tasks.lm.data import LanguageData, training_stream
from core.tasks.lm.model import LanguageModel
from core.tasks.lm.spelling import Speller, characters_in, letter_counts
from core.tasks.spec import Need
from core.text.stream import TokenStream
from core.text.vocabulary import UNKNOWN

# A network starts as the unigram, so one that has learnt next to nothing is a little below it.
_MOST_OF_PERPLEXITY, _MOST_OF_BITS = 0.9, 0.97


def metrics_of(model: LanguageModel, stream: TokenStream, data: LanguageData) -> dict[str, float]:
    logs, nats_to_bits = model.log_probabilities(stream), 1 / np.log(2) / characters_in(stream)
    metrics = {BITS.key: float(-logs.sum() * nats_to_bits)}
    if Need.REPEATED_WORDS not in data.met_needs:
        return metrics
    vocabulary = data.vocabulary
    spelling = Speller(data.train).log_probabilities(stream, vocabulary).sum()
    seen, asked = data.train.numbered(vocabulary), stream.numbered(vocabulary)
    frequencies = np.bincount(seen, minlength=len(vocabulary)).clip(min=1)
    unigram = np.log(frequencies[asked] / frequencies.sum())
    metrics[UNIGRAM_BITS.key] = float(-(unigram.sum() + spelling) * nats_to_bits)
    if model.spells_every_word:
        return metrics
    return (
        {PERPLEXITY.key: float(np.exp(-logs.mean()))}
        | metrics
        | {
            BITS.key: float(-(logs.sum() + spelling) * nats_to_bits),
            UNIGRAM_PERPLEXITY.key: float(np.exp(-unigram.mean())),
            "unknown_rate": float(np.mean(asked == vocabulary.index[UNKNOWN])),
        }
    )


def why_unfit(trained: Trained) -> str | None:
    """Say why the model is no real gain on the unigram, or return None if it is one."""
    metrics = trained.metrics
    if PERPLEXITY.key in metrics:
        score, baseline = metrics[PERPLEXITY.key], metrics[UNIGRAM_PERPLEXITY.key]
        most, figures = _MOST_OF_PERPLEXITY, f"a perplexity of {score:,.1f} against {baseline:,.1f}"
    else:
        score = metrics[BITS.key]
        baseline = min(metrics.get(UNIGRAM_BITS.key, np.inf), _letter_entropy(trained))
        most, figures = _MOST_OF_BITS, f"{score:.2f} bits a character against {baseline:.2f}"
    if score < most * baseline:
        return None
    how = "hardly better" if score < baseline else "no better"
    remedy = "Give it more text, or a lower order"
    if hasattr(trained.options, "epochs"):
        remedy = "Train it further, give it more text, or use kneser-ney"
    return (
        f"{trained.spec.key} is not fit to use: it predicts held-out text {how} than the unigram, "
        f"which guesses by frequency alone ({figures}). {remedy}."
    )


@lru_cache(maxsize=16)
def _letter_entropy(trained: Trained) -> float:
    """Return the bits a character that the training text's letter frequencies would take."""
    counts = letter_counts(training_stream(trained))
    return float(entr(counts / counts.sum()).sum() / np.log(2))
