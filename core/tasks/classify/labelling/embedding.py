"""Vectors for texts and class names: from a sentence encoder, or else from their words alone."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from scipy import sparse

from core.config import config
from core.data.collection.languages import guess_language
from core.data.collection.weighting import idf_of, latent_axes, texts_with_each_term, tfidf
from core.errors import DownloadError, HostMemoryError, InputError
from core.maths.neighbours import unit
from core.model import Context, State
from core.pretrained.encoders import Encoder, encoder_for
from core.tasks.classify.model import Encoding
from core.text.tokenizer import Tokenizer

_WORDS = "words"
_ENCODERS = {"english": "small", "multilingual": "multilingual"}
_PIECES = 128
_ENCODER_MB = 500
_DIMENSIONS, _MOST_GRAMS, _MOST_FITTED, _MOST_LETTERS = 200, 30_000, 20_000, 1_000
_WITHOUT_AN_ENCODER: dict[type[InputError], str] = {
    DownloadError: "the encoder could not be downloaded",
    HostMemoryError: "this host has too little memory for an encoder",
}
_TOKENIZER = Tokenizer(punctuation=False)


class Embedder(ABC):
    """An embedder keeps the vectors of a run's own texts, so that each is computed once."""

    uses_words_alone = False

    def __init__(self, state: State) -> None:
        self.state = state
        self._names: dict[str, np.ndarray] = {}
        self._places = {digest: n for n, digest in enumerate(state.arrays["digests"].tolist())}

    @abstractmethod
    def _compute(self, texts: list[str], context: Context | None) -> np.ndarray: ...

    @abstractmethod
    def describe(self) -> str: ...

    def encoding(self) -> Encoding | None:
        return None

    def embed(self, texts: Sequence[str], context: Context | None = None) -> np.ndarray:
        """Return (texts, dimensions) vectors of length one."""
        places = np.array([self._places.get(digest, -1) for digest in _digests(texts)], int)
        kept, new = self.state.arrays["vectors"], np.flatnonzero(places < 0)
        if not len(new):
            return kept[places].astype(np.float32)
        computed = unit(self._compute([texts[n] for n in new.tolist()], context))
        vectors = np.zeros((len(texts), computed.shape[1]), np.float32)
        vectors[new] = computed
        if len(new) < len(texts):
            vectors[places >= 0] = kept[places[places >= 0]]
        return vectors

    def embed_names(self, names: Sequence[str]) -> np.ndarray:
        """Embed class names, and remember new ones, since every fit asks for them again."""
        if new := [name for name in names if name not in self._names]:
            self._names |= zip(new, self.embed(new).astype(np.float16), strict=True)
        return np.array([self._names[name] for name in names], np.float32)

    def keeping(self, texts: Sequence[str], context: Context) -> Self:
        """Return a copy that has the vectors of these texts, and of no others."""
        vectors = self.embed(texts, context).astype(np.float16)
        digests = np.array(_digests(texts), np.uint64)
        return type(self)(self.state | State({"digests": digests, "vectors": vectors}))


class SentenceEmbedder(Embedder):
    @property
    def _encoder(self) -> Encoder:
        return Encoder.restore(self.state.strings["embedder"][0], self.state.strings)

    def _compute(self, texts: list[str], context: Context | None) -> np.ndarray:
        return self._encoder.sentence_vectors(texts, context, _PIECES)

    def encoding(self) -> Encoding:
        return Encoding.of(self._encoder, [self._encoder.checkpoint.layers], _PIECES)

    def describe(self) -> str:
        return f"Texts are read by meaning, with the encoder {self.state.strings['embedder'][1]}."


