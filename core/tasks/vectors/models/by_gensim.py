"""The models that gensim trains, from a temporary file of the same tokens as ours read."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from core.maths.neighbours import unit
from core.model import Context, State, Step
from core.tasks.vectors.corpus import EncodedCorpus
from core.tasks.vectors.model import WordVectorModel
from core.tasks.vectors.models.postprocessing import checked, whitened
from core.tasks.vectors.options import PredictingOptions, VectorOptions
from core.text.stream import END_ID
from core.text.token_file import TokenFile

_SHORTEST, _LONGEST = 3, 6
_BUCKETS_A_WORD, _MOST_BUCKETS = 10, 300_000


def _train(
    kind: Any, tokens: TokenFile, options: PredictingOptions, context: Context, **more: object
) -> Any:
    from gensim.models.callbacks import CallbackAny2Vec

    class Progress(CallbackAny2Vec):
        epochs = 0

        def on_epoch_end(self, model: object) -> None:
            self.epochs += 1
            context.report(Step(self.epochs / options.epochs))

    model = kind(
        sg=1,
        vector_size=options.dimensions,
        window=options.window,
        negative=options.negatives,
        min_count=options.min_count,
        sample=options.sample,
        alpha=options.learning_rate,
        seed=context.seed,
        workers=context.threads,
        **more,
    )
    model.build_vocab_from_freq(dict(tokens.counts))
    spelt = np.array([f"{word} " for word in tokens.spellings], object)
    spelt[END_ID] = "\n"
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder) / "corpus.txt").open("wb") as file:
            file.writelines("".join(spelt[ids]).encode() for ids in tokens.blocks())
        amounts = {"total_words": tokens.word_count, "epochs": options.epochs}
        model.train(corpus_file=str(path), callbacks=[Progress()], **amounts)
    return model.wv


class GensimWord2Vec(WordVectorModel):
    @classmethod
    def fit(cls, corpus: EncodedCorpus, options: PredictingOptions, context: Context) -> Self:
        from gensim.models import Word2Vec

        vectors = _train(Word2Vec, corpus.tokens, options, context)[corpus.words]
        return cls(corpus.words, checked(vectors, context), corpus.counts)


class FastText(WordVectorModel):
    ngrams: np.ndarray  # (buckets, dimensions), less the words' mean

    @classmethod
    def fit(cls, corpus: EncodedCorpus, options: PredictingOptions, context: Context) -> Self:
        import gensim

        buckets = min(_BUCKETS_A_WORD * len(corpus.words) + 1000, _MOST_BUCKETS)
        shape = {"bucket": buckets, "min_n": _SHORTEST, "max_n": _LONGEST}
        trained = _train(gensim.models.FastText, corpus.tokens, options, context, **shape)
        vectors = checked(trained[corpus.words], context)
        model = cls(corpus.words, whitened(vectors, 0), corpus.counts)
        model.ngrams = (trained.vectors_ngrams - vectors.mean(axis=0)).astype(np.float16)
        return model

    def state(self) -> State:
        return super().state() | State({"ngrams": self.ngrams})

    @classmethod
    def restore(cls, state: State, options: VectorOptions) -> Self:
        model = super().restore(state, options)
        model.ngrams = state.arrays["ngrams"]
        return model

    def unit_vectors(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self._unit_vector(word) for word in words])

    def _unit_vector(self, word: str) -> np.ndarray:
        if (row := self.find(word)) is not None:
            return np.asarray(self.units[row])
        from gensim.models.fasttext import ft_ngram_hashes

        buckets = ft_ngram_hashes(word.lower(), _SHORTEST, _LONGEST, len(self.ngrams))
        return unit(self.ngrams[buckets].mean(axis=0, dtype=np.float32))
