"""Perplexity and bits a character, beside those of guessing by frequency alone."""

import numpy as np

from core.tasks.lm.catalogue import BITS, PERPLEXITY, UNIGRAM_BITS, UNIGRAM_PERPLEXITY
from core.tasks.lm.data import LanguageData
from core.tasks.lm.model import LanguageModel
from core.tasks.lm.models.kneser_ney import KneserNey
from core.tasks.lm.spelling import letter_counts, letters_of, spelt_out
from core.tasks.spec import Need
from core.text.stream import END_ID, TokenStream
from core.text.vocabulary import UNKNOWN, Vocabulary


def metrics_of(
    model: LanguageModel, stream: TokenStream, logs: np.ndarray, data: LanguageData
) -> dict[str, float]:
    """Score the model by the log-probabilities that it gave a stream's tokens."""
    vocabulary = data.vocabulary
    nats_to_bits = 1 / np.log(2) / letter_counts(stream).sum()
    metrics = {BITS.key: float(-logs.sum() * nats_to_bits)}
    if Need.REPEATED_WORDS not in data.met_needs:
        return metrics
    spelling = Speller(data.train).log_probabilities(stream, vocabulary).sum()
    seen, targets = data.train.encode(vocabulary), stream.encode(vocabulary)
    frequencies = np.bincount(seen, minlength=len(vocabulary)).clip(min=1)
    unigram = np.log(frequencies[targets] / frequencies.sum())
    metrics[UNIGRAM_BITS.key] = float(-(unigram.sum() + spelling) * nats_to_bits)
    if model.spells_every_word:
        return metrics
    return {
        PERPLEXITY.key: float(np.exp(-logs.mean())),
        BITS.key: float(-(logs.sum() + spelling) * nats_to_bits),
        UNIGRAM_BITS.key: metrics[UNIGRAM_BITS.key],
        UNIGRAM_PERPLEXITY.key: float(np.exp(-unigram.mean())),
        "unknown_rate": float(np.mean(targets == vocabulary.index[UNKNOWN])),
    }


class Speller:
    """A speller scores unknown words' spellings, by letter 5-grams of the training words."""

    def __init__(self, train: TokenStream) -> None:
        distinct = TokenStream(train.spellings, np.unique(train.ids))
        self._model = KneserNey.counted(_a_line_each(distinct)[0], letters_of(train), order=5)

    def log_probabilities(self, stream: TokenStream, vocabulary: Vocabulary) -> np.ndarray:
        """Score each token's spelling. A known word is free, and so is a text's own <unk>."""
        is_unknown = np.array([word not in vocabulary for word in stream.spellings])[stream.ids]
        logs = np.zeros(len(stream))
        if is_unknown.any():
            letters, starts = _a_line_each(TokenStream(stream.spellings, stream.ids[is_unknown]))
            logs[is_unknown] = np.add.reduceat(self._model.log_probabilities(letters), starts)
        return logs


def _a_line_each(words: TokenStream) -> tuple[TokenStream, np.ndarray]:
    """Spell each word out on a line of its own, and say where each line starts."""
    lines = np.stack([words.ids, np.full(len(words), END_ID)], axis=1).ravel()
    letters, starts = spelt_out(TokenStream(words.spellings, lines))
    return letters, starts[::2]
