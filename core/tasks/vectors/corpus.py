"""A corpus as the models read it: its words numbered by frequency, without the rare ones."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from core.model import Context, Step
from core.tasks.vectors.options import CorpusOptions, VectorOptions
from core.text.stream import END_ID
from core.text.token_file import TokenFile
from core.text.vocabulary import Vocabulary

TEXT_END, _RARE = -1, -2  # These stand where a word's row would.


class EncodedCorpus:
    def __init__(self, tokens: TokenFile, options: VectorOptions) -> None:
        min_count = options.min_count if isinstance(options, CorpusOptions) else 1
        vocabulary = Vocabulary.from_counts(tokens.counts, min_count=min_count)
        self.tokens, self.words = tokens, vocabulary.words
        self.counts = np.array([tokens.counts[word] for word in self.words], np.int64)
        self._rows = np.array([vocabulary.index.get(w, _RARE) for w in tokens.spellings], np.int32)
        self._rows[END_ID] = TEXT_END

    def encode(self, ids: np.ndarray) -> np.ndarray:
        """Turn token ids into words' rows. Rare words are dropped, as word2vec drops them."""
        rows = self._rows.take(ids)
        return rows.compress(rows != _RARE)

    def cooccurrences(self, by_distance: Sequence[float], context: Context) -> sparse.csr_array:
        """Count the (word, later word) pairs within each text, weighted by their distance."""
        table, read = sparse.csr_array((len(self.words),) * 2, dtype=np.float32), 0
        for ids in self.tokens.blocks():
            rows = self.encode(ids)
            text = np.cumsum(rows == TEXT_END)
            for distance, weight in enumerate(by_distance, 1):
                at = np.flatnonzero((text[:-distance] == text[distance:]) & (rows[:-distance] >= 0))
                weights = np.full(len(at), weight, np.float32)
                table += sparse.csr_array((weights, (rows[at], rows[at + distance])), table.shape)
            context.report(Step((read := read + len(ids)) / len(self.tokens)))
        return table
