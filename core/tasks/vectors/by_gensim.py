"""The models that gensim trains, from a temporary file of the same tokens as ours read."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from core.maths.neighbours import unit
from core.model import Context, State, Step
from core.tasks.vectors.data import vocabulary_of
from core.tasks.vectors.options import PredictingOptions
from core.tasks.vectors.space import Trainable
from core.text.stream import END_ID
from core.text.token_file import TokenFile

_SHORTEST, _LONGEST = 3, 6
_BUCKETS_A_WORD, _MOST_BUCKETS = 10, 300_000


def _trained(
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


class GensimWord2Vec(Trainable):
    @classmethod
    def learn(cls, tokens: TokenFile, options: PredictingOptions, context: Context) -> Self:
        from gensim.models import Word2Vec

        vocabulary, counts = vocabulary_of(tokens, options.min_count)
        vectors = _trained(Word2Vec, tokens, options, context)[vocabulary.words]
        cls.check(vectors, context)
        return cls(vocabulary.words, vectors, counts)


class FastText(Trainable):
    ngrams: np.ndarray  # (buckets, dimensions), less the words' mean

    @classmethod
    def learn(cls, tokens: TokenFile, options: PredictingOptions, context: Context) -> Self:
        import gensim

        vocabulary, counts = vocabulary_of(tokens, options.min_count)
        buckets = min(_BUCKETS_A_WORD * len(counts) + 1000, _MOST_BUCKETS)
        shape = {"bucket": buckets, "min_n": _SHORTEST, "max_n": _LONGEST}
        trained = _trained(gensim.models.FastText, tokens, options, context, **shape)
        vectors = trained[vocabulary.words]
        space = cls.centred(vocabulary, vectors, counts, 0, context)
        space.ngrams = (trained.vectors_ngrams - vectors.mean(axis=0)).astype(np.float16)
        return space

    def state(self) -> State:
        state = super().state()
        return State(state.arrays | {"ngrams": self.ngrams}, state.strings)

    @classmethod
    def restore(cls, state: State, options: Any) -> Self:
        space = super().restore(state, options)
        space.ngrams = state.arrays["ngrams"]
        return space

    def directions(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self._direction(word) for word in words])

    def _direction(self, word: str) -> np.ndarray:
        if (row := self.find(word)) is not None:
            return np.asarray(self.units[row])
        from gensim.models.fasttext import ft_ngram_hashes

        buckets = ft_ngram_hashes(word.lower(), _SHORTEST, _LONGEST, len(self.ngrams))
        return unit(self.ngrams[buckets].mean(axis=0, dtype=np.float32))
