"""The sentence encoders that can be downloaded. A run stores a key of this list, never a name."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise, starmap
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from cachetools import cached

from core.compute.parallel import in_threads, threads_allowed
from core.config import config
from core.errors import HostMemoryError
from core.model import Context, Step
from core.pretrained import hub, state_cache

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_TEXTS_AT_ONCE = 128
_ENGLISH_SHARE = 0.55  # English has 65 to 90% of its longer words whole; French has under 45%.


@dataclass(frozen=True)
class EncoderSpec:
    name: str
    prefix: str = ""  # What it was trained to see before a text.
    layers: int = 12
    width: int = 384
    least_job_mb: int = 0  # If it needs more than the limits assume of an encoder.
    is_bert: bool = True  # No other can run without PyTorch.


CHECKPOINTS = {
    "english": EncoderSpec("intfloat/e5-small-v2", "query: "),
    "small": EncoderSpec(hub.MINILM, layers=6),
    "multilingual": EncoderSpec(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", least_job_mb=1_200
    ),
    "large": EncoderSpec("sentence-transformers/all-mpnet-base-v2", width=768, is_bert=False),
    # For words. It was not trained on sentences.
    "cased": EncoderSpec("FacebookAI/roberta-base", width=768, is_bert=False),
}


@dataclass(frozen=True)
class Encoder:
    """An encoder's vectors differ a little with its `bits`, so a model keeps those it learnt in."""

    key: str
    bits: int = 32

    @classmethod
    def restore(cls, key: str, strings: Mapping[str, list[str]]) -> "Encoder":
        return cls(key, int(strings.get("bits", ["32"])[0]))

    @property
    def strings(self) -> dict[str, list[str]]:
        """These are what a model stores beside the key."""
        return {"bits": [str(self.bits)]}

    @property
    def checkpoint(self) -> EncoderSpec:
        return CHECKPOINTS[self.key]

    @property
    def tokenizer(self) -> "Tokenizer":
        return _tokenizer(self.checkpoint.name)

    @cached_property
    def max_length(self) -> int:
        """Return the longest input that the encoder's makers trained it to read."""
        settings = hub.load_settings(self.checkpoint.name, "sentence_bert_config.json")
        return int(settings["max_seq_length"])

    @property
    def fits_a_job(self) -> bool:
        return not 0 < config().max_job_mb < self.checkpoint.least_job_mb

    def fastest_in(self, context: Context) -> "Encoder":
        """Return this encoder in 8 bits for a CPU, and in 32 for a GPU."""
        if not self.fits_a_job:
            cause = f"it needs about {self.checkpoint.least_job_mb:,} MB of memory"
            raise HostMemoryError(f"the {self.key} encoder", cause, "Use your own machine for it.")
        is_quantised = context.claim_device() == "cpu" and self.checkpoint.is_bert
        return Encoder(self.key, 8 if is_quantised else 32)

    def knows(self, word: str) -> bool:
        """Return whether the word is a single piece of the encoder's vocabulary."""
        return _is_one_piece(self.checkpoint.name, word)

    def ids(self, texts: Sequence[str], most: int) -> list[list[int]]:
        starts = [self.checkpoint.prefix + " ".join(text[: 20 * most].split()) for text in texts]
        rows = (encoding.ids for encoding in self.tokenizer.encode_batch_fast(starts))
        return [row if len(row) <= most else [*row[: most - 1], row[-1]] for row in rows]

    def mean_states(
        self, texts: Sequence[str], layers: Sequence[int], most: int, context: Context | None = None
    ) -> np.ndarray:
        """Return (texts, layers × width) mean states, of at most `most` word pieces of each."""
        context = context or Context(threads=threads_allowed())
        if self.bits == 32:
            from core.pretrained import frozen

            rows = self.ids(texts, most)
            states = frozen.mean_states(self.checkpoint.name, rows, layers, context)
        else:
            states = np.zeros((len(texts), len(layers), self.checkpoint.width), np.float32)
            blocks = _blocks(len(texts), context.threads)

            # Each thread reads whole texts, so that none waits for another within a layer.
            def read(block: slice) -> None:
                rows = self.ids(texts[block], most)
                states[block] = self._in_8_bits(rows, layers, context.state_cache)

            for block, _ in zip(blocks, in_threads(read, blocks, context.threads), strict=True):
                context.report(Step(block.stop / len(texts)))
        return states.reshape(len(texts), len(layers) * self.checkpoint.width)

    def sentence_vectors(
        self, texts: Sequence[str], context: Context | None = None, most: int | None = None
    ) -> np.ndarray:
        """Return the last layer's mean states, which the encoder was trained to compare."""
        return self.mean_states(texts, [self.checkpoint.layers], most or self.max_length, context)

    def _in_8_bits(
        self, rows: list[list[int]], layers: Sequence[int], file: Path | None
    ) -> np.ndarray:
        from core.pretrained import quantised

        name = self.checkpoint.name
        made_by = f"{hub.REVISIONS[name]} {quantised.VERSION}"
        contents = [[f"{made_by} {layer} {ids}".encode() for layer in layers] for ids in rows]
        states = state_cache.read(file, [c for own in contents for c in own]) if file else {}
        if new := [n for n, own in enumerate(contents) if not all(c in states for c in own)]:
            computed = quantised.mean_states(name, [rows[n] for n in new], layers)
            keys = (content for n in new for content in contents[n])
            states |= (added := dict(zip(keys, np.concatenate(computed), strict=True)))
            if file:
                state_cache.write(file, added)
        return np.array([[states[content] for content in own] for own in contents])


_tokenizer = cached({}, condition=threading.Condition())(hub.load_tokenizer)


def _blocks(texts: int, threads: int) -> list[slice]:
    """Cut the texts into blocks that shrink towards the end, so that the threads end together."""
    bounds = [0]
    while left := texts - bounds[-1]:
        bounds.append(bounds[-1] + min(-(-left // (2 * threads)), _TEXTS_AT_ONCE))
    return list(starmap(slice, pairwise(bounds)))


@lru_cache(maxsize=1 << 14)  # Every fold asks about the same words.
def _is_one_piece(name: str, word: str) -> bool:
    pieces = _tokenizer(name).encode(word, add_special_tokens=False).tokens
    return len(pieces) == 1 and pieces[0].lstrip("▁") == word


def thirds(layers: int) -> list[int]:
    return [-(-layers * third // 3) for third in (1, 2, 3)]


def encoder_for(words: Iterable[str], english_key: str = "english") -> Encoder:
    """Pick the English encoder if it knows most of the longer words, or else the multilingual."""
    english = Encoder(english_key)
    # Short words are alike in many languages.
    longer = [w for w in words if w.isalpha() and (len(w) > 3 or not w.isascii())]
    known = sum(word.isascii() and english.knows(word) for word in longer)
    return english if known >= _ENGLISH_SHARE * len(longer) else Encoder("multilingual")
