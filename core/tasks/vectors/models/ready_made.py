"""Vectors that are not trained here, but come from another run or from a file."""

from typing import Self

import numpy as np

from core.errors import InputError
from core.model import Context, WordVectors
from core.tasks.vectors.corpus import EncodedCorpus
from core.tasks.vectors.model import WordVectorModel
from core.tasks.vectors.options import VectorOptions
from core.text.vocabulary import shared_rows


class Borrowed(WordVectorModel):
    @classmethod
    def fit(cls, corpus: EncodedCorpus, options: VectorOptions, context: Context) -> Self:
        given = context.start_vectors
        assert given is not None  # Its row says that it needs them.
        if given.spell:
            given = WordVectors(corpus.words, given.spell(corpus.words))
        kept, rows = shared_rows(corpus.words, given)
        if len(kept) < 2:
            raise InputError("--vectors", "that run has none of these words", "Choose another.")
        centred = given.matrix[rows] - given.matrix[rows].mean(axis=0)
        return cls([corpus.words[n] for n in kept], centred, corpus.counts[kept])


class Imported(WordVectorModel):
    @classmethod
    def fit(cls, vectors: WordVectors, options: VectorOptions, context: Context) -> Self:
        return cls(vectors.words, vectors.matrix, np.zeros(len(vectors.words), np.int64))
