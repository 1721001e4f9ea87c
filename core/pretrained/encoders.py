"""The sentence encoders that can be downloaded. A run stores a key of this list, never a name."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from core.compute.cores import sharing_the_cores
from core.pretrained import hub

_PIECES_AT_ONCE = 2048
_ENGLISH_SHARE = 0.55  # English has 65 to 90% of its longer words whole; French has under 45%.


@dataclass(frozen=True)
class EncoderSpec:
    name: str
    prefix: str = ""  # What it was trained to see before a text.
    layers: int = 12


CHECKPOINTS = {
    "english": EncoderSpec("intfloat/e5-small-v2", "query: "),
    "small": EncoderSpec(hub.MINILM, layers=6),
    "multilingual": EncoderSpec("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
    "large": EncoderSpec("sentence-transformers/all-mpnet-base-v2"),
    "cased": EncoderSpec("FacebookAI/roberta-base"),  # For words. It was not trained on sentences.
}


class Encoder:
    def __init__(self, key: str) -> None:
        self.key, self.checkpoint = key, CHECKPOINTS[key]

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return hub.load_tokenizer(self.checkpoint.name)

    @cached_property
    def max_length(self) -> int:
        """Return the longest input that the encoder's makers trained it to read."""
        settings = hub.load_settings(self.checkpoint.name, "sentence_bert_config.json")
        return int(settings["max_seq_length"])

    def new_transformer(self, layers: int | None = None) -> hub.Transformer:
        model = hub.load_model(self.checkpoint.name)
        model.encoder.layer = model.encoder.layer[:layers]
        return model

    def knows(self, word: str) -> bool:
        """Return whether the word is a single piece of the encoder's vocabulary."""
        pieces = self.tokenizer.encode(word, add_special_tokens=False).tokens
        return len(pieces) == 1 and pieces[0].lstrip("▁") == word

    def ids(self, texts: Sequence[str], most: int) -> list[list[int]]:
        starts = [self.checkpoint.prefix + " ".join(text[: 20 * most].split()) for text in texts]
        rows = (encoding.ids for encoding in self.tokenizer.encode_batch(starts))
        return [row if len(row) <= most else [*row[: most - 1], row[-1]] for row in rows]

    def embed(
        self,
        texts: Sequence[str],
        layers: int,
        most: int,
        device: str = "cpu",
        report: Callable[[float], None] = lambda done: None,
    ) -> np.ndarray:
        """Return (texts, 3 × width) mean states, at a third, two thirds and all of `layers`."""
        model, rows = frozen(self, layers).to(device), self.ids(texts, most)
        lengths = np.array(list(map(len, rows)))
        vectors = np.zeros((len(rows), 3 * model.config.hidden_size), np.float32)
        done = 0
        with sharing_the_cores(), torch.inference_mode():
            for numbers in _batches(lengths):
                ids = torch.tensor([rows[n] for n in numbers], device=device)
                states = model(ids, output_hidden_states=True).hidden_states
                means = [states[layer].mean(dim=1) for layer in thirds(layers)]
                vectors[numbers] = torch.cat(means, dim=1).cpu().numpy()
                done += ids.numel()
                report(done / lengths.sum())
        return vectors

    def sentence_vectors(
        self,
        texts: Sequence[str],
        device: str = "cpu",
        report: Callable[[float], None] = lambda done: None,
        most: int | None = None,
    ) -> np.ndarray:
        """Return the last layer's mean states, which the encoder was trained to compare."""
        states = self.embed(texts, self.checkpoint.layers, most or self.max_length, device, report)
        return np.split(states, 3, axis=1)[-1]


def thirds(layers: int) -> list[int]:
    return [-(-layers * third // 3) for third in (1, 2, 3)]


def _batches(lengths: np.ndarray) -> Iterable[np.ndarray]:
    """Yield batches of rows that all have one length, so that nothing is padded."""
    for length in np.unique(lengths):
        numbers = np.flatnonzero(lengths == length)
        yield from np.array_split(numbers, -(-len(numbers) * length // _PIECES_AT_ONCE))


def mean_state(model: hub.Transformer, ids: Tensor, mask: Tensor) -> Tensor:
    states = model(ids, attention_mask=mask).last_hidden_state
    return (states * mask[:, :, None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


@lru_cache(maxsize=len(CHECKPOINTS))
def encoder(key: str) -> Encoder:
    return Encoder(key)


@lru_cache(maxsize=1)
def frozen(encoder: Encoder, layers: int) -> hub.Transformer:
    return encoder.new_transformer(layers)


def encoder_for(words: Iterable[str], english_key: str = "english") -> Encoder:
    """Pick the English encoder if it knows most of the longer words, or else the multilingual."""
    english = encoder(english_key)
    # Short words are alike in many languages.
    longer = [w for w in words if w.isalpha() and (len(w) > 3 or not w.isascii())]
    known = sum(word.isascii() and english.knows(word) for word in longer)
    return english if known >= _ENGLISH_SHARE * len(longer) else encoder("multilingual")