class WordEmbedder(Embedder):
    """This is latent semantic analysis of parts of words, so that “refunds” finds “refund”."""

    uses_words_alone = True

    @classmethod
    def fit(cls, texts: Sequence[str], reason: str, seed: int) -> Self:
        counts = _letter_grams(texts[:: 1 + len(texts) // _MOST_FITTED])
        df = texts_with_each_term(counts)
        grams = np.sort(np.argsort(-df, kind="stable")[: np.clip((df > 0).sum(), 1, _MOST_GRAMS)])
        idf = idf_of(counts[:, grams])
        axes = latent_axes(tfidf(counts[:, grams], idf), _DIMENSIONS, seed, iterations=3)
        arrays = {"grams": grams, "gram_idf": idf, "axes": axes.astype(np.float16)}
        return cls(_nothing_kept(_WORDS, reason) | State(arrays))

    def _compute(self, texts: list[str], context: Context | None) -> np.ndarray:
        arrays = self.state.arrays
        weights = tfidf(_letter_grams(texts)[:, arrays["grams"]], arrays["gram_idf"])
        return np.asarray(weights @ arrays["axes"].astype(np.float32))

    def describe(self) -> str:
        return (
            f"Texts are read by their words alone, because {self.state.strings['embedder'][1]}. A "
            "class's name then helps only if the texts use it, so describe each class in their "
            "words, and expect to label more."
        )


def restore_embedder(state: State) -> Embedder:
    return (WordEmbedder if state.strings["embedder"][0] == _WORDS else SentenceEmbedder)(state)


def embedder_for(
    texts: Sequence[str], names: Sequence[str], others: Sequence[str], choice: str, context: Context
) -> Embedder:
    """Return an embedder that has the vectors of all these. Only `texts` are learnt from."""
    reason = "that was chosen"
    if choice == "auto" and 0 < config().max_job_mb <= _ENCODER_MB:
        reason = _WITHOUT_AN_ENCODER[HostMemoryError]
    elif choice != _WORDS:
        try:
            found = _sentence_embedder(texts, names, _ENCODERS.get(choice), context)
            return found.keeping([*texts, *names, *others], context)
        except (DownloadError, HostMemoryError) as failure:
            if choice != "auto":
                raise
            reason = _WITHOUT_AN_ENCODER[type(failure)]
    return WordEmbedder.fit(texts, reason, context.seed).keeping([*texts, *names, *others], context)


def _sentence_embedder(
    texts: Sequence[str], names: Sequence[str], key: str | None, context: Context
) -> Embedder:
    earlier = context.earlier_state()
    if earlier and (used := earlier.strings["embedder"][0]) != _WORDS and key in (None, used):
        kept = {name: earlier.arrays[name] for name in ("digests", "vectors")}
        about = {"embedder": earlier.strings["embedder"]}
        found = SentenceEmbedder(
            State(kept, about | Encoder.restore(used, earlier.strings).strings)
        )
        if key or 2 * len(found._places.keys() & set(_digests(texts))) > len(texts):
            return found
    if key is None:
        some = texts[:: 1 + len(texts) // 300]
        key = encoder_for((w for text in some for w in _TOKENIZER(text[:500])), "small").key
        named = _TOKENIZER(" ".join(names))
        # Names are few and often jargon, so two signs must agree that they are not English.
        if key == "small" and guess_language(named) != "english":
            key = encoder_for(named, "small").key
    encoder = Encoder(key).fastest_in(context)
    return SentenceEmbedder(
        _nothing_kept(key, encoder.checkpoint.name) | State({}, encoder.strings)
    )


def names_as_texts(classes: Mapping[str, str]) -> list[str]:
    """Write each class as the encoder should read it: `lostCard` and `lost_card` are two words."""
    spaced = (re.sub(r"_|(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name) for name in classes)
    return [": ".join(filter(None, pair)) for pair in zip(spaced, classes.values(), strict=True)]


def _nothing_kept(key: str, detail: str) -> State:
    digests, vectors = np.zeros(0, np.uint64), np.zeros((0, 0), np.float16)
    return State({"digests": digests, "vectors": vectors}, {"embedder": [key, detail]})


def _digests(texts: Sequence[str]) -> list[int]:
    hashes = (hashlib.blake2b(text.encode(errors="replace"), digest_size=8) for text in texts)
    return [int.from_bytes(found.digest()) for found in hashes]


def _letter_grams(texts: Sequence[str]) -> sparse.csr_array:
    from sklearn.feature_extraction.text import HashingVectorizer

    vectorizer = HashingVectorizer(
        analyzer="char_wb", ngram_range=(3, 5), alternate_sign=False, norm=None, dtype=np.float32
    )
    spaced = (" ".join(_TOKENIZER(text[:_MOST_LETTERS])) for text in texts)
    return sparse.csr_array(vectorizer.transform(spaced))
